"""LIFT, the format that FLEx and WeSay export dictionaries in: one unit an entry."""

import re
from collections import Counter

from ...contents import Contents, Source
from ...files import File
from ..keyed_records import add_to_field, units_by_field
from ..markup_kinds import root_name
from ..xml_parsing import ENCODING, elements, text_of

_HEADWORDS = "headwords"
# The writing systems of phonetic transcriptions, and of recordings, whose text is a file's name.
_NOT_SPELLING = re.compile(r"(?i)-(fonipa|zxxx)\b")
# LIFT's types are `literal` and `back`, and FLEx writes "Literal translation" and "Back translation".
_IS_NOT_FREE = " or ".join(f"starts-with(@type, '{word}')" for word in ("literal", "Literal", "back", "Back"))
# Where in an entry each text is. Every such element has a `lang` and a `text`.
_PATHS = {
    _HEADWORDS: "lexical-unit/form",
    "citation forms": "citation/form",
    "variants": "variant/form",
    # An etymology has a gloss too, but that is the meaning of another word.
    "glosses": "sense/gloss | sense//subsense/gloss",
    "definitions": ".//definition/form",
    "examples": ".//example/form",
    "translations of examples": f".//example/translation[not({_IS_NOT_FREE})]/form",
    "literal translations of examples": f".//example/translation[{_IS_NOT_FREE}]/form",
}


def is_lift(opening: str) -> bool:
    return root_name(opening) == "lift"


def read(file: File) -> Contents:
    entries = []
    for entry in elements(file, ["entry"]):
        if entry.get("dateDeleted"):
            continue
        fields: dict[tuple[str, str], str] = {}
        for name, path in _PATHS.items():
            for form in entry.xpath(path):
                add_to_field(fields, (name, form.get("lang", "")), text_of(form.find("text")))
        entries.append(fields)

    sources: list[Source] = []
    main_language = _main_writing_system(entries)
    for (name, language), units in units_by_field(entries).items():
        if name == _HEADWORDS and language == main_language:
            sources.insert(0, Source(name, units, language, kind="field"))
        else:
            holds = "another writing system" if name == _HEADWORDS else "more about each headword"
            sources.append(Source(f"{name} {language}", units, language, kind="field", left_out=holds))
    return Contents(sources, ENCODING, aligned=True)


def _main_writing_system(entries: list[dict[tuple[str, str], str]]) -> str | None:
    """The spelling that most headwords have. The order of an entry's forms means nothing."""
    headwords: Counter[str] = Counter()
    for fields in entries:
        headwords.update(language for name, language in fields if name == _HEADWORDS)
    spellings = [language for language in headwords if not _NOT_SPELLING.search(language)]
    return max(spellings or headwords, key=headwords.__getitem__, default=None)
