"""Which tokenizer needs the fewest tokens for a language, and which are too close to call."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..bootstrap import interval
from .comparison import Verdict
from .row_counts import Counts, Sum


@dataclass(frozen=True)
class Standing:
    rank: int | None = None
    verdict: Verdict | None = None
    too_close_to: tuple[str, ...] = ()


def standings(counts: Mapping[str, Counts]) -> dict[str, Standing]:
    """By tokenizer, for one language. A tokenizer that loses the text, or learned from it, takes no part."""
    contenders = {}
    for name in counts:
        if counts[name].rankable and not counts[name].trained_on:
            contenders[name] = counts[name].tokens
    ties = {name: _too_close_to(name, contenders) for name in contenders}

    verdicts: dict[str, Verdict] = {}
    if contenders and len(counts) > 1:
        leader = min(contenders, key=lambda name: contenders[name].total)
        verdicts = _verdicts(leader, ties[leader])

    found = dict.fromkeys(counts, Standing())
    for name, tokens in contenders.items():
        ahead = sum(rival.total < tokens.total for rival in contenders.values())
        found[name] = Standing(ahead + 1, verdicts.get(name), ties[name])
    return found


def _verdicts(leader: str, tied_with_leader: tuple[str, ...]) -> dict[str, Verdict]:
    if not tied_with_leader:
        return {leader: "best"}
    return dict.fromkeys([leader, *tied_with_leader], "too close to call")


def _too_close_to(name: str, contenders: Mapping[str, Sum]) -> tuple[str, ...]:
    close = []
    for rival in contenders:
        if rival != name and not _differ(contenders[name], contenders[rival]):
            close.append(rival)
    return tuple(close)


def _differ(tokens: Sum, rival_tokens: Sum) -> bool:
    """Whether the interval of the paired difference excludes zero."""
    if tokens.resampled is None or rival_tokens.resampled is None:
        return False  # A single unit gives no interval, so it cannot tell any two apart.
    bounds = interval(tokens.resampled - rival_tokens.resampled)
    if bounds is None:
        return False
    low, high = bounds
    return low > 0 or high < 0
