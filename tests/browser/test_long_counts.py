"""Counting every language, which is slow enough to watch and to cancel only while nothing of it is cached."""

import pytest
from playwright.sync_api import expect

from .actions import LANGUAGE_ROWS, choose, open_tab, slow_down, wait_for_results


@pytest.fixture(scope="module")
def site(start_site):
    """A server of their own. The two tests ask for different measures, so neither warms it for the other."""
    with start_site() as url:
        yield url


def test_the_world_map_can_be_cancelled_and_draws_every_language(default_page, unfinished):
    page = default_page
    open_tab(page, "Languages")
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(12)
    wait_for_results(page)  # Or the Cancel that is pressed could be that of the twelve.
    with unfinished("counting"):
        page.get_by_label("World map").check()
        page.locator("#languages-status").get_by_role("button", name="Cancel").click()
        expect(page.locator("#languages-status")).to_contain_text("cancelled")
    choose(page, "#mapped", "UTF-8 bytes")
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(521)
    expect(page.locator("#chart .scatterlayer .point")).to_have_count(511)


def test_on_a_slow_line_the_chart_follows_the_settings_and_an_unwanted_count_is_given_up(default_page):
    page = default_page
    slow_down(page)
    open_tab(page, "Languages")
    expect(page.locator("#bars .bar")).to_have_count(60)
    page.locator("#languages .token-remove").first.click()
    expect(page.locator("#bars .bar")).to_have_count(55)
    choose(page, "#measure", "Round-trip rate")
    page.get_by_label("Every language of the corpus").check()
    expect(page.locator("#finding")).to_contain_text("So far: ")
    page.get_by_label("Every language of the corpus").uncheck()
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(11)
    expect(page.locator("#finding")).not_to_contain_text("So far")
    # Had the count gone on to its end, asking again would give the whole at once.
    page.get_by_label("Every language of the corpus").check()
    expect(page.locator("#finding")).to_contain_text("So far: ")
    page.locator("#languages-status").get_by_role("button", name="Cancel").click()
    expect(page.locator("#languages-status")).to_contain_text("cancelled")
