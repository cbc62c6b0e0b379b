"""A comparison as tables, charts and exports."""

import csv
import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from tokenloupe import compare
from tokenloupe.comparing.charts import heat_map
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.comparing.views import comparison_blocks
from tokenloupe.output.html import to_html

from ..support import HOSTILE, real

COLOURS = {"gpt2": "#111111", "bytes": "#222222"}


@pytest.mark.parametrize("form", ["csv", "json", "markdown", "latex"])
def test_each_export_carries_the_signature_and_the_mark(cli, form):
    arguments = ("compare", "-t", "mbert", "-t", "gpt2", "--languages", "amh")
    digest = cli.json(*arguments)["signature"].split("#")[1][:10]
    output = cli(*arguments, "--format", form)
    assert digest in output
    if form == "csv":
        assert [row["rankable"] for row in csv.DictReader(io.StringIO(output))] == ["False", "True"]
    elif form == "json":
        assert [row["rankable"] for row in json.loads(output)["rows"]] == [False, True]
    else:
        mbert_lines = [line for line in output.splitlines() if "mBERT" in line]
        assert ("loses text" if form == "markdown" else r"$\dagger$") in mbert_lines[0]


def test_names_stay_text_in_exports(cli, write):
    corpus = write("t.csv", 'en,"=1+1 <b>_x_|50% [a](b)"\nred kite,milan royal\n')

    def exported(form):
        return cli("compare", "-t", "bytes", "--corpus", corpus, "--header", "1", "--format", form)

    assert "'=1+1" in exported("csv")
    assert ",=1+1" not in exported("csv")
    assert r"=1+1 \<b\>\_x\_\|50% [a\](b)" in exported("markdown")
    assert r"\textless{}b\textgreater{}\_x\_\textbar{}50\%" in exported("latex")


@pytest.fixture
def command(write):
    # gpt2 has one token for "Hello" and one for " world". The texts have 5 and 11 bytes.
    corpus = write("eng.txt", "Hello").parent
    write("fra.txt", "Hello world")
    return ["compare", "-t", "gpt2", "-t", "bytes", "--corpus", corpus / "eng.txt", corpus / "fra.txt", "--aligned"]


def test_the_wide_table_in_each_format(cli, command):
    wide = [*command, "--wide"]
    records = list(csv.DictReader(io.StringIO(cli(*wide, "--format", "csv"))))
    figures = [(record["language_name"], record["gpt2"], record["bytes"]) for record in records]
    assert figures == [("English", "1.0", "1.0"), ("French", "2.0", "2.2")]
    assert cli.json(*wide, "--measure", "chars_per_token")["rows"][1]["figures"] == {"gpt2": 5.5, "bytes": 1}
    assert "| 2.00× | 2.20× |" in cli(*wide, "--format", "markdown")
    # One line cannot tell two tokenizers apart, so they tie.
    assert r"& \textbf{2.00$\times$} & \textbf{2.20$\times$} \\" in cli(*wide, "--format", "latex")
    assert "Premium over English" in cli(*wide)


def test_the_wide_table_marks_what_is_not_rankable(cli):
    wide = ["compare", "-t", "gpt2", "-t", "mbert", "--languages", "amh,fra", "--wide"]
    assert [row["not_rankable"] for row in cli.json(*wide)["rows"]] == [["mbert"], []]
    assert ",mbert,premium," in cli(*wide, "--format", "csv")
    assert cli(*wide, "--format", "markdown").count("†") == 2  # The figure, and the note.


def test_the_chart_as_an_image_and_as_a_page(cli, command, tmp_path):
    signature = cli.json(*command, "--chart", tmp_path / "new" / "chart.svg")["signature"]
    image = ElementTree.parse(tmp_path / "new" / "chart.svg").getroot()
    widths = [bar.get("width").removesuffix("%") for bar in image.findall(".//{*}g/{*}rect")]
    assert [float(width) / float(widths[0]) for width in widths] == pytest.approx([1, 1, 2, 2.2], abs=0.01)

    cli(*command, "--chart", tmp_path / "chart.html", "--measure", "chars_per_token")
    page = (tmp_path / "chart.html").read_text(encoding="utf-8")
    assert ">5.50</text>" in page
    assert signature in page


def test_a_languages_name_stays_text_in_a_chart(cli, write, tmp_path):
    name = HOSTILE.replace('"', "'")
    corpus = write("texts.tsv", f"English\t{name}\nHello.\tAzul fell-awen.\nYes, it is.\tIh, d tidet.\n")
    for file in ("chart.svg", "chart.html"):
        cli("compare", "-t", "bytes", "--corpus", corpus, "--chart", tmp_path / file)
        assert "&lt;img" in (tmp_path / file).read_text(encoding="utf-8")
        assert "<img" not in (tmp_path / file).read_text(encoding="utf-8")


def test_a_chart_that_cannot_be_made_says_why(cli, command, tmp_path):
    assert "must end in .pdf, .svg or .html" in cli.error(*command, "--chart", tmp_path / "eng.txt")
    assert "Choose a baseline" in cli.error(*command, "--chart", tmp_path / "chart.svg", "--measure", "saving")
    assert not (tmp_path / "chart.svg").exists()


@pytest.fixture(scope="module")
def comparison():
    return compare([real("gpt2"), real("bytes")], languages=["eng"])


@pytest.mark.parametrize("stars_best", [True, False])
def test_the_heat_map_stars_a_winner_only_where_the_measure_says_so(comparison, stars_best):
    measure = replace(MEASURES["chars_per_token"], stars_best=stars_best)
    table, _ = to_html(heat_map(comparison, measure, COLOURS)).split("</table>")
    assert ("★" in table) == stars_best


@pytest.mark.parametrize(
    ("saving", "bounds", "text"),
    [
        (0.2, (0.125, 0.25), "5.0× more [4.0×, 8.0× more]"),
        (0.55, (0.4, 0.6), "-45% [-60%, -40%]"),
        (2.1, (1.9, 2.3), "2.1× fewer [1.9×, 2.3× fewer]"),
    ],
)
def test_a_savings_interval_reads_from_low_to_high_in_one_unit(comparison, saving, bounds, text):
    row = replace(comparison.rows[0], saving=saving, saving_interval=bounds)
    assert MEASURES["saving"].text(row, with_interval=True) == text


@pytest.mark.parametrize(
    ("view", "in_sight", "folded"),
    [(None, "tl-bars", True), ("heat", "tl-heat", False), ("map", "tl-map", True), ("best", "tl-ranking", False)],
)
def test_each_view_is_a_finding_and_one_picture(comparison, view, in_sight, folded):
    html = to_html(*comparison_blocks(comparison, MEASURES["chars_per_token"], COLOURS, view=view))
    shown, _, fold = html.partition("<details")
    assert shown.startswith('<p class="tl-finding">gpt2 needs the fewest tokens for English.<')
    assert [name for name in ("tl-bars", "tl-heat", "tl-map", "tl-ranking") if name in shown] == [in_sight]
    assert ("tl-heat" in fold) == folded


def test_gini_and_premiums_are_shown_only_where_they_bear(cli, command):
    assert "Gini" not in cli(*command)
    assert "gpt2 0.167" in cli(*command, "--verbose")  # Premiums of 1 and 2 give 1 ÷ 6.
    assert "remium" not in cli("compare", "-t", "bytes", "--languages", "eng")
    two = compare([real("bytes")], languages=["eng", "kab"])
    has_gini = {key: "Gini" in to_html(heat_map(two, MEASURES[key], COLOURS)) for key in ("premium", "chars_per_token")}
    assert has_gini == {"premium": True, "chars_per_token": False}


def test_a_languages_code_is_shown_only_where_two_share_a_name():
    comparison = compare([real("bytes")], languages=["eng", "kab", "fra"])
    english, kabyle, french = comparison.languages
    twins = replace(comparison, languages=(english, kabyle, replace(french, name="Kabyle")))
    assert list(twins.language_names().values()) == ["English", "Kabyle (kab_Latn)", "Kabyle (fra_Latn)"]
