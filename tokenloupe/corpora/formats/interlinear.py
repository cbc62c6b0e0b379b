"""Interlinear text: Toolbox files, those of the glossing shared tasks, and what they share with ELAN and FLEx.

Each of these has records with named fields, of which one is the text, and another may have its morphemes written under
its words. In Toolbox and Shoebox a field starts with a backslash and a marker, and each marker is a source.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

import regex

from ...errors import CorpusError
from ...text.languages import recognise
from ..corpus import Units
from ..files import Contents, File, SegmentedWord, Source, data_lines

_FIELD = re.compile(r"\\(?P<marker>[^\W\d][\w@.-]*)(?:[^\S\n]|$)(?P<value>.*)")
# A file does not say what its markers mean. These are Toolbox's own defaults, and their common variants.
_HEADWORD_MARKER = "lx"
_TEXT_MARKERS = ("tx", "t", "txt", "text")
_MORPHEME_MARKERS = ("mb", "m", "mph", "mr")
_TRANSLATION_MARKER = re.compile(r"f|ft\w*|f[en]|tr")
_RECORD_MARKERS = ("ref", "id")

# SIGMORPHON's files have a text, its morphemes, parts of speech, glosses and a translation.
_GLOSSING_MARKERS = {"t", "m", "p", "g", "l"}
_GLOSSING_NAME = re.compile(r"([a-z]{3})-(?:train|dev|test)-track\d")
_GLOSSED = ("arp", "ddo", "git", "lez", "ntu")
# Common in English, and rare in the other languages that linguists translate into.
_ENGLISH_WORDS = re.compile(
    r"(?i)\b(?:the|and|you|your|she|they|it|his|that|this|with|not|are|were|have|has|what|from|him|will|of|is)\b"
)
_LEAST_SHARE_ENGLISH = 0.08

_AFFIX_MARKS = ("-", "=", "~")
_BOUNDARY = re.compile(r"(?<=[^-=~])(?=[-=~]+[^-=~])")
_RUN = re.compile(r"\S+")
# Apostrophes stay, since many alphabets have them as letters.
_PUNCTUATION = r"[\p{P}--['’\-]]"
_OUTER_PUNCTUATION = regex.compile(rf"(?V1)^{_PUNCTUATION}+|(?<!{_PUNCTUATION}){_PUNCTUATION}+$")
# Toolbox lines its columns up by characters or by bytes, depending on its settings.
_WIDTHS: tuple[Callable[[str], int], ...] = (len, lambda text: len(text.encode()))

Key = TypeVar("Key")


class _Field(NamedTuple):
    marker: str
    value: str


def is_toolbox(opening: str) -> bool:
    lines = data_lines(opening)
    fields = sum(bool(_FIELD.match(line)) for line in lines)
    if fields < 2:
        return False
    return bool(_FIELD.match(lines[0])) or fields > len(lines) / 2


def read_toolbox(file: File) -> Contents:
    fields = list(_fields(file))
    if not fields:
        raise CorpusError(f"{file.name} has no Toolbox or USFM markers. If it is plain text, rename it to .txt.")
    markers = {field.marker for field in fields if field.value.strip()}
    notes = []
    text_marker = _known_text_marker(fields, markers)
    if text_marker is None:
        text_marker = _likeliest_text(fields)
        notes.append(f"{file.name} has no \\tx or \\lx, so \\{text_marker} was taken for its text.")
    morpheme_marker = _first_of(_MORPHEME_MARKERS, markers)

    sources: list[Source] = []
    for marker, units in units_by_field(_records(fields, text_marker)).items():
        if marker == text_marker:
            sources.insert(0, Source(marker, units, kind="marker"))
        elif marker == morpheme_marker:
            gold = partial(iter, _gold(fields, text_marker, marker))
            sources.append(Source(marker, units, kind="marker", left_out="morphemes", gold=gold))
        elif text_marker != _HEADWORD_MARKER and _TRANSLATION_MARKER.fullmatch(marker):
            sources.append(Source(marker, units, kind="marker", is_translation=True))
        else:
            sources.append(Source(marker, units, kind="marker", left_out="annotation"))
    return Contents(sources, file.encoding, aligned=True, notes=notes)


def is_glossing_task(opening: str) -> bool:
    markers = {field["marker"] for field in map(_FIELD.match, data_lines(opening)) if field}
    return is_toolbox(opening) and {"t", "l"} <= markers <= _GLOSSING_MARKERS


def read_glossing_task(file: File) -> Contents:
    """Unlike Toolbox's lines, these are never wrapped: each `\\t` starts a sentence."""
    fields = list(_fields(file))
    records: list[dict[str, str]] = []
    for marker, value in fields:
        if marker == "t" or not records:
            records.append({})
        add_to_field(records[-1], marker, " ".join(value.split()))
    name = _GLOSSING_NAME.match(file.name)
    language = name[1] if name and recognise(name[1]) else None
    sources: list[Source] = []
    for marker, units in units_by_field(records).items():
        if marker == "t":
            sources.insert(0, Source(marker, units, language, kind="marker"))
        elif marker == "l":
            # The task's languages are translated into English, but for Uspanteko.
            translated = "es" if language == "usp" else "en" if language in _GLOSSED else english_if_so(units())
            sources.append(Source(marker, units, translated, kind="marker", is_translation=True))
        elif marker == "m":
            gold = partial(iter, _gold(fields, "t", marker))
            sources.append(Source(marker, units, kind="marker", left_out="morphemes", gold=gold))
        else:
            sources.append(Source(marker, units, kind="marker", left_out="annotation"))
    return Contents(sources, file.encoding, aligned=True)


def english_if_so(units: Iterable[str]) -> str | None:
    """The code of English, if a translation that states no language has its commonest words."""
    sample = " ".join(islice(filter(None, units), 500))
    found = _ENGLISH_WORDS.findall(sample)
    # Dutch has `is` and `of` too, so those alone prove nothing.
    is_sure = bool({word.lower() for word in found} - {"is", "of"}) and "the" in sample.lower().split()
    return "en" if is_sure and len(found) > _LEAST_SHARE_ENGLISH * len(sample.split()) else None


def _fields(file: File) -> Iterator[_Field]:
    """A field goes on until the next marker. The file's header, `\\_sh`, is none."""
    marker = None
    lines: list[str] = []
    for line in file.lines():
        start = _FIELD.match(line)
        if not start:
            lines.append(line.strip())
            continue
        if marker:
            yield _Field(marker, " ".join(lines))
        marker = None if start["marker"].startswith("_") else start["marker"]
        lines = [start["value"]]
    if marker:
        yield _Field(marker, " ".join(lines))


def _first_of(wanted: Sequence[str], markers: set[str]) -> str | None:
    for marker in wanted:
        if marker in markers:
            return marker
    return None


def _known_text_marker(fields: Sequence[_Field], markers: set[str]) -> str | None:
    """A dictionary may have sentences under its headwords, and a text lexemes under its sentences."""
    sentence_marker = _first_of(_TEXT_MARKERS, markers)
    for field in fields:
        if field.marker in (_HEADWORD_MARKER, sentence_marker) and field.marker in markers:
            return field.marker
    return None


def _likeliest_text(fields: Sequence[_Field]) -> str:
    """The text comes before its analysis, so it is the first field that is not a record's label."""
    for field in fields:
        if field.marker not in _RECORD_MARKERS and any(map(str.isalpha, field.value)):
            return field.marker
    return fields[0].marker


def _records(fields: Sequence[_Field], text_marker: str) -> list[dict[str, str]]:
    """One record for each `\\ref`, with its wrapped lines joined. With no `\\ref`, there is one for each sentence."""
    markers = {field.marker for field in fields}
    has_translations = any(map(_TRANSLATION_MARKER.fullmatch, markers))
    record_markers: Sequence[str] = _RECORD_MARKERS
    if text_marker == _HEADWORD_MARKER:
        record_markers = [_HEADWORD_MARKER]
    records: list[dict[str, str]] = [{}]
    is_translated = False
    for marker, value in fields:
        is_new_sentence = marker == text_marker and text_marker in records[-1] and "ref" not in markers
        # Only interlinear lines are wrapped, and their one translation comes after the last.
        is_wrapped = has_translations and not is_translated and not records[-1].keys().isdisjoint(_MORPHEME_MARKERS)
        if marker in record_markers or (is_new_sentence and not is_wrapped):
            records.append({})
            is_translated = False
        add_to_field(records[-1], marker, " ".join(value.split()))
        if _TRANSLATION_MARKER.fullmatch(marker):
            is_translated = True
    return [record for record in records if record.keys() - {"id", "ref"}]


def _gold(fields: Sequence[_Field], text_marker: str, morpheme_marker: str) -> list[SegmentedWord]:
    text_lines: list[str] = []
    morpheme_lines: list[str] = []
    for marker, value in fields:
        if marker == text_marker:
            text_lines.append(value)
            morpheme_lines.append("")
        elif marker == morpheme_marker and morpheme_lines:
            morpheme_lines[-1] += f"{value} "
    words = []
    for text_line, morpheme_line in zip(text_lines, morpheme_lines, strict=True):
        words += segmented_words(text_line, morpheme_line)
    return words


def units_by_field(records: Sequence[Mapping[Key, str]]) -> dict[Key, Units]:
    """For each field that is ever filled, in the order met, one unit a record."""
    units: dict[Key, Units] = {}
    for record in records:
        for key, text in record.items():
            if text and key not in units:
                units[key] = partial(_field, records, key)
    return units


def add_to_field(record: dict[Key, str], key: Key, text: str) -> None:
    """A field that is given again goes on after a space."""
    if record.get(key) and text:
        record[key] += f" {text}"
    elif text:
        record[key] = text


def _field(records: Sequence[Mapping[Key, str]], key: Key) -> Iterator[str]:
    return (record.get(key, "") for record in records)


def segmented_words(text_line: str, morpheme_line: str) -> list[SegmentedWord]:
    """`dogs ran.` over `dog -s ran` gives dogs (dog, -s) and ran (ran). If they cannot be paired, no word has parts."""
    words = _words(text_line)
    groups = _grouped_by_marks(_words(morpheme_line))
    if len(words) == 1:
        groups = [_words(morpheme_line)]
    if len(groups) != len(words):
        groups = _grouped_by_columns(text_line, morpheme_line)
    if len(groups) != len(words):
        return [SegmentedWord(word, ()) for word in words]
    return [SegmentedWord(word, morphemes_of(" ".join(group))) for word, group in zip(words, groups, strict=True)]


def morphemes_of(analysis: str) -> tuple[str, ...]:
    """`ev-ler=im` gives ev, -ler and =im. A mark stays with a morpheme, since it may also be the word's spelling."""
    return tuple(_BOUNDARY.sub(" ", analysis).split())


def _words(line: str) -> list[str]:
    bare = [_OUTER_PUNCTUATION.sub("", run) for run in line.split()]
    return [word for word in bare if word]


def _grouped_by_marks(morphemes: Sequence[str]) -> list[list[str]]:
    groups: list[list[str]] = []
    for morpheme in morphemes:
        if groups and (morpheme.startswith(_AFFIX_MARKS) or groups[-1][-1].endswith(_AFFIX_MARKS)):
            groups[-1].append(morpheme)
        else:
            groups.append([morpheme])
    return groups


def _grouped_by_columns(text_line: str, morpheme_line: str) -> list[list[str]]:
    """Group the morphemes by the word that they stand under, for the stems of a compound, which no mark joins. The
    result is empty unless a morpheme starts under every word.
    """
    for width in _WIDTHS:
        words = _by_column(text_line, width)
        morphemes = _by_column(morpheme_line, width)
        if not words or not words.keys() <= morphemes.keys():
            continue
        groups: list[list[str]] = []
        for column, morpheme in morphemes.items():
            if column in words or not groups:
                groups.append([])
            groups[-1].append(morpheme)
        return groups
    return []


def _by_column(line: str, width: Callable[[str], int]) -> dict[int, str]:
    runs = {}
    column = 0
    position = 0
    for run in _RUN.finditer(line):
        column += width(line[position : run.start()])
        position = run.start()
        for word in _words(run[0]):
            runs[column] = word
    return runs
