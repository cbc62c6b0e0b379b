"""An irregularity of spelling that costs tokens: where it stands in a word, and how it is fixed."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from typing import Literal

import regex
from fontTools.unicodedata import script

# MERGED Which letters are taken for which, whatever the language.


_DIRECTION_MARK = "\u200e"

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
LATIN_FORMS = {"ε": "ɛ", "ϵ": "ɛ", "γ": "ɣ"}


def stood_for(letter: str) -> list[str]:
    """The letters that `letter` is a known stand-in for, the likeliest first: `γ` gives `ɣ`, and `έ` gives `ɛ́`."""
    for typed, meant in _STAND_INS.items():
        if letter in typed:
            return list(meant)
    base, accents = _base_and_accents(letter)
    if base in LATIN_FORMS:
        return [LATIN_FORMS[base] + accents]
    return []


def twins(letter: str) -> list[str]:
    """The letters that cannot be told from it. Accents carry over: Latin `ë` gives Cyrillic `ё`."""
    for group in _TWINS.split():
        if letter in group:
            return list(group.replace(letter, ""))
    base, accents = _base_and_accents(letter)
    if not accents:
        return []
    return [unicodedata.normalize("NFC", twin + accents) for twin in twins(base)]


@cache
def confusables(letter: str) -> list[str]:
    """The letters of the same case that Unicode lists as similar. That is loose: it has `y` for `γ`, `o` for `σ`."""
    # Unicode maps each look-alike to one prototype, so two look-alikes can be two steps apart.
    one_step = _listed_confusables(letter)
    two_steps = one_step.union(*map(_listed_confusables, one_step))
    similar = []
    for other in sorted(two_steps - {letter}):
        if len(other) == 1 and other.isalpha() and _case(other) == _case(letter):
            similar.append(other)
    return similar


def _base_and_accents(letter: str) -> tuple[str, str]:
    decomposed = unicodedata.normalize("NFD", letter)
    return decomposed[0], decomposed[1:]


def _case(letter: str) -> tuple[bool, bool]:
    return letter.isupper(), letter.islower()


def _listed_confusables(text: str) -> set[str]:
    from confusable_homoglyphs.confusables import confusables_data

    # The data wraps right-to-left characters in direction marks.
    wrapped = _DIRECTION_MARK + text + _DIRECTION_MARK
    entries = confusables_data.get(text) or confusables_data.get(wrapped) or []
    return {entry["c"].strip(_DIRECTION_MARK) for entry in entries}


# MERGED Where a letter of another script stands in for one of a language's own, and for which: Greek ε for Kabyle ɛ.


@dataclass(frozen=True)
class LookAlikes:
    """The characters of a text that could pass for letters of its script."""

    script: str
    characters: frozenset[str]

    def positions(self, word: str) -> list[int]:
        """Where they do: beside letters of the script, and not as part of a foreign word.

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
        if "1" in self.characters:  # With its fellows, so that a number is told from a palochka.
            foreign = rf"[{foreign}\d]"
        before = rf"(?:(?<=(?P<before>{native})\p{{M}}*))?"
        after = rf"(?=(?P<after>{native})?)"
        return regex.compile(rf"(?V1){before}(?:{foreign}\p{{M}}*)+{after}")


def could_stand_for(letter: str, main_script: str) -> list[str]:
    """The letters of `main_script` that `letter` resembles."""
    similar = dict.fromkeys([*stood_for(letter), *twins(letter), *confusables(letter)])
    return [other for other in similar if script(other[0]) == main_script]


def intended_letter(
    letter: str, candidates: Sequence[str], words: Counter[str], words_with_letter: Sequence[str]
) -> str | None:
    """Which of the alphabet's `candidates` it stands for. None unless that is sure: a wrong fix merges two letters."""
    for known in (stood_for(letter), twins(letter)):
        meant = [other for other in known if other in candidates]
        if len({other.lower() for other in meant}) == 1:
            return _commonest(meant, words)
    if len(candidates) == 1 and _is_variant(letter, candidates[0]):
        return candidates[0]
    attested = [other for other in candidates if _makes_known_words(letter, other, words, words_with_letter)]
    if len(attested) == 1:
        return attested[0]
    return None


def in_alphabet(letters: Sequence[str], alphabet: Set[str]) -> list[str]:
    """`alphabet` holds single characters, and a letter may be several, as `ɛ́` is."""
    return [letter for letter in letters if set(letter) <= alphabet]


def _commonest(letters: Sequence[str], words: Counter[str]) -> str:
    if len(letters) == 1:
        return letters[0]
    spellings = " ".join(words)
    return max(letters, key=spellings.count)


def _is_variant(letter: str, other: str) -> bool:
    """As Arabic `ك` is of Persian `ک`. Nobody needs a stand-in for an ASCII letter."""
    return script(letter) == script(other[0]) and not other.isascii()


def _makes_known_words(letter: str, other: str, words: Counter[str], words_with_letter: Sequence[str]) -> bool:
    """Whether most words with `letter` are also in the text with `other` in its place."""
    known = sum(word.replace(letter, other) in words for word in words_with_letter)
    return known > len(words_with_letter) / 2


# MERGED Invisible characters that are stray, as against those that a script or an emoji needs.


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
STRAY_INVISIBLE = regex.compile(rf"(?V1)(?!{_NEEDED})[\p{{Default_Ignorable_Code_Point}}\p{{Cc}}]")


# MERGED An irregularity of spelling that costs tokens: where it stands in a word, and how it is fixed.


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


# MERGED Find the irregularities in a text's spelling. It works on counted words, without tokenizers.


_WordsWith = Mapping[str, Sequence[str]]
"""By character, the words that have it."""


def find_irregularities(
    words: Counter[str], main_script: str | None, alphabet: Set[str]
) -> dict[Irregularity, Counter[str]]:
    """Each irregularity, with the words that have it. `alphabet` holds single characters, and is empty if unknown."""
    words_with = _index_by_character(words)
    suspects = [
        *_irregular_letters(words, words_with, main_script or "", alphabet),
        *_irregular_apostrophes(words, alphabet),
        Irregularity("normal-form", "", ""),
        *_invisible_characters(words_with),
    ]
    found = {}
    for irregularity in suspects:
        affected: Counter[str] = Counter()
        # `normal-form` names no character, so it is looked for in every word.
        for word in words_with.get(irregularity.found, words):
            if irregularity.count_in(word):
                affected[word] = words[word]
        if affected:
            found[irregularity] = affected
    return found


def _index_by_character(words: Counter[str]) -> _WordsWith:
    words_with = defaultdict(list)
    for word in words:
        for character in set(word):
            words_with[character].append(word)
    return words_with


def _irregular_letters(
    words: Counter[str], words_with: _WordsWith, main_script: str, alphabet: Set[str]
) -> Iterator[Irregularity]:
    """Look-alikes from other scripts, and letters outside the alphabet."""
    letters = sorted(filter(_is_letter, words_with))
    if not any(script(letter) == main_script for letter in letters):  # As in Japanese, a mixture of scripts.
        return
    native_letters = alphabet or _letters_in_use(letters, main_script)
    if "1" in words_with and in_alphabet(stood_for("1"), native_letters):
        letters.append("1")

    resembled = {}
    for letter in letters:
        if letter not in native_letters and not set(unicodedata.normalize("NFC", letter)) <= native_letters:
            resembled[letter] = could_stand_for(letter, main_script)
    if alphabet:
        resembled = {letter: in_alphabet(others, alphabet) for letter, others in resembled.items()}
    look_alikes = LookAlikes(main_script, frozenset(filter(resembled.get, resembled)))

    for letter, others in resembled.items():
        intended = intended_letter(letter, in_alphabet(others, native_letters), words, words_with[letter])
        if script(letter) != main_script:
            # A letter that resembles none is still foreign to the word that it stands in.
            kind: Kind = "lookalike" if others else "outside"
            if others or alphabet:
                yield Irregularity(kind, letter, intended, look_alikes)
        elif letter.isascii():  # More likely from a loanword than a stand-in.
            yield Irregularity("outside", letter, None)
        elif not STRAY_INVISIBLE.match(letter):
            yield Irregularity("outside", letter, intended)


def _letters_in_use(letters: Sequence[str], main_script: str) -> set[str]:
    """The alphabet as the text shows it. One typed with Greek ε throughout has no ɛ, but means it."""
    latin_forms = [LATIN_FORMS.get(letter, letter) for letter in letters]
    native = "".join(letter for letter in [*letters, *latin_forms] if script(letter) == main_script)
    return set(native + native.upper() + unicodedata.normalize("NFD", native))


def _is_letter(character: str) -> bool:
    """Unicode counts some apostrophes as letters. They are checked as apostrophes."""
    return character.isalpha() and character not in APOSTROPHES


def _irregular_apostrophes(words: Counter[str], alphabet: Set[str]) -> Iterator[Irregularity]:
    used: Counter[str] = Counter()
    for word, count in words.items():
        for apostrophe in INNER_APOSTROPHE.findall(word):
            used[apostrophe] += count
    right = _right_apostrophes(used, alphabet)
    for apostrophe in used:
        if apostrophe not in right:
            yield Irregularity("apostrophe", apostrophe, right[0])


def _right_apostrophes(used: Counter[str], alphabet: Set[str]) -> list[str]:
    """Those that are letters of the alphabet, commonest first. Else the straight one, else the commonest."""
    commonest_first = [apostrophe for apostrophe, _ in used.most_common()]
    letters = [apostrophe for apostrophe in commonest_first if apostrophe in alphabet and apostrophe.isalpha()]
    if letters:
        return letters
    if "'" in used:  # Every tokenizer knows it.
        return ["'"]
    return commonest_first[:1]


def _invisible_characters(words_with: _WordsWith) -> Iterator[Irregularity]:
    for character in sorted(words_with):
        if STRAY_INVISIBLE.match(character):
            yield Irregularity("invisible", character, "")
