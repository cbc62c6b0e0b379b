"""The named tokenizers: those in `tokenizers_cfg/`, and those in a host's own folder.

Only a host's files are validated as they are read. Tests validate ours, so that no command waits for pydantic's import.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml

from ..errors import OptionError

CATALOG_VARIABLE = "TOKENLOUPE_CATALOG"
_GROUP_ORDER = ("host", "documented", "rival", "baseline")
# Hosts' catalogs could use these names before we did, and must keep opening.
_REPLACEABLE = ("o200k_base", "cl100k_base", "p50k_base")

ClaimMeasure = Literal[
    "tokens",
    "chars_per_token",
    "tokens_per_word",
    "words_per_256_tokens",
    "gain_percent",
    "times_as_many",
    "vocabulary_size",
    "token_id",
    "split",
]


def _bundled_folder() -> Path:
    """A wheel holds the folder inside the package; a checkout holds it beside."""
    package = Path(__file__).parents[1]
    inside = package / "tokenizers_cfg"
    if inside.is_dir():
        return inside
    return package.parent / "tokenizers_cfg"


FOLDER = _bundled_folder()


@dataclass(frozen=True)
class Example:
    title: str
    text: str


@dataclass(frozen=True)
class Claim:
    """Figures that a model card reports, by tokenizer name."""

    title: str
    measure: ClaimMeasure
    reported: dict[str, int | float | str]
    sample: tuple[str, ...] = ()
    language: str | None = None
    against: str | None = None
    note: str | None = None

    def __post_init__(self) -> None:
        if self.measure in ("gain_percent", "times_as_many") and not self.against:
            raise ValueError(f"{self.measure} needs `against`")
        if self.measure in ("token_id", "split") and len(self.sample) != 1:
            raise ValueError(f"{self.measure} needs exactly one `sample`")


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    aliases: tuple[str, ...] = ()
    group: Literal["documented", "rival", "baseline", "host"] = "host"
    hub: str | None = None
    mirror: str | None = None
    file: Path | None = None
    builtin: Literal["bytes"] | None = None
    default: bool = False
    summary: str = ""
    languages: tuple[str, ...] = ()
    licence: str | None = None
    facts: dict[str, str] = field(default_factory=dict)
    examples: tuple[Example, ...] = ()
    claims: tuple[Claim, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z0-9][a-z0-9._-]*", self.name):
            raise ValueError("`name` must be small letters and digits, which dots, hyphens or underscores may join")
        sources = (self.hub, self.file, self.builtin)
        if sum(source is not None for source in sources) != 1:
            raise ValueError("give exactly one of `hub`, `file` and `builtin`")


def validated_entries(path: Path) -> tuple[Entry, ...]:
    from ..config import Strict, read_yaml

    class CatalogFile(Strict):
        version: Literal[1] = 1
        tokenizers: tuple[Entry, ...]

    return read_yaml(CatalogFile, path).tokenizers


def _own_entries(path: Path) -> Iterator[Entry]:
    def fields_of(written: dict[str, Any]) -> dict[str, Any]:
        return {key: tuple(value) if isinstance(value, list) else value for key, value in written.items()}

    for written in yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["tokenizers"]:
        written["examples"] = [Example(**example) for example in written.get("examples", ())]
        written["claims"] = [Claim(**fields_of(claim)) for claim in written.get("claims", ())]
        yield Entry(**fields_of(written))


class Catalog(Mapping[str, Entry]):
    def __init__(self, host_folder: Path | None = None) -> None:
        if host_folder is not None and not host_folder.is_dir():
            raise OptionError(f"The catalog folder {host_folder} does not exist.")
        self._entries: dict[str, Entry] = {}
        self._add_folder(FOLDER, _own_entries)
        if host_folder is not None:
            self._add_folder(host_folder, validated_entries)
        by_group = sorted(self._entries.values(), key=lambda entry: _GROUP_ORDER.index(entry.group))
        self._entries = {entry.name: entry for entry in by_group}

    @classmethod
    def from_environment(cls) -> "Catalog":
        folder = os.environ.get(CATALOG_VARIABLE)
        if folder:
            return cls(Path(folder))
        return cls()

    def _add_folder(self, folder: Path, entries_in: Callable[[Path], Iterable[Entry]]) -> None:
        for path in sorted(folder.glob("*")):
            if path.suffix.lower() in (".yaml", ".yml"):
                for entry in entries_in(path):
                    self._add(entry, path)

    def _add(self, entry: Entry, path: Path) -> None:
        # A host's file under a documented name would be a stand-in that looks like the real thing.
        if entry.name in self._entries and entry.name not in _REPLACEABLE:
            raise OptionError(f"{path.name}: the name {entry.name} is already in the catalog.")
        if entry.file is not None:
            file = path.parent / entry.file.expanduser()
            entry = replace(entry, file=file.absolute())
        self._entries[entry.name] = entry

    def find(self, spec: str) -> Entry | None:
        """The entry that has `spec` as its name or label, or else as an alias, in any case."""
        wanted = spec.casefold()
        for entry in self.values():
            if wanted in (entry.name, entry.label.casefold()):
                return entry
        for entry in self.values():
            if wanted in map(str.casefold, entry.aliases):
                return entry
        return None

    def __getitem__(self, name: str) -> Entry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
