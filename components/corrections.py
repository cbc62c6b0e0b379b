"""A corpus's corrections, and the edits that make and undo them.

An edit says what one click did, and not what the word then looked like, so two pages can work on one word. It has an
id, so a page that is unsure whether it arrived can send it again.
"""

import threading
import unicodedata
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import BaseModel, Field

from tokenloupe.limits import check_count
from tokenloupe.linguistics.gold import GoldWord
from tokenloupe.text.characters import gaps_of

MOST_CORRECTIONS = 20_000
LONGEST_WORD = 200
_UNDO_STEPS = 200
_IDS_REMEMBERED = 2000

_Change = Mapping[str, GoldWord | None]
"""Entries by their word in NFC. None stands for no correction."""


class Edit(BaseModel):
    id: str = Field(max_length=100)
    action: Literal["cut", "join", "right", "remove", "remove all", "copy", "undo"]
    word: str = Field(default="", max_length=LONGEST_WORD)
    cuts: frozenset[int] = frozenset()
    """The cuts that the page showed. They count only if the word has no correction yet."""
    gap: int = 0
    """Where to cut or join, in code points."""
    source: str = ""
    """The corpus whose corrections are to be copied."""


class Corrections:
    def __init__(self, words: Iterable[GoldWord] = ()) -> None:
        self.version = 0
        """Rises at each change."""
        self._entries = {_key(entry.word): entry for entry in words}
        self._undoing: deque[_Change] = deque(maxlen=_UNDO_STEPS)
        self._seen_ids: deque[str] = deque(maxlen=_IDS_REMEMBERED)
        self._lock = threading.RLock()

    @property
    def words(self) -> tuple[GoldWord, ...]:
        """In the order in which they were first corrected."""
        with self._lock:
            return tuple(self._entries.values())

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    def of(self, word: str) -> GoldWord | None:
        """Cuts count code points, so they say nothing of the same word with its accents encoded otherwise."""
        entry = self._entries.get(_key(word))
        return entry if entry and entry.word == word else None

    def add(self, words: Iterable[GoldWord]) -> list[str]:
        """Take in a list as one step. It wins over earlier corrections of its words."""
        return self._change({_key(entry.word): entry for entry in words})

    def apply(self, edit: Edit, copied: Iterable[GoldWord] = ()) -> list[str]:
        """Gives the words that changed. `copied` are the corrections of the edit's `source`."""
        with self._lock:
            if edit.id in self._seen_ids:
                return []
            self._seen_ids.append(edit.id)
            if edit.action == "undo":
                return self._write(self._undoing.pop()) if self._undoing else []
            if edit.action == "copy":
                return self.add(copied)
            if edit.action == "remove all":
                return self._change(dict.fromkeys(self._entries))
            if edit.action == "remove" or not edit.word.strip():
                return self._change({_key(edit.word): None})
            earlier = self.of(edit.word)
            cuts = earlier.cuts if earlier else edit.cuts
            if edit.action != "right":
                cuts = cuts | {edit.gap} if edit.action == "cut" else cuts - {edit.gap}
            return self._change({_key(edit.word): GoldWord(edit.word, cuts.intersection(gaps_of(edit.word)))})

    def _change(self, wanted: _Change) -> list[str]:
        with self._lock:
            change = {key: entry for key, entry in wanted.items() if entry != self._entries.get(key)}
            added = sum(key not in self._entries for key in change)
            check_count("The list of corrections", len(self._entries) + added, MOST_CORRECTIONS, "words")
            if change:
                self._undoing.append({key: self._entries.get(key) for key in change})
            return self._write(change)

    def _write(self, change: _Change) -> list[str]:
        for key, entry in change.items():
            if entry:
                self._entries[key] = entry
            else:
                del self._entries[key]
        self.version += bool(change)
        return list(change)


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word)
