import pytest

from tokenloupe import load_corpus

from .reading_back import offered, units

VERSES = ["The well is dry.", "We dig.", "Rain comes."]


@pytest.mark.parametrize(
    "between", ["\\s1 A heading", "\\r (Luke 3:1)", "\\rem To check", "\\qa Aleph", "\\esb\n\\p Aside\n\\esbe"]
)
def test_a_verse_needs_no_paragraph_marker_before_it(write, between):
    book = f"\\id MRK\n\\c 1\n\\p\n\\v 1 {VERSES[0]}\n{between}\n\\v 2 {VERSES[1]}\n\\c 2\n\\v 1 {VERSES[2]}\n"
    assert units(write("a.usfm", book)) == [VERSES]


@pytest.mark.parametrize("marker", ["d", "lit", "sp"])
def test_a_title_among_the_verses_joins_none_of_them(write, marker):
    title = f"\\{marker} A song of the well"
    book = f"\\id PSA\n\\c 1\n{title}\n\\q1\n\\v 1 {VERSES[0]}\n{title}\n\\q1\n\\v 2 {VERSES[1]}\n"
    path = write("a.usfm", book)
    assert units(path) == [VERSES[:2]]
    assert offered(path) == {"headings": ["A song of the well"] * 2}


def test_a_psalms_title_that_is_numbered_as_a_verse_is_one(write):
    book = "\\id PSA\n\\c 3\n\\d\n\\v 1 A song of the well.\n\\q1\n\\v 2 We dig.\n"
    assert units(write("a.usfm", book)) == [["A song of the well.", "We dig."]]


def test_peripherals_are_offered_and_join_no_verse(write):
    book = "\\id MRK\n\\c 1\n\\s1 Water\n\\v 1 We dig.\\fm a\\fm*\n\\periph Glossary\n\\p Well: a hole.\n\\p Rain.\n"
    path = write("a.usfm", book)
    assert units(path) == [["We dig."]]
    assert offered(path) == {"peripherals": ["Well: a hole.", "Rain."], "headings": ["Water"]}


def test_a_book_with_no_verses_is_read_by_paragraph(write):
    assert units(write("a.usfm", "\\id GLO\n\\mt1 Words\n\\p One.\n\\p Two.\n")) == [["One.", "Two."]]


def test_usx_gives_verses_across_paragraphs(write):
    book = """<usx version="3.0"><book code="MRK" style="id">A Bible</book><para style="h">Mark</para>
      <chapter number="1" style="c" sid="MRK 1"/><para style="s1">A heading</para>
      <para style="p"><verse number="1" style="v" sid="MRK 1:1"/>One <char style="w" lemma="x">word</char><note
        caller="+" style="f"><char style="fr">1.1 </char><char style="ft">A note</char></note>,</para>
      <para style="q1" vid="MRK 1:1">and more.<verse eid="MRK 1:1"/>
      <verse number="2" style="v" sid="MRK 1:2"/>Two.<verse eid="MRK 1:2"/></para><chapter eid="MRK 1"/></usx>"""
    path = write("MRK.usx", book)
    assert units(path) == [["One word, and more.", "Two."]]
    assert offered(path) == {"headings": ["A heading"], "footnotes": ["A note"]}


def test_ebible_pairs_verses_by_line_and_never_one_verse_with_two(write):
    write("b/vref.txt", "GEN 1:1\nGEN 1:2\n")
    write("b/eng-engweb.txt", "\n\n\nOne.\nTwo.\nThree.\nFour.\nFive.\n")
    path = write("b/fra-fraLSG.txt", "\n\n\nUn.\nDeux et trois.\n<range>\n\nCinq.\n")
    pairs = list(zip(*units(path.parent), strict=True))
    assert [pair for pair in pairs if all(pair)] == [("One.", "Un."), ("Five.", "Cinq.")]
    assert [french for _, french in pairs if french] == ["Un.", "Deux et trois.", "Cinq."]


def test_a_books_code_is_no_language_and_a_folder_of_books_is_one_text(write):
    for code in ("DAN", "HEB", "MAL"):
        book = f'<usx><book code="{code}" style="id"/><para style="p"><verse number="1"/>Of {code}.</para></usx>'
        path = write(f"release/{code}.usx", book)
    assert [language.code for language in load_corpus(path.parent).languages] == ["release"]
    assert units(path.parent) == [["Of DAN.", "Of HEB.", "Of MAL."]]
