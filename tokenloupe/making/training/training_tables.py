"""The tables that set a training's sizes side by side."""

from collections import defaultdict
from collections.abc import Sequence

from ...output.numbers import percent
from ...output.table import Cell, Table
from ..result_tables import scores_table
from ..size_advice import GoalScore
from .fairness import fairness_table
from .training_result import Probes, Training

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
