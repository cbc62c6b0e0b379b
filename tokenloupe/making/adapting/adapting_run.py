"""Adapting from start to finish: users' files in; a checked and scored folder out, with the model if asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...comparing.comparison import Comparison
from ...corpora.corpus import Corpus
from ...corpora.udhr import bundled_corpus
from ...errors import OptionError
from ...executor import Executor
from ...output.staging import check_folder_is_writable
from ...text.languages import find_language
from ...tokenizer.engine import Engine
from ...tokenizer.handle import Tokenizer, engine_of, from_definition, training_record
from ..checks import sample_texts
from ..finishing import finish
from ..held_out_scores import Scoring, total_tokens, why_no_score
from ..made import WARNING
from ..overlap import learned_shares
from ..partition import Partition, partition, read_corpus
from ..size_advice import Recommendation, SizeTrial, recommend, size_trial
from .adaptation import PRUNED, Adaptation, Base, extended, pruned
from .adapting_draft import Setting, draft_adapted
from .adapting_methods import EXTENDING_METHODS, MODEL_TYPES, methods_suiting
from .adapting_request import AdaptingRequest
from .additions import grown
from .editable import take_apart
from .extension_result import Extension
from .groundwork import lay_groundwork
from .pruner import Pruner
from .pruning_result import Pruning
from .weights.base_model import open_model
from .weights.model_writing import plan_model


@dataclass(frozen=True)
class Adapting:
    results: Sequence[Extension | Pruning]
    """One for each number of tokens to add, the smallest first."""
    trials: Sequence[SizeTrial] = ()
    """With several results, one for each."""

    @property
    def recommended(self) -> Recommendation | None:
        return recommend(self.trials) if self.trials else None

    @property
    def best(self) -> Extension | Pruning:
        """The recommended result, or else the first."""
        if self.recommended is None:
            return self.results[0]
        sizes = [trial.size for trial in self.trials]
        return self.results[sizes.index(self.recommended.size)]

    @property
    def notes(self) -> list[str]:
        """The best result's, and then what else is to be said of the others. Their warnings are in their READMEs."""
        notes = list(self.best.notes)
        for result in self.results:
            for note in result.notes:
                if note not in self.best.notes and not note.startswith(WARNING):
                    notes.append(f"{result.tokenizer.name}: {note}")
        return notes


@dataclass(frozen=True)
class _Candidates:
    written: Sequence[Adaptation]
    rivals: Sequence[Tokenizer] = ()
    """Other methods' tokenizers, which are only scored."""
    notes: Sequence[str] = ()


def check_adapting(request: AdaptingRequest) -> None:
    """Refuse at once what can be refused before the base is loaded."""
    if not request.add and request.keep is None:
        raise OptionError("Say how many tokens to add, or how many to keep.")
    if request.add and min(request.add) < 1:
        raise OptionError("Add at least 1 token.")
    if not request.add and (request.words or request.special_tokens):
        raise OptionError("Your own words and special tokens are new tokens. Say how many tokens to add.")
    for token in (*request.words, *request.special_tokens):
        if len(token.split()) != 1 or token != token.strip():
            raise OptionError(f"“{token}” cannot be one token: give one word, with no space in it.")


def run_adapting(request: AdaptingRequest, executor: Executor) -> Adapting:
    """The work is done here. `executor` counts the base meanwhile."""
    check_adapting(request)
    _check_folders(request)
    request = replace(request, base=_told_from_results(request))
    engine = engine_of(request.base)
    _check_base(request, engine)
    model = open_model(request.base, engine) if request.with_model else None
    base = Base(take_apart(request.base.read(), engine), engine, model.named_ids if model else ())
    pruner = None
    if not request.add and request.keep is not None:
        pruner = Pruner(base.editable, engine, request.keep, base.protected_ids)

    texts, tests, reading_notes = read_corpus(request.inputs, request.recipe)
    parts = partition(texts, tests, request.recipe)
    scored_text = _with_english(parts.test)
    scoring = Scoring(scored_text, executor, [request.base])
    candidates = _Candidates([pruned(base, pruner, parts)]) if pruner else _extend(request, base, parts)
    ours = [from_definition(written.label, written.definition, "adapted") for written in candidates.written]
    held_out_codes = parts.test.readers if parts.test and not parts.tests else ()
    other_texts = {code: read for code, read in scored_text.readers.items() if code not in held_out_codes}
    learned = learned_shares(other_texts, parts.training_documents())
    scored = [_with_inherited_record(request, made) for made in _in_order_of_methods([*ours, *candidates.rivals])]
    comparison = scoring.compare(scored, [learned] * len(scored), baselines_first=True)

    shared_notes = list(candidates.notes)
    if not parts.test:
        shared_notes.append(why_no_score(request.recipe))
    shared_notes += reading_notes
    setting = Setting(request, engine, comparison, sample_texts(parts))
    drafts = []
    model_writers = {}
    for adaptation in candidates.written:
        plan = plan_model(model, adaptation.id_map, adaptation.new_tokens) if model else None
        draft = draft_adapted(setting, adaptation, plan)
        drafts.append(replace(draft, notes=(*draft.notes, *shared_notes)))
        if plan:
            model_writers[draft.folder] = plan.write
    record = parts.record() | training_record(request.base)
    if request.donor:
        record |= training_record(request.donor)
    results = finish(
        drafts, parts.summaries, comparison, record=record, records=request.records, model_writers=model_writers
    )
    if not request.is_sweep:
        return Adapting(results)
    trials = []
    held_out_tokens = _held_out_tokens(request, base, parts, comparison, candidates.written)
    for adaptation, tokens, result in zip(candidates.written, held_out_tokens, results, strict=True):
        trial = size_trial(adaptation.asked_count, tokens, adaptation.occurrences)
        trials.append(replace(trial, passed=result.passed))
    return Adapting(results, trials)


def _with_inherited_record(request: AdaptingRequest, tokenizer: Tokenizer) -> Tokenizer:
    """It keeps the tokens of its base, and perhaps a donor's, so the text that they learned from flatters it too."""
    record = training_record(request.base)
    if request.donor and tokenizer.name.startswith(EXTENDING_METHODS["donor"].label):
        record |= training_record(request.donor)
    return replace(tokenizer, record_in_files=record)


def _told_from_results(request: AdaptingRequest) -> Tokenizer:
    """The base, under a name that none of its adaptations has, since the scores are looked up by name."""
    labels = [method.label for method in EXTENDING_METHODS.values()]
    taken = {PRUNED, request.name, *labels, *map(request.name_of, request.counts)}
    taken |= {f"{label} +{count}" for label in labels for count in request.counts}
    base = request.base
    if base.name not in taken:
        return base
    return replace(base, name=f"{base.name} (base)", label=f"{base.label} (base)")


def _check_folders(request: AdaptingRequest) -> None:
    for count in request.counts or [0]:
        folder = request.folder_of(count)
        check_folder_is_writable(folder)
        existing = folder / "tokenizer.json"
        if existing.is_file() and existing.read_bytes() == request.base.read().json.encode():
            raise OptionError(f"{folder} holds the base itself. Choose another folder, so that it is kept.")


def _check_base(request: AdaptingRequest, engine: Engine) -> None:
    label = request.base.label
    if engine.model_type not in MODEL_TYPES:
        raise OptionError(
            f"{label} is a {engine.model_type} tokenizer. Only BPE, Unigram and WordPiece can be adapted."
        )
    if not request.add:
        if request.keep and request.keep > engine.size:
            raise OptionError(f"{label} has only {engine.size:,} tokens, so {request.keep:,} cannot be kept.")
        return
    methods = methods_suiting(engine)
    if not methods:
        raise OptionError(
            f"{label} is a word-level BPE tokenizer. Of BPEs, only byte-level and SentencePiece-style can be extended."
        )
    if request.method not in methods:
        names = ", ".join(methods)
        raise OptionError(f"There is no method “{request.method}” for {label}. Choose from: {names}.")


def _extend(request: AdaptingRequest, base: Base, parts: Partition) -> _Candidates:
    groundwork = lay_groundwork(request, base.editable, base.engine, parts)
    method = EXTENDING_METHODS[request.method]
    proposal = method.propose(request, groundwork, parts)
    written = []
    for count in request.counts:
        label = f"{method.label} +{count}" if request.is_sweep else method.label
        written.append(replace(extended(request, base, groundwork, proposal, count, parts), label=label))
    if request.is_sweep or request.keep is not None:
        return _Candidates(written, notes=proposal.notes)

    rivals = []
    notes = list(proposal.notes)
    for rival in methods_suiting(base.engine).values():
        if rival is not method:
            theirs = rival.propose(request, groundwork, parts)
            additions = [*groundwork.additions, *theirs.additions][: request.counts[0]]
            rivals.append(from_definition(rival.label, grown(base.editable, additions).definition(), "adapted"))
            notes += theirs.notes
    return _Candidates(written, rivals, notes)


def _in_order_of_methods(tokenizers: Sequence[Tokenizer]) -> list[Tokenizer]:
    """So that the scores read the same whichever method is written."""
    position = {method.label: index for index, method in enumerate(EXTENDING_METHODS.values())}
    return sorted(tokenizers, key=lambda tokenizer: position.get(tokenizer.name, 0))


def _held_out_tokens(
    request: AdaptingRequest, base: Base, parts: Partition, comparison: Comparison, adaptations: Sequence[Adaptation]
) -> Sequence[int | None]:
    """For each number of new tokens. The user's test must have no say in the choice, so other text is then held out."""
    if parts.test and not parts.tests:
        codes = parts.test.readers
        rows = [comparison.of_tokenizer(adaptation.label) for adaptation in adaptations]
        return [sum(row.tokens for row in own_rows if row.language in codes) for own_rows in rows]
    if parts.tests and request.recipe.holdout:
        parts = partition(parts.texts, parts.tests, request.recipe, for_choosing=True)
        if parts.test:
            rehearsed = _extend(request, base, parts).written
            return [
                total_tokens(from_definition("rehearsal", one.definition, "adapted"), parts.test) for one in rehearsed
            ]
    return [None] * len(adaptations)


def _with_english(test: Corpus | None) -> Corpus:
    """Adapting can harm what the model already knows, so English is always scored too."""
    if test and find_language(test.languages, "eng"):
        return test
    bundled = bundled_corpus()
    bundled_languages = {language.code: language for language in bundled.languages}
    english = replace(bundled_languages["eng_Latn"], name="English, UDHR")
    english_reader = {english.code: partial(bundled.units, english.code)}
    if test is None:
        return Corpus("UDHR", (english,), english_reader, aligned=False)
    return Corpus(f"{test.name}+UDHR", (*test.languages, english), {**test.readers, **english_reader}, aligned=False)
