import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from .samples import CLEAN, ROWS, delimited, texts
from .test_hub_data_sets import data_sets, shard  # noqa: F401


def test_one_plain_file_is_named_by_its_stem(write):
    assert texts(write("notes.txt", "a\nb\n")) == {"notes": ["a", "b"]}


def test_a_hub_data_set_file(hub):
    hub.add("datasets/some/set", {"data/pairs.csv": delimited(ROWS).encode()})
    assert texts("some/set:data/pairs.csv") == CLEAN
    assert texts("https://huggingface.co/datasets/some/set/blob/main/data/pairs.csv") == CLEAN
    with pytest.raises(CorpusError, match="has no file other"):
        load_corpus("some/set:other.csv")


def test_texts_in_memory():
    assert texts(texts={"English": "\r\n".join(CLEAN["eng_Latn"]), "es": iter(CLEAN["spa_Latn"])}) == CLEAN
    with pytest.raises(CorpusError, match="Unit 2 of the text in kab is not a string"):
        load_corpus(texts={"kab": ["Azul", None]})


def test_dropping_duplicates_keeps_translations_facing_each_other():
    repeating = {"en": ["Yes", "Yes", "Yes", "No"], "fr": ["Oui", "Oui", "Si", "Non"]}
    corpus = load_corpus(texts=repeating, drop_duplicates=True)
    assert corpus.units("eng_Latn") == ["Yes", "", "No"]
    assert corpus.units("fra_Latn") == ["Oui", "Si", "Non"]
    assert corpus.notes[-1] == "Dropped 3 duplicate lines."


def test_a_hub_data_set_by_name(cli, data_sets):  # noqa: F811
    sentences = ["Akkam jirta?", "Nagaa dha.", "Galatoomi."]
    data_sets.add("datasets/lab/web", {"gaz_Latn/test/0000.parquet": shard(text=sentences), "x/train/0.parquet": b""})
    assert texts("lab/web", config="gaz_Latn", split="test", max_documents=2) == {"gaz_Latn": sentences[:2]}
    description = cli.json("corpus", "lab/web", "--config", "gaz_Latn", "--max-documents", 1)
    assert description["files"][0]["texts"][0]["first_lines"] == sentences[:1]


def test_a_mistyped_path_is_not_sought_on_the_hub(cli, hub, write):
    assert "There is no file or folder data/kab.txt." in cli.error("corpus", "data/kab.txt")
    assert "needs a Hub data set" in cli.error("corpus", write("kab.txt", "Azul"), "--split", "test")
    assert not hub.requests


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["kab.txt", "en.txt"], "kab.txt and en.txt"),
        (["dev/kab.txt", "test/kab.txt"], "kab.txt and 1 more"),
        (["kab.txt", "en.txt", "fr.txt"], "kab.txt and 2 more"),
    ],
)
def test_a_corpus_is_called_by_its_files(write, names, expected):
    assert load_corpus(*(write(name, "Azul") for name in names)).name == expected
