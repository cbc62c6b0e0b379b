"""What a tokenizer was made from: the `inputs.json` of its folder, from which `rebuilding.py` makes it again.

The record is published with the folder, which sets two rules. It names files and never folders: of a folder it keeps
only the order of its files, and the language that its name gave them. And it has no hash of anything short enough to
guess, since that would confirm the guess: such an input is known by its name and size alone.
"""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ..config import FileName, Strict, check_file_name
from ..corpora.corpus import Corpus, Placement, bundled_corpus
from ..corpora.files import File
from ..corpora.formats.recognition import format_of
from ..corpora.formats.records import NOTE_KEY
from ..corpora.gathering import DataSetPart, gather_with_notes
from ..corpora.reading import Choices
from ..errors import CorpusError
from ..linguistics.gold import Gold
from ..text.languages import Language, recognise_folder
from ..tokenizer.export import digest_of, write_tokenizer_files
from ..tokenizer.folders import LocalFolder, TokenizerFiles, ZippedFiles, find_files
from ..tokenizer.handle import Tokenizer
from ..version import __version__
from .recipe import STEERING, Recipe, Steering
from .request import GoldFiles, Request
from .weights.folder import folder_of

INPUTS_FILE = "inputs.json"

# Four words from a list of 10,000, under a heading, are already 10^16 guesses.
_FEWEST_LINES_TO_HASH = 5
MOST_GUESSABLE_BYTES = 4096

_MODEL_FILES = ("generation_config.json", "*.safetensors", "*.safetensors.index.json")
_CACHED_HUB_FILE = re.compile(r"/datasets--(?P<repo>[^/]+)/snapshots/(?P<commit>[0-9a-f]{40})/(?P<path>.+)")
_ANDROID_FOLDER = re.compile(r"values(?:$|-b\+[A-Za-z\d+]+|-[a-z]{2,3}(?:-r[A-Z]{2})?(?=-|$))")
# This is the note that `fetch_data_set` leaves in its file, which stays with the file when that is copied.
_DATA_SET_NOTE = re.compile(
    r"These are the (?P<is_part>first )?[\d,]+ .*?(?P<repo>\S+) \(config (?P<config>.+), split (?P<split>.+)\)\."
)


def _check_inner_path(path: str) -> str:
    return "/".join(map(check_file_name, path.split("/")))


_InnerPath = Annotated[str, AfterValidator(_check_inner_path)]


class FileRecord(Strict):
    name: FileName
    bytes: int
    sha256: str | None
    """None if the file is short enough to guess."""
    hub: str | None = None
    """The data set that it came from, with its commit and path if it is one of that set's own files."""
    hub_part: DataSetPart | None = None
    beside: "tuple[FileRecord, ...]" = ()
    """The files that its format reads with it."""
    language: FileName | None = None
    """The `values-kab` that Android's strings are in, which is all that tells their language."""


class FolderRecord(Strict):
    language: FileName | None
    """The language that the folder was named for."""
    files: "tuple[FileRecord | FolderRecord, ...]"
    """Only those that were read, in that order."""


class TextRecord(Strict):
    """A text that was given in memory. Its size and hash are those of `as_saved`."""

    language: Language
    lines: Annotated[int, Field(ge=0, le=10**8)]
    bytes: int
    sha256: str | None
    is_json: bool
    """Whether its units hold line ends, so that only a JSON list can keep them apart."""
    placement: Placement | None


class MemoryRecord(Strict):
    name: str
    aligned: bool
    translations: tuple[str, ...]
    texts: tuple[TextRecord, ...]


class CorpusRecord(Strict):
    """A corpus, its test text or its guide: files, text in memory, or with neither, the bundled text."""

    files: tuple[FileRecord | FolderRecord, ...] = ()
    in_memory: MemoryRecord | None = None
    options: Choices = Choices()
    languages: tuple[str, ...] | None = None
    """The codes of its texts, if it was given as a `Corpus`."""
    later_options: Choices | None = None
    """The options that were given beside that `Corpus`."""


class GoldRecord(Strict):
    """Gold or corrections: files, words in memory, or with neither, the corpus's own tiers."""

    files: tuple[FileRecord | FolderRecord, ...] = ()
    options: Choices = Choices()
    hyphen: bool = False
    words_in_memory: int | None = None
    sha256: str | None = None
    """The `digest_of_words` of those words."""


class TokenizerRecord(Strict):
    name: str
    label: str
    fingerprint: str
    hub: str | None
    """Its repository, commit and file."""
    choice: str | None
    note: str | None
    files: tuple[FileRecord, ...]
    """The main file first. Empty for one that is built in."""
    carried: dict[_InnerPath, FileRecord] = Field(default_factory=dict)
    """The other files that went with a model on disk, by their paths in its folder."""


class InputsRecord(Strict):
    version: Literal[1] = 1
    software: dict[str, str]
    command: Literal["train", "extend", "prune"]
    name: str
    size: int = 0
    """Which of the run's sizes, or of its numbers to add, this folder holds."""

    corpus: CorpusRecord
    test: CorpusRecord | None
    domains: dict[FileName, CorpusRecord] = Field(default_factory=dict)
    guide: CorpusRecord | None
    gold: GoldRecord | None
    corrections: GoldRecord | None
    base: TokenizerRecord | None
    donor: TokenizerRecord | None
    baselines: tuple[TokenizerRecord, ...]
    usual_baselines: bool

    fallback_language: str | None
    with_translations: bool
    add: tuple[int, ...]
    keep: int | None
    method: str
    words: tuple[str, ...]
    special_tokens: tuple[str, ...]
    with_model: bool
    gguf: FileRecord | None = None
    tune: float | None = None
    recipe: Recipe

    def at_size(self, size: int) -> "InputsRecord":
        return self.model_copy(update={"size": size})


def record_inputs(request: Request) -> InputsRecord:
    inputs = request.inputs
    return InputsRecord(
        software=software(),
        command="train" if request.base is None else "extend" if request.add else "prune",
        name=request.name,
        corpus=_corpus(inputs.files, inputs.choices),
        test=_corpus(inputs.test_files, inputs.test_choices) if inputs.test_files else None,
        domains={name: _corpus(files, inputs.test_choices) for name, files in inputs.domains.items()},
        guide=_corpus(request.parallel, None) if request.parallel else None,
        gold=_gold(request.gold, request.gold_files),
        corrections=_gold(request.corrections, request.corrections_files),
        base=_base(request, request.base) if request.base else None,
        donor=_tokenizer(request.donor) if request.donor else None,
        baselines=tuple(map(_tokenizer, request.baselines)),
        usual_baselines=request.load_baselines is not None,
        fallback_language=inputs.fallback_language,
        with_translations=inputs.with_translations,
        add=tuple(request.counts),
        keep=request.keep,
        method=request.method,
        words=tuple(request.words),
        special_tokens=tuple(request.special_tokens),
        with_model=request.with_model,
        tune=request.tune,
        gguf=_whole_file(request.gguf) if request.gguf else None,
        recipe=request.recipe,
    )


def software() -> dict[str, str]:
    return {"tokenloupe": __version__, "tokenizers": version("tokenizers")}


def with_steering_noted(request: Request) -> tuple[Request, list[str]]:
    """The request, whose recipe now says which inputs steer it, and a sentence for each that it had and now lacks."""
    recipe = request.recipe
    has_own_gold = request.gold is not None and not (request.gold_files and not request.gold_files.paths)
    steering: dict[Steering, bool] = {
        "guide": recipe.method == "fair" and request.parallel is not None,
        "gold": recipe.method == "morphemes" and has_own_gold,
        "corrections": request.corrections is not None,
    }
    options = {"guide": "--parallel", "gold": "--gold", "corrections": "--corrections"}
    lacking = [
        f"This recipe was made with {STEERING[name]}, which it does not hold. Without `{options[name]}` it cannot give "
        "the same tokenizer. `tokenloupe rebuild` finds every input by itself."
        for name in recipe.made_with
        if not steering[name]
    ]
    made_with = [name for name, is_given in steering.items() if is_given]
    return replace(request, recipe=recipe.with_options({"made_with": made_with})), lacking


def is_guessable(content: bytes) -> bool:
    lines = {line.strip() for line in content.replace(b"\0", b"").splitlines()} - {b""}
    return len(content) <= MOST_GUESSABLE_BYTES and len(lines) < _FEWEST_LINES_TO_HASH


def as_saved(units: Sequence[str], *, is_json: bool) -> bytes:
    """A text in memory as a file would hold it, without the line ends at its end."""
    text = json.dumps(units, ensure_ascii=False, indent=0) if is_json else "\n".join(units).rstrip("\n")
    return text.encode(errors="surrogatepass")


def digest_of_words(gold: Gold) -> str | None:
    """It is the same however the words were typed or saved. None if they are few enough to guess."""
    if len({word.word for word in gold.words}) < _FEWEST_LINES_TO_HASH:
        return None
    listed = sorted((word.word, sorted(word.cuts)) for word in gold.words)
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()


def _corpus(given: Sequence[Path] | Corpus, choices: Choices | None) -> CorpusRecord:
    if not isinstance(given, Corpus):
        return CorpusRecord(files=_files(given), options=choices or Choices())
    record = CorpusRecord(languages=tuple(language.code for language in given.languages), later_options=choices)
    if given.readers is bundled_corpus().readers:
        return record
    read_from = given.inputs
    if read_from and not isinstance(read_from.files, Corpus) and all(path.exists() for path in read_from.files):
        return record.model_copy(update={"files": _files(read_from.files), "options": read_from.choices})
    texts = tuple(_text(given, language) for language in given.languages)
    memory = MemoryRecord(name=given.name, aligned=given.aligned, translations=given.translations, texts=texts)
    return record.model_copy(update={"in_memory": memory})


def _text(corpus: Corpus, language: Language) -> TextRecord:
    units = corpus.units(language.code)
    is_json = any("\n" in unit or "\r" in unit for unit in units)
    saved = as_saved(units, is_json=is_json)
    return TextRecord(
        language=language,
        lines=len(units),
        bytes=len(saved),
        sha256=None if is_guessable(saved) else hashlib.sha256(saved).hexdigest(),
        is_json=is_json,
        placement=corpus.placements.get(language.code),
    )


def _gold(gold: Gold | None, read_from: GoldFiles | None) -> GoldRecord | None:
    if gold is None:
        return None
    if read_from is None:
        return GoldRecord(words_in_memory=len(gold.words), sha256=digest_of_words(gold))
    return GoldRecord(files=_files(read_from.paths), options=read_from.choices, hyphen=read_from.hyphen)


def _files(paths: Iterable[Path]) -> tuple[FileRecord | FolderRecord, ...]:
    records: list[FileRecord | FolderRecord] = []
    for path in paths:
        if path.is_dir():
            read, _ = gather_with_notes([path])
            records.append(_folder(path, path.resolve().name, list(dict.fromkeys(file.path for file in read))))
        else:
            records.append(_text_file(path))
    return tuple(records)


def _folder(folder: Path, name: str, files: Sequence[Path]) -> FolderRecord:
    entries: list[FileRecord | FolderRecord] = []
    for child, below in groupby(files, lambda file: folder / file.relative_to(folder).parts[0]):
        entry = _folder(child, child.name, list(below)) if child.is_dir() else _text_file(child)
        if isinstance(entry, FolderRecord) and not entry.language and isinstance(entry.files[0], FolderRecord):
            entry = entry.files[0] if len(entry.files) == 1 else entry  # It only wraps another, and so says nothing.
        entries.append(entry)
    return FolderRecord(language=_language_named_by(name), files=tuple(entries))


def _language_named_by(folder_name: str) -> str | None:
    """A name for the folder that says its language and no more: `zu` for `Zulu stories from Nomsa`."""
    if android := _ANDROID_FOLDER.match(folder_name):
        return android[0]
    language = recognise_folder(folder_name)
    if language is None:
        return None
    names = [str(language), language.display_name(), *re.split(r"[\W_]+", folder_name)]
    return next((name for name in names if recognise_folder(name) == language), folder_name)


def _text_file(path: Path) -> FileRecord:
    size = path.stat().st_size
    is_short = size <= MOST_GUESSABLE_BYTES and (not path.is_file() or is_guessable(path.read_bytes()))
    hub, part = _place_on_the_hub(path)
    android = _ANDROID_FOLDER.match(path.absolute().parent.name) if path.suffix == ".xml" else None
    return FileRecord(
        name=path.name,
        bytes=size,
        sha256=None if is_short else digest_of(path),
        hub=hub,
        hub_part=part,
        beside=tuple(map(_text_file, _read_with(path))),
        language=android[0] if android else None,
    )


def _read_with(path: Path) -> list[Path]:
    """Hunspell keeps its encoding in a second file, and CLDF its languages."""
    affixes = path.with_suffix(".aff")
    if path.suffix == ".dic" and affixes.is_file():
        return [affixes]
    languages = path.with_name("languages.csv")
    if path.suffix == ".csv" and path != languages and languages.is_file():
        with suppress(CorpusError):
            return [languages] if format_of(File(path)).name == "CLDF" else []
    return []


def _place_on_the_hub(path: Path) -> tuple[str | None, DataSetPart | None]:
    if cached := _CACHED_HUB_FILE.search(path.absolute().as_posix()):
        return f"{cached['repo'].replace('--', '/')}@{cached['commit']}:{cached['path']}", None
    if path.suffix == ".parquet":
        from pyarrow import ArrowException, parquet

        with suppress(ArrowException, OSError):
            stated = parquet.read_metadata(path)
            if note := _DATA_SET_NOTE.fullmatch((stated.metadata or {}).get(NOTE_KEY, b"").decode(errors="replace")):
                documents = stated.num_rows if note["is_part"] else stated.num_rows + 1
                return note["repo"], DataSetPart(note["config"], note["split"], documents)
    return None, None


def _base(request: Request, base: Tokenizer) -> TokenizerRecord:
    record = _tokenizer(base, with_model=request.with_model)
    if not request.with_model or base.origin.url:
        return record
    folder = folder_of(base)
    carried = {name: _whole_file(folder.required(name)) for name in folder.carried_names(request)}
    return record.model_copy(update={"carried": carried})


def _tokenizer(tokenizer: Tokenizer, *, with_model: bool = False) -> TokenizerRecord:
    origin = tokenizer.origin
    repo, _, file = origin.place.partition(":")
    source = getattr(tokenizer.read, "__self__", None)  # A tokenizer on disk is read by a method of its files.
    if isinstance(source, TokenizerFiles):
        files = _tokenizer_files(source, with_model=with_model and not origin.url)
    elif isinstance(source, ZippedFiles):
        with source.files() as unpacked:
            files = _tokenizer_files(unpacked)
    elif origin.place == "built in":
        files = ()
    else:  # It was given in code, and is known by the files that its `save` writes.
        with tempfile.TemporaryDirectory() as folder:
            write_tokenizer_files(tokenizer.read(), Path(folder))
            files = _tokenizer_files(find_files(LocalFolder(Path(folder)), None, tokenizer.label))
    return TokenizerRecord(
        name=tokenizer.name,
        label=tokenizer.label,
        fingerprint=tokenizer.fingerprint,
        hub=f"{repo}@{origin.revision}:{file}" if origin.url and origin.revision else None,
        choice=getattr(source, "choice", None),
        note=origin.note,
        files=files,
    )


def _tokenizer_files(files: TokenizerFiles, *, with_model: bool = False) -> tuple[FileRecord, ...]:
    paths = [files.main, *files.companions.values()]
    if with_model:
        paths += [path for pattern in _MODEL_FILES for path in sorted(files.main.parent.glob(pattern))]
    return tuple(map(_whole_file, dict.fromkeys(paths)))


def _whole_file(path: Path) -> FileRecord:
    return FileRecord(name=path.name, bytes=path.stat().st_size, sha256=digest_of(path))
