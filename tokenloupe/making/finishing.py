"""From drafts to results, whatever made them. Nothing else writes in a result's folder."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic

from ..comparing.comparison import Comparison
from ..comparing.views import as_json
from ..output.files import Staging, staging, write_json, write_text
from ..progress import report
from ..tokenizer.export import (
    MODEL_FILES,
    commit_tokenizer,
    digest_of,
    keeps_model_config,
    write_tokenizer_files,
    zip_folder,
)
from ..tokenizer.handle import engine_of, unload, with_record
from ..tokenizer.loading import from_path
from ..tokenizer.training_record import TrainingRecord
from .checks import Check, check_reloading
from .made import Draft, Made, Result
from .partition import TextSummary
from .views import result_card

ModelWriter = Callable[[Path], Sequence[str]]
"""Writes a model into a folder, and gives the names of its files."""


@dataclass(frozen=True)
class _Staged(Generic[Result]):
    draft: Draft[Result]
    stage: Staging
    model_type: str
    checks: tuple[Check, ...]
    model_files: Mapping[str, str]
    """From each name to its SHA-256."""


def finish(
    drafts: Sequence[Draft[Result]],
    corpus: tuple[TextSummary, ...],
    comparison: Comparison | None,
    shared_notes: Sequence[str] = (),
    *,
    record: TrainingRecord,
    records: Path,
    model_writers: Mapping[Path, ModelWriter] | None = None,
) -> list[Result]:
    """Write each draft's folder: the tokenizer, its stats, its README and a zip. None changes until all are ready.

    `record` could confirm a line of the corpus, so it goes into the private folder `records`, and no other.
    `shared_notes` are about all the drafts, and follow each one's own in its files.
    `model_writers` are by the folder of their draft.
    """
    with ExitStack() as open_stages:
        staged_drafts = []
        for done, draft in enumerate(drafts):
            report("Checking", done / len(drafts))
            stage = open_stages.enter_context(staging(draft.folder))
            write_model = (model_writers or {}).get(draft.folder)
            staged_drafts.append(_write_and_check(draft, stage, write_model))

        described = [_describe(staged, corpus, comparison, shared_notes) for staged in staged_drafts]
        return list(map(partial(_commit, record, records), staged_drafts, described))


def _write_and_check(draft: Draft[Result], stage: Staging, write_model: ModelWriter | None) -> _Staged[Result]:
    write_tokenizer_files(draft.tokenizer.read(), stage.folder)
    for name, text in draft.description.files.items():
        write_text(stage.folder / name, text)
    model_files = {}
    if write_model:
        model_files = {name: digest_of(stage.folder / name) for name in write_model(stage.folder)}
    elif keeps_model_config(stage.target):  # It bears on how the finished folder loads, so the checks must see it.
        shutil.copy2(stage.target / "config.json", stage.folder)
    engine = engine_of(draft.tokenizer)
    checks = (*draft.check(engine), *check_reloading(engine, stage.folder, draft.reloading_texts))
    unload(draft.tokenizer)  # A sweep would otherwise hold all its sizes at once.
    return _Staged(draft, stage, engine.model_type, checks, model_files)


def _describe(
    staged: _Staged[Any], corpus: tuple[TextSummary, ...], comparison: Comparison | None, shared_notes: Sequence[str]
) -> Made:
    """Write the stats, the README and the zip."""
    draft = staged.draft
    notes = [*draft.notes, *shared_notes]
    stats = _stats(draft, notes, corpus, comparison, staged.checks)
    if staged.model_files:
        stats[MODEL_FILES] = staged.model_files
    made = Made(
        tokenizer=draft.tokenizer,
        folder=draft.folder,
        corpus=corpus,
        comparison=comparison,
        checks=staged.checks,
        notes=draft.notes,
        stats=stats,
    )
    folder = staged.stage.folder
    write_json(folder / "stats.json", made.stats)
    write_text(folder / "README.md", result_card(made, draft.description, staged.model_type, notes))
    zip_folder(folder)
    return made


def _commit(record: TrainingRecord, records: Path, staged: _Staged[Result], made: Made) -> Result:
    copy_note = commit_tokenizer(staged.stage)
    if copy_note:  # It is in no file: the same inputs give the same bytes, whatever the folder held.
        made = replace(made, notes=(*made.notes, copy_note))
    written = from_path(made.folder, made.tokenizer.name)
    written = replace(written, trusted=made.tokenizer.trusted)
    try:
        written = with_record(written, record, records)
    except OSError as error:
        note = f"The record of its training text could not be kept ({error.strerror}), so no comparison can warn of it."
        made = replace(made, notes=(*made.notes, note))
    return staged.draft.to_result(replace(made, tokenizer=written))


def _stats(
    draft: Draft[Any],
    notes: list[str],
    corpus: Sequence[TextSummary],
    comparison: Comparison | None,
    checks: Sequence[Check],
) -> dict[str, object]:
    stats = {"tokenizer": draft.tokenizer.name, **draft.description.facts}
    stats["notes"] = notes
    stats["corpus"] = [asdict(summary) for summary in corpus]
    stats["held_out"] = as_json(comparison) if comparison else None
    for evidence in draft.description.evidence:
        stats[evidence.key] = evidence.value
    stats["checks"] = [asdict(check) for check in checks]
    stats["passed"] = all(check.passed for check in checks)
    return stats
