"""One measured ratio, and whether it meets its target."""

from dataclasses import dataclass
from typing import Literal

HEADING = "| Work | Beside | Ours | Theirs | Ratio | Target | Met |\n|---|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Figure:
    work: str
    beside: str
    ours: float
    theirs: float
    unit: Literal["s", "ms", "kB", "MB"]
    at_most: float | None = None
    """The target for ours over theirs."""
    faster: float | None = None
    """The target for theirs over ours."""

    @property
    def met(self) -> bool | None:
        if self.faster:
            return self.theirs / self.ours >= self.faster
        return self.ours / self.theirs <= self.at_most if self.at_most else None

    def row(self) -> str:
        ratio = f"{self.theirs / self.ours:.1f}× faster" if self.faster else f"{self.ours / self.theirs:.2f}×"
        target = f"≥ {self.faster:g}×" if self.faster else f"≤ {self.at_most:g}×" if self.at_most else ""
        amounts = [f"{each:,.{2 if self.unit == 's' else 0}f} {self.unit}" for each in (self.ours, self.theirs)]
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {' | '.join([self.work, self.beside, *amounts, ratio, target, verdict])} |"
