"""Train the new tokens' rows for a given time, and store the best of them. This module imports torch.

Some passages of the corpus and some English sentences are set aside as judges. Now and then a running average of the
rows is rounded as it will be stored, and the model is run on them. Rows are kept only if they beat the best so far,
beat the start by more than chance, and leave English nearly as it was, if need be with only part of their change.
Only their bytes are then overwritten in the files. `objectives.py` has the losses.
"""

import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from ...progress import report
from ..request import NewToken
from .model import ModelPlan
from .objectives import MatchingVectors, NewRows, NextToken, Objective
from .quality import Tuning
from .readers import BATCH_TOKENS, CausalReader, EncoderReader, Reader, batches
from .safetensors import read_header, read_rows, write_rows

_FEWEST_PASSAGES = 10
_FEWEST_JUDGES = 3
_MOST_JUDGES = 60
_JUDGES_SHARE = 0.1
_ENGLISH_JUDGES = 12
_TIME_FOR_JUDGES = 0.08
"""The share of the time that one judging may take."""
_JUDGINGS = 6
_SHARES_OF_THE_CHANGE = (1, 0.8, 0.6, 0.4)
_MOST_PASSES = 30
_WARM_UP_STEPS = 3
_AVERAGED_SHARE = 0.1
_PASSAGES_SORTED_TOGETHER = 2000
_GPU_BATCH_TOKENS = 2048
_OUTPUT_LAYER = re.compile(r"head|out|decoder\.weight")
_TORCH_TYPES = {"F64": torch.float64, "F32": torch.float32, "F16": torch.float16, "BF16": torch.bfloat16}


@dataclass(frozen=True)
class _Stored:
    """A tensor in the model's files, and the rows that train for it."""

    file: Path
    name: str
    dtype: torch.dtype
    rows: NewRows


def tune(
    reader: Reader,
    base: Reader | None,
    plan: ModelPlan,
    folder: Path,
    tokens: Sequence[NewToken],
    passages: Sequence[str],
    english: Sequence[str],
    *,
    seconds: float,
    seed: int,
) -> Tuning:
    """`reader` runs the model in `folder`. An encoder also needs its `base`, whose vectors it is to match."""
    reader.read(english[:1])  # The first run finishes loading the model, and would upset the timings.
    clock = _Clock(seconds)
    measure = NextToken.measure if base is None else MatchingVectors.measure

    def untuned(reason: str) -> Tuning:
        return Tuning(round(clock.elapsed, 1), 0, 0, False, measure, None, None, (), reason)

    if not tokens:
        return untuned("There are no new tokens.")
    objective: Objective
    if isinstance(reader, CausalReader):
        objective = NextToken(reader, tokens, seed)
    else:
        assert isinstance(reader, EncoderReader) and base
        objective = MatchingVectors(reader, base, tokens, seed)
    usable = objective.usable(passages)
    if len(usable) < _FEWEST_PASSAGES <= len(passages):
        return untuned("The base loses this text, so it has no vectors worth matching.")
    if len(usable) < _FEWEST_PASSAGES:
        return untuned(f"It needs at least {_FEWEST_PASSAGES} different lines of text.")
    chance = random.Random(seed)
    chance.shuffle(usable)

    stored = list(_stored_tensors(plan, folder, objective.trained))
    report("Tuning", 0)
    judges = _Judges(objective, stored, usable, english[:_ENGLISH_JUDGES], seconds * _TIME_FOR_JUDGES)
    training = usable[len(judges.passages) :]
    # Where there is time for only a few judges, there is time for only a little English.
    objective.prepare(training, english[_ENGLISH_JUDGES:][: 2 * len(judges.english)])
    steps, tokens_seen = _train(objective, judges, training, chance, clock)

    for tensor in stored if judges.best_rows else ():
        write_rows(tensor.file, tensor.name, tensor.rows.ids.tolist(), judges.best_rows[tensor.rows].cpu().numpy())
    reason = "No rows did clearly better on text that was set aside, with English unharmed."
    if tokens_seen < sum(map(len, reader.ids(training[:_MOST_JUDGES]))):
        reason = "The time was too short for this model."
    return Tuning(
        seconds=round(clock.elapsed, 1),
        steps=steps,
        tokens=tokens_seen,
        improved=bool(judges.best_rows),
        measure=measure,
        before=round(objective.figure(judges.before, judges.passages), 5),
        after=round(objective.figure(judges.best, judges.passages), 5),
        tensors=tuple(tensor.name for tensor in stored if judges.best_rows),
        reason=None if judges.best_rows else reason,
    )


class _Clock:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._started = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started


class _Judges:
    """The text that is set aside, and the best rows by it. They are as many as can be read in `seconds`."""

    def __init__(
        self,
        objective: Objective,
        stored: Sequence[_Stored],
        passages: Sequence[str],
        english: Sequence[str],
        seconds: float,
    ) -> None:
        self._objective = objective
        self._dtypes = {tensor.rows: tensor.dtype for tensor in stored}
        clock = _Clock(seconds)
        most = min(max(int(len(passages) * _JUDGES_SHARE), _FEWEST_JUDGES), _MOST_JUDGES)
        self.passages, self.before = self._first_of(passages[:most], seconds * 0.75)
        self.english, english_before = self._first_of(english, seconds * 0.25)
        self.seconds = clock.elapsed
        """How long the longest judging took."""
        self._most_for_english = objective.most_for_english(english_before)
        self.best = self.before
        self.best_rows: dict[NewRows, Tensor] = {}

    def consider(self, candidate: dict[NewRows, Tensor]) -> None:
        """Rows that harm English are drawn back towards their start until they do not."""
        clock = _Clock(0)
        for share in _SHARES_OF_THE_CHANGE:
            as_stored = {
                trained: trained.start.lerp(rows, share).to(self._dtypes[trained]).float()
                for trained, rows in candidate.items()
            }
            for trained, rows in as_stored.items():
                trained.put(rows)
            english = self._objective.judge(self.english).sum()
            if english <= self._most_for_english:
                losses = self._objective.judge(self.passages)
                gains = self.before - losses
                is_clear = gains.mean() > gains.std() / len(gains) ** 0.5  # The gain is over one standard error.
                if losses.sum() < self.best.sum() and is_clear:
                    self.best, self.best_rows = losses, as_stored
                break
            if share == 1:
                self._objective.care_for_english *= 3
        self.seconds = max(self.seconds, clock.elapsed)

    def _first_of(self, passages: Sequence[str], seconds: float) -> tuple[Sequence[str], Tensor]:
        clock = _Clock(seconds)
        losses = self._objective.judge(passages[:_FEWEST_JUDGES])
        while (affordable := min(int(len(losses) * seconds / clock.elapsed), len(passages))) > len(losses):
            losses = torch.cat([losses, self._objective.judge(passages[len(losses) : affordable])])
        return passages[: len(losses)], losses


def _train(
    objective: Objective, judges: _Judges, passages: list[str], chance: random.Random, clock: _Clock
) -> tuple[int, int]:
    """Give the steps and the tokens. The rate falls to 0 as the time runs out, or the passes if they do first."""
    groups = [{"params": trained.changes, "lr": trained.rate} for trained in objective.trained]
    optimiser = torch.optim.Adam(groups, betas=(0.8, 0.99), eps=1e-12)
    average = {trained: trained.start for trained in objective.trained}
    steps = tokens = passages_seen = judged_step = 0
    started = clock.elapsed
    judged_share = step_seconds = 0.0
    for batch, batch_tokens in _passes(objective.reader, passages, chance):
        now = clock.elapsed
        end = clock.seconds - judges.seconds - step_seconds
        if now >= end:
            break
        share = max((now - started) / (end - started), passages_seen / len(passages) / _MOST_PASSES)
        report("Tuning", share)
        for group, trained in zip(optimiser.param_groups, objective.trained, strict=True):
            group["lr"] = trained.rate * min((steps + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - share))
        optimiser.zero_grad()
        objective.loss(batch).backward()
        optimiser.step()
        steps += 1
        tokens += batch_tokens
        passages_seen += len(batch)
        weight = min(1, 1 / (_AVERAGED_SHARE * steps))
        average = {trained: rows.lerp(trained.current().detach(), weight) for trained, rows in average.items()}
        step_seconds = clock.elapsed - now

        # Judging on the way takes at most a tenth of the time. The last one is always due.
        gap = max(1 / _JUDGINGS, 10 * judges.seconds / clock.seconds)
        if judged_share + gap < share < 1 - gap / 2:
            judges.consider(average)
            judged_share, judged_step = share, steps
    if steps > judged_step:
        judges.consider(average)
    return steps, tokens


def _passes(reader: Reader, passages: list[str], chance: random.Random) -> Iterator[tuple[list[str], int]]:
    """Batches in random order, each with its number of tokens."""
    is_plentiful = reader.device != "cpu" and len(passages) > 10 * _PASSAGES_SORTED_TOGETHER
    for _ in range(_MOST_PASSES):
        chance.shuffle(passages)
        for start in range(0, len(passages), _PASSAGES_SORTED_TOGETHER):
            some = passages[start : start + _PASSAGES_SORTED_TOGETHER]
            sequences = reader.ids(some)
            by_length = list(batches(sequences, _GPU_BATCH_TOKENS if is_plentiful else BATCH_TOKENS))
            chance.shuffle(by_length)
            for places in by_length:
                yield [some[place] for place in places], sum(len(sequences[place]) for place in places)


def _stored_tensors(plan: ModelPlan, folder: Path, trained: Sequence[NewRows]) -> Iterator[_Stored]:
    """transformers renames tensors as it loads them, so each is known by its numbers. A tied one may come twice."""
    for shard in plan.base.shards:
        for tensor in read_header(folder / shard)[0].tensors:
            if tensor.name not in plan.base.token_tensors:
                continue
            numbers = torch.from_numpy(read_rows(folder / shard, tensor.name, trained[0].ids.tolist())).flatten()
            equal = [rows for rows in trained if torch.equal(rows.start.cpu().flatten(), numbers)]
            if equal:  # An output layer may be an untied copy of the embedding, which comes first.
                rows = equal[-1] if _OUTPUT_LAYER.search(tensor.name) else equal[0]
                yield _Stored(folder / shard, tensor.name, _TORCH_TYPES[tensor.dtype], rows)
