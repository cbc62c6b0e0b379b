"""Whole tasks, as a visitor does them. These are the browser tests that the quick tier runs."""

import pytest
import tokenizers
from playwright.sync_api import expect

from .actions import (
    LANGUAGE_ROWS,
    assert_fits,
    card,
    copied,
    download,
    downloaded_csv,
    downloaded_zip,
    fill,
    open_tab,
    pieces,
    type_text,
    upload,
)
from .page_inputs import made_up_text

pytestmark = pytest.mark.journey


def test_type_a_text_compare_languages_and_send_a_link(page, visit):
    type_text(page, "red kite")
    expect(pieces(page, "gpt2")).to_have_text(["red", " k", "ite"])
    expect(pieces(page, "bytes")).to_have_count(8)

    open_tab(page, "Languages")
    expect(page.locator("#bars .bar")).to_have_count(12 * 2)
    page.locator("#languages .token-remove").first.click()
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(11)
    finding = page.locator("#finding .tl-finding").text_content()
    page.click("#copy-link")

    colleague = visit(copied(page))
    expect(colleague.locator(LANGUAGE_ROWS)).to_have_count(11)
    expect(colleague.locator("#finding .tl-finding")).to_have_text(finding)
    open_tab(colleague, "Split")
    expect(pieces(colleague, "gpt2")).to_have_text(["red", " k", "ite"])


def test_upload_a_corpus_train_on_it_and_send_the_tokenizer_in_a_report(page_with, visit, write, tmp_path):
    page = page_with("bytes")
    open_tab(page, "Train")
    corpus = made_up_text("kab_Latn", 300)
    upload(page, "#corpus-files", write("stories.txt", corpus))
    expect(page.locator("#train-summary")).to_contain_text("stories.txt")
    fill(page, "#recipe-vocab_sizes", "500")
    page.click("#train")
    files = downloaded_zip(page, page.locator("#downloads a", has_text="my-default-500"))
    stock = tokenizers.Tokenizer.from_str(files["tokenizer.json"].decode())
    assert stock.get_vocab_size() == 500

    open_tab(page, "Split")
    type_text(page, "deg tmurt")
    expect(card(page, "my-default-500").locator(".tl-text")).to_have_text("deg tmurt")
    ids = pieces(page, "my-default-500").evaluate_all("spans => spans.map(span => Number(span.dataset.ids))")
    assert ids == stock.encode("deg tmurt").ids
    assert len(ids) < len("deg tmurt")

    open_tab(page, "Share")
    expect(page.locator("#report-contents")).to_contain_text("my-default-500: the reader can save it")
    saved = download(page, page.locator("#report")).rename(tmp_path / "report.html")
    page.close()
    assert not any(line in saved.read_text(encoding="utf-8") for line in corpus.splitlines())

    report = visit(saved.as_uri(), width=390, offline=True, color_scheme="dark")
    sentence = "Iẓri n tmeṭṭut deg tmurt, بيت 🫖 ሰላም\nकिताब"
    report.locator("textarea").fill(sentence)
    cut = report.locator('[data-name="my-default-500"] .tl-text')
    expect(cut).to_have_text(sentence)
    shown = cut.locator("> span").evaluate_all(
        "spans => spans.flatMap(span => span.dataset.ids.split(' ').map(Number))"
    )
    assert shown == stock.encode(sentence).ids
    assert report.evaluate("text => tokenloupe.encode('my-default-500', text)", sentence) == shown
    expect(report.get_by_role("heading", name="How my-default-500 scored")).to_be_visible()
    kept = downloaded_zip(report, report.get_by_role("button", name="Save my-default-500"))
    assert kept["tokenizer.json"] == files["tokenizer.json"]
    assert_fits(report)


def test_bring_translations_come_back_to_them_and_take_away_a_report(page_with, visit, write, tmp_path):
    page = page_with("bytes")
    open_tab(page, "Languages")
    upload(page, "#corpus-files", write("notes.csv", "English;Kabyle\nHello.;Azul fell-awen.\nYes.;Ih.\n"))
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)

    page.reload()
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    rows = downloaded_csv(page, page.get_by_role("button", name="Download CSV"))
    assert {row["language"]: int(row["tokens"]) for row in rows} == {"eng_Latn": 6 + 4, "kab_Latn": 15 + 3}

    open_tab(page, "Share")
    saved = download(page, page.locator("#report")).rename(tmp_path / "report.html")
    report = visit(saved.as_uri(), offline=True)
    expect(report.locator(".tl-bars").first).to_contain_text("Kabyle")
    expect(report.locator("body")).to_contain_text("corpus:notes.csv#")
