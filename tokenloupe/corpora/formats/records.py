"""Parquet: a table, read a few rows at a time. Columns of sound, pictures and numbers are never read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import RawIOBase
from itertools import islice, zip_longest
from typing import IO, Any

from ...errors import CorpusError
from ..files import Contents, File
from .headers import cell_text, is_sure_name, is_text_column, kept_if_small, tab_separated
from .tables import Record, record_contents, record_rows

# MERGED JSON Lines, or one JSON document: a table whose columns are the records' keys.


def read_json(file: File) -> Contents:
    rows = kept_if_small(file, record_rows(partial(_json_records_records, file)))
    return record_contents(file.name, rows, file.encoding)


def json_records_lines(file: File) -> Iterator[str]:
    rows = record_rows(partial(_json_records_records, file))
    without_keys = islice(rows(), 1, None)
    return tab_separated(without_keys)


def _json_records_records(file: File) -> Iterator[Record]:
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


# MERGED Parquet: a table, read a few rows at a time. Columns of sound, pictures and numbers are never read.


NOTE_KEY = b"tokenloupe.note"
"""In a file's metadata: what the user should know about where it came from."""

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20

Table = Any
"""A `pyarrow.parquet.ParquetFile`. pyarrow has no type annotations."""


def is_parquet(file: File) -> bool:
    # A page's header follows the signature, and starts with 0x15 in Thrift. A text may start with "PAR1" too.
    return file.head.startswith(b"PAR1\x15")


def read_parquet(file: File) -> Contents:
    contents = record_contents(file.name, record_rows(partial(_parquet_table_records, file)), "Parquet")
    with _opened(file) as table:
        note = (table.metadata.metadata or {}).get(NOTE_KEY)
    if note:
        return replace(contents, notes=[note.decode(errors="replace"), *contents.notes])
    return contents


def parquet_table_lines(file: File) -> Iterator[str]:
    return tab_separated(list(map(cell_text, record.values())) for record in _parquet_table_records(file))


def unpacked_size(file: File, stop_at: int) -> int:
    """A text that is repeated is stored once, so the sizes that the file states are only the least that it holds."""
    with _opened(file) as table:
        stated = _stated_size(table)
        if stated > stop_at:
            return stated
        size = 0
        for batch in text_batches(table):
            size += batch.nbytes
            if size > stop_at:
                break
        return size


@contextmanager
def open_table(stream: IO[bytes] | RawIOBase, name: str) -> Iterator[Table]:
    """It reads from `stream` no further ahead than one buffer for each column."""
    import pyarrow
    from pyarrow import parquet

    try:
        yield parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    except (pyarrow.ArrowException, OSError, UnicodeError):
        raise CorpusError(f"{name} is cut off, damaged, or not a Parquet file.") from None


def text_batches(table: Table) -> Iterator[Any]:
    """`pyarrow.RecordBatch`es of the columns that can hold text, or say which text a row is."""
    batches: Iterator[Any] = table.iter_batches(_BATCH_ROWS, columns=_wanted_columns(table), use_threads=False)
    return batches


def _stated_size(table: Table) -> int:
    wanted = set(_wanted_columns(table))
    size = 0
    for group_number in range(table.metadata.num_row_groups):
        group = table.metadata.row_group(group_number)
        for column in map(group.column, range(group.num_columns)):
            if column.path_in_schema.partition(".")[0] in wanted:
                size += column.total_uncompressed_size
    return size


@contextmanager
def _opened(file: File) -> Iterator[Table]:
    with file.seekable() as stream, open_table(stream, file.name) as table:
        yield table


def _wanted_columns(table: Table) -> list[str]:
    from pyarrow import types

    wanted = []
    for column in table.schema_arrow:
        leaves = _leaf_types(column.type)
        has_text = any(leaf in ("string", "large_string", "string_view") for leaf in leaves)
        has_binary = any("binary" in leaf for leaf in leaves)
        if (has_text and not has_binary) or types.is_integer(column.type):
            wanted.append(column.name)
    return wanted


def _leaf_types(data_type: Any) -> list[str]:
    from pyarrow import types

    if types.is_dictionary(data_type):
        return _leaf_types(data_type.value_type)
    if not data_type.num_fields:
        return [str(data_type)]
    leaves = []
    for number in range(data_type.num_fields):
        leaves += _leaf_types(data_type.field(number).type)
    return leaves


def _parquet_table_records(file: File) -> Iterator[Record]:
    with _opened(file) as table:
        for batch in text_batches(table):
            yield from batch.to_pylist()
