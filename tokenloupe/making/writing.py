"""The pipeline's last two steps, check and write: scored drafts become folders.

Each draft is written beside its folder and checked there, by the programs that will load it. Only when all are ready
are they swapped in, so a run that stops early changes nothing.
"""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ..comparing.comparison import Comparison
from ..comparing.views import as_json, without_quotations
from ..errors import OptionError
from ..output.blocks import Cuts, without_quotation
from ..output.charts import THEMES
from ..output.files import Staging, check_folder_is_writable, staging, write_json, write_text
from ..output.plots import plot_svg
from ..progress import report
from ..tokenizer.export import (
    MODEL_FILES,
    commit_tokenizer,
    digest_of,
    keeps_model_config,
    write_tokenizer_files,
    zip_folder,
)
from ..tokenizer.handle import engine_of, training_record, unload, with_record
from ..tokenizer.loading import from_path
from ..tokenizer.training_record import TrainingRecord
from .advice import recommend
from .checks import Check, NotRun
from .drafts import Draft
from .gold_scores import gold_to_learn_from
from .lineup import method_title, requests_by_recipe
from .partition import Partition
from .provenance import INPUTS_FILE, InputsRecord
from .request import Request
from .result import GGUF_FILE, WARNING, Made, Outcome
from .review import example_cuts
from .saved_split import check_split_folder
from .scoring import Measured, Scores
from .study import FIGURE_FILE, study_of, trade_plot
from .views import model_card


@dataclass(frozen=True)
class Run:
    """What all the drafts of one recipe share."""

    request: Request
    made_from: InputsRecord
    parts: Partition
    scores: Scores
    notes: tuple[str, ...]
    lacking: Sequence[str]
    """As in `Entrant`."""
    samples: Sequence[str]
    """The texts that the checks use."""
    examples: Sequence[str]
    """The words that the result shows as cut. `base_cuts` has them as any base cuts them."""
    base_cuts: Sequence[Cuts]

    # A note or a check may quote a line of the corpus to its owner. The folder may be published, so its files never do.
    @property
    def public_notes(self) -> tuple[str, ...]:
        return tuple(map(without_quotation, self.notes))

    @cached_property
    def public_comparison(self) -> Comparison | None:
        return self.scores.comparison and without_quotations(self.scores.comparison)


def check_folders(request: Request) -> None:
    """Refuse, before any work, a folder that cannot be written or that holds an input."""
    if request.split_folder:
        check_split_folder(request, request.split_folder)
    for folder in (own.folder_of(size) for own in requests_by_recipe(request) for size in own.folder_sizes):
        check_folder_is_writable(folder)
        existing = folder / "tokenizer.json"
        if request.base and existing.is_file() and existing.read_bytes() == request.base.read().json.encode():
            raise OptionError(f"{folder} holds the base itself. Choose another folder, so that it is kept.")
        if request.gguf and (folder / GGUF_FILE).resolve() == request.gguf.resolve():
            raise OptionError(f"{folder} holds the base's GGUF itself. Choose another folder, so that it is kept.")


def write_all(drafts: Sequence[tuple[Run, Draft]]) -> Outcome[Made]:
    """`drafts` are in the order in which they were scored."""
    runs = [run for run, _ in drafts]
    parts, scores = runs[0].parts, runs[0].scores
    with ExitStack() as open_stages:
        stages = []
        results: list[Made] = []
        for (run, draft), measured in zip(drafts, scores.measured, strict=True):
            report("Checking", len(results) / len(drafts))
            stages.append(open_stages.enter_context(staging(draft.folder)))
            results.append(_write_and_check(run, draft, measured, stages[-1]))

        outcome = _outcome_of(runs, results)
        study = study_of(outcome)
        results = [replace(made, stats={**made.stats, "study": asdict(study)}) for made in results]
        plot = trade_plot(study)
        figure = plot_svg(plot, THEMES["light"]) if plot.panels else None
        for run, stage, made in zip(runs, stages, results, strict=True):
            _describe(run, made, outcome, figure, stage.folder)

        written = []
        text_record = cache(parts.record)  # Recipes that learn from the same gold words share one pass over the text.
        for run, stage, made, measured in zip(runs, stages, results, scores.measured, strict=True):
            record = replace(_training_record_of(run.request, text_record), held_out_cuts=measured.held_out_cuts)
            made = _commit(run.request.records, record, stage, made)
            written.append(replace(made, notes=(*made.notes, *(WARNING + note for note in run.lacking))))
        return replace(outcome, recipe=outcome.featured.recipe, results=tuple(written))


def _write_and_check(run: Run, draft: Draft, measured: Measured, stage: Staging) -> Made:
    """Write all of a draft's files but those that describe it, and check that they load as the same tokenizer."""
    write_tokenizer_files(draft.tokenizer.read(), stage.folder)
    for name, text in draft.files.items():
        write_text(stage.folder / name, text)
    engine = engine_of(draft.tokenizer)
    names = draft.write_model(engine, stage.folder, run.parts, run.scores.comparison)
    model_files = {name: digest_of(stage.folder / name) for name in names}
    if not names and keeps_model_config(stage.target):  # It bears on how the folder loads, so the checks must see it.
        shutil.copy2(stage.target / "config.json", stage.folder)

    found = [*draft.check(engine, run.parts, run.samples), *draft.check_folder(engine, stage.folder, run.samples)]
    found += draft.write_gguf(engine, stage.folder, run.samples)
    if run.request.gguf:
        model_files[GGUF_FILE] = digest_of(stage.folder / GGUF_FILE)
    checks = tuple(check for check in found if isinstance(check, Check))
    not_run = tuple(check for check in found if isinstance(check, NotRun))
    cuts = (*run.base_cuts, example_cuts(draft.tokenizer, run.examples)) if run.examples else ()
    unload(draft.tokenizer)  # A sweep would otherwise hold all its sizes at once.

    comparison = run.scores.comparison
    passed = all(check.passed for check in checks)
    notes = (*(draft.warnings(comparison) if comparison else ()), *draft.notes)
    evidence = (*measured.evidence, *draft.evidence)
    stats = {
        "tokenizer": draft.tokenizer.name,
        **draft.facts,
        "notes": [*notes, *run.public_notes],
        "corpus": [asdict(summary) for summary in run.parts.summaries],
        "held_out": as_json(run.public_comparison) if run.public_comparison else None,
        **{piece.key: piece.value for piece in evidence},
        "checks": [asdict(check) for check in _public_checks(checks)],
        **({"checks_not_run": list(map(asdict, not_run))} if run.request.base else {}),
        "passed": passed,
        **({MODEL_FILES: model_files} if model_files else {}),
    }
    made = Made(
        tokenizer=draft.tokenizer,
        folder=draft.folder,
        corpus=run.parts.summaries,
        comparison=comparison,
        checks=checks,
        checks_not_run=not_run,
        notes=notes,
        stats=stats,
        recipe=run.request.recipe,
        model_type=engine.model_type,
        trial=replace(measured.trial, passed=passed),
        evidence=evidence,
        cuts=cuts,
    )
    return draft.result(made, measured.fairness)


def _outcome_of(runs: Sequence[Run], results: Sequence[Made]) -> Outcome[Made]:
    request, parts, scores = runs[0].request, runs[0].parts, runs[0].scores
    return Outcome(
        recipe=request.recipe,
        corpus=parts.summaries,
        results=tuple(results),
        comparison=scores.comparison,
        notes=_notes_of(runs),
        recommended=recommend([result.trial for result in results]) if len(results) > 1 else None,
        baselines=scores.baselines,
        baseline_notes=scores.baseline_notes,
        bits=scores.bits,
        neural=scores.neural,
        sizes=scores.sizes,
        domains=parts.measured.domains if parts.measured else (),
        has_test=bool(parts.tests),
        has_parallel=bool(request.parallel),
    )


def _notes_of(runs: Sequence[Run]) -> tuple[str, ...]:
    """Each note once. One that does not hold for every recipe names its own."""
    notes = []
    for run in runs:
        for note in run.notes:
            is_shared = all(note in other.notes for other in runs)
            notes.append(note if is_shared else f"{method_title(run.request.recipe)}: {note}")
    return tuple(dict.fromkeys(notes))


def _describe(run: Run, made: Made, outcome: Outcome[Made], figure: str | None, folder: Path) -> None:
    """Write the files that describe a tokenizer, and then the zip. They wait until the whole run can be compared."""
    write_json(folder / "stats.json", made.stats)
    if figure:
        write_text(folder / FIGURE_FILE, figure)
    public = replace(outcome, recipe=made.recipe, notes=run.public_notes, comparison=run.public_comparison)
    write_text(folder / "README.md", model_card(public, replace(made, checks=_public_checks(made.checks))))
    size = next(size for size in run.request.folder_sizes if run.request.folder_of(size) == made.folder)
    write_json(folder / INPUTS_FILE, run.made_from.at_size(size).model_dump(mode="json"))
    zip_folder(folder)


def _public_checks(checks: Sequence[Check]) -> tuple[Check, ...]:
    return tuple(replace(check, detail=without_quotation(check.detail)) for check in checks)


def _training_record_of(request: Request, text_record: Callable[[tuple[str, ...]], TrainingRecord]) -> TrainingRecord:
    """All that the new tokenizers learned from, which includes what their base and donor did."""
    gold_words = gold_to_learn_from(request.gold, request.recipe, request.corrections)
    gold_words += request.corrections.words if request.corrections else ()
    record = text_record(tuple(gold_word.word for gold_word in gold_words))
    for inherited in filter(None, [request.base, request.donor]):
        record |= training_record(inherited)
    return record


def _commit(records: Path, record: TrainingRecord, stage: Staging, made: Made) -> Made:
    """`record` could confirm a line of the corpus, so it goes into the private folder `records`, and no other."""
    notes = list(made.notes)
    copy_note = commit_tokenizer(stage)
    if copy_note:  # It is in no file: the same inputs give the same bytes, whatever the folder held.
        notes.append(copy_note)
    written = replace(from_path(made.folder, made.tokenizer.name), trusted=made.tokenizer.trusted)
    try:
        written = with_record(written, record, records)
    except OSError as error:
        notes.append(
            f"The record of its training text could not be kept ({error.strerror}), so no comparison can warn of it."
        )
    return replace(made, tokenizer=written, notes=tuple(notes))
