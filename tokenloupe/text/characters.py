"""Any text or bytes in a form that can be shown on one line."""

import re
import unicodedata
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

# MERGED A text as numbers, for the work on each character that would be slow in a loop.


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def character_counts(text: str) -> dict[str, int]:
    points, counts = np.unique(code_points(text), return_counts=True)
    characters = map(chr, points.tolist())
    return dict(zip(characters, counts.tolist(), strict=True))


# MERGED Graphemes: what a reader sees as one character.


# `\X` alone counts back through a whole run of flags at each one, which is quadratic.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")


def graphemes(text: str) -> list[str]:
    return _GRAPHEME.findall(text)


# MERGED Halves of surrogate pairs, which browsers and JSON can send but UTF-8 cannot hold.


_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which UTF-8 cannot hold. The length stays."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


# MERGED Which way a text runs, for views that lay out its pieces themselves.


Direction = Literal["ltr", "rtl"]

_OF_BIDI_CLASS: dict[str, Direction] = {"L": "ltr", "R": "rtl", "AL": "rtl"}


def direction_of(text: str) -> Direction | None:
    """That of its first letter. Digits alone run left to right in every script; punctuation alone has none."""
    for character in text:
        direction = _OF_BIDI_CLASS.get(unicodedata.bidirectional(character))
        if direction:
            return direction
    if any(map(str.isdecimal, text)):
        return "ltr"
    return None


# MERGED Any text or bytes in a form that can be shown on one line.


_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")
_SYMBOLS = {"\n": "↵", "\t": "⇥"}
# The "surrogateescape" error handler turns the undecodable byte 0xNN into the code point U+DCNN.
_ESCAPED_BYTE = regex.compile("[\udc80-\udcff]")


def printable(text: str) -> str:
    """`text` with a stand-in for each character that would move the cursor or turn the line around."""
    return _UNPRINTABLE.sub(_stand_in, text)


def visible(text: str) -> str:
    """As `printable`, and spaces show too."""
    return printable(text).replace(" ", "␣")


def readable(data: bytes) -> str:
    """A token's bytes as text. Part of a character shows as its bytes: `<E9><9B>`."""
    text = data.decode(errors="surrogateescape")
    return visible(_ESCAPED_BYTE.sub(_byte_in_hex, text))


def _stand_in(match: regex.Match[str]) -> str:
    character = match[0]
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    return f"<U+{ord(character):04X}>"


def _byte_in_hex(match: regex.Match[str]) -> str:
    byte = ord(match[0]) - 0xDC00
    return f"<{byte:02X}>"
