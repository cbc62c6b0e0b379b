"""Plain BPE: merge the most frequent pair. One run gives every size, since a smaller BPE is the start of a larger."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tokenizers import AddedToken, models

from ...corpora.reading import Text
from ...errors import OptionError
from ...memory import release_freed_memory
from ...output.blocks import Cell, Table, percent
from ...progress import report
from ...text.alphabets import find_alphabet, require_alphabet
from ...text.characters import code_points
from ...tokenizer.engine import BYTE_CHARACTERS, BYTE_TOKENS, Definition
from ..made import Evidence
from ..merging import GAP, Ids, Merger, by_position
from ..partition import Part, Partition, parts_of, training_shares
from ..recipe import Recipe
from ..training_request import Candidate, TrainingRequest
from ..words import assemble, count_pre_tokens, digraph_merges, digraph_spellings, normaliser_of, trainable

# MERGED From a corpus's words to its symbols and merges.


Merge = tuple[str, str]
# Half a surrogate pair, which no text holds. As UTF-8 it is written as the byte FF, which no text holds either.
_BETWEEN_WORDS = "\udcff"
_MERGES_PER_REPORT = 2000


@dataclass(frozen=True)
class Learned:
    symbols: list[str]
    merges: list[Merge]
    """In the order learned, so the first n are what a smaller run would have learned."""
    uses: Sequence[int] = ()
    """How often each merge was made in the words learned from."""


def learn(recipe: Recipe, documents: Iterable[str], size: int, alphabet: Sequence[str]) -> Learned:
    words = count_words(recipe, documents)
    as_bytes = recipe.style == "byte_level"
    first = digraph_merges(recipe)
    return learn_from_words(words, size, recipe.min_frequency, alphabet, as_bytes=as_bytes, first_merges=first)


def count_words(recipe: Recipe, documents: Iterable[str]) -> Counter[str]:
    return count_pre_tokens(recipe, trainable(documents, recipe.special_tokens))


def learn_from_words(
    words: Counter[str],
    size: int,
    min_frequency: int,
    alphabet: Sequence[str] = (),
    *,
    as_bytes: bool = False,
    first_merges: Sequence[Merge] = (),
) -> Learned:
    """Empties `words`, to make room for the merging."""
    report("Counting pairs")
    word_counts = np.fromiter(words.values(), np.int64, len(words))
    text = join_words(words)
    words.clear()
    symbols, ids = number_symbols(text, alphabet, as_bytes=as_bytes)
    del text
    merger = Merger(ids, by_position(ids, word_counts), len(symbols))
    return learn_with(merger, symbols, size, min_frequency, first_merges)


def learn_with(
    merger: Merger, symbols: list[str], size: int, min_frequency: int, first_merges: Sequence[Merge] = ()
) -> Learned:
    """Make `first_merges`, and then those that `merger` chooses, until there are `size` tokens."""
    ids = {symbol: id_ for id_, symbol in enumerate(symbols, 1)}
    for left, right in first_merges:
        merger.force(ids[left], ids[right])
        ids[left + right] = len(symbols) + len(merger.made)

    wanted = size - len(symbols)
    while len(merger.made) < wanted:
        report("Learning tokens", len(merger.made) / wanted)
        goal = min(len(merger.made) + _MERGES_PER_REPORT, wanted)
        merger.merge_until(goal, min_frequency)
        if len(merger.made) < goal:
            break

    tokens = ["", *symbols]  # By id. The first is the gap.
    merges = []
    for left_id, right_id in merger.made:
        merges.append((tokens[left_id], tokens[right_id]))
        tokens.append(tokens[left_id] + tokens[right_id])
    return Learned(symbols, merges, merger.uses)


def join_words(words: Iterable[str]) -> str:
    return _BETWEEN_WORDS.join(["", *words, ""])


def number_symbols(text: str, alphabet: Sequence[str], *, as_bytes: bool) -> tuple[list[str], Ids]:
    """The symbols in order, and `text`, from `join_words`, as their ids, which count from 1."""
    if as_bytes:
        return _number_bytes(text)
    return _number_characters(text, alphabet)


def _number_bytes(text: str) -> tuple[list[str], Ids]:
    symbols = sorted(BYTE_CHARACTERS)
    id_of_byte = np.array([symbols.index(symbol) + 1 for symbol in BYTE_CHARACTERS], np.int32)
    id_of_byte[0xFF] = GAP
    data = np.frombuffer(text.encode(errors="surrogateescape"), np.uint8)
    return symbols, id_of_byte[data]


def _number_characters(text: str, alphabet: Sequence[str]) -> tuple[list[str], Ids]:
    symbols = sorted({*text, *alphabet} - {_BETWEEN_WORDS})
    id_of_code_point = np.full(sys.maxunicode + 1, GAP, np.int32)
    id_of_code_point[list(map(ord, symbols))] = range(1, len(symbols) + 1)
    return symbols, id_of_code_point[code_points(text)]


# MERGED From one run's merges to a tokenizer of a given size, with its special tokens at their ids.


@dataclass(frozen=True)
class Built:
    definition: Definition
    size: int
    learned_tokens: Sequence[str]
    """One for each merge, or each piece longer than a symbol."""
    reserved: int
    """Ids that only pad the vocabulary out to the special tokens' fixed ids."""
    ran_out: bool
    """The corpus had too few repeated pairs to fill the size asked for."""


def fallback_tokens(recipe: Recipe) -> list[str]:
    if recipe.style == "metaspace" and recipe.byte_fallback:
        return list(BYTE_TOKENS)
    return []


def check_sizes(recipe: Recipe, symbol_count: int, digraph_tokens: int = 0) -> None:
    unmerged = symbol_count + len(fallback_tokens(recipe))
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


def special_ids(recipe: Recipe) -> dict[str, int]:
    first = recipe.first_special_id or 0
    return {token: id_ for id_, token in enumerate(recipe.special_tokens, first)}


def build(recipe: Recipe, learned: Learned, size: int) -> Built:
    specials = recipe.special_tokens
    room = size - len(specials)
    tokens, merges = _first_merges(recipe, learned, room)
    ordinary = [token for token in tokens if token not in specials]
    ordered = in_id_order(recipe, ordinary, size)
    model = models.BPE(
        {token: id_ for id_, token in enumerate(ordered)},
        merges,
        unk_token=recipe.roles.get("unk") if recipe.style == "metaspace" else None,
        byte_fallback=bool(fallback_tokens(recipe)),
    )
    return Built(
        definition=define(recipe, model),
        size=len(ordered),
        learned_tokens=list(map("".join, merges)),
        reserved=len(ordered) - len(ordinary) - len(specials),
        ran_out=len(tokens) < room,
    )


def _first_merges(recipe: Recipe, learned: Learned, room: int) -> tuple[list[str], list[Merge]]:
    """As many merges as give `room` tokens, and those tokens. Two merges can make the same token."""
    tokens = dict.fromkeys([*fallback_tokens(recipe), *learned.symbols])
    merges = []
    for left, right in learned.merges:
        if len(tokens) >= room:
            break
        tokens[left + right] = None
        merges.append((left, right))
    return list(tokens), merges


def in_id_order(recipe: Recipe, ordinary: Sequence[str], size: int) -> list[str]:
    """The whole vocabulary: the special tokens at their ids, and `ordinary` around them."""
    first_special = recipe.first_special_id or 0
    ordered = list(ordinary[:first_special])
    _pad(ordered, first_special)
    ordered += recipe.special_tokens
    ordered += ordinary[first_special:]
    if recipe.first_special_id is not None:
        _pad(ordered, size)
    return ordered


def _pad(tokens: list[str], length: int) -> None:
    for id_ in range(len(tokens), length):
        tokens.append(f"<|reserved_{id_}|>")


def define(recipe: Recipe, model: models.Model) -> Definition:
    """`model` with the recipe's pipeline, special tokens and configuration."""
    backend = assemble(recipe, model)
    backend.add_special_tokens([AddedToken(token, special=True, normalized=False) for token in recipe.special_tokens])
    config: dict[str, Any] = {f"{role}_token": token for role, token in recipe.roles.items()}
    if recipe.max_length:
        config["model_max_length"] = recipe.max_length
    if recipe.chat_template:
        config["chat_template"] = recipe.chat_template
    return Definition(backend.to_str(), config)


# MERGED The words to learn from, counted so that each part of the corpus has its share. No text is left out.


UNIT = 64
"""What one occurrence weighs in the lightest part. Counts are whole numbers, and this keeps their fractions."""


@dataclass(frozen=True)
class CountedPart:
    part: Part
    words: Counter[str]
    characters: int
    share: float
    """Of the characters that training sees."""

    @property
    def weight(self) -> float:
        return self.share / self.characters


@dataclass(frozen=True)
class WeightedWords:
    counts: Counter[str]
    unit: int = 1
    evidence: tuple[Evidence, ...] = ()


def weighted_words(recipe: Recipe, corpus: Partition) -> WeightedWords:
    if not recipe.weighs_texts:
        return WeightedWords(count_words(recipe, corpus.training_documents()))
    parts = count_parts(recipe, corpus, recipe.temperature or 1)
    counts: Counter[str] = Counter()
    for part, weight in zip(parts, whole_weights(parts), strict=True):
        for word, count in part.words.items():
            counts[word] += count * weight
    return WeightedWords(counts, UNIT, (mixture_evidence(parts),))


def count_parts(recipe: Recipe, corpus: Partition, temperature: float) -> list[CountedPart]:
    """A part of which nothing is trained on is left out."""
    parts = []
    words = []
    for part in parts_of(corpus.texts, recipe):
        counted = count_words(recipe, corpus.training_documents(part.text_numbers))
        if counted:
            parts.append(part)
            words.append(counted)
    characters = list(map(_characters, words))
    shares = training_shares(parts, characters, temperature)
    return list(map(CountedPart, parts, words, characters, shares))


def whole_weights(parts: Sequence[CountedPart]) -> list[int]:
    lightest = min((part.weight for part in parts), default=1)
    return [round(UNIT * part.weight / lightest) for part in parts]


def mixture_evidence(parts: Sequence[CountedPart], notes: Sequence[str] = ()) -> Evidence:
    total = sum(part.characters for part in parts)
    rows: list[list[Cell]] = []
    for part in parts:
        rows.append([part.part.language.name, part.characters, percent(part.characters / total), percent(part.share)])
    table = Table(["Text", "Characters", "Share of the corpus", "Share in training"], rows, notes)
    return Evidence("shares", {part.part.language.code: part.share for part in parts}, "Mixture", table)


def _characters(words: Counter[str]) -> int:
    return sum(len(word) * count for word, count in words.items())


# MERGED The letters that get a token whether or not the corpus has them.


def guaranteed_letters(recipe: Recipe, texts: Sequence[Text]) -> list[str]:
    """The recipe's alphabet, and with it those of the corpus's languages. Bytes already cover them all."""
    if recipe.style == "byte_level":
        return []
    letters = list("".join(recipe.extra_letters.split()))
    if not recipe.alphabet:
        return letters
    letters += require_alphabet(recipe.alphabet).letters
    for code in dict.fromkeys(text.language.code for text in texts):
        alphabet = find_alphabet(code)
        if alphabet:
            letters += alphabet.letters
    return letters


def starting_symbols(recipe: Recipe, texts: Sequence[Text]) -> list[str]:
    """All bytes, or the characters of the guaranteed letters as the normaliser leaves them."""
    if recipe.style == "byte_level":
        return list(BYTE_CHARACTERS)
    normaliser = normaliser_of(recipe)
    symbols = {"▁"}
    for letter in guaranteed_letters(recipe, texts):
        if normaliser is not None:
            letter = normaliser.normalize_str(letter)
        symbols.update(letter)
    symbols.update("".join(digraph_spellings(recipe)))
    return sorted(symbols)


# MERGED What every BPE method does before and after it learns its merges.


def check_bpe_sizes(request: TrainingRequest) -> None:
    symbols = starting_symbols(request.recipe, texts=[])
    check_sizes(request.recipe, len(symbols), len(digraph_merges(request.recipe)))


def bpe_candidate(
    recipe: Recipe, learned: Learned, size: int, notes: Sequence[str] = (), evidence: Sequence[Evidence] = ()
) -> Candidate:
    check_sizes(recipe, len(learned.symbols), len(digraph_merges(recipe)))  # The corpus may have brought characters.
    built = build(recipe, learned, size)
    all_notes = (*notes, *size_notes(built, size, recipe))
    return Candidate(built.definition, size, built.size, all_notes, tuple(evidence), built.learned_tokens)


def with_occurrences(candidate: Candidate, learned: Learned) -> Candidate:
    """A token occurs as often as it was made, less the times that a later merge took it. No text need be cut again."""
    merge_count = len(candidate.learned_tokens)
    occurrences: Counter[str] = Counter()
    for (left, right), uses in zip(learned.merges[:merge_count], learned.uses, strict=False):
        occurrences[left + right] += uses
        occurrences[left] -= uses
        occurrences[right] -= uses
    return replace(candidate, occurrences=occurrences)


def size_notes(built: Built, size: int, recipe: Recipe) -> list[str]:
    notes = []
    if built.ran_out:
        notes.append(
            f"The corpus is too small for {size:,} tokens: it gave {built.size - built.reserved:,}, and then nothing "
            f"was left to learn (minimum frequency {recipe.min_frequency}). Add text, or ask for fewer."
        )
    if built.reserved:
        notes.append(
            f"The vocabulary has {built.size:,} ids, of which {built.reserved:,} are reserved padding that "
            f"keeps the special tokens at their fixed ids, from {recipe.first_special_id}."
        )
    return notes


# MERGED Plain BPE: merge the most frequent pair. One run gives every size, since a smaller BPE is the start of a
# MERGED larger.


def train(request: TrainingRequest, parts: Partition) -> Iterator[Candidate]:
    recipe = request.recipe
    words = weighted_words(recipe, parts)
    learned = learn_plainly(recipe, parts, words, max(request.sizes))
    for size in request.sizes:
        candidate = bpe_candidate(recipe, learned, size, evidence=words.evidence)
        if recipe.weighs_texts:  # The merges were counted by weight, which says nothing of how rare a token is.
            yield candidate
        else:
            yield with_occurrences(candidate, learned)


def learn_plainly(recipe: Recipe, parts: Partition, words: WeightedWords, size: int) -> Learned:
    learned = learn_from_words(
        words.counts,
        size,
        recipe.min_frequency * words.unit,
        starting_symbols(recipe, parts.texts),
        as_bytes=recipe.style == "byte_level",
        first_merges=digraph_merges(recipe),
    )
    release_freed_memory()
    return learned
