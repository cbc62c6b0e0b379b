"""The one way that XML is parsed, and how a file's opening shows which kind of markup it is.

No entity is expanded, and nothing is fetched from the disk or the network.
"""

import re
from collections.abc import Collection, Iterator
from typing import IO, Any

from ...errors import CorpusError
from ..files import File

Element = Any
"""One of lxml's, which has no type annotations."""
ENCODING = "XML"
"""What users are shown: an XML file states its own."""

_PROLOGUE = re.compile(r"(?is)\s*(?:<\?.*?\?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>)")
_START_TAG = re.compile(r"\s*<(?:[\w.-]+:)?(?P<name>[A-Za-z_][\w.-]*)(?P<attribute>\s+[\w:.-]+\s*=|\s*/?>)")
_DECLARATION = re.compile(r"(?i)\s*<(?:\?xml|!doctype)\s")
_END_TAG = re.compile(r"</[\w:.-]+>")
# Prose may open with one of these, for emphasis, a link or a picture.
_INLINE_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "img"}


def elements(file: File, names: Collection[str]) -> Iterator[Element]:
    """Each element with one of `names`, whole. It is forgotten once the next is asked for, so memory stays small."""
    with file.open() as stream:
        for element in _closed_elements(stream, file.name, [f"{{*}}{name}" for name in names]):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def whole_tree(stream: IO[bytes], file_name: str) -> Element:
    root = None
    for element in _closed_elements(stream, file_name, tags=None):
        root = element
    return root


def text_of(element: Element | None) -> str:
    """The text of an element, with that of the elements inside it."""
    if element is None:
        return ""
    return "".join(element.itertext()).strip()


def root_name(opening: str) -> str | None:
    """The name of the element that the file opens with. None for prose, even if it starts `<Anna> Hello`."""
    position = 0
    prologue = _PROLOGUE.match(opening)
    while prologue:
        position = prologue.end()
        prologue = _PROLOGUE.match(opening, position)
    tag = _START_TAG.match(opening, position)
    if not tag or tag["name"] in _INLINE_TAGS:
        return None
    has_more_tags = "=" in tag["attribute"] and "<" in opening[tag.end() :]
    if _DECLARATION.match(opening) or has_more_tags or _END_TAG.search(opening):
        return tag["name"]
    return None


def is_markup(opening: str) -> bool:
    return bool(_DECLARATION.match(opening) or root_name(opening))


def _closed_elements(stream: IO[bytes], file_name: str, tags: list[str] | None) -> Iterator[Element]:
    from lxml import etree

    events = etree.iterparse(
        stream, tag=tags, resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        for number, (_, element) in enumerate(events):
            if number == 0:
                _refuse_entities(element, file_name)
            yield element
    except etree.XMLSyntaxError as error:
        raise CorpusError(f"{file_name} is cut off, damaged, or not XML: {error.msg}.") from None


def _refuse_entities(element: Element, file_name: str) -> None:
    """Left unexpanded, an entity's name would be measured in place of its text."""
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise CorpusError(f"{file_name} declares XML entities, which are never expanded. Export it without them.")
