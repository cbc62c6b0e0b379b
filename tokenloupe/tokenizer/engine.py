"""The engine: a tokenizer.json, loaded by the `tokenizers` library. All encoding and decoding go through here.

Every file format is first read into a `Definition`. An `Engine` runs one with padding, truncation and dropout off, so
that a text always gives the same ids. Its `Spelling` turns a token back into the bytes that it stands for. The
functions after them read and build the JSON of a pipeline's steps.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import tokenizers
from tokenizers import models

from ..errors import TokenizerError, TokenloupeError
from ..text.characters import encodable

Step = Mapping[str, Any]
"""The JSON of one normaliser, pre-tokenizer, post-processor or decoder."""

_UNPRINTABLE_BYTES = (*range(0x21), *range(0x7F, 0xA1), 0xAD)
BYTE_CHARACTERS = tuple(
    chr(256 + _UNPRINTABLE_BYTES.index(byte) if byte in _UNPRINTABLE_BYTES else byte) for byte in range(256)
)
"""GPT-2's table: a printable byte stands for itself, and the others take the code points from 256 up."""
BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))
_BYTE_OF = {character: bytes([byte]) for byte, character in enumerate(BYTE_CHARACTERS)}
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")

# These are noncharacters, which Unicode sets aside for a program's internal use.
_VERBATIM_MARK = "\ufdd0\ufdef\ufdd0"

# `tokenizers` does not expose these two settings of a Unigram, and parsing its whole vocabulary again is slow.
_UNKNOWN_ID = re.compile(r'"unk_id"\s*:\s*(\d+)')
_BYTE_FALLBACK = re.compile(r'"byte_fallback"\s*:\s*true')
DROPPED = "\0dropped\0"
"""The token that an unmerged encoding has where the real one skips a symbol."""

# Resident memory for each entry of the vocabulary, rounded up from xlm-roberta and gpt2.
_BYTES_PER_UNIGRAM_TOKEN = 1_200
_BYTES_PER_OTHER_TOKEN = 700


@dataclass(frozen=True)
class Definition:
    """What every file format is read into: the text of a tokenizer.json, and its tokenizer_config.json."""

    json: str
    config: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Sentences that say what was assumed or approximated in reading it."""
    converted: bool = False
    """True if we put it together, and did not read it as a tokenizer.json."""


@dataclass(frozen=True)
class Token:
    id: int
    raw: str
    """The token as the vocabulary spells it, such as `Ġkite`."""
    bytes: bytes


@dataclass(frozen=True)
class Spelling:
    """How a vocabulary spells bytes: `Ġkite` and `▁kite` are b" kite", `##te` is b"te", and `<0xE5>` is one byte."""

    byte_level: bool
    byte_fallback: bool
    space_marker: str | None
    prefix: str
    """Marks a token that continues a word, as `##` does."""
    suffix: str
    """Marks a token that ends a word, as `</w>` does."""

    def bare(self, token: str) -> str:
        """`token` without the marks that say where in a word it stands."""
        return token.removeprefix(self.prefix).removesuffix(self.suffix) or token

    def is_fallback_byte(self, token: str) -> bool:
        return self.byte_fallback and _BYTE_TOKEN.fullmatch(token) is not None

    def symbols(self, token: str) -> int:
        """How many of the model's smallest units were merged into `token`."""
        if self.is_fallback_byte(token):
            return 1
        return len(self.bare(token))

    def to_bytes(self, token: str) -> bytes:
        if self.is_fallback_byte(token):
            return bytes([int(token[3:5], 16)])
        token = self.bare(token)
        if self.byte_level:
            return b"".join(_BYTE_OF.get(character) or character.encode() for character in token)
        if self.space_marker:
            token = token.replace(self.space_marker, " ")
        return token.encode()


class Engine:
    """A tokenizer in memory, with the facts about its pipeline that the features ask for. Threads may share one."""

    def __init__(self, source: Definition, label: str) -> None:
        self.notes = source.notes
        with failing_as(f"{label} is not a valid tokenizer"):
            backend = tokenizers.Tokenizer.from_str(source.json)
            backend.no_padding()
            backend.no_truncation()
            self.model_type = type(backend.model).__name__
            if self.model_type == "BPE":
                backend.model.dropout = None
            self.start_ids, self.end_ids = _wrapping_ids(backend)
            # Post-processors trim spaces from offsets. All else that they do is add the ids above.
            backend.post_processor = None

        self.backend = backend
        self.size: int = backend.get_vocab_size()
        self.added = backend.get_added_tokens_decoder()
        self.special_ids = frozenset(id_ for id_, token in self.added.items() if token.special)
        self.unknown_id = _unknown_id(backend, source)
        self.stages = _stages(backend)
        self.spelling = _spelling(backend, self.stages, source)
        self.precompiled = has_input_step(self.stages, "Precompiled")

        # These are the two ways in which a character can vanish without becoming the unknown token.
        self.pre_tokenizer_drops = any(
            step.get("behavior") == "Removed" or step.get("type") == "CharDelimiterSplit"
            for step in steps(self.stages.get("pre_tokenizer"))
        )
        self.model_drops = self.model_type == "BPE" and not backend.model.unk_token and not self._covers_every_byte()

        bytes_per_token = _BYTES_PER_UNIGRAM_TOKEN if self.model_type == "Unigram" else _BYTES_PER_OTHER_TOKEN
        self.estimated_bytes = self.size * bytes_per_token
        self._is_dropped: dict[str, bool] = {}
        self._tokens: dict[int, Token] = {}
        self._variants = {(False, False): backend}

    def encode(
        self, texts: Sequence[str], *, offsets: bool, plain: bool = False, unmerged: bool = False
    ) -> list[tokenizers.Encoding]:
        """Encode without BOS or EOS. With `plain`, the spelling of a special token is ordinary text.

        With `unmerged`, a BPE makes no merges, and gives `DROPPED` for each symbol that it would skip.
        """
        with failing_as("The tokenizer failed on this text"):
            backend = self._variant(plain, unmerged)
            # Only the batch calls release the GIL, so a single text goes through them too.
            encode = backend.encode_batch if offsets else backend.encode_batch_fast
            return list(encode([encodable(text) for text in texts], add_special_tokens=False))

    def ids(self, texts: Sequence[str], *, plain: bool = False) -> list[list[int]]:
        return [encoding.ids for encoding in self.encode(texts, offsets=False, plain=plain)]

    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        with failing_as("The tokenizer failed to decode"):
            return list(self.backend.decode_batch(sequences, skip_special_tokens=False))

    def normalise(self, text: str) -> str:
        normaliser = self.backend.normalizer
        if not normaliser:
            return text
        with failing_as("The tokenizer failed on this text"):
            return str(normaliser.normalize_str(encodable(text)))

    def raw(self, id_: int) -> str:
        return self.backend.id_to_token(id_) or ""

    def token(self, id_: int) -> Token:
        if id_ not in self._tokens:
            raw = self.raw(id_)
            data = self.added[id_].content.encode() if id_ in self.added else self.spelling.to_bytes(raw)
            self._tokens[id_] = Token(id_, raw, data)
        return self._tokens[id_]

    def bytes_of(self, id_: int) -> bytes:
        return self.token(id_).bytes

    def dropped_among(self, characters: Set[str]) -> set[str]:
        """The characters of which a BPE with no unknown token skips some part."""
        unseen = [character for character in characters if character not in self._is_dropped]
        if unseen:
            encodings = self.encode(unseen, offsets=True, unmerged=True)
            for character, encoding in zip(unseen, encodings, strict=True):
                self._is_dropped[character] = DROPPED in encoding.tokens
        return {character for character in characters if self._is_dropped[character]}

    def missing_bytes(self) -> list[int]:
        """The bytes that have no token, in a tokenizer that is meant to have one for each."""
        if self.spelling.byte_level:
            tokens = BYTE_CHARACTERS
        elif self.spelling.byte_fallback:
            tokens = BYTE_TOKENS
        else:
            return []
        return [byte for byte, token in enumerate(tokens) if self.backend.model.token_to_id(token) is None]

    def _covers_every_byte(self) -> bool:
        spelling = self.spelling
        marks_place_in_word = spelling.prefix or spelling.suffix
        spells_by_bytes = spelling.byte_fallback or (spelling.byte_level and not marks_place_in_word)
        return spells_by_bytes and not self.missing_bytes()

    def _variant(self, plain: bool, unmerged: bool) -> tokenizers.Tokenizer:
        # Threads share the backend, so a switch is a second backend and never a changed setting.
        if (plain, unmerged) not in self._variants:
            model = self.unmerged_model if unmerged else self.backend.model
            variant = tokenizers.Tokenizer(model)
            variant.normalizer = self.backend.normalizer
            variant.pre_tokenizer = self.backend.pre_tokenizer
            variant.add_tokens([self.added[id_] for id_ in sorted(self.added)])
            variant.encode_special_tokens = plain
            self._variants[plain, unmerged] = variant
        return self._variants[plain, unmerged]

    @cached_property
    def unmerged_model(self) -> models.BPE:
        """The BPE with its single symbols only, and `DROPPED` as its unknown token."""
        spelling = self.spelling
        vocabulary = self.backend.get_vocab(with_added_tokens=False)
        symbols = [DROPPED]
        symbols += [token for token in vocabulary if spelling.symbols(token) == 1]
        return models.BPE(
            {symbol: id_ for id_, symbol in enumerate(symbols)},
            [],
            unk_token=DROPPED,
            continuing_subword_prefix=spelling.prefix,
            end_of_word_suffix=spelling.suffix,
            byte_fallback=spelling.byte_fallback,
        )


@contextmanager
def failing_as(message: str) -> Iterator[None]:
    """Turn the Rust library's errors, which are bare Exceptions or panics, into ours."""
    try:
        yield
    except (TokenloupeError, MemoryError):
        raise
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Its class cannot be imported.
        if not isinstance(error, Exception) and not is_panic:
            raise
        one_line = " ".join(str(error).split())
        raise TokenizerError(f"{message}: {one_line[:200]}") from None


def steps(stage: Step | None) -> list[Step]:
    """The steps of a normaliser, pre-tokenizer or decoder, with nested sequences flattened."""
    if not stage:
        return []
    for key in ("normalizers", "pretokenizers", "decoders", "processors"):
        if key in stage:
            return [step for inner in stage[key] for step in steps(inner)]
    return [stage]


def input_steps(stages: Step) -> list[Step]:
    """The steps that a text passes before the model sees it: the normaliser's, then the pre-tokenizer's."""
    return steps(stages.get("normalizer")) + steps(stages.get("pre_tokenizer"))


def has_input_step(stages: Step, kind: str) -> bool:
    return any(step.get("type") == kind for step in input_steps(stages))


def isolated_regex(step: Step) -> str | None:
    """The pattern whose matches a pre-tokenizer sets apart, if that is all that it does."""
    if step["type"] == "Digits":
        return r"\p{N}" if step["individual_digits"] else r"\p{N}+"
    if step["type"] == "Split" and step["behavior"] == "Isolated" and not step["invert"]:
        regex: str | None = step["pattern"].get("Regex")
        return regex
    return None


def byte_level_spelling(data: bytes) -> str:
    """Spell bytes as GPT-2's vocabulary does: b" kite" is `Ġkite`."""
    return "".join(BYTE_CHARACTERS[byte] for byte in data)


def any_of(texts: Iterable[str]) -> str:
    """A pattern for `tokenizers` that matches any of `texts`, longest first."""
    longest_first = sorted(texts, key=len, reverse=True)
    return "|".join("".join(rf"\x{{{ord(character):X}}}" for character in text) for text in longest_first)


def keeping_verbatim(decoder: dict[str, Any] | None, added: Iterable[str]) -> dict[str, Any] | None:
    """Wrap a byte-level decoder so that it leaves `added` tokens as they are.

    It would read the `ñ` of an added `mañana` as the byte 0xF1. But it leaves a token alone if one of its characters
    stands for no byte, so such tokens are given a mark before it runs, and lose the mark afterwards.
    """
    byte_characters = set(BYTE_CHARACTERS)
    misread = [text for text in added if not text.isascii() and set(text) <= byte_characters]
    if not misread or decoder is None:
        return decoder
    mark = {"type": "Replace", "pattern": {"Regex": rf"\A(?=(?:{any_of(misread)})\z)"}, "content": _VERBATIM_MARK}
    unmark = {"type": "Replace", "pattern": {"String": _VERBATIM_MARK}, "content": ""}
    return {"type": "Sequence", "decoders": [mark, decoder, unmark]}


def _space_marker(stages: Step) -> str | None:
    """The character that stands for a space inside tokens: `▁` in the SentencePiece family."""
    for step in input_steps(stages):
        if step.get("type") == "Metaspace":
            return str(step["replacement"])
        if step.get("type") == "Replace" and step["content"] == "▁":
            return "▁"
    return None


def _unknown_id(backend: tokenizers.Tokenizer, source: Definition) -> int | None:
    if isinstance(backend.model, models.Unigram):
        stated = _UNKNOWN_ID.search(source.json)
        return int(stated[1]) if stated else None
    if not backend.model.unk_token:
        return None
    id_: int | None = backend.token_to_id(backend.model.unk_token)
    return id_


def _spelling(backend: tokenizers.Tokenizer, stages: Step, source: Definition) -> Spelling:
    model = backend.model
    if isinstance(model, models.Unigram):
        byte_fallback = _BYTE_FALLBACK.search(source.json) is not None
    else:
        byte_fallback = getattr(model, "byte_fallback", False)
    return Spelling(
        byte_level=has_input_step(stages, "ByteLevel"),
        byte_fallback=byte_fallback,
        space_marker=_space_marker(stages),
        prefix=getattr(model, "continuing_subword_prefix", None) or "",
        suffix=getattr(model, "end_of_word_suffix", None) or "",
    )


def _stages(backend: tokenizers.Tokenizer) -> Step:
    """The JSON of the pipeline without its vocabulary, with every default filled in."""
    bare = tokenizers.Tokenizer(models.BPE())
    bare.normalizer = backend.normalizer
    bare.pre_tokenizer = backend.pre_tokenizer
    bare.decoder = backend.decoder
    stages: Step = json.loads(bare.to_str())
    return stages


def _wrapping_ids(backend: tokenizers.Tokenizer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The ids that the post-processor puts before and after a text."""
    probe = tokenizers.Tokenizer(models.WordLevel({"x": 0}, unk_token="x"))
    probe.post_processor = backend.post_processor
    encoding = probe.encode("x")
    text_index = encoding.special_tokens_mask.index(0)
    return tuple(encoding.ids[:text_index]), tuple(encoding.ids[text_index + 1 :])
