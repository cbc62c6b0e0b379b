"""The messages of an app, one file for each language: JSON locales, and Android's string resources.

One unit is a message, without its tags and placeholders. Its key pairs it with its translations in the other files,
whatever their order, and though some lack it.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from html import unescape

import regex

from ...text.languages import is_well_known, recognise_folder, recognise_tag, recognise_within
from ..files import Contents, File, Source, opening_of
from .cldf import is_cldf_metadata
from .headers import cell_text, is_sure_name
from .interlinear import english_if_so
from .markup import ENCODING, Element, root_name, whole_tree
from .records import has_column_names, is_one_document
from .translations import BREAK, PLACEHOLDER, spaced

Path = tuple[str, ...]
"""The keys from the top of a JSON document down to a message."""

_LARGEST_LOCALE_BYTES = 50 << 20
_DEEPEST = 20
# ICU's `{count, plural, one {# file} other {# files}}`, whose branches may hold more of the same.
_CHOICE = regex.compile(
    r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\d+)?"
    r"(?:\s*+(?<case>[=\w-]++)\s*+(?<branch>(?<braces>\{(?:[^{}]++|(?&braces))*+\})))++\s*\}"
)
_BREAK_TAG = re.compile(r"(?i)</?(?:br|p|li|div)\s*/?>")
_TAG = re.compile(r"</?(?:[A-Za-z][\w:-]*|\d+)(?:\s+[\w:-]+=[^<>]*)?\s*/?>")
# Those of i18next, ICU, Ruby, Chrome, Python, and C or Java.
_PLACEHOLDER = re.compile(
    r"\{\{[^{}]*\}\}|[%$]?\{\s*[\w.]+\s*(?:,[^{}]*)?\}|\$t\([^()]*\)|\$[A-Za-z_]\w*\$|%\(\w+\)[sd]"
    r"|%\d+\$[-+,.\d]*[a-z@]|(?<![\d%])%(?:\.\d|0\d|l{1,2})?[sdf@](?![a-z])"
)

_TOOLS_LOCALE = "{http://schemas.android.com/tools}locale"
# `values-sw`, `values-pt-rBR` or `values-b+sr+Latn`, perhaps after a mobile network's codes. `car` is a kind of screen.
_QUALIFIERS = re.compile(r"values(?:-m[cn]c\d+)*-(?:b\+(?P<tag>[\w+]+)|(?!car\b)(?P<language>[a-z]{2,3}))(?:-.*)?")
_RESOURCE_REFERENCE = re.compile(r"[@?][\w.*:+]+(?:/[\w.]+)?")
_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\.|"')


def is_json_locale(file: File) -> bool:
    """Whether it is one object of messages. Records, and a list for each column, are tables."""
    if not _opens_as_object(file) or file.size(_LARGEST_LOCALE_BYTES) > _LARGEST_LOCALE_BYTES:
        return False
    document = _document(file)
    if not document:
        return False
    values = [value for key, value in document.items() if not key.startswith("@")]
    if any(isinstance(value, list) and any(isinstance(item, dict) for item in value) for value in values):
        return any(isinstance(value, dict) for value in values) and len(values) > 2
    if all(isinstance(value, str) for value in values):
        return not has_column_names(document) or len(values) > _DEEPEST
    return any(isinstance(value, dict) for value in values)


def _opens_as_object(file: File) -> bool:
    is_named = file.suffix in (".json", ".arb")
    return is_named and not is_cldf_metadata(file) and opening_of(file).lstrip().startswith("{")


def _document(file: File) -> dict[str, object]:
    """Empty if the file is not one valid object. The reader of records then says what is wrong."""
    if not is_one_document(file) and file.suffix != ".arb":
        return {}
    try:
        document: dict[str, object] = json.loads(file.text())
    except (ValueError, RecursionError):
        return {}
    return document


def read_json_locale(file: File) -> Contents:
    document = _document(file)
    messages = dict(_messages(document, ()))
    stated = document.get("@@locale")
    by_language = _by_language(messages, 0) or _by_language(messages, -1)
    if by_language:
        sources = [_source(language, texts, language) for language, texts in by_language.items()]
    else:
        sources = [_source("text", messages, stated if isinstance(stated, str) else _folder_language(file))]
    return Contents(sources, file.encoding, aligned=True)


def _folder_language(file: File) -> str | None:
    """`fr/app.json` is in French, though `app` is a language's code too."""
    folder, own = recognise_folder(file.folder_name), recognise_within(file.stem)
    is_surer = folder and is_well_known(folder) and not (own and is_well_known(own))
    return str(folder) if is_surer else None


def _messages(value: object, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, cell_text(value)
    elif len(path) > _DEEPEST:
        return
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _messages(item, (*path, str(number)))
    elif isinstance(value, dict):
        # Chrome and FormatJS keep a description for the translator beside each message, and Flutter under `@key`.
        text_keys = value.keys() & {"message", "defaultMessage"}
        if path and text_keys and value.keys() <= {*text_keys, "description", "placeholders", "id"}:
            yield from _messages(value[min(text_keys)], path)
            return
        for key, item in value.items():
            if not key.startswith(("@", "$schema")):
                yield from _messages(item, (*path, key))


def _by_language(messages: Mapping[Path, str], level: int) -> dict[str, dict[Path, str]]:
    """The messages of each language, if all the keys at that level name languages: `en.menu.open`, `menu.open.en`."""
    grouped: dict[str, dict[Path, str]] = defaultdict(dict)
    for path, text in messages.items():
        grouped[path[level]][path[1:] if level == 0 else path[:-1]] = text
    if any(() in texts for texts in grouped.values()):
        return {}
    well_known = 0
    for key in grouped:
        language = recognise_tag(key)
        if not language:
            return {}
        well_known += is_well_known(language)
    # `app`, `nav` and `new` are languages' codes too.
    is_sure = well_known > len(grouped) / 2 or (len(grouped) > 1 and any(map(is_sure_name, grouped)))
    return grouped if is_sure else {}


def _source(name: str, messages: Mapping[Path, str], language: str | None) -> Source:
    units = [_without_markup(message) for message in messages.values()]
    return Source(name, partial(iter, units), language, kind="field", keys=partial(iter, list(messages)))


def _without_markup(message: str) -> str:
    """`Hello <b>{{name}}</b>, you have {n, plural, one {a file} other {files}}` gives `Hello, you have files`."""
    for _ in range(_DEEPEST):
        message, choices = _CHOICE.subn(_general_branch, message)
        if not choices:
            break
    marked = _PLACEHOLDER.sub(PLACEHOLDER, _TAG.sub("", _BREAK_TAG.sub(BREAK, message)))
    return spaced(re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), marked.replace("%%", "%")))


def _general_branch(choice: "regex.Match[str]") -> str:
    branches = dict(zip(choice.captures("case"), choice.captures("branch"), strict=True))
    return branches.get("other", choice["branch"])[1:-1].replace("#", PLACEHOLDER)


def is_android_strings(opening: str) -> bool:
    return root_name(opening) == "resources"


def read_android_strings(file: File) -> Contents:
    with file.open() as stream:
        resources = whole_tree(stream, file.name)
    messages: dict[Path, str] = {}
    for resource in resources.iterchildren("string", "string-array", "plurals"):
        if resource.get("translatable") == "false":
            continue
        items = [resource] if resource.tag == "string" else resource.findall("item")
        for number, item in enumerate(items):
            text = "".join(_android_pieces(item)).strip()
            if not _RESOURCE_REFERENCE.fullmatch(text):
                key = (resource.get("name", ""), resource.get("product", ""), item.get("quantity", str(number)))
                messages[key] = _unescaped(text)

    qualifiers = _QUALIFIERS.fullmatch(file.folder_name)
    language = resources.get(_TOOLS_LOCALE)
    if qualifiers:
        language = qualifiers["language"] or qualifiers["tag"].replace("+", "-")
    elif not language and file.folder_name == "values":
        language = english_if_so(messages.values())
    return Contents([_source("text", messages, language)], ENCODING, aligned=True)


def _android_pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if str(child.tag).endswith("}g"):  # `<xliff:g>` marks what is not to be translated.
            yield PLACEHOLDER
        elif child.tag == "br":
            yield BREAK
        else:
            yield from _android_pieces(child)
        yield child.tail or ""


def _unescaped(text: str) -> str:
    """A bare quotation mark only keeps spaces, and is not shown. A line break within a message becomes a space."""

    def shown(escape: re.Match[str]) -> str:
        if len(escape[0]) > 2:
            return chr(int(escape[0][2:], 16))
        return " " if escape[0] in ("\\n", "\\t") else escape[0][1:]

    halves = re.sub(r"[ \t\n]+", " ", _ESCAPE.sub(shown, text))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
