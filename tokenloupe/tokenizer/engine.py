"""A loaded tokenizer. Encoding and decoding go through here, with padding, truncation and dropout off."""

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

# MERGED What any file format is read into.


@dataclass(frozen=True)
class Definition:
    """The text of a tokenizer.json, and its tokenizer_config.json."""

    json: str
    config: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What was assumed or approximated in reading it."""
    converted: bool = False
    """True if we put it together, and did not read it as a tokenizer.json."""


# MERGED Facts read from the JSON of a tokenizer's pipeline.


Step = Mapping[str, Any]


def steps(stage: Step | None) -> list[Step]:
    """The steps of a normaliser, pre-tokenizer or decoder, with nested sequences flattened."""
    if not stage:
        return []
    for key in ("normalizers", "pretokenizers", "decoders", "processors"):
        if key in stage:
            flattened = []
            for inner in stage[key]:
                flattened += steps(inner)
            return flattened
    return [stage]


def input_steps(stages: Step) -> list[Step]:
    """What is done to a text before the model sees it."""
    return steps(stages.get("normalizer")) + steps(stages.get("pre_tokenizer"))


def has_input_step(stages: Step, kind: str) -> bool:
    return any(step.get("type") == kind for step in input_steps(stages))


def space_marker(stages: Step) -> str | None:
    """The character that stands for a space inside tokens: `▁` in the SentencePiece family."""
    for step in input_steps(stages):
        if step.get("type") == "Metaspace":
            return str(step["replacement"])
        if step.get("type") == "Replace" and step["content"] == "▁":
            return "▁"
    return None


def pre_tokenizer_drops_text(stages: Step) -> bool:
    for step in steps(stages.get("pre_tokenizer")):
        if step.get("behavior") == "Removed" or step.get("type") == "CharDelimiterSplit":
            return True
    return False


def isolated_regex(step: Step) -> str | None:
    """The pattern whose matches a pre-tokenizer sets apart, if that is all that it does."""
    if step["type"] == "Digits":
        return r"\p{N}" if step["individual_digits"] else r"\p{N}+"
    if step["type"] == "Split" and step["behavior"] == "Isolated" and not step["invert"]:
        regex: str | None = step["pattern"].get("Regex")
        return regex
    return None


# MERGED From a token as the vocabulary spells it (`Ġkite`, `▁kite`, `##te`, `<0xE5>`) to the bytes it stands for.


def _byte_characters() -> tuple[str, ...]:
    # GPT-2's table: a printable byte stands for itself, and the others take code points from 256 up.
    characters = []
    next_spare = 256
    for byte in range(256):
        is_unprintable = byte <= 0x20 or 0x7F <= byte <= 0xA0 or byte == 0xAD
        if is_unprintable:
            characters.append(chr(next_spare))
            next_spare += 1
        else:
            characters.append(chr(byte))
    return tuple(characters)


BYTE_CHARACTERS = _byte_characters()
BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))
_BYTE_OF = {character: bytes([byte]) for byte, character in enumerate(BYTE_CHARACTERS)}
_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")


def byte_level_spelling(data: bytes) -> str:
    return "".join(BYTE_CHARACTERS[byte] for byte in data)


@dataclass(frozen=True)
class Spelling:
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


# MERGED Make added tokens survive a byte-level decoder, which would read the `ñ` of `mañana` as one byte.


# Noncharacters, which Unicode sets aside for a program's internal use.
_MARK = "\ufdd0\ufdef\ufdd0"


def any_of(texts: Iterable[str]) -> str:
    """A pattern for `tokenizers` that matches any of `texts`, longest first."""
    longest_first = sorted(texts, key=len, reverse=True)
    return "|".join(map(_escaped, longest_first))


def _escaped(text: str) -> str:
    return "".join(rf"\x{{{ord(character):X}}}" for character in text)


def keeping_verbatim(decoder: dict[str, Any] | None, added: Iterable[str]) -> dict[str, Any] | None:
    """The decoder leaves a token alone if it has a character that is no byte, so lend such tokens one."""
    byte_characters = set(BYTE_CHARACTERS)
    misread = [text for text in added if not text.isascii() and set(text) <= byte_characters]
    if not misread or decoder is None:
        return decoder
    mark = {"type": "Replace", "pattern": {"Regex": rf"\A(?=(?:{any_of(misread)})\z)"}, "content": _MARK}
    unmark = {"type": "Replace", "pattern": {"String": _MARK}, "content": ""}
    return {"type": "Sequence", "decoders": [mark, decoder, unmark]}


# MERGED A loaded tokenizer. Encoding and decoding go through here, with padding, truncation and dropout off.


# The library does not show these two of a Unigram model, and parsing its whole vocabulary again is slow.
_UNKNOWN_ID = re.compile(r'"unk_id"\s*:\s*(\d+)')
_BYTE_FALLBACK = re.compile(r'"byte_fallback"\s*:\s*true')
_BRIEF_CHARACTERS = 1_000
DROPPED = "\0dropped\0"
"""The token that an unmerged encoding has where the real one skips a symbol."""

# Resident memory for each entry of the vocabulary, rounded up from xlm-roberta and gpt2.
_BYTES_PER_UNIGRAM = 1_200
_BYTES_PER_OTHER = 700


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


@dataclass(frozen=True)
class Token:
    id: int
    raw: str
    """As the vocabulary spells it, such as `Ġkite`."""
    bytes: bytes


class Engine:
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

        # The two ways in which a character can vanish without becoming the unknown token.
        self.pre_tokenizer_drops = pre_tokenizer_drops_text(self.stages)
        self.model_drops = self.model_type == "BPE" and not backend.model.unk_token and not self._covers_every_byte()

        bytes_per_token = _BYTES_PER_UNIGRAM if self.model_type == "Unigram" else _BYTES_PER_OTHER
        self.estimated_bytes = self.size * bytes_per_token
        self._is_dropped: dict[str, bool] = {}
        self._tokens: dict[int, Token] = {}
        self._variants = {(False, False): backend}

    def encode(
        self, texts: Sequence[str], *, offsets: bool, plain: bool = False, unmerged: bool = False
    ) -> list[tokenizers.Encoding]:
        """With `plain`, special tokens are ordinary text.

        With `unmerged`, a BPE makes no merges, and gives `DROPPED` for each symbol that it would skip.
        """
        with failing_as("The tokenizer failed on this text"):
            backend = self._variant(plain, unmerged)
            if len(texts) == 1 and len(texts[0]) <= _BRIEF_CHARACTERS:
                return [backend.encode(encodable(texts[0]), add_special_tokens=False)]
            # Only the batch calls release the GIL, but waking their threads takes longer than a brief text does.
            encode = backend.encode_batch if offsets else backend.encode_batch_fast
            return list(encode([encodable(text) for text in texts], add_special_tokens=False))

    def ids(self, texts: Sequence[str], *, plain: bool = False) -> list[list[int]]:
        return [encoding.ids for encoding in self.encode(texts, offsets=False, plain=plain)]

    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        with failing_as("The tokenizer failed to decode"):
            if len(sequences) == 1 and len(sequences[0]) <= _BRIEF_CHARACTERS:
                return [self.backend.decode(sequences[0], skip_special_tokens=False)]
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
        token = self._tokens.get(id_)
        if token is None:
            token = self._look_up(id_)
            self._tokens[id_] = token
        return token

    def bytes_of(self, id_: int) -> bytes:
        return self.token(id_).bytes

    def dropped_among(self, characters: Set[str]) -> set[str]:
        """Those of which a BPE with no unknown token skips some part."""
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

    def _look_up(self, id_: int) -> Token:
        raw = self.raw(id_)
        if id_ in self.added:
            return Token(id_, raw, self.added[id_].content.encode())
        return Token(id_, raw, self.spelling.to_bytes(raw))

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
        space_marker=space_marker(stages),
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
