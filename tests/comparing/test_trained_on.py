"""A comparison warns when a tokenizer was trained on its text."""

import json

import pytest

from tokenloupe import compare, extend, load_corpus, load_tokenizer, train
from tokenloupe.tokenizer.training_record import SKETCH_KEY, sketch_of

from ..support import real

KABYLE = load_corpus().units("kab_Latn")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    (folder / "kab.txt").write_text("\n".join(KABYLE[:20]), encoding="utf-8")
    (result,) = train(folder / "kab.txt", folder / "out", vocab_size=400, holdout=0.2).results
    return result


@pytest.mark.slow
def test_held_out_and_other_text_get_no_warning(trained, write):
    assert not trained.comparison.warnings
    assert not compare([trained.tokenizer], load_corpus(write("kab.txt", "\n".join(KABYLE[20:])))).warnings


def test_only_the_tokenizer_and_language_concerned_are_named(trained):
    comparison = compare([real("bytes"), trained.tokenizer], languages=["kab", "fra"])
    (warning,) = comparison.warnings
    assert warning in comparison.notes
    assert warning.startswith("my-default-400 was trained on this text: on about 53% of the lines sampled in Kabyle")


def test_a_copy_of_the_folder_knows_its_text_in_another_format(trained, cli, write, tmp_path):
    load_tokenizer(trained.folder).save(tmp_path / "copy")
    records = [json.dumps({"text": line}) for line in reversed(KABYLE)]
    command = ["compare", "-t", tmp_path / "copy", "--corpus", write("other.jsonl", "\n".join(records))]
    assert "about 53%" in cli(*command)  # 16 of the 30 lines.
    cli(*command, "--format", "csv")
    assert "was trained on this text" in cli.err


@pytest.mark.slow
def test_an_extended_tokenizer_knows_the_text_of_its_extension(write, tmp_path):
    corpus = write("kab.txt", "\n".join(KABYLE))
    extend(real("gpt2"), corpus, tmp_path / "out", add=20)
    assert compare([load_tokenizer(tmp_path / "out")], load_corpus(corpus)).warnings


def test_a_word_list_that_was_trained_on_wins_nothing(write, tmp_path):
    words = write("kab.txt", "\n".join(sorted(set(" ".join(KABYLE).split()))))
    (result,) = train(words, tmp_path / "out", vocab_size=400).results
    assert not result.comparison.warnings
    rows = compare([result.tokenizer, real("bytes")], load_corpus(words)).rows
    assert [(row.trained_on, row.rank) for row in rows] == [(True, None), (False, 1)]


def test_a_row_on_training_text_says_so_in_the_headline_and_takes_no_rank(trained, cli):
    rows = compare([trained.tokenizer, real("bytes")], languages=["kab"]).rows
    assert rows[0].tokens < rows[1].tokens
    assert [(row.trained_on, row.rank) for row in rows] == [(True, None), (False, 1)]
    assert rows[0].verdict is None
    headline = cli("compare", "-t", trained.folder, "-t", "bytes", "--languages", "kab").splitlines()[0]
    assert "learned from this text" in headline


def test_the_files_tell_nobody_else_what_was_trained_on(trained, tmp_path, monkeypatch):
    assert not [path for path in trained.folder.iterdir() if SKETCH_KEY.encode() in path.read_bytes()]
    assert compare([load_tokenizer(trained.folder / "tokenizer.zip")], languages=["kab"]).warnings
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path))
    assert not compare([load_tokenizer(trained.folder)], languages=["kab"]).warnings


def test_an_earlier_folder_warns_whatever_was_loaded_first_and_its_copies_lack_the_sketch(
    cli, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "cache"))
    for name in ("plain", "earlier"):
        cli("convert", "bytes", "--out", tmp_path / name)
    write("earlier/tokenizer_config.json", json.dumps({SKETCH_KEY: str(sketch_of(KABYLE))}))
    for order in (["plain", "earlier"], ["earlier", "plain"]):
        tokenizers = [load_tokenizer(tmp_path / name) for name in order]
        assert [row.trained_on for row in compare(tokenizers, languages=["kab"]).rows] == [True, True]
        alone = {tokenizer.name: compare([tokenizer], languages=["kab"]).rows[0].trained_on for tokenizer in tokenizers}
        assert alone == {"plain": False, "earlier": True}

    cli("convert", tmp_path / "earlier", "--out", tmp_path / "copy")
    german = write("deu.txt", "\n".join(load_corpus().units("deu_Latn")))
    extend(load_tokenizer(tmp_path / "earlier"), german, tmp_path / "extended", add=5)
    for name in ("copy", "extended"):
        assert SKETCH_KEY not in (tmp_path / name / "tokenizer_config.json").read_text()
        assert compare([load_tokenizer(tmp_path / name)], languages=["kab"]).warnings
