"""The costliest words, as a finding and as tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..errors import CorpusError
from ..output.blocks import Cell, Table, counted
from ..text.characters import printable
from ..text.scripts import word_frequencies, written_with_spaces
from ..tokenizer.handle import Tokenizer, align_words
from ..tokenizer.offsets import Alignment

# MERGED The frequent words that cost most, and those on which two tokenizers differ most.


_MOST_WORDS = 20_000
_LONGEST_WORD = 200
_WORDS_TO_JUDGE_SPACING = 2_000
# From the first letter to the last, so without the punctuation around a word.
_BARE_WORD = regex.compile(r"\p{L}(?:.*[\p{L}\p{M}])?")


@dataclass(frozen=True)
class WordCost:
    word: str
    count: int
    pieces: tuple[tuple[str, ...], ...]
    """This and the next two have one item for each tokenizer."""
    tokens: tuple[int, ...]
    lost_characters: tuple[int, ...]


@dataclass(frozen=True)
class CostlyWords:
    costliest: tuple[WordCost, ...]
    """By count × tokens beyond the first, for the first tokenizer."""
    most_different: tuple[WordCost, ...]
    """By count × the difference in tokens. A word that either loses has no fair count, and is left out."""
    lost: tuple[WordCost, ...]
    """The commonest words in which either tokenizer loses a character."""


def costly_words(inputs: Inputs, tokenizers: Sequence[Tokenizer], most: int) -> CostlyWords:
    """For one tokenizer, or two. Each list has up to `most` words."""
    texts, _, _ = inputs.read()
    counts = _count_words(texts)
    frequent = [word for word, _ in counts.most_common(_MOST_WORDS)]
    by_tokenizer = [align_words(tokenizer, frequent) for tokenizer in tokenizers]
    costs = []
    for word, *alignments in zip(frequent, *by_tokenizer, strict=True):
        costs.append(_word_cost(word, counts[word], alignments))
    lost = [cost for cost in costs if any(cost.lost_characters)]
    return CostlyWords(
        costliest=_highest(costs, _extra_tokens, most),
        most_different=_highest(costs, _difference, most),
        lost=tuple(lost[:most]),
    )


def _count_words(texts: Sequence[Text]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        as_written = word_frequencies(text.units())
        sample = " ".join(list(as_written)[:_WORDS_TO_JUDGE_SPACING])
        if not written_with_spaces(sample):
            raise CorpusError(f"The {text.language.name} text is without spaces, so its words cannot be listed.")
        for word, count in as_written.items():
            bare = _BARE_WORD.search(word[:_LONGEST_WORD])
            if bare:
                counts[bare[0]] += count
    return counts


def _word_cost(word: str, count: int, alignments: Sequence[Alignment]) -> WordCost:
    return WordCost(
        word=word,
        count=count,
        pieces=tuple(_pieces(word, alignment) for alignment in alignments),
        tokens=tuple(len(alignment.ids) for alignment in alignments),
        lost_characters=tuple(len(alignment.lost) for alignment in alignments),
    )


def _pieces(word: str, alignment: Alignment) -> tuple[str, ...]:
    """The word, cut where its tokens meet. Tokens that share a character stay in one piece."""
    pieces = []
    piece_start = 0
    covered = 0
    for start, end in alignment.spans:
        if 0 < covered <= start < end:
            pieces.append(word[piece_start:start])
            piece_start = start
        covered = max(covered, end)
    return (*pieces, word[piece_start:])


def _extra_tokens(cost: WordCost) -> int:
    if cost.lost_characters[0]:
        return 0
    return cost.count * (cost.tokens[0] - 1)


def _difference(cost: WordCost) -> int:
    if any(cost.lost_characters):
        return 0
    return cost.count * abs(cost.tokens[0] - cost.tokens[-1])


def _highest(costs: Sequence[WordCost], weight: Callable[[WordCost], int], most: int) -> tuple[WordCost, ...]:
    """Of the words that weigh anything. In a tie, the commoner word comes first."""
    weighty = [cost for cost in costs if weight(cost) > 0]
    weighty.sort(key=weight, reverse=True)
    return tuple(weighty[:most])


# MERGED The costliest words, as a finding and as tables.


def costly_finding(words: CostlyWords, label: str) -> str:
    """About the first tokenizer: its costliest word, unless it loses characters in a commoner one."""
    lost = [cost for cost in words.lost if cost.lost_characters[0]]
    if lost and (not words.costliest or lost[0].count > words.costliest[0].count):
        times = counted(lost[0].count, "time")
        return f"{label} loses characters in “{printable(lost[0].word)}”, which occurs {times}."
    if not words.costliest:
        return f"No word needs more than one token in {label}."
    costliest = words.costliest[0]
    times = counted(costliest.count, "time")
    return f"“{printable(costliest.word)}” costs {label} most: {costliest.tokens[0]} tokens, {times}."


def costly_tables(words: CostlyWords, labels: Sequence[str]) -> dict[str, Table]:
    """By heading. `labels` are those of the one or two tokenizers."""
    columns = ["Word", "Times"] + [f"Tokens in {label}" for label in labels]
    both = " and ".join(labels)
    sections = [
        (f"Costliest in {labels[0]}", words.costliest, "Ordered by times × tokens beyond the first."),
        (f"Where {both} differ most", words.most_different, "Ordered by times × the difference in tokens."),
        ("Words with lost characters", words.lost, "These look cheap only because text is lost."),
    ]
    tables = {}
    for heading, costs, note in sections:
        if costs:
            tables[heading] = Table(columns, [_row(cost) for cost in costs], [note])
    return tables


def _row(cost: WordCost) -> list[Cell]:
    row: list[Cell] = [printable(cost.word), cost.count]
    for pieces, tokens, lost in zip(cost.pieces, cost.tokens, cost.lost_characters, strict=True):
        if lost:
            row.append(f"loses {lost}")
        else:
            cut = printable("·".join(pieces))
            row.append(f"{tokens}: {cut}")
    return row
