"""JSON Lines, or one JSON document: a table whose columns are the records' keys."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest

from ...errors import CorpusError
from ..contents import Contents
from ..files import File
from ..tables.cells import kept_if_small, tab_separated
from ..tables.headings import is_sure_name, is_text_column
from ..tables.records import Record, record_contents, record_rows


def read(file: File) -> Contents:
    rows = kept_if_small(file, record_rows(partial(_records, file)))
    return record_contents(file.name, rows, file.encoding)


def lines(file: File) -> Iterator[str]:
    rows = record_rows(partial(_records, file))
    without_keys = islice(rows(), 1, None)
    return tab_separated(without_keys)


def _records(file: File) -> Iterator[Record]:
    if _is_one_document(file):
        yield from _records_in(_as_list(_parsed(file, file.text(), 1)))
        return
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            yield from _records_in(_parsed(file, line.rstrip(), number))


def _is_one_document(file: File) -> bool:
    """Whether it is one list or object, on one line or many."""
    first_lines = list(islice(filter(str.strip, file.lines()), 2))
    if len(first_lines) < 2:
        return bool(first_lines) and file.suffix == ".json"
    try:
        json.loads(first_lines[0])
    except (ValueError, RecursionError):
        return True
    return False


def _parsed(file: File, document: str, first_line: int) -> object:
    try:
        return json.loads(document)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
    except (ValueError, RecursionError):
        line = first_line
    raise CorpusError(f"Line {line} of {file.name} is not valid JSON. JSON Lines has one whole record on each line.")


def _as_list(document: object) -> object:
    """An object may wrap its records, hold a list for each column, or give a text for each key."""
    if not isinstance(document, dict):
        return document
    lists = [value for value in document.values() if isinstance(value, list) and value]
    if len(lists) == 1 and isinstance(lists[0][0], dict):
        return lists[0]
    if lists and len(lists) == len(document):
        return [dict(zip(document, values, strict=True)) for values in zip_longest(*lists)]
    if all(isinstance(value, str) for value in document.values()) and not _has_column_names(document):
        return [{"key": key, "text": text} for key, text in document.items()]
    return document


def _has_column_names(record: Record) -> bool:
    return any(map(is_text_column, record)) or sum(map(is_sure_name, record)) > len(record) / 2


def _records_in(value: object) -> Iterator[Record]:
    items = value if isinstance(value, list) else [value]
    for item in items:
        if isinstance(item, dict):
            yield item
        else:
            yield {"text": item}
