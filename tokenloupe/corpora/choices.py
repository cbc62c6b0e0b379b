"""What a user has decided about how their files are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..errors import OptionError
from .text_encoding import encoding_named

Names = str | Sequence[str] | None
Header = int | Literal["none"]
"""The row of a table's headings, counted from 1, or "none" for a table that has no headings."""


@dataclass(frozen=True)
class Choices:
    columns: Sequence[str] = ()
    """The columns, tiers or markers to read, in place of those that count unasked."""
    encoding: str | None = None
    languages: Sequence[str] = ()
    """One for all the texts that count, or one for each."""
    drop_duplicates: bool = False
    header: Header | None = None
    """None leaves it to be judged from each table."""
    aligned: bool = False
    """Whether the user insists that the texts translate each other line by line, whatever their lengths suggest."""

    # The page decides for each text and each file, by the keys that their descriptions have.
    ticks: Mapping[str, bool] = field(default_factory=dict)
    text_languages: Mapping[str, str] = field(default_factory=dict)
    file_encodings: Mapping[str, str] = field(default_factory=dict)
    file_headers: Mapping[str, Header] = field(default_factory=dict)
    skips_unreadable: bool = False
    """Whether a file that was given by itself may be passed over with a note, as one in a folder is."""

    def encoding_for(self, file_key: str) -> str | None:
        name = self.file_encodings.get(file_key) or self.encoding
        if not name:
            return None
        return encoding_named(name)

    def header_for(self, file_key: str) -> Header | None:
        return self.file_headers.get(file_key, self.header)


def parse_header(typed: int | str | None) -> Header | None:
    if typed is None:
        return None
    word = str(typed).strip().casefold()
    if word == "none":
        return "none"
    if not word.isdecimal() or len(word) > 9 or int(word) < 1:
        raise OptionError(f"The header is the number of a row, from 1, or “none”, and not “{typed}”.")
    return int(word)


def listed(names: Names) -> tuple[str, ...]:
    if not names:
        return ()
    if isinstance(names, str):
        return (names,)
    return tuple(names)
