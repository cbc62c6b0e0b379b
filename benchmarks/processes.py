"""Whole commands and servers, with their time and memory."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from tokenloupe.comparing.tally_cache import tally_folder
from tokenloupe.limits import MB

OURS = (sys.executable, "-m", "tokenloupe")
HUB_IDS = {
    "gpt2": "openai-community/gpt2",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "mbert": "google-bert/bert-base-multilingual-cased",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}

Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str


def rival(name: str, *arguments: object) -> Command:
    return (sys.executable, "-m", f"benchmarks.rivals.{name}", *arguments)


def run(command: Command) -> Run:
    shutil.rmtree(tally_folder(), ignore_errors=True)  # No run may use the counts of an earlier one.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        with watching_memory(process.pid) as readings:
            process.wait()
            seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
        return Run(seconds, max(readings), output.read().decode())


def side_by_side(*commands: Command, rounds: int) -> list[Run]:
    """Each command's median. They take turns, so that a busy moment weighs on all alike."""
    turns = []
    for _ in range(rounds):
        turns.append([run(command) for command in commands])
    return [_median(runs) for runs in zip(*turns, strict=True)]


def _median(runs: Sequence[Run]) -> Run:
    seconds = statistics.median(result.seconds for result in runs)
    peak_mb = statistics.median(result.peak_mb for result in runs)
    return Run(seconds, peak_mb, runs[0].output)


def memory_mb(pid: int) -> float:
    """Resident, of a process and all its workers."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total / MB


@contextmanager
def watching_memory(pid: int) -> Iterator[list[float]]:
    readings = [memory_mb(pid)]
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            readings.append(memory_mb(pid))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield readings
    finally:
        done.set()
        thread.join()


@contextmanager
def empty_archive() -> Iterator[dict[str, str]]:
    """Variables for a server that has the usual downloads, but no chart from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        yield {"TOKENLOUPE_CACHE": folder}
