import pytest

from tokenloupe.output.blocks import Table, shown, to_csv
from tokenloupe.output.latex import to_latex
from tokenloupe.output.markdown import markdown_text, to_markdown

TABLE = Table(["Name", "Tokens"], [["a|b_", 1234]], notes=["50% lost."], signature="v1")


@pytest.mark.parametrize(
    ("cell", "text"),
    [(None, "–"), (True, "yes"), (False, "no"), (1, "1"), (0, "0"), (1234, "1,234"), (2 / 3, "0.67"), ("x", "x")],
)
def test_a_cell_as_people_read_it(cell, text):
    assert shown(cell) == text


def test_csv_keeps_numbers_plain_and_signs_each_row():
    assert to_csv(TABLE) == "Name,Tokens,signature\na|b_,1234,v1\n"


@pytest.mark.parametrize("formula", ["=1+1", " +1", "-x", "@SUM(A1)"])
def test_no_csv_cell_is_a_formula(formula):
    assert to_csv(Table([formula], [[formula], [-1]])) == f"'{formula}\n'{formula}\n-1\n"


def test_a_markdown_table():
    assert to_markdown(TABLE).splitlines() == [
        "| Name | Tokens |",
        "|---|---|",
        r"| a\|b\_ | 1,234 |",
        "",
        "50% lost.",
        "",
        "Signature: v1",
    ]


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("kab_Latn", "kab_Latn"),
        ("_a_", r"\_a\_"),
        ("[a](b)", r"[a\](b)"),
        ("[CLS] a", "[CLS] a"),
        ("# <s>\nb", r"\# \<s\> b"),
    ],
)
def test_markdown_escapes_only_what_would_be_markup(text, escaped):
    assert markdown_text(text) == escaped


def test_a_latex_table():
    lines = to_latex(TABLE).splitlines()
    assert r"\begin{tabular}{lr}" in lines
    assert r"a\textbar{}b\_ & 1,234 \\" in lines
    assert r"\caption{50\% lost. Signature: v1}" in lines
