"""The one way in which a tokenizer is made: read, partition, propose, measure, check, write.

`make` runs a `Request` through those steps. Training, extending and pruning differ only in the `Method` that proposes
the tokens. `train`, `extend` and `prune` are the public functions, which build a request and call `make`.
A study proposes once for each of its recipes, and shares every other step.
"""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import regex

from ..comparing.comparison import Comparison
from ..comparing.views import as_json, without_quotations
from ..corpora.gathering import PathLike
from ..corpora.loading import CorpusLike, Inputs, TestLike
from ..corpora.reading import Choices, listed, parse_header
from ..errors import OptionError
from ..linguistics.alphabet import is_digraph
from ..output.blocks import Cuts, without_quotation
from ..output.charts import THEMES
from ..output.files import Staging, check_folder_is_writable, staging, write_json, write_text
from ..output.plots import plot_svg
from ..progress import report
from ..splitting.segments import split
from ..tokenizer.export import (
    MODEL_FILES,
    commit_tokenizer,
    digest_of,
    keeps_model_config,
    write_tokenizer_files,
    zip_folder,
)
from ..tokenizer.handle import Tokenizer, engine_of, training_record, unload, with_record
from ..tokenizer.loading import from_path
from ..tokenizer.training_record import TrainingRecord
from ..workers import Executor, ThisProcess
from .advice import recommend, sensible_sizes
from .checks import Check, NotRun, import_for_reloading, sample_texts
from .drafts import AdaptedDraft, Draft, TrainedDraft, as_scored, propose, with_distinct_base
from .gold_scores import gold_notes, gold_to_learn_from
from .lineup import (
    check_lineup,
    check_texts,
    errors_naming,
    load_recipes,
    method_title,
    name_for,
    requests_by_recipe,
    within_reach,
)
from .methods.base import Method
from .methods.table import method_for, rivals_of
from .model_shape import model_shape
from .neural_judge import check_judge
from .partition import Partition, partition, read_corpus
from .preview import Preview, look_at_letters
from .provenance import INPUTS_FILE, InputsRecord, record_inputs, with_steering_noted
from .recipe import Recipe
from .request import DEFAULT_EXTENDING_METHOD, JUDGES, GoldLike, Request, with_parallel_and_gold
from .result import GGUF_FILE, WARNING, Adapted, Extension, Made, Outcome, Pruning, Training
from .review import count_corpus_words, with_words_and_changes
from .saved_split import check_split_folder, write_split
from .scoring import Measured, Scorer, Scores
from .study import FIGURE_FILE, study_of, trade_plot
from .views import model_card
from .weights.assessing import check_tuning_options
from .weights.model_checks import check_model
from .words import with_lowercase_rules

_EXAMPLE_WORDS = 6
_EXAMPLE_PHRASES = 2
# A word here is up to 20 graphemes, so that a script without spaces gives short examples too.
_WORD = regex.compile(r"(?=\p{L})(?:(?=[\p{L}'’\u200c\u200d])\X){1,20}")
_PHRASE = regex.compile(r"\p{L}\S{0,19}(?: \S{1,20}){4}(?!\S)")
_SHORTEST_EXAMPLE = 6


def check_request(request: Request) -> None:
    """Refuse at once what can be refused before the corpus is read or the base is loaded."""
    _check_options(request)
    if request.base:
        return
    for own in requests_by_recipe(request):
        if request.sweep_up_to or request.is_study:  # The corpus has yet to say which smaller sizes are tried.
            own = own.at_sizes([request.sweep_up_to or max(own.sizes)])
        _method_of(own, is_study=request.is_study)


def _check_options(request: Request) -> None:
    if request.words_to_check < 0:
        raise OptionError("The number of words to check cannot be negative.")
    check_lineup(request.recipes)
    check_judge(request)
    if request.base is None:
        return
    if not request.add and request.keep is None:
        raise OptionError("Say how many tokens to add, or how many to keep.")
    if request.add and min(request.add) < 1:
        raise OptionError("Add at least 1 token.")
    if request.gguf and request.add and request.method == "donor":
        raise OptionError(
            "llama.cpp would not give our ids: of two added tokens that overlap, as a donor's do, it takes the longer, "
            f"not the first. With --gguf, use the method “{DEFAULT_EXTENDING_METHOD}”."
        )
    check_tuning_options(request)
    if not request.add and (request.words or request.special_tokens):
        raise OptionError("Your own words and special tokens are new tokens. Say how many tokens to add.")
    for token in (*request.words, *request.special_tokens):
        if len(token.split()) != 1 or token != token.strip():
            raise OptionError(f"“{token}” cannot be one token: give one word, with no space in it.")


def make(request: Request, executor: Executor, show_preview: Callable[[Preview], None] | None = None) -> Outcome[Made]:
    """Make, score, check and write a tokenizer for each recipe and size. No folder changes until all are ready.

    The learning is done here, and `executor` gets what can be done meanwhile: spelling, plain BPE and the baselines.
    `show_preview` is called once the corpus is read, before anything is learned or written.
    """
    _check_options(request)
    _check_folders(request)
    request = with_distinct_base(request)
    # A base is refused before any reading. A recipe has to wait for the corpus to settle its casing rules and sizes.
    adapting = method_for(request) if request.base else None
    shapes = [model_shape(recipe, request.access) for recipe in request.recipes]

    reading = read_corpus(request.inputs, request.recipe)
    check_texts(request.recipes, reading.every_text)
    if show_preview:
        letters = executor.submit(partial(look_at_letters, reading.texts), what="The spelling check", seconds=None)
    parts = partition(reading.texts, reading.tests, request.recipe, reading.domains)
    entrants = [
        _Entrant(adapting, [], []) if adapting else _settled(own, parts, is_study=request.is_study)
        for own in requests_by_recipe(request)
    ]
    made_from = record_inputs(request)
    samples = sample_texts(parts)
    scorer = Scorer([entrant.method for entrant in entrants], parts, executor)
    if show_preview:
        import_for_reloading()  # This fills the second that the spelling check still needs.
        show_preview(Preview(parts.summaries, reading.notes, *letters.result()))

    proposed = []
    for entrant, shape in zip(entrants, shapes, strict=True):
        with errors_naming(entrant.method.recipe, is_study=request.is_study):
            proposed.append(propose(entrant.method, parts, shape))
    rivals = rivals_of(entrants[0].method, parts)
    contenders = [[draft.contender for draft in drafts] for drafts in proposed]
    scores = scorer.score(contenders, [as_scored(request, rival) for rival in rivals])

    to_write = []
    for entrant, drafts in zip(entrants, proposed, strict=True):
        own = entrant.method.request
        method_notes = [*drafts[0].method_notes, *(note for rival in rivals for note in rival.method_notes)]
        notes = (*method_notes, *_notes_on_options(own, parts), *reading.notes, *entrant.notes)
        examples = _examples(own, samples)
        base_cuts = [_cuts(own.base, examples)] if own.base else []
        record = made_from.model_copy(update={"name": own.name, "recipe": own.recipe})
        run = _Run(own, record, parts, scores, notes, entrant.lacking, samples, examples, base_cuts)
        to_write += [(run, draft) for draft in drafts]

    is_reviewed = request.words_to_check or request.earlier
    counts = count_corpus_words(unit for text in reading.texts for unit in text.units()) if is_reviewed else Counter()
    for (run, draft), measured in zip(to_write, scores.measured, strict=True):
        if isinstance(draft, TrainedDraft):
            draft.review = with_words_and_changes(
                draft.review, run.request, draft.tokenizer, measured.held_out_cuts, counts
            )

    outcome = _write_all(to_write)
    if request.split_folder:
        outcome = replace(outcome, notes=(*outcome.notes, *write_split(parts, request.split_folder)))
    return outcome


def train(
    files: CorpusLike,
    out: PathLike,
    *,
    vocab_size: int | Sequence[int] | None = None,
    recipe: PathLike | Sequence[PathLike] = "default",
    test: TestLike = (),
    save_split: PathLike | None = None,
    baselines: Sequence[Tokenizer] = (),
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    parallel: CorpusLike | None = None,
    gold: GoldLike | None = None,
    corrections: GoldLike | None = None,
    earlier: Tokenizer | None = None,
    words_to_check: int = 0,
    judge: str = JUDGES[0],
    hyphen: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
    **options: Any,
) -> Training:
    """Train a tokenizer and write `out/<size>/` for each size. `options` override the recipe's.

    A list of recipes is a study, which writes `out/<recipe>/<size>/`. `test` may be a dict of domains, by name.
    `save_split` is a folder for the training, held-out and test text.
    `parallel` is the same text in each language: it guides the recipe `fair`, and gives any recipe premiums.
    `gold` is words cut into morphemes: the recipe `morphemes` learns from them, and any recipe is scored on them.
    With none, that recipe takes the corpus's own tier of morphemes. All files are read by the same options.
    `corrections` is words that any BPE must cut exactly so. Each result's `review` lists those that it cannot keep,
    up to `words_to_check` of the corpus's words, and what changed against an `earlier` tokenizer.
    `judge="neural"` has the advice follow small neural models, and not n-grams. It needs `tokenloupe[models]`.
    """
    if vocab_size is not None:
        options["vocab_sizes"] = vocab_size
    recipes = [loaded.with_options(options) for loaded in load_recipes(recipe)]
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(Inputs.of(files, choices, test), recipes[0], Path(out), name_for(recipes), baselines=baselines)
    request = replace(request, further_recipes=recipes[1:], split_folder=Path(save_split) if save_split else None)
    request = with_parallel_and_gold(request, parallel, gold, hyphen=hyphen, corrections=corrections)
    request = replace(request, earlier=earlier, words_to_check=words_to_check, judge=judge)
    check_request(request)
    return Training(**vars(make(request, ThisProcess())))


def extend(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    add: int | Sequence[int],
    method: str = DEFAULT_EXTENDING_METHOD,
    donor: Tokenizer | None = None,
    test: TestLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    keep: int | None = None,
    words: Sequence[str] = (),
    special_tokens: Sequence[str] = (),
    model: bool = False,
    tune: float | None = None,
    gguf: PathLike | None = None,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Extension:
    """Give `base` up to `add` new tokens for the language of `files`, and write the result to `out`.

    Every old token keeps its id, unless `keep` prunes the result to that size. `model` also writes the base's model.
    `tune` then trains its new rows for that many seconds.
    `gguf` is the base's GGUF file, from which `out/model.gguf` is written for llama.cpp.
    Several numbers in `add` write `out/<number>/` for each, and the recommended one is returned.
    """
    counts = list(add) if isinstance(add, Sequence) else [add]
    if not counts:
        raise OptionError("Add at least 1 token.")
    if isinstance(words, str) or isinstance(special_tokens, str):
        raise OptionError("`words` and `special_tokens` each take a list of texts.")
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(
        inputs=Inputs.of(files, choices, test),
        recipe=Recipe().with_options({"holdout": holdout}),
        out=Path(out),
        name="my-extended",
        base=base,
        add=counts,
        keep=keep,
        method=method,
        donor=donor,
        words=words,
        special_tokens=special_tokens,
        with_model=model,
        tune=tune,
        gguf=Path(gguf) if gguf else None,
    )
    return cast(Extension, _featured_with_all_notes(make(request, ThisProcess())))


def prune(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    keep: int,
    test: TestLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    model: bool = False,
    gguf: PathLike | None = None,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Pruning:
    """Cut `base` down to `keep` tokens for the languages of `files`, and write the result to `out`.

    `model` also writes the base's model. `gguf` is the base's GGUF file, from which `out/model.gguf` is written.
    """
    recipe = Recipe().with_options({"holdout": holdout})
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(
        Inputs.of(files, choices, test), recipe, Path(out), "my-pruned", base, keep=keep, with_model=model
    )
    request = replace(request, gguf=Path(gguf) if gguf else None)
    return cast(Pruning, _featured_with_all_notes(make(request, ThisProcess())))


@dataclass(frozen=True)
class _Entrant:
    """One recipe's method, with what was found in making it ready."""

    method: Method
    notes: Sequence[str]
    lacking: Sequence[str]
    """Warnings about the recipe that was given, and not about the one written, so no file has them."""


@dataclass(frozen=True)
class _Run:
    """What all the drafts of one recipe share."""

    request: Request
    made_from: InputsRecord
    parts: Partition
    scores: Scores
    notes: tuple[str, ...]
    lacking: Sequence[str]
    samples: Sequence[str]
    examples: Sequence[str]
    base_cuts: Sequence[Cuts]

    # A note or a check may quote a line of the corpus to its owner. The folder may be published, so its files never do.
    @property
    def public_notes(self) -> tuple[str, ...]:
        return tuple(map(without_quotation, self.notes))

    @property
    def public_comparison(self) -> Comparison | None:
        return self.scores.comparison and without_quotations(self.scores.comparison)


def _settled(request: Request, parts: Partition, *, is_study: bool) -> _Entrant:
    """The method of one recipe, with the casing rules and the sizes that suit the corpus."""
    recipe, notes = with_lowercase_rules(request.recipe, parts.texts)
    request = replace(request, recipe=recipe)
    if request.sweep_up_to:
        request = request.at_sizes(sensible_sizes(recipe, parts.training_characters, request.sweep_up_to))
    if is_study:
        request, size_notes = within_reach(request, parts)
        notes += size_notes
    return _Entrant(_method_of(request, is_study=is_study), notes, with_steering_noted(request)[1])


def _method_of(request: Request, *, is_study: bool) -> Method:
    noted, lacking = with_steering_noted(request)
    with errors_naming(request.recipe, is_study=is_study):
        try:
            return method_for(noted)
        except OptionError as error:
            raise OptionError(" ".join([str(error), *lacking])) from None


def _check_folders(request: Request) -> None:
    if request.split_folder:
        check_split_folder(request, request.split_folder)
    for folder in (own.folder_of(size) for own in requests_by_recipe(request) for size in own.folder_sizes):
        check_folder_is_writable(folder)
        existing = folder / "tokenizer.json"
        if request.base and existing.is_file() and existing.read_bytes() == request.base.read().json.encode():
            raise OptionError(f"{folder} holds the base itself. Choose another folder, so that it is kept.")
        if request.gguf and (folder / GGUF_FILE).resolve() == request.gguf.resolve():
            raise OptionError(f"{folder} holds the base's GGUF itself. Choose another folder, so that it is kept.")


def _write_all(drafts: Sequence[tuple[_Run, Draft]]) -> Outcome[Made]:
    """Write and check each draft beside its folder, and only then swap them all in."""
    runs = [run for run, _ in drafts]
    request, parts, scores = runs[0].request, runs[0].parts, runs[0].scores
    with ExitStack() as open_stages:
        stages = []
        results: list[Made] = []
        for (run, draft), measured in zip(drafts, scores.measured, strict=True):
            report("Checking", len(results) / len(drafts))
            stages.append(open_stages.enter_context(staging(draft.folder)))
            results.append(_write_and_check(run, draft, measured, stages[-1]))
        outcome = Outcome(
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
        study = study_of(outcome)
        plot = trade_plot(study)
        results = [replace(made, stats={**made.stats, "study": asdict(study)}) for made in results]
        for run, stage, made in zip(runs, stages, results, strict=True):
            write_json(stage.folder / "stats.json", made.stats)
            if plot.panels:
                write_text(stage.folder / FIGURE_FILE, plot_svg(plot, THEMES["light"]))
            public = replace(outcome, recipe=made.recipe, notes=run.public_notes, comparison=run.public_comparison)
            card = model_card(public, replace(made, checks=_public_checks(made.checks)))
            write_text(stage.folder / "README.md", card)
            size = next(size for size in run.request.folder_sizes if run.request.folder_of(size) == made.folder)
            write_json(stage.folder / INPUTS_FILE, run.made_from.at_size(size).model_dump(mode="json"))
            zip_folder(stage.folder)

        written = []
        text_record = cache(parts.record)  # Recipes that learn from the same gold words share one pass over the text.
        for run, stage, made, measured in zip(runs, stages, results, scores.measured, strict=True):
            record = replace(_training_record_of(run.request, text_record), held_out_cuts=measured.held_out_cuts)
            made = _commit(request.records, record, stage, made)
            written.append(replace(made, notes=(*made.notes, *(WARNING + note for note in run.lacking))))
        return replace(outcome, recipe=outcome.featured.recipe, results=tuple(written))


def _notes_of(runs: Sequence[_Run]) -> tuple[str, ...]:
    """Each note once. One that does not hold for every recipe names its own."""
    notes = []
    for run in runs:
        for note in run.notes:
            is_shared = all(note in other.notes for other in runs)
            notes.append(note if is_shared else f"{method_title(run.request.recipe)}: {note}")
    return tuple(dict.fromkeys(notes))


def _public_checks(checks: Sequence[Check]) -> tuple[Check, ...]:
    return tuple(replace(check, detail=without_quotation(check.detail)) for check in checks)


def _write_and_check(run: _Run, draft: Draft, measured: Measured, stage: Staging) -> Made:
    """Write all of a draft's files but those that describe it, and check that they load as the same tokenizer."""
    write_tokenizer_files(draft.tokenizer.read(), stage.folder)
    for name, text in draft.files.items():
        write_text(stage.folder / name, text)
    model_files: Mapping[str, str] = {}
    engine = engine_of(draft.tokenizer)
    if isinstance(draft, AdaptedDraft) and draft.model:
        names = draft.write_model(engine, stage.folder, run.parts, run.scores.comparison)
        model_files = {name: digest_of(stage.folder / name) for name in names}
    elif keeps_model_config(stage.target):  # It bears on how the finished folder loads, so the checks must see it.
        shutil.copy2(stage.target / "config.json", stage.folder)

    found = [*draft.check(engine, run.parts, run.samples), *draft.settle_class(engine, stage.folder, run.samples)]
    if draft.model:
        found += check_model(draft.model, stage.folder, engine, run.samples)
    found += draft.write_gguf(engine, stage.folder, [*run.samples, *draft.promised_tokens])
    if run.request.gguf:
        model_files = {**model_files, GGUF_FILE: digest_of(stage.folder / GGUF_FILE)}
    checks = tuple(check for check in found if isinstance(check, Check))
    not_run = tuple(check for check in found if isinstance(check, NotRun))
    cuts = (*run.base_cuts, _cuts(draft.tokenizer, run.examples)) if run.examples else ()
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


def _featured_with_all_notes(outcome: Outcome[Made]) -> Made:
    """`extend` and `prune` return one result, so it carries the advice and the run's notes too."""
    advice = [outcome.recommended.reason] if outcome.recommended else []
    featured = cast(Adapted, outcome.featured)
    return replace(featured, notes=(*advice, *featured.notes, *outcome.notes), run=outcome)


def _notes_on_options(request: Request, parts: Partition) -> list[str]:
    recipe = request.recipe
    notes = []
    if parts.measured is None:
        reason = (
            "The corpus has too few distinct documents to hold any out" if recipe.holdout else "Nothing was held out"
        )
        notes.append(f"{reason}, so there is no score: one on the training text would flatter the tokenizer.")
    if request.gold:
        notes += gold_notes(request.gold, recipe, request.corrections)
    if request.corrections:
        notes += request.corrections.notes
    taken_apart = list(filter(is_digraph, recipe.extra_letters.split()))
    if set(taken_apart) - set(recipe.digraphs):
        notes.append(
            f"Extra letters are single characters, so “{taken_apart[0]}” was taken as several. "
            "To keep such a letter whole, list it among the digraphs."
        )
    discarded = sum(summary.dropped_for_balance for summary in parts.summaries)
    if discarded:
        share = discarded / (discarded + sum(summary.trained_on for summary in parts.summaries))
        notes.append(f"Balancing the languages discarded {share:.0%} of the documents. Fair training discards none.")
    return notes


def _examples(request: Request, samples: Sequence[str]) -> list[str]:
    """A few of the user's words to show as cut, or phrases if tokens may span words.

    Those that the request names come first. The others are spread evenly over the samples, and so over the languages.
    Gold words are passed over where others exist, since a tokenizer that learned their cuts would look too good.
    """
    text = "\n".join(samples)
    phrases = _PHRASE.findall(text) if request.recipe.method == "phrases" else []
    words = list(dict.fromkeys(_WORD.findall(text)))
    gold = {entry.word.casefold() for given in (request.gold, request.corrections) if given for entry in given.words}
    new_words = [word for word in words if word.casefold() not in gold] or words
    long_words = [word for word in new_words if len(word) >= _SHORTEST_EXAMPLE]
    pool = phrases or (long_words if len(long_words) >= _EXAMPLE_WORDS else new_words)
    count = min(_EXAMPLE_PHRASES if phrases else _EXAMPLE_WORDS, len(pool))
    asked_for = [*request.words, *request.recipe.probe_words][:_EXAMPLE_WORDS]
    spread = [pool[len(pool) * number // count] for number in range(count)]
    return list(dict.fromkeys(asked_for + spread))[:_EXAMPLE_WORDS]


def _cuts(tokenizer: Tokenizer, examples: Sequence[str]) -> Cuts:
    """Each example follows a space, as it does in running text."""
    words = []
    for example in examples:
        pieces = [segment.text.strip() for segment in split(tokenizer, f" {example}").segments]
        words.append(list(filter(None, pieces)))
    return Cuts(f"As {tokenizer.label} cuts your text", words)
