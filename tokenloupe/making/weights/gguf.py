"""Put an adapted vocabulary into a copy of the base's GGUF, since llama.cpp's converter refuses one that is new to it.

`open_gguf` reads the file's header, and refuses a file that is not the base's. `GgufPlan.write` copies it, a row or a
few megabytes at a time. Only the tokenizer's entries and the tensors that have a row for each token change:

    a kept token's row = its row in the GGUF, byte for byte
    a new token's row  = its row in the written model, tuned or not; with no model, the mean of its pieces' rows

A new row is quantised as its tensor is. If that type cannot be written, the whole tensor becomes Q8_0.
"""

import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from gguf import GGUF_DEFAULT_ALIGNMENT, GGMLQuantizationType, GGUFValueType

from ...errors import OptionError
from ...limits import MB
from ...output.blocks import counted
from ...output.files import whole_file
from ...progress import report
from ...tokenizer.engine import Engine
from ...tokenizer.formats.assembly import Kind
from ...tokenizer.formats.gguf import Layout, TensorEntry, read_layout
from ..request import NewToken, Request
from .model import BaseModel
from .quantising import Numbers, can_read, can_write, numbers_of, row_bytes, stored
from .safetensors import read_rows

if TYPE_CHECKING:
    from ..methods.editing import Base, Editable

_PREFIX = "tokenizer.ggml."
_CHUNK_BYTES = 4 * MB
_CHUNK_ROWS = 256
_FALLBACK_TYPE = GGMLQuantizationType.Q8_0
_SAMPLE_ROWS = 64
_MOST_FUSED = 4

_TOKEN_TENSOR = re.compile(r"(token_embd|^output|embed_tokens|shared_head_head)\.(weight|bias)$")
_ID_KEY = re.compile(r"token_ids?$|suppress_tokens$")
_PADDING = re.compile(r"▁?(\[PAD\d+\]|<dummy\d+>)")
# What llama.cpp takes for a role if the file states no id, by the value of `tokenizer.ggml.model`.
_UNSTATED_IDS = {
    "llama": {"unknown": 0, "bos": 1, "eos": 2},
    "t5": {"padding": 0, "eos": 1, "unknown": 2},
    "bert": {"padding": 0, "unknown": 100, "bos": 101, "seperator": 102, "mask": 103},
}
_MODEL_TYPES = {
    "gpt2": "BPE",
    "gemma4": "BPE",
    "whitespace": "BPE",
    "llama": "BPE",
    "t5": "Unigram",
    "bert": "WordPiece",
}


@dataclass(frozen=True)
class BaseGguf:
    """The user's GGUF of the base, as far as its header tells."""

    path: Path
    layout: Layout
    model_tensors: Mapping[str, tuple[str, str]] | None = None
    """For each tensor with a row for each token: the model's file and tensor that hold the same rows, if all do."""

    @property
    def values(self) -> Mapping[str, Any]:
        return self.layout.metadata.values

    @property
    def family(self) -> str:
        return self.text(f"{_PREFIX}model")

    @property
    def tokens(self) -> list[bytes]:
        tokens: list[bytes] = self.values[f"{_PREFIX}tokens"]
        return tokens

    @cached_property
    def kinds(self) -> list[int]:
        return self.values.get(f"{_PREFIX}token_type") or [Kind.NORMAL] * len(self.tokens)

    @property
    def token_tensors(self) -> list[TensorEntry]:
        """The input embedding, and any output layer and bias. An output layer that is tied is not stored."""
        return [tensor for tensor in self.layout.tensors if _TOKEN_TENSOR.search(tensor.name)]

    @property
    def id_entries(self) -> dict[str, int | list[int]]:
        """The entries that name tokens by their ids, with those that the file leaves to llama.cpp."""
        unstated = {f"{_PREFIX}{role}_token_id": id_ for role, id_ in _UNSTATED_IDS.get(self.family, {}).items()}
        return unstated | {key: value for key, value in self.values.items() if _ID_KEY.search(key)}

    @property
    def named_ids(self) -> set[int]:
        ids = [id_ for value in self.id_entries.values() for id_ in (value if isinstance(value, list) else [value])]
        return {id_ for id_ in ids if id_ in range(len(self.tokens))}

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value.decode(errors="replace") if isinstance(value, bytes) else ""

    def setting(self, name: str) -> Any:
        return self.values.get(f"{self.text('general.architecture')}.{name}")

    def aligned(self, position: int) -> int:
        return position + -position % int(self.values.get("general.alignment", GGUF_DEFAULT_ALIGNMENT))

    def start_of(self, tensor: TensorEntry) -> int:
        return self.aligned(self.layout.header_size) + tensor.offset


class _Rows:
    """The rows of one of the base's tensors that has one for each token."""

    def __init__(self, file: BinaryIO, base: BaseGguf, tensor: TensorEntry) -> None:
        self._file = file
        self._start = base.start_of(tensor)
        self._count = tensor.shape[-1]
        self._kind = GGMLQuantizationType(tensor.kind)
        self._width = _width(tensor)
        self._size = row_bytes(self._kind, self._width)

    def read(self, rows: Sequence[int]) -> bytes:
        parts = []
        for row in rows:
            self._file.seek(self._start + row * self._size)
            parts.append(self._file.read(self._size))
        return b"".join(parts)

    def numbers(self, rows: Sequence[int]) -> Numbers:
        return numbers_of(self.read(rows), self._kind, self._width)

    def mean_of(self, rows: Sequence[int]) -> Numbers:
        """With no rows to go by, it is the mean of all."""
        mean: Numbers = self.numbers(rows).mean(axis=0) if rows else self._mean_of_all
        return mean

    @cached_property
    def _mean_of_all(self) -> Numbers:
        total = np.zeros(self._width)
        for rows in _chunks(range(self._count)):
            total += self.numbers(rows).sum(axis=0)
        return (total / self._count).astype(np.float32)


@dataclass(frozen=True)
class GgufPlan:
    base: BaseGguf
    id_map: Mapping[int, int]
    """From each of the base's rows that stays to its place now."""
    new_rows: Mapping[int, tuple[int, ...]]
    """For each other row, the base's rows whose mean it starts as."""
    new_token_ids: set[int]
    entries: Mapping[str, bytes]
    """The values that change, each with its type, as the file stores them."""

    @property
    def size(self) -> int:
        return len(self.id_map) + len(self.new_rows)

    @property
    def requantised(self) -> list[TensorEntry]:
        return [tensor for tensor in self.base.token_tensors if self._rewritten(tensor).kind != tensor.kind]

    @property
    def facts(self) -> dict[str, object]:
        """The keys of `gguf` in JSON."""
        return {
            "base": self.base.path.name,
            "vocab_size": self.size,
            "new_rows_from": ("model" if self.base.model_tensors else "mean") if self.new_token_ids else None,
            "requantised": [tensor.name for tensor in self.requantised],
        }

    def sentence(self, file_name: str) -> str:
        start = f"{file_name} is {self.base.path.name} with the new vocabulary."
        if not self.base.token_tensors:
            return f"{start} Like that file, it holds no weights."
        if self.requantised:
            names = " and ".join(f"{tensor.name} ({_type_name(tensor)})" for tensor in self.requantised)
            start += f" No row can be added to {names} as it is, so all of it is re-quantised as {_FALLBACK_TYPE.name}."
        else:
            start += " Every weight that it keeps is copied exactly."
        if not self.new_token_ids:
            return start
        source = "the model's" if self.base.model_tensors else "the means of their pieces' rows in that file"
        types = " and ".join(dict.fromkeys(_type_name(self._rewritten(tensor)) for tensor in self.base.token_tensors))
        return f"{start} The new rows are {source}, stored as {types}."

    def write(self, target: Path) -> None:
        """Any model must be in the same folder already, with its final rows."""
        base = self.base
        with whole_file(target) as unfinished, unfinished.open("wb") as new, base.path.open("rb") as old:
            new.writelines(self._header())
            for done, tensor in enumerate(base.layout.tensors):
                report("Writing the GGUF", done / len(base.layout.tensors))
                new.write(bytes(base.aligned(new.tell()) - new.tell()))
                if _TOKEN_TENSOR.search(tensor.name):
                    new.writelines(self._rows(_Rows(old, base, tensor), tensor, target.parent))
                    continue
                old.seek(base.start_of(tensor))
                for copied in range(0, _size(tensor), _CHUNK_BYTES):
                    new.write(old.read(min(_CHUNK_BYTES, _size(tensor) - copied)))
            new.write(bytes(base.aligned(new.tell()) - new.tell()))

    def _header(self) -> Iterator[bytes]:
        metadata = self.base.layout.metadata
        keys = dict.fromkeys([*metadata.spans, *self.entries])
        yield metadata.data[:8] + struct.pack("<QQ", metadata.tensor_count, len(keys))  # The magic and version stay.
        for key in keys:
            yield (
                _string(key.encode()) + self.entries[key] if key in self.entries else metadata.data[metadata.spans[key]]
            )
        offset = 0
        for tensor in map(self._rewritten, self.base.layout.tensors):
            sides = len(tensor.shape)
            yield _string(tensor.name.encode()) + struct.pack(
                f"<I{sides}QIQ", sides, *tensor.shape, tensor.kind, offset
            )
            offset = self.base.aligned(offset + _size(tensor))

    def _rewritten(self, tensor: TensorEntry) -> TensorEntry:
        if not _TOKEN_TENSOR.search(tensor.name):
            return tensor
        keeps_type = not self.new_rows or can_write(GGMLQuantizationType(tensor.kind))
        return replace(
            tensor, shape=(*tensor.shape[:-1], self.size), kind=tensor.kind if keeps_type else _FALLBACK_TYPE
        )

    def _rows(self, old: _Rows, tensor: TensorEntry, folder: Path) -> Iterator[bytes]:
        kind = GGMLQuantizationType(self._rewritten(tensor).kind)
        old_row = {new: row for row, new in self.id_map.items()}
        for chunk in _chunks(range(self.size)):
            for is_kept, run in groupby(chunk, old_row.__contains__):
                rows = list(run)
                if not is_kept:
                    yield stored(self._new_numbers(old, tensor, rows, folder), kind)
                elif kind == tensor.kind:
                    yield old.read([old_row[row] for row in rows])
                else:
                    yield stored(old.numbers([old_row[row] for row in rows]), kind)

    def _new_numbers(self, old: _Rows, tensor: TensorEntry, rows: Sequence[int], folder: Path) -> Numbers:
        numbers = np.stack([old.mean_of(self.new_rows[row]) for row in rows])
        places = [place for place, row in enumerate(rows) if row in self.new_token_ids]
        if self.base.model_tensors and places:
            shard, name = self.base.model_tensors[tensor.name]
            numbers[places] = read_rows(folder / shard, name, [rows[place] for place in places])
        return numbers


def open_gguf(path: Path, request: Request, base: "Base") -> BaseGguf:
    label = request.required_base.label
    try:
        gguf = BaseGguf(path, read_layout(path))
    except OSError as error:
        raise OptionError(f"{path} cannot be read: {error.strerror}. --gguf takes a file on this computer.") from None
    _check_is_whole(gguf)
    difference = _other_vocabulary(gguf, base.editable, base.engine)
    if difference:
        raise OptionError(
            f"{path.name} has another vocabulary than {label}: {difference}. Give --gguf a GGUF of {label} itself."
        )
    _check_tensors(gguf)
    return _with_model_rows(gguf, base.model, is_tuned=bool(request.tune)) if base.model else gguf


def _with_model_rows(gguf: BaseGguf, model: BaseModel, *, is_tuned: bool) -> BaseGguf:
    """Pair its tensors with the model's by their numbers, since their names differ from one architecture to the next.

    The model's new rows suit only a GGUF that has its old ones. That of a fine-tuned copy gets means of its own.
    """
    remedy = "Give --gguf a GGUF of the same model, or leave out --model and --tune."
    if not gguf.token_tensors:
        raise OptionError(f"{gguf.path.name} holds a vocabulary and no weights. {remedy}")
    shared_rows = min(model.rows, len(gguf.tokens))
    sample = range(0, shared_rows, max(shared_rows // _SAMPLE_ROWS, 1))
    in_model = {}
    for shard, header in model.shards.items():
        for name in (tensor.name for tensor in header.tensors if tensor.name in model.token_tensors):
            if path := model.folder.fetch(shard):
                in_model[shard, name] = read_rows(path, name, sample)

    pairs = {}
    with gguf.path.open("rb") as file:
        for tensor in gguf.token_tensors:
            rows = _Rows(file, gguf, tensor).numbers(sample)
            distances = {key: np.linalg.norm(rows - own) for key, own in in_model.items() if own.shape == rows.shape}
            if not distances:
                widths = " or ".join(dict.fromkeys(f"{own.shape[1]:,}" for own in in_model.values()))
                raise OptionError(
                    f"{gguf.path.name} has another model's shape: a row of its {tensor.name} has "
                    f"{counted(_width(tensor), 'number')}, and the base's rows have {widths}. {remedy}"
                )
            nearest = min(distances, key=lambda key: distances[key])
            if distances[nearest] <= _quantising_error(tensor) * np.linalg.norm(rows):
                pairs[tensor.name] = nearest
    if len(pairs) == len(gguf.token_tensors):
        return replace(gguf, model_tensors=pairs)
    layers, own_layers = model.config.get("num_hidden_layers"), gguf.setting("block_count")
    if layers and own_layers and layers != own_layers:
        raise OptionError(f"{gguf.path.name} has another model's shape: {own_layers} layers, not {layers}. {remedy}")
    if is_tuned:
        raise OptionError(f"{gguf.path.name} has other weights than the base, so tuned rows would not fit it. {remedy}")
    return gguf


def plan_gguf(
    base: BaseGguf,
    adapted: "Editable",
    engine: Engine,
    id_map: Mapping[int, int] | None,
    new_tokens: Sequence[NewToken],
) -> GgufPlan:
    """With no `id_map` every row stays where it is, and new tokens first take the rows that only pad the vocabulary."""
    count = len(base.tokens)
    pieces = {token.id: tuple(id_ for id_ in token.base_ids if id_ < count) for token in new_tokens}
    if id_map is None:
        kept = {id_: id_ for id_ in range(count) if id_ not in pieces}
    else:
        kept = {old: new for old, new in id_map.items() if old < count}
        unnamed = sorted(base.named_ids - kept.keys())  # The file names these rows, though no token has them.
        kept |= {old: new for new, old in enumerate(unnamed, max(adapted.tokens) + 1)}
    old_id = {new: old for old, new in kept.items()}
    ids = range(max(*adapted.tokens, *old_id) + 1)

    tokens, kinds = [], []
    for id_ in ids:
        old = old_id.get(id_)
        if id_ in adapted.tokens and (old is None or (id_ in engine.added and _is_padding(base, old))):
            tokens.append(_spellings(base, adapted.tokens[id_], id_ in engine.added)[0].encode())
            added_kind = Kind.CONTROL if id_ in engine.special_ids else Kind.USER_DEFINED
            kinds.append(int(added_kind if id_ in engine.added else Kind.NORMAL))
        else:
            tokens.append(f"[PAD{id_}]".encode() if old is None else base.tokens[old])
            kinds.append(Kind.UNUSED if old is None else base.kinds[old])
    entries = {f"{_PREFIX}tokens": _array(tokens), f"{_PREFIX}token_type": _array(kinds, GGUFValueType.INT32)}
    if scores := base.values.get(f"{_PREFIX}scores"):
        new_scores = _new_scores(scores, adapted, [id_ for id_ in ids if id_ not in old_id])
        values = [scores[old_id[id_]] if id_ in old_id else new_scores[id_] for id_ in ids]
        entries[f"{_PREFIX}scores"] = _array(values, GGUFValueType.FLOAT32)
    if f"{_PREFIX}merges" in base.values:
        entries[f"{_PREFIX}merges"] = _array([" ".join(merge).encode() for merge in adapted.merges])
    if "tokenizer.huggingface.json" in base.values:
        text = _string(adapted.definition().json.encode())
        entries["tokenizer.huggingface.json"] = struct.pack("<I", GGUFValueType.STRING) + text
    for key, value in base.values.items():
        if key.endswith(".vocab_size") and value == count:
            entries[key] = struct.pack("<II", GGUFValueType.UINT32, len(ids))
    for key, value in base.id_entries.items():
        if isinstance(value, list):
            entries[key] = _array([kept.get(id_, id_) for id_ in value], GGUFValueType.INT32)
        elif kept.get(value, value) != value:
            entries[key] = struct.pack("<II", GGUFValueType.UINT32, kept[value])
    new_rows = {id_: pieces.get(id_, ()) for id_ in ids if id_ not in old_id}
    return GgufPlan(base, kept, new_rows, set(pieces), entries)


def _new_scores(old_scores: Sequence[float], adapted: "Editable", ids: Sequence[int]) -> dict[int, float]:
    """A Unigram has its own. In a BPE, llama.cpp makes the highest token first, so the new ones score lowest."""
    lowest = min(*old_scores, 0)
    step = max(1.0, abs(lowest) / 2**20)  # Llama 2 has scores of -10⁹, where a float32 cannot tell a step of 1.
    return {id_: adapted.scores.get(id_, lowest - rank * step) for rank, id_ in enumerate(ids, 1)}


def _check_is_whole(gguf: BaseGguf) -> None:
    name = gguf.path.name
    if gguf.values.get("split.count", 0) not in (0, 1):
        raise OptionError(f"{name} is one part of a split GGUF. Join the parts first, with `llama-gguf-split --merge`.")
    tokens = gguf.values.get(f"{_PREFIX}tokens")
    if not tokens:
        raise OptionError(f"{name} holds no tokenizer. Give --gguf the model itself, not an adapter or a projector.")
    per_token = [gguf.values.get(_PREFIX + key, tokens) for key in ("tokens", "token_type", "scores")]
    is_listed = all(isinstance(values, list) and len(values) == len(tokens) for values in per_token)
    alignment = gguf.values.get("general.alignment", GGUF_DEFAULT_ALIGNMENT)
    if not is_listed or not isinstance(tokens[0], bytes) or alignment not in [2**power for power in range(21)]:
        raise OptionError(f"{name} is damaged: its metadata is not as llama.cpp writes it.")
    size = gguf.path.stat().st_size
    for tensor in gguf.layout.tensors:
        if tensor.kind not in set(GGMLQuantizationType):
            raise OptionError(f"{name} has tensors of a type ({tensor.kind}) that the installed gguf package lacks.")
        if not tensor.shape or gguf.start_of(tensor) + _size(tensor) > size:
            raise OptionError(f"{name} is cut short: it ends before its tensor {tensor.name} does. Download it again.")


def _other_vocabulary(gguf: BaseGguf, base: "Editable", engine: Engine) -> str | None:
    """How it differs from the base's. A few tokenizers end in special tokens for which their model has no row."""
    if _MODEL_TYPES.get(gguf.family) != base.model_type:
        return f"it is of the kind “{gguf.family}”, which is not for a {base.model_type}"
    sizes = f"it has {len(gguf.tokens):,} tokens, and the base {len(base.tokens):,}"
    if max(base.tokens.keys() - engine.added.keys(), default=0) >= len(gguf.tokens):
        return sizes
    for id_, token in enumerate(gguf.tokens):
        text = token.decode(errors="replace")
        is_added = id_ in engine.added or gguf.kinds[id_] == Kind.USER_DEFINED
        if id_ in base.tokens and text in _spellings(gguf, base.tokens[id_], is_added):
            continue
        if id_ in base.tokens and not (id_ in engine.added and _is_padding(gguf, id_)):
            return f"its token {id_:,} is {text!r}, and the base's is {base.tokens[id_]!r}"
        if not _is_padding(gguf, id_):
            return sizes
    merges = gguf.values.get(f"{_PREFIX}merges")
    if gguf.family == "gpt2" and merges != [" ".join(merge).encode() for merge in base.merges]:
        return "it has the same tokens, but other merges"
    return None


def _spellings(gguf: BaseGguf, token: str, is_added: bool) -> tuple[str, ...]:
    """The ways in which llama.cpp's converter has stored a token, the right one for a new token first."""
    if gguf.family != "bert":
        return (token, token.replace("▁", " ")) if is_added else (token,)
    marked = token.removeprefix("##") if token.startswith("##") else f"▁{token}"
    return (token, marked) if is_added or token.startswith("[") else (marked,)


def _is_padding(gguf: BaseGguf, id_: int) -> bool:
    return gguf.kinds[id_] == Kind.UNUSED or bool(_PADDING.fullmatch(gguf.tokens[id_].decode(errors="replace")))


def _check_tensors(gguf: BaseGguf) -> None:
    name, count = gguf.path.name, len(gguf.tokens)
    if gguf.layout.tensors and not gguf.token_tensors:
        raise OptionError(f"{name} has no embedding, so it is not a whole model.")
    # In a small model, a layer's side may happen to be the size of the vocabulary.
    sides = [gguf.setting(key) for key in ("embedding_length", "feed_forward_length")]
    is_a_side_too = any(side * times == count for side in sides for times in range(1, _MOST_FUSED + 1) if side)
    for tensor in gguf.layout.tensors:
        if not _TOKEN_TENSOR.search(tensor.name):
            if count in tensor.shape and not is_a_side_too and "position" not in tensor.name:
                raise OptionError(f"{name} has a part for each token in {tensor.name}, whose use is unknown.")
        elif tensor.shape[-1] != count:
            raise OptionError(
                f"{name} has another model's shape: "
                f"its {tensor.name} has {tensor.shape[-1]:,} rows for {count:,} tokens."
            )
        elif not can_read(GGMLQuantizationType(tensor.kind)) or not row_bytes(
            GGMLQuantizationType(tensor.kind), _width(tensor)
        ):
            raise OptionError(f"The {tensor.name} of {name} is {_type_name(tensor)}, whose rows cannot be read.")


def _quantising_error(tensor: TensorEntry) -> float:
    """About twice as far as a type with so many bits moves a row, as a share of its length."""
    bits = 8 * _size(tensor) / math.prod(tensor.shape)
    return 0.02 if bits >= 8 else 0.25 if bits >= 4 else 0.8


def _width(tensor: TensorEntry) -> int:
    return math.prod(tensor.shape[:-1])


def _size(tensor: TensorEntry) -> int:
    return row_bytes(GGMLQuantizationType(tensor.kind), math.prod(tensor.shape))


def _type_name(tensor: TensorEntry) -> str:
    return GGMLQuantizationType(tensor.kind).name


def _chunks(rows: range) -> Iterator[range]:
    return (rows[start : start + _CHUNK_ROWS] for start in range(0, len(rows), _CHUNK_ROWS))


def _string(data: bytes) -> bytes:
    return struct.pack("<Q", len(data)) + data


def _array(values: Sequence[Any], kind: GGUFValueType = GGUFValueType.STRING) -> bytes:
    start = struct.pack("<IIQ", GGUFValueType.ARRAY, kind, len(values))
    if kind == GGUFValueType.STRING:
        return start + b"".join(map(_string, values))
    return start + np.array(values, "<i4" if kind == GGUFValueType.INT32 else "<f4").tobytes()
