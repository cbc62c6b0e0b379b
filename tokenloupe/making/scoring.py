"""Measure a method's candidates: on held-out text, beside plain BPE, across languages and against gold words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import pre_tokenizers

from ..comparing.comparison import Comparison
from ..corpora.corpus import Corpus, batches
from ..output.blocks import Cell, Table
from ..progress import report
from ..tokenizer.handle import Tokenizer, from_definition, unload
from ..workers import Executor
from .fairness import Fairness, aligned_corpus, fairness_evidence, fairness_text, measure_fairness
from .gold_scores import FEWEST_FOR_A_HEADLINE, gold_evidence, gold_to_score_on
from .held_out_scores import Scoring, total_tokens
from .made import Evidence
from .methods.bpe import Learned, build, learn_plainly
from .methods.table import method_of
from .partition import Partition, learned_shares, partition
from .recipe import MODEL_SPLITS, Recipe
from .size_advice import F1, FAIRNESS, GoalScore, SizeTrial, size_trial
from .training_request import Candidate, TrainingRequest
from .words import count_words

# MERGED How often each learned token occurs in the training text.


_CHARACTERS_AT_ONCE = 5_000_000


def learned_token_occurrences(recipe: Recipe, candidates: Sequence[Candidate], parts: Partition) -> list[list[int]]:
    """For each candidate, a count for each of its learned tokens."""
    counters = [candidate.occurrences for candidate in candidates if candidate.occurrences is not None]
    if len(counters) < len(candidates):
        counters = _count_by_cutting(recipe, candidates, parts)
    occurrences = []
    for candidate, counter in zip(candidates, counters, strict=True):
        occurrences.append([counter[token] for token in candidate.learned_tokens])
    return occurrences


def _count_by_cutting(recipe: Recipe, candidates: Sequence[Candidate], parts: Partition) -> list[Counter[str]]:
    """Only the distinct words of each batch are cut."""
    backends = [_for_single_words(recipe, candidate) for candidate in candidates]
    totals = [np.zeros(backend.get_vocab_size(), np.int64) for backend in backends]
    for documents in batches(parts.training_documents(), _CHARACTERS_AT_ONCE):
        words = count_words(recipe, documents)
        report("Counting rare tokens")
        for backend, total in zip(backends, totals, strict=True):
            total += _uses_by_id(backend, words)
    counters = []
    for backend, total in zip(backends, totals, strict=True):
        counters.append(Counter({token: int(total[id_]) for token, id_ in backend.get_vocab().items()}))
    return counters


def _for_single_words(recipe: Recipe, candidate: Candidate) -> tokenizers.Tokenizer:
    whole = tokenizers.Tokenizer.from_str(candidate.definition.json)
    backend = tokenizers.Tokenizer(whole.model)
    if recipe.style == "byte_level":
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    return backend


def _uses_by_id(backend: tokenizers.Tokenizer, words: Counter[str]) -> NDArray[np.int64]:
    ids = [encoding.ids for encoding in backend.encode_batch_fast(list(words))]
    counts = np.repeat(list(words.values()), np.fromiter(map(len, ids), np.int64))
    uses = np.bincount(np.fromiter(chain.from_iterable(ids), np.int64), counts, backend.get_vocab_size())
    return uses.astype(np.int64)


# MERGED Plain BPE of the same size, learned from the same text, and what a result costs beside it.


_PLAIN = {"method": "bpe", "digraphs": (), "single_digits": False, "temperature": None, "shares": {}}
_NEGLIGIBLE = 0.005


def plain_recipe(recipe: Recipe) -> Recipe:
    """`recipe` without the choices that have a price. It is `recipe` itself if that is plain BPE."""
    plain = recipe.with_options(_PLAIN)
    if recipe.split in MODEL_SPLITS:
        return plain.with_options({"split": "words"})
    return plain


class PlainRival:
    """The executor learns it while the method learns."""

    def __init__(self, recipe: Recipe, parts: Partition, executor: Executor) -> None:
        self._recipe = plain_recipe(recipe)
        self._pending = executor.submit(partial(_learn, self._recipe, parts), what="Plain BPE", seconds=None)

    def at_sizes(self, sizes: list[int]) -> list[Tokenizer]:
        learned = self._pending.result()
        tokenizers = []
        for size in sizes:
            built = build(self._recipe, learned, size)
            tokenizer = from_definition(f"plain-bpe-{size}", built.definition, "tokenizer.json")
            tokenizers.append(replace(tokenizer, label=f"Plain BPE, {built.size:,}"))
        return tokenizers


def _learn(recipe: Recipe, parts: Partition) -> Learned:
    return learn_plainly(recipe, parts, max(recipe.vocab_sizes))


def price_evidence(tokens: Mapping[str, int], plain_tokens: Mapping[str, int], measured_on: str) -> Evidence:
    """The counts are by language name."""
    changes = {language: tokens[language] / max(plain_tokens[language], 1) - 1 for language in tokens}
    value = []
    rows: list[list[Cell]] = []
    for language, change in changes.items():
        own = tokens[language]
        plain = plain_tokens[language]
        value.append({"language": language, "tokens": own, "plain_tokens": plain, "change": change})
        rows.append([language, _in_words(change), own, plain])
    table = Table(["Language", "Costs", "Tokens", "With plain BPE"], rows, [f"Measured on {measured_on}."])
    return Evidence("price", value, "Beside plain BPE", table, _price_sentence(changes))


def _price_sentence(changes: Mapping[str, float]) -> str:
    """Names the language that gains most and the one that loses most."""
    ranked = sorted(changes, key=changes.__getitem__)
    best = ranked[0]
    worst = ranked[-1]
    sentence = f"Beside plain BPE of the same size, {best} costs {_in_words(changes[best])}"
    if worst == best:
        return f"{sentence}."
    return f"{sentence}, {worst} {_in_words(changes[worst])}."


def _in_words(change: float) -> str:
    if abs(change) < _NEGLIGIBLE:
        return "about the same"
    if change < 0:
        return f"{-change:.0%} less"
    return f"{change:.0%} more"


# MERGED Measure a method's candidates: on held-out text, beside plain BPE, across languages and against gold words.


@dataclass(frozen=True)
class Assessed:
    candidate: Candidate
    tokenizer: Tokenizer
    trial: SizeTrial
    fairness: Fairness | None
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Assessment:
    sizes: list[Assessed]
    comparison: Comparison | None
    baselines: tuple[str, ...]
    """The names in `comparison` that are neither new nor plain BPE."""
    baseline_notes: tuple[str, ...]


class Assessor:
    """Made before the learning, so that a faulty guide is refused early and the executor has work meanwhile."""

    def __init__(self, request: TrainingRequest, parts: Partition, executor: Executor) -> None:
        recipe = request.recipe
        self._request = request
        self._recipe = recipe
        self._parts = parts
        aligned_test = _aligned_test(request, parts)
        self._fairness_text = fairness_text(request, parts, aligned_test)
        self._gold = gold_to_score_on(request.gold, recipe) if request.gold else None
        test = aligned_test or parts.test
        self._learned = learned_shares(test.readers, parts.training_documents()) if test and parts.tests else {}
        self._guided = {}
        if test and parts.tests and request.parallel and recipe.method == "fair" and not recipe.temperature:
            guide_lines = chain.from_iterable(read() for read in request.parallel.readers.values())
            self._guided = learned_shares(test.readers, guide_lines)
        if self._learned and aligned_test and self._fairness_text:
            description = f"{self._fairness_text.description}, part of which it learned from"
            self._fairness_text = replace(self._fairness_text, description=description)

        self._rival = None
        can_compare = test or self._fairness_text or self._gold
        if can_compare and plain_recipe(recipe) != recipe:
            self._rival = PlainRival(recipe, parts, executor)
        self._scoring = None
        if test:
            self._scoring = Scoring(test, executor, request.baselines, request.load_baselines, forgiving=True)

    def assess(self, candidates: Sequence[Candidate], tokenizers: Sequence[Tokenizer]) -> Assessment:
        occurrences = learned_token_occurrences(self._recipe, candidates, self._parts)
        rivals = []
        if self._rival:
            rivals = self._rival.at_sizes([candidate.reached_size for candidate in candidates])
        report("Scoring on held-out text")
        learned = [self._learned | self._guided] * len(tokenizers) + [self._learned] * len(rivals)
        comparison = self._scoring.compare([*tokenizers, *rivals], learned) if self._scoring else None

        needs_rehearsal = self._parts.tests and len(candidates) > 1 and not self._goal_score(candidates[0], None)
        rehearsed = self._rehearse() if needs_rehearsal else []
        sizes = []
        for number, (candidate, tokenizer) in enumerate(zip(candidates, tokenizers, strict=True)):
            fairness, evidence = self._measure(candidate, tokenizer, rivals[number] if rivals else None, comparison)
            held_out_tokens, held_out_fairness = None, None
            if rehearsed:
                held_out_tokens, held_out_fairness = rehearsed[number]
            elif comparison and not self._parts.tests:
                held_out_tokens = sum(row.tokens for row in comparison.of_tokenizer(tokenizer.name))
                held_out_fairness = fairness
            trial = size_trial(candidate.reached_size, held_out_tokens, occurrences[number])
            trial = replace(trial, score=self._goal_score(candidate, held_out_fairness))
            sizes.append(Assessed(candidate, tokenizer, trial, fairness, (*evidence, *candidate.evidence)))
        if self._scoring is None or comparison is None:
            return Assessment(sizes, None, (), ())
        own_names = {tokenizer.name for tokenizer in [*tokenizers, *rivals]}
        baselines = tuple(name for name in comparison.labels if name not in own_names)
        return Assessment(sizes, comparison, baselines, self._scoring.baseline_notes)

    def _rehearse(self) -> list[tuple[int, Fairness | None]]:
        """Each size's tokens and fairness on held-out text, since the user's test must have no say in the choice.

        It takes a training of its own, so that the written tokenizers still learn from all of the corpus.
        """
        if not self._recipe.holdout:
            return []
        parts = partition(self._parts.texts, self._parts.tests, self._recipe, for_choosing=True)
        if parts.test is None:
            return []
        text = fairness_text(self._request, parts, None) if self._recipe.method == "fair" else None
        figures = []
        for candidate in method_of(self._recipe)(self._request).propose(parts):
            tokenizer = from_definition("rehearsal", candidate.definition, "tokenizer.json")
            fairness = measure_fairness(tokenizer, text) if text else None
            figures.append((total_tokens(tokenizer, parts.test), fairness))
        return figures

    def _goal_score(self, candidate: Candidate, fairness: Fairness | None) -> GoalScore | None:
        morphemes = candidate.cross_validated
        if morphemes and morphemes.f1 is not None and morphemes.words_scored >= FEWEST_FOR_A_HEADLINE:
            return GoalScore(F1, morphemes.f1, morphemes.f1_interval)
        if fairness and self._recipe.method == "fair":
            return GoalScore(FAIRNESS, fairness.dearest_over_cheapest, fairness.dearest_over_cheapest_interval)
        return None

    def _measure(
        self, candidate: Candidate, tokenizer: Tokenizer, plain: Tokenizer | None, comparison: Comparison | None
    ) -> tuple[Fairness | None, list[Evidence]]:
        evidence = []
        if self._gold:
            evidence.append(gold_evidence(tokenizer, candidate.cross_validated, plain, self._gold))
        fairness = self._fairness_of(tokenizer)
        plain_fairness = self._fairness_of(plain)
        if fairness:
            evidence.append(fairness_evidence(tokenizer.label, fairness, plain_fairness))
        if plain and comparison:
            tokens = _tokens_by_language(comparison, tokenizer)
            measured_on = "a test text that both partly learned from" if self._learned else "held-out text"
            evidence.append(price_evidence(tokens, _tokens_by_language(comparison, plain), measured_on))
        elif fairness and plain_fairness:
            evidence.append(price_evidence(_costs(fairness), _costs(plain_fairness), fairness.measured_on))
        return fairness, evidence

    def _fairness_of(self, tokenizer: Tokenizer | None) -> Fairness | None:
        if tokenizer is None or self._fairness_text is None:
            return None
        fairness = measure_fairness(tokenizer, self._fairness_text)
        unload(tokenizer)
        return fairness


def _aligned_test(request: TrainingRequest, parts: Partition) -> Corpus | None:
    """The user's test files as one aligned corpus, if all of them line up."""
    if parts.test is None or request.recipe.documents != "line":
        return None
    recipe = request.recipe.with_options({"shares": {}})
    corpus = aligned_corpus(parts.test.name, parts.tests, recipe, request.inputs.test_choices.aligned)
    if corpus and len(corpus.languages) == len(parts.test.languages):
        return corpus
    return None


def _tokens_by_language(comparison: Comparison, tokenizer: Tokenizer) -> dict[str, int]:
    names = _distinct_names({language.code: language.name for language in comparison.languages})
    return {names[row.language]: row.tokens for row in comparison.of_tokenizer(tokenizer.name)}


def _costs(fairness: Fairness) -> dict[str, int]:
    names = _distinct_names({cost.language: cost.name for cost in fairness.languages})
    return {names[cost.language]: cost.tokens for cost in fairness.languages}


def _distinct_names(names: dict[str, str]) -> dict[str, str]:
    """By code. One language in two scripts may have one name."""
    if len(set(names.values())) == len(names):
        return names
    return {code: f"{name} ({code})" for code, name in names.items()}
