import json
import re
from html import unescape

import pytest

from ..support import HOSTILE


@pytest.fixture
def report(cli, tmp_path):
    """Run the command with the byte tokenizer, and give the page that it wrote."""

    def run(*arguments):
        path = tmp_path / "reports" / "report.html"
        cli("report", "-t", "bytes", *arguments, "--out", path)
        return path.read_text(encoding="utf-8")

    return run


@pytest.fixture
def corpus(write):
    write("corpus/eng.txt", "ab\ncd\n")
    return write("corpus/kab_Latn.txt", "aɣ b\nẓẓ\n").parent


def text_shown(page):
    segments = re.search(r'<div class="tl-text"[^>]*>(.*?)</div>', page, re.DOTALL)[1]
    return unescape(re.sub(r"<[^>]*>", "", segments))


def test_the_report_holds_the_text_the_finding_and_the_signature(report, corpus, cli):
    page = report("azul", "--corpus", corpus, "--measure", "premium", "--json")
    assert text_shown(page) == "azul"
    # Kabyle takes 11 bytes here, and English 4.
    assert "needs 2.8× as many tokens for Kabyle as for English" in page
    assert json.loads(cli.out)["signature"] in unescape(page)


def test_the_reference_and_the_languages_can_be_chosen(report):
    page = report("--languages", "kab", "--reference", "French", "--measure", "premium")
    assert "for Kabyle as for French" in page


def test_a_measure_that_is_slow_to_count_is_counted(report, write):
    page = report("--corpus", write("eng.txt", "a bc de fg\n"), "--measure", "round_trip_rate")
    assert 'data-value="1.0"' in page


def test_without_a_text_a_line_of_the_first_language_is_shown(report, corpus):
    assert text_shown(report("--corpus", corpus, "--languages", "kab,eng")) == "aɣ b"


def test_a_long_file_is_shown_in_part_and_counted_whole(report, corpus, write):
    page = report("--file", write("long.txt", "abcd " * 2_500, "utf-16"), "--corpus", corpus)
    assert text_shown(page) == "abcd " * 2_000
    assert "The first 10,000 characters are shown" in page
    assert "<dd>12,500</dd>" in page


def test_the_report_loads_nothing_and_text_stays_text(report, corpus):
    page = report(HOSTILE, "--corpus", corpus)
    assert text_shown(page) == HOSTILE
    assert re.findall(r'<[^<>]* (?:src|href)="?([^" >]*)', page) == ["data:,"]


def test_a_corpus_is_not_overwritten_by_mistake(cli, corpus):
    assert "must end in .html" in cli.error("report", "-t", "bytes", "--corpus", corpus, "--out", corpus / "eng.txt")
    assert (corpus / "eng.txt").read_text(encoding="utf-8") == "ab\ncd\n"
