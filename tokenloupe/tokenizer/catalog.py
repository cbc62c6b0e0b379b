"""The named tokenizers: those in `tokenizers_cfg/`, and those in a host's own folder."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ..config import FOLDER, Strict, read_yaml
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


class Example(Strict):
    title: str
    text: str


class Claim(Strict):
    """Figures that a model card reports, by tokenizer name."""

    title: str
    measure: ClaimMeasure
    reported: dict[str, int | float | str]
    sample: tuple[str, ...] = ()
    language: str | None = None
    against: str | None = None
    note: str | None = None

    @model_validator(mode="after")
    def _is_measurable(self) -> Self:
        if self.measure in ("gain_percent", "times_as_many") and not self.against:
            raise ValueError(f"{self.measure} needs `against`")
        if self.measure in ("token_id", "split") and len(self.sample) != 1:
            raise ValueError(f"{self.measure} needs exactly one `sample`")
        return self


class Entry(Strict):
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9._-]*$")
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
    facts: dict[str, str] = Field(default_factory=dict)
    examples: tuple[Example, ...] = ()
    claims: tuple[Claim, ...] = ()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = (self.hub, self.file, self.builtin)
        if sum(source is not None for source in sources) != 1:
            raise ValueError("give exactly one of `hub`, `file` and `builtin`")
        return self


class CatalogFile(Strict):
    version: Literal[1] = 1
    tokenizers: tuple[Entry, ...]


class Catalog(Mapping[str, Entry]):
    def __init__(self, host_folder: Path | None = None) -> None:
        if host_folder is not None and not host_folder.is_dir():
            raise OptionError(f"The catalog folder {host_folder} does not exist.")
        self._entries: dict[str, Entry] = {}
        self._add_folder(FOLDER)
        if host_folder is not None:
            self._add_folder(host_folder)
        by_group = sorted(self._entries.values(), key=lambda entry: _GROUP_ORDER.index(entry.group))
        self._entries = {entry.name: entry for entry in by_group}

    @classmethod
    def from_environment(cls) -> "Catalog":
        folder = os.environ.get(CATALOG_VARIABLE)
        if folder:
            return cls(Path(folder))
        return cls()

    def _add_folder(self, folder: Path) -> None:
        for path in sorted(folder.glob("*")):
            if path.suffix.lower() in (".yaml", ".yml"):
                for entry in read_yaml(CatalogFile, path).tokenizers:
                    self._add(entry, path)

    def _add(self, entry: Entry, path: Path) -> None:
        # A host's file under a documented name would be a stand-in that looks like the real thing.
        if entry.name in self._entries and entry.name not in _REPLACEABLE:
            raise OptionError(f"{path.name}: the name {entry.name} is already in the catalog.")
        if entry.file is not None:
            file = path.parent / entry.file.expanduser()
            entry = entry.model_copy(update={"file": file.absolute()})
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
