"""Annotated words: CoNLL-U treebanks, UniMorph paradigms, MorphScore tables, and words with tags.

- CoNLL-U, the format of Universal Dependencies, gives one unit for each sentence.
- UniMorph has a lemma, a form and its features on each line, and in some files the form's morphemes.
- MorphScore (Arnett and Bergen) has a word on each row, with its parts in columns of their own.
- Taggers' data has a word and its tags on each line, or `word/TAG` in a row, and gives one unit for each sentence.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice
from operator import getitem
from typing import TYPE_CHECKING, Any, TextIO, cast

from ...errors import CorpusError
from ...text.languages import recognise
from ..files import Contents, File, SegmentedWord, Source, data_lines, opening_of
from .headers import SAMPLE_ROWS, Rows, unit_of
from .interlinear import morphemes_of

if TYPE_CHECKING:
    from conllu import Token, TokenList

_FIELDS = 10
_WORD_LINE = re.compile(r"\d+(?:[-.]\d+)?\t")
_TRANSLATION = re.compile(r"#\s*(?P<key>text(?:_|\[)(?P<language>[a-z]{2,3})\]?)\s*=")

_LEMMA = 0
_FORM = 1
_FEATURES = 2
_MORPHEMES = 3
# A part of speech of UniMorph's schema, beside another feature: `V;PST`, `N|PL`, or `V:N` for a derivation.
_UNIMORPH_PART_OF_SPEECH = r"(?:N|PROPN|ADJ|PRO|CLF|ART|DET|V|ADV|AUX|V\.[A-Z]+|ADP|COMP|CONJ|NUM|PART|INTJ)"
_BUNDLE = re.compile(rf"\b{_UNIMORPH_PART_OF_SPEECH}[;|:][A-Z0-9]|[A-Z0-9][;|]{_UNIMORPH_PART_OF_SPEECH}\b")
# Every bundle has this, and it is much quicker to seek.
_JOINED_FEATURES = re.compile(r"[;|:](?:[A-Z]|(?<=[A-Z].)[0-9])")
_BOUNDARY_MARK = re.compile(r"[|+]|@@")
_UNSEGMENTED = "-"

# The word's column, then those of its parts, in MorphScore's first version and in its second.
_MORPH_SCORE_LAYOUTS = (("full_word", "pt1", "rest"), ("wordform", "preceding_part", "stem", "following_part"))
_HEADER_LINES = 10

# Named entities as MasakhaNER and CoNLL-2003 tag them, and the parts of speech of Universal Dependencies.
_ENTITY_TAG = re.compile(r"O|[BIESLU]-[A-Za-z][\w.-]*")
_UNIVERSAL_TAG = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X")
_ANY_TAG = re.compile(r"[A-Z][A-Z0-9$_+:.-]*|[^\w\s]{1,2}|-[LR]RB-")
_TAGGED_WORD = re.compile(rf"(?P<word>\S+)[/_](?:{_ANY_TAG.pattern})")
_NEW_DOCUMENT = "-DOCSTART-"
_MOST_FIELDS = 5
_LEAST_WORDS = 3


def is_treebank(opening: str) -> bool:
    """An ordinary numbered table of ten columns does not fill its empty fields with `_`."""
    lines = [line for line in data_lines(opening) if not line.startswith("#")]
    return bool(lines) and all(map(_is_word_line, lines)) and "\t_" in opening


def read_treebank(file: File) -> Contents:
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
    gold = partial(_treebank_gold, file) if has_gold else None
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


def _treebank_gold(file: File) -> Iterator[SegmentedWord]:
    """The words that `MSeg=un-break-able` divides, and tokens of several words. A treebank does not say that the rest
    are whole.
    """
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


def is_unimorph(opening: str) -> bool:
    return _delimiter(opening) is not None


def read_unimorph(file: File) -> Contents:
    opening = opening_of(file)
    delimiter = _delimiter(opening) or "\t"
    rows = partial(_rows, file, delimiter)
    has_morphemes = any(map(_parts, islice(rows(), SAMPLE_ROWS)))
    gold = partial(_unimorph_gold, rows) if has_morphemes else None
    forms = Source("forms", partial(_column, rows, _FORM), gold=gold)
    lemmas = Source("lemmas", partial(_column, rows, _LEMMA), left_out="each form's lemma")
    notes = []
    for line in data_lines(opening)[:1]:
        if not _has_features(_cells(line, delimiter)):
            title = " ".join(line.split())[:40]
            notes.append(f"Left out of {file.name}: what stands above the first row with features, from “{title}”.")
    return Contents([forms, lemmas], file.encoding, aligned=True, notes=notes)


def _delimiter(opening: str) -> str | None:
    """A tab, unless a spreadsheet has saved the file again. None if it is not UniMorph."""
    if not _JOINED_FEATURES.search(opening) or not _BUNDLE.search(opening):
        return None
    lines = data_lines(opening)
    for delimiter in "\t,;":
        entries = [line for line in lines if _is_entry(_cells(line, delimiter))]
        if len(entries) > len(lines) / 2:
            return delimiter
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    (cells,) = csv.reader([line], delimiter=delimiter)
    if delimiter == "\t" and "\t" in "".join(cells):  # A quotation mark that is part of a word swallowed a tab.
        cells = line.split("\t")
    return [cell.strip() for cell in cells]


def _is_entry(row: list[str]) -> bool:
    """A list of gold may have features too, but its second column has marks."""
    if len(row) <= _FEATURES or _BOUNDARY_MARK.search(row[_FORM]):
        return False
    return " " not in row[_FEATURES] and bool(_BUNDLE.search(row[_FEATURES]))


def _has_features(row: list[str]) -> bool:
    return len(row) > _FEATURES and row[_FEATURES][:1].isupper() and not row[_FEATURES][1:2].islower()


def _rows(file: File, delimiter: str) -> Iterator[list[str]]:
    """UniMorph's rows, without any title or header above them, which has no features."""
    has_begun = False
    for number, line in enumerate(file.lines(), 1):
        row = _cells(line, delimiter)
        has_begun = has_begun or _has_features(row)
        if not has_begun or not any(row) or not data_lines(line):
            continue
        if len(row) <= _FEATURES:
            raise CorpusError(f"Line {number} of {file.name} lacks UniMorph's lemma, form or features.")
        yield row


def _column(rows: Rows, column: int) -> Iterator[str]:
    return (unit_of(row[column]) for row in rows())


def _unimorph_gold(rows: Rows) -> Iterator[SegmentedWord]:
    return (SegmentedWord(row[_FORM], _parts(row)) for row in rows())


def _parts(row: list[str]) -> tuple[str, ...]:
    """A form's morphemes, from `walk|ed` or from a derivation's affix: `-ment`, `un-`."""
    morphemes = "".join(row[_MORPHEMES : _MORPHEMES + 1])
    if morphemes in ("", _UNSEGMENTED):
        return ()
    if morphemes.startswith("-"):
        return row[_LEMMA], morphemes
    if morphemes.endswith("-"):
        return morphemes, row[_LEMMA]
    return tuple(morphemes.split("|"))


def is_morph_score(opening: str) -> bool:
    return any(map(_morph_score_layout, opening.split("\n")[:_HEADER_LINES]))


def read_morph_score(file: File) -> Contents:
    lines = dropwhile(lambda line: not _morph_score_layout(line), file.lines())
    header = next(lines)
    word_column, *part_columns = _morph_score_layout(header)
    delimiter = max(",;\t|", key=header.count)
    (names,) = csv.reader([header], delimiter=delimiter)
    words = []
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        cells = dict(zip(map(_column_name, names), map(str.strip, row), strict=False))
        if cells.get(word_column):
            parts = filter(None, map(cells.get, part_columns))
            words.append(SegmentedWord(cells[word_column], tuple(parts)))
    units = partial(iter, [word.word for word in words])
    return Contents([Source(word_column, units, gold=partial(iter, words))], file.encoding, aligned=True)


def _morph_score_layout(line: str) -> tuple[str, ...]:
    """The columns of the word and its parts, or nothing if the line is not MorphScore's header."""
    names = set(map(_column_name, re.split(r"[,;\t|]", line)))
    for layout in _MORPH_SCORE_LAYOUTS:
        if names.issuperset(layout):
            return layout
    return ()


def _column_name(cell: str) -> str:
    return cell.strip('" \n').lower().replace(" ", "_")


def is_tagged(opening: str) -> bool:
    return _has_a_word_a_line(opening) or _has_a_sentence_a_line(opening)


def read_tagged_words(file: File) -> Contents:
    sentences = _sentences_in_rows if _has_a_sentence_a_line(opening_of(file)) else _sentences_in_columns
    note = f"{file.name} has words with tags. The tags were left out, and a sentence's words joined by spaces."
    return Contents([Source(None, partial(sentences, file))], file.encoding, notes=[note])


def _has_a_word_a_line(opening: str) -> bool:
    lines = data_lines(opening)
    if len(lines) < _LEAST_WORDS or not all(2 <= len(_fields(line)) <= _MOST_FIELDS for line in lines):
        return False
    rows = list(map(_fields, lines))
    column = _word_column(opening)
    if sum(" " in row[column] for row in rows) > len(rows) / 2:  # Sentences with labels.
        return False
    tags = [row[-1] for row in rows]
    widths = set(map(len, rows))
    has_sentences = "\n\n" in opening.strip()
    if all(map(_ENTITY_TAG.fullmatch, tags)):
        return True
    if all(map(_UNIVERSAL_TAG.fullmatch, tags)):
        return has_sentences or widths == {2}  # Else it is a dictionary, whose other columns matter.
    return len(widths) == 1 and has_sentences and _is_tag_set(tags) and not opening.isupper()


def _is_tag_set(tags: Sequence[str]) -> bool:
    """Whether the tags could be of a scheme that we do not know: in capitals, and used again and again."""
    in_capitals = sum(map(str.isupper, tags))
    return all(map(_ANY_TAG.fullmatch, tags)) and in_capitals > len(tags) / 2 and len(set(tags)) < len(tags)


def _has_a_sentence_a_line(opening: str) -> bool:
    words = opening.split()[:-1]  # The last may be cut short.
    return len(words) >= _LEAST_WORDS and all(map(_TAGGED_WORD.fullmatch, words)) and not opening.isupper()


def _fields(line: str) -> list[str]:
    if "\t" in line:
        return [field.strip() for field in line.strip().split("\t")]
    return line.split()


def _word_column(opening: str) -> int:
    """The position of the words: the first column, unless that numbers them."""
    is_numbered = all(_fields(line)[0].isdecimal() for line in data_lines(opening))
    return int(is_numbered)


def _sentences_in_columns(file: File) -> Iterator[str]:
    column = _word_column(opening_of(file))
    words = []
    for line in file.lines():
        if data_lines(line) and not line.startswith(_NEW_DOCUMENT):
            words += _fields(line)[column : column + 1]
        elif words and not line.strip():
            yield " ".join(words)
            words = []
    if words:
        yield " ".join(words)


def _sentences_in_rows(file: File) -> Iterator[str]:
    return (" ".join(map(_without_tag, line.split())) for line in file.lines())


def _without_tag(word: str) -> str:
    tagged = _TAGGED_WORD.fullmatch(word)
    return tagged["word"] if tagged else word
