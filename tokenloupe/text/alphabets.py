"""A language's letters, from the Unicode CLDR exemplar sets that `gflanguages` ships."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import langcodes

from ..errors import OptionError
from .languages import Language, find_language, macrolanguage_among


@dataclass(frozen=True)
class Alphabet:
    language: Language
    main: tuple[str, ...]
    """In both cases. A digraph is one letter."""
    auxiliary: tuple[str, ...] = ()
    """For loanwords and names."""
    marks: tuple[str, ...] = ()

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.main, *self.auxiliary, *self.marks]))


@cache
def alphabets() -> Mapping[str, Alphabet]:
    """By code, such as `kab_Latn`."""
    import gflanguages

    by_code = {}
    for record in gflanguages.LoadLanguages().values():
        if record.exemplar_chars.base:
            alphabet = _alphabet(record)
            by_code[alphabet.language.code] = alphabet
    return dict(sorted(by_code.items()))


def find_alphabet(query: str, *, or_broader: bool = True) -> Alphabet | None:
    """With `or_broader`, a variety that has no alphabet takes that of its macrolanguage."""
    languages = [alphabet.language for alphabet in alphabets().values()]
    # A code comes before a name: `ron` is Romanian, though Ron is a language too.
    with_code = [language for language in languages if language.code.startswith(f"{query}_")]
    language = find_language(with_code or languages, query)
    if language is None and or_broader:
        language = macrolanguage_among(languages, Language(query, query))
    if language is None:
        return None
    return alphabets()[language.code]


def require_alphabet(query: str) -> Alphabet:
    alphabet = find_alphabet(query)
    if alphabet:
        return alphabet
    raise OptionError(f"No alphabet is known for “{query}”. Give a code such as kab_Latn, or type the letters.")


def _alphabet(record: Any) -> Alphabet:
    """From one of the records of `gflanguages`."""
    code = record.language
    if len(code) != 3:
        code = langcodes.get(code).to_alpha3()
    language = Language(f"{code}_{record.script}", record.name, record.autonym)
    main = _parse(record.exemplar_chars.base)
    auxiliary = _parse(record.exemplar_chars.auxiliary)
    marks = _parse(record.exemplar_chars.marks)
    # A mark that only ever comes composed into a letter is not typed on its own.
    composed_marks = "".join(unicodedata.normalize("NFD", letter)[1:] for letter in main + auxiliary)
    typed_marks = tuple(mark for mark in marks if mark not in composed_marks)
    return Alphabet(language, main, auxiliary, typed_marks)


def _parse(exemplars: str) -> tuple[str, ...]:
    """Items are a letter, a `{digraph}`, a range `a-c`, or a mark shown on a dotted circle."""
    letters: list[str] = []
    for item in exemplars.replace("◌", "").split():
        if len(item) == 3 and item[1] == "-":
            letters += map(chr, range(ord(item[0]), ord(item[2]) + 1))
        elif item.startswith("{"):
            letters.append(item.strip("{}"))
        elif not _is_invisible(item):
            letters.append(item)
    return tuple(dict.fromkeys(filter(None, letters)))


def _is_invisible(item: str) -> bool:
    """Some sets list joiners and marks of direction, which are not letters."""
    return all(unicodedata.category(character) == "Cf" for character in item)
