"""Each way to install, in a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from ..support import ROOT, SPACE_VARIABLES, free_port, front_matter, serving
from .actions import open_tab

BIN = "Scripts" if os.name == "nt" else "bin"


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree as it is, committed or not."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-m",
        "test",
        cwd=folder,
    )
    return folder


@pytest.fixture(autouse=True)
def keep_bytecode(monkeypatch):
    """uv compiles nothing, so without this each process would compile every import again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def install(folder, *requirements):
    uv = (sys.executable, "-m", "uv")
    run(*uv, "venv", "--python", sys.executable, folder / "env")
    run(*uv, "pip", "install", "--python", folder / "env", *requirements)
    assert "torch" not in run(*uv, "pip", "freeze", "--python", folder / "env")
    return folder / "env" / BIN


def assert_page_works(visit, command, cwd, home, **variables):
    with serving(command, cwd, HF_ENDPOINT=f"http://127.0.0.1:{free_port()}", HF_HOME=home, **variables) as url:
        page = visit(url)
        expect(page.locator("#splits .tl-card")).to_have_css("border-radius", "10px")
        open_tab(page, "Languages")
        expect(page.locator("#chart .bars .point")).to_have_count(12)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_the_page_and_the_cli(visit, clone, tmp_path, way):
    if way == "wheel":
        run(sys.executable, "-m", "uv", "build", "--python", sys.executable, "--out-dir", tmp_path, clone)
    command = (
        install(tmp_path, next(tmp_path.glob("*.whl")) if way == "wheel" else f"git+{clone.as_uri()}") / "tokenloupe"
    )
    assert json.loads(run(command, "split", "-t", "bytes", "a", "--json", cwd=tmp_path))["results"][0]["ids"] == [97]
    (tmp_path / "kab.txt").write_text("azul fell-awen\n")
    run(command, "train", "kab.txt", "--recipe", "kabyle", "--out", "out", cwd=tmp_path)
    assert (tmp_path / "out/48000/tokenizer.json").exists()
    assert not list(tmp_path.glob("env/**/site-packages/components"))
    assert_page_works(visit, [command, "serve"], tmp_path, tmp_path)


def test_app_py_runs_uninstalled_after_what_a_space_installs(visit, clone, tmp_path):
    front = front_matter()
    assert (front["sdk"], front["python_version"]) == ("gradio", "3.11")
    assert len(front["short_description"]) <= 60
    python = (
        install(tmp_path, "-r", clone / "requirements.txt", f"gradio[oauth,mcp]=={front['sdk_version']}") / "python"
    )
    assert_page_works(visit, [python, front["app_file"]], clone, tmp_path, **SPACE_VARIABLES)
