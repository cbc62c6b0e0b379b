"""Blocks in each of the four renderers. A user's text stays text in all of them."""

import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tokenloupe.output import html as markup
from tokenloupe.output.blocks import (
    Bar,
    BarGroup,
    Bars,
    Caution,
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
    counted,
    percent,
    shown,
    to_csv,
    with_interval,
)
from tokenloupe.output.charts import THEMES, bars_svg, svg_document, svg_text
from tokenloupe.output.html import document, to_html
from tokenloupe.output.latex import to_latex
from tokenloupe.output.markdown import markdown_text, to_markdown
from tokenloupe.output.stored import from_stored, to_stored
from tokenloupe.output.terminal import print_blocks

from ..support import HOSTILE

TABLE = Table(["Name", "Tokens"], [["a|b_", 1234]], notes=["50% lost."], signature="v1")


def every_block(text):
    return [
        *(kind(text) for kind in (Text, Note, Caution, Problem, Heading, Code, Signature)),
        Finding(text, text),
        Facts({text: text}, f"https://{text}"),
        Cuts(text, [[text, text]]),
        Table([text], [[text]], [text], text, text),
        Bars(text, [BarGroup(text, [Bar(text, "#000", 1, text, tooltip=text)], text)], [text]),
        Chart(lambda: None, [Text(text)]),
        Drawing(lambda: markup.name_html(text, "#000") + markup.progress_html(text, 0.5), [Text(text)]),
        Details(text, [Text(text)]),
    ]


def test_text_never_becomes_html():
    for html in [*map(to_html, every_block(HOSTILE)), document(HOSTILE, "")]:
        assert "&lt;img src=x onerror=&quot;" in html
        assert "<img" not in html


@pytest.mark.parametrize("text", ["<b>a</b> *b* [c](d) `e`", "- a", "+ a", "1. a", "---", "# a", "    a", "```\n<b>"])
def test_text_never_becomes_markdown(text):
    def structure(text):
        tokens = MarkdownIt().enable("table").parse(to_markdown(*every_block(text)))
        return [(token.type, {child.type for child in token.children or []}) for token in tokens]

    assert structure(text) == structure("a")


def test_text_never_becomes_latex():
    text = r"\input{x} 5% $y$"
    lines = to_latex(Table([text], [[text]], title=text, groups=[text], label=text)).splitlines()
    assert r"\textbackslash{}input\{x\} 5\% \$y\$ \\" in lines
    assert not any(r"\input" in line for line in lines)


def test_text_never_steers_the_terminal(capsys):
    print_blocks(*every_block("\x1b[2J\u202e"), verbose=True)
    assert not {"\x1b", "\u202e"} & set(capsys.readouterr().out)


@pytest.mark.parametrize(("verbose", "rest"), [(False, "--verbose adds: Method.\n"), (True, "\nMethod\nCounted.\n")])
def test_the_terminal_prints_details_only_when_asked(capsys, verbose, rest):
    blocks = [Finding("It fits."), Cuts("Cut", [["a", "b"], ["c"]]), Details("Method", [Note("Counted.")])]
    print_blocks(*blocks, verbose=verbose)
    assert capsys.readouterr().out == f"It fits.\n\nCut: a|b  c\n{rest}"


def test_a_block_with_nothing_to_say_is_not_shown(capsys):
    empty = [Note(""), Cuts("Cut", []), Details("More", [Caution("")])]
    print_blocks(*empty, verbose=True)
    assert (to_html(*empty), to_markdown(*empty), capsys.readouterr().out) == ("", "\n", "")


def test_nothing_stands_between_the_pieces_of_a_joined_word():
    assert "<span>ال</span><span>كتا</span><span>ب</span>" in to_html(Cuts("Cut", [["ال", "كتا", "ب"]]))


def test_bars_share_one_scale_and_their_intervals_stay_inside_the_image():
    groups = [BarGroup("A", [Bar("x", "#000", 1, "1")]), BarGroup("B", [Bar("x", "#000", 3, "3", (2, 6))])]
    image = ElementTree.fromstring(bars_svg(Bars("Title", groups), THEMES["light"], "v1"))
    short, long = (float(bar.get("width")[:-1]) for bar in image.findall(".//{*}g/{*}rect"))
    assert long / short == pytest.approx(3, abs=0.01)
    assert 90 < float(image.find(".//{*}line").get("x2")[:-1]) < 100


def test_any_text_gives_well_formed_svg():
    label = svg_text(0, 0, "<a>\x00\uffff", "#000")
    image = ElementTree.fromstring(svg_document([label], 10, THEMES["dark"], "&"))
    assert list(image.itertext()) == ["&", "<a><U+0000>\ufffd"]


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.0004, "<0.1%"), (0.125, "12.5%"), (0.5, "50%"), (0.9996, ">99.9%"), (1, "100%")]
)
def test_rounding_never_hides_a_loss(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(("count", "text"), [(0, "0 lines"), (1, "1 line"), (1000, "1,000 lines")])
def test_only_one_is_singular(count, text):
    assert counted(count, "line") == text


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


GROUPED = Table(
    ["Tokenizer", "Bits", "Loss", "Bits"],
    [["a", 1.5, "0%", 2.5], ["b", 1.75, "0%", 2.25]],
    best=[(0, 1), (1, 3)],
    groups=["", "news", "news", "a long name"],
)


def test_the_best_cells_and_the_groups_of_columns_reach_every_renderer(capsys):
    print_blocks(GROUPED)
    assert capsys.readouterr().out.splitlines()[:5] == [
        "           news          a long name",
        "Tokenizer  Bits    Loss  Bits",
        "---------  ------  ----  -----------",
        "a          1.50 ★  0%    2.50",
        "b          1.75    0%    2.25 ★",
    ]
    assert "| Tokenizer | news: Bits | news: Loss | a long name: Bits |" in to_markdown(GROUPED)
    assert "| a | **1.50** | 0% | 2.50 |" in to_markdown(GROUPED)
    assert re.findall("<b>(.*?)</b>", to_html(GROUPED)) == ["1.50", "2.25"]
    assert 'colspan="2"><bdi>news<' in to_html(GROUPED)
    assert to_html(*from_stored(json.loads(json.dumps(to_stored([GROUPED]))))) == to_html(GROUPED)


@pytest.mark.parametrize(
    ("bounds", "text"),
    [
        ((3.02, 3.19), "3.10 [3.02, 3.19]"),
        ((3.098, 3.104), "3.101 [3.098, 3.104]"),
        ((3.101, 3.101), "3.10"),
        (None, "3.10"),
    ],
)
def test_the_ends_of_an_interval_never_read_the_same(bounds, text):
    assert with_interval(3.101, bounds) == text
