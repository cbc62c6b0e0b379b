"""From a visitor's files to a tokenizer or a corpus, and to another corpus when they are read otherwise."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tokenloupe.comparing.counting import Prepared, prepare_corpus
from tokenloupe.corpora.loading import Inputs, corpus_name
from tokenloupe.corpora.reading import Choices
from tokenloupe.errors import CorpusError
from tokenloupe.output.blocks import counted
from tokenloupe.tokenizer.export import zip_folder
from tokenloupe.tokenizer.handle import Tokenizer
from tokenloupe.tokenizer.loading import from_upload

from .visit import Visit
from .workspace import Imported, OwnCorpus, OwnTokenizer, new_edition

Fill = Callable[[Path], list[Path]]
"""Puts files into the folder that it is given, and says which they are."""

_MOST_LANGUAGES_LISTED = 20


def import_corpus(visit: Visit, fill: Fill, *, name: str | None = None) -> OwnCorpus:
    """Import files that we wrote ourselves, and which therefore need no correcting. They may be given a `name`."""
    imported = import_files(visit, fill, name=name)
    if not isinstance(imported, OwnCorpus):
        visit.workspace.remove(imported.token)
        raise CorpusError(imported.reading.summary)
    return imported


def import_files(visit: Visit, fill: Fill, *, chosen_at_once: bool = True, name: str | None = None) -> Imported:
    """An `OwnCorpus`, unless the files give one only with other choices. If none could help, it is an error."""
    corpus_choices = visit.workspace.corpus_choices
    with visit.workspace.new_folder() as folder:
        imported = read_files_in(visit, folder, fill(_subfolder(folder)), Choices(skips_unreadable=True))
    imported.name = visit.workspace.free_corpus_name(name or imported.name)
    imported.chosen_at_once = chosen_at_once and visit.workspace.corpus_choices == corpus_choices
    visit.workspace.add(imported)
    return imported


def read_files_in(visit: Visit, folder: Path, files: list[Path], choices: Choices) -> Imported:
    """The item for `files`, which lie under its new `folder`. It is not yet added to the workspace."""
    stored = _subfolder(folder)
    prepared = _prepare(visit, files, choices, stored)
    reading = prepared.description
    if reading.problem and not reading.can_be_corrected:
        raise CorpusError(reading.problem)
    imported = Imported(
        name=reading.name,
        description="",
        folder=folder,
        files=files,
        inputs=Inputs(files, choices=choices, max_mb=visit.limits.corpus_mb),
        reading=reading,
        stored_in=[stored],
    )
    return _as_corpus(imported, prepared) if prepared.corpus else imported


def read_again(visit: Visit, imported: Imported, choices: Choices) -> OwnCorpus:
    """Read the same files with other choices. If those give no corpus, all stays as it was."""
    return _replace(visit, imported, replace(imported, inputs=replace(imported.inputs, choices=choices)))


def add_files(visit: Visit, own: OwnCorpus, fill: Fill) -> OwnCorpus:
    """The new files come last, so that the choices made for the others still hold."""
    with _trying_in(visit, own) as folder:
        added = fill(folder)
        names = {path.name for path in own.files}
        for path in added:
            if path.name in names:
                raise CorpusError(f"{own.name} already has a file called {path.name}.")
        files = [*own.files, *added]
        name = visit.workspace.free_corpus_name(corpus_name(files))
        larger = replace(own, name=name, files=files, inputs=replace(own.inputs, files=files), chosen_at_once=True)
        return _replace(visit, own, larger)


def _replace(visit: Visit, old: Imported, new: Imported) -> OwnCorpus:
    """`new` has the token of `old`, and so takes its place, with a new `edition` that makes results follow."""
    # A count may still be reading the copy before this one, but hardly an earlier one.
    *unused, previous = old.stored_in
    for folder in unused:
        shutil.rmtree(folder, ignore_errors=True)
    with _trying_in(visit, old) as stored:
        prepared = _prepare(visit, new.files, new.inputs.choices, stored)
        if prepared.description.problem:
            raise CorpusError(prepared.description.problem)
        own = _as_corpus(replace(new, stored_in=[previous, stored], edition=new_edition()), prepared)
        with visit.workspace.holding_still():
            if visit.workspace.find(old.token) is not old:
                raise CorpusError(f"{old.name} was changed or removed meanwhile.")
            if not isinstance(old, OwnCorpus):
                own.name = visit.workspace.free_corpus_name(own.name)
            visit.workspace.add(own)
    return own


@contextmanager
def _trying_in(visit: Visit, imported: Imported) -> Iterator[Path]:
    """A new folder beside its files, which is kept unless the work that fills it fails."""
    folder = _subfolder(imported.folder)
    with visit.workspace.filling(folder):
        yield folder


def _subfolder(folder: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=folder))


def _prepare(visit: Visit, files: list[Path], choices: Choices, stored: Path) -> Prepared:
    """The files must have room before they are read, and their text after it."""
    visit.workspace.require_room()
    visit.progress("Reading")
    work = partial(prepare_corpus, files, choices, stored, visit.limits.corpus_mb)
    prepared = visit.in_worker("reading", work, "Reading the corpus")
    visit.check()
    visit.workspace.require_room()
    return prepared


def _as_corpus(imported: Imported, prepared: Prepared) -> OwnCorpus:
    names = [language.name for language in prepared.corpus.languages] if prepared.corpus else []
    changed: dict[str, Any] = {
        "description": f"{counted(len(names), 'text')}: {', '.join(names[:_MOST_LANGUAGES_LISTED])}",
        "reading": prepared.description,
        "corpus": prepared.corpus,
        "profiles": prepared.profiles,
    }
    return OwnCorpus(**(vars(imported) | changed))


def open_tokenizer(visit: Visit, folder: Path, files: list[Path], name: str, split: str | None) -> OwnTokenizer:
    """The item for `files`, which lie under its new `folder`. It is not yet added to the workspace."""
    exported = folder / "exported"
    work = partial(_open_and_export, files, folder, exported, name, split, visit.limits.tokenizer_mb)
    tokenizer, archive = visit.in_worker("reading", work, "Opening it", 2 * visit.limits.split_seconds)
    return OwnTokenizer(
        name=name,
        description=f"Opened from {', '.join(file.name for file in files)}",
        folder=folder,
        files=[archive],
        tokenizer=tokenizer,
        exported=exported,
        given=files,
        split=split,
    )


def _open_and_export(
    files: list[Path], folder: Path, exported: Path, name: str, split: str | None, max_mb: int
) -> tuple[Tokenizer, Path]:
    (folder / "opened").mkdir()
    tokenizer = from_upload(files, folder / "opened", name, split, max_mb)
    tokenizer.save(exported)
    return tokenizer, zip_folder(exported).rename(folder / f"{name}.zip")
