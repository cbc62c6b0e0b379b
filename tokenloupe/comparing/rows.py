"""From one language's counts to its rows."""

from collections.abc import Mapping
from typing import Any

from .comparison import Row
from .measures import MEASURES
from .ranking import Standing, standings
from .row_counts import Counts


def language_rows(code: str, counts: Mapping[str, Counts], *, premium_assumed: bool = False) -> list[Row]:
    """One for each tokenizer in `counts`."""
    standing_of = standings(counts)
    return [_row(name, code, counts[name], standing_of[name], premium_assumed) for name in counts]


def _row(tokenizer: str, code: str, counts: Counts, standing: Standing, premium_assumed: bool) -> Row:
    figures: dict[str, Any] = {}
    for measure in MEASURES.values():
        figures |= measure.row_fields(counts)
    return Row(
        tokenizer=tokenizer,
        language=code,
        tokens=counts.tokens.total,
        characters=counts.characters.total,
        words=counts.words.total if counts.words else None,
        lost_characters=counts.lost_characters,
        rankable=counts.rankable,
        rank=standing.rank,
        verdict=standing.verdict,
        too_close_to=standing.too_close_to,
        trained_on=counts.trained_on,
        premium_assumed=premium_assumed,
        **figures,
    )
