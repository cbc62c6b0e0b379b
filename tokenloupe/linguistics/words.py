"""The words of a corpus that cost a tokenizer most, and those on which two tokenizers differ most.

A word's cost is how often it occurs × its tokens beyond the first, so a common word in three tokens outweighs a rare
one in ten. A word with a lost character only looks cheap, so it is listed apart.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import regex

from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..errors import CorpusError, OptionError
from ..output.blocks import Block, Caution, Cell, Details, Finding, Table, counted
from ..text.characters import printable
from ..text.scripts import word_frequencies, written_with_spaces
from ..tokenizer.handle import Tokenizer, align_words
from ..tokenizer.offsets import Alignment

_MOST_WORDS = 20_000
_LONGEST_WORD = 200
_WORDS_TO_JUDGE_SPACING = 2_000
# A word runs from its first letter to its last, which leaves out the punctuation around it.
_BARE_WORD = regex.compile(r"\p{L}(?:.*[\p{L}\p{M}])?")


@dataclass(frozen=True)
class WordCost:
    """`pieces`, `tokens` and `lost_characters` have one item for each tokenizer."""

    word: str
    count: int
    pieces: tuple[tuple[str, ...], ...]
    tokens: tuple[int, ...]
    lost_characters: tuple[int, ...]

    @property
    def extra_tokens(self) -> int:
        """Count × tokens beyond the first, in the first tokenizer."""
        return 0 if self.lost_characters[0] else self.count * (self.tokens[0] - 1)

    @property
    def difference(self) -> int:
        """Count × the difference in tokens. A word that either tokenizer loses has no fair count, and so has none."""
        return 0 if any(self.lost_characters) else self.count * abs(self.tokens[0] - self.tokens[-1])


@dataclass(frozen=True)
class CostlyWords:
    costliest: tuple[WordCost, ...]
    most_different: tuple[WordCost, ...]
    lost: tuple[WordCost, ...]
    """The commonest words in which either tokenizer loses a character."""


def costly_words(inputs: Inputs, tokenizers: Sequence[Tokenizer], most: int) -> CostlyWords:
    """Each list has up to `most` words."""
    if len(tokenizers) > 2:
        raise OptionError("Give one tokenizer, or two to see where they differ.")
    texts, _, _ = inputs.read()
    counts = _count_words(texts)
    frequent = [word for word, _ in counts.most_common(_MOST_WORDS)]
    by_tokenizer = [align_words(tokenizer, frequent) for tokenizer in tokenizers]
    costs = [
        WordCost(
            word=word,
            count=counts[word],
            pieces=tuple(_pieces(word, alignment) for alignment in alignments),
            tokens=tuple(len(alignment.ids) for alignment in alignments),
            lost_characters=tuple(len(alignment.lost) for alignment in alignments),
        )
        for word, *alignments in zip(frequent, *by_tokenizer, strict=True)
    ]
    return CostlyWords(
        costliest=_highest(costs, lambda cost: cost.extra_tokens, most),
        most_different=_highest(costs, lambda cost: cost.difference, most),
        lost=tuple(cost for cost in costs if any(cost.lost_characters))[:most],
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


def _highest(costs: Sequence[WordCost], weight: Callable[[WordCost], int], most: int) -> tuple[WordCost, ...]:
    """The heaviest of the words that weigh anything. In a tie, the commoner word comes first."""
    weighty = [cost for cost in costs if weight(cost) > 0]
    weighty.sort(key=weight, reverse=True)
    return tuple(weighty[:most])


def words_blocks(words: CostlyWords, tokenizers: Sequence[Tokenizer], source: str = "") -> list[Block]:
    """The finding is about the first tokenizer, and its list is in sight. `source` names the corpus."""
    labels = [tokenizer.label for tokenizer in tokenizers]
    columns = ["Word", "Times", *(f"Tokens in {label}" for label in labels)]

    def listed(costs: Sequence[WordCost], note: str) -> list[Block]:
        return [Table(columns, list(map(_row, costs)), [note])] if costs else []

    costliest = listed(words.costliest, "Ordered by times × tokens beyond the first. Words are cut after a space.")
    different = listed(words.most_different, "Ordered by times × the difference in tokens.")
    lost = listed(words.lost, "These look cheap only because text is lost.")
    differences = Details(f"Where {' and '.join(labels)} differ most", different)
    explanation = f"In {source}. Fewer tokens is better." if source else ""

    worst = words.costliest[0] if words.costliest else None
    loss = next((cost for cost in words.lost if cost.lost_characters[0]), None)
    if loss and (worst is None or loss.count > worst.count):
        times = counted(loss.count, "time")
        finding = f"{labels[0]} loses characters in “{printable(loss.word)}”, which occurs {times}."
        return [Finding(finding, explanation), *lost, Details(f"Costliest in {labels[0]}", costliest), differences]

    finding = f"No word needs more than one token in {labels[0]}."
    if worst:
        times = counted(worst.count, "time")
        finding = f"“{printable(worst.word)}” costs {labels[0]} most: {worst.tokens[0]} tokens, {times}."
    blocks: list[Block] = [Finding(finding, explanation), *costliest]
    for position, label in enumerate(labels):
        example = next((cost.word for cost in words.lost if cost.lost_characters[position]), None)
        if example:
            blocks.append(Caution(f"{label} loses text, as in “{printable(example)}”."))
    return [*blocks, differences, Details("Words with lost characters", lost)]


def words_json(words: CostlyWords, tokenizers: Sequence[Tokenizer]) -> dict[str, object]:
    return {"tokenizers": [tokenizer.name for tokenizer in tokenizers], **asdict(words)}


def _row(cost: WordCost) -> list[Cell]:
    row: list[Cell] = [printable(cost.word), cost.count]
    for pieces, tokens, lost in zip(cost.pieces, cost.tokens, cost.lost_characters, strict=True):
        row.append(f"loses {lost}" if lost else f"{tokens}: {printable('·'.join(pieces))}")
    return row
