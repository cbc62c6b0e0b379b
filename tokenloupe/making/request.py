"""What the pipeline is asked to make, and what a method answers with.

One `Request` serves training, extending and pruning. Without a `base` it asks for a new tokenizer. With one, it asks
to `add` tokens, to `keep` only some, or both.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..corpora.corpus import Corpus
from ..corpora.gathering import PathLike, locate_each
from ..corpora.loading import CorpusLike, Inputs, corpus_from_files
from ..corpora.reading import Choices, read_files
from ..errors import OptionError
from ..hub.repository import Access
from ..linguistics.corrections import corrections_of, read_corrections
from ..linguistics.gold import Gold, gold_of_corpus, read_gold
from ..linguistics.morphemes import MorphemeScore
from ..output.blocks import Table
from ..tokenizer.engine import Definition
from ..tokenizer.handle import Tokenizer
from ..tokenizer.training_record import own_records
from .pinning import Corrected
from .recipe import Recipe, parse_sizes

DEFAULT_EXTENDING_METHOD = "continued"
JUDGES = ("ngram", "neural")

GoldLike = PathLike | Sequence[PathLike] | Gold
BaselineLoader = Callable[[Callable[[str], None]], Iterable[Tokenizer]]
"""Gives tokenizers one by one. It tells the function that it is given of any that it cannot load."""


@dataclass(frozen=True)
class GoldFiles:
    """Where gold or corrections were read from, for the record of inputs. With no paths, the corpus's own tiers."""

    paths: Sequence[Path]
    hyphen: bool = False
    choices: Choices = field(default_factory=Choices)


@dataclass(frozen=True)
class Request:
    """Every input of a run. It is small and picklable, so that it can be run in a worker."""

    inputs: Inputs
    recipe: Recipe
    """With a `base`, only its options about documents and holding out apply."""
    out: Path
    name: str
    """Each tokenizer is called this, followed by its size if it is trained or one of several."""

    base: Tokenizer | None = None
    add: Sequence[int] = ()
    """How many tokens to add to the base: a tokenizer is made for each number. With none, the base is only pruned."""
    keep: int | None = None
    """The final size, which pruning brings the base to."""
    method: str = DEFAULT_EXTENDING_METHOD
    """How the base is extended. The method of training is the recipe's."""
    donor: Tokenizer | None = None
    words: Sequence[str] = ()
    special_tokens: Sequence[str] = ()
    with_model: bool = False
    tune: float | None = None
    """For how many seconds to train the new rows of each model."""
    gguf: Path | None = None
    """The base's GGUF, of which a copy gets the new vocabulary."""

    baselines: Sequence[Tokenizer] = ()
    load_baselines: BaselineLoader | None = None
    """Loads further baselines. The executor calls it, so training does not wait for them."""
    parallel: Corpus | None = None
    """It guides fair training, and premiums are measured on it."""
    gold: Gold | None = None
    """The morphemes method learns from it, and cuts are scored against it."""
    corrections: Gold | None = None
    """Words that must be cut exactly so. They beat the gold, and are in no held-out score."""
    earlier: Tokenizer | None = None
    """The result says what changed against it. This changes no file."""
    judge: str = JUDGES[0]
    """Whose bits per character the advice follows. This changes no tokenizer."""
    words_to_check: int = 0
    """How many of the corpus's words the result lists as cut. This changes no file."""
    sweep_up_to: int | None = None
    """If given, sizes that suit the corpus take the place of the recipe's, and none is larger than this."""

    further_recipes: Sequence[Recipe] = ()
    """With any, the run is a study of several recipes, which `lineup.py` sets out."""
    split_folder: Path | None = None
    """Where to write the training, held-out and test text."""

    gold_files: GoldFiles | None = None
    corrections_files: GoldFiles | None = None
    """Each is None for words that came from no file."""

    access: Access = field(default_factory=Access)
    """The access to the Hub with which the recipe's `embedding_model` is read."""
    records: Path = field(default_factory=own_records)
    """The private folder for the record of what was learned from."""

    @property
    def required_base(self) -> Tokenizer:
        if self.base is None:
            raise OptionError("Choose a tokenizer to start from.")
        return self.base

    @property
    def text_paths(self) -> list[Path]:
        """The files and folders that hold the corpus and its tests, those behind a `Corpus` too."""
        return _paths_of(self.inputs)

    @property
    def recipes(self) -> list[Recipe]:
        return [self.recipe, *self.further_recipes]

    @property
    def is_study(self) -> bool:
        return bool(self.further_recipes)

    @property
    def sizes(self) -> list[int]:
        """The vocabulary sizes to train, the smallest first."""
        return sorted(set(self.recipe.vocab_sizes))

    @property
    def counts(self) -> list[int]:
        """The numbers of tokens to add, the smallest first."""
        return sorted(set(self.add))

    @property
    def folder_sizes(self) -> list[int]:
        """What `folder_of` takes, for each result. Pruning alone has one result, for 0."""
        return (self.counts or [0]) if self.base else self.sizes

    @property
    def is_sweep(self) -> bool:
        return len(self.counts if self.base else self.sizes) > 1

    def folder_of(self, size: int) -> Path:
        """A lone adaptation is written to `out` itself, and any other result to a folder in it."""
        if self.base and not self.is_sweep:
            return self.out
        return self.out / str(size)

    def name_of(self, size: int) -> str:
        if self.base and not self.is_sweep:
            return self.name
        return f"{self.name}-{size}"

    def at_sizes(self, sizes: Sequence[int]) -> "Request":
        first, *further = (recipe.with_options({"vocab_sizes": sizes}) for recipe in self.recipes)
        return replace(self, recipe=first, further_recipes=further)


@dataclass(frozen=True)
class Evidence:
    """A measurement that only some results have: a key of stats.json, and how it is shown."""

    key: str
    value: object
    heading: str
    table: Table | None
    finding: str = ""
    """What it shows, in a sentence."""


@dataclass(frozen=True)
class Candidate:
    """A training method's tokenizer at one of the sizes asked for."""

    definition: Definition
    asked_size: int
    size: int
    notes: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    learned_tokens: Sequence[str] = ()
    occurrences: Counter[str] | None = None
    """How often each learned token occurs in the training text, if the method knows without cutting it again."""
    cross_validated: MorphemeScore | None = None
    """Given by a method that learns from the gold, whose own tokenizer cannot be scored on it."""
    corrected: Corrected = field(default_factory=Corrected)

    @property
    def reached_size(self) -> int:
        """The size asked for, unless the corpus gave out before it. Padding beyond it does not count."""
        return min(self.size, self.asked_size)


@dataclass(frozen=True)
class NewToken:
    """A token that extending added."""

    id: int
    token: str
    base_ids: tuple[int, ...]
    """The base's pieces for the same text, by their ids in the base. Their embeddings give the new one its start."""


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


def with_parallel_and_gold(
    request: Request,
    parallel: CorpusLike | None,
    gold: GoldLike | None,
    *,
    hyphen: bool,
    corrections: GoldLike | None = None,
) -> Request:
    """Read both by the corpus's options. With no `gold`, the morphemes method gets the corpus's own.

    A column applies to the files that have it. One that no text has is the gold's.
    """
    inputs = request.inputs
    choices = replace(inputs.choices, languages=())
    if isinstance(corrections, Gold):
        distinct = replace(corrections, words=corrections_of(corrections.words).words)
        request = replace(request, corrections=distinct if distinct.words else None)
    elif corrections:  # A list has its own layout, whatever columns and header the corpus has.
        files = GoldFiles(locate_each(corrections), hyphen, Choices(encoding=choices.encoding))
        corrected = read_corrections(files.paths, hyphen=hyphen, choices=files.choices)
        request = replace(request, corrections=corrected, corrections_files=files)
    guide = parallel if isinstance(parallel, Corpus) else locate_each(parallel or ())
    gold_paths = [] if isinstance(gold, Gold) else locate_each(gold or ())
    in_guide = _columns_in(guide, choices)
    unclaimed: list[str] = []
    if choices.columns and (guide or gold_paths):
        in_texts = _columns_in(inputs.files, choices) + _columns_in(inputs.test_files, choices)
        in_texts += [name for files in inputs.domains.values() for name in _columns_in(files, inputs.test_choices)]
        unclaimed = [column for column in choices.columns if column not in in_texts + in_guide]
        # With no gold to have it, an unclaimed column stays, and is refused when the corpus is read.
        kept = [column for column in choices.columns if column in in_texts or (column in unclaimed and not gold_paths)]
        inputs = replace(
            inputs,
            choices=replace(inputs.choices, columns=kept),
            test_choices=replace(inputs.test_choices, columns=kept),
        )

    request = replace(request, inputs=inputs)
    if isinstance(guide, Corpus):
        request = replace(request, parallel=guide)
    elif guide:
        request = replace(request, parallel=corpus_from_files(guide, replace(choices, columns=in_guide)))
    if isinstance(gold, Gold):
        return replace(request, gold=gold)
    if gold_paths:
        files = GoldFiles(gold_paths, hyphen, replace(choices, columns=unclaimed))
        return replace(request, gold=read_gold(gold_paths, hyphen=hyphen, choices=files.choices), gold_files=files)
    if any(recipe.method == "morphemes" for recipe in request.recipes):
        return replace(request, gold=gold_of_corpus(inputs, hyphen=hyphen), gold_files=GoldFiles((), hyphen))
    return request


def _paths_of(inputs: Inputs) -> list[Path]:
    paths = []
    for given in (inputs.files, inputs.test_files, *inputs.domains.values()):
        if not isinstance(given, Corpus):
            paths += [path.resolve() for path in given]
        elif given.inputs:
            paths += _paths_of(given.inputs)
    return paths


def _columns_in(files: Sequence[Path] | Corpus, choices: Choices) -> list[str]:
    if isinstance(files, Corpus) or not files or not choices.columns:
        return []
    missing = read_files(files, choices).missing_columns
    return [column for column in choices.columns if column not in missing]
