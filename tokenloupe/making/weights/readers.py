"""Run a model on passages of text: a causal model for its bits, and an encoder for its sentence vectors.

A reader is a model in float32 with its tokenizer, on the GPU if there is one. Passages of about one length share a
batch, so that little is padding. This module imports torch.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from ...extras import torch_device
from ...tokenizer.engine import Engine
from .loading import load_model, load_sentence_model

PADDING = -1
BATCH_TOKENS = 256
"""A processor multiplies matrices at nearly its full speed from this many rows."""
_GENERATED_TOKENS = 24
_TIMING_SECONDS = 1.0
_MOST_TIMINGS = 5


class Reader(ABC):
    def __init__(self, model: Any, engine: Engine, start: Sequence[int], end: Sequence[int]) -> None:
        self.device = torch_device()
        self.model = model.requires_grad_(False).to(self.device)
        self.engine = engine
        self._start = start
        self._end = end

    @property
    def embedding(self) -> Any:
        return self.model.get_input_embeddings()

    @abstractmethod
    def read(self, passages: Sequence[str]) -> torch.Tensor:
        """Each passage's bits or vector, on the CPU."""

    @abstractmethod
    def characters_per_second(self, passages: Sequence[str]) -> float: ...

    def ids(self, passages: Sequence[str]) -> list[list[int]]:
        return [[*self._start, *ids, *self._end] for ids in self.engine.ids(passages, plain=True)]

    def padded(self, sequences: Sequence[Sequence[int]]) -> torch.Tensor:
        longest = max(map(len, sequences))
        return torch.tensor([[*ids, *[PADDING] * (longest - len(ids))] for ids in sequences], device=self.device)

    def _in_batches(self, passages: Sequence[str], run: Any) -> torch.Tensor:
        sequences = self.ids(passages)
        results: dict[int, torch.Tensor] = {}
        with torch.no_grad():
            for places in batches(sequences):
                results |= dict(zip(places, run(self.padded([sequences[at] for at in places])).cpu(), strict=True))
        return torch.stack([results[place] for place in range(len(passages))])


class CausalReader(Reader):
    """Each passage follows the tokens that start a text, which are not scored."""

    def __init__(self, folder: Path, engine: Engine) -> None:
        model = load_model(folder)
        self.start = _start_of_text(engine, model.config.get_text_config())
        super().__init__(model, engine, self.start, ())

    def read(self, passages: Sequence[str]) -> torch.Tensor:
        return self._in_batches(passages, self._bits)

    def inputs_and_targets(self, batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The padding needs no mask, since it comes last and no token looks ahead."""
        targets = batch[:, 1:].clone()
        targets[:, : len(self.start) - 1] = PADDING
        return batch[:, :-1].clamp(min=0), targets

    def characters_per_second(self, passages: Sequence[str]) -> float:
        """Tokens per second, times the characters that a token of this text holds."""
        tokens = sum(map(len, self.engine.ids(passages, plain=True)))
        return sum(map(len, passages)) / max(tokens, 1) / self._seconds_per_token

    @cached_property
    def _seconds_per_token(self) -> float:
        """The quickest of a few steps of generating, which a busy moment does not slow. No language changes it."""
        ids = self.padded([self.start])
        clock = _StepClock()
        length = {"min_new_tokens": _GENERATED_TOKENS, "max_new_tokens": _GENERATED_TOKENS}
        self.model.generate(ids, attention_mask=torch.ones_like(ids), streamer=clock, num_beams=1, **length)
        return clock.quickest_step

    def _bits(self, batch: torch.Tensor) -> torch.Tensor:
        if batch.shape[1] == 1:  # The tokenizer dropped all of these passages.
            return torch.zeros(len(batch))
        inputs, targets = self.inputs_and_targets(batch)
        logits = self.model(input_ids=inputs, use_cache=False).logits
        nats = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), targets.flatten(), ignore_index=PADDING, reduction="none"
        )
        return nats.view_as(targets).sum(1) / math.log(2)


class EncoderReader(Reader):
    """A sentence's vector is the one that sentence-transformers gives, or else the mean of its tokens' last states."""

    def __init__(self, folder: Path, engine: Engine) -> None:
        self.sentence_model = load_sentence_model(folder) if find_spec("sentence_transformers") else None
        if self.sentence_model is None:
            whole = load_model(folder)
            model = whole.get_encoder() if whole.config.is_encoder_decoder else whole.base_model
        else:
            model = self.sentence_model.requires_grad_(False).to(torch_device()).transformers_model
        super().__init__(model, engine, engine.start_ids, engine.end_ids)

    def read(self, passages: Sequence[str]) -> torch.Tensor:
        return self._in_batches(passages, self.vectors)

    def vectors(self, batch: torch.Tensor) -> torch.Tensor:
        """They have length 1."""
        mask = batch != PADDING
        inputs = {"input_ids": batch.clamp(min=0), "attention_mask": mask.long()}
        if self.sentence_model is None:
            vectors = (self.model(**inputs).last_hidden_state * mask[..., None]).sum(1)
        else:
            vectors = self.sentence_model(inputs)["sentence_embedding"]
        return torch.nn.functional.normalize(vectors, dim=1)

    def characters_per_second(self, passages: Sequence[str]) -> float:
        """The quickest of a few readings."""
        timings: list[float] = []
        while sum(timings) < _TIMING_SECONDS and len(timings) < _MOST_TIMINGS:
            started = time.perf_counter()
            self.read(passages)
            timings.append(time.perf_counter() - started)
        return sum(map(len, passages)) / min(timings)


def batches(sequences: Sequence[Sequence[int]], tokens: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """The places of sequences of about one length, which with their padding are up to `tokens` in all."""
    batch: list[int] = []
    for place in sorted(range(len(sequences)), key=lambda place: len(sequences[place])):
        if batch and (len(batch) + 1) * len(sequences[place]) > tokens:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def _start_of_text(engine: Engine, config: Any) -> Sequence[int]:
    """A chat model's BOS may open a turn, and not a text, so it counts only where nothing better is known."""
    if engine.start_ids:
        return engine.start_ids
    candidates = [getattr(config, key, None) for key in ("bos_token_id", "eos_token_id")]
    for id_ in [engine.backend.token_to_id("<|endoftext|>"), *candidates]:
        if isinstance(id_, int) and engine.backend.id_to_token(id_):
            return [id_]
    return engine.ids(["\n"])[0] or [0]


class _StepClock:
    """A streamer for `generate`, which calls `put` with the prompt and then with each token."""

    def __init__(self) -> None:
        self._times: list[float] = []

    def put(self, ids: torch.Tensor) -> None:
        self._times.append(time.perf_counter())

    def end(self) -> None:
        pass

    @property
    def quickest_step(self) -> float:
        return min(later - earlier for earlier, later in zip(self._times, self._times[1:], strict=False))
