"""Folders and files are written whole or not at all."""

import subprocess
import sys
from pathlib import Path

import pytest

from tokenloupe.errors import WriteError
from tokenloupe.output import files as staging_module
from tokenloupe.output.files import check_folder_is_writable, staging, write_text

OLD = {"a.txt": "old a", "b.txt": "old b"}
NEW = {"a.txt": "new a", "c.txt": "new c"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def target(write, tmp_path):
    for name, text in OLD.items():
        write(f"parent/out/{name}", text)
    return tmp_path / "parent" / "out"


def replace(target, **options):
    with staging(target) as stage:
        for name, text in NEW.items():
            write_text(stage.folder / name, text)
        return stage.commit(**options)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_folder_of_ours_is_swapped_whole(target, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(staging_module, "_exchange", lambda first, second: False)
    assert replace(target, disposable=OLD, outdated=OLD) is None
    assert contents(target) == NEW
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("from_inside", [True, False])
def test_in_a_users_folder_what_is_replaced_is_kept_and_the_rest_stays(target, write, monkeypatch, from_inside):
    write("parent/out/corpus/mine.txt", "mine")
    if from_inside:
        monkeypatch.chdir(target)
    note = replace(Path() if from_inside else target, outdated=["b.txt"])
    assert note.endswith("replaced: a.txt, b.txt.")
    expected = NEW | {"corpus/mine.txt": "mine", "replaced/a.txt": "old a", "replaced/b.txt": "old b"}
    assert contents(target) == expected
    assert replace(target) is None  # The same files again need no copy.
    assert contents(target) == expected


def test_a_rename_that_fails_puts_everything_back(target, monkeypatch):
    rename = Path.rename

    def failing(source, destination):
        if destination == target / "c.txt":
            raise PermissionError(13, "Permission denied")
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(WriteError, match="Permission denied"):
        replace(target)
    assert contents(target.parent) == {f"out/{name}": text for name, text in OLD.items()}


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size.")
@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ("write_text(stage.folder / 'a.txt', 'x' * 9999)", "out/a.txt cannot be written: File too large"),
        ("os.kill(os.getpid(), 9)", ""),
    ],
    ids=["a full disk", "a kill"],
)
def test_a_failure_leaves_the_old_folder_and_the_next_run_tidies_up(target, failure, said):
    program = f"""
import os, pathlib, resource
from tokenloupe.output.files import staging, write_text
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with staging(pathlib.Path({str(target)!r})) as stage:
    write_text(stage.folder / 'b.txt', 'new')
    {failure}
    stage.commit()
"""
    ended = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    assert ended.returncode != 0
    assert said in ended.stderr
    assert contents(target) == OLD
    check_folder_is_writable(target)
    assert list(target.parent.iterdir()) == [target]


def test_a_place_that_cannot_be_written_is_refused_and_a_good_one_is_left_alone(write, tmp_path):
    file = write("file", "")
    for place in (file, file / "out"):
        with pytest.raises(WriteError, match="cannot be written"):
            check_folder_is_writable(place)
    check_folder_is_writable(tmp_path / "a" / "b")
    assert list(tmp_path.iterdir()) == [file]
