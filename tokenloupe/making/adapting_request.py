"""What is asked of adapting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..corpora.loading import Inputs
from ..errors import OptionError
from ..tokenizer.handle import Tokenizer
from ..tokenizer.training_record import own_records
from .recipe import Recipe, parse_sizes

DEFAULT_METHOD = "continued"


@dataclass(frozen=True)
class AdaptingRequest:
    """Small and picklable, so that it can be run in a worker."""

    inputs: Inputs
    recipe: Recipe
    """Only its options about documents and holding out apply."""
    out: Path
    name: str
    base: Tokenizer
    add: Sequence[int] = ()
    """How many tokens to add: a tokenizer is made for each number. With none, the base is only pruned."""
    keep: int | None = None
    """The final size, which pruning brings it to."""
    method: str = DEFAULT_METHOD
    donor: Tokenizer | None = None
    words: Sequence[str] = ()
    special_tokens: Sequence[str] = ()
    with_model: bool = False
    records: Path = field(default_factory=own_records)
    """The private folder for the record of what was learned from."""

    @property
    def counts(self) -> list[int]:
        return sorted(set(self.add))

    @property
    def is_sweep(self) -> bool:
        return len(self.counts) > 1

    def folder_of(self, count: int) -> Path:
        if self.is_sweep:
            return self.out / str(count)
        return self.out

    def name_of(self, count: int) -> str:
        if self.is_sweep:
            return f"{self.name}-{count}"
        return self.name


def parse_counts(text: str) -> list[int]:
    try:
        return parse_sizes(text, are_additions=True)
    except OptionError:
        raise OptionError(f"“{text}” is not a number of tokens to add. Write 2000, or several: 500, 2000.") from None


def parse_final_size(text: str) -> int:
    refusal = OptionError(f"“{text}” is not a final size. Write one number, such as 32000.")
    try:
        size, *others = parse_sizes(text)
    except OptionError:
        raise refusal from None
    if others:
        raise refusal
    return size
