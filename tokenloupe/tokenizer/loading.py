"""Load a tokenizer from whatever names it: a catalog name, a Hub id or URL, a path, an upload, or an object in code.

`load_tokenizer` decides which of these it was given, and calls the `from_…` function for that source. The page calls
those functions itself, since what a visitor types must never be taken for a path on the server.
"""

import difflib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

import tokenizers
from tokenizers import decoders, models, pre_tokenizers

from ..errors import HubError, OptionError, TokenizerError
from ..hub.address import Address, is_url, parse_address
from ..hub.repository import Access, GatedError, HubRepository, NotFoundError, TransferError
from ..limits import check_size
from .catalog import Catalog, Entry
from .engine import BYTE_CHARACTERS, Definition, failing_as
from .export import USUAL_SPECIALS, ZIP_NAME
from .folders import HubFolder, LocalFolder, ZippedFiles, find_files, open_zip
from .formats import assembly
from .handle import Origin, Tokenizer, from_definition, opened
from .patterns import choose_pattern
from .training_record import own_records

_ZIP_START = b"PK\x03\x04"
_MOST_STATS_MB = 50

_PROBE_TEXT = "The red kite's 2026 flight, über l'été."

# A missing file with one of these endings is reported as missing, and is not looked for on the Hub.
_FILE_ENDINGS = (".json", ".txt", ".model", ".gguf", ".tiktoken", ".spm", ".zip")

_NORMALIZERS = {"nfc": "NFC", "nfd": "NFD", "nfkc": "NFKC", "nfkd": "NFKD", "lowercase": "Lowercase"}


class LoadedTokenizer(Protocol):
    """What the tokenizers of both libraries have in common."""

    def get_vocab(self) -> dict[str, int]: ...


def load_tokenizer(spec: str | os.PathLike[str] | LoadedTokenizer, *, label: str | None = None) -> Tokenizer:
    """Load a catalog name, a Hub id (`owner/name[@revision][:path]`), a Hub URL, or a local file, folder or zip.

    A tokenizer of `tokenizers` or `transformers` is copied as it stands. `label` names it in every result.
    """
    tokenizer = replace(_load(spec), records=own_records())
    return replace(tokenizer, name=label, label=label) if label else tokenizer


def _load(spec: str | os.PathLike[str] | LoadedTokenizer) -> Tokenizer:
    if not isinstance(spec, str | os.PathLike):
        return _from_object(spec)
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


def build_tokenizer(
    vocab: Mapping[str, int],
    merges: Sequence[tuple[str, str]] = (),
    special_tokens: Mapping[str, str] | None = None,
    *,
    byte_level: bool = False,
    sentencepiece: bool = False,
    normalizer: str | Sequence[str] = (),
    pattern: str = "gpt2",
    name: str = "custom",
) -> Tokenizer:
    """Make a BPE tokenizer from a vocabulary and merges given in code.

    `special_tokens` maps a role (`bos`, `eos`, `pad`, `unk`, or any name of your own) to a token of `vocab`.

    With `byte_level`, tokens are spelt as GPT-2 spells them (`Ġkite`) and words are split by `pattern`. With
    `sentencepiece`, a space is `▁`. With neither, text is split around whitespace, which tokens may hold.
    `normalizer` is any of `NFC`, `NFD`, `NFKC`, `NFKD` and `lowercase`, in order.
    """
    roles = dict(special_tokens or {})
    if byte_level and sentencepiece:
        raise OptionError("A tokenizer is byte-level or SentencePiece-style, not both.")
    normalizers = _normalizer_steps(normalizer)
    for token in roles.values():
        if token not in vocab:
            raise OptionError(f"The special token {token} is not in the vocabulary.")
    if len(set(vocab.values())) < len(vocab):
        raise OptionError("Two tokens of the vocabulary have the same id.")

    byte_fallback = sentencepiece and "<0x00>" in vocab
    model = assembly.bpe(vocab, list(merges), unk_token=roles.get("unk"), byte_fallback=byte_fallback)
    if byte_level:
        split_pattern, _ = choose_pattern(pattern, pattern, name)
        parts = assembly.byte_level(model, split_pattern)
    elif sentencepiece:
        parts = assembly.sentencepiece_style(model, prefix_space=True)
    else:
        parts = assembly.Parts(model, pre_tokenizers=[assembly.split_at(r"\s+")], decoder={"type": "Fuse"})
    parts = replace(parts, normalizers=normalizers + parts.normalizers)

    added = {role: assembly.Added(vocab[token], token) for role, token in roles.items()}
    config = {f"{role}_token": roles.get(role) for role in USUAL_SPECIALS}
    definition = assembly.definition_of(
        parts, added.values(), start=added.get("bos"), end=added.get("eos"), config=config
    )
    return opened(from_definition(name, definition, "given in code"))


def from_entry(entry: Entry, access: Access) -> Tokenizer:
    """Load a catalog entry, under the catalog's name, label and licence."""
    if entry.hub:
        tokenizer = _from_hub_or_mirror(entry.hub, entry.mirror, access)
    elif entry.file:
        place, choice = split_choice(str(entry.file))
        tokenizer = from_path(Path(place), entry.name, shown_as=entry.file.name, choice=choice)
    else:
        tokenizer = from_definition(entry.name, bytes_definition(), "built in")
    origin = replace(tokenizer.origin, licence=entry.licence)
    return replace(tokenizer, name=entry.name, label=entry.label, origin=origin)


def from_typed_id(spec: str, catalog: Catalog, access: Access) -> Tokenizer:
    """Load a Hub id. It never touches the disk outside the download cache, so it is safe for what a visitor types."""
    try:
        return replace(from_hub(spec, access), name=spec)
    except (NotFoundError, GatedError) as error:
        # A name with no owner may be a misspelt catalog name.
        close_names = [] if "/" in spec else difflib.get_close_matches(spec.lower(), catalog, n=1)
        suggestion = f" Did you mean {close_names[0]}?" if close_names else ""
        raise type(error)(f"{error}{suggestion}") from None


def from_hub(spec: str, access: Access) -> Tokenizer:
    """Load a Hub id or URL, pinned to the commit at which its first file is found."""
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


def from_path(
    path: Path, name: str, *, choice: str | None = None, shown_as: str | None = None, max_mb: int | None = None
) -> Tokenizer:
    """Load a local file, folder or zip. Errors call it `shown_as`, so that a visitor never sees a server's path."""
    shown = shown_as or str(path)
    if not path.exists():
        raise TokenizerError(f"There is no file or folder {shown}.")
    path = path.absolute()
    if is_zip(path):
        zipped = ZippedFiles(path, choice, max_mb)
        with zipped.files() as files:
            origin = Origin(f"{path.name}:{files.name}")
            return Tokenizer(name, name, origin, files.fingerprint(), zipped.read, record_in_files=files.record())
    if path.is_dir():
        files = find_files(LocalFolder(path, max_mb), None, shown, choice)
    else:
        files = find_files(LocalFolder(path.parent, max_mb), path.name, shown, choice)
    return Tokenizer(name, name, Origin(files.name), files.fingerprint(), files.read, record_in_files=files.record())


def from_upload(files: Sequence[Path], folder: Path, name: str, choice: str | None, max_mb: int) -> Tokenizer:
    """Load a visitor's files, after copying them into `folder` so that they outlast the upload."""
    if len(files) > 1:
        check_size("Your upload", sum(file.stat().st_size for file in files), max_mb)
    copies = [Path(shutil.copy(file, folder)) for file in files]
    path = copies[0] if len(copies) == 1 else folder
    tokenizer = from_path(path, name, choice=choice, shown_as="Your upload", max_mb=max_mb)
    return opened(replace(tokenizer, trusted=False))


def bytes_definition() -> Definition:
    """The `bytes` tokenizer: one token for each UTF-8 byte, whose id is the byte's value."""
    vocabulary = {token: byte for byte, token in enumerate(BYTE_CHARACTERS)}
    backend = tokenizers.Tokenizer(models.BPE(vocabulary, merges=[]))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.decoder = decoders.ByteLevel()
    return Definition(backend.to_str())


def split_choice(spec: str) -> tuple[str, str | None]:
    """Split off the `#choice` that says how to split text: `a.tiktoken#o200k` is `a.tiktoken` and `o200k`."""
    match = re.fullmatch(r"(.+)#([\w-]+)", spec)
    if match:
        return match[1], match[2]
    return spec, None


def is_local(spec: str) -> bool:
    """Whether `spec` names a file or folder. A catalog name wins over a folder of that name."""
    return _is_path(spec) and not Catalog.from_environment().find(spec)


def local_name(path: Path) -> str:
    """The name for a local tokenizer. It holds no folder above it: names get published, and paths hold user names.

    Where its own name says nothing, as in `out/8000` or `tokenizer.zip`, the name under which it was made is taken.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (Path.resolve would follow a link to a nameless blob)
    if path == Path(os.path.expanduser("~")) or not path.name:  # noqa: PTH111 (Path.home fails without a home)
        return name_as_made(path) or "tokenizer"
    own = path.stem if is_zip(path) else path.name
    if own.isdigit() or path.name in ("tokenizer.json", ZIP_NAME):
        return name_as_made(path) or own
    return own


def name_as_made(path: Path) -> str | None:
    """What stats.json calls a tokenizer that tokenloupe made."""
    try:
        beside = LocalFolder(path if path.is_dir() else path.parent, _MOST_STATS_MB)
        with open_zip(path, _MOST_STATS_MB) if is_zip(path) else nullcontext(beside) as folder:
            stats = folder.fetch("stats.json")
            name = json.loads(stats.read_bytes())["tokenizer"] if stats else None
    except (OSError, ValueError, KeyError, TypeError, TokenizerError):
        return None
    return PurePosixPath(name).name if isinstance(name, str) else None


def is_zip(path: Path) -> bool:
    try:
        if not path.is_file() or path.suffix == ".gguf":  # A mislabelled checkpoint is better told so.
            return False
        with path.open("rb") as file:
            return file.read(len(_ZIP_START)) == _ZIP_START
    except OSError:
        return False


def licence_of(tokenizer: Tokenizer, access: Access) -> str | None:
    """The catalog's licence, else the one that the Hub states. That takes a request, so loading does not ask."""
    origin = tokenizer.origin
    if origin.licence or not origin.url:
        return origin.licence
    repo, _, _ = origin.place.partition(":")
    try:
        return HubRepository(Address(repo, origin.revision), access).licence()
    except HubError:
        return None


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
        if isinstance(error, GatedError | TransferError):  # The repository exists, so no folder was meant.
            raise
        raise HubError(f"{error} There is no file or folder of that name here, either.") from None


def _from_hub_or_mirror(spec: str, mirror: str | None, access: Access) -> Tokenizer:
    try:
        return from_hub(spec, access)
    except HubError as error:
        if mirror is None:
            raise
        try:
            tokenizer = from_hub(mirror, access)
        except HubError as mirror_error:
            raise HubError(f"{error} Its mirror failed too: {mirror_error}") from None
        reason = "is gated" if isinstance(error, GatedError) else "could not be loaded"
    note = f"From the open mirror {mirror}, because {spec} {reason}."
    return replace(tokenizer, origin=replace(tokenizer.origin, note=note))


def _from_object(given: Any) -> Tokenizer:
    """Copy a tokenizer of `tokenizers` or `transformers`. It is known by its methods, to spare a slow import."""
    kind = type(given).__name__
    name = str(getattr(given, "name_or_path", None) or "custom")
    if os.path.exists(name) or name.count("/") > 1 or Path(name).is_absolute():  # noqa: PTH110
        name = local_name(Path(name))
    with failing_as(f"This {kind} cannot be copied"):
        if hasattr(given, "to_str"):
            definition = Definition(given.to_str())
        elif hasattr(given, "backend_tokenizer"):
            definition = Definition(given.backend_tokenizer.to_str(), _config_of(given))
        elif hasattr(given, "save_vocabulary"):
            return _from_saved_files(given, name)
        else:
            raise OptionError(f"Give a name, a path, or a tokenizer of tokenizers or transformers, not a {kind}.")
    return opened(from_definition(name, definition, f"a {kind} given in code"))


def _config_of(given: Any) -> dict[str, Any]:
    config = {f"{role}_token": getattr(given, f"{role}_token") for role in USUAL_SPECIALS}
    for key in ("model_max_length", "padding_side", "truncation_side", "model_input_names"):
        config[key] = getattr(given, key)
    template = given.chat_template
    if isinstance(template, dict):  # A config lists its named templates.
        template = [{"name": name, "template": text} for name, text in template.items()]
    if template:
        config["chat_template"] = template
    return config


def _from_saved_files(given: Any, name: str) -> Tokenizer:
    """Copy a tokenizer written in Python. Its code may do what its files do not say, so the ids are compared."""
    kind = type(given).__name__
    with tempfile.TemporaryDirectory() as folder:
        given.save_pretrained(folder)
        definition = find_files(LocalFolder(Path(folder)), None, f"This {kind}").read()
    tokenizer = from_definition(name, replace(definition, config=_config_of(given)), f"a {kind} given in code")
    if tokenizer.encode(_PROBE_TEXT) != given.encode(_PROBE_TEXT, add_special_tokens=False):
        raise TokenizerError(f"This {kind} cuts or numbers text by code of its own, which cannot be copied.")
    return opened(tokenizer)


def _normalizer_steps(names: str | Sequence[str]) -> list[assembly.Json]:
    if isinstance(names, str):
        names = [names]
    steps = []
    for name in names:
        if name.lower() not in _NORMALIZERS:
            raise OptionError(f"There is no normaliser “{name}”. Choose from: {', '.join(_NORMALIZERS)}.")
        steps.append({"type": _NORMALIZERS[name.lower()]})
    return steps
