"""Gold with its scores, as the page shows and exports it. For a file, a worker does all of it and returns only that."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..bootstrap import RESAMPLES, SEED, Floats, Interval, ratio_interval, resampled_sums
from ..corpora.loading import Inputs
from ..errors import CorpusError
from ..output.blocks import Cell, Table, counted, percent, to_csv
from ..output.html import escape, finding_html, folded, name_html, notes_html, scrolling, table_html
from ..tokenizer.handle import NOT_RANKABLE, Tokenizer, align_words, is_rankable, signature_of, training_record
from ..tokenizer.offsets import Alignment
from .gold import Gold, GoldWord, fold_spelling, gold_of_corpus, is_inside, read_gold

# MERGED How well a tokenizer's cuts match gold morpheme boundaries.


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


# MERGED One word with its cuts marked, as plain text and as HTML.


LEGEND = (
    "| a gold boundary that is cut; × a cut where there is none; _ a gold boundary that is missed. "
    "A raised number counts wrong cuts inside a character."
)
_HIT = '<b class="hit">|</b>'
_WRONG = '<b class="wrong">×</b>'
_MISSED = '<b class="miss">_</b>'


def cut_text(word: str, cuts: frozenset[int]) -> str:
    """`kites` with a cut at 4 is `kite|s`."""
    text = ""
    for position, character in enumerate(word):
        if position in cuts:
            text += "|"
        text += character
    return text


def gold_html(gold: GoldWord) -> str:
    perfect = WordCuts(cuts=gold.cuts, inside=(), tokens=0, lost=frozenset())
    return cuts_html(gold, perfect)


def cuts_html(gold: GoldWord, word: WordCuts) -> str:
    """A word with lost characters is not scored, so it shows those in place of its cuts."""
    html = ""
    for position, character in enumerate(gold.word):
        if not word.lost:
            html += _mark(is_cut=position in word.cuts, is_boundary=position in gold.cuts)
        if position in word.lost:
            html += f'<s class="bad">{escape(character)}</s>'
        else:
            html += escape(character)
        if position in word.inside:
            html += f'<sup class="wrong">{word.inside.count(position)}</sup>'
    if word.lost:
        return f'<bdi>{html}</bdi> <small class="bad">lost characters: not scored</small>'
    return f"<bdi>{html}</bdi>"


def _mark(*, is_cut: bool, is_boundary: bool) -> str:
    if is_cut and is_boundary:
        return _HIT
    if is_cut:
        return _WRONG
    if is_boundary:
        return _MISSED
    return ""


# MERGED Morpheme scores as a finding and a table, and the list of words behind them.


MODEL_LABELLED = (
    "These segmentations are model-labelled: a language model wrote them, and no linguist has checked them."
)
_MEANING = (
    "Precision is the share of a tokenizer's cuts that are gold boundaries, recall the share of gold boundaries that "
    "it cuts, and F1 balances the two. Higher is better, but recall rewards cutting everywhere: read it beside tokens "
    "per word. Brackets hold 95% intervals. Words are cut as in running text, after a space."
)
_CHANCE = "F1 by chance is what the tokenizer would get if it cut each word as often as it does, but at random."
_CONTROL = "A control cuts between all characters. That finds every boundary without knowing any, so it never wins."
_SCORE_COLUMNS = (
    "Tokenizer",
    "Precision",
    "Recall",
    "F1",
    "F1 by chance",
    "Above chance",
    "Exact matches",
    "Tokens per word",
    "Words scored",
    "Not scored: lost characters",
)
_WORD_COLUMNS = ("word", "gold", "tokenizer", "cut", "tokens", "hits", "wrong", "missed", "status")
_FEWEST_TO_JUDGE = 30
_MOST_WORDS_SHOWN = 60
_MOST_UNUSABLE_SHOWN = 200


def morphemes_finding(scores: Sequence[MorphemeScore], labels: Mapping[str, str]) -> str:
    """A tokenizer that learned from these words is named first, and takes no part in the ranking."""
    flattered = [score for score in scores if score.is_flattered]
    others = [score for score in scores if not score.is_flattered]
    sentences = [_flattery(score, labels[score.tokenizer]) for score in flattered]
    if others:
        sentences.append(_ranking(others, labels, "the other tokenizers" if flattered else "these tokenizers"))
    words_scored = max((score.words_scored for score in scores), default=0)
    if 0 < words_scored < _FEWEST_TO_JUDGE:
        sentences.append(f"This rests on only {counted(words_scored, 'word')}, too few to judge by.")
    return " ".join(sentences)


def _flattery(score: MorphemeScore, label: str) -> str:
    figure = "score" if score.f1 is None else f"F1 of {score.f1:.2f}"
    flatters = f"which flatters its {figure}, so it is not ranked."
    if not score.words_learned_from:
        return f"{label} learned from the text that these words come from, {flatters}"
    sentence = (
        f"{label} learned from {score.words_learned_from:,} of these {counted(len(score.words), 'word')}, {flatters}"
    )
    other_words = len(score.words) - score.words_learned_from
    if score.f1_on_other_words is None or other_words < _FEWEST_TO_JUDGE:
        return f"{sentence} Test it on other words."
    return f"{sentence} On the {other_words:,} whose cuts it was not given, its F1 is {score.f1_on_other_words:.2f}."


def _ranking(scores: Sequence[MorphemeScore], labels: Mapping[str, str], these: str) -> str:
    """The winner is the furthest above chance, since F1 alone rewards cutting often."""
    rankable = [score for score in scores if score.rankable and score.f1 is not None]
    if not rankable:
        return f"None of {these} is rankable here: each loses too much of these words."
    ranked = [score for score in rankable if not score.control]
    if not ranked:
        control = rankable[0]
        return (
            f"{labels[control.tokenizer]} cuts between all characters, so its F1 of {control.f1:.2f} is only "
            "the control. Add a tokenizer that joins some."
        )
    ranked.sort(key=_above_chance, reverse=True)
    best = ranked[0]
    label = labels[best.tokenizer]
    figures = f"an F1 of {best.f1:.2f}, where as many cuts at random would get {best.chance_f1:.2f}"
    if len(ranked) == 1:
        doubt = " That is not clearly better than chance." if _above_chance(best) <= 0 or _may_be_chance(best) else ""
        return f"{label} matches the gold boundaries with {figures}.{doubt}"
    if _above_chance(best) <= 0:
        return f"None of {these} beats chance. The nearest is {label}, with {figures}."
    if _may_be_chance(best):
        return f"None of {these} clearly beats chance. The nearest is {label}, with {figures}."

    runner_up = ranked[1]
    if _may_overlap(best.f1_above_chance_interval, runner_up.f1_above_chance_interval):
        return (
            f"{label} and {labels[runner_up.tokenizer]} are too close to call, as their intervals overlap. "
            f"{label} has {figures}."
        )
    return f"{label} is furthest above chance, with {figures}."


def _above_chance(score: MorphemeScore) -> float:
    return score.f1_above_chance or 0


def _may_be_chance(score: MorphemeScore) -> bool:
    if score.f1_above_chance_interval is None:
        return False
    bottom, _ = score.f1_above_chance_interval
    return bottom <= 0


def _may_overlap(higher: Interval | None, lower: Interval | None) -> bool:
    """A score without an interval could lie anywhere."""
    if higher is None or lower is None:
        return True
    bottom_of_higher, _ = higher
    _, top_of_lower = lower
    return bottom_of_higher <= top_of_lower


def scores_table(gold: Gold, scores: Sequence[MorphemeScore], labels: Mapping[str, str], signature: str) -> Table:
    controls_last = sorted(scores, key=lambda score: score.control)
    rows = [_score_row(score, labels[score.tokenizer]) for score in controls_last]
    notes = [_MEANING, _CHANCE]
    if any(score.control for score in scores):
        notes.append(_CONTROL)
    if gold.model_labelled:
        notes.append(MODEL_LABELLED)
    if gold.unusable:
        notes.append(f"Entries that cannot be scored, and are left out: {len(gold.unusable):,}.")
    if not all(score.rankable for score in scores):
        notes.append(f"† {NOT_RANKABLE}")
    return Table(_SCORE_COLUMNS, rows, notes, signature)


def _score_row(score: MorphemeScore, label: str) -> list[Cell]:
    if score.control:
        label += " (control)"
    if score.is_flattered:
        label += " (learned from these words)"
    if not score.rankable:
        label += " †"
    exact_matches = None if score.exact_matches is None else percent(score.exact_matches)
    return [
        label,
        _with_interval(score.precision, score.precision_interval),
        _with_interval(score.recall, score.recall_interval),
        _with_interval(score.f1, score.f1_interval),
        score.chance_f1,
        _with_interval(score.f1_above_chance, score.f1_above_chance_interval),
        exact_matches,
        score.tokens_per_word,
        score.words_scored,
        score.words_with_lost_characters,
    ]


def _with_interval(value: float | None, interval: Interval | None) -> str | None:
    if value is None:
        return None
    if interval is None:
        return f"{value:.2f}"
    low, high = interval
    return f"{value:.2f} [{low:.2f}, {high:.2f}]"


def unusable_table(gold: Gold, most: int) -> Table:
    rows: list[list[Cell]] = [[entry.line, entry.text, entry.reason] for entry in gold.unusable[:most]]
    notes = []
    if len(gold.unusable) > most:
        notes.append(f"And {len(gold.unusable) - most:,} more.")
    return Table(["Line", "Entry", "Why"], rows, notes)


def words_table(gold: Gold, scores: Sequence[MorphemeScore], signature: str, most: int | None = None) -> Table:
    """A row for each word and tokenizer, worst first. Without `most`, the entries that cannot be scored follow."""
    rows = []
    for index in _worst_first(gold, scores)[:most]:
        for score in scores:
            rows.append(_word_row(gold, score, index))
    if most is None:
        blanks = [None] * (len(_WORD_COLUMNS) - 2)
        for entry in gold.unusable:
            rows.append([entry.text, *blanks, f"not scored: {entry.reason}"])
    return Table(_WORD_COLUMNS, rows, signature=signature)


def _word_row(gold: Gold, score: MorphemeScore, index: int) -> list[Cell]:
    gold_word = gold.words[index]
    word = score.words[index]
    text = gold_word.word
    row: list[Cell] = [text, cut_text(text, gold_word.cuts), score.tokenizer, cut_text(text, word.cuts), word.tokens]
    if word.lost:
        return [*row, None, None, None, "not scored: lost characters"]
    status = "model-labelled" if gold.model_labelled else "scored"
    return [*row, word.hits(gold_word), word.wrong(gold_word), word.missed(gold_word), status]


def words_html(
    gold: Gold, scores: Sequence[MorphemeScore], labels: Mapping[str, str], colours: Mapping[str, str]
) -> str:
    """The worst words, each with its gold cuts above the tokenizers'."""
    bodies = ""
    for index in _worst_first(gold, scores)[:_MOST_WORDS_SHOWN]:
        gold_word = gold.words[index]
        rows = _row_html("<b>Gold</b>", gold_html(gold_word))
        for score in scores:
            name = name_html(labels[score.tokenizer], colours[score.tokenizer])
            rows += _row_html(name, cuts_html(gold_word, score.words[index]))
        bodies += f'<tbody class="tl-steps">{rows}</tbody>'
    table = scrolling(f'<table class="tl-table">{bodies}</table>', "Words")

    if len(gold.words) > _MOST_WORDS_SHOWN:
        caption = f"The {_MOST_WORDS_SHOWN} worst of {len(gold.words):,} words; the CSV has all."
    else:
        caption = "Each word, worst first."
    return _unusable_html(gold) + notes_html([f"{caption} {LEGEND}"]) + table


def _row_html(heading: str, word: str) -> str:
    return f'<tr><th scope="row">{heading}</th><td class="tl-cuts">{word}</td></tr>'


def _unusable_html(gold: Gold) -> str:
    if not gold.unusable:
        return ""
    table = table_html(unusable_table(gold, _MOST_UNUSABLE_SHOWN), "Entries")
    return folded(f"Entries that cannot be scored: {len(gold.unusable):,}", table)


def _worst_first(gold: Gold, scores: Sequence[MorphemeScore]) -> list[int]:
    """The words' indices: those with lost characters, then by wrong and missed cuts over all the tokenizers."""

    def badness(index: int) -> tuple[int, int]:
        losses = 0
        errors = 0
        for score in scores:
            word = score.words[index]
            errors += word.errors(gold.words[index])
            if word.lost:
                losses += 1
        return losses, errors

    return sorted(range(len(gold.words)), key=badness, reverse=True)


# MERGED Gold with its scores, as the page shows and exports it. For a file, a worker does all of it and returns only
# MERGED that.


@dataclass(frozen=True)
class GoldResults:
    gold: Gold
    tokenizers: Sequence[Tokenizer]
    scores: Sequence[MorphemeScore]
    colours: Mapping[str, str]


def results_html(results: GoldResults) -> str:
    gold = results.gold
    labels = {tokenizer.name: tokenizer.label for tokenizer in results.tokenizers}
    signature = morphemes_signature(gold, results.tokenizers)
    parts = [
        finding_html(morphemes_finding(results.scores, labels)),
        table_html(scores_table(gold, results.scores, labels, signature), "Scores"),
        notes_html(gold.notes),
        words_html(gold, results.scores, labels, results.colours),
    ]
    return "".join(parts)


def results_csv(results: GoldResults) -> str:
    signature = morphemes_signature(results.gold, results.tokenizers)
    return to_csv(words_table(results.gold, results.scores, signature))


def has_gold(inputs: Inputs) -> bool:
    return bool(inputs.gold_sources())


def score_and_present(
    source: Inputs | Path,
    hyphen: bool,
    tokenizers: Sequence[Tokenizer],
    colours: Mapping[str, str],
    present: Callable[[GoldResults], str],
) -> str:
    """`source` is a corpus with morpheme tiers, or a file of gold."""
    gold = read_gold([source], hyphen=hyphen) if isinstance(source, Path) else gold_of_corpus(source, hyphen=hyphen)
    if gold is None:
        raise CorpusError(
            "The corpus's morphemes give no boundary to score: no word has several that spell it. Type a list instead."
        )
    scores = [score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    return present(GoldResults(gold, tokenizers, scores, colours))
