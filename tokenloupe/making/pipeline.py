"""The one way in which a tokenizer is made: read, partition, propose, measure, check, write.

`make` runs a `Request` through those steps. Training, extending and pruning differ only in the `Method` that proposes
the tokens. A study proposes once for each of its recipes, and shares every other step.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from ..corpora.reading import Text
from ..errors import OptionError
from ..linguistics.alphabet import is_digraph
from ..workers import Executor
from .checks import import_for_reloading, sample_texts
from .drafts import Draft, TrainedDraft, as_scored, propose, with_distinct_base
from .gold_scores import gold_notes
from .lineup import Entrant, check_lineup, check_texts, entrant_as_asked, entrant_for, errors_naming, requests_by_recipe
from .methods.table import method_for, rivals_of
from .model_shape import model_shape
from .neural_judge import check_judge
from .partition import Partition, partition, read_corpus
from .preview import Preview, look_at_letters
from .provenance import record_inputs
from .request import DEFAULT_EXTENDING_METHOD, Request
from .result import Made, Outcome
from .review import count_corpus_words, example_cuts, example_words, with_words_and_changes
from .saved_split import write_split
from .scoring import Scorer, Scores
from .weights.assessing import check_tuning_options
from .writing import Run, check_folders, write_all


def make(request: Request, executor: Executor, show_preview: Callable[[Preview], None] | None = None) -> Outcome[Made]:
    """Make, score, check and write a tokenizer for each recipe and size. No folder changes until all are ready.

    The learning is done here, and `executor` gets what can be done meanwhile: spelling, plain BPE and the baselines.
    `show_preview` is called once the corpus is read, before anything is learned or written.
    """
    _check_options(request)
    check_folders(request)
    request = with_distinct_base(request)
    # A base is refused before any reading. A recipe has to wait for the corpus to settle its casing rules and sizes.
    adapting = method_for(request) if request.base else None
    shapes = [model_shape(recipe, request.access) for recipe in request.recipes]

    # Read and partition.
    reading = read_corpus(request.inputs, request.recipe)
    check_texts(request.recipes, reading.every_text)
    if show_preview:
        letters = executor.submit(partial(look_at_letters, reading.texts), what="The spelling check", seconds=None)
    parts = partition(reading.texts, reading.tests, request.recipe, reading.domains)
    entrants = [
        Entrant(adapting) if adapting else entrant_for(own, parts, is_study=request.is_study)
        for own in requests_by_recipe(request)
    ]
    made_from = record_inputs(request)
    samples = sample_texts(parts)
    scorer = Scorer([entrant.method for entrant in entrants], parts, executor)
    if show_preview:
        import_for_reloading()  # This fills the second that the spelling check still needs.
        show_preview(Preview(parts.summaries, reading.notes, *letters.result()))

    # Propose: each recipe gives a draft for each of its sizes.
    proposed = []
    for entrant, shape in zip(entrants, shapes, strict=True):
        with errors_naming(entrant.method.recipe, is_study=request.is_study):
            proposed.append(propose(entrant.method, parts, shape))
    rivals = rivals_of(entrants[0].method, parts)

    # Measure.
    contenders = [[draft.contender for draft in drafts] for drafts in proposed]
    scores = scorer.score(contenders, [as_scored(request, rival) for rival in rivals])
    _review(request, list(chain.from_iterable(proposed)), scores, reading.texts)

    # Check and write.
    to_write = []
    for entrant, drafts in zip(entrants, proposed, strict=True):
        own = entrant.method.request
        method_notes = [*drafts[0].method_notes, *(note for rival in rivals for note in rival.method_notes)]
        notes = (*method_notes, *_notes_on_options(own, parts), *reading.notes, *entrant.notes)
        examples = example_words(own, samples)
        base_cuts = [example_cuts(own.base, examples)] if own.base else []
        record = made_from.model_copy(update={"name": own.name, "recipe": own.recipe})
        run = Run(own, record, parts, scores, notes, entrant.lacking, samples, examples, base_cuts)
        to_write += [(run, draft) for draft in drafts]
    outcome = write_all(to_write)
    split_notes = write_split(parts, request.split_folder) if request.split_folder else []
    return replace(outcome, notes=(*outcome.notes, *split_notes))


def check_request(request: Request) -> None:
    """Refuse at once what can be refused before the corpus is read or the base is loaded."""
    _check_options(request)
    if request.base:
        return
    for own in requests_by_recipe(request):
        if request.sweep_up_to or request.is_study:  # The corpus has yet to say which smaller sizes are tried.
            own = own.at_sizes([request.sweep_up_to or max(own.sizes)])
        entrant_as_asked(own, is_study=request.is_study)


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


def _review(request: Request, drafts: Sequence[Draft], scores: Scores, texts: Sequence[Text]) -> None:
    """Give each trained draft its words to check, and what changed against an earlier tokenizer."""
    is_asked_for = request.words_to_check or request.earlier
    counts = count_corpus_words(unit for text in texts for unit in text.units()) if is_asked_for else Counter()
    for draft, measured in zip(drafts, scores.measured, strict=True):
        if isinstance(draft, TrainedDraft):
            draft.review = with_words_and_changes(
                draft.review, request, draft.tokenizer, measured.held_out_cuts, counts
            )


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
