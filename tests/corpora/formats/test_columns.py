import pytest

from tokenloupe import load_corpus
from tokenloupe.corpora.formats.tables import table_contents, table_of

from ..samples import CLEAN, ENGLISH, ROWS, SPANISH, delimited, texts

ANNOTATED_ROWS = [["a1", "Ann", "n", *row] for row in ROWS[1:]]


@pytest.mark.parametrize(
    "rows",
    [
        [["English text", "sentence_spa_Latn"], *ROWS[1:]],
        [["Anglais", "Espagnol"], *ROWS[1:]],
        [["English gloss", "Spanish (reference)"], *ROWS[1:]],
        [["Project", "Kites"], *ROWS],
        [*ROWS[:2], *ROWS[:1], *ROWS[2:]],
        [[*ROWS[0], "English notes"], *[[*row, f"See {row[0]}"] for row in ROWS[1:]]],
        [
            ["label", "tag", "age", *ROWS[0]],
            ["pos", "sky", "teens", *ROWS[1]],
            ["neg", "talk", "", *ROWS[2]],
            ["pos", "food", "teens", *ROWS[3]],
        ],
        [["Ref", "Speaker", "POS", *ROWS[0]], *ANNOTATED_ROWS],
    ],
)
def test_columns_as_people_name_them(write, rows):
    assert texts(write("t.csv", delimited(rows))) == CLEAN


def test_a_column_that_starts_late_is_kept_and_a_repeating_label_is_not(write):
    rows = [["origin", "English", "Kabyle"]]
    rows += [["wiki", f"a {number}", ""] for number in range(301)]
    rows += [["wiki", f"a {number}", "azul"] for number in range(301, 400)]
    assert list(texts(write("t.csv", delimited(rows)))) == ["eng_Latn", "kab_Latn"]


def test_a_long_table_is_aligned_by_its_ids(write):
    path = write("t.csv", "id,language,text\n1,en,a\n2,en,b\n2,fr,B\n3,fr,C\n")
    assert texts(path) == {"eng_Latn": ["a", "b", ""], "fra_Latn": ["", "B", "C"]}


def test_a_common_voice_export_is_its_sentences(write):
    rows = [["client_id", "path", "sentence", "up_votes", "age", "accents", "locale"]]
    for number, line in enumerate(SPANISH):
        rows.append([f"b6{number}fc", f"clip_{number}.mp3", line, 2, "forties", "Norte de España", "es"])
    assert texts(write("validated.tsv", delimited(rows, "\t"))) == {"spa_Latn": SPANISH}


@pytest.mark.parametrize("code", ["spa", "mzb"])
def test_a_tatoeba_export_has_no_header(write, code):
    content = "".join(f"{number}\t{code}\t{line}\n" for number, line in enumerate(SPANISH, 501))
    assert texts(write("sentences.csv", content)) == {f"{code}_Latn": SPANISH}


def test_tatoebas_pairs_take_their_languages_from_the_files_name(write):
    content = "".join(f"{number}\t{row[0]}\t9{number}\t{row[1]}\n" for number, row in enumerate(ROWS[1:]))
    assert texts(write("Sentence pairs in English-Spanish - 2026-01-01.tsv", content)) == CLEAN


def test_beside_a_column_called_text_a_translation_counts_and_other_text_does_not(write):
    french = load_corpus().units("fra_Latn")
    english = load_corpus().units("eng_Latn")
    rows = [["Text", "Translation", "context"], *zip(french, english, sorted(english), strict=True)]
    assert texts(write("French.csv", delimited(rows))) == {"fra_Latn": french, "Translation": english}
    assert list(texts(write("t.csv", delimited([["Text", "es"], *ROWS[1:]])))) == ["Text", "spa_Latn"]


def test_src_and_tgt_are_no_languages(write):
    assert texts(write("t.csv", delimited([["src", "tgt"], *ROWS[1:]]))) == {"src": ENGLISH, "tgt": SPANISH}


@pytest.mark.parametrize("mark", ["N/A", "#N/A", "-", "?", " — "])
def test_a_mark_alone_in_a_cell_is_a_missing_translation(write, mark):
    corpus = load_corpus(write("t.csv", delimited([*ROWS, ["Why?", mark]])))
    assert corpus.units("spa_Latn") == [*SPANISH, ""]
    assert corpus.notes == (f"In t.csv, 1 cell with only “{mark.strip()}” counted as missing.",)


def test_one_language_under_several_labels(write):
    path = write("t.csv", "language,text\nEnglish,a\nenglish,b\nen,c\nFrench,A\nfr,B\nfr-CA,C\n")
    assert texts(path) == {"eng_Latn": ["a", "b", "c"], "fra_Latn": ["A", "B", "C"]}


def test_a_long_table_with_scripts_and_ids_that_come_twice(write):
    rows = ["1,cmn,Hans,爱", "1,cmn,Hant,愛", "1,eng,Latn,love", "1,eng,Latn,tea", "1,cmn,Hans,茶"]
    path = write("t.csv", "\n".join(["id,iso_639_3,iso_15924,text", *rows]))
    assert texts(path) == {"cmn_Hans": ["爱", "茶"], "cmn_Hant": ["愛", ""], "eng_Latn": ["love", "tea"]}


def test_more_languages_take_no_more_passes_over_a_long_table():
    def passes(language_count):
        rows = [["language", "text"], *[[f"dialect {number}", "Azul"] for number in range(language_count)]]
        calls = []
        sources = table_contents(table_of("t.csv", lambda: calls.append(1) or rows), "UTF-8").sources
        assert [list(source.units()) for source in sources[:-1]] == [["Azul"]] * language_count
        return len(calls)

    assert passes(100) == passes(10)


def test_any_text_column_of_a_long_table_is_read_by_language(write):
    path = write("t.csv", "lang,question,answer\nen,Who is it?,It is me again.\nfr,Qui est là ?,Encore moi ici.\n")
    assert texts(path) == {"eng_Latn": ["It is me again."], "fra_Latn": ["Encore moi ici."]}
    assert texts(path, column="question") == {"eng_Latn": ["Who is it?"], "fra_Latn": ["Qui est là ?"]}


def test_references_are_no_text_and_sentences_of_one_word_are(write):
    single_words = ["Timmivoq.", "Aallarpoq.", "Piareerpoq."]
    rows = [[f"GEN 1:{verse}", *pair] for verse, pair in enumerate(zip(ENGLISH, single_words, strict=True))]
    assert texts(write("t.tsv", delimited(rows, "\t"))) == {"column 2": ENGLISH, "column 3": single_words}
