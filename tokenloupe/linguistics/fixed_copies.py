"""Copies of a corpus with the spelling fixes that the user chose. The original is never changed.

The command line names fixes (`fixes_named`), and the page ticks them (`offered_fixes`, `write_ticked_copies`). Both end
in `write_fixed_copies`, which keeps a text's lines, morphemes and translations in step.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from ..corpora.files import SegmentedWord
from ..corpora.formats.flex import flex_document
from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..errors import CorpusError, OptionError
from ..output.blocks import Block, Code, Note
from ..output.files import whole_file
from .gold import sources_with_tiers
from .irregularities import Irregularity
from .spelling import SpellingFinding, SpellingReport, check_spelling, describe_fix, describe_letter

FixId = tuple[str, str]
"""A language's code and an irregularity's key, since γ may stand for one letter in one language and not in the next."""

_WORD = re.compile(r"\S+")
# A morpheme in a tier has its affix marks before and after it.
_MORPHEME = re.compile(r"(?s)([-‐=~*]*)(.*?)([-‐=~]*)")
_LONGEST_STEM = 80
_FIXED = ", spelling fixed"


@dataclass(frozen=True)
class _Fixing:
    """A text with the fixes to apply to it, in order."""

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


def fixes_named(
    reports: Sequence[SpellingReport], names: Iterable[str], replaced: Iterable[str] = ()
) -> list[list[Irregularity]]:
    """Each report's fixes that `names` ask for, by key, by kind or as `all`, and those of the `replaced` letters."""
    fixes = _fixes_by_key(reports)
    asked = set(names)
    for letter in sorted(replaced):
        keys = {key for key, fix in fixes.items() if fix.is_letter and fix.found == letter}
        if not keys:
            raise OptionError(f"{describe_letter(letter)} is not among the letters that the check found.")
        asked |= keys
    unknown = asked - {"all", *fixes, *(fix.kind for fix in fixes.values())}
    if unknown:
        raise OptionError(f"There is no fix {min(unknown)}. This corpus has: {', '.join(fixes) or 'none'}.")
    return [[fix for fix in _fixes(report) if asked & {"all", fix.key, fix.kind}] for report in reports]


def fix_names_blocks(reports: Sequence[SpellingReport]) -> list[Block]:
    """What to type on the command line for each fix."""
    lines = [f"--fix {key:22}{describe_fix(fix)}" for key, fix in _fixes_by_key(reports).items()]
    if not lines:
        return []
    return [Note("To fix a copy, add --out DIR with --fix all, or with some of these:"), Code("\n".join(lines))]


def _fixes(report: SpellingReport) -> list[Irregularity]:
    return [finding.irregularity for finding in report.findings if finding.irregularity.fixable]


def _fixes_by_key(reports: Sequence[SpellingReport]) -> dict[str, Irregularity]:
    return {fix.key: fix for report in reports for fix in _fixes(report)}


def offered_fixes(reports: Sequence[SpellingReport]) -> dict[FixId, SpellingFinding]:
    """What a user can tick: each fix, and each letter of another script for which they must choose the replacement."""
    offered: dict[FixId, SpellingFinding] = {}
    for report in reports:
        for finding in report.findings:
            irregularity = finding.irregularity
            fix_id = (report.language.code, irregularity.key)
            is_settled = fix_id in offered and offered[fix_id].irregularity.fixable
            if (irregularity.fixable or irregularity.among) and not is_settled:
                offered[fix_id] = finding
    return offered


def write_ticked_copies(
    inputs: Inputs, letters: Sequence[str], ticked: Mapping[FixId, str | None], folder: Path
) -> list[Path]:
    """`ticked` has the letter chosen for each fix, if any. This opens the files, so that a worker can run it."""
    texts, _, _ = inputs.read()
    chosen = []
    for text in texts:
        fixes = []
        for finding in check_spelling(text, [], letters).findings:
            fix = finding.irregularity
            fix_id = (text.language.code, fix.key)
            if fix_id in ticked:
                fixes.append(replace(fix, replacement=ticked[fix_id] or fix.replacement))
        chosen.append(fixes)
    if not any(chosen):
        raise OptionError("The corpus has changed, and needs none of those fixes now.")
    return write_fixed_copies(texts, chosen, folder)


def name_of_copy(original: str) -> str:
    """What the page calls a copy of `kab.txt`, or a copy of that copy: `kab.txt, spelling fixed`."""
    return original.partition(_FIXED)[0] + _FIXED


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
    if text.origin and text.source and text.source.name:
        sources = sources_with_tiers(text.origin)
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
        unknown = f"x-{text.language.code}" if number else ""
        language = text.language.code if text.evidence else unknown
        lines[f"{language}-x-{number}" if language in lines else language] = list(fixing.units())
    name = original.text.file
    fixed_words = [_fixed_word(word, original) for word in words]
    fixed_guesses = [_fixed_word(word, original) for word in guesses]
    try:
        document = flex_document(lines, fixed_words, fixed_guesses)
    except ValueError:
        raise CorpusError(
            f"{name} has a control character, which a copy with its morphemes and translations cannot hold. Remove it."
        ) from None
    path = _unused_path(folder, original.text.language.code, "flextext")
    with whole_file(path) as unfinished:
        unfinished.write_bytes(document)
    return path


def _fixed_word(word: SegmentedWord, fixing: _Fixing) -> SegmentedWord:
    """Fix a word and its morphemes alike, so that morphemes which spelt their word still do.

    Whether a character is wrong depends on its neighbours: the apostrophe of `n’ -ta` is inside the word, but ends its
    morpheme. So the morphemes are found in the word, fixed as part of it, and given their affix marks back.
    """
    marked = [match.groups() for match in map(_MORPHEME.fullmatch, word.parts) if match]
    bare = [morpheme for _, morpheme, _ in marked]
    pieces: list[str] = []
    piece_of_morpheme: dict[int, int] = {}
    position = 0
    for number, morpheme in enumerate(bare):
        spellings = sorted({unicodedata.normalize(form, morpheme) for form in ("NFC", "NFD")})
        found = re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE).search(word.word, position)
        if found and not word.word[position : found.start()].strip("-‐=~ "):
            pieces += [word.word[position : found.start()], found[0]]
            piece_of_morpheme[number] = len(pieces) - 1
            position = found.end()

    fixed_pieces = fixing.pieces([*pieces, word.word[position:]])
    fixed = fixing.pieces(bare.copy())  # A morpheme that is not in the word, such as a zero, is fixed by itself.
    for number, piece in piece_of_morpheme.items():
        fixed[number] = bare[number] if fixed_pieces[piece] == pieces[piece] else fixed_pieces[piece]
    parts = [before + morpheme + after for (before, _, after), morpheme in zip(marked, fixed, strict=True)]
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
