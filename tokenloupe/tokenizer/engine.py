"""A loaded tokenizer. Encoding and decoding go through here, with padding, truncation and dropout off."""

import json
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import tokenizers
from tokenizers import models

from ..errors import TokenizerError, TokenloupeError
from ..text.surrogates import encodable
from . import pipeline
from .definition import Definition
from .token_spelling import BYTE_CHARACTERS, BYTE_TOKENS, Spelling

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
        self.precompiled = pipeline.has_input_step(self.stages, "Precompiled")

        # The two ways in which a character can vanish without becoming the unknown token.
        self.pre_tokenizer_drops = pipeline.pre_tokenizer_drops_text(self.stages)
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


def _spelling(backend: tokenizers.Tokenizer, stages: pipeline.Step, source: Definition) -> Spelling:
    model = backend.model
    if isinstance(model, models.Unigram):
        byte_fallback = _BYTE_FALLBACK.search(source.json) is not None
    else:
        byte_fallback = getattr(model, "byte_fallback", False)
    return Spelling(
        byte_level=pipeline.has_input_step(stages, "ByteLevel"),
        byte_fallback=byte_fallback,
        space_marker=pipeline.space_marker(stages),
        prefix=getattr(model, "continuing_subword_prefix", None) or "",
        suffix=getattr(model, "end_of_word_suffix", None) or "",
    )


def _stages(backend: tokenizers.Tokenizer) -> pipeline.Step:
    """The JSON of the pipeline without its vocabulary, with every default filled in."""
    bare = tokenizers.Tokenizer(models.BPE())
    bare.normalizer = backend.normalizer
    bare.pre_tokenizer = backend.pre_tokenizer
    bare.decoder = backend.decoder
    stages: pipeline.Step = json.loads(bare.to_str())
    return stages


def _wrapping_ids(backend: tokenizers.Tokenizer) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The ids that the post-processor puts before and after a text."""
    probe = tokenizers.Tokenizer(models.WordLevel({"x": 0}, unk_token="x"))
    probe.post_processor = backend.post_processor
    encoding = probe.encode("x")
    text_index = encoding.special_tokens_mask.index(0)
    return tuple(encoding.ids[:text_index]), tuple(encoding.ids[text_index + 1 :])
