"""From what a user names as a corpus to its files: Hub data sets are fetched, and folders and archives opened up.

A file that is given by itself is always read. In a folder or archive some are no part of the corpus, and a note
names them: what the system hides, what describes the corpus, and what tokenloupe wrote.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CorpusError, HubError, LimitError, OptionError
from ..hub.address import parse_address
from ..limits import MB
from .files import Archive, File, TarArchive, is_tar, member_path
from .formats.recognition import companions, format_of, name_without_format, unpacked_size

if TYPE_CHECKING:
    from ..hub.repository import Access

PathLike = str | os.PathLike[str]

_DATA_SET_NAME = re.compile(r"(?:datasets/)?\w[\w.-]*/\w[\w.-]*")

_HIDDEN = "hidden or system files"
_NO_FILE = "links or special files"
_ABOUT_THE_CORPUS = "a readme, licence or metadata"
_OWN_OUTPUT = "a tokenizer's files or tokenloupe's output"
_COMPANION = "the counts, indexes or rules that come with a text"
_FIXED_COPY = "a fixed copy of another text here"
_SYSTEM_NAME = re.compile(r"(?i)\.|__MACOSX$|~\$|(thumbs\.db|desktop\.ini)$")
_LEGAL_TERMS = re.compile(rb"(?i)copyright|licensed|license\b|creative ?commons|\bCC[ -]?(BY|0)|public domain|warranty")
_TOKENIZER_JSON = re.compile(rb'\s*\{.*?"(added_tokens|pre_tokenizer)"\s*:', re.DOTALL)
# What is written beside a tokenizer.json, by its path from there. A corpus may be in that folder too.
_BESIDE_A_TOKENIZER = re.compile(
    r"replaced(-\d+)?/.*|(.*/)?(\w*config\.json|.*\.safetensors(\.index\.json)?)|README\.md|recipe\.yaml|.*\.jinja"
    r"|(tokenizer|special_tokens_map|stats|inputs|new_tokens|id_map|modules|vocab|added_tokens)\.json|merges\.txt"
)
# Each starts with a literal or an anchor. As alternatives of one pattern, they are far slower to search for.
_OWN_MARKS = (
    re.compile(rb"\| tokenloupe:\d"),  # The end of a signature, which every table of results has.
    re.compile(rb"\\textbar\{\} tokenloupe:\d"),  # The same in a LaTeX caption, where releases have put it.
    re.compile(rb"\]\(tokenloupe-badge\.svg\)"),  # A card.
    re.compile(rb"\A<!doctype html>.{0,1000}<style>:root:root \{"),  # A report.
    re.compile(rb'\A<svg [^>]*role="img" font-family="system-ui, sans-serif"'),  # A chart.
    re.compile(rb"/Creator \(tokenloupe \d"),  # The same as a PDF.
)
_MARK_WITHIN_BYTES = MB
_FIXED_COPY_NAME = re.compile(r"\.mended\d*\.")
# Two texts in one language share about half of their runs of three characters.
_LEAST_SHARED_WITH_ORIGINAL = 0.7
_MOST_NAMED = 5


@dataclass(frozen=True)
class DataSetPart:
    """Which documents to read of a Hub data set that is given by its name."""

    config: str | None = None
    split: str | None = None
    max_documents: int | None = None

    @property
    def is_given(self) -> bool:
        return self != DataSetPart()


def locate_all(sources: Sequence[PathLike], part: DataSetPart) -> list[Path]:
    if part.is_given and not any(map(_is_on_the_hub, sources)):
        raise OptionError("A config, a split or a number of documents needs a Hub data set, named as owner/name.")
    return [locate(source, part) for source in sources]


def locate_each(sources: PathLike | Sequence[PathLike]) -> list[Path]:
    """As `locate`, for an argument that takes one source or several."""
    return [locate(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]


def locate(source: PathLike, part: DataSetPart | None = None) -> Path:
    """A local path, or the local copy of a Hub data set or of one of its files."""
    name = os.fspath(source)
    if not _is_on_the_hub(source):
        return Path(name).expanduser()
    from ..hub.repository import Access  # The Hub's client is slow to import.

    try:
        return fetch_from_hub(name, Access(), part or DataSetPart())
    except HubError as error:
        if _DATA_SET_NAME.fullmatch(name):
            raise HubError(f"There is no file or folder {name}, so it was sought on the Hub. {error}") from None
        raise


def fetch_from_hub(spec: str, access: "Access", part: DataSetPart) -> Path:
    """The local copy of what `spec` names: `owner/name`, `owner/name:path`, or the URL of either."""
    from ..hub.repository import HubRepository

    address = parse_address(spec.strip().removeprefix("datasets/"))
    if not address.path or part.is_given:
        from .hub_data_sets import fetch_data_set

        return fetch_data_set(spec, access, config=part.config, split=part.split, documents=part.max_documents)
    path = HubRepository(replace(address, dataset=True), access).fetch(address.path)
    if path is None:
        raise CorpusError(f"The data set {address.repo} has no file {address.path}.")
    return path


def _is_on_the_hub(source: PathLike) -> bool:
    """Whether `source` names a Hub data set or file. A mistyped path, such as `data/kab.txt`, is not sent there."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110 - `Path.exists` raises on a long name.
        return False
    repository, colon, _ = source.partition(":")
    if source.startswith(("https://", "http://")) or (colon and "/" in repository):
        return True
    if not _DATA_SET_NAME.fullmatch(source):
        return False
    path = Path(source)
    has_a_formats_suffix = name_without_format(File(path)) != path.name
    return not has_a_formats_suffix and not path.parent.is_dir()


def gather_with_notes(paths: Sequence[Path], max_mb: int | None = None) -> tuple[list[File], list[str]]:
    """The files that `paths` stand for, in a stable order, and notes on what was passed over."""
    if not paths:
        raise CorpusError("Choose a file first.")
    gathering = _Gathering(max_mb)
    files = []
    for path in paths:
        if path.is_dir():
            found = list(gathering.files_in(path, (path.resolve().name,)))
        elif path.exists():
            found = gathering.opened_up(File(path))
        else:
            raise CorpusError(f"There is no file or folder {path}.")
        files += gathering.corpus_among(found)
    if len(paths) > 1:  # The files of one download may be given one by one.
        files = gathering.without_companions(files)
    if not files:
        raise CorpusError(" ".join([f"{paths[0].name} holds no text files.", *gathering.notes()]))
    return files, gathering.notes()


class _Gathering:
    """What is left of the limit on unpacked size, and what has been passed over."""

    def __init__(self, max_mb: int | None) -> None:
        self._max_mb = max_mb
        self._bytes_left = (max_mb or 0) * MB
        self._passed_over: dict[str, list[str]] = defaultdict(list)

    def notes(self) -> list[str]:
        notes = []
        for reason, places in self._passed_over.items():
            distinct = list(dict.fromkeys(places))
            more = f" and {len(distinct) - _MOST_NAMED:,} more" if len(distinct) > _MOST_NAMED else ""
            notes.append(f"Passed over, as {reason}: {', '.join(distinct[:_MOST_NAMED])}{more}.")
        return notes

    def files_in(self, folder: Path, folders: tuple[str, ...]) -> Iterator[File]:
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            self._passed_over["folders that cannot be opened"].append("/".join(folders[1:] or folders))
            return
        for path in paths:
            file = File(path, folders=folders)
            if _SYSTEM_NAME.match(path.name):
                self._passed_over[_HIDDEN].append(file.place)
            elif path.is_dir() and path.is_symlink():
                self._passed_over["links to other folders"].append(file.place)
            elif path.is_dir():
                yield from self.files_in(path, (*folders, path.name))
            elif not path.is_file():
                self._passed_over[_NO_FILE].append(file.place)
            else:
                try:
                    yield from self.opened_up(file)
                except CorpusError:
                    yield file  # A damaged archive is then one more file that cannot be read.

    def opened_up(self, file: File) -> list[File]:
        """The files in an archive, or else the file itself."""
        if file.suffix == ".zip" and file.name == file.path.name:
            return self._members(Archive(file.path), file)
        if file.suffix == ".tar" and is_tar(file.head):
            self._checked_size(file)
            return self._members(TarArchive(file.path), file)
        return [file]

    def _members(self, archive: Archive, packed: File) -> list[File]:
        files = []
        names = archive.member_names()
        for member in names:
            parts = member_path(member).parts
            hidden = next(filter(_SYSTEM_NAME.match, parts), None)
            if hidden:
                self._passed_over[_HIDDEN].append(hidden)
            elif parts:
                files.append(File(archive.path, archive, member, (*packed.folders, packed.stem, *parts[:-1])))
        if not names:
            self._passed_over["empty archives"].append(packed.place)
        for link in archive.links:
            self._passed_over[_NO_FILE].append(link)
        return files

    def corpus_among(self, found: list[File]) -> list[File]:
        """The files that are part of the corpus. Their sizes count towards the limit."""
        tokenizer_folders = {
            file.folders for file in found if file.name == "tokenizer.json" and _TOKENIZER_JSON.match(_start(file))
        }
        files = []
        for file in self.without_companions(found):
            if file.folders and _is_beside_a_tokenizer(file, tokenizer_folders):
                self._passed_over[_OWN_OUTPUT].append(file.place)
                continue
            self._bytes_left -= self._checked_size(file)
            if file.folders and _is_own_output(file):
                self._passed_over[_OWN_OUTPUT].append(file.place)
            elif file.folders and _describes_the_corpus(file):
                self._passed_over[_ABOUT_THE_CORPUS].append(file.place)
            else:
                files.append(file)
        copies = _fixed_copies(files)
        for file in copies:
            self._passed_over[_FIXED_COPY].append(file.place)
        return [file for file in files if file not in copies]

    def without_companions(self, files: list[File]) -> list[File]:
        passed_over = dict.fromkeys(companions(files) if len(files) > 1 else ())
        for file in passed_over:
            self._passed_over[_COMPANION].append(file.place)
        return [file for file in files if file not in passed_over]

    def _checked_size(self, file: File) -> int:
        if self._max_mb is None:
            return 0
        size = 0
        with suppress(CorpusError):  # A workbook that is no zip is reported when it is read.
            size = unpacked_size(file, self._bytes_left)
        if size > self._bytes_left:
            raise LimitError(f"The corpus is too large: unpacked, it passes the limit of {self._max_mb:,} MB.")
        return size


def _start(file: File, size: int = 4096) -> bytes:
    with suppress(CorpusError), file.open() as stream:  # Damage is reported when the file is read.
        return stream.read(size)
    return b""


def _is_own_output(file: File) -> bool:
    start = _start(file, _MARK_WITHIN_BYTES)
    if b"tokenloupe" not in start:  # Only the marks at the very start are without the name.
        return any(mark.match(start) for mark in _OWN_MARKS)
    return any(mark.search(start) for mark in _OWN_MARKS)


def _is_beside_a_tokenizer(file: File, tokenizer_folders: set[tuple[str, ...]]) -> bool:
    for depth in range(1, len(file.folders) + 1):
        path_from_there = "/".join([*file.folders[depth:], file.name])
        if file.folders[:depth] in tokenizer_folders and _BESIDE_A_TOKENIZER.fullmatch(path_from_there):
            return True
    return False


def _describes_the_corpus(file: File) -> bool:
    """The name's first word must say so, and where it could also be a text's title, so must the content."""
    first_word = re.split(r"[\W\d_]", file.name)[0]
    if first_word.lower() == "readme" or first_word in ("LICENSE", "LICENCE", "COPYING"):
        return True
    if first_word.lower() in ("license", "licence", "licenses", "licences", "licensing"):
        return _LEGAL_TERMS.search(_start(file)) is not None
    if file.name.lower().startswith("metadata_"):  # FLORES lists its sources in these; speech corpora, their sentences.
        lines = _start(file).decode(errors="replace").splitlines()
        rows = [re.split(r"[\t,;|]", line) for line in lines]
        of_labels = sum(len(row) > 1 and all(_is_link_or_label(cell) for cell in row) for row in rows)
        return of_labels > len(rows) / 2
    return False


def _is_link_or_label(cell: str) -> bool:
    return cell.startswith("http") or (cell.isascii() and len(cell.split()) < 6 and not cell.endswith((".", "?", "!")))


def _fixed_copies(files: list[File]) -> list[File]:
    """The fixed copies whose original is among `files`. Without its original a copy is the corpus; of several such
    copies, the last is.
    """
    copies = [file for file in files if file.folders and _FIXED_COPY_NAME.search(file.name)]
    if not copies:
        return []
    originals = [opening for file in files if file not in copies for opening in _openings(file)]
    repeated = []
    for copy in reversed(copies):
        openings = _openings(copy)
        if any(len(own & other) > _LEAST_SHARED_WITH_ORIGINAL * len(own) for own in openings for other in originals):
            repeated.append(copy)
        else:
            originals += openings
    return repeated[::-1]


def _openings(file: File) -> list[set[str]]:
    """For each text of a file, the runs of three characters that it starts with."""
    openings = []
    with suppress(CorpusError):
        for source in format_of(file).read(file).sources:
            units = islice(filter(str.strip, source.units()), 50)
            text = unicodedata.normalize("NFC", " ".join(unit[:1000].strip() for unit in units))[:1000]
            openings.append({text[start : start + 3] for start in range(len(text))})
    return openings
