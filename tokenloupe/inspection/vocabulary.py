"""A vocabulary as text: searching it, its make-up by script, its overlap with another, and ids turned back into text.

Each family spells its tokens in its own way (`Ġworld`, `▁world`, `##ing`). Here all are bytes, with a space first where
they start a word, so that a search or an overlap means the same for every tokenizer.
"""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from operator import itemgetter

from fontTools.unicodedata import script

from ..errors import OptionError
from ..output.blocks import Block, Cell, Drawing, Finding, Note, Table, Text, percent
from ..splitting.views import text_html
from ..text.characters import printable, readable
from ..text.scripts import script_name
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.reachability import unreachable_ids

_SPECIAL = "special or added"
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")  # ISO 15924: common, inherited and unknown.
_HOW_FOUND = (
    "Each token's own text is cut. If that does not give the token, no text will (Purason et al., arXiv 2512.03989)."
)


@dataclass(frozen=True)
class Entry:
    id: int
    raw: str
    data: bytes
    """The bytes that it stands for, with a space first if it starts a word."""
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
    bare = query.strip()
    found = [
        entry
        for entry in _entries(tokenizer)
        if wanted in _fold(entry.data.decode(errors="ignore")) or query == entry.raw or bare == str(entry.id)
    ]
    if query:
        exact = bare.encode(errors="replace")
        found.sort(key=lambda entry: (str(entry.id) == bare, entry.data.strip() == exact), reverse=True)
    return Found(len(found), tuple(found[:most]))


def unreachable(tokenizer: Tokenizer, most: int) -> Found:
    """Tokens that no text can produce."""
    ids = set(unreachable_ids(engine_of(tokenizer)))
    found = [entry for entry in _entries(tokenizer) if entry.id in ids]
    return Found(len(found), tuple(found[:most]))


def longest(tokenizer: Tokenizer, most: int, among: Container[int] | None = None) -> list[Entry]:
    """The longest tokens that have a letter or a digit. A run of spaces or dashes reveals nothing of a corpus."""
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
    """Count the ordinary tokens that stand for the same text in both."""
    in_first = {entry.data for entry in _entries(first) if entry.kind != _SPECIAL}
    in_second = {entry.data for entry in _entries(second) if entry.kind != _SPECIAL}
    shared = len(in_first & in_second)
    return Overlap(shared, only_first=len(in_first) - shared, only_second=len(in_second) - shared)


def parse_ids(text: str) -> list[int]:
    """Read ids as people paste them: `1 2`, `1, 2`, `[1, 2]` and `tensor([[1, 2]])` are the same."""
    numbers = re.sub(r"^\s*(tensor|array)", "", text)
    ids = []
    for word in re.findall(r"[^\s,;\[\]()]+", numbers):
        if not re.fullmatch(r"-?[0-9]{1,18}", word):
            raise OptionError(f"“{word[:40]}” is not an id. Give whole numbers, with spaces or commas between.")
        ids.append(int(word))
    return ids


@lru_cache(maxsize=2)
def _entries(tokenizer: Tokenizer) -> list[Entry]:
    """The whole vocabulary, in the order of its ids."""
    engine = engine_of(tokenizer)
    spelling = engine.spelling
    entries = []
    for raw, id_ in sorted(engine.backend.get_vocab().items(), key=itemgetter(1)):
        if id_ in engine.added:
            entries.append(Entry(id_, raw, raw.encode(), _SPECIAL))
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


"""What is inside a tokenizer, as tables and HTML."""


def search_blocks(found: Found) -> list[Block]:
    rows = [[str(entry.id), readable(entry.data), entry.kind, printable(entry.raw)] for entry in found.entries]
    note = f"Showing {len(rows):,} of {found.total:,} tokens. ␣ is a space, so it marks the start of a word."
    return [Table(["Id", "Text", "Script or kind", "As stored"], rows, [note])]


def unreachable_blocks(found: Found, tokenizer: Tokenizer) -> list[Block]:
    if not found.total:
        return [Finding(f"{tokenizer.label} has no token that was found impossible to produce.", _HOW_FOUND)]
    finding = (
        f"{tokenizer.label} can never produce {found.total:,} of its tokens, so a model's rows for them are wasted."
    )
    return [Finding(finding, _HOW_FOUND), *search_blocks(found)]


def found_json(found: Found) -> dict[str, object]:
    tokens = [
        {"id": entry.id, "text": readable(entry.data), "raw": entry.raw, "kind": entry.kind} for entry in found.entries
    ]
    return {"total": found.total, "tokens": tokens}


def make_up_blocks(counts: Mapping[str, int]) -> list[Block]:
    total = sum(counts.values())
    rows: list[list[Cell]] = [[kind, count, percent(count / total)] for kind, count in counts.items()]
    return [Table(["Script or kind", "Tokens", "Share"], rows, title="Make-up by script")]


def make_up_json(counts: Mapping[str, int]) -> dict[str, object]:
    return {"scripts": counts}


def overlap_blocks(overlap: Overlap, first: Tokenizer, second: Tokenizer) -> list[Block]:
    shared = overlap.shared
    of_first = f"{percent(shared / max(shared + overlap.only_first, 1))} of {first.label}"
    of_second = f"{percent(shared / max(shared + overlap.only_second, 1))} of {second.label}"
    return [Finding(f"{shared:,} tokens stand for the same text in both: {of_first}, and {of_second}.")]


def overlap_json(overlap: Overlap) -> dict[str, object]:
    return asdict(overlap)


def decoded_blocks(text: str) -> list[Block]:
    """The text of some ids, with its spaces and invisible characters made visible."""
    if not text:
        return []
    card = Drawing(
        lambda: f'<section class="tl-card"><div class="tl-text">{text_html(text)}</div></section>', [Text(text)]
    )
    return [card, Note("� stands for bytes that make no whole character.")] if "\ufffd" in text else [card]


def decoded_json(spec: str, ids: list[int], text: str) -> dict[str, object]:
    return {"tokenizer": spec, "ids": ids, "text": text}
