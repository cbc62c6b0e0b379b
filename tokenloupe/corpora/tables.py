"""Find the texts in a table: its header, and which columns hold a language."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ..errors import CorpusError
from ..limits import MB
from .corpus import Units
from .files import File
from .languages import recognise
from .rows import JSON_SUFFIXES, SAMPLE_ROWS, read_rows

_TEXT_NAMES = {"text", "sentence", "content", "document", "line", "body"}
_LANGUAGE_NAMES = {"language", "lang", "locale", "language_code", "lang_code"}
_ID_NAMES = {"id", "no", "nr", "number", "index", "key", "#", "sentence_id"}
_OTHER_NAMES = {"note", "notes", "comment", "comments", "url", "date", "author", "topic", "domain", "split"}
_HEADER_WITHIN_ROWS = 20
_KEEP_IN_MEMORY_BYTES = 100 * MB

Rows = Callable[[], Iterable[list[str]]]


@dataclass(frozen=True)
class Column:
    label: str | None
    """None for a column that is just called "text": the file's name then says the language."""
    units: Units


def read_columns(file: File, chosen: str | None) -> tuple[list[Column], list[str]]:
    """The table's texts, and notes on what was assumed or left out."""
    rows: Rows = partial(_filled_rows, file)
    if file.suffix == ".xlsx" or file.unpacked_size(_KEEP_IN_MEMORY_BYTES) <= _KEEP_IN_MEMORY_BYTES:
        rows = partial(iter, list(rows()))
    head = list(islice(rows(), SAMPLE_ROWS))
    if not head:
        raise CorpusError(f"{file.name} is empty.")
    at = 0 if file.suffix in JSON_SUFFIXES else _header_row(head)
    notes = []
    if at is None:
        at, names = -1, [f"column {number + 1}" for number in range(max(map(len, head)))]
        notes.append(f"{file.name} has no header row, so its columns are numbered.")
    else:
        names = [name.strip() for name in head[at]]
    body = partial(_body, file.name, rows, at + 1, len(names))
    keys = [name.lower() for name in names]

    wanted = _chosen_columns(file, names, chosen) if chosen else _text_columns(keys, head[at + 1 :])
    if not wanted:
        raise CorpusError(f"{file.name} has no column of text. Its columns are: {', '.join(names)}.")
    by_language = next((index for index, key in enumerate(keys) if key in _LANGUAGE_NAMES), None)
    if by_language is not None and len(wanted) == 1:
        by_id = next((index for index, key in enumerate(keys) if key in _ID_NAMES), None)
        return _grouped(body, wanted[0], by_language, by_id), notes
    if not chosen and (skipped := [name for index, name in enumerate(names) if name and index not in wanted]):
        notes.append(f"Left out of {file.name}, as not a language's text: {', '.join(skipped)}.")
    labels = [None if keys[index] in _TEXT_NAMES else names[index] or f"column {index + 1}" for index in wanted]
    return [Column(label, partial(_cells, body, index)) for label, index in zip(labels, wanted, strict=True)], notes


def _filled_rows(file: File) -> Iterator[list[str]]:
    return (row for row in read_rows(file) if any(cell.strip() for cell in row))


def _header_row(head: list[list[str]]) -> int | None:
    """The first row that names the most columns; failing that, the first full row, if its cells are short."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    width = Counter(map(len, filled)).most_common(1)[0][0]
    full = [at for at, cells in enumerate(filled[:_HEADER_WITHIN_ROWS]) if len(cells) >= min(width, 2)]
    named = {at: sum(map(_is_known_name, filled[at])) for at in full[:5]}
    if best := [at for at, count in named.items() if count >= min(2, len(filled[at]))]:
        return best[0]
    first = next((at for at in full if len(filled[at]) >= width), None)
    if first is not None and (named.get(first) or all(map(_is_short_label, filled[first]))):
        return first
    return None


def _is_known_name(cell: str) -> bool:
    return cell.lower() in _TEXT_NAMES | _LANGUAGE_NAMES | _ID_NAMES or recognise(cell) is not None


def _is_short_label(cell: str) -> bool:
    return len(cell.split()) <= 3 and len(cell) <= 30 and not cell.endswith((".", "!", "?", "。"))


def _text_columns(keys: list[str], sample: list[list[str]]) -> list[int]:
    def holds_text(index: int) -> bool:
        cells = [row[index].strip() for row in sample if index < len(row) and row[index].strip()]
        wordy = [cell for cell in cells if re.search(r"[^\W\d]", cell) and not cell.startswith("http")]
        return len(wordy) > len(cells) / 2

    # `id` and `no` are also Indonesian and Norwegian, which are told from numbers by their spaces.
    def is_prose(index: int) -> bool:
        return any(" " in row[index].strip() for row in sample if index < len(row))

    columns = [
        index
        for index, key in enumerate(keys)
        if key not in _LANGUAGE_NAMES | _OTHER_NAMES and (key not in _ID_NAMES or is_prose(index)) and holds_text(index)
    ]
    return [index for index in columns if keys[index] in _TEXT_NAMES][:1] or columns


def _chosen_columns(file: File, names: list[str], chosen: str) -> list[int]:
    found = [index for index, name in enumerate(names) if name.casefold() == chosen.strip().casefold()]
    if not found:
        raise CorpusError(f"{file.name} has no column “{chosen}”. Its columns are: {', '.join(names)}.")
    return found[:1]


def _body(name: str, rows: Rows, skip: int, width: int) -> Iterator[list[str]]:
    for row in islice(rows(), skip, None):
        if any(cell.strip() for cell in row[width:]):
            raise CorpusError(
                f"In {name}, the row that starts “{row[0][:40]}” has more cells than the header. "
                "Name every column, and put quotation marks around text that holds the separator."
            )
        yield row + [""] * (width - len(row))


def _cells(body: Rows, index: int) -> Iterator[str]:
    return (row[index].strip() for row in body())


def _grouped(body: Rows, text: int, language: int, by_id: int | None) -> list[Column]:
    """A table with one row for each text, and a column that says its language."""
    counts = Counter(row[language].strip() for row in body())
    ids = list(dict.fromkeys(row[by_id] for row in body())) if by_id is not None else []
    shares_ids = len(counts) > 1 and len(ids) == max(counts.values(), default=0)
    return [
        Column(label or None, partial(_group, body, text, language, label, by_id if shares_ids else None, ids))
        for label in counts
    ]


def _group(body: Rows, text: int, language: int, label: str, by_id: int | None, ids: list[str]) -> Iterator[str]:
    own = (row for row in body() if row[language].strip() == label)
    if by_id is None:
        return (row[text].strip() for row in own)
    texts = {row[by_id]: row[text].strip() for row in own}
    return (texts.get(id_, "") for id_ in ids)
