"""A corpus: one text for each language, in units (lines, rows or articles) that may be aligned.

A text is never held in memory. It is a function that gives its units afresh at each call, and that can be sent to a
worker. The bundled corpus is articles 1-30 of the Universal Declaration of Human Rights.
"""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..text.languages import Language

if TYPE_CHECKING:
    from .loading import Inputs

Units = Callable[[], Iterable[str]]
"""Gives the units of one text afresh at each call."""
Alignment = Literal["known", "assumed"]
"""Known from a table's rows, from line lengths or on the user's word; or assumed from equal line counts alone."""

FOLDER = Path(__file__).parent / "udhr_data"
CAVEAT = (
    "The bundled text is one short legal document, the Universal Declaration of Human Rights. "
    "Everyday text can rank differently, so confirm a result on a corpus of your own."
)
_DEFAULT_CODES = (
    *("eng_Latn", "fra_Latn", "spa_Latn", "ron_Latn", "deu_Latn", "kab_Latn", "gaz_Latn"),
    *("rus_Cyrl", "arb_Arab", "hin_Deva", "cmn_Hans", "amh_Ethi"),
)
_INDENTATION_WITHIN_UNITS = 1000


class Placement(NamedTuple):
    """Which other texts of its corpus a text translates, unit by unit."""

    group: int
    """Texts are aligned if they have the same one."""
    table: int
    """Texts are aligned by their rows if they have the same one."""
    assumed: bool
    """Whether only its line count puts it in the group."""
    language: Language
    """The text's language, before several texts in one language were numbered."""


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: tuple[Language, ...]
    readers: Mapping[str, Units] = field(repr=False)
    """By language code. In an aligned corpus, unit n says the same in each; a missing unit is empty."""
    aligned: bool = True
    """Whether all of the texts are aligned. `alignment` answers for some of them."""
    notes: tuple[str, ...] = ()
    default_codes: tuple[str, ...] = ()
    """The languages to compare when none are named; if empty, all."""
    rough_characters: int = field(default=0, repr=False, compare=False)
    """The size of all texts together, or 0 if reading them did not show it."""
    placements: Mapping[str, Placement] = field(default_factory=dict, repr=False)
    """By language code. If empty, `aligned` holds for any two texts."""
    alignment_notes: tuple[str, ...] = field(default=(), repr=False)
    """Those of the notes that say why texts are not aligned, or are only assumed to be."""
    translations: tuple[str, ...] = field(default=(), repr=False)
    """The codes of the texts that only translate a fieldwork file's language, and that the user did not pick."""
    domains: tuple[str, ...] = field(default=(), repr=False)
    """The names of the corpora that stand side by side in it, if the user named any."""
    inputs: "Inputs | None" = field(default=None, repr=False, compare=False)
    """The files that it was read from, and how, for the record of what a tokenizer is made from. It is internal."""

    def alignment(self, codes: Iterable[str]) -> Alignment | None:
        """On what grounds unit n says the same in each of these languages. None if it does not."""
        if not self.placements:
            return "known" if self.aligned else None
        placements = [self.placements[code] for code in codes]
        if len({placement.group for placement in placements}) > 1:
            return None
        spans_tables = len({placement.table for placement in placements}) > 1
        return "assumed" if spans_tables and any(placement.assumed for placement in placements) else "known"

    def units(self, code: str) -> list[str]:
        return list(self.readers[code]())


@cache
def bundled_corpus() -> Corpus:
    languages = []
    with (FOLDER / "index.tsv").open(encoding="utf-8", newline="") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            latitude, longitude = (float(row[key]) if row[key] else None for key in ("latitude", "longitude"))
            languages.append(
                Language(row["code"], row["name"], row["own_name"], latitude, longitude, alias=row["source_code"])
            )
    readers = {language.code: partial(_articles, language.code) for language in languages}
    return Corpus("UDHR", tuple(languages), readers, notes=(CAVEAT,), default_codes=_DEFAULT_CODES)


def bundled_file(code: str) -> Path:
    return FOLDER / f"{code}.txt"


def _articles(code: str) -> list[str]:
    return bundled_file(code).read_text(encoding="utf-8").split("\n")[:-1]


def stored(corpus: Corpus, folder: Path) -> Corpus:
    """The same corpus, read from a copy in `folder`, so that it no longer needs the user's files or their formats."""
    readers: dict[str, Units] = {}
    for number, (code, units) in enumerate(corpus.readers.items()):
        path = folder / f"{number}.jsonl"
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for batch in batches(units()):
                file.write(json.dumps(batch, ensure_ascii=False) + "\n")
        readers[code] = partial(_stored_units, path)
    return replace(corpus, readers=readers)


def _stored_units(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        for line in file:
            yield from json.loads(line)


def batches(units: Iterable[str], characters: int = 200_000) -> Iterator[list[str]]:
    """Runs of whole units of about that size, so that memory does not grow with the corpus."""
    batch: list[str] = []
    size = 0
    for unit in units:
        batch.append(unit)
        size += len(unit) + 1
        if size >= characters:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def without_empty(units: Units) -> Iterator[str]:
    return filter(None, trimmed(units()))


@dataclass(frozen=True)
class FilledUnits:
    """A text's reader, without the empty units. Two that were made from the same reader are equal."""

    units: Units

    def __call__(self) -> Iterator[str]:
        return without_empty(self.units)


def trimmed(units: Iterable[str]) -> Iterator[str]:
    """Lines or cells without their outer spaces. Indentation that gives a text its structure, as in code, stays."""
    rest = iter(units)
    head: list[str] = []
    filled: list[str] = []
    while more := list(islice(rest, _INDENTATION_WITHIN_UNITS - len(filled))):
        head += more
        filled += filter(str.strip, more)
    return map(str.rstrip if _show_structure(filled) else str.strip, chain(head, rest))


def _show_structure(units: list[str]) -> bool:
    """Code is indented in regular steps, and padding is a stray space or two, or the same on every line."""
    if {" ", "\t"}.isdisjoint(map(itemgetter(0), units)):
        return False
    indents = [unit[: len(unit) - len(unit.lstrip(" \t"))] for unit in units]
    regular = [indent for indent in indents if indent and ("\t" in indent or len(indent) % 2 == 0)]
    irregular = sum(map(bool, indents)) - len(regular)
    is_common = len(regular) >= len(indents) / 10 and len(regular) > 2 * irregular
    return is_common and len(set(indents)) > 1 and set(regular) != {"  "}
