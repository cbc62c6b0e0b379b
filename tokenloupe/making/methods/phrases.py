"""BPE whose last tokens may span words, after SuperBPE (Liu et al., arXiv 2503.13423).

Most merges are learned within words, as usual. The text is then cut into phrases, and merging goes on over the
tokens that those merges leave.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from tokenizers import models

from ...errors import OptionError
from ...tokenizer.engine import byte_level_spelling
from ..merging import GAP, Merger, by_position
from ..partition import Partition
from ..recipe import Recipe
from ..training_request import Candidate, TrainingRequest
from ..words import digraph_merges
from .bpe import (
    UNIT,
    Learned,
    WeightedWords,
    bpe_candidate,
    check_bpe_sizes,
    count_parts,
    count_words,
    learn_plainly,
    learn_with,
    mixture_evidence,
    weighted_words,
    whole_weights,
)

_SHARE_WITHIN_WORDS = 0.8
# Phrases seldom repeat, so unlike words they take as much memory as the text that they come from.
_MOST_PHRASE_CHARACTERS = 20_000_000
_UNGUARDED = (
    "`guard_phrases` is off, as in every recipe of version 1, so a repeated line, a name or an address of the corpus "
    "can become one token. Switch it on before you share this tokenizer."
)


def check(request: TrainingRequest) -> None:
    if request.recipe.style != "byte_level":
        raise OptionError("Tokens can span words only where `style` is bytes: Metaspace splits at every space.")
    check_bpe_sizes(request)


def train(request: TrainingRequest, parts: Partition) -> Iterator[Candidate]:
    recipe = request.recipe
    by_words = recipe.with_options({"method": "bpe"})
    within_words = learn_plainly(by_words, parts, weighted_words(by_words, parts), max(request.sizes))
    sample = parts.thinned(_MOST_PHRASE_CHARACTERS)
    if recipe.guard_phrases:
        phrases = _distinct_phrases(recipe, sample)
        # Merging what occurs once would spell out the corpus's own sentences, as soon as the vocabulary has room.
        recipe = recipe.with_options({"min_frequency": max(recipe.min_frequency, 2)})
        notes = []
    else:
        phrases = weighted_words(recipe, sample)
        notes = [_UNGUARDED]
    for size in request.sizes:
        start = _start_of(within_words, recipe, size)
        learned = _continued(start, phrases.counts, size, recipe.min_frequency * phrases.unit)
        yield bpe_candidate(recipe, learned, size, notes, phrases.evidence)


def _distinct_phrases(recipe: Recipe, corpus: Partition) -> WeightedWords:
    """Each phrase once, whatever its case, so that a signature or a footer counts no more than any other line.

    Phrases end at numbers, so this also covers lines that differ only in a date or a page number.
    """
    if recipe.weighs_texts:
        parts = count_parts(recipe, corpus, recipe.temperature or 1)
        weighed = list(zip([part.words for part in parts], whole_weights(parts), strict=True))
        distinct = WeightedWords(Counter(), UNIT, (mixture_evidence(parts),))
    else:
        weighed = [(count_words(recipe, corpus.training_documents()), 1)]
        distinct = WeightedWords(Counter())
    seen = set()
    for phrases, weight in weighed:
        for phrase in phrases:
            folded = phrase.strip().casefold()
            if folded not in seen:
                seen.add(folded)
                distinct.counts[phrase] = weight
    return distinct


def _start_of(learned: Learned, recipe: Recipe, size: int) -> Learned:
    room = size - len(learned.symbols) - len(recipe.special_tokens)
    merge_count = max(int(_SHARE_WITHIN_WORDS * room), len(digraph_merges(recipe)))
    return Learned(learned.symbols, learned.merges[:merge_count])


def _continued(start: Learned, phrases: Counter[str], size: int, min_frequency: int) -> Learned:
    tokens = list(dict.fromkeys([*start.symbols, *map("".join, start.merges)]))
    model = models.BPE({token: id_ for id_, token in enumerate(tokens, GAP + 1)}, start.merges)
    ids = [GAP]
    for phrase in phrases:
        ids += [token.id for token in model.tokenize(byte_level_spelling(phrase.encode()))]
        ids.append(GAP)
    symbols = np.array(ids, np.int32)
    del ids
    merger = Merger(symbols, by_position(symbols, np.fromiter(phrases.values(), np.int64)), len(tokens))
    across_words = learn_with(merger, tokens, size, min_frequency)
    return Learned(start.symbols, [*start.merges, *across_words.merges])
