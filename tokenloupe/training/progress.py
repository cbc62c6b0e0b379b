"""Progress from a worker. `BpeTrainer` prints JSON lines to stderr, so we print the same kind beside them."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_TRAINER_STAGES = {
    "Tokenize words": "Preparing words",
    "Count pairs": "Counting pairs",
    "Compute merges": "Learning tokens",
}
_reporting = False


def run_reporting(work: Callable[[], T], log: Path) -> T:
    """Call this in a fresh worker only: it takes over the process's stderr for good."""
    global _reporting
    _reporting = True
    with log.open("ab") as stream:
        os.dup2(stream.fileno(), 2)
    return work()


def is_reporting() -> bool:
    return _reporting


def report(stage: str, current: int = 0, total: int = 0) -> None:
    if _reporting:
        print(json.dumps({"stage": stage, "current": current, "total": total}), file=sys.stderr, flush=True)


def latest(log: Path) -> tuple[str, float | None]:
    """The stage, and how much of it is done where that is known."""
    if log.exists():
        with log.open("rb") as stream:
            stream.seek(max(log.stat().st_size - 4096, 0))
            for line in reversed(stream.read().split(b"\n")[:-1]):
                if line.startswith(b'{"stage"') and line.endswith(b"}"):
                    step = json.loads(line)
                    stage = _TRAINER_STAGES.get(step["stage"], step["stage"])
                    return stage, step["current"] / step["total"] if step["total"] else None
    return "Starting", None
