"""What tuning minimises, and the rows that it may change. This module imports torch.

    a causal model: the next-token loss on the corpus, and on a little English
    an encoder:     1 − the cosine between its vector of a text and the base's

No gradient is taken for a frozen weight. The model's own tensors hold the current rows, and the gradient reaches
`NewRows` through a hook on the embedding, and through an output layer that is worked out here.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..request import NewToken
from .quality import Measure
from .readers import PADDING, CausalReader, EncoderReader, Reader, batches

_RATE = 0.07
"""Adam's rate, as a share of the spread of the old rows' numbers."""
_BIAS_SPREAD = 0.5
_SHARE_OF_ALL = 0.3
_SHARE_OF_PIECE = 0.6
_LOGIT_STEP = 0.3
"""About how far one step may move a logit, along any one direction of the hidden states."""
_ENGLISH_WEIGHT = 1.0
_MOST_ENGLISH_FACTOR = 100
_ENGLISH_ALLOWANCE = 0.0025
"""How much worse English may get: as a share of its bits, or as a fall of its cosine."""
_SAMPLED_PER_UNIT_MASS = 30_000
_LEAST_CHANCE = 0.01
_MOST_PASSAGES_COUNTED = 2000


class NewRows:
    """The new tokens' rows of one tensor.

    row = its start + its own change + a change shared by tokens with its first piece + one for its last + one for all

    The shared changes let a rare token learn from the others.
    """

    def __init__(self, parameter: Tensor, tokens: Sequence[NewToken]) -> None:
        self.parameter = parameter
        self.ids = torch.tensor([token.id for token in tokens], device=parameter.device)
        self.start = parameter[self.ids].clone()
        sample = parameter[:: len(parameter) // 2000 + 1]
        self.rate = _RATE * (float((sample - sample.mean(0)).std()) if parameter.ndim > 1 else _BIAS_SPREAD)
        self._damped: tuple[Tensor, Tensor] | None = None

        self._groups = []
        self.changes: list[Tensor] = []
        for share, keys in (
            (1.0, [token.id for token in tokens]),
            (_SHARE_OF_PIECE, [token.base_ids[:1] for token in tokens]),
            (_SHARE_OF_PIECE, [token.base_ids[-1:] for token in tokens]),
            (_SHARE_OF_ALL, [None] * len(tokens)),
        ):
            numbers: dict[object, int] = {}
            groups = [numbers.setdefault(key, len(numbers)) for key in keys]
            self._groups.append((share, torch.tensor(groups, device=parameter.device)))
            self.changes.append(parameter.new_zeros(len(numbers), *parameter.shape[1:]).requires_grad_())

    def damp(self, states: Tensor) -> None:
        """Take small steps in the few directions in which the output layer's inputs, `states`, are large.

        In SmolLM2 the largest is 80 times the hundredth. A rate that suits the rest would throw the logits about there.
        """
        _, sizes, directions = torch.linalg.svd(states.cpu() / len(states) ** 0.5, full_matrices=False)
        harmless = _LOGIT_STEP / self.rate / states.shape[1] ** 0.5
        removed = 1 - harmless / (sizes**2 + harmless**2).sqrt()
        self._damped = directions.to(states.device), removed.to(states.device)

    def current(self) -> Tensor:
        change = sum(
            share * changes[groups] for (share, groups), changes in zip(self._groups, self.changes, strict=True)
        )
        if self._damped:
            directions, removed = self._damped
            change = change - (change @ directions.T * removed) @ directions
        return self.start + change

    def put(self, rows: Tensor) -> None:
        self.parameter.data[self.ids] = rows.detach()


class Objective(ABC):
    measure: Measure

    def __init__(self, reader: Reader, tokens: Sequence[NewToken]) -> None:
        self.reader = reader
        self.input_rows = NewRows(reader.embedding.weight, tokens)
        self.trained = [self.input_rows]
        self.care_for_english = 1
        """It is raised when the judges find English harmed."""
        self._place = torch.full((len(reader.embedding.weight),), -1, device=reader.device)
        """By id: a token's place among the new ones, or -1 if it is old."""
        self._place[self.input_rows.ids] = torch.arange(len(tokens), device=reader.device)
        # Some embeddings, such as Gemma's, multiply their rows by a constant.
        self._input_scale = reader.embedding(self.input_rows.ids[None]).norm() / self.input_rows.start.norm()

    def usable(self, passages: Sequence[str]) -> list[str]:
        return list(passages)

    @abstractmethod
    def prepare(self, passages: Sequence[str], english: Sequence[str]) -> None:
        """Look at the training text, before the first step."""

    @abstractmethod
    def loss(self, passages: Sequence[str]) -> Tensor:
        """The loss of one batch under the current rows, with its gradient."""

    @abstractmethod
    def judge(self, passages: Sequence[str]) -> Tensor:
        """Each passage's loss, from the model as it stands and with no short cut."""

    @abstractmethod
    def figure(self, losses: Tensor, passages: Sequence[str]) -> float:
        """Those losses as the `measure`."""

    @abstractmethod
    def most_for_english(self, before: Tensor) -> float:
        """How high the sum of the English losses may rise."""

    @contextmanager
    def _reading_through(self, rows: Tensor) -> Iterator[None]:
        def with_gradient(_: Any, inputs: tuple[Tensor], output: Tensor) -> Tensor:
            places = self._place[inputs[0]]
            return output + (rows - rows.detach())[places] * (places >= 0)[..., None] * self._input_scale

        self.input_rows.put(rows)
        with self.reader.embedding.register_forward_hook(with_gradient):
            yield


class _Predictions(NamedTuple):
    """For each position, all that its loss needs besides the new output rows."""

    states: Tensor
    old_total: Tensor
    """The log of the summed exponentials of the old tokens' logits."""
    old_logit: Tensor
    """The target's logit, if the target is old."""
    place: Tensor
    """The target's place among the new tokens, or -1."""


class NextToken(Objective):
    """The old tokens' logits are a fifth of a small model's work, so training sums only a weighted sample of them.

    English has hardly a new token, so its states hardly change. They are worked out once, and guard every step.
    """

    measure = "bits_per_character"
    reader: CausalReader

    def __init__(self, reader: CausalReader, tokens: Sequence[NewToken], seed: int) -> None:
        super().__init__(reader, tokens)
        self._head = reader.model.get_output_embeddings()
        self._output_rows = self.input_rows
        if self._head.weight is not self.input_rows.parameter:
            self._output_rows = NewRows(self._head.weight, tokens)
            self.trained.append(self._output_rows)
        self._bias_rows = None if self._head.bias is None else NewRows(self._head.bias, tokens)
        self.trained += filter(None, [self._bias_rows])
        self._logit_scale, self._logit_cap = self._probe_logits()
        self._english_factor = 1.0
        self._english_at_start: float | None = None
        self._generator = torch.Generator().manual_seed(seed)
        self._chance = (self._place < 0).float()
        """By id: the chance that a token is in a step's sample."""

    def prepare(self, passages: Sequence[str], english: Sequence[str]) -> None:
        with torch.no_grad():
            self._english = self._predict_all(english)
            states = self._predict_all(passages[: len(english) // 3 + 1]).states
            self._output_rows.damp(torch.cat([states, self._english.states]) * self._logit_scale)
            mass = self._as_logits(self._head(states[:: len(states) // 200 + 1])).softmax(1).mean(0)
        ids = torch.tensor([id_ for ids in self.reader.ids(passages[:_MOST_PASSAGES_COUNTED]) for id_ in ids])
        mass = mass.maximum(ids.bincount(minlength=len(mass)).to(mass) / len(ids))
        self._chance *= (mass * _SAMPLED_PER_UNIT_MASS).clamp(_LEAST_CHANCE, 1)

    def loss(self, passages: Sequence[str]) -> Tensor:
        rows = {trained: trained.current() for trained in self.trained}
        with self._reading_through(rows[self.input_rows]):
            predictions = self._predict(self.reader.ids(passages))
        output = rows[self._output_rows], (rows[self._bias_rows] if self._bias_rows else 0)
        english = self._nats(self._english, *output)

        # English counts for more while its loss is rising, and for less again once it is back.
        self._english_at_start = self._english_at_start or english.item()
        is_rising = english.item() > self._english_at_start * (1 + _ENGLISH_ALLOWANCE / 4)
        self._english_factor = min(max(self._english_factor * (1.2 if is_rising else 0.95), 1), _MOST_ENGLISH_FACTOR)
        weight = _ENGLISH_WEIGHT * self._english_factor * self.care_for_english
        return self._nats(predictions, *output) + weight * english

    def judge(self, passages: Sequence[str]) -> Tensor:
        return self.reader.read(passages)

    def figure(self, losses: Tensor, passages: Sequence[str]) -> float:
        return float(losses.sum()) / sum(map(len, passages))

    def most_for_english(self, before: Tensor) -> float:
        return float(before.sum()) * (1 + _ENGLISH_ALLOWANCE)

    def _predict_all(self, passages: Sequence[str]) -> _Predictions:
        sequences = self.reader.ids(passages)
        parts = [self._predict([sequences[place] for place in places]) for places in batches(sequences)]
        return _Predictions(*map(torch.cat, zip(*parts, strict=True)))

    def _predict(self, sequences: Sequence[Sequence[int]]) -> _Predictions:
        inputs, targets = self.reader.inputs_and_targets(self.reader.padded(sequences))
        caught = []

        def catch(_: Any, arguments: tuple[Tensor]) -> tuple[Tensor]:
            caught.append(arguments[0])
            return (arguments[0].detach()[:, :0],)  # This leaves the output layer no position to work on.

        with self._head.register_forward_pre_hook(catch):
            self.reader.model(input_ids=inputs, use_cache=False)
        states, targets = caught[0][targets != PADDING], targets[targets != PADDING]

        chance = self._chance.clone()
        chance[targets] = (self._place[targets] < 0).float()
        draws = torch.rand(len(chance), generator=self._generator).to(chance.device)
        sample = (draws < chance).nonzero()[:, 0]
        bias = None if self._head.bias is None else self._head.bias[sample]
        logits = self._as_logits(torch.nn.functional.linear(states, self._head.weight[sample], bias))
        columns = torch.searchsorted(sample, targets).clamp(max=len(sample) - 1)
        total = (logits - chance[sample].log()).logsumexp(1)
        return _Predictions(states, total, logits.gather(1, columns[:, None])[:, 0], self._place[targets])

    def _nats(self, predictions: _Predictions, rows: Tensor, bias: Tensor | int) -> Tensor:
        logits = self._as_logits(predictions.states @ rows.T + bias)
        new_logit = logits.gather(1, predictions.place.clamp(min=0)[:, None])[:, 0]
        target = torch.where(predictions.place >= 0, new_logit, predictions.old_logit)
        return (torch.logaddexp(predictions.old_total, logits.logsumexp(1)) - target).mean()

    def _as_logits(self, outputs: Tensor) -> Tensor:
        logits = outputs * self._logit_scale
        return self._logit_cap * (logits / self._logit_cap).tanh() if self._logit_cap else logits

    def _probe_logits(self) -> tuple[float, float | None]:
        """Some models scale their output layer's numbers, or cap them softly. A small and a huge one show how."""
        small, huge = 1e-3, 1e6

        def probe(_: Any, __: Any, output: Tensor) -> Tensor:
            output[..., 0], output[..., 1] = small, huge
            return output

        with torch.no_grad(), self._head.register_forward_hook(probe):
            logits = self.reader.model(input_ids=self.reader.padded([self.reader.start]), use_cache=False).logits
        from_small, from_huge = logits[0, 0, :2].tolist()
        scale = from_small / small
        return scale, (from_huge if from_huge < scale * huge / 2 else None)


class MatchingVectors(Objective):
    """Half of the passages are cut to a random run of their words, so that a small corpus gives many texts."""

    measure = "cosine"
    reader: EncoderReader

    def __init__(self, reader: EncoderReader, base: Reader, tokens: Sequence[NewToken], seed: int) -> None:
        super().__init__(reader, tokens)
        self._base = base
        self._random = random.Random(seed)
        self._targets: dict[tuple[str, ...], Tensor] = {}
        self._english: list[str] = []

    def usable(self, passages: Sequence[str]) -> list[str]:
        """Matching a vector of text that the base loses would teach the new tokens to mean nothing."""
        engine = self._base.engine
        if engine.unknown_id is None:
            return list(passages)
        readable = []
        for passage in passages:
            words = passage.split(" ")
            cuts = engine.ids(words, plain=True)
            readable.append(
                " ".join(word for word, ids in zip(words, cuts, strict=True) if engine.unknown_id not in ids)
            )
        return [passage for passage in dict.fromkeys(readable) if any(map(str.isalpha, passage))]

    def prepare(self, passages: Sequence[str], english: Sequence[str]) -> None:
        cuts = zip(english, self.reader.ids(english), strict=True)
        self._english = [passage for passage, ids in cuts if (self._place[ids] >= 0).any()]

    def loss(self, passages: Sequence[str]) -> Tensor:
        texts = [self._some_of(passage) if self._random.random() < 0.5 else passage for passage in passages]
        texts += self._random.sample(self._english, min(len(self._english), self.care_for_english))
        with self._reading_through(self.input_rows.current()):
            vectors = self.reader.vectors(self.reader.padded(self.reader.ids(texts)))
        return 1 - (vectors * self._base.read(texts).to(vectors.device)).sum(1).mean()

    def judge(self, passages: Sequence[str]) -> Tensor:
        key = tuple(passages)
        if key not in self._targets:
            self._targets[key] = self._base.read(passages)
        return 1 - (self.reader.read(passages) * self._targets[key]).sum(1)

    def figure(self, losses: Tensor, passages: Sequence[str]) -> float:
        return 1 - float(losses.mean())

    def most_for_english(self, before: Tensor) -> float:
        return float(before.sum()) + _ENGLISH_ALLOWANCE * len(before)

    def _some_of(self, passage: str) -> str:
        words = passage.split()
        length = self._random.randint(1, len(words))
        start = self._random.randint(0, len(words) - length)
        return " ".join(words[start : start + length])
