"""The corpus, the test, the parallel text and the gold: which are used, and how they are read."""

from itertools import product

import pytest

from tokenloupe import extend, load_corpus, load_tokenizer, prune, train
from tokenloupe.errors import CorpusError
from tokenloupe.making.views import findings
from tokenloupe.tokenizer.handle import training_record

from ..corpora.formats.flex_exports import flex_export
from .small_bases import small_base

WORDS = [f"{''.join(stem)}|{ending}" for *stem, ending in product("bdgk", "aio", "lmn", ["ler", "den"])]


@pytest.fixture
def fieldwork(write):
    phrases = [(" ".join(WORDS[start : start + 3]), "the house by the river") for start in range(0, len(WORDS), 3)]
    return write("tale.flextext", flex_export(phrases))


@pytest.mark.slow
def test_a_fieldwork_file_gives_its_language_alone_and_its_own_morphemes(cli, fieldwork, tmp_path):
    options = ["--recipe", "morphemes", "--vocab-size", 290, "--baseline", "bytes", "--out", tmp_path / "out"]
    (result,) = cli.json("train", fieldwork, *options)["results"]
    assert [text["language"][:2] for text in result["corpus"]] == ["tu"]
    assert result["morphemes"]["words_scored"] == len(WORDS)
    made = load_tokenizer(tmp_path / "out/290")
    assert len(made.encode("house")) == 5
    assert training_record(made).gold_words == {word.replace("|", "") for word in WORDS}


def test_a_fixed_copy_keeps_its_morphemes_and_a_score_on_them_says_that_they_were_learned(cli, fieldwork, tmp_path):
    cli("spelling", fieldwork, "--fix", "all", "--out", tmp_path / "fixed")
    (result,) = train(tmp_path / "fixed", tmp_path / "out", recipe="morphemes", vocab_size=290).results
    headline = cli("morphemes", "-t", result.folder, fieldwork).splitlines()[0]
    assert headline.startswith("my-morphemes-290 learned from 72 of these 72 words")


def test_translations_are_learned_from_when_chosen(fieldwork, tmp_path):
    assert len(train(fieldwork, tmp_path / "out", vocab_size=290, train_on_translations=True).corpus) == 2


def test_own_morphemes_do_not_smuggle_in_the_held_out_words(fieldwork, tmp_path):
    """With room for every word, one that was learned from is one token."""
    training = train(fieldwork, tmp_path / "out", vocab_size=2000, recipe="morphemes", min_frequency=0)
    (row,) = training.comparison.of_tokenizer(training.results[0].tokenizer.name)
    assert row.tokens > row.words


@pytest.mark.slow
def test_every_gold_file_is_used(cli, fieldwork, write, tmp_path):
    more = write("more.txt", "göz|ler\nçiçek|ler\n", "windows-1254")
    options = ["--gold", fieldwork, "--gold", more, "--encoding", "windows-1254", "--baseline", "bytes"]
    options += ["--recipe", "morphemes", "--vocab-size", 290, "--out", tmp_path / "out"]
    cli("train", fieldwork, *options)
    words = training_record(load_tokenizer(tmp_path / "out/290")).gold_words
    assert words == {word.replace("|", "") for word in WORDS} | {"gözler", "çiçekler"}


@pytest.mark.parametrize("count", [1, 12])
def test_no_headline_rests_on_a_few_words(write, tmp_path, count):
    gold = write("gold.txt", "\n".join(WORDS[:count]))
    corpus = write("x.txt", "\n".join(WORDS).replace("|", ""))
    training = train(corpus, tmp_path / "out", vocab_size=[270, 290], recipe="morphemes", gold=gold)
    assert "F1" not in " ".join([*findings(training, training.featured), training.recommended.reason])


def test_the_advice_for_morphemes_follows_f1(fieldwork, tmp_path):
    training = train(fieldwork, tmp_path / "out", vocab_size=[258, 300], recipe="morphemes")
    f1 = {result.size: result.stats["morphemes"]["f1"] for result in training.results}
    assert training.recommended.reason.startswith(f"Pick {training.featured.size}: its F1, {max(f1.values()):.2f},")


def table(write, name, articles):
    """Spanish and French under a title, with headings that name no language, beside a column that is not wanted."""
    corpus = load_corpus()
    rows = zip(corpus.units("spa_Latn")[articles], corpus.units("fra_Latn")[articles], strict=True)
    lines = ["es\tfr\tde", "one\ttwo\tthree", *(f"{one}\t{two}\tsiehe oben" for one, two in rows)]
    return write(name, "\n".join(lines).encode("mac-roman", "replace"))


def test_the_parallel_text_and_the_test_are_read_as_the_corpus_is(write, tmp_path):
    options = {"encoding": "mac-roman", "header": 2, "column": ["one", "two"], "aligned": True, "vocab_size": 300}
    corpus = table(write, "corpus.tsv", slice(0, 20))
    other = table(write, "other.tsv", slice(20, 30))
    expected = sum(map(len, load_corpus().units("spa_Latn")[20:30]))
    tested = train(corpus, tmp_path / "a", test=other, **options)
    assert tested.comparison.rows[0].characters == expected
    (guided,) = train(corpus, tmp_path / "b", parallel=other, **options).results
    lines = load_corpus().units("spa_Latn")[20:30]
    assert guided.fairness.languages[0].tokens == sum(len(guided.tokenizer.encode(line)) for line in lines)
    assert guided.fairness.measured_on.startswith("10 lines of other.tsv")


def test_adapting_takes_the_reading_options(write, tmp_path):
    options = {"encoding": "mac-roman", "header": 2, "column": "one", "aligned": True}
    corpus = table(write, "corpus.tsv", slice(0, 20))
    base = small_base(write, "byte-level")
    made = (
        extend(base, corpus, tmp_path / "a", add=5, **options),
        prune(base, corpus, tmp_path / "b", keep=400, **options),
    )
    expected = sum(map(len, load_corpus().units("spa_Latn")[:20]))
    assert [[text.characters for text in result.corpus] for result in made] == [[expected]] * 2


def test_a_column_may_be_the_golds_but_must_be_someones(write, tmp_path):
    corpus = write("x.txt", "\n".join(WORDS).replace("|", ""))
    gold = write("gold.tsv", "draft\tchecked\n" + "".join(f"x|y\t{word}\n" for word in WORDS))
    (result,) = train(corpus, tmp_path / "out", vocab_size=290, gold=gold, column="checked").results
    assert result.stats["morphemes"]["words_scored"] == len(WORDS)
    with pytest.raises(CorpusError, match="no column “other”"):
        train(corpus, tmp_path / "out", gold=gold, column="other")


@pytest.mark.parametrize("again", [("--set", "seed=2"), ("--seed", 2)])
def test_no_setting_replaces_an_earlier_one_in_silence(cli, fieldwork, tmp_path, again):
    assert "seed is given twice" in cli.error("train", fieldwork, "--set", "seed=1", *again, "--out", tmp_path / "out")


def test_lists_that_are_set_twice_add_up(cli, fieldwork, tmp_path):
    options = ["--set", "probe_words=a,b", "--set", "probe_words=c", "--holdout", 0, "--vocab-size", 270]
    (result,) = cli.json("train", fieldwork, *options, "--out", tmp_path / "out")["results"]
    assert list(result["probe_words"]) == ["a", "b", "c"]


def test_a_test_that_guided_fair_training_is_not_called_unseen(tmp_path):
    def articles(part):
        return load_corpus(texts={code: load_corpus().units(code)[part] for code in ("spa_Latn", "fra_Latn")})

    guide = articles(slice(20, 30))
    training = train(articles(slice(20)), tmp_path / "out", recipe="fair", vocab_size=300, parallel=guide, test=guide)
    assert "learned from part of the test text" in findings(training, training.featured)[-1]
    assert {row.tokenizer for row in training.comparison.rows if row.trained_on} == {"my-fair-300"}


def test_a_note_quotes_a_line_to_its_owner_and_in_no_file(write, tmp_path):
    rows = "".join(f"{number},{word.replace('|', '')} kapu\n" for number, word in enumerate(WORDS))
    corpus = write("rows.csv", f"Told by Zenobia Quill\n\nid,text\n{rows}")
    gold = write("gold.tsv", "".join(f"{word.replace('|', '')}\t{word}\tXanthe Quill\n" for word in WORDS))
    training = train(corpus, tmp_path / "out", vocab_size=290, gold=gold)
    assert "Zenobia Quill" in " ".join(training.notes)
    assert "Xanthe Quill" in " ".join(training.notes)
    assert [path.name for path in (tmp_path / "out/290").iterdir() if b"Quill" in path.read_bytes()] == []
