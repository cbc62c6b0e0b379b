"""The kinds of file that are known but cannot be read, and how they are told from text."""

import codecs
import re
from collections.abc import Callable
from typing import NoReturn

from ...errors import CorpusError
from ..files import File
from .markup_kinds import root_name
from .opening import opening_of

_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def save_as(advice: str, kind: str = "a kind of file") -> Callable[[File], NoReturn]:
    """A reader that refuses the file, and says what to save it as."""

    def refuse(file: File) -> NoReturn:
        raise CorpusError(f"{file.name} is {kind} that cannot be read. Save it as {advice}.")

    return refuse


def refuse_markup(file: File) -> NoReturn:
    root = root_name(opening_of(file))
    kind = f"markup, with the root <{root}>," if root else "markup"
    save_as("plain text", kind)(file)


def is_pdf(file: File) -> bool:
    return file.head.startswith(b"%PDF-")


def is_text(file: File) -> bool:
    return file.head.startswith(_UTF_16_MARKS) or not (_CONTROL_BYTE.search(file.head) or is_pdf(file))


def _binary_kind(file: File) -> str | None:
    """The usual suffix of the binary format that the file starts as, such as `png`."""
    # A signature alone proves nothing: a text may start with `BM` or `ID3`.
    if is_text(file):
        return None
    import filetype

    suffix: str | None = filetype.guess_extension(file.head)
    return suffix


def is_binary(file: File) -> bool:
    return _binary_kind(file) is not None


def refuse_binary(file: File) -> NoReturn:
    suffix = _binary_kind(file)
    raise CorpusError(
        f"{file.name} is not text: inside, it is a .{suffix} file, which cannot be read under that name. "
        "Save it as plain text, or correct its name."
    )
