"""The fixes that a user can tick, each with the letters to choose from, and the copies that their choices give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..corpora.inputs import Inputs
from ..errors import OptionError
from .fixed_copy import write_fixed_copies
from .irregularities import Irregularity
from .spelling_check import Finding, SpellingReport, check_spelling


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
