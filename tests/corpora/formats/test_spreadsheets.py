import openpyxl
import pytest
import xlwt

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ..samples import CLEAN, ENGLISH, ROWS, SPANISH, texts


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    sheet = book.create_sheet()
    for row in [["Survey"], [], *ROWS]:
        sheet.append([None, *row])
    book.save(tmp_path / "t.xlsx")
    assert texts(tmp_path / "t.xlsx") == CLEAN
    assert texts(tmp_path / "t.xlsx", column="ES") == {"spa_Latn": SPANISH}


def test_a_workbook_with_a_sheet_for_each_language(tmp_path):
    book = openpyxl.Workbook()
    for title, sentences in (("English", ENGLISH), ("Spanish", SPANISH)):
        sheet = book.create_sheet(title)
        for sentence in sentences:
            sheet.append([sentence])
    book.save(tmp_path / "t.xlsx")
    assert texts(tmp_path / "t.xlsx") == CLEAN


@pytest.mark.parametrize("french_gap", [0, 7, 18])
def test_empty_rows_keep_the_sheets_of_languages_level(tmp_path, french_gap):
    by_code = {code: load_corpus().units(code)[:20] for code in ("eng_Latn", "fra_Latn")}
    by_code["eng_Latn"][3] = ""
    by_code["fra_Latn"][french_gap] = ""
    by_code["fra_Latn"][19] = ""
    book = openpyxl.Workbook()
    for code, articles in by_code.items():
        sheet = book.create_sheet(code)
        for article in articles:
            sheet.append([article or None])
    book.save(tmp_path / "t.xlsx")
    assert texts(tmp_path / "t.xlsx") == by_code


def test_a_remark_at_the_side_and_another_sheet_are_noted(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["XFD3"] = "check this"
    book.create_sheet("Old").append(["An earlier draft."])
    book.save(tmp_path / "t.xlsx")
    assert texts(tmp_path / "t.xlsx") == CLEAN
    assert load_corpus(tmp_path / "t.xlsx").notes == (
        "Left out of t.xlsx: column 3 (remarks under no heading), Old: column 1 (the text of another sheet).",
    )


def test_an_old_workbook_is_read_as_a_new_one_is(tmp_path, write):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Pairs")
    for number, row in enumerate([["id", "English", "Kabyle"], [1, "Hello.", "Azul."], [2, "Sorry.", "Suref-iyi, ɛ."]]):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    sheet.write(0, 3, "date")
    sheet.write(1, 3, 45413, xlwt.easyxf(num_format_str="D MMM YYYY"))
    sheet.write(2, 3, True)
    path = tmp_path / "a.xls"
    book.save(path)
    assert texts(path) == {"eng_Latn": ["Hello.", "Sorry."], "kab_Latn": ["Azul.", "Suref-iyi, ɛ."]}
    assert list(texts(path, column="id").values()) == [["1", "2"]]
    assert list(texts(path, column="date").values()) == [["2024-05-01 00:00:00", "True"]]
    with pytest.raises(CorpusError, match="damaged"):
        texts(write("b.xls", path.read_bytes()[:700]))
