"""Subtitles in SubRip (SRT) and WebVTT: one unit for each cue, without its number, times, speaker and tags."""

import html
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from ...errors import CorpusError
from ...output.blocks import counted
from ..files import Contents, File, Source

_TIMES = re.compile(r"(?m)(?:^\d+ *\n|\A\s*)\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d")
# Such as `{\an8}` and `{y:i}`. Other braces hold text, as in `{laughs}`.
_STYLE = re.compile(r"\{(?:\\|[A-Za-z]:)[^{}]*\}")
_LINE_BREAK = re.compile(r"\\[Nn]")
# The pronunciation that is shown above a word. Its end tag may be left out.
_RUBY_TEXT = re.compile(r"<rt(?:\.[^<>]*)?>[^<\n]*")


def is_subrip(opening: str) -> bool:
    return "-->" in opening and bool(_TIMES.search(opening))


def read_subrip(file: File) -> Contents:
    import pysubs2

    cues = pysubs2.SSAFile.from_string(file.text(), format_="srt")
    if not cues:
        raise CorpusError(f"{file.name} has no subtitles with times. If it is plain text, rename it to .txt.")
    units, notes = _cue_units(file.name, [_shown(cue.text) for cue in cues])
    return Contents([Source(None, partial(iter, units))], file.encoding, notes=notes)


def _shown(text: str) -> str:
    """pysubs2 gives a cue in SubStation's notation."""
    unstyled = _STYLE.sub("", text).replace(r"\h", " ")
    return _LINE_BREAK.sub("\n", unstyled)


def is_web_vtt(opening: str) -> bool:
    return opening.lstrip().startswith("WEBVTT")


def read_web_vtt(file: File) -> Contents:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    text = _RUBY_TEXT.sub("", file.text().lstrip())
    try:
        cues = webvtt.from_string(text).captions
    except (MalformedCaptionError, MalformedFileError) as error:
        raise CorpusError(f"{file.name} is not valid WebVTT: {error}.") from None
    units, notes = _cue_units(file.name, [cue.text for cue in cues])
    unread = text.count("-->") - len(cues)
    if unread > 0:
        notes.append(f"Cues of {file.name} that were left out, as their times cannot be read: {unread:,}.")
    return Contents([Source(None, partial(iter, units))], file.encoding, notes=notes)


def _cue_units(file_name: str, shown: Sequence[str]) -> tuple[list[str], list[str]]:
    """One unit a cue, whose lines are broken only to fit the screen; and a note on what was left out."""
    cues = list(map(_lines, shown))
    filled = list(filter(None, cues))
    if not _are_rolling(filled):
        return [" ".join(lines) for lines in cues], []
    units = [" ".join(filled[0])]
    repeats = 0
    for previous, lines in pairwise(filled):
        new_lines = lines
        if lines[0] == previous[-1]:
            new_lines = lines[1:]
            repeats += 1
        if new_lines:
            units.append(" ".join(new_lines))
    return units, [f"Left out of {file_name}, whose captions roll: {counted(repeats, 'line')} shown again."]


def _lines(shown: str) -> list[str]:
    lines = map(str.strip, html.unescape(shown).split("\n"))
    return list(filter(None, lines))


def _are_rolling(cues: Sequence[list[str]]) -> bool:
    """Whether the last line of a cue moves up and a new one comes under it, as in YouTube's automatic captions."""
    carried_over = [lines for previous, lines in pairwise(cues) if lines[0] == previous[-1]]
    return len(carried_over) > len(cues) / 2 and any(len(lines) > 1 for lines in carried_over)
