"""What FieldWorks (FLEx) exports: interlinear texts, and dictionaries in LIFT, which WeSay writes too.

An interlinear text, as FlexInterlinear.xsd lays it out, gives one unit for each phrase, and LIFT one for each entry.
`flex_document` writes an interlinear text, so that a fixed copy keeps its morphemes and translations.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..files import Contents, File, SegmentedWord, Source
from .interlinear import add_to_field, units_by_field
from .markup import ENCODING, Element, elements, root_name, text_of

_TEXT = "text"
_TRANSLATION = "translation"
_MORPHEMES = "morphemes"
_GUESSES = "guessed morphemes"
_APPROVED = "humanApproved"
# By the `type` of a phrase's item.
_PHRASE_TIERS = {"gls": _TRANSLATION, "lit": "literal translation", "note": "notes"}
_LEFT_OUT = {
    "literal translation": "word-for-word text",
    "notes": "comments",
    "transcription": "the text in another writing system",
    _MORPHEMES: "gold for the morpheme score",
    _GUESSES: "analyses that FLEx guessed and nobody approved",
}
_OPENING_CATEGORIES = ("Ps", "Pi")
# By opening mark. The mark that opens a quotation in English closes one in German or Czech: „so“.
_CLOSING_MARKS = {'"': '"', "„": "“”", "‚": "‘’", "“": "”", "‘": "’", "«": "»", "‹": "›"}
_SENTENCES_SEARCHED = 50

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


class _Tier(NamedTuple):
    name: str
    language: str


def is_flex_text(opening: str) -> bool:
    return root_name(opening) == "document" and "<interlinear-text" in opening


def read_flex_text(file: File) -> Contents:
    phrases = []
    gold: dict[str, list[SegmentedWord]] = {_MORPHEMES: [], _GUESSES: []}
    for paragraph in elements(file, ["phrases"]):
        # In the "Verifiable generic XML" export, a phrase's element is called `word`.
        for phrase in paragraph.iterchildren("phrase", "word"):
            tiers = _tiers_of(phrase)
            for name, word in _segmented_words(phrase):
                add_to_field(tiers, _Tier(name, ""), " ".join(word.parts))
                gold[name].append(word)
            phrases.append(tiers)

    units = units_by_field(phrases)
    names = [tier.name for tier in units]
    sources = []
    for tier in sorted(units, key=lambda tier: tier.name != _TEXT):
        source = Source(
            name=tier.name if names.count(tier.name) == 1 else f"{tier.name} {tier.language}",
            units=units[tier],
            language=tier.language or None,
            kind="tier",
            left_out=_LEFT_OUT.get(tier.name),
            gold=partial(iter, gold[tier.name]) if tier.name in gold else None,
            is_translation=tier.name == _TRANSLATION,
            is_guess=tier.name == _GUESSES,
        )
        sources.append(source)
    return Contents(sources, ENCODING, aligned=True)


def _tiers_of(phrase: Element) -> dict[_Tier, str]:
    tiers: dict[_Tier, str] = {}
    # Only newer exports give a phrase's own text. The first writing system is the one that it was typed in.
    spellings = _texts_by_language(phrase) or _texts_from_words(phrase)
    for number, (language, text) in enumerate(spellings.items()):
        tiers[_Tier("transcription" if number else _TEXT, language)] = text
    for item in phrase.iterfind("item"):
        if item.get("type") in _PHRASE_TIERS:
            add_to_field(tiers, _Tier(_PHRASE_TIERS[item.get("type")], item.get("lang", "")), _item_text(item))
    return tiers


def _texts_by_language(parent: Element) -> dict[str, str]:
    texts = {}
    for item in parent.iterfind("item[@type='txt']"):
        if text_of(item):
            texts[item.get("lang", "")] = _item_text(item)
    return texts


def _item_text(item: Element) -> str:
    """An item in several styles or writing systems is made of runs, and the space between those is only indentation."""
    runs = item.findall("run")
    if runs:
        return "".join(run.text or "" for run in runs).strip()
    return text_of(item)


def _texts_from_words(phrase: Element) -> dict[str, str]:
    """A phrase's text in each writing system of its first word. A word that lacks one, such as a loan, is taken as it
    is written.
    """
    first_word = phrase.find("words/word/item[@type='txt']/..")
    if first_word is None:
        return {}
    return {language: _sentence(phrase, language) for language in _texts_by_language(first_word)}


def _sentence(phrase: Element, language: str) -> str:
    """FLEx lists words and punctuation but not the spaces between them, so those are put back."""
    sentence = ""
    space = ""
    awaited: list[str] = []  # For each open quotation, the marks that would close it.
    for word in phrase.iterfind("words/word"):
        spellings = _texts_by_language(word)
        written = (
            spellings.get(language) or next(iter(spellings.values()), "") or text_of(word.find("item[@type='punct']"))
        )
        if spellings or written[:1].isdigit():  # FLEx counts numbers as punctuation.
            sentence += space + written
            space = " "
            continue
        for mark in written.replace(" ", ""):
            closes = next((marks for marks in awaited if mark in marks), None)
            if closes:
                awaited.remove(closes)
            elif mark in _CLOSING_MARKS:
                awaited.append(_CLOSING_MARKS[mark])
            if not closes and (mark in '"¿¡' or unicodedata.category(mark) in _OPENING_CATEGORIES):
                sentence += space + mark
                space = ""
            else:
                sentence += mark
                space = " "
    return sentence


def _segmented_words(phrase: Element) -> Iterator[tuple[str, SegmentedWord]]:
    """Each word with the name of its tier. An analysis with no status is approved: FLEx marks only its guesses."""
    for word in phrase.iterfind("words/word"):
        spellings = _texts_by_language(word)
        if not spellings:
            continue
        language, written = next(iter(spellings.items()))
        analyses = word.findall("morphemes")
        if not analyses:
            yield _MORPHEMES, SegmentedWord(written, ())
        for analysis in analyses:
            # A morph may list its writing systems in another order than its word does.
            forms = [_texts_by_language(morph) for morph in analysis.iterfind("morph")]
            morphemes = [form.get(language) or next(iter(form.values()), "") for form in forms]
            name = _MORPHEMES if analysis.get("analysisStatus", _APPROVED) == _APPROVED else _GUESSES
            yield name, SegmentedWord(written, tuple(filter(None, morphemes)))


def flex_document(
    lines: Mapping[str, Sequence[str]], words: Sequence[SegmentedWord], guesses: Sequence[SegmentedWord]
) -> bytes:
    """A file that reads back as these. `lines` are by language: first the text, then its translations.

    Raises ValueError for a character that XML cannot hold.
    """
    from lxml import etree

    def add_item(parent: Element, kind: str, language: str, text: str) -> None:
        etree.SubElement(parent, "item", type=kind, lang=language).text = text

    (language, sentences), *translations = lines.items()
    document = etree.Element("document", version="2")
    paragraphs = etree.SubElement(etree.SubElement(document, "interlinear-text"), "paragraphs")
    word_lists = []
    for number, sentence in enumerate(sentences):
        phrase = etree.SubElement(etree.SubElement(etree.SubElement(paragraphs, "paragraph"), "phrases"), "phrase")
        add_item(phrase, "txt", language, sentence)
        word_lists.append(etree.SubElement(phrase, "words"))
        for other_language, translated in translations:
            add_item(phrase, "gls", other_language, translated[number])
    for status, tier in ((_APPROVED, words), ("guess", guesses)):
        for number, word in _in_their_sentences(tier, sentences):
            element = etree.SubElement(word_lists[number], "word")
            add_item(element, "txt", language, word.word)
            if word.parts:
                morphemes = etree.SubElement(element, "morphemes", analysisStatus=status)
                for part in word.parts:
                    add_item(etree.SubElement(morphemes, "morph"), "txt", language, part)
    return bytes(etree.tostring(document, encoding="utf-8", xml_declaration=True, pretty_print=True))


def _in_their_sentences(
    words: Sequence[SegmentedWord], sentences: Sequence[str]
) -> Iterator[tuple[int, SegmentedWord]]:
    """Each word, with the number of the next sentence that has it. If none nearby does, it joins the word before."""
    filled = [number for number, sentence in enumerate(sentences) if sentence.strip()]
    current = 0
    position = 0
    for word in words:
        for ahead in range(current, min(current + _SENTENCES_SEARCHED, len(filled))):
            found = sentences[filled[ahead]].find(word.word, position if ahead == current else 0)
            if found >= 0:
                current, position = ahead, found + len(word.word)
                break
        yield filled[current], word


def is_lift(opening: str) -> bool:
    return root_name(opening) == "lift"


def read_lift(file: File) -> Contents:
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
