"""Blocks as LaTeX that needs no package. Scripts other than Latin need XeLaTeX or LuaLaTeX."""

from collections.abc import Sequence

from .blocks import (
    Block,
    Caution,
    Cell,
    Chart,
    Code,
    Cuts,
    Details,
    Drawing,
    Facts,
    Finding,
    Heading,
    Note,
    Problem,
    Signature,
    Table,
    Text,
    cuts_text,
    facts_shown,
    footer,
    shown,
)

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
        "×": r"$\times$",
        "†": r"\dag{}",
    }
)


def to_latex(*blocks: Block) -> str:
    return "\n\n".join(filter(None, map(_paragraph, blocks))) + "\n"


def _paragraph(block: Block) -> str:
    match block:
        case Finding(text, explanation):
            return _text(f"{text} {explanation}".strip())
        case Text(text) | Note(text) | Caution(text) | Problem(text):
            return _text(text)
        case Heading(text):
            return r"\paragraph{" + _text(text) + "}"
        case Code(text) | Signature(text):
            return r"\texttt{" + _text(text) + "}"
        case Facts():
            return _text("; ".join(f"{name}: {value}" for name, value in facts_shown(block).items()))
        case Cuts():
            return _text(cuts_text(block))
        case Table():
            return _table(block)
        case Chart(_, plain) | Drawing(_, plain):
            return to_latex(*plain).strip()
        case Details(title, blocks):
            return to_latex(Heading(title), *blocks).strip()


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
