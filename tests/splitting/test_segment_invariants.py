"""What holds for the segments of any text, checked on generated ones."""

import pytest
import regex
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import decoders, models, normalizers, pre_tokenizers

from tokenloupe import load_corpus, split
from tokenloupe.comparing.counting import tally
from tokenloupe.text.characters import graphemes

from ..support import real
from .built_tokenizers import train

PUBLISHED = ["gpt2", "smollm2", "xlm-roberta-base", "mbert", "google-bert/bert-base-uncased"]
AWKWARD = [
    *" \n\t\r\x00\x01\x04\u200b\u200c\u200d\u0301\u0323\ufeff\u00a0▁ﬁİß¨",
    "👩🏽‍🔬",
    "🇩",
    "क्षि",
    "한",
    "بيت",
]
TEXTS = st.lists(
    st.one_of(
        st.sampled_from([*AWKWARD, "<s>", "<|endoftext|>", "[CLS]", "red", " kite", "iẓri", "雨"]),
        st.text(st.characters(codec="utf-8"), max_size=4),
    ),
    max_size=14,
).map("".join)


def metaspace_bpe(unknown_token):
    backend = tokenizers.Tokenizer(models.BPE(unk_token=unknown_token))
    backend.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.decoder = decoders.Metaspace()
    return train(backend, load_corpus().units("eng_Latn"), 500, special_tokens=["<unk>", "<s>"])


@pytest.fixture(scope="module", params=[*PUBLISHED, "metaspace", "dropping"])
def tokenizer(request):
    if request.param == "metaspace":
        return metaspace_bpe("<unk>")
    if request.param == "dropping":
        return metaspace_bpe(None)
    return real(request.param)


@pytest.fixture(scope="module")
def reference(tokenizer):
    """The plain library's tokenizer for the same file."""
    return tokenizers.Tokenizer.from_str(tokenizer.read().json)


@pytest.mark.slow
@given(text=TEXTS, plain=st.booleans())
def test_segment_invariants(tokenizer, reference, text, plain):
    reference.encode_special_tokens = plain
    result = split(tokenizer, text, specials_as_text=plain)
    assert "".join(segment.text for segment in result.segments) == text
    ids = [id_ for segment in result.segments for id_ in segment.ids]
    assert ids == list(result.ids) == reference.encode(text, add_special_tokens=False).ids
    boundaries = {0} | {match.end() for match in regex.finditer(r"\X", text)}
    assert {segment.start for segment in result.segments} <= boundaries
    assert all(segment.text or segment.ids for segment in result.segments)
    assert sum(segment.lost_characters for segment in result.segments) == result.lost_characters
    if not plain:
        assert tally(tokenizer, [text]).lost_characters == result.lost_characters


@given(text=TEXTS)
def test_byte_level_segments_are_the_shortest_possible(text):
    """The slow, obvious way: cut wherever the bytes so far end both a token and a grapheme."""
    result = split(real("gpt2"), text)
    ends = {len(text[: match.end()].encode()) for match in regex.finditer(r"\X", text)}
    tokens = [token for segment in result.segments for token in segment.tokens]
    expected = []
    pending = b""
    position = 0
    for token in tokens:
        pending += token.bytes
        position += len(token.bytes)
        if position in ends:
            expected.append(pending.decode())
            pending = b""
    assert [segment.text for segment in result.segments] == expected


@given(st.text("🇩🇿a\u200d\u0301", max_size=12))
def test_graphemes_agree_with_the_plain_pattern(text):
    assert graphemes(text) == regex.findall(r"\X", text)
