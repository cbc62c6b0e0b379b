"""GGUF, the format of llama.cpp. The tokenizer inside one is rebuilt so that it gives llama.cpp's ids.

A GGUF starts with metadata, a list of typed keys and values, and the weights follow. Only the metadata is read, so a
few range requests are enough on the Hub. Its key `tokenizer.ggml.model` names a family, and each family has a builder
in `_FAMILIES`. `read_layout` also lists the tensors, for `making/weights/gguf.py`, which rewrites them.
The format is described at https://github.com/ggml-org/ggml/blob/master/docs/gguf.md.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import models

from ...errors import LimitError, TokenizerError, UnknownSplitError
from ...limits import MB, check_count
from ..engine import Definition
from ..llama_cpp import PRE_BY_NAME, PreTokenizer
from ..patterns import PATTERNS, choose_pattern
from .assembly import (
    Added,
    Json,
    Kind,
    Merge,
    Parts,
    Pieces,
    bpe,
    byte_level,
    definition_of,
    sentencepiece_style,
    split_at,
    wordpiece,
)
from .files import TokenizerFile, TokenizerFormat, read_head

_MAGIC = b"GGUF"
# The format's numbers for its types, with the `struct` code of each scalar.
_SCALARS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_UINT32 = 4
_STRING = 8
_ARRAY = 9
_UINT64 = 10
_LENGTH = struct.Struct("<Q")
_BLOCK_BYTES = MB
_MOST_VALUES = 4_000_000
_MOST_MB = 512  # Where no limit is set. Real metadata is under 20 MB.
_DEEPEST_ARRAY = 4  # Arrays may hold arrays.
_SMALLEST_ENTRY_BYTES = 13  # A key's length, a type, and one byte of value.

Read = Callable[[int, int], bytes]
"""From a start and a count to those bytes of the file."""

T = TypeVar("T")
_USUAL_PREFIX = "tokenizer.ggml."

_ROLE_KEYS = {
    "bos": "bos_token_id",
    "eos": "eos_token_id",
    "unk": "unknown_token_id",
    "pad": "padding_token_id",
    "sep": "seperator_token_id",  # The misspelling is the format's own.
    "cls": "cls_token_id",
    "mask": "mask_token_id",
}


@dataclass(frozen=True)
class Metadata:
    values: dict[str, Any]
    """Strings are left as bytes."""
    data: bytes
    """The file up to the end of its metadata."""
    spans: dict[str, slice]
    """Where in `data` each entry is, with its key and its type."""
    tensor_count: int


@dataclass(frozen=True)
class TensorEntry:
    name: str
    shape: tuple[int, ...]
    """As the file gives it: the length of a row comes first."""
    kind: int
    offset: int
    """From the start of the first tensor."""


@dataclass(frozen=True)
class Layout:
    metadata: Metadata
    tensors: Sequence[TensorEntry]
    header_size: int
    """Padding follows, and then the first tensor."""


def is_gguf(path: Path) -> bool:
    return path.suffix.lower() == ".gguf" or read_head(path).startswith(_MAGIC)


def read_metadata_file(path: Path, max_mb: int | None = None) -> Metadata:
    with path.open("rb") as file:
        # The metadata is read in order, so there is no need to seek.
        return read_metadata(lambda _start, count: file.read(count), path.stat().st_size, path.name, max_mb)


def read_metadata(read: Read, size: int, name: str, max_mb: int | None) -> Metadata:
    """Read the metadata and nothing after it. Each length is checked before anything is allocated."""
    return _read_metadata(_Cursor(read, size, name, max_mb or _MOST_MB), size, name)


def read_layout(path: Path) -> Layout:
    """The metadata, and the list of tensors that follows it."""
    size = path.stat().st_size
    with path.open("rb") as file:
        cursor = _Cursor(lambda _start, count: file.read(count), size, path.name, _MOST_MB)
        metadata = _read_metadata(cursor, size, path.name)
        cursor.expect_values(metadata.tensor_count, _SMALLEST_ENTRY_BYTES)
        tensors = []
        for _ in range(metadata.tensor_count):
            name = cursor.value(_STRING).decode(errors="replace")
            sides = cursor.value(_UINT32)
            cursor.expect_values(sides, _LENGTH.size)
            shape = tuple(cursor.value(_UINT64) for _ in range(sides))
            tensors.append(TensorEntry(name, shape, cursor.value(_UINT32), cursor.value(_UINT64)))
    return Layout(metadata, tensors, cursor.position)


def _read_metadata(cursor: "_Cursor", size: int, name: str) -> Metadata:
    if size < len(_MAGIC) or cursor.take(len(_MAGIC)) != _MAGIC:
        raise TokenizerError(f"{name} is not a GGUF file: it does not start as one.")
    version = cursor.value(_UINT32)
    if version not in (2, 3):
        raise TokenizerError(f"{name} is GGUF version {version}. Only little-endian versions 2 and 3 can be read.")
    tensor_count = cursor.value(_UINT64)
    entries = cursor.value(_UINT64)
    cursor.expect_values(entries, _SMALLEST_ENTRY_BYTES)
    values = {}
    spans = {}
    for _ in range(entries):
        start = cursor.position
        key = cursor.value(_STRING).decode(errors="replace")
        kind = cursor.value(_UINT32)
        values[key] = cursor.value(kind)
        spans[key] = slice(start, cursor.position)
    return Metadata(values, cursor.buffer[: cursor.position], spans, tensor_count)


class _Cursor:
    """Reads values in order, and fetches the file in blocks as they are needed."""

    def __init__(self, read: Read, size: int, name: str, max_mb: int) -> None:
        self.buffer = b""
        self.position = 0
        self._read = read
        self._size = size
        self._name = name
        self._max_mb = max_mb
        self._value_count = 0

    def expect_values(self, count: int, least_bytes_each: int) -> None:
        """A byte of the file can become dozens in memory, so the values are limited as well as the size."""
        self._check_end(self.position + count * least_bytes_each)
        self._value_count += count
        check_count(f"The metadata of {self._name}", self._value_count, _MOST_VALUES, "values")

    def take(self, count: int) -> bytes:
        start = self.position
        end = start + count
        if end > len(self.buffer):
            self._fetch_to(end)
        self.position = end
        return self.buffer[start:end]

    def value(self, kind: int, depth: int = 0) -> Any:
        if kind == _STRING:
            (length,) = _LENGTH.unpack(self.take(_LENGTH.size))
            return self.take(length)
        if kind in _SCALARS:
            return self._scalars(kind, 1)[0]
        if kind != _ARRAY or depth == _DEEPEST_ARRAY:
            raise TokenizerError(f"{self._name} is damaged: its metadata holds a value of no known type ({kind}).")
        return self._array(depth)

    def _check_end(self, end: int) -> None:
        if end > self._size:
            raise TokenizerError(f"{self._name} is cut off or damaged: its metadata runs past the end of the file.")
        if end > self._max_mb * MB:
            raise LimitError(f"The metadata of {self._name} is too large: the limit is {self._max_mb:,} MB.")

    def _fetch_to(self, end: int) -> None:
        self._check_end(end)
        read_ahead = max(_BLOCK_BYTES, end // 8)  # It grows, so that copying the buffer stays linear in all.
        wanted = min(end + read_ahead, self._size, self._max_mb * MB)
        self.buffer += self._read(len(self.buffer), wanted - len(self.buffer))
        if end > len(self.buffer):
            raise TokenizerError(f"{self._name} is cut off: it ended while it was being read.")

    def _array(self, depth: int) -> list[Any]:
        kind = self.value(_UINT32)
        count = self.value(_UINT64)
        if kind in _SCALARS:
            self.expect_values(count, _scalar_size(kind))
            return self._scalars(kind, count)
        self.expect_values(count, _LENGTH.size)
        if kind == _STRING:
            return self._strings(count)
        return [self.value(kind, depth + 1) for _ in range(count)]

    def _strings(self, count: int) -> list[bytes]:
        """Most of a file is this loop, so strings that are already in the buffer skip the calls."""
        strings = []
        unpack_length = _LENGTH.unpack_from
        length_size = _LENGTH.size
        for _ in range(count):
            buffer = self.buffer
            start = self.position + length_size
            if start <= len(buffer):
                end = start + unpack_length(buffer, self.position)[0]
                if end <= len(buffer):
                    strings.append(buffer[start:end])
                    self.position = end
                    continue
            strings.append(self.value(_STRING))
        return strings

    def _scalars(self, kind: int, count: int) -> list[Any]:
        data = self.take(count * _scalar_size(kind))
        return list(struct.unpack(f"<{count}{_SCALARS[kind]}", data))


def _scalar_size(kind: int) -> int:
    return struct.calcsize(f"<{_SCALARS[kind]}")


class _Keys:
    """The values in a GGUF's metadata, with the type of each checked as it is read."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._values = read_metadata_file(path).values

    def get(self, key: str, kind: type[T], prefix: str = _USUAL_PREFIX) -> T | None:
        value = self._values.get(prefix + key)
        if value is not None and not isinstance(value, kind):
            raise self.damaged(f"{prefix}{key} has the wrong type")
        return value

    def text(self, key: str, prefix: str = _USUAL_PREFIX) -> str | None:
        value = self.get(key, bytes, prefix)
        if value is None:
            return None
        return value.decode(errors="replace")

    def flag(self, key: str, default: bool) -> bool:
        value = self.get(key, bool)
        if value is None:
            return default
        return value

    def array(self, key: str, kinds: type | tuple[type, ...]) -> list[Any]:
        values = self.get(key, list) or []
        # The format gives all the items of an array one type.
        if values and not isinstance(values[0], kinds):
            raise self.damaged(f"{_USUAL_PREFIX}{key} has the wrong type")
        return values

    def texts(self, key: str) -> list[str]:
        return [value.decode(errors="replace") for value in self.array(key, bytes)]

    def damaged(self, reason: str) -> TokenizerError:
        return TokenizerError(f"{self.name} is damaged: {reason}.")


@dataclass(frozen=True)
class _Contents:
    """What each family builds its tokenizer from."""

    keys: _Keys
    pieces: Pieces
    roles: Mapping[str, Added]
    choice: str | None

    def token_if_added(self, role: str, default: bool) -> Added | None:
        """The `bos` or `eos` token, if texts are to be wrapped in it."""
        if self.keys.flag(f"add_{role}_token", default):
            return self.roles.get(role)
        return None


@dataclass(frozen=True)
class _Built:
    """What a family's builder gives: the pipeline, and the tokens that it wraps a text in."""

    parts: Parts
    start: Added | None
    end: Added | None
    notes: tuple[str, ...] = ()
    added: Sequence[Added] = ()
    """Added tokens beyond those that the file marks as such."""


@dataclass(frozen=True)
class _Family:
    build: Callable[[_Contents], _Built]
    usual_ids: Mapping[str, int]
    """What llama.cpp takes for a role where the file states no id."""


def _read(file: TokenizerFile) -> Definition:
    keys = _Keys(file.path)
    family_name = keys.text("model")
    if family_name is None or not keys.array("tokens", bytes):
        raise TokenizerError(f"{keys.name} holds no tokenizer. Of a model in several files, take the first.")
    if family_name not in _FAMILIES:
        *others, last = _FAMILIES
        known = f"{', '.join(others)} and {last}"
        raise TokenizerError(f"{keys.name} has a tokenizer of the kind “{family_name}”. Only {known} can be read.")
    family = _FAMILIES[family_name]
    pieces = _read_pieces(keys, family_name)
    roles = _read_roles(keys, pieces, family.usual_ids)
    built = family.build(_Contents(keys, pieces, roles, file.choice))
    return definition_of(
        built.parts,
        [*built.added, *pieces.added(Kind.UNKNOWN, Kind.CONTROL, Kind.USER_DEFINED)],
        start=built.start,
        end=built.end,
        config=_read_config(keys, roles),
        notes=built.notes,
    )


def _read_pieces(keys: _Keys, family_name: str) -> Pieces:
    texts = keys.texts("tokens")
    scores = keys.array("scores", (float, int)) or [0.0] * len(texts)
    kinds = keys.array("token_type", int) or [Kind.NORMAL] * len(texts)
    if not len(texts) == len(scores) == len(kinds):
        raise keys.damaged("its tokens, scores and types differ in number")
    if family_name == "bert":
        texts = [_as_wordpiece(text, kind) for text, kind in zip(texts, kinds, strict=True)]
    return Pieces(texts, scores, kinds)


def _as_wordpiece(text: str, kind: int) -> str:
    """A GGUF marks the start of a word with `▁`, where WordPiece marks the rest with `##`."""
    is_bracketed = text.startswith("[") and text.endswith("]")
    if kind != Kind.NORMAL or is_bracketed:
        return text
    if text.startswith("▁"):
        return text[1:]
    return f"##{text}"


def _read_roles(keys: _Keys, pieces: Pieces, usual_ids: Mapping[str, int]) -> dict[str, Added]:
    ids = dict(usual_ids)
    for role, key in _ROLE_KEYS.items():
        stated = keys.get(key, int)
        if stated is not None:
            ids[role] = stated
    roles = {}
    for role, id_ in ids.items():
        token = pieces.token_with_id(id_)
        if token:
            roles[role] = token
    return roles


def _read_config(keys: _Keys, roles: Mapping[str, Added]) -> Json:
    config: Json = {f"{role}_token": token.text for role, token in roles.items()}
    config["chat_template"] = keys.text("chat_template", prefix="tokenizer.")
    config["license"] = keys.text("license", prefix="general.")
    return {key: value for key, value in config.items() if value}


def _build_gpt2(contents: _Contents) -> _Built:
    keys = contents.keys
    stated = keys.text("pre")
    if contents.choice or not stated:
        pattern, note = choose_pattern(contents.choice, "gpt2", keys.name)
        return _build_merging(contents, PreTokenizer("", pattern, note=note))
    if stated not in PRE_BY_NAME:
        raise UnknownSplitError(
            f"{keys.name} splits words by the pattern “{stated}”, which tokenloupe does not know. "
            f"For an approximation, add # to its name and one of: {', '.join(PATTERNS)}."
        )
    return _build_merging(contents, PRE_BY_NAME[stated])


def _build_gemma4(contents: _Contents) -> _Built:
    return _build_merging(contents, PRE_BY_NAME["gemma4"])


def _build_whitespace(contents: _Contents) -> _Built:
    model = bpe(contents.pieces.vocabulary, _read_merges(contents.keys), byte_fallback=True)
    normalizers = []
    if contents.keys.flag("normalizer.lowercase", False):
        normalizers.append({"type": "Lowercase"})
    parts = Parts(model, normalizers, [{"type": "WhitespaceSplit"}])
    return _Built(parts, contents.token_if_added("bos", False), contents.token_if_added("eos", False))


def _build_merging(contents: _Contents, pre: PreTokenizer) -> _Built:
    """Build a BPE whose file lists its merges."""
    vocabulary = contents.pieces.vocabulary
    merges = _read_merges(contents.keys)
    splits = [split_at(regex) for regex in pre.pattern.regexes]
    if pre.spelling == "bytes":
        prefix_space = contents.keys.flag("add_space_prefix", False)
        parts = byte_level(bpe(vocabulary, merges), pre.pattern, prefix_space=prefix_space)
    elif pre.spelling == "metaspace":
        parts = sentencepiece_style(bpe(vocabulary, merges, byte_fallback=True), prefix_space=False)
        parts = replace(parts, pre_tokenizers=splits)
    else:
        unknown = contents.roles.get("unk")
        model = bpe(vocabulary, merges, unk_token=unknown.text if unknown else None)
        parts = Parts(model, pre_tokenizers=splits, decoder={"type": "Fuse"})
    parts = replace(parts, normalizers=[*parts.normalizers, *pre.normalizers])
    return _Built(
        parts,
        start=contents.token_if_added("bos", pre.pattern.adds_bos),
        end=contents.token_if_added("eos", False),
        notes=(pre.note,) if pre.note else (),
        added=_unmerged_line_breaks(vocabulary, merges) if pre.whole_line_breaks else (),
    )


def _read_merges(keys: _Keys) -> list[Merge]:
    merges = []
    for merge in keys.texts("merges"):
        cut = merge.find(" ", 1)  # A token that is spelt plainly may itself be a space.
        merges.append((merge[:cut], merge[cut + 1 :]))
    return merges


def _unmerged_line_breaks(vocabulary: Mapping[str, int], merges: Sequence[Merge]) -> list[Added]:
    """The tokens for runs of line breaks that the merges would not arrive at."""
    runs = {token: id_ for token, id_ in vocabulary.items() if token and not token.strip("\n")}
    run_merges = [(left, right) for left, right in merges if left + right in runs]
    model = models.BPE(runs, run_merges)
    unmerged = []
    for run, id_ in runs.items():
        if len(model.tokenize(run)) != 1:
            unmerged.append(Added(id_, run, special=False))
    return unmerged


def _build_llama(contents: _Contents) -> _Built:
    parts = sentencepiece_style(
        contents.pieces.bpe_model(contents.roles.get("unk")),
        prefix_space=contents.keys.flag("add_space_prefix", True),
        charsmap=_charsmap(contents.keys),
    )
    return _Built(
        parts, contents.token_if_added("bos", True), contents.token_if_added("eos", False), contents.pieces.tie_notes()
    )


def _build_t5(contents: _Contents) -> _Built:
    parts = sentencepiece_style(
        contents.pieces.unigram_model(contents.roles.get("unk")),
        prefix_space=contents.keys.flag("add_space_prefix", False),
        squeeze_spaces=contents.keys.flag("remove_extra_whitespaces", False),
        charsmap=_charsmap(contents.keys),
    )
    if contents.keys.flag("normalizer.nfc", False):
        parts = replace(parts, normalizers=[{"type": "NFC"}, *parts.normalizers])
    return _Built(parts, contents.token_if_added("bos", False), contents.token_if_added("eos", True))


def _charsmap(keys: _Keys) -> bytes:
    """SentencePiece's compiled normaliser, whose bytes may be stored as signed numbers."""
    return bytes(value % 256 for value in keys.array("precompiled_charsmap", int))


def _build_bert(contents: _Contents) -> _Built:
    roles = contents.roles
    if "unk" not in roles:
        raise contents.keys.damaged("it has no unknown token")
    lowercase = contents.keys.flag("normalizer.lowercase", True)
    if contents.choice:
        lowercase = contents.choice == "uncased"
    strip_accents = contents.keys.flag("normalizer.strip_accents", lowercase)
    parts = wordpiece(contents.pieces.vocabulary, roles["unk"].text, lowercase=lowercase, strip_accents=strip_accents)
    return _Built(parts, start=roles.get("cls") or roles.get("bos"), end=roles.get("sep"))


# By the value of `tokenizer.ggml.model`.
_FAMILIES = {
    "gpt2": _Family(_build_gpt2, usual_ids={}),
    "gemma4": _Family(_build_gemma4, usual_ids={}),
    "whitespace": _Family(_build_whitespace, usual_ids={}),
    "llama": _Family(_build_llama, usual_ids={"bos": 1, "eos": 2, "unk": 0}),
    "bert": _Family(_build_bert, usual_ids={"unk": 100, "sep": 102}),
    "t5": _Family(_build_t5, usual_ids={"eos": 1, "unk": 2}),
}

GGUF = TokenizerFormat(
    name="GGUF",
    description="A model for llama.cpp. Only its tokenizer is read, never its weights.",
    name_endings=(".gguf",),
    recognises=lambda file: is_gguf(file.path),
    read=_read,
)
