import gzip

import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError, OptionError

from ..support import data, zipped
from .samples import texts


@pytest.mark.slow
def test_flores_and_ntrex_names_work_as_they_are():
    folder = data("flores200/dev")
    codes = [language.code for language in load_corpus(folder).languages]
    assert codes == sorted(path.stem for path in folder.iterdir())
    ntrex = load_corpus(data("ntrex"))
    assert {"eng_Latn", "orm_Latn", "tha_Thai"} <= {language.code for language in ntrex.languages}
    assert ntrex.aligned
    assert not any("\r" in line for line in ntrex.units("orm_Latn"))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("english_bible_kjv.txt", "eng_Latn"),
        ("french_news_mar.txt", "fra_Latn"),
        ("oromo_test_set.txt", "orm_Latn"),
        ("deu_par.txt", "deu_Latn"),
        ("train.kab", "kab_Latn"),
        ("corpus.mzb.txt", "mzb_Latn"),
        ("mzb.txt", "mzb_Latn"),
        ("spa/data.txt", "spa_Latn"),
        ("corpus de contes.txt", "corpus de contes"),
        ("corpus_de_contes.txt", "corpus_de_contes"),
        ("news_de.txt", "deu_Latn"),
        ("kab.log", "kab_Latn"),
        ("my_field_notes.txt", "my_field_notes"),
    ],
)
def test_the_language_in_a_files_name(write, tmp_path, name, code):
    write(f"c/{name}", "a")
    assert list(texts(tmp_path / "c")) == [code]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("x.txt.bz2", b"plain", "not what its name says"),
        ("x.txt.xz", b"plain text", "not what its name says"),
        ("x.txt.zst", b"plain text", "not what its name says"),
        ("x.json", b'[\n"a",\nb]', "Line 3"),
        ("x.txt", bytes(range(256)) * 9, "binary file"),
        ("x.txt", b"", "is empty"),
        ("x.txt", b" \n\n", "is empty"),
        ("x.pdf", b"%PDF-1.7", "cut off, damaged, or not a PDF"),
        ("x.zip", b"PK\3\4 cut", "damaged"),
        ("x.xlsx", zipped({"a": "b"}), "not an Excel workbook"),
        ("x.docx", zipped({"a": "b"}), "not a Word document"),
        ("x.txt.gz", gzip.compress(b"abc" * 999)[:-9], "cut off"),
        ("x.zip", zipped({"../evil.txt": "a"}), "outside itself"),
        ("x.jsonl", b'{"text": "a"}\n{"text": \n', "Line 2"),
        ("x.csv", b"en,fr\na,b\nc,d\nyes, sir,oui\n", "more cells than the header"),
        ("x.csv", b"a,b\n1,2\n", "no column of text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_that_names_the_cause(cli, write, name, content, said):
    assert said in cli.error("compare", "-t", "bytes", "--corpus", write(name, content))


THREE_COLUMNS = "English,Kabyle,French\nHello there.,Azul fell-ak.,Salut à toi.\n"


def test_columns_are_picked_by_name_language_or_number_in_the_order_given(write):
    path = write("t.csv", THREE_COLUMNS)
    assert list(texts(path, column=["french", "kab"])) == ["fra_Latn", "kab_Latn"]
    assert texts(write("p.txt", "Go on.\tDdu.\nStop it.\tḤbes.\n"), column="2", language="kab") == {
        "kab_Latn": ["Ddu.", "Ḥbes."]
    }


@pytest.mark.parametrize(
    ("name", "columns", "said"),
    [
        ("t.csv", ["Kabyle", "Zulu"], "no column “Zulu”. Its columns are: English, Kabyle, French"),
        ("t.md", ["Kabyle"], "no column “Kabyle”. It is one text"),
    ],
)
def test_a_column_is_never_ignored(write, name, columns, said):
    with pytest.raises(CorpusError, match=said):
        load_corpus(write(name, THREE_COLUMNS), column=columns)
    with pytest.raises(OptionError, match="no file was given"):
        load_corpus(column=columns)


def test_a_chosen_language_beats_the_files_name(write):
    assert list(texts(write("de.txt", "Azul"), language="Kabyle")) == ["kab_Latn"]


def test_one_language_for_texts_that_name_several_is_noted(write):
    assert "named for 3 languages" in load_corpus(write("t.csv", THREE_COLUMNS), language="kab").notes[0]


def test_an_unreadable_file_is_a_note_in_an_archive_and_an_error_by_itself(write):
    members = {"English.txt": "Hello", "paper.pdf": b"%PDF-1.7", "French.txt.gz": b"broken"}
    corpus = load_corpus(write("c.zip", zipped(members)))
    assert list(corpus.readers) == ["eng_Latn"]
    assert [note.split(" was left out")[0] for note in corpus.notes] == ["French.txt", "paper.pdf"]
    with pytest.raises(CorpusError, match=r"paper\.pdf"):
        load_corpus(write("English.txt", "Hello"), write("paper.pdf", b"%PDF-1.7"))


def test_a_documents_suffix_on_a_text_is_its_language(write):
    (language,) = load_corpus(write("train.odt", "Hebban olla uogala nestas hagunnan.")).languages
    assert language.name == "Old Dutch"
