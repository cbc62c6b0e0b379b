"""Count a whole corpus under a byte-level BPE with the fastokens library, which is many times as fast as the `Engine`.

It is used only for the pipelines on which `tests/tokenizer/test_bulk.py` shows that it changes no id.
"""

import os
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from operator import attrgetter

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ..errors import TokenizerError
from ..text.characters import encodable
from .engine import Engine, failing_as
from .handle import Tokenizer, engine_of
from .shortcuts import first_pre_tokenizer, is_plain_byte_level, step_types

# Loading fastokens costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 30
# The Mongolian vowel separator is whitespace to the regex engine of fastokens, and not to that of `tokenizers`.
_VOWEL_SEPARATOR = "\u180e"


class BulkEncoder:
    """A byte-level BPE, run by fastokens. `bulk_encoder` makes one where that is safe and worth its loading."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        # Counting has threads of its own. Beside them, those of fastokens spend a third more CPU in waiting for work.
        os.environ.setdefault("FASTOKENS_BPE_THREADS", "1")
        import fastokens

        engine = engine_of(tokenizer)
        with failing_as(f"{tokenizer.label} cannot be loaded for counting"):
            # The engine holds it without padding, truncation, dropout or a post-processor.
            self._backend = fastokens.Tokenizer.from_json_str(engine.backend.to_str())
        # Only `tokenizers` knows the rules of added tokens. Their first characters are enough to find them.
        self._declined_marks = {token.content[:3] for token in engine.added.values()}
        self._declined_marks.add(_VOWEL_SEPARATOR)

    def declines(self, texts: Sequence[str]) -> list[bool]:
        """For each text, whether fastokens might get it wrong, so that it must go to the `Engine`."""
        joined = "\0".join(texts)
        present = [mark for mark in self._declined_marks if mark in joined]
        if not present:
            return [False] * len(texts)
        return [any(mark in text for mark in present) for text in texts]

    def encode(self, texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the ids in a row, and how many each text has."""
        with failing_as("The tokenizer failed on this text"):
            try:
                ids, offsets = self._backend.encode_batch_flat(texts)
            except UnicodeEncodeError:
                ids, offsets = self._backend.encode_batch_flat([encodable(text) for text in texts])
        lengths = np.diff(np.frombuffer(offsets, "<i8"))
        return np.frombuffer(ids, "<u4"), lengths


def bulk_encoder(tokenizer: Tokenizer, characters: int) -> BulkEncoder | None:
    """An encoder for so many `characters`. None if it would be slower, might disagree, or is not installed."""
    if characters < _CHARACTERS_PER_TOKEN * engine_of(tokenizer).size:
        return None
    return _load_bulk_encoder(tokenizer)


def suits_fastokens(engine: Engine) -> bool:
    """Whether fastokens gives the same ids as `tokenizers`."""
    if not is_plain_byte_level(engine) or engine.unknown_id is not None:
        return False
    if first_pre_tokenizer(engine)["type"] == "Metaspace":
        return False
    if not step_types(engine, "normalizer") <= {"NFC"}:
        return False
    # Such a token is looked for in the normalised text, where the caller cannot see it coming.
    has_normalised_token = any(token.normalized for token in engine.added.values())
    return not (engine.backend.normalizer and has_normalised_token)


@cached(LRUCache(1), key=attrgetter("fingerprint"), condition=threading.Condition())
def _load_bulk_encoder(tokenizer: Tokenizer) -> BulkEncoder | None:
    if not find_spec("fastokens"):  # It has no wheel for some platforms, such as Windows on ARM.
        return None
    try:
        if not suits_fastokens(engine_of(tokenizer)):
            return None
        return BulkEncoder(tokenizer)
    except TokenizerError:  # It refuses some vocabularies that `tokenizers` takes.
        return None
