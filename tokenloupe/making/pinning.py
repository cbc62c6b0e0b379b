"""How a BPE is made to cut corrected words exactly so, in a stock tokenizer.json.

Merges cannot promise a cut, since each applies to every word. So a word that they get wrong is pinned:

1. A `Split` sets the word apart from the text around it.
2. The recipe's own `Split` first tries the pieces of such words, each by what stands before and after it. For
   `un|kind` that is `\\A ?un(?=kind\\z)` and `kind(?=\\z)(?<=\\Aunkind|\\A unkind)`.
3. The pieces are in the vocabulary, and `ignore_merges` makes each one token.

Both patterns are tries, so a word of the text costs about the same however many are pinned. The pieces take the place
of the last merges. That can spoil a word that the merges had right, so `Pins.fit` tries all again until none changes.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, groupby
from os.path import commonprefix

import regex
from tokenizers import Regex, models, pre_tokenizers

from ..linguistics.corrections import pieces_of
from ..linguistics.gold import Gold, GoldWord
from ..text.scripts import is_unspaced
from ..tokenizer.engine import BYTE_CHARACTERS, Engine, byte_level_spelling, isolated_regex, steps
from ..tokenizer.patterns import PINNED_WORDS, SYLLABLE_END, SYLLABLE_START, WORD_DIVIDERS, WORD_END, WORD_START
from .recipe import Recipe
from .words import Merge, PinPatterns, assemble, digraph_spellings, normaliser_of

Pieces = tuple[str, ...]
"""One spelling of a corrected word as the normaliser leaves it, in its parts."""

_IS_IN_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\u200c\u200d]")
# With `ignore_merges`, the text `<0x41>` would be taken for the byte of that name, unless it is split.
_BYTE_NAME = r"<(?=0x[0-9A-F]{2}>)"
_BYTE_OF = {character: byte for byte, character in enumerate(BYTE_CHARACTERS)}


@dataclass(frozen=True)
class NotKept:
    word: str
    cut: str
    """The word as it was to be cut, such as `un|kind`."""
    reason: str


@dataclass(frozen=True)
class Corrected:
    """What became of the corrections in one tokenizer."""

    kept: tuple[Pieces, ...] = ()
    """Every spelling of the corrections that are kept, whether by a pin or by the merges."""
    not_kept: tuple[NotKept, ...] = ()
    pinned: int = 0
    """How many of the corrections needed a pin."""
    added_tokens: int = 0
    """How many tokens are there only as pieces of pinned words."""


@dataclass(frozen=True)
class Fit:
    """What one size of vocabulary has of the merges and the corrections."""

    tokens: list[str]
    merges: list[Merge]
    pinned: Sequence[Pieces] = ()
    corrected: Corrected = Corrected()


class Pins:
    """A run's corrections, in each spelling that its recipe must cut so."""

    def __init__(self, recipe: Recipe, corrections: Gold | None = None, sample: str = "") -> None:
        """`sample` is some of the corpus, which shows how it writes accents, apostrophes and the capital of i."""
        self._recipe = recipe
        self._space = " " if recipe.style == "byte_level" else "▁"
        self._spellings: dict[GoldWord, list[Pieces]] = {}
        self._refused: list[NotKept] = []
        if corrections:
            self._spell(corrections.words, _habits_of(sample), is_turkic="ı" in sample or "İ" in sample)

    def cut_up(self, words: Counter[str]) -> None:
        """Count each corrected word among these pre-tokens as its pieces, so that no merge is spent across them."""
        if not self._spellings:
            return
        set_apart = pre_tokenizers.Split(Regex(self._words_pattern(self._all_spellings)), "isolated").pre_tokenize_str
        for word in list(words):
            pieces = [piece for part, _ in set_apart(word) for piece in self.pieces_of(part)]
            if len(pieces) > 1:
                count = words.pop(word)
                for piece in pieces:
                    words[piece] += count

    def pieces_of(self, pre_token: str) -> Pieces:
        return self._pieces_by_text.get(pre_token, (pre_token,))

    def fit(self, symbols: Sequence[str], merges: Sequence[Merge], size: int, fewest_merges: int) -> Fit:
        """Pin what the merges get wrong, and fill the rest of `size` with `symbols` and the first merges."""
        room = size - len(self._recipe.special_tokens)
        unpinned = self._filled(symbols, merges, room, [])
        if not self._spellings:
            return Fit(unpinned.tokens, unpinned.merges, corrected=Corrected(not_kept=tuple(self._refused)))

        # Should room run out, the words that the merges get wrong in running text are the first to have it.
        right_anyway = self._cut_right(unpinned, [spellings[0] for spellings in self._spellings.values()], [True])
        by_need = sorted(self._spellings, key=lambda entry: self._spellings[entry][0] in right_anyway)
        required = {*symbols, *map("".join, merges[:fewest_merges])}
        to_pin: set[Pieces] = set()
        fit = unpinned
        while True:
            wrong = set(self._all_spellings) - self._safe(fit)
            if wrong <= to_pin:
                break
            to_pin |= wrong
            wanted = [[pieces for pieces in self._spellings[entry] if pieces in to_pin] for entry in by_need]
            fit = self._filled(symbols, merges, room, self._affordable(wanted, required, room))

        pinned = set(fit.pinned)
        kept: list[Pieces] = []
        not_kept = list(self._refused)
        for entry, spellings in self._spellings.items():
            failed = wrong.intersection(spellings)
            if not failed:
                kept += spellings
            elif failed <= pinned:
                not_kept.append(_not_kept(entry, "the recipe sets part of it apart first, as a digit or special token"))
            else:
                not_kept.append(_not_kept(entry, f"a vocabulary of {size:,} has no room left for its pieces"))
        with_pin = sum(not pinned.isdisjoint(spellings) for spellings in self._spellings.values())
        return replace(
            fit, corrected=replace(fit.corrected, kept=tuple(kept), not_kept=tuple(not_kept), pinned=with_pin)
        )

    def patterns(self, pinned: Sequence[Pieces]) -> PinPatterns | None:
        if not pinned:
            return None
        firsts = []
        others = []
        for pieces in pinned:
            word = "".join(pieces)
            for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
                before_rest = rf"(?={_literal(word[end:])}\z)"
                if end == len(piece):
                    firsts.append((piece, before_rest))
                else:
                    so_far = _literal(word[:end])
                    others.append((piece, rf"{before_rest}(?<=\A{so_far}|\A{self._space}{so_far})"))
        alternatives = [rf"\A{self._space}?{_trie(firsts)}"]
        if others:
            # Every word of the text comes here, and nearly all of them start with a space, as no such piece does.
            alternatives.append(rf"(?!{self._space}){_trie(others)}")
        if self._recipe.byte_fallback:
            alternatives.append(_BYTE_NAME)
        return PinPatterns(self._words_pattern(pinned), "|".join(alternatives))

    def _spell(self, entries: Sequence[GoldWord], habits: Sequence[Callable[[str], str]], *, is_turkic: bool) -> None:
        """A spelling belongs to the entry that has it as typed, or else to the last from which it follows."""
        normaliser = normaliser_of(self._recipe)
        normalise: Callable[[str], str] = normaliser.normalize_str if normaliser else str
        digraphs = digraph_spellings(self._recipe)
        as_typed: dict[GoldWord, Pieces] = {}
        variants: dict[GoldWord, list[Pieces]] = {}
        for entry in entries:
            written = [pieces_of(entry), *_other_casings(pieces_of(entry), is_turkic)]
            for habit in habits:
                written += [tuple(map(habit, pieces)) for pieces in written]
            spellings = [tuple(map(normalise, pieces)) for pieces in dict.fromkeys(written)]
            reason = _obstacle(spellings[0], normalise(entry.word), digraphs)
            if reason:
                self._refused.append(_not_kept(entry, reason))
            else:
                as_typed[entry] = spellings[0]
                variants[entry] = list(dict.fromkeys(spellings))

        owners = {"".join(pieces): (entry, pieces) for entry in variants for pieces in variants[entry]}
        owners |= {"".join(pieces): (entry, pieces) for entry, pieces in as_typed.items()}
        for entry, spellings in variants.items():
            owner, owned = owners["".join(spellings[0])]
            if owned == spellings[0]:
                self._spellings[entry] = [pieces for pieces in spellings if owners["".join(pieces)][1] == pieces]
            else:
                other = "|".join(pieces_of(owner))
                self._refused.append(_not_kept(entry, f"the recipe's normaliser makes it the same word as {other}"))

    @cached_property
    def _all_spellings(self) -> list[Pieces]:
        return list(dict.fromkeys(pieces for spellings in self._spellings.values() for pieces in spellings))

    @cached_property
    def _pieces_by_text(self) -> Mapping[str, Pieces]:
        forms = [self._form(pieces, spaced) for pieces in self._all_spellings for spaced in (True, False)]
        return {"".join(form): form for form in forms}

    def _form(self, pieces: Pieces, spaced: bool) -> Pieces:
        return (self._space + pieces[0], *pieces[1:]) if spaced else pieces

    def _token(self, text: str) -> str:
        return byte_level_spelling(text.encode()) if self._recipe.style == "byte_level" else text

    def _text(self, token: str) -> str:
        """Part of a character gives U+FFFD, which is in no word."""
        if self._recipe.style != "byte_level":
            return token
        return bytes(map(_BYTE_OF.__getitem__, token)).decode(errors="replace")

    def _tokens_of(self, pinned: Iterable[Pieces]) -> list[str]:
        texts = [text for pieces in pinned for text in (self._space + pieces[0], *pieces)]
        return [token for token in map(self._token, dict.fromkeys(texts)) if token not in self._recipe.special_tokens]

    def _affordable(self, wanted: Sequence[Sequence[Pieces]], required: set[str], room: int) -> list[Pieces]:
        """A correction gets room for all its spellings, or for none."""
        tokens = set(required)
        pinned: list[Pieces] = []
        for spellings in wanted:
            new = set(self._tokens_of(spellings)) - tokens
            if len(tokens) + len(new) <= room:
                tokens |= new
                pinned += spellings
        return list(dict.fromkeys(pinned))

    def _filled(self, symbols: Sequence[str], merges: Sequence[Merge], room: int, pinned: Sequence[Pieces]) -> Fit:
        """Two merges can make the same token, and a merge that makes a pinned piece takes no more room."""
        tokens = dict.fromkeys(symbols)
        unmade = dict.fromkeys(token for token in self._tokens_of(pinned) if token not in tokens)
        taken = []
        for left, right in merges:
            if len(tokens) + len(unmade) >= room and left + right not in unmade:
                break
            tokens[left + right] = None
            unmade.pop(left + right, None)
            taken.append((left, right))
        return Fit([*tokens, *unmade], taken, pinned, Corrected(added_tokens=len(unmade)))

    def _safe(self, fit: Fit) -> set[Pieces]:
        """The spellings that are cut right whatever stands beside them."""
        right = self._cut_right(fit, self._all_spellings, [True, False])
        heads, tails = self._crossing_edges(fit.merges)
        pinned = set(fit.pinned)

        def is_exposed(pieces: Pieces) -> bool:
            word = "".join(pieces)
            if _has_no_edges(word):
                return True
            forms = [self._token(word), self._token(self._space + word)]
            return any(form[:end] in heads or form[-end:] in tails for form in forms for end in range(1, len(form) + 1))

        return {pieces for pieces in right if pieces in pinned or not is_exposed(pieces)}

    def _crossing_edges(self, merges: Sequence[Merge]) -> tuple[set[str], set[str]]:
        """The tokens that merge with what may stand before a word, and those that do with what may stand after one."""
        heads = set()
        tails = set()
        for left, right in merges:
            before = self._text(left)
            after = self._text(right)
            if "\ufffd" in (before[-1], after[0]) and not self._text(left + right).count("\ufffd"):
                continue  # It completes a character.
            is_spacing = not before.strip(self._space)
            if not is_spacing and (after[0] == self._space or not _IS_IN_WORD.match(before[-1])):
                heads.add(right)
            if not _IS_IN_WORD.match(after[0]):
                tails.add(left)
        return heads, tails

    def _cut_right(self, fit: Fit, spellings: Sequence[Pieces], spacings: Sequence[bool]) -> set[Pieces]:
        """Those that the tokenizer of `fit` cuts into exactly their pieces, with or without a space before them."""
        vocabulary = {token: id_ for id_, token in enumerate(fit.tokens)}
        model = models.BPE(vocabulary, fit.merges, ignore_merges=bool(fit.pinned))
        backend = assemble(self._recipe.model_copy(update={"prefix_space": False}), model, self.patterns(fit.pinned))
        backend.add_special_tokens(list(self._recipe.special_tokens))
        right = set(spellings)
        for spaced in spacings:
            texts = [" " * spaced + "".join(pieces) for pieces in spellings]
            for pieces, encoding in zip(spellings, backend.encode_batch(texts), strict=True):
                if encoding.tokens != list(map(self._token, self._form(pieces, spaced))):
                    right.discard(pieces)
        return right

    def _words_pattern(self, spellings: Iterable[Pieces]) -> str:
        """It matches each of these words, the longest first, with the space before it."""
        by_edges = defaultdict(list)
        for word in map("".join, spellings):
            if _has_no_edges(word):
                by_edges[SYLLABLE_START, SYLLABLE_END].append((word, ""))
            else:
                by_edges[WORD_START, "" if word[-1] in WORD_DIVIDERS else WORD_END].append((word, ""))
        groups = [f"{start}{_trie(words)}{end}" for (start, end), words in sorted(by_edges.items())]
        return f"{self._space}?(?:{'|'.join(groups)})"


def pinned_ids(engine: Engine) -> set[int]:
    """The ids of the pieces of a tokenizer's pinned words, read back from the pattern that sets those apart."""
    patterns = filter(None, map(isolated_regex, steps(engine.stages["pre_tokenizer"])))
    pattern = next((pattern for pattern in patterns if pattern.startswith(PINNED_WORDS)), None)
    if pattern is None:
        return set()
    for edge in (WORD_START, WORD_END, SYLLABLE_START, SYLLABLE_END):
        pattern = pattern.replace(edge, "")
    words = _words_in_trie(pattern.partition("?")[2])
    # A line break keeps a prefix space from the word's second form.
    return {id_ for ids in engine.ids([f" {word}\n{word}" for word in words]) for id_ in ids} - {engine.unknown_id}


def _not_kept(entry: GoldWord, reason: str) -> NotKept:
    return NotKept(entry.word, "|".join(pieces_of(entry)), reason)


def _obstacle(pieces: Pieces, word: str, digraphs: Sequence[str]) -> str | None:
    if "".join(pieces) != word or not all(pieces):
        return "a cut is inside a letter that the recipe's normaliser makes one character"
    if len(word.replace("▁", " ").split()) != 1 or word != word.strip(" ▁"):
        return "it has a character that is read as a space"
    for cut in accumulate(map(len, pieces[:-1])):
        for digraph in digraphs:
            if digraph in word[max(cut - len(digraph) + 1, 0) : cut + len(digraph) - 1]:
                return f"it cuts “{digraph}”, which the recipe keeps whole as a digraph"
    return None


def _habits_of(sample: str) -> list[Callable[[str], str]]:
    """The ways in which the corpus may write a word otherwise than it was typed."""
    habits: list[Callable[[str], str]] = []
    if not unicodedata.is_normalized("NFD", sample):
        habits.append(partial(unicodedata.normalize, "NFC"))
    if not unicodedata.is_normalized("NFC", sample):
        habits.append(partial(unicodedata.normalize, "NFD"))
    if "’" in sample:
        habits.append(lambda piece: piece.replace("'", "’"))
    if "'" in sample:
        habits.append(lambda piece: piece.replace("’", "'"))
    return habits


def _other_casings(pieces: Pieces, is_turkic: bool) -> list[Pieces]:
    """With a capital, or without the one that it was typed with. `NATO` and `McCoy` have no other casing."""
    places = ((number, place) for number, piece in enumerate(pieces) for place in range(len(piece)))
    number, place = next(((number, place) for number, place in places if pieces[number][place].isalpha()), (0, 0))
    piece = pieces[number]
    letter = piece[place]
    others = [letter.title()]
    if sum(map(str.isupper, "".join(pieces))) == 1:
        others.append(letter.lower()[0])
    if is_turkic and letter in "iI":
        others.append({"i": "İ", "I": "ı"}[letter])
    return [(*pieces[:number], piece[:place] + other + piece[place + 1 :], *pieces[number + 1 :]) for other in others]


def _has_no_edges(word: str) -> bool:
    """Whether nothing in its script marks where it starts and ends. Tibetan has no spaces, but ends each syllable."""
    return is_unspaced(word) and not regex.search(r"\p{Tibetan}", word)


def _trie(entries: Iterable[tuple[str, str]]) -> str:
    """A pattern for any of the texts, each followed by its own pattern: `cat`, `cats` and `cow` give c(?:at(?:s|)|ow).

    A longer text is tried before one that it starts with.
    """
    branches = []
    endings = []
    for initial, group in groupby(sorted(set(entries)), key=lambda entry: entry[0][:1]):
        members = list(group)
        if not initial:
            endings = [ending for _, ending in members]
            continue
        shared = commonprefix([text for text, _ in members])  # noqa: RUF071
        branches.append(_literal(shared) + _trie((text[len(shared) :], ending) for text, ending in members))
    alternatives = [*branches, *endings]
    return alternatives[0] if len(alternatives) == 1 else f"(?:{'|'.join(alternatives)})"


def _words_in_trie(pattern: str) -> list[str]:
    words = []
    branch_points = []
    word = ""
    for opening, code, character in regex.findall(r"(\(\?:)|\\x\{([0-9A-F]{4,6})\}|(.)", pattern):
        if opening:
            branch_points.append(word)
        elif character == "|" and branch_points:
            words.append(word)
            word = branch_points[-1]
        elif character == ")" and branch_points:
            words.append(word)
            branch_points.pop()
            word = ""
        else:
            word += character or chr(int(code, 16))
    return list(filter(None, words))


def _literal(text: str) -> str:
    return "".join(character if character.isalpha() else rf"\x{{{ord(character):04X}}}" for character in text)
