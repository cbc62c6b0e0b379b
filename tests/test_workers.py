import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from tokenloupe.errors import LimitError, OptionError, WorkerError
from tokenloupe.limits import Limits
from tokenloupe.workers import Workers


@pytest.fixture(scope="module")
def workers():
    pool = Workers(1, memory_mb=500)
    yield pool
    pool.close()


@pytest.mark.parametrize(
    ("work", "seconds", "said"),
    [
        (partial(time.sleep, 60), 1, "took over 1 seconds"),
        (os.abort, 60, "crashed"),
        pytest.param(
            partial(bytearray, 10**9),
            60,
            "out of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux only"),
        ),
    ],
)
def test_a_bad_job_is_stopped_and_the_next_one_runs(workers, work, seconds, said):
    with pytest.raises(WorkerError, match=said):
        workers.submit(work, what="It", seconds=seconds).result()
    assert workers.submit(partial(pow, 2, 5), what="It", seconds=60).result() == 32


def test_cancelling_kills_a_running_job(workers):
    before = workers.submit(os.getpid, what="It", seconds=60).result()
    job = workers.submit(partial(time.sleep, 600), what="It", seconds=None)
    assert not job.finished(within=0.5)
    job.cancel()
    with pytest.raises(WorkerError, match="cancelled"):
        job.result()
    assert workers.submit(os.getpid, what="It", seconds=60).result() != before


def test_a_host_can_change_a_limit(monkeypatch):
    monkeypatch.setenv("TOKENLOUPE_MAX_TEXT_CHARACTERS", "50")
    assert Limits.from_environment() == Limits(text_characters=50)
    monkeypatch.setenv("TOKENLOUPE_MAX_CORPUS_MB", "lots")
    with pytest.raises(OptionError, match="TOKENLOUPE_MAX_CORPUS_MB"):
        Limits.from_environment()


def test_an_enormous_result_stays_in_the_worker(workers):
    with pytest.raises(LimitError, match="limit is 100 MB"):
        workers.submit(partial(bytes, 101_000_000), what="It", seconds=60).result()


def test_a_pool_that_lost_an_idle_worker_is_replaced_whole():
    before = set(multiprocessing.active_children())
    with closing(Workers(2)) as workers:
        assert workers.submit(partial(pow, 2, 5), what="It", seconds=60).result() == 32
        killed, other = set(multiprocessing.active_children()) - before
        killed.kill()
        deadline = time.monotonic() + 60
        while workers._pool.active and time.monotonic() < deadline:
            time.sleep(0.01)
        assert workers.submit(partial(pow, 2, 5), what="It", seconds=60).result() == 32
        assert not other.is_alive()


_CLOSED_WHILE_ONE_STARTS = """
import multiprocessing, signal, time
from pathlib import Path
from tokenloupe.workers import Workers

def stubborn():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    Path("busy").touch()
    time.sleep(600)

if __name__ == "__main__":
    workers = Workers(2)
    workers.submit(stubborn, what="It", seconds=None)
    while not Path("busy").exists():
        time.sleep(0.01)
    Path("slow").touch()
    first = set(multiprocessing.active_children())
    workers.submit(stubborn, what="It", seconds=1)
    while not set(multiprocessing.active_children()) - first:
        time.sleep(0.01)
    workers.close()
    print(len(multiprocessing.active_children()))
elif Path("slow").exists():
    time.sleep(1)
"""


@pytest.mark.slow
def test_closing_is_silent_while_one_worker_is_busy_and_another_is_starting(write):
    script = write("script.py", _CLOSED_WHILE_ONE_STARTS)
    done = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("0\n", "")


def test_closing_ends_every_job_and_no_later_one_starts():
    workers = Workers(1)
    jobs = [workers.submit(partial(time.sleep, 600), what="It", seconds=None) for _ in range(2)]
    workers.close()
    for job in jobs:
        assert job.finished(within=0)
        with pytest.raises(WorkerError, match="cancelled"):
            job.result()
    with pytest.raises(WorkerError, match="cancelled"):
        workers.submit(os.getpid, what="It", seconds=60)
