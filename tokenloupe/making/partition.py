"""Decide which documents are trained on and which are held out, without keeping their text in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from ..corpora.corpus import Corpus, Units
from ..corpora.inputs import Inputs
from ..corpora.reader import Text
from ..errors import CorpusError
from ..progress import report
from ..tokenizer.training_record import TrainingRecord, record_of
from .balancing import balance
from .code_text import with_code_recognised
from .document_survey import Hashes, Mask, Survey, distinctive_lines, survey_text
from .documents import documents
from .mixture import parts_of
from .recipe import Recipe

# More held-out text than this only slows the scoring.
MAX_HELD_OUT_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class TextSummary:
    file: str
    language: str
    script: str | None
    encoding: str
    characters: int
    documents: int
    duplicates: int
    dropped_short: int
    dropped_list_like: int
    dropped_for_balance: int
    held_out: int
    """With a test file of the user's own, the documents left out because it has them too."""
    trained_on: int


@dataclass(frozen=True)
class Partition:
    """`training`, `held_out` and `summaries` have an entry for each of `texts`."""

    texts: Sequence[Text]
    tests: Sequence[Text]
    document_kind: str
    training: Sequence[Mask]
    held_out: Sequence[Mask]
    summaries: tuple[TextSummary, ...]

    def training_documents(self, text_numbers: Sequence[int] | None = None) -> Iterator[str]:
        """Of all the texts, or of those at these places among them."""
        if text_numbers is None:
            text_numbers = range(len(self.texts))
        total = sum(int(self.training[number].sum()) for number in text_numbers)
        one_percent = max(total // 100, 1)
        done = 0
        for number in text_numbers:
            for document in self.documents_of(self.texts[number], self.training[number]):
                if done % one_percent == 0:
                    report("Counting words", done / total)
                done += 1
                yield document

    def held_out_documents(self) -> Iterator[str]:
        return chain.from_iterable(map(self.documents_of, self.texts, self.held_out))

    def record(self, gold_words: Iterable[str] = ()) -> TrainingRecord:
        return record_of(chain.from_iterable(map(self.documents_of, self.texts, self.training)), gold_words)

    @property
    def training_characters(self) -> int:
        """Roughly: it takes a text's documents to be of one length."""
        return sum(text.characters * text.trained_on // max(text.documents, 1) for text in self.summaries)

    def thinned(self, most_characters: int) -> "Partition":
        """With an even sample of each text's training documents, if they are longer than that in all."""
        step = self.training_characters // most_characters + 1
        sampled = []
        for mask in self.training:
            sample = np.zeros_like(mask)
            sample[np.flatnonzero(mask)[::step]] = True
            sampled.append(sample)
        return replace(self, training=sampled)

    def documents_of(self, text: Text, mask: Mask) -> Iterator[str]:
        for document, wanted in zip(documents(text, self.document_kind), mask, strict=True):
            if wanted:
                yield document

    @cached_property
    def test(self) -> Corpus | None:
        """The user's test files, or else the held-out documents. None if there are neither."""
        languages = {}
        units: dict[str, list[str]] = defaultdict(list)
        for text, test_documents in self._test_sources():
            languages[text.language.code] = text.language
            units[text.language.code] += [document.rstrip("\n") for document in test_documents]
        if not units:
            return None
        test_files = dict.fromkeys(text.file for text in self.tests)
        name = ", ".join(test_files) or "held-out"
        readers: dict[str, Units] = {code: partial(list, units[code]) for code in units}
        return Corpus(name, tuple(languages.values()), readers, aligned=False)

    def _test_sources(self) -> Iterator[tuple[Text, Iterator[str]]]:
        if self.tests:
            for text in self.tests:
                yield text, documents(text, self.document_kind)
            return
        for text, mask in zip(self.texts, self.held_out, strict=True):
            if mask.any():
                yield text, self.documents_of(text, mask)


def read_corpus(inputs: Inputs, recipe: Recipe) -> tuple[list[Text], list[Text], list[str]]:
    """The texts to learn from, the test texts, and notes on what was assumed."""
    return replace(inputs, with_translations=inputs.with_translations or recipe.train_on_translations).read_for_making()


def partition(texts: Sequence[Text], tests: Sequence[Text], recipe: Recipe, *, for_choosing: bool = False) -> Partition:
    """`for_choosing` leaves the test files out altogether, and holds out other text on which to choose a size."""
    report("Reading the corpus")
    if recipe.tells_code_apart:
        texts = list(map(with_code_recognised, texts))
        tests = list(map(with_code_recognised, tests))
    mixture = parts_of(texts, recipe)
    # A test file may cut the same text into other documents, so its lines are looked for too.
    test_lines = distinctive_lines(tests)
    surveys = [survey_text(text, recipe, test_lines) for text in texts]
    _check_something_is_kept(surveys, recipe)

    test_hashes = _test_hashes(tests, surveys, recipe)
    held_out = []
    available = []
    for survey in surveys:
        is_tested = np.isin(survey.hashes, test_hashes) | survey.has_test_line
        held_out.append(survey.kept & is_tested)
        available.append(survey.kept & ~is_tested)

    if for_choosing and tests:
        tests = []
        rest = [replace(survey, kept=kept) for survey, kept in zip(surveys, available, strict=True)]
        choosing_hashes = _lowest_hashes(rest, recipe.holdout)
        held_out = [survey.kept & np.isin(survey.hashes, choosing_hashes) for survey in rest]
        available = [survey.kept & ~mask for survey, mask in zip(rest, held_out, strict=True)]

    training = available
    if recipe.balance_languages:
        training = balance(mixture, surveys, available)
    if not any(mask.any() for mask in training):
        raise CorpusError("Nothing is left to train on: every document is also in the test file.")

    summaries = tuple(map(_summary, texts, surveys, held_out, available, training))
    return Partition(texts, tests, recipe.documents, training, held_out, summaries)


def _check_something_is_kept(surveys: Sequence[Survey], recipe: Recipe) -> None:
    if any(survey.kept.any() for survey in surveys):
        return
    total = sum(survey.hashes.size for survey in surveys)
    raise CorpusError(
        f"The recipe's filters dropped all {total:,} documents, as under "
        f"{recipe.min_document_characters:,} characters or list-like. Set `min_document_characters` to 0 "
        "and `max_short_line_share` to 1, or separate whole articles with an empty line."
    )


def _test_hashes(tests: Sequence[Text], surveys: Sequence[Survey], recipe: Recipe) -> Hashes:
    if tests:
        return np.concatenate([survey_text(text, recipe, set()).hashes for text in tests])
    return _lowest_hashes(surveys, recipe.holdout)


def _lowest_hashes(surveys: Sequence[Survey], share: float) -> Hashes:
    """That share of each text's documents: a seeded random choice, in which duplicates go together."""
    characters = sum(survey.characters for survey in surveys)
    share = min(share, MAX_HELD_OUT_CHARACTERS / characters)
    sorted_by_text = [np.unique(survey.hashes[survey.kept]) for survey in surveys]
    chosen = np.concatenate([hashes[: int(share * hashes.size)] for hashes in sorted_by_text])
    if chosen.size:
        return chosen
    # No text is long enough to give any, as with many files of one document each.
    pooled = np.unique(np.concatenate(sorted_by_text))
    return pooled[: int(share * pooled.size)]


def _summary(text: Text, survey: Survey, held_out: Mask, available: Mask, training: Mask) -> TextSummary:
    return TextSummary(
        file=text.file,
        language=text.language.code,
        script=text.script,
        encoding=text.encoding,
        characters=survey.characters,
        documents=survey.hashes.size,
        duplicates=survey.hashes.size - np.unique(survey.hashes).size,
        dropped_short=survey.dropped["short"],
        dropped_list_like=survey.dropped["list_like"],
        dropped_for_balance=int(available.sum() - training.sum()),
        held_out=int(held_out.sum()),
        trained_on=int(training.sum()),
    )
