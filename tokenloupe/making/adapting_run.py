"""Adapting from start to finish: users' files in; a checked and scored folder out, with the model if asked."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from ..comparing.comparison import Comparison
from ..corpora.corpus import Corpus, bundled_corpus
from ..corpora.loading import CorpusLike, Inputs, PathLike
from ..corpora.reading import Choices, listed, parse_header
from ..errors import OptionError
from ..output.files import check_folder_is_writable
from ..output.markdown import markdown_text
from ..text.languages import find_language
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, comes_back, from_definition, training_record
from ..tokenizer.offsets import align
from ..tokenizer.reachability import unreachable_ids
from ..workers import Executor, ThisProcess
from .checks import Check, sample_texts
from .finishing import finish
from .held_out_scores import Scoring, total_tokens, why_no_score
from .made import WARNING, Description, Draft, Made
from .methods.editing import Adaptation
from .methods.editing import Adapting as AdaptingMethod
from .methods.table import METHODS, methods_for, rivals_of, start
from .partition import Partition, learned_shares, partition, read_corpus
from .recipe import Recipe
from .request import DEFAULT_METHOD, NewToken, Request
from .result import Extension, Pruning
from .size_advice import Recommendation, SizeTrial, rare_tokens_note, recommend, size_trial
from .views import cost_warnings
from .weights.model import ModelPlan, plan_model

# MERGED What an extended or pruned tokenizer is checked for, against its base.


_CHARACTERS_PER_TEXT = 200


def check_adaptation(
    engine: Engine, base: Engine, adaptation: Adaptation, words: Sequence[str], samples: Sequence[str]
) -> list[Check]:
    if adaptation.id_map is None:
        checks = [check_old_ids(base, engine), check_new_tokens(engine, adaptation.new_tokens)]
    else:
        checks = [
            check_characters(base, engine),
            check_special_tokens(base, engine, adaptation.id_map),
            check_all_reachable(engine),
        ]
    if words:
        checks.append(check_words(engine, words))
    return [*checks, check_no_worse_round_trip(base, engine, samples)]


def check_old_ids(base: Engine, engine: Engine) -> Check:
    ids_now = engine.backend.get_vocab()
    moved = [token for token, id_ in base.backend.get_vocab().items() if ids_now.get(token) != id_]
    if moved:
        return Check("Old ids", False, f"{len(moved):,} tokens moved, such as {min(moved)}.")
    return Check("Old ids", True, f"All {base.size:,} tokens keep their ids.")


def check_new_tokens(engine: Engine, new_tokens: Sequence[NewToken]) -> Check:
    unreachable = unreachable_ids(engine, [token.id for token in new_tokens])
    for token in new_tokens:
        if token.id in engine.added and token.id not in engine.ids([token.token])[0]:
            unreachable.append(token.id)
    if unreachable:
        return Check("New tokens reachable", False, f"{len(unreachable):,} new tokens can never be produced.")
    return Check("New tokens reachable", True, f"All {len(new_tokens):,} can be produced.")


def check_all_reachable(engine: Engine) -> Check:
    unreachable = unreachable_ids(engine)
    if unreachable:
        detail = f"{len(unreachable):,} tokens can never be produced, such as {engine.raw(unreachable[0])}."
        return Check("Tokens reachable", False, detail)
    return Check("Tokens reachable", True, f"All {engine.size:,} can be produced.")


def check_characters(base: Engine, engine: Engine) -> Check:
    lost = [f"<{byte:02X}>" for byte in engine.missing_bytes() if byte not in base.missing_bytes()]
    if not base.spelling.byte_level:
        known = sorted(set("".join(base.backend.get_vocab())))
        texts = []
        for first in range(0, len(known), _CHARACTERS_PER_TEXT):
            # Each stands once at the start of a word, and once within it.
            words = [f"{character} a{character}" for character in known[first : first + _CHARACTERS_PER_TEXT]]
            texts.append(" ".join(words))
        for text, before, after in zip(texts, align(base, texts), align(engine, texts), strict=True):
            lost += [text[position] for position in sorted(set(after.lost) - set(before.lost))]
    if lost:
        listed = " ".join(list(dict.fromkeys(lost))[:30])
        return Check("Characters", False, f"The base knew these, and they are now lost: {listed}.")
    return Check("Characters", True, "No character that the base knew is lost.")


def check_special_tokens(base: Engine, engine: Engine, id_map: Mapping[int, int]) -> Check:
    wrong = []
    for old_id, token in base.added.items():
        if old_id not in id_map or engine.backend.token_to_id(token.content) != id_map[old_id]:
            wrong.append(token.content)
    if wrong:
        listed = " ".join(wrong[:10])
        return Check("Special tokens", False, f"These are not at the ids that id_map.json gives: {listed}.")
    around_before = [id_map.get(id_) for id_ in (*base.start_ids, *base.end_ids)]
    if around_before != [*engine.start_ids, *engine.end_ids]:
        return Check("Special tokens", False, "Other tokens are put around a text than the base puts.")
    return Check("Special tokens", True, f"All {len(base.added):,} are right under their new ids.")


def check_words(engine: Engine, words: Sequence[str]) -> Check:
    cut = [word for word, ids in zip(words, engine.ids(words), strict=True) if len(ids) != 1]
    if cut:
        listed = " ".join(cut[:10])
        return Check("Your words", False, f"These are not one token: {listed}.")
    return Check("Your words", True, f"Each ({len(words):,}) is one token.")


def check_no_worse_round_trip(base: Engine, engine: Engine, texts: Sequence[str]) -> Check:
    """What the base already changes or loses is not held against it. The scores show what is still lost."""
    failed = []
    for text, before, after in zip(texts, align(base, texts), align(engine, texts), strict=True):
        (from_base,) = base.decode([before.ids])
        (decoded,) = engine.decode([after.ids])
        if after.lost or engine.unknown_id in after.ids:  # An unknown line break does not count as lost.
            is_no_worse = set(after.lost) <= set(before.lost)
        else:
            is_no_worse = decoded == from_base or _is_as_whole(engine.normalise(text), decoded, from_base)
        if not is_no_worse:
            failed.append(text)
    if failed:
        detail = f"{len(failed):,} of {len(texts):,} sample texts do not come back. The first is “{failed[0][:60]}”."
        return Check("Round trip", False, detail)
    return Check("Round trip", True, f"All {len(texts):,} sample texts come back at least as whole as from the base.")


def _is_as_whole(text: str, decoded: str, from_base: str) -> bool:
    if comes_back(text, from_base):
        return comes_back(text, decoded)
    # Such a base may keep no record of spaces, as BERT does not.
    return "".join(decoded.split()) == "".join(text.split())


# MERGED What an adapted tokenizer's folder says of it.


_WITHOUT_MODEL = """## The model

The base's weights do not fit this tokenizer. The same command with `--model` writes weights that do."""
_WITH_MODEL = """## The model

```python
from transformers import {loader}

model = {loader}.from_pretrained("path/to/this/folder")
```"""
_NEW_TOKENS = "`new_tokens.json` lists each new token's pieces in the base. Its embedding starts as their mean."
_ID_MAP = "`id_map.json` gives the new id of each kept token, by its id in the base."


@dataclass(frozen=True)
class Setting:
    """What all the drafts of one run share."""

    request: Request
    base: Engine
    comparison: Comparison
    samples: Sequence[str]


def draft_adapted(setting: Setting, adaptation: Adaptation, model: ModelPlan | None) -> Draft[Extension | Pruning]:
    request = setting.request
    is_trusted = request.base.trusted and (request.donor is None or request.donor.trusted)
    tokenizer = from_definition(request.name_of(adaptation.asked_size), adaptation.definition, "tokenizer.json")
    return Draft(
        tokenizer=replace(tokenizer, trusted=is_trusted),
        folder=request.folder_of(adaptation.asked_size),
        description=_describe(request, adaptation, model),
        notes=tuple(_notes(setting, adaptation, model)),
        check=partial(
            check_adaptation, base=setting.base, adaptation=adaptation, words=request.words, samples=setting.samples
        ),
        reloading_texts=[*setting.samples, *request.special_tokens, *request.words],
        to_result=partial(_to_result, request, adaptation),
    )


def _to_result(request: Request, adaptation: Adaptation, made: Made) -> Extension | Pruning:
    if not request.add:
        return Pruning(**vars(made), base=request.base, id_map=adaptation.id_map or {})
    return Extension(
        **vars(made),
        base=request.base,
        method=request.method,
        method_label=adaptation.label,
        new_tokens=adaptation.new_tokens,
        id_map=adaptation.id_map,
    )


def _notes(setting: Setting, adaptation: Adaptation, model: ModelPlan | None) -> list[str]:
    request = setting.request
    notes = cost_warnings(setting.comparison, request.base.name, adaptation.label, _remedy(request))
    if adaptation.new_tokens:
        notes.append("The model still needs training: until then the new tokens mean nothing to it.")
    notes += adaptation.notes
    rare_note = rare_tokens_note(size_trial(adaptation.asked_size, None, list((adaptation.occurrences or {}).values())))
    if rare_note:
        notes.append(rare_note)
    if request.keep and adaptation.size < request.keep:
        notes.append(f"It has {adaptation.size:,} tokens, not {request.keep:,}: there are no more that it can produce.")
    if model:
        notes.append(model.size_change.sentence)
    return notes


def _remedy(request: Request) -> str:
    if request.method != DEFAULT_METHOD:
        return f"The method “{DEFAULT_METHOD}” avoids most of this."
    if request.keep:
        return "If the model is to read it, keep more tokens, or add some of it to the corpus."
    return "Add fewer tokens."


def _describe(request: Request, adaptation: Adaptation, model: ModelPlan | None) -> Description:
    base = request.base
    changes = []
    facts: dict[str, object] = {"base": base.name}
    files = {}
    instructions = [_WITH_MODEL.format(loader=model.loader) if model else _WITHOUT_MODEL]
    if request.add:
        changes.append(f"with {len(adaptation.new_tokens):,} new tokens ({METHODS[request.method].label})")
        rare = size_trial(adaptation.asked_size, None, list((adaptation.occurrences or {}).values())).rare
        facts |= {"method": request.method, "added": len(adaptation.new_tokens), "rare_tokens": rare}
        files["new_tokens.json"] = _json_text([asdict(token) for token in adaptation.new_tokens])
        instructions.append(_NEW_TOKENS)
    if adaptation.id_map is not None:
        changes.append(f"pruned to {adaptation.size:,} tokens")
        facts["kept"] = len(adaptation.id_map)
        files["id_map.json"] = _json_text(adaptation.id_map)
        instructions.append(_ID_MAP)
    facts["vocab_size"] = adaptation.size
    if model:
        facts["model"] = asdict(model.size_change)
    listed = ", ".join(changes)
    intro = f"{markdown_text(base.label)} (version {base.version}) {listed}, made with tokenloupe."
    return Description(f"{intro} The base's licence applies.", facts, files, instructions=instructions)


def _json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


# MERGED Adapting from start to finish: users' files in; a checked and scored folder out, with the model if asked.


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


def check_adapting(request: Request) -> None:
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


def run_adapting(request: Request, executor: Executor) -> Adapting:
    """The work is done here. `executor` counts the base meanwhile."""
    check_adapting(request)
    _check_folders(request)
    request = replace(request, base=_told_from_results(request))
    method = cast(AdaptingMethod, start(request))
    engine, model = method.base.engine, method.base.model

    texts, tests, reading_notes = read_corpus(request.inputs, request.recipe)
    parts = partition(texts, tests, request.recipe)
    scored_text = _with_english(parts.test)
    scoring = Scoring(scored_text, executor, [request.base])
    candidates = _propose(method, parts)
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
    held_out_tokens = _held_out_tokens(request, method, parts, comparison, candidates.written)
    for adaptation, tokens, result in zip(candidates.written, held_out_tokens, results, strict=True):
        trial = size_trial(adaptation.asked_size, tokens, list((adaptation.occurrences or {}).values()))
        trials.append(replace(trial, passed=result.passed))
    return Adapting(results, trials)


def _with_inherited_record(request: Request, tokenizer: Tokenizer) -> Tokenizer:
    """It keeps the tokens of its base, and perhaps a donor's, so the text that they learned from flatters it too."""
    record = training_record(request.base)
    if request.donor and tokenizer.name.startswith(METHODS["donor"].label):
        record |= training_record(request.donor)
    return replace(tokenizer, record_in_files=record)


def _told_from_results(request: Request) -> Tokenizer:
    """The base, under a name that none of its adaptations has, since the scores are looked up by name."""
    labels = [method.label for method in methods_for("extend").values()]
    taken = {METHODS["prune"].label, request.name, *labels, *map(request.name_of, request.counts)}
    taken |= {f"{label} +{count}" for label in labels for count in request.counts}
    base = request.base
    if base.name not in taken:
        return base
    return replace(base, name=f"{base.name} (base)", label=f"{base.label} (base)")


def _check_folders(request: Request) -> None:
    for count in request.counts or [0]:
        folder = request.folder_of(count)
        check_folder_is_writable(folder)
        existing = folder / "tokenizer.json"
        if existing.is_file() and existing.read_bytes() == request.base.read().json.encode():
            raise OptionError(f"{folder} holds the base itself. Choose another folder, so that it is kept.")


def _propose(method: AdaptingMethod, parts: Partition) -> _Candidates:
    written = list(method.propose(parts))
    rivals = rivals_of(method, parts)
    notes = [note for one in (written[0], *rivals) for note in one.method_notes]
    return _Candidates(written, [from_definition(one.label, one.definition, "adapted") for one in rivals], notes)


def _in_order_of_methods(tokenizers: Sequence[Tokenizer]) -> list[Tokenizer]:
    """So that the scores read the same whichever method is written."""
    position = {method.label: index for index, method in enumerate(methods_for("extend").values())}
    return sorted(tokenizers, key=lambda tokenizer: position.get(tokenizer.name, 0))


def _held_out_tokens(
    request: Request, base: AdaptingMethod, parts: Partition, comparison: Comparison, adaptations: Sequence[Adaptation]
) -> Sequence[int | None]:
    """For each number of new tokens. The user's test must have no say in the choice, so other text is then held out."""
    if parts.test and not parts.tests:
        codes = parts.test.readers
        rows = [comparison.of_tokenizer(adaptation.label) for adaptation in adaptations]
        return [sum(row.tokens for row in own_rows if row.language in codes) for own_rows in rows]
    if parts.tests and request.recipe.holdout:
        parts = partition(parts.texts, parts.tests, request.recipe, for_choosing=True)
        if parts.test:
            rehearsed = base.propose(parts)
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


# MERGED Give a model's tokenizer new tokens for a language.


def extend(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    add: int | Sequence[int],
    method: str = "continued",
    donor: Tokenizer | None = None,
    test: CorpusLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    keep: int | None = None,
    words: Sequence[str] = (),
    special_tokens: Sequence[str] = (),
    model: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Extension:
    """Give `base` up to `add` new tokens for the language of `files`, and write the result to `out`.

    Every old token keeps its id, unless `keep` prunes the result to that size. `model` also writes the base's model.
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
    )
    adapting = run_adapting(request, ThisProcess())
    extension = cast(Extension, adapting.best)
    if adapting.recommended:
        return replace(extension, notes=(adapting.recommended.reason, *extension.notes))
    return extension


# MERGED Make a model's tokenizer smaller, keeping what some languages need.


def prune(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    keep: int,
    test: CorpusLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    model: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Pruning:
    """Cut `base` down to `keep` tokens for the languages of `files`, and write the result to `out`.

    `model` also writes the base's model.
    """
    recipe = Recipe().with_options({"holdout": holdout})
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    inputs = Inputs.of(files, choices, test)
    request = Request(inputs, recipe, Path(out), "my-pruned", base, keep=keep, with_model=model)
    return cast(Pruning, run_adapting(request, ThisProcess()).best)
