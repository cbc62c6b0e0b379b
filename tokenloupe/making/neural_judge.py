"""The neural judge: a small causal model for each tokenizer, whose bits per character check the n-gram model's.

The model is a one-layer LSTM with tied embeddings. Every tokenizer's has the same shape, and sees the same passages in
the same batches. A tenth of the passages only says when to stop, so the scored text has no say in the training.
It needs torch, which is imported when a model is trained.
"""

import copy
import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import Floats
from ..errors import CorpusError, OptionError
from ..extras import require_models, torch_device
from ..progress import report
from ..tokenizer.handle import Tokenizer, unload
from .bits import BitsTable, Encoded, Exam, NeuralModel, Sitting, bits_table
from .kneser_ney import Ints
from .request import JUDGES, Request

SEEDS = 3
STAGE = "Training model"
"""How its reports of progress begin."""

_SMALL_WIDTH = 128
_LARGE_WIDTH = 256
_LARGE_TEXT = 2_000_000
_STOPPING_SHARE = 0.1
_LEAST_BATCH_CHARACTERS = 1000
_MOST_BATCHES = 1000
_RATE_TIMES_WIDTH = 2.0
_DROPOUT = 0.2
_WEIGHT_DECAY = 0.1
# Training stops after a pass that lowers the bits of the stopping text by less than this.
_LEAST_GAIN = 0.005
_MOST_PASSES = 40
_USUAL_PASSES = 6


@dataclass(frozen=True)
class _Batch:
    """Units as rows of a matrix. The short rows are filled up, and `is_real` is False there."""

    inputs: Ints
    is_real: NDArray[np.bool_]
    places: Ints
    """Where each id to be predicted lies in the encoded text."""
    targets: Ints


@dataclass(frozen=True)
class _Run:
    """What is kept of one seed's model."""

    bits: Floats
    passes: int
    parameters: int
    token_parameters: int


def check_judge(request: Request) -> None:
    """Refuse at once a judge that could not give its verdict."""
    if request.judge not in JUDGES:
        raise OptionError(f"“{request.judge}” is no judge. Choose {' or '.join(JUDGES)}.")
    if request.judge != "neural":
        return
    require_models("The neural judge")
    if not (request.recipe.holdout or request.inputs.test_files or request.inputs.domains):
        raise OptionError("The neural judge needs text to score on. Hold some out, or give a test.")


def judge_neurally(tokenizers: Sequence[Tokenizer], exam: Exam, overall: Collection[str]) -> BitsTable:
    """Each unit's bits are the mean over the seeds. `overall` is as for `bits_table`."""
    if len(exam.training) < 2:
        raise CorpusError("The neural judge needs at least two lines to learn from, since one says when to stop.")
    width = _LARGE_WIDTH if exam.training_characters > _LARGE_TEXT else _SMALL_WIDTH
    numbers = random.Random(exam.seed).sample(range(len(exam.training)), len(exam.training))
    stopping_count = math.ceil(_STOPPING_SHARE * len(numbers))
    batch_characters = max(_LEAST_BATCH_CHARACTERS, exam.training_characters // _MOST_BATCHES)
    stopping_groups = _grouped(exam.training, numbers[:stopping_count], batch_characters)
    learning_groups = _grouped(exam.training, numbers[stopping_count:], batch_characters)
    scored_units = [unit for units in exam.texts.values() for unit in units]
    scored_groups = _grouped(scored_units, range(len(scored_units)), batch_characters)

    sittings = {}
    for tokenizer in tokenizers:
        sittings[tokenizer.name] = Sitting(tokenizer, exam)
        unload(tokenizer)
    # A pass costs about this many multiplications.
    costs = [len(sitting.training.ids) * (sitting.training.end + 8 * width) for sitting in sittings.values()]
    clock = _Clock([cost for cost in costs for _ in range(SEEDS)])

    trained = {}
    with _torch_set_for(width):
        for name, sitting in sittings.items():
            learning = _batches(sitting.training, learning_groups)
            stopping = _batches(sitting.training, stopping_groups)
            scored = _batches(sitting.scored, scored_groups)
            runs = []
            for seed in range(exam.seed, exam.seed + SEEDS):
                model = _Model(sitting.training.end + 1, width, seed)
                passes = model.learn(learning, stopping, clock.tick)
                clock.finish(passes)
                runs.append(_Run(model.bits(scored), passes, *model.sizes))
            trained[name] = runs

    marks = {name: sittings[name].marked(np.mean([run.bits for run in trained[name]], axis=0)) for name in trained}
    table = bits_table(exam, marks, overall, _description(width))
    return replace(table, models={name: _summary(table, name, sittings[name], trained[name]) for name in trained})


def _summary(table: BitsTable, name: str, sitting: Sitting, runs: Sequence[_Run]) -> NeuralModel:
    overall = table.overall[name]
    by_seed = [sitting.marked(run.bits) for run in runs]
    totals = [sum(marks[code].total for code in table.overall_texts) for marks in by_seed]
    return NeuralModel(
        parameters=runs[0].parameters,
        embedding_share=runs[0].token_parameters / runs[0].parameters,
        loss=overall.total * math.log(2) / (overall.tokens + len(overall.unit_bits)),
        by_seed=() if overall.reason else tuple(total / overall.characters for total in totals),
        passes=tuple(run.passes for run in runs),
    )


def _description(width: int) -> str:
    return (
        f"a one-layer LSTM of width {width} with tied embeddings (the mean of {SEEDS} seeds, each stopped on a tenth "
        "of its text that it was not trained on)"
    )


class _Model:
    """The weights that are scored are a running average of those being trained, which needs no schedule of rates."""

    def __init__(self, symbols: int, width: int, seed: int) -> None:
        import torch

        torch.manual_seed(seed % 2**64)
        self._device = torch_device()
        self._shuffle = random.Random(seed).sample
        self._rate = _RATE_TIMES_WIDTH / width
        layers = {
            "embedding": torch.nn.Embedding(symbols, width),
            "lstm": torch.nn.LSTM(width, width, batch_first=True),
            "output": torch.nn.Linear(width, symbols),
        }
        torch.nn.init.normal_(layers["embedding"].weight, std=0.1)
        layers["output"].weight = layers["embedding"].weight
        self._layers = torch.nn.ModuleDict(layers).to(self._device)

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of all its parameters, and of those that only store tokens."""
        total, of_tokens = (
            sum(weights.numel() for weights in part.parameters()) for part in (self._layers, self._layers["output"])
        )
        return total, of_tokens

    def learn(self, batches: Sequence[_Batch], stopping: Sequence[_Batch], tick: Callable[[float], None]) -> int:
        """Keep the weights that did best on `stopping`, and give the number of passes. `tick` is told of those done."""
        import torch

        bias = self._layers["output"].bias
        counts = np.bincount(np.concatenate([batch.targets for batch in batches]), minlength=len(bias))
        bias.data.copy_(torch.as_tensor(np.log(counts + 0.5), dtype=bias.dtype))  # This saves the first pass.
        trained = copy.deepcopy(self._layers)
        groups = [
            {"params": [weights for weights in trained.parameters() if weights.dim() > 1]},
            {"params": [weights for weights in trained.parameters() if weights.dim() == 1], "weight_decay": 0},
        ]
        # A fused step is several times faster, but not every kind of GPU has one.
        is_fused = self._device in ("cpu", "cuda")
        optimiser = torch.optim.AdamW(groups, self._rate, weight_decay=_WEIGHT_DECAY, fused=is_fused)
        fewest_bits, best = math.inf, self._layers.state_dict()
        for passes in range(1, _MOST_PASSES + 1):
            for number, batch in enumerate(self._shuffle(batches, len(batches))):
                tick(passes - 1 + number / len(batches))
                optimiser.zero_grad()
                self._losses(trained, batch, _DROPOUT).mean().backward()
                optimiser.step()
                for average, weights in zip(self._layers.parameters(), trained.parameters(), strict=True):
                    average.data.lerp_(weights.data, min(2 / len(batches), 1))
            bits = float(self.bits(stopping).sum())
            is_done = bits > fewest_bits * (1 - _LEAST_GAIN)
            if bits < fewest_bits:
                fewest_bits, best = bits, copy.deepcopy(self._layers.state_dict())
            if is_done:
                break
        self._layers.load_state_dict(best)
        return passes

    def bits(self, batches: Sequence[_Batch]) -> Floats:
        """The bits of each id of the batches, in the order of the text."""
        import torch

        with torch.no_grad():
            losses = np.concatenate([self._losses(self._layers, batch, 0).cpu().numpy() for batch in batches])
        in_order = np.argsort(np.concatenate([batch.places for batch in batches]))
        return np.asarray(losses[in_order] / math.log(2), np.float64)

    def _losses(self, layers: Any, batch: _Batch, dropout: float) -> Any:
        import torch
        from torch.nn import functional

        tensor = partial(torch.as_tensor, device=self._device)
        states, _ = layers["lstm"](functional.dropout(layers["embedding"](tensor(batch.inputs)), dropout))
        logits = layers["output"](functional.dropout(states[tensor(batch.is_real)], dropout))
        return functional.cross_entropy(logits, tensor(batch.targets), reduction="none")


@contextmanager
def _torch_set_for(width: int) -> Iterator[None]:
    """A small model's matrices are too small to share among threads. The caller's random state is kept."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1 if width == _SMALL_WIDTH else threads)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)


def _grouped(units: Sequence[str], numbers: Collection[int], characters: int) -> list[list[int]]:
    """Units of about one length go together, so that little of a batch is filling."""
    groups: list[list[int]] = []
    for number in sorted(numbers, key=lambda number: len(units[number])):
        if not groups or len(groups[-1]) * len(units[number]) >= characters:
            groups.append([])
        groups[-1].append(number)
    return groups


def _batches(text: Encoded, groups: Sequence[Sequence[int]]) -> list[_Batch]:
    starts = text.starts
    lengths = np.diff(starts)
    preceding = np.roll(text.ids, 1)  # An end precedes every unit, the first too.
    batches = []
    for group in map(np.array, groups):
        steps = np.arange(lengths[group].max())
        is_real = steps < lengths[group, None]
        places = np.where(is_real, starts[group, None] + steps, 0)
        batches.append(_Batch(preceding[places], is_real, places[is_real], text.ids[places[is_real]]))
    return batches


class _Clock:
    """Reports which model is being trained, and estimates the time left from the speed so far."""

    def __init__(self, costs: Sequence[int]) -> None:
        """`costs` has, for each model in turn, the relative cost of one pass."""
        self._costs = costs
        self._passes: list[int] = []
        self._started = 0.0
        self._reported = -math.inf
        report("Starting the neural judge")

    def finish(self, passes: int) -> None:
        self._passes.append(passes)

    def tick(self, passes: float) -> None:
        now = monotonic()
        self._started = self._started or now
        if now - max(self._reported, self._started) < 1:
            return
        self._reported = now
        number = len(self._passes)
        expected = self._passes[-1] if self._passes else _USUAL_PASSES
        done = float(np.dot([*self._passes, passes], self._costs[: number + 1]))
        left = max(expected - passes, 0.5) * self._costs[number] + expected * sum(self._costs[number + 1 :])
        seconds = (now - self._started) * left / done
        estimate = f"about {seconds / 60:.0f} min left" if seconds > 60 else "under a minute left"
        report(f"{STAGE} {number + 1} of {len(self._costs)}, {estimate}", done / (done + left))
