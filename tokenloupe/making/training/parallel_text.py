"""The same lines in each of a corpus's languages: to steer fair training by, and to measure premiums on.

Where there are none, the languages' usual lengths stand in: tokens per character, times the characters that a language
takes to say the same thing, is what it would cost on a parallel text.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import geometric_mean, median

import numpy as np

from ...config import FOLDER
from ...corpora import lining_up
from ...corpora.corpus import Corpus, Units
from ...corpora.reader import Text
from ...corpora.udhr import bundled_corpus
from ...errors import CorpusError
from ...text.languages import Language, find_language
from ..mixture import parts_of
from ..recipe import Recipe

# About 120 sentences. On less, a language's cost says more of the translator and the topic than of the tokenizer.
_LONG_ENOUGH_CHARACTERS = 15_000
_MOST_CHARACTERS = 400_000

FLORES_LENGTHS = FOLDER / "flores_lengths.tsv"
_FLORES = "FLORES-200"
_DECLARATION = "the Declaration of Human Rights"
_SCRIPT = "the median of FLORES-200's languages in that script"
_ENGLISH = "an assumption that it equals English's"
_HAN = {"Hans": "Hani", "Hant": "Hani"}


@dataclass(frozen=True)
class ParallelText:
    name: str
    lines: Mapping[Language, Sequence[str]]
    """By the training corpus's languages. Only lines that every language has."""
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
    check_several(languages)
    missing = [language.name for language in languages if not _counterpart(guide, language)]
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


def lines_in_common(corpus: Corpus, languages: Sequence[Language]) -> ParallelText | None:
    """None unless `corpus` has all of `languages`, and those are aligned. Of a long one, an even sample."""
    if len(languages) < 2:
        return None
    codes = {}
    for language in languages:
        counterpart = _counterpart(corpus, language)
        if counterpart is None:
            return None
        codes[language] = counterpart.code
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


def _as_trained_on(lined_up: Units, texts: Sequence[Text]) -> Iterator[str]:
    """A `Corpus` drops a line's outer spaces, but training keeps them, and so they are part of the cost."""
    originals = (line for text in texts for line in text.units() if line.strip())
    for line in lined_up():
        yield next(originals) if line else ""


def aligned_corpus(name: str, texts: Sequence[Text], recipe: Recipe, insist: bool = False) -> Corpus | None:
    """The languages among `texts`, if there are several and they line up. To `insist` is to trust equal line counts."""
    if len(languages_of(texts, recipe)) < 2:
        return None
    corpus = lining_up.aligned_corpus(name, _language_texts(texts, recipe), insists=insist)
    return corpus if corpus.aligned else None


def _language_texts(texts: Sequence[Text], recipe: Recipe) -> list[Text]:
    return [texts[number] for part in parts_of(texts, recipe) if part.is_language for number in part.text_numbers]


def _counterpart(corpus: Corpus, language: Language) -> Language | None:
    return find_language(corpus.languages, language.code)


def _shared_line_numbers(readers: Sequence[Units]) -> set[int]:
    lengths = [np.fromiter(map(len, read()), np.int64) for read in readers]
    shortest = min(language_lengths.size for language_lengths in lengths)
    table = np.array([language_lengths[:shortest] for language_lengths in lengths])
    numbers = np.flatnonzero(table.all(axis=0))
    longest_text = table[:, numbers].sum(axis=1).max()
    step = longest_text // _MOST_CHARACTERS + 1
    return set(numbers[::step].tolist())


@dataclass(frozen=True)
class Lengths:
    ratios: Mapping[Language, float]
    """A language's characters ÷ those of English, for the same content."""
    sources: Mapping[Language, str]

    @property
    def description(self) -> str:
        """As in "times …"."""
        names_by_source: dict[str, list[str]] = {}
        for language, source in self.sources.items():
            names_by_source.setdefault(source, []).append(language.name)
        if len(names_by_source) == 1:
            return f"each language's length by {next(iter(names_by_source))}"
        has_flores = names_by_source.pop(_FLORES, None)
        others = "; ".join(f"{', '.join(names)} by {source}" for source, names in names_by_source.items())
        return f"each language's length{f' by {_FLORES}' if has_flores else ''} ({others})"


def count_characters(lines: Iterable[str]) -> int:
    """In NFC, so that the way in which a file encodes its accents does not make its language longer."""
    return sum(len(unicodedata.normalize("NFC", line)) for line in lines)


def language_lengths(languages: Sequence[Language], texts: Sequence[Text], guide: ParallelText | None) -> Lengths:
    """From FLORES-200. For a language that it lacks: from `guide`, its script, or the Declaration."""
    ratios = {}
    for language in languages:
        listed = find_language(list(_flores_ratios()), language.code)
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
