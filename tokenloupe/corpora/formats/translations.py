"""The files that translators' tools keep: TMX translation memories, and gettext's PO catalogs.

TMX gives one text for each language and one unit for each `<tu>`, without the original document's formatting codes. PO
gives the originals and their translations, with one unit for each message.
"""

import gettext
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import regex

from ...errors import CorpusError, TokenloupeError
from ...output.blocks import counted
from ..files import Contents, File, Source, encoding_named, is_legacy
from .headers import Row, column_units, kept_if_small
from .markup import ENCODING, Element, elements, root_name, text_of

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

_ORIGINAL = re.compile(r'(?m)^msgid\s+"')
_TRANSLATION = re.compile(r'(?m)^msgstr(\[\d+\])?\s+"')
_START = re.compile(r"\s*(#|msgid\s|msgctxt\s)")
# GNOME and KDE have translators put their own names and addresses under these.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
_CHARSET = re.compile(rb"Content-Type:[^\n]*charset=([\w-]+)")
_PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")
_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}


def is_translation_memory(opening: str) -> bool:
    return root_name(opening) == "tmx"


def read_tmx(file: File) -> Contents:
    languages: dict[str, str] = {}
    for segments in _translation_units(file):
        languages |= segments
    rows = kept_if_small(file, partial(_rows, file, list(languages)))
    sources = []
    for column, language in enumerate(languages):
        sources.append(Source(language, partial(column_units, rows, column), language, kind="language"))
    return Contents(sources, ENCODING, aligned=True)


def _translation_units(file: File) -> Iterator[dict[str, str]]:
    """The segments of each `<tu>`, by language."""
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


def is_po(opening: str) -> bool:
    return bool(_START.match(opening) and _ORIGINAL.search(opening) and _TRANSLATION.search(opening))


def read_po(file: File) -> Contents:
    import polib

    file = _in_stated_charset(file)
    try:
        # polib opens any string that is a path on this computer, which one with a line break is not.
        catalog = polib.pofile(file.text() + "\n")
    except OSError as error:
        raise CorpusError(f"{file.name} is not a valid PO file. {error}.") from None
    plural_forms = _plural_forms(catalog.metadata.get("Plural-Forms", ""))
    unpaired = 0
    originals = []
    translations = []
    for entry in catalog:
        if entry.obsolete or entry.msgid in _CREDITS:
            continue
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            forms = dict(entry.msgstr_plural)
            # With no rule, gettext takes English's, which cannot be meant for more than two forms.
            one, many = plural_forms or ((0, 1) if len(forms) <= 2 else (None, None))
            pairs = [(entry.msgid, forms.pop(one, "")), (entry.msgid_plural, forms.pop(many, ""))]
            unpaired += sum(map(bool, forms.values()))
        for original, translation in pairs:
            originals.append(original.strip())
            translations.append("" if entry.fuzzy else translation.strip())

    notes = []
    original_language = _language_tag(catalog.metadata.get("X-Source-Language"))
    if not original_language:
        notes.append(f"{file.name} does not state the language of its originals, so they were taken for English.")
    if catalog.fuzzy_entries():
        unchecked = counted(len(catalog.fuzzy_entries()), "translation")
        notes.append(f"Left out of {file.name}, as marked fuzzy: {unchecked}.")
    if unpaired:
        notes.append(f"Left out of {file.name}, as no original faces them: {counted(unpaired, 'plural form')}.")
    sources = [
        Source("msgstr", partial(iter, translations), _language_tag(catalog.metadata.get("Language")), kind="field"),
        Source("msgid", partial(iter, originals), original_language or "en", kind="field"),
    ]
    return Contents(sources, file.encoding, aligned=True, notes=notes)


def _in_stated_charset(file: File) -> File:
    """The header names the encoding, though an editor that saves the file as Unicode leaves that name as it was."""
    stated = _CHARSET.search(file.head)
    if stated and not file.chosen_encoding and is_legacy(file.encoding):
        with suppress(TokenloupeError):  # A template has the word CHARSET there.
            encoding = encoding_named(stated[1].decode())
            if is_legacy(encoding):
                return replace(file, chosen_encoding=encoding)
    return file


def _plural_forms(header: str) -> tuple[int, int] | None:
    """The form for 1, and the one that most numbers up to 100 take: 1 and 4 of Arabic's six. None without a rule."""
    rule = _PLURAL_RULE.search(header)
    if not rule:
        return None
    try:
        form_for = gettext.c2py(rule[1].strip())
        ((commonest, _),) = Counter(map(form_for, range(2, 101))).most_common(1)
        return form_for(1), commonest
    except (ValueError, ArithmeticError):
        return None


def _language_tag(locale: str | None) -> str | None:
    """A locale is `ll_CC.encoding@variant`, and its variant may be a script: `sr_RS@latin` gives `sr-Latn`."""
    name, _, variant = (locale or "").partition("@")
    name = name.partition(".")[0].strip()
    if name and variant.lower() in _SCRIPTS:
        return f"{re.split('[_-]', name)[0]}-{_SCRIPTS[variant.lower()]}"
    return name or None
