"""A method's candidate, made ready to be scored, checked and written.

A trained tokenizer is checked against its recipe, and an adapted one against its base. Each puts its own facts and
files into its folder. The pipeline sees only what they share, which is a `Draft`.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..comparing.comparison import Comparison
from ..output.blocks import counted
from ..splitting.segments import split
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, from_definition, training_record
from ..tokenizer.llama_cpp import llama_cpp_pre
from . import checks
from .advice import SizeTrial, rare_tokens_note, size_trial
from .checks import Check, NotRun
from .fairness import Fairness
from .methods.base import Method, guaranteed_letters, special_ids
from .methods.editing import Adaptation, Adapting, take_apart
from .methods.table import METHODS
from .model_shape import ModelShape
from .partition import Partition
from .request import DEFAULT_EXTENDING_METHOD, Candidate, Evidence, Request
from .result import GGUF_FILE, WARNING, Extension, Made, Pruning, Trained
from .review import Review, come_back_evidence, corrections_evidence, unreadable
from .scoring import Contender, learned_token_occurrences, with_english
from .weights.guide import task_of
from .weights.llama_ids import check_ids, require_base_ids
from .weights.model import ModelPlan, plan_model
from .weights.model_checks import check_model
from .weights.quality import ModelQuality, Tuning

_WORRYING_RATIO = 1.1
_UNTRAINED = "The model still needs training: until then the new tokens mean nothing to it."


class Draft(ABC):
    """A tokenizer that is still only in memory, with what its folder will hold."""

    tokenizer: Tokenizer
    contender: Contender
    folder: Path
    notes: list[str]
    facts: dict[str, object]
    """The first keys of stats.json."""
    files: dict[str, str]
    """Further files: from each name to its text."""
    promised_tokens: Sequence[str]
    """Texts with the tokens that were asked for by name, which must survive reloading like the samples."""
    evidence: Sequence[Evidence] = ()
    method_notes: Sequence[str] = ()
    """Notes that hold for every size."""

    @abstractmethod
    def check(self, engine: Engine, parts: Partition, samples: Sequence[str]) -> list[Check]:
        """Run the checks that need no files."""

    def write_model(self, engine: Engine, folder: Path, parts: Partition, comparison: Comparison | None) -> list[str]:
        """Write any model, tune it if that is asked for, and run it beside the base. Gives the files' names."""
        return []

    def check_folder(self, engine: Engine, folder: Path, samples: Sequence[str]) -> Sequence[Check | NotRun]:
        """Check that transformers loads the written `folder` as `engine`."""
        return checks.check_reloading(engine, folder, [*samples, *self.promised_tokens])

    @abstractmethod
    def result(self, made: Made, fairness: Fairness | None) -> Made:
        """Give `made` the fields that are particular to this kind of result."""

    def write_gguf(self, engine: Engine, folder: Path, samples: Sequence[str]) -> list[Check]:
        """Write and check the GGUF, if one was asked for. Any model must be in `folder` with its final rows."""
        return []

    def warnings(self, comparison: Comparison) -> list[str]:
        """The notes that only the scores can give."""
        return []


def propose(method: Method, parts: Partition, shape: ModelShape) -> list[Draft]:
    """Have the method learn, and give a draft for each size, the smallest first."""
    request = method.request
    if isinstance(method, Adapting) and request.gguf:
        require_base_ids(request.gguf, request.required_base.label, method.base.engine, checks.sample_texts(parts))
    candidates = list(method.propose(parts))
    occurrences = learned_token_occurrences(request.recipe, candidates, parts)
    drafts: list[Draft] = []
    for candidate, counts in zip(candidates, occurrences, strict=True):
        if isinstance(method, Adapting) and isinstance(candidate, Adaptation):
            drafts.append(AdaptedDraft(method, candidate, size_trial(candidate.asked_size, None, counts)))
            continue
        # Each is named for its real size, which several share if the corpus gave out.
        name = request.name_of(candidate.size)
        if any(draft.tokenizer.name == name for draft in drafts):
            name += f"-asked-{candidate.asked_size}"
        drafts.append(TrainedDraft(request, candidate, size_trial(candidate.reached_size, None, counts), name, shape))
    return drafts


class TrainedDraft(Draft):
    def __init__(self, request: Request, candidate: Candidate, trial: SizeTrial, name: str, shape: ModelShape) -> None:
        self._recipe = request.recipe
        self._candidate = candidate
        self._shape = shape
        self._llama_cpp = llama_cpp_pre(candidate.definition)
        self.tokenizer = from_definition(name, candidate.definition, "tokenizer.json")
        trial = replace(trial, recipe=request.recipe.name, corrections_missed=len(candidate.corrected.not_kept))
        self.contender = Contender(self.tokenizer, trial, candidate.cross_validated)
        self.folder = request.folder_of(candidate.asked_size)
        self.notes = list(filter(None, [*candidate.notes, rare_tokens_note(trial)]))
        self.facts = {
            "recipe": request.recipe.name,
            "method": request.recipe.method,
            "asked_size": candidate.asked_size,
            "vocab_size": candidate.size,
            "embedding_share": shape.embedding_share(candidate.size),
            "learned_tokens": trial.learned,
            "rare_tokens": trial.rare,
            "llama_cpp": asdict(self._llama_cpp),
        }
        self.files = {"recipe.yaml": request.recipe.to_yaml()}
        self.promised_tokens = [" a ".join(request.recipe.special_tokens)]

        self._probes = {}
        for word in request.recipe.probe_words:
            cut = split(self.tokenizer, word)
            self._probes[word] = (tuple(segment.text for segment in cut.segments if segment.text), len(cut.ids))
        by_word = {word: {"pieces": pieces, "tokens": count} for word, (pieces, count) in self._probes.items()}
        self.evidence = [*candidate.evidence, Evidence("probe_words", by_word, "Probe words", None)]

        corrected = candidate.corrected
        self.review = Review(not_kept=corrected.not_kept)
        if request.gold:
            evidence, missed = come_back_evidence(self.tokenizer, request.gold, request.corrections)
            self.evidence.insert(0, evidence)
            self.review = replace(self.review, gold_missed=missed)
        if request.corrections:
            self.review = replace(self.review, not_kept=(*unreadable(request.corrections), *corrected.not_kept))
            self.evidence.insert(0, corrections_evidence(request.corrections, corrected))
            self.promised_tokens = [
                *self.promised_tokens,
                *(f"{word} {word}." for word in map("".join, corrected.kept)),
            ]
            if self.review.not_kept:
                self.notes.append(f"{WARNING}{counted(len(self.review.not_kept), 'correction')} could not be kept.")

    def check(self, engine: Engine, parts: Partition, samples: Sequence[str]) -> list[Check]:
        promised = guaranteed_letters(self._recipe, parts.texts)
        letters = promised or list(filter(str.isalpha, dict.fromkeys("".join(samples))))
        found = [
            checks.check_round_trip(engine, samples),
            checks.check_alphabet(engine, letters, promised=bool(promised)),
            checks.check_special_ids(engine, special_ids(self._recipe)),
        ]
        if self._recipe.digraphs:
            found.append(checks.check_digraphs(engine, self._recipe.digraphs, samples))
        if self._candidate.corrected.kept:
            found.append(checks.check_corrections(engine, self._candidate.corrected.kept))
        return found

    def result(self, made: Made, fairness: Fairness | None) -> Trained:
        return Trained(
            **vars(made),
            asked_size=self._candidate.asked_size,
            size=self._candidate.size,
            embedding_share=self._shape.embedding_share(self._candidate.size),
            probes=self._probes,
            llama_cpp=self._llama_cpp,
            fairness=fairness,
            model=self._shape,
            review=self.review,
        )


class AdaptedDraft(Draft):
    def __init__(self, method: Adapting, adaptation: Adaptation, trial: SizeTrial) -> None:
        request = self._request = method.request
        self._base = method.base.engine
        self._class_keeper = method.class_keeper
        self._assessor = method.assessor
        self._quality: ModelQuality | None = None
        self._tuning: Tuning | None = None
        self._model: ModelPlan | None = None
        self._adaptation = adaptation
        self._gguf = method.base.gguf
        is_trusted = request.required_base.trusted and (request.donor is None or request.donor.trusted)
        tokenizer = from_definition(request.name_of(trial.size), adaptation.definition, "tokenizer.json")
        self.tokenizer = replace(tokenizer, trusted=is_trusted)
        self.contender = Contender(as_scored(request, adaptation), trial)
        self.folder = request.folder_of(trial.size)
        self.promised_tokens = [*request.special_tokens, *request.words]
        self.method_notes = adaptation.method_notes

        self.notes = list(filter(None, [*adaptation.notes, rare_tokens_note(trial)]))
        if adaptation.new_tokens:
            self.notes.insert(0, _UNTRAINED)
        if request.keep and adaptation.size < request.keep:
            self.notes.append(
                f"It has {adaptation.size:,} tokens, not {request.keep:,}: there are no more that it can produce."
            )
        self.facts = {"base": request.required_base.name}
        self.files = {}
        if request.add:
            self.facts |= {"method": request.method, "added": len(adaptation.new_tokens), "rare_tokens": trial.rare}
            self.files["new_tokens.json"] = _json_text([asdict(token) for token in adaptation.new_tokens])
        if adaptation.id_map is not None:
            self.facts["kept"] = len(adaptation.id_map)
            self.files["id_map.json"] = _json_text(adaptation.id_map)
        self.facts["vocab_size"] = adaptation.size
        if method.base.model:
            self._model = plan_model(method.base.model, adaptation.id_map, adaptation.new_tokens)
            self.facts["model"] = asdict(self._model.size_change)
            self.notes.append(self._model.size_change.sentence)

    def write_model(self, engine: Engine, folder: Path, parts: Partition, comparison: Comparison | None) -> list[str]:
        if self._model is None:
            return []
        assert self._assessor and comparison
        names = self._model.write(folder)
        tuning = self._tuning = self._assessor.tune(self._model, folder, engine, self._adaptation.new_tokens, parts)
        if tuning and tuning.improved:
            self.notes[self.notes.index(_UNTRAINED)] = tuning.sentence
        elif tuning:
            self.notes.append(WARNING + tuning.sentence)
        elif self._adaptation.new_tokens and self._assessor.can_tune:
            self.notes[self.notes.index(_UNTRAINED)] += " --tune SECONDS trains their rows."

        text = with_english(parts.measured)
        measured = self._assessor.measure(folder, engine, text, comparison, self._adaptation.label)
        if isinstance(measured, str):
            self.notes.append(measured)
        else:
            self._quality = measured
        self.facts["model_quality"] = self._quality and asdict(self._quality)
        if tuning:
            self.facts["tuning"] = asdict(tuning)
        return names

    def check(self, engine: Engine, parts: Partition, samples: Sequence[str]) -> list[Check]:
        base = self._base
        adaptation = self._adaptation
        if adaptation.id_map is None:
            found = [checks.check_old_ids(base, engine), checks.check_new_tokens(engine, adaptation.new_tokens)]
        else:
            found = [
                checks.check_characters(base, engine),
                checks.check_special_tokens(base, engine, adaptation.id_map),
                checks.check_all_reachable(engine),
            ]
        if self._request.words:
            found.append(checks.check_words(engine, self._request.words))
        return [*found, checks.check_no_worse_round_trip(base, engine, samples)]

    def write_gguf(self, engine: Engine, folder: Path, samples: Sequence[str]) -> list[Check]:
        if self._gguf is None:
            return []
        from .weights.gguf import plan_gguf

        adaptation = self._adaptation
        adapted = take_apart(adaptation.definition, engine)
        plan = plan_gguf(self._gguf, adapted, engine, adaptation.id_map, adaptation.new_tokens)
        plan.write(folder / GGUF_FILE)
        texts = [*samples, *self.promised_tokens]
        check, was_asked = check_ids(folder / GGUF_FILE, engine, self._gguf.path, self._base, texts)
        self.facts["gguf"] = plan.facts | {"llama_tokenize_asked": was_asked}
        self.notes.append(plan.sentence(GGUF_FILE))
        return [check]

    def check_folder(self, engine: Engine, folder: Path, samples: Sequence[str]) -> Sequence[Check | NotRun]:
        """It first settles which class of transformers the folder names, since any model is run with that class."""
        found = self._class_keeper.settle(folder, engine, self._adaptation.id_map, [*samples, *self.promised_tokens])
        return [*found, *(check_model(self._model, folder, engine, samples) if self._model else ())]

    def result(self, made: Made, fairness: Fairness | None) -> Made:
        adaptation = self._adaptation
        fields: dict[str, Any] = vars(made) | {
            "base": self._request.base,
            "size": adaptation.size,
            "method_label": adaptation.label,
            "id_map": adaptation.id_map,
            "model_loader": self._model.loader if self._model else None,
            "model_task": task_of(self._model) if self._model else None,
            "model_quality": self._quality,
        }
        if self._request.add:
            fields |= {
                "tuning": self._tuning,
                "donor": self._request.donor.label if self._request.donor else "",
                "named_tokens": len({*self._request.words, *self._request.special_tokens}),
                "token_tensors": frozenset(self._model.base.token_tensors if self._model else ()),
            }
            return Extension(**fields, method=self._request.method, new_tokens=adaptation.new_tokens)
        return Pruning(**fields)

    def warnings(self, comparison: Comparison) -> list[str]:
        """One for each language that gets much longer. Where the base loses the text, its low count means nothing."""
        request = self._request
        if request.method != DEFAULT_EXTENDING_METHOD:
            remedy = f"The method “{DEFAULT_EXTENDING_METHOD}” avoids most of this."
        elif request.keep:
            remedy = "If the model is to read it, keep more tokens, or add some of it to the corpus."
        else:
            remedy = "Add fewer tokens."
        base_rows = comparison.of_tokenizer(request.required_base.name)
        own_rows = comparison.of_tokenizer(self._adaptation.label)
        warnings = []
        for language, before, after in zip(comparison.languages, base_rows, own_rows, strict=True):
            ratio = after.tokens / max(before.tokens, 1)
            if before.rankable and ratio > _WORRYING_RATIO:
                warnings.append(
                    f"{WARNING}{language.name} gets longer, to {ratio:.2f}× the base's tokens, "
                    f"and the model has not seen it cut so. {remedy}"
                )
        return warnings


def as_scored(request: Request, adaptation: Adaptation) -> Tokenizer:
    """It keeps the tokens of its base, and perhaps a donor's, so the text that they learned from flatters it too."""
    record = training_record(request.required_base)
    if request.donor and adaptation.label.startswith(METHODS["donor"].label):
        record |= training_record(request.donor)
    return replace(from_definition(adaptation.label, adaptation.definition, "adapted"), record_in_files=record)


def with_distinct_base(request: Request) -> Request:
    """The base gets a name that none of its adaptations has, since the scores are looked up by name."""
    base = request.base
    labels = [method.label for method in METHODS.values() if issubclass(method, Adapting)]
    taken = {request.name, *labels, *map(request.name_of, request.counts)}
    taken |= {f"{label} +{count}" for label in labels for count in request.counts}
    if base is None or base.name not in taken:
        return request
    return replace(request, base=replace(base, name=f"{base.name} (base)", label=f"{base.label} (base)"))


def _json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
