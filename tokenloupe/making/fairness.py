"""What each language costs under a new tokenizer, and how unequal that is.

A language's cost is its tokens on a parallel text: the same lines in every language. Where there is none,

    cost = its tokens per character × the characters that it takes to say what English says in 100,000

So at 0.4 tokens a character, a language whose texts run 1.2 times as long as English's costs 48,000 tokens. The premium
is a cost divided by English's. Fair training (`methods/fair.py`) is steered by the same costs.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import chain
from statistics import geometric_mean, median

import numpy as np

from ..bootstrap import Floats, Interval, interval, ratio_interval, resampled_sums
from ..comparing.charts import GINI_MEANING
from ..comparing.comparison import gini
from ..comparing.counting import tally_each
from ..corpora import alignment as lining_up
from ..corpora.corpus import Corpus, Units, bundled_corpus
from ..corpora.reading import Text
from ..errors import CorpusError
from ..output.blocks import Cell, Table, with_interval
from ..text.languages import Language, counterparts, find_language
from ..tokenizer.catalog import FOLDER
from ..tokenizer.handle import Tokenizer
from .partition import Partition, parts_of
from .recipe import Recipe
from .request import Evidence, Request

# This is about 120 sentences. On less, a cost says more of the translator and the topic than of the tokenizer.
_LONG_ENOUGH_CHARACTERS = 15_000
_MOST_CHARACTERS = 400_000
# Without a parallel text, a language's tokens are those for the content of this many characters of English.
_ENGLISH_CHARACTERS = 100_000
_MOST_TRAINING_CHARACTERS = 2_000_000

FLORES_LENGTHS = FOLDER / "flores_lengths.tsv"
_FLORES = "FLORES-200"
_DECLARATION = "the Declaration of Human Rights"
_SCRIPT = "the median of FLORES-200's languages in that script"
_ENGLISH = "an assumption that it equals English's"
_HAN = {"Hans": "Hani", "Hant": "Hani"}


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


@dataclass(frozen=True)
class FairnessText:
    """The text on which costs are measured."""

    description: str
    """It completes the words "Measured on"."""
    lines: Mapping[Language, Sequence[str]]
    whole_characters: Sequence[float] | None = None
    """Where `lines` are not the same in each language: the length in each of a text that is."""


@dataclass(frozen=True)
class ParallelText:
    """The same lines in each of a corpus's languages, to steer fair training by and to measure premiums on."""

    name: str
    lines: Mapping[Language, Sequence[str]]
    """The lines that every language has, by the training corpus's languages."""
    assumed: bool = False
    """Whether only their number says that the lines translate each other, as where they are too few to judge."""

    @property
    def line_count(self) -> int:
        return min(map(len, self.lines.values()))

    @property
    def is_short(self) -> bool:
        characters = [sum(map(len, lines)) for lines in self.lines.values()]
        return median(characters) < _LONG_ENOUGH_CHARACTERS

    def divided(self, recipe: Recipe) -> tuple["ParallelText", "ParallelText"]:
        """The lines to steer by, and those held out."""
        order = np.random.default_rng(recipe.seed).permutation(self.line_count).tolist()
        held_out = int(recipe.holdout * self.line_count)
        return self._only(order[held_out:]), self._only(order[:held_out])

    def _only(self, numbers: Sequence[int]) -> "ParallelText":
        kept = {}
        for language, lines in self.lines.items():
            kept[language] = [lines[number] for number in numbers]
        return replace(self, lines=kept)


@dataclass(frozen=True)
class Lengths:
    """The languages' usual lengths, which stand in for a parallel text."""

    ratios: Mapping[Language, float]
    """A language's characters ÷ those of English, for the same content."""
    sources: Mapping[Language, str]

    @property
    def description(self) -> str:
        """Where the lengths come from, to complete the words "tokens per character, times"."""
        names_by_source: dict[str, list[str]] = {}
        for language, source in self.sources.items():
            names_by_source.setdefault(source, []).append(language.name)
        if len(names_by_source) == 1:
            return f"each language's length by {next(iter(names_by_source))}"
        has_flores = names_by_source.pop(_FLORES, None)
        others = "; ".join(f"{', '.join(names)} by {source}" for source, names in names_by_source.items())
        return f"each language's length{f' by {_FLORES}' if has_flores else ''} ({others})"


def fairness_text(request: Request, parts: Partition, aligned_test: Corpus | None) -> FairnessText | None:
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
        rows.append([costs[0].name, *(with_interval(cost.premium, cost.premium_interval, 2) for cost in costs)])
    spreads = [
        with_interval(result.dearest_over_cheapest, result.dearest_over_cheapest_interval, 2) for result in results
    ]
    rows.append(["Dearest ÷ cheapest", *spreads])
    rows.append(["Gini", *(with_interval(result.gini, result.gini_interval, 3) for result in results)])
    names = {cost.language: cost.name for cost in first.languages}
    note = (
        f"Premium: a language's tokens, divided by those of {names[first.reference]} for the same content. "
        f"Measured on {first.measured_on}. Brackets hold 95% intervals, over the lines of that text."
    )
    return Table(["Premium", *by_label], rows, [note, GINI_MEANING])


def languages_of(texts: Sequence[Text], recipe: Recipe) -> list[Language]:
    return [part.language for part in parts_of(texts, recipe) if part.is_language]


def check_several(languages: Sequence[Language]) -> None:
    if len(languages) > 1:
        return
    found = f"only {languages[0].name}" if languages else "none but code and texts with a share of their own"
    raise CorpusError(
        f"Fairness is between languages, and the corpus has {found}. Bring a file or a column for each of two "
        "languages or more, named for its language, as in orm.txt and eng.txt."
    )


def given_guide(guide: Corpus, languages: Sequence[Language]) -> ParallelText:
    """The user's parallel text in the corpus's languages. It is refused unless it has them all, aligned."""
    check_several(languages)
    found = counterparts(languages, guide.languages)
    missing = [language.name for language in languages if language not in found]
    if missing:
        raise CorpusError(
            f"The parallel text, {guide.name}, lacks {', '.join(missing)}. Bring its lines in every language of the "
            "corpus, or train without it. A text that is no language, such as maths, needs one of the `shares`."
        )
    parallel = lines_in_common(guide, languages)
    if parallel is None:
        raise CorpusError(
            f"The parallel text, {guide.name}, is not aligned. Bring the same sentences in each language, "
            f"one a line and in the same order. {' '.join(guide.alignment_notes)}".strip()
        )
    return parallel


def own_guide(texts: Sequence[Text], recipe: Recipe, insist: bool) -> ParallelText | None:
    """The training corpus as its own parallel text, if its languages translate each other."""
    corpus = aligned_corpus("the corpus", texts, recipe, insist)
    if corpus is None:
        return None
    readers: dict[str, Units] = {}
    for code, read in corpus.readers.items():
        originals = [text for text in _language_texts(texts, recipe) if text.language.code == code]
        readers[code] = partial(_as_trained_on, read, originals)
    return lines_in_common(replace(corpus, readers=readers), languages_of(texts, recipe))


def aligned_corpus(name: str, texts: Sequence[Text], recipe: Recipe, insist: bool = False) -> Corpus | None:
    """The languages among `texts`, if there are several and they line up. To `insist` is to trust equal line counts."""
    if len(languages_of(texts, recipe)) < 2:
        return None
    corpus = lining_up.aligned_corpus(name, _language_texts(texts, recipe), insists=insist)
    return corpus if corpus.aligned else None


def lines_in_common(corpus: Corpus, languages: Sequence[Language]) -> ParallelText | None:
    """The lines that all of `languages` have in `corpus`, or an even sample; None if it is not aligned in them."""
    found = counterparts(languages, corpus.languages)
    if len(languages) < 2 or not all(language in found for language in languages):
        return None
    codes = {language: found[language].code for language in languages}
    alignment = corpus.alignment(codes.values())
    if alignment is None:
        return None
    readers = {language: corpus.readers[code] for language, code in codes.items()}
    numbers = _shared_line_numbers(list(readers.values()))
    if not numbers:
        return None
    lines = {}
    for language, read in readers.items():
        lines[language] = [line for number, line in enumerate(read()) if number in numbers]
    return ParallelText(corpus.name, lines, assumed=alignment == "assumed")


def language_lengths(languages: Sequence[Language], texts: Sequence[Text], guide: ParallelText | None) -> Lengths:
    """Look each length up in FLORES-200, or else estimate it from `guide`, the script or the Declaration."""
    ratios = {}
    for language in languages:
        listed = counterparts([language], list(_flores_ratios())).get(language)
        if listed:
            ratios[language] = _flores_ratios()[listed]
    sources = dict.fromkeys(ratios, _FLORES)

    if guide:
        characters = {language: count_characters(guide.lines[language]) for language in languages}
        # The guide may have no English, so the languages that FLORES-200 has set its scale.
        scale = geometric_mean(
            [ratios[known] / characters[known] for known in ratios] or [1 / max(characters.values())]
        )
    scripts = {text.language.code: text.script for text in texts}
    for language in languages:
        if language in ratios:
            continue
        if guide:
            ratios[language], sources[language] = scale * characters[language], guide.name
        else:
            ratios[language], sources[language] = _estimate(language, scripts[language.code])
    return Lengths(ratios, sources)


def count_characters(lines: Iterable[str]) -> int:
    """Count in NFC, so that the way in which a file encodes its accents does not make its language longer."""
    return sum(len(unicodedata.normalize("NFC", line)) for line in lines)


def _marked(text: FairnessText, parallel: ParallelText) -> FairnessText:
    if parallel.assumed:
        return replace(text, description=f"{text.description} (assumed to be aligned, by its line counts alone)")
    return text


def _steers(guide: ParallelText, recipe: Recipe) -> bool:
    """Whether training follows `guide`, whose lines then flatter the result."""
    is_followed = not guide.is_short or recipe.steering == "declaration"
    return recipe.method == "fair" and not recipe.temperature and is_followed


def _share_lines(guide: ParallelText, test: ParallelText) -> bool:
    """Whether they share more than the few short lines that any two texts may have in common."""
    guide_lines = set(chain.from_iterable(guide.lines.values()))
    test_lines = list(chain.from_iterable(test.lines.values()))
    return sum(len(line) for line in test_lines if line in guide_lines) > sum(map(len, test_lines)) / 20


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


def _from_lengths(lengths: Lengths, parts: Partition, recipe: Recipe) -> FairnessText | None:
    """An estimate, for fair training that has no parallel text to be measured on."""
    lines: dict[Language, Sequence[str]] = {}
    test = parts.test
    if test:
        found = counterparts(list(lengths.ratios), test.languages)
        lines = {language: test.units(found[language].code) for language in lengths.ratios if language in found}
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


def _as_trained_on(lined_up: Units, texts: Sequence[Text]) -> Iterator[str]:
    """A `Corpus` drops a line's outer spaces, but training keeps them, and so they are part of the cost."""
    originals = (line for text in texts for line in text.units() if line.strip())
    for line in lined_up():
        yield next(originals) if line else ""


def _language_texts(texts: Sequence[Text], recipe: Recipe) -> list[Text]:
    return [texts[number] for part in parts_of(texts, recipe) if part.is_language for number in part.text_numbers]


def _shared_line_numbers(readers: Sequence[Units]) -> set[int]:
    lengths = [np.fromiter(map(len, read()), np.int64) for read in readers]
    shortest = min(language_lengths.size for language_lengths in lengths)
    table = np.array([language_lengths[:shortest] for language_lengths in lengths])
    numbers = np.flatnonzero(table.all(axis=0))
    longest_text = table[:, numbers].sum(axis=1).max()
    step = longest_text // _MOST_CHARACTERS + 1
    return set(numbers[::step].tolist())


def _estimate(language: Language, script: str | None) -> tuple[float, str]:
    """The script comes first: on FLORES-200's own languages, its median errs less than the Declaration does."""
    in_script = []
    for listed, ratio in _flores_ratios().items():
        listed_script = listed.code.partition("_")[2]
        if script in (listed_script, _HAN.get(listed_script, listed_script)):
            in_script.append(ratio)
    if in_script:
        return median(in_script), _SCRIPT
    declaration = bundled_corpus()
    translation = find_language(declaration.languages, language.code)
    if translation:
        articles = zip(declaration.units(translation.code), declaration.units("eng_Latn"), strict=True)
        own, english = zip(*filter(all, articles), strict=True)  # Some translations lack articles.
        return count_characters(own) / count_characters(english), _DECLARATION
    return 1.0, _ENGLISH


@cache
def _flores_ratios() -> dict[Language, float]:
    lines = FLORES_LENGTHS.read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {Language(code, code): float(ratio) for code, ratio in rows}
