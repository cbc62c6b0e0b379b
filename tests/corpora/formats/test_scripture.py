import pytest

from .reading_back import offered, units

VERSES = ["The well is dry.", "We dig.", "Rain comes."]


@pytest.mark.parametrize(
    "between", ["\\s1 A heading", "\\r (Luke 3:1)", "\\rem To check", "\\qa Aleph", "\\esb\n\\p Aside\n\\esbe"]
)
def test_a_verse_needs_no_paragraph_marker_before_it(write, between):
    book = f"\\id MRK\n\\c 1\n\\p\n\\v 1 {VERSES[0]}\n{between}\n\\v 2 {VERSES[1]}\n\\c 2\n\\v 1 {VERSES[2]}\n"
    assert units(write("a.usfm", book)) == [VERSES]


def test_peripherals_are_offered_and_join_no_verse(write):
    book = "\\id MRK\n\\c 1\n\\s1 Water\n\\v 1 We dig.\\fm a\\fm*\n\\periph Glossary\n\\p Well: a hole.\n\\p Rain.\n"
    path = write("a.usfm", book)
    assert units(path) == [["We dig."]]
    assert offered(path) == {"peripherals": ["Well: a hole.", "Rain."], "headings": ["Water"]}


def test_a_book_with_no_verses_is_read_by_paragraph(write):
    assert units(write("a.usfm", "\\id GLO\n\\mt1 Words\n\\p One.\n\\p Two.\n")) == [["One.", "Two."]]
