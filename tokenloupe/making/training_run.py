"""Training from start to finish: users' files in, a checked and scored folder for each size out."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..corpora.corpus import Corpus
from ..corpora.loading import CorpusLike, Inputs, PathLike, corpus_from_files, locate
from ..corpora.reading import Choices, listed, parse_header, read_files
from ..linguistics.alphabet import count_digraph_cuts, is_digraph
from ..linguistics.gold import Gold, gold_of_corpus, read_gold
from ..output.files import check_folder_is_writable
from ..output.markdown import markdown_text
from ..splitting.segments import split
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, from_definition
from ..tokenizer.llama_cpp import llama_cpp_pre
from ..workers import Executor, ThisProcess
from .checks import Check, check_alphabet, check_round_trip, check_special_ids, import_for_reloading, sample_texts
from .finishing import finish
from .gold_scores import gold_notes, gold_to_learn_from
from .held_out_scores import why_no_score
from .made import Description, Draft, Evidence, Made
from .methods.base import guaranteed_letters, special_ids
from .methods.table import method_of
from .partition import Partition, partition, read_corpus
from .preview import Preview, look_at_letters
from .recipe import load_recipe
from .result import Probes, Trained, Training
from .scoring import Assessed, Assessor
from .size_advice import ModelShape, model_shape, rare_tokens_note, recommend, sensible_sizes
from .training_request import Candidate, TrainingRequest
from .training_views import probes_table
from .words import with_lowercase_rules

# MERGED What every trained tokenizer is checked for, and what its folder says of it, whatever the method.


@dataclass(frozen=True)
class CheckMaterial:
    samples: Sequence[str]
    letters: Sequence[str]
    """Each must have a token. If none are given, the samples' must."""


def draft_trained(
    request: TrainingRequest, assessed: Assessed, model: ModelShape, material: CheckMaterial
) -> Draft[Trained]:
    recipe = request.recipe
    candidate = assessed.candidate
    tokenizer = assessed.tokenizer
    share = model.embedding_share(candidate.size)
    probes = _probe(tokenizer, recipe.probe_words)
    llama_cpp = llama_cpp_pre(candidate.definition)

    def check(engine: Engine) -> list[Check]:
        checks = [
            check_round_trip(engine, material.samples),
            check_alphabet(engine, material.letters or _letters_of(material.samples), promised=bool(material.letters)),
            check_special_ids(engine, special_ids(recipe)),
        ]
        if recipe.digraphs:
            checks.append(_check_digraphs(engine, recipe.digraphs, material.samples))
        return checks

    def to_result(made: Made) -> Trained:
        return Trained(
            **vars(made),
            asked_size=candidate.asked_size,
            size=candidate.size,
            embedding_share=share,
            probes=probes,
            trial=assessed.trial,
            llama_cpp=llama_cpp,
            fairness=assessed.fairness,
            evidence=assessed.evidence,
        )

    description = Description(
        intro=_intro(request, assessed),
        facts={
            "asked_size": candidate.asked_size,
            "vocab_size": candidate.size,
            "embedding_share": share,
            "learned_tokens": assessed.trial.learned,
            "rare_tokens": assessed.trial.rare,
            "llama_cpp": asdict(llama_cpp),
        },
        files={"recipe.yaml": recipe.to_yaml()},
        evidence=[*assessed.evidence, _probe_evidence(candidate.size, probes)],
        instructions=[markdown_text(llama_cpp.sentence)],
    )
    special_tokens_in_text = " a ".join(recipe.special_tokens)
    notes = [*candidate.notes, rare_tokens_note(assessed.trial)]
    return Draft(
        tokenizer=tokenizer,
        folder=request.folder_of(candidate.asked_size),
        description=description,
        notes=tuple(filter(None, notes)),
        check=check,
        reloading_texts=[*material.samples, special_tokens_in_text],
        to_result=to_result,
    )


def _intro(request: TrainingRequest, assessed: Assessed) -> str:
    method = method_of(request.recipe).label
    sentences = [
        f"A {method} tokenizer with {assessed.candidate.size:,} ids, trained with tokenloupe.",
        "`recipe.yaml` rebuilds it from the same files.",
    ]
    sentences += [markdown_text(evidence.finding) for evidence in assessed.evidence if evidence.finding]
    return " ".join(sentences)


def _check_digraphs(engine: Engine, digraphs: Sequence[str], samples: Sequence[str]) -> Check:
    counts = count_digraph_cuts(engine, digraphs, samples).values()
    occurrences = sum(count.occurrences for count in counts)
    examples = [count.example for count in counts if count.example]
    if not examples:
        return Check("Digraphs", True, f"None of the {occurrences:,} digraphs in the sample texts is cut.")
    cut = sum(count.cut for count in counts)
    return Check("Digraphs", False, f"{cut:,} of {occurrences:,} in the sample texts are cut, as in {examples[0]}.")


def _letters_of(texts: Sequence[str]) -> list[str]:
    characters = dict.fromkeys("".join(texts))
    return list(filter(str.isalpha, characters))


def _probe(tokenizer: Tokenizer, words: Sequence[str]) -> Probes:
    probes = {}
    for word in words:
        cut = split(tokenizer, word)
        texts = [segment.text for segment in cut.segments]
        probes[word] = (tuple(filter(None, texts)), len(cut.ids))
    return probes


def _probe_evidence(size: int, probes: Probes) -> Evidence:
    by_word = {}
    for word, (pieces, token_count) in probes.items():
        by_word[word] = {"pieces": pieces, "tokens": token_count}
    table = probes_table([(size, probes)]) if probes else None
    return Evidence("probe_words", by_word, "Probe words", table)


# MERGED Training from start to finish: users' files in, a checked and scored folder for each size out.


GoldLike = PathLike | Sequence[PathLike] | Gold


def train(
    files: CorpusLike,
    out: PathLike,
    *,
    vocab_size: int | Sequence[int] | None = None,
    recipe: PathLike = "default",
    test: CorpusLike = (),
    baselines: Sequence[Tokenizer] = (),
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    parallel: CorpusLike | None = None,
    gold: GoldLike | None = None,
    hyphen: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
    **options: Any,
) -> Training:
    """Train a tokenizer and write `out/<size>/` for each size. `options` override the recipe's.

    `parallel` is the same text in each language: it guides the recipe `fair`, and gives any recipe premiums.
    `gold` is words cut into morphemes: the recipe `morphemes` learns from them, and any recipe is scored on them.
    With none, that recipe takes the corpus's own tier of morphemes. All files are read by the same options.
    """
    if vocab_size is not None:
        options["vocab_sizes"] = vocab_size
    chosen_recipe = load_recipe(os.fspath(recipe)).with_options(options)
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = TrainingRequest(
        inputs=Inputs.of(files, choices, test),
        recipe=chosen_recipe,
        out=Path(out),
        name=f"my-{chosen_recipe.name}",
        baselines=baselines,
    )
    request = with_parallel_and_gold(request, parallel, gold, hyphen=hyphen)
    return run_training(request, ThisProcess())


def with_parallel_and_gold(
    request: TrainingRequest, parallel: CorpusLike | None, gold: GoldLike | None, *, hyphen: bool
) -> TrainingRequest:
    """Read them by the corpus's options. With no `gold`, the morphemes method gets the corpus's own.

    A column applies to the files that have it. One that no text has is the gold's.
    """
    inputs = request.inputs
    choices = replace(inputs.choices, languages=())
    guide = parallel if isinstance(parallel, Corpus) else _located(parallel or ())
    gold_paths = [] if isinstance(gold, Gold) else _located(gold or ())
    in_guide = _columns_in(guide, choices)
    unclaimed: list[str] = []
    if choices.columns and (guide or gold_paths):
        in_texts = _columns_in(inputs.files, choices) + _columns_in(inputs.test_files, choices)
        unclaimed = [column for column in choices.columns if column not in in_texts + in_guide]
        # With no gold to have it, an unclaimed column stays, and is refused when the corpus is read.
        kept = [column for column in choices.columns if column in in_texts or (column in unclaimed and not gold_paths)]
        inputs = replace(
            inputs,
            choices=replace(inputs.choices, columns=kept),
            test_choices=replace(inputs.test_choices, columns=kept),
        )

    request = replace(request, inputs=inputs)
    if isinstance(guide, Corpus):
        request = replace(request, parallel=guide)
    elif guide:
        request = replace(request, parallel=corpus_from_files(guide, replace(choices, columns=in_guide)))
    if isinstance(gold, Gold):
        return replace(request, gold=gold)
    if gold_paths:
        return replace(request, gold=read_gold(gold_paths, hyphen=hyphen, choices=replace(choices, columns=unclaimed)))
    if request.recipe.method == "morphemes":
        return replace(request, gold=gold_of_corpus(inputs, hyphen=hyphen))
    return request


def _columns_in(files: Sequence[Path] | Corpus, choices: Choices) -> list[str]:
    if isinstance(files, Corpus) or not files or not choices.columns:
        return []
    missing = read_files(files, choices).missing_columns
    return [column for column in choices.columns if column not in missing]


def _located(files: PathLike | Sequence[PathLike]) -> list[Path]:
    return [locate(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]


def check_training(request: TrainingRequest) -> None:
    """Refuse at once what can be refused before the corpus is read."""
    if request.sweep_up_to:
        request = _at_sizes(request, [request.sweep_up_to])
    method_of(request.recipe)(request)


def run_training(
    request: TrainingRequest, executor: Executor, show_preview: Callable[[Preview], None] | None = None
) -> Training:
    """The learning is done here. `executor` gets what can be done meanwhile: spelling, plain BPE and the baselines.

    `show_preview` is called once the corpus is read, before anything is learned or written.
    """
    check_training(request)
    for size in request.sizes:
        check_folder_is_writable(request.folder_of(size))
    model = model_shape(request.recipe, request.access)
    texts, tests, notes = read_corpus(request.inputs, request.recipe)
    recipe, casing_notes = with_lowercase_rules(request.recipe, texts)
    request = replace(request, recipe=recipe)
    notes += casing_notes
    if show_preview:
        letters = executor.submit(partial(look_at_letters, texts), what="The spelling check", seconds=None)
    parts = partition(texts, tests, request.recipe)
    if request.sweep_up_to:
        request = _at_sizes(request, sensible_sizes(request.recipe, parts.training_characters, request.sweep_up_to))
    recipe = request.recipe
    assessor = Assessor(request, parts, executor)
    if show_preview:
        import_for_reloading()  # Rather than sit idle for the second that the spelling check still needs.
        show_preview(Preview(parts.summaries, notes, *letters.result()))

    candidates = list(method_of(recipe)(request).propose(parts))
    assessment = assessor.assess(candidates, _tokenizers(request.name, candidates))
    material = CheckMaterial(sample_texts(parts), guaranteed_letters(recipe, texts))
    drafts = [draft_trained(request, assessed, model, material) for assessed in assessment.sizes]
    notes = [*_notes_on_options(request, parts), *notes]
    gold_words = gold_to_learn_from(request.gold, recipe) if request.gold else []
    record = parts.record(gold_word.word for gold_word in gold_words)
    results = finish(drafts, parts.summaries, assessment.comparison, notes, record=record, records=request.records)
    trials = [replace(result.trial, passed=result.passed) for result in results]
    return Training(
        recipe=recipe,
        corpus=parts.summaries,
        results=tuple(results),
        comparison=assessment.comparison,
        notes=tuple(notes),
        model=model,
        recommended=recommend(trials) if len(trials) > 1 else None,
        baselines=assessment.baselines,
        baseline_notes=assessment.baseline_notes,
        has_test=bool(tests),
    )


def _at_sizes(request: TrainingRequest, sizes: Sequence[int]) -> TrainingRequest:
    return replace(request, recipe=request.recipe.with_options({"vocab_sizes": sizes}))


def _tokenizers(stem: str, candidates: Sequence[Candidate]) -> list[Tokenizer]:
    """Each is named for its real size, which several may share."""
    by_name = {}
    for candidate in candidates:
        name = f"{stem}-{candidate.size}"
        if name in by_name:
            name += f"-asked-{candidate.asked_size}"
        by_name[name] = from_definition(name, candidate.definition, "tokenizer.json")
    return list(by_name.values())


def _notes_on_options(request: TrainingRequest, parts: Partition) -> list[str]:
    recipe = request.recipe
    notes = []
    if parts.test is None:
        notes.append(why_no_score(recipe))
    if request.gold:
        notes += gold_notes(request.gold, recipe)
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
