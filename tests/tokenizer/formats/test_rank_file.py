import base64
import json

import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext.openai_public import r50k_pat_str

from tokenloupe import load_tokenizer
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
