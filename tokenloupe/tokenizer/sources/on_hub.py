"""A tokenizer from a repository on the Hub."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ...errors import HubError
from ...hub.address import parse_address
from ...hub.hub_errors import GatedError
from ...hub.repository import Access, HubRepository, ReadRange
from ..formats.gguf_metadata import read_metadata
from ..handle import Origin, Tokenizer
from .choice import split_choice
from .folders import find_files


@dataclass(frozen=True)
class HubFolder:
    """A repository as a folder of tokenizer files. Of a GGUF it fetches the metadata, and never the weights."""

    repository: HubRepository

    def fetch(self, name: str) -> Path | None:
        if not name.lower().endswith(".gguf"):
            return self.repository.fetch(name)

        def read_gguf_metadata(read_range: ReadRange, size: int) -> bytes:
            return read_metadata(read_range, size, PurePosixPath(name).name, self.repository.access.max_mb).data

        return self.repository.fetch(name, read_start=read_gguf_metadata)

    def names(self) -> list[str]:
        return self.repository.names()


def from_hub(spec: str, access: Access) -> Tokenizer:
    place, choice = split_choice(spec)
    address = parse_address(place)
    repository = HubRepository(address, access)
    files = find_files(HubFolder(repository), address.path, address.repo, choice)
    note = None
    if repository.offline:
        note = "It cannot be fetched from the Hub just now, so this is the copy from an earlier download."
    origin = Origin(place=f"{address.repo}:{files.name}", revision=repository.commit, url=address.url, note=note)
    return Tokenizer(
        str(address), str(address), origin, files.fingerprint(), files.read, record_in_files=files.record()
    )


def from_hub_or_mirror(spec: str, mirror: str | None, access: Access) -> Tokenizer:
    try:
        return from_hub(spec, access)
    except HubError as error:
        if mirror is None:
            raise
        return _from_mirror(mirror, spec, error, access)


def _from_mirror(mirror: str, original: str, original_error: HubError, access: Access) -> Tokenizer:
    try:
        tokenizer = from_hub(mirror, access)
    except HubError as error:
        raise HubError(f"{original_error} Its mirror failed too: {error}") from None
    reason = "is gated" if isinstance(original_error, GatedError) else "could not be loaded"
    note = f"From the open mirror {mirror}, because {original} {reason}."
    return replace(tokenizer, origin=replace(tokenizer.origin, note=note))
