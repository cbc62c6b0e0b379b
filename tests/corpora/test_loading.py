import pytest

from tokenloupe import load_corpus, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.corpora.reading import Choices
from tokenloupe.errors import CorpusError

from .formats.flex_exports import flex_export
from .samples import CLEAN, ENGLISH, ROWS, SPANISH, delimited, texts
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


def units_by_code(texts):
    return {text.language.code: list(text.units()) for text in texts}


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (["corpus de contes.txt"], ["kab_Latn"]),
        (["de.txt"], ["kab_Latn"]),
        (["de.txt", "kab.txt"], ["deu_Latn", "kab_Latn"]),
        (["de.txt", "fr.txt", "notes.txt"], ["deu_Latn", "fra_Latn", "kab_Latn"]),
    ],
)
def test_the_language_being_worked_on_beats_a_files_name(write, names, codes):
    texts, _, _ = Inputs([write(name, "Azul") for name in names], fallback_language="kab").read()
    assert [text.language.code for text in texts] == codes


def test_a_test_corpus_keeps_its_own_choices(write):
    path = write("t.csv", delimited([*ROWS, ROWS[1]]))
    training = Inputs([path], choices=Choices(ticks={"1.2": False}, drop_duplicates=True))
    test = Inputs([path], choices=Choices(ticks={"1.1": False}, text_languages={"1.2": "Galician"}))
    texts, tests, _ = training.tested_on(test).read()
    assert units_by_code(texts) == {"eng_Latn": ENGLISH}
    assert units_by_code(tests) == {"glg_Latn": [*SPANISH, SPANISH[0]]}


def test_a_column_may_be_meant_for_the_test_file_alone(write):
    plain = write("a.txt", "Hola")
    _, tests, _ = Inputs.of([plain], Choices(["es"]), [write("t.csv", delimited(ROWS))]).read()
    assert units_by_code(tests) == {"spa_Latn": SPANISH}
    with pytest.raises(CorpusError, match="no column “es”"):
        Inputs.of([plain], Choices(["es"]), [plain]).read()


def test_training_on_a_corpus_equals_training_on_its_file(write, tmp_path):
    path = write("kab.txt", "\n".join(load_corpus().units("kab_Latn")))
    from_file = train(path, tmp_path / "a", vocab_size=400)
    from_corpus = train(load_corpus(), tmp_path / "b", vocab_size=400, languages=["Kabyle"])
    assert (tmp_path / "a/400/tokenizer.json").read_bytes() == (tmp_path / "b/400/tokenizer.json").read_bytes()
    assert from_corpus.results[0].size == from_file.results[0].size == 400


def test_the_working_language_does_not_name_a_translation(write):
    records = "".join(f"\\ref {number}\n\\tx Yuurö etöpö\n\\ft Yo me fui.\n\n" for number in range(3))
    texts, _, _ = Inputs([write("notes.txt", "\\_sh v3.0 400 Text\n\n" + records)], fallback_language="aoc").read()
    assert [text.language.code == "aoc_Latn" for text in texts] == [True, False]


TALE = flex_export([("Ev|-ler yan|-dı", "The houses burned.")])
TURKISH = {"tur_Latn": ["Evler yandı"]}
BOTH = TURKISH | {"eng_Latn": ["The houses burned."]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tale.flextext", TALE),
        ("tur.txt", "\\ref 1\n\\tx Evler yandı\n\\ft The houses burned.\n"),
        ("tur.conllu", "# text = Evler yandı\n# text_en = The houses burned.\n1\tEvler" + "\t_" * 8 + "\n\n"),
    ],
)
def test_a_fieldwork_files_translations_are_compared_but_not_learned_from(write, name, content):
    path = write(name, content)
    inputs = Inputs.of(path, Choices(), test=path)
    assert len(inputs.read()[0]) == 2
    texts, tests, notes = inputs.read_for_making()
    assert units_by_code(texts) == units_by_code(tests) == TURKISH
    assert "not its translations" in notes[0]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        (Choices(columns=["text", "translation"]), BOTH),
        (Choices(columns=["translation"]), {"eng_Latn": ["The houses burned."]}),
        (Choices(ticks={"1.1": False}), {"eng_Latn": ["The houses burned."]}),
        (Choices(ticks={"1.1": True, "1.2": True}), TURKISH),
        (Choices(languages=["az"]), {"aze_Latn": ["Evler yandı"]}),
        (Choices(languages=["az", "en"]), {"aze_Latn": ["Evler yandı"]}),
    ],
)
def test_translations_are_learned_from_when_chosen(write, choices, expected):
    texts, _, _ = Inputs.of(write("tale.flextext", TALE), choices).read_for_making()
    assert units_by_code(texts) == expected


def test_translations_can_be_asked_for_and_need_no_language_otherwise(write):
    tale = write("tale.flextext", TALE)
    assert units_by_code(Inputs([tale], with_translations=True).read_for_making()[0]) == BOTH
    texts, _, _ = Inputs.of([tale, write("a.txt", "Azul")], Choices(languages=["tr", "kab"])).read_for_making()
    assert units_by_code(texts) == TURKISH | {"kab_Latn": ["Azul"]}


def test_a_loaded_corpus_remembers_which_texts_are_translations(write):
    corpus = load_corpus(write("tale.flextext", TALE))
    assert units_by_code(Inputs.of(corpus, Choices()).read_for_making()[0]) == TURKISH
    assert units_by_code(Inputs.of(corpus, Choices(languages=["tr", "en"])).read_for_making()[0]) == BOTH
