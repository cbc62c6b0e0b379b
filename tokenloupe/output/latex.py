"""Blocks as LaTeX that needs no package. Scripts other than Latin need XeLaTeX or LuaLaTeX."""

from collections.abc import Sequence

from .blocks import Block, Caution, Cell, Code, Facts, Finding, Heading, PlainBlock, Table, Text, footer, plain, shown

_LATEX = str.maketrans(
    {
        "&": r"\&",
        "%": r"\%",
        "$": r"\$",
        "#": r"\#",
        "_": r"\_",
        "{": r"\{",
        "}": r"\}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "×": r"$\times$",
        "†": r"\dag{}",
    }
)


def to_latex(*blocks: Block) -> str:
    return "\n\n".join(map(_paragraph, plain(blocks))) + "\n"


def _paragraph(block: PlainBlock) -> str:
    match block:
        case Finding(text, explanation):
            return _text(f"{text} {explanation}".strip())
        case Text(text) | Caution(text):
            return _text(text)
        case Heading(text):
            return r"\paragraph{" + _text(text) + "}"
        case Code(text):
            return "\\\\\n".join(r"\texttt{" + _text(line) + "}" for line in text.splitlines())
        case Facts(values):
            return _text("; ".join(f"{name}: {value}" for name, value in values.items()))
        case Table():
            return _table(block)


def _table(table: Table) -> str:
    alignments = "l" + "r" * (len(table.columns) - 1)
    title = [f"{table.title}."] if table.title else []
    lines = [
        r"\begin{table}",
        r"\centering",
        r"\begin{tabular}{" + alignments + "}",
        r"\hline",
        _row(table.columns),
        r"\hline",
        *map(_row, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\caption{" + _text(" ".join([*title, *footer(table)])) + "}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _row(row: Sequence[Cell]) -> str:
    return " & ".join(_text(shown(cell)) for cell in row) + r" \\"


def _text(text: str) -> str:
    return " ".join(text.splitlines()).translate(_LATEX)
