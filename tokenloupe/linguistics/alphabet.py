"""What a tokenizer does to each letter of an alphabet: whether it is one token, split, changed or lost.

Each letter is tokenized alone. That is not enough for a digraph: `sh` may be one token, while running text has
`Ees|hiya`, because an earlier merge took the `s`. So the cuts of digraphs are also counted in running text.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal

import regex

from ..corpora.corpus import Corpus, batches, bundled_corpus
from ..errors import OptionError
from ..output.blocks import Block, Details, Drawing, Finding, Note, Table
from ..output.html import escape, name_html, scrolling
from ..splitting.segments import split
from ..text.alphabets import Alphabet, find_alphabet, require_alphabet
from ..text.characters import graphemes, visible
from ..text.languages import Language, find_language
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.offsets import Alignment, align

_Span = tuple[int, int]
_State = Literal["lost", "split", "altered", "whole"]
"""The worst that happens to a letter. It is also the cell's CSS class."""

_OROMO = ("ch", "dh", "ny", "ph", "sh")
# Unicode CLDR lists only a-z for these languages.
_DIGRAPHS_NOT_IN_CLDR = {"orm_Latn": _OROMO, "gaz_Latn": _OROMO, "som_Latn": ("dh", "kh", "sh")}
_MOST_CHARACTERS = 50_000
_EXAMPLE_MARGIN = 12
_MOST_IN_FINDING = 20
_MOST_IN_SIGHT = 12
_MOST_DRAWN = 400
_UNHARMED = "✓"
_VERBS: dict[_State, str] = {"lost": "loses", "split": "needs several tokens for"}
_MEANING = (
    "✓ is one token. → shows what the normaliser changes a letter to. "
    "* marks a letter that gets other ids when its accent is typed as a separate character."
)
_METHOD = (
    "A letter in several tokens is split into bytes, or a digraph into its letters. A digraph's cuts are also "
    "counted in running text in that language, where there is any."
)


@dataclass
class DigraphCuts:
    occurrences: int = 0
    cut: int = 0
    example: str | None = None
    """The first word in which it is cut, with a bar at the cut."""


@dataclass(frozen=True)
class LetterFate:
    letter: str
    tokens: int
    """How many tokens the letter takes alone, without a word-start token that the tokenizer inserts."""
    lost: bool
    read_as: str | None
    """What the normaliser makes of it, where that differs."""
    forms_agree: bool | None
    """Whether its composed and decomposed spellings get the same ids. None if it has only one."""
    in_text: DigraphCuts | None = None
    """How often running text cuts it, in any casing. None unless it is a digraph that occurs there."""

    @property
    def split(self) -> bool:
        is_cut_in_text = self.in_text is not None and self.in_text.cut > 0
        return (self.tokens > 1 or is_cut_in_text) and not self.lost

    @property
    def state(self) -> _State:
        if self.lost:
            return "lost"
        if self.split:
            return "split"
        return "whole" if self.read_as is None else "altered"


Fates = Mapping[str, Sequence[LetterFate]]
"""The fates of the same letters in each tokenizer, by its name."""
_Row = tuple[LetterFate, ...]
"""One letter's fate in each tokenizer."""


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
    segments = [segment for segment in cut.segments if segment.text]  # An inserted word-start token has no text.
    normalised = "".join(segment.text if segment.read_as is None else segment.read_as for segment in segments).strip()
    composed = unicodedata.normalize("NFC", letter)
    decomposed = unicodedata.normalize("NFD", letter)
    return LetterFate(
        letter=letter,
        tokens=sum(len(segment.tokens) for segment in segments),
        lost=cut.lost_characters > 0,
        read_as=None if normalised == letter else normalised,
        forms_agree=None if composed == decomposed else tokenizer.encode(composed) == tokenizer.encode(decomposed),
    )


def typed_letters(text: str) -> tuple[str, ...]:
    """The letters that a user typed, each in both cases: `ɣ, ch` gives ɣ, Ɣ, ch and Ch."""
    typed = re.findall(r"[^\s,;{}]+", text)
    if not typed:
        raise OptionError("Type some letters, with spaces between them.")
    if len(typed) == 1 and len(graphemes(typed[0])) > 2:  # Too long for a digraph, so the spaces were left out.
        typed = graphemes(typed[0])
    letters = []
    for letter in typed:
        letters += [letter, letter.lower(), letter.title()]
    return tuple(dict.fromkeys(letters))


def letters_with_digraphs(alphabet: Alphabet) -> tuple[str, ...]:
    """CLDR leaves out the digraphs of some languages, such as Oromo's."""
    letters = list(alphabet.letters)
    for digraph in digraphs_of([alphabet.language]):
        letters += [digraph, digraph.capitalize()]
    return tuple(dict.fromkeys(letters))


def usual_letters(language: str, read_text: Callable[[], Sequence[str]]) -> tuple[tuple[str, ...], str]:
    """A language's alphabet, or else the letters that its text uses, and a sentence on where they are from."""
    if find_alphabet(language) is None:
        used = {grapheme for text in read_text() for grapheme in graphemes(text) if grapheme[0].isalpha()}
        if used:
            return tuple(sorted(used)), (
                f"No alphabet is known for “{language}”, so these are the letters that the start of its text uses. "
                "To check digraphs too, type the alphabet above."
            )
    alphabet = require_alphabet(language)
    letters = letters_with_digraphs(alphabet)
    source = f"The letters of {alphabet.language.name} as Unicode CLDR has them, with those used in loanwords."
    if letters != alphabet.letters:
        source += " Its digraphs are added."
    return letters, source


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


def running_text_of_files(corpus: Corpus, language: str | None) -> tuple[list[str], list[str]]:
    """As `running_text`, with notes on the reading. The user named these files, so the bundled text never stands in."""
    notes = [note for note in corpus.notes if note not in corpus.alignment_notes]
    if not find_language(corpus.languages, language or ""):
        own = [candidate for candidate in corpus.languages if candidate.code not in corpus.translations]
        first, *others = own or corpus.languages
        if others:
            notes.append(f"Digraphs are counted in the first text, {first.name}. Choose another with --column.")
        corpus = replace(corpus, languages=(first,))
    return running_text(corpus, language), notes


def is_digraph(letter: str) -> bool:
    """Whether a letter is written with several, as `sh` is. An accent does not count, however it is encoded."""
    return len(graphemes(letter)) > 1


def digraphs_of(languages: Iterable[Language]) -> list[str]:
    """The digraphs of those languages whose alphabet is known, in lower case."""
    digraphs: list[str] = []
    for language in dict.fromkeys(languages):
        alphabet = find_alphabet(language.code)
        digraphs += _DIGRAPHS_NOT_IN_CLDR.get(language.code, ())
        if alphabet:
            digraphs += map(str.lower, filter(is_digraph, alphabet.main))
    return list(dict.fromkeys(digraphs))


def count_digraph_cuts(engine: Engine, digraphs: Sequence[str], texts: Sequence[str]) -> dict[str, DigraphCuts]:
    """How often each digraph occurs in `texts`, in any casing, and how often a token ends inside it.

    Where two overlap, as `ts` and `sh` do in `tsh`, one of them must be cut, so neither is counted.
    """
    counts = {digraph: DigraphCuts() for digraph in digraphs}
    patterns = {digraph: _pattern(digraph) for digraph in digraphs}
    for text, alignment in zip(texts, align(engine, texts), strict=True):
        found = {match.span(): digraph for digraph, pattern in patterns.items() for match in pattern.finditer(text)}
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
    """Matches the digraph in any casing, with composed or separate accents, and with any kind of apostrophe."""
    spellings = [regex.escape(unicodedata.normalize(form, digraph)) for form in ("NFC", "NFD")]
    either = regex.sub("['’ʼ]", "['’ʼ]", "|".join(spellings))
    return regex.compile(either, regex.IGNORECASE)


def _without_overlaps(spans: Iterable[_Span]) -> list[_Span]:
    """Drop the spans that overlap another. One within a longer one, as `dz` is in `dzs`, is only part of that."""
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


def alphabet_blocks(
    fates: Fates, labels: Mapping[str, str], colours: Mapping[str, str] | None = None, source: str = ""
) -> list[Block]:
    """The most harmed letters are in sight. Only HTML needs `colours`; `source` says where the letters are from."""

    def grid(rows: Sequence[_Row]) -> Drawing:
        cells = [[_shown(row[0].letter), *map(_cell, row)] for row in rows]
        table = Table(["Letter", *(labels[name] for name in fates)], cells)
        return Drawing(partial(_grid_html, rows, {name: labels[name] for name in fates}, colours or {}), [table])

    rows = sorted(zip(*fates.values(), strict=True), key=_harm, reverse=True)
    in_sight, others = rows[:_MOST_IN_SIGHT], rows[_MOST_IN_SIGHT:]
    return [
        Finding(_finding(fates, labels), source),
        grid(in_sight),
        Note(f"These are the {len(in_sight)} most harmed of {len(rows):,} letters." if others else ""),
        Note(_MEANING),
        Details(f"The other letters: {len(others):,}", [grid(others)] if others else []),
        Details("How letters are checked", [Note(_METHOD)]),
    ]


def alphabet_json(letters: Sequence[str], fates: Fates) -> dict[str, object]:
    rows = [
        {
            "tokenizer": name,
            "lost": [fate.letter for fate in own if fate.lost],
            "split": [fate.letter for fate in own if fate.split],
            "changed": [fate.letter for fate in own if fate.read_as is not None],
            "forms_differ": [fate.letter for fate in own if fate.forms_agree is False],
            "tokens": {fate.letter: fate.tokens for fate in own},
            "digraphs_in_text": {fate.letter: vars(fate.in_text) for fate in own if fate.in_text},
        }
        for name, own in fates.items()
    ]
    return {"letters": letters, "rows": rows}


def _finding(fates: Fates, labels: Mapping[str, str]) -> str:
    """Names the tokenizer that loses most letters or, if none loses any, the one that splits most."""
    for state, verb in _VERBS.items():
        affected = {name: [fate.letter for fate in own if fate.state == state] for name, own in fates.items()}
        worst = max(affected, key=lambda name: len(affected[name]))
        letters = affected[worst]
        if not letters:
            continue
        listed = " ".join(map(_shown, letters[:_MOST_IN_FINDING]))
        if len(letters) > _MOST_IN_FINDING:
            listed += " …"
        return f"{labels[worst]} {verb} {len(letters):,} of these {len(fates[worst]):,} letters: {listed}"
    return "No letter is lost or split by these tokenizers."


def _harm(row: _Row) -> tuple[bool, bool, bool]:
    """Lost letters sort highest, then split ones, then those that anything else happens to."""
    return (
        any(fate.lost for fate in row),
        any(fate.split for fate in row),
        any(_cell(fate) != _UNHARMED for fate in row),
    )


def _grid_html(rows: Sequence[_Row], labels: Mapping[str, str], colours: Mapping[str, str]) -> str:
    """The table of letters by tokenizers, with each cell coloured by the letter's fate."""
    head = "".join(f'<th scope="col">{name_html(label, colours[name])}</th>' for name, label in labels.items())
    body = ""
    for row in rows[:_MOST_DRAWN]:
        cells = "".join(f'<td class="{fate.state}">{escape(_cell(fate))}</td>' for fate in row)
        body += f'<tr><th scope="row"><bdi>{escape(_shown(row[0].letter))}</bdi></th>{cells}</tr>'
    caption = f"<caption>Showing {_MOST_DRAWN} of {len(rows):,} letters.</caption>" if len(rows) > _MOST_DRAWN else ""
    head = f'<thead><tr><th scope="col">Letter</th>{head}</tr></thead>'
    return scrolling(f'<table class="tl-table tl-letters">{caption}{head}<tbody>{body}</tbody></table>', "Letters")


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
