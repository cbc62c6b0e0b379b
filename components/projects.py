"""From a workspace to a project file, and back.

A project holds what the visitor gave and chose, and what was made. Opening one reads its corpora and tokenizers again,
in workers and as uploads are read. That fills a new workspace, so a failure changes nothing.
"""

import hashlib
import math
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tokenloupe.errors import TokenloupeError
from tokenloupe.linguistics.gold import GoldWord
from tokenloupe.output.stored import from_stored, to_stored
from tokenloupe.tokenizer.export import RESULT_FILES, zip_folder
from tokenloupe.tokenizer.handle import Tokenizer, opened
from tokenloupe.tokenizer.loading import from_path

from .corrections import Corrections
from .importing import open_tokenizer, read_files_in
from .project_file import (
    Manifest,
    ProjectError,
    StoredCorpus,
    StoredItem,
    StoredResult,
    StoredTokenizer,
    StoredWord,
    members_of,
    record_member,
    unpack_project,
    write_project,
)
from .training_result import Asked, TrainingResult
from .visit import StoppedError, Visit
from .workspace import Export, Imported, OwnCorpus, OwnTokenizer, Workspace, WorkspaceItem, bytes_under

Settings = Mapping[str, Any]

# These say what one page has seen, and are no choice of the visitor's.
_NOT_SETTINGS = ("revision", "offered")


def work_in(workspace: Workspace, settings: Settings) -> list[WorkspaceItem]:
    """The items that a project holds. Of the exports, those are the files of gold that a setting refers to."""
    values = [*settings.values(), *(workspace.result.asked.values.values() if workspace.result else ())]
    return [item for item in workspace.items if not isinstance(item, Export) or item.token in values]


def id_of(token: str) -> str:
    """A token lets its holder download the item from this server, so a file holds only this, which does not."""
    return f"item-{hashlib.sha256(token.encode()).hexdigest()[:16]}"


def save_project(workspace: Workspace, settings: Settings, target: Path, *, to_hand_over: bool) -> None:
    """A file `to_hand_over` is compressed, and has no record of what a removed tokenizer learned from."""
    with workspace.holding_still():
        items = work_in(workspace, settings)
        result = workspace.result
        ids = {item.token: id_of(item.token) for item in items}
        stored_result = _stored_result(workspace, result, ids) if result else None
    stored = [_stored_item(item) for item in items]
    sources: dict[str, Path] = {}
    for entry, files in stored:
        sources.update(zip(members_of(entry), files, strict=True))
    fingerprints = {item.tokenizer.fingerprint for item in items if isinstance(item, OwnTokenizer)}
    records = [path for path in workspace.records.glob("*.json") if path.stem in fingerprints or not to_hand_over]
    sources |= {record_member(path.stem): path for path in records}
    manifest = Manifest(
        corpora=[entry for entry, _ in stored if isinstance(entry, StoredCorpus)],
        tokenizers=[entry for entry, _ in stored if isinstance(entry, StoredTokenizer)],
        gold=[entry for entry, _ in stored if type(entry) is StoredItem],
        records=sorted(path.stem for path in records),
        result=stored_result,
        settings=_swapped({key: value for key, value in settings.items() if key not in _NOT_SETTINGS}, ids),
    )
    try:
        write_project(target, manifest, sources, compress=to_hand_over)
    except OSError as error:
        raise ProjectError(f"The project could not be saved: {error.strerror}.") from None


def _stored_item(item: WorkspaceItem) -> tuple[StoredItem, list[Path]]:
    files = item.files
    if isinstance(item, OwnTokenizer):
        files = item.given or [item.exported / name for name in RESULT_FILES if (item.exported / name).is_file()]
    shared: dict[str, Any] = {"id": id_of(item.token), "name": item.name, "files": [path.name for path in files]}
    if isinstance(item, OwnTokenizer):
        more: dict[str, Any] = {"description": item.description, "made_here": not item.given, "split": item.split}
        return StoredTokenizer(**shared, **more), files
    if isinstance(item, Imported):
        words = _stored_words((entry.word, entry.cuts) for entry in item.corrections.words)
        is_read = isinstance(item, OwnCorpus)
        return StoredCorpus(
            **shared, choices=item.inputs.choices, edition=item.edition, is_read=is_read, corrections=words
        ), files
    return StoredItem(**shared), files


def _stored_words(words: Iterable[tuple[str, frozenset[int]]]) -> list[StoredWord]:
    return [_stored_word(word, cuts) for word, cuts in words]


def _stored_word(word: str, cuts: frozenset[int], count: int = 0) -> StoredWord:
    return StoredWord(word=word, cuts=cuts.intersection(range(1, len(word))), count=count)


def _stored_result(workspace: Workspace, result: TrainingResult, ids: Mapping[str, str]) -> StoredResult | None:
    """None once its corpus or its tokenizers have been removed. It quotes the corpus, and is no longer shown."""
    asked = result.asked
    tokenizers = [ids[token] for token in result.tokens if token in ids]
    if asked.corpus not in workspace.corpora or (result.tokens and not tokenizers):
        return None
    return StoredResult(
        corpus=asked.corpus,
        corpus_edition=asked.corpus_edition,
        test=asked.test or "",
        test_edition=asked.test_edition,
        mode=asked.mode,
        options=_swapped(asked.values, ids),
        tokenizers=tokenizers,
        recommended=result.recommended,
        failed=list(result.failed),
        summary=to_stored(result.summary),
        details=to_stored(result.details),
        words=[_stored_word(*listed) for listed in result.words],
        checked=result.checked,
        paper=result.paper,
        checked_size=result.checked_size,
        corrections=_stored_words(result.corrections),
    )


def _swapped(values: Settings, swaps: Mapping[str, str]) -> dict[str, Any]:
    return {key: swaps.get(value, value) if isinstance(value, str) else value for key, value in values.items()}


def open_project(
    visit: Visit, path: Path, into: Workspace, *, name: str = "", is_upload: bool = True, tokens: Iterable[str] = ()
) -> None:
    """Fill the empty workspace `into`, which is closed if that fails. Items that had one of `tokens` keep it.

    Only an upload is held to the visitor's limit, so that the user's own work opens whatever its size.
    """
    name = name or path.name
    into.spare_bytes = 0 if is_upload else math.inf
    try:
        with into.new_folder() as unpacked:
            visit.progress(f"Opening {name}")
            unpack = partial(unpack_project, path, name, unpacked, visit.limits.visitor_mb if is_upload else None)
            manifest = visit.in_worker("reading", unpack, f"Opening {name}")
            opening = _Opening(Visit(visit.services, into), unpacked, {id_of(token): token for token in tokens})
            for stored in manifest.items:
                visit.progress(f"Reading {stored.name}")
                try:
                    opening.add(stored)
                except StoppedError:
                    raise
                except TokenloupeError as error:
                    raise ProjectError(f"{name} cannot be opened, because of {stored.name} in it: {error}") from None
            opening.finish(manifest, name)
            shutil.rmtree(unpacked)
            visit.check()
    except BaseException:
        into.close()
        raise
    into.spare_bytes = 0


class _Opening:
    """Moves an unpacked project into the workspace of `visit`."""

    def __init__(self, visit: Visit, unpacked: Path, earlier_tokens: Mapping[str, str]) -> None:
        self._visit = visit
        self._unpacked = unpacked
        self._earlier_tokens = earlier_tokens
        self._tokens: dict[str, str] = {}

    def add(self, stored: StoredItem) -> None:
        workspace = self._visit.workspace
        with workspace.new_folder() as folder:
            given = (self._unpacked / members_of(stored)[0]).parent.rename(folder / "given")
            files = [given / name for name in stored.files]
            item: WorkspaceItem
            if isinstance(stored, StoredCorpus):
                item = self._corpus(stored, folder, files)
            elif isinstance(stored, StoredTokenizer):
                item = self._tokenizer(stored, folder, files)
                if stored.made_here:  # A training may have passed the limit, and its project must still open.
                    workspace.spare_bytes += bytes_under(folder)
            else:
                item = Export(name=stored.name, description="", folder=folder, files=files, is_upload=True)
        item.chosen_at_once = False  # The project's settings say what is chosen.
        item.token = self._tokens[stored.id] = self._earlier_tokens.get(stored.id, item.token)
        workspace.add(item)

    def finish(self, manifest: Manifest, name: str) -> None:
        workspace = self._visit.workspace
        for fingerprint in manifest.records:
            workspace.records.mkdir(parents=True, exist_ok=True)
            shutil.move(self._unpacked / record_member(fingerprint), workspace.records)
        settings = {key: value for key, value in manifest.settings.items() if key not in _NOT_SETTINGS}
        workspace.settings = _swapped(settings, self._tokens)
        try:
            workspace.result = self._result(manifest.result) if manifest.result else None
        except (ValueError, KeyError):
            raise ProjectError(f"{name} is damaged: its result cannot be read.") from None

    def _corpus(self, stored: StoredCorpus, folder: Path, files: list[Path]) -> Imported:
        imported = read_files_in(self._visit, folder, files, stored.choices)
        if stored.is_read != isinstance(imported, OwnCorpus):
            if stored.is_read:
                raise ProjectError(imported.reading.problem)
            # An earlier release could not read these files, and so did not keep their name apart.
            return replace(imported, name=self._visit.workspace.free_corpus_name(f"{stored.name} (now readable)"))
        corrections = Corrections(GoldWord(entry.word, entry.cuts) for entry in stored.corrections)
        return replace(imported, name=stored.name, edition=stored.edition, corrections=corrections)

    def _tokenizer(self, stored: StoredTokenizer, folder: Path, files: list[Path]) -> OwnTokenizer:
        visit = self._visit
        if not stored.made_here:
            return open_tokenizer(visit, folder, files, stored.name, stored.split)
        if not set(stored.files) <= set(RESULT_FILES):  # Whatever is in this folder could be published.
            raise ProjectError("It has files that tokenloupe does not make.")
        exported = files[0].parent
        work = partial(_open_made, exported, stored.name, visit.limits.tokenizer_mb)
        tokenizer, archive = visit.in_worker("reading", work, "Opening it", 2 * visit.limits.split_seconds)
        return OwnTokenizer(
            name=stored.name,
            description=stored.description,
            folder=folder,
            files=[archive],
            tokenizer=tokenizer,
            exported=exported,
            was_made_here=True,
        )

    def _result(self, stored: StoredResult) -> TrainingResult:
        asked = Asked(
            corpus=stored.corpus,
            corpus_edition=stored.corpus_edition,
            test=stored.test,
            test_edition=stored.test_edition,
            mode=stored.mode,
            values=_swapped(stored.options, self._tokens),
        )
        return TrainingResult(
            asked=asked,
            tokens=[self._tokens[id_] for id_ in stored.tokenizers],
            recommended=stored.recommended,
            failed=stored.failed,
            summary=from_stored(stored.summary),
            details=from_stored(stored.details),
            words=[(entry.word, entry.cuts, entry.count) for entry in stored.words],
            checked=stored.checked,
            paper=stored.paper,
            checked_size=stored.checked_size,
            corrections=[(entry.word, entry.cuts) for entry in stored.corrections],
        )


def _open_made(folder: Path, name: str, max_mb: int) -> tuple[Tokenizer, Path]:
    """The file only says that tokenloupe made it, so it is trusted no more than an upload."""
    tokenizer = opened(replace(from_path(folder, name, shown_as=name, max_mb=max_mb), trusted=False))
    try:
        return tokenizer, zip_folder(folder).rename(folder / f"{name}.zip")
    except OSError as error:
        raise ProjectError(f"{error.strerror}.") from None
