"""What `train` and `extend` share: their corpus options, and a worker that Ctrl-C can stop."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..making import Inputs, inputs_from
from ..training.checks import Check
from ..training.progress import latest, run_reporting
from ..workers import Workers
from .options import add_column, add_json, add_language
from .output import notice

T = TypeVar("T")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="txt, gz, zip, csv, tsv, xlsx, jsonl or docx files, or folders",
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
    add_column(parser)
    add_json(parser)


def inputs_of(options: argparse.Namespace) -> Inputs:
    return inputs_from(options.files, options.test, options.language, options.column)


def holdout_options(options: argparse.Namespace) -> dict[str, object]:
    return {key: value for key in ("holdout", "seed") if (value := getattr(options, key)) is not None}


def run_with_progress(work: Callable[[], T], what: str) -> T:
    workers = Workers(1)
    try:
        with tempfile.TemporaryDirectory() as folder:
            log, shown = Path(folder) / "progress", ""
            job = workers.submit(partial(run_reporting, work, log), what=what, seconds=None)
            while not job.finished(within=0.25):
                if sys.stderr.isatty():
                    stage, fraction = latest(log)
                    shown = stage + ("…" if fraction is None else f" {fraction:.0%}")
                    print(f"\r{shown:40}", end="", file=sys.stderr)
            if shown:
                print(f"\r{'':40}\r", end="", file=sys.stderr)
            return job.result()
    finally:
        workers.close()


def warn_of_failures(name: str, checks: Sequence[Check]) -> None:
    for check in checks:
        if not check.passed:
            notice(f"{name} FAILED the check “{check.name}”. {check.detail}")
