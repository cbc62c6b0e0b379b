"""Rank files and Tekken, against `tiktoken`."""

import base64
import json

import pytest
import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext.openai_public import r50k_pat_str

from tokenloupe import load_tokenizer, split
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS

from ...support import bundled_sample, large_baseline, real
from ..tokenizer_inputs import AWKWARD, ids

BYTE_OF = {character: byte for byte, character in enumerate(BYTE_CHARACTERS)}


def assert_gives_tiktokens_ids(write, vocabulary, pattern):
    ranks = {bytes(map(BYTE_OF.get, token)): id_ for token, id_ in vocabulary.items()}
    lines = [b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items()]
    path = write("tokenizer.model", b"".join(lines))
    reference = tiktoken.Encoding("reference", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    texts = [*bundled_sample(6), *AWKWARD]
    assert ids(load_tokenizer(path), texts) == [reference.encode_ordinary(text) for text in texts]


def test_gpt2s_ranks_give_tiktokens_ids(write):
    vocabulary = json.loads(real("gpt2").read().json)["model"]["vocab"]
    del vocabulary["<|endoftext|>"]
    assert_gives_tiktokens_ids(write, vocabulary, r50k_pat_str)


@pytest.mark.slow
def test_llama_3s_ranks_give_tiktokens_ids(write):
    definition = json.loads(large_baseline("llama3_2").read_bytes())
    pattern = definition["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    assert_gives_tiktokens_ids(write, definition["model"]["vocab"], pattern)


def test_an_empty_token_keeps_its_id(write, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    tokens = [*(bytes([byte]) for byte in range(256)), b"ta", b"la"]
    lines = [b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens)]
    path = write("whisper.tiktoken", b"".join(lines) + b"= 258\n")
    ranks = load_tiktoken_bpe(str(path))
    reference = tiktoken.Encoding("reference", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    tokenizer = load_tokenizer(path)
    assert tokenizer.encode("tala") == reference.encode("tala")
    assert tokenizer.vocab_size == reference.n_vocab


TOKENS = [*(bytes([byte]) for byte in range(256)), b"ta", b"la", b"al", b" ta", b"12", b"tala"]
PATTERN = r" ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+"
SPECIALS = 30


def tekken_file(write, **further):
    """The last of its ranks is past the model's size."""
    config = {
        "pattern": PATTERN,
        "default_vocab_size": SPECIALS + len(TOKENS) - 1,
        "default_num_special_tokens": SPECIALS,
    }
    vocabulary = [{"rank": rank, "token_bytes": base64.b64encode(token).decode()} for rank, token in enumerate(TOKENS)]
    write("m/params.json", "{}")
    return write("m/tekken.json", json.dumps({"config": config, "vocab": vocabulary, **further}))


@pytest.mark.parametrize("text", ["tala", "a tala 123 雨\n"])
def test_ids_are_tiktokens_ranks_after_the_special_tokens(write, text):
    ranks = {token: rank for rank, token in enumerate(TOKENS[:-1])}
    reference = tiktoken.Encoding("reference", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})
    tokenizer = load_tokenizer(tekken_file(write).parent)
    assert tokenizer.encode(text) == [SPECIALS + rank for rank in reference.encode(text)]
    assert tokenizer.vocab_size == SPECIALS + len(ranks)


def test_special_tokens_are_those_listed_or_else_the_early_ones(write):
    early = load_tokenizer(tekken_file(write))
    assert split(early, "[INST]<SPECIAL_29>", bos_eos=True).ids == (1, 3, 29)
    listed = [{"rank": rank, "token_str": text} for rank, text in enumerate(["<unk>", "<s>", "[THINK]"])]
    assert load_tokenizer(tekken_file(write, special_tokens=listed)).encode("[THINK]<SPECIAL_3>") == [2, 3]
