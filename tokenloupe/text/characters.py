"""Characters: graphemes, code points and direction, and how to show any text or bytes on one line."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Literal

import regex

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# `\X` alone counts back through a whole run of flags at each one, which is quadratic.
_GRAPHEME = regex.compile(r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|\X")

_SURROGATE = re.compile("[\ud800-\udfff]")

CODE_POINTS = 0x110000
"""How many there are in Unicode."""

Direction = Literal["ltr", "rtl"]

_DIRECTION_OF_BIDI_CLASS: dict[str, Direction] = {"L": "ltr", "R": "rtl", "AL": "rtl"}

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")
_SYMBOLS = {"\n": "↵", "\t": "⇥"}
# The "surrogateescape" error handler turns the undecodable byte 0xNN into the code point U+DCNN.
_ESCAPED_BYTE = regex.compile("[\udc80-\udcff]")


def graphemes(text: str) -> list[str]:
    """Split a text into what a reader sees as single characters, such as a letter with its accents."""
    return _GRAPHEME.findall(text)


def gaps_of(word: str) -> list[int]:
    """The places between whole letters, in code points."""
    return list(accumulate(map(len, graphemes(word))))[:-1]


def cut_at(characters: Sequence[str], cuts: Iterable[int]) -> list[str]:
    """`kites` with a cut at 4 gives `kite` and `s`."""
    return ["".join(characters[start:end]) for start, end in pairwise([0, *sorted(cuts), len(characters)])]


def code_points(text: str) -> "NDArray[np.uint32]":
    """The text as numbers, for work on each character that would be slow in a loop."""
    import numpy as np  # A short text never needs it, and should not wait for it.

    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def encodable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which browsers and JSON can send but UTF-8 cannot hold.

    The length stays the same, so offsets into the result hold for `text` too.
    """
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def direction_of(text: str) -> Direction | None:
    """The direction of the first letter. Digits alone run left to right in every script; punctuation alone has none."""
    for character in text:
        direction = _DIRECTION_OF_BIDI_CLASS.get(unicodedata.bidirectional(character))
        if direction:
            return direction
    if any(map(str.isdecimal, text)):
        return "ltr"
    return None


def printable(text: str) -> str:
    """`text` with a stand-in for each character that would move the cursor or turn the line around."""
    return _UNPRINTABLE.sub(_stand_in, text)


def visible(text: str) -> str:
    """`text` made `printable`, with its spaces shown too."""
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
