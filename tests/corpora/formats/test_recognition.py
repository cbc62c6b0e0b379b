import re
import subprocess
import sys
from functools import partial

import pytest

from tokenloupe import load_corpus
from tokenloupe.corpora.files import Contents, Source
from tokenloupe.corpora.formats import recognition
from tokenloupe.corpora.formats.recognition import PLAIN_TEXT, READABLE, REFUSED, Format, format_names
from tokenloupe.errors import CorpusError
from tokenloupe.linguistics.gold import gold_text

from ...support import ROOT, zipped
from ..samples import texts


def documented(heading):
    """The names and suffixes in the table below a heading of the manual."""
    page = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    section = page.split(f"# {heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| ([^|]+) \|([^|]+)\|", section, re.MULTILINE)[1:]
    return [(name, tuple(re.findall(r"`(.+?)`", suffixes))) for name, suffixes in rows]


def test_the_docs_list_the_formats_of_the_table():
    assert documented("Formats") == [(row.name, row.suffixes) for row in READABLE]
    assert documented("Refused files") == [(row.name, row.suffixes) for row in REFUSED]


def test_no_suffix_has_two_rows():
    suffixes = []
    for row in (*READABLE, *REFUSED):
        suffixes += row.suffixes
    assert len(suffixes) == len(set(suffixes))


@pytest.mark.parametrize("row", [row for row in REFUSED if row.suffixes], ids=lambda row: row.name)
def test_a_refused_kind_is_refused_as_a_corpus_and_as_gold(write, row):
    for suffix in row.suffixes:
        path = write("c.zip", zipped({f"x{suffix.upper()}": "\0\1ev|ler" if row.is_binary else "{ev|ler}"}))
        for read in (load_corpus, gold_text):
            with pytest.raises(CorpusError, match=r"cannot be read\. Save it as"):
                read(path)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('<?xml version="1.0"?>\n<!-- a -->\n<TEI xmlns="x"><text><p>Azul</p></text></TEI>', "<TEI>"),
        ('<doc id="1">\nAzul\n</doc>\n<doc id="2">\nTanemmirt\n</doc>', "<doc>"),
        ("<document><page>Azul</page></document>".encode("utf-16"), "<document>"),
        ("{\\rtf1\\ansi Azul\\par", "cut off.*RTF"),
        ("% notes\n\\documentclass{article}\n\\title Azul\n\\author Ana", "LaTeX"),
        ('File type = "ooTextFile"\nObject class = "Pitch 1"', "Praat"),
        ("[Script Info]\nTitle: x", "SubStation"),
        ("%PDF-1.4\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(40), r"\.png"),
        (b"SQLite format 3\x00" + bytes(40), r"\.sqlite"),
        ('<!DOCTYPE tmx [<!ENTITY a "Azul">]><tmx><tu><tuv lang="en"><seg>&a;</seg></tuv></tu></tmx>', "entities"),
        ('<tmx version="1.4"><body>\n<tu><tuv lang="en"><seg>Azul', "cut off.*line 2"),
    ],
)
def test_markup_and_binary_data_are_refused_by_name_whatever_the_file_is_called(write, content, named):
    with pytest.raises(CorpusError, match=rf"story\.txt .*{named}"):
        load_corpus(write("story.txt", content))


@pytest.mark.parametrize(
    "prose",
    [
        "<Anna> Good morning.\n<Ben> Morning!",
        "<<Bonjour>>, dit-il.\n<3",
        "<i>Once</i> upon a time\nthere was a <b>fox</b>.",
        "BMW and ID3 are names.\nPAR1 is a gene.",
        "\\o/ we won\nand \\tx is a marker",
        "1\nThe first chapter starts at 10:00:00 --> or later.",
        "Plan A\nPlan B\n\nVitamin C\nHenry VIII",
        "THE END\nTHE END\n\nTHE END",
        "and/or either/or his/her\nTCP/IP over I/O",
        "# A title\nmsgid is a word of gettext.",
        "{She sighs} Well.\n[Laughter]",
    ],
)
def test_prose_is_taken_for_no_other_format(write, prose):
    assert texts(write("my story.txt", prose)) == {"my story": [line for line in prose.split("\n") if line]}


def test_every_bundled_translation_is_plain_text():
    paths = (ROOT / "tokenloupe" / "corpora" / "udhr_data").glob("*.txt")
    tests = [row.opens_like for row in (*READABLE, *REFUSED) if row.opens_like]
    openings = [path.read_text(encoding="utf-8")[:2000] for path in paths]
    assert len(openings) > 500
    assert [opening for opening in openings if any(test(opening) for test in tests)] == []


def marked_lines(file, marker):
    lines = [line for line in file.lines() if line.startswith(marker)]
    return [line.removeprefix(marker).strip() for line in lines]


def read_markers(file):
    text = Source("tx", partial(marked_lines, file, "%tx"), language="kab", kind="marker")
    translation = Source("ft", partial(marked_lines, file, "%ft"), language="en", kind="marker")
    return Contents([text, translation], file.encoding, aligned=True, notes=["Other markers were left out."])


def starts_with_a_marker(file):
    return file.first_filled_line().startswith("%")


@pytest.fixture
def marker_format(monkeypatch):
    row = Format("markers", (".markers",), read_markers, starts_with_a_marker)
    monkeypatch.setattr(recognition, "READABLE", (*READABLE[:-1], row, PLAIN_TEXT))


@pytest.mark.parametrize("name", ["story.markers", "story.txt", "story.db"])
def test_a_new_format_needs_only_a_reader_and_a_row(marker_format, write, name):
    corpus = load_corpus(write(name, "%tx Azul\n%ft\n%tx Tanemmirt\n%ft Thanks\n"))
    assert corpus.units("kab_Latn") == ["Azul", "Tanemmirt"]
    assert corpus.units("eng_Latn") == ["", "Thanks"]
    assert corpus.aligned
    assert corpus.notes == ("Other markers were left out.",)
    assert "markers" in format_names()


def test_an_empty_source_is_called_what_its_format_calls_it(marker_format, write):
    with pytest.raises(CorpusError, match=r"The marker ft of story\.markers is empty"):
        load_corpus(write("story.markers", "%tx Azul\n"), column="ft")


def test_reading_plain_text_imports_no_formats_library(write):
    program = "import sys, tokenloupe; tokenloupe.load_corpus(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", program, write("kab.txt", "Azul")]
    imported = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    libraries = {"lxml", "docx", "openpyxl", "pyarrow", "polib", "usfmtc", "conllu", "pysubs2", "webvtt", "filetype"}
    libraries |= {"rustling", "playa", "striprtf", "xlrd"}
    assert "tokenloupe.corpora.formats.recognition" in imported
    assert not {*libraries, "huggingface_hub"} & set(imported)
