"""Make a tokenizer again from its record of inputs, and say whether the bytes are equal.

`provenance.py` wrote the record, `input_search.py` turns it back into a request, and the one pipeline runs that.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..config import validate
from ..errors import OptionError
from ..limits import check_size
from ..output.blocks import Block, Finding, Note, Problem, Table, Text, first_few
from ..output.files import staging
from ..tokenizer.export import RESULT_FILES, ZIP_NAME, commit_tokenizer, digest_of
from ..tokenizer.folders import Folder, LocalFolder, open_zip
from ..tokenizer.loading import is_zip
from ..workers import ThisProcess
from .input_search import InputSearch, Sought, link_or_copy
from .pipeline import make
from .provenance import INPUTS_FILE, InputsRecord, software
from .request import BaselineLoader
from .result import GGUF_FILE, Extension, Made
from .study import FIGURE_FILE
from .weights.safetensors import differ_only_in_rows

# These tell of the tokenizer, and also follow the baselines, the software's version and what the user made before.
_DESCRIPTIONS = ("README.md", "stats.json", "recipe.yaml", INPUTS_FILE, FIGURE_FILE)
_MOST_RECORD_MB = 100
_MOST_ZIPPED_MB = 1000
_MOST_NAMED = 20


@dataclass(frozen=True)
class Remade:
    folder: Path
    files: dict[str, bool]
    """For each file of the original, whether the new one has the same bytes."""
    passed: bool
    tuned: Sequence[str] = ()
    """The files that differ because the original has tuned rows, which cannot be made again."""

    @property
    def different(self) -> list[str]:
        """The files of the tokenizer itself, and of its model, that differ."""
        excused = {*_DESCRIPTIONS, *self.tuned}
        return [name for name, is_equal in self.files.items() if not is_equal and name not in excused]


@dataclass(frozen=True)
class Rebuilding:
    inputs: Sequence[Sought]
    results: Sequence[Remade]
    """Empty if an input is missing."""
    notes: Sequence[str]

    @property
    def missing(self) -> list[Sought]:
        return [sought for sought in self.inputs if sought.found is None]

    @property
    def equal(self) -> bool:
        return bool(self.results) and not any(result.different for result in self.results)

    @property
    def verdict(self) -> str:
        if self.missing:
            names = [f"{sought.name} ({sought.role})" for sought in self.missing]
            return f"Nothing was made, since this is missing or has changed: {first_few(names, _MOST_NAMED)}."
        if self.equal and any(result.tuned for result in self.results):
            return "It is the same tokenizer, and the same model but for the tuned rows."
        if self.equal:
            return "The bytes are equal: it is the same tokenizer."
        different = [str(result.folder / name) for result in self.results for name in result.different]
        return f"The bytes differ from the original's in {', '.join(different)}."


def rebuild(made: Path, source: Path, out: Path, usual_baselines: BaselineLoader | None = None) -> Rebuilding:
    """`made` is one result, its zip, or the folder of a sweep or a study. Its inputs are sought in `source`."""
    if not source.is_dir():
        raise OptionError(f"There is no folder {source} in which to look for the inputs.")
    with ExitStack() as stack:
        originals = _originals(made, stack)
        for name in originals:
            if (made if made.is_dir() else made.parent).resolve() / name == (out / name).resolve():
                raise OptionError(f"{out} holds the original. Choose another folder, so that it is kept.")
        records = {name: _read_record(folder, made / name) for name, folder in originals.items()}
        stages = {name: stack.enter_context(staging(out / name)) for name in originals}
        scratch = next(iter(stages.values())).folder.parent  # It is on the new folder's disk, and is removed.
        search = InputSearch(source, scratch)

        # A size can depend on the others of its sweep, so the whole run is made, once for all of its sizes.
        runs = {name: record.at_size(0).model_dump_json() for name, record in records.items()}
        by_run = {runs[name]: record for name, record in records.items()}
        requests = {run: search.request(record, usual_baselines) for run, record in by_run.items()}
        notes = [*search.notes, *filter(None, map(_note_on_software, records.values()))]
        if search.has_missed:
            return Rebuilding(search.sought, [], list(dict.fromkeys(notes)))

        remade: dict[Path, Made] = {}
        for request in requests.values():
            outcome = make(request, ThisProcess())
            remade |= {result.folder: result for result in outcome.results}
            notes += outcome.baseline_notes
        results = []
        for name, record in records.items():
            result = remade.get(requests[runs[name]].folder_of(record.size))
            if result is None:
                raise OptionError(f"{made / name} has a damaged {INPUTS_FILE}: its size is not among its sizes.")
            shutil.copytree(result.folder, stages[name].folder, copy_function=link_or_copy, dirs_exist_ok=True)
            files = _compared(originals[name], result.folder)
            tuned = _tuned_files(files, originals[name], result) if record.tune else []
            results.append(Remade(out / name, files, result.passed, tuned))
            if tuned:
                notes.append(
                    "Tuning goes by the clock, so it cannot be repeated bit for bit, and was not run: the new rows are "
                    f"the means of their pieces'. `extend` with --tune {record.tune:g} trains rows that are about as "
                    "good, on a machine that is as fast."
                )
            if GGUF_FILE in tuned:
                notes.append(f"{GGUF_FILE} holds those rows too, so it was not compared.")
            if results[-1].different and record.recipe.method == "unigram":
                notes.append("Unigram training may differ slightly from run to run, even on the same inputs.")
        notes += filter(None, map(commit_tokenizer, stages.values()))
        return Rebuilding(search.sought, results, list(dict.fromkeys(notes)))


def rebuilding_blocks(rebuilding: Rebuilding) -> list[Block]:
    """A verdict against is left to the caller, whose error it is."""
    blocks: list[Block] = [Finding(rebuilding.verdict)] if rebuilding.equal else []
    inputs = sorted(rebuilding.inputs, key=lambda sought: sought.found is not None)
    rows = [[sought.role, sought.name, (sought.sha256 or "none")[:12], sought.found or "MISSING"] for sought in inputs]
    more = [f"--json lists all {len(rows):,}."] if len(rows) > _MOST_NAMED else []
    if rows:
        blocks.append(Table(["Input", "Name", "SHA-256", "Found"], rows[:_MOST_NAMED], more))
    blocks += map(Note, rebuilding.notes)
    for result in rebuilding.results:
        others = [name for name, is_equal in result.files.items() if not is_equal and name not in result.tuned]
        if others and not result.different:
            blocks.append(Note(f"In {result.folder}, only what describes the tokenizer differs: {', '.join(others)}."))
        if result.passed:
            blocks.append(Text(f"Wrote {result.folder}."))
        else:
            blocks.append(Problem(f"Wrote {result.folder}, which failed a check, so do not use it."))
    return blocks


@dataclass(frozen=True)
class _OwnFiles(LocalFolder):
    """A result's folder, whose links are not followed out of it."""

    def fetch(self, name: str) -> Path | None:
        path = self.root / name
        if not path.resolve().is_relative_to(self.root.resolve()):
            raise OptionError(f"{path} is a link to somewhere else. Copy the files themselves into a folder.")
        return path if path.is_file() else None


def _originals(made: Path, stack: ExitStack) -> dict[str, Folder]:
    """Each result by the name of its subfolder, which is empty for a lone one."""
    if is_zip(made):
        return {"": stack.enter_context(open_zip(made, _MOST_ZIPPED_MB))}
    if not made.is_dir():
        raise OptionError(f"{made} is no folder or zip. Give one that train, extend or prune wrote.")
    if (made / "tokenizer.json").exists():
        return {"": _OwnFiles(made)}
    results: dict[str, Folder] = {path.relative_to(made).as_posix(): _OwnFiles(path) for path in _result_folders(made)}
    return results or {"": _OwnFiles(made)}


def _result_folders(out: Path) -> list[Path]:
    """What sweeps and studies wrote into `out`: each `SIZE`, and each `RECIPE/SIZE`."""
    return [size for folder in (out, *_subfolders(out)) for size in _size_folders(folder)]


def _size_folders(folder: Path) -> list[Path]:
    return sorted((path for path in _subfolders(folder) if path.name.isdecimal()), key=lambda path: int(path.name))


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and not path.is_symlink())


def _read_record(folder: Folder, shown: Path) -> InputsRecord:
    if folder.fetch("tokenizer.json") is None:
        raise OptionError(f"{shown} has no tokenizer.json. Give a folder or zip that train, extend or prune wrote.")
    path = folder.fetch(INPUTS_FILE)
    if path is None:
        advice = " Give its recipe.yaml to `train --recipe`, with the same files and options as before."
        raise OptionError(
            f"{shown} has no record of its inputs ({INPUTS_FILE}), so it cannot be rebuilt. An earlier version of "
            f"tokenloupe made it, or another program did.{advice if folder.fetch('recipe.yaml') else ''}"
        )
    check_size(INPUTS_FILE, path.stat().st_size, _MOST_RECORD_MB)
    damaged = f"{shown} has a damaged {INPUTS_FILE}"
    try:
        values = json.loads(path.read_bytes())
        is_newer = values["version"] > 1
    except (ValueError, RecursionError, TypeError, KeyError):
        raise OptionError(f"{damaged}. Download or copy it again.") from None
    if is_newer:
        raise OptionError(f"A newer version of tokenloupe made {shown}. Upgrade, to rebuild it.")
    return validate(InputsRecord, values, damaged)


def _note_on_software(record: InputsRecord) -> str | None:
    changes = [
        f"{name} {record.software[name]}, and this is {now}"
        for name, now in software().items()
        if record.software.get(name, now) != now
    ]
    return f"It was made with {'; '.join(changes)}." if changes else None


def _tuned_files(files: dict[str, bool], original: Folder, made: Made) -> list[str]:
    """The weights that differ in the new tokens' rows and nowhere else, and the GGUF that was written from them."""
    if not isinstance(made, Extension):
        return []
    ids = [token.id for token in made.new_tokens]
    tuned = []
    for name, is_equal in files.items():
        old = original.fetch(name) if name.endswith(".safetensors") and not is_equal else None
        if old and differ_only_in_rows(old, made.folder / name, made.token_tensors, ids):
            tuned.append(name)
    return [*tuned, GGUF_FILE] if tuned and GGUF_FILE in files else tuned


def _compared(original: Folder, new: Path) -> dict[str, bool]:
    names = {*RESULT_FILES, *(path.relative_to(new).as_posix() for path in new.rglob("*"))} - {ZIP_NAME}
    files = {}
    for name in sorted(names):
        if old := original.fetch(name):
            files[name] = (new / name).is_file() and digest_of(old) == digest_of(new / name)
    return files
