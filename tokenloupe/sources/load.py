"""From a SPEC (a catalog name, a Hub id or URL, or a local path) to a Tokenizer."""

import difflib
import hashlib
import os
from dataclasses import replace
from pathlib import Path

from ..errors import HubError, TokenizerError
from ..tokenizer.tokenizer import Origin, Tokenizer, engine_of
from .address import Address, parse_address
from .builtin import bytes_definition
from .catalog import Catalog, Entry
from .folders import LocalFolder, find_files
from .hub import Access, GatedError, HubRepository, NotFoundError


def load_tokenizer(spec: str | os.PathLike[str]) -> Tokenizer:
    """Load a catalog name, a Hub id (`owner/name[@revision][:path]`), a Hub URL, or a local file or folder."""
    name = os.fspath(spec).strip()
    catalog = Catalog.from_environment()
    if isinstance(spec, str) and (entry := catalog.find(name)):
        tokenizer = replace(from_entry(entry, Access()), name=name)
    elif not isinstance(spec, str) or _is_local(name):
        tokenizer = from_path(Path(name).expanduser(), name)
    else:
        tokenizer = from_typed_id(name, catalog, Access())
    engine_of(tokenizer)
    return tokenizer


def from_entry(entry: Entry, access: Access) -> Tokenizer:
    if entry.hub:
        tokenizer = _from_hub_or_mirror(entry.hub, entry.mirror, access)
    elif entry.file:
        tokenizer = from_path(entry.file, entry.name, shown_as=entry.file.name)
    else:
        fingerprint = hashlib.sha256(bytes_definition().json.encode()).hexdigest()
        tokenizer = Tokenizer(entry.name, entry.label, Origin("built in"), fingerprint, bytes_definition)
    origin = replace(tokenizer.origin, licence=entry.licence)
    return replace(tokenizer, name=entry.name, label=entry.label, origin=origin)


def from_typed_id(spec: str, catalog: Catalog, access: Access) -> Tokenizer:
    """Never touches the disk outside the download cache, so it is safe for what a visitor types."""
    try:
        return replace(_from_hub(parse_address(spec), access), name=spec)
    except (NotFoundError, GatedError) as error:
        close = difflib.get_close_matches(spec.lower(), catalog, n=1) if "/" not in spec else []
        raise HubError(f"{error} Did you mean {close[0]}?" if close else str(error)) from None


def from_path(path: Path, name: str, *, shown_as: str | None = None, max_mb: int | None = None) -> Tokenizer:
    shown = shown_as or str(path)
    if not path.exists():
        raise TokenizerError(f"There is no file or folder {shown}.")
    path = path.absolute()
    root, inner = (path, None) if path.is_dir() else (path.parent, path.name)
    files = find_files(LocalFolder(root, max_mb), inner, shown)
    return Tokenizer(name, name, Origin(files.name), files.fingerprint(), files.read)


def _is_local(spec: str) -> bool:
    looks_like_file = spec.endswith(".json") and ":" not in spec
    return looks_like_file or spec.startswith((".", "/", "~")) or os.path.exists(spec)  # noqa: PTH110 (no error on long names)


def _from_hub_or_mirror(spec: str, mirror: str | None, access: Access) -> Tokenizer:
    try:
        return _from_hub(parse_address(spec), access)
    except HubError as error:
        if mirror is None:
            raise
        try:
            tokenizer = _from_hub(parse_address(mirror), access)
        except HubError as second:
            raise HubError(f"{error} Its mirror failed too: {second}") from None
        why = "is gated" if isinstance(error, GatedError) else "could not be loaded"
        note = f"From the open mirror {mirror}, because {spec} {why}."
        return replace(tokenizer, origin=replace(tokenizer.origin, note=note))


def _from_hub(address: Address, access: Access) -> Tokenizer:
    repository = HubRepository(address, access)
    files = find_files(repository, address.path, address.repo)
    origin = Origin(
        place=f"{address.repo}:{files.name}",
        revision=repository.commit,
        url=address.url,
        note="The Hub is out of reach, so this is the copy from an earlier download."
        if repository.offline
        else None,
    )
    return Tokenizer(str(address), str(address), origin, files.fingerprint(), files.read)
