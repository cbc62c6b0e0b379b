"""The spelling check of a text: its irregularities, how often each occurs, and what each costs a tokenizer.

A cost is measured, not estimated: the affected words are tokenized as written and as fixed. `irregularities.py` finds
what is irregular, and `fixed_copies.py` applies the fixes that the user chooses.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import asdict, dataclass, replace

from fontTools.unicodedata import script

from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..output.blocks import Block, Caution, Cell, Details, Finding, Heading, Note, Table, counted
from ..text.alphabets import find_alphabet
from ..text.characters import printable
from ..text.languages import Language, name_of
from ..text.scripts import word_frequencies
from ..tokenizer.handle import Tokenizer, align_words
from .irregularities import Irregularity, could_stand_for, find_irregularities

KINDS = {
    "lookalike": "look-alike from another script",
    "apostrophe": "mixed apostrophes",
    "normal-form": "words not in composed form (NFC)",
    "invisible": "invisible character",
    "outside": "outside the alphabet",
}
_OWN_ALPHABET = "the letters given"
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
class SpellingFinding:
    irregularity: Irregularity
    count: int
    replacement_count: int
    """How often the text already has the suggested replacement."""
    examples: tuple[str, ...]
    costs: Mapping[str, Cost]
    """What it costs each tokenizer, by name."""
    letters_to_choose: tuple[str, ...] = ()
    """The letters that the user may replace it with, the likeliest first. Empty unless it is a letter."""


@dataclass(frozen=True)
class SpellingReport:
    file: str
    language: Language
    alphabet: str | None
    """The code of the language whose alphabet was used, "the letters given", or None if none is known."""
    words: int
    findings: tuple[SpellingFinding, ...]
    more_outside: int
    """How many rarer letters outside the alphabet are not among the findings."""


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
    counts: Counter[Irregularity] = Counter()
    for irregularity, its_words in find_irregularities(words, text.script, alphabet).items():
        if replacements and irregularity.is_letter and irregularity.found in replacements:
            irregularity = replace(irregularity, replacement=replacements[irregularity.found])
        affected[irregularity] = its_words
        counts[irregularity] = sum(irregularity.count_in(word) * count for word, count in its_words.items())

    outside = [irregularity for irregularity, _ in counts.most_common() if irregularity.kind == "outside"]
    others = [irregularity for irregularity, _ in counts.most_common() if irregularity.kind != "outside"]
    known_letters = alphabet or set("".join(words))
    findings = []
    for irregularity in others + outside[:_MOST_OUTSIDE]:
        its_words = affected[irregularity]
        suggested = irregularity.replacement
        finding = SpellingFinding(
            irregularity=irregularity,
            count=counts[irregularity],
            replacement_count=sum(word.count(suggested) * count for word, count in words.items()) if suggested else 0,
            examples=tuple(word[:_LONGEST_EXAMPLE] for word, _ in its_words.most_common(_MOST_EXAMPLES)),
            costs={tokenizer.name: _cost(tokenizer, irregularity, its_words) for tokenizer in tokenizers},
            letters_to_choose=_letters_to_choose(irregularity, text.script or "", known_letters),
        )
        findings.append(finding)
    more_outside = len(outside[_MOST_OUTSIDE:])
    return SpellingReport(text.file, text.language, alphabet_name, words.total(), tuple(findings), more_outside)


def _alphabet(text: Text, letters: Sequence[str]) -> tuple[str | None, set[str]]:
    """The name of the alphabet to check against, and its characters: with capitals, base letters and accents."""
    name = _OWN_ALPHABET
    if not letters:
        known = find_alphabet(text.language.code)
        if known is None:
            return None, set()
        name, letters = known.language.code, known.letters
    joined = "".join(letters)
    return name, set(joined + joined.upper() + unicodedata.normalize("NFD", joined))


def _letters_to_choose(irregularity: Irregularity, main_script: str, known_letters: Set[str]) -> tuple[str, ...]:
    if not irregularity.is_letter:
        return ()
    found = irregularity.found
    letters = [irregularity.replacement, *could_stand_for(found, main_script)[:_MOST_SIMILAR]]
    for letter in sorted(known_letters - {found}):
        if letter.isalpha() and script(letter) == main_script and letter.isupper() == found.isupper():
            letters.append(letter)
    return tuple(dict.fromkeys(filter(None, letters)))[:_MOST_TO_CHOOSE]


def _cost(tokenizer: Tokenizer, irregularity: Irregularity, words: Counter[str]) -> Cost:
    as_written = align_words(tokenizer, list(words))
    as_fixed = align_words(tokenizer, [irregularity.fix(word) for word in words])
    tokens = 0
    lost_characters = 0
    for count, before, after in zip(words.values(), as_written, as_fixed, strict=True):
        tokens += count * (len(before.ids) - len(after.ids))
        lost_characters += count * (len(before.lost) - len(after.lost))
    return Cost(tokens, lost_characters)


def spelling_blocks(
    reports: Sequence[SpellingReport], tokenizers: Sequence[Tokenizer], source: str = ""
) -> list[Block]:
    """Each tokenizer gets a column of costs. `source` names the corpus."""
    blocks: list[Block] = [Finding(_finding(reports), f"In {source}." if source else "")]
    for report in reports:
        if len(reports) > 1:
            blocks.append(Heading(f"{report.language.name}, in {report.file}"))
        blocks += _report_blocks(report, tokenizers)
    return blocks


def spelling_json(reports: Sequence[SpellingReport]) -> dict[str, object]:
    texts = []
    for report in reports:
        findings = [
            {
                "key": finding.irregularity.key,
                "kind": finding.irregularity.kind,
                "found": finding.irregularity.found,
                "replacement": finding.irregularity.replacement,
                "count": finding.count,
                "replacement_count": finding.replacement_count,
                "examples": finding.examples,
                "costs": {name: asdict(cost) for name, cost in finding.costs.items()},
            }
            for finding in report.findings
        ]
        texts.append(vars(report) | {"language": report.language.code, "findings": findings})
    return {"texts": texts}


def describe_fix(irregularity: Irregularity) -> str:
    if irregularity.kind == "normal-form":
        return "Compose accents with their letters (NFC)"
    if not irregularity.replacement:
        return f"Remove {describe_letter(irregularity.found)}"
    return f"Replace {describe_letter(irregularity.found)} with {describe_letter(irregularity.replacement)}"


def describe_letter(letter: str) -> str:
    """A letter with its name, as in `ε (greek small letter epsilon, U+03B5)`. It may be several characters."""
    names = []
    for character in letter:
        name = unicodedata.name(character, "control character").lower()
        names.append(f"{name}, U+{ord(character):04X}")
    description = "; ".join(names)
    if not letter.isprintable():
        return f"({description})"
    return f"{letter} ({description})"


def _finding(reports: Sequence[SpellingReport]) -> str:
    findings = [finding for report in reports for finding in report.findings]
    fixable = [finding for finding in findings if finding.irregularity.fixable]
    undecided = [
        finding for finding in findings if finding.irregularity.kind == "lookalike" and not finding.irregularity.fixable
    ]
    sentences = []
    if fixable:
        commonest = max(fixable, key=lambda finding: finding.count)
        cause = KINDS[commonest.irregularity.kind]
        if commonest.irregularity.found:
            cause += f": {describe_letter(commonest.irregularity.found)}"
        which = "The cause" if len(fixable) == 1 else f"The commonest cause, in {commonest.count:,} of them"
        places = counted(sum(finding.count for finding in fixable), "place")
        sentences.append(f"{places} could be fixed. {which}: {cause}.")
    if undecided:
        places = counted(sum(finding.count for finding in undecided), "place")
        letters = ", ".join(dict.fromkeys(finding.irregularity.found for finding in undecided))
        sentences.append(
            f"In {places}, it is not certain what a look-alike stands for ({letters}): choose its letter yourself."
        )
    all_clear = "No look-alike letters, mixed apostrophes, separate accents or stray invisible characters were found."
    return " ".join(sentences) or all_clear


def _report_blocks(report: SpellingReport, tokenizers: Sequence[Tokenizer]) -> list[Block]:
    """Letters that are only outside the alphabet mostly come from loanwords and names, so their table is folded."""
    outside = [finding for finding in report.findings if finding.irregularity.kind == "outside"]
    foreign = [finding for finding in outside if not finding.irregularity.fixable]
    faults = [finding for finding in report.findings if finding not in foreign]

    blocks: list[Block] = [_table(faults, tokenizers)] if faults else []
    if report.alphabet is None:
        note = "The text was checked against no alphabet, since none is known for its language."
    elif report.alphabet == _OWN_ALPHABET:
        note = f"The text was checked against {_OWN_ALPHABET}."
    else:
        note = f"The text was checked against the alphabet of {name_of(report.alphabet)}."
    if foreign:
        letters = " ".join(finding.irregularity.found for finding in foreign)
        more = f", and {report.more_outside:,} rarer ones" if report.more_outside else ""
        note += f" Letters outside it: {printable(letters)}{more}."
    blocks.append(Note(note))
    if sum(finding.count for finding in outside) > report.words / 10:
        blocks.append(Caution("Many words have letters outside that alphabet. Is the language right?"))
    return [*blocks, Details("Letters outside the alphabet", [_table(foreign, tokenizers)] if foreign else [])]


def _table(findings: Sequence[SpellingFinding], tokenizers: Sequence[Tokenizer]) -> Table:
    columns = ["Finding", "Character", "Count", "Suggested", "Examples"]
    columns += [f"Cost in {tokenizer.label}" for tokenizer in tokenizers]
    rows: list[list[Cell]] = []
    for finding in findings:
        irregularity = finding.irregularity
        character = describe_letter(irregularity.found) if irregularity.found else None
        examples = printable(", ".join(finding.examples))
        costs = [_cost_text(finding.costs[tokenizer.name], irregularity.fixable) for tokenizer in tokenizers]
        rows.append([KINDS[irregularity.kind], character, finding.count, _suggestion(finding), examples, *costs])
    meaning = "A cost is what fixing would save. Where nothing is suggested, it is what the letter itself costs."
    return Table(columns, rows, [meaning] if tokenizers else [])


def _suggestion(finding: SpellingFinding) -> str | None:
    irregularity = finding.irregularity
    if irregularity.replacement is None:
        return None
    if irregularity.kind == "normal-form":
        return "compose"
    if not irregularity.replacement:
        return "remove"
    times = counted(finding.replacement_count, "time")
    return f"{irregularity.replacement}, which the text has {times}"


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
