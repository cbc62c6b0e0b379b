"""Whether two texts translate each other line by line, judged by the lengths of their lines.

Long sentences have long translations (Gale and Church, 1993). So the lengths of aligned lines correlate, those of
unrelated lines do not, and after a slip a line's length matches that of its partner's neighbour.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import Floats

Lengths = NDArray[np.int64]
"""The characters in each unit of one text, and 0 for an empty unit."""

FEWEST_LINES = 25
_LEAST_DISPERSION = 2.5  # Sentences have 5 to 30, and the words of a list about 1.
_UNRELATED_CORRELATION = 0.3
_CONFIRMING_CORRELATION = 0.6
_LOOSE_CORRELATION = 0.7
_OFFSETS = (1, -1, 2, -2, 3, -3)  # A slip by more lines shows as a stretch that matches nothing.
# Natural logs of likelihood ratios. A stretch that may lie anywhere also needs the log of the number of lines.
_STRETCH_EVIDENCE = 7.0
_LASTING_SLIP_EVIDENCE = 8.0
_DEGREES_OF_FREEDOM = 4  # Heavy tails, so that a few free translations prove nothing.


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["aligned", "too short", "no evidence", "unrelated", "slips", "diverges"]
    position: int = 0
    """The unit, from 0, near which the texts slip or diverge."""

    @property
    def refutes(self) -> bool:
        return self.verdict in ("unrelated", "slips", "diverges")


def judge(first: Lengths, second: Lengths) -> Judgement:
    """Units that either text lacks are left out. The cost is linear in the number of units."""
    size = min(first.size, second.size)
    positions = np.flatnonzero((first[:size] > 0) & (second[:size] > 0))
    lines = positions.size
    if lines < FEWEST_LINES:
        return Judgement("too short")
    first, second = first[positions], second[positions]
    if _dispersion(first) * _dispersion(second) < _LEAST_DISPERSION**2:
        return Judgement("no evidence")

    x, y = _standardised(first), _standardised(second)
    correlation = float(x @ y) / lines
    # A slip lowers the correlation, so the model of a translation must not follow it down.
    expected = min(max(correlation, 0.8), 0.95)
    in_step = _log_likelihood(x, y, expected)
    unrelated = _log_likelihood(x, y, 0)

    slips = [_slip(_log_likelihood(np.roll(x, offset), y, expected), in_step, unrelated) for offset in _OFFSETS]
    needed = _STRETCH_EVIDENCE + np.log(lines)
    has_matching_part = _best_stretch(in_step - unrelated)[0] > needed
    if any(slips):
        evidence, start = max(filter(None, slips))
        # One slip is the cause only if it explains the mismatch better than having no relation at all does.
        mismatch, stretch = _best_stretch(unrelated - in_step)
        if evidence > mismatch:
            return Judgement("slips", int(positions[start]))
        return Judgement("diverges", int(positions[stretch.start])) if has_matching_part else Judgement("unrelated")
    if has_matching_part:
        # Only a stretch that even a loose translation would not give, and that has no correlation of its own.
        evidence, stretch = _best_stretch(unrelated - _log_likelihood(x, y, _LOOSE_CORRELATION))
        if evidence > needed and _correlation(x[stretch], y[stretch]) < _UNRELATED_CORRELATION:
            return Judgement("diverges", int(positions[stretch.start]))
    # Chance gives unrelated texts a correlation of up to about 3.5 / sqrt(lines).
    by_chance = min(max(3.5 / lines**0.5, _UNRELATED_CORRELATION), 0.5)
    if correlation < by_chance and unrelated.sum() > in_step.sum():
        return Judgement("unrelated")
    return Judgement("aligned" if correlation >= _CONFIRMING_CORRELATION else "no evidence")


def _slip(shifted: Floats, in_step: Floats, unrelated: Floats) -> tuple[float, int] | None:
    """The evidence for a stretch that fits better when shifted, and its start. Arguments are log likelihoods."""
    gains = shifted - in_step
    lines = gains.size
    to_the_end = slice(lines - 1 - int(np.cumsum(gains[::-1]).argmax()), lines)
    _, anywhere = _best_stretch(gains)
    # Most slips last to the end. Such a stretch has fewer places in which to arise by chance, so it needs less.
    for stretch, needed in ((to_the_end, _LASTING_SLIP_EVIDENCE), (anywhere, _STRETCH_EVIDENCE + np.log(lines))):
        evidence = float(gains[stretch].sum())
        # Among unrelated lines some stretch always fits another offset better, so it must also fit well.
        if evidence > needed and (shifted - unrelated)[stretch].sum() > needed / 2:
            return evidence, stretch.start
    return None


def _correlation(x: Floats, y: Floats) -> float:
    """Pearson's r, and 0 where either side is constant."""
    spread = float(x.std() * y.std())
    return float(((x - x.mean()) * (y - y.mean())).mean()) / spread if spread else 0.0


def _dispersion(lengths: Lengths) -> float:
    """Variance ÷ mean. A translation adds noise of about 1 to 2 by this measure, so less than that tells nothing.

    The variance is taken from the steps between neighbours, so that a list sorted by length has none. The largest
    tenth of the steps is capped, so that one long title does not speak for a whole word list.
    """
    steps = np.sort(np.abs(np.diff(lengths)))
    capped = np.minimum(steps, steps[steps.size * 9 // 10])
    return float((capped @ capped) / capped.size / 2 / lengths.mean())


def _standardised(lengths: Lengths) -> Floats:
    """A translation's length varies more for a long line than for a short one. The square root evens that out."""
    roots = np.sqrt(lengths)
    scores: Floats = (roots - roots.mean()) / roots.std()
    return scores


def _log_likelihood(x: Floats, y: Floats, correlation: float) -> Floats:
    """Of each pair of lengths, up to a constant, under a bivariate Student's t distribution."""
    unexplained = 1 - correlation**2
    distances = (x * x - 2 * correlation * x * y + y * y) / unexplained
    tail = (_DEGREES_OF_FREEDOM + 2) / 2 * np.log1p(distances / (_DEGREES_OF_FREEDOM - 1))
    likelihood: Floats = -np.log(unexplained) / 2 - tail
    return likelihood


def _best_stretch(gains: Floats) -> tuple[float, slice]:
    """The run of lines with the largest sum, and that sum."""
    sums = np.concatenate(([0.0], np.cumsum(gains)))
    rises = sums - np.minimum.accumulate(sums)
    end = int(rises.argmax())
    return float(rises[end]), slice(int(sums[: end + 1].argmin()), end)
