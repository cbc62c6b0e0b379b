import csv
import io
import random
import re

import openpyxl
import pytest

from tokenloupe import compare, load_corpus, load_tokenizer

from ..support import data, flores, lines
from .samples import delimited, texts


def sentences(count, seed=0):
    draw = random.Random(seed)
    return ["e" * draw.randint(30, 230) for _ in range(count)]


def translation(originals, seed=1):
    """Half as long again, give or take a tenth."""
    draw = random.Random(seed)
    return ["t" * round(len(line) * 1.5 * draw.uniform(0.9, 1.1)) for line in originals]


def slipped(text, line):
    """Without that line, counted from 1, and with another at the end."""
    return [*text[: line - 1], *text[line:], "t" * 120]


def ratio(above, below):
    return pytest.approx(len("".join(above)) / len("".join(below)))


def premiums(corpus, **options):
    return {row.language[:3] + row.language[8:]: row.premium for row in rows(corpus, **options)}


def rows(corpus, **options):
    return compare([load_tokenizer("bytes")], corpus, **options).rows


def line_named(corpus):
    return int(re.search(r"near line (\d+)", " ".join(corpus.notes))[1])


@pytest.fixture
def files(write):
    return lambda **texts: [write(f"{code}.txt", "\n".join(text)) for code, text in texts.items()]


@pytest.fixture
def workbook(tmp_path):
    def saved(name, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, sheet_rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in sheet_rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return saved


ENGLISH = sentences(200)
OROMO = translation(ENGLISH)
UNRELATED = translation(sentences(200, seed=7))


def test_translations_get_a_plain_premium(files):
    corpus = load_corpus(*files(eng=ENGLISH, orm=OROMO))
    oromo = rows(corpus)[1]
    assert (oromo.premium, oromo.premium_assumed, corpus.notes) == (ratio(OROMO, ENGLISH), False, ())


@pytest.mark.parametrize("count", [30, 200])
def test_unrelated_texts_get_every_measure_but_the_premium(cli, files, count):
    result = cli.json("compare", "-t", "bytes", "--corpus", *files(eng=ENGLISH[:count], orm=UNRELATED[:count]))
    assert [(row["premium"], row["chars_per_token"]) for row in result["rows"]] == [(None, 1), (None, 1)]
    assert "Oromo is not aligned with English" in result["notes"][0]
    assert "long lines do not face long lines" in result["notes"][0]


@pytest.mark.parametrize("line", [1, 100, 188])
def test_a_slip_is_found_and_placed(files, line):
    corpus = load_corpus(*files(eng=ENGLISH, orm=slipped(OROMO, line)))
    assert premiums(corpus) == {"eng": None, "orm": None}
    assert abs(line_named(corpus) - line) <= 2


@pytest.mark.parametrize(
    "oromo",
    [
        pytest.param([*OROMO[:99], *OROMO[100:130], "t" * 99, *OROMO[130:]], id="a slip that rights itself"),
        pytest.param([*OROMO[:99], *OROMO[109:], *UNRELATED[:10]], id="ten lines missing"),
        pytest.param([*OROMO[:99], *UNRELATED[99:]], id="another text from the middle"),
        pytest.param([*OROMO[:99], *OROMO[100:]], id="one line fewer"),
    ],
)
def test_other_ways_to_lose_step(files, oromo):
    corpus = load_corpus(*files(eng=ENGLISH, orm=oromo))
    assert premiums(corpus)["orm"] is None
    assert abs(line_named(corpus) - 100) <= 4


def test_the_line_is_numbered_as_in_its_own_file(write):
    spaced = "\n\n".join(slipped(OROMO[100:], 50))
    texts = {"eng.dev": ENGLISH[:100], "eng.test": ENGLISH[100:], "orm.dev": OROMO[:100], "orm.test": [spaced]}
    corpus = load_corpus(*(write(name, "\n".join(text)) for name, text in texts.items()))
    assert "of orm.test" in corpus.notes[-1]
    assert abs(line_named(corpus) - 99) <= 4


@pytest.mark.parametrize("bad", [UNRELATED, slipped(OROMO, 100), OROMO[:150]])
def test_one_bad_file_leaves_the_others_their_premiums(files, bad):
    french, kabyle = translation(ENGLISH, 2), translation(ENGLISH, 3)
    corpus = load_corpus(*files(orm=bad, fra=french, eng=ENGLISH, kab=kabyle))
    assert premiums(corpus) == {"orm": None, "fra": ratio(french, ENGLISH), "eng": 1, "kab": ratio(kabyle, ENGLISH)}
    (note,) = corpus.notes
    assert note.startswith("Oromo is not aligned")


def test_a_bad_reference_is_the_one_that_is_named(files):
    french = translation(ENGLISH, 2)
    corpus = load_corpus(*files(eng=slipped(ENGLISH, 100), fra=french, orm=OROMO))
    assert set(premiums(corpus).values()) == {None}
    assert corpus.notes[0].startswith("English is not aligned")
    assert premiums(corpus, reference="fra") == {"eng": None, "fra": 1, "orm": ratio(OROMO, french)}


def test_the_user_can_insist(cli, files):
    result = cli.json("compare", "-t", "bytes", "--aligned", "--corpus", *files(eng=ENGLISH, orm=UNRELATED))
    assert result["rows"][1]["premium"] == ratio(UNRELATED, ENGLISH)
    assert "as you chose, though" in result["notes"][0]
    assert premiums(load_corpus(*files(eng=ENGLISH, orm=OROMO[:150]), aligned=True))["orm"] is None


def words(seed, shortest, longest):
    draw = random.Random(seed)
    return ["w" * draw.randint(shortest, longest) for _ in range(300)]


@pytest.mark.parametrize(
    ("english", "oromo"),
    [
        pytest.param(ENGLISH[:12], UNRELATED[:12], id="too short"),
        pytest.param(words(1, 2, 11), words(2, 3, 14), id="word lists"),
        pytest.param(["e" * 300, *words(1, 2, 11)], ["t" * 20, *words(2, 3, 14)], id="word lists with a title"),
        pytest.param(words(1, 95, 105), words(2, 100, 150), id="lines of one length"),
        pytest.param(sorted(ENGLISH), sorted(UNRELATED), id="sorted by length"),
    ],
)
def test_without_evidence_the_premium_is_assumed(files, english, oromo):
    result = rows(load_corpus(*files(eng=english, orm=oromo)))
    assert [(row.premium, row.premium_assumed) for row in result] == [(1, False), (ratio(oromo, english), True)]


def test_every_view_marks_an_assumed_premium(cli, files, tmp_path):
    corpus = ["--corpus", *files(eng=["ee"], orm=["ttt"])]
    command = ["compare", "-t", "bytes", *corpus]
    headline, *table = cli(*command).splitlines()
    assert "assumed" in headline
    assert "1.50× (assumed)" in "".join(table)
    assert "0.100 (assumed)" in cli(*command, "--verbose")  # Gini: 0.5 ÷ (2 × 2.5).
    assert "1.50× (assumed)" in cli(*command, "--wide", "--format", "markdown", "--chart", tmp_path / "chart.svg")
    for flags, column in ([], "premium_assumed"), (["--wide"], "assumed"):
        _, oromo, *_ = csv.DictReader(io.StringIO(cli(*command, *flags, "--format", "csv")))
        assert oromo[column].lower() == "true"
    cli("report", "-t", "bytes", *corpus, "--measure", "premium", "--out", tmp_path / "report.html")
    cli("card", "bytes", "--baseline", "bytes", *corpus, "--base", "https://example.org", "--out", tmp_path / "card")
    for name in ("chart.svg", "report.html", "card/model-card-section.md"):
        assert "1.50× (assumed)" in (tmp_path / name).read_text(encoding="utf-8").replace("\\", ""), name
    assert "assumed" not in cli(*command, "--aligned")


def table(**columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def prose(text):
    """With spaces, and no two alike, so that a column of it is taken for text."""
    return [f"{line[:9]} {number:03d} {line[14:]}" for number, line in enumerate(text)]


def test_columns_are_aligned_by_their_rows_and_sheets_are_judged(workbook):
    english, oromo = prose(ENGLISH), prose(UNRELATED)
    row = rows(load_corpus(workbook("a.xlsx", all=table(English=english, Oromo=oromo))))[1]
    assert (row.premium, row.premium_assumed) == (ratio(oromo, english), False)
    sheets = workbook("b.xlsx", English=table(text=english), Oromo=table(text=oromo))
    assert premiums(load_corpus(sheets)) == {"eng": None, "orm": None}


def test_languages_that_share_a_column_are_judged(write):
    long_table = table(language=["eng"] * 200 + ["orm"] * 200, text=prose(ENGLISH) + prose(UNRELATED))
    assert premiums(load_corpus(write("all.csv", delimited(long_table)))) == {"eng": None, "orm": None}


@pytest.mark.parametrize(("count", "insists"), [(5, False), (60, False), (60, True)])
@pytest.mark.parametrize("in_one_file", [False, True])
def test_each_table_has_its_own_reference(workbook, count, insists, in_one_file):
    first, second = prose(ENGLISH[:count]), prose(ENGLISH[100 : 100 + count])
    oromo, kabyle = prose(OROMO[:count]), prose(OROMO[100 : 100 + count])
    one, other = table(English=first, Oromo=oromo), table(English=second, Kabyle=kabyle)
    paths = [workbook("a.xlsx", one=one), workbook("b.xlsx", other=other)]
    corpus = load_corpus(*([workbook("c.xlsx", one=one, other=other)] if in_one_file else paths), aligned=insists)
    assert premiums(corpus) == {"eng": 1, "orm": ratio(oromo, first), "eng_2": 1, "kab": ratio(kabyle, second)}
    assert premiums(corpus, languages=["kab"]) == {"kab": ratio(kabyle, second)}
    assert premiums(corpus, reference="orm")["kab"] is None
    assert len({language.name for language in corpus.languages}) == 4


def test_a_table_that_lacks_a_language_continues_one_that_has_it(write):
    english, oromo, french = prose(ENGLISH[:8]), prose(OROMO[:8]), prose(UNRELATED[:8])
    narrow = write("a.csv", delimited(table(Oromo=oromo[:3], English=english[:3])))
    wide = write("b.csv", delimited(table(English=english[3:], French=french[3:], Oromo=oromo[3:])))
    expected = {"eng": 1, "orm": ratio(oromo, english), "fra": ratio(french[3:], english[3:])}
    assert premiums(load_corpus(narrow, wide)) == expected


def test_outer_spaces_count_neither_in_a_line_nor_in_a_cell(write):
    padded = [" Tea is ready. ", "He left early.  "]
    for path in write("eng.txt", "\n".join(padded)), write("eng.csv", delimited(table(text=padded))):
        assert rows(load_corpus(path))[0].characters == 27


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["flores200/dev", "flores200/devtest", "ntrex"])
def test_no_published_translation_is_refused(folder):
    corpus = load_corpus(data(folder))
    assert (corpus.aligned, corpus.alignment_notes) == (True, ())


def test_published_texts_that_do_not_translate_each_other(files):
    english, oromo = lines(flores("eng_Latn", "dev"))[:300], lines(flores("gaz_Latn", "dev"))[:301]
    assert not load_corpus(*files(eng=english, orm=lines(data("ntrex/newstest2019-ref.orm.txt"))[:300])).aligned
    assert abs(line_named(load_corpus(*files(eng=english, orm=oromo[:149] + oromo[150:]))) - 150) <= 3


def test_unaligned_files_get_every_measure_but_premium_and_say_why(write):
    corpus = load_corpus(write("eng.txt", "a b\nc\nd\n"), write("fra.txt", "a b\n"))
    comparison = compare([load_tokenizer("bytes")], corpus)
    assert [(row.tokens, row.premium) for row in comparison.rows] == [(5, None), (3, None)]
    assert "English has 3 lines and French has 1" in " ".join(comparison.notes)


@pytest.mark.parametrize(
    "content",
    [
        {"t.csv": "en,fr\naa,bbbb\naaaaaaaa,\na,bb\n"},
        {"en.txt": "aa\naaaaaaaa\na\n", "fr.txt": "bbbb\n\nbb\n\n"},
    ],
)
def test_a_missing_translation_leaves_both_sides_of_the_premium(write, content):
    corpus = load_corpus(*(write(name, text) for name, text in content.items()))
    english, french = compare([load_tokenizer("bytes")], corpus).rows
    assert (english.tokens, french.premium) == (11, 6 / 3)


def saved(write, lines_by_code):
    return [write(f"{code}.txt", "\n".join(lines)) for code, lines in lines_by_code.items()]


def test_one_empty_line_in_place_of_a_unit_in_each_file_is_a_gap(write):
    english = load_corpus().units("eng_Latn")
    french = load_corpus().units("fra_Latn")
    english[3] = ""
    french[25] = ""
    with_gaps = {"eng_Latn": english, "fra_Latn": french}
    assert texts(*saved(write, with_gaps)) == with_gaps


def test_one_empty_line_between_units_in_each_file_is_spacing(write):
    english = load_corpus().units("eng_Latn")
    french = load_corpus().units("fra_Latn")
    spaced = {"eng_Latn": [*english[:3], "", *english[3:]], "fra_Latn": [*french[:25], "", *french[25:]]}
    assert texts(*saved(write, spaced)) == {"eng_Latn": english, "fra_Latn": french}
