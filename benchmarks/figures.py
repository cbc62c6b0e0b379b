"""One measured ratio, and whether it meets its target."""

from dataclasses import dataclass
from typing import Literal

HEADING = "| Work | Beside | Ours | Theirs | Ratio | Target | Met |\n|---|---|---|---|---|---|---|"
_VERDICTS = {True: "yes", False: "**no**", None: ""}


@dataclass(frozen=True)
class Figure:
    work: str
    beside: str
    ours: float
    theirs: float
    unit: Literal["s", "ms", "kB", "MB", "F1"]
    at_most: float | None = None
    """The target for ours over theirs."""
    faster: float | None = None
    """The target for theirs over ours."""

    @property
    def met(self) -> bool | None:
        if self.faster:
            return self.theirs / self.ours >= self.faster
        if self.at_most:
            return self.ours / self.theirs <= self.at_most
        return None

    def row(self) -> str:
        ours = self._amount(self.ours)
        theirs = self._amount(self.theirs)
        cells = [self.work, self.beside, ours, theirs, self._ratio(), self._target(), _VERDICTS[self.met]]
        return "| " + " | ".join(cells) + " |"

    def _amount(self, value: float) -> str:
        if self.unit == "s":
            return f"{value:,.2f} s"
        if self.unit == "F1":
            return f"{value:.3f}"
        return f"{value:,.0f} {self.unit}"

    def _ratio(self) -> str:
        if self.faster:
            return f"{self.theirs / self.ours:.1f}× faster"
        return f"{self.ours / self.theirs:.2f}×"

    def _target(self) -> str:
        if self.faster:
            return f"≥ {self.faster:g}×"
        if self.at_most:
            return f"≤ {self.at_most:g}×"
        return ""
