"""A comparison for a paper: its tables with the best in bold, its bars, and the sentences that say how it was made.

Bold comes from a paired test alone, so a measure that has none has no bold. A tokenizer that loses the text, or that
learned from it, is never bold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import cycle

from ..bootstrap import MAX_BLOCKS, RESAMPLES, SEED
from ..output import references
from ..output.blocks import Cell, Table, counted, without_quotation
from ..output.charts import COLOURS
from ..output.paper import Paper, Statement
from ..version import __version__
from .charts import MOST_BAR_GROUPS, bars, gini_notes, measure_heading
from .comparison import Comparison, Row
from .measures import CHARS_PER_TOKEN, MEASURES, PREMIUM, Measure

_MOST_NAMED = 8
_LOSES_TEXT = "† Over 1% of the text is lost, so it is not ranked."
_LEARNED = "‡ Learned from this text, so it is not ranked."
_CITED = {"premium": references.PREMIUM, "renyi_efficiency": references.RENYI_EFFICIENCY}


def comparison_paper(
    comparison: Comparison, measures: Sequence[Measure], main: Measure, *, wide: bool = False
) -> Paper:
    """The table has `measures`, or with `wide` only `main`. The figure shows `main`."""
    table = wide_paper_table(comparison, main) if wide else paper_table(comparison, measures)
    shown = [main] if wide else [*measures, main]
    tokenizers = [with_version(comparison, name) for name in comparison.labels]
    compared = f"We measured {listed(tokenizers, len(tokenizers))} on {comparison.corpus}, {_texts(comparison)}."
    methods = [Statement(compared), *_measuring_statements(comparison, shown), software_statement()]
    return with_bars(Paper(table, None, "", methods), comparison, main)


def with_bars(paper: Paper, comparison: Comparison, measure: Measure) -> Paper:
    """`paper` with bars as its figure, or else with a note that says why it has none."""
    if not measure.has_figures(comparison):
        return replace(paper, notes=[*paper.notes, f"There is no figure. {measure.why_missing}"])
    if len(comparison.languages) > MOST_BAR_GROUPS:
        reason = f"There is no figure, since bars are drawn for up to {MOST_BAR_GROUPS} languages."
        return replace(paper, notes=[*paper.notes, reason])
    figure = bars(comparison, measure, dict(zip(comparison.labels, cycle(COLOURS))))
    intervals = ["Lines are 95% intervals."] if any(map(measure.interval, comparison.rows)) else []
    caption = " ".join([measure_heading(comparison, measure), *intervals, *_loss_legend(comparison, [measure])])
    return replace(paper, figure=figure, figure_caption=caption)


def paper_table(comparison: Comparison, measures: Sequence[Measure]) -> Table:
    """A row for each language and tokenizer. With one language, the caption names it instead."""
    measures = [measure for measure in measures if measure.has_figures(comparison)]
    names = comparison.language_names()
    headings = ["Language", "Tokenizer"] if len(names) > 1 else ["Tokenizer"]
    rows: list[list[Cell]] = []
    best = []
    breaks = []
    for code, name in names.items():
        breaks.append(len(rows))
        for number, row in enumerate(comparison.of_language(code)):
            for column, measure in enumerate(measures, len(headings)):
                if _is_best(comparison, measure, row):
                    best.append((len(rows), column))
            label = comparison.labels[row.tokenizer] + (" ‡" if row.trained_on else "")
            figures = [measure.marked(row, with_interval=True) for measure in measures]
            rows.append([*["" if number else name, label][-len(headings) :], *figures])
    where = "by language" if len(names) > 1 else f"on {comparison.languages[0].name}"
    return Table(
        [*headings, *(measure.title_in(comparison) for measure in measures)],
        rows,
        [*_notes(comparison, measures), *gini_notes(comparison)],
        comparison.signature,
        best=best,
        breaks=breaks,
        caption=f"Tokenizers compared {where}{_with_intervals(comparison, measures)}.",
        label="tokenizers",
    )


def wide_paper_table(comparison: Comparison, measure: Measure) -> Table:
    """One measure, with a row for each language and a column for each tokenizer."""
    rows: list[list[Cell]] = []
    best = []
    for code, name in comparison.language_names().items():
        cells: list[Cell] = [name]
        for row in comparison.of_language(code):
            if _is_best(comparison, measure, row):
                best.append((len(rows), len(cells)))
            cells.append(measure.marked(row, with_interval=True) + (" ‡" if row.trained_on else ""))
        rows.append(cells)
    remark = measure.direction if measure.has_figures(comparison) else measure.why_missing
    caption = f"{measure.title_in(comparison)}{_with_intervals(comparison, [measure])}. {remark}".strip()
    columns = ["Language", *comparison.labels.values()]
    notes = _notes(comparison, [measure])
    return Table(columns, rows, notes, comparison.signature, best=best, caption=caption, label=measure.key)


def _measuring_statements(comparison: Comparison, measures: Sequence[Measure]) -> list[Statement]:
    """What each of `measures` is, how its interval was found, and who could not be ranked."""
    measures = [measure for measure in dict.fromkeys(measures) if measure.has_figures(comparison)]
    statements = [Statement("Tokens were counted without start and end tokens, and characters are code points.")]
    for measure in measures:
        statements.append(Statement(_definition(comparison, measure), list(filter(None, [_CITED.get(measure.key)]))))
    if PREMIUM in measures and any(row.premium_assumed for row in comparison.rows):
        statements.append(Statement("Where a premium is marked as assumed, the alignment could not be checked."))
    if any(measure.interval(row) for measure in measures for row in comparison.rows):
        statements += bootstrap_statements("line", has_rivals=len(comparison.labels) > 1)
    if not all(row.rankable for row in comparison.rows):
        statements.append(Statement("A tokenizer that loses over 1% of a text is not ranked on it."))
    return [*statements, *learned_statements(comparison)]


def learned_statements(comparison: Comparison) -> list[Statement]:
    learned = dict.fromkeys(comparison.labels[row.tokenizer] for row in comparison.rows if row.trained_on)
    return [Statement(f"{listed(learned)} had learned from some of a text, and took no rank there.")] if learned else []


def bootstrap_statements(unit: str, *, has_rivals: bool) -> list[Statement]:
    intervals = (
        f"Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap resamples of {unit}s (seed {SEED}; "
        f"a text of over {MAX_BLOCKS:,} {unit}s is resampled in runs of neighbours)."
    )
    ties = "Two tokenizers are tied if the interval of their difference, on the same resamples, includes zero."
    return [Statement(intervals), *([Statement(ties, [references.PAIRED_BOOTSTRAP])] if has_rivals else [])]


def software_statement() -> Statement:
    return Statement(f"We used tokenloupe {__version__} with Hugging Face tokenizers {version('tokenizers')}.")


def listed(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    """Such as “a, b and c”."""
    names = list(names)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def with_version(comparison: Comparison, name: str) -> str:
    return f"{comparison.labels[name]} ({comparison.versions[name]})"


def _texts(comparison: Comparison) -> str:
    names = comparison.language_names()
    characters = {row.language: row.characters for row in comparison.rows}
    if len(names) > _MOST_NAMED:
        return f"in {len(names):,} languages ({counted(sum(characters.values()), 'character')} in all)"
    return "in " + listed(f"{name} ({counted(characters[code], 'character')})" for code, name in names.items())


def _definition(comparison: Comparison, measure: Measure) -> str:
    """The first sentence of a measure's meaning defines it, but for those that are worded here."""
    if measure is CHARS_PER_TOKEN:
        return "Characters per token divides all the characters of a text by all its tokens."
    if measure is MEASURES["tokens_per_word"]:
        return "Tokens per word (fertility) divides all the tokens of a text by its words, the runs between spaces."
    if measure is PREMIUM and comparison.reference:
        return f"A language's premium divides its tokens by those of the same content in {comparison.reference.name}."
    if measure.needs_baseline and comparison.baseline:
        return f"The saving divides the tokens of {comparison.labels[comparison.baseline]} by a tokenizer's own."
    meaning = measure.meaning.split(". ")[0].removesuffix(".")
    return f"“{measure.title_in(comparison)}” is {meaning[0].lower()}{meaning[1:]}."


def _is_best(comparison: Comparison, measure: Measure, row: Row) -> bool:
    if measure.value(row) is None or not measure.rankable(row):
        return False
    if measure is PREMIUM:
        return (row.tokenizer, row.language) in comparison.lowest_premiums
    return measure.stars_best and row.verdict is not None


def _with_intervals(comparison: Comparison, measures: Sequence[Measure]) -> str:
    has_any = any(measure.interval_text(row) for measure in measures for row in comparison.rows)
    return ", with 95% intervals" if has_any else ""


def _loss_legend(comparison: Comparison, measures: Sequence[Measure]) -> list[str]:
    return [_LOSES_TEXT] if any(not measure.rankable(row) for measure in measures for row in comparison.rows) else []


def _notes(comparison: Comparison, measures: Sequence[Measure]) -> list[str]:
    learned = [_LEARNED] if any(row.trained_on for row in comparison.rows) else []
    return [*_loss_legend(comparison, measures), *learned, *map(without_quotation, comparison.notes)]
