"""GGUF files against llama.cpp's test vectors and the models' own files, and damaged ones."""

import struct
import tracemalloc

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tokenloupe import TokenloupeError, load_tokenizer, split
from tokenloupe.errors import LimitError
from tokenloupe.tokenizer.loading import from_path

from ...support import bundled_sample, data, large_baseline, real, tangled_texts
from ..gguf_files import SMALL_VOCABULARIES, as_gguf, small_gguf, write_gguf
from ..tokenizer_inputs import AWKWARD, hub_file, ids

PUBLISHED = ["bert-bge", "deepseek-coder", "falcon", "gpt-2", "llama-spm", "phi-3", "starcoder"]
# Where split patterns part: runs of digits, of whitespace and of punctuation, contractions, and changes of case.
SPLIT_CASES = [
    *("7" * length for length in range(1, 10)),
    *(" " * length + "kite" for length in range(5)),
    "a \n \n\n\t\t b\r\n",
    "we'll WE'LL they'Re ''''",
    "redKite REDKite ?!... (a/b)\n/",
    "Cửa Việt",
]


def published(name):
    return load_tokenizer(data(f"gguf/ggml-vocab-{name}.gguf"))


def vectors(name):
    """llama.cpp's test texts, and the ids that it gives them."""
    stem = f"gguf/ggml-vocab-{name}.gguf"
    texts = data(f"{stem}.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")[:-1]
    id_lines = data(f"{stem}.out").read_text().split("\n")[: len(texts)]
    return texts, [list(map(int, line.split())) for line in id_lines]


@pytest.mark.parametrize("name", PUBLISHED)
def test_llama_cpps_vectors(name):
    tokenizer = published(name)
    texts, expected = vectors(name)
    assert len(texts) == 46
    assert ids(tokenizer, texts) == expected
    if name != "bert-bge":
        assert [tokenizer.decode(text_ids) for text_ids in expected] == texts


def test_roles_wrapping_template_and_user_defined_tokens():
    phi = published("phi-3")
    assert phi.special_tokens == {"bos": 1, "eos": 32000, "unk": 0, "pad": 32000}
    assert "<|user|>" in phi.read().config["chat_template"]
    assert split(phi, "Hello", bos_eos=True).ids == (1, 15043)
    assert split(published("bert-bge"), "Hello", bos_eos=True).ids == (101, 7592, 102)
    coder = published("deepseek-coder")
    assert split(coder, "<|EOT|>", specials_as_text=True).ids == (32021,)
    assert split(coder, "über", bos_eos=True).round_trip


def test_a_gguf_made_from_smollm2(tmp_path):
    tokenizer = load_tokenizer(as_gguf(tmp_path / "s.gguf", real("smollm2").read().json, "smollm"))
    assert len(tokenizer.encode("row  7")) == 3
    assert len(tokenizer.encode("<|im_end|>")) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "pre"),
    [
        ("llama3_2", "llama-bpe"),
        ("qwen3", "qwen2"),
        ("deepseek_v3", "deepseek-v3"),
        ("gptoss", "gpt-4o"),
        ("mistral_nemo", "tekken"),
    ],
)
def test_each_pre_gives_the_ids_of_the_models_own_file(tmp_path, package, pre):
    original = large_baseline(package).read_text(encoding="utf-8")
    reference = tokenizers.Tokenizer.from_str(original)
    reference.normalizer = None  # A GGUF does not record Qwen's NFC, and llama.cpp does not apply it.
    tokenizer = load_tokenizer(as_gguf(tmp_path / "m.gguf", original, pre))
    texts = [*SPLIT_CASES, *AWKWARD, *tangled_texts(200), *bundled_sample(2)]
    encodings = reference.encode_batch(texts, add_special_tokens=False)
    assert ids(tokenizer, texts) == [encoding.ids for encoding in encodings]


def test_a_t5_gguf_gives_sentencepieces_ids(tmp_path):
    reference = sentencepiece.SentencePieceProcessor(model_file=str(hub_file("google-t5/t5-small", "spiece.model")))
    proto = ModelProto.FromString(reference.serialized_model_proto())
    path = write_gguf(
        tmp_path / "t5.gguf",
        model="t5",
        tokens=[piece.piece for piece in proto.pieces],
        scores=[piece.score for piece in proto.pieces],
        token_type=[piece.type for piece in proto.pieces],
        add_space_prefix=True,
        remove_extra_whitespaces=True,
        precompiled_charsmap=proto.normalizer_spec.precompiled_charsmap,
    )
    tokenizer = load_tokenizer(path)
    texts = [*SPLIT_CASES, *AWKWARD, *bundled_sample(2)]
    assert ids(tokenizer, texts) == reference.encode(texts)
    assert split(tokenizer, "red", bos_eos=True).ids[-1] == 1


def test_an_unknown_pre_is_refused_by_name_until_one_is_chosen(tmp_path):
    path = small_gguf(tmp_path, pre="novel")
    with pytest.raises(TokenloupeError, match="pattern “novel”"):
        load_tokenizer(path)
    chosen = load_tokenizer(f"{path}#llama3")
    assert chosen.encode("ab") == [95]
    assert "llama3" in chosen.origin.note
    assert "approximate" in load_tokenizer(small_gguf(tmp_path, pre="default")).origin.note


@pytest.mark.parametrize(("prefix", "expected"), [(True, [7]), (False, [6])])
def test_the_space_prefix_is_honoured(tmp_path, prefix, expected):
    assert load_tokenizer(small_gguf(tmp_path, "llama", add_space_prefix=prefix)).encode("ab") == expected


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gguf")
    paths = {family: small_gguf(folder, family) for family in SMALL_VOCABULARIES}
    assert all(load_tokenizer(path).encode("ab") for path in paths.values())
    return paths


def mutated(content, random):
    """With up to three bytes or lengths changed or inserted, and one time in ten cut off."""
    content = bytearray(content)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(content))
        end = start + random.choice([0, 1, 1, 1, 1, 8])
        type_number = bytes([random.randrange(13)])
        content[start:end] = random.choice([type_number, random.randbytes(1), b"\xff" * 8])
    if random.random() < 0.1:
        return content[: random.randrange(len(content))]
    return content


@pytest.mark.slow
@settings(max_examples=1500)
@given(family=st.sampled_from(list(SMALL_VOCABULARIES)), random=st.randoms(use_true_random=True))
def test_a_mutated_file_gives_a_result_or_our_own_error(originals, family, random):
    path = originals[family].with_name("x.gguf")
    path.write_bytes(mutated(originals[family].read_bytes(), random))
    try:
        result = split(load_tokenizer(path), "ab a 雨<s>", bos_eos=True)
    except TokenloupeError as error:
        assert str(error)
    else:
        assert "".join(segment.text for segment in result.segments) == "ab a 雨<s>"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "▁bar"),
        ({"normalizer.lowercase": False}, "▁Bär"),
        ({"normalizer.strip_accents": False}, "▁bär"),
        ({"normalizer.lowercase": False, "normalizer.strip_accents": True}, "▁Bar"),
    ],
)
def test_berts_normalizer_keys_are_honoured(tmp_path, settings, expected):
    tokens = ["<unk>", "<s>", "</s>", "▁a", "▁bar", "▁Bar", "▁bär", "▁Bär"]
    path = small_gguf(tmp_path, "bert", tokens=tokens, **settings)
    assert load_tokenizer(path).encode("Bär") == [tokens.index(expected)]


@pytest.mark.parametrize(("nfc", "expected"), [(True, [3, 5]), (False, [3, 4, 0])])
def test_a_unigrams_nfc_key_is_honoured(tmp_path, nfc, expected):
    tokens = ["<unk>", "<s>", "</s>", "▁", "a", "ä", "ab", "▁ab"]
    path = small_gguf(tmp_path, "t5", tokens=tokens, **{"normalizer.nfc": nfc})
    assert load_tokenizer(path).encode("a\u0308") == expected


@pytest.mark.parametrize(("lowercase", "expected"), [(True, [3, 3]), (False, [2, 1, 3])])
def test_the_whitespace_kind_drops_spaces_and_may_lowercase(tmp_path, lowercase, expected):
    settings = {"tokens": ["a", "b", "A", "ab"], "merges": ["a b"], "normalizer.lowercase": lowercase}
    path = write_gguf(tmp_path / "m.gguf", model="whitespace", pre="whitespace", **settings)
    assert load_tokenizer(path).encode("Ab \n ab") == expected


BYTE, INT32, STRING, ARRAY = 0, 5, 8, 9
HEADER = b"GGUF" + struct.pack("<IQ", 3, 0)  # Version 3, with no tensors.
ONE_KEY = HEADER + struct.pack("<QQ", 1, 1) + b"k"
# Each is followed by a length or a count.
STARTS = {
    "entries": HEADER,
    "a string": ONE_KEY + struct.pack("<I", STRING),
    "strings": ONE_KEY + struct.pack("<II", ARRAY, STRING),
    "numbers": ONE_KEY + struct.pack("<II", ARRAY, INT32),
}


@pytest.mark.parametrize("claimed", [2**62, 10**9])
@pytest.mark.parametrize("counted", STARTS)
def test_a_length_is_checked_before_anything_is_allocated(write, counted, claimed):
    path = write("x.gguf", STARTS[counted] + struct.pack("<Q", claimed) + b"\0" * 99)
    tracemalloc.start()
    with pytest.raises(TokenloupeError, match="cut off or damaged"):
        from_path(path, "x")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_metadata_past_the_limit_is_refused(tmp_path):
    path = small_gguf(tmp_path, chat_template="x" * 1_100_000)
    with pytest.raises(LimitError, match="limit is 1 MB"):
        from_path(path, "x", max_mb=1)


def test_millions_of_values_are_refused_before_they_are_read(cli, write):
    path = write("many.gguf", ONE_KEY + struct.pack("<IIQ", ARRAY, BYTE, 5_000_000) + bytes(5_000_000))
    assert "values; the limit is 4,000,000" in cli.error("inspect", path)
