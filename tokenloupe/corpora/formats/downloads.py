"""Public corpora as they are downloaded: the Leipzig Corpora Collection, WikiExtractor's output, Hunspell dictionaries.

Each is lines of text with something around them that is not text: a number, a count, an article's tags, a word's flags.
"""

import csv
import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...errors import CorpusError, TokenloupeError
from ...text.languages import recognise
from ..files import Contents, File, Source, encoding_named, is_legacy, opening_of

# As in `swh_news_2020_10K-sentences.txt` and `deu-at_web_2019_1M-words.txt`.
_LEIPZIG_NAME = re.compile(r"(?P<corpus>(?P<language>[a-z]{3})[_-].*_\d+[KM]\w*)-(?P<table>\w+)\.(?:txt|sql)")
_NUMBERED = re.compile(r"\s*\d+([\t,;])")

_ARTICLE_TAG = re.compile(r'<doc id="[^"]*" (?:\w+="[^"]*" )*title=".*>\s*$|</doc>\s*$')
_ARTICLE_RECORD = re.compile(r'\s*\{(?=.*"url": ?"[^"]*\?curid=\d+").*"text": ?"')
_WIKI_LANGUAGE = re.compile(r"//([a-z-]+)\.wik[a-z]+\.org/")
# Wikipedia's subdomains that are not their language's code.
_SUBDOMAINS = {
    "simple": "en",
    "als": "gsw",
    "bat-smg": "sgs",
    "be-x-old": "be",
    "fiu-vro": "vro",
    "map-bms": "jv",
    "nrm": "nrf",
    "roa-rup": "rup",
    "roa-tara": "nap",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}
# What `--links` and `--html` keep, and what the extractor fails to remove.
_WIKI_MARKUP = re.compile(
    r"</?(?:a|b|i|u|br|h\d|[uod]l|li|d[dt]|su[bp]|ref|span|div|nowiki|templatestyles|\w*include\w*)(?:\s[^<>]*)?/?>"
    r"|__[A-Z]+__|^(?:Section|BULLET)::::-? ?"
)

_WORD_COUNT = re.compile(r"\s*\d+[ \t]*(?:[#\t].*)?\n")
# Flags follow a slash that is not escaped, and morphological fields a tab or a name such as `po:`.
_AFTER_THE_WORD = re.compile(r"(?<=[^\\])/|\t|\s[a-z]{2}:|\s#")
_AFFIX_ENCODING = re.compile(rb"(?m)^SET[ \t]+(?:microsoft-)?([\w-]+)")
_AFFIX_RULE = re.compile(r"(?m)^(?:SET [\w-]+\s*$|[PS]FX\s+\S+\s+[YN]\s+\d)")


def is_leipzig(file: File) -> bool:
    name = _LEIPZIG_NAME.fullmatch(file.name)
    return bool(name and name["table"] in ("sentences", "words") and _NUMBERED.match(opening_of(file)))


def read_leipzig(file: File) -> Contents:
    language = file.name[:3] if recognise(file.name[:3]) else None
    return Contents([Source(None, partial(_leipzig_units, file), language)], file.encoding)


def _leipzig_units(file: File) -> Iterator[str]:
    """A sentence follows its number. A word does too, and is followed by its count."""
    has_counts = file.stem.endswith("-words")
    for line in file.lines():
        number = _NUMBERED.match(line)
        text = line[number.end() if number else 0 :].rstrip("\n")
        if number and number[1] != "\t":  # A spreadsheet has saved it again.
            text = "\t".join(next(csv.reader([text], delimiter=number[1]), [])).rstrip("\t")
        yield text.partition("\t")[0] if has_counts else text


def companions(files: Sequence[File]) -> list[File]:
    """The word counts, sources and indexes beside Leipzig's sentences, and the affix rules beside a dictionary."""
    names = {file.name for file in files}
    found = []
    for file in files:
        leipzig = _LEIPZIG_NAME.fullmatch(file.name)
        is_index = leipzig and leipzig["table"] != "sentences" and f"{leipzig['corpus']}-sentences.txt" in names
        if is_index or (file.suffix == ".aff" and f"{file.stem}.dic" in names):
            found.append(file)
    return found


def is_wiki_extract(opening: str) -> bool:
    first_line = opening.lstrip().partition("\n")[0]
    return bool(_ARTICLE_TAG.match(first_line) or _ARTICLE_RECORD.match(first_line))


def read_wiki_extract(file: File) -> Contents:
    first_line = file.first_filled_line()
    host = _WIKI_LANGUAGE.search(first_line.partition('"text"')[0])
    language = _SUBDOMAINS.get(host[1], host[1].partition("-")[0]) if host else ""
    units = partial(_wiki_paragraphs, file, bool(_ARTICLE_RECORD.match(first_line)))
    return Contents([Source(None, units, language if recognise(language) else None)], file.encoding)


def _wiki_paragraphs(file: File, is_json: bool) -> Iterator[str]:
    for line in _lines_of_records(file) if is_json else file.lines():
        if not _ARTICLE_TAG.match(line.lstrip()):
            yield _WIKI_MARKUP.sub("", _unescaped(line)).strip()


def _unescaped(line: str) -> str:
    """Only whole entities: `html.unescape` alone would also change `R&notes`."""
    return re.sub(r"&(?:amp;)?(#?\w+;)", lambda entity: html.unescape(f"&{entity[1]}"), line)


def _lines_of_records(file: File) -> Iterator[str]:
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        try:
            article = json.loads(line)
            title, lines = article["title"], article["text"].split("\n")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise CorpusError(f"Line {number} of {file.name} is not an article as WikiExtractor writes it.") from None
        yield from lines if lines[0] == title else [str(title), *lines]  # Older versions repeat the title.


def is_hunspell(file: File) -> bool:
    return file.suffix == ".dic" and bool(_WORD_COUNT.match(opening_of(_in_stated_encoding(file))))


def is_affix_file(file: File) -> bool:
    return file.suffix == ".aff" and bool(_AFFIX_RULE.search(file.head.decode(errors="replace")))


def read_hunspell(file: File) -> Contents:
    file = _in_stated_encoding(file)
    return Contents([Source(None, partial(_hunspell_words, file))], file.encoding)


def _in_stated_encoding(file: File) -> File:
    """The `.aff` file names the encoding of both, though an editor that saves one as Unicode leaves that as it was."""
    affixes = file.beside(f"{file.stem}.aff")
    if file.chosen_encoding or not affixes or not is_legacy(file.encoding):
        return file
    with affixes.open() as stream:
        stated = _AFFIX_ENCODING.search(stream.read(1 << 16))
    try:
        return replace(file, chosen_encoding=encoding_named(stated[1].decode())) if stated else file
    except TokenloupeError:  # Python lacks ISCII.
        return file


def _hunspell_words(file: File) -> Iterator[str]:
    lines = filter(str.strip, file.lines())
    next(lines)  # The number of words.
    for line in lines:
        if not line.startswith(("\t", "#", "/")):  # Dictionaries keep their licences in such lines.
            yield _AFTER_THE_WORD.split(line.strip(), maxsplit=1)[0].replace("\\/", "/").strip()
