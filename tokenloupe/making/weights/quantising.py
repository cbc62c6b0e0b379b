"""Rows of numbers as a GGUF stores them. Each row is whole blocks, so one can be added without touching another.

The `gguf` package reads every type, but writes none of the K types, in which most files keep their embedding. The
three common ones are written here. Their blocks have 256 numbers, in groups that each have a small whole scale:

    Q4_K, Q5_K   8 groups of 32    number = d · scale · q − dmin · minimum    q has 4 or 5 bits
    Q6_K         16 groups of 16   number = d · scale · (q − 32)              q has 6 bits

The layouts are those of `ggml-common.h` in https://github.com/ggml-org/llama.cpp. A group's scale is set by its range.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray

Numbers = NDArray[np.float32]
_Bytes = NDArray[np.integer[Any]]
_BLOCK = 256


def row_bytes(kind: Type, width: int) -> int:
    numbers, size = gguf.GGML_QUANT_SIZES[kind]
    return width // numbers * size


def numbers_of(data: bytes, kind: Type, width: int) -> Numbers:
    rows = np.frombuffer(data, np.uint8).reshape(-1, row_bytes(kind, width))
    return gguf.quants.dequantize(rows, kind).astype(np.float32)


def stored(rows: Numbers, kind: Type) -> bytes:
    if kind in _K_TYPES:
        return _K_TYPES[kind](rows.reshape(-1, _BLOCK)).tobytes()
    return gguf.quants.quantize(rows, kind).tobytes()


def can_read(kind: Type) -> bool:
    return _is_implemented(lambda: numbers_of(bytes(row_bytes(kind, _BLOCK)), kind, _BLOCK))


def can_write(kind: Type) -> bool:
    return _is_implemented(lambda: stored(np.ones((1, _BLOCK), np.float32), kind))


def _is_implemented(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except NotImplementedError:
        return False
    return True


def _with_minimum(bits: int, blocks: Numbers) -> _Bytes:
    count = len(blocks)
    groups = blocks.reshape(count, 8, 32)
    highest = 2**bits - 1
    depths = -groups.min(axis=2).clip(max=0)
    dmin, minimums = _as_multiples(depths, 63)
    raised = groups + (dmin * minimums.astype(np.float32))[..., None]
    d, scales = _as_multiples(raised.max(axis=2).clip(min=0) / np.float32(highest), 63)
    q = _steps(raised, (d * scales.astype(np.float32))[..., None], 0, highest).astype(np.uint8)

    # The last four scales and minimums lend their two high bits to the bytes of the first four.
    parts: list[_Bytes] = [d.view(np.uint8), dmin.view(np.uint8)]
    parts += [six_bits[:, :4] | six_bits[:, 4:] >> 4 << 6 for six_bits in (scales, minimums)]
    parts.append(scales[:, 4:] & 15 | minimums[:, 4:] << 4)
    if bits == 5:
        parts.append(_packed((q >> 4).reshape(count, 1, 8, 32)))
    parts.append(_packed((q & 15).reshape(count, 4, 2, 32)))
    return np.hstack(parts).astype(np.uint8)


def _q6_k(blocks: Numbers) -> _Bytes:
    count = len(blocks)
    groups = blocks.reshape(count, 16, 16)
    d, scales = _as_multiples(np.abs(groups).max(axis=2) / np.float32(31), 127)
    q = (_steps(groups, (d * scales.astype(np.float32))[..., None], -32, 31) + 32).astype(np.uint8)
    low = _packed((q & 15).reshape(count, 2, 2, 64))
    high = _packed((q >> 4).reshape(count, 2, 4, 32))
    return np.hstack([low, high, scales, d.view(np.uint8)])


def _as_multiples(values: Numbers, most: int) -> tuple[NDArray[np.float16], _Bytes]:
    """For each block a unit, and each of its `values` as a whole number of those."""
    exact = values.max(axis=1, keepdims=True) / most
    unit = exact.astype(np.float16)
    unit = np.where(unit < exact, np.nextafter(unit, np.float16("inf")), unit)  # Rounding down would clip the largest.
    return unit, _steps(values, unit.astype(np.float32), 0, most).astype(np.uint8)


def _steps(values: Numbers, step: NDArray[np.floating[Any]], lowest: int, highest: int) -> Numbers:
    steps: Numbers = np.divide(values, step, out=np.zeros_like(values), where=step != 0)
    return steps.round().clip(lowest, highest)


def _packed(fields: _Bytes) -> _Bytes:
    """The values along the third of four axes share a byte, the first in its lowest bits."""
    shifts = np.arange(0, 8, 8 // fields.shape[2], dtype=np.uint8)[:, None]
    packed: _Bytes = np.bitwise_or.reduce(fields << shifts, axis=2)
    return packed.reshape(len(fields), -1)


_K_TYPES: dict[Type, Callable[[Numbers], _Bytes]] = {
    Type.Q4_K: partial(_with_minimum, 4),
    Type.Q5_K: partial(_with_minimum, 5),
    Type.Q6_K: _q6_k,
}
