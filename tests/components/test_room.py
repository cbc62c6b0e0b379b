"""What a visitor may have on disk, and what all of them may. Sizes are read from the disk, and not from the server."""

import io
import os
import re
import time
import zipfile
from functools import partial
from pathlib import Path

import httpx2
import pytest

from components import host
from components.host import Workspaces
from components.visit import Visit
from components.workspace import WorkspaceItem
from tokenloupe.errors import CorpusError, LimitError, WorkerError
from tokenloupe.limits import MB, Limits

from ..browserless import Browserless
from ..standin_hub import StandInHub
from ..support import APP, serving, zipped

LINE = "azul fell-awen a yatmaten\n"


def on_disk(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def store(workspace, size):
    with workspace.new_folder() as folder:
        (folder / "file").write_bytes(bytes(size))
    item = WorkspaceItem(name="file", description="", folder=folder, files=[folder / "file"])
    workspace.add(item)
    return item


def visitor_with(workspaces, size=0, away_minutes=0):
    workspace = workspaces.open(os.urandom(16).hex())
    if size:
        store(workspace, size)
    workspace.last_seen -= 60 * away_minutes
    return workspace


def upload(workspace, content, announced=None):
    (id_,) = workspace.expect([("a.txt", announced or len(content))])
    with workspace.uploads.receiving(id_) as write:
        write(content)
    return id_


def test_what_passes_the_limit_once_it_is_written_is_not_kept(tmp_path):
    workspace = visitor_with(Workspaces(tmp_path, Limits(visitor_mb=1)), 600_000)
    with pytest.raises(LimitError, match=r"would take 1\.3 MB, and the limit is 1 MB"):
        store(workspace, 600_000)
    assert list(on_disk(tmp_path).values()) == [600_000]


def test_exports_give_way_to_new_work_the_superseded_first_and_uploaded_gold_never(tmp_path):
    workspace = visitor_with(Workspaces(tmp_path, Limits(visitor_mb=1)))

    def export(name):
        with workspace.new_folder() as folder:
            (folder / "file").write_bytes(bytes(230_000))
        return workspace.add_export(name, folder / "file", is_upload=name == "gold")

    def are_there():
        assert all(kept.folder.exists() == bool(workspace.find(kept.token)) for kept in exports)
        return [kept.folder.exists() for kept in exports]

    exports = [export(name) for name in ("gold", "kit", "folder", "folder", "folder")]
    assert are_there() == [True, True, False, True, True]
    with pytest.raises(LimitError):
        store(workspace, 900_000)
    assert are_there() == [True, True, False, True, True]
    store(workspace, 700_000)
    assert are_there() == [True, False, False, False, False]


def test_an_upload_counts_from_its_announcement_until_nobody_has_claimed_it(tmp_path):
    workspace = visitor_with(Workspaces(tmp_path, Limits(visitor_mb=1)))
    upload(workspace, bytes(400_000))
    workspace.expect([("never sent.txt", 400_000)])
    with pytest.raises(LimitError):
        workspace.expect([("b.txt", 400_000)])
    workspace.remove_expired(time.monotonic() + 61)
    assert on_disk(tmp_path) == {}
    with pytest.raises(LimitError):
        workspace.expect([("empty.txt", 0)] * 500)
    upload(workspace, bytes(900_000))


@pytest.mark.parametrize("sent", [9, 11])
def test_an_upload_of_another_size_than_announced_leaves_nothing(tmp_path, sent):
    workspace = visitor_with(Workspaces(tmp_path, Limits()))
    with pytest.raises(CorpusError, match=r"a\.txt did not arrive"):
        upload(workspace, bytes(sent), announced=10)
    assert (on_disk(tmp_path), workspace.is_busy) == ({}, False)


@pytest.mark.parametrize("name", ["../../a.txt", "..", "", "a\0b", "ɣ" * 300 + ".txt"])
def test_no_name_leads_out_of_an_uploads_own_folder(tmp_path, name):
    workspace = visitor_with(Workspaces(tmp_path, Limits()))
    (id_,) = workspace.expect([(name, 1)])
    with workspace.uploads.receiving(id_) as write:
        write(b"a")
    (path,) = on_disk(tmp_path)
    assert path.parent.parent == tmp_path / "uploads"


@pytest.mark.parametrize("limit", [{"workspaces": 4}, {"disk_mb": 1}])
def test_at_a_bound_the_empty_go_then_the_longest_idle_and_then_a_newcomer_is_refused(tmp_path, limit):
    workspaces = Workspaces(tmp_path, Limits(**limit))
    idlest, idle = (visitor_with(workspaces, 230_000, away_minutes) for away_minutes in (30, 11))
    present = visitor_with(workspaces, 230_000, away_minutes=9)
    empty = visitor_with(workspaces)
    with empty.new_folder() as folder:  # Such is what a removed tokenizer's record leaves.
        (folder / "record").write_bytes(bytes(230_000))
    earlier = [empty, idlest, idle, present]
    for _ in range(10):
        visitor_with(workspaces)  # These only read and type.
    assert not any(workspace.closed for workspace in earlier)

    for gone in (1, 2, 3):
        visitor_with(workspaces, 230_000)
        assert [workspace.closed for workspace in earlier] == [True] * gone + [False] * (4 - gone)
    late = visitor_with(workspaces)
    with pytest.raises(LimitError, match="This server is full"):
        late.expect([("a.txt", 230_000)])
    assert list(on_disk(tmp_path).values()) == [230_000] * 4

    present.remove(present.items[0].token)
    store(late, 230_000)


def test_neither_running_nor_kept_work_gives_way_and_none_goes_in_vain(tmp_path):
    workspaces = Workspaces(tmp_path, Limits(disk_mb=1))
    kept = visitor_with(workspaces, away_minutes=600)
    kept.is_kept = True
    store(kept, 2 * MB)
    training, idle = (visitor_with(workspaces, 400_000, away_minutes=30) for _ in range(2))
    with training.working():
        with pytest.raises(LimitError, match="full"):
            visitor_with(workspaces, 700_000)
        assert not idle.closed
        visitor_with(workspaces, 500_000)
    workspaces.close_expired()
    assert [workspace.closed for workspace in (kept, training, idle)] == [False, False, True]


def test_work_is_saved_however_full_the_host_is_and_the_file_does_not_stay(tmp_path):
    workspace = visitor_with(Workspaces(tmp_path, Limits(visitor_mb=1, disk_mb=1)), 900_000)
    with workspace.saving() as folder:
        (folder / "project").write_bytes(bytes(900_000))
    workspace.remove_expired(time.monotonic() + 301)
    with pytest.raises(LimitError), workspace.saving() as folder:
        (folder / "no copy of the work").write_bytes(bytes(3 * MB))
    assert list(on_disk(tmp_path).values()) == [900_000]


def test_a_crowd_of_readers_is_bounded_and_pushes_out_nobodys_work(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "MOST_IN_MEMORY", 5)
    workspaces = Workspaces(tmp_path, Limits())
    keys = [f"{number:032x}" for number in range(50)]
    store(workspaces.open(keys[0]), 10)
    for key in keys[1:]:
        workspaces.open(key)
    assert [key for key in keys if workspaces.peek(key)] == [keys[0], *keys[-5:]]


@pytest.mark.slow
def test_a_killed_worker_leaves_no_temporary_file(services, tmp_path):
    note = tmp_path / "note"
    job = f"import os, tempfile; print(tempfile.mkstemp()[1], end='', file=open({str(note)!r}, 'w'), flush=True)"
    with pytest.raises(WorkerError):
        Visit(services, services.workspaces.new()).in_worker("reading", partial(exec, f"{job}; os._exit(1)"), "Reading")
    assert not Path(note.read_text()).exists()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk")
    hub = StandInHub()
    hub.add("datasets/some/texts", {"large.txt": LINE.encode() * 60_000, "small.txt": LINE.encode()})
    variables = {"TOKENLOUPE_MAX_VISITOR_MB": 2, "TOKENLOUPE_MAX_WORKSPACES": 2, "GRADIO_TEMP_DIR": disk}
    with serving(APP, HF_ENDPOINT=hub.url, HF_HOME=tmp_path_factory.mktemp("home"), **variables) as url:
        yield url, disk
    hub.stop()


@pytest.fixture
def visitors(site):
    with Browserless(site[0]) as first, Browserless(site[0]) as second:
        yield first, second
        for visitor in (first, second):
            visitor.press("belongings", "clear")


def tokens_of(visitor):
    return re.findall(r"download/([\w-]+)", visitor.catch_up())


@pytest.mark.slow
def test_no_way_in_passes_the_limit_and_no_refusal_leaves_a_file(site, visitors, write):
    visitor, _ = visitors
    assert visitor.use_corpus(write("kab.txt", LINE * 10_000)) == ""
    project = visitor.save_project()
    before = on_disk(site[1])
    large = write("large.txt", LINE * 70_000)
    unpacks_large = write("large.zip", zipped({"large.txt": LINE * 70_000}))
    for button, status, path, message in [
        ("corpus-files", "corpus-status", large, "the limit is 2 MB"),
        ("corpus-more", "corpus-status", large, "the limit is 2 MB. Remove something"),
        ("corpus-more", "corpus-status", unpacks_large, "the limit is 2 MB"),
        ("test-files", "test-status", unpacks_large, "the limit is 2 MB"),
        ("corpus-more", "corpus-status", write("kab.txt", LINE), "already has a file"),
        ("tokenizer-files", "upload-status", write("tokenizer.json", "{"), "tl-problem"),
        ("project-file", "project-status", write("a.tokenloupe", project[:-100]), "damaged"),
    ]:
        assert message in visitor.upload(button, status, path)
        assert on_disk(site[1]) == before

    def from_hub(name):
        return visitor.fire("corpus-hub", "select", "corpus-status", {"fields": {"data_set": [f"some/texts:{name}"]}})

    assert "the limit is 2 MB" in from_hub("large.txt")
    assert on_disk(site[1]) == before
    assert from_hub("small.txt") == ""

    for reply in (
        httpx2.post(f"{site[0]}/gradio_api/upload", files={"files": ("a.txt", b"azul")}),
        httpx2.get(f"{site[0]}/gradio_api/deep_link?session_hash=a"),
    ):
        assert reply.status_code == 403


@pytest.mark.slow
def test_a_full_workspace_opens_a_project_but_not_one_that_unpacks_past_the_limit(site, visitors, write):
    visitor, _ = visitors
    assert visitor.use_corpus(write("kab.txt", "".join(f"{os.urandom(20).hex()}\n" for _ in range(22_000)))) == ""
    project = visitor.save_project()
    with zipfile.ZipFile(io.BytesIO(project)) as archive:
        members = {
            name: archive.read(name) * (1 if name.endswith(".json") else 2)  # 1.8 MB, before it is read.
            for name in archive.namelist()
        }
    before = on_disk(site[1])
    assert "limit is 2 MB" in visitor.upload("project-file", "project-status", write("b.tokenloupe", zipped(members)))
    assert on_disk(site[1]) == before
    assert "would replace" in visitor.upload("project-file", "project-status", write("a.tokenloupe", project))


@pytest.mark.slow
def test_two_visitors_with_one_file_and_a_third_who_finds_the_host_full(site, visitors, write):
    first, second = visitors
    path = write("kab.txt", LINE * 100)
    first.use_corpus(path)
    sent = second.send(path)
    assert "did not arrive" in first.fire("corpus-files", "upload", "corpus-status", sent)
    first.press("belongings", "delete", {"token": tokens_of(first)[0]})
    assert second.fire("corpus-files", "upload", "corpus-status", sent) == ""
    assert second.download(tokens_of(second)[0]) == path.read_bytes()

    first.use_corpus(path, write("eng.txt", "hello to you\n" * 100))
    with Browserless(site[0]) as third:
        assert "This server is full" in third.use_corpus(path)
        third.choose("bytes")
        assert "azul" in re.sub("<[^>]*>", "", third.type("azul"))
    with zipfile.ZipFile(io.BytesIO(first.download(tokens_of(first)[0]))) as archive:
        assert (archive.namelist(), archive.read("kab.txt")) == (["kab.txt", "eng.txt"], path.read_bytes())
