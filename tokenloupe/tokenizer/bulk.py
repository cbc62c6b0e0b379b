"""Ids for a great deal of text, from fastokens where that is known to agree with `tokenizers`."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..errors import TokenizerError
from .engine import encodable, failing_as
from .shortcuts import suits_fastokens
from .tokenizer import Tokenizer, engine_of

# Loading fastokens costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 30
# The Mongolian vowel separator is whitespace to its regex engine, and not to that of `tokenizers`.
_DISPUTED = "\u180e"


class BulkEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        import fastokens

        engine = engine_of(tokenizer)
        with failing_as(f"{tokenizer.label} cannot be loaded for counting"):
            # As the engine holds it: without padding, truncation, dropout or a post-processor.
            self._backend = fastokens.Tokenizer.from_json_str(engine.backend.to_str())
        # Added tokens' rules are the slow engine's business. Their first characters are enough to find them.
        starts = {token.content[:3] for token in engine.added.values()} | {_DISPUTED}
        self._for_the_slow_engine = re.compile("|".join(map(re.escape, sorted(starts))))

    def declines(self, texts: Sequence[str]) -> list[bool]:
        if not self._for_the_slow_engine.search("\0".join(texts)):
            return [False] * len(texts)
        return [self._for_the_slow_engine.search(text) is not None for text in texts]

    def encode(self, texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the ids in a row, and how many each text has."""
        with failing_as("The tokenizer failed on this text"):
            ids, offsets = self._backend.encode_batch_flat([encodable(text) for text in texts])
        return np.frombuffer(ids, "<u4"), np.diff(np.frombuffer(offsets, "<i8"))


def bulk_encoder(tokenizer: Tokenizer, characters: int) -> BulkEncoder | None:
    """None where it would be slower for so many characters, or is not known to agree."""
    return _loaded(tokenizer) if characters >= _CHARACTERS_PER_TOKEN * engine_of(tokenizer).size else None


@lru_cache(maxsize=1)
def _loaded(tokenizer: Tokenizer) -> BulkEncoder | None:
    try:
        return BulkEncoder(tokenizer) if suits_fastokens(engine_of(tokenizer)) else None
    except TokenizerError:  # It refuses some vocabularies that `tokenizers` takes.
        return None
