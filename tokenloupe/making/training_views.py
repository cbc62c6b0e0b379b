"""Each language's held-out characters per token, and the embedding share, against vocabulary size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from ..comparing.comparison import Comparison, Row
from ..output.blocks import Cell, Table, percent
from ..output.charts import blank_figure, label
from ..output.html import escape, finding_html, folded, notes_html, table_html
from .fairness import fairness_table
from .result import Probes, Training
from .size_advice import GoalScore
from .views import WHERE_IT_WENT, checks_html, scores_table

# MERGED A training's outcome in a few sentences.


def training_findings(training: Training) -> list[str]:
    """Of the recommended size: what the method achieved and at what price, then how it stands among the baselines."""
    result = training.featured
    if not result.passed:
        return [result.failure]
    findings = [evidence.finding for evidence in result.evidence if evidence.finding]
    if training.comparison:
        standing = _standing(training.comparison, result.tokenizer.name, training.baselines)
        return [*findings, standing]
    return findings or [f"{result.tokenizer.label} is ready."]


def training_notes(training: Training) -> list[str]:
    """Those about the whole run, then each size's."""
    notes = list(training.notes)
    for result in training.results:
        notes += result.notes
    return list(dict.fromkeys(notes))


def _standing(comparison: Comparison, name: str, baselines: Sequence[str]) -> str:
    rows = comparison.of_tokenizer(name)
    if any(row.trained_on for row in rows):
        return _on_learned_text(comparison, rows)
    opening = f"On text that it never saw, {comparison.labels[name]}"
    best_baselines = [_best_baseline(comparison, row.language, baselines) for row in rows]
    if len(rows) == 1:
        standing = opening + _in_one_language(comparison, rows[0], best_baselines[0])
    else:
        standing = opening + _in_several_languages(rows, best_baselines)
    flattered = dict.fromkeys(comparison.labels[row.tokenizer] for row in comparison.rows if row.trained_on)
    if flattered:
        return f"{standing} Not ranked, for having learned from this text: {', '.join(flattered)}."
    return standing


def _on_learned_text(comparison: Comparison, rows: Sequence[Row]) -> str:
    label = comparison.labels[rows[0].tokenizer]
    finding = f"{label} learned from part of the test text, which flatters it, so it is not ranked"
    if len(rows) == 1:
        return f"{finding}. There it fits {rows[0].chars_per_token or 0:.2f} characters in a token."
    names = {language.code: language.name for language in comparison.languages}
    return f"{finding} in {', '.join(names[row.language] for row in rows if row.trained_on)}."


def _best_baseline(comparison: Comparison, code: str, baselines: Sequence[str]) -> Row | None:
    rows = comparison.of_language(code)
    contenders = [row for row in rows if row.tokenizer in baselines and row.rankable and not row.trained_on]
    return min(contenders, key=lambda row: row.tokens, default=None)


def _in_one_language(comparison: Comparison, row: Row, best: Row | None) -> str:
    fit = f" fits {row.chars_per_token or 0:.2f} characters in a token"
    if not row.rankable:
        return f"{fit}, but loses too much of that text to be ranked."
    if best is None:
        return f"{fit}."
    finding = f"{fit}. The best baseline, {comparison.labels[best.tokenizer]}, fits {best.chars_per_token or 0:.2f}"
    if best.tokenizer in row.too_close_to:
        return f"{finding}, which is too close to call."
    return f"{finding}."


def _in_several_languages(rows: Sequence[Row], best_baselines: Sequence[Row | None]) -> str:
    """Languages are counted, never pooled: a character is not worth the same in each."""
    if not any(best_baselines):
        return f" has a score for each of its {len(rows)} languages in the table."
    wins = 0
    too_close = 0
    for row, best in zip(rows, best_baselines, strict=True):
        if best and best.tokenizer in row.too_close_to:
            too_close += 1
        elif row.rankable and (best is None or row.tokens < best.tokens):
            wins += 1
    finding = f" needs fewer tokens than every baseline in {wins} of {len(rows)} languages"
    if too_close:
        return f"{finding}, and is too close to call in {too_close}."
    return f"{finding}."


# MERGED The tables that set a training's sizes side by side.


_PICK = "✓ pick"


def training_tables(training: Training) -> dict[str, Table]:
    """By title, in the order to show them."""
    tables = {"Sizes": _sizes_table(training)}
    featured = training.featured
    is_sweep = len(training.results) > 1
    for evidence in featured.evidence:
        is_shown_for_every_size = is_sweep and evidence.key == "fairness"
        if evidence.table and not is_shown_for_every_size:
            title = f"{evidence.heading} ({featured.tokenizer.label})" if is_sweep else evidence.heading
            tables[title] = evidence.table
    premiums = {result.tokenizer.label: result.fairness for result in training.results if result.fairness}
    if len(premiums) > 1:
        tables["Premiums at every size"] = fairness_table(premiums)
    if training.comparison:
        tables["Scores on the test text" if training.has_test else "Scores on held-out text"] = scores_table(
            training.comparison
        )
    if training.recipe.probe_words:
        tables["Probe words"] = probes_table([(result.size, result.probes) for result in training.results])
    return tables


def _sizes_table(training: Training) -> Table:
    by_column: dict[str, list[Cell]] = defaultdict(list)
    for result in training.results:
        label = result.tokenizer.label
        if not result.passed:
            label += " ✗ failed"
        elif training.recommended and result is training.featured:
            label += f" {_PICK}"
        trial = result.trial
        by_column["Tokenizer"].append(label)
        if trial.score:
            by_column[trial.score.goal.name.capitalize()].append(_with_interval(trial.score))
        if trial.held_out_tokens is not None or not training.has_test:
            by_column["Held-out tokens"].append(trial.held_out_tokens)
        if training.has_test and training.comparison:
            rows = training.comparison.of_tokenizer(result.tokenizer.name)
            by_column["Test tokens"].append(sum(row.tokens for row in rows))
        by_column["Rare tokens"].append(f"{trial.rare:,} ({trial.rare_share:.0%})")
        by_column["Embedding share"].append(percent(result.embedding_share))
        by_column["Size asked"].append(result.asked_size)
        by_column["Real size"].append(result.size)
    notes = [
        "Rare tokens: learned ones that occur five times or fewer in the training text.",
        f"Embedding share: the part of a model that only stores tokens, for {training.model.description}.",
    ]
    if training.has_test and training.recommended:
        notes.append("The test had no say in the choice of a size.")
    complete = {column: cells for column, cells in by_column.items() if len(cells) == len(training.results)}
    return Table(list(complete), [list(row) for row in zip(*complete.values(), strict=True)], notes)


def _with_interval(score: GoalScore) -> str:
    if score.interval is None:
        return f"{score.value:.2f}"
    low, high = score.interval
    return f"{score.value:.2f} [{low:.2f}, {high:.2f}]"


def probes_table(sizes_and_probes: Sequence[tuple[int, Probes]]) -> Table:
    rows: list[list[Cell]] = []
    for size, probes in sizes_and_probes:
        for word, (pieces, token_count) in probes.items():
            rows.append([word, size, token_count, " · ".join(pieces)])
    return Table(["Probe word", "Size", "Tokens", "Pieces"], rows)


# MERGED The outcome of training, as HTML.


_MOST_ROWS_UNFOLDED = 24


def training_headline(training: Training) -> str:
    sentences = training_findings(training)
    if training.recommended:
        sentences.insert(0, training.recommended.reason)
    first, *others = sentences
    paragraphs = "".join(f"<p>{escape(sentence)}</p>" for sentence in others)
    notes = [*training_notes(training), *training.baseline_notes]
    if training.featured.passed:
        notes += [training.featured.llama_cpp.sentence, WHERE_IT_WENT]
    return finding_html(first) + paragraphs + notes_html(notes)


def training_details(training: Training) -> str:
    tables = [_titled(title, table) for title, table in training_tables(training).items()]
    checks = [checks_html(result) for result in training.results]
    return "".join(tables + checks)


def _titled(title: str, table: Table) -> str:
    if len(table.rows) > _MOST_ROWS_UNFOLDED:
        return folded(title, table_html(table, title))
    return f'<h2 class="tl-section">{escape(title)}</h2>{table_html(table, title)}'


# MERGED Each language's held-out characters per token, and the embedding share, against vocabulary size.


_TRAINED_COLOUR = "#c2410c"
_GREY = "#808080"
_MARKERS = ("circle", "diamond", "triangle-up", "cross", "x", "star", "triangle-down")
_MOST_IN_LEGEND = 12


def sweep_chart(training: Training, comparison: Comparison, colours: Mapping[str, str]) -> go.Figure:
    """With several languages, each has a line, and the baselines are left to the table."""
    figure = blank_figure(380)
    sizes = [result.trial.size for result in training.results]
    rows_by_size = [comparison.of_tokenizer(result.tokenizer.name) for result in training.results]
    rows_by_language = list(zip(*rows_by_size, strict=True))
    if len(rows_by_language) == 1:
        _add_only_language(figure, sizes, rows_by_language[0])
        for name in training.baselines:
            _add_baseline(figure, sizes, comparison, name, colours.get(name))
    else:
        _add_languages(figure, sizes, comparison, rows_by_language)
    figure.add_scatter(
        name="embedding share (right axis)",
        x=sizes,
        y=[result.embedding_share for result in training.results],
        yaxis="y2",
        mode="lines+markers",
        line={"color": _GREY, "dash": "dot"},
        marker={"symbol": "square"},
    )
    ticks = [f"{size:,} ✓" if size == training.featured.trial.size else f"{size:,}" for size in sizes]
    return figure.update_layout(
        xaxis={"title": "Vocabulary size", "type": "log", "tickvals": sizes, "ticktext": ticks},
        yaxis={"title": "Held-out chars per token", "rangemode": "tozero"},
        yaxis2={
            "overlaying": "y",
            "side": "right",
            "tickformat": ".0%",
            "range": [0, 1],
            "showgrid": False,
            "automargin": True,
            "tickmode": "auto",
        },
    )


def _add_only_language(figure: go.Figure, sizes: list[int], rows: Sequence[Row]) -> None:
    figure.add_scatter(
        name="yours: chars per token",
        x=sizes,
        y=[row.chars_per_token for row in rows],
        text=list(map(_figure_text, rows)),
        mode="lines+markers+text",
        textposition="top center",
        cliponaxis=False,
        line={"color": _TRAINED_COLOUR, "width": 3},
        marker={"size": 9},
    )


def _add_baseline(figure: go.Figure, sizes: list[int], comparison: Comparison, name: str, colour: str | None) -> None:
    (row,) = comparison.of_tokenizer(name)
    figure.add_scatter(
        name=f"{label(comparison.labels[name])} {_figure_text(row)}",
        x=[sizes[0], sizes[-1]],
        y=[row.chars_per_token, row.chars_per_token],
        mode="lines",
        line={"color": colour, "dash": "dash", "width": 1.5},
    )


def _add_languages(
    figure: go.Figure, sizes: list[int], comparison: Comparison, rows_by_language: Sequence[Sequence[Row]]
) -> None:
    for number, (language, rows) in enumerate(zip(comparison.languages, rows_by_language, strict=True)):
        name = label(language.name)
        if not all(row.rankable for row in rows):
            name += " † not rankable"
        figure.add_scatter(
            name=name,
            x=sizes,
            y=[row.chars_per_token for row in rows],
            mode="lines+markers",
            marker={"size": 8, "symbol": _MARKERS[number % len(_MARKERS)]},
            showlegend=len(rows_by_language) <= _MOST_IN_LEGEND,
        )


def _figure_text(row: Row) -> str:
    text = f"{row.chars_per_token or 0:.2f}"
    if row.rankable:
        return text
    return f"{text} † not rankable"
