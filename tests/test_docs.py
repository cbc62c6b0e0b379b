"""The docs' commands and examples run, and their lists are complete."""

import re
import shlex
import sys
from dataclasses import fields

import pytest

from benchmarks.__main__ import BENCHMARKS
from scripts import run
from tokenloupe import load_corpus
from tokenloupe.cli.main import COMMANDS
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.limits import Limits
from tokenloupe.making.recipe import Recipe
from tokenloupe.tokenizer.catalog import Catalog
from tokenloupe.tokenizer.patterns import CHOICES

from .support import ROOT, blocks, real

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def text(name):
    return PAGES[name].read_text(encoding="utf-8")


@pytest.fixture
def desk(write, tmp_path, monkeypatch):
    real("gpt2")
    write("corpus.txt", "\n".join(load_corpus().units("kab_Latn")))
    write("gold.txt", "yewwi|-t|-id\ngma|-s\n")
    write("ces_Latn.dev", "\n".join(load_corpus().units("ces_Latn")))
    write("gold.tsv", "práv|o\nsvobod|a\nkažd|ý\nčlověk|a\nne|smí\n")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", ["cli.md", "training.md", "rebuilding.md", "sharing.md", "linguistics.md", "rebuilding.md"]
)
def test_the_commands_run(cli, desk, page):
    commands = [shlex.split(line) for block in blocks(page, "sh") for line in block.splitlines()]
    assert commands
    assert all(cli(*command[1:]) for command in commands)


@pytest.mark.slow
def test_the_run_script_passes_on_each_documented_job(monkeypatch):
    """What it would start is run by the tests of installing and deploying, or is this suite."""
    started = []
    monkeypatch.setattr(run, "install", lambda *groups: None)
    monkeypatch.setattr(run, "install_models", lambda: None)
    monkeypatch.setattr(run, "program", lambda *arguments: started.append(arguments))
    monkeypatch.setattr(run, "module", lambda *arguments, environment=None: started.append(arguments))
    for line in re.findall(r"python (scripts/run\.py[^`#\n]*)", "".join(map(text, PAGES))):
        monkeypatch.setattr(sys, "argv", line.split())
        run.main()
    assert {("tokenloupe", "serve"), ("pytest",), ("mypy",), ("lint-imports",), ("benchmarks",)} <= set(started)
    assert ("scripts.deploy", "your-name/tokenloupe", "--public") in started
    assert all(set(names) <= set(BENCHMARKS) for module, *names in started if module == "benchmarks")


def test_the_python_example_runs(desk, capsys):
    exec(blocks("cli.md", "python")[0], {})
    assert "my-default-600" in capsys.readouterr().out


def test_the_catalog_example_is_valid(write):
    assert Catalog(write("c/mine.yaml", blocks("tokenizers.md", "yaml")[0]).parent)["tuareg"].default


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("README.md", set(COMMANDS) - {"serve"}),
        ("benchmarks.md", BENCHMARKS),
        ("measures.md", MEASURES),
        ("training.md", Recipe.model_fields),
        ("tokenizers.md", [*Catalog(), *CHOICES]),
    ],
)
def test_nothing_is_left_undocumented(page, names):
    assert [name for name in names if f"`{name}`" not in text(page)] == []


def test_the_limits_are_those_of_the_code():
    stated = dict(re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", text("hosting.md"), re.MULTILINE))
    assert stated == {field.name.upper(): f"{field.default:,}" for field in fields(Limits)}


def test_links_between_pages_lead_somewhere():
    targets = [
        path.parent / target
        for name, path in PAGES.items()
        for target in re.findall(r"\]\((?!http)([^)#]+)", text(name))
    ]
    assert [target for target in targets if not target.exists()] == []
