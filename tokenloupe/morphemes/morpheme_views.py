"""Morpheme scores as a finding and a table, and the list of words behind them."""

from collections.abc import Mapping, Sequence

from ..bootstrap import Interval
from ..output.markup import folded, name_html, notes_html, scrolling, table_html
from ..output.numbers import counted, percent
from ..output.table import Cell, Table
from ..tokenizer.loss import NOT_RANKABLE
from .gold import Gold
from .marked_words import LEGEND, cut_text, cuts_html, gold_html
from .scoring import MorphemeScore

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
