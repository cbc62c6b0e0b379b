"""CoNLL-U, the format of Universal Dependencies: one unit a sentence."""

import re
from collections.abc import Iterator
from functools import partial
from operator import getitem
from typing import TYPE_CHECKING, Any, TextIO, cast

from ....errors import CorpusError
from ....text.language_labels import recognise
from ...contents import Contents, SegmentedWord, Source
from ...files import File
from ..fieldwork.interlinear import morphemes_of
from ..opening import data_lines

if TYPE_CHECKING:
    from conllu import Token, TokenList

_FIELDS = 10
_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?\t")
_TRANSLATION = re.compile(r"#\s*(?P<key>text(?:_|\[)(?P<language>[a-z]{2,3})\]?)\s*=")


def is_treebank(opening: str) -> bool:
    """An ordinary numbered table of ten columns does not fill its empty fields with `_`."""
    lines = [line for line in data_lines(opening) if not line.startswith("#")]
    return bool(lines) and all(map(_is_word_line, lines)) and "\t_" in opening


def read(file: File) -> Contents:
    translations = {}
    has_gold = False
    words = 0
    withheld_words = 0
    for number, line in enumerate(file.lines(), 1):
        translation = _TRANSLATION.match(line)
        if translation:
            translations[translation["key"]] = translation["language"]
        elif _is_word_line(line):
            words += 1
            if line.partition("\t")[2].startswith("_\t"):
                withheld_words += 1
            has_gold = has_gold or "MSeg=" in line or "-" in line.partition("\t")[0]
        elif line.strip() and not line.startswith("#"):
            raise CorpusError(f"Line {number} of {file.name} is not CoNLL-U, which has ten fields with tabs between.")
    if withheld_words > words / 2:
        raise CorpusError(f"{file.name} has “_” in place of its words, as treebanks do whose text is licensed apart.")
    gold = partial(_segmented_words, file) if has_gold else None
    sources = [Source("text", partial(_texts, file), kind="field", gold=gold)]
    for key, language in translations.items():
        if recognise(language):
            sources.append(Source(key, partial(_comments, file, key), language, kind="field", is_translation=True))
    return Contents(sources, file.encoding, aligned=True)


def _is_word_line(line: str) -> bool:
    return bool(_WORD_LINE.match(line)) and line.rstrip().count("\t") == _FIELDS - 1


def _sentences(file: File) -> Iterator["TokenList"]:
    import conllu
    from conllu.exceptions import ParseException

    # Parsing these is most of the work. The library would also cut MISC's values at a clitic's `=`.
    unparsed: dict[str, Any] = dict.fromkeys(("xpos", "feats", "head", "deps", "misc"), getitem)
    lines = cast(TextIO, file.lines())  # It only iterates over them.
    try:
        for sentence in conllu.parse_sentences(lines):
            yield conllu.parse_token_and_metadata(sentence, field_parsers=unparsed)
    except ParseException as error:
        raise CorpusError(f"{file.name} is not valid CoNLL-U: {error}") from None


def _comments(file: File, key: str) -> Iterator[str]:
    return (sentence.metadata.get(key) or "" for sentence in _sentences(file))


def _texts(file: File) -> Iterator[str]:
    return (sentence.metadata.get("text") or _spelt_out(sentence) for sentence in _sentences(file))


def _spelt_out(sentence: "TokenList") -> str:
    text = ""
    for token, _ in _written_tokens(sentence):
        text += token["form"]
        if _misc(token, "SpaceAfter") != "No":
            text += " "
    return text.strip()


def _segmented_words(file: File) -> Iterator[SegmentedWord]:
    """From `MSeg=un-break-able`, and from tokens of several words. A treebank does not say that the rest are whole."""
    for sentence in _sentences(file):
        for token, words in _written_tokens(sentence):
            parts = morphemes_of(_misc(token, "MSeg"))
            if not parts:
                for word in words:
                    parts += morphemes_of(_misc(word, "MSeg")) or (word["form"],)
            if parts and any(map(str.isalpha, token["form"])):
                yield SegmentedWord(token["form"], parts)


def _written_tokens(sentence: "TokenList") -> list[tuple["Token", list["Token"]]]:
    """Each token as it is written, with the words in it if it has several: `22-24 ñooy` has ñu, a and di."""
    tokens: list[tuple[Token, list[Token]]] = []
    last_word_inside = 0
    for token in sentence:
        number = token["id"]
        if isinstance(number, tuple):
            _, separator, last = number
            if separator == "-":  # With a dot, it is a word that is understood but not written.
                tokens.append((token, []))
                last_word_inside = last
        elif tokens and number <= last_word_inside:
            tokens[-1][1].append(token)
        else:
            tokens.append((token, []))
    return tokens


def _misc(token: "Token", key: str) -> str:
    for attribute in token["misc"].split("|"):
        name, _, value = attribute.partition("=")
        if name == key:
            return str(value)
    return ""
