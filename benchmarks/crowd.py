"""Many visitors at once, and many in turn."""

import random
import re
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests.browserless import Browserless
from tests.support import server_pid, serving
from tokenloupe.limits import MB

from .figures import Figure
from .processes import HUB_IDS, empty_archive, memory_mb
from .texts import mixed_corpus, prose

_APP = (sys.executable, "app.py")
# A key a second each keeps the server short of saturation, which would hide the effect of the heavy jobs.
_TYPISTS, _SECONDS_BETWEEN_KEYS, _QUIET_SECONDS = 30, 1, 20
_VISITS, _KEEP_MINUTES = 1000, 1


def load() -> Iterator[Figure]:
    with empty_archive() as variables, tempfile.TemporaryDirectory() as folder, serving(_APP, **variables) as url:
        corpus = mixed_corpus(Path(folder) / "mixed.txt", 10 * MB)
        _visit(url, 0, corpus=None)
        quiet = _typing_p95(url, lambda: time.sleep(_QUIET_SECONDS))
        busy = _typing_p95(url, lambda: _train(url, corpus), lambda: _chart_everything(url))
    work = f"p95 of {_TYPISTS} typists, while one visitor trains and one charts every language"
    yield Figure(work, "Without those two", busy, quiet, "ms", at_most=3)


def _typing_p95(url: str, *jobs: Callable[[], None]) -> float:
    """Over the time that all of `jobs` are running."""
    done = threading.Event()
    with ExitStack() as visit, ThreadPoolExecutor(_TYPISTS + len(jobs)) as threads:
        visitors = [visit.enter_context(Browserless(url)) for _ in range(_TYPISTS)]
        for visitor in visitors:
            visitor.choose(*HUB_IDS)
        typists = [threads.submit(_type, visitor, number, done) for number, visitor in enumerate(visitors)]
        running = [threads.submit(job) for job in jobs]
        for job in running:
            job.add_done_callback(lambda _: done.set())
        for job in running:
            job.result()
        return 1000 * statistics.quantiles([wait for each in typists for wait in each.result()], n=20)[-1]


def _type(visitor: Browserless, number: int, done: threading.Event) -> list[float]:
    waits, chance = list[float](), random.Random(number)
    start = prose(200 * (number + 1))[-190:]
    while not done.wait(chance.uniform(0, 2 * _SECONDS_BETWEEN_KEYS)):
        mark = f"~{number}~{len(waits)}~"
        started = time.perf_counter()
        html = visitor.type(f"{start} {mark}")
        waits.append(time.perf_counter() - started)
        if re.findall(r"~\d+~\d+~", re.sub("<[^>]*>", "", html)) != [mark] * len(HUB_IDS):
            raise RuntimeError(f"Typist {number} got an error, or another's result: {html[:300]}")
    return waits


def _train(url: str, corpus: Path) -> None:
    with Browserless(url) as visitor:
        visitor["picker"], visitor["train-files"] = list(HUB_IDS), [visitor.upload(corpus)]
        if "never saw" not in visitor.fire("train", "click", "train-finding"):
            raise RuntimeError(visitor["train-status"])


def _chart_everything(url: str) -> None:
    with Browserless(url) as visitor:
        visitor["picker"], visitor["active"], visitor["everything"] = list(HUB_IDS), "languages", True
        if visitor.fire("everything", "change", "comparison").count('scope="row"') < 440:
            raise RuntimeError(visitor["languages-status"])


def visits() -> Iterator[Figure]:
    """Two rounds, each followed by the wait after which visitors are forgotten. The first fills the caches."""
    with (
        tempfile.TemporaryDirectory() as disk,
        tempfile.TemporaryDirectory() as folder,
        serving(
            _APP,
            TMPDIR=disk,
            GRADIO_TEMP_DIR=disk,
            TOKENLOUPE_CACHE=disk,
            TOKENLOUPE_MAX_KEEP_MINUTES=_KEEP_MINUTES,
        ) as url,
    ):
        levels = []
        for numbers in (range(_VISITS // 4), range(_VISITS, 2 * _VISITS)):
            with ThreadPoolExecutor(4) as threads:
                list(threads.map(lambda number: _visit(url, number, Path(folder) / f"kab_Latn.{number}.txt"), numbers))
            time.sleep(60 * _KEEP_MINUTES + 155)  # For the sweep of files, and then that of their folders.
            used = sum(path.lstat().st_size for path in Path(disk).rglob("*"))
            levels.append((memory_mb(server_pid(url)), used / 1000))
    (memory, disk_used), (memory_after, disk_after) = levels
    yield Figure(f"Memory after {_VISITS:,} visits", "Before them", memory_after, memory, "MB", at_most=1.1)
    yield Figure(f"Disk after {_VISITS:,} visits", "Before them", disk_after, disk_used, "kB", at_most=1.1)


def _visit(url: str, number: int, corpus: Path | None) -> None:
    """Each looks at the chart and cuts a text. One in ten uploads a corpus first."""
    with Browserless(url) as visitor:
        visitor["active"] = "languages"
        visitor.choose(*HUB_IDS)
        if corpus and number % 10 == 0:
            corpus.write_text(f"{number} {prose(20_000)}".replace(". ", ".\n"), encoding="utf-8")
            visitor["corpus-files"] = [visitor.upload(corpus)]
            visitor.fire("corpus-files", "upload", "corpus-status")
        if "tl-heat" not in visitor.fire("languages", "change", "comparison"):
            raise RuntimeError(visitor["languages-status"])
        visitor.type(f"{number} {prose(300)}")
