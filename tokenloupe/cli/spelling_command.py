import argparse
import re
import unicodedata
from collections.abc import Mapping, Sequence, Set
from dataclasses import asdict
from pathlib import Path

from ..errors import OptionError
from ..letters.fates import typed_letters
from ..letters.fixed_copy import write_fixed_copies
from ..letters.irregularities import Irregularity
from ..letters.spelling_check import Finding, SpellingReport, check_spelling
from ..letters.spelling_tables import describe_fix, describe_letter, spelling_finding, spelling_table
from ..output.staging import check_folder_is_writable
from .options import add_json, add_language, add_reading, add_tokenizers, comma_list, inputs_of_files, load_all
from .printing import notice, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_tokenizers(parser, required=False)
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--letters", help="the alphabet, with spaces between letters; default: the language's")
    parser.add_argument(
        "--fix", type=comma_list, default=[], metavar="A,B", help="fixes to apply, by key or kind, or `all`"
    )
    parser.add_argument(
        "--replace",
        type=_replacement,
        action="append",
        default=[],
        metavar="FOUND=LETTER",
        help="your own choice for a letter that was found, as in γ=ɣ or U+03B3=ɣ; repeat for more",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="where the fixed copies go")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    replacements = dict(options.replace)
    if bool(options.fix) != bool(options.out) and not (replacements and options.out):
        raise OptionError("Give --fix and --out together: fixes are only ever applied to a copy.")
    if options.out:
        check_folder_is_writable(options.out)
    inputs = inputs_of_files(options)
    tokenizers = load_all(options.tokenizer)
    letters = typed_letters(options.letters) if options.letters else ()
    texts, _, notes = inputs.read()
    for note in notes:
        notice(note)
    reports = [check_spelling(text, tokenizers, letters, replacements=replacements) for text in texts]
    fixes = _fixes_by_key(reports)

    asked = set(options.fix) | _keys_replaced(replacements, fixes)
    if options.out:
        _check_offered(asked, fixes)
        for copy in write_fixed_copies(texts, [_chosen(report, asked) for report in reports], options.out):
            notice(f"Wrote {copy}.")

    if options.json:
        print_json({"texts": [_report_as_json(report) for report in reports]})
        return
    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
    print(spelling_finding(reports), end="\n\n")
    for report in reports:
        print_table(spelling_table(report, labels))
    for key, irregularity in fixes.items():
        print(f"--fix {key:22}{describe_fix(irregularity)}")


def _replacement(text: str) -> tuple[str, str]:
    found, _, letter = text.partition("=")
    found = unicodedata.normalize("NFC", found.strip())
    if re.fullmatch(r"[Uu]\+[0-9A-Fa-f]{4,5}", found):
        found = chr(int(found[2:], 16))
    if len(found) != 1 or len(letter.split()) != 1:
        raise argparse.ArgumentTypeError("give the letter found, = and its replacement, as in γ=ɣ")
    return found, letter.strip()


def _keys_replaced(replacements: Mapping[str, str], fixes: Mapping[str, Irregularity]) -> set[str]:
    replaced = [fix for fix in fixes.values() if fix.is_letter and fix.found in replacements]
    absent = replacements.keys() - {fix.found for fix in replaced}
    if absent:
        raise OptionError(f"{describe_letter(min(absent))} is not among the letters that the check found.")
    return {fix.key for fix in replaced}


def _fixes_by_key(reports: Sequence[SpellingReport]) -> dict[str, Irregularity]:
    fixes = {}
    for report in reports:
        for finding in report.fixable:
            fixes[finding.irregularity.key] = finding.irregularity
    return fixes


def _names(irregularity: Irregularity) -> set[str]:
    """The values of --fix that ask for it."""
    return {"all", irregularity.key, irregularity.kind}


def _check_offered(asked: Set[str], fixes: dict[str, Irregularity]) -> None:
    offered = {"all"}.union(*map(_names, fixes.values()))
    unknown = asked - offered
    if unknown:
        keys = ", ".join(fixes) or "none"
        raise OptionError(f"There is no fix {min(unknown)}. This corpus has: {keys}.")


def _chosen(report: SpellingReport, asked: Set[str]) -> list[Irregularity]:
    chosen = []
    for finding in report.fixable:
        if _names(finding.irregularity) & asked:
            chosen.append(finding.irregularity)
    return chosen


def _report_as_json(report: SpellingReport) -> dict[str, object]:
    findings = [_finding_as_json(finding) for finding in report.findings]
    return vars(report) | {"findings": findings}


def _finding_as_json(finding: Finding) -> dict[str, object]:
    irregularity = finding.irregularity
    return {
        "key": irregularity.key,
        "kind": irregularity.kind,
        "found": irregularity.found,
        "replacement": irregularity.replacement,
        "count": finding.count,
        "replacement_count": finding.replacement_count,
        "examples": finding.examples,
        "costs": {name: asdict(cost) for name, cost in finding.costs.items()},
    }
