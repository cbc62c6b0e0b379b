"""Which of several sizes to pick: by the method's goal, or by what each saves and how many of its tokens are rare.

A model learns a token from its examples, so a larger vocabulary stops helping once many of its tokens have few
(Gowda and May, 2020). The rule starts at the smallest size, and moves up while the next one has few rare tokens
and still saves enough.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..bootstrap import Interval
from .methods.base import fallback_tokens
from .recipe import Recipe
from .words import digraph_merges

RARE_OCCURRENCES = 5
"""A token that occurs this often or less in the training text is rare."""
MOST_RARE_SHARE = 0.2
LEAST_SAVING_PER_DOUBLING = 0.03

_RARE = "occur five times or fewer in the training text"
_LADDER = (300, 400, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000, 128_000)
_SWEPT = 4
_ROOM_FOR_SYMBOLS = {"byte_level": 256, "metaspace": 500}


@dataclass(frozen=True)
class Goal:
    """What a method is for, where that is not the fewest tokens."""

    name: str
    higher_is_better: bool
    tokens_break_ties: bool


F1 = Goal("F1", higher_is_better=True, tokens_break_ties=False)
# A tiny vocabulary can be as fair as any, by being equally dear for all.
FAIRNESS = Goal("dearest ÷ cheapest", higher_is_better=False, tokens_break_ties=True)


@dataclass(frozen=True)
class GoalScore:
    goal: Goal
    value: float
    interval: Interval | None


@dataclass(frozen=True)
class SizeTrial:
    """What is known of one size that bears on choosing it."""

    size: int
    """The number that the user chooses: a vocabulary's size, or how many tokens are added to one."""
    held_out_tokens: int | None
    """Its tokens on the text held out for choosing, which is never the user's test. None if there is no such text."""
    learned: int
    rare: int
    """How many of the learned tokens are rare."""
    score: GoalScore | None = None
    passed: bool = True
    """Whether it passed its checks."""
    corrections_missed: int = 0

    @property
    def rare_share(self) -> float:
        return self.rare / max(self.learned, 1)

    @property
    def has_too_many_rare(self) -> bool:
        return self.rare_share > MOST_RARE_SHARE


@dataclass(frozen=True)
class Recommendation:
    """Its fields are the keys of `recommended` in JSON."""

    size: int
    reason: str
    """One whole sentence: "Pick 4,000: …"."""


def size_trial(size: int, held_out_tokens: int | None, occurrences: Sequence[int]) -> SizeTrial:
    """`occurrences` says, for each learned token, how often it occurs in the training text as this size cuts it."""
    rare = sum(count <= RARE_OCCURRENCES for count in occurrences)
    return SizeTrial(size, held_out_tokens, len(occurrences), int(rare))


def rare_tokens_note(trial: SizeTrial) -> str | None:
    if not trial.has_too_many_rare:
        return None
    return (
        f"At {trial.size:,}, {trial.rare:,} of the {trial.learned:,} learned tokens ({trial.rare_share:.0%}) {_RARE}, "
        "too seldom for a model to learn them from it."
    )


def too_close(first: Interval | None, second: Interval | None) -> bool:
    """Whether they overlap. A figure with no interval cannot be told from any other."""
    return first is None or second is None or (first[0] <= second[1] and second[0] <= first[1])


def recommend(trials: Sequence[SizeTrial]) -> Recommendation | None:
    """None if every size failed a check. A size that keeps fewer corrections than another is never picked."""
    fewest_missed = min((trial.corrections_missed for trial in trials if trial.passed), default=0)
    has_cramped = any(trial.passed and trial.corrections_missed > fewest_missed for trial in trials)
    trials = [trial for trial in trials if not trial.passed or trial.corrections_missed == fewest_missed]
    by_size = {trial.size: trial for trial in trials if trial.passed}  # A small corpus can give one size for several.
    usable = [by_size[size] for size in sorted(by_size)]
    if not usable:
        return None
    has_failures = not all(trial.passed for trial in trials)
    scores = {trial: trial.score for trial in usable if trial.score}
    if has_cramped and len(usable) == 1:
        chosen, why = usable[0], "it keeps the most corrections"
    elif has_failures and len(usable) == 1:
        chosen, why = usable[0], "it is the only size that passed its checks"
    else:
        chosen, why = _by_goal(scores) if len(scores) == len(usable) > 1 else _by_tokens(usable)
        if has_cramped:
            why = f"among the sizes that keep the most corrections, {why}"
        elif has_failures:
            why = f"among the sizes that passed their checks, {why}"
    return Recommendation(chosen.size, f"Pick {chosen.size:,}: {why}.")


def _by_goal(scores: Mapping[SizeTrial, GoalScore]) -> tuple[SizeTrial, str]:
    """A lead that is too close to call is no reason to accept many rare tokens."""
    goal = next(iter(scores.values())).goal
    best_of, superlative = (max, "highest") if goal.higher_is_better else (min, "lowest")
    best = best_of(scores, key=lambda trial: scores[trial].value)
    tied = [trial for trial in scores if too_close(scores[trial].interval, scores[best].interval)]
    if goal.tokens_break_ties:
        chosen, _ = _by_tokens(tied)
    else:
        # If all have too many rare tokens, the allowance is counted from the size that has the smallest share.
        least = min(trial.rare_share for trial in tied)
        allowed = MOST_RARE_SHARE + (least if least > MOST_RARE_SHARE else 0)
        sound = [trial for trial in tied if trial.rare_share <= allowed]
        chosen = best_of(sound, key=lambda trial: scores[trial].value)

    why = f"its {goal.name}, {scores[chosen].value:.2f}, is"
    others = " and ".join(f"{scores[trial].value:.2f} at {trial.size:,}" for trial in tied if trial != chosen)
    if not others:
        why += f" the {superlative} of the sizes tried"
    elif chosen == best:
        why += f" the {superlative}, though too close to call beside {others}"
    elif not goal.tokens_break_ties:
        rare = f"{chosen.rare_share:.0%}, against {best.rare_share:.0%} at {best.size:,}"
        why += f" too close to call beside {others}, and fewer of its tokens are rare ({rare})"
    else:
        why += f" too close to call beside {others}, and it best weighs saved tokens against rare ones"
    if chosen.has_too_many_rare:
        why += f"; more text would help, since {chosen.rare_share:.0%} of its learned tokens {_RARE}"
    return chosen, why


def _by_tokens(trials: Sequence[SizeTrial]) -> tuple[SizeTrial, str]:
    chosen, *larger = trials
    if chosen.has_too_many_rare:
        return chosen, (
            f"it is the smallest tried, and even so {chosen.rare_share:.0%} of its learned tokens {_RARE}, "
            "so add text or try a smaller size"
        )
    previous = None
    for trial in larger:
        objection = _objection(chosen, trial)
        if objection:
            return chosen, f"{_merit(previous, chosen)}, while {objection}"
        previous = chosen
        chosen = trial
    return chosen, f"{_merit(previous, chosen)}, and no larger size was tried"


def _objection(smaller: SizeTrial, larger: SizeTrial) -> str | None:
    """The reason not to move up to the larger size, if there is one."""
    if larger.has_too_many_rare:
        return f"at {larger.size:,}, {larger.rare_share:.0%} of the learned tokens {_RARE}"
    saving = _saving(smaller, larger)
    if saving is None:
        return None
    if saving <= 0:
        return f"{larger.size:,} saves nothing more"
    doublings = math.log2(larger.size / max(smaller.size, 1))
    if saving < LEAST_SAVING_PER_DOUBLING * doublings:
        return f"{larger.size:,} saves only {saving:.1%} more"
    return None


def _merit(previous: SizeTrial | None, chosen: SizeTrial) -> str:
    saving = _saving(previous, chosen) if previous else None
    if previous is None or saving is None:
        return f"{1 - chosen.rare_share:.0%} of its learned tokens occur often enough to learn"
    return f"it needs {saving:.0%} fewer tokens than {previous.size:,} on held-out text"


def _saving(smaller: SizeTrial, larger: SizeTrial) -> float | None:
    if not smaller.held_out_tokens or larger.held_out_tokens is None:
        return None
    return 1 - larger.held_out_tokens / smaller.held_out_tokens


def sensible_sizes(recipe: Recipe, characters: int, most: int) -> list[int]:
    """Four steps around the size at which a corpus that long starts to have many rare tokens."""
    fixed = _ROOM_FOR_SYMBOLS[recipe.style] + len(recipe.special_tokens)
    fixed += len(fallback_tokens(recipe)) + len(digraph_merges(recipe))
    # A rule of thumb from news text: 300 learned tokens from 10,000 characters, and 7,000 from a million.
    guess = fixed + 0.45 * characters**0.7
    possible = [size for size in _LADDER if fixed < size <= most]
    nearest = sorted(possible, key=lambda size: abs(math.log(size / guess)))
    return sorted(nearest[:_SWEPT]) or [most]
