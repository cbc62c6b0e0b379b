"""Every tab, reached and worked by keyboard alone, and checked by axe-core in light and in dark."""

import re

from playwright.sync_api import expect

from ..support import npm_file
from .actions import wait_for_results

_VIOLATIONS = """async () => {
    // Only what is showing: the tabs that were opened before stay in the page.
    const showing = [...document.querySelectorAll(".tl")].filter((view) => view.offsetParent);
    return (await axe.run(showing, { resultTypes: ["violations"], preload: false })).violations;
}"""
_FOCUS = """(wanted) => {
    const focused = document.activeElement;
    const framed = focused.matches(".wrap-inner input") ? focused.closest(".wrap-inner") : focused;
    const hasRing = focused === document.body || getComputedStyle(framed).outlineStyle !== "none";
    return [focused.matches(wanted), hasRing, focused.outerHTML.slice(0, 120)];
}"""


def tab_to(page, selector, key="Tab"):
    """Each stop on the way must show that it has the focus."""
    for _ in range(60):
        page.keyboard.press(key)
        arrived, has_ring, markup = page.evaluate(_FOCUS, selector)
        assert has_ring, markup
        if arrived:
            return
    raise AssertionError(f"The keyboard does not reach {selector}")


def enter(page, tab, key="Shift+Tab"):
    tab_to(page, f'[role="tab"][data-tab-id="{tab}"]', key)
    page.keyboard.press("Enter")


def serious_violations(page):
    serious = []
    for violation in page.evaluate(_VIOLATIONS):
        if violation["impact"] in ("serious", "critical"):
            serious.append((violation["id"], violation["nodes"][0]["failureSummary"]))
    return serious


def assert_accessible(page, result):
    expect(page.locator(result).first).to_be_visible()
    wait_for_results(page)
    for dark in (True, False):
        page.evaluate("dark => document.body.classList.toggle('dark', dark)", dark)
        assert serious_violations(page) == []


def test_every_tab(visit, site):
    page = visit(f"{site}/?tokenizers=gpt2,mbert&languages=kab,amh&tab=split&letters=ẓ+a&card=silbe-16384")
    expect(page.locator("#splits .tl-card")).to_have_count(2)
    page.add_script_tag(path=npm_file("axe-core@4.10.3", "axe.min.js"))
    page.add_style_tag(content="* { transition: none !important }")
    tab_to(page, "#picker .token-remove")
    expect(page.locator(":focus")).to_have_accessible_name("Remove gpt2")
    tab_to(page, "#text textarea")
    page.keyboard.type("Azul ")
    expect(page.locator("#splits .tl-text").first).to_contain_text("Azul")
    assert_accessible(page, "#splits .lost")

    enter(page, "languages")
    expect(page.locator("#bars .bar").first).to_be_visible()
    tab_to(page, "details:has(.tl-heat) > summary")
    page.keyboard.press("Enter")
    assert_accessible(page, ".tl-heat")
    tab_to(page, ".tl-heat thead th:nth-child(2) button")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#splits .tl-text").first).to_contain_text("የሰው")

    enter(page, "train")
    tab_to(page, ".tl-buttons > button")
    page.keyboard.press("Enter")
    expect(page.locator("#train-summary")).to_contain_text(re.compile("kab_Latn|Kabyle"))
    tab_to(page, "#train")
    page.keyboard.press("Enter")
    expect(page.locator("#picker")).to_contain_text("my-default-600")
    assert_accessible(page, "#downloads a")

    enter(page, "inspect")
    assert_accessible(page, "#inspection table")
    enter(page, "bench", "Tab")
    assert_accessible(page, "#morphemes .tl-cuts")
    tab_to(page, '#bench-section [value="alphabet"]')
    page.keyboard.press("Space")
    assert_accessible(page, "#alphabet table")
    enter(page, "cards")
    assert_accessible(page, "#claims table")
    enter(page, "share", "Tab")
    assert_accessible(page, "#snippet pre")
    tab_to(page, "#report")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "tokenloupe-report.html"
