"""The counts of a text itself, which no tokenizer changes."""

import hashlib
import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import batches
from ..corpora.scripts import sample_of, written_with_spaces

_BATCH_CHARACTERS = 2_000_000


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
    """Of the units joined by line ends."""


def profile(units: Iterable[str]) -> Profile:
    characters, words, samples = array("q"), array("q"), list[str]()
    digest, size, non_space, is_nfc = hashlib.sha256(), 0, 0, True
    for batch in batches(units, _BATCH_CHARACTERS):
        text = "\n".join(batch)
        data = text.encode(errors="replace")
        digest.update(b"\n" + data if samples else data)
        size += len(data) - len(batch) + 1
        samples.append(sample_of(text))
        is_nfc = is_nfc and unicodedata.is_normalized("NFC", text)
        characters.extend(map(len, batch))
        for own in map(str.split, batch):
            words.append(len(own))
            non_space += len("".join(own))
    return Profile(
        characters=np.array(characters),
        words=np.array(words) if written_with_spaces("".join(samples)) else None,
        bytes=size,
        non_space_characters=non_space,
        is_nfc=is_nfc,
        digest=digest.hexdigest(),
    )
