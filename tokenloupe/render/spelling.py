"""A spelling check, and the costliest words, as tables."""

import unicodedata
from collections.abc import Mapping, Sequence

from ..linguistics.costly_words import CostlyWords, WordCost
from ..linguistics.slips import Slip
from ..linguistics.spelling import Cost, Finding, SpellingReport
from .table import Cell, Table
from .tokens import printable

KINDS = {
    "lookalike": "look-alike from another script",
    "apostrophe": "mixed apostrophes",
    "normal-form": "words not in composed form (NFC)",
    "invisible": "invisible character",
    "outside": "outside the alphabet",
}


def _character(character: str) -> str:
    name = unicodedata.name(character, "control character").lower()
    return f"{character if character.isprintable() else ''} ({name}, U+{ord(character):04X})".strip()


def describe_fix(slip: Slip) -> str:
    if slip.kind == "normal-form":
        return "Compose accents with their letters (NFC)"
    if not slip.replacement:
        return f"Remove {_character(slip.found)}"
    return f"Replace {_character(slip.found)} with {_character(slip.replacement)}"


def spelling_finding(reports: Sequence[SpellingReport]) -> str:
    mendable = [each for report in reports for each in report.findings if each.slip.mendable]
    if not mendable:
        return "No look-alike letters, mixed apostrophes, separate accents or stray invisible characters were found."
    top = max(mendable, key=lambda each: each.count)
    what = f"{KINDS[top.slip.kind]}{': ' + _character(top.slip.found) if top.slip.found else ''}"
    total = sum(each.count for each in mendable)
    if len(mendable) == 1:
        return f"{_counted(total, 'place')} could be mended. The cause: {what}."
    return f"{total:,} places could be mended. The commonest cause, in {top.count:,} of them: {what}."


def spelling_table(report: SpellingReport, labels: Mapping[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [
            KINDS[each.slip.kind],
            _character(each.slip.found) if each.slip.found else None,
            each.count,
            _suggestion(each),
            printable(", ".join(each.examples)),
            *(_cost(each.costs[name], each.slip.mendable) for name in labels),
        ]
        for each in report.findings
    ]
    checked = f"the alphabet of {report.alphabet}" if report.alphabet else "no alphabet, since none is known for it"
    notes = [f"{report.file} ({report.language}), checked against {checked}."]
    if (
        report.alphabet
        and sum(each.count for each in report.findings if each.slip.kind == "outside") > report.words / 10
    ):
        notes.append("Many words have letters outside that alphabet. Is the language right?")
    if labels:
        notes.append(
            "A cost is what mending would save. Where nothing is suggested, it is what the letter itself costs."
        )
    if report.more_outside:
        notes.append(f"Rarer letters outside the alphabet, not listed: {report.more_outside:,}.")
    costs = [f"Cost in {label}" for label in labels.values()]
    return Table(["Finding", "Character", "Count", "Suggested", "Examples", *costs], rows, notes)


def _suggestion(finding: Finding) -> str | None:
    slip = finding.slip
    if slip.replacement is None:
        return None
    if slip.replacement:
        return f"{_character(slip.replacement)}, which the text has {_counted(finding.replacement_count, 'time')}"
    return "compose" if slip.kind == "normal-form" else "remove"


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


def _cost(cost: Cost, is_mendable: bool) -> str:
    amounts = {"extra token": cost.tokens, "lost character": cost.lost_characters}
    parts = [_counted(count, unit) for unit, count in amounts.items() if count > 0]
    worse = [_counted(-count, unit) for unit, count in amounts.items() if count < 0 and is_mendable]
    return ("; ".join(parts) or "none") + (f" (mended, it has {' and '.join(worse)})" if worse else "")


def costly_finding(words: CostlyWords, label: str) -> str:
    top = next(iter(words.costliest), None)
    lost = next((each for each in words.lost if each.lost_characters[0]), None)
    if lost and (top is None or lost.count > top.count):
        return f"{label} loses characters in “{printable(lost.word)}”, which occurs {_counted(lost.count, 'time')}."
    if top is None:
        return f"No word needs more than one token in {label}."
    return f"“{printable(top.word)}” costs {label} most: {top.tokens[0]} tokens, {_counted(top.count, 'time')}."


def costly_tables(words: CostlyWords, labels: Sequence[str]) -> dict[str, Table]:
    """By heading. `labels` are those of the one or two tokenizers."""

    def cells(cost: WordCost) -> list[Cell]:
        own = zip(cost.pieces, cost.tokens, cost.lost_characters, strict=True)
        cuts = [f"loses {lost}" if lost else f"{tokens}: {printable('·'.join(pieces))}" for pieces, tokens, lost in own]
        return [printable(cost.word), cost.count, *cuts]

    columns = ["Word", "Times", *(f"Tokens in {label}" for label in labels)]
    sections = {
        f"Costliest in {labels[0]}": (words.costliest, "Ordered by times × tokens beyond the first."),
        f"Where {' and '.join(labels)} differ most": (
            words.most_different,
            "Ordered by times × the difference in tokens.",
        ),
        "Words with lost characters": (words.lost, "These look cheap only because text is lost."),
    }
    return {heading: Table(columns, list(map(cells, own)), [note]) for heading, (own, note) in sections.items() if own}
