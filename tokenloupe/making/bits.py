"""Bits per character: how well a model learns a text through each tokenizer. Lower is better.

An `Exam` is the text that every tokenizer's model learns from, and the texts that it is scored on. `measure_bits` has
an n-gram model sit it, and `neural_judge.py` a neural one. `bits_table` sets the results side by side, each with a
paired interval against the best.

The bits are those of every token and of the end of every unit. They are divided by the characters of the text as it
was given, so they compare tokenizers only if each gives that text back.
"""

import hashlib
import math
import random
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from ..bootstrap import Floats, Interval, ratio_interval, resampled_sums
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, comes_back, engine_of
from .kneser_ney import Ints, probabilities
from .partition import Partition

# A sample is this share of the text, within these bounds, so that its cost keeps step with that of training.
_SAMPLED_SHARE = 0.03
_TRAINING_CHARACTERS = (200_000, 8_000_000)
_SCORED_CHARACTERS = (50_000, 300_000)
# An order is chosen so that every tokenizer's model sees about as far back in the text.
_CONTEXT_CHARACTERS = 8
_ORDERS = (3, 24)
# A long document is cut before a space, so that it can be sampled and resampled in parts.
_PASSAGE = re.compile(r".{1,2000}(?=\s|\Z)|.{1,2000}", re.DOTALL)


@dataclass(frozen=True)
class Exam:
    """What every tokenizer's model learns from, and is scored on."""

    training: Sequence[str]
    texts: Mapping[str, Sequence[str]]
    """The units of each scored text, by its code in the comparison."""
    seed: int = 0
    corpus_characters: int | None = None
    """The length of the whole training text, if `training` is a sample of it."""
    sampled_texts: Collection[str] = ()

    @property
    def training_characters(self) -> int:
        return sum(map(len, self.training))

    @property
    def description(self) -> str:
        """It follows the name of a model."""
        learned = f"the {self.training_characters:,} characters of the training text"
        if self.corpus_characters:
            learned = f"a sample of {self.training_characters:,} of the training text's {self.corpus_characters:,}"
            learned += f" characters (seed {self.seed})"
        if not self.sampled_texts:
            return f"learned from {learned}"
        longest = max(sum(map(len, self.texts[code])) for code in self.sampled_texts)
        return f"learned from {learned}, and scored on a seeded sample of up to {longest:,} characters of each text"


@dataclass(frozen=True)
class Bits:
    """What a model makes of one text, through one tokenizer."""

    unit_bits: Floats = field(repr=False, compare=False)
    characters: int
    tokens: int
    returned: str = field(repr=False)
    """A digest of the text as the tokenizer gives it back. Bits compare wherever it is equal."""
    reason: str | None = None
    """Why there is no comparable figure."""
    over_best: float | None = None
    """How many more bits it needs than the best tokenizer: 0.013 is 1.3%."""
    over_best_interval: Interval | None = None

    @property
    def total(self) -> float:
        return float(self.unit_bits.sum())

    @property
    def per_character(self) -> float | None:
        return None if self.reason else self.total / self.characters

    @property
    def is_best(self) -> bool:
        return self.over_best == 0

    @property
    def ties_best(self) -> bool:
        """Whether the paired test cannot tell it from the best. The best ties with itself."""
        if self.over_best is None:
            return False
        return self.over_best_interval is None or self.over_best_interval[0] <= 0

    def as_json(self) -> dict[str, object]:
        return {
            "bits_per_character": self.per_character,
            "reason": self.reason,
            "over_best": self.over_best,
            "over_best_interval": self.over_best_interval,
            "ties_best": self.ties_best,
            "characters": self.characters,
        }


@dataclass(frozen=True)
class BitsTable:
    """One judge's figures for all the tokenizers of a run."""

    method: str
    """A sentence that says which model gave them, and from what text."""
    figures: Mapping[str, Mapping[str, Bits]]
    """By the tokenizer's name, and then by the text's code, as the comparison has both."""
    overall: Mapping[str, Bits]
    """By the tokenizer's name, on `overall_texts` together."""
    overall_texts: tuple[str, ...]
    """The held-out training text in all its languages. If there is none, the first test text."""


@dataclass(frozen=True)
class Encoded:
    """Units as one array of ids, in which `end` follows each."""

    ids: Ints
    end: int

    @classmethod
    def of(cls, units: Iterable[Sequence[int]], end: int) -> "Encoded":
        return cls(np.fromiter(chain.from_iterable((*unit, end) for unit in units), np.int64), end)

    def sum_by_unit(self, values: Floats) -> Floats:
        ends = np.flatnonzero(self.ids == self.end)
        return np.add.reduceat(values, np.concatenate([[0], ends[:-1] + 1]))


class Sitting:
    """An exam in one tokenizer's ids."""

    def __init__(self, tokenizer: Tokenizer, exam: Exam) -> None:
        self._exam = exam
        self._engine = engine_of(tokenizer)
        training = self._engine.ids(exam.training)
        self._ids = {code: self._engine.ids(units) for code, units in exam.texts.items()}
        scored = list(chain.from_iterable(self._ids.values()))
        # A vocabulary may have gaps, which put an id beyond its size.
        end = max(self._engine.size, 1 + max(map(max, filter(None, training + scored)), default=0))
        self.training = Encoded.of(training, end)
        self.scored = Encoded.of(scored, end)

    def marked(self, bits: Floats) -> dict[str, Bits]:
        """`bits` has an entry for each of the scored ids."""
        unit_bits = self.scored.sum_by_unit(bits)
        marks = {}
        for code, ids in self._ids.items():
            units = self._exam.texts[code]
            returned, reason = _given_back(self._engine, units, ids)
            own, unit_bits = np.split(unit_bits, [len(units)])
            marks[code] = Bits(own, sum(map(len, units)), sum(map(len, ids)), returned, reason)
        return marks


def set_exam(parts: Partition, texts: Mapping[str, Iterable[str]], seed: int) -> Exam:
    """`texts` has the units of each text to score on."""
    characters = parts.training_characters
    share = _share(characters, characters, _TRAINING_CHARACTERS)
    documents = chain.from_iterable(map(parts.documents_of, parts.texts, parts.training))
    training = _sample((document.rstrip("\n") for document in documents), share, seed)

    whole = {code: units for code, given in texts.items() if (units := list(filter(None, given)))}
    shares = {
        code: _share(sum(map(len, units)), characters // len(whole), _SCORED_CHARACTERS)
        for code, units in whole.items()
    }
    scored = {code: _sample(units, shares[code], seed) for code, units in whole.items()}
    return Exam(training, scored, seed, characters if share < 1 else None, [code for code in whole if shares[code] < 1])


def measure_bits(tokenizer: Tokenizer, exam: Exam) -> dict[str, Bits]:
    """The n-gram model's bits on each text."""
    sitting = Sitting(tokenizer, exam)
    training = sitting.training
    lowest, highest = _ORDERS
    context = math.ceil(_CONTEXT_CHARACTERS * len(training.ids) / max(exam.training_characters, 1))
    order = min(max(context + 1, lowest), highest)
    return sitting.marked(-np.log2(probabilities(training.ids, sitting.scored.ids, training.end, order)))


def bits_table(
    exam: Exam,
    marks: Mapping[str, Mapping[str, Bits]],
    held_out: Collection[str],
    model: str = "a Kneser-Ney n-gram model",
) -> BitsTable:
    """`marks` is by tokenizer and then by text. `held_out` has the codes of the held-out training text."""
    by_text = {code: _against_best({name: marks[name][code] for name in marks}) for code in exam.texts}
    codes = [code for code in exam.texts if code in held_out] or list(exam.texts)[:1]
    return BitsTable(
        method=f"Bits per character are those of {model} over each tokenizer's tokens, {exam.description}.",
        figures={name: {code: by_text[code][name] for code in exam.texts} for name in marks},
        overall=_against_best({name: _together([marks[name][code] for code in codes]) for name in marks}),
        overall_texts=tuple(codes),
    )


def _share(characters: int, corpus_characters: int, bounds: tuple[int, int]) -> float:
    least, most = bounds
    return min(max(least, _SAMPLED_SHARE * corpus_characters), most) / max(characters, 1)


def _sample(documents: Iterable[str], share: float, seed: int) -> list[str]:
    """Each passage is taken with that chance."""
    draw = random.Random(seed).random
    return [passage for passage in _passages(documents) if draw() < share]


def _passages(documents: Iterable[str]) -> Iterator[str]:
    for document in documents:
        if len(document) <= 2000:
            yield document
        else:
            yield from _PASSAGE.findall(document)


def _given_back(engine: Engine, units: Sequence[str], ids: Sequence[Sequence[int]]) -> tuple[str, str | None]:
    """A digest of the units as they come back, and what is wrong if they do not. It quotes none of them."""
    digest = hashlib.sha256()
    changed = []
    for unit, own, decoded in zip(units, ids, engine.decode(ids), strict=True):
        # A tokenizer that puts a space before every text cannot tell that one from the text's own.
        if comes_back(unit, decoded) or (engine.spelling.space_marker and unit == " " + decoded):
            decoded = unit
        else:
            changed.append(_change(unit, decoded, engine.unknown_id in own))
        digest.update(decoded.encode(errors="replace") + b"\0")
    if not changed:
        return digest.hexdigest(), None
    commonest = max(sorted(set(changed)), key=changed.count)
    return (
        digest.hexdigest(),
        f"It does not give the text back: {commonest} ({len(changed):,} of {len(units):,} units differ).",
    )


def _change(unit: str, decoded: str, has_unknown: bool) -> str:
    before, after = "".join(unit.split()), "".join(decoded.split())
    if has_unknown:
        return "some characters become the unknown token"
    if before == after:
        return "it changes the spacing"
    before, after = ("".join(unicodedata.normalize("NFKC", text).split()) for text in (unit, decoded))
    if before == after:
        return "it normalises Unicode"
    if after == after.lower() and before != before.lower():
        return "it lowercases"
    return "it changes or drops characters"


def _together(parts: Sequence[Bits]) -> Bits:
    return Bits(
        unit_bits=np.concatenate([part.unit_bits for part in parts]),
        characters=sum(part.characters for part in parts),
        tokens=sum(part.tokens for part in parts),
        returned="".join(part.returned for part in parts),
        reason=next((part.reason for part in parts if part.reason), None),
    )


def _against_best(marks: Mapping[str, Bits]) -> dict[str, Bits]:
    """The units are resampled together for all, so an interval is that of a paired difference."""
    names = sorted((name for name in marks if not marks[name].reason), key=lambda name: marks[name].total)
    ranked = dict(marks)
    if not names:
        return ranked
    [sums] = resampled_sums(np.array([marks[name].unit_bits for name in names]))
    for number, name in enumerate(names):
        over_best = marks[name].total / marks[names[0]].total - 1
        bounds = ratio_interval(sums[number] - sums[0], sums[0]) if sums is not None and over_best else None
        ranked[name] = replace(marks[name], over_best=over_best, over_best_interval=bounds)
    return ranked
