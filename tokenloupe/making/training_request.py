"""What a training method is asked for, and what it answers with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..corpora.corpus import Corpus
from ..corpora.loading import Inputs
from ..hub.repository import Access
from ..linguistics.gold import Gold
from ..linguistics.morphemes import MorphemeScore
from ..tokenizer.engine import Definition
from ..tokenizer.handle import Tokenizer
from ..tokenizer.training_record import own_records
from .held_out_scores import BaselineLoader
from .made import Evidence
from .recipe import Recipe


@dataclass(frozen=True)
class TrainingRequest:
    """Small and picklable, so that it can be run in a worker."""

    inputs: Inputs
    recipe: Recipe
    out: Path
    name: str
    """Each tokenizer is called this, and its size."""
    baselines: Sequence[Tokenizer] = ()
    load_baselines: BaselineLoader | None = None
    """For further baselines. The executor calls it, so training does not wait while they load."""
    parallel: Corpus | None = None
    """It guides fair training, and premiums are measured on it."""
    gold: Gold | None = None
    """The morphemes method learns from it, and cuts are scored against it."""
    sweep_up_to: int | None = None
    """If given, sizes that suit the corpus take the place of the recipe's, and none is larger than this."""
    access: Access = field(default_factory=Access)
    """For the config.json of the recipe's `embedding_model`."""
    records: Path = field(default_factory=own_records)
    """The private folder for the record of what was learned from."""

    @property
    def sizes(self) -> list[int]:
        return sorted(set(self.recipe.vocab_sizes))

    def folder_of(self, size: int) -> Path:
        return self.out / str(size)


@dataclass(frozen=True)
class Candidate:
    """A method's tokenizer at one of the sizes asked for."""

    definition: Definition
    asked_size: int
    size: int
    notes: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    learned_tokens: Sequence[str] = ()
    occurrences: Counter[str] | None = None
    """Of the learned tokens in the training text, where the method knows them without cutting it again."""
    cross_validated: MorphemeScore | None = None
    """Given by a method that learns from the gold, whose own tokenizer cannot be scored on it."""

    @property
    def reached_size(self) -> int:
        """The size asked for, unless the corpus gave out before it. Padding beyond it does not count."""
        return min(self.size, self.asked_size)
