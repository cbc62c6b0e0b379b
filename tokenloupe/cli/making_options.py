"""What `train` and `extend` share: their corpus options, their progress line, and their warnings."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ..corpora.inputs import Inputs
from ..errors import TokenizerError
from ..making.checks import failures
from ..making.made import WARNING, Made
from ..output.numbers import counted
from ..progress import run_reporting
from .options import CORPUS_HELP, add_json, add_language, add_reading, inputs_of_files
from .printing import notice

T = TypeVar("T")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help=CORPUS_HELP,
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--test", action="append", default=[], metavar="FILE", help="score on this file; repeat for more"
    )
    parser.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="the share held out for scoring, such as 0.1; 0 trains on everything",
    )
    parser.add_argument("--seed", type=int, help="chooses the held-out part")
    add_language(parser)
    add_reading(parser)
    add_json(parser)


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a warning too, as on a failed check")


def inputs_of(options: argparse.Namespace) -> Inputs:
    return inputs_of_files(options, options.test)


def holdout_options(options: argparse.Namespace) -> dict[str, object]:
    """Those that were given, as options of a recipe."""
    given: dict[str, object] = {}
    if options.holdout is not None:
        given["holdout"] = options.holdout
    if options.seed is not None:
        given["seed"] = options.seed
    return given


def run_with_progress(work: Callable[[], T]) -> T:
    if not sys.stderr.isatty():
        return work()
    try:
        return run_reporting(work, _show_progress)
    finally:
        clear_progress()


def clear_progress() -> None:
    if sys.stderr.isatty():
        _overwrite_line("")


def _show_progress(stage: str, share: float | None) -> None:
    if share is None:
        _overwrite_line(f"{stage}…")
    else:
        _overwrite_line(f"{stage} {share:.0%}")


def _overwrite_line(line: str) -> None:
    # The cursor goes back to the start, so that a notice writes over the line.
    print(f"{line:30}", end="\r", file=sys.stderr, flush=True)


def tell_of_flaws(results: Sequence[Made]) -> None:
    """Failed checks, and the warnings that are not among a result's notes."""
    for made in results:
        for check in failures(made.checks):
            notice(f"{made.tokenizer.name} FAILED the check “{check.name}”. {check.detail}")
    warnings = [warning for made in results for warning in made.warnings if WARNING + warning not in made.notes]
    for warning in dict.fromkeys(warnings):
        notice(WARNING + warning)


def written_line(made: Made) -> str:
    count = f"{sum(check.passed for check in made.checks)} of {len(made.checks)} checks passed"
    if made.passed:
        return f"Wrote {made.folder}: {count}."
    return f"Wrote {made.folder} only for finding the cause: {count}, so do not use it."


def require_passed_checks(results: Sequence[Made], corpus_warnings: Sequence[str] = (), *, strict: bool) -> None:
    failed = sum(len(failures(made.checks)) for made in results)
    if failed:
        raise TokenizerError(f"{counted(failed, 'check')} failed.")
    warnings = [*corpus_warnings, *(warning for made in results for warning in made.warnings)]
    if strict and warnings:
        raise TokenizerError(f"--strict allows no warning. {warnings[0]}")


def made_as_json(made: Made) -> dict[str, object]:
    return {"folder": str(made.folder), **made.stats}
