"""`compare --wide` and `compare --chart`."""

import csv
import io
from xml.etree import ElementTree

import pytest

from ..support import HOSTILE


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
    assert r"& 2.00$\times$ & 2.20$\times$ \\" in cli(*wide, "--format", "latex")
    assert "Premium over English" in cli(*wide)


def test_the_wide_table_marks_what_is_not_rankable(cli):
    wide = ["compare", "-t", "gpt2", "-t", "mbert", "--languages", "amh,fra", "--wide"]
    assert [row["not_rankable"] for row in cli.json(*wide)["rows"]] == [["mbert"], []]
    assert ",mbert,premium," in cli(*wide, "--format", "csv")
    assert cli(*wide, "--format", "markdown").count("†") == 2  # The figure, and the note.


def test_the_chart_as_an_image_and_as_a_page(cli, command, tmp_path):
    signature = cli.json(*command, "--chart", tmp_path / "new" / "chart.svg")["signature"]
    image = ElementTree.parse(tmp_path / "new" / "chart.svg").getroot()
    _, *widths = [bar.get("width") for bar in image.findall("{*}rect")]
    assert [float(width) / float(widths[0]) for width in widths] == pytest.approx([1, 1, 2, 2.2], abs=0.01)

    cli(*command, "--chart", tmp_path / "chart.html", "--measure", "chars_per_token")
    page = (tmp_path / "chart.html").read_text(encoding="utf-8")
    assert "<span>5.50</span>" in page
    assert signature in page


def test_a_languages_name_stays_text_in_a_chart(cli, write, tmp_path):
    name = HOSTILE.replace('"', "'")
    corpus = write("texts.tsv", f"English\t{name}\nHello.\tAzul fell-awen.\nYes, it is.\tIh, d tidet.\n")
    for file in ("chart.svg", "chart.html"):
        cli("compare", "-t", "bytes", "--corpus", corpus, "--chart", tmp_path / file)
        assert "&lt;img" in (tmp_path / file).read_text(encoding="utf-8")
        assert "<img" not in (tmp_path / file).read_text(encoding="utf-8")


def test_a_chart_that_cannot_be_made_says_why(cli, command, tmp_path):
    assert "must end in .svg or .html" in cli.error(*command, "--chart", tmp_path / "eng.txt")
    assert "Choose a baseline" in cli.error(*command, "--chart", tmp_path / "chart.svg", "--measure", "saving")
    assert not (tmp_path / "chart.svg").exists()
