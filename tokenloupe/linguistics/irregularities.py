"""Irregular spelling that costs tokens: how it is found in a text's counted words, and how it is fixed.

There are five kinds: a look-alike from another script (Greek ε for Kabyle ɛ), mixed apostrophes, accents that are not
composed (NFC), stray invisible characters, and letters outside the alphabet. The same character is often right
elsewhere, as ε is in a Greek word, so an `Irregularity` knows the places in a word where it is wrong. A replacement is
suggested only where it is sure, since a wrong one merges two letters for good.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Literal

import regex
from fontTools.unicodedata import script

Kind = Literal["lookalike", "apostrophe", "normal-form", "invisible", "outside"]
_WordsWith = Mapping[str, Sequence[str]]
"""The words that have each character."""

# What people type when their keyboard lacks a letter, and the letters that they can mean by it.
_STAND_INS = {
    "εϵєԑ": "ɛ",
    "ЄԐ": "Ɛ",
    "Σ": "ƐƩ",
    "γ": "ɣ",
    "ΓГ": "Ɣ",
    "ͻↄ": "ɔ",
    "ϽↃ": "Ɔ",
    "ηƞ": "ŋ",
    "υ": "ʋ",
    "ι": "ɩ",
    "α": "ɑ",
    "б": "ɓ",
    "БЪ": "Ɓ",
    "қ": "ƙ",
    "Қ": "Ƙ",
    "đ": "ɖ",
    "ÐĐ": "Ɖ",
    "ş": "ș",
    "Ş": "Ș",
    "ș": "ş",
    "Ș": "Ş",
    "ţ": "ț",
    "Ţ": "Ț",
    "ÿ": "ӳ",
    "Ÿ": "Ӳ",
    "θ": "ө",
    "k": "к",
    # The palochka of Chechen, Avar and their neighbours, which many write in one case only.
    "IΙІ": "Ӏӏ",
    "1liі": "ӏӀ",
}
# Letters of the Latin, Greek and Cyrillic scripts that fonts draw alike.
_TWINS = (
    "aа cсϲ eе hһ iі jј oοо pр qԛ sѕ wԝ xх yу æӕ çҫ əǝә ɵө ʒӡ κк φф "
    "AΑА BΒВ CС EΕЕ HΗН IΙІ JЈ KΚК MΜМ NΝ OΟО PΡР QԚ SЅ TΤТ WԜ XΧХ YΥҮ ZΖ ÆӔ ÇҪ ƏӘ ƟӨ ƷӠ ΓГ ΠП ΦФ"
)
# These Greek letters have Latin forms of the same name, so they need no alphabet to say what they stand for.
_LATIN_FORMS = {"ε": "ɛ", "ϵ": "ɛ", "γ": "ɣ"}
_DIRECTION_MARK = "\u200e"

_APOSTROPHES = "'’‘ʼʻ`´′ꞌ"
_LETTER = r"[\p{L}\p{M}]"
_INNER_APOSTROPHE = regex.compile(rf"(?<={_LETTER})[{_APOSTROPHES}](?={_LETTER})")

_JOINER = r"[\u200c\u200d]"  # Zero-width non-joiner and joiner.
_SELECTOR = r"[\u034f\u180b-\u180f\p{Variation_Selector}]"  # With the grapheme joiner and Mongolian's own selectors.
_ZERO_WIDTH_SPACE = r"\u200b"
_EMOJI_TAG = r"[\U000e0020-\U000e007f]"  # These spell a region's flag.
# In these scripts a joiner or a selector changes no letter's shape.
_PLAIN_SCRIPTS = r"\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Georgian}\p{Ethiopic}\p{Hangul}\p{Inherited}"
_SHAPED_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_PLAIN_SCRIPTS}]]"
# In these a zero-width space marks where a word ends.
_UNSPACED_SCRIPT = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_EMOJI_PART = rf"[\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}\ufe0f{_EMOJI_TAG}]"
# These are the places where a script or an emoji needs an invisible character. Anywhere else it is stray.
_NEEDED = "|".join(
    [
        rf"(?<={_SHAPED_LETTER}\p{{M}}*{_JOINER}*)[{_JOINER}{_SELECTOR}]",
        rf"{_JOINER}(?={_SHAPED_LETTER})",
        rf"(?<={_UNSPACED_SCRIPT}){_ZERO_WIDTH_SPACE}",
        rf"{_ZERO_WIDTH_SPACE}(?={_UNSPACED_SCRIPT})",
        rf"(?<={_EMOJI_PART})[\u200d{_EMOJI_TAG}]",
        r"(?<=\p{Emoji})[\ufe0e\ufe0f]",  # These choose between an emoji's text and picture forms.
    ]
)
# Version 1 of the `regex` syntax allows sets within sets, and their difference.
_STRAY_INVISIBLE = regex.compile(rf"(?V1)(?!{_NEEDED})[\p{{Default_Ignorable_Code_Point}}\p{{Cc}}]")

# For these kinds, the same character is right in other places: as a quotation mark, or inside an emoji.
_WRONG_PLACES = {"apostrophe": _INNER_APOSTROPHE, "invisible": _STRAY_INVISIBLE}


@dataclass(frozen=True)
class LookAlikes:
    """The characters of a text that could pass for letters of its script."""

    script: str
    characters: frozenset[str]

    def positions(self, word: str) -> list[int]:
        """Where a foreign letter stands in for a native one: beside the script's letters, and not in a foreign word.

        So `aγrum` and `εyε` have some. `λόγος`, `γ-rays` and the name in `Windowsта` have none.
        """
        positions: list[int] = []
        for run in self._foreign_run.finditer(word):
            neighbours = bool(run["before"]) + bool(run["after"])
            letters = set(filter(str.isalnum, run[0]))
            is_foreign_word = len(letters) > 1 and not letters <= self.characters
            if neighbours == 2 or (neighbours == 1 and not is_foreign_word):
                positions += range(*run.span())
        return positions

    @cached_property
    def _foreign_run(self) -> regex.Pattern[str]:
        native = rf"\p{{Script={self.script}}}"
        foreign = rf"[\p{{L}}--[{native}\p{{Script=Common}}]]"
        if "1" in self.characters:  # All digits join a run, so that a number is told from a palochka.
            foreign = rf"[{foreign}\d]"
        before = rf"(?:(?<=(?P<before>{native})\p{{M}}*))?"
        after = rf"(?=(?P<after>{native})?)"
        return regex.compile(rf"(?V1){before}(?:{foreign}\p{{M}}*)+{after}")


@dataclass(frozen=True)
class Irregularity:
    kind: Kind
    found: str
    """The character that is wrong. It is empty for `normal-form`."""
    replacement: str | None
    """What to put in its place: empty to remove it, and None where there is nothing to suggest."""
    among: LookAlikes | None = None
    """For a letter of another script, all the look-alikes of its text. They tell a stand-in from a foreign word."""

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
        if self.kind in _WRONG_PLACES:
            return [match.start() for match in _WRONG_PLACES[self.kind].finditer(word) if match[0] == self.found]
        return [position for position, character in enumerate(word) if character == self.found]


def find_irregularities(
    words: Counter[str], main_script: str | None, alphabet: Set[str]
) -> dict[Irregularity, Counter[str]]:
    """Each irregularity, with the words that have it. `alphabet` holds single characters, and is empty if unknown."""
    words_with = defaultdict(list)
    for word in words:
        for character in set(word):
            words_with[character].append(word)
    suspects = [
        *_irregular_letters(words, words_with, main_script or "", alphabet),
        *_irregular_apostrophes(words, alphabet),
        Irregularity("normal-form", "", ""),
        *(Irregularity("invisible", found, "") for found in sorted(words_with) if _STRAY_INVISIBLE.match(found)),
    ]
    affected = {}
    for irregularity in suspects:
        # `normal-form` names no character, so it is looked for in every word.
        candidates = words_with.get(irregularity.found, words)
        counts = Counter({word: words[word] for word in candidates if irregularity.count_in(word)})
        if counts:
            affected[irregularity] = counts
    return affected


def _irregular_apostrophes(words: Counter[str], alphabet: Set[str]) -> list[Irregularity]:
    """The right apostrophes are those that are letters of the alphabet; else the straight one; else the commonest."""
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for apostrophe in _INNER_APOSTROPHE.findall(word):
            counts[apostrophe] += count
    commonest_first = [apostrophe for apostrophe, _ in counts.most_common()]
    right = [apostrophe for apostrophe in commonest_first if apostrophe in alphabet and apostrophe.isalpha()]
    if not right:
        right = ["'"] if "'" in counts else commonest_first[:1]  # Every tokenizer knows the straight one.
    return [Irregularity("apostrophe", apostrophe, right[0]) for apostrophe in counts if apostrophe not in right]


def _irregular_letters(
    words: Counter[str], words_with: _WordsWith, main_script: str, alphabet: Set[str]
) -> Iterator[Irregularity]:
    """Look-alikes from other scripts, and letters outside the alphabet."""
    # Unicode counts some apostrophes as letters. They are checked as apostrophes.
    letters = sorted(character for character in words_with if character.isalpha() and character not in _APOSTROPHES)
    if not any(script(letter) == main_script for letter in letters):  # As in Japanese, a mixture of scripts.
        return
    native_letters = alphabet or _letters_in_use(letters, main_script)
    if "1" in words_with and _in_alphabet(_stood_for("1"), native_letters):
        letters.append("1")

    resembled = {}
    for letter in letters:
        if letter not in native_letters and not set(unicodedata.normalize("NFC", letter)) <= native_letters:
            resembled[letter] = could_stand_for(letter, main_script)
    if alphabet:
        resembled = {letter: _in_alphabet(others, alphabet) for letter, others in resembled.items()}
    look_alikes = LookAlikes(main_script, frozenset(filter(resembled.get, resembled)))

    for letter, others in resembled.items():
        intended = _intended_letter(letter, _in_alphabet(others, native_letters), words, words_with[letter])
        if script(letter) != main_script:
            # A letter that resembles none is still foreign to the word that it stands in.
            kind: Kind = "lookalike" if others else "outside"
            if others or alphabet:
                yield Irregularity(kind, letter, intended, look_alikes)
        elif letter.isascii():  # More likely from a loanword than a stand-in.
            yield Irregularity("outside", letter, None)
        elif not _STRAY_INVISIBLE.match(letter):
            yield Irregularity("outside", letter, intended)


def _letters_in_use(letters: Sequence[str], main_script: str) -> set[str]:
    """The alphabet as the text shows it. One typed with Greek ε throughout has no ɛ, but means it."""
    latin_forms = [_LATIN_FORMS.get(letter, letter) for letter in letters]
    native = "".join(letter for letter in [*letters, *latin_forms] if script(letter) == main_script)
    return set(native + native.upper() + unicodedata.normalize("NFD", native))


def _in_alphabet(letters: Sequence[str], alphabet: Set[str]) -> list[str]:
    """Those of `letters` whose every character is in `alphabet`. A letter may be several, as `ɛ́` is."""
    return [letter for letter in letters if set(letter) <= alphabet]


def _intended_letter(
    letter: str, candidates: Sequence[str], words: Counter[str], words_with_letter: Sequence[str]
) -> str | None:
    """Which of the alphabet's `candidates` the letter stands for, or None if no evidence singles one out."""
    for known in (_stood_for(letter), _twins(letter)):
        meant = [other for other in known if other in candidates]
        if len(meant) == 1:
            return meant[0]
        if len({other.lower() for other in meant}) == 1:  # It is one letter in two cases, so the commoner is meant.
            return max(meant, key=" ".join(words).count)

    # A lone variant in the same script is sure, as Arabic ك is for Persian ک. An ASCII letter needs no stand-in.
    if len(candidates) == 1 and script(letter) == script(candidates[0][0]) and not candidates[0].isascii():
        return candidates[0]

    # Otherwise most words with the letter must also be in the text with the candidate in its place.
    attested = [
        other
        for other in candidates
        if sum(word.replace(letter, other) in words for word in words_with_letter) > len(words_with_letter) / 2
    ]
    return attested[0] if len(attested) == 1 else None


def could_stand_for(letter: str, main_script: str) -> list[str]:
    """The letters of `main_script` that `letter` resembles."""
    similar = dict.fromkeys([*_stood_for(letter), *_twins(letter), *_confusables(letter)])
    return [other for other in similar if script(other[0]) == main_script]


def _stood_for(letter: str) -> list[str]:
    """The letters that `letter` is a known stand-in for, the likeliest first: `γ` gives `ɣ`, and `έ` gives `ɛ́`."""
    for typed, meant in _STAND_INS.items():
        if letter in typed:
            return list(meant)
    base, accents = _base_and_accents(letter)
    if base in _LATIN_FORMS:
        return [_LATIN_FORMS[base] + accents]
    return []


def _twins(letter: str) -> list[str]:
    """The letters that cannot be told from it. Accents carry over: Latin `ë` gives Cyrillic `ё`."""
    for group in _TWINS.split():
        if letter in group:
            return list(group.replace(letter, ""))
    base, accents = _base_and_accents(letter)
    if not accents:
        return []
    return [unicodedata.normalize("NFC", twin + accents) for twin in _twins(base)]


@cache
def _confusables(letter: str) -> list[str]:
    """The letters of the same case that Unicode lists as similar. That is loose: it has `y` for `γ`, `o` for `σ`."""
    # Unicode maps each look-alike to one prototype, so two look-alikes can be two steps apart.
    one_step = _listed_confusables(letter)
    two_steps = one_step.union(*map(_listed_confusables, one_step))
    letters = [other for other in sorted(two_steps - {letter}) if len(other) == 1 and other.isalpha()]
    return [other for other in letters if (other.isupper(), other.islower()) == (letter.isupper(), letter.islower())]


def _listed_confusables(text: str) -> set[str]:
    from confusable_homoglyphs.confusables import confusables_data

    # The data wraps right-to-left characters in direction marks.
    wrapped = _DIRECTION_MARK + text + _DIRECTION_MARK
    entries = confusables_data.get(text) or confusables_data.get(wrapped) or []
    return {entry["c"].strip(_DIRECTION_MARK) for entry in entries}


def _base_and_accents(letter: str) -> tuple[str, str]:
    decomposed = unicodedata.normalize("NFD", letter)
    return decomposed[0], decomposed[1:]
