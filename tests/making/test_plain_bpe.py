"""Plain BPE, the layout of its vocabulary, and the shares of a corpus."""

import inspect
import json

import pytest
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe import split, train
from tokenloupe.errors import OptionError
from tokenloupe.making import merging

from ..support import bundled_sample
from .sample_corpora import bundled_text


def test_a_sweep_equals_the_plain_trainer_at_each_size(write, tmp_path):
    path = write("corpus.txt", "\n".join(bundled_sample()) + "\n")
    for result in train(path, tmp_path, vocab_size=[500, 3000], recipe="oromo", holdout=0).results:
        reference = tokenizers.Tokenizer(models.BPE())
        reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        specials = ["<|startoftext|>", "<|endoftext|>", "<|pad|>"]
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=result.size, special_tokens=specials, initial_alphabet=alphabet)
        reference.train([str(path)], trainer)
        ours = json.loads(result.tokenizer.read().json)["model"]
        theirs = json.loads(reference.to_str())["model"]
        assert result.size == result.asked_size
        assert (ours["vocab"], ours["merges"]) == (theirs["vocab"], theirs["merges"])


def test_a_small_corpus_gives_its_real_size_and_why(trained):
    # 256 bytes, one special token and 21 merges.
    result = trained("the red kite flies over the river", 8000, split="gpt2")
    assert result.size == 256 + 1 + 21
    assert "too small for 8,000 tokens: it gave 278" in result.notes[0]


def test_a_corpus_that_only_just_fills_the_size_says_so(trained):
    assert "occur five times or fewer" in trained(bundled_text("eng_Latn"), 900).notes[0]


def test_a_size_below_the_minimum_is_refused_with_the_minimum(cli, write, tmp_path):
    assert "The minimum is 257" in cli.error("train", write("x.txt", "a"), "--vocab-size", 100, "--out", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_learned_tokens_go_around_anchored_specials(trained):
    result = trained(bundled_text("eng_Latn"), 350, first_special_id=300)
    assert (result.size, result.tokenizer.encode("<|endoftext|>"), result.notes) == (350, [300], ())


def test_any_languages_alphabet_can_be_guaranteed(trained):
    assert split(trained("a b\n", recipe="kabyle", alphabet="Hausa").tokenizer, "ƁɗƙƳ").lost_characters == 0
    assert split(trained("a b\n", recipe="kabyle").tokenizer, "ƁɗƙƳ").lost_characters == 4


def shares_of(training):
    return training.results[0].stats["shares"]


@pytest.fixture
def sized(write):
    """Texts of 100, 900 and 1,000 characters, with their line ends."""
    return [
        write("fra.txt", "abcd efgh\n" * 10),
        write("deu.txt", "ijkl mnop\n" * 90),
        write("maths.txt", "q + r = s\n" * 100),
    ]


def test_a_temperature_and_a_share_by_hand(sized, tmp_path):
    training = train(sized, tmp_path / "out", vocab_size=262, holdout=0, temperature=2, shares="maths=20%")
    assert shares_of(training) == pytest.approx({"maths": 0.2, "fra_Latn": 0.2, "deu_Latn": 0.6})
    assert [text.trained_on for text in training.corpus] == [10, 90, 100]


def test_a_share_decides_whose_pairs_are_learned(sized, tmp_path):
    (result,) = train(sized, tmp_path / "out", vocab_size=258, holdout=0, shares={"French": 0.9}).results
    assert json.loads(result.tokenizer.read().json)["model"]["merges"] == [["a", "b"]]
    assert (result.trial.learned, result.trial.rare) == (1, 0)


@pytest.mark.parametrize(("shares", "said"), [("latin=5%", r"“latin”.*fra\.txt"), ("maths=1", "leave nothing")])
def test_shares_that_cannot_hold_are_refused(sized, tmp_path, shares, said):
    with pytest.raises(OptionError, match=said):
        train(sized, tmp_path / "out", shares=shares)


@pytest.mark.parametrize("options", [{"recipe": "fair"}, {"balance_languages": True, "code_apart": True}])
def test_code_caps_no_language_and_keeps_its_indents(write, tmp_path, options):
    code = inspect.getsource(merging.Merger)
    files = [
        write("eng.txt", bundled_text("eng_Latn")),
        write("fra.txt", bundled_text("fra_Latn")),
        write("a.py", code),
    ]
    training = train(files, tmp_path / "out", vocab_size=900, holdout=0, **options)
    assert [(text.language, text.trained_on) for text in training.corpus] == [
        ("eng_Latn", 30),
        ("fra_Latn", 30),
        ("code", 1),
    ]
    tokenizer = training.results[0].tokenizer
    pieces = [tokenizer.decode([id_]) for id_ in tokenizer.encode("if a:\n        self")]
    assert pieces[-2:] == ["\n       ", " self"]


def test_a_stored_balancing_recipe_still_takes_code_by_the_line(write, tmp_path):
    files = [write("eng.txt", bundled_text("eng_Latn")), write("code.txt", "if (a) {\n  b = c;\n}\n")]
    training = train(files, tmp_path / "out", vocab_size=260, holdout=0, balance_languages=True)
    assert [text.trained_on for text in training.corpus] == [3, 3]
