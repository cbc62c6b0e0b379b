"""A visitor's workspace: who can reach it, how long it lasts, and its share of the workers."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from components.services import STOPPING, Services
from components.visit import BUNDLED_CORPUS, BackgroundJob, StoppedError, Visit
from components.widgets.workspace_panel import catch_up
from components.workspace import OwnTokenizer, Revision
from tokenloupe import load_tokenizer
from tokenloupe.errors import CorpusError, LimitError, OptionError

SLEEP = partial(time.sleep, 600)


def new_visit(services):
    return Visit(services, services.workspaces.open(os.urandom(16).hex()))


def add_tokenizer(workspace, name):
    with workspace.new_folder() as folder:
        tokenizer = load_tokenizer("bytes")
    workspace.add(
        OwnTokenizer(name=name, description="", folder=folder, files=[], tokenizer=tokenizer, exported=folder)
    )
    return folder


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_key_opens_its_own_workspace_and_a_guessable_one_can_own_nothing(services):
    workspace = services.workspaces.open("a" * 32)
    folder = add_tokenizer(workspace, "my-one")
    assert "a" * 32 not in str(folder)
    assert list(services.workspaces.open("a" * 32).tokenizers) == ["my-one"]
    assert services.workspaces.open("b" * 32).tokenizers == {}
    with pytest.raises(LimitError):
        add_tokenizer(services.workspaces.open("../a"), "my-one")


def test_a_workspace_expires_with_its_files_and_its_job_only_after_the_visitor_has_left(services):
    left = new_visit(services)
    present = new_visit(services)
    folders = [add_tokenizer(visit.workspace, "my-one") for visit in (left, present)]
    job = BackgroundJob(left, "Training", None)
    job.start(lambda job: job.visit.in_worker("training", SLEEP, "Training"))
    with pytest.raises(OptionError, match="still going on"):
        BackgroundJob(left, "Training", None).start(print)

    left.workspace.last_seen -= 61 * 60
    present.workspace.last_seen -= 59 * 60
    services.workspaces.close_expired()
    wait_until(lambda: not job.is_running)
    assert "was stopped" in job.problem
    assert [folder.exists() for folder in folders] == [False, True]


@pytest.mark.parametrize(
    ("take_away", "problem"),
    [
        (lambda visit: visit.services.close(), STOPPING),
        (lambda visit: visit.services.workspaces.renew(visit.workspace), "were deleted"),
        (lambda visit: shutil.rmtree(visit.workspace.folder), "a fault in tokenloupe"),
    ],
)
def test_work_that_loses_its_files_is_at_fault_unless_its_server_or_workspace_was_closed(take_away, problem, caplog):
    with closing(Services()) as services:
        visit = new_visit(services)
        folder = add_tokenizer(visit.workspace, "my-one")

        def work(job):
            take_away(visit)
            (folder / "file").touch()

        job = BackgroundJob(visit, "Training", None)
        job.start(work)
        wait_until(lambda: not job.is_running)
    assert problem in job.problem
    assert ("Traceback" in caplog.text) == ("fault" in problem)


def test_one_visitors_slow_jobs_leave_a_worker_for_another(services):
    hog = new_visit(services)
    with ThreadPoolExecutor(3) as threads:
        slow_jobs = [threads.submit(hog.in_worker, "reading", SLEEP, "Reading") for _ in range(3)]
        try:
            time.sleep(0.3)
            assert new_visit(services).in_worker("reading", partial(pow, 2, 5), "Reading") == 32
            assert not any(job.done() for job in slow_jobs)
        finally:
            hog.stop("Enough.")
    assert all(isinstance(job.exception(), StoppedError) for job in slow_jobs)


def test_what_has_gone_is_named_and_never_stood_in_for(services):
    visit = new_visit(services)
    with pytest.raises(CorpusError, match=r"basic\.xlsx is no longer here"):
        visit.corpus("basic.xlsx")
    now = catch_up(visit, Revision("earlier", 7, 2), ["my-default-600", "gpt2"], "basic.xlsx")
    assert (now.tokenizers, now.corpus) == (["gpt2"], BUNDLED_CORPUS)
    assert "my-default-600, basic.xlsx" in now.news[0]
    assert catch_up(visit, Revision("earlier", 0, 0), ["gpt2"], BUNDLED_CORPUS).news == []


def test_past_the_limit_no_choice_is_dropped_and_what_is_not_selected_is_named(services):
    visit = new_visit(services)
    seen = visit.workspace.revision
    for name in ("my-a", "my-b", "my-c"):
        add_tokenizer(visit.workspace, name)
    chosen = [f"some/repo{number}" for number in range(15)]
    now = catch_up(visit, seen, chosen, BUNDLED_CORPUS)
    assert now.tokenizers == ["my-a", *chosen]
    assert "16 tokenizers is the limit: my-b, my-c" in now.news[0]
