"""What adapting did to each language's cost, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..comparing.comparison import Comparison, Row
from ..comparing.views import reading_table, usual_measures
from ..output.blocks import Cell, Table, percent
from ..output.html import folded, problem_html, table_html, warning_html
from ..output.markdown import markdown_text, to_markdown
from ..text.scripts import script_name
from .checks import Check, failures, right_loader
from .made import WARNING, Description, Made
from .partition import TextSummary

# MERGED The tables that describe any result: its corpus, its scores and its checks.


# From a field of TextSummary to its column's heading.
_COUNT_HEADINGS = {
    "characters": "Characters",
    "documents": "Documents",
    "duplicates": "Duplicates",
    "dropped_short": "Dropped: short",
    "dropped_list_like": "Dropped: list-like",
    "dropped_for_balance": "Dropped: for balance",
    "held_out": "Held out",
    "trained_on": "Trained on",
}


def corpus_table(summaries: Sequence[TextSummary], notes: Sequence[str] = ()) -> Table:
    counts = [count for count in _COUNT_HEADINGS if _is_worth_a_column(count, summaries)]
    columns = ["File", "Language", "Script", "Encoding"]
    columns += [_COUNT_HEADINGS[count] for count in counts]
    rows = []
    for summary in summaries:
        script = script_name(summary.script) if summary.script else None
        row: list[Cell] = [summary.file, summary.language, script, summary.encoding]
        row += [getattr(summary, count) for count in counts]
        rows.append(row)
    return Table(columns, rows, notes)


def _is_worth_a_column(count: str, summaries: Sequence[TextSummary]) -> bool:
    if not count.startswith("dropped"):
        return True
    return any(getattr(summary, count) for summary in summaries)


def scores_table(comparison: Comparison) -> Table:
    """The size with the fewest tokens is seldom the one to pick, so it is not called the best."""
    table = reading_table(comparison, usual_measures(comparison))
    column = table.columns.index("Standing")
    rows = [list(row) for row in table.rows]
    for row in rows:
        if row[column] == "best":
            row[column] = "fewest tokens"
    return replace(table, rows=rows)


def checks_table(checks: Sequence[Check]) -> Table:
    rows = []
    for check in checks:
        result = "✓ passed" if check.passed else "✗ FAILED"
        if check.warning:
            result = "! warning"
        rows.append([check.name, result, check.detail])
    return Table(["Check", "Result", "Detail"], rows)


# MERGED A result's README, which is its model card on the Hub.


_FRONT_MATTER = """---
library_name: transformers
tags:
  - tokenizer
  - {model_tag}
---"""

_USAGE = """## Use

```python
from transformers import {loader}

tokenizer = {loader}.from_pretrained("path/to/this/folder")
```"""
_NOT_AUTO = (
    "Do not load it with `AutoTokenizer`, or let `pipeline` find it. Because of this folder's `config.json`, "
    "they replace the tokenizer's pipeline, and give other ids."
)


def result_card(made: Made, description: Description, model_type: str, notes: Sequence[str]) -> str:
    blocks = [
        _FRONT_MATTER.format(model_tag=model_type.lower()),
        f"# {markdown_text(made.tokenizer.label)}",
        *([] if made.passed else [f"**{markdown_text(made.failure)}**"]),
        description.intro,
        *map(markdown_text, notes),
        _usage(made),
        *description.instructions,
    ]
    if made.comparison:
        heading = (
            "Measured, partly on text that was learned from"
            if made.comparison.warnings
            else "Measured on held-out text"
        )
        blocks.append(_section(heading, scores_table(made.comparison)))
    for evidence in description.evidence:
        if evidence.table:
            blocks.append(_section(evidence.heading, evidence.table))
    blocks.append(_section("Corpus", corpus_table(made.corpus)))
    blocks.append(_section("Checks", checks_table(made.checks)))
    return "\n\n".join(blocks) + "\n"


def _usage(made: Made) -> str:
    loader = right_loader(made.checks)
    usage = _USAGE.format(loader=loader)
    if loader == "AutoTokenizer":
        return usage
    return f"{usage}\n\n{_NOT_AUTO}"


def _section(heading: str, table: Table) -> str:
    return f"## {heading}\n\n{to_markdown(table).rstrip()}"


# MERGED What the page shows of any result.


WHERE_IT_WENT = "It has joined the tokenizers at the top of the page, for the other tabs. Download it to keep it."


def checks_html(made: Made) -> str:
    """Failed checks and warnings stand in the open, above the folded table of all."""
    label = made.tokenizer.label
    failed = failures(made.checks)
    problems = ""
    for check in failed:
        problems += problem_html(f"{label} failed the check “{check.name}”. {check.detail}")
    for check in made.checks:
        if check.warning:
            problems += warning_html(f"{label}: {check.detail}")
    summary = f"{label}: {len(made.checks) - len(failed)} of {len(made.checks)} checks passed"
    return problems + folded(summary, table_html(checks_table(made.checks), "Checks"))


# MERGED What adapting did to each language's cost, in words.


_WORRYING_RATIO = 1.1


@dataclass(frozen=True)
class _Change:
    language: str
    before: Row
    after: Row

    @property
    def ratio(self) -> float:
        return self.after.tokens / max(self.before.tokens, 1)


def changes_sentence(comparison: Comparison, base_name: str, label: str) -> str:
    """Tokens are not compared where the base loses the text, since that made its count low."""
    counts = []
    losses = []
    for change in _changes(comparison, base_name, label):
        if change.before.rankable:
            caveat = ""
            if change.before.trained_on:
                caveat = " (on text that the base learned from)"
            elif change.after.trained_on:
                caveat = " (on text that it partly learned from)"
            counts.append(f"{change.language} {change.ratio - 1:+.1%}{caveat}")
        else:
            before = percent(change.before.lost_share)
            after = percent(change.after.lost_share)
            losses.append(f"The share of {change.language} that is lost goes from {before} to {after}.")
    sentences = []
    if counts:
        listed = "; ".join(counts)
        sentences.append(f"The token count changes by: {listed}.")
    return " ".join(losses + sentences)


def cost_warnings(comparison: Comparison, base_name: str, label: str, remedy: str) -> list[str]:
    warnings = []
    for change in _changes(comparison, base_name, label):
        if change.before.rankable and change.ratio > _WORRYING_RATIO:
            warnings.append(
                f"{WARNING}{change.language} gets longer, to {change.ratio:.2f}× the base's tokens, "
                f"and the model has not seen it cut so. {remedy}"
            )
    return warnings


def _changes(comparison: Comparison, base_name: str, label: str) -> Iterator[_Change]:
    rows = zip(comparison.of_tokenizer(base_name), comparison.of_tokenizer(label), strict=True)
    for language, (before, after) in zip(comparison.languages, rows, strict=True):
        yield _Change(language.name, before, after)
