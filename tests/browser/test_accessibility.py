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


def test_axe_finds_nothing_serious_in_our_own_markup(visit, site):
    page = visit(f"{site}/?tokenizers=gpt2,mbert&languages=kab,amh&tab=split")
    page.add_script_tag(path=npm_file("axe-core@4.10.3", "axe.min.js"))
    page.add_style_tag(content="* { transition: none !important }")
    found = []
    for tab, result in RESULTS.items():
        open_tab(page, tab)
        expect(page.locator(result).first).to_be_visible()
        for dark in (False, True):
            page.evaluate("dark => document.body.classList.toggle('dark', dark)", dark)
            # Only what is showing: the tabs that were opened before stay in the page.
            violations = page.evaluate("""async () => {
                const showing = [...document.querySelectorAll(".tl")].filter((each) => each.offsetParent);
                return (await axe.run(showing, { resultTypes: ["violations"], preload: false })).violations;
            }""")
            found += [
                (tab, dark, each["id"], each["nodes"][0]["failureSummary"][:250])
                for each in violations
                if each["impact"] in ("serious", "critical")
            ]
    assert not found, "\n".join(map(str, found))
