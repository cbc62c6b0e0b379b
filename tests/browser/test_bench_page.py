"""The Linguist's bench, from a linguist's own files."""

import re

from playwright.sync_api import expect

from ..corpora.formats.flex_exports import flex_export
from ..support import HOSTILE
from .actions import (
    LANGUAGE_ROWS,
    assert_harmless,
    choose,
    copied,
    download,
    downloaded_csv,
    fill,
    open_tab,
    train_the_example,
    upload,
)

BENCH = "Linguist's bench"
PHRASES = [("Ev|-ler yan|-dı .", "The houses burned."), ("At|-lar gel|-di .", "The horses came.")]


def open_section(page, title):
    open_tab(page, BENCH)
    page.locator("#bench-section").get_by_label(title).check()


def use_corpus(page, path):
    upload(page, "#corpus-files", path)
    expect(page.locator("#corpus-chooser input")).to_have_value(path.name)


def fix(report, letter):
    return report.get_by_label(re.compile(f"Replace {letter}"))  # A plain string would match either case.


def make_copy(page):
    page.get_by_role("button", name="Make a fixed copy").click()


def test_a_flex_export_goes_from_upload_to_a_chart_and_a_morpheme_score(page_with, write):
    page = page_with("bytes")
    open_tab(page, "Languages")
    use_corpus(page, write("tale.flextext", flex_export(PHRASES)))
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    expect(page.locator(LANGUAGE_ROWS, has_text="Turkish")).to_have_count(1)

    open_tab(page, BENCH)
    for is_reloaded in (False, True):
        if is_reloaded:
            page.reload()
        expect(page.locator("#gold-sources")).to_contain_text("Scoring the morphemes of tale.flextext")
        # Bytes make 4 + 5 + 4 + 4 cuts, one of them inside ı, and so find all four boundaries: a precision of 4/17.
        expect(page.locator("#morphemes tbody tr").first).to_contain_text(re.compile(r"0\.24.*1\.00", re.DOTALL))
        expect(page.locator("#gold")).to_be_hidden()
        expect(page.locator("#gold-choice")).to_be_hidden()
    cuts = downloaded_csv(page, page.locator("#morphemes-csv"))
    assert {row["gold"] for row in cuts} == {"Ev|ler", "yan|dı", "At|lar", "gel|di"}

    page.get_by_role("button", name="Type a list instead").click()
    fill(page, "#gold", f"=1|x\n{HOSTILE}")
    expect(page.locator("#morphemes .tl-cuts").first).to_have_text("=1|x")
    assert downloaded_csv(page, page.locator("#morphemes-csv"))[0]["word"] == "'=1x"
    assert_harmless(page)
    page.get_by_role("button", name="Score the morphemes of tale.flextext").click()
    expect(page.locator("#morphemes")).to_contain_text("Ev|ler")

    use_corpus(page, write("typo.flextext", flex_export([*PHRASES, ("K\u0430r|-lar .", "Snows.")])))
    open_section(page, "Spelling")
    fix(page.locator("#bench-spelling"), "\u0430").check()
    make_copy(page)
    expect(page.locator("#corpus-chooser input")).to_have_value("typo.flextext, spelling fixed")
    open_section(page, "Morphemes")
    expect(page.locator("#morphemes")).to_contain_text("Kar|lar")


def test_a_file_of_gold_fills_the_list_unless_it_is_too_large_for_it(page_with, write):
    page = page_with("bytes")
    open_tab(page, BENCH)
    upload(page, "#gold-file", write("small.csv", "word,segmentation,gloss\ncats,cat+s,STEM+PL\nran,run+ed,STEM+PST"))
    expect(page.locator("#morphemes")).to_contain_text("such as “STEM+PL”, are not scored")
    expect(page.locator("#morphemes summary").last).to_contain_text("Entries that cannot be scored: 1")

    remark = "x" * 1000
    upload(page, "#gold-file", write("large.tsv", f"evler\tev|ler\t{remark}\n" * 250))
    expect(page.locator("#gold-sources")).to_contain_text("Scoring large.tsv")
    expect(page.locator("#morphemes")).to_contain_text("words:250")
    page.get_by_role("button", name="Example: Kabyle clitics").click()
    expect(page.locator("#morphemes")).to_contain_text("model-labelled")
    expect(page.locator("#gold")).to_be_visible()


def test_fixes_made_one_after_another_lose_no_copy_and_train_uses_the_last(page_with, write):
    page = page_with("bytes")
    open_section(page, "Spelling")
    use_corpus(page, write("kab.txt", "Γef tala yesεa aγrum\n" * 5))
    report = page.locator("#bench-spelling")
    fix(report, "Γ").check()
    make_copy(page)
    expect(report).to_contain_text("In kab.txt, spelling fixed.")
    expect(fix(report, "Γ")).to_have_count(0)
    expect(report.locator("input:checked")).to_have_count(0)

    fix(report, "ε").check()
    fix(report, "γ").check()
    expect(report.get_by_label("Letter for γ")).to_have_value("ɣ")
    report.get_by_label("Letter for γ").select_option("g")
    make_copy(page)
    expect(report).to_contain_text("No look-alike letters")

    page.get_by_role("button", name="Your files and tokenizers").click()
    kept = [download(page, link).read_text("utf-8") for link in page.locator("#belongings").get_by_role("link").all()]
    assert [text.partition("\n")[0] for text in kept] == [
        "Γef tala yesεa aγrum",
        "Ɣef tala yesεa aγrum",
        "Ɣef tala yesɛa agrum",
    ]
    open_tab(page, "Train")
    expect(page.locator("#corpus-chooser input")).to_have_value("kab.txt, spelling fixed (2)")
    expect(page.locator("#train-summary")).to_contain_text("Kabyle")
    expect(page.locator("#train-summary")).not_to_contain_text("look-alike")


def test_only_a_language_that_the_visitor_chose_beats_a_files_name(page, visit, write):
    open_section(page, "Alphabet")
    expect(page.locator("#alphabet")).to_contain_text("The letters of Kabyle")
    fill(page, "#letters", "ⵣ")
    expect(page.locator("#alphabet tbody tr")).to_have_count(1)
    open_section(page, "Worst words")
    expect(page.locator("#costly")).to_contain_text("Where gpt2 and UTF-8 bytes differ most")
    page.click("#copy-link")
    expect(visit(copied(page)).locator("#costly")).to_contain_text("In the bundled text in Kabyle")

    open_section(page, "Alphabet")
    fill(page, "#letters", "")
    use_corpus(page, write("oromo.txt", "Dhugaa dha"))
    expect(page.locator("#alphabet tbody th").get_by_text("dh", exact=True)).to_be_visible()
    use_corpus(page, write("field notes.txt", "aỹ, 2 ya"))
    expect(page.locator("#alphabet tbody th")).to_have_text(["ỹ", "a", "y"])

    open_section(page, "Spelling")
    report = page.locator("#bench-spelling")
    use_corpus(page, write("zulu.txt", "Sawubona mngane wami"))
    expect(report).to_contain_text("checked against the alphabet of Zulu")
    use_corpus(page, write("my stories.txt", "Σli yusa-d"))
    expect(report).to_contain_text("checked against no alphabet")
    fix(report, "Σ").check()
    make_copy(page)
    expect(page.locator("#spelling-status")).to_contain_text("Choose a letter")
    use_corpus(page, write("French tales.txt", "Σli yusa-d"))
    choose(page, "#bench-language", "Kabyle ·")
    expect(report).to_contain_text("checked against the alphabet of Kabyle")
    expect(report.get_by_label("Letter for Σ")).to_have_value("Ɛ")
    expect(page.locator("#spelling-status")).to_have_text("")


def test_a_fixed_copy_keeps_its_morphemes(page_with, write):
    page = page_with("bytes")
    open_section(page, "Spelling")
    use_corpus(page, write("tale.flextext", flex_export([("aγrum|-is aɣ|-en", "Take his bread.")], "kab")))
    fix(page.locator("#bench-spelling"), "γ").check()
    make_copy(page)
    open_section(page, "Morphemes")
    expect(page.locator("#gold-sources")).to_contain_text("the morphemes of tale.flextext, spelling fixed")
    expect(page.locator("#morphemes")).to_contain_text("aɣrum|is")
    expect(page.locator("#morphemes")).to_contain_text("This rests on only 2 words")


def test_the_corpus_is_downloaded_as_it_is_cut(page_with, write):
    page = page_with("bytes")
    use_corpus(page, write("kab.txt", f"Ur iẓri | ara\n{HOSTILE}\n"))
    open_section(page, "Segmented corpus")
    expect(page.locator("#segment-tokenizer input")).to_have_value("UTF-8 bytes")
    result = page.locator("#segmented")
    make = page.get_by_role("button", name="Make the file")
    make.click()
    expect(page.locator("#segment-status")).to_contain_text("Choose a separator")

    page.get_by_label("Mark for a cut").fill("¦")
    make.click()
    expect(result).to_contain_text("U¦r i¦ẓ¦r¦i | a¦r¦a")
    marked = download(page, result.get_by_role("link")).read_text(encoding="utf-8")
    assert marked.replace("¦", "") == f"Ur iẓri | ara\n{HOSTILE}\n"
    assert_harmless(page)

    page.get_by_label("Word list as CSV").check()
    expect(result.get_by_role("link")).to_be_hidden()
    make.click()
    expect(result.get_by_role("link")).to_have_text("Download kab.segmented.csv")
    assert "iẓri,i|ẓ|r|i,1," in download(page, result.get_by_role("link")).read_text(encoding="utf-8")

    open_tab(page, "Train")
    train_the_example(page)
    page.get_by_role("button", name="Get the corpus as it is cut").click()
    expect(page.locator("#segment-tokenizer input")).to_have_value(re.compile("my-default"))
    make.click()
    expect(result).to_contain_text(re.compile(r"in which my-default-\d+ makes"))
