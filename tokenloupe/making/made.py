"""The one kind of result that every method gives, and the draft that it is made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from ..comparing.comparison import Comparison
from ..output.blocks import Table
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer
from .checks import Check
from .partition import TextSummary

WARNING = "Warning: "
"""Starts a note that is a warning."""


@dataclass(frozen=True)
class Made:
    """A tokenizer that was trained or adapted, with its scores, its checks and its folder."""

    tokenizer: Tokenizer
    folder: Path
    corpus: tuple[TextSummary, ...]
    comparison: Comparison | None
    """On held-out text, beside other tokenizers. None when nothing was held out."""
    checks: tuple[Check, ...]
    notes: tuple[str, ...]
    stats: Mapping[str, object] = field(repr=False, compare=False)
    """What the folder's stats.json holds."""

    @property
    def passed(self) -> bool:
        """False if a check failed. The folder is then only for finding the cause."""
        return all(check.passed for check in self.checks)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is amiss, short of a failed check."""
        warnings = [check.detail for check in self.checks if check.warning]
        warnings += [note.removeprefix(WARNING) for note in self.notes if note.startswith(WARNING)]
        return (*warnings, *(self.comparison.warnings if self.comparison else ()))

    @property
    def failure(self) -> str:
        """The headline of a result that has not `passed`."""
        causes = " ".join(f"{check.name}: {check.detail}" for check in self.checks if not check.passed)
        return f"{self.tokenizer.label} failed a check, and is not fit for use. {causes}"


Result = TypeVar("Result", bound=Made)


@dataclass(frozen=True)
class Evidence:
    """A measurement that only some results have, as stats.json and the README each give it."""

    key: str
    value: object
    heading: str
    table: Table | None
    finding: str = ""
    """What it shows, in a sentence."""


@dataclass(frozen=True)
class Description:
    """What a folder holds beyond what every result's does."""

    intro: str
    """The README's first paragraph, in Markdown."""
    facts: Mapping[str, object]
    """The first keys of stats.json."""
    files: Mapping[str, str]
    """Further files: from each name to its text."""
    evidence: Sequence[Evidence] = ()
    instructions: Sequence[str] = ()
    """Sections of the README, in Markdown, to follow the one on loading the tokenizer."""


@dataclass(frozen=True)
class Draft(Generic[Result]):
    """A tokenizer that is still only in memory."""

    tokenizer: Tokenizer
    folder: Path
    description: Description
    notes: tuple[str, ...]
    check: Callable[[Engine], Sequence[Check]]
    """The checks that need no files."""
    reloading_texts: Sequence[str]
    """Texts that must get the same ids from the written files."""
    to_result: Callable[[Made], Result]
    """Adds the fields that are particular to this kind of result."""
