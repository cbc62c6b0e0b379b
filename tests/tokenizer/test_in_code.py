import pytest

from tokenloupe import TokenloupeError, build_tokenizer, split


def test_a_tokenizer_given_in_code():
    vocabulary = {"h": 0, "i": 1, "hi": 2, " ": 3, "<unk>": 4, "<s>": 5, "</s>": 6, "é": 7}
    roles = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
    tokenizer = build_tokenizer(vocabulary, [("h", "i")], roles, normalizer=["NFC", "lowercase"])
    assert split(tokenizer, "Hi E\u0301?</s>", bos_eos=True).ids == (5, 2, 3, 7, 4, 6, 6)
    assert tokenizer.decode([2, 3, 2]) == "hi hi"
    assert tokenizer.vocab_size == 8
    assert tokenizer.special_tokens == {"bos": 5, "eos": 6, "unk": 4}


@pytest.mark.parametrize(("switch", "space", "expected"), [("byte_level", "Ġ", [0, 2]), ("sentencepiece", "▁", [2, 2])])
def test_the_switches_of_a_tokenizer_given_in_code(switch, space, expected):
    tokenizer = build_tokenizer({"a": 0, space: 1, f"{space}a": 2}, [(space, "a")], **{switch: True})
    assert tokenizer.encode("a a") == expected
    assert tokenizer.decode(expected) == "a a"


def test_a_merge_of_absent_tokens_is_refused_by_name():
    with pytest.raises(TokenloupeError, match="needs the token “hel”"):
        build_tokenizer({"hello": 0}, [("hel", "lo")])
