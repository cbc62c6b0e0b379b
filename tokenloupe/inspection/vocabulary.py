"""A vocabulary as text: searching it, its make-up by script, and its overlap with another."""

import heapq
import unicodedata
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import itemgetter

from fontTools.unicodedata import script

from ..text.scripts import script_name
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.reachability import unreachable_ids

SPECIAL = "special or added"
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")  # ISO 15924: common, inherited and unknown.


@dataclass(frozen=True)
class Entry:
    id: int
    raw: str
    data: bytes
    """With a space first if the token starts a word, so that all families of tokenizer compare."""
    kind: str
    """The script of its letters, or what it is made of if it has none."""


@dataclass(frozen=True)
class Found:
    total: int
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Overlap:
    shared: int
    only_first: int
    only_second: int


def search(tokenizer: Tokenizer, query: str, most: int) -> Found:
    """Tokens that contain `query` in any case, an exact match first. A number also finds that id."""
    query = query.rstrip() or query  # A phone's keyboard adds a space. One in front marks the start of a word.
    wanted = _fold(query.replace("␣", " "))
    found = []
    for entry in _entries(tokenizer):
        text = _fold(entry.data.decode(errors="ignore"))
        if wanted in text or query == entry.raw or query.strip() == str(entry.id):
            found.append(entry)
    if query:
        found.sort(key=lambda entry: _closeness(entry, query), reverse=True)
    return Found(len(found), tuple(found[:most]))


def _closeness(entry: Entry, query: str) -> tuple[bool, bool]:
    same_id = str(entry.id) == query.strip()
    same_text = entry.data.strip() == query.strip().encode(errors="replace")
    return same_id, same_text


def unreachable(tokenizer: Tokenizer, most: int) -> Found:
    """Tokens that no text can produce."""
    ids = set(unreachable_ids(engine_of(tokenizer)))
    found = [entry for entry in _entries(tokenizer) if entry.id in ids]
    return Found(len(found), tuple(found[:most]))


def longest(tokenizer: Tokenizer, most: int, among: Container[int] | None = None) -> list[Entry]:
    """The longest in characters, of those with a letter or a digit: a run of spaces or dashes tells of no corpus."""
    special_ids = engine_of(tokenizer).special_ids
    lengths = {}
    for entry in _entries(tokenizer):
        text = entry.data.decode(errors="ignore").strip()
        if entry.id not in special_ids and (among is None or entry.id in among) and any(map(str.isalnum, text)):
            lengths[entry] = len(text)
    return heapq.nlargest(most, lengths, key=lengths.__getitem__)


def make_up(tokenizer: Tokenizer) -> dict[str, int]:
    """How many tokens there are of each script or kind, the commonest first."""
    counts = Counter(entry.kind for entry in _entries(tokenizer))
    return dict(counts.most_common())


def overlap(first: Tokenizer, second: Tokenizer) -> Overlap:
    """By the text that tokens stand for, leaving out special ones."""
    in_first = _ordinary_tokens(first)
    in_second = _ordinary_tokens(second)
    shared = len(in_first & in_second)
    return Overlap(shared, only_first=len(in_first) - shared, only_second=len(in_second) - shared)


def _ordinary_tokens(tokenizer: Tokenizer) -> set[bytes]:
    return {entry.data for entry in _entries(tokenizer) if entry.kind != SPECIAL}


@lru_cache(maxsize=2)
def _entries(tokenizer: Tokenizer) -> list[Entry]:
    """The whole vocabulary, in the order of its ids."""
    engine = engine_of(tokenizer)
    spelling = engine.spelling
    entries = []
    for raw, id_ in sorted(engine.backend.get_vocab().items(), key=itemgetter(1)):
        if id_ in engine.added:
            entries.append(Entry(id_, raw, raw.encode(), SPECIAL))
            continue
        data = spelling.to_bytes(raw)
        if spelling.prefix and not raw.startswith(spelling.prefix):  # In WordPiece, a token without ## starts a word.
            data = b" " + data
        entries.append(Entry(id_, raw, data, _kind(data)))
    return entries


def _kind(data: bytes) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return "part of a character"
    scripts = set(filter(None, map(_script, text)))
    if len(scripts) == 1:
        return scripts.pop()
    if scripts:
        return "several scripts"
    if text.isspace():
        return "whitespace"
    if any(map(str.isdigit, text)):
        return "digits"
    return "punctuation and symbols"


@cache
def _script(character: str) -> str | None:
    code = script(character)
    if code in _NO_SCRIPT:
        return None
    return script_name(code)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
