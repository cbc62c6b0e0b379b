"""Files that hold more than their text, or hold it in an unusual layout."""

import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ..samples import ENGLISH, ROWS, SPANISH, delimited
from .reading_back import gold, offered, units
from .test_elan import child, document, timed

PAIRS = ROWS[1:]
ONE_COLUMN = delimited([[sentence] for sentence in ENGLISH])
WITH_COMMAS = ["Well, yes.", "No, not now, thanks.", "Tea, please."]
ROLLING = ["habari za leo", "habari za leo", "habari za leo\nkaribu", "karibu", "karibu\nasante"]


def notes(path):
    return " ".join(load_corpus(path).notes)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", f"```csv\n{delimited(ROWS)}```\n", [ENGLISH, SPANISH]),
        ("t.csv", f"```\n{delimited(PAIRS)}```\n", [ENGLISH, SPANISH]),
        ("t.csv", f"```csv\n{ONE_COLUMN}```", [ENGLISH]),
        ("t.csv", ONE_COLUMN.replace("\r\n", ",\n", 1), [ENGLISH]),
        ("t.csv", ",\n".join([*WITH_COMMAS, ""]), [WITH_COMMAS]),
        ("t.csv", delimited([["Alone.", ""], *PAIRS]), [["Alone.", *ENGLISH], ["", *SPANISH]]),
        ("t.tsv", "Su \tO\nçok\tO \n soğuk\tO\n", [["Su çok soğuk"]]),
        ("t.tsv", 'ev\tevde\tN;LOC\n"a\t"ada\tN;LOC\nsu\tsuda\tN;LOC\n', [["evde", '"ada', "suda"]]),
        ("t.srt", "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Да</i>\n{смех}\n", [["Да {смех}"]]),
        ("t.txt", "00:00:01,000 --> 00:00:02,000\nДа\n\n00:00:03,000 --> 00:00:04,000\nНет\n", [["Да", "Нет"]]),
        ("t.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<ruby>漢<rt>かん</rt>字<rt>じ</ruby>を\n", [["漢字を"]]),
        (
            "t.usfm",
            "\\id PSA\n\\c 1\n\\q1\n\\v 1 Heri.\n\\qa Beth\n\\id MRK Biblia\n\\c 1\n\\p\n\\v 1 Mwanzo.\n",
            [["Heri.", "Mwanzo."]],
        ),
        ("t.po", 'msgid "No"\nmsgstr "Non"\n\nmsgid "translator-credits"\nmsgstr "A <a@b.c>"\n', [["Non"], ["No"]]),
        ("t.txt", "\\ref 1\n\\tx Evde.\n\\lx ev DA\n\\ft At home.\n", [["Evde."], ["At home."]]),
        ("t.txt", "\\lx ev\n\\tx Evde.\n\\lx su\n\\tx Suda.\n", [["ev", "su"]]),
    ],
)
def test_only_the_text_is_read(write, name, content, expected):
    assert units(write(name, content)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (delimited([["Field trip", ""], ["", ""], *PAIRS]), [ENGLISH, SPANISH]),
        (f"# Field trip\n# Exported: 2026\n{ONE_COLUMN}", [ENGLISH]),
        (f"Field trip\n{ONE_COLUMN}", [ENGLISH]),
    ],
)
def test_a_title_above_a_table_with_no_header_is_left_out_with_a_note(write, content, expected):
    path = write("t.csv", content)
    assert units(path) == expected
    assert "Field trip" in notes(path)


@pytest.mark.parametrize(
    ("name", "separator"), [("t.txt", ","), ("t.txt", "; "), ("t.txt", " ||| "), ("t.md", " | "), ("t.csv", ", ")]
)
def test_lines_that_look_like_rows_get_a_note(write, name, separator):
    rows = [("Hi there.", "Hola."), ("Come in.", "Pasa."), ("Sit down.", "Siéntate.")]
    assert "looks like a table" in notes(write(name, "\n".join(map(separator.join, rows))))


@pytest.mark.parametrize("lines", [ENGLISH, ["Well, yes.", "No, thanks.", "Tea, please."], ["One,", "two,", "three,"]])
def test_prose_gets_no_such_note(write, lines):
    assert not notes(write("t.txt", "\n".join(lines)))


@pytest.mark.parametrize(("name", "start", "comma"), [("t.vtt", "WEBVTT\n\n", "."), ("t.srt", "", ",")])
def test_rolling_captions_count_each_line_once(write, name, start, comma):
    content = start
    for second, cue in enumerate(ROLLING, 1):
        content += f"{second}\n00:00:0{second}{comma}000 --> 00:00:0{second}{comma}900\n{cue}\n\n"
    path = write(name, content)
    assert units(path) == [["habari za leo", "karibu", "asante"]]
    assert "4 lines shown again" in notes(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("0:00:01.000,0:00:02.000\nДа\n", "SubViewer"), ("1" + "\t_" * 9 + "\n", "in place of its words")],
)
def test_what_has_no_text_to_read_is_refused(write, content, cause):
    with pytest.raises(CorpusError, match=cause):
        units(write("t.txt", content))


def test_headwords_are_in_the_usual_spelling_whichever_form_comes_first(write):
    entries = ""
    for forms in [{"sw-fonipa": "ɲumba", "sw-Arab": "نيومبا", "sw": "nyumba"}, {"sw-fonipa": "maɟi", "sw": "maji"}]:
        written = "".join(f'<form lang="{language}"><text>{text}</text></form>' for language, text in forms.items())
        entries += f"<entry><lexical-unit>{written}</lexical-unit></entry>"
    assert units(write("t.lift", f"<lift>{entries}</lift>")) == [["nyumba", "maji"]]


def test_speakers_tiers_are_paired_by_purpose_and_not_by_order(write):
    tiers = [
        timed("tx-AB", {1: "Dün.", 2: "%ignore%"}, attributes='PARTICIPANT="Ana Bell"'),
        timed("tx-MT", {3: "Ne?"}, attributes='PARTICIPANT="MT"'),
        child("A English", "tx-AB", {1: "Yesterday."}, 'PARTICIPANT="Ana Bell"'),
        child("A French", "tx-AB", {1: "Hier."}, 'PARTICIPANT="Ana Bell"'),
        child("M French", "tx-MT", {3: "Quoi ?"}, 'PARTICIPANT="MT"'),
        child("M English", "tx-MT", {3: "What?"}, 'PARTICIPANT="MT"'),
    ]
    path = write("t.eaf", document(*tiers))
    assert units(path) == [["Dün.", "Ne?"], ["Yesterday.", "What?"], ["Hier.", "Quoi ?"]]


def test_a_tier_with_the_same_times_is_not_another_speaker(write):
    tiers = [
        timed("S1", {1: "Dün."}, attributes='PARTICIPANT="A"'),
        timed("S2", {1: "Hier."}, attributes='PARTICIPANT="B"'),
    ]
    path = write("t.eaf", document(*tiers))
    assert units(path) == [["Dün."]]
    assert offered(path) == {"S2": ["Hier."]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", "```\ngöz|ler\nev|de\n```\n"),
        ("g.csv", "göz | ler\nev | de\n"),
        ("g.csv", "# From a grammar\ngöz|ler\nev|de\n"),
        ("g.csv", "word|morphemes\ngözler|göz+ler\nevde|ev+de\n"),
        ("g.txt", "gözler | göz+ler\nevde | ev+de\n"),
    ],
)
def test_bars_in_gold_are_told_from_bars_between_columns(write, name, content):
    assert gold(write(name, content)) == (["göz|ler", "ev|de"], [])


def test_quotation_marks_around_parts_are_not_scored_as_letters(write):
    assert gold(write("g.txt", 'göz|ler\n"ev"|"de"\n')) == (["göz|ler"], ['ev|"de"'])


def test_a_speaker_may_have_a_languages_name(write):
    tiers = [
        timed("Mari", {1: "Dün."}, attributes='PARTICIPANT="S1"'),
        timed("Mehmet", {2: "Ne?"}, attributes='PARTICIPANT="S2"'),
    ]
    assert units(write("t.eaf", document(*tiers))) == [["Dün.", "Ne?"]]
