"""BPE whose last tokens may span words, after SuperBPE (Liu et al., arXiv 2503.13423).

    merges within words = 0.8 × (size − symbols − special tokens)

The text is then cut into phrases, and merging goes on over the tokens that those merges leave. A vocabulary of 1,257
has 256 bytes, one special token and 1,000 merges. The first 800 make tokens such as ` of` and ` the`, and the last 200
may make ` of the`.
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
from ..request import Candidate, Evidence, Request
from ..words import count_words, digraph_merges
from .base import Method
from .bpe import (
    UNIT,
    Learned,
    WeightedWords,
    bpe_candidate,
    count_parts,
    learn_plainly,
    learn_with,
    mixture_evidence,
    weighted_words,
)

_SHARE_WITHIN_WORDS = 0.8
# Phrases seldom repeat, so unlike words they take as much memory as the text that they come from.
PHRASE_SHARE = "phrase_share"
"""The key of stats.json for the share of the documents that phrases were learned from, if that was not all."""

_MOST_PHRASE_CHARACTERS = 20_000_000
_UNGUARDED = (
    "`guard_phrases` is off, as in every recipe of version 1, so a repeated line, a name or an address of the corpus "
    "can become one token. Switch it on before you share this tokenizer."
)


class PhraseBPE(Method):
    label = "phrase-spanning BPE"

    def __init__(self, request: Request) -> None:
        if request.recipe.style != "byte_level":
            raise OptionError("Tokens can span words only where `style` is bytes: Metaspace splits at every space.")
        super().__init__(request)

    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        recipe = self.recipe
        pins = self.pins(corpus)
        word_recipe = recipe.with_options({"method": "bpe"})
        words = weighted_words(word_recipe, corpus)
        pins.cut_up(words.counts)
        within_words = learn_plainly(word_recipe, corpus, max(self.request.sizes), words)
        sample = corpus.thinned(_MOST_PHRASE_CHARACTERS)
        if recipe.guard_phrases:
            phrases = _distinct_phrases(recipe, sample)
            # Merging what occurs once would spell out the corpus's own sentences, as soon as the vocabulary has room.
            recipe = recipe.with_options({"min_frequency": max(recipe.min_frequency, 2)})
            notes = []
        else:
            phrases = weighted_words(recipe, sample)
            notes = [_UNGUARDED]
        pins.cut_up(phrases.counts)
        taken, whole = (sum(int(mask.sum()) for mask in parts.training) for parts in (sample, corpus))
        evidence = [*phrases.evidence, *([Evidence(PHRASE_SHARE, taken / whole, "", None)] if taken < whole else [])]
        for size in self.request.sizes:
            learned = _across_words(recipe, within_words, phrases, size)
            yield bpe_candidate(recipe, learned, size, pins, notes, evidence)


def _distinct_phrases(recipe: Recipe, corpus: Partition) -> WeightedWords:
    """Count each phrase once, whatever its case, so that a signature or a footer counts no more than any other line.

    Phrases end at numbers, so this also covers lines that differ only in a date or a page number.
    """
    if recipe.weighs_texts:
        parts = count_parts(recipe, corpus, recipe.temperature or 1)
        weighed = [(part.words, part.weight) for part in parts]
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


def _across_words(recipe: Recipe, within_words: Learned, phrases: WeightedWords, size: int) -> Learned:
    """Cut the phrases by the first merges of `within_words`, and go on merging from there."""
    room = size - len(within_words.symbols) - len(recipe.special_tokens)
    merges = within_words.merges[: max(int(_SHARE_WITHIN_WORDS * room), len(digraph_merges(recipe)))]
    tokens = list(dict.fromkeys([*within_words.symbols, *map("".join, merges)]))
    model = models.BPE({token: id_ for id_, token in enumerate(tokens, GAP + 1)}, merges)
    ids = [GAP]
    for phrase in phrases.counts:
        ids += [token.id for token in model.tokenize(byte_level_spelling(phrase.encode()))]
        ids.append(GAP)
    symbols = np.array(ids, np.int32)
    del ids
    merger = Merger(symbols, by_position(symbols, np.fromiter(phrases.counts.values(), np.int64)), len(tokens))
    further = learn_with(merger, tokens, size, recipe.min_frequency * phrases.unit)
    return Learned(within_words.symbols, [*merges, *further.merges])
