"""Which of several tokenizers to pick, and why, in one sentence.

Of those with which a model learns nearly as well as with the best, by bits per character, the pick makes texts
shortest. A method with a goal of its own, such as F1, is judged by that first.

An extension has no bits, since its model is already trained, and nor has a run that holds no text out. There, the rule
moves up from the smallest size while the next one saves enough and has few rare tokens, which a model sees too seldom
to learn (Gowda and May, 2020).
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..bootstrap import Interval
from .bits import Bits
from .methods.base import fallback_tokens
from .recipe import Recipe
from .words import digraph_merges

NEGLIGIBLE = 0.02
"""So many more bits, or so many more tokens, count as nearly the same."""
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
    cost_breaks_ties: bool


F1 = Goal("F1", higher_is_better=True, cost_breaks_ties=False)
# A tiny vocabulary can be as fair as any, by being equally dear for all.
FAIRNESS = Goal("dearest ÷ cheapest", higher_is_better=False, cost_breaks_ties=True)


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
    recipe: str = ""
    """The name of its recipe, if it was trained."""
    method: str = ""
    """How the advice names its recipe, in a run that has several."""
    bits: Bits | None = None
    """What the judge's model makes of the text held out for choosing."""

    @property
    def name(self) -> str:
        return f"{self.method} at {self.size:,}" if self.method else f"{self.size:,}"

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
    recipe: str | None = None
    """None for an extension."""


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
    """None if all failed a check. One that keeps fewer corrections than another is never picked."""
    # A small corpus can give one size for several.
    distinct = {(trial.recipe, trial.size): trial for trial in trials if trial.passed}
    if not distinct:
        return None
    fewest_missed = min(trial.corrections_missed for trial in distinct.values())
    usable = [trial for trial in distinct.values() if trial.corrections_missed == fewest_missed]
    usable.sort(key=lambda trial: trial.size)

    kind = _kind(trials)
    alone = among = ""
    if len(usable) < len(distinct):
        alone, among = "it keeps the most corrections", f"among the {kind}s that keep the most corrections, "
    elif not all(trial.passed for trial in trials):
        alone, among = f"it is the only {kind} that passed its checks", f"among the {kind}s that passed their checks, "

    scores = {trial: trial.score for trial in usable if trial.score}
    if alone and len(usable) == 1:
        chosen, why = usable[0], alone
    else:
        has_one_goal = len(scores) == len(usable) > 1 and _kind(usable) == "size"
        chosen, why = _by_goal(scores) if has_one_goal else _by_cost(usable)
        why = among + why
    return Recommendation(chosen.size, f"Pick {chosen.name}: {why}.", chosen.recipe or None)


def _kind(trials: Iterable[SizeTrial]) -> str:
    return "tokenizer" if len({trial.recipe for trial in trials}) > 1 else "size"


def _by_goal(scores: Mapping[SizeTrial, GoalScore]) -> tuple[SizeTrial, str]:
    """A lead that is too close to call is no reason to accept many rare tokens."""
    goal = next(iter(scores.values())).goal
    best_of, superlative = (max, "highest") if goal.higher_is_better else (min, "lowest")
    best = best_of(scores, key=lambda trial: scores[trial].value)
    tied = [trial for trial in scores if too_close(scores[trial].interval, scores[best].interval)]
    if goal.cost_breaks_ties:
        chosen, _ = _by_cost(tied)
        merit = "it best weighs short texts against what a model can learn"
    else:
        # If all have too many rare tokens, the allowance is counted from the size that has the smallest share.
        least = min(trial.rare_share for trial in tied)
        allowed = MOST_RARE_SHARE + (least if least > MOST_RARE_SHARE else 0)
        sound = [trial for trial in tied if trial.rare_share <= allowed]
        chosen = best_of(sound, key=lambda trial: scores[trial].value)
        shares = f"{chosen.rare_share:.0%}, against {best.rare_share:.0%} at {best.size:,}"
        merit = f"fewer of its tokens are rare ({shares})"

    why = f"its {goal.name}, {scores[chosen].value:.2f}, is"
    others = " and ".join(f"{scores[trial].value:.2f} at {trial.size:,}" for trial in tied if trial != chosen)
    if not others:
        why += f" the {superlative} of the sizes tried"
    elif chosen == best:
        why += f" the {superlative}, though too close to call beside {others}"
    else:
        why += f" too close to call beside {others}, and {merit}"
    return chosen, why + _want_of_text(chosen)


def _by_cost(trials: Sequence[SizeTrial]) -> tuple[SizeTrial, str]:
    """By bits wherever they compare. `trials` has the smallest size first."""
    judged = {trial: trial.bits for trial in trials if trial.bits}
    if lossless := {trial: bits for trial, bits in judged.items() if not bits.reason}:
        if len(lossless) == len(trials):
            return _by_bits(lossless)
        if len(lossless) == 1:
            return next(iter(lossless)), f"it is the only {_kind(trials)} that gives the text back"
        chosen, why = _by_bits(lossless)
        return chosen, f"among the {_kind(trials)}s that give the text back, {why}"
    # Those that all change the text in the same way, such as by lowercasing it, still compare with each other.
    if len({bits.returned for bits in judged.values()}) == 1:
        chosen, why = _by_bits(judged)
        return chosen, f"on the text as the recipe changes it, {why}"
    chosen, why = _by_tokens([trial for trial in trials if trial.recipe == trials[0].recipe])
    if _kind(trials) == "size":
        return chosen, why
    return chosen, f"the recipes have no bits per character to be compared by, and among this one's sizes, {why}"


def _by_bits(judged: Mapping[SizeTrial, Bits]) -> tuple[SizeTrial, str]:
    """A sample flatters a large vocabulary, which knows words from beyond it, so there rare tokens are a veto."""
    chosen, why = _by_trade(judged)
    sound = {trial: bits for trial, bits in judged.items() if not trial.has_too_many_rare}
    if sound and chosen not in sound and judged[chosen].is_of_a_sample:
        rare = f"with {chosen.name}, {chosen.rare_share:.0%} of the learned tokens {_RARE}"
        if len(sound) == 1:
            return next(iter(sound)), f"it is the only {_kind(judged)} with few rare tokens; {rare}"
        chosen, why = _by_trade(sound)
        return chosen, f"among the {_kind(judged)}s with few rare tokens, {why}; {rare}"
    return chosen, why + _want_of_text(chosen)


def _by_trade(judged: Mapping[SizeTrial, Bits]) -> tuple[SizeTrial, str]:
    """A larger vocabulary is a larger model, so it is picked only if it shortens the texts by more than a little."""
    fewest_bits = min(bits.total for bits in judged.values())
    excess = {trial: bits.total / fewest_bits - 1 for trial, bits in judged.items()}
    tokens = {trial: trial.held_out_tokens or bits.tokens for trial, bits in judged.items()}
    best = min(judged, key=excess.__getitem__)
    near = [trial for trial in judged if excess[trial] <= NEGLIGIBLE]
    short = [trial for trial in near if tokens[trial] <= (1 + NEGLIGIBLE) * min(map(tokens.__getitem__, near))]
    chosen = min(short, key=lambda trial: (trial.size, excess[trial]))

    shorter = [trial for trial in judged if tokens[trial] * (1 + NEGLIGIBLE) < tokens[chosen]]
    # A baseline may need fewer bits than all of these, so no sentence calls one the best tokenizer.
    kind = "size" if _kind(judged) == "size" else "new tokenizer"
    if chosen != best:
        within = math.ceil(round(excess[chosen] * 1000, 6)) / 1000
        why = f"a model learns within {within:.1%} as well as with the best {kind}"
        saving = 1 - tokens[chosen] / tokens[best]
        if saving >= 0.01:
            why += f", and texts are {saving:.0%} shorter than with {best.name}"
        else:
            larger = "is larger and " if best.size > chosen.size else ""
            why += f", {best.name}, which {larger}makes texts about as long"
    elif shorter:
        rival = min(shorter, key=excess.__getitem__)
        why = (
            f"a model learns better with it than with any other {kind}; "
            f"{rival.name} makes texts {1 - tokens[rival] / tokens[chosen]:.0%} shorter, "
            f"but a model needs {excess[rival]:.1%} more bits per character"
        )
    else:
        why = f"a model learns better with it than with any other {kind}, and none of those makes texts much shorter"
    return chosen, why


def _want_of_text(chosen: SizeTrial) -> str:
    if not chosen.has_too_many_rare:
        return ""
    return f"; more text would help, since {chosen.rare_share:.0%} of its learned tokens {_RARE}"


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
