"""Small tokenizer.json files that between them use every step which the browser's tokenizer covers."""

import json
from functools import cache

import tokenizers
from tokenizers import AddedToken, Regex, decoders, models, normalizers, pre_tokenizers, processors, trainers

from ..support import bundled_sample

BEHAVIOURS = ("removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous")
PATTERNS = (
    r"^ ?r(?=ed$)|(?<=^ ?ki)te$|(?<=a |bc)b",
    r"^|$",
    r"\A.|.\z|[dt]\Z",
    r"\b",
    r"\B\w",
    r"[\w]+|\W\d|\D\S",
    r"e*",
    r"(?<![\p{L}])\P{L}{2,}?|\p{N}{,2}4|0{1}?2",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s",
    r"r(?i)ED|k(?-i:ite)",
    r"(?>r|re)d|(ki|k)+",
    r"[\p{Han}]+|[\p{Lu}\p{Lo}&&[^\p{Han}]]+|[\x{300}-\u0323\x2d\]-]",
)
REFUSED_PATTERNS = (r"(a)\1", r"\X", r"[[:alpha:]]", r"(?i:ss)", r"(?i:é)", r"(?m:.)", r"(a*)*b", r"\p{Runic}", r"\Ga")
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


def _trained(model, trainer, **stages):
    backend = tokenizers.Tokenizer(model)
    for stage, step in stages.items():
        setattr(backend, stage, step)
    backend.train_from_iterator([*bundled_sample()[:25], "red kite Kite 2024 雨"], trainer)
    return backend


def _bpe_trainer(**options):
    return trainers.BpeTrainer(vocab_size=700, special_tokens=["<unk>"], show_progress=False, **options)


@cache
def _bytes_json():
    """Its merges join any two ASCII bytes, so that ids show where a text was split."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    common = [each for each in alphabet if each in "redkitKab2024'sLĠĊ"]
    merges = [(left, right) for left in common for right in common]
    vocabulary = {token: id_ for id_, token in enumerate([*alphabet, *map("".join, merges)])}
    return tokenizers.Tokenizer(models.BPE(vocabulary, merges)).to_str()


def over_bytes(normaliser=None, pre_tokenizer=None, added=()):
    backend = tokenizers.Tokenizer.from_str(_bytes_json())
    backend.normalizer = normaliser
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizer, to_bytes] if pre_tokenizer else [to_bytes])
    backend.decoder = decoders.ByteLevel()
    backend.add_tokens(list(added))
    return backend.to_str()


def split_by(pattern, behaviour="isolated", invert=False):
    return over_bytes(pre_tokenizer=pre_tokenizers.Split(Regex(pattern), behaviour, invert))


def normaliser_steps():
    return {
        **{name: getattr(normalizers, name)() for name in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Nmt")},
        "StripAccents": normalizers.StripAccents(),
        "BertNormalizer": normalizers.BertNormalizer(),
    }


def pre_tokenizer_steps():
    names = ("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "Digits", "Punctuation")
    return {name: getattr(pre_tokenizers, name)() for name in names}


def steps():
    """Each step alone, before a model that loses nothing."""
    normalisers = normaliser_steps() | {
        "Strip": normalizers.Strip(),
        "Prepend": normalizers.Prepend("▁x"),
        "Replace": normalizers.Replace(Regex(r" {2,}|I(?!\p{M})|\x{0130}"), "$&"),
        "Delete": normalizers.Replace("e", ""),
        "ByteLevel": normalizers.ByteLevel(),
    }
    splitters = pre_tokenizer_steps() | {
        "CharDelimiterSplit": pre_tokenizers.CharDelimiterSplit("e"),
        **{f"Metaspace {s}": pre_tokenizers.Metaspace(prepend_scheme=s) for s in ("always", "first", "never")},
    }
    made = {name: over_bytes(normaliser=step) for name, step in normalisers.items()}
    made |= {f"split {name}": over_bytes(pre_tokenizer=step) for name, step in splitters.items()}
    made |= {pattern: split_by(pattern) for pattern in PATTERNS}
    for behaviour in BEHAVIOURS:
        made[behaviour] = split_by(r"\s|e", behaviour)
        made[f"{behaviour}, inverted"] = split_by(r"\s|e", behaviour, invert=True)
    added = [
        AddedToken("<mask>", lstrip=True, special=True),
        AddedToken("[CLS]", rstrip=True, normalized=False),
        AddedToken("Kite", normalized=True),
        AddedToken("red", single_word=True),
        AddedToken("<s>", lstrip=True, rstrip=True, special=True),
        AddedToken("202"),
        AddedToken("2024"),
    ]
    first = pre_tokenizers.Metaspace(prepend_scheme="first")
    made["added tokens"] = over_bytes(normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()]), first, added)
    return made


def whole_models():
    spaces = {"pre_tokenizer": pre_tokenizers.Metaspace(), "decoder": decoders.Metaspace()}
    words = {"pre_tokenizer": pre_tokenizers.Whitespace()}
    marks = {"continuing_subword_prefix": "##", "end_of_word_suffix": "</w>"}
    pieces = trainers.UnigramTrainer(vocab_size=500, unk_token="<unk>", special_tokens=["<unk>"], show_progress=False)
    llama = {
        "normalizer": normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]),
        "decoder": decoders.Sequence(
            [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
        ),
        "post_processor": processors.TemplateProcessing("<unk> $A", special_tokens=[("<unk>", 0)]),
    }
    backends = {
        "unknown": _trained(models.BPE(unk_token="<unk>"), _bpe_trainer(), **spaces),
        "fused": _trained(models.BPE(unk_token="<unk>", fuse_unk=True), _bpe_trainer(), **llama),
        "dropping": _trained(models.BPE(), _bpe_trainer(), **spaces),
        "marked": _trained(
            models.BPE(unk_token="<unk>"), _bpe_trainer(**marks), decoder=decoders.BPEDecoder(), **words
        ),
        "unigram": _trained(models.Unigram(), pieces, **spaces),
        "words": _trained(
            models.WordLevel(unk_token="<unk>"),
            trainers.WordLevelTrainer(special_tokens=["<unk>"], show_progress=False),
            **words,
        ),
    }
    made = {name: backend.to_str() for name, backend in backends.items()}
    for name, byte_tokens in (("fused", _BYTE_TOKENS), ("unknown", _BYTE_TOKENS[:0xE0]), ("unigram", _BYTE_TOKENS)):
        definition = json.loads(made[name])
        model = definition["model"]
        model["byte_fallback"] = True
        if name == "unigram":
            model["vocab"] += [[token, -20.0] for token in byte_tokens]
        else:
            model["vocab"] |= {token: id_ for id_, token in enumerate(byte_tokens, len(model["vocab"]))}
        made[f"{name}, with bytes"] = json.dumps(definition)
    return made
