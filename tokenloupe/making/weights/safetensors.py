"""The safetensors format: a header's length in eight bytes, the header as JSON, and then the tensors' bytes.

Its own library cannot give bfloat16 without torch, and writes only what is whole in memory. Here a tensor is read a
row at a time, so a model of any size is rewritten in little memory.
"""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...errors import OptionError
from ...hub.repository import ReadRange

# These are numpy's names for them. It has no bfloat16, which is the upper half of a float32.
FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LENGTH_BYTES = 8
_LONGEST_HEADER = 100_000_000  # The format's own limit.
_CHUNK_BYTES = 1 << 20
_METADATA = "__metadata__"


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    size: int
    """Its length in bytes."""

    @property
    def parameters(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Header:
    tensors: Sequence[Tensor]
    """In the order in which their bytes follow, with no gap."""
    metadata: Mapping[str, str] | None

    def to_bytes(self) -> bytes:
        entries: dict[str, object] = {}
        if self.metadata is not None:
            entries[_METADATA] = self.metadata
        start = 0
        for tensor in self.tensors:
            offsets = [start, start + tensor.size]
            entries[tensor.name] = {"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": offsets}
            start += tensor.size
        text = json.dumps(entries, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 8)  # The padding aligns the tensors.
        return len(text).to_bytes(_LENGTH_BYTES, "little") + text


class TensorRows:
    """The rows of a tensor that has one for each token, read from its file one at a time."""

    def __init__(self, file: BinaryIO, start: int, tensor: Tensor, count: int) -> None:
        self._file = file
        self._start = start
        self._dtype = tensor.dtype
        self._count = count
        self._row_size = tensor.size // count

    def mean_of(self, rows: Sequence[int]) -> bytes:
        """One row comes back bit for bit. With no rows to go by, it is the mean of all."""
        if len(rows) == 1:
            return self._read(rows[0])
        if not rows:
            return self._mean_of_all
        total = self._numbers(self._read(rows[0]))
        for row in rows[1:]:
            total += self._numbers(self._read(row))
        return self._stored(total / len(rows))

    def numbers(self, row: int) -> NDArray[np.float64]:
        return self._numbers(self._read(row))

    def write(self, row: int, numbers: NDArray[np.float64]) -> None:
        self._file.seek(self._start + row * self._row_size)
        self._file.write(self._stored(numbers))

    @cached_property
    def _mean_of_all(self) -> bytes:
        return self.mean_of(range(self._count))

    def _read(self, row: int) -> bytes:
        self._file.seek(self._start + row * self._row_size)
        return self._file.read(self._row_size)

    def _numbers(self, data: bytes) -> NDArray[np.float64]:
        values = np.frombuffer(data, FLOAT_TYPES[self._dtype])
        if self._dtype == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float64)

    def _stored(self, numbers: NDArray[np.float64]) -> bytes:
        if self._dtype != "BF16":
            return numbers.astype(FLOAT_TYPES[self._dtype]).tobytes()
        bits = numbers.astype(np.float32).view(np.uint32)
        is_odd = (bits >> 16) & 1
        rounded = (bits + 0x7FFF + is_odd) >> 16  # This rounds to the nearest, and a tie to the even one.
        return rounded.astype(FLOAT_TYPES["BF16"]).tobytes()


def read_header(path: Path) -> tuple[Header, int]:
    """The header, and the position of the first tensor's bytes. The file may end there."""
    with path.open("rb") as file:
        start = header_bytes(lambda _, count: file.read(count), path.stat().st_size)
    try:
        return _parse(start[_LENGTH_BYTES:]), len(start)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise OptionError(f"{path.name} is damaged, or is not a safetensors file.") from None


def read_rows(path: Path, name: str, rows: Sequence[int]) -> NDArray[np.float32]:
    """Some rows of a tensor that has one for each token. A bias has rows of one number."""
    with path.open("rb") as file:
        tensor = _rows_of(path, file, name)
        return np.array([tensor.numbers(row) for row in rows], np.float32)


def write_rows(path: Path, name: str, rows: Sequence[int], numbers: NDArray[np.float32]) -> None:
    """Overwrite those rows in place, in the tensor's own type. No other byte changes."""
    with path.open("r+b") as file:
        tensor = _rows_of(path, file, name)
        for row, values in zip(rows, numbers.reshape(len(rows), -1).astype(np.float64), strict=True):
            tensor.write(row, values)


def differ_only_in_rows(other: Path, ours: Path, names: Collection[str], rows: Sequence[int]) -> bool:
    """Whether the files are equal but for those rows of the tensors with those names."""
    if other.stat().st_size != ours.stat().st_size:
        return False
    header, position = read_header(ours)
    with other.open("rb") as first, ours.open("rb") as second:
        if first.read(position) != second.read(position):
            return False
        for tensor in header.tensors:
            may_differ = tensor.name in names
            row_size = tensor.size // next(side for side in tensor.shape if side != 1) if may_differ else 1
            for done in range(0, tensor.size, _CHUNK_BYTES):
                count = min(_CHUNK_BYTES, tensor.size - done)
                one, two = (np.frombuffer(file.read(count), np.uint8) for file in (first, second))
                changed = (done + np.flatnonzero(one != two)) // row_size
                if changed.size and not (may_differ and np.isin(changed, rows).all()):
                    return False
    return True


def _rows_of(path: Path, file: BinaryIO, name: str) -> TensorRows:
    header, position = read_header(path)
    if path.stat().st_size < position + sum(tensor.size for tensor in header.tensors):
        raise OptionError(f"{path.name} is cut short. Download it again.")
    place = [tensor.name for tensor in header.tensors].index(name)
    position += sum(tensor.size for tensor in header.tensors[:place])
    tensor = header.tensors[place]
    return TensorRows(file, position, tensor, next(side for side in tensor.shape if side != 1))


def header_bytes(read_range: ReadRange, file_size: int) -> bytes:
    """The start of a file, up to its first tensor. Of a file in another format, only the first few bytes."""
    first = read_range(0, _LENGTH_BYTES)
    length = int.from_bytes(first, "little")
    if not 0 < length <= min(_LONGEST_HEADER, file_size - _LENGTH_BYTES):
        return first
    return first + read_range(_LENGTH_BYTES, length)


def _parse(text: bytes) -> Header:
    entries = json.loads(text)
    metadata = entries.pop(_METADATA, None)
    tensors = []
    position = 0
    for name in sorted(entries, key=lambda name: entries[name]["data_offsets"]):
        entry = entries[name]
        start, end = map(int, entry["data_offsets"])
        if start != position or end < start:
            raise ValueError("The tensors overlap, or leave a gap.")
        tensors.append(Tensor(name, str(entry["dtype"]), tuple(map(int, entry["shape"])), end - start))
        position = end
    return Header(tensors, metadata)
