"""Decide which documents are trained on and which are held out, without keeping their text in memory.

Each text is read as documents, and one pass keeps only a hash and two flags of each. The documents with the lowest
hashes are held out, which is a seeded random choice in which duplicates go together. Documents that share a line with a
test of the user's own are left out, and `overlap.py` finds what overlap still remains. A test that has no name takes
the place of the held-out text. Named ones, the domains, stand beside it.

A corpus's parts are its languages, its source code, and whatever the recipe gives a share of its own.
"""

import hashlib
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, groupby, islice
from pathlib import PurePosixPath
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import Corpus, Units
from ..corpora.domains import HELD_OUT, domain_code, side_by_side
from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..errors import CorpusError, OptionError
from ..progress import report
from ..text.languages import Language, find_language
from ..tokenizer.training_record import TrainingRecord, record_of
from .recipe import Recipe

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
"""A flag for each document of a text."""

_CODE = Language("code", "Code")
"""Source code is no language, and its line breaks and indents are part of what is learned."""
_SAMPLE_UNITS = 1000
_SAMPLE_CHARACTERS = 200_000
_CODE_SYMBOLS = "(){}[]=;_<>"
# Prose can be indented, and glosses can be full of symbols, but only code is both.
_LEAST_INDENTED_SHARE = 0.15
_LEAST_SYMBOL_SHARE = 0.02

# More held-out text than this only slows the scoring.
_MAX_HELD_OUT_CHARACTERS = 2_000_000
# Shorter lines, such as headings, recur by chance.
_DISTINCTIVE_CHARACTERS = 30
_LONG_FILE_LINES = 100
_MOST_LISTED = 20


@dataclass(frozen=True)
class TextSummary:
    """What became of one text's documents."""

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
    """With a test that has no name, the documents left out because it has them too."""
    trained_on: int
    dropped_in_test: int = 0
    """The documents left out because a named test has them too."""


@dataclass(frozen=True)
class Partition:
    """`training`, `held_out` and `summaries` have an entry for each of `texts`."""

    texts: Sequence[Text]
    tests: Sequence[Text]
    document_kind: str
    training: Sequence[Mask]
    held_out: Sequence[Mask]
    summaries: tuple[TextSummary, ...]
    domains: Mapping[str, Sequence[Text]] = field(default_factory=dict)
    """The named tests. They are measured, and have no say in anything else."""

    def training_documents(self, text_numbers: Sequence[int] | None = None) -> Iterator[str]:
        """Read the training documents of all the texts, or of those at these places among them."""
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
        """This is an estimate, which takes a text's documents to be of one length."""
        return sum(text.characters * text.trained_on // max(text.documents, 1) for text in self.summaries)

    def thinned(self, most_characters: int) -> "Partition":
        """The same with an even sample of each text's training documents, if they are longer than that in all."""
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
        """The user's test files that have no name, or else the held-out documents. None if there are neither."""
        files = dict.fromkeys(text.file for text in self.tests)
        return _by_language(", ".join(files) or HELD_OUT, self._test_sources())

    @cached_property
    def measured(self) -> Corpus | None:
        """All the text that tokenizers are scored on: `test`, and beside it each domain."""
        if not self.domains:
            return self.test
        corpora = {HELD_OUT: self.test}
        for name, texts in self.domains.items():
            corpora[name] = _by_language(name, ((text, documents(text, self.document_kind)) for text in texts))
        return side_by_side({name: corpus for name, corpus in corpora.items() if corpus})

    @property
    def held_out_codes(self) -> list[str]:
        """The texts of `measured` that were held out. They are unseen by construction, and choices are made on them."""
        if self.test is None or self.tests:
            return []
        if not self.domains:
            return list(self.test.readers)
        return [domain_code(HELD_OUT, self.test, language) for language in self.test.languages]

    def _test_sources(self) -> Iterator[tuple[Text, Iterator[str]]]:
        if self.tests:
            for text in self.tests:
                yield text, documents(text, self.document_kind)
            return
        for text, mask in zip(self.texts, self.held_out, strict=True):
            if mask.any():
                yield text, self.documents_of(text, mask)


@dataclass(frozen=True)
class Part:
    """The texts that one of the recipe's shares names, or else those of one language."""

    language: Language
    text_numbers: tuple[int, ...]
    """Their places among the corpus's texts."""
    share: float | None

    @property
    def is_language(self) -> bool:
        """Whether it is to be treated alike with the other languages. Code and what has a share stand aside."""
        return self.share is None and self.language != _CODE


@dataclass(frozen=True)
class _Survey:
    """What one pass keeps of a text's documents."""

    hashes: Hashes
    """They are seeded, and equal for duplicates."""
    kept: Mask
    """Whether the recipe's filters keep each."""
    has_test_line: Mask
    dropped: Counter[str]
    """How many documents they drop, for each reason."""
    characters: int


@dataclass(frozen=True)
class Reading:
    """A run's texts, before they are partitioned."""

    texts: list[Text]
    tests: list[Text]
    domains: dict[str, list[Text]]
    notes: list[str]
    """What was assumed."""

    @property
    def every_text(self) -> list[Text]:
        return [*self.texts, *self.tests, *chain.from_iterable(self.domains.values())]


def read_corpus(inputs: Inputs, recipe: Recipe) -> Reading:
    inputs = replace(inputs, with_translations=inputs.with_translations or recipe.train_on_translations)
    texts, tests, notes = inputs.read_for_making()
    domains, domain_notes = inputs.read_domains()
    return Reading(texts, tests, domains, notes + domain_notes)


def partition(
    texts: Sequence[Text],
    tests: Sequence[Text],
    recipe: Recipe,
    domains: Mapping[str, Sequence[Text]] | None = None,
    *,
    for_choosing: bool = False,
) -> Partition:
    """`for_choosing` leaves `tests` out altogether, and holds out other text on which to choose a size."""
    report("Reading the corpus")
    domains = domains or {}
    if recipe.tells_code_apart:
        texts = list(map(_with_code_recognised, texts))
        tests = list(map(_with_code_recognised, tests))
        domains = {name: list(map(_with_code_recognised, own)) for name, own in domains.items()}
    tested = [*tests, *chain.from_iterable(domains.values())]
    mixture = parts_of(texts, recipe)
    # A test file may cut the same text into other documents, so its lines are looked for too.
    test_lines = {line for text in tested for unit in text.units() for line in _line_hashes(unit)}
    surveys = [_survey(text, recipe, test_lines) for text in texts]
    if not any(survey.kept.any() for survey in surveys):
        raise CorpusError(
            f"The recipe's filters dropped all {sum(survey.hashes.size for survey in surveys):,} documents, as under "
            f"{recipe.min_document_characters:,} characters or list-like. Set `min_document_characters` to 0 "
            "and `max_short_line_share` to 1, or separate whole articles with an empty line."
        )

    if tested:
        test_hashes = np.concatenate([_survey(text, recipe, set()).hashes for text in tested])
    else:
        test_hashes = _lowest_hashes(surveys, recipe.holdout)
    held_out = []
    available = []
    for survey in surveys:
        is_tested = np.isin(survey.hashes, test_hashes) | survey.has_test_line
        held_out.append(survey.kept & is_tested)
        available.append(survey.kept & ~is_tested)

    if domains or (for_choosing and tests):
        tests = []
        rest = [replace(survey, kept=kept) for survey, kept in zip(surveys, available, strict=True)]
        choosing_hashes = _lowest_hashes(rest, recipe.holdout)
        held_out = [survey.kept & np.isin(survey.hashes, choosing_hashes) for survey in rest]
        available = [survey.kept & ~mask for survey, mask in zip(rest, held_out, strict=True)]

    training = available
    if recipe.balance_languages:
        training = _balance(mixture, surveys, available)
    if not any(mask.any() for mask in training):
        raise CorpusError("Nothing is left to train on: every document is also in the test file.")

    summaries = tuple(map(_summary, texts, surveys, held_out, available, training))
    return Partition(texts, tests, recipe.documents, training, held_out, summaries, domains)


def parts_of(texts: Sequence[Text], recipe: Recipe) -> list[Part]:
    """A part for each of the recipe's shares, and then one for each language of the texts that remain."""
    parts = []
    remaining = dict(enumerate(texts))
    for name, share in recipe.shares.items():
        numbers = [number for number, text in remaining.items() if _is_called(text, name)]
        if not numbers:
            names = dict.fromkeys(f"{text.file} ({text.language.code})" for text in texts)
            listed = ", ".join(list(names)[:_MOST_LISTED])
            raise OptionError(f"`shares` names “{name}”, which is no file or language of the corpus. It has: {listed}.")
        parts.append(Part(Language(name, name), tuple(numbers), share))
        for number in numbers:
            del remaining[number]

    numbers_by_code: dict[str, list[int]] = {}
    for number, text in remaining.items():
        numbers_by_code.setdefault(text.language.code, []).append(number)
    for numbers in numbers_by_code.values():
        parts.append(Part(texts[numbers[0]].language, tuple(numbers), None))
    if len(parts) > len(recipe.shares) and sum(recipe.shares.values()) >= 1:
        raise OptionError(f"`shares` add up to all the text, and leave nothing for {parts[-1].language.name}.")
    return parts


def documents(text: Text, kind: str) -> Iterator[str]:
    """A table's cells are documents as they are. A file's keep the empty lines after them, to be learned."""
    if text.from_table:
        yield from filter(str.strip, text.units())
        return
    if kind == "paragraph" and not _has_paragraphs(text):
        kind = "line"
    lines: list[str] = []
    for line in text.units():
        filled = _is_filled(line)
        if filled and lines and (kind == "line" or (kind == "paragraph" and not _is_filled(lines[-1]))):
            yield "\n".join(lines) + "\n"
            lines = []
        if filled or lines:
            lines.append(line)
    if lines:
        yield "\n".join(lines) + "\n"


def _by_language(name: str, sources: Iterable[tuple[Text, Iterator[str]]]) -> Corpus | None:
    """The documents of each language, joined. None if there are no texts."""
    languages = {}
    units: dict[str, list[str]] = defaultdict(list)
    for text, own_documents in sources:
        languages[text.language.code] = text.language
        units[text.language.code] += [document.rstrip("\n") for document in own_documents]
    if not units:
        return None
    readers: dict[str, Units] = {code: partial(list, units[code]) for code in units}
    return Corpus(name, tuple(languages.values()), readers, aligned=False)


def _has_paragraphs(text: Text) -> bool:
    """One empty line in a long file sets off its title, and no more."""
    runs = groupby(text.units(), key=_is_filled)
    block_lengths = []
    for filled, lines in islice(runs, 6):  # Filled and empty runs alternate, so this is enough for three blocks.
        if filled:
            block_lengths.append(sum(1 for _ in lines))
    if len(block_lengths) == 2:
        return sum(block_lengths) < _LONG_FILE_LINES
    return len(block_lengths) > 2


def _is_filled(line: str) -> bool:
    return bool(line.strip())


def _survey(text: Text, recipe: Recipe, test_lines: set[int]) -> _Survey:
    hashes = array("Q")
    kept = bytearray()
    has_test_line = bytearray()
    dropped: Counter[str] = Counter()
    characters = 0
    salt = recipe.seed.to_bytes(8)
    for document in documents(text, recipe.documents):
        digest = hashlib.blake2b(_canonical(document).encode(), digest_size=8, salt=salt).digest()
        hashes.append(int.from_bytes(digest))
        reason = _reason_to_drop(document, recipe)
        if reason:
            dropped[reason] += 1
        kept.append(reason is None)
        has_test_line.append(bool(test_lines) and not test_lines.isdisjoint(_line_hashes(document)))
        characters += len(document.rstrip("\n"))
    return _Survey(
        np.array(hashes, np.uint64), np.array(kept, np.bool_), np.array(has_test_line, np.bool_), dropped, characters
    )


def _reason_to_drop(document: str, recipe: Recipe) -> Literal["short", "list_like"] | None:
    if len(document.strip()) < recipe.min_document_characters:
        return "short"
    if recipe.max_short_line_share == 1:
        return None
    lines = list(filter(_is_filled, document.split("\n")))
    short_lines = sum(len(line.strip()) < recipe.short_line_characters for line in lines)
    return "list_like" if short_lines > recipe.max_short_line_share * len(lines) else None


def _line_hashes(text: str) -> list[int]:
    """The hashes of its distinctive lines, which hold only within this process."""
    return [hash(_canonical(line)) for line in text.split("\n") if len(line) >= _DISTINCTIVE_CHARACTERS]


def _canonical(text: str) -> str:
    """Texts that differ only in case, spacing or the encoding of accents count as duplicates."""
    single_spaced = " ".join(text.split())
    return unicodedata.normalize("NFC", single_spaced).casefold()


def _lowest_hashes(surveys: Sequence[_Survey], share: float) -> Hashes:
    """That share of each text's documents: a seeded random choice, in which duplicates go together."""
    characters = sum(survey.characters for survey in surveys)
    share = min(share, _MAX_HELD_OUT_CHARACTERS / characters)
    sorted_by_text = [np.unique(survey.hashes[survey.kept]) for survey in surveys]
    chosen = np.concatenate([hashes[: int(share * hashes.size)] for hashes in sorted_by_text])
    if chosen.size:
        return chosen
    # No text is long enough to give any, as with many files of one document each.
    pooled = np.unique(np.concatenate(sorted_by_text))
    return pooled[: int(share * pooled.size)]


def _balance(parts: Sequence[Part], surveys: Sequence[_Survey], available: Sequence[Mask]) -> list[Mask]:
    """Keep as many documents of each language as the smallest has: those with the lowest hashes.

    `surveys` and `available` have an entry for each text. What is no language, such as code, is kept whole and caps
    nobody.
    """
    lengths = [survey.hashes.size for survey in surveys]
    hashes = np.concatenate([survey.hashes for survey in surveys])
    text_of_document = np.repeat(np.arange(len(surveys)), lengths)
    chosen = np.concatenate(available)

    candidates_by_language = []
    for part in parts:
        if not part.is_language:
            continue
        candidates = np.flatnonzero(chosen & np.isin(text_of_document, part.text_numbers))
        if not candidates.size:
            code = part.language.code
            raise CorpusError(f"The languages cannot be balanced: no document of {code} is left to train on.")
        candidates_by_language.append(candidates)

    quota = min((candidates.size for candidates in candidates_by_language), default=0)
    for candidates in candidates_by_language:
        by_hash = candidates[np.argsort(hashes[candidates], kind="stable")]
        chosen[by_hash[quota:]] = False
    text_ends = np.cumsum(lengths)
    return np.split(chosen, text_ends[:-1])


def _summary(text: Text, survey: _Survey, held_out: Mask, available: Mask, training: Mask) -> TextSummary:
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
        dropped_in_test=int(survey.kept.sum() - held_out.sum() - available.sum()),
    )


def _is_called(text: Text, name: str) -> bool:
    own_names = [text.file, PurePosixPath(text.file).stem, text.language.name, text.language.code]
    if name.casefold() in map(str.casefold, own_names):
        return True
    return find_language([text.language], name) is not None


def _with_code_recognised(text: Text) -> Text:
    """Code gets the language `_CODE`, and whole blocks as its documents."""
    if not is_code(text):
        return text
    if text.from_table:
        return replace(text, language=_CODE)
    return replace(text, language=_CODE, units=partial(_blocks, text.units), from_table=True)


def is_code(text: Text) -> bool:
    if text.language.code.casefold() == _CODE.code:
        return True
    sample = "\n".join(islice(text.units(), _SAMPLE_UNITS))[:_SAMPLE_CHARACTERS]
    lines = list(filter(str.strip, sample.split("\n")))
    indented = sum(line.startswith(("  ", "\t")) for line in lines)
    symbols = sum(map(sample.count, _CODE_SYMBOLS))
    return indented > _LEAST_INDENTED_SHARE * len(lines) and symbols > _LEAST_SYMBOL_SHARE * len(sample)


def _blocks(units: Units) -> Iterator[str]:
    """A block ends only before a line with no indent, so no indent is parted from its line break."""
    lines: list[str] = []
    for line in units():
        if lines and line[:1].strip():
            yield "".join(lines)
            lines = []
        lines.append(f"{line}\n")
    yield "".join(lines)
