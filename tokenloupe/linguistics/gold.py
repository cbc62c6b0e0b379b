"""Gold segmentations, as linguists write them: `yewwi|-t|-id`, two columns, or SIGMORPHON's format."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from ..corpora.files import gather
from ..corpora.reader import plain_units
from ..corpora.rows import JSON_SUFFIXES, TABLE_SUFFIXES, read_rows
from ..errors import CorpusError

_SEPARATORS = r"\s*(?:@@|[|+·])\s*"
_LEIPZIG = r"\s*(?:@@|[|+·=‐-])\s*"
_HEADINGS = re.compile(r"(?i)(word|form|token|segment|morph|gold|analys|pars)\w*([ _]\w+)?")


@dataclass(frozen=True)
class GoldWord:
    word: str
    cuts: frozenset[int]


@dataclass(frozen=True)
class Unusable:
    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class Gold:
    words: tuple[GoldWord, ...]
    unusable: tuple[Unusable, ...]
    model_labelled: bool = False


def parse_gold(text: str, *, hyphen: bool = False) -> Gold:
    """With `hyphen`, `-` and `=` mark boundaries, as in Leipzig glosses. Otherwise they are spelling."""
    return _from_rows(map(_cells, text.splitlines()), hyphen, "model-labelled" in text.partition("\n")[0])


def gold_text(path: Path, max_mb: int | None = None) -> str:
    """A file's entries, one a line, with a tab between columns."""
    lines: list[str] = []
    for file in gather([path], max_mb):
        if file.suffix in TABLE_SUFFIXES:
            rows = list(read_rows(file))[file.suffix in JSON_SUFFIXES :]
            lines += ["\t".join(" ".join(cell.split()) for cell in row) for row in rows]
        else:
            lines += plain_units(file)
    return "\n".join(lines)


def _cells(line: str) -> list[str]:
    if line.lstrip().startswith("#"):
        return []
    cells = line.split("\t") if "\t" in line else next(csv.reader([line], delimiter=";" if ";" in line else ","), [])
    # `Hunde Hund|e`: the word, then its parts.
    if (
        len(cells) == 1
        and len(pair := line.split(maxsplit=1)) == 2
        and _fold(pair[0]) == _fold(re.sub(_SEPARATORS, "", pair[1]))
    ):
        cells = pair
    return [cell.strip() for cell in cells if cell.strip()]


def _from_rows(all_rows: Iterable[list[str]], hyphen: bool, model_labelled: bool) -> Gold:
    rows = [(number, row) for number, row in enumerate(all_rows, 1) if row]
    separators = _LEIPZIG if hyphen else _SEPARATORS
    two_columns = sum(len(row) > 1 for _, row in rows) > len(rows) / 2
    words: list[GoldWord] = []
    unusable = []
    for number, row in rows:
        if (
            not words
            and len(row) > two_columns
            and all(map(_HEADINGS.fullmatch, row[:2]))
            and len(set(row)) == len(row)
        ):
            continue
        word = row[0] if len(row) > 1 else re.sub(separators, "", row[0])
        analysis = row[1] if len(row) > 1 else row[0]
        parts = re.split(separators if " " in word else rf"{separators}|\s+", analysis)
        cuts = _cuts(word, parts)
        if len(row) == len(parts) == 1 and (two_columns or " " in word):
            unusable.append(Unusable(number, row[0], "it has no segmentation"))
        elif cuts is None:
            unusable.append(Unusable(number, f"{word} → {analysis}", "the parts do not spell the word"))
        else:
            words.append(GoldWord(word, cuts))
    if not any(word.cuts for word in words):
        raise CorpusError(
            "No entry has a boundary that can be scored. Write one word a line, as in yewwi|-t|-id, or a word and "
            "its parts in two columns. If hyphens mark your boundaries, choose that option."
        )
    return Gold(tuple(words), tuple(unusable), model_labelled)


def _cuts(word: str, parts: list[str]) -> frozenset[int] | None:
    """Where in `word` each part ends. Case and the encoding of accents may differ between the two."""
    if not word or len(word) > 500 or _fold(word) != _fold("".join(parts)):
        return None
    ends = {length: at for at, length in enumerate(accumulate(len(_fold(each)) for each in word), 1)}
    wanted = set(accumulate(len(_fold(part)) for part in parts)) - {0}
    if not wanted <= set(ends):
        return None
    return frozenset(at for at in map(ends.__getitem__, wanted) if is_inside(word, at))


def is_inside(word: str, at: int) -> bool:
    """Every tokenizer cuts at a space, so a cut there says nothing."""
    return 0 < at < len(word) and not word[at].isspace() and not word[at - 1].isspace()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFD", text).casefold()
