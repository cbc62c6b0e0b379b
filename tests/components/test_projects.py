"""`project_v1/` is a project of version 1, unpacked. It must always open, so it is never written again."""

import json
import os
import socket
import sys
import zipfile
from pathlib import Path

import httpx2
import pytest
from starlette.requests import Request

from components.kept_work import KeptWork, is_from_own_user
from components.project_file import ProjectError, unpack_project
from components.projects import open_project, save_project
from components.visit import Visit
from tokenloupe.errors import LimitError
from tokenloupe.linguistics.gold import GoldWord
from tokenloupe.output.blocks import Point
from tokenloupe.output.html import to_html
from tokenloupe.output.stored import from_stored
from tokenloupe.tokenizer.handle import training_record

from ..browserless import Browserless
from ..support import serving, unreachable_url

VERSION_1 = Path(__file__).parent / "project_v1"
NOTES = "corpora/item-0000000000000001/notes.csv"


def zipped(folder, change=lambda manifest: None, files=None, method=zipfile.ZIP_DEFLATED):
    members = {path.relative_to(VERSION_1).as_posix(): path.read_bytes() for path in VERSION_1.rglob("*.*")}
    manifest = json.loads(members["project.json"])
    change(manifest)
    members |= {"project.json": json.dumps(manifest)} | (files or {})
    with zipfile.ZipFile(folder / "a.tokenloupe", "w", method) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return folder / "a.tokenloupe"


def opened(services, path):
    visit = Visit(services, services.workspaces.new())
    open_project(visit, path, visit.workspace)
    return visit


def assert_is_version_1(visit):
    workspace = visit.workspace
    own = workspace.corpora["notes.csv"]
    assert [language.name for language in own.corpus.languages] == ["Scots", "Kabyle"]
    assert own.files[0].read_bytes() == (VERSION_1 / NOTES).read_bytes()
    assert own.corrections.words == (GoldWord("iẓri", frozenset({1})),)

    made, uploaded = visit.one("my-default-7"), visit.one("my-vocab")
    assert (made.encode("azul"), uploaded.encode("azul")) == ([5, 6], [5, 6])
    assert (made.trusted, uploaded.trusted) == (False, False)
    assert training_record(made).look_for(["Ur iẓri ara axxam-nni ameqqran."]) == (1, 1)

    assert workspace.settings["text"] == "Ur iẓri 🫖"
    assert workspace.find(workspace.settings["gold_choice"]).files[0].read_text() == "axxam|-nni\n"
    result = workspace.result
    assert result.asked.corpus_edition == visit.edition_of("notes.csv")
    assert result.tokens == [workspace.tokenizers["my-default-7"].token]
    assert "Pick 7: &lt;b&gt;" in to_html(*result.summary)
    assert "<bdi>7</bdi>" in to_html(*result.details)
    *_, table, plot = result.summary
    assert (table.rows, plot.panels[0].series[0].points) == ([[7, 1.25]], [Point(7, 1.25)])
    assert (result.words, result.corrections) == ([("azul", {2}, 1)], [("iẓri", {1})])


@pytest.mark.slow
def test_version_1_opens_whole_and_is_saved_whole(services, tmp_path):
    visit = opened(services, zipped(tmp_path))
    assert_is_version_1(visit)
    again = tmp_path / "again.tokenloupe"
    save_project(visit.workspace, visit.workspace.settings, again, to_hand_over=True)
    assert_is_version_1(opened(services, again))

    for name in ("notes.csv", "my-default-7"):
        visit.workspace.remove(next(item.token for item in visit.workspace.items if item.name == name))
    save_project(visit.workspace, {}, again, to_hand_over=True)
    with zipfile.ZipFile(again) as archive:
        assert [Path(name).name for name in archive.namelist()] == ["project.json", "vocab.txt"]
        assert "iẓri" not in archive.read("project.json").decode()


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"change": lambda manifest: manifest.update(version=2, corpora=0)}, "saved by a newer tokenloupe"),
        ({"change": lambda manifest: manifest["gold"][0].update(files=["../../../x"])}, "at gold.0.files.0"),
        ({"change": lambda manifest: manifest["gold"][0].update(id="..")}, "at gold.0.id"),
        ({"change": lambda manifest: manifest["tokenizers"][0].update(name="gpt2")}, "at tokenizers.0.name"),
        ({"change": lambda manifest: manifest["tokenizers"][0].update(name="my-/x")}, "at tokenizers.0.name"),
        ({"change": lambda manifest: manifest["gold"].append(manifest["gold"][0])}, "is damaged"),
        ({"files": {"project.json": "[" * 100_000}}, "is damaged"),
        ({"files": {"project.json": None}}, "is not a tokenloupe project"),
        ({"files": {NOTES: None}}, "it lacks corpora/"),
        ({"files": {NOTES: "a" * 1_100_000}}, "unpacked, is too large: 1.1 MB"),
        ({"method": zipfile.ZIP_BZIP2}, "unusual compression"),
    ],
)
def test_a_faulty_file_is_refused_before_anything_is_unpacked(tmp_path, faults, message):
    with pytest.raises((ProjectError, LimitError), match=message):
        unpack_project(zipped(tmp_path, **faults), "a.tokenloupe", tmp_path / "out", most_mb=1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.tokenloupe"]


@pytest.mark.slow
def test_a_fault_in_a_later_part_leaves_nothing_behind(services, tmp_path):
    path = zipped(tmp_path, files={"tokenizers/item-0000000000000002/tokenizer.json": '{"model": '})
    visit = Visit(services, services.workspaces.new())
    with pytest.raises(ProjectError, match="because of my-default-7") as caught:
        open_project(visit, path, visit.workspace)
    assert str(services.folder.path) not in str(caught.value)
    assert not visit.workspace.folder.exists()


def test_a_stored_result_can_link_to_nothing_and_load_nothing():
    link = '<a href="https://example.org">a</a>'
    panel = {"title": link, "series": [{"name": link, "points": [{"x": 1, "y": 1, "label": link}]}]}
    stored = [
        {"kind": "plot", "x_title": link, "y_title": link, "panels": [panel]},
        {"kind": "facts", "values": {"a": "b"}, "link": "javascript:alert(1)"},
    ]
    html = to_html(*from_stored(stored))
    assert "&lt;a href" in html
    assert [part for part in ("<a ", "javascript") if part in html] == []
    with pytest.raises(ValueError, match="Not a list of blocks"):
        from_stored([{"kind": "drawing", "html": link}])


@pytest.mark.slow
def test_only_our_page_on_a_direct_connection_of_our_user_is_given_kept_work():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:

        def is_own(ends=client.getsockname(), **changed):  # noqa: B008
            headers = {"host": "localhost:7860", "origin": "http://localhost:7860"} | changed
            raw = [(name.encode(), value.encode()) for name, value in headers.items()]
            scope = {"type": "http", "path": "/", "headers": raw, "client": ends, "server": server.getsockname()}
            return is_from_own_user(Request(scope))

        assert is_own()
        assert not is_own(ends=("127.0.0.1", 1))  # No process of ours has this end.
        assert not is_own(origin="http://localhost:8000")
        assert not is_own(host="example.org", origin="http://example.org")
        assert not is_own(forwarded="for=192.0.2.1")


@pytest.mark.slow
def test_a_known_browser_has_its_work_at_its_first_request_and_no_other_has(services, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKENLOUPE_HOME", str(tmp_path / "home"))
    key, stranger = os.urandom(16).hex(), os.urandom(16).hex()
    kept = KeptWork(services)
    kept.start_with(zipped(tmp_path))
    kept.welcome(key)
    before = services.workspaces.open(key)
    kept.close()
    services.workspaces.close()

    kept = KeptWork(services)
    assert services.workspaces.open(stranger).items == []
    after = services.workspaces.open(key)
    assert_is_version_1(Visit(services, after))
    assert [item.token for item in after.items] == [item.token for item in before.items]
    kept.close()
    services.workspaces.close()

    (project,) = kept.folder.glob("*.tokenloupe")
    project.write_bytes(b"damaged")
    kept = KeptWork(services)
    kept.welcome(key)
    assert "is damaged" in services.workspaces.open(key).keeping_problem
    kept.close()
    assert project.read_bytes() == b"damaged"


@pytest.mark.slow
def test_on_a_shared_host_each_visitor_starts_with_a_copy_and_nothing_is_kept(tmp_path):
    command = [sys.executable, "-m", "tokenloupe", "serve", str(zipped(tmp_path)), "--shared"]
    variables = {"TOKENLOUPE_HOME": tmp_path / "home", "HF_ENDPOINT": unreachable_url(), "HF_HOME": tmp_path / "hub"}
    with serving(command, **variables) as url, Browserless(url) as first, Browserless(url) as second:
        for visitor in (first, second):
            reply = httpx2.post(f"{url}/welcome", json={"key": visitor.key}, headers={"origin": url}, timeout=100)
            assert reply.json() is False
            assert "my-default-7" in visitor.catch_up()
        assert first["belongings"] != second["belongings"]  # Their downloads have other addresses.
    assert not (tmp_path / "home").exists()
