"""Plain BPE (Sennrich et al., 2016): merge the most frequent pair of neighbouring tokens, again and again.

    count(a, b) = Σ over words: the word's count × the places where b follows a in it

With `aaab` twice and `aa` once, a+a counts 5 and is merged first. Then a+b and aa+a tie at 2, and the pair of older
tokens wins: `ab`, and lastly `aaab`. A smaller BPE is the start of a larger one, so one run gives every size.

A recipe's `shares` and `temperature` multiply each word's count by the weight of its part of the corpus, so no text
is left out. The other BPE methods change only how a pair is counted, and take the rest from here.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tokenizers import models

from ...memory import release_freed_memory
from ...output.blocks import Cell, Table, percent
from ...progress import report
from ...text.characters import code_points
from ...tokenizer.engine import BYTE_CHARACTERS
from ..merging import GAP, Ids, Merger, by_position
from ..partition import Part, Partition, parts_of
from ..pinning import Pins
from ..recipe import Recipe
from ..request import Candidate, Evidence
from ..words import Merge, count_words, digraph_merges
from .base import Method, check_room, fallback_tokens, starting_symbols, trained_candidate

UNIT = 64
"""What one occurrence weighs where words are weighted. Counts are whole numbers, and this keeps their fractions."""
# No text holds half a surrogate pair. As UTF-8 this one is written as the byte FF, which no text holds either.
_BETWEEN_WORDS = "\udcff"
_MERGES_PER_REPORT = 2000


@dataclass(frozen=True)
class Learned:
    symbols: list[str]
    merges: list[Merge]
    """In the order learned, so the first n are what a smaller run would have learned."""
    uses: Sequence[int] = ()
    """How often each merge was made in the words learned from."""


@dataclass(frozen=True)
class WeightedWords:
    counts: Counter[str]
    unit: int = 1
    """What one occurrence adds to a count, in the lightest part of the corpus."""
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class CountedPart:
    part: Part
    words: Counter[str]
    characters: int
    share: float
    """Its share of the characters that training sees."""
    weight: int
    """What each occurrence of a word must count for the part to have that share."""


class PlainBPE(Method):
    label = "BPE"

    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        words = weighted_words(self.recipe, corpus)
        pins = self.pins(corpus)
        pins.cut_up(words.counts)
        learned = learn_plainly(self.recipe, corpus, max(self.request.sizes), words)
        if self.recipe.weighs_texts:  # Uses that were counted by weight say nothing of how rare a token is.
            learned = replace(learned, uses=())
        for size in self.request.sizes:
            yield bpe_candidate(self.recipe, learned, size, pins, evidence=words.evidence)


def learn_plainly(recipe: Recipe, corpus: Partition, size: int, words: WeightedWords | None = None) -> Learned:
    """Learn plain BPE's merges from the corpus. `words` are its words, if the caller has counted them already."""
    words = words or weighted_words(recipe, corpus)
    learned = learn_from_words(
        words.counts,
        size,
        recipe.min_frequency * words.unit,
        starting_symbols(recipe, corpus.texts),
        as_bytes=recipe.style == "byte_level",
        first_merges=digraph_merges(recipe),
    )
    release_freed_memory()
    return learned


def learn_from_words(
    words: Counter[str],
    size: int,
    min_frequency: int,
    alphabet: Sequence[str] = (),
    *,
    as_bytes: bool = False,
    first_merges: Sequence[Merge] = (),
) -> Learned:
    """Learn merges from counted words. This empties `words`, to make room for the merging."""
    report("Counting pairs")
    word_counts = np.fromiter(words.values(), np.int64, len(words))
    text = join_words(words)
    words.clear()
    symbols, ids = number_symbols(text, alphabet, as_bytes=as_bytes)
    del text
    release_freed_memory()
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
        release_freed_memory()  # The first merges need large arrays for a moment, and the later ones do not.
        goal = min(len(merger.made) + _MERGES_PER_REPORT, wanted)
        merger.merge_until(goal, min_frequency)
        if len(merger.made) < goal:
            break

    tokens = ["", *symbols]  # The list is by id, and id 0 is the gap between words.
    merges = []
    for left_id, right_id in merger.made:
        merges.append((tokens[left_id], tokens[right_id]))
        tokens.append(tokens[left_id] + tokens[right_id])
    return Learned(symbols, merges, merger.uses)


def join_words(words: Iterable[str]) -> str:
    return _BETWEEN_WORDS.join(["", *words, ""])


def number_symbols(text: str, alphabet: Sequence[str], *, as_bytes: bool) -> tuple[list[str], Ids]:
    """The symbols in order, and the text from `join_words` as their ids, which count from 1."""
    if as_bytes:
        symbols = sorted(BYTE_CHARACTERS)
        id_of_byte = np.array([symbols.index(symbol) + 1 for symbol in BYTE_CHARACTERS], np.int32)
        id_of_byte[0xFF] = GAP
        return symbols, id_of_byte[np.frombuffer(text.encode(errors="surrogateescape"), np.uint8)]
    symbols = sorted({*text, *alphabet} - {_BETWEEN_WORDS})
    id_of_code_point = np.full(sys.maxunicode + 1, GAP, np.int32)
    id_of_code_point[list(map(ord, symbols))] = range(1, len(symbols) + 1)
    return symbols, id_of_code_point[code_points(text)]


def bpe_candidate(
    recipe: Recipe,
    learned: Learned,
    size: int,
    pins: Pins,
    notes: Sequence[str] = (),
    evidence: Sequence[Evidence] = (),
) -> Candidate:
    """What a BPE method proposes at `size`: the tokenizer, and all that the method knows of it."""
    check_room(recipe, learned.symbols)  # The corpus may have brought more characters.
    candidate = build(recipe, learned, size, pins)
    candidate = replace(candidate, notes=(*notes, *candidate.notes), evidence=tuple(evidence))
    if not learned.uses:
        return candidate
    # A token occurs as often as it was made, less the times that a later merge took it, so no text is cut again.
    occurrences: Counter[str] = Counter()
    for (left, right), uses in zip(learned.merges[: len(candidate.learned_tokens)], learned.uses, strict=False):
        occurrences[left + right] += uses
        occurrences[left] -= uses
        occurrences[right] -= uses
    return replace(candidate, occurrences=occurrences)


def build(recipe: Recipe, learned: Learned, size: int, pins: Pins | None = None) -> Candidate:
    """The tokenizer with as many of the first merges as fill `size`, beside the pieces of pinned words."""
    pins = pins or Pins(recipe)
    fit = pins.fit([*fallback_tokens(recipe), *learned.symbols], learned.merges, size, len(digraph_merges(recipe)))

    def model_of(vocabulary: list[str]) -> models.Model:
        return models.BPE(
            {token: id_ for id_, token in enumerate(vocabulary)},
            fit.merges,
            unk_token=recipe.roles.get("unk") if recipe.style == "metaspace" else None,
            byte_fallback=bool(fallback_tokens(recipe)),
            ignore_merges=bool(fit.pinned),
        )

    learned_tokens = list(map("".join, fit.merges))
    candidate = trained_candidate(recipe, size, fit.tokens, learned_tokens, model_of, pins.patterns(fit.pinned))
    return replace(candidate, corrected=fit.corrected)


def weighted_words(recipe: Recipe, corpus: Partition) -> WeightedWords:
    """The training text's words, counted so that each part of the corpus has its share."""
    if not recipe.weighs_texts:
        return WeightedWords(count_words(recipe, corpus.training_documents()))
    parts = count_parts(recipe, corpus, recipe.temperature or 1)
    counts: Counter[str] = Counter()
    for part in parts:
        for word, count in part.words.items():
            counts[word] += count * part.weight
    return WeightedWords(counts, UNIT, (mixture_evidence(parts),))


def count_parts(recipe: Recipe, corpus: Partition, temperature: float) -> list[CountedPart]:
    """Count and weigh each part of the corpus. A part of which nothing is trained on is left out."""
    parts = []
    words = []
    for part in parts_of(corpus.texts, recipe):
        counted = count_words(recipe, corpus.training_documents(part.text_numbers))
        if counted:
            parts.append(part)
            words.append(counted)
    characters = [sum(len(word) * count for word, count in counted.items()) for counted in words]
    shares = _training_shares(parts, characters, temperature)
    per_character = [share / size for share, size in zip(shares, characters, strict=True)]
    lightest = min(per_character, default=1)
    weights = [round(UNIT * weight / lightest) for weight in per_character]
    return list(map(CountedPart, parts, words, characters, shares, weights))


def mixture_evidence(parts: Sequence[CountedPart], notes: Sequence[str] = ()) -> Evidence:
    total = sum(part.characters for part in parts)
    rows: list[list[Cell]] = []
    for part in parts:
        rows.append([part.part.language.name, part.characters, percent(part.characters / total), percent(part.share)])
    table = Table(["Text", "Characters", "Share of the corpus", "Share in training"], rows, notes)
    return Evidence("shares", {part.part.language.code: part.share for part in parts}, "Mixture", table)


def _training_shares(parts: Sequence[Part], characters: Sequence[int], temperature: float) -> list[float]:
    """Each part's share of the characters that training sees. Code keeps the share that it has in the corpus.

    The languages divide the rest in proportion to size^(1/temperature), as in Arivazhagan et al. (2019).
    At temperature 2, languages of 100 and 900 characters get 10 and 30 parts: a quarter and three quarters.
    """
    free_share = 1 - sum(part.share or 0 for part in parts)
    free_characters = 0
    language_characters = 0
    language_claims = 0.0
    for part, size in zip(parts, characters, strict=True):
        if part.share is None:
            free_characters += size
        if part.is_language:
            language_characters += size
            language_claims += size ** (1 / temperature)

    shares = []
    for part, size in zip(parts, characters, strict=True):
        if part.share is not None:
            shares.append(part.share)
        elif part.is_language:
            share_of_languages = size ** (1 / temperature) / language_claims
            shares.append(free_share * language_characters / free_characters * share_of_languages)
        else:
            shares.append(free_share * size / free_characters)
    total = sum(shares)  # Under 1 only where every part has a share of its own.
    return [share / total for share in shares]
