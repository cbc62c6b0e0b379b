"""Assemble a tokenizer.json from what another format stores.

Most formats hold little more than a vocabulary. Their reader makes a model of it (`bpe`, or one of `Pieces`), puts it
in the pipeline of its family (`byte_level`, `sentencepiece_style` or `wordpiece`), and hands the resulting `Parts` to
`definition_of` with the added tokens.
"""

import base64
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from operator import itemgetter
from typing import Any

from tokenizers.normalizers import Precompiled

from ...errors import LimitError, TokenizerError
from ..engine import Definition, any_of, failing_as, keeping_verbatim
from ..patterns import Pattern

_STAND_INS = range(0xD0000, 0xE0000)  # Unicode has assigned nothing in this plane.
_MOST_CONTEXT = 500_000  # Characters looked at around all the hidden ones: 1,000 symbols of 22 characters.

Json = dict[str, Any]
Merge = tuple[str, str]

# This score, for each character, is so low that a Unigram never uses a control, byte or unused piece.
_UNUSABLE_SCORE = -10_000.0
_MOST_UNUSED_IDS = 100_000


@dataclass(frozen=True)
class Added:
    """A token that is matched in the text before anything else is done to it."""

    id: int
    text: str
    special: bool = True
    lstrip: bool = False
    """It takes in the whitespace before it, as `rstrip` does that after it."""
    rstrip: bool = False
    single_word: bool = False
    normalized: bool = False
    """It is matched after the text has been normalised."""


@dataclass(frozen=True)
class Parts:
    """The stages of a tokenizer.json, before its added tokens are known."""

    model: Json
    normalizers: list[Json] = field(default_factory=list)
    pre_tokenizers: list[Json] = field(default_factory=list)
    decoder: Json | None = None


def definition_of(
    parts: Parts,
    added: Iterable[Added] = (),
    *,
    start: Added | None = None,
    end: Added | None = None,
    config: Mapping[str, Any] | None = None,
    notes: Sequence[str] = (),
) -> Definition:
    """Write `parts` as a tokenizer.json. `start` and `end` are what it wraps a text in when asked to."""
    by_text = {token.text: token for token in added if token.text}
    tokens = sorted(by_text.values(), key=lambda token: token.id)
    if any(step["type"] == "Prepend" for step in parts.normalizers):
        # A normalised token would get a `▁` of its own, and so be found only at the start of a word.
        tokens = [replace(token, normalized=False) for token in tokens]
    model = parts.model
    if isinstance(model["vocab"], dict):  # Only the model's own vocabulary can hold an added token at its id.
        added_ids = {token.text: token.id for token in tokens}
        model = model | {"vocab": model["vocab"] | added_ids}
    decoder = parts.decoder
    if decoder and decoder["type"] == "ByteLevel":
        decoder = keeping_verbatim(decoder, [token.text for token in tokens])
    tokenizer_json = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [added_token_json(token) for token in tokens],
        "normalizer": _sequence("normalizers", parts.normalizers),
        "pre_tokenizer": _sequence("pretokenizers", parts.pre_tokenizers),
        "post_processor": _post_processor(start, end),
        "decoder": decoder,
        "model": model,
    }
    return Definition(json.dumps(tokenizer_json, ensure_ascii=False), config or {}, tuple(notes), converted=True)


def bpe(vocabulary: Mapping[str, int], merges: Sequence[Merge], **options: Any) -> Json:
    """The JSON of a BPE model, after checking that the vocabulary has every token that the merges need."""
    for left, right in merges:
        for token in (left, right, left + right):
            if token not in vocabulary:
                raise TokenizerError(
                    f"The merge “{left} {right}” needs the token “{token}”, which the vocabulary lacks."
                )
    return {"type": "BPE", "vocab": dict(vocabulary), "merges": merges, **options}


def merges_from_priority(priorities: Mapping[str, float]) -> list[Merge]:
    """The merges of a format that stores none: each way to make a token of two others, as `a bc` and `ab c`.

    SentencePiece and tiktoken join any two neighbours that make a token, lowest priority value first, and break a tie
    leftmost. A longer left part has grown from further left, so it goes first here, and then the token that comes
    first in `priorities`.
    """
    ranked = []
    for token, priority in priorities.items():
        for cut in range(1, len(token)):
            left = token[:cut]
            if left in priorities and token[cut:] in priorities:
                ranked.append((priority, -cut, left, token[cut:]))
    return [(left, right) for _, _, left, right in sorted(ranked, key=itemgetter(0, 1))]


def byte_level(model: Json, pattern: Pattern, *, prefix_space: bool = False) -> Parts:
    """GPT-2's pipeline: split by `pattern`, then spell each word in bytes."""
    to_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    pre_tokenizers: list[Json] = []
    if prefix_space:
        # ByteLevel's own switch would put a space before every word that the splits leave.
        pre_tokenizers.append({"type": "Metaspace", "replacement": " ", "prepend_scheme": "always", "split": False})
    pre_tokenizers += map(split_at, pattern.regexes)
    pre_tokenizers.append(to_bytes)
    model = {"ignore_merges": pattern.ignore_merges} | model
    return Parts(model, pre_tokenizers=pre_tokenizers, decoder=to_bytes)


def sentencepiece_style(
    model: Json, *, prefix_space: bool, squeeze_spaces: bool = False, charsmap: bytes = b"", whole: Sequence[str] = ()
) -> Parts:
    """SentencePiece's pipeline, in which a space is `▁`.

    `whole` are pieces that are never normalised, cut or merged, and that get no space put after them.
    """
    normalizers: list[Json] = []
    if charsmap:
        normalizers += _charsmap_steps(charsmap, whole)
    if squeeze_spaces:
        normalizers.append(_replace("Regex", " {2,}", " "))
        normalizers.append(_replace("Regex", r"\A | \z", ""))
    if prefix_space:
        normalizers.append({"type": "Prepend", "prepend": "▁"})
    normalizers.append(_replace("String", " ", "▁"))

    pre_tokenizers = []
    if whole:
        pre_tokenizers.append(split_at(any_of(whole)))
        if model["type"] == "BPE":
            model = model | {"ignore_merges": True}

    decoders = [_replace("String", "▁", " "), {"type": "ByteFallback"}, {"type": "Fuse"}]
    if prefix_space:
        decoders.append(_replace("Regex", r"\A ", ""))
    return Parts(model, normalizers, pre_tokenizers, _sequence("decoders", decoders))


def wordpiece(
    vocabulary: Mapping[str, int], unknown: str, *, lowercase: bool, strip_accents: bool, split_chinese: bool = True
) -> Parts:
    """BERT's pipeline, with `##` before each token that continues a word."""
    model = {
        "type": "WordPiece",
        "vocab": dict(vocabulary),
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": split_chinese,
        "strip_accents": strip_accents,
        "lowercase": lowercase,
    }
    decoder = {"type": "WordPiece", "prefix": "##", "cleanup": False}
    return Parts(model, [normalizer], [{"type": "BertPreTokenizer"}], decoder)


class Kind(IntEnum):
    """The type of a piece. SentencePiece and GGUF number them alike."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


@dataclass(frozen=True)
class Pieces:
    """A vocabulary of scored, typed pieces in the order of their ids, as SentencePiece files and GGUFs store one."""

    texts: Sequence[str]
    scores: Sequence[float]
    kinds: Sequence[int]

    @property
    def vocabulary(self) -> dict[str, int]:
        return {text: id_ for id_, text in enumerate(self.texts)}

    def added(self, *kinds: Kind) -> list[Added]:
        """The pieces of these kinds, as added tokens."""
        tokens = []
        for id_, kind in enumerate(self.kinds):
            if kind in kinds:
                tokens.append(Added(id_, self.texts[id_], special=kind != Kind.USER_DEFINED))
        return tokens

    def token_with_id(self, id_: int) -> Added | None:
        if 0 <= id_ < len(self.texts):
            return Added(id_, self.texts[id_])
        return None

    def renumbered(self, ids: Mapping[str, int]) -> "Pieces":
        """The same pieces with another vocabulary's `ids`. That vocabulary's other tokens become unused pieces."""
        size = max(ids.values()) + 1
        if size > len(ids) + _MOST_UNUSED_IDS:
            raise TokenizerError("The vocabulary is damaged: its ids are far higher than its size.")
        texts = [f"<unused_{id_}>" for id_ in range(size)]
        scores = [0.0] * size
        kinds: list[int] = [Kind.UNUSED] * size
        old_ids = self.vocabulary
        for text, id_ in ids.items():
            texts[id_] = text
            if text in old_ids:
                scores[id_] = self.scores[old_ids[text]]
                kinds[id_] = self.kinds[old_ids[text]]
        return Pieces(texts, scores, kinds)

    def tie_notes(self) -> tuple[str, ...]:
        """A warning if a BPE's scores tie. SentencePiece then joins the leftmost pair, which no merge list can say."""
        by_score = defaultdict(list)
        for text, score, kind in zip(self.texts, self.scores, self.kinds, strict=True):
            if kind == Kind.NORMAL and len(text) > 1:
                by_score[score].append(text)
        for tied in by_score.values():
            # Such as Llama's runs of spaces, which `merges_from_priority` puts in the right order.
            are_runs_of_one_character = len(set("".join(tied))) == 1
            if len(tied) > 1 and not are_runs_of_one_character:
                return (
                    f"Some pieces have tied scores, such as “{tied[0]}” and “{tied[1]}”. Where tied pieces overlap in "
                    "a word, SentencePiece takes the leftmost, and the ids here may differ.",
                )
        return ()

    def bpe_model(self, unknown: Added | None) -> Json:
        self._check_scores()
        priorities = {}
        for text, score, kind in zip(self.texts, self.scores, self.kinds, strict=True):
            if kind == Kind.NORMAL:
                priorities[text] = -score
        return bpe(
            self.vocabulary,
            merges_from_priority(priorities),
            unk_token=unknown.text if unknown else None,
            fuse_unk=True,
            byte_fallback=Kind.BYTE in self.kinds,
        )

    def unigram_model(self, unknown: Added | None) -> Json:
        self._check_scores()
        scored = []
        for text, score, kind in zip(self.texts, self.scores, self.kinds, strict=True):
            if kind in (Kind.NORMAL, Kind.USER_DEFINED):
                scored.append((text, score))
            else:
                scored.append((text, _UNUSABLE_SCORE * max(len(text), 1)))
        return {
            "type": "Unigram",
            "vocab": scored,
            "unk_id": unknown.id if unknown else None,
            "byte_fallback": Kind.BYTE in self.kinds,
        }

    def _check_scores(self) -> None:
        if not all(map(math.isfinite, self.scores)):
            raise TokenizerError("The file is damaged: one of its scores is not a number.")


def split_at(regex: str) -> Json:
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}


def added_token_json(token: Added) -> Json:
    return {
        "id": token.id,
        "content": token.text,
        "single_word": token.single_word,
        "lstrip": token.lstrip,
        "rstrip": token.rstrip,
        "normalized": token.normalized,
        "special": token.special,
    }


def moves_a_stand_in(step: Mapping[str, Any]) -> bool:
    """Whether a normaliser's step only hides or restores a character, and so is of no interest to a reader."""
    if step.get("type") != "Replace":
        return False
    ends = (step["content"], step["pattern"].get("String", ""))
    return any(len(end) == 1 and ord(end) in _STAND_INS for end in ends)


def _charsmap_steps(charsmap: bytes, symbols: Sequence[str]) -> list[dict[str, Any]]:
    """SentencePiece's compiled normaliser, as steps for `tokenizers`.

    SentencePiece does not normalise user-defined symbols, such as `<NAME>` in a model that lowercases. `tokenizers`
    has no such exception, so each character of such a symbol hides behind a stand-in meanwhile. Replacing a symbol
    whole would be simpler, but would lose its position in the text.
    """
    normalise = {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(charsmap).decode()}
    at_risk = _changed_by(charsmap, symbols)
    if sum(len(symbol) ** 2 for symbol in at_risk) > _MOST_CONTEXT:
        raise LimitError("The model has too many user-defined symbols that its normaliser would change.")
    characters = sorted(set("".join(at_risk)))
    stand_ins = {character: chr(_STAND_INS.start + index) for index, character in enumerate(characters)}

    hide = []
    restore = []
    for character, contexts in _contexts(at_risk, stand_ins).items():
        within_a_symbol = any_of([character]) + "(?:" + "|".join(contexts) + ")"
        hide.append(_replace("Regex", within_a_symbol, stand_ins[character]))
        restore.append(_replace("String", stand_ins[character], character))
    return [*hide, normalise, *restore]


def _changed_by(charsmap: bytes, symbols: Sequence[str]) -> list[str]:
    if not symbols:
        return []
    with failing_as("The model's normaliser is damaged"):
        normaliser = Precompiled(charsmap)
        return [symbol for symbol in symbols if normaliser.normalize_str(symbol) != symbol]


def _contexts(symbols: Sequence[str], stand_ins: Mapping[str, str]) -> dict[str, list[str]]:
    """For each character, patterns that match just after it within a symbol, whose others may be hidden already."""
    contexts = defaultdict(list)
    for symbol in symbols:
        either_form = [f"[{any_of([character])}{stand_ins[character]}]" for character in symbol]
        for end, character in enumerate(symbol, 1):
            before = "".join(either_form[:end])
            after = "".join(either_form[end:])
            contexts[character].append(f"(?<={before})(?={after})")
    return contexts


def _replace(kind: str, pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def _sequence(key: str, steps: list[Json]) -> Json | None:
    if not steps:
        return None
    return {"type": "Sequence", key: steps}


def _post_processor(start: Added | None, end: Added | None) -> Json | None:
    if not start and not end:
        return None
    first_text = _template("A", 0, start, end)
    # One token stands between the texts of a pair: the end of the first, or else a second start.
    second_text = _template("B", 1, None if end else start, end)
    special_tokens = {}
    for token in (start, end):
        if token:
            special_tokens[token.text] = {"id": token.text, "ids": [token.id], "tokens": [token.text]}
    return {
        "type": "TemplateProcessing",
        "single": first_text,
        "pair": first_text + second_text,
        "special_tokens": special_tokens,
    }


def _template(sequence: str, type_id: int, start: Added | None, end: Added | None) -> list[Json]:
    template = []
    if start:
        template.append({"SpecialToken": {"id": start.text, "type_id": type_id}})
    template.append({"Sequence": {"id": sequence, "type_id": type_id}})
    if end:
        template.append({"SpecialToken": {"id": end.text, "type_id": type_id}})
    return template
