import pytest
from playwright.sync_api import expect

from ..support import npm_file
from .actions import open_tab

RESULTS = {
    "Split": "#splits .lost",
    "Languages": ".tl-heat",
    "Inspect": "#inspection table",
    "Linguist's bench": "#morphemes .tl-cuts",
    "Model cards": "#claims table",
    "Share": "#snippet pre",
}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_own_markup(visit, site, scheme):
    page = visit(f"{site}/?tokenizers=gpt2,mbert", color_scheme=scheme)
    page.add_script_tag(path=npm_file("axe-core@4.10.3", "axe.min.js"))
    found = []
    for tab, result in RESULTS.items():
        open_tab(page, tab)
        expect(page.locator(result).first).to_be_visible()
        violations = page.evaluate("axe.run('.tl').then(report => report.violations)")
        found += [
            (tab, each["id"], each["nodes"][0]["html"][:120], each["nodes"][0]["failureSummary"][:250])
            for each in violations
            if each["impact"] in ("serious", "critical")
        ]
    assert not found, "\n".join(map(str, found))
