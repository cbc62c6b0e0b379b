"""The counts of a text itself, which no tokenizer changes."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..corpora.scripts import count_words, written_with_spaces


@dataclass(frozen=True)
class Profile:
    characters: NDArray[np.int64]
    """For each unit; 0 where the unit is missing."""
    words: NDArray[np.int64] | None
    """For each unit. None for a language that is written without spaces."""
    bytes: int
    non_space_characters: int
    is_nfc: bool
    digest: str


def profile(units: Sequence[str]) -> Profile:
    counts = np.array([count_words(unit) for unit in units], dtype=np.int64).reshape(-1, 2)
    text = "\n".join(units)
    data = text.encode(errors="replace")
    return Profile(
        characters=np.array([len(unit) for unit in units], dtype=np.int64),
        words=counts[:, 0] if written_with_spaces(text) else None,
        bytes=len(data) - max(len(units) - 1, 0),
        non_space_characters=int(counts[:, 1].sum()),
        is_nfc=unicodedata.is_normalized("NFC", text),
        digest=hashlib.sha256(data).hexdigest(),
    )
