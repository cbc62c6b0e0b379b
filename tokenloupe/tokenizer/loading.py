"""A BPE tokenizer from a vocabulary, merges and special tokens given in code."""

import difflib
import hashlib
import json
import os
import posixpath
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

import tokenizers
from tokenizers import decoders, models, pre_tokenizers

from ..errors import HubError, OptionError, SeveralTokenizersError, TokenizerError
from ..hub.address import Address, is_url, parse_address
from ..hub.repository import Access, GatedError, HubRepository, NotFoundError, ReadRange
from ..limits import check_size
from .catalog import Catalog, Entry
from .engine import BYTE_CHARACTERS, Definition, failing_as
from .export import USUAL_SPECIALS, ZIP_NAME
from .formats import assembly
from .formats.files import COMPANIONS, read_config
from .formats.gguf import is_gguf, read_metadata, read_metadata_file
from .formats.hugging_face import MERGES, MERGES_NAMES, VOCAB, VOCAB_NAMES, tokens_only_in_config
from .formats.recognition import has_tokenizer_name, read_definition
from .formats.sentencepiece import has_model_name
from .handle import Origin, Tokenizer, from_definition, opened
from .patterns import choose_pattern
from .training_record import SKETCH_KEY, TrainingRecord, own_records, record_in_config

# MERGED The `#choice` at the end of a SPEC, which says how to split text where the file does not.


def split_choice(spec: str) -> tuple[str, str | None]:
    """`ranks.tiktoken#o200k` is the place `ranks.tiktoken` and the choice `o200k`."""
    match = re.fullmatch(r"(.+)#([\w-]+)", spec)
    if match:
        return match[1], match[2]
    return spec, None


# MERGED The `bytes` tokenizer: one token for each UTF-8 byte, whose id is the byte's value.


def bytes_definition() -> Definition:
    vocabulary = {token: byte for byte, token in enumerate(BYTE_CHARACTERS)}
    backend = tokenizers.Tokenizer(models.BPE(vocabulary, merges=[]))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.decoder = decoders.ByteLevel()
    return Definition(backend.to_str())


# MERGED Find a tokenizer's files in a folder, whether on disk or on the Hub.


_NOT_A_TOKENIZER = re.compile(
    r"mmproj"  # The image encoder that goes with a GGUF.
    r"|-(?!00001)\d{5}-of-\d{5}\.gguf$"  # Of a GGUF in several files, only the first has the tokenizer.
    r"|(config|stats|map|index|tokens|modules)\.json$"
)
_MOST_LISTED = 12
# The SentencePiece models whose ids a vocab.json gives: in OPUS-MT, and in M2M100.
_MODELS_OF_A_VOCAB = ("source.spm", "sentencepiece.bpe.model")


class Folder(Protocol):
    def fetch(self, name: str) -> Path | None: ...
    def names(self) -> list[str]: ...


@dataclass(frozen=True)
class LocalFolder:
    root: Path
    max_mb: int | None = None

    def fetch(self, name: str) -> Path | None:
        path = self.root / name
        if not path.is_file():
            return None
        if not is_gguf(path):
            check_size(name, path.stat().st_size, self.max_mb)
        elif self.max_mb is not None:
            read_metadata_file(path, self.max_mb)  # The limit is on the metadata, not on the weights after it.
        return path

    def names(self) -> list[str]:
        return sorted(path.name for path in self.root.iterdir() if path.is_file())


@dataclass(frozen=True)
class TokenizerFiles:
    name: str
    """The main file's path inside its folder."""
    main: Path
    companions: Mapping[str, Path]
    choice: str | None

    def read(self) -> Definition:
        try:
            definition = read_definition(self.main, self.companions, self.choice)
        except OSError as error:
            raise TokenizerError(f"{self.name} cannot be read: {error.strerror}.") from None
        # What is not in the definition cannot be written again, by converting or by adapting.
        config = {key: value for key, value in definition.config.items() if key != SKETCH_KEY}
        return replace(definition, config=config)

    def record(self) -> TrainingRecord:
        return record_in_config(read_config(self.companions))

    def fingerprint(self) -> str:
        """Of all that decides the ids. For a tokenizer.json that does so alone, it is that file's SHA-256."""
        content = read_metadata_file(self.main).data if is_gguf(self.main) else self.main.read_bytes()
        digest = hashlib.sha256(content)
        if not self._is_self_contained(content):
            companions = [path.read_bytes() for path in self.companions.values()]
            digest.update(repr((self.main.name, self.choice, companions)).encode())
        return digest.hexdigest()

    def _is_self_contained(self, content: bytes) -> bool:
        if self.main.suffix != ".json" or MERGES in self.companions or self.choice:
            return False
        return not tokens_only_in_config(content.decode(errors="replace"), read_config(self.companions))


def find_files(folder: Folder, path: str | None, where: str, choice: str | None = None) -> TokenizerFiles:
    """`path` is a file, a subfolder, or a GGUF's quantisation such as `Q4_K_M`.

    In a folder, tokenizer.json wins; without it there must be one tokenizer.
    """
    for name in _likely_names(path):
        main = folder.fetch(name)
        if main:
            return _with_companions(folder, name, main, choice)

    names = folder.names()
    if path:
        names = [name for name in names if name.startswith(f"{path}/") or _has_quantisation(name, path)]
        if not names:
            raise TokenizerError(f"{where} has no file {path}.")
    candidates = _candidates(names)
    if len(candidates) > 1:
        raise _several_tokenizers(where, candidates)
    if candidates:
        main = folder.fetch(candidates[0])
        if main:
            return _with_companions(folder, candidates[0], main, choice)
    raise TokenizerError(f"{where} holds no tokenizer file.")


def _likely_names(path: str | None) -> list[str]:
    """These are tried before the folder is listed, which on the Hub takes a request of its own."""
    if not path:
        return ["tokenizer.json"]
    # Merges are read through their vocabulary.
    return [*_with_ending_changed(path, MERGES_NAMES, VOCAB_NAMES), path, f"{path}/tokenizer.json"]


def _with_ending_changed(name: str, endings: Sequence[str], other_endings: Sequence[str]) -> list[str]:
    """The names that the other half of `name` may have, the likeliest first. Empty if `name` has another ending."""
    for ending, partner in zip(endings, other_endings, strict=True):
        if name.endswith(ending):
            stem = name.removesuffix(ending)
            return [stem + other for other in dict.fromkeys([partner, *other_endings])]
    return []


def _has_quantisation(name: str, quantisation: str) -> bool:
    ending = rf"(^|[-._/]){re.escape(quantisation)}(-\d+-of-\d+)?\.gguf$"
    return re.search(ending, name, re.IGNORECASE) is not None


def _candidates(names: list[str]) -> list[str]:
    """The files that are named as some format's are, or else any JSON."""
    usable = [name for name in names if not _NOT_A_TOKENIZER.search(name)]
    well_named = [name for name in usable if has_tokenizer_name(name)]
    if not well_named:
        return [name for name in usable if name.endswith(".json")]
    if any(map(has_model_name, well_named)):
        present = set(names)
        return [name for name in well_named if not _serves_a_model(name, present)]
    return well_named


def _serves_a_model(name: str, present: Set[str]) -> bool:
    """Beside a SentencePiece model, a vocabulary without merges gives its ids, and target.spm cuts its output."""
    if name.endswith(VOCAB):
        return present.isdisjoint(_with_ending_changed(name, VOCAB_NAMES, MERGES_NAMES))
    return posixpath.basename(name) == "target.spm" and _beside(name, "source.spm") in present


def _several_tokenizers(where: str, names: list[str]) -> SeveralTokenizersError:
    listed = ", ".join(names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += " and more"
    return SeveralTokenizersError(f"{where} holds several tokenizers. Name one of its files: {listed}.", tuple(names))


def _with_companions(folder: Folder, name: str, main: Path, choice: str | None) -> TokenizerFiles:
    if is_gguf(main):  # A GGUF holds its own configuration.
        return TokenizerFiles(name, main, {}, choice)
    companions = _other_half(folder, name)
    if name.endswith(VOCAB) and not companions:
        for model_name in _MODELS_OF_A_VOCAB:
            model = folder.fetch(_beside(name, model_name))
            if model:
                return _with_companions(folder, _beside(name, model_name), model, choice)
    for companion in COMPANIONS:
        found = folder.fetch(_beside(name, companion))
        if found:
            companions[companion] = found
    return TokenizerFiles(name, main, companions, choice)


def _other_half(folder: Folder, name: str) -> dict[str, Path]:
    """A vocabulary's merges, or the vocabulary that gives a SentencePiece model's ids, under its usual name."""
    usual_name = MERGES
    names = _with_ending_changed(name, VOCAB_NAMES, MERGES_NAMES)
    if has_model_name(name) and not folder.fetch(_beside(name, MERGES)):
        usual_name = VOCAB
        names = [_beside(name, VOCAB)]
        if posixpath.basename(name) == "target.spm":
            names.insert(0, _beside(name, "target_vocab.json"))
    for other_name in names:
        found = folder.fetch(other_name)
        if found:
            return {usual_name: found}
    return {}


def _beside(name: str, other_name: str) -> str:
    return posixpath.join(posixpath.dirname(name), other_name)


# MERGED A tokenizer from a repository on the Hub.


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


# MERGED A tokenizer on this machine: a file, a folder or a zip, and the name under which it is shown.


_ZIP_START = b"PK\x03\x04"
_MOST_STATS_MB = 50


def from_path(
    path: Path, name: str, *, choice: str | None = None, shown_as: str | None = None, max_mb: int | None = None
) -> Tokenizer:
    shown = shown_as or str(path)
    if not path.exists():
        raise TokenizerError(f"There is no file or folder {shown}.")
    path = path.absolute()
    if is_zip(path):
        zipped = _Zipped(path, choice, max_mb)
        with zipped.files() as files:
            origin = Origin(f"{path.name}:{files.name}")
            return Tokenizer(name, name, origin, files.fingerprint(), zipped.read, record_in_files=files.record())
    if path.is_dir():
        files = find_files(LocalFolder(path, max_mb), None, shown, choice)
    else:
        files = find_files(LocalFolder(path.parent, max_mb), path.name, shown, choice)
    return Tokenizer(name, name, Origin(files.name), files.fingerprint(), files.read, record_in_files=files.record())


def local_name(path: Path) -> str:
    """Its own name, never that of a folder above it: names go into cards and reports, and paths hold user names.

    Where its own says nothing, as in `out/8000` or `tokenizer.zip`, the name under which it was made is better.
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
        with _folder_at(path) as folder:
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


@contextmanager
def _folder_at(path: Path) -> Iterator[Folder]:
    if is_zip(path):
        with _opened_zip(path, _MOST_STATS_MB) as folder:
            yield folder
    else:
        yield LocalFolder(path if path.is_dir() else path.parent, _MOST_STATS_MB)


@dataclass(frozen=True)
class _Zipped:
    """It is unpacked each time that it is read, so that a handle leaves nothing behind."""

    path: Path
    choice: str | None
    max_mb: int | None

    @contextmanager
    def files(self) -> Iterator[TokenizerFiles]:
        with _opened_zip(self.path, self.max_mb) as folder:
            yield find_files(folder, None, self.path.name, self.choice)

    def read(self) -> Definition:
        with self.files() as files:
            return files.read()


class _ZipFolder:
    """Unpacks only the files that are asked for. A folder that wraps them all is passed over."""

    def __init__(self, archive: zipfile.ZipFile, scratch: Path, max_mb: int | None) -> None:
        self._archive = archive
        self._scratch = scratch
        self._max_mb = max_mb
        self._unpacked: dict[str, Path] = {}
        self._unpacked_bytes = 0
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_hidden(entry.filename)]
        folders = [posixpath.dirname(entry.filename).lstrip("/") for entry in entries]
        wrapper = posixpath.commonpath(folders) if folders else ""
        self._entries = {entry.filename.removeprefix(f"{wrapper}/"): entry for entry in entries}

    def names(self) -> list[str]:
        return sorted(self._entries)

    def fetch(self, name: str) -> Path | None:
        if name in self._entries and name not in self._unpacked:
            entry = self._entries[name]
            self._unpacked_bytes += entry.file_size  # zipfile gives no more than an entry states.
            check_size(name, self._unpacked_bytes, self._max_mb)
            path = Path(tempfile.mkdtemp(dir=self._scratch)) / Path(name).name
            with self._archive.open(entry) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            self._unpacked[name] = path
        return self._unpacked.get(name)


def _is_hidden(name: str) -> bool:
    """macOS adds such entries to a folder that it compresses."""
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


@contextmanager
def _opened_zip(path: Path, max_mb: int | None) -> Iterator[_ZipFolder]:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            yield _ZipFolder(archive, Path(scratch), max_mb)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise TokenizerError(f"{path.name} is a damaged zip. Download or copy it again.") from None
    except RuntimeError:  # What zipfile raises for a password, and for a compression that it lacks.
        raise TokenizerError(f"{path.name} has a password or an unusual compression. Unzip it first.") from None
    except OSError as error:
        raise TokenizerError(f"{path.name} cannot be read: {error.strerror}.") from None


# MERGED A tokenizer that is already loaded, by `tokenizers` or by `transformers`.


_PROBE = "The red kite's 2026 flight, über l'été."


class LoadedTokenizer(Protocol):
    """What the tokenizers of both libraries have in common."""

    def get_vocab(self) -> dict[str, int]: ...


def from_object(given: Any) -> Tokenizer:
    """A copy, so later changes to `given` do not reach it. It is known by its methods, to spare a slow import."""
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
    """For a tokenizer written in Python. Its code may do what its files do not say, so the ids are compared."""
    kind = type(given).__name__
    with tempfile.TemporaryDirectory() as folder:
        given.save_pretrained(folder)
        definition = find_files(LocalFolder(Path(folder)), None, f"This {kind}").read()
    tokenizer = from_definition(name, replace(definition, config=_config_of(given)), f"a {kind} given in code")
    if tokenizer.encode(_PROBE) != given.encode(_PROBE, add_special_tokens=False):
        raise TokenizerError(f"This {kind} cuts or numbers text by code of its own, which cannot be copied.")
    return opened(tokenizer)


# MERGED From a SPEC (a catalog name, a Hub id or URL, or a local path) to a Tokenizer.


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


# MERGED A BPE tokenizer from a vocabulary, merges and special tokens given in code.


_NORMALIZERS = {"nfc": "NFC", "nfd": "NFD", "nfkc": "NFKC", "nfkd": "NFKD", "lowercase": "Lowercase"}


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
    """`special_tokens` maps a role (`bos`, `eos`, `pad`, `unk`, or any name of your own) to a token of `vocab`.

    With `byte_level`, tokens are spelt as GPT-2 spells them (`Ġkite`) and words are split by `pattern`. With
    `sentencepiece`, a space is `▁`. With neither, text is split around whitespace, which tokens may hold.
    `normalizer` is any of `NFC`, `NFD`, `NFKC`, `NFKD` and `lowercase`, in order.
    """
    roles = dict(special_tokens or {})
    if byte_level and sentencepiece:
        raise OptionError("A tokenizer is byte-level or SentencePiece-style, not both.")
    normalizers = _normalizer_steps(normalizer)
    _check_vocabulary(vocab, roles)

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


def _normalizer_steps(names: str | Sequence[str]) -> list[assembly.Json]:
    if isinstance(names, str):
        names = [names]
    steps = []
    for name in names:
        if name.lower() not in _NORMALIZERS:
            raise OptionError(f"There is no normaliser “{name}”. Choose from: {', '.join(_NORMALIZERS)}.")
        steps.append({"type": _NORMALIZERS[name.lower()]})
    return steps


def _check_vocabulary(vocabulary: Mapping[str, int], roles: Mapping[str, str]) -> None:
    for token in roles.values():
        if token not in vocabulary:
            raise OptionError(f"The special token {token} is not in the vocabulary.")
    if len(set(vocabulary.values())) < len(vocabulary):
        raise OptionError("Two tokens of the vocabulary have the same id.")
