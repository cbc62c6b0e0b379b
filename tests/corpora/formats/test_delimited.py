import pytest

from tokenloupe.corpora import files
from tokenloupe.corpora.formats.delimited import plain_text_lines

from ..samples import CLEAN, ENGLISH, ROWS, SPANISH, delimited, texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n", "\n \n"])
def test_text_files_as_people_save_them(write, encoding, ending):
    english = write("corpus.en.txt", "\n".join(ENGLISH))
    assert texts(english, write("Spanish.txt", ending + ending.join(SPANISH) + ending, encoding)) == CLEAN


@pytest.mark.parametrize("block", [1, 2, 3, 100])
def test_lines_are_the_same_wherever_a_block_ends(write, monkeypatch, block):
    monkeypatch.setattr(files, "_BLOCK_CHARACTERS", block)
    file = files.File(write("x.txt", b"ab\r\n\r\n\ncdefg\rh\n\n"))
    assert list(plain_text_lines(file)) == ["ab", "", "", "cdefg", "h", ""]


NUMBERED_ROWS = [[number, *row, "ok"] for number, row in enumerate(ROWS[1:])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", delimited(ROWS)),
        ("t.csv", delimited(ROWS, ";")),
        ("t.csv", "sep=;\n" + delimited(ROWS, ";")),
        ("t.csv", delimited([["My sentences, 2026"], [], *ROWS], ";")),
        ("t.csv", delimited([["Field notes", ""], ["", ""], *ROWS[:2], ["", ""], *ROWS[2:], []])),
        ("t.csv", delimited([["id", *ROWS[0], "notes"], *NUMBERED_ROWS])),
        ("t.tsv", delimited(ROWS, "\t")),
        ("t.tsv", "\n".join("\t".join(row) for row in ROWS)),
        ("t.tsv", delimited(ROWS, ";")),
        ("t.tsv", delimited([["id", *ROWS[0], "notes"], *NUMBERED_ROWS])),
        ("t.txt", delimited(ROWS, "\t")),
        ("t.txt", delimited([["Item", *ROWS[0], "Notes"], *NUMBERED_ROWS], "\t")),
        ("t.csv", delimited([[*ROWS[0], ""], [*ROWS[1], "check this"], *ROWS[2:]])),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_tables_as_people_save_them(write, name, content, encoding):
    assert texts(write(name, content, encoding)) == CLEAN


def test_a_tsv_whose_text_opens_with_a_quotation_mark(write):
    path = write("t.tsv", 'en\tfr\n"Go," he said.\t« Va », dit-il.\nYes.\tOui.\n')
    assert texts(path)["eng_Latn"] == ['"Go," he said.', "Yes."]


def test_a_quotation_that_runs_over_rows_joins_none(write):
    path = write("t.tsv", 'en\tfr\n"I came.\tJe vins.\nI saw.\tJe vis.\nI won."\tJe vainquis.\n')
    assert texts(path)["eng_Latn"] == ['"I came.', "I saw.", 'I won."']


def test_a_spreadsheets_cell_with_a_line_break_stays_one(write):
    path = write("t.tsv", delimited([["en", "fr"], ["One\ntwo", "Un\ndeux"]], "\t"))
    assert texts(path) == {"eng_Latn": ["One\ntwo"], "fra_Latn": ["Un\ndeux"]}


@pytest.mark.parametrize("is_quoted", [False, True])
def test_one_column_of_prose_is_not_cut_at_its_commas(write, is_quoted):
    lines = ["Well, the kite flies.", "Yes, it does; slowly.", "Tea, then, is ready."]
    content = delimited([[line] for line in lines]) if is_quoted else "\n".join(lines)
    assert texts(write("t.csv", content)) == {"t": lines}


def test_pairs_with_tabs_and_credits_in_a_text_file(write):
    lines = ["\t".join([*row, f"CC-BY 2.0 Attribution: #{number}"]) for number, row in enumerate(ROWS[1:])]
    assert texts(write("spa.txt", "\n".join(["My favourite sentences", *lines]))) == {
        "column 1": ENGLISH,
        "column 2": SPANISH,
    }


def test_tabs_that_indent_prose_make_no_table(write):
    lines = [f"\t{line}" for line in ENGLISH]
    assert texts(write("t.txt", "\n".join(lines))) == {"t": ENGLISH}
