"""One table gives one result, however it is saved and whatever stands at its top."""

from html import escape

import docx
import openpyxl
import pytest

from tokenloupe import load_corpus
from tokenloupe.corpora.files import File
from tokenloupe.corpora.formats.headers import heading_language
from tokenloupe.corpora.formats.recognition import format_of
from tokenloupe.errors import CorpusError

from ..samples import delimited, texts

ENGLISH = ["The market opens at dawn.", "Her brother sells salt.", "We walked home before the rain."]
FRENCH = ["Le marché ouvre à l'aube.", "Son frère vend du sel.", "Nous sommes rentrés avant la pluie."]
PAIRS = [list(pair) for pair in zip(ENGLISH, FRENCH, strict=True)]
NAMED = {"eng_Latn": ENGLISH, "fra_Latn": FRENCH}
WORDS = [["cat", "chat"], ["sun", "soleil"], ["English", "anglais"], ["bread", "pain"], ["water", "eau"]]


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([cell or None for cell in row])
    book.save(path)
    return path


def html_table(rows):
    cells = ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


@pytest.fixture(params=[",csv", ";csv", "\ttsv", "\ttxt", " xlsx", " docx", " html"])
def save(request, write, tmp_path):
    delimiter, suffix = request.param[0], request.param[1:]

    def saved(rows):
        path = tmp_path / f"t.{suffix}"
        if suffix == "xlsx":
            return workbook(path, {"Sheet": rows})
        if suffix == "docx":
            document = docx.Document()
            table = document.add_table(0, max(map(len, rows)))
            for row in rows:
                for cell, text in zip(table.add_row().cells, row, strict=False):
                    cell.text = str(text)
            document.save(path)
            return path
        return write(
            path.name, html_table(rows).join(["<html>", "</html>"]) if suffix == "html" else delimited(rows, delimiter)
        )

    return saved


def contents(path, header=None):
    file = File(path, chosen_header=header)
    return format_of(file).read(file)


def columns(path, header=None):
    return [list(source.units()) for source in contents(path, header).sources if not source.left_out]


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        (["key", "srcLang", "tgtLang", "srcText", "tgtText"], "t{n}|en|fr|{en}|{fr}"),
        (["tgt", "src", "src_lang", "tgt_lang"], "{fr}|{en}|eng_Latn|fra_Latn"),
        (["langue 1", "texte 1", "langue 2", "texte 2"], "English|{en}|French|{fr}"),
        (["Source language", "Target language", "Source", "Target"], "en-GB|fr-FR|{en}|{fr}"),
        (["ID", "Meta_Language_ID", "Language_ID", "Primary_Text", "Translated_Text"], "ex-{n}|eng|fra|{fr}|{en}"),
        (None, "eng|fra|{en}|{fr}"),
        (None, "{n}|eng|{en}|9{n}|fra|{fr}"),
        (None, "{fr}|fr|{en}|en"),
    ],
)
def test_a_column_of_one_code_labels_its_text(save, header, layout):
    rows = [layout.format(n=number, en=en, fr=fr).split("|") for number, (en, fr) in enumerate(PAIRS, 1)]
    assert texts(save([header, *rows] if header else rows)) == NAMED


def test_cldf_examples_are_their_text_and_translation(write):
    rows = [["ID", "Language_ID", "Primary_Text", "Analyzed_Word", "Gloss", "Translated_Text", "Meta_Language_ID"]]
    rows.append(["1", "tur", "Evlerde kaldık.", "ev-ler-de\tkal-dı-k", "house-PL-LOC\tstay", "We stayed in.", "eng"])
    rows.append(["2", "tur", "Kitabı okudum.", "kitab-ı\toku-du-m", "book-ACC\tread-PST-1SG", "I read it.", "eng"])
    rows.append(["3", "tur", "Geldiler.", "gel-di-ler", "come-PST-PL", "", ""])
    assert texts(write("examples.csv", delimited(rows))) == {
        "tur_Latn": ["Evlerde kaldık.", "Kitabı okudum.", "Geldiler."],
        "eng_Latn": ["We stayed in.", "I read it.", ""],
    }


def test_each_pair_of_languages_is_a_table(write):
    rows = [["en", "fr", *PAIRS[0]], ["en", "es", "Tea is ready.", "El té está listo."], ["en", "fr", *PAIRS[1]]]
    sources = contents(write("t.csv", delimited(rows))).sources
    assert [(source.table, source.language, list(source.units())) for source in sources if not source.left_out] == [
        ("en–fr", "en", ENGLISH[:2]),
        ("en–fr", "fr", FRENCH[:2]),
        ("en–es", "en", ["Tea is ready."]),
        ("en–es", "es", ["El té está listo."]),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("titles", [[], [["Survey of 2026"], []], [["Collected by", "Anna Bell"], ["Place", "Lyon"]]])
@pytest.mark.parametrize(
    "header",
    [
        ["N°", "Phrase source (v2)", "trad. révisée — finale"],
        ["№", "Исходный текст", "Перевод"],
        ["番号", "原文", "訳文"],
        ["Timestamp", "What is the sentence?", "How do you say it at home?"],
    ],
)
def test_a_header_is_unlike_the_rows_beneath_it(save, titles, header):
    path = save([*titles, header, *[[number, *pair] for number, pair in enumerate(PAIRS, 1)]])
    assert columns(path) == [ENGLISH, FRENCH]
    assert contents(path).header == len(titles) + 1


@pytest.mark.parametrize("code", ["tha_Thai", "amh_Ethi", "cmn_Hans", "hin_Deva", "arb_Arab", "bod_Tibt"])
def test_headers_and_first_rows_in_other_scripts(write, code):
    corpus = load_corpus()
    expected = [[" ".join(unit.split()) for unit in corpus.units(language)[:9]] for language in (code, "kor_Hang")]
    rows = list(zip(*expected, strict=True))
    assert columns(write("t.csv", delimited(rows))) == expected
    assert columns(write("t.csv", delimited([[expected[0][0][:5], "번역"], *rows]))) == expected


@pytest.mark.parametrize("header", [[], [["en", "fr"]], [["Mot", "Sens"]], [["word", "meaning"]], [["English", "x"]]])
def test_a_word_list_keeps_its_entries_though_they_are_codes_and_names(save, header):
    assert columns(save([*header, *WORDS])) == list(map(list, zip(*WORDS, strict=True)))


def test_a_short_first_row_above_sentences_is_noted(write):
    assert (
        "“Hello, Bonjour” was taken" in load_corpus(write("t.csv", delimited([["Hello", "Bonjour"], *PAIRS]))).notes[0]
    )


def test_the_header_row_can_be_chosen(save):
    path = save([["Hello", "Bonjour"], *PAIRS])
    assert columns(path, "none") == [["Hello", *ENGLISH], ["Bonjour", *FRENCH]]
    assert contents(path, "none").header == "none"
    path = save([["", ""], PAIRS[0], ["", ""], ["a", "b"], *PAIRS])
    assert columns(path, 4) == [ENGLISH, FRENCH]
    assert contents(path, 4).header == 4
    for empty_row in (3, 99):
        with pytest.raises(CorpusError, match=f"Row {empty_row} of t.* is empty"):
            contents(path, empty_row)


@pytest.mark.parametrize(
    ("heading", "language"),
    [
        ("Her brother", None),
        ("her brother", None),
        ("French fries are sold here.", None),
        ("Translated by her", None),
        ("Phrase en kabyle", "kab"),
        ("Texte (fr)", "fr"),
        ("FR révisé", "fr"),
        ("kab text", "kab"),
        ("text_fr", "fr"),
        ("textFrench", "fr"),
        ("Northern Sami (draft)", "se"),
    ],
)
def test_a_heading_names_a_language_only_if_it_says_so(heading, language):
    found = heading_language(heading)
    assert (found and found.language) == language


@pytest.mark.parametrize("titles", [("Monday", "Tuesday"), ("Mon", "Tue"), ("Mar", "May")])
def test_sheets_with_the_same_headings_are_one_table(tmp_path, titles):
    first = [["Day one"], ["English", "French"], *PAIRS[:2]]
    second = [["fr", "english ", "Checked by"], [*PAIRS[2][::-1], "Anna"]]
    path = workbook(tmp_path / "t.xlsx", {"Cover": [["Survey"]], titles[0]: first, titles[1]: second})
    assert texts(path, column=["English", "French"]) == NAMED
    assert {source.table for source in contents(path).sources if not source.left_out} == {""}


@pytest.mark.parametrize("headings", [("French", "Spanish"), ("Translation", "Translation")])
def test_sheets_in_other_languages_are_other_tables(tmp_path, headings):
    sheets = {
        "French": [["English", headings[0]], *PAIRS],
        "Spanish": [["English", headings[1]], ["Tea is ready.", "El té está listo."]],
    }
    path = workbook(tmp_path / "t.xlsx", sheets)
    assert [(source.table, source.name) for source in contents(path).sources if not source.left_out] == [
        ("French", "French: English"),
        ("French", f"French: {headings[0]}"),
        ("Spanish", "Spanish: English"),
        ("Spanish", f"Spanish: {headings[1]}"),
    ]
    assert {"fra_Latn": FRENCH, "spa_Latn": ["El té está listo."]}.items() <= texts(path).items()


def test_a_pages_layout_is_no_table_and_merged_cells_keep_their_columns(write):
    data = html_table([["Place", "English", "French"], ["Lyon", *PAIRS[0]], PAIRS[1], ["Lyon", *PAIRS[2]]])
    data = data.replace("<td>Lyon", "<td rowspan=2>Lyon", 1)
    assert texts(write("t.html", f"<html><table><tr><td>Menu<td>{data}<tr><td>Up<td>End</table>")) == NAMED
    layout = "<html><table><tr><td>Menu<td><h1>Title</h1>Story<tr><td>Up<td>End</table>"
    assert texts(write("t.html", layout)) == {"t": ["Menu", "Title", "Story", "Up", "End"]}


@pytest.mark.parametrize("gap", ["{}\t", "{}", "\t{}"])
def test_a_tabbed_text_whose_rows_mostly_lack_one_side(write, gap):
    alone = [f"This is sentence {word}." for word in ("one", "two", "three", "four", "five", "six", "seven")]
    pairs = [pair[::-1] for pair in PAIRS] if gap[0] == "\t" else PAIRS
    lines = [*map(gap.format, alone[:4]), *map("\t".join, pairs), *map(gap.format, alone[4:])]
    expected = [[*alone[:4], *ENGLISH, *alone[4:]], ["", "", "", "", *FRENCH, "", "", ""]]
    assert columns(write("t.txt", "\n".join(lines))) == (expected[::-1] if gap[0] == "\t" else expected)


@pytest.mark.parametrize("padding", [("", ",", ""), (",", ",", ""), ("", ",,", ","), (";", "", ";")])
@pytest.mark.parametrize("cell", ["{}", '"{}"'])
@pytest.mark.parametrize("header", [[], ["text,"]])
def test_trailing_separators_on_some_rows_of_one_column(write, padding, cell, header):
    sentences = ["Well, yes.", "No, not now, thanks.", "Tea is ready."]
    lines = [cell.format(sentence) + end for sentence, end in zip(sentences, padding, strict=True)]
    header = [line.replace(",", max(padding)) for line in header]
    assert columns(write("t.csv", "\n".join(header + lines))) == [sentences]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
def test_text_under_a_workbooks_name_is_a_table(write, name):
    assert texts(write(name, delimited([["English", "French"], *PAIRS]))) == NAMED


def test_an_untidy_or_unknown_code_shifts_no_language(write):
    rows = [[code, "fra", *pair] for code, pair in zip(["eng.", "ENG", "eng"], PAIRS, strict=True)]
    assert texts(write("t.csv", delimited(rows))) == NAMED
    rows = [["Pidgin-2", "fra", *pair] for pair in PAIRS]
    assert texts(write("t.csv", delimited(rows))) == {"Pidgin-2": ENGLISH, "fra_Latn": FRENCH}


def test_a_word_among_numbers_makes_no_header(write):
    rows = [["NaN", *PAIRS[0]], ["2", *PAIRS[1]], ["3", *PAIRS[2]]]
    assert columns(write("t.csv", delimited(rows))) == [ENGLISH, FRENCH]
    assert columns(write("t.csv", delimited([["N°", "Phrase", "Trad."], *rows]))) == [ENGLISH, FRENCH]


def test_only_shared_ids_make_one_table_of_languages_that_stand_under_each_other(write):
    def tables(ids):
        rows = [["id", "lang", "text"], *zip(ids, ["en"] * 3 + ["fr"] * 3, ENGLISH + FRENCH, strict=True)]
        return {source.table for source in contents(write("t.csv", delimited(rows))).sources if not source.left_out}

    assert tables("123123") == {""}
    assert tables("123456") == {"en", "fr"}


def test_two_sheets_english_columns_have_distinct_names(tmp_path):
    sheets = {"A": [["English", "French"], *PAIRS], "B": [["English", "Spanish"], ["Tea is ready.", "El té está."]]}
    names = [language.name for language in load_corpus(workbook(tmp_path / "t.xlsx", sheets)).languages]
    assert len(names) == len(set(names)) == 4


@pytest.mark.parametrize("header", [[], [["English", "French"]], [["Source", "Traduction"]]])
def test_a_phrase_books_first_entry_is_like_its_other_short_ones(save, header):
    rows = [["Hello", "Bonjour"], *PAIRS, ["Thank you", "Merci"]]
    assert columns(save([*header, *rows])) == list(map(list, zip(*rows, strict=True)))


@pytest.mark.parametrize("step", ["    ", "\t", "  "])
def test_code_keeps_its_indentation_in_lines_and_in_cells(write, tmp_path, step):
    code = ["def first(rows):", f"{step}for row in rows:", f"{step * 2}return row", f"{step}return None"]
    saved = [line + " " for line in code]
    book = workbook(tmp_path / "code.xlsx", {"Sheet": [["text"], *zip(saved)]})
    for path in write("code.py", "\n".join(saved)), book:
        assert list(texts(path).values()) == [code]


@pytest.mark.parametrize("padding", [(" ", "", ""), ("  ", "", "  "), ("    ",) * 3, (" ", "    ", "   ")])
def test_padding_is_no_indentation(write, tmp_path, padding):
    saved = [spaces + line for spaces, line in zip(padding, ENGLISH, strict=True)]
    book = workbook(tmp_path / "eng.xlsx", {"Sheet": [["text"], *zip(saved)]})
    for path in write("eng.txt", "\n".join(saved)), book:
        assert list(texts(path).values()) == [ENGLISH]
