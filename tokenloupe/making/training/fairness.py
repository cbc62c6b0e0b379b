"""What each language costs under a new tokenizer, and how unequal that is."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from ...bootstrap import Floats, Interval, interval, ratio_interval, resampled_sums
from ...comparing.comparison_tables import GINI_MEANING
from ...comparing.distribution import gini
from ...comparing.tally import tally_each
from ...corpora.corpus import Corpus, Units
from ...output.table import Cell, Table
from ...text.languages import Language, find_language
from ...tokenizer.handle import Tokenizer
from ..made import Evidence
from ..mixture import parts_of
from ..partition import Partition
from ..recipe import Recipe
from .parallel_text import (
    Lengths,
    ParallelText,
    count_characters,
    given_guide,
    language_lengths,
    languages_of,
    lines_in_common,
    own_guide,
)
from .training_request import TrainingRequest

# Without a parallel text, a language's tokens are those for the content of this many characters of English.
_ENGLISH_CHARACTERS = 100_000
_MOST_TRAINING_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class FairnessText:
    description: str
    """As in "measured on …"."""
    lines: Mapping[Language, Sequence[str]]
    whole_characters: Sequence[float] | None = None
    """Where `lines` are not the same in each language: the length in each of a text that is."""


@dataclass(frozen=True)
class LanguageCost:
    language: str
    name: str
    tokens: int
    premium: float
    premium_interval: Interval | None


@dataclass(frozen=True)
class Fairness:
    """Its fields are the keys of `fairness` in JSON."""

    measured_on: str
    reference: str
    languages: tuple[LanguageCost, ...]
    dearest_over_cheapest: float
    gini: float
    gini_interval: Interval | None
    dearest_over_cheapest_interval: Interval | None


def fairness_text(request: TrainingRequest, parts: Partition, aligned_test: Corpus | None) -> FairnessText | None:
    """The best text that there is: one that the tokenizer has not seen, before one that it has."""
    languages = languages_of(parts.texts, request.recipe)
    guide = given_guide(request.parallel, languages) if request.parallel else None
    test = lines_in_common(aligned_test, aligned_test.languages) if aligned_test else None
    if test:
        description = f"{test.line_count:,} lines of the test text"
        if guide and _steers(guide, request.recipe) and _share_lines(guide, test):
            description += ", which also guided the training and so flatters it"
        return _marked(FairnessText(description, test.lines), test)
    if guide:
        return _marked(_from_guide(guide, request.recipe), guide)
    own_lines = own_guide(parts.texts, request.recipe, request.inputs.choices.aligned)
    if own_lines:
        return _marked(_from_corpus(own_lines, parts), own_lines)
    if request.recipe.method == "fair" and len(languages) > 1:
        return _from_lengths(language_lengths(languages, parts.texts, None), parts, request.recipe)
    return None


def _marked(text: FairnessText, parallel: ParallelText) -> FairnessText:
    if parallel.assumed:
        return replace(text, description=f"{text.description} (assumed to be aligned, by its line counts alone)")
    return text


def _steers(guide: ParallelText, recipe: Recipe) -> bool:
    is_followed = not guide.is_short or recipe.steering == "declaration"
    return recipe.method == "fair" and not recipe.temperature and is_followed


def _share_lines(guide: ParallelText, test: ParallelText) -> bool:
    """More than the few short lines that any two texts may have in common."""
    guide_lines = set(chain.from_iterable(guide.lines.values()))
    test_lines = list(chain.from_iterable(test.lines.values()))
    return sum(len(line) for line in test_lines if line in guide_lines) > sum(map(len, test_lines)) / 20


def _from_lengths(lengths: Lengths, parts: Partition, recipe: Recipe) -> FairnessText | None:
    """An estimate, for fair training that has no parallel text to be measured on."""
    lines: dict[Language, Sequence[str]] = {}
    test = parts.test
    for language in lengths.ratios:
        tested = find_language(test.languages, language.code) if test else None
        if test and tested:
            lines[language] = test.units(tested.code)
    rated = "the test text" if parts.tests else "held-out text"
    if len(lines) < len(lengths.ratios):
        rated = "the training text, where a language with little text looks cheaper than it is"
        sample = parts.thinned(_MOST_TRAINING_CHARACTERS)
        lines = {}
        for part in parts_of(parts.texts, recipe):
            documents = [document.rstrip("\n") for document in sample.training_documents(part.text_numbers)]
            if part.is_language and documents:
                lines[part.language] = documents
    if len(lines) < 2:
        return None
    description = f"{rated}, as an estimate: tokens per character, times {lengths.description}"
    return FairnessText(description, lines, [_ENGLISH_CHARACTERS * lengths.ratios[language] for language in lines])


def _from_guide(guide: ParallelText, recipe: Recipe) -> FairnessText:
    whole = f"{guide.line_count:,} lines of {guide.name}"
    if not _steers(guide, recipe):
        return FairnessText(whole, guide.lines)
    _, held_out = guide.divided(recipe)
    if held_out.line_count < 2:
        return FairnessText(f"the {whole} that guided the training, which flatters it", guide.lines)
    return FairnessText(f"{held_out.line_count:,} held-out lines of {guide.name}", held_out.lines)


def _from_corpus(own_lines: ParallelText, parts: Partition) -> FairnessText:
    held_out = parts.test
    codes = {language.code for language in own_lines.lines}
    if parts.tests or held_out is None or not codes <= held_out.readers.keys():
        return FairnessText("the training text, which flatters the tokenizer", own_lines.lines)
    # Each language holds out other lines, so its rate on those is applied to the lines that all have.
    lines = {language: held_out.units(language.code) for language in own_lines.lines}
    characters = [count_characters(shared) for shared in own_lines.lines.values()]
    return FairnessText("held-out text, scaled to each language's length in the aligned corpus", lines, characters)


def measure_fairness(tokenizer: Tokenizer, text: FairnessText) -> Fairness:
    languages = list(text.lines)
    reference = find_language(languages, "eng_Latn") or languages[0]
    reference_row = languages.index(reference)
    costs, resampled = _costs(tokenizer, text)

    language_costs = []
    for row, language in enumerate(languages):
        premium = float(costs[row] / costs[reference_row])
        bounds = None if resampled is None else ratio_interval(resampled[row], resampled[reference_row])
        language_costs.append(LanguageCost(language.code, language.name, round(costs[row]), premium, bounds))
    gini_interval = None
    spread_interval = None
    if resampled is not None:
        gini_interval = interval(np.array([gini(resample) for resample in resampled.T.tolist()]))
        spread_interval = ratio_interval(resampled.max(axis=0), resampled.min(axis=0))
    return Fairness(
        measured_on=text.description,
        reference=reference.code,
        languages=tuple(language_costs),
        dearest_over_cheapest=float(costs.max() / costs.min()),
        gini=gini(costs.tolist()),
        gini_interval=gini_interval,
        dearest_over_cheapest_interval=spread_interval,
    )


def _costs(tokenizer: Tokenizer, text: FairnessText) -> tuple[Floats, Floats | None]:
    """Each language's tokens, and a row of bootstrap resamples of them."""
    readers: dict[str, Units] = {language.code: partial(iter, lines) for language, lines in text.lines.items()}
    lengths = [[count_characters([line]) for line in lines] for lines in text.lines.values()]
    tallies = tally_each(tokenizer, readers, False, sum(map(sum, lengths)))
    tokens = [tally.tokens for tally in tallies.values()]
    if text.whole_characters is None:
        table = np.array(tokens, np.float64)
        return table.sum(axis=1), resampled_sums(table)[0]

    tables = [np.array(rows, np.float64) for rows in zip(tokens, lengths, strict=True)]
    whole = np.array(text.whole_characters)
    costs = whole * np.array([table[0].sum() / table[1].sum() for table in tables])
    rates = []
    for sums in resampled_sums(*tables):
        if sums is None:
            return costs, None
        rates.append(sums[0] / sums[1])
    return costs, whole[:, np.newaxis] * np.array(rates)


def fairness_evidence(label: str, fairness: Fairness, plain: Fairness | None) -> Evidence:
    dearest = max(fairness.languages, key=lambda cost: cost.tokens)
    cheapest = min(fairness.languages, key=lambda cost: cost.tokens)
    finding = (
        f"The dearest language, {dearest.name}, needs {fairness.dearest_over_cheapest:.2f}× the tokens "
        f"of the cheapest, {cheapest.name}"
    )
    columns = {label: fairness}
    if plain:
        finding += f" (plain BPE's dearest: {plain.dearest_over_cheapest:.2f}×)"
        columns["Plain BPE"] = plain
    value = asdict(fairness) | {"plain_bpe": asdict(plain) if plain else None}
    return Evidence("fairness", value, "Premiums", fairness_table(columns), f"{finding}, on {fairness.measured_on}.")


def fairness_table(by_label: Mapping[str, Fairness]) -> Table:
    results = list(by_label.values())
    first = results[0]
    rows: list[list[Cell]] = []
    for costs in zip(*(result.languages for result in results), strict=True):
        rows.append([costs[0].name, *(_figure(cost.premium, cost.premium_interval, 2) for cost in costs)])
    spreads = [_figure(result.dearest_over_cheapest, result.dearest_over_cheapest_interval, 2) for result in results]
    rows.append(["Dearest ÷ cheapest", *spreads])
    rows.append(["Gini", *(_figure(result.gini, result.gini_interval, 3) for result in results)])
    names = {cost.language: cost.name for cost in first.languages}
    note = (
        f"Premium: a language's tokens, divided by those of {names[first.reference]} for the same content. "
        f"Measured on {first.measured_on}. Brackets hold 95% intervals, over the lines of that text."
    )
    return Table(["Premium", *by_label], rows, [note, GINI_MEANING])


def _figure(value: float, bounds: Interval | None, places: int) -> str:
    if bounds is None:
        return f"{value:.{places}f}"
    return f"{value:.{places}f} [{bounds[0]:.{places}f}, {bounds[1]:.{places}f}]"
