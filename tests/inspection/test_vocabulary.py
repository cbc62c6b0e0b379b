import pytest
import tokenizers

from tokenloupe import build_tokenizer, load_tokenizer
from tokenloupe.inspection.vocabulary import Overlap, make_up, overlap, parse_ids, search

from ..support import real


def test_the_vocabulary_is_searched_as_readable_text(cli):
    found = cli.json("inspect", "gpt2", "--search", "É", "--limit", 1000)["tokens"]
    assert {"é", "␣é", "␣café"} <= {token["text"] for token in found}
    assert search(real("gpt2"), "995", 5).entries[0].data == b" world"
    assert search(real("gpt2"), "world", 5).entries[0].data.strip() == b"world"


def test_make_up_by_script():
    # ASCII has 52 letters, 10 digits, and 10 characters that Python counts as whitespace.
    expected = {"part of a character": 128, "punctuation and symbols": 56, "Latin": 52, "digits": 10, "whitespace": 10}
    assert make_up(real("bytes")) == expected


def test_overlap_compares_text_and_not_spelling(write):
    byte_level = build_tokenizer({"ĠÃ©": 0, "s": 1, "x": 2}, byte_level=True)
    assert overlap(byte_level, build_tokenizer({"▁é": 0, "y": 1}, sentencepiece=True)) == Overlap(1, 2, 1)
    assert overlap(byte_level, load_tokenizer(write("vocab.txt", "[UNK]\né\n##s\n"))) == Overlap(2, 1, 0)


def test_a_space_after_a_word_is_ignored_and_one_before_it_is_not():
    gpt2 = real("gpt2")
    assert search(gpt2, "world ", 50) == search(gpt2, "world", 50)
    assert search(gpt2, " 995 ", 5).entries[0].id == 995
    assert all(entry.data.startswith(b" ") for entry in search(gpt2, " world ", 50).entries)


def test_inspect_lists_the_tokens_that_are_never_produced(cli, write):
    model = tokenizers.models.BPE({"a": 0, "b": 1, "ab": 2, "ba": 3}, [("a", "b")])
    path = write("no-merge.json", tokenizers.Tokenizer(model).to_str())
    listing = cli.json("inspect", path, "--unreachable")
    assert (listing["total"], [token["raw"] for token in listing["tokens"]]) == (1, ["ba"])
    assert "can never produce 1 of" in cli("inspect", path, "--unreachable")
    assert "has no token" in cli("inspect", "bytes", "--unreachable")


@pytest.mark.parametrize("pasted", ["1 2", "1, 2", "[1, 2]", "tensor([[1, 2]])"])
def test_ids_are_read_as_people_paste_them(pasted):
    assert parse_ids(pasted) == [1, 2]


def test_ids_back_to_text(cli):
    assert cli("decode", "gpt2", "[15496,", "995]") == "Hello world\n"
    assert "has no id 50257" in cli.error("decode", "gpt2", "50257")
    assert "“x” is not an id" in cli.error("decode", "gpt2", "1", "x")
