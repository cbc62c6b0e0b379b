"""Continued BPE training (Purason et al., arXiv 2512.03989): learn new merges on top of the base's own cuts.

The corpus is cut by the base, and then merged as in plain BPE, with the base's tokens as the symbols. If the base cuts
` tamurt` as ` tam|urt`, and that is the commonest pair, the first new merge makes ` tamurt`. New merges rank after all
the old ones, so in a BPE no text gets longer. A Unigram or a WordPiece has no merges, and gets only
the tokens that they make.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice

import regex

from ...corpora.corpus import batches
from ...tokenizer.engine import Engine
from ..partition import Partition
from ..request import Request
from ..words import trainable
from .extending import Extending, GrowingBase, Proposal, learn_over_tokens, missing_symbols, stand_in

_MIN_FREQUENCY = 2
_BARRIER = " "
"""It stands where no merge may cross."""
_LONGEST_RUN = 64
_LETTER = regex.compile(r"[\p{L}\p{M}\u200c\u200d]")
_LETTER_OR_JOINER = regex.compile(rf"{_LETTER.pattern}|[-'’]")  # As in Kabyle yewwi-d and Oromo ta'e.
_WHY_SHORT = (
    "The corpus is too small, or the base cuts this language's words up before merging (as GPT-2 does at vowel signs),"
)


class ContinuedBPE(Extending):
    label = "continued BPE"
    choice = "Continued BPE (recommended)"

    @staticmethod
    def find_tokens(request: Request, base: GrowingBase, corpus: Partition) -> Proposal:
        # A character that the base spells as fallback bytes must be a token before it can merge.
        frequent = [character for character, count in base.characters.most_common() if count >= _MIN_FREQUENCY]
        characters = missing_symbols(base.engine, frequent)
        base = base.plus(characters)

        runs = Counter(_runs(base.engine, corpus.training_documents()))
        wanted = max(request.add)
        spare = wanted + 1000  # Some merges make no new token.
        merged = learn_over_tokens(base.editable, runs, len(set("".join(runs))) + wanted + spare, _MIN_FREQUENCY)
        return Proposal([*characters, *islice(merged, wanted)], _WHY_SHORT)


def _runs(base: Engine, documents: Iterable[str]) -> Iterator[str]:
    """Each run of base tokens that merges may join, as stand-ins. No run crosses a cut of the pre-tokenizer."""
    spell = cache(partial(_between_barriers, base))
    for batch in batches(trainable(documents, [])):
        for encoding in base.encode(batch, offsets=True):
            written = []
            previous_word = None
            for word, id_ in zip(encoding.word_ids, encoding.ids, strict=True):
                if word != previous_word:
                    written.append(_BARRIER)
                written.append(spell(id_))
                previous_word = word
            for run in "".join(written).split():
                for start in range(0, len(run), _LONGEST_RUN):
                    yield run[start : start + _LONGEST_RUN]


def _between_barriers(base: Engine, id_: int) -> str:
    """The token's stand-in, with a barrier on each side where it may not merge."""
    if id_ in base.added or id_ == base.unknown_id or base.spelling.is_fallback_byte(base.raw(id_)):
        return _BARRIER
    symbol = stand_in(id_)
    if base.spelling.byte_level:
        return symbol
    # SentencePiece-style tokenizers may not split at all. As in their training, only words grow.
    text = base.bytes_of(id_).decode()
    allowed = _LETTER if base.model_type == "BPE" else _LETTER_OR_JOINER
    if not all(map(allowed.match, text.removeprefix(" "))):
        return _BARRIER + symbol + _BARRIER
    if text.startswith(" "):
        return _BARRIER + symbol
    return symbol
