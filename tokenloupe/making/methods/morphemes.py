"""BPE that follows morphemes: a pair gains from its places inside a morpheme, and loses from those across two.

A tagger learns from a few cut words the chance p that a morpheme ends at each gap between letters. Then

    weight of a gap = the word's count + 2.5 × the mean count × (0.3 − p)

and a pair counts the weights of the gaps that it would close. Say that `cats` occurs 3 times, and the mean count is 4.
The gap in `c|a` has p = 0 and weighs 3 + 3 = 6. The gap in `t|s` has p = 1 and weighs 3 − 7 = −4.

The words are merged whole, as the finished tokenizer will merge them. Were they cut up first, a pair that is common
inside morphemes would be learned however often it also joins two.
"""

import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from ...errors import OptionError
from ...linguistics.gold import Gold, GoldWord
from ...linguistics.morphemes import MorphemeScore, WordCuts, cut_words, score_cuts
from ...progress import report
from ...tokenizer.handle import from_definition, unload
from ..gold_scores import FOLDS, curve_evidence, folds, gold_to_learn_from, gold_to_score_on
from ..merging import Counts, Ids, Merger, by_position
from ..partition import Partition
from ..pinning import Pins
from ..recipe import Recipe
from ..request import Candidate, Request
from ..words import count_words, digraph_merges
from .base import Method, starting_symbols
from .bpe import UNIT, Learned, bpe_candidate, build, join_words, learn_with, number_symbols, weighted_words

_MORPHEME_WEIGHT = 2.5
"""How much a right cut counts against a saved token. More gives a higher F1, and more tokens."""
_CUT_FROM_CHANCE = 0.3
"""F1 gains from a cut whose chance of being right is above half of F1."""
# Tagging is the slow step, and the rarest words of a large corpus change few merges, so only the commonest are kept.
_FEWEST_WORDS_KEPT = 100_000
_FEWEST_WORDS_IN_FOLDS = 20_000
_CURVE_DIVISORS = (4, 2, 1)
"""The learning curve has a point for a quarter, a half and all of the gold."""

_CONTEXT_LETTERS = 5
_CRF_SETTINGS = {"c2": 0.3, "max_iterations": 100}
_CUT = "cut"
_JOINED = "joined"


class MorphemeBPE(Method):
    label = "morpheme-following BPE"

    def __init__(self, request: Request) -> None:
        if request.gold is None and request.corrections is None:
            raise OptionError(
                "To follow morphemes, bring some words cut into their parts as `--gold`: one a line, as in "
                "yewwi|-t|-id. A few hundred are enough."
            )
        super().__init__(request)

    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        recipe = self.recipe
        sizes = self.request.sizes
        words = weighted_words(recipe, corpus)
        alphabet = starting_symbols(recipe, corpus.texts) + sorted(set("".join(words.counts)))
        # Gold from the corpus's own tier has the held-out text's words, which must stay unseen.
        held_out = () if recipe.hold_back_gold else corpus.held_out_documents()
        held_out_words = set(map(_bare, count_words(recipe, held_out)))
        pins = self.pins(corpus)
        corrections = self.request.corrections
        corrected = corrections.words if corrections else ()

        def learner(fewest_words: int) -> _Learner:
            common_words = Counter(dict(words.counts.most_common(max(4 * max(sizes), fewest_words))))
            return _Learner(recipe, common_words, words.unit, held_out_words, alphabet, max(sizes), corrected, pins)

        gold = gold_to_learn_from(self.request.gold, recipe, corrections)
        report(f"Learning from {len(gold) + len(corrected):,} cut words")
        learned = learner(_FEWEST_WORDS_KEPT).learn(gold)
        candidates = [bpe_candidate(recipe, learned, size, pins, evidence=words.evidence) for size in sizes]
        scored = gold_to_score_on(self.request.gold, recipe, corrections)
        if scored is None:
            yield from candidates
            return
        curves = self._cross_validate(scored, learner(_FEWEST_WORDS_IN_FOLDS))
        for candidate, curve in zip(candidates, curves, strict=True):
            evidence = (*candidate.evidence, curve_evidence(curve))
            yield replace(candidate, evidence=evidence, cross_validated=curve[max(curve)])

    def _cross_validate(self, gold: Gold, learner: "_Learner") -> list[dict[int, MorphemeScore]]:
        """Each size's score on all of `gold`, by the number of words that each fold learned from."""
        cuts: dict[int, dict[int, list[WordCuts]]] = {size: defaultdict(list) for size in self.request.sizes}
        for number, (learned_from, held_out) in enumerate(folds(gold.words), 1):
            report(f"Cross-validating, {number} of {FOLDS}")
            for gold_count in filter(None, (len(learned_from) // divisor for divisor in _CURVE_DIVISORS)):
                learned = learner.learn(learned_from[:gold_count])
                for size, curve in cuts.items():
                    definition = build(self.recipe, learned, size, learner.pins).definition
                    tokenizer = from_definition("fold", definition, "tokenizer.json")
                    curve[gold_count] += cut_words(tokenizer, replace(gold, words=tuple(held_out)))
                    unload(tokenizer)
        return [{count: score_cuts("fold", gold, words) for count, words in curve.items()} for curve in cuts.values()]


@dataclass(frozen=True)
class _Learner:
    """All that a run needs but the gold, which differs from fold to fold."""

    recipe: Recipe
    words: Counter[str]
    unit: int
    held_out_words: Container[str]
    alphabet: Sequence[str]
    size: int
    corrected: Sequence[GoldWord]
    pins: Pins

    def learn(self, gold: Sequence[GoldWord]) -> Learned:
        recipe = self.recipe
        gold = [_normalised(gold_word, recipe) for gold_word in (*gold, *self.corrected)]
        words = self.words.copy()
        for word in count_words(recipe, [f" {gold_word.word}" for gold_word in gold]):
            if word in words or _bare(word) not in self.held_out_words:
                words[word] += self.unit
        as_bytes = recipe.style == "byte_level"
        symbols, ids = number_symbols(join_words(words), self.alphabet, as_bytes=as_bytes)

        tagger = BoundaryTagger(gold)
        gains: list[float] = []
        corrected_cuts: list[int] = []
        for word in words:
            *before_cuts, _ = self.pins.pieces_of(word)
            widths = (len(piece.encode() if as_bytes else piece) for piece in before_cuts)
            corrected_cuts += (len(gains) + 1 + width for width in accumulate(widths))
            gains += _gains_of_joining(word, tagger, as_bytes)
        counts = by_position(ids, np.fromiter(words.values(), np.int64)) / self.unit
        # Each word has the same say on morphemes, however frequent it is, while saved tokens count by frequency.
        weights = counts + _MORPHEME_WEIGHT * counts.mean() * np.array(gains)
        weights[corrected_cuts] -= counts[corrected_cuts]  # No merge can save a token there.
        merger = _GapMerger(ids, np.rint(np.append(weights, 0) * UNIT).astype(np.int64), len(symbols))
        learned = learn_with(merger, symbols, self.size, recipe.min_frequency * UNIT, digraph_merges(recipe))
        return replace(learned, uses=())  # They are weights, which say nothing of how rare a token is.


class _GapMerger(Merger):
    """A pair weighs what the gap between its two tokens does, which may be less than nothing."""

    def _weights_of(self, starts: Ids) -> Counts:
        right_starts: Ids = starts + self._widths[self._symbols[starts]]
        return self._weight_at[right_starts]


class BoundaryTagger:
    """A conditional random field over the letters on each side of a gap, which says where morphemes end."""

    def __init__(self, gold: Sequence[GoldWord]) -> None:
        import pycrfsuite

        self._known: dict[str, list[float]] = {}
        trainer = pycrfsuite.Trainer(params=_CRF_SETTINGS, verbose=False)
        for gold_word in gold:
            word = _lower_case(gold_word.word)
            is_cut = [position in gold_word.cuts for position in range(1, len(word))]
            self._known[word] = list(map(float, is_cut))
            if is_cut:
                trainer.append(_features(word), [_CUT if cut else _JOINED for cut in is_cut])
        self._has_seen_a_cut = any(gold_word.cuts for gold_word in gold)
        if not self._has_seen_a_cut:
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "boundaries"
            trainer.train(str(path))
            self._model = path.read_bytes()  # The tagger reads from these bytes for as long as it lives.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)

    def boundary_chances(self, word: str) -> list[float]:
        """For each gap between two characters of `word`, the chance that a morpheme ends there."""
        word = _lower_case(word)
        gaps = range(len(word) - 1)
        if word in self._known:
            return self._known[word]
        if not gaps or not self._has_seen_a_cut:
            return [0.0] * len(gaps)
        self._tagger.set(_features(word))
        return [self._tagger.marginal(_CUT, gap) for gap in gaps]


def _features(word: str) -> list[list[str]]:
    """In `cats`, the last gap has `t|`, `at|`, `cat|`, `^cat|`, `|s`, `|s$` and `t|s`."""
    marked = f"^{word}$"
    gaps = []
    for position in range(2, len(word) + 1):
        features = ["any", f"{marked[position - 1]}|{marked[position]}"]
        for start in range(max(position - _CONTEXT_LETTERS, 0), position):
            features.append(f"{marked[start:position]}|")
        for end in range(position, min(position + _CONTEXT_LETTERS, len(marked))):
            features.append(f"|{marked[position : end + 1]}")
        gaps.append(features)
    return gaps


def _gains_of_joining(word: str, tagger: BoundaryTagger, as_bytes: bool) -> list[float]:
    """For the gap before `word` and each of its symbols: what F1 gains if that is joined to the symbol before."""
    letters = word.lstrip(" ▁")
    gains = [0.0] * len(word)
    if any(map(str.isalpha, letters)):
        first_gap = len(word) - len(letters) + 1
        gains[first_gap:] = [_CUT_FROM_CHANCE - chance for chance in tagger.boundary_chances(letters)]
    if not as_bytes:
        return [0.0, *gains]
    by_byte = [0.0]
    for character, gain in zip(word, gains, strict=True):
        by_byte.append(gain)
        by_byte += [_CUT_FROM_CHANCE] * (len(character.encode()) - 1)  # No morpheme ends inside a character.
    return by_byte


def _normalised(gold_word: GoldWord, recipe: Recipe) -> GoldWord:
    """Each morpheme is normalised apart, so that the cuts move with the letters."""
    if recipe.unicode_form == "none":
        return gold_word
    word = ""
    cuts = set()
    for start, end in pairwise([0, *sorted(gold_word.cuts), len(gold_word.word)]):
        cuts.add(len(word))
        word += unicodedata.normalize(recipe.unicode_form, gold_word.word[start:end])
    return GoldWord(word, frozenset(cuts - {0}))


def _bare(word: str) -> str:
    return word.lstrip(" ▁").casefold()


def _lower_case(word: str) -> str:
    """The result has the same length as `word`, although `İ` lowers to two characters."""
    return "".join(character.lower()[0] for character in word)
