"""The blocks in which a feature describes its result, once. A renderer each turns them into terminal text, HTML,
Markdown and LaTeX, and keeps users' text as text. A view lists the finding first, and folds what few readers need:

    [Finding("gpt2 needs 2.5× as many tokens for Kabyle."), Table(columns, rows), Details("Method", [Note("…")])]
"""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Cell = str | int | float | bool | None

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@dataclass(frozen=True)
class Finding:
    """What a result shows, or what to do about it, in one plain sentence."""

    text: str
    explanation: str = ""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Note:
    """A remark in small print."""

    text: str


@dataclass(frozen=True)
class Caution:
    """A reason not to take the figures beside it at face value."""

    text: str


@dataclass(frozen=True)
class Problem:
    """Something that failed."""

    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Code:
    """Lines to copy, such as a command."""

    text: str
    language: str = "sh"


@dataclass(frozen=True)
class Signature:
    """The line that makes the figures above it reproducible."""

    text: str


@dataclass(frozen=True)
class Facts:
    """Named values. Those that are empty are not shown."""

    values: Mapping[str, str]
    link: str | None = None
    """An address on the Hub."""


@dataclass(frozen=True)
class Cuts:
    """A few words, each as the pieces that a tokenizer cuts it into."""

    caption: str
    words: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    signature: str | None = None
    title: str = ""


@dataclass(frozen=True)
class Chart:
    """A Plotly figure for the page. Every renderer shows `plain`, unless the page has taken the figure instead."""

    figure: "Callable[[], Figure]"
    plain: "Sequence[Block]" = ()


@dataclass(frozen=True)
class Drawing:
    """What only HTML can show, such as a heat map. The other renderers show `plain`."""

    html: Callable[[], str]
    plain: "Sequence[Block]" = ()


@dataclass(frozen=True)
class Details:
    """Folded in HTML, and printed only under `--verbose`. Markdown and LaTeX show it in full."""

    title: str
    blocks: "Sequence[Block]"


Block: TypeAlias = (
    Finding
    | Text
    | Note
    | Caution
    | Problem
    | Heading
    | Code
    | Signature
    | Facts
    | Cuts
    | Table
    | Chart
    | Drawing
    | Details
)


def cuts_text(cuts: Cuts) -> str:
    words = ["|".join(pieces) for pieces in cuts.words]
    return f"{cuts.caption}: {'  '.join(words)}"


def facts_shown(facts: Facts) -> dict[str, str]:
    values = {**facts.values, "On the Hub": facts.link or ""}
    return {name: value for name, value in values.items() if value}


def shown(cell: Cell) -> str:
    """A cell as people read it."""
    if cell is None:
        return "–"
    if cell is True:
        return "yes"
    if cell is False:
        return "no"
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return cell


def footer(table: Table) -> list[str]:
    """The lines that go beneath a table."""
    lines = list(table.notes)
    if table.signature:
        lines.append(f"Signature: {table.signature}")
    return lines


def to_csv(table: Table, delimiter: str = ",") -> str:
    """The signature is a column, so the file stays one rectangle and each row can stand alone."""
    columns = table.columns
    rows = table.rows
    if table.signature:
        columns = [*columns, "signature"]
        rows = [[*row, table.signature] for row in rows]
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_never_a_formula, columns))
    for row in rows:
        writer.writerow(map(_never_a_formula, row))
    return output.getvalue()


def _never_a_formula(cell: Cell) -> Cell:
    """A spreadsheet runs a cell such as `=1+1`, unless an apostrophe comes first."""
    if isinstance(cell, str) and _STARTS_A_FORMULA.match(cell):
        return f"'{cell}"
    return cell


def two_places(value: float) -> str:
    return f"{value:.2f}"


def percent(value: float) -> str:
    """Never rounds a small loss to none, or a nearly perfect score to a perfect one."""
    if 0 < value < 0.001:
        return "<0.1%"
    if 0.999 < value < 1:
        return ">99.9%"
    return f"{value:.1%}".replace(".0%", "%")


def counted(count: int, unit: str) -> str:
    if count == 1:
        return f"1 {unit}"
    return f"{count:,} {unit}s"
