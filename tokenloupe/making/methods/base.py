"""What every method is, and how a trained vocabulary is laid out.

A method proposes tokenizers, and does nothing else: the pipeline reads the corpus before it, and measures, checks and
writes after it. To add one, subclass `Method` in a file beside this, and give it a row in `table.py`.

A trained vocabulary holds, in this order, any fallback bytes, the single symbols and the learned tokens. The special
tokens come first, or stand among them from the recipe's `first_special_id`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Literal

from tokenizers import AddedToken, models

from ...corpora.reading import Text
from ...errors import OptionError
from ...text.alphabets import find_alphabet, require_alphabet
from ...tokenizer.engine import BYTE_CHARACTERS, BYTE_TOKENS, Definition
from ..partition import Partition
from ..pinning import Pins
from ..recipe import Recipe
from ..request import Candidate, Request
from ..words import PinPatterns, assemble, digraph_merges, digraph_spellings, normaliser_of

Job = Literal["train", "extend", "prune"]
_SAMPLE_DOCUMENTS = 1000
_SAMPLE_CHARACTERS = 1000


class Method(ABC):
    """A way to propose tokens. Its constructor refuses what can be refused before the corpus is read."""

    job: ClassVar[Job] = "train"
    label: ClassVar[str]
    """Its name in a folder's README and among the scores."""
    choice: ClassVar[str] = ""
    """How the page offers it, if it extends."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.recipe = request.recipe
        if self.job == "train":
            check_room(self.recipe, starting_symbols(self.recipe, texts=[]))

    @abstractmethod
    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        """Give a tokenizer for each size that the request asks for, the smallest first."""

    def pins(self, corpus: Partition) -> Pins:
        """The request's corrections, as this recipe and this corpus spell them."""
        if self.request.corrections is None:
            return Pins(self.recipe)
        starts = (islice(text.units(), _SAMPLE_DOCUMENTS) for text in corpus.texts)
        sample = "\n".join(unit[:_SAMPLE_CHARACTERS] for units in starts for unit in units)
        return Pins(self.recipe, self.request.corrections, sample)


def starting_symbols(recipe: Recipe, texts: Sequence[Text]) -> list[str]:
    """The symbols that get a token whatever the corpus holds: all bytes, or the guaranteed letters as normalised."""
    if recipe.style == "byte_level":
        return list(BYTE_CHARACTERS)
    normaliser = normaliser_of(recipe)
    symbols = {"▁", *"".join(digraph_spellings(recipe))}
    for letter in guaranteed_letters(recipe, texts):
        symbols.update(normaliser.normalize_str(letter) if normaliser else letter)
    return sorted(symbols)


def guaranteed_letters(recipe: Recipe, texts: Sequence[Text]) -> list[str]:
    """The recipe's alphabet, and with it those of the corpus's languages. Bytes already cover them all."""
    if recipe.style == "byte_level":
        return []
    letters = list("".join(recipe.extra_letters.split()))
    if not recipe.alphabet:
        return letters
    letters += require_alphabet(recipe.alphabet).letters
    for code in dict.fromkeys(text.language.code for text in texts):
        alphabet = find_alphabet(code, or_broader=False)  # More letters would change a stored recipe's merges.
        if alphabet:
            letters += alphabet.letters
    return letters


def fallback_tokens(recipe: Recipe) -> list[str]:
    """The tokens `<0x00>` to `<0xFF>`, if they are to spell the characters that have no token."""
    if recipe.style == "metaspace" and recipe.byte_fallback:
        return list(BYTE_TOKENS)
    return []


def special_ids(recipe: Recipe) -> dict[str, int]:
    return {token: id_ for id_, token in enumerate(recipe.special_tokens, recipe.first_special_id or 0)}


def check_room(recipe: Recipe, symbols: Sequence[str]) -> None:
    """Refuse a size that cannot hold `symbols` and the other tokens that are not learned."""
    unmerged = len(symbols) + len(fallback_tokens(recipe))
    digraph_tokens = len(digraph_merges(recipe))
    minimum = unmerged + digraph_tokens + len(recipe.special_tokens)
    smallest = min(recipe.vocab_sizes)
    if smallest < minimum:
        kind = "bytes" if recipe.style == "byte_level" else "single characters and bytes"
        if digraph_tokens:
            kind += f", {digraph_tokens:,} for the digraphs in every casing"
        raise OptionError(
            f"A vocabulary of {smallest:,} is too small. The minimum is {minimum:,}: "
            f"{unmerged:,} {kind}, plus {len(recipe.special_tokens)} for special tokens."
        )


def trained_candidate(
    recipe: Recipe,
    size: int,
    tokens: Sequence[str],
    learned_tokens: Sequence[str],
    model_of: Callable[[list[str]], models.Model],
    pins: PinPatterns | None = None,
) -> Candidate:
    """Lay out `tokens` around the special ones, and make a tokenizer of them.

    `model_of` is given the whole vocabulary in the order of its ids.
    """
    specials = recipe.special_tokens
    ordinary = [token for token in tokens if token not in specials]
    first_special = recipe.first_special_id or 0
    vocabulary = [*_padded(ordinary[:first_special], first_special), *specials, *ordinary[first_special:]]
    if recipe.first_special_id is not None:
        vocabulary = _padded(vocabulary, size)

    notes = []
    filled = len(ordinary) + len(specials)
    if len(tokens) + len(specials) < size:
        threshold = "" if recipe.method == "unigram" else f" (minimum frequency {recipe.min_frequency})"
        notes.append(
            f"The corpus is too small for {size:,} tokens: it gave {filled:,}, and then nothing "
            f"was left to learn{threshold}. Add text, or ask for fewer."
        )
    if len(vocabulary) > filled:
        notes.append(
            f"The vocabulary has {len(vocabulary):,} ids, of which {len(vocabulary) - filled:,} are reserved padding "
            f"that keeps the special tokens at their fixed ids, from {recipe.first_special_id}."
        )
    definition = define(recipe, model_of(vocabulary), pins)
    return Candidate(definition, size, len(vocabulary), tuple(notes), learned_tokens=learned_tokens)


def define(recipe: Recipe, model: models.Model, pins: PinPatterns | None = None) -> Definition:
    """Give `model` the recipe's pipeline, special tokens and configuration."""
    backend = assemble(recipe, model, pins)
    backend.add_special_tokens([AddedToken(token, special=True, normalized=False) for token in recipe.special_tokens])
    config: dict[str, Any] = {f"{role}_token": token for role, token in recipe.roles.items()}
    if recipe.max_length:
        config["model_max_length"] = recipe.max_length
    if recipe.chat_template:
        config["chat_template"] = recipe.chat_template
    return Definition(backend.to_str(), config)


def _padded(tokens: list[str], length: int) -> list[str]:
    return tokens + [f"<|reserved_{id_}|>" for id_ in range(len(tokens), length)]
