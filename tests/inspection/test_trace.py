import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenloupe import build_tokenizer, load_tokenizer
from tokenloupe.inspection.trace import trace, trace_word
from tokenloupe.tokenizer.handle import engine_of

from ..support import data, real

PARTS = [*"aeinrst  ẓ雨\x04'É", "ing", "aaa", "<s>", "<|endoftext|>", "[SEP]"]


def test_a_trace_worked_by_hand():
    vocabulary = {token: id_ for id_, token in enumerate(["a", "b", "c", "bc", "ab", "abc", " "])}
    tokenizer = build_tokenizer(vocabulary, [("b", "c"), ("a", "b"), ("a", "bc")], normalizer="lowercase")
    traced = trace(tokenizer, "ABC ab")
    assert (traced.normalised, [piece.text for piece in traced.pieces]) == ("abc ab", [b"abc", b" ", b"ab"])
    steps = [(step.reason, step.tokens) for step in traced.pieces[0].steps]
    assert steps[1:] == [("Merge 1", ("a", "bc")), ("Merge 3", ("abc",))]


@pytest.fixture(scope="module", params=["gpt2", "smollm2", "mbert", "xlm-roberta-base", "llama-spm"])
def tokenizer(request):
    if request.param == "llama-spm":
        return load_tokenizer(data("gguf/ggml-vocab-llama-spm.gguf"))
    return real(request.param)


@pytest.mark.slow
@given(parts=st.lists(st.sampled_from(PARTS), max_size=7))
def test_a_trace_ends_in_the_real_tokens(tokenizer, parts):
    text = "".join(parts)
    tokens = []
    for piece in trace(tokenizer, text).pieces:
        if piece.steps:
            tokens += piece.steps[-1].tokens
    backend = engine_of(tokenizer).backend
    assert [backend.token_to_id(token) for token in tokens] == tokenizer.encode(text)


def test_a_space_first_is_not_doubled_where_the_tokenizer_adds_its_own():
    vocab = {"▁": 0, "a": 1, "b": 2, "▁b": 3, "▁a": 4}
    llama_like = build_tokenizer(vocab, [("▁", "b"), ("▁", "a")], sentencepiece=True)
    assert llama_like.encode(" b") == [0, 3]
    assert llama_like.encode("a b") == [4, 3]
    assert [piece.ids for piece in trace_word(llama_like, " b").pieces] == [(3,)]
    assert trace_word(real("gpt2"), " kite") == trace(real("gpt2"), " kite")
