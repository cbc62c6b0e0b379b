"""From counts for each unit to the sums behind each row, with their bootstrap resamples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..bootstrap import RESAMPLES, Floats, resampled_sums
from ..tokenizer.loss import is_rankable
from .profile import Profile
from .row_counts import Counts, Sum
from .tally import Tally

# Enough to make the resampling quick, and few enough to keep it small however long the corpus is.
_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class CountedText:
    """One language's text, and its tally under each tokenizer, by name."""

    profile: Profile
    tallies: Mapping[str, Tally]

    def is_rankable(self, tokenizer: str) -> bool:
        tally = self.tallies[tokenizer]
        return is_rankable(
            tokens=int(tally.tokens.sum()),
            lost_characters=tally.lost_characters,
            non_space_characters=self.profile.non_space_characters,
        )


@dataclass(frozen=True)
class _TextSums:
    """Over the units that a language has."""

    characters: Sum
    words: Sum | None
    tokens: Mapping[str, Sum]
    """By tokenizer."""


_SharedSums = Mapping[str, tuple[Sum, Sum]]
"""By tokenizer: its tokens in a language and in the reference, over the units that both have."""


def counts_of_each(
    texts: Sequence[CountedText], reference: CountedText | None, baseline: str | None, context: int
) -> Iterator[dict[str, Counts]]:
    """For each text in turn, its counts by tokenizer."""
    for group in _groups(texts):
        text_sums = _text_sums(group)
        shared_sums = _shared_sums(group, reference)
        for text, sums, shared in zip(group, text_sums, shared_sums, strict=True):
            yield {name: _counts(name, text, sums, shared, reference, baseline, context) for name in text.tallies}


def _counts(
    tokenizer: str,
    text: CountedText,
    sums: _TextSums,
    shared: _SharedSums,
    reference: CountedText | None,
    baseline: str | None,
    context: int,
) -> Counts:
    tally = text.tallies[tokenizer]
    shared_tokens, reference_tokens = shared.get(tokenizer, (None, None))
    return Counts(
        tokens=sums.tokens[tokenizer],
        characters=sums.characters,
        words=sums.words,
        baseline_tokens=sums.tokens[baseline] if baseline else None,
        shared_tokens=shared_tokens,
        reference_tokens=reference_tokens,
        units=text.profile.filled_units,
        bytes=text.profile.bytes,
        non_space_characters=text.profile.non_space_characters,
        lost_characters=tally.lost_characters,
        distinct_tokens=tally.distinct_tokens,
        vocabulary_size=tally.vocabulary_size,
        renyi_efficiency=tally.renyi_efficiency,
        details=tally.details,
        context=context,
        trained_on=tally.trained_on,
        rankable=text.is_rankable(tokenizer),
        baseline_rankable=baseline is None or text.is_rankable(baseline),
        reference_rankable=reference is None or reference.is_rankable(tokenizer),
    )


def _groups(texts: Sequence[CountedText]) -> Iterator[Sequence[CountedText]]:
    """Runs of texts to resample together, which is much quicker than one by one."""
    group_size = max(_VALUES_AT_ONCE // max(map(_values_needed, texts)), 1)
    for start in range(0, len(texts), group_size):
        yield texts[start : start + group_size]


def _values_needed(text: CountedText) -> int:
    # Characters and words; then for each tokenizer its own, shared and reference tokens.
    series = 2 + 3 * len(text.tallies)
    return series * max(text.profile.characters.size, RESAMPLES)


def _text_sums(texts: Sequence[CountedText]) -> Iterator[_TextSums]:
    tables = [_text_series(text) for text in texts]
    for text, table, resampled in zip(texts, tables, resampled_sums(*tables), strict=True):
        characters, *others = _sums(table, resampled)
        words = None
        if text.profile.words is not None:
            words = others.pop()
        yield _TextSums(characters, words, dict(zip(text.tallies, others, strict=True)))


def _text_series(text: CountedText) -> Floats:
    """A row for characters, one for each tokenizer's tokens, and one for words if there are any."""
    series = [text.profile.characters]
    series += [tally.tokens for tally in text.tallies.values()]
    if text.profile.words is not None:
        series.append(text.profile.words)
    return np.array(series, dtype=np.float64)[:, text.profile.is_filled]


def _shared_sums(texts: Sequence[CountedText], reference: CountedText | None) -> list[_SharedSums]:
    if reference is None:
        return [{} for _ in texts]
    tables = [_shared_series(text, reference) for text in texts]
    shared: list[_SharedSums] = []
    for table, resampled in zip(tables, resampled_sums(*tables), strict=True):
        sums = _sums(table, resampled)
        pairs = zip(sums[0::2], sums[1::2], strict=True)
        shared.append(dict(zip(reference.tallies, pairs, strict=True)))
    return shared


def _shared_series(text: CountedText, reference: CountedText) -> Floats:
    """Two rows for each tokenizer: its tokens in the language, then in the reference."""
    series = []
    for tokenizer, reference_tally in reference.tallies.items():
        series.append(text.tallies[tokenizer].tokens)
        series.append(reference_tally.tokens)
    in_both = text.profile.is_filled & reference.profile.is_filled
    return np.array(series, dtype=np.float64)[:, in_both]


def _sums(table: Floats, resampled: Floats | None) -> list[Sum]:
    """One for each row of `table`."""
    totals = table.sum(axis=1).astype(np.int64).tolist()
    if resampled is None:
        return [Sum(total, None) for total in totals]
    return list(map(Sum, totals, resampled))
