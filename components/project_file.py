"""The `.tokenloupe` file: a zip of plain files, which `project.json` lists. docs/hosting.md gives the format.

Anyone may have written a file that is opened. So only what the manifest lists is unpacked, under names that are
checked, and within limits that are applied first.
"""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from tokenloupe.config import FileName
from tokenloupe.corpora.reading import Choices
from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import check_count, check_size
from tokenloupe.output.paper import Paper
from tokenloupe.text.characters import encodable
from tokenloupe.version import __version__

from .corrections import MOST_CORRECTIONS

SUFFIX = ".tokenloupe"
MANIFEST = "project.json"
VERSION = 1

_MOST_MANIFEST_MB = 30
_MOST_FILES = 20_000
_MOST_ITEMS = 1_000
# With any other method, zipfile unpacks a whole block before it looks at the stated size.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class ProjectError(TokenloupeError):
    """A project file cannot be saved or opened."""


Blocks = list[dict[str, Any]]
"""As `tokenloupe.output.stored` writes them."""


class StoredItem(BaseModel):
    id: str = Field(pattern=r"^item-[0-9a-f]{16}$")
    """Names the folder of its files. A setting that refers to the item has this as its value."""
    name: str = Field(min_length=1, max_length=1000)
    files: list[FileName] = Field(min_length=1)


class StoredWord(BaseModel):
    word: str = Field(min_length=1)
    cuts: frozenset[int]
    count: NonNegativeInt = 0

    @model_validator(mode="after")
    def _cuts_lie_inside(self) -> Self:
        if not all(0 < cut < len(self.word) for cut in self.cuts):
            raise ValueError("a cut outside its word")
        return self


class StoredCorpus(StoredItem):
    choices: Choices
    edition: str
    is_read: bool = True
    """False for files that give no corpus until their choices are corrected."""
    corrections: list[StoredWord] = Field([], max_length=MOST_CORRECTIONS)


class StoredTokenizer(StoredItem):
    name: FileName = Field(pattern=r"^my-")
    description: str = ""
    made_here: bool = False
    """If not, `files` are those that were uploaded, and `split` is how the user said that they split text."""
    split: str | None = None


class StoredResult(BaseModel):
    corpus: str
    corpus_edition: str
    test: str
    test_edition: str
    mode: str
    options: dict[str, Any]
    tokenizers: list[str]
    recommended: str | None = None
    failed: list[str] = []
    summary: Blocks
    details: Blocks
    words: list[StoredWord] = []
    checked: str = ""
    checked_size: NonNegativeInt = 0
    paper: Paper | None = None
    corrections: list[StoredWord] = []


class _Heading(BaseModel):
    """What every version of the manifest has."""

    format: Literal["tokenloupe project"]
    version: int = Field(ge=1)
    saved_by: str = ""


class Manifest(_Heading):
    format: Literal["tokenloupe project"] = "tokenloupe project"
    version: int = VERSION
    saved_by: str = __version__
    corpora: list[StoredCorpus] = Field([], max_length=_MOST_ITEMS)
    tokenizers: list[StoredTokenizer] = Field([], max_length=_MOST_ITEMS)
    gold: list[StoredItem] = Field([], max_length=_MOST_ITEMS)
    records: list[Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]] = []
    """The fingerprints of the tokenizers that have a training record."""
    result: StoredResult | None = None
    settings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        for names in (
            [item.id for item in self.items],
            [corpus.name for corpus in self.corpora if corpus.is_read],
            [tokenizer.name for tokenizer in self.tokenizers],
            list(self.members()),
        ):
            if len(set(names)) < len(names):
                raise ValueError("something is listed twice")
        return self

    @property
    def items(self) -> list[StoredItem]:
        return [*self.corpora, *self.tokenizers, *self.gold]

    def members(self) -> Iterator[str]:
        """The path in the zip of each file but the manifest."""
        for item in self.items:
            yield from members_of(item)
        yield from map(record_member, self.records)


def members_of(item: StoredItem) -> list[str]:
    kind = {StoredCorpus: "corpora", StoredTokenizer: "tokenizers", StoredItem: "gold"}[type(item)]
    return [f"{kind}/{item.id}/{name}" for name in item.files]


def record_member(fingerprint: str) -> str:
    return f"training/{fingerprint}.json"


def write_project(target: Path, manifest: Manifest, sources: Mapping[str, Path], *, compress: bool) -> None:
    """`sources` holds the file for each of the manifest's members."""
    text = json.dumps(manifest.model_dump(), ensure_ascii=False, indent=1, default=_as_json)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(target, "w", method, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, encodable(text) + "\n")
        for member in manifest.members():
            archive.write(sources[member], member)


def _as_json(value: Any) -> object:
    """A set of cuts, or one of numpy's numbers in a table."""
    return sorted(value) if isinstance(value, frozenset) else value.item()


def unpack_project(path: Path, name: str, folder: Path, most_mb: int | None) -> Manifest:
    """Put each member at its path under `folder`. Errors call the file `name`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if MANIFEST not in archive.namelist():
                raise ProjectError(f"{name} is not a tokenloupe project: it has no {MANIFEST}.")
            check_size(f"The manifest of {name}", archive.getinfo(MANIFEST).file_size, _MOST_MANIFEST_MB)
            with archive.open(_entry(archive, MANIFEST, name)) as packed:
                manifest = _read_manifest(packed.read(archive.getinfo(MANIFEST).file_size), name)
            entries = {member: _entry(archive, member, name) for member in manifest.members()}
            check_count(name, len(entries), _MOST_FILES, "files")
            check_size(f"{name}, unpacked,", sum(entry.file_size for entry in entries.values()), most_mb)
            for member, entry in entries.items():
                (folder / member).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as packed, (folder / member).open("xb") as file:
                    shutil.copyfileobj(packed, file)
            return manifest
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise ProjectError(f"{name} is damaged, or is not a tokenloupe project. Save or copy it again.") from None
    except OSError as error:
        raise ProjectError(f"{name} cannot be read: {error.strerror}.") from None


def _entry(archive: zipfile.ZipFile, member: str, name: str) -> zipfile.ZipInfo:
    try:
        entry = archive.getinfo(member)
    except KeyError:
        raise ProjectError(f"{name} is damaged: it lacks {member}.") from None
    if entry.compress_type not in _METHODS:
        raise ProjectError(f"{name} was packed again with an unusual compression. Zip it in the usual way.")
    return entry


def _read_manifest(text: bytes, name: str) -> Manifest:
    try:
        heading = _Heading.model_validate_json(text)
        if heading.version > VERSION:
            raise ProjectError(
                f"{name} was saved by a newer tokenloupe, in version {heading.version} of the format. "
                f"This one reads version {VERSION}, so update it first."
            )
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))[:100]
        where = f" at {place}" if place else ""
        raise ProjectError(f"{name} is damaged: its {MANIFEST} cannot be read{where}.") from None
