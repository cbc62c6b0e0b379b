"""An irregularity of spelling that costs tokens: where it stands in a word, and how it is fixed."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import regex

from .invisible_characters import STRAY_INVISIBLE
from .look_alikes import LookAlikes

Kind = Literal["lookalike", "apostrophe", "normal-form", "invisible", "outside"]

APOSTROPHES = "'’‘ʼʻ`´′ꞌ"
_LETTER = r"[\p{L}\p{M}]"
INNER_APOSTROPHE = regex.compile(rf"(?<={_LETTER})[{APOSTROPHES}](?={_LETTER})")
# For these kinds, the same character is right in other places: as a quotation mark, or inside an emoji.
_WRONG_PLACES = {"apostrophe": INNER_APOSTROPHE, "invisible": STRAY_INVISIBLE}


@dataclass(frozen=True)
class Irregularity:
    kind: Kind
    found: str
    """The character; empty for `normal-form`."""
    replacement: str | None
    """None where there is nothing to suggest."""
    among: LookAlikes | None = None
    """For a look-alike, all those of its text, which tell where it is one."""

    @property
    def key(self) -> str:
        """The name that `--fix` takes."""
        if not self.found:
            return self.kind
        return f"{self.kind}:U+{ord(self.found):04X}"

    @property
    def fixable(self) -> bool:
        return self.replacement is not None

    @property
    def is_letter(self) -> bool:
        """Whether the user can choose what replaces it."""
        return self.kind in ("lookalike", "outside")

    def count_in(self, word: str) -> int:
        if self.kind == "normal-form":
            return int(not unicodedata.is_normalized("NFC", word))
        return len(self._positions(word))

    def fix(self, word: str) -> str:
        """With no replacement to suggest, the character is left out, which shows what it costs."""
        (fixed,) = self.fix_pieces([word])
        return fixed

    def fix_pieces(self, pieces: Sequence[str]) -> list[str]:
        """Fix a word that is cut into `pieces`. The apostrophe of `a’|b` is inside the word, though it ends a piece."""
        if self.kind == "normal-form":
            return [unicodedata.normalize("NFC", piece) for piece in pieces]
        word = "".join(pieces)
        positions = self._positions(word)
        if not positions:
            return list(pieces)
        characters = list(word)
        for position in positions:
            characters[position] = self.replacement or ""
        edges = accumulate(map(len, pieces), initial=0)
        return ["".join(characters[start:end]) for start, end in pairwise(edges)]

    def _positions(self, word: str) -> list[int]:
        if self.found not in word:
            return []
        if self.among:
            return [position for position in self.among.positions(word) if word[position] == self.found]
        positions = []
        if self.kind in _WRONG_PLACES:
            for match in _WRONG_PLACES[self.kind].finditer(word):
                if match[0] == self.found:
                    positions.append(match.start())
        else:
            for position, character in enumerate(word):
                if character == self.found:
                    positions.append(position)
        return positions
