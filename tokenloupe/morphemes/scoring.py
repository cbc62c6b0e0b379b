"""How well a tokenizer's cuts match gold morpheme boundaries."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..bootstrap import RESAMPLES, SEED, Floats, Interval, ratio_interval, resampled_sums
from ..tokenizer.alignment import Alignment
from ..tokenizer.handle import Tokenizer, training_record
from ..tokenizer.loss import is_rankable
from ..tokenizer.running_text import align_words
from ..tokenizer.signature import signature_of
from .gold import Gold, GoldWord, is_inside
from .gold_layout import fold_spelling

# Unrelated texts share a few lines, such as a story's opening formula.
_STRAY_SHARE = 0.05


@dataclass(frozen=True)
class WordCuts:
    """How a tokenizer cuts one word. A cut's position is that of the character after it."""

    cuts: frozenset[int]
    inside: tuple[int, ...]
    """For each cut inside a character, that character's position. Each is a wrong cut."""
    tokens: int
    lost: frozenset[int]
    """The positions of lost characters."""

    def hits(self, gold: GoldWord) -> int:
        return len(self.cuts & gold.cuts)

    def wrong(self, gold: GoldWord) -> int:
        return len(self.cuts - gold.cuts) + len(self.inside)

    def missed(self, gold: GoldWord) -> int:
        return len(gold.cuts - self.cuts)

    def errors(self, gold: GoldWord) -> int:
        return len(self.cuts ^ gold.cuts) + len(self.inside)


@dataclass(frozen=True)
class MorphemeScore:
    tokenizer: str
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None
    f1: float | None
    f1_interval: Interval | None
    exact_matches: float | None
    tokens_per_word: float | None
    words_scored: int
    words_with_lost_characters: int
    rankable: bool
    words: tuple[WordCuts, ...]
    """One for each gold word, scored or not."""
    chance_f1: float | None
    """What F1 would be, on average, if each word's cuts between characters fell at random."""
    f1_above_chance: float | None
    f1_above_chance_interval: Interval | None
    control: bool
    """Whether it cuts between all the characters of every scored word, which takes no knowledge of the language."""
    words_learned_from: int = 0
    """How many of the gold words its training was given the cuts of."""
    f1_on_other_words: float | None = None
    """Without those words, if there are any."""
    trained_on_text: bool = False
    """Whether it was trained on the text that the gold words come from."""

    @property
    def is_flattered(self) -> bool:
        return self.words_learned_from > 0 or self.trained_on_text


class _Estimate(NamedTuple):
    value: float | None
    interval: Interval | None


class _Counts(NamedTuple):
    """Of one word."""

    hits: int
    made: int
    needed: int
    chance_hits: float


def score_morphemes(tokenizer: Tokenizer, gold: Gold) -> MorphemeScore:
    """As `score_cuts`, and with what the tokenizer is known to have learned from."""
    words = cut_words(tokenizer, gold)
    record = training_record(tokenizer)
    sampled, trained_on = record.look_for(gold.sentences)
    score = replace(score_cuts(tokenizer.name, gold, words), trained_on_text=trained_on > _STRAY_SHARE * sampled)

    learned = set(map(fold_spelling, record.gold_words))
    others = [index for index, gold_word in enumerate(gold.words) if fold_spelling(gold_word.word) not in learned]
    if len(others) == len(words):
        return score
    other_gold = replace(gold, words=tuple(gold.words[index] for index in others))
    on_others = score_cuts(tokenizer.name, other_gold, [words[index] for index in others])
    return replace(score, words_learned_from=len(words) - len(others), f1_on_other_words=on_others.f1)


def cut_words(tokenizer: Tokenizer, gold: Gold) -> tuple[WordCuts, ...]:
    texts = [gold_word.word for gold_word in gold.words]
    return tuple(map(_word_cuts, texts, align_words(tokenizer, texts)))


def score_cuts(name: str, gold: Gold, words: Sequence[WordCuts]) -> MorphemeScore:
    """Counts are summed over all words before they are divided. A word with a lost character is not scored.

    Precision is hits ÷ cuts made, recall is hits ÷ gold boundaries, and F1 is their harmonic mean.
    Against `a|b|cd`, the cuts `a|bc|d` have one hit, so all three are 1/2. Two cuts at random among the
    three gaps would have 2 × 2/3 hits, so chance has an F1 of 2/3.
    """
    counts = []
    exact_matches = 0
    tokens = 0
    gaps_left_whole = 0
    for word, gold_word in zip(words, gold.words, strict=True):
        if word.lost:
            continue
        cuts_made = len(word.cuts) + len(word.inside)
        gaps = _gaps(gold_word.word)
        chance_hits = _ratio(len(word.cuts) * len(gold_word.cuts), gaps) or 0
        counts.append(_Counts(word.hits(gold_word), cuts_made, len(gold_word.cuts), chance_hits))
        gaps_left_whole += gaps - len(word.cuts)
        tokens += word.tokens
        if not word.errors(gold_word):
            exact_matches += 1

    precision, recall, f1, chance, above_chance = _estimates(counts)
    words_scored = len(counts)
    return MorphemeScore(
        tokenizer=name,
        precision=precision.value,
        precision_interval=precision.interval,
        recall=recall.value,
        recall_interval=recall.interval,
        f1=f1.value,
        f1_interval=f1.interval,
        exact_matches=_ratio(exact_matches, words_scored),
        tokens_per_word=_ratio(tokens, words_scored),
        words_scored=words_scored,
        words_with_lost_characters=len(words) - words_scored,
        rankable=_is_rankable([gold_word.word for gold_word in gold.words], words),
        words=tuple(words),
        chance_f1=chance.value,
        f1_above_chance=above_chance.value,
        f1_above_chance_interval=above_chance.interval,
        control=words_scored > 0 and gaps_left_whole == 0,
    )


def morphemes_signature(gold: Gold, tokenizers: Sequence[Tokenizer]) -> str:
    entries = [(gold_word.word, sorted(gold_word.cuts)) for gold_word in gold.words]
    digest = hashlib.sha256(repr(entries).encode()).hexdigest()
    return signature_of(
        tokenizers, f"gold:#{digest[:10]}", f"words:{len(gold.words)}", f"bootstrap:{RESAMPLES},seed={SEED}"
    )


def _word_cuts(word: str, alignment: Alignment) -> WordCuts:
    spans = [(start, end) for start, end in alignment.spans if start < end]  # An inserted token covers no text.
    cuts = set()
    inside = []
    for (_, previous_end), (start, _) in pairwise(spans):
        if start < previous_end:  # The two tokens share a character.
            inside.append(start)
        elif is_inside(word, start):
            cuts.add(start)
    return WordCuts(cuts=frozenset(cuts), inside=tuple(inside), tokens=len(alignment.ids), lost=alignment.lost)


def _gaps(word: str) -> int:
    """How many places between characters could be a boundary."""
    return sum(is_inside(word, position) for position in range(1, len(word)))


def _estimates(counts: Sequence[_Counts]) -> list[_Estimate]:
    """Precision, recall, F1, F1 by chance, and F1 above chance. The intervals resample whole words."""
    columns = np.array(counts, dtype=np.float64).reshape(-1, len(_Counts._fields)).T
    fractions = _fractions(columns.sum(axis=1))
    values = [_ratio(float(above), float(below)) for above, below in fractions]
    (resampled,) = resampled_sums(columns)
    if resampled is None:
        return [_Estimate(value, None) for value in values]
    intervals = [ratio_interval(above, below) for above, below in _fractions(resampled)]
    return list(map(_Estimate, values, intervals))


def _fractions(sums: Floats) -> list[tuple[Floats, Floats]]:
    hits, made, needed, chance_hits = sums
    return [
        (hits, made),
        (hits, needed),
        (2 * hits, made + needed),
        (2 * chance_hits, made + needed),
        (2 * (hits - chance_hits), made + needed),
    ]


def _ratio(numerator: float, denominator: float) -> float | None:
    if not denominator:
        return None
    return numerator / denominator


def _is_rankable(texts: Sequence[str], words: Sequence[WordCuts]) -> bool:
    without_spaces = "".join(" ".join(texts).split())
    return is_rankable(
        tokens=sum(word.tokens for word in words),
        lost_characters=sum(len(word.lost) for word in words),
        non_space_characters=len(without_spaces),
    )
