r"""Tables and text as LaTeX that any engine compiles, with booktabs as its only package.

A table's width is worked out from the widths of its letters. It is a `table` if it fits one column of a two-column
paper, and else a `table*`. If even that is too narrow, intervals go beneath their figures, and then the type shrinks
by a point. What still does not fit a page goes on in further tables.

pdfLaTeX stops at a letter that it has no font for, and the other engines drop it. So a word such as አማርኛ is written
`\ownscript{አማርኛ}{amarenya}`, which prints the Latin stand-in until the author defines it otherwise.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, zip_longest

from ..text.characters import encodable, printable
from .blocks import Cell, Table, best_note, shown

# Sizes are in points. These are the ACL's, which are narrower than those of LaTeX's own two columns.
COLUMN_WIDTH = 219
PAGE_WIDTH = 455
# The widths of Computer Modern at 9 points, rounded up. It is wider than Times.
_WIDTHS = {
    **dict.fromkeys("il.,:;!'[]|", 2.6),
    **dict.fromkeys(" fj-", 3.1),
    **dict.fromkeys("rstI()", 3.7),
    **dict.fromkeys("cez†‡", 4.2),
    **dict.fromkeys("0123456789ago$*/–", 4.7),
    **dict.fromkeys("bdhknpquvxyJS", 5.2),
    **dict.fromkeys("wABCEFLPRTZ_", 7.0),
    **dict.fromkeys("DGHKNOQUVXY+×<>=&", 7.3),
    **dict.fromkeys("m%#", 7.8),
}
_WIDEST = 9.6
_BOLD_FACTOR = 1.16
_LONGEST_CELL_LINE = 30
_LONGEST_FIGURE_LINE = 40
_LONGEST_HEADING_LINE = 16
_LONGEST_GROUP_LINE = 20
_MOST_LINES = 48
# LaTeX can hold only so many floats while they wait for a page.
_MOST_WAITING = 10

_SYMBOLS = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    # After the end of a row, these three would be read as its options.
    **{symbol: "{" + symbol + "}" for symbol in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": "{`}",
    "×": r"$\times$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "✓": r"$\surd$",
    "✗": r"$\times$",
    "÷": r"$\div$",
    "★": r"$\star$",
    "≈": r"$\approx$",
    "→": r"$\to$",
    "·": r"$\cdot$",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "ʼ": "'",
    "ɛ": r"$\varepsilon$",
    "ɣ": r"$\gamma$",
    **{letter: letter for letter in "ßøØæÆœŒłŁı"},
}
_ACCENT_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331"
_ACCENTS = dict(zip(_ACCENT_MARKS, "`'^~=u.\"rHvdcb", strict=True))
_FIGURE = re.compile(r"[<>+\-−]?\d[\d,.]*(?![\w-])|[–†‡]?$")
_MINUS = re.compile(r"(?<![^\s\[])-(?=\d)")
_BETWEEN_WORDS = re.compile("([ “”(),])")
_OWN_SCRIPT = r"\ownscript"
_OWN_SCRIPT_DEFAULT = r"""% Names that pdfLaTeX cannot set are printed in Latin letters. For their own script, use
% XeLaTeX or LuaLaTeX with a font that has it, and put this in the preamble: \newcommand{\ownscript}[2]{#1}
\providecommand{\ownscript}[2]{#2}"""


@dataclass(frozen=True)
class _Setting:
    size: str
    scale: float
    """The width of its letters, against `_WIDTHS`."""
    padding: float


_ROOMY = _Setting(r"\footnotesize", 1, 4)
_TIGHT = _Setting(r"\footnotesize", 1, 2.5)
_SMALL = _Setting(r"\scriptsize", 0.92, 2)


def to_latex(table: Table) -> str:
    """The caption is the table's own, and what its marks mean. The other notes and the signature are comments."""
    is_wide = needs_two_columns(table)
    room = PAGE_WIDTH if is_wide else COLUMN_WIDTH
    if _width(table, _TIGHT) > room:
        table = replace(table, rows=[list(map(_with_interval_below, row)) for row in table.rows])
    setting = next((each for each in (_ROOMY, _TIGHT, _SMALL) if _width(table, each) <= room), _TIGHT)
    parts = [part for narrow in _narrow_enough(table, setting) for part in _short_enough(narrow)]
    legend = [note for note in table.notes if note.startswith(("†", "‡"))]
    caption = " ".join(filter(None, [table.caption or table.title, *best_note(table), *legend]))
    label = "tab:" + label_text(table.label or "results")

    floats = [_float(parts[0], caption, label, is_wide, setting)]
    for number, part in enumerate(parts[1:], 2):
        if number % _MOST_WAITING == 0:
            floats.append(r"\clearpage")
        floats.append(
            _float(part, f"{table.caption or table.title} (Continued.)", f"{label}-{number}", is_wide, setting)
        )
    fit = "needs two columns" if is_wide else "fits one column"
    remarks = [rf"This table {fit} of a two-column paper. The preamble must have \usepackage{{booktabs}}."]
    remarks += [note for note in table.notes if note not in legend]
    return latex_file(remarks, table.signature, "\n".join(floats))


def needs_two_columns(table: Table) -> bool:
    return _width(table, _TIGHT) > COLUMN_WIDTH


def latex_file(remarks: Sequence[str], signature: str | None, body: str) -> str:
    """`body` under its comments, and under the definition of `\\ownscript` if it uses that."""
    lines = list(map(comment, [*remarks, *([f"Signature: {signature}"] if signature else [])]))
    if has_stand_ins(body):
        lines.append(_OWN_SCRIPT_DEFAULT)
    return "\n".join([*lines, body]) + "\n"


def has_stand_ins(latex: str) -> bool:
    return _OWN_SCRIPT + "{" in latex


def comment(text: str) -> str:
    return "% " + _one_line(text)


def label_text(label: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", label.lower())


def latex_text(text: str) -> str:
    """`text` on one line, with nothing in it that LaTeX would run, or could not set."""
    return "".join(map(_word, _BETWEEN_WORDS.split(_one_line(text))))


def in_latin_letters(text: str) -> str:
    from anyascii import anyascii

    return anyascii(text) or "?"


def _one_line(text: str) -> str:
    return encodable(printable(" ".join(text.split())))


def _word(word: str) -> str:
    if (settable := _settable(word)) is not None:
        return settable
    original = "".join(_SYMBOLS.get(each, each) if each.isascii() else each for each in word)
    return f"{_OWN_SCRIPT}{{{original}}}{{{_settable(in_latin_letters(word))}}}"


def _settable(word: str) -> str | None:
    """None if a letter of `word` is not in the fonts that every LaTeX has."""
    letters: list[str] = []
    for character in unicodedata.normalize("NFD", word):
        if character in _ACCENTS and letters and re.fullmatch(r"(\\.\{)*[a-zA-Z]\}*", letters[-1]):
            letters[-1] = f"\\{_ACCENTS[character]}{{{letters[-1]}}}"
        elif character == "-" and letters[-1:] == ["-"]:
            letters += ["{}", "-"]  # Two hyphens would become a dash.
        elif character in _SYMBOLS or character.isascii():
            letters.append(_SYMBOLS.get(character, character))
        else:
            return None
    return "".join(letters)


def _float(table: Table, caption: str, label: str, is_wide: bool, setting: _Setting) -> str:
    environment = "table*" if is_wide else "table"
    alignments = "".join("r" if is_figures else "l" for is_figures in _figure_columns(table))
    best = set(table.best)
    body = []
    for number, row in enumerate(table.rows):
        if number and number in table.breaks:
            body.append(r"\midrule")
        cells = [_cell(shown(cell), (number, column) in best) for column, cell in enumerate(row)]
        body += map(_row, zip_longest(*cells, fillvalue=""))
    headings = [list(map(latex_text, lines)) for lines in _heading_lines(table)]
    lines = [
        rf"\begin{{{environment}}}[tp]",
        rf"\centering{setting.size}\setlength{{\tabcolsep}}{{{setting.padding}pt}}",
        rf"\begin{{tabular}}{{@{{}}{alignments}@{{}}}}",
        r"\toprule",
        *_group_rows(table),
        *map(_row, _resting_on_a_line(headings)),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{{label}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _cell(text: str, is_best: bool) -> list[str]:
    """Its lines. Of a best figure, the interval stays light."""
    lines = []
    for line in _cell_lines(_MINUS.sub("−", text) if _FIGURE.match(text) else text):
        figure, bracket, interval = line.partition("[")
        if is_best and figure:
            lines.append(rf"\textbf{{{latex_text(figure)}}} {latex_text(bracket + interval)}".strip())
        else:
            lines.append(latex_text(line))
    return lines


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _group_rows(table: Table) -> list[str]:
    if not any(table.groups):
        return []
    headings = []
    rules = ""
    for group, columns in _column_runs(table):
        lines = [
            rf"\multicolumn{{{len(columns)}}}{{c}}{{{latex_text(line)}}}"
            for line in textwrap.wrap(group, _LONGEST_GROUP_LINE)
        ]
        headings.append(lines)
        if group:
            rules += rf"\cmidrule(l){{{columns.start + 1}-{columns.stop}}}"
    blanks = [" & ".join([""] * count) for _, count in table.spans]
    rows = [[cell or blank for cell, blank in zip(row, blanks, strict=True)] for row in _resting_on_a_line(headings)]
    return [*map(_row, rows), rules]


def _resting_on_a_line(headings: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Rows in which headings of different heights all end on the last."""
    return list(zip_longest(*map(reversed, headings), fillvalue=""))[::-1]


def _column_runs(table: Table) -> list[tuple[str, range]]:
    ends = accumulate((count for _, count in table.spans), initial=0)
    return [(group, range(*bounds)) for (group, _), bounds in zip(table.spans, pairwise(ends), strict=True)]


def _cell_lines(text: str) -> list[str]:
    width = _LONGEST_FIGURE_LINE if _FIGURE.match(text) else _LONGEST_CELL_LINE
    return [part for line in text.splitlines() for part in textwrap.wrap(line, width)]


def _with_interval_below(cell: Cell) -> Cell:
    text = shown(cell)
    return re.sub(r" (\[.*\])(.*)", r"\2\n\1", text) if _FIGURE.match(text) else text


def _heading_lines(table: Table) -> list[list[str]]:
    """A heading is broken at spaces and slashes, so that it is little wider than its cells."""
    headings = []
    for column, heading in enumerate(table.columns):
        longest_cell = max((len(line) for row in table.rows for line in _cell_lines(shown(row[column]))), default=0)
        words = re.sub(r"(?<=\w)/", "/\0", heading)
        longest_word = max(map(len, re.split(r"[ \0]", words)))
        width = max(longest_cell, min(longest_word, _LONGEST_HEADING_LINE), 1)
        headings.append([heading] if len(heading) <= width else textwrap.wrap(words.replace("\0", " "), width))
    return headings


def _figure_columns(table: Table) -> list[bool]:
    columns = range(len(table.columns))
    return [bool(column) and all(_FIGURE.match(shown(row[column])) for row in table.rows) for column in columns]


def _width(table: Table, setting: _Setting) -> float:
    best = set(table.best)
    widths = [max(map(_text_width, lines), default=0) for lines in _heading_lines(table)]
    for number, row in enumerate(table.rows):
        for column, text in enumerate(map(shown, row)):
            width = max(map(_text_width, _cell_lines(text)), default=0)
            if (number, column) in best:
                width += min(_text_width(text.partition("[")[0]), width) * (_BOLD_FACTOR - 1)
            widths[column] = max(widths[column], width)
    total = 0.0
    for group, columns in _column_runs(table):
        under = sum(widths[column] * setting.scale + 2 * setting.padding for column in columns)
        total += max(
            under,
            max(map(_text_width, textwrap.wrap(group, _LONGEST_GROUP_LINE)), default=0) * setting.scale
            + 2 * setting.padding,
        )
    # The table has no padding at its edges, but a heading above its last columns keeps its own.
    return total - (1 if any(table.groups[-1:]) else 2) * setting.padding


def _text_width(text: str) -> float:
    words = _BETWEEN_WORDS.split(_one_line(text))
    words = [word if _settable(word) is not None else in_latin_letters(word) for word in words]
    letters = unicodedata.normalize("NFD", _MINUS.sub("+", "".join(words)))
    return sum(_WIDTHS.get(letter, _WIDEST) for letter in letters if letter not in _ACCENTS)


def _narrow_enough(table: Table, setting: _Setting) -> Iterator[Table]:
    """Parts that each fit the page. Each repeats the columns that name a row, and keeps a group whole."""
    if any(table.groups):
        first, *runs = [list(columns) for _, columns in _column_runs(table)]
    else:
        names = 2 if _figure_columns(table)[1:2] == [False] else 1
        first, runs = list(range(names)), [[column] for column in range(names, len(table.columns))]
    taken: list[int] = []
    for run in runs:
        if taken and _width(_with_columns(table, [*first, *taken, *run]), setting) > PAGE_WIDTH:
            yield _with_columns(table, [*first, *taken])
            taken = []
        taken += run
    yield _with_columns(table, [*first, *taken])


def _with_columns(table: Table, columns: Sequence[int]) -> Table:
    groups = [group for group, count in table.spans for _ in range(count)]
    return replace(
        table,
        columns=[table.columns[column] for column in columns],
        rows=[[row[column] for column in columns] for row in table.rows],
        groups=[groups[column] for column in columns],
        best=[(row, columns.index(column)) for row, column in table.best if column in columns],
    )


def _short_enough(table: Table) -> Iterator[Table]:
    """Parts that each fit on a page. They are cut at a rule, where there is one."""
    start = 0
    while True:
        heights = (max(len(_cell_lines(shown(cell))) for cell in row) for row in table.rows[start:][:_MOST_LINES])
        end = start + max(sum(total <= _MOST_LINES for total in accumulate(heights)), 1)
        if end < len(table.rows):
            end = max((row for row in table.breaks if start < row <= end), default=end)
        yield replace(
            table,
            rows=table.rows[start:end],
            best=[(row - start, column) for row, column in table.best if start <= row < end],
            breaks=[row - start for row in table.breaks if start < row < end],
        )
        if end >= len(table.rows):
            return
        start = end
