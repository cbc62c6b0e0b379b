"""The fixes that a user can tick, each with the letters to choose from, and the copies that their choices give."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from fontTools.unicodedata import script

from ..corpora.files import SegmentedWord
from ..corpora.formats.flex import flex_document
from ..corpora.formats.recognition import format_of
from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..errors import CorpusError, OptionError
from ..output.blocks import Cell, Table, counted
from ..output.files import whole_file
from ..text.alphabets import find_alphabet
from ..text.characters import printable
from ..text.scripts import word_frequencies
from ..tokenizer.handle import Tokenizer, align_words
from .irregularities import Irregularity, could_stand_for, find_irregularities

# MERGED The spelling check of a corpus: its irregularities, and what each costs.


_MOST_OUTSIDE = 30
_MOST_SIMILAR = 3
_MOST_TO_CHOOSE = 100
_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 40


@dataclass(frozen=True)
class Cost:
    """What fixing would save."""

    tokens: int
    lost_characters: int


@dataclass(frozen=True)
class Finding:
    irregularity: Irregularity
    count: int
    replacement_count: int
    """How often the text already has what is suggested."""
    examples: tuple[str, ...]
    costs: Mapping[str, Cost]
    """By tokenizer name."""
    letters_to_choose: tuple[str, ...] = ()
    """For a letter, those that the user may replace it with, the likeliest first."""


@dataclass(frozen=True)
class SpellingReport:
    file: str
    language: str
    alphabet: str | None
    words: int
    findings: tuple[Finding, ...]
    more_outside: int
    """Rarer letters outside the alphabet, which are not listed."""

    @property
    def fixable(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.irregularity.fixable]


def check_inputs(inputs: Inputs, tokenizers: Sequence[Tokenizer], letters: Sequence[str]) -> list[SpellingReport]:
    """A report for each text. It opens the files itself, so that a worker can run it."""
    texts, _, _ = inputs.read()
    return [check_spelling(text, tokenizers, letters) for text in texts]


def check_spelling(
    text: Text,
    tokenizers: Sequence[Tokenizer],
    letters: Sequence[str] = (),
    most_characters: int | None = None,
    replacements: Mapping[str, str] | None = None,
) -> SpellingReport:
    """Without `letters`, the alphabet is that of the text's language, if one is known.

    `replacements` are the user's own, by the letter found. They take the place of what would be suggested.
    """
    alphabet_name, alphabet = _alphabet(text, letters)
    words = word_frequencies(text.units(), most_characters)
    affected = {}
    for irregularity, affected_words in find_irregularities(words, text.script, alphabet).items():
        affected[_as_chosen(irregularity, replacements or {})] = affected_words

    known_letters = alphabet or set("".join(words))
    counts = {irregularity: _count(irregularity, affected[irregularity]) for irregularity in affected}
    commonest_first = sorted(counts, key=lambda irregularity: counts[irregularity], reverse=True)
    outside = [irregularity for irregularity in commonest_first if irregularity.kind == "outside"]
    others = [irregularity for irregularity in commonest_first if irregularity.kind != "outside"]

    findings = []
    for irregularity in others + outside[:_MOST_OUTSIDE]:
        affected_words = affected[irregularity]
        finding = Finding(
            irregularity=irregularity,
            count=counts[irregularity],
            replacement_count=_replacement_count(irregularity, words),
            examples=tuple(word[:_LONGEST_EXAMPLE] for word, _ in affected_words.most_common(_MOST_EXAMPLES)),
            costs={tokenizer.name: _cost(tokenizer, irregularity, affected_words) for tokenizer in tokenizers},
            letters_to_choose=_letters_to_choose(irregularity, text.script or "", known_letters),
        )
        findings.append(finding)
    return SpellingReport(
        file=text.file,
        language=text.language.code,
        alphabet=alphabet_name,
        words=words.total(),
        findings=tuple(findings),
        more_outside=len(outside[_MOST_OUTSIDE:]),
    )


def _as_chosen(irregularity: Irregularity, replacements: Mapping[str, str]) -> Irregularity:
    if irregularity.is_letter and irregularity.found in replacements:
        return replace(irregularity, replacement=replacements[irregularity.found])
    return irregularity


def _alphabet(text: Text, letters: Sequence[str]) -> tuple[str | None, set[str]]:
    """The name and the characters of the alphabet to check against."""
    if letters:
        return "the letters given", _characters(letters)
    known = find_alphabet(text.language.code)
    if known:
        return known.language.code, _characters(known.letters)
    return None, set()


def _characters(letters: Sequence[str]) -> set[str]:
    """With the capitals, and the base letters and accents that the letters decompose into."""
    joined = "".join(letters)
    return set(joined + joined.upper() + unicodedata.normalize("NFD", joined))


def _letters_to_choose(irregularity: Irregularity, main_script: str, known_letters: Set[str]) -> tuple[str, ...]:
    if not irregularity.is_letter:
        return ()
    found = irregularity.found
    letters = [irregularity.replacement, *could_stand_for(found, main_script)[:_MOST_SIMILAR]]
    for letter in sorted(known_letters - {found}):
        if letter.isalpha() and script(letter) == main_script and letter.isupper() == found.isupper():
            letters.append(letter)
    return tuple(dict.fromkeys(filter(None, letters)))[:_MOST_TO_CHOOSE]


def _count(irregularity: Irregularity, words: Counter[str]) -> int:
    return sum(irregularity.count_in(word) * count for word, count in words.items())


def _replacement_count(irregularity: Irregularity, words: Counter[str]) -> int:
    replacement = irregularity.replacement
    if not replacement:
        return 0
    return sum(word.count(replacement) * count for word, count in words.items())


def _cost(tokenizer: Tokenizer, irregularity: Irregularity, words: Counter[str]) -> Cost:
    as_written = align_words(tokenizer, list(words))
    as_fixed = align_words(tokenizer, [irregularity.fix(word) for word in words])
    tokens = 0
    lost_characters = 0
    for count, before, after in zip(words.values(), as_written, as_fixed, strict=True):
        tokens += count * (len(before.ids) - len(after.ids))
        lost_characters += count * (len(before.lost) - len(after.lost))
    return Cost(tokens, lost_characters)


# MERGED A spelling check in words: its finding, its table, and what each fix does.


KINDS = {
    "lookalike": "look-alike from another script",
    "apostrophe": "mixed apostrophes",
    "normal-form": "words not in composed form (NFC)",
    "invisible": "invisible character",
    "outside": "outside the alphabet",
}


def describe_fix(irregularity: Irregularity) -> str:
    if irregularity.kind == "normal-form":
        return "Compose accents with their letters (NFC)"
    if not irregularity.replacement:
        return f"Remove {describe_letter(irregularity.found)}"
    return f"Replace {describe_letter(irregularity.found)} with {describe_letter(irregularity.replacement)}"


def spelling_finding(reports: Sequence[SpellingReport]) -> str:
    fixable = []
    undecided = []
    for report in reports:
        for finding in report.findings:
            if finding.irregularity.fixable:
                fixable.append(finding)
            elif finding.irregularity.kind == "lookalike":
                undecided.append(finding)
    sentences = []
    if fixable:
        sentences.append(_fixable_sentence(fixable))
    if undecided:
        sentences.append(_undecided_sentence(undecided))
    if not sentences:
        return "No look-alike letters, mixed apostrophes, separate accents or stray invisible characters were found."
    return " ".join(sentences)


def _undecided_sentence(undecided: Sequence[Finding]) -> str:
    places = counted(sum(finding.count for finding in undecided), "place")
    letters = ", ".join(dict.fromkeys(finding.irregularity.found for finding in undecided))
    return f"In {places}, it is not certain what a look-alike stands for ({letters}): choose its letter yourself."


def _fixable_sentence(fixable: Sequence[Finding]) -> str:
    commonest = max(fixable, key=lambda finding: finding.count)
    cause = KINDS[commonest.irregularity.kind]
    if commonest.irregularity.found:
        cause += f": {describe_letter(commonest.irregularity.found)}"
    places = counted(sum(finding.count for finding in fixable), "place")
    if len(fixable) == 1:
        return f"{places} could be fixed. The cause: {cause}."
    return f"{places} could be fixed. The commonest cause, in {commonest.count:,} of them: {cause}."


def spelling_table(report: SpellingReport, labels: Mapping[str, str]) -> Table:
    """`labels` are by tokenizer name. Each gets a column of costs."""
    columns = ["Finding", "Character", "Count", "Suggested", "Examples"]
    columns += [f"Cost in {label}" for label in labels.values()]
    rows = [_row(finding, labels) for finding in report.findings]
    return Table(columns, rows, _notes(report, has_costs=bool(labels)))


def _row(finding: Finding, labels: Mapping[str, str]) -> list[Cell]:
    irregularity = finding.irregularity
    character = describe_letter(irregularity.found) if irregularity.found else None
    examples = printable(", ".join(finding.examples))
    costs = [_cost_text(finding.costs[name], irregularity.fixable) for name in labels]
    return [KINDS[irregularity.kind], character, finding.count, _suggestion(finding), examples, *costs]


def _notes(report: SpellingReport, *, has_costs: bool) -> list[str]:
    source = f"{report.file} ({report.language})"
    if report.alphabet:
        notes = [f"{source}, checked against the alphabet of {report.alphabet}."]
    else:
        notes = [f"{source}, checked against no alphabet, since none is known for it."]

    letters_outside = 0
    for finding in report.findings:
        if finding.irregularity.kind == "outside":
            letters_outside += finding.count
    if letters_outside > report.words / 10:
        notes.append("Many words have letters outside that alphabet. Is the language right?")
    if has_costs:
        notes.append(
            "A cost is what fixing would save. Where nothing is suggested, it is what the letter itself costs."
        )
    if report.more_outside:
        notes.append(f"Rarer letters outside the alphabet, not listed: {report.more_outside:,}.")
    return notes


def _suggestion(finding: Finding) -> str | None:
    irregularity = finding.irregularity
    if irregularity.replacement is None:
        return None
    if irregularity.kind == "normal-form":
        return "compose"
    if not irregularity.replacement:
        return "remove"
    times = counted(finding.replacement_count, "time")
    return f"{describe_letter(irregularity.replacement)}, which the text has {times}"


def _cost_text(cost: Cost, is_fixable: bool) -> str:
    """A tokenizer may know the wrong letter better than the right one. Then the fix has a cost, which is said too."""
    saved = []
    added = []
    for unit, count in (("extra token", cost.tokens), ("lost character", cost.lost_characters)):
        if count > 0:
            saved.append(counted(count, unit))
        elif count < 0:
            added.append(counted(-count, unit))
    text = "; ".join(saved) or "none"
    if added and is_fixable:
        amounts = " and ".join(added)
        text += f" (fixed, it has {amounts})"
    return text


def describe_letter(letter: str) -> str:
    """Such as `ε (greek small letter epsilon, U+03B5)`. A letter may be several characters, as `ɛ́` and `gh` are."""
    names = []
    for character in letter:
        name = unicodedata.name(character, "control character").lower()
        names.append(f"{name}, U+{ord(character):04X}")
    description = "; ".join(names)
    if not letter.isprintable():
        return f"({description})"
    return f"{letter} ({description})"


# MERGED Write copies of texts with their spelling fixed.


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


# MERGED The fixes that a user can tick, each with the letters to choose from, and the copies that their choices
# MERGED give.


def offered_fixes(reports: Sequence[SpellingReport]) -> dict[tuple[str, str], Finding]:
    """By language and key, since γ may stand for one letter in one language and for another in the next."""
    offered: dict[tuple[str, str], Finding] = {}
    for report in reports:
        for finding in report.findings:
            irregularity = finding.irregularity
            key = (report.language, irregularity.key)
            is_settled = key in offered and offered[key].irregularity.fixable
            if (irregularity.fixable or irregularity.among) and not is_settled:
                offered[key] = finding
    return offered


def write_chosen_copies(
    inputs: Inputs, letters: Sequence[str], chosen: Mapping[tuple[str, str], str | None], folder: Path
) -> list[Path]:
    """A copy of each text. `chosen` has the keys of `offered_fixes`, each with its letter if it replaces one.

    It opens the files itself, so that a worker can run it.
    """
    texts, _, _ = inputs.read()
    fixes = [_chosen_in(check_spelling(text, [], letters), chosen) for text in texts]
    if not any(fixes):
        raise OptionError("The corpus has changed, and needs none of those fixes now.")
    return write_fixed_copies(texts, fixes, folder)


def _chosen_in(report: SpellingReport, chosen: Mapping[tuple[str, str], str | None]) -> list[Irregularity]:
    irregularities = []
    for finding in report.findings:
        irregularity = finding.irregularity
        key = (report.language, irregularity.key)
        if key in chosen:
            irregularities.append(replace(irregularity, replacement=chosen[key] or irregularity.replacement))
    return irregularities
