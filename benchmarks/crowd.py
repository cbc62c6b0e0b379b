"""Many visitors at once, and many in turn."""

import random
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tests.browserless import Browserless
from tests.support import APP, server_pid, serving
from tokenloupe.limits import MB

from .figures import Figure
from .processes import HUB_IDS, empty_archive, memory_mb
from .texts import mixed_corpus, prose

_TYPISTS = 30
# A key a second each keeps the server short of saturation, which would hide the effect of the heavy jobs.
_SECONDS_BETWEEN_KEYS = 1
_SECONDS_BETWEEN_QUICK_KEYS = 0.2
_QUIET_SECONDS = 20
_UPLOAD_TARGET_SECONDS = 5
_VISITS = 1000
_KEEP_MINUTES = 1
_SWEEP_SECONDS = 15


def load() -> Iterator[Figure]:
    with empty_archive() as variables, tempfile.TemporaryDirectory() as folder, serving(APP, **variables) as url:
        corpus = mixed_corpus(Path(folder) / "mixed.txt", 10 * MB)
        _visit(url, 0, corpus=None)
        quiet = _typing_p95(url, lambda: time.sleep(_QUIET_SECONDS))
        busy = _typing_p95(url, lambda: _train(url, corpus), lambda: _chart_everything(url))
        upload_seconds = _upload_beside_a_hog(url, corpus)
    work = f"p95 of {_TYPISTS} typists, while one visitor trains and one charts every language"
    yield Figure(work, "Without those two", busy, quiet, "ms", at_most=3)
    work = f"A 20-line upload, while {_TYPISTS} typists send five keys a second and one visitor runs three slow jobs"
    yield Figure(work, "The budget", upload_seconds, _UPLOAD_TARGET_SECONDS, "s", at_most=1)


def _upload_beside_a_hog(url: str, corpus: Path) -> float:
    """The hog reads a corpus, trains on it and checks its spelling, all at once, until the upload has been read."""
    small = corpus.with_name("kab_Latn.txt")
    small.write_text("".join(f"{number} {prose(80)}\n" for number in range(20)), encoding="utf-8")
    seconds = []

    def upload() -> None:
        time.sleep(3)  # Until the hog's jobs hold their workers.
        with Browserless(url) as visitor:
            started = time.perf_counter()
            problem = visitor.use_corpus(small)
            seconds.append(time.perf_counter() - started)
        if problem:
            raise RuntimeError(problem)

    with Browserless(url) as hog, Browserless(url, hog.key) as reading, Browserless(url, hog.key) as checking:
        hog.choose(*HUB_IDS)
        hog.use_corpus(corpus)
        hog.fire("train", "click", "train-refusal")
        checking["corpus"] = hog["corpus"]
        checking["bench-section"] = "spelling"
        slow_jobs = [lambda: reading.use_corpus(corpus), lambda: checking.show("bench", "bench-spelling")]
        with ThreadPoolExecutor(len(slow_jobs)) as threads:
            for job in slow_jobs:
                threads.submit(job)
            _typing_p95(url, upload, seconds_between_keys=_SECONDS_BETWEEN_QUICK_KEYS)
    return seconds[0]


def _typing_p95(url: str, *jobs: Callable[[], None], seconds_between_keys: float = _SECONDS_BETWEEN_KEYS) -> float:
    """Over the time that all of `jobs` are running."""
    done = threading.Event()
    with ExitStack() as visit, ThreadPoolExecutor(_TYPISTS + len(jobs)) as threads:
        visitors = [visit.enter_context(Browserless(url)) for _ in range(_TYPISTS)]
        for visitor in visitors:
            visitor.choose(*HUB_IDS)
        typists = [
            threads.submit(_type, visitor, number, done, seconds_between_keys)
            for number, visitor in enumerate(visitors)
        ]
        running = [threads.submit(job) for job in jobs]
        for job in running:
            job.add_done_callback(lambda _: done.set())
        for job in running:
            job.result()
        waits: list[float] = []
        for typist in typists:
            waits += typist.result()
    return 1000 * statistics.quantiles(waits, n=20)[-1]


def _type(visitor: Browserless, number: int, done: threading.Event, seconds_between_keys: float) -> list[float]:
    waits: list[float] = []
    chance = random.Random(number)
    start = prose(200 * (number + 1))[-190:]
    while not done.wait(chance.uniform(0, 2 * seconds_between_keys)):
        mark = f"~{number}~{len(waits)}~"
        started = time.perf_counter()
        html = visitor.type(f"{start} {mark}")
        waits.append(time.perf_counter() - started)
        shown = re.sub("<[^>]*>", "", html)
        if re.findall(r"~\d+~\d+~", shown) != [mark] * len(HUB_IDS):
            raise RuntimeError(f"Typist {number} got an error, or another's result: {html[:300]}")
    return waits


def _train(url: str, corpus: Path) -> None:
    with Browserless(url) as visitor:
        visitor["picker"] = list(HUB_IDS)
        visitor.use_corpus(corpus)
        visitor.fire("train", "click", "train-refusal")
        said = visitor.wait_for_job()
        if "tl-finding" not in said:
            raise RuntimeError(said)


def _chart_everything(url: str) -> None:
    with Browserless(url) as visitor:
        visitor["picker"] = list(HUB_IDS)
        visitor["active"] = "languages"
        visitor["everything"] = True
        table = visitor.fire("everything", "change", "comparison")
        if table.count('scope="row"') < 440:
            raise RuntimeError(visitor["languages-status"])


def visits(count: int = _VISITS) -> Iterator[Figure]:
    """Two rounds, each followed by the wait after which visitors are forgotten. The first fills the caches."""
    with (
        tempfile.TemporaryDirectory() as disk,
        tempfile.TemporaryDirectory() as folder,
        serving(
            APP,
            TMPDIR=disk,
            GRADIO_TEMP_DIR=disk,
            TOKENLOUPE_CACHE=disk,
            TOKENLOUPE_MAX_KEEP_MINUTES=_KEEP_MINUTES,
        ) as url,
    ):
        memory, disk_used = _round_of_visits(url, range(count // 4), Path(folder), Path(disk))
        memory_after, disk_after = _round_of_visits(url, range(count, 2 * count), Path(folder), Path(disk))
    yield Figure(f"Memory after {count:,} visits", "Before them", memory_after, memory, "MB", at_most=1.1)
    yield Figure(f"Disk after {count:,} visits", "Before them", disk_after, disk_used, "kB", at_most=1.1)


def _round_of_visits(url: str, numbers: range, uploads: Path, disk: Path) -> tuple[float, float]:
    """The server's memory in MB and its disk in kB, once these visitors have come and been forgotten."""

    def visit(number: int) -> None:
        _visit(url, number, uploads / f"kab_Latn.{number}.txt")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(visit, numbers))
    time.sleep(60 * _KEEP_MINUTES + _SWEEP_SECONDS)
    disk_bytes = sum(path.lstat().st_size for path in disk.rglob("*"))
    return memory_mb(server_pid(url)), disk_bytes / 1000


def _visit(url: str, number: int, corpus: Path | None) -> None:
    """Each looks at the chart and cuts a text. One in ten first works on a corpus, and one leaves an upload unused."""
    with Browserless(url) as visitor:
        visitor["active"] = "languages"
        visitor.choose(*HUB_IDS)
        if corpus and number % 5 == 0:
            corpus.write_text(f"{number} {prose(20_000)}".replace(". ", ".\n"), encoding="utf-8")
            if number % 10:
                visitor.send(corpus)
            else:
                _work_on(visitor, corpus)
                visitor.show("languages", "comparison")  # This first answer fits the controls to the corpus.
        table = visitor.fire("languages", "change", "comparison")
        if "tl-heat" not in table:
            raise RuntimeError(visitor["languages-status"])
        visitor.type(f"{number} {prose(300)}")


def _work_on(visitor: Browserless, corpus: Path) -> None:
    """Upload it, correct words, save the project, and open that in place of the work."""
    words = ["tamurt", "yemdanen", "tikkelt"]
    problem = visitor.use_corpus(corpus)
    for word in words[:-1]:
        visitor.correct(word, 2)
    project = corpus.with_suffix(".tokenloupe")
    project.write_bytes(visitor.save_project())
    before = visitor["revision"]
    question = visitor.upload("project-file", "project-status", project)
    visitor.press("project-status", "select")
    visitor.catch_up()
    listed = str(visitor.correct(words[-1], 2))
    is_replaced = before.partition(":")[0] != visitor["revision"].partition(":")[0]
    if problem or not is_replaced or not all(word in listed for word in words):
        raise RuntimeError(f"The project did not come back with its corrections: {problem} {question} {listed}")
