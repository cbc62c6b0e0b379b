"""Each way to install, in an environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from ..support import ROOT, SPACE_VARIABLES, front_matter, serving, unreachable_url
from .actions import open_tab

BIN = "Scripts" if os.name == "nt" else "bin"
UV = (sys.executable, "-m", "uv")


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree as it is, committed or not."""
    folder = tmp_path_factory.mktemp("clone")
    listing = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", *author, "commit", "-m", "test", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def keep_bytecode(monkeypatch):
    """uv compiles nothing, so without this each process would compile every import again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for all the ways, so that the dependencies are compiled once."""
    folder = tmp_path_factory.mktemp("install") / "env"
    run(*UV, "venv", "--python", sys.executable, folder)
    return folder


def install(environment, *requirements):
    """Leave in `environment` only what `requirements` ask for, and give the list of that."""
    run(*UV, "pip", "install", "--exact", "--python", environment, *requirements)
    installed = run(*UV, "pip", "freeze", "--python", environment)
    assert "torch" not in installed
    return installed


def assert_page_works(visit, command, cwd, home, **variables):
    with serving(command, cwd, HF_ENDPOINT=unreachable_url(), HF_HOME=home, **variables) as url:
        page = visit(url)
        expect(page.locator("#splits .tl-card")).to_have_css("border-radius", "10px")
        open_tab(page, "Languages")
        expect(page.locator("#bars .bar")).to_have_count(12)
        page.close()  # It would raise an error for any script that it is still fetching when the server stops.


def assert_command_works(visit, environment, folder):
    command = environment / BIN / "tokenloupe"
    split = json.loads(run(command, "split", "-t", "bytes", "a", "--json", cwd=folder))
    assert split["results"][0]["ids"] == [97]
    (folder / "kab.txt").write_text("azul fell-awen\n")
    run(command, "train", "kab.txt", "--recipe", "kabyle", "--out", "out", cwd=folder)
    assert (folder / "out/48000/tokenizer.json").exists()
    run(command, "report", "-t", "bytes", "--corpus", "kab.txt", "--out", "report.html", cwd=folder)
    assert visit((folder / "report.html").as_uri(), offline=True).evaluate("tokenloupe.encode('bytes', 'a')") == [97]
    assert not list(environment.glob("**/site-packages/components"))
    assert_page_works(visit, [command, "serve"], folder, folder)


def test_a_wheel_runs_the_page_and_the_cli(visit, clone, environment, tmp_path):
    run(*UV, "build", "--python", sys.executable, "--out-dir", tmp_path, clone)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.name in install(environment, wheel)
    assert_command_works(visit, environment, tmp_path)


def test_an_install_from_git_runs_the_page_and_the_cli(visit, clone, environment, tmp_path):
    assert "tokenloupe @ git+" in install(environment, f"git+{clone.as_uri()}")
    assert_command_works(visit, environment, tmp_path)


def test_app_py_runs_uninstalled_after_what_a_space_installs(visit, clone, environment, tmp_path):
    front = front_matter()
    assert front["sdk"] == "gradio"
    assert front["python_version"] == "3.12"  # ZeroGPU has only 3.10 and 3.12.
    assert len(front["short_description"]) <= 60
    gradio = f"gradio[oauth,mcp]=={front['sdk_version']}"
    assert "tokenloupe" not in install(environment, "-r", clone / "requirements.txt", gradio)
    command = [environment / BIN / "python", front["app_file"]]
    assert_page_works(visit, command, clone, tmp_path, **SPACE_VARIABLES)
