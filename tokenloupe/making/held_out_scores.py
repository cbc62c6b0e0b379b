"""Score new tokenizers on text that they never saw, beside baselines that are counted meanwhile."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

from ..comparing.compare import summarise
from ..comparing.comparison import Comparison
from ..comparing.counting import Plan, Tally, plan_comparison, tally_plan
from ..comparing.request import DEFAULT_CONTEXT
from ..corpora.corpus import Corpus
from ..errors import TokenloupeError, WorkerError
from ..tokenizer.handle import Tokenizer, told_apart, unload
from ..workers import Executor
from .recipe import Recipe

BaselineLoader = Callable[[Callable[[str], None]], Iterable[Tokenizer]]
"""Gives tokenizers one by one. It tells the function that it is given of any that it cannot load."""

_Counted = tuple[Tokenizer, dict[str, Tally]]
"""A tokenizer, and its tally of each language."""


class Scoring:
    """Hands the baselines to the executor at once, since they need not wait for the new tokenizers."""

    def __init__(
        self,
        text: Corpus,
        executor: Executor,
        baselines: Sequence[Tokenizer],
        load_more: BaselineLoader | None = None,
        *,
        forgiving: bool = False,
    ) -> None:
        """With `forgiving`, a baseline that fails is left out with a note, and the new tokenizers are still scored."""
        self._plan = plan_comparison(text, None, None, {})
        self._forgiving = forgiving
        work = partial(_count_baselines, self._plan, baselines, load_more, forgiving)
        self._pending = executor.submit(work, what="Counting the baselines", seconds=None)

    def compare(
        self, tokenizers: Sequence[Tokenizer], learned: Sequence[Mapping[str, float]], *, baselines_first: bool = False
    ) -> Comparison:
        """The new `tokenizers` keep their names, and a baseline that has one of those is renamed.

        `learned` has, for each new one, the share of each language's text that it learned from, where there is any.
        """
        counts = [_count(self._plan, tokenizer) for tokenizer in tokenizers]
        for tallies, shares in zip(counts, learned, strict=True):
            tallies |= {code: replace(tallies[code], trained_on_share=share) for code, share in shares.items()}
        baselines, _ = self._baselines
        named = told_apart([*tokenizers, *(baseline for baseline, _ in baselines)])
        counts += [tallies for _, tallies in baselines]
        by_name: dict[str, _Counted] = {}
        for tokenizer, tallies in zip(named, counts, strict=True):
            by_name.setdefault(tokenizer.name, (tokenizer, tallies))
        counted = list(by_name.values())
        if baselines_first:
            counted = counted[len(tokenizers) :] + counted[: len(tokenizers)]
        by_tokenizer = {tokenizer.name: tallies for tokenizer, tallies in counted}
        return summarise(self._plan, [tokenizer for tokenizer, _ in counted], by_tokenizer, None, DEFAULT_CONTEXT)

    @property
    def baseline_notes(self) -> tuple[str, ...]:
        _, notes = self._baselines
        return tuple(notes)

    @cached_property
    def _baselines(self) -> tuple[list[_Counted], list[str]]:
        try:
            return self._pending.result()
        except WorkerError as error:
            if not self._forgiving:
                raise
            return [], [f"Measuring without baselines. {error}"]


def total_tokens(tokenizer: Tokenizer, text: Corpus) -> int:
    tallies = _count(plan_comparison(text, None, None, {}), tokenizer)
    return sum(int(tally.tokens.sum()) for tally in tallies.values())


def why_no_score(recipe: Recipe) -> str:
    reason = "Nothing was held out"
    if recipe.holdout:
        reason = "The corpus has too few distinct documents to hold any out"
    return f"{reason}, so there is no score: one on the training text would flatter the tokenizer."


def _count_baselines(
    plan: Plan, baselines: Iterable[Tokenizer], load_more: BaselineLoader | None, forgiving: bool
) -> tuple[list[_Counted], list[str]]:
    notes: list[str] = []
    if load_more:
        baselines = chain(baselines, load_more(notes.append))
    counts = []
    for baseline in baselines:
        try:
            counts.append((baseline, _count(plan, baseline)))
        except (TokenloupeError, OSError) as error:
            if not forgiving:
                raise
            notes.append(f"Measuring without {baseline.label}. {error}")
    return counts, notes


def _count(plan: Plan, tokenizer: Tokenizer) -> dict[str, Tally]:
    tallies = tally_plan(tokenizer, plan)
    unload(tokenizer)  # Only one is in memory at a time.
    return tallies
