"""From a SPEC (a catalog name, a Hub id or URL, or a local path) to a Tokenizer."""

import difflib
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import HubError, TokenizerError
from ...hub.address import Address, is_url
from ...hub.hub_errors import GatedError, NotFoundError
from ...hub.repository import Access, HubRepository
from ...limits import check_size
from ..handle import Tokenizer, from_definition, opened
from ..training_record import own_records
from .builtin import bytes_definition
from .catalog import Catalog, Entry
from .choice import split_choice
from .local import from_path, local_name
from .objects import LoadedTokenizer, from_object
from .on_hub import from_hub, from_hub_or_mirror

# A missing file with one of these endings is reported as missing, and is not looked for on the Hub.
_FILE_ENDINGS = (".json", ".txt", ".model", ".gguf", ".tiktoken", ".spm", ".zip")


def load_tokenizer(spec: str | os.PathLike[str] | LoadedTokenizer) -> Tokenizer:
    """Load a catalog name, a Hub id (`owner/name[@revision][:path]`), a Hub URL, or a local file, folder or zip.

    A tokenizer of `tokenizers` or `transformers` is copied as it stands.
    """
    return replace(_load(spec), records=own_records())


def _load(spec: str | os.PathLike[str] | LoadedTokenizer) -> Tokenizer:
    if not isinstance(spec, str | os.PathLike):
        return from_object(spec)
    name = os.fspath(spec).strip()
    catalog = Catalog.from_environment()
    if isinstance(spec, str):
        entry = catalog.find(name)
        if entry:
            return opened(replace(from_entry(entry, Access()), name=name))
        if not _is_path(name):
            return _from_id_or_missing_folder(name, catalog)
    place, choice = split_choice(name)
    path = Path(place).expanduser()
    tokenizer = from_path(path, local_name(path) + name.removeprefix(place), choice=choice)
    return opened(replace(tokenizer, origin=replace(tokenizer.origin, is_local=True)))


def _from_id_or_missing_folder(spec: str, catalog: Catalog) -> Tokenizer:
    """`out/8000` and `owner/name` look alike, so the Hub is asked, and a failure says which was likelier meant."""
    try:
        return opened(from_typed_id(spec, catalog, Access()))
    except HubError as error:
        place, _ = split_choice(spec)
        if is_url(place) or ":" in place or "@" in place:
            raise
        parent = place.rpartition("/")[0]
        if parent and os.path.isdir(parent):  # noqa: PTH112 (Path.is_dir raises an error on a very long name)
            raise TokenizerError(f"There is no file or folder {place}. Taken as a Hub id: {error}") from None
        if isinstance(error, GatedError):
            raise
        raise HubError(f"{error} There is no file or folder of that name here, either.") from None


def from_entry(entry: Entry, access: Access) -> Tokenizer:
    if entry.hub:
        tokenizer = from_hub_or_mirror(entry.hub, entry.mirror, access)
    elif entry.file:
        place, choice = split_choice(str(entry.file))
        tokenizer = from_path(Path(place), entry.name, shown_as=entry.file.name, choice=choice)
    else:
        tokenizer = from_definition(entry.name, bytes_definition(), "built in")
    origin = replace(tokenizer.origin, licence=entry.licence)
    return replace(tokenizer, name=entry.name, label=entry.label, origin=origin)


def from_typed_id(spec: str, catalog: Catalog, access: Access) -> Tokenizer:
    """Never touches the disk outside the download cache, so it is safe for what a visitor types."""
    try:
        return replace(from_hub(spec, access), name=spec)
    except (NotFoundError, GatedError) as error:
        raise type(error)(str(error) + _suggestion(spec, catalog)) from None


def _suggestion(spec: str, catalog: Catalog) -> str:
    """A name with no owner may be a misspelt catalog name."""
    if "/" in spec:
        return ""
    close_names = difflib.get_close_matches(spec.lower(), catalog, n=1)
    if not close_names:
        return ""
    return f" Did you mean {close_names[0]}?"


def from_upload(files: Sequence[Path], folder: Path, name: str, choice: str | None, max_mb: int) -> Tokenizer:
    """A visitor's files, copied into `folder` so that they outlast the upload."""
    if len(files) > 1:
        check_size("Your upload", sum(file.stat().st_size for file in files), max_mb)
    copies = [Path(shutil.copy(file, folder)) for file in files]
    path = copies[0] if len(copies) == 1 else folder
    tokenizer = from_path(path, name, choice=choice, shown_as="Your upload", max_mb=max_mb)
    return opened(replace(tokenizer, trusted=False))


def licence_of(tokenizer: Tokenizer, access: Access) -> str | None:
    """The catalog's, else the one that the Hub states. That takes a request, so loading does not ask."""
    origin = tokenizer.origin
    if origin.licence or not origin.url:
        return origin.licence
    repo, _, _ = origin.place.partition(":")
    try:
        return HubRepository(Address(repo, origin.revision), access).licence()
    except HubError:
        return None


def is_local(spec: str) -> bool:
    """A catalog name wins over a folder of that name."""
    return _is_path(spec) and not Catalog.from_environment().find(spec)


def _is_path(spec: str) -> bool:
    place, _ = split_choice(spec)
    if place.startswith((".", "/", "~")):
        return True
    if "\\" in place or Path(place).is_absolute():
        return True
    could_be_an_id = place.count("/") < 2 and not place.endswith(("/", *_FILE_ENDINGS))
    if not could_be_an_id and not is_url(place) and not re.match(r"[^/]*(/[^/]*)?[:@]", place):
        return True
    return os.path.exists(place)  # noqa: PTH110 (Path.exists raises an error on a very long name)
