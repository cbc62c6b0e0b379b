"""TMX, the format of translation memories: one text a language, and one unit a `<tu>`."""

from collections.abc import Iterator
from functools import partial

import regex

from ..contents import Contents, Source
from ..files import File
from ..tables.cells import Row, column_units, kept_if_small
from .markup_kinds import root_name
from .xml_parsing import ENCODING, Element, elements, text_of

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = ("bpt", "ept", "it", "ph", "ut")
# The types of a line, page and column break, and the same in the code of an HTML, RTF or Word document.
_BREAK_TYPES = ("lb", "pb", "cb")
_BREAK_CODE = regex.compile(r"(?i)</?(w:)?(br|hr|p|div|li|t[dhr]|h\d|tab)\b|\\(line|par|tab|[nt])\b|&nbsp;|^\s+$")
_WITHOUT_SPACES = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}。、，]"
# XML allows neither of these characters, so they can stand for a code until its neighbours are known.
_BREAK = "\x01"
_PLACEHOLDER = "\x02"
_CODES_BETWEEN_WORDS = regex.compile(
    rf"(?<=[\w.,;:!?])(?<!{_WITHOUT_SPACES})[{_BREAK}{_PLACEHOLDER}]++(?=\w)(?!{_WITHOUT_SPACES})"
    rf"|(?<=[^\s{_BREAK}{_PLACEHOLDER}])(?<!{_WITHOUT_SPACES}){_PLACEHOLDER}*+{_BREAK}[{_BREAK}{_PLACEHOLDER}]*+(?=\S)"
    rf"|(?<! ) ++(?:[{_BREAK}{_PLACEHOLDER}]++ ++)+"
)


def is_translation_memory(opening: str) -> bool:
    return root_name(opening) == "tmx"


def read(file: File) -> Contents:
    languages: dict[str, str] = {}
    for segments in _translation_units(file):
        languages |= segments
    rows = kept_if_small(file, partial(_rows, file, list(languages)))
    sources = []
    for column, language in enumerate(languages):
        sources.append(Source(language, partial(column_units, rows, column), language, kind="language"))
    return Contents(sources, ENCODING, aligned=True)


def _translation_units(file: File) -> Iterator[dict[str, str]]:
    """The segments of each, by language."""
    for unit in elements(file, ["tu"]):
        segments: dict[str, str] = {}
        for variant in unit.iterfind("{*}tuv"):
            # Version 1.1 has `lang`. Either may be in any case.
            language = variant.get(_XML_LANG) or variant.get("lang") or ""
            language = language.lower().replace("_", "-")
            segment = variant.find("{*}seg")
            # A second variant in one language is another way to say the same, and not more of the text.
            if segment is not None and not segments.get(language):
                segments[language] = _without_codes(segment)
        yield segments


def _without_codes(segment: Element) -> str:
    """`opens<ph type="lb"/>at` gives `opens at`, but `<bpt/>un<ept/>do` gives `undo`."""
    if not len(segment):
        return text_of(segment)
    spaced = _CODES_BETWEEN_WORDS.sub(" ", "".join(_pieces(segment)))
    return spaced.replace(_BREAK, "").replace(_PLACEHOLDER, "").strip()


def _pieces(element: Element) -> Iterator[str]:
    """Of the inline elements, only `<hi>` holds text. The others hold the original document's formatting codes."""
    yield element.text or ""
    for child in element:
        name = str(child.tag).rpartition("}")[2]
        if name not in _CODES:
            yield from _pieces(child)
        elif child.get("type") in _BREAK_TYPES or _BREAK_CODE.search(child.text or ""):
            yield _BREAK
        elif name == "ph":
            yield _PLACEHOLDER
        yield child.tail or ""


def _rows(file: File, languages: list[str]) -> Iterator[Row]:
    for segments in _translation_units(file):
        yield [segments.get(language, "") for language in languages]
