"""Measure new tokenizers on text that they never saw.

Every one is counted on the held-out text and the user's tests, beside the baselines. A trained one also gets bits per
character, is set beside plain BPE of its size, and is measured across languages and against gold words where there are
any. An adapted one has its base as the baseline, and English among its texts. A further measure is one more `Evidence`
from `_Aims.evidence`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import tokenizers
from tokenizers import pre_tokenizers

from ..comparing.compare import summarise
from ..comparing.comparison import DEFAULT_CONTEXT, Comparison
from ..comparing.counting import Plan, Tally, plan_comparison, tally_plan
from ..corpora.corpus import Corpus, Units, batches, bundled_corpus
from ..errors import TokenloupeError, WorkerError
from ..linguistics.morphemes import MorphemeScore, score_morphemes
from ..output.blocks import Cell, Table
from ..progress import report
from ..text.languages import find_language
from ..tokenizer.handle import Tokenizer, from_definition, told_apart, unload
from ..tokenizer.narrowing import narrowed
from ..tokenizer.training_record import HeldOutCut
from ..workers import Executor
from .advice import F1, FAIRNESS, GoalScore, SizeTrial
from .bits import Bits, BitsTable, Exam, bits_evidence, bits_table, measure_bits, neural_evidence, set_exam
from .fairness import Fairness, aligned_corpus, fairness_evidence, fairness_text, measure_fairness
from .gold_scores import FEWEST_FOR_A_HEADLINE, gold_evidence, gold_to_score_on, held_out_cuts
from .lineup import errors_naming, method_title
from .methods.base import Method
from .methods.bpe import build, learn_plainly
from .methods.table import METHODS
from .neural_judge import judge_neurally
from .overlap import learned_shares
from .partition import Partition, partition
from .recipe import MODEL_SPLITS, Recipe
from .request import BaselineLoader, Candidate, Evidence, Request
from .words import count_words

_PLAIN = {"method": "bpe", "digraphs": (), "single_digits": False, "temperature": None, "shares": {}}
_NEGLIGIBLE_CHANGE = 0.005
_MOST_CHARACTERS_TO_NARROW_FOR = 4_000_000
_CHARACTERS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class _Counted:
    """A tokenizer, with its tally and any bits on each text."""

    tokenizer: Tokenizer
    tallies: dict[str, Tally]
    bits: dict[str, Bits]


@dataclass(frozen=True)
class Contender:
    """A new tokenizer under the name that it has among the scores, with what its method already knows of it."""

    tokenizer: Tokenizer
    trial: SizeTrial
    cross_validated: MorphemeScore | None = None


@dataclass(frozen=True)
class Measured:
    """What scoring found out about one contender."""

    trial: SizeTrial
    fairness: Fairness | None
    evidence: Sequence[Evidence]
    held_out_cuts: frozenset[HeldOutCut]


@dataclass(frozen=True)
class Scores:
    measured: Sequence[Measured]
    comparison: Comparison | None
    baselines: tuple[str, ...]
    """The names in `comparison` that are neither a contender's nor a rival's."""
    baseline_notes: tuple[str, ...]
    bits: BitsTable | None
    sizes: Mapping[str, int]
    """The size of each vocabulary in `comparison`, by its name."""
    neural: BitsTable | None = None

    def bits_evidence(self, name: str) -> list[Evidence]:
        labels = self.comparison.labels if self.comparison else {}
        evidence = bits_evidence(self.bits, name, labels, self.baselines)
        return [*evidence, neural_evidence(self.neural, name, labels)] if self.neural else evidence


class Scorer:
    """It is made before the learning, so that a faulty guide is refused early and the executor has work meanwhile.

    It has a method for each recipe of the run. They share one text to be measured on, and one count of the baselines.
    """

    def __init__(self, methods: Sequence[Method], parts: Partition, executor: Executor) -> None:
        request = self._request = methods[0].request
        self._parts = parts
        aligned_test = None if request.base else _aligned_test(request, parts)
        text = with_english(parts.measured) if request.base else aligned_test or parts.measured

        # What the partition held out is unseen by construction. Any other text may overlap the training text.
        self._held_out_codes = parts.held_out_codes
        others = {code: read for code, read in text.readers.items() if code not in self._held_out_codes} if text else {}
        self._learned = learned_shares(others, parts.training_documents())
        self._aims = []
        for method in methods:
            with errors_naming(method.recipe, is_study=len(methods) > 1):
                self._aims.append(_Aims(method, parts, aligned_test, others, self._learned))

        # A study sets its methods beside each other, so it trains no plain BPE that it was not asked for.
        self._plain = None
        [aims, *further] = self._aims
        if not request.base and not further and (text or aims.fairness_text or aims.gold) and not aims.is_plain:
            learn = partial(learn_plainly, plain_recipe(request.recipe), parts, max(request.sizes))
            self._plain = executor.submit(learn, what="Plain BPE", seconds=None)
        self._plan = plan_comparison(text, None, None, {}) if text else None
        self._exam = None
        if text and not request.base:
            self._exam = replace(_exam_on(text, parts, request.recipe), learned_texts=set(self._learned))
        self._overall_codes = self._held_out_codes or (set(text.readers) if text and not parts.domains else set())
        if self._plan:
            baselines = [request.base] if request.base else request.baselines
            load_more = request.load_baselines
            count = partial(_count_baselines, self._plan, self._exam, baselines, load_more, not request.base)
            self._baselines = executor.submit(count, what="Counting the baselines", seconds=None)

    def score(self, by_method: Sequence[Sequence[Contender]], rivals: Sequence[Tokenizer]) -> Scores:
        """`by_method` has each method's contenders. `rivals` are other methods' tokenizers, which are only counted."""
        entered = [(aims, contender) for aims, own in zip(self._aims, by_method, strict=True) for contender in own]
        plain = self._plain_at([contender.trial.size for _, contender in entered])
        report("Scoring on held-out text")
        own = [(contender.tokenizer, aims.learned) for aims, contender in entered]
        scores = self._compare(own, [*rivals, *plain])
        comparison = scores.comparison
        if self._exam and self._request.judge == "neural":
            neural = judge_neurally([tokenizer for tokenizer, _ in own], self._exam, self._overall_codes)
            scores = replace(scores, neural=neural)
        bits = scores.neural or scores.bits

        is_choice_open = len(self._aims) > 1 or (len(entered) > 1 and not self._aims[0].goal_score(entered[0][1], None))
        rehearsed = self._rehearsed() if self._parts.tests and is_choice_open else []
        measured = []
        for number, (aims, contender) in enumerate(entered):
            on_gold = contender.cross_validated
            if aims.gold and not on_gold:
                on_gold = score_morphemes(contender.tokenizer, aims.gold)
            beside = plain[number] if plain else _plain_among(entered, aims, contender)
            fairness, evidence = aims.evidence(contender, on_gold, beside, comparison)
            if not self._request.base:
                evidence += scores.bits_evidence(contender.tokenizer.name)
            tokens, unseen_bits, unseen_fairness = rehearsed[number] if rehearsed else (None, None, None)
            if comparison and self._held_out_codes:
                rows = comparison.of_tokenizer(contender.tokenizer.name)
                tokens = sum(row.tokens for row in rows if row.language in self._held_out_codes)
                unseen_bits = bits.overall[contender.tokenizer.name] if bits else None
                unseen_fairness = fairness
            score = aims.goal_score(contender, unseen_fairness)
            trial = replace(contender.trial, held_out_tokens=tokens, bits=unseen_bits, score=score)
            if len(self._aims) > 1:
                trial = replace(trial, method=method_title(aims.method.recipe))
            cuts = held_out_cuts(on_gold, aims.gold) if on_gold and aims.gold else frozenset()
            measured.append(Measured(trial, fairness, evidence, cuts))
        return replace(scores, measured=measured)

    def _plain_at(self, sizes: Sequence[int]) -> list[Tokenizer]:
        if self._plain is None:
            return []
        learned = self._plain.result()
        plain = []
        for size in sizes:
            built = build(plain_recipe(self._request.recipe), learned, size)
            tokenizer = from_definition(f"plain-bpe-{size}", built.definition, "tokenizer.json")
            plain.append(replace(tokenizer, label=f"Plain BPE, {built.size:,}"))
        return plain

    def _compare(self, own: Sequence[tuple[Tokenizer, Mapping[str, float]]], rivals: Sequence[Tokenizer]) -> Scores:
        """Each of `own` has the shares that it learned from. A baseline with a new tokenizer's name is renamed."""
        if self._plan is None:
            return Scores((), None, (), (), None, {})
        count = partial(_count, self._plan, self._exam)
        new = [count(tokenizer, learned) for tokenizer, learned in own]
        new += [count(tokenizer, self._learned) for tokenizer in rivals]
        try:
            baselines, notes = self._baselines.result()
        except WorkerError as error:
            if self._request.base:
                raise
            baselines, notes = [], [f"Measuring without baselines. {error}"]

        by_name: dict[str, _Counted] = {}
        named = told_apart([counted.tokenizer for counted in new + baselines])
        for tokenizer, counted in zip(named, new + baselines, strict=True):
            by_name.setdefault(tokenizer.name, replace(counted, tokenizer=tokenizer))
        order = list(by_name)
        if self._request.base:
            # The base leads and the methods keep their order, so the scores read the same whichever is written.
            place = {method.label: index for index, method in enumerate(METHODS.values())}
            order = order[len(new) :] + sorted(order[: len(new)], key=lambda name: place.get(name, 0))
        listed = [by_name[name].tokenizer for name in order]
        tallies = {name: by_name[name].tallies for name in order}
        marks = {name: by_name[name].bits for name in order}
        bits = bits_table(self._exam, marks, self._overall_codes) if self._exam else None
        comparison = summarise(self._plan, listed, tallies, None, DEFAULT_CONTEXT)
        sizes = {name: tally.vocabulary_size for name in order for tally in tallies[name].values()}
        return Scores((), comparison, tuple(list(by_name)[len(new) :]), tuple(notes), bits, sizes)

    def _rehearsed(self) -> list[tuple[int, Bits | None, Fairness | None]]:
        """Each contender's tokens, bits and fairness on held-out text, since a test must have no say in the choice.

        With a test that has no name, the written tokenizers learn from all of the corpus. So this is a run of its own.
        """
        recipe = self._request.recipe
        if not recipe.holdout:
            return []
        parts = partition(self._parts.texts, self._parts.tests, recipe, for_choosing=True)
        if parts.test is None:
            return []
        plan = plan_comparison(parts.test, None, None, {})
        exam = None if self._request.base else _exam_on(parts.test, parts, recipe)
        counts: dict[str, _Counted] = {}
        fairness = {}
        for method in (aims.method for aims in self._aims):
            text = fairness_text(method.request, parts, None) if method.recipe.method == "fair" else None
            for candidate in method.propose(parts):
                name = f"rehearsal-{len(counts)}"
                tokenizer = from_definition(name, candidate.definition, "tokenizer.json")
                fairness[name] = measure_fairness(tokenizer, text) if text else None
                counts[name] = _count(plan, exam, tokenizer, {})
        bits: Mapping[str, Bits] = {}
        if exam and self._request.judge == "neural":
            bits = judge_neurally([counted.tokenizer for counted in counts.values()], exam, exam.texts).overall
        elif exam:
            bits = bits_table(exam, {name: counted.bits for name, counted in counts.items()}, exam.texts).overall
        return [
            (sum(int(tally.tokens.sum()) for tally in counted.tallies.values()), bits.get(name), fairness[name])
            for name, counted in counts.items()
        ]


class _Aims:
    """What one method's tokenizers are measured against beyond their tokens: gold words, and the other languages."""

    def __init__(
        self,
        method: Method,
        parts: Partition,
        aligned_test: Corpus | None,
        tests: Mapping[str, Units],
        learned: Mapping[str, float],
    ) -> None:
        """`learned` has the share of each of `tests` that is in the training text."""
        request = method.request
        recipe = method.recipe
        self.method = method
        self.is_plain = plain_recipe(recipe) == recipe and not request.corrections
        self.gold = gold_to_score_on(request.gold, recipe, request.corrections)
        self.fairness_text = None if request.base else fairness_text(request, parts, aligned_test)
        if learned and aligned_test and self.fairness_text:
            description = f"{self.fairness_text.description}, part of which it learned from"
            self.fairness_text = replace(self.fairness_text, description=description)
        self._measured_on = "held-out text and the tests" if parts.domains else "held-out text"
        if learned:
            self._measured_on = "a test text that both partly learned from"
        self.learned = dict(learned)
        if request.parallel and recipe.method == "fair" and not recipe.temperature:
            guide_lines = chain.from_iterable(read() for read in request.parallel.readers.values())
            self.learned |= learned_shares(tests, guide_lines)

    def goal_score(self, contender: Contender, fairness: Fairness | None) -> GoalScore | None:
        morphemes = contender.cross_validated
        if morphemes and morphemes.f1 is not None and morphemes.words_scored >= FEWEST_FOR_A_HEADLINE:
            return GoalScore(F1, morphemes.f1, morphemes.f1_interval)
        if fairness and self.method.recipe.method == "fair":
            return GoalScore(FAIRNESS, fairness.dearest_over_cheapest, fairness.dearest_over_cheapest_interval)
        return None

    def evidence(
        self,
        contender: Contender,
        on_gold: MorphemeScore | None,
        plain: Tokenizer | None,
        comparison: Comparison | None,
    ) -> tuple[Fairness | None, list[Evidence]]:
        tokenizer = contender.tokenizer
        evidence = []
        if self.gold and on_gold:
            is_folded = contender.cross_validated is not None
            evidence.append(gold_evidence(tokenizer, on_gold, plain, self.gold, cross_validated=is_folded))
        fairness = self._fairness_of(tokenizer)
        plain_fairness = self._fairness_of(plain)
        if fairness:
            evidence.append(fairness_evidence(tokenizer.label, fairness, plain_fairness))
        if plain and comparison:
            tokens = _tokens_by_language(comparison, tokenizer)
            evidence.append(price_evidence(tokens, _tokens_by_language(comparison, plain), self._measured_on))
        elif fairness and plain_fairness:
            evidence.append(price_evidence(_costs(fairness), _costs(plain_fairness), fairness.measured_on))
        return fairness, evidence

    def _fairness_of(self, tokenizer: Tokenizer | None) -> Fairness | None:
        if tokenizer is None or self.fairness_text is None:
            return None
        fairness = measure_fairness(tokenizer, self.fairness_text)
        unload(tokenizer)
        return fairness


def _plain_among(entered: Sequence[tuple[_Aims, Contender]], aims: _Aims, contender: Contender) -> Tokenizer | None:
    """A study's own plain BPE of the same size, for a method that is not that."""
    plain = (other for its, other in entered if its.is_plain and other.trial.size == contender.trial.size)
    return None if aims.is_plain else next((other.tokenizer for other in plain), None)


def plain_recipe(recipe: Recipe) -> Recipe:
    """`recipe` without the choices that have a price. It equals `recipe` if that is plain BPE."""
    plain = recipe.with_options(_PLAIN)
    if recipe.split in MODEL_SPLITS:
        return plain.with_options({"split": "words"})
    return plain


def price_evidence(tokens: Mapping[str, int], plain_tokens: Mapping[str, int], measured_on: str) -> Evidence:
    """What each language costs beside plain BPE. The finding names those that gain most and lose most."""
    changes = {language: tokens[language] / max(plain_tokens[language], 1) - 1 for language in tokens}
    value = []
    rows: list[list[Cell]] = []
    for language, change in changes.items():
        own = tokens[language]
        plain = plain_tokens[language]
        value.append({"language": language, "tokens": own, "plain_tokens": plain, "change": change})
        rows.append([language, _in_words(change), own, plain])
    table = Table(["Language", "Costs", "Tokens", "With plain BPE"], rows, [f"Measured on {measured_on}."])
    best, *others = sorted(changes, key=changes.__getitem__)
    finding = f"Beside plain BPE of the same size, {best} costs {_in_words(changes[best])}"
    if others:
        finding += f", {others[-1]} {_in_words(changes[others[-1]])}"
    return Evidence("price", value, "Beside plain BPE", table, f"{finding}.")


def learned_token_occurrences(recipe: Recipe, candidates: Sequence[Candidate], parts: Partition) -> list[list[int]]:
    """For each candidate, how often each of its learned tokens occurs in the training text."""
    counters = [candidate.occurrences for candidate in candidates if candidate.occurrences is not None]
    if len(counters) < len(candidates):
        counters = _count_by_cutting(recipe, candidates, parts)
    return [
        [counter[token] for token in candidate.learned_tokens]
        for candidate, counter in zip(candidates, counters, strict=True)
    ]


def _count_by_cutting(recipe: Recipe, candidates: Sequence[Candidate], parts: Partition) -> list[Counter[str]]:
    """Only the distinct words of each batch are cut, by the bare model, and each is weighed by its count."""
    backends = []
    for candidate in candidates:
        backend = tokenizers.Tokenizer(tokenizers.Tokenizer.from_str(candidate.definition.json).model)
        if recipe.style == "byte_level":
            backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        backends.append(backend)
    totals = [np.zeros(backend.get_vocab_size(), np.int64) for backend in backends]
    for documents in batches(parts.training_documents(), _CHARACTERS_AT_ONCE):
        words = count_words(recipe, documents)
        report("Counting rare tokens")
        for backend, total in zip(backends, totals, strict=True):
            ids = [encoding.ids for encoding in backend.encode_batch_fast(list(words))]
            counts = np.repeat(list(words.values()), np.fromiter(map(len, ids), np.int64))
            total += np.bincount(np.fromiter(chain.from_iterable(ids), np.int64), counts, total.size).astype(np.int64)
    return [
        Counter({token: int(total[id_]) for token, id_ in backend.get_vocab().items()})
        for backend, total in zip(backends, totals, strict=True)
    ]


def _aligned_test(request: Request, parts: Partition) -> Corpus | None:
    """The user's test files as one aligned corpus, if all of them line up."""
    if parts.test is None or request.recipe.documents != "line":
        return None
    recipe = request.recipe.with_options({"shares": {}})
    corpus = aligned_corpus(parts.test.name, parts.tests, recipe, request.inputs.test_choices.aligned)
    if corpus and len(corpus.languages) == len(parts.test.languages):
        return corpus
    return None


def with_english(test: Corpus | None) -> Corpus:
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


def _exam_on(text: Corpus, parts: Partition, recipe: Recipe) -> Exam:
    return set_exam(parts, {code: read() for code, read in text.readers.items()}, recipe.seed)


def _count_baselines(
    plan: Plan, exam: Exam | None, baselines: Iterable[Tokenizer], load_more: BaselineLoader | None, are_optional: bool
) -> tuple[list[_Counted], list[str]]:
    """An optional baseline that fails is left out with a note, so that the new tokenizers are still scored."""
    notes: list[str] = []
    unloaded = ((baseline, True) for baseline in load_more(notes.append)) if load_more else ()
    counts = []
    for baseline, may_narrow in chain(((baseline, False) for baseline in baselines), unloaded):
        try:
            counted = _count(plan, exam, _narrowed_for(plan, exam, baseline) if may_narrow else baseline, {})
            counts.append(replace(counted, tokenizer=baseline))
        except (TokenloupeError, OSError) as error:
            if not are_optional:
                raise
            notes.append(f"Measuring without {baseline.label}. {error}")
    return counts, notes


def _narrowed_for(plan: Plan, exam: Exam | None, tokenizer: Tokenizer) -> Tokenizer:
    """A whole xlm-roberta would take more memory than the learning that goes on beside it."""
    if plan.characters + (exam.training_characters if exam else 0) > _MOST_CHARACTERS_TO_NARROW_FOR:
        return tokenizer
    counted = chain.from_iterable(plan.corpus.readers[code]() for code in plan.profiles)
    examined = chain(exam.training, *exam.texts.values()) if exam else ()
    return narrowed(tokenizer, chain(counted, examined))


def _count(plan: Plan, exam: Exam | None, tokenizer: Tokenizer, learned: Mapping[str, float]) -> _Counted:
    """`learned` has the share of each language's text that the tokenizer learned from, where there is any."""
    tallies = tally_plan(tokenizer, plan)
    bits = measure_bits(tokenizer, exam) if exam else {}
    unload(tokenizer)  # Only one is in memory at a time.
    tallies |= {code: replace(tallies[code], trained_on_share=share) for code, share in learned.items()}
    bits |= {code: replace(bits[code], trained_on=True) for code in bits if tallies[code].trained_on}
    return _Counted(tokenizer, tallies, bits)


def _in_words(change: float) -> str:
    if abs(change) < _NEGLIGIBLE_CHANGE:
        return "about the same"
    return f"{-change:.0%} less" if change < 0 else f"{change:.0%} more"


def _tokens_by_language(comparison: Comparison, tokenizer: Tokenizer) -> dict[str, int]:
    names = _distinct_names({language.code: language.name for language in comparison.languages})
    return {names[row.language]: row.tokens for row in comparison.of_tokenizer(tokenizer.name)}


def _costs(fairness: Fairness) -> dict[str, int]:
    names = _distinct_names({cost.language: cost.name for cost in fairness.languages})
    return {names[cost.language]: cost.tokens for cost in fairness.languages}


def _distinct_names(names: dict[str, str]) -> dict[str, str]:
    """The names get their codes too if any two are equal, as they may be for one language in two scripts."""
    if len(set(names.values())) == len(names):
        return names
    return {code: f"{name} ({code})" for code, name in names.items()}
