"""Compare tokenizers across the languages of a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ..corpora.corpus import Corpus
from ..corpora.udhr import bundled_corpus
from ..errors import TokenizerError, WorkerError
from ..tokenizer.handle import Tokenizer, distinct, told_apart
from .comparison import Comparison
from .counting import Counting, Progress, Tallies, batches_of
from .plan import Plan
from .request import CompareRequest
from .summary import DEFAULT_CONTEXT, summarise


def compare(
    tokenizers: Sequence[Tokenizer],
    corpus: Corpus | None = None,
    *,
    languages: Sequence[str] | None = None,
    reference: str | None = None,
    baseline: Tokenizer | None = None,
    context: int = DEFAULT_CONTEXT,
    detailed: bool = False,
) -> Comparison:
    """Measure each tokenizer on each language of `corpus`, by default the bundled text.

    `languages` and `reference` take codes or names; `["all"]` is every language. `baseline` is the tokenizer
    that savings are against. `detailed` adds the measures that are slow to count, such as `whole_words`.
    Different tokenizers of one name are told apart, in the order given, as `name`, `name (2)` and so on.
    """
    named = told_apart([*tokenizers, baseline] if baseline else tokenizers)
    baselines = [named[-1].name] if baseline else []
    request = CompareRequest(
        distinct(named), corpus or bundled_corpus(), languages, reference, baselines, context, detailed
    )
    return run_comparison(request, Counting())


def run_comparison(request: CompareRequest, counting: Counting) -> Comparison:
    plan = counting.plan(request)
    done: dict[str, Tallies] = {}
    for tokenizer in request.tokenizers:
        try:
            done[tokenizer.name] = _count(tokenizer, request, plan, counting, done)
        except (TokenizerError, WorkerError) as error:
            counting.leave_out(tokenizer, error)
    return _summary(request, plan, done)


def _count(
    tokenizer: Tokenizer, request: CompareRequest, plan: Plan, counting: Counting, done: Mapping[str, Tallies]
) -> Tallies:
    tallies = counting.known(tokenizer, plan, request.detailed)
    missing = [code for code in plan.profiles if code not in tallies]
    missing.sort(key=plan.is_reference, reverse=True)  # A draft needs the reference.
    draft = partial(_draft, request, plan, done, tokenizer, tallies)
    for batch in batches_of(tokenizer, plan, missing, request.detailed, counting.batch_characters):
        share = (len(done) + len(tallies) / len(plan.profiles)) / len(request.tokenizers)
        counting.report(Progress(tokenizer, share, len(done), draft))
        tallies.update(counting.count(batch, plan))
    return tallies


def _summary(request: CompareRequest, plan: Plan, tallies: Mapping[str, Tallies]) -> Comparison:
    counted = [tokenizer for tokenizer in request.tokenizers if tokenizer.name in tallies]
    baselines = [name for name in request.baselines if name in tallies]
    baseline = baselines[0] if baselines else None
    return summarise(plan, counted, tallies, baseline, request.context)


def _draft(
    request: CompareRequest, plan: Plan, done: Mapping[str, Tallies], current: Tokenizer, so_far: Tallies
) -> Comparison | None:
    if done:
        return _summary(request, plan, done)
    languages = tuple(language for language in plan.languages if language.code in so_far)
    lacks_reference = plan.reference is not None and plan.reference.code not in so_far
    if not languages or lacks_reference:
        return None
    profiles = {code: plan.profiles[code] for code in so_far}
    return _summary(request, replace(plan, languages=languages, profiles=profiles), {current.name: so_far})
