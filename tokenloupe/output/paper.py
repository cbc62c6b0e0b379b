"""What a paper needs of a result: one table, one figure, a methods paragraph and its references.

A feature describes these once, as a `Paper`. It is plain data, so a project can hold it, and none of it quotes the
corpus. The command's `--paper`, `write_paper` and the page's download all give `paper_files` of it.
"""

import io
import textwrap
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import OptionError
from .blocks import Bars, Plot, Table
from .charts import THEMES, bars_svg
from .files import check_file_is_writable, staging, whole_file, write_text
from .latex import comment, has_stand_ins, label_text, latex_file, latex_text, needs_two_columns, to_latex
from .pdf import Pdf, to_pdf
from .plots import plot_svg
from .references import known, to_bibtex

_FIGURE_FILES = ("figure.pdf", "figure.tex")
_NO_FONT = "No font on this computer has the letters of a name in the figure, so it is in Latin letters."
_STAND_INS = "pdfLaTeX cannot set some of the names, so they are printed in Latin letters. A comment says what to do."


@dataclass(frozen=True)
class Statement:
    """A sentence or two of the methods."""

    text: str
    cites: Sequence[str] = ()
    """Keys of `references.py`. They are cited where the text ends."""


@dataclass(frozen=True)
class Paper:
    table: Table
    """Its signature and its label are also the figure's."""
    figure: Plot | Bars | None
    figure_caption: str
    methods: Sequence[Statement]
    notes: Sequence[str] = ()
    """What its author should know, such as why there is no figure."""


def paper_files(paper: Paper) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and what their author should know."""
    signature = paper.table.signature or ""
    cited = [key for statement in paper.methods for key in statement.cites]
    texts = {
        "table.tex": to_latex(paper.table),
        "methods.tex": _methods(paper.methods, signature),
        # BibTeX has no comments, and would read a signature's @ as the start of an entry.
        "references.bib": f"{comment('Signature: ' + signature.replace('@', ' '))}\n\n{to_bibtex(cited)}",
    }
    notes = [*paper.notes, *(["The table needs two columns."] if needs_two_columns(paper.table) else [])]
    files = {}
    if paper.figure:
        pdf = to_pdf(paper.figure, signature)
        files["figure.pdf"] = pdf.content
        texts["figure.tex"] = _figure(pdf, paper)
        notes += ["The figure needs two columns."] if pdf.needs_two_columns else []
        notes += [_NO_FONT] if pdf.has_stand_ins else []
    notes += [_STAND_INS] if any(map(has_stand_ins, texts.values())) else []
    texts["preview.tex"] = _preview(signature, has_figure=bool(paper.figure), has_references=bool(cited))
    return {name: text.encode() for name, text in texts.items()} | files, notes


def write_paper_folder(paper: Paper, folder: Path) -> list[str]:
    """Gives what the author should know. A file that they have edited is kept, in a subfolder."""
    files, notes = paper_files(paper)
    with staging(folder) as stage:
        for name, content in files.items():
            (stage.folder / name).write_bytes(content)
        replaced = stage.commit(outdated=_FIGURE_FILES)
    return [*notes, *filter(None, [replaced])]


def paper_zip(paper: Paper) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in paper_files(paper)[0].items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def check_figure_file(path: Path, endings: Sequence[str] = (".pdf", ".svg")) -> None:
    """Raises now what writing would raise after long work."""
    if path.suffix.lower() not in endings:
        listed = f"{', '.join(endings[:-1])} or {endings[-1]}"
        raise OptionError(f"A chart's file must end in {listed}, and {path} does not.")
    check_file_is_writable(path)


def write_figure(path: Path, figure: Plot | Bars, signature: str) -> list[str]:
    """Writes a PDF or an SVG, by the file's ending. Gives what the author should know."""
    if path.suffix.lower() == ".svg":
        theme = THEMES["light"]
        svg = bars_svg(figure, theme, signature) if isinstance(figure, Bars) else plot_svg(figure, theme, signature)
        write_text(path, svg)
        return []
    pdf = to_pdf(figure, signature)
    with whole_file(path) as unfinished:
        unfinished.write_bytes(pdf.content)
    return [_NO_FONT] if pdf.has_stand_ins else []


def _methods(statements: Sequence[Statement], signature: str) -> str:
    sentences = []
    for statement in statements:
        text = latex_text(statement.text)
        if keys := ",".join(known(statement.cites)):
            text = rf"{text.removesuffix('.')}~\citep{{{keys}}}."
        sentences.append(textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False))
    # File names and versions cannot be hyphenated, so the spaces may stretch instead.
    body = "\n".join([r"\providecommand{\citep}{\cite}", r"\begin{sloppypar}", *sentences, r"\end{sloppypar}"])
    return latex_file(["It cites references.bib. Add where your texts come from."], signature, body)


def _figure(pdf: Pdf, paper: Paper) -> str:
    environment = "figure*" if pdf.needs_two_columns else "figure"
    label = "fig:" + label_text(paper.table.label)
    lines = []
    for page in range(1, pdf.pages + 1):
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            rf"\includegraphics{f'[page={page}]' if page > 1 else ''}{{figure.pdf}}",
            rf"\caption{{{latex_text(paper.figure_caption)}{' (Continued.)' if page > 1 else ''}}}",
            rf"\label{{{label}{f'-{page}' if page > 1 else ''}}}",
            rf"\end{{{environment}}}",
        ]
    fit = "needs two columns" if pdf.needs_two_columns else "fits one column"
    remark = rf"This figure {fit} of a two-column paper. The preamble must have \usepackage{{graphicx}}."
    return latex_file([remark], paper.table.signature, "\n".join(lines))


def _preview(signature: str, *, has_figure: bool, has_references: bool) -> str:
    lines = [
        r"\documentclass[twocolumn]{article}",
        r"\usepackage{booktabs,graphicx,url}",
        r"\usepackage[round]{natbib}",
        r"\begin{document}",
        r"\input{methods}",
        r"\input{table}",
        *([r"\input{figure}"] if has_figure else []),
        *([r"\sloppy\bibliographystyle{plainnat}", r"\bibliography{references}"] if has_references else []),
        r"\end{document}",
    ]
    remark = "To see it all: pdflatex preview; bibtex preview; pdflatex preview; pdflatex preview"
    return latex_file([remark], signature, "\n".join(lines))
