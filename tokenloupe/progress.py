"""How far long work has come, told to whoever listens: a terminal, or a file that the server reads."""

import json
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float | None], None]
"""Takes the stage, and the share of it that is done where that is known."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def run_reporting(work: Callable[[], T], listener: Listener) -> T:
    """Do `work`, and tell `listener` all that it reports."""
    previous = _listener.set(listener)
    try:
        return work()
    finally:
        _listener.reset(previous)


def report(stage: str, share: float | None = None) -> None:
    listener = _listener.get()
    if listener:
        listener(stage, share)


def append_to(log: Path, stage: str, share: float | None) -> None:
    """A listener for work in another process, once `log` is bound."""
    with log.open("a", encoding="utf-8") as stream:
        stream.write(json.dumps([stage, share]) + "\n")


def latest(log: Path) -> tuple[str, float | None]:
    whole_lines = []
    with suppress(FileNotFoundError):  # Work that fails or is cancelled removes it at any moment.
        # What follows the last line break may be half written.
        whole_lines = log.read_bytes().split(b"\n")[:-1]
    if not whole_lines:
        return "Starting", None
    stage, share = json.loads(whole_lines[-1])
    return stage, share
