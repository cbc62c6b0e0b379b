import json
import re

import pytest
from playwright.sync_api import expect

from tokenloupe import compare, load_corpus, train
from tokenloupe.tokenizer.training_record import SKETCH_KEY, sketch_of

from ..support import HOSTILE, real
from .actions import (
    LANGUAGE_ROWS,
    assert_harmless,
    choose,
    download,
    downloaded_csv,
    downloaded_zip,
    holding,
    open_tab,
    type_text,
    upload,
)


def open_languages(page):
    open_tab(page, "Languages")
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(12)
    return page


@pytest.fixture
def tab(page):
    return open_languages(page)


@pytest.fixture
def lossy_tab(page_with):
    """The second tokenizer, mBERT, loses text in three of the twelve languages."""
    return open_languages(page_with("gpt2", "mbert", "bytes"))


def test_the_chart_its_table_and_its_exports_agree_with_the_library(lossy_tab):
    tab = lossy_tab
    expect(tab.locator("#bars .bar")).to_have_count(36)
    expect(tab.locator("#caveats")).to_contain_text("one short legal document")
    expect(tab.locator("#finding")).to_contain_text("compares tokenizers within a language")
    (expected,) = compare([real("gpt2")], languages=["kab"]).rows
    kabyle_cells = tab.locator(LANGUAGE_ROWS, has_text="Kabyle").locator("td")
    expect(kabyle_cells.first).to_contain_text(f"{expected.chars_per_token:.2f}")
    expect(tab.locator(LANGUAGE_ROWS, has_text="Amharic").locator("td").nth(1)).to_contain_text("†")

    rows = downloaded_csv(tab, tab.get_by_role("button", name="Download CSV"))
    (row,) = [row for row in rows if (row["tokenizer"], row["language"]) == ("gpt2", "kab_Latn")]
    assert int(row["tokens"]) == expected.tokens
    assert float(row["premium"]) == expected.premium
    expect(tab.locator("#comparison code")).to_have_text(row["signature"])
    json_file = download(tab, tab.get_by_role("button", name="Download JSON"))
    assert json.loads(json_file.read_bytes())["signature"] == row["signature"]
    latex_file = download(tab, tab.get_by_role("button", name="Download LaTeX"))
    assert r"\begin{tabular}" in latex_file.read_text()
    for_a_paper = downloaded_zip(tab, tab.get_by_role("button", name="Download for a paper"))
    assert for_a_paper["table.tex"] == latex_file.read_bytes()
    assert for_a_paper["figure.pdf"].startswith(b"%PDF")


def test_a_language_is_found_by_its_own_name(tab):
    tab.locator("#languages input").fill("Cymraeg")
    tab.get_by_role("option", name="Welsh").click()
    expect(tab.locator(LANGUAGE_ROWS).last).to_contain_text("cym_Latn")


def test_other_measures(tab):
    choose(tab, "#measure", "Premium")
    expect(tab.locator("#finding")).to_contain_text(re.compile(r"needs \d+\.\d× as many tokens for \w+ as for English"))
    choose(tab, "#measure", "Round-trip rate")
    expect(tab.locator(LANGUAGE_ROWS).first.locator("td").first).to_have_text("100%")
    choose(tab, "#measure", "Saving")
    expect(tab.locator("#finding")).to_contain_text("Saving against gpt2")
    expect(tab.locator("#baseline input")).to_be_visible()
    expect(tab.locator("#baseline input")).to_have_value("gpt2")
    choose(tab, "#baseline", "UTF-8 bytes")
    expect(tab.locator(LANGUAGE_ROWS).first.locator("td").first).to_contain_text("× fewer")


def test_sorting_puts_what_is_not_rankable_last_either_way(lossy_tab):
    tab = lossy_tab
    tab.get_by_text("The figures, as a table").click()
    for _ in range(2):
        tab.locator(".tl-heat thead").get_by_role("button", name="mBERT").click()
        cells = tab.locator(f"{LANGUAGE_ROWS} td:nth-of-type(2)").all_inner_texts()
        assert ["†" in cell for cell in cells] == [False] * 9 + [True] * 3
    values = [float(cell[:4]) for cell in cells[:9]]
    assert values == sorted(values, reverse=True)


def test_a_cell_or_a_bar_opens_its_text_in_the_split_tab(tab):
    open_tab(tab, "Split")
    type_text(tab, "My own words")
    open_tab(tab, "Languages")
    tab.get_by_text("The figures, as a table").click()
    tab.locator(LANGUAGE_ROWS, has_text="Oromo").get_by_role("button").first.click()
    expect(tab.locator("#splits .tl-text").first).to_contain_text(load_corpus().units("gaz_Latn")[0])
    expect(tab.locator("#splits")).to_be_visible()
    open_tab(tab, "Languages")
    bar = tab.locator("#bars svg", has_text="French").locator(".bar").first
    expect(bar.locator("title")).to_contain_text(re.compile(r"gpt2: [\d.]+ \["))
    bar.locator("rect").click(force=True)
    expect(tab.locator("#text textarea")).to_have_value(re.compile("^Tous les êtres humains"))
    expect(tab.locator("#sample")).to_contain_text("French")
    tab.reload()
    tab.get_by_role("button", name="Back to your text").click()
    expect(tab.locator("#text textarea")).to_have_value("My own words")
    expect(tab.locator("#sample button")).to_have_count(0)


def test_a_result_is_dimmed_while_out_of_date_and_exports_follow_the_controls(tab):
    def is_a_drawing(inputs):
        return "languages" in inputs

    with holding(tab, is_a_drawing):
        tab.locator("#languages .token-remove").first.click()
    for result in ("#finding", "#bars", "#comparison"):
        expect(tab.locator(result)).to_have_css("opacity", "0.3")
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(12)
    rows = downloaded_csv(tab, tab.get_by_role("button", name="Download CSV"))
    assert len({row["language"] for row in rows}) == 11
    tab.unroute_all()
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(11)
    expect(tab.locator("#comparison")).to_have_css("opacity", "1")


def test_the_ranked_list(lossy_tab):
    tab = lossy_tab
    tab.get_by_label("Best for my language").check()
    choose(tab, "#mine", "German · Deutsch")
    expect(tab.locator("#finding")).to_contain_text("German")
    premium = compare([real("mbert")], languages=["deu"]).rows[0].premium
    expect(tab.locator("#finding")).to_contain_text(f"German takes {premium:.2f}× as many tokens as English")
    expect(tab.locator(".tl-ranking li", has_text="the tokens of English")).to_have_count(3)
    choose(tab, "#mine", "Amharic")
    expect(tab.locator("#finding")).to_contain_text("Amharic")
    expect(tab.locator(".tl-ranking li").last).to_contain_text(re.compile("mBERT.*loses text"))


def test_an_uploaded_corpus_is_used_for_that_visitor_only(tab, page_with, write):
    name = HOSTILE.replace('"', "'")
    notes = f"Field notes\nEnglish;Kabyle;{name}\nHello.;Azul.;a\nYes.;Ih.;b\n"
    upload(tab, "#corpus-files", write("notes.csv", notes, "utf-16"))
    expect(tab.locator(f"{LANGUAGE_ROWS} th bdi")).to_have_text(["English", "Kabyle", name])
    expect(tab.locator("#bars svg > text").last).to_have_text(name)
    assert_harmless(tab)
    open_languages(page_with("bytes"))  # Another visitor still has the twelve bundled languages.

    # Going back changes four settings at once. Requests made meanwhile would race, each with some of the four.
    with holding(tab, lambda inputs: "chars_per_token" in inputs and "amh_Ethi" in str(inputs)) as held:
        choose(tab, "#corpus-chooser", "Bundled")
    tab.wait_for_timeout(500)
    assert ["amh_Ethi" in sent.post_data for sent in held] == [True]
    tab.unroute_all()
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(12)


def test_a_bad_file_leaves_the_chart(tab, write):
    upload(tab, "#corpus-files", write("photo.txt", bytes(range(256)) * 9))
    expect(tab.get_by_text("photo.txt is not text")).to_be_visible()
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(12)


def test_an_earlier_releases_tokenizer_that_was_trained_on_the_text_is_warned_of(page_with, write, tmp_path):
    kabyle = load_corpus().units("kab_Latn")
    (trained,) = train(write("kab.txt", "\n".join(kabyle)), tmp_path / "out", vocab_size=400, holdout=0).results
    write("out/400/tokenizer_config.json", json.dumps({SKETCH_KEY: str(sketch_of(kabyle))}))
    page = page_with("bytes")
    open_tab(page, "Inspect")
    page.get_by_role("button", name="Open a tokenizer from your computer").click()
    upload(page, "#tokenizer-files", trained.folder / "tokenizer.json", trained.folder / "tokenizer_config.json")
    expect(page.locator("#picker")).to_contain_text("my-tokenizer")
    open_languages(page)
    expect(page.locator("#finding .tl-warning")).to_have_text(re.compile("my-tokenizer was trained on.* in Kabyle"))


def test_going_back_outranks_a_corpus_that_is_still_being_read(tab, write, unfinished):
    upload(tab, "#corpus-files", write("kab.txt", "Azul."))
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(1)
    with unfinished("reading"):
        upload(tab, "#corpus-files", write("eng.txt", "red kite\n"))
        expect(tab.get_by_role("status").filter(has_text="Reading")).to_be_visible()
        with tab.expect_response("**/gradio_api/run/*"):  # The server has heard of the choice.
            choose(tab, "#corpus-chooser", "Bundled")
    expect(tab.locator("#workspace")).to_contain_text("(2)")
    expect(tab.locator(LANGUAGE_ROWS)).to_have_count(12)
    expect(tab.locator("#corpus-chooser input")).to_have_value(re.compile("Bundled"))
