"""Which encoding a text file is in: the one that the user names, or the one that chardet finds."""

import codecs
import re
import sys

from ..errors import CorpusError, OptionError

UTF_8 = "UTF-8"
# These write other scripts in ASCII characters, so plain text such as `~{a}` can pass for them.
_ASCII_DISGUISES = ("utf-7", "hz-gb-2312")
# A terminal's colours and a page break are text, but chardet counts their bytes as signs of binary data.
_LAYOUT_CODE = re.compile(rb"\x1b(?=\[[\d;?]*[A-Za-z])|[\v\f]")


class EncodingError(CorpusError):
    """A file is text, but not in the encoding that was tried."""


def detect_encoding(head: bytes) -> str | None:
    """None for binary data."""
    import chardet

    if b"\0" not in head:  # In UTF-16 the same bytes are halves of letters.
        head = _LAYOUT_CODE.sub(b" ", head)
    found = chardet.detect(head, max_bytes=sys.maxsize, prefer_superset=False, exclude_encodings=_ASCII_DISGUISES)
    if found["encoding"] is None:
        return None
    if found["encoding"] == "ascii":
        return UTF_8
    return encoding_named(found["encoding"])


def encoding_named(name: str) -> str:
    """The usual spelling, which Python knows too: `cp1250` gives `Windows-1250`."""
    try:
        codec = codecs.lookup(name.strip()).name
        "a".encode(codec)  # Python also has codecs that are not for text, such as `zip`.
    except (LookupError, ValueError):
        raise OptionError(f"There is no encoding “{name[:40]}”. Try UTF-8, UTF-16 or Windows-1252.") from None
    if codec.startswith("utf-8"):
        return UTF_8
    if re.fullmatch(r"cp125\d", codec):
        return codec.replace("cp", "Windows-")
    return codec.upper().replace("ISO8859", "ISO-8859")


def is_encoding(name: str) -> bool:
    """A format that states its own has a word such as "XML" in place of one."""
    try:
        codecs.lookup(name)
    except LookupError:
        return False
    return True


def is_legacy(name: str) -> bool:
    """Whether it is an encoding from before Unicode, which can only be guessed."""
    return is_encoding(name) and not name.startswith("UTF")


def is_mostly_utf_8(head: bytes) -> bool:
    """Whether nearly all the bytes beyond ASCII spell UTF-8, which those of another encoding do only by chance."""
    text = head.decode(errors="replace")
    broken = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return broken < beyond_ascii / 4
