import csv
import json
import re
import shlex
from pathlib import Path

import pytest

import tokenloupe

from ..standin_hub import USER_TOKEN
from .promises import missing_keys, promised

FLAGS = promised("flags")
RUNS = promised("json_keys")
EXPORTS = promised("exports")


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags_and_choices(cli, command):
    words = re.findall(r"[\w-]+", cli(command, "--help"))
    assert set(FLAGS[command]["flags"]) - set(words) == set()
    for flag, choices in FLAGS[command].get("choices", {}).items():
        refusal = cli.error(command, flag, "no-such-choice")
        assert set(choices) - set(re.findall(r"[\w-]+", refusal)) == set()


def test_the_version_flag(cli):
    assert cli("--version").strip() == tokenloupe.__version__


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_a_command_keeps_its_json_keys_and_files(cli, name):
    run = RUNS[name]
    assert missing_keys(run["keys"], cli.json(*shlex.split(run["command"]))) == []
    for file in run.get("files", []):
        assert Path(file).is_file()
    for file, keys in run.get("file_keys", {}).items():
        assert missing_keys(keys, json.loads(Path(file).read_text(encoding="utf-8"))) == []


@pytest.mark.parametrize("command", EXPORTS)
def test_compare_keeps_its_csv_headings(cli, command):
    headings = next(csv.reader(cli(*shlex.split(command)).splitlines()))
    assert set(EXPORTS[command]) - set(headings) == set()


def test_publish_keeps_its_json_keys_and_is_private_by_default(cli, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", USER_TOKEN)
    assert missing_keys(["url", "files"], cli.json("publish", "exported", "user/mine")) == []
    assert hub.repos["user/mine"].behaviour == "private"
    cli("publish", "exported", "user/mine", "--overwrite")
    cli("publish", "exported", "user/open", "--public")
    assert hub.repos["user/open"].behaviour == "open"


@pytest.mark.parametrize(("command", "defaults"), promised("defaults").items())
def test_leaving_a_flag_out_means_what_it_meant(cli, command, defaults):
    words = shlex.split(command)
    assert cli.json(*words) == cli.json(*words, *shlex.split(defaults))


def test_extend_continues_training_by_default(cli, tmp_path):
    assert cli.json("extend", "exported", "kab_Latn.txt", "--add", 5, "--out", tmp_path)["method"] == "continued"
