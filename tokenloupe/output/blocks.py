"""The blocks in which a feature describes its result, once. A renderer each turns them into terminal text, HTML and
Markdown, and keeps users' text as text. Tables also become LaTeX, and figures SVG and PDF. A view lists the finding
first, and folds what few readers need:

    [Finding("gpt2 needs 2.5× as many tokens for Kabyle."), Table(columns, rows), Details("Method", [Note("…")])]
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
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
    best: Sequence[tuple[int, int]] = ()
    """The row and column of each cell that is the best, or that a paired test cannot tell from the best.

    The renderer marks them, and says what the mark means. A figure that rests on lost text is never among them.
    """
    groups: Sequence[str] = ()
    """For each column, the heading above it, or "". Neighbours with the same heading stand under it together."""
    breaks: Sequence[int] = ()
    """The rows that start a new run of related rows. LaTeX rules a line above each."""
    caption: str = ""
    """A short sentence for a paper, in which the notes are not printed."""
    label: str = ""
    """What a paper refers to it by: `study` becomes `tab:study`."""

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each heading of `groups` with the number of columns under it."""
        return [(group, len(list(run))) for group, run in groupby(self._group_of_each_column)]

    @property
    def full_headings(self) -> list[str]:
        """Each column's heading after its group's, for a medium that has only one row of headings."""
        pairs = zip(self._group_of_each_column, self.columns, strict=True)
        return [f"{group}: {column}" if group else column for group, column in pairs]

    @property
    def _group_of_each_column(self) -> list[str]:
        return [*self.groups, *[""] * len(self.columns)][: len(self.columns)]

    def written(self, write: Callable[[str], str], mark: Callable[[str], str]) -> list[list[str]]:
        """Every cell as `write` gives it. The best ones then pass through `mark`."""
        best = set(map(tuple, self.best))
        texts = [[write(shown(cell)) for cell in row] for row in self.rows]
        return [[mark(text) if (i, j) in best else text for j, text in enumerate(row)] for i, row in enumerate(texts)]


@dataclass(frozen=True)
class Bar:
    label: str
    colour: str
    value: float
    text: str
    """The value as people read it."""
    interval: tuple[float, float] | None = None
    hollow: bool = False
    """Marks a value that must not be compared with the others."""
    tooltip: str = ""

    @property
    def reach(self) -> float:
        """Where it ends, with the line of its interval."""
        return max(self.value, self.interval[1]) if self.interval else self.value


@dataclass(frozen=True)
class BarGroup:
    name: str
    bars: Sequence[Bar]
    language: str = ""
    """The code of the language that a click on the group opens, on the page."""


@dataclass(frozen=True)
class Bars:
    """Groups of bars on one scale. They are drawn in HTML, SVG and PDF, and are a table elsewhere."""

    title: str
    groups: Sequence[BarGroup]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""
    picked: bool = False


@dataclass(frozen=True)
class Series:
    """It has the same colour and marker in every panel that has its name."""

    name: str
    points: Sequence[Point]
    is_line: bool = True


@dataclass(frozen=True)
class Panel:
    title: str
    series: Sequence[Series]


@dataclass(frozen=True)
class Plot:
    """Lines and points, in panels that each have their own scales. Plain text omits it, so give a table too."""

    x_title: str
    y_title: str
    panels: Sequence[Panel]
    notes: Sequence[str] = ()
    caption: str = ""
    """A short sentence for a paper."""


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
    """Folded in HTML, and printed only under `--verbose`. Markdown shows it in full."""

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
    | Bars
    | Plot
    | Chart
    | Drawing
    | Details
)

PlainBlock: TypeAlias = Finding | Text | Caution | Heading | Code | Facts | Table


def plain(blocks: Iterable[Block], *, unfold: bool = True) -> Iterator[PlainBlock]:
    """Rewrites `blocks` in the few kinds that a medium without pictures or folds can show. Empty ones are dropped."""
    for block in blocks:
        match block:
            case _ if is_empty(block):
                pass
            case Plot():
                pass
            case Note(text):
                yield Text(text)
            case Problem(text):
                yield Caution(text)
            case Signature(text):
                yield Text(f"Signature: {text}")
            case Facts(values, link):
                yield Facts({name: value for name, value in {**values, "On the Hub": link}.items() if value})
            case Cuts(caption, words):
                yield Text(f"{caption}: {'  '.join(map('|'.join, words))}")
            case Bars(title, groups):
                rows = [[group.name, bar.label, bar.text] for group in groups for bar in group.bars]
                yield Table(["", "", title], rows)
            case Chart(_, inner) | Drawing(_, inner):
                yield from plain(inner, unfold=unfold)
            case Details(title, inner):
                if unfold:
                    yield from plain([Heading(title), *inner])
            case _:
                yield block


def is_empty(block: Block) -> bool:
    """Whether a block has nothing to show. No renderer shows such a block, so a view need not leave it out."""
    match block:
        case Finding(text) | Text(text) | Note(text) | Caution(text) | Problem(text) | Heading(text) | Signature(text):
            return not text
        case Cuts(_, words):
            return not words
        case Plot(panels=panels):
            return not panels
        case Details(_, blocks):
            return all(map(is_empty, blocks))
    return False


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


def best_note(table: Table, mark: str = "Bold") -> list[str]:
    """What the mark on the best cells means, if any cell has it."""
    return [f"{mark} marks the best, and its ties by a paired test."] if table.best else []


def footer(table: Table, mark: str = "Bold") -> list[str]:
    """The lines that go beneath a table."""
    lines = [*best_note(table, mark), *table.notes]
    if table.signature:
        lines.append(f"Signature: {table.signature}")
    return lines


def to_csv(table: Table, delimiter: str = ",") -> str:
    """The signature is a column, so the file stays one rectangle and each row can stand alone."""
    columns = table.full_headings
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


def figure_and_interval(
    value: float, bounds: tuple[float, float] | None, write: Callable[[float, int], str]
) -> tuple[str, str]:
    """A figure and its interval, whose ends never read the same. `write` takes a number and how many decimals to add.

    Ends that one more decimal does not tell apart, as those of a baseline against itself, give no interval.
    """
    if bounds:
        for more in (0, 1):
            low, high = (write(end, more) for end in bounds)
            if low != high:
                return write(value, more), f"[{low}, {high}]"
    return write(value, 0), ""


def with_interval(value: float, bounds: tuple[float, float] | None, places: int = 2) -> str:
    """Such as 3.10 [3.02, 3.19]."""
    return " ".join(figure_and_interval(value, bounds, lambda number, more: f"{number:.{places + more}f}")).strip()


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


def first_few(names: Sequence[str], most: int) -> str:
    """Such as “a, b and 3 more”."""
    named = ", ".join(names[:most])
    return f"{named} and {len(names) - most:,} more" if names[most:] else named


def without_quotation(note: str) -> str:
    """A note for a file that is passed on. All from the first quotation mark to the last goes, since marks may nest."""
    return re.sub("“.*”", "“…”", note, flags=re.DOTALL)
