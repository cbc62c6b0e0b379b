"""Fair training: BPE that learns from all the text, and in which the dearest language counts for most.

The aim is that of parity-aware BPE (Foroutan et al., arXiv 2508.04796), which picks a language for each merge. Here
the languages are weighed again after each round of merges, so a round is as quick as in plain BPE, and a pair that
helps several dear languages counts for all of them.

    a language's weight = its own weight × (its cost ÷ the dearest language's cost) ^ firmness

If Amharic costs 1,000 tokens and English 990, at a firmness of 1,000 English keeps next to none of its weight. So the
next round's merges are Amharic's, until the two change places.

A language's cost is its tokens on a parallel text, the guide. Without one, it is the language's tokens per character
on unseen text, times its usual length. Tokens per character on the training text will not do, since a language with
little text looks far cheaper there than it is. So trial runs, each with a part of the text held out, measure that gap
at every round, and the last run learns from all the text and corrects for it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...bootstrap import Floats
from ...corpora.corpus import bundled_corpus
from ...text.languages import Language, find_language
from ..fairness import (
    Lengths,
    ParallelText,
    check_several,
    count_characters,
    given_guide,
    language_lengths,
    languages_of,
    lines_in_common,
    own_guide,
)
from ..merging import GAP, NO_PAIR, Counts, Ids, Merger, by_position
from ..partition import Partition
from ..recipe import Recipe
from ..request import Candidate, Request
from ..words import count_words, digraph_merges
from .base import Method, starting_symbols
from .bpe import (
    UNIT,
    CountedPart,
    Learned,
    bpe_candidate,
    count_parts,
    join_words,
    learn_with,
    mixture_evidence,
    number_symbols,
)

# A language that is 1% cheaper than the dearest has next to no say when steering is firm, and 97% when it is gentle.
_FIRM = 1000
_GENTLE = 3
_LIGHTEST = 1e-4
"""A language keeps this share of its own weight, however cheap it is."""
_SHORTEST_ROUND = 16
_ROUND_SHARE = 0.005
"""A round is this share of the merges so far, so a smaller vocabulary is still the start of a larger one."""

# A trial holds out one fold of each language's lines, or of a sample of them where there are more characters than this.
_FOLDS = 10
_MOST_SAMPLED_CHARACTERS = 1_000_000
# One fold of a small text says little, so a small corpus gets several trials. They learn from this much text in all.
_TRIAL_CHARACTERS = 5_000_000
_LINE_OR_PIECE = re.compile(r".{1,400}(?= |$)|.{1,400}", re.MULTILINE)


class FairBPE(Method):
    label = "language-fair BPE"

    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        recipe = self.recipe
        languages = languages_of(corpus.texts, recipe)
        check_several(languages)
        steering = _steering(self.request, corpus, languages)
        counted = count_parts(recipe, corpus, recipe.temperature or math.inf)
        pins = self.pins(corpus)
        for part in counted:
            pins.cut_up(part.words)
        weights = [part.weight for part in counted]
        learner = _Learner(recipe, weights, starting_symbols(recipe, corpus.texts), max(self.request.sizes))

        if isinstance(steering.by, Lengths):
            scales = _scales_from_trials(learner, corpus, counted, steering.by)
            words = [_Words(part.words, part.words if part.part.is_language else Counter()) for part in counted]
        else:
            scales = np.ones((1, len(counted)))
            words = []
            for part in counted:
                guide = steering.by.lines[part.part.language] if steering.by and part.part.is_language else ()
                words.append(_Words(part.words, count_words(recipe, guide)))
                pins.cut_up(words[-1].guide)
        learned, _ = learner.learn(words, steering.firmness, scales)

        table_notes = ["The languages start from these shares, and their costs move them."] if steering.by else []
        evidence = mixture_evidence(counted, table_notes)
        for size in self.request.sizes:
            yield bpe_candidate(recipe, learned, size, pins, [steering.note], [evidence])


@dataclass(frozen=True)
class _Steering:
    """What tells each language's cost, how closely it is followed, and the note that says so."""

    by: ParallelText | Lengths | None
    firmness: float
    note: str


def _steering(request: Request, corpus: Partition, languages: Sequence[Language]) -> _Steering:
    """The best that there is: a long guide, the corpus itself if it is aligned, or the languages' usual lengths."""
    recipe = request.recipe
    if recipe.temperature:
        return _Steering(None, 0, f"The languages' shares follow the temperature, {recipe.temperature:g}, not a guide.")
    given = given_guide(request.parallel, languages) if request.parallel else None
    if given and not given.is_short:
        lines, _ = given.divided(recipe)
        note = f"New tokens went to the languages that cost most on {lines.line_count:,} lines of {given.name}."
        return _Steering(lines, _FIRM, note)
    if recipe.steering == "declaration":
        return _by_declaration(given, recipe, corpus, languages)

    own_lines = None if given else own_guide(corpus.texts, recipe, request.inputs.choices.aligned)
    if own_lines:
        is_aligned = "is taken to be aligned, by its line counts alone" if own_lines.assumed else "is aligned"
        return _Steering(own_lines, _FIRM, f"The corpus {is_aligned}, so it was its own parallel text.")
    lengths = language_lengths(languages, corpus.texts, given)
    cause = f"The parallel text, {given.name}, is too short to follow" if given else "There was no parallel text"
    note = (
        f"{cause}, so new tokens went to the languages that cost most by their tokens per character on unseen text, "
        f"times {lengths.description}. For closer costs, bring 200 sentences or more, "
        "translated into every language."
    )
    return _Steering(lengths, _FIRM, note)


def _by_declaration(
    short_guide: ParallelText | None, recipe: Recipe, corpus: Partition, languages: Sequence[Language]
) -> _Steering:
    """Steer as a recipe of version 1 did, so that a stored one keeps its merges."""
    advice = "This can be less fair than plain BPE. Set `steering` to lengths to do better."
    equal_shares = "Each language got an equal share"
    if short_guide:
        note = f"{equal_shares}, adjusted a little by its cost on {short_guide.name}, which is too short to follow."
        return _Steering(short_guide.divided(recipe)[0], _GENTLE, f"{note} {advice}")
    own_lines = own_guide(corpus.texts, recipe, insist=True)
    if own_lines:
        note = "The texts have equally many lines, so they were their own parallel text."
        if not own_guide(corpus.texts, recipe, insist=False):
            note += f" Their line lengths say that they are none. {advice}"
        return _Steering(own_lines, _FIRM, note)
    declaration = lines_in_common(bundled_corpus(), languages)
    if declaration and all(find_language(bundled_corpus().languages, language.code) for language in languages):
        note = f"{equal_shares}, adjusted a little by its cost on the bundled Declaration of Human Rights."
        return _Steering(declaration, _GENTLE, f"{note} {advice}")
    return _Steering(None, 0, f"{equal_shares}. {advice}")


@dataclass(frozen=True)
class _Words:
    """The words of one part of the corpus: those to learn from, and those whose tokens are its cost."""

    training: Counter[str]
    guide: Counter[str]


@dataclass(frozen=True)
class _Learner:
    """What the trials and the last run have in common."""

    recipe: Recipe
    weights: list[int]
    alphabet: Sequence[str]
    size: int

    def learn(self, parts: Sequence[_Words], firmness: float, scales: Floats) -> tuple[Learned, Floats]:
        """The merges, and `_SteeredMerger.history`."""
        recipe = self.recipe
        words: list[str] = []
        counts = []
        for number, part in enumerate(parts):
            for word in {**part.training, **part.guide}:
                words.append(word)
                counts.append((number, part.training[word], part.guide[word]))
        table = np.array(counts, np.int64).reshape(-1, 3)

        symbols, ids = number_symbols(join_words(words), self.alphabet, as_bytes=recipe.style == "byte_level")
        del words, counts
        merger = _SteeredMerger(ids, table, len(symbols), self.weights, firmness, scales)
        learned = learn_with(merger, symbols, self.size, recipe.min_frequency * UNIT, digraph_merges(recipe))
        return learned, np.array(merger.history)


class _SteeredMerger(Merger):
    """Merges in rounds, and weighs the languages again before each.

    `words` has a row for each word: the number of its part, its count in the training text and its count in the guide.
    The rows are in the order of the parts.

    A language's cost is its tokens in the guide, times its entry in `scales`. That has a row for each round, and the
    last row holds for all later rounds. A part with no guide, such as code, keeps its own weight.
    """

    def __init__(
        self,
        symbols: Ids,
        words: Counts,
        alphabet_size: int,
        own_weights: list[int],
        firmness: float,
        scales: Floats,
    ) -> None:
        self._own_weights = np.array(own_weights, np.float64)
        self._part_weights = self._own_weights.astype(np.int64)
        self._firmness = firmness
        self._scales = scales
        self._part_at, training_count_at, self._guide_count_at = (by_position(symbols, column) for column in words.T)
        self._round_end = 0
        super().__init__(symbols, training_count_at, alphabet_size)
        self._tokens = self._tokens_at(np.flatnonzero(symbols != GAP))
        self._is_guided = self._tokens[1] > 0
        self.history = [self._tokens]
        """At the start and after each round: every part's tokens in the training text, and those in the guide."""
        # Where a pair of the training text starts. Merging only ever takes from these.
        self._pair_starts = np.flatnonzero(self._pair_at[:-1].astype(bool) & self._weight_at.astype(bool))

    def merge_until(self, total: int, min_frequency: int) -> None:
        while len(self.made) < total:
            if len(self.made) >= self._round_end:
                if self._round_end:
                    self.history.append(self._tokens)
                self._weigh_again()
                self._round_end = len(self.made) + max(int(len(self.made) * _ROUND_SHARE), _SHORTEST_ROUND)
            goal = min(self._round_end, total)
            super().merge_until(goal, min_frequency)
            if len(self.made) < goal:
                return

    def _weigh_again(self) -> None:
        pairs = self._pair_at.take(self._pair_starts)
        is_left = pairs != NO_PAIR
        starts = self._pair_starts = self._pair_starts[is_left]
        part_ends = np.searchsorted(self._part_at.take(starts), range(self._own_weights.size), side="right")
        pairs_by_part = np.diff(part_ends, prepend=0)

        self._part_weights = self._steered_weights(can_gain=pairs_by_part > 0)
        weights = np.repeat(self._part_weights.astype(np.float64), pairs_by_part)
        weights *= self._weight_at.take(starts)
        self._pairs.counts[: self._pairs.size] = np.bincount(pairs[is_left], weights, self._pairs.size)

    def _steered_weights(self, can_gain: NDArray[np.bool_]) -> Counts:
        """A language with nothing left to merge sets no standard for the rest."""
        factors = np.ones(self._own_weights.size)
        steered = self._is_guided & can_gain
        if steered.any():
            scales = self._scales[min(len(self.history), len(self._scales)) - 1]
            costs = (self._tokens[1] * scales)[steered]
            factors[steered] = np.maximum((costs / costs.max()) ** self._firmness, _LIGHTEST)
        weights: Counts = np.rint(self._own_weights * factors / factors.min()).astype(np.int64)
        return weights

    def _weights_of(self, starts: Ids) -> Counts:
        return self._weight_at.take(starts) * self._part_weights.take(self._part_at.take(starts))

    def _record(self, starts: Ids, place_in_batch: NDArray[np.intp], batch_size: int) -> None:
        """`uses` counts plain occurrences here, since a weight holds for only one round."""
        uses = np.bincount(place_in_batch, self._weight_at[starts], batch_size)
        self.uses += uses.astype(np.int64).tolist()
        self._tokens = self._tokens - self._tokens_at(starts)

    def _tokens_at(self, positions: NDArray[np.integer]) -> Floats:
        """How often the tokens at `positions` occur, per part: a row for the training text, and one for the guide."""
        parts = self._part_at[positions]
        counts = (self._weight_at[positions], self._guide_count_at[positions])
        return np.array([np.bincount(parts, count, self._own_weights.size) for count in counts], np.float64)


def _scales_from_trials(
    learner: _Learner, corpus: Partition, counted: Sequence[CountedPart], lengths: Lengths
) -> Floats:
    """By round and part: the factor from a language's tokens in all its training text to its cost on unseen text."""
    recipe = learner.recipe
    samples = [_sampled_lines(corpus, part, recipe.seed) for part in counted]
    ratios = np.array([lengths.ratios.get(part.part.language, 0) for part in counted])
    corpus_characters = sum(part.characters for part in counted)
    trial_count = min(max(_TRIAL_CHARACTERS // max(corpus_characters, 1), 1), _FOLDS)

    histories = []
    unseen_characters = np.zeros(len(counted))
    for trial in range(trial_count):
        words = []
        characters = []
        for part, sample in zip(counted, samples, strict=True):
            fold = sample[trial % max(len(sample), 1) :: _FOLDS]
            distinct = [copies[0] for copies in fold]
            rest = part.words - count_words(recipe, (line for copies in fold for line in copies))
            # A text of one line has nothing to spare.
            words.append(_Words(rest if len(sample) > 1 and rest else part.words, count_words(recipe, distinct)))
            characters.append(max(count_characters(distinct), 1))
        _, history = learner.learn(words, _FIRM, (ratios / characters)[np.newaxis])
        history[:, 0] /= history[0, 0]  # Each trial learns from another amount, so its tokens are taken as a share.
        histories.append(history)
        unseen_characters += characters

    rounds = min(map(len, histories))  # They differ only where the text runs out of pairs.
    training_shares, unseen_tokens = np.sum([history[:rounds] for history in histories], axis=0).transpose(1, 0, 2)
    symbols = [_symbol_count(recipe, part.words) for part in counted]
    scales: Floats = ratios * unseen_tokens / unseen_characters / (training_shares / trial_count * symbols)
    return scales


def _sampled_lines(corpus: Partition, part: CountedPart, seed: int) -> list[list[str]]:
    """A language's training lines in a seeded order, each with its copies, which must be held out with it."""
    if not part.part.is_language:
        return []
    step = part.characters // _MOST_SAMPLED_CHARACTERS + 1
    copies_by_hash: dict[int, list[str]] = {}
    for document in corpus.training_documents(part.part.text_numbers):
        for line in filter(str.strip, _LINE_OR_PIECE.findall(document)):
            digest = crc32(line.strip().casefold().encode(), seed % 2**32)
            if digest % step == 0 or not copies_by_hash:
                copies_by_hash.setdefault(digest, []).append(line)
    return [copies_by_hash[digest] for digest in sorted(copies_by_hash)]


def _symbol_count(recipe: Recipe, words: Counter[str]) -> int:
    if recipe.style == "byte_level":
        return sum(len(word.encode()) * count for word, count in words.items())
    return sum(len(word) * count for word, count in words.items())
