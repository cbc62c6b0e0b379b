"""Write copies of texts with their spelling fixed."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..corpora.contents import SegmentedWord
from ..corpora.formats.corpus_formats import format_of
from ..corpora.formats.fieldwork.flex_text import flex_document
from ..corpora.reader import Text
from ..errors import CorpusError
from ..output.writing import whole_file
from .irregularities import Irregularity

_WORD = re.compile(r"\S+")
_MORPHEME = re.compile(r"(?s)([-‐=~*]*)(.*?)([-‐=~]*)")
_LONGEST_STEM = 80


@dataclass(frozen=True)
class _Fixing:
    text: Text
    fixes: Sequence[Irregularity]

    def pieces(self, pieces: list[str]) -> list[str]:
        for irregularity in self.fixes:
            pieces = irregularity.fix_pieces(pieces)
        return pieces

    def line(self, line: str) -> str:
        return _WORD.sub(lambda word: self.pieces([word[0]])[0], line)

    def units(self) -> Iterator[str]:
        return map(self.line, self.text.units())

    def has_every_unit(self) -> bool:
        """Once its duplicates are dropped, a text no longer faces its translations."""
        source = self.text.source
        return source is not None and sum(1 for _ in source.units()) == sum(1 for _ in self.text.units())


def write_fixed_copies(texts: Sequence[Text], chosen: Sequence[Sequence[Irregularity]], folder: Path) -> list[Path]:
    """Copies in UTF-8, line for line, with only each text's `chosen` fixed. An existing file is never overwritten.

    Plain text cannot hold morphemes, nor say which text translates which. So a text that has either is copied
    with them, as one FLEx text.
    """
    waiting = []
    for text, irregularities in zip(texts, chosen, strict=True):
        fixes = [irregularity for irregularity in irregularities if irregularity.fixable]
        # Composing comes last, since a fixed letter may now compose with the accent after it.
        fixes.sort(key=lambda irregularity: irregularity.kind == "normal-form")
        waiting.append(_Fixing(text, fixes))

    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for _, of_file in groupby(waiting, key=lambda fixing: fixing.text.origin):
        originals: list[_Fixing] = []
        translations: list[_Fixing] = []
        for fixing in of_file:
            source = fixing.text.source
            (translations if source and source.is_translation else originals).append(fixing)
        words, guesses = _morphemes_of(originals[0].text) if originals else ([], [])
        are_aligned = translations and all(fixing.has_every_unit() for fixing in (*originals[:1], *translations))
        facing = translations if are_aligned else []
        if originals and (facing or words or guesses):
            paths.append(_write_interlinear(originals.pop(0), facing, words, guesses, folder))
            translations = translations[len(facing) :]
        paths += [_write_plain(fixing, folder) for fixing in (*originals, *translations)]
    return paths


def _write_plain(fixing: _Fixing, folder: Path) -> Path:
    text = fixing.text
    # In plain text, a cell with a line break would become two units.
    as_json_lines = text.from_table and any("\n" in unit for unit in text.units())
    path = _unused_path(folder, text.language.code, "jsonl" if as_json_lines else "txt")
    with whole_file(path) as unfinished, unfinished.open("w", encoding="utf-8", newline="\n") as file:
        for line in fixing.units():
            print(json.dumps({"text": line}, ensure_ascii=False) if as_json_lines else line, file=file)
    return path


def _morphemes_of(text: Text) -> tuple[list[SegmentedWord], list[SegmentedWord]]:
    """The approved analyses and the guessed ones, if `text` is the one that its file analyses."""
    words: list[SegmentedWord] = []
    guesses: list[SegmentedWord] = []
    if text.origin is None or text.source is None or not text.source.name:
        return words, guesses
    file_format = format_of(text.origin)
    if file_format.lines and not file_format.has_tiers:
        return words, guesses
    sources = file_format.read(text.origin).sources
    for source in sources:
        if source.gold and text.source.name == sources[0].name:
            (guesses if source.is_guess else words).extend(source.gold())
    return words, guesses


def _write_interlinear(
    original: _Fixing,
    translations: Sequence[_Fixing],
    words: Sequence[SegmentedWord],
    guesses: Sequence[SegmentedWord],
    folder: Path,
) -> Path:
    lines: dict[str, list[str]] = {}
    for number, fixing in enumerate([original, *translations]):
        text = fixing.text
        # A tag that starts with `x-` is private: the marker `tr` must not come back as Turkish.
        language = text.language.code if text.evidence else f"x-{text.language.code}" if number else ""
        lines[f"{language}-x-{number}" if language in lines else language] = list(fixing.units())
    name = original.text.file
    try:
        document = flex_document(lines, *([_fixed_word(word, original) for word in tier] for tier in (words, guesses)))
    except ValueError:
        raise CorpusError(
            f"{name} has a control character, which a copy with its morphemes and translations cannot hold. Remove it."
        ) from None
    path = _unused_path(folder, original.text.language.code, "flextext")
    with whole_file(path) as unfinished:
        unfinished.write_bytes(document)
    return path


def _fixed_word(word: SegmentedWord, fixing: _Fixing) -> SegmentedWord:
    """Morphemes that spelt their word still do: they are cut from it, fixed as part of it, and get their marks back."""
    marked = [match.groups() for match in map(_MORPHEME.fullmatch, word.parts) if match]
    bare = [morpheme for _, morpheme, _ in marked]
    spellings = [{unicodedata.normalize(form, morpheme) for form in ("NFC", "NFD")} for morpheme in bare]
    # A morpheme that is not in the word, such as a zero, is passed over.
    pieces: list[str] = []
    position = 0
    places: dict[int, int] = {}
    for number, forms in enumerate(spellings):
        found = re.compile("|".join(map(re.escape, sorted(forms))), re.IGNORECASE).search(word.word, position)
        if found and not word.word[position : found.start()].strip("-‐=~ "):
            pieces += [word.word[position : found.start()], found[0]]
            places[number] = len(pieces) - 1
            position = found.end()
    in_word = fixing.pieces([*pieces, word.word[position:]])
    by_themselves = fixing.pieces(bare)
    parts = []
    for number, (before, _, after) in enumerate(marked):
        is_changed = number in places and in_word[places[number]] != pieces[places[number]]
        unchanged = bare[number] if number in places else by_themselves[number]
        parts.append(before + (in_word[places[number]] if is_changed else unchanged) + after)
    return SegmentedWord(fixing.line(word.word), tuple(parts))


def _unused_path(folder: Path, language: str, suffix: str) -> Path:
    """`kab_Latn.mended.txt`, then `kab_Latn.mended1.txt`, and so on. Users' scripts rely on these names."""
    stem = re.sub(r"[^\w-]", "_", language)[:_LONGEST_STEM]
    path = folder / f"{stem}.mended.{suffix}"
    number = 0
    while path.exists():
        number += 1
        path = folder / f"{stem}.mended{number}.{suffix}"
    return path
