"""The tables, figures and references, in the programs that consume them."""

import re
from dataclasses import replace
from itertools import product

import pytest

from tokenloupe.output import references
from tokenloupe.output.blocks import Bar, BarGroup, Bars, Table
from tokenloupe.output.latex import latex_text, needs_two_columns, to_latex
from tokenloupe.output.paper import Paper, Statement, write_paper_folder

from ..latex import check_paper, compile_table, needs_latex

SMALL = Table(
    ["Tokenizer", "Size", "Bits"],
    [["a|b_", 1234, "2.10 [2.05, 2.15]"], ["c", 500, "-3% †"]],
    ["† Loses text.", "A long\nremark."],
    "corpus:x | tokenloupe:1",
    best=[(0, 2)],
    groups=["", "news", "news"],
    caption="50% of it.",
    label="study",
)
NAMES = [
    "a_b % c & d #1",
    r"\input{x} $y$ ~^",
    "[1] *",
    "አማርኛ",
    "Taqbaylit ẓḍčɛɣ",
    "Tiếng Việt",
    "雨 🙂",
    "a\x00\u202e--b",
]


def test_a_table_as_it_would_be_written_by_hand():
    assert to_latex(SMALL).splitlines() == [
        r"% This table fits one column of a two-column paper. The preamble must have \usepackage{booktabs}.",
        "% A long remark.",
        "% Signature: corpus:x | tokenloupe:1",
        r"\begin{table}[tp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        r"\begin{tabular}{@{}lrr@{}}",
        r"\toprule",
        r" & \multicolumn{2}{c}{news} \\",
        r"\cmidrule(l){2-3}",
        r"Tokenizer & Size & Bits \\",
        r"\midrule",
        r"a\textbar{}b\_ & 1,234 & \textbf{2.10} {[}2.05, 2.15{]} \\",
        r"c & 500 & $-$3\% $\dagger$ \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\caption{50\% of it. Bold marks the best, and its ties by a paired test. $\dagger$ Loses text.}",
        r"\label{tab:study}",
        r"\end{table}",
    ]


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("ẓčɣ", r"\d{z}\v{c}$\gamma$"),
        ("ệ", r"\^{\d{e}}"),
        ("a--b", "a-{}-b"),
        ("“ዜና”", r"``\ownscript{ዜና}{zena}''"),
        ("my Ѳ_1", r"my \ownscript{Ѳ\_1}{F\_1}"),
    ],
)
def test_letters_that_plain_latex_lacks(name, latex):
    assert latex_text(name) == latex


def grid(columns, rows, name="name", cell="12.34"):
    headings = ["Tokenizer", *(f"c{number}" for number in range(columns))]
    cells = [[f"{name}{row}", *[cell] * columns] for row in range(rows)]
    return Table(headings, cells, best=[(0, column + 1) for column in range(columns)], caption="A grid.")


@needs_latex
@pytest.mark.slow
def test_each_table_fits_where_it_says_that_it_does(tmp_path):
    # A name grows by a letter at a time, so some tables are within a letter of the column's edge.
    names = [letter * length for letter in "iaWm_%ẓአ" for length in range(4, 28)]
    tables = [grid(4, 1, name) for name in names]
    tables += [grid(columns, 2, cell="-1.25× [1.20×, 1.30×] †") for columns in range(1, 20)]
    for domains, name in product(range(1, 7), ["BPE", "Phrase-spanning BPE ✓ pick"]):
        groups = ["", *(f"held-out, Amharic {number}" for number in range(domains) for _ in range(3))]
        tables.append(replace(grid(3 * domains, 2, name), groups=groups))
    tables += [grid(2, 600), grid(2, 30, name="a/very-long_name" * 8)]
    assert {needs_two_columns(table) for table in tables} == {True, False}
    latex = "\\clearpage\n".join(re.sub(r"\\label.*", "", to_latex(table)) for table in tables)
    text = compile_table(tmp_path, latex)
    assert "name599" in text
    assert "c18" in text


def test_a_table_that_goes_on_loses_no_cell():
    latex = to_latex(grid(40, 100))
    assert latex.count("12.34") == 40 * 100
    assert latex.count(r"\textbf") == 40
    labels = re.findall(r"\\label\{(.*)\}", latex)
    assert len(set(labels)) == len(labels) > 1


@needs_latex
@pytest.mark.slow
def test_any_name_and_every_reference_compiles(tmp_path):
    table = Table(["Name", *NAMES], [[name, *range(len(NAMES))] for name in NAMES], NAMES, " ".join(NAMES) + "\n@x{")
    bars = Bars("$a_b$", [BarGroup(name, [Bar(name, "#2b83c6", 1, "1.00", (0.9, 1.1))]) for name in NAMES])
    keys = [key for name, key in vars(references).items() if name.isupper() and not name.startswith("_")]
    methods = [*map(Statement, NAMES), *(Statement("Cited.", [key]) for key in keys)]
    notes = write_paper_folder(Paper(table, bars, " ".join(NAMES), methods), tmp_path)

    preview, figure = check_paper(tmp_path)
    assert any("Latin letters" in note for note in notes)
    assert "አማርኛ" in (tmp_path / "table.tex").read_text("utf-8")
    assert "% c & d #1" in preview
    assert "Sennrich et al., 2016" in preview
    assert (tmp_path / "preview.bbl").read_text().count(r"\bibitem") == len(keys)
    assert "$a_b$" in figure
    assert "ẓḍčɛɣ" in figure


def test_a_file_that_its_author_edited_is_kept(tmp_path):
    paper = Paper(SMALL, None, "", [Statement("We counted.")])
    folder = tmp_path / "paper"
    assert write_paper_folder(paper, folder) == write_paper_folder(paper, folder) == []
    (folder / "methods.tex").write_text("Mine.")
    assert "methods.tex" in write_paper_folder(paper, folder)[0]
    assert (folder / "replaced" / "methods.tex").read_text() == "Mine."
