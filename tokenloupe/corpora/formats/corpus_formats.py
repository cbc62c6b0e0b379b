"""The table of corpus formats. To add one, write a module with a `read` function and give it a row in `READABLE`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..contents import Contents
from ..files import File
from . import (
    delimited,
    gettext_po,
    json_records,
    parquet_table,
    plain_text,
    scripture,
    subrip,
    translation_memory,
    web_page,
    web_vtt,
    word_document,
    workbook,
)
from .annotated import morph_score, tagged_words, treebank, unimorph
from .containers import claimed_size
from .fieldwork import elan, flex_text, lift, toolbox
from .markup_kinds import is_markup
from .opening import opening_of, opens_with
from .refused_kinds import is_binary, is_pdf, is_text, refuse_binary, refuse_markup, save_as


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[File], Contents]
    recognises: Callable[[File], bool] | None = None
    """A test of the file, which claims one that has none of `suffixes`."""
    opens_like: Callable[[str], bool] | None = None
    """A test of a text file's opening, which claims the file whatever it is called."""
    lines: Callable[[File], Iterable[str]] | None = None
    """Every record as a line, with tabs between its fields, for a format that a list of gold can be kept in."""
    has_tiers: bool = False
    """Whether to look for sources with gold before `lines`. Without `lines`, they are always looked for."""
    is_binary: bool = False
    is_zip: bool = False
    """Whether such a file is a zip inside, whose members count towards the limit on size."""


PLAIN_TEXT = Format("plain text", (".txt", ".md"), plain_text.read, lines=plain_text.lines)
# Files of several formats have these, and some are also languages' codes.
_GENERAL_SUFFIXES = (".xml", ".db", ".dic", ".lex", ".conll", ".iob", ".bio")
_JSON_RECORD = opens_with(r'\[?\s*\{\s*"[^"\n]*"\s*:')
# Every marked-up format has one of these. A file with none is prose, though it is called `train.srt` or `train.sfm`.
_SYNTAX = re.compile(r'^\s*[<{\[\\#]|-->|\t|^msgid|</|="', re.MULTILINE)
_SUBVIEWER_TIMES = r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+ *\n"

# Where several rows could claim a file, the first does. `format_of` has the order of the tests.
READABLE = (
    Format("ELAN", (".eaf",), elan.read, opens_like=elan.is_elan),
    Format("FLEx", (".flextext",), flex_text.read, opens_like=flex_text.is_flex_text),
    Format("LIFT", (".lift",), lift.read, opens_like=lift.is_lift),
    Format("USFM", (".usfm",), scripture.read, opens_like=scripture.is_scripture),
    Format("Toolbox", (".sfm", ".tbt"), toolbox.read, opens_like=toolbox.is_toolbox),
    Format("CoNLL-U", (".conllu",), treebank.read, opens_like=treebank.is_treebank),
    Format("UniMorph", (), unimorph.read, opens_like=unimorph.is_unimorph, lines=plain_text.lines, has_tiers=True),
    Format("words and tags", (), tagged_words.read, opens_like=tagged_words.is_tagged, lines=plain_text.lines),
    Format("MorphScore", (), morph_score.read, opens_like=morph_score.is_morph_score),
    Format("TMX", (".tmx",), translation_memory.read, opens_like=translation_memory.is_translation_memory),
    Format("PO", (".po",), gettext_po.read, opens_like=gettext_po.is_po),
    Format("VTT", (".vtt",), web_vtt.read, opens_like=web_vtt.is_web_vtt),
    Format("SRT", (".srt",), subrip.read, opens_like=subrip.is_subrip),
    Format("HTML", (".html", ".htm", ".xhtml"), web_page.read, opens_like=web_page.is_web_page),
    Format("Word", (".docx",), word_document.read, lines=word_document.lines, is_binary=True, is_zip=True),
    Format("Excel", (".xlsx",), workbook.read, lines=workbook.lines, is_binary=True, is_zip=True),
    Format(
        "Parquet",
        (".parquet",),
        parquet_table.read,
        parquet_table.is_parquet,
        lines=parquet_table.lines,
        is_binary=True,
    ),
    Format(
        "JSON Lines",
        (".jsonl", ".ndjson", ".json"),
        json_records.read,
        opens_like=_JSON_RECORD,
        lines=json_records.lines,
    ),
    Format("CSV/TSV", (".csv", ".tsv", ".tab"), delimited.read, delimited.is_table_in_txt, lines=delimited.lines),
    PLAIN_TEXT,
)

REFUSED = (
    Format("PDF", (".pdf",), save_as("plain text", "a PDF"), is_pdf, is_binary=True),
    Format("other word processors' files", (".doc", ".odt"), save_as(".docx"), is_binary=True),
    Format("other spreadsheets", (".xls", ".ods"), save_as(".xlsx"), is_binary=True),
    Format("a zip that is itself packed", (".zip",), save_as("one zip with no zip inside"), is_binary=True),
    Format("other binary files", (), refuse_binary, is_binary, is_binary=True),
    Format("RTF", (".rtf",), save_as(".docx", "RTF"), opens_like=opens_with(r"\{\\rtf")),
    Format("LaTeX", (), save_as("plain text", "LaTeX"), opens_like=opens_with(r"(%.*\n\s*)*\\(documentclass|begin)\b")),
    Format(
        "Praat",
        (".textgrid",),
        save_as(".eaf, by importing it into ELAN", "a Praat file"),
        opens_like=opens_with('File type = "ooTextFile'),
    ),
    Format(
        "CHAT",
        (),
        save_as(".eaf, by importing it into ELAN", "a CHAT transcript"),
        opens_like=opens_with(r"@(UTF8|Begin)\s*\n"),
    ),
    Format("SubStation", (), save_as(".srt", "SubStation subtitles"), opens_like=opens_with(r"\[Script Info\]")),
    Format("SubViewer", (), save_as(".srt", "SubViewer subtitles"), opens_like=opens_with(_SUBVIEWER_TIMES)),
    Format("other markup", (), refuse_markup, opens_like=is_markup),
)


def format_names() -> list[str]:
    """The formats that can be read, for help texts."""
    return [row.name for row in READABLE]


def format_of(file: File) -> Format:
    """A text file's content comes before its name. One that no row claims is plain text, as `train.kab` is."""
    rows = (*READABLE, *REFUSED)
    for row in rows:
        if row.is_binary and not is_text(file) and _claims(row, file):
            return row
    opening = opening_of(file)
    for row in rows:
        if row.opens_like and row.opens_like(opening):
            return row
    for row in rows:
        is_belied = row.is_binary or (row.opens_like is not None and not _SYNTAX.search(opening))
        if row is not PLAIN_TEXT and not is_belied and _claims(row, file):
            return row
    return PLAIN_TEXT


def _claims(row: Format, file: File) -> bool:
    if file.suffix in row.suffixes:
        return True
    return row.recognises is not None and row.recognises(file)


def name_without_format(file: File) -> str:
    """`kab.txt` gives `kab`, but `train.kab` stays whole: parallel corpora often put the language's code last."""
    if file.suffix in _GENERAL_SUFFIXES or any(file.suffix in row.suffixes for row in READABLE):
        return file.stem
    return file.name


def unpacked_size(file: File, stop_at: int) -> int:
    """Little of the content is read, since that may not happen until it is known to be small enough."""
    size = file.size(stop_at)
    if size > stop_at:
        return size
    if parquet_table.is_parquet(file):
        return max(size, parquet_table.unpacked_size(file, stop_at))
    if not any(row.is_zip and file.suffix in row.suffixes for row in READABLE):
        return size
    with file.open() as stream:
        return max(size, claimed_size(stream))
