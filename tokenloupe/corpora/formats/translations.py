"""The files that translators' tools keep: TMX translation memories, XLIFF, and gettext's PO catalogs.

TMX gives one text for each language and one unit for each `<tu>`, without the original document's formatting codes.
XLIFF and PO give the originals and their translations, with one unit for each segment or message.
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
# Those of TMX, then those that XLIFF 1 and 2 add.
_CODES = ("bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec")
_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
# The types of a line, page and column break, and the same in the code of an HTML, RTF or Word document.
_BREAK_TYPES = ("lb", "pb", "cb")
_BREAK_CODE = regex.compile(r"(?i)</?(w:)?(br|hr|p|div|li|t[dhr]|h\d|tab)\b|\\(line|par|tab|[nt])\b|&nbsp;|^\s+$")
_WITHOUT_SPACES = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}。、，]"
# XML allows neither of these characters, so they can stand for a code until its neighbours are known.
BREAK = "\x01"
PLACEHOLDER = "\x02"
_CODES_BETWEEN_WORDS = regex.compile(
    rf"(?<=[\w.,;:!?])(?<!{_WITHOUT_SPACES})[{BREAK}{PLACEHOLDER}]++(?=\w)(?!{_WITHOUT_SPACES})"
    rf"|(?<=[^\s{BREAK}{PLACEHOLDER}])(?<!{_WITHOUT_SPACES}){PLACEHOLDER}*+{BREAK}[{BREAK}{PLACEHOLDER}]*+(?=\S)"
    rf"|(?<! ) ++(?:[{BREAK}{PLACEHOLDER}]++ ++)+"
)
_PLACEHOLDER_BEFORE_STOP = regex.compile(rf" {PLACEHOLDER}++(?=[.,!?:;](?:\s|$))")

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
    return spaced("".join(_pieces(segment)))


def spaced(marked: str) -> str:
    """A text without its `BREAK`s and `PLACEHOLDER`s, with one space where they stood between words."""
    text = _CODES_BETWEEN_WORDS.sub(" ", _PLACEHOLDER_BEFORE_STOP.sub("", marked))
    return text.replace(BREAK, "").replace(PLACEHOLDER, "").strip()


def _pieces(element: Element) -> Iterator[str]:
    """Some inline elements hold text, as `<hi>` and `<g>` do. The others hold the original's formatting codes."""
    yield element.text or ""
    for child in element:
        name = str(child.tag).rpartition("}")[2]
        if name == "cp":  # XLIFF 2 spells out a character that XML forbids, which is never a letter.
            yield BREAK
        elif name not in _CODES:
            yield from _pieces(child)
        elif _is_break(child) or _BREAK_CODE.search(child.text or ""):
            yield BREAK
        elif name in ("ph", "x"):
            yield PLACEHOLDER
        yield child.tail or ""


def _is_break(code: Element) -> bool:
    return any(
        code.get(attribute, "").removeprefix("xlf:") in _BREAK_TYPES for attribute in ("type", "ctype", "subType")
    )


def _rows(file: File, languages: list[str]) -> Iterator[Row]:
    for segments in _translation_units(file):
        yield [segments.get(language, "") for language in languages]


def is_xliff(opening: str) -> bool:
    return root_name(opening) == "xliff"


def read_xliff(file: File) -> Contents:
    """Each pair of languages is a table, since version 1 states them for each `<file>` inside."""
    tables: dict[tuple[str | None, str | None], list[Row]] = {}
    for unit in elements(file, ["trans-unit", "unit"]):
        scopes = [unit, *unit.iterancestors()]
        if _inherited(scopes, "translate") == "no" or unit.get("restype") == "x-gettext-domain-header":
            continue
        languages = _inherited(scopes, "source-language", "srcLang"), _inherited(scopes, "target-language", "trgLang")
        # Only children count: a suggestion from a translation memory has a source and a target too.
        for segment in unit.findall("{*}segment") or [unit]:
            source, target = segment.find("{*}source"), segment.find("{*}target")
            original = "" if source is None else _one_line(_without_codes(source))
            translation = "" if target is None else _one_line(_without_codes(target))
            if translation == original and target is not None and _is_untranslated(target, segment):
                translation = ""
            stated = None if target is None else target.get(_XML_LANG)
            tables.setdefault((languages[0], languages[1] or stated), []).append([translation, original])
    sources = []
    for (source_language, target_language), rows in tables.items():
        table = f"{source_language}–{target_language}" if len(tables) > 1 else ""
        for column, (name, language) in enumerate([("target", target_language), ("source", source_language)]):
            units = partial(iter, [row[column] for row in rows])
            sources.append(Source(name, units, language, kind="field", table=table))
    return Contents(sources, ENCODING, aligned=True)


def _inherited(scopes: list[Element], *attributes: str) -> str | None:
    return next(filter(None, (scope.get(attribute) for scope in scopes for attribute in attributes)), None)


def _is_untranslated(target: Element, segment: Element) -> bool:
    """Tools fill a new target with a copy of its source."""
    return (target.get("state") or segment.get("state")) in _UNTRANSLATED_STATES


def _one_line(text: str) -> str:
    """Line breaks in XLIFF's text are the file's indentation."""
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n"))))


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
