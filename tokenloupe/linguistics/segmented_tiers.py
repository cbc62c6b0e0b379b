"""A tokenizer's cuts as tiers for the fieldworker's own programs: ELAN and FLEx.

The ELAN file is the user's own, byte for byte, with new elements put in at the places that the EAF schema gives them.
The FLEx text is a new one, as FlexInterlinear.xsd lays it out, and is written a phrase at a time.
"""

import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import IO
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

import langcodes

from ..corpora.files import File
from ..corpora.formats.elan import CUTS_TYPE
from ..corpora.reading import Text
from ..errors import CorpusError
from .cut_text import CutUnit

_ASSOCIATION = "Symbolic_Association"
# The schema puts these after the linguistic types, and the constraints first among them.
_FROM_CONSTRAINTS_ON = ("CONSTRAINT", "CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF")
_INHERITED = ("PARTICIPANT", "DEFAULT_LOCALE", "LANG_REF")
_INDENT = "    "
_BLOCK_BYTES = 1 << 20

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# This is FLEx's code for a language that has none.
_UNLISTED_LANGUAGE = "qaa"
_NOTES_LANGUAGE = "en"


@dataclass
class _Tier:
    attributes: Mapping[str, str]
    values: dict[str, str] = field(default_factory=dict)
    """Each annotation's text, by its id."""


class _ElanOutline:
    """The chosen tiers of an ELAN file, the names that are taken, and the offsets at which elements can be added."""

    def __init__(self, file: File, chosen: Collection[str]) -> None:
        self.tiers: list[_Tier] = []
        self.names: set[tuple[str, str]] = set()
        """Each id, after the name of its attribute."""
        self.after_tiers = 0
        self.at_constraints = 0
        self.encoding = "utf-8"
        self._chosen = chosen
        self._open: list[str] = []
        self._tier: _Tier | None = None
        self._annotation = ""

        self._parser = expat.ParserCreate()
        self._parser.XmlDeclHandler = self._declare
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._add_text
        with file.open() as stream:
            try:
                self._parser.ParseFile(stream)
            except (expat.ExpatError, ValueError) as error:
                raise CorpusError(f"{file.name} cannot be copied: {error}. Save it again in ELAN.") from None
        for encoding in ("utf-16-le", "utf-16-be"):  # A declaration does not give the order of the bytes.
            if file.head.startswith(("\ufeff".encode(encoding), "<".encode(encoding))):
                self.encoding = encoding

    def _declare(self, version: str, encoding: str | None, standalone: int) -> None:
        self.encoding = encoding or self.encoding

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag)
        for key in ("TIER_ID", "LINGUISTIC_TYPE_ID", "STEREOTYPE", "ANNOTATION_ID"):
            if key in attributes:
                self.names.add((key, attributes[key]))
        self._annotation = attributes.get("ANNOTATION_ID", self._annotation)
        if len(self._open) != 2:
            return
        self._tier = _Tier(attributes) if tag == "TIER" and attributes.get("TIER_ID") in self._chosen else None
        if self._tier:
            self.tiers.append(self._tier)
        if tag == "TIER":
            self.after_tiers = self.at_constraints = 0
        else:
            self._note_place(is_for_constraints=tag in _FROM_CONSTRAINTS_ON)

    def _end(self, tag: str) -> None:
        self._open.pop()
        if not self._open:
            self._note_place(is_for_constraints=True)

    def _note_place(self, *, is_for_constraints: bool) -> None:
        self.after_tiers = self.after_tiers or self._parser.CurrentByteIndex
        if is_for_constraints:
            self.at_constraints = self.at_constraints or self._parser.CurrentByteIndex

    def _add_text(self, text: str) -> None:
        if self._tier and self._open[-1] == "ANNOTATION_VALUE":
            self._tier.values[self._annotation] = self._tier.values.get(self._annotation, "") + text

    def unused(self, key: str, candidates: Iterable[str]) -> str:
        name = next(name for name in candidates if (key, name) not in self.names)
        self.names.add((key, name))
        return name


def write_elan(
    file: File, tiers: Collection[str], mark: Callable[[Iterable[str]], Iterator[str]], annotator: str, out: IO[bytes]
) -> list[str]:
    """Copy `file`, with a dependent tier under each of `tiers` that holds its `mark`ed values. Gives their names."""
    outline = _ElanOutline(file, tiers)
    newline = "\r\n" if b"\r" in file.head else "\n"

    def add(lines: Iterable[str]) -> None:
        # The indentation before the place serves the first line, and the last line gives it back.
        for line in lines:
            out.write(f"{line}{newline}{_INDENT}".encode(outline.encoding, "xmlcharrefreplace"))

    def copy(stream: IO[bytes], size: int) -> None:
        for start in range(0, size, _BLOCK_BYTES):
            out.write(stream.read(min(_BLOCK_BYTES, size - start)))

    # ELAN numbers its own annotations a1, a2 and so on, so these ids leave its counter in the header right.
    candidate_ids = (f"cut{number}" for number in count(1))
    names = []
    with file.open() as stream:
        copy(stream, outline.after_tiers)
        for tier in outline.tiers:
            parent = tier.attributes["TIER_ID"]
            names.append(outline.unused("TIER_ID", _tier_names(parent)))
            attributes = {key: tier.attributes[key] for key in _INHERITED if key in tier.attributes}
            attributes.update(ANNOTATOR=annotator, LINGUISTIC_TYPE_REF=CUTS_TYPE, PARENT_REF=parent, TIER_ID=names[-1])
            add([f"<TIER {_attributes(attributes)}>"])
            filled = {id_: value for id_, value in tier.values.items() if value.strip() not in ("", "%ignore%")}
            for parent_id, value in zip(filled, mark(filled.values()), strict=True):
                add(_annotation_lines(outline.unused("ANNOTATION_ID", candidate_ids), parent_id, value))
            add(["</TIER>"])
        if ("LINGUISTIC_TYPE_ID", CUTS_TYPE) not in outline.names:
            kind = {"CONSTRAINTS": _ASSOCIATION, "LINGUISTIC_TYPE_ID": CUTS_TYPE, "TIME_ALIGNABLE": "false"}
            add([f"<LINGUISTIC_TYPE {_attributes(kind)}/>"])
        copy(stream, outline.at_constraints - outline.after_tiers)
        if ("STEREOTYPE", _ASSOCIATION) not in outline.names:
            add([f'<CONSTRAINT DESCRIPTION="One annotation for one of the parent tier" STEREOTYPE="{_ASSOCIATION}"/>'])
        shutil.copyfileobj(stream, out)
    return names


def _tier_names(parent: str) -> Iterator[str]:
    """`tx@Ana` gives `tx-cuts@Ana`, then `tx-cuts-2@Ana`. ELAN's convention keeps the speaker at the end."""
    role, at, speaker = parent.partition("@")
    yield f"{role}-cuts{at}{speaker}"
    yield from (f"{role}-cuts-{number}{at}{speaker}" for number in count(2))


def _attributes(attributes: Mapping[str, str]) -> str:
    return " ".join(f"{key}={quoteattr(value)}" for key, value in sorted(attributes.items()))


def _annotation_lines(id_: str, parent_id: str, value: str) -> list[str]:
    return [
        f"{_INDENT}<ANNOTATION>",
        f'{_INDENT * 2}<REF_ANNOTATION ANNOTATION_ID="{id_}" ANNOTATION_REF={quoteattr(parent_id)}>',
        f"{_INDENT * 3}<ANNOTATION_VALUE>{_content(value)}</ANNOTATION_VALUE>",
        f"{_INDENT * 2}</REF_ANNOTATION>",
        f"{_INDENT}</ANNOTATION>",
    ]


def _content(text: str) -> str:
    """A parser would read a bare carriage return as a line feed."""
    return escape(text).replace("\r", "&#13;")


def write_flex(texts: Iterable[tuple[Text, Iterable[CutUnit]]], separator: str, out: IO[str]) -> None:
    """An interlinear text for each text, and a paragraph of one phrase for each unit that is not empty."""
    out.write('<?xml version="1.0" encoding="utf-8"?>\n<document version="2">\n')
    for text, units in texts:
        tag = _writing_system(text)
        language = quoteattr(tag)
        title = _NOT_IN_XML.sub("", text.file)
        out.write(f"<interlinear-text>\n{_item('title', quoteattr(_NOTES_LANGUAGE), title)}\n<paragraphs>\n")
        for number, unit in enumerate(units, 1):
            if control := _NOT_IN_XML.search(unit.text):
                raise CorpusError(
                    f"Unit {number:,} of {text.file} has the control character U+{ord(control[0]):04X}, "
                    "which a FLEx text cannot hold. Remove it."
                )
            if unit.text.strip():
                out.writelines(_phrase(unit, number, language, separator))
        out.write(f'</paragraphs>\n<languages>\n<language lang={language} vernacular="true"/>\n')
        if tag != _NOTES_LANGUAGE:
            out.write(f'<language lang="{_NOTES_LANGUAGE}"/>\n')
        out.write("</languages>\n</interlinear-text>\n")
    out.write("</document>\n")


def _writing_system(text: Text) -> str:
    """The file's own tag is kept as it is, such as `qaa-x-kal`, since it is the one that the user's project knows."""
    stated = text.source.language if text.source and text.evidence == "content" else None
    # ELAN states three-letter codes, such as `eng`, where FLEx has two letters.
    if stated and langcodes.tag_is_valid(stated) and "_" not in stated and len(stated) != 3:
        return stated
    if not text.evidence or not langcodes.tag_is_valid(text.language.code):
        return _UNLISTED_LANGUAGE
    language = langcodes.Language.get(text.language.code)
    bare = language.update_dict({"script": None})
    return (bare if bare.maximize().script == language.script else language).to_tag()


def _phrase(unit: CutUnit, number: int, language: str, separator: str) -> Iterator[str]:
    notes_language = quoteattr(_NOTES_LANGUAGE)
    yield f"<paragraph><phrases><phrase>\n{_item('txt', language, unit.text)}\n"
    yield f"{_item('segnum', notes_language, str(number))}\n<words>\n"
    for between, word in unit.in_order():
        for punctuation in between.split():
            yield f"<word>{_item('punct', language, punctuation)}</word>\n"
        if word is None:
            break
        if not any(map(str.isalpha, word.text)):  # FLEx counts numbers as punctuation.
            yield f"<word>{_item('punct', language, word.text)}</word>\n"
            continue
        morphs = "".join(f"<morph>{_item('txt', language, piece)}</morph>" for piece in word.pieces)
        analysis = f'<morphemes analysisStatus="guess">{morphs}</morphemes>'
        yield f"<word>{_item('txt', language, word.text)}{analysis}</word>\n"
    # FLEx's importer makes analyses only of approved morphemes. The note keeps the cuts in sight there.
    note = _item("note", notes_language, unit.marked(separator))
    yield f"</words>\n{note}\n</phrase></phrases></paragraph>\n"


def _item(kind: str, quoted_language: str, text: str) -> str:
    return f'<item type="{kind}" lang={quoted_language}>{_content(text)}</item>'
