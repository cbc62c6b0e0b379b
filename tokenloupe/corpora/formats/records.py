"""JSON and Parquet: records with named fields, read as a table whose columns are the keys.

A nested object gives a column for each of its keys, and a chat a row for each message. Parquet is read a few rows at
a time, and its columns of sound, pictures and numbers are never read.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import RawIOBase
from itertools import islice, zip_longest
from typing import IO, Any

from ...errors import CorpusError
from ...text.languages import LONGEST_LABEL
from ..files import Contents, File
from .headers import Row, Rows, cell_text, is_sure_name, is_text_column, kept_if_small, tab_separated
from .tables import table_contents, table_of

Record = dict[str, Any]
Records = Callable[[], Iterable[Record]]
"""Gives the records afresh at each call. Picklable."""
Table = Any
"""A `pyarrow.parquet.ParquetFile`. pyarrow has no type annotations."""

NOTE_KEY = b"tokenloupe.note"
"""The key, in a Parquet file's metadata, of a note on where its rows came from."""
_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20
# As in the chat formats of OpenAI and ShareGPT.
_SPEAKER_KEYS = ("role", "from")
_MESSAGE_KEYS = ("content", "value", "text")


def read_json(file: File) -> Contents:
    rows = kept_if_small(file, _record_rows(partial(_json_records, file)))
    return _record_contents(file.name, rows, file.encoding)


def json_lines(file: File) -> Iterator[str]:
    rows = _record_rows(partial(_json_records, file))
    without_keys = islice(rows(), 1, None)
    return tab_separated(without_keys)


def _json_records(file: File) -> Iterator[Record]:
    if is_one_document(file):
        yield from _records_in(_as_list(_parsed(file, file.text(), 1)))
        return
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            yield from _records_in(_parsed(file, line.rstrip(), number))


def is_one_document(file: File) -> bool:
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
    if all(isinstance(value, str) for value in document.values()) and not has_column_names(document):
        return [{"key": key, "text": text} for key, text in document.items()]
    return document


def has_column_names(record: Record) -> bool:
    return any(map(is_text_column, record)) or sum(map(is_sure_name, record)) > len(record) / 2


def _records_in(value: object) -> Iterator[Record]:
    items = value if isinstance(value, list) else [value]
    for item in items:
        if isinstance(item, dict):
            yield item
        else:
            yield {"text": item}


def is_parquet(file: File) -> bool:
    # A page's header follows the signature, and starts with 0x15 in Thrift. A text may start with "PAR1" too.
    return file.head.startswith(b"PAR1\x15")


def read_parquet(file: File) -> Contents:
    contents = _record_contents(file.name, _record_rows(partial(_parquet_records, file)), "Parquet")
    with _opened(file) as table:
        note = (table.metadata.metadata or {}).get(NOTE_KEY)
    if note:
        return replace(contents, notes=[note.decode(errors="replace"), *contents.notes])
    return contents


def parquet_lines(file: File) -> Iterator[str]:
    return tab_separated(list(map(cell_text, record.values())) for record in _parquet_records(file))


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
    """Open a Parquet file, reading no further ahead in `stream` than one buffer for each column."""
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


def _parquet_records(file: File) -> Iterator[Record]:
    with _opened(file) as table:
        for batch in text_batches(table):
            yield from batch.to_pylist()


def _record_contents(file_name: str, rows: Rows, encoding: str) -> Contents:
    """The contents of what `_record_rows` gives. The keys are the header, so there is none to choose."""
    return replace(table_contents(table_of(file_name, rows, 1), encoding), header=None)


def _record_rows(records: Records) -> Rows:
    """The keys of all records, and then each record's values."""
    keys: Record = {}
    for record in _flat_records(records):
        keys |= record
    return partial(_rows, records, list(keys))


def _rows(records: Records, keys: list[str]) -> Iterator[Row]:
    yield list(map(cell_text, keys))
    for record in _flat_records(records):
        yield [cell_text(record.get(key)) for key in keys]


def _flat_records(records: Records) -> Iterator[Record]:
    """The records with nothing nested in them. A chat gives one for each message."""
    for record in records():
        fields: Record = {}
        messages: list[str] = []
        for key, value in record.items():
            if isinstance(value, dict):
                fields |= _nested_fields(key, value)
            elif _is_chat(value):
                messages += map(_message_text, value)
            else:
                fields[key] = value
        if messages:
            yield from _message_records(fields, messages)
        else:
            yield fields


def _nested_fields(key: str, fields: Record) -> Record:
    # Translation data sets on the Hub nest their languages: {"translation": {"en": …, "kab": …}}.
    if key == "translation":
        return fields
    return {f"{key}.{name}": value for name, value in fields.items()}


def _is_chat(value: object) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return False
    return any(key in value[0] for key in _SPEAKER_KEYS) and any(key in value[0] for key in _MESSAGE_KEYS)


def _message_text(message: Record) -> str:
    """A message that has pictures too is a list of parts."""
    for key in _MESSAGE_KEYS:
        content = message.get(key)
        if isinstance(content, str):
            return content
        if isinstance(content, list):
            parts = [_message_text(part) for part in content if isinstance(part, dict)]
            return "\n".join(filter(None, parts))
    return ""


def _message_records(fields: Record, messages: list[str]) -> Iterator[Record]:
    """A short field, such as the language, holds for every message. A long one is text, to be offered only once."""
    labels = {key: value for key, value in fields.items() if len(cell_text(value)) <= LONGEST_LABEL}
    yield fields | {"content": messages[0]}
    for message in messages[1:]:
        yield labels | {"content": message}
