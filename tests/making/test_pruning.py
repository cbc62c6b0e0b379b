import json
import re

import pytest
import tokenizers
from tokenizers import models

from tokenloupe import extend, load_corpus, load_tokenizer, prune
from tokenloupe.errors import OptionError
from tokenloupe.making import checks
from tokenloupe.making.checks import failures
from tokenloupe.making.request import NewToken
from tokenloupe.tokenizer.handle import engine_of

from .small_bases import KINDS, small_base, stock

SENTENCE = "All human beings are born free and equal in dignity and rights."


def read_map(folder):
    return {int(old): new for old, new in json.loads((folder / "id_map.json").read_bytes()).items()}


@pytest.mark.parametrize("kind", KINDS)
def test_pruning_keeps_what_the_corpus_and_the_model_need(cli, write, tmp_path, kind):
    from transformers import AutoTokenizer

    small_base(write, kind)
    result = cli.json("prune", tmp_path / "base", write("x.txt", SENTENCE), "--keep", 320, "--out", tmp_path / "out")
    assert [check for check in result["checks"] if not check["passed"]] == []
    old = stock(tmp_path / "base")
    new = stock(tmp_path / "out")
    id_map = read_map(tmp_path / "out")
    assert sorted(id_map.values()) == sorted(new.get_vocab().values()) == list(range(320))
    assert all(old.id_to_token(old_id) == new.id_to_token(new_id) for old_id, new_id in id_map.items())
    assert "[unused1]" not in new.get_vocab()

    # With the tokens that the post-processor puts around it.
    assert new.encode(SENTENCE).ids == [id_map[id_] for id_ in old.encode(SENTENCE).ids]
    auto = AutoTokenizer.from_pretrained(tmp_path / "out")
    chat = auto.apply_chat_template([{"role": "user", "content": "free"}])["input_ids"]
    assert chat == [id_map[id_] for id_ in old.encode("Everyone free</s>", add_special_tokens=False).ids]
    for text in (*load_corpus().units("deu_Latn"), "雨 and ⵣ"):
        assert new.decode(new.encode(text).ids) == old.decode(old.encode(text).ids)


@pytest.mark.parametrize("kind", KINDS)
def test_too_small_a_size_is_refused_with_the_true_minimum(write, english, tmp_path, kind):
    base = small_base(write, kind)
    with pytest.raises(OptionError, match="The minimum is") as refusal:
        prune(base, tmp_path / "absent.txt", tmp_path / "out", keep=10)
    minimum = int(re.search(r"minimum is (\d+)", str(refusal.value))[1])
    with pytest.raises(OptionError, match="too few"):
        prune(base, english, tmp_path / "out", keep=minimum - 1)
    pruning = prune(base, english, tmp_path / "out", keep=minimum)
    assert (pruning.tokenizer.vocab_size, failures(pruning.checks)) == (minimum, [])
    assert pruning.notes[0].startswith("Warning: English gets longer")


@pytest.mark.parametrize(("keep", "said"), [(9000, "has only 256"), ("200, 300", "one number"), (0, "minimum is 256")])
def test_a_size_that_cannot_be_is_refused(cli, english, tmp_path, keep, said):
    assert said in cli.error("prune", "bytes", english, "--keep", keep, "--out", tmp_path / "out")


@pytest.mark.parametrize("kind", KINDS)
def test_a_tokenizer_gains_a_language_without_growing(write, kabyle, tmp_path, kind):
    base = small_base(write, kind)
    extension = extend(base, kabyle, tmp_path / "out", add=100, keep=base.vocab_size - 50, special_tokens=["<kab>"])
    new = stock(tmp_path / "out")
    assert (new.get_vocab_size(), failures(extension.checks)) == (base.vocab_size - 50, [])
    tokens = [token.token for token in extension.new_tokens]
    assert [new.id_to_token(token.id) for token in extension.new_tokens] == tokens
    assert len(extension.new_tokens) == 100
    assert read_map(tmp_path / "out") == extension.id_map
    assert len(extension.id_map) == base.vocab_size - 150
    text = kabyle.read_text(encoding="utf-8")
    assert len(extension.tokenizer.encode(text)) < len(base.encode(text))


def test_a_word_of_the_users_that_is_an_old_token_is_not_pruned(write, kabyle, tmp_path):
    base = small_base(write, "byte-level")
    assert len(base.encode(" education")) == 1
    extension = extend(base, kabyle, tmp_path / "out", add=10, keep=290, words=["education"])
    assert len(extension.tokenizer.encode(" education")) == 1


def bare(write, model, name="bare"):
    return load_tokenizer(write(f"{name}.json", tokenizers.Tokenizer(model).to_str()))


def test_of_several_merges_that_make_a_token_the_one_taken_is_kept(write, tmp_path):
    vocabulary = {token: id_ for id_, token in enumerate(["a", "b", "c", "ab", "bc", "abc"])}
    base = bare(write, models.BPE(vocabulary, [("b", "c"), ("a", "b"), ("ab", "c"), ("a", "bc")]))
    pruning = prune(base, write("x.txt", "abc"), tmp_path / "out", keep=5)
    assert list(pruning.id_map) == [0, 1, 2, 4, 5]
    assert pruning.tokenizer.encode("abc") == [4]


def test_a_character_that_only_a_longer_token_spells_is_kept(write, tmp_path):
    pieces = [("<unk>", 0.0), ("a", -3.0), ("aa", -1.0), ("aé", -9.0)]
    pruning = prune(bare(write, models.Unigram(pieces, 0, False)), write("x.txt", "aa"), tmp_path / "out", keep=3)
    assert list(pruning.id_map) == [0, 1, 3]


def test_each_check_can_fail(write):
    base = engine_of(bare(write, models.BPE({"?": 0, "a": 1, "b": 2}, [], unk_token="?"), "base"))
    wrong = engine_of(bare(write, models.BPE({"?": 0, "aa": 1, "a": 2}, [], unk_token="?"), "wrong"))
    with_specials = engine_of(small_base(write, "unigram"))
    failing = [
        checks.check_old_ids(base, wrong),
        checks.check_new_tokens(wrong, [NewToken(1, "aa", ())]),
        checks.check_all_reachable(wrong),
        checks.check_characters(base, wrong),
        checks.check_special_tokens(with_specials, with_specials, dict.fromkeys(with_specials.added, 0)),
        checks.check_words(wrong, ["aa"]),
        checks.check_no_worse_round_trip(base, wrong, ["ab"]),
    ]
    assert failures(failing) == failing
