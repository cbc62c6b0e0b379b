"""The grid of letters by tokenizers."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import regex

from ..corpora.corpus import Corpus, batches, bundled_corpus
from ..errors import OptionError
from ..output.blocks import Table
from ..output.html import escape, name_html, notes_html, scrolling
from ..splitting.segments import split
from ..text.alphabets import Alphabet, find_alphabet
from ..text.characters import graphemes, visible
from ..text.languages import Language, find_language
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.offsets import Alignment, align

# MERGED How often a tokenizer cuts a digraph in running text. `sh` alone may be one token, while a text has
# MERGED `Ees|hiya`.


_Span = tuple[int, int]
_EXAMPLE_MARGIN = 12
_MOST_CHARACTERS = 50_000
# CLDR lists only a-z for these.
_OROMO = ("ch", "dh", "ny", "ph", "sh")
_NOT_IN_CLDR = {"orm_Latn": _OROMO, "gaz_Latn": _OROMO, "som_Latn": ("dh", "kh", "sh")}


@dataclass
class DigraphCuts:
    occurrences: int = 0
    cut: int = 0
    example: str | None = None
    """The first word in which it is cut, with a bar at the cut."""


def is_digraph(letter: str) -> bool:
    """A letter with an accent is none, however it is encoded."""
    return len(graphemes(letter)) > 1


def digraphs_of(languages: Iterable[Language]) -> list[str]:
    """In lower case, from the alphabets that are known."""
    digraphs: list[str] = []
    for language in dict.fromkeys(languages):
        alphabet = find_alphabet(language.code)
        digraphs += _NOT_IN_CLDR.get(language.code, ())
        if alphabet:
            digraphs += map(str.lower, filter(is_digraph, alphabet.main))
    return list(dict.fromkeys(digraphs))


def running_text(corpus: Corpus, language: str | None) -> list[str]:
    """The start of the corpus's text in that language, or of its only text; else the bundled text's. May be empty."""
    found = find_language(corpus.languages, language or "")
    if found is None and len(corpus.languages) == 1:
        found = corpus.languages[0]
    if found is None:
        corpus = bundled_corpus()
        found = find_language(corpus.languages, language or "")
    if found is None:
        return []
    first_units: list[str] = next(batches(corpus.readers[found.code](), _MOST_CHARACTERS), [])
    return [unit[:_MOST_CHARACTERS] for unit in first_units]


def count_digraph_cuts(engine: Engine, digraphs: Sequence[str], texts: Sequence[str]) -> dict[str, DigraphCuts]:
    """In any casing. Where two overlap, as `ts` and `sh` do in `tsh`, one must be cut, and neither is counted."""
    counts = {digraph: DigraphCuts() for digraph in digraphs}
    patterns = {digraph: _pattern(digraph) for digraph in digraphs}
    for text, alignment in zip(texts, align(engine, texts), strict=True):
        found = _occurrences(patterns, text)
        cuts = _cuts(alignment)
        for start, end in _without_overlaps(found):
            count = counts[found[start, end]]
            count.occurrences += 1
            inside = [cuts[half] for half in range(2 * start + 1, 2 * end) if half in cuts]
            if inside:
                count.cut += 1
                count.example = count.example or _word_cut_at(text, inside[0])
    return counts


def _pattern(digraph: str) -> regex.Pattern[str]:
    spellings = [regex.escape(unicodedata.normalize(form, digraph)) for form in ("NFC", "NFD")]
    either = regex.sub("['’ʼ]", "['’ʼ]", "|".join(spellings))
    return regex.compile(either, regex.IGNORECASE)


def _occurrences(patterns: dict[str, regex.Pattern[str]], text: str) -> dict[_Span, str]:
    found = {}
    for digraph, pattern in patterns.items():
        for match in pattern.finditer(text):
            found[match.span()] = digraph
    return found


def _without_overlaps(spans: Iterable[_Span]) -> list[_Span]:
    """One that lies within a longer one, as `dz` does in `dzs`, is part of that."""
    outermost: list[_Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outermost or end > outermost[-1][1]:
            outermost.append((start, end))
    overlapping = set()
    for first, second in pairwise(outermost):
        if second[0] < first[1]:
            overlapping.update([first, second])
    return [span for span in outermost if span not in overlapping]


def _cuts(alignment: Alignment) -> dict[int, int]:
    """Each cut's position, by its place in half characters: 2n is before character n, and 2n + 1 is inside it."""
    spans = [(start, end) for start, end in alignment.spans if start < end]
    cuts = {}
    for (_, previous_end), (start, _) in pairwise(spans):
        is_inside_character = start < previous_end
        cuts[2 * start + is_inside_character] = start
    return cuts


def _word_cut_at(text: str, position: int) -> str:
    before = text[max(position - _EXAMPLE_MARGIN, 0) : position]
    after = text[position : position + _EXAMPLE_MARGIN]
    word_start = regex.split(r"\s", before)[-1]
    word_end = regex.split(r"\s", after)[0]
    return f"{word_start}|{word_end}"


# MERGED The letters to check when the user has typed none.


def letters_with_digraphs(alphabet: Alphabet) -> tuple[str, ...]:
    """CLDR leaves out the digraphs of some languages, such as Oromo's."""
    letters = list(alphabet.letters)
    for digraph in digraphs_of([alphabet.language]):
        letters += [digraph, digraph.capitalize()]
    return tuple(dict.fromkeys(letters))


def letters_used_in(texts: Sequence[str]) -> tuple[str, ...]:
    """Each with its accents, as it was typed."""
    found: set[str] = set()
    for text in texts:
        found.update(graphemes(text))
    letters = [grapheme for grapheme in found if grapheme[0].isalpha()]
    return tuple(sorted(letters))


# MERGED What a tokenizer does to each letter of an alphabet.


@dataclass(frozen=True)
class LetterFate:
    letter: str
    tokens: int
    """Not counting a word-start token that the tokenizer inserts."""
    lost: bool
    read_as: str | None
    """What the normaliser makes of it, where that differs."""
    forms_agree: bool | None
    """Whether its composed and decomposed spellings get the same ids. None if it has only one."""
    in_text: DigraphCuts | None = None
    """For a digraph that occurs in the running text, in any casing."""

    @property
    def split(self) -> bool:
        is_cut_in_text = self.in_text is not None and self.in_text.cut > 0
        return (self.tokens > 1 or is_cut_in_text) and not self.lost


def typed_letters(text: str) -> tuple[str, ...]:
    """With spaces or commas between them, letters may be digraphs. Each comes with its capital."""
    typed = re.findall(r"[^\s,;{}]+", text)
    if not typed:
        raise OptionError("Type some letters, with spaces between them.")
    if len(typed) == 1 and len(graphemes(typed[0])) > 2:  # Too long for a digraph, so the spaces were left out.
        typed = graphemes(typed[0])
    letters = []
    for letter in typed:
        letters += [letter, letter.lower(), letter.title()]
    return tuple(dict.fromkeys(letters))


def letter_fates(tokenizer: Tokenizer, letters: Sequence[str], texts: Sequence[str] = ()) -> tuple[LetterFate, ...]:
    """A digraph that is one token alone may still be cut in `texts`, so it is counted there too."""
    digraphs = list(dict.fromkeys(map(str.lower, filter(is_digraph, letters))))
    cuts = count_digraph_cuts(engine_of(tokenizer), digraphs, texts) if digraphs and texts else {}
    fates = []
    for letter in letters:
        fate = _fate(tokenizer, letter)
        in_text = cuts.get(letter.lower())
        if in_text and in_text.occurrences:
            fate = replace(fate, in_text=in_text)
        fates.append(fate)
    return tuple(fates)


def _fate(tokenizer: Tokenizer, letter: str) -> LetterFate:
    cut = split(tokenizer, letter)
    tokens = 0
    normalised = ""
    for segment in cut.segments:
        if not segment.text:  # An inserted token, such as a word's start.
            continue
        tokens += len(segment.tokens)
        if segment.read_as is None:
            normalised += segment.text
        else:
            normalised += segment.read_as
    normalised = normalised.strip()
    return LetterFate(
        letter=letter,
        tokens=tokens,
        lost=cut.lost_characters > 0,
        read_as=None if normalised == letter else normalised,
        forms_agree=_forms_agree(tokenizer, letter),
    )


def _forms_agree(tokenizer: Tokenizer, letter: str) -> bool | None:
    composed = unicodedata.normalize("NFC", letter)
    decomposed = unicodedata.normalize("NFD", letter)
    if composed == decomposed:
        return None
    return tokenizer.encode(composed) == tokenizer.encode(decomposed)


# MERGED The grid of letters by tokenizers.


Fates = Mapping[str, Sequence[LetterFate]]
"""By tokenizer name, each for the same letters."""

_Row = tuple[LetterFate, ...]
"""One letter's fate in each tokenizer."""
_State = Literal["lost", "split", "altered", "whole"]
"""The worst that happens to a letter. It is also the cell's CSS class."""

_MOST_SHOWN = 400
_MOST_IN_FINDING = 20
_UNHARMED = "✓"
_VERBS: dict[_State, str] = {"lost": "loses", "split": "needs several tokens for"}
_MEANING = (
    "✓ is one token. A letter in several tokens is split into bytes, or a digraph into its letters. A digraph's cuts "
    "are also counted in running text in that language, where there is any. → shows what the "
    "normaliser changes it to. * marks a letter that gets other ids when its accent is typed as a separate character."
)


def letters_finding(fates: Fates, labels: Mapping[str, str]) -> str:
    """Names the tokenizer that loses most letters or, if none loses any, the one that splits most."""
    for state, verb in _VERBS.items():
        affected = {name: _letters_in(state, fates[name]) for name in fates}
        worst = max(affected, key=lambda name: len(affected[name]))
        letters = affected[worst]
        if not letters:
            continue
        listed = " ".join(map(_shown, letters[:_MOST_IN_FINDING]))
        if len(letters) > _MOST_IN_FINDING:
            listed += " …"
        return f"{labels[worst]} {verb} {len(letters):,} of these {len(fates[worst]):,} letters: {listed}"
    return "No letter is lost or split by these tokenizers."


def letters_table(fates: Fates, labels: Mapping[str, str]) -> Table:
    names = [labels[name] for name in fates]
    rows = []
    for row in _worst_first(fates):
        rows.append([_shown(row[0].letter), *map(_cell, row)])
    return Table(["Letter", *names], rows, [_MEANING])


def letters_html(fates: Fates, labels: Mapping[str, str], colours: Mapping[str, str]) -> str:
    rows = _worst_first(fates)
    head = '<th scope="col">Letter</th>'
    for name in fates:
        head += f'<th scope="col">{name_html(labels[name], colours[name])}</th>'
    body = "".join(map(_row_html, rows[:_MOST_SHOWN]))
    table = f'<table class="tl-table tl-letters"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'

    notes = [_MEANING]
    if len(rows) > _MOST_SHOWN:
        notes.append(f"Showing {_MOST_SHOWN} of {len(rows):,} letters.")
    return notes_html(notes) + scrolling(table, "Letters")


def _row_html(row: _Row) -> str:
    cells = f'<th scope="row"><bdi>{escape(_shown(row[0].letter))}</bdi></th>'
    for fate in row:
        cells += f'<td class="{_state(fate)}">{escape(_cell(fate))}</td>'
    return f"<tr>{cells}</tr>"


def _worst_first(fates: Fates) -> list[_Row]:
    """Lost letters, then those that anything else happens to, then the rest."""

    def rank(row: _Row) -> int:
        if any(fate.lost for fate in row):
            return 0
        if any(_cell(fate) != _UNHARMED for fate in row):
            return 1
        return 2

    return sorted(zip(*fates.values(), strict=True), key=rank)


def _letters_in(state: _State, fates: Sequence[LetterFate]) -> list[str]:
    letters = []
    for fate in fates:
        if _state(fate) == state:
            letters.append(fate.letter)
    return letters


def _state(fate: LetterFate) -> _State:
    if fate.lost:
        return "lost"
    if fate.split:
        return "split"
    if fate.read_as is not None:
        return "altered"
    return "whole"


def _cell(fate: LetterFate) -> str:
    parts = []
    if fate.lost:
        parts.append("lost")
    if fate.split and fate.tokens > 1:
        parts.append(f"{fate.tokens} tokens")
    if fate.split and fate.in_text and fate.in_text.cut:
        cuts = fate.in_text
        parts.append(f"(cut {cuts.cut:,} of {cuts.occurrences:,} times, as in {cuts.example})")
    if fate.read_as is not None and not fate.lost:
        parts += ["→", visible(fate.read_as) or "nothing"]
    text = " ".join(parts) or _UNHARMED
    if fate.forms_agree is False:
        text += " *"
    return text


def _shown(letter: str) -> str:
    """A combining mark is drawn on a dotted circle, as in alphabet charts."""
    if unicodedata.category(letter[0]).startswith("M"):
        return "◌" + visible(letter)
    return visible(letter)
