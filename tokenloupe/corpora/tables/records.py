"""Records with named fields, as JSON Lines and Parquet hold them, seen as a table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ...text.language_labels import LONGEST_LABEL
from ..contents import Contents
from .cells import Row, Rows, cell_text
from .table_sources import table_contents, table_of

Record = dict[str, Any]
Records = Callable[[], Iterable[Record]]
"""Gives the records afresh at each call. Picklable."""

# As in the chat formats of OpenAI and ShareGPT.
_SPEAKER_KEYS = ("role", "from")
_MESSAGE_KEYS = ("content", "value", "text")


def record_contents(file_name: str, rows: Rows, encoding: str) -> Contents:
    """From what `record_rows` gives. The keys are the header, so there is none to choose."""
    return replace(table_contents(table_of(file_name, rows, 1), encoding), header=None)


def record_rows(records: Records) -> Rows:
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
    """A chat gives one for each message."""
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
