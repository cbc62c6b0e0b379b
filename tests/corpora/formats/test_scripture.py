import pytest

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
