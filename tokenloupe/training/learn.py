"""Run `BpeTrainer`, and give back what it learned."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import tokenizers
from tokenizers import trainers

from ..tokenizer.engine import failing_as
from .progress import is_reporting

Merge = tuple[str, str]
LONGEST_RUN = 256


@dataclass(frozen=True)
class Learned:
    symbols: list[str]
    merges: list[Merge]
    """In the order learned, so the first n are what a smaller run would have learned."""


def learn(
    backend: tokenizers.Tokenizer,
    texts: Iterable[str],
    size: int,
    min_frequency: int,
    alphabet: Sequence[str],
) -> Learned:
    """`backend` holds the pipeline and an empty BPE."""
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=min_frequency,
        initial_alphabet=list(alphabet),
        show_progress=is_reporting(),
        progress_format="json" if is_reporting() else "silent",
    )
    with failing_as("Training failed"):
        backend.train_from_iterator(texts, trainer)
    model = json.loads(backend.to_str())["model"]
    return Learned(
        sorted(token for token in model["vocab"] if len(token) == 1),
        [tuple(pair) for pair in model["merges"]],
    )


def trainable(documents: Iterable[str], special_tokens: Sequence[str]) -> Iterator[str]:
    """Cut out special tokens, and cut up very long runs: training is quadratic in a run's length."""
    specials = re.compile("|".join(map(re.escape, special_tokens)) or "(?!)")
    long_run = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN},}}|(?<!\s)\s{{{LONGEST_RUN},}}")
    for document in documents:
        for part in specials.split(document):
            start = 0
            for run in long_run.finditer(part) if len(part) > LONGEST_RUN else ():
                for cut in range(run.start() + LONGEST_RUN, run.end(), LONGEST_RUN):
                    yield part[start:cut]
                    start = cut
            yield part[start:]
