from playwright.sync_api import expect

from .actions import assert_fits, open_tab, pieces


def assert_in_sight(cells):
    """Without scrolling sideways."""
    expect(cells.first).to_be_visible()
    assert cells.evaluate_all("cells => Math.max(...cells.map(cell => cell.getBoundingClientRect().right))") <= 390


def test_a_tap_shows_the_tokens_and_each_tab_fits(visit, site):
    page = visit(site, width=390, has_touch=True, color_scheme="dark")
    expect(page.locator("#splits .tl-card")).to_have_count(5)
    pieces(page, "bytes").first.tap()
    expect(page.locator(".tl-tip td")).to_have_text(["84", "T", "54"])
    assert_fits(page)

    open_tab(page, "Languages")
    expect(page.locator("#bars .bar")).to_have_count(60)
    page.get_by_text("The figures, as a table").click()
    assert_in_sight(page.locator(".tl-heat tbody td:nth-of-type(1)"))
    assert_fits(page)

    open_tab(page, "Inspect")
    assert_in_sight(page.locator("#inspection td"))
    page.locator("#inspect-section").get_by_label("Vocabulary").check()
    expect(page.locator("#inspection")).to_contain_text("Make-up by script")
    assert_in_sight(page.locator("#inspection td"))
    assert_fits(page)

    open_tab(page, "Linguist's bench")
    expect(page.locator("#morphemes .tl-cuts").first).to_be_visible()
    assert_in_sight(page.locator("#morphemes td"))
    assert_fits(page)

    open_tab(page, "Model cards")
    assert_in_sight(page.locator("#claims td"))
    assert_fits(page)
