"""The table of corpus formats, and how a file finds its row.

To add a format, write `read_NAME(file) -> Contents` in its family's module and give it a row in `READABLE`. The
reader imports the format's library itself, so that nothing is loaded before such a file is met.
"""

import codecs
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from ...errors import CorpusError
from ..files import Contents, File, opening_of
from . import (
    annotated,
    cldf,
    delimited,
    documents,
    downloads,
    elan,
    flex,
    interlinear,
    locales,
    open_document,
    pdf,
    records,
    scripture,
    speech,
    spreadsheets,
    subtitles,
    translations,
)
from .markup import is_markup, root_name

_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Files of several formats have these, and some are also languages' codes.
_GENERAL_SUFFIXES = (".xml", ".db", ".dic", ".lex", ".conll", ".iob", ".bio")
# Every marked-up format has one of these. A file with none is prose, though it is called `train.srt` or `train.sfm`.
_SYNTAX = re.compile(r'^\s*[<{\[\\#]|-->|\t|^msgid|</|="', re.MULTILINE)
_SUBVIEWER_TIMES = r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+ *\n"


@dataclass(frozen=True)
class Format:
    """One row of the table: how a format is recognised and read."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[File], Contents]
    recognises: Callable[[File], object] | None = None
    """A test of the file, which claims one that has none of `suffixes`."""
    opens_like: Callable[[str], bool] | None = None
    """A test of a text file's opening, which claims the file whatever it is called."""
    is_surely: Callable[[File], bool] | None = None
    """A test of more than the opening, such as the name too, which claims the file before any other test."""
    lines: Callable[[File], Iterable[str]] | None = None
    """Every record as a line, with tabs between its fields, for a format that a list of gold can be kept in."""
    has_tiers: bool = False
    """Whether to look for sources with gold before `lines`. Without `lines`, they are always looked for."""
    is_binary: bool = False
    is_zip: bool = False
    """Whether such a file is a zip inside, whose members count towards the limit on size."""


def opens_with(pattern: str) -> Callable[[str], bool]:
    """A test of whether an opening starts with `pattern`."""
    return lambda opening: bool(re.match(pattern, opening.lstrip()))


def save_as(advice: str, kind: str = "a kind of file") -> Callable[[File], NoReturn]:
    """A reader that refuses the file, and says what to save it as."""

    def refuse(file: File) -> NoReturn:
        raise CorpusError(f"{file.name} is {kind} that cannot be read. Save it as {advice}.")

    return refuse


def refuse_markup(file: File) -> NoReturn:
    root = root_name(opening_of(file))
    kind = f"markup, with the root <{root}>," if root else "markup"
    save_as("plain text", kind)(file)


def give_instead(kind: str, wanted: str) -> Callable[[File], NoReturn]:
    """A reader that refuses a file that only describes another."""

    def refuse(file: File) -> NoReturn:
        raise CorpusError(f"{file.name} is {kind}, and holds no text. Give {wanted}.")

    return refuse


def refuse_binary(file: File) -> NoReturn:
    raise CorpusError(
        f"{file.name} is not text: inside, it is a .{_binary_kind(file)} file, which cannot be read under that name. "
        "Save it as plain text, or correct its name."
    )


def _binary_kind(file: File) -> str | None:
    """The usual suffix of the binary format that the file starts as, such as `png`."""
    # A signature alone proves nothing: a text may start with `BM` or `ID3`.
    if is_text(file):
        return None
    import filetype

    suffix: str | None = filetype.guess_extension(file.head)
    return suffix


def is_text(file: File) -> bool:
    return file.head.startswith(_UTF_16_MARKS) or not (_CONTROL_BYTE.search(file.head) or pdf.is_pdf(file))


PLAIN_TEXT = Format("plain text", (".txt", ".md"), delimited.read_plain_text, lines=delimited.plain_text_lines)
# Where several rows could claim a file, the first does. `format_of` has the order of the tests.
READABLE = (
    Format("ELAN", (".eaf",), elan.read_elan, opens_like=elan.is_elan),
    Format("FLEx", (".flextext",), flex.read_flex_text, opens_like=flex.is_flex_text),
    Format("LIFT", (".lift",), flex.read_lift, opens_like=flex.is_lift),
    Format("Praat", (".textgrid",), speech.read_text_grid, opens_like=speech.is_text_grid),
    Format("CHAT", (), speech.read_chat, opens_like=speech.is_chat),
    Format("CLDF", (), cldf.read_cldf_table, opens_like=cldf.is_cldf_table),
    Format("USX", (".usx",), scripture.read_usx, opens_like=scripture.is_usx),
    Format("eBible", (), scripture.read_ebible, is_surely=scripture.is_ebible),
    Format("USFM", (".usfm",), scripture.read_usfm, opens_like=scripture.is_usfm),
    Format("glossing task", (), interlinear.read_glossing_task, opens_like=interlinear.is_glossing_task),
    Format("Toolbox", (".sfm", ".tbt"), interlinear.read_toolbox, opens_like=interlinear.is_toolbox),
    Format("CoNLL-U", (".conllu",), annotated.read_treebank, opens_like=annotated.is_treebank),
    Format(
        "UniMorph",
        (),
        annotated.read_unimorph,
        opens_like=annotated.is_unimorph,
        lines=delimited.plain_text_lines,
        has_tiers=True,
    ),
    Format(
        "words and tags",
        (),
        annotated.read_tagged_words,
        opens_like=annotated.is_tagged,
        lines=delimited.plain_text_lines,
    ),
    Format("MorphScore", (), annotated.read_morph_score, opens_like=annotated.is_morph_score),
    Format("TMX", (".tmx",), translations.read_tmx, opens_like=translations.is_translation_memory),
    Format("XLIFF", (".xlf", ".xliff"), translations.read_xliff, opens_like=translations.is_xliff),
    Format("Android strings", (), locales.read_android_strings, opens_like=locales.is_android_strings),
    Format("JSON locale", (), locales.read_json_locale, is_surely=locales.is_json_locale, lines=records.json_lines),
    Format("Leipzig", (), downloads.read_leipzig, is_surely=downloads.is_leipzig),
    Format("WikiExtractor", (), downloads.read_wiki_extract, opens_like=downloads.is_wiki_extract),
    Format("Hunspell", (), downloads.read_hunspell, is_surely=downloads.is_hunspell),
    Format("PO", (".po",), translations.read_po, opens_like=translations.is_po),
    Format("VTT", (".vtt",), subtitles.read_web_vtt, opens_like=subtitles.is_web_vtt),
    Format("SRT", (".srt",), subtitles.read_subrip, opens_like=subtitles.is_subrip),
    Format("HTML", (".html", ".htm", ".xhtml"), documents.read_web_page, opens_like=documents.is_web_page),
    Format(
        "Word",
        (".docx",),
        documents.read_word_document,
        lines=documents.word_document_lines,
        is_binary=True,
        is_zip=True,
    ),
    Format(
        "ODT", (".odt",), open_document.read_open_text, lines=open_document.open_text_lines, is_binary=True, is_zip=True
    ),
    Format(
        "RTF",
        (".rtf",),
        documents.read_rich_text,
        opens_like=opens_with(r"\{\\rtf"),
        is_surely=documents.is_rich_text,
        lines=documents.rich_text_lines,
    ),
    Format("PDF", (".pdf",), pdf.read_pdf, pdf.is_pdf, is_binary=True),
    Format(
        "Excel",
        (".xlsx", ".xls"),
        spreadsheets.read_workbook,
        lines=spreadsheets.workbook_lines,
        is_binary=True,
        is_zip=True,
    ),
    Format(
        "ODS",
        (".ods",),
        open_document.read_open_sheets,
        lines=open_document.open_sheets_lines,
        is_binary=True,
        is_zip=True,
    ),
    Format(
        "Parquet",
        (".parquet",),
        records.read_parquet,
        records.is_parquet,
        lines=records.parquet_lines,
        is_binary=True,
    ),
    Format(
        "JSON Lines",
        (".jsonl", ".ndjson", ".json"),
        records.read_json,
        opens_like=opens_with(r'\[?\s*\{\s*"[^"\n]*"\s*:'),
        lines=records.json_lines,
    ),
    Format(
        "CSV/TSV",
        (".csv", ".tsv", ".tab"),
        delimited.read_delimited,
        delimited.is_table_in_txt,
        lines=delimited.delimited_lines,
    ),
    PLAIN_TEXT,
)
REFUSED = (
    Format("old Word files", (".doc",), save_as(".docx"), is_binary=True),
    Format("a zip that is itself packed", (".zip",), save_as("one zip with no zip inside"), is_binary=True),
    Format("other binary files", (), refuse_binary, _binary_kind, is_binary=True),
    Format("LaTeX", (), save_as("plain text", "LaTeX"), opens_like=opens_with(r"(%.*\n\s*)*\\(documentclass|begin)\b")),
    Format(
        "other Praat files",
        (),
        save_as("a TextGrid, with Praat's Save as text file", "a Praat file"),
        opens_like=opens_with('File type = "ooTextFile|"Praat chronological'),
        is_surely=lambda file: file.head.startswith(b"ooBinaryFile"),
    ),
    Format(
        "Hunspell's affix rules",
        (),
        give_instead("Hunspell's affix rules", "the .dic file"),
        is_surely=downloads.is_affix_file,
    ),
    Format(
        "CLDF metadata",
        (),
        give_instead("the metadata of a CLDF data set", "its folder"),
        is_surely=cldf.is_cldf_metadata,
    ),
    Format("SubStation", (), save_as(".srt", "SubStation subtitles"), opens_like=opens_with(r"\[Script Info\]")),
    Format("SubViewer", (), save_as(".srt", "SubViewer subtitles"), opens_like=opens_with(_SUBVIEWER_TIMES)),
    Format("other markup", (), refuse_markup, opens_like=is_markup),
)


def format_of(file: File) -> Format:
    """A text file's content comes before its name. One that no row claims is plain text, as `train.kab` is."""
    rows = (*READABLE, *REFUSED)
    for row in rows:
        if row.is_surely and row.is_surely(file):
            return row
    if not is_text(file):
        for row in rows:
            if row.is_binary and _claims(row, file):
                return row
    opening = opening_of(file)
    for row in rows:
        if row.opens_like and row.opens_like(opening):
            return row
    for row in rows:
        if row is PLAIN_TEXT or row.is_binary or not _claims(row, file):
            continue
        # A text with no trace of any syntax belies a suffix that promises some.
        if row.opens_like is None or _SYNTAX.search(opening):
            return row
    return PLAIN_TEXT


def companions(files: Sequence[File]) -> list[File]:
    """Those of the files that come with another, and are no text themselves: an index, a word count, affix rules."""
    return [*downloads.companions(files), *cldf.companions(files), *scripture.companions(files)]


def _claims(row: Format, file: File) -> bool:
    if file.suffix in row.suffixes:
        return True
    return bool(row.recognises and row.recognises(file))


def is_plain(file: File, file_format: Format) -> bool:
    """Whether the file is worth cutting as it stands, as LaTeX is, and a text file that merely has tabs."""
    only_looks_like_a_table = file_format.read is delimited.read_delimited and file.suffix not in file_format.suffixes
    is_refused_markup = file_format in REFUSED and not file_format.is_binary
    return file_format is PLAIN_TEXT or only_looks_like_a_table or is_refused_markup


def format_names() -> list[str]:
    """The formats that can be read, for help texts."""
    return [row.name for row in READABLE]


def name_without_format(file: File) -> str:
    """`kab.txt` gives `kab`, but `train.kab` stays whole: parallel corpora often put the language's code last."""
    rows = [row for row in READABLE if file.suffix in row.suffixes]
    # A `train.odt` that holds text is in Old Dutch, and is no document.
    if file.suffix in _GENERAL_SUFFIXES or any(not (row.is_binary and is_text(file)) for row in rows):
        return file.stem
    return file.name


def unpacked_size(file: File, stop_at: int) -> int:
    """The bytes that a file unpacks to, counted until they pass `stop_at`. Little of the content is read, since that
    may not happen until it is known to be small enough.
    """
    size = file.size(stop_at)
    if size > stop_at:
        return size
    if records.is_parquet(file):
        return max(size, records.unpacked_size(file, stop_at))
    if not file.head.startswith(b"PK") or not any(row.is_zip and file.suffix in row.suffixes for row in READABLE):
        return size
    with file.open() as stream:
        # `zipfile` reads no more of a member than the size that the zip states for it.
        return max(size, sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
