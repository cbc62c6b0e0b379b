"""HTML: the text that a browser shows, by paragraph, heading, item or cell; or the columns of its tables."""

import re
from functools import partial

from ..contents import Contents, Source
from ..files import File
from ..tables.cells import Row
from ..tables.sheets import Block, document_contents
from .markup_kinds import root_name

_ROOTS = re.compile("html|head|body|meta|title|div|h[1-6]|p|ul|ol")
_UNSEEN = re.compile("title|script|style|template|noscript|svg|rt|rp")
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|dd|details|div|dl|dt|figcaption|figure|footer|form|h[1-6]"
    "|header|hr|legend|li|main|nav|ol|option|p|pre|section|summary|table|td|th|tr|ul"
)
# A table that holds one of these lays out the page.
_LAYOUT = re.compile("table|h[1-6]|ul|ol|nav|form|article|section")
# A browser collapses these, but not a no-break space.
_SPACES = re.compile(r"[ \t\n\f\r]+")


def is_web_page(opening: str) -> bool:
    root = root_name(opening) or ""
    return bool(_ROOTS.fullmatch(root.lower())) or opening.lstrip().lower().startswith("<!doctype html")


def read(file: File) -> Contents:
    from lxml import etree

    page = _ShownText()
    # The parser hands over tags as it meets them. A tree would stop, without a word, at a depth of 256.
    parser = etree.HTMLParser(target=page, no_network=True, huge_tree=True)
    parser.feed(file.text() or " ")
    parser.close()
    # A page's `lang` is not used: templates leave it at `en`, whatever is written in them.
    as_text = Contents([Source(None, partial(iter, page.units))], file.encoding)
    return document_contents(file, page.blocks, file.encoding) or as_text


class _ShownText:
    """A target for lxml's parser."""

    def __init__(self) -> None:
        self.units: list[str] = []
        self.blocks: list[Block] = []
        """The same text, with each table of data as rows."""
        self._rows: list[Row] | None = None
        """Those of the innermost open table, unless it only lays out the page."""
        self._taken_until: dict[int, int] = {}
        """By column, the last row that a merged cell reaches."""
        self._cell: int | None = None
        self._pieces: list[str] = []
        self._unseen_depth = 0
        self._preformatted_depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._unseen_depth or _UNSEEN.fullmatch(tag) or "hidden" in attributes:
            self._unseen_depth += 1
        elif _BLOCKS.fullmatch(tag):
            self.close()
            self._preformatted_depth += tag == "pre"
            self._start_in_table(tag, attributes)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif _BLOCKS.fullmatch(tag):
            self.close()
            self._preformatted_depth -= tag == "pre"
            if tag in ("td", "th"):
                self._cell = None
            elif tag == "table" and self._rows is not None:
                self.blocks.append(self._rows)
                self._rows = None

    def _start_in_table(self, tag: str, attributes: dict[str, str]) -> None:
        if self._rows is not None and _LAYOUT.fullmatch(tag):
            self.blocks += [cell for row in self._rows for cell in row if cell]
            self._rows = self._cell = None
        if tag == "table":
            self._rows = []
            self._taken_until = {}
        elif self._rows is not None and tag == "tr":
            self._rows.append([])
            self._cell = None
        elif self._rows and tag in ("td", "th"):
            row = self._rows[-1]
            while self._taken_until.get(len(row), 0) >= len(self._rows):
                row.append("")
            self._cell = len(row)
            for _ in range(_span(attributes, "colspan")):
                self._taken_until[len(row)] = len(self._rows) + _span(attributes, "rowspan") - 1
                row.append("")

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(text)

    def close(self) -> None:
        """End the unit that is being read."""
        text = "".join(self._pieces)
        self._pieces = []
        lines = text.split("\n") if self._preformatted_depth else [_SPACES.sub(" ", text).strip()]
        lines = list(filter(str.strip, lines))
        self.units += lines
        if self._rows and self._cell is not None:
            self._rows[-1][self._cell] = "\n".join(filter(None, [self._rows[-1][self._cell], *lines]))
        else:
            self.blocks += lines


def _span(attributes: dict[str, str], name: str) -> int:
    value = attributes.get(name, "").strip()[:2]
    return max(int(value), 1) if value.isdecimal() else 1
