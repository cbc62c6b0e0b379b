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
from dataclasses import asdict, dataclass, field, replace
from itertools import chain

import numpy as np

from ..bootstrap import Floats, Interval, ratio_interval, resampled_sums
from ..corpora.corpus import batches
from ..output.blocks import Cell, Table, figure_and_interval, percent
from ..tokenizer.bulk import bulk_encoder
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, comes_back, engine_of
from ..tokenizer.offsets import may_drop
from .kneser_ney import Ints, probabilities
from .model_shape import LOSS_WARNING
from .partition import Partition
from .request import Evidence

# Of a long text, a share is sampled, within bounds in characters, so that the cost keeps step with that of training.
_TRAINING_SAMPLE = (0.04, 250_000, 8_000_000)
_SCORED_SAMPLE = (0.005, 50_000, 300_000)
# Below this, loading the fast encoder takes longer than it saves.
_LEAST_FOR_BULK = 200_000
# An order is chosen so that every tokenizer's model sees about as far back in the text.
_CONTEXT_CHARACTERS = 20
_ORDERS = (6, 32)
# A long document is cut before a space, so that it can be sampled and resampled in parts.
_LONGEST_PASSAGE = 2000
_PASSAGE = re.compile(rf".{{1,{_LONGEST_PASSAGE}}}(?=\s|\Z)|.{{1,{_LONGEST_PASSAGE}}}", re.DOTALL)

_COLUMNS = ("Bits per character", "Against the best")
_AGAINST_THE_BEST = "Lower is better. The interval is a paired 95% bootstrap over the passages of the text."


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
    learned_texts: Collection[str] = ()
    """Those that overlap the training text, and so flatter every tokenizer's model."""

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
    is_of_a_sample: bool = False
    """Whether its model learned from only a sample of the text that the tokenizer learned from."""
    trained_on: bool = False
    """Whether the tokenizer or its model learned from part of this text. Such a figure is not ranked."""
    order: int | None = None
    """That of the n-gram model."""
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
            "trained_on": self.trained_on,
            "characters": self.characters,
        }


@dataclass(frozen=True)
class NeuralModel:
    """The neural judge's model for one tokenizer, in the figures that the Silbe study gives."""

    parameters: int
    embedding_share: float
    loss: float
    """In nats a token. It does not compare across tokenizers."""
    by_seed: tuple[float, ...]
    """Each seed's bits per character. Empty if the tokenizer has no comparable figure."""
    passes: tuple[int, ...]
    """How often each seed's model went through the text before it was stopped."""


@dataclass(frozen=True)
class BitsTable:
    """One judge's figures for all the tokenizers of a run."""

    method: str
    """Two sentences that say which model gave them, from what text, and what is counted."""
    training_characters: int
    is_sampled: bool
    """Whether the models learned from only a sample of the training text."""
    figures: Mapping[str, Mapping[str, Bits]]
    """By the tokenizer's name, and then by the text's code, as the comparison has both."""
    overall: Mapping[str, Bits]
    """By the tokenizer's name, on `overall_texts` together."""
    overall_texts: tuple[str, ...]
    """The held-out training text in all its languages. If there is none, the test, or the first of named tests."""
    models: Mapping[str, NeuralModel] = field(default_factory=dict)
    """By the tokenizer's name. Only the neural judge has them."""


@dataclass(frozen=True)
class Encoded:
    """Units as one array of ids, in which `end` follows each."""

    ids: Ints
    end: int

    @classmethod
    def of(cls, ids: Ints, lengths: Ints, end: int) -> "Encoded":
        return cls(np.insert(ids, np.cumsum(lengths), end), end)

    @property
    def starts(self) -> Ints:
        """Where each unit starts, and then the length of the whole."""
        return np.concatenate([[0], np.flatnonzero(self.ids == self.end) + 1])


class Sitting:
    """An exam in one tokenizer's ids. It keeps no hold on the tokenizer."""

    def __init__(self, tokenizer: Tokenizer, exam: Exam) -> None:
        engine = engine_of(tokenizer)
        self._unmarked = {}
        scored_units: list[list[int]] = []
        for code, units in exam.texts.items():
            ids = engine.ids(units)
            scored_units += ids
            counts = sum(map(len, units)), sum(map(len, ids))
            returned, reason = _given_back(engine, units, ids)
            unmarked = Bits(np.zeros(len(units)), *counts, returned, reason, bool(exam.corpus_characters))
            self._unmarked[code] = replace(unmarked, trained_on=code in exam.learned_texts)

        scored = _flat(scored_units)
        bulk = exam.training_characters >= _LEAST_FOR_BULK and bulk_encoder(tokenizer, exam.training_characters)
        if bulk and not any(bulk.declines(exam.training)) and not any(may_drop(engine, exam.training)):
            fast_ids, lengths = bulk.encode(exam.training)
            training = fast_ids.astype(np.int64), lengths
        else:
            flat = [_flat(engine.ids(batch)) for batch in batches(exam.training)]
            training = np.concatenate([ids for ids, _ in flat]), np.concatenate([lengths for _, lengths in flat])
        # A vocabulary may have gaps, which put an id beyond its size.
        end = int(max(engine.size - 1, training[0].max(initial=0), scored[0].max(initial=0))) + 1
        self.training = Encoded.of(*training, end)
        self.scored = Encoded.of(*scored, end)

    def marked(self, bits: Floats, order: int | None = None) -> dict[str, Bits]:
        """`bits` has an entry for each of the scored ids."""
        unit_bits = np.add.reduceat(bits, self.scored.starts[:-1])
        marks = {}
        for code, unmarked in self._unmarked.items():
            own, unit_bits = np.split(unit_bits, [len(unmarked.unit_bits)])
            marks[code] = replace(unmarked, unit_bits=own, order=order)
        return marks


def set_exam(parts: Partition, texts: Mapping[str, Iterable[str]], seed: int) -> Exam:
    """`texts` has the units of each text to score on."""
    characters = parts.training_characters
    share = _share(characters, characters, _TRAINING_SAMPLE)
    documents = chain.from_iterable(map(parts.documents_of, parts.texts, parts.training))
    training = _sample((document.rstrip("\n") for document in documents), share, seed)

    whole = {code: units for code, given in texts.items() if (units := list(filter(None, given)))}
    shares = {
        code: _share(sum(map(len, units)), characters // len(whole), _SCORED_SAMPLE) for code, units in whole.items()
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
    return sitting.marked(-np.log2(probabilities(training.ids, sitting.scored.ids, training.end, order)), order)


def bits_table(
    exam: Exam,
    marks: Mapping[str, Mapping[str, Bits]],
    overall: Collection[str],
    model: str | None = None,
) -> BitsTable:
    """`marks` is by tokenizer and then by text. The texts of `overall` are summed, or else the first stands alone."""
    by_text = {code: _against_best({name: marks[name][code] for name in marks}) for code in exam.texts}
    codes = [code for code in exam.texts if code in overall] or list(exam.texts)[:1]
    return BitsTable(
        method=(
            f"Bits per character come from {model or _ngram_model(marks)} over each tokenizer's tokens, "
            f"{exam.description}. They count every token and the end of every line or document."
        ),
        training_characters=exam.training_characters,
        is_sampled=exam.corpus_characters is not None,
        figures={name: {code: by_text[code][name] for code in exam.texts} for name in marks},
        overall=_against_best({name: _together([marks[name][code] for code in codes]) for name in marks}),
        overall_texts=tuple(codes),
    )


def bits_evidence(
    table: BitsTable | None, name: str, labels: Mapping[str, str], baselines: Collection[str]
) -> list[Evidence]:
    """The n-gram's figures for the tokenizer called `name`. `labels` are the tokenizers', by name."""
    if table is None:
        absent = {"reason": "Nothing was held out to measure it on."}
        return [Evidence("bits_per_character", None, "", None), Evidence("bits", absent, "", None)]
    own = table.overall[name]
    value = _as_json(table, name) | {"order": own.order}
    value["baselines"] = {baseline: _figures_as_json(table, baseline) for baseline in baselines}
    rows: list[list[Cell]] = [[labels[other], *_cells(bits)] for other, bits in table.overall.items()]
    shown = Table(["Tokenizer", *_COLUMNS], rows, [_AGAINST_THE_BEST, table.method])
    return [
        Evidence("bits_per_character", own.per_character, "", None),
        Evidence("bits", value, "Bits per character", shown),
    ]


def neural_evidence(table: BitsTable, name: str, labels: Mapping[str, str]) -> Evidence:
    rows: list[list[Cell]] = []
    for other, model in table.models.items():
        spread = f"{min(model.by_seed):.3f} to {max(model.by_seed):.3f}" if model.by_seed else None
        shape = model.parameters, percent(model.embedding_share), f"{model.loss:.3f}"
        rows.append([labels[other], *_cells(table.overall[other]), spread, *shape])
    columns = ["Tokenizer", *_COLUMNS, "Seeds", "Parameters", "Embedding share", "Loss per token"]
    shown = Table(columns, rows, [_AGAINST_THE_BEST, table.method, LOSS_WARNING])
    own = table.models[name]
    finding = ""
    if own.by_seed:
        finding = (
            f"The neural judge's model needs {table.overall[name].per_character:.3f} bits per character with it "
            f"({min(own.by_seed):.3f} to {max(own.by_seed):.3f} across seeds). It has {own.parameters:,} parameters, "
            f"of which {own.embedding_share:.0%} only store tokens."
        )
        if table.overall[name].trained_on:
            finding += " It learned from part of the test text, which flatters it."
    return Evidence("neural", _as_json(table, name) | asdict(own), "The neural judge", shown, finding)


def _as_json(table: BitsTable, name: str) -> dict[str, object]:
    return _figures_as_json(table, name) | {
        "best": next((other for other, bits in table.overall.items() if bits.is_best), None),
        "measured_on": table.overall_texts,
        "training_characters": table.training_characters,
        "sampled": table.is_sampled,
        "method": table.method,
    }


def _figures_as_json(table: BitsTable, name: str) -> dict[str, object]:
    texts = {code: bits.as_json() for code, bits in table.figures[name].items()}
    return table.overall[name].as_json() | {"texts": texts}


def _cells(bits: Bits) -> list[Cell]:
    if bits.reason:
        return [None, "does not give the text back"]
    if bits.over_best is None:
        return [f"{bits.per_character:.3f}", "flattered: it learned from this text"]
    excess = figure_and_interval(bits.over_best, bits.over_best_interval, lambda share, more: f"{share:+.{1 + more}%}")
    standing = " ".join(excess).strip() + (", too close to call" if bits.ties_best else "")
    return [f"{bits.per_character:.3f}", "best" if bits.is_best else standing]


def _ngram_model(marks: Mapping[str, Mapping[str, Bits]]) -> str:
    orders = sorted({bits.order for own in marks.values() for bits in own.values() if bits.order})
    span = " to ".join(map(str, dict.fromkeys(orders[:1] + orders[-1:])))
    return f"an interpolated, modified Kneser-Ney n-gram model of order {span}"


def _flat(units: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """All the ids in a row, and how many each unit has."""
    return np.fromiter(chain.from_iterable(units), np.int64), np.fromiter(map(len, units), np.int64)


def _share(characters: int, corpus_characters: int, sample: tuple[float, int, int]) -> float:
    """The share of a text of so many characters that is to be taken. It may be above 1."""
    share, least, most = sample
    return min(max(least, share * corpus_characters), most) / max(characters, 1)


def _sample(documents: Iterable[str], share: float, seed: int) -> list[str]:
    """Each passage is taken with that chance."""
    draw = random.Random(seed).random
    return [passage for passage in _passages(documents) if draw() < share]


def _passages(documents: Iterable[str]) -> Iterator[str]:
    for document in documents:
        yield from _PASSAGE.findall(document) if len(document) > _LONGEST_PASSAGE else [document]


def _given_back(engine: Engine, units: Sequence[str], ids: Sequence[Sequence[int]]) -> tuple[str, str | None]:
    """A digest of the units as they come back, and what is wrong if they do not. It quotes none of them."""
    digest = hashlib.sha256()
    changed = []
    for unit, own, decoded in zip(units, ids, engine.decode(ids), strict=True):
        # A tokenizer that puts a space before every text cannot tell that one from the text's own.
        is_back = comes_back(unit, decoded) or (engine.spelling.space_marker and unit == " " + decoded)
        if not is_back:
            changed.append(_change(unit, decoded, engine.unknown_id in own))
        digest.update((unit if is_back else decoded).encode(errors="replace") + b"\0")
    if not changed:
        return digest.hexdigest(), None
    commonest = max(sorted(set(changed)), key=changed.count)
    return (
        digest.hexdigest(),
        f"It does not give the text back: {commonest} ({len(changed):,} of {len(units):,} passages differ).",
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
    return replace(
        parts[0],
        unit_bits=np.concatenate([part.unit_bits for part in parts]),
        characters=sum(part.characters for part in parts),
        tokens=sum(part.tokens for part in parts),
        returned="".join(part.returned for part in parts),
        reason=next((part.reason for part in parts if part.reason), None),
        trained_on=any(part.trained_on for part in parts),
    )


def _against_best(marks: Mapping[str, Bits]) -> dict[str, Bits]:
    """The units are resampled together for all, so an interval is that of a paired difference."""
    names = [name for name, bits in marks.items() if not bits.reason and not bits.trained_on]
    names.sort(key=lambda name: marks[name].total)
    ranked = dict(marks)
    if not names:
        return ranked
    [sums] = resampled_sums(np.array([marks[name].unit_bits for name in names]))
    for number, name in enumerate(names):
        over_best = marks[name].total / marks[names[0]].total - 1
        bounds = ratio_interval(sums[number] - sums[0], sums[0]) if sums is not None and over_best else None
        ranked[name] = replace(marks[name], over_best=over_best, over_best_interval=bounds)
    return ranked
