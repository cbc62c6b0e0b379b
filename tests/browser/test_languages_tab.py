import csv
import json
import re

import pytest
from playwright.sync_api import expect

from tokenloupe import compare, load_corpus

from ..support import HOSTILE, real
from .actions import assert_fits, assert_harmless, choose, download, holding, open_tab, slow_down, upload

ROWS = ".tl-heat tbody tr"


@pytest.fixture
def tab(page):
    open_tab(page, "Languages")
    expect(page.locator(ROWS)).to_have_count(12)
    return page


def test_the_chart_its_table_and_its_exports_agree_with_the_library(tab):
    expect(tab.locator("#chart .bars .point")).to_have_count(60)
    expect(tab.locator("#caveats")).to_contain_text("one short legal document")
    expect(tab.locator("#finding")).to_contain_text("compares tokenizers within a language")
    (expected,) = compare([real("gpt2")], languages=["kab"]).rows
    expect(tab.locator(ROWS, has_text="Kabyle").locator("td").nth(1)).to_contain_text(f"{expected.chars_per_token:.2f}")
    expect(tab.locator(ROWS, has_text="Amharic").locator("td").nth(2)).to_contain_text("†")
    with download(tab, tab.get_by_role("button", name="Download CSV")).open(encoding="utf-8-sig") as file:
        (row,) = [row for row in csv.DictReader(file) if (row["tokenizer"], row["language"]) == ("gpt2", "kab_Latn")]
    assert (int(row["tokens"]), float(row["premium"])) == (expected.tokens, expected.premium)
    expect(tab.locator("#comparison code")).to_have_text(row["signature"])
    assert (
        json.loads(download(tab, tab.get_by_role("button", name="Download JSON")).read_bytes())["signature"]
        == row["signature"]
    )
    assert r"\begin{tabular}" in download(tab, tab.get_by_role("button", name="Download LaTeX")).read_text()


def test_a_language_is_found_by_its_own_name(tab):
    tab.locator("#languages input").fill("Cymraeg")
    tab.get_by_role("option", name="Welsh").click()
    expect(tab.locator(ROWS).last).to_contain_text("cym_Latn")


def test_other_measures(tab):
    choose(tab, "#measure", "Premium")
    expect(tab.locator("#finding")).to_contain_text(re.compile(r"needs \d+\.\d× as many tokens for \w+ as for English"))
    choose(tab, "#measure", "Round-trip rate")
    expect(tab.locator(ROWS).first.locator("td").nth(1)).to_have_text("100%")
    choose(tab, "#measure", "Saving")
    expect(tab.locator("#finding")).to_contain_text("Saving against Silbe-16384")
    tab.get_by_role("button", name="Reference language").click()
    choose(tab, "#baseline", "UTF-8 bytes")
    expect(tab.locator(ROWS).first.locator("td").nth(1)).to_contain_text("× fewer")


def test_sorting_puts_what_is_not_rankable_last_either_way(tab):
    for _ in range(2):
        tab.locator(".tl-heat thead").get_by_role("button", name="mBERT").click()
        cells = tab.locator(f"{ROWS} td:nth-of-type(3)").all_inner_texts()
        assert ["†" in cell for cell in cells] == [False] * 9 + [True] * 3
    values = [float(cell[:4]) for cell in cells[:9]]
    assert values == sorted(values, reverse=True)


def test_a_cell_or_a_bar_opens_its_text_in_the_split_tab(tab):
    tab.locator(ROWS, has_text="Oromo").get_by_role("button").first.click()
    expect(tab.locator("#splits .tl-text").first).to_contain_text(load_corpus().units("gaz_Latn")[0])
    expect(tab.locator("#splits")).to_be_visible()
    open_tab(tab, "Languages")
    bar = tab.locator("#chart .bars .point").nth(1)
    bar.hover(force=True)
    expect(tab.locator("#chart .hovertext")).to_contain_text("French")
    bar.click(force=True)
    expect(tab.locator("#text textarea")).to_have_value(re.compile("^Tous les êtres humains"))


def test_the_world_map_can_be_cancelled_and_draws_every_language(tab):
    tab.get_by_label("World map").check()
    tab.click("#compare-cancel")
    expect(tab.locator("#languages-status")).to_contain_text("cancelled")
    choose(tab, "#mapped", "UTF-8 bytes")
    expect(tab.locator(ROWS)).to_have_count(521, timeout=120_000)
    expect(tab.locator("#chart .scatterlayer .point")).to_have_count(511)


def test_on_a_slow_line_the_chart_follows_the_settings_and_an_unwanted_count_is_given_up(page):
    slow_down(page)
    open_tab(page, "Languages")
    expect(page.locator("#chart .bars .point")).to_have_count(60)
    page.locator("#languages .token-remove").first.click()
    expect(page.locator("#chart .bars .point")).to_have_count(55)
    choose(page, "#measure", "Round-trip rate")
    page.get_by_label("Every language of the corpus").check()
    expect(page.locator("#finding")).to_contain_text("So far: ")
    page.get_by_label("Every language of the corpus").uncheck()
    expect(page.locator(ROWS)).to_have_count(11)
    expect(page.locator("#finding")).not_to_contain_text("So far")
    # Had the count gone on to its end, asking again would give the whole at once.
    page.get_by_label("Every language of the corpus").check()
    expect(page.locator("#finding")).to_contain_text("So far: ")
    page.click("#compare-cancel")
    expect(page.locator("#languages-status")).to_contain_text("cancelled")


def test_going_back_outranks_a_corpus_that_is_still_being_read(tab, write):
    tab.get_by_role("button", name="Use your own corpus").click()
    upload(tab, "#corpus-files", write("kab.txt", "Azul."))
    expect(tab.locator(ROWS)).to_have_count(1)
    upload(tab, "#corpus-files", write("eng.txt", "red kite\n" * 1_500_000))
    expect(tab.locator("#corpus-status")).to_contain_text("Reading")
    ended = []
    for ending in ("requestfinished", "requestfailed"):
        tab.on(ending, lambda sent: "queue/data" in sent.url and ended.append(sent))
    tab.get_by_role("button", name="Back to the bundled text").click()
    for _ in range(200):  # The stream of results ends when the reading has.
        if not ended:
            tab.wait_for_timeout(100)
    expect(tab.locator(ROWS)).to_have_count(12)
    expect(tab.locator("#corpus-status")).to_have_text("")


def test_the_ranked_list(tab):
    tab.get_by_label("Best for my language").check()
    choose(tab, "#mine", "German · Deutsch")
    expect(tab.locator("#finding")).to_contain_text("German")
    choose(tab, "#mine", "Amharic")
    expect(tab.locator("#finding")).to_contain_text("Amharic")
    expect(tab.locator(".tl-ranking li").last).to_contain_text(re.compile("mBERT.*not rankable"))


def test_an_uploaded_corpus_is_used_for_that_visitor_only(tab, visit, site, write):
    tab.get_by_role("button", name="Use your own corpus").click()
    name = HOSTILE.replace('"', "'")
    upload(
        tab,
        "#corpus-files",
        write("notes.csv", f"Field notes\nEnglish;Kabyle;{name}\nHello.;Azul.;a\nYes.;Ih.;b\n", "utf-16"),
    )
    expect(tab.locator(f"{ROWS} th bdi")).to_have_text(["English", "Kabyle", name])
    expect(tab.locator("#chart .xtick").last).to_have_text(name)
    assert_harmless(tab)
    other = visit(site)
    open_tab(other, "Languages")
    expect(other.locator(ROWS)).to_have_count(12)

    # Going back changes four settings at once. Requests made meanwhile would race, each with some of the four.
    with holding(tab, lambda data: "chars_per_token" in data) as held:
        tab.get_by_role("button", name="Back to the bundled text").click()
    tab.wait_for_timeout(500)
    assert ["amh_Ethi" in sent.post_data for sent in held] == [True]
    tab.unroute_all()
    expect(tab.locator(ROWS)).to_have_count(12)


def test_a_bad_file_leaves_the_chart_and_a_hub_data_set_loads(tab, write, site_hub):
    tab.get_by_role("button", name="Use your own corpus").click()
    upload(tab, "#corpus-files", write("photo.txt", bytes(range(256)) * 9))
    expect(tab.locator("#corpus-status")).to_contain_text("photo.txt is not text")
    expect(tab.locator(ROWS)).to_have_count(12)
    site_hub.add("datasets/some/set", {"pairs.jsonl": b'{"en": "Yes.", "fr": "Oui."}\n{"en": "No.", "fr": "Non."}'})
    tab.locator("#corpus-hub").get_by_role("textbox").fill("some/set:pairs.jsonl")
    tab.locator("#corpus-hub").get_by_role("button", name="Load").click()
    expect(tab.locator(f"{ROWS} th bdi")).to_have_text(["English", "French"])


def test_the_cards_claims_and_the_calculator(page):
    open_tab(page, "Model cards")
    expect(page.locator("#claims tr", has_text="Characters per token, Romanian").first).to_contain_text("reported only")
    page.locator("#card").get_by_label("Silbe-16384").check()
    expect(page.locator("#claims tr", has_text="Tokens per compound")).to_contain_text("5.44 ✓ agrees")
    page.get_by_role("button", name="Choosing a vocabulary size").click()
    expect(page.locator("#calculator")).to_contain_text("1.567 bits per character. The embeddings are 51.1%")
    page.fill("#loss input", "2.9036")  # ln 2 × 4.189
    expect(page.locator("#calculator")).to_contain_text("1.000 bits")


def test_it_fits_a_phone(visit, site):
    page = visit(site, width=390, color_scheme="dark")
    open_tab(page, "Languages")
    expect(page.locator("#chart .bars .point")).to_have_count(60)
    assert_fits(page)
