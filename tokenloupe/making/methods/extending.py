"""The ways to find new tokens. A new one is a file beside this, and a row here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import regex
from tokenizers import Encoding

from ...errors import OptionError
from ...tokenizer.engine import BYTE_CHARACTERS, Engine, byte_level_spelling
from ...tokenizer.handle import engine_of
from ...tokenizer.reachability import can_be_word_piece
from ..adapting_request import AdaptingRequest
from ..partition import Partition
from ..recipe import load_recipe
from ..words import trainable
from .bpe import Learned, build, learn, learn_from_words
from .editing import Addition, Editable, Proposal, batches, grown

# MERGED Learn merges of a base's own tokens.  Each base token is written as one stand-in character, so an ordinary
# MERGED BPE run over those characters starts exactly where the base's own cutting ends.


MIN_FREQUENCY = 2
_FIRST_STAND_IN = 0x10000
_BARRIER = " "
"""Stands where no merge may cross."""
_LONGEST_RUN = 64
_LETTER = regex.compile(r"[\p{L}\p{M}\u200c\u200d]")
_LETTER_OR_JOINER = regex.compile(rf"{_LETTER.pattern}|[-'’]")  # As in Kabyle yewwi-d and Oromo ta'e.


def learn_over_tokens(base: Editable, engine: Engine, documents: Iterable[str], count: int) -> list[Addition]:
    """Up to `count` new tokens, in the order learned. `engine` is the loaded `base`."""
    runs = Counter(_runs(engine, documents))
    symbols = len(set("".join(runs)))
    spare = count + 1000  # For merges that make no new token.
    learned = learn_from_words(runs, symbols + count + spare, MIN_FREQUENCY)
    return list(islice(_new_tokens(learned, base), count))


def merges_joining(base: Editable, cuts: Sequence[Sequence[int]]) -> list[Addition]:
    """The merges that make one token of each of `cuts`."""
    runs = Counter("".join(map(_symbol, ids)) for ids in cuts if len(ids) > 1)
    if not runs:
        return []
    room = 2 * sum(map(len, runs))
    return list(_new_tokens(learn_from_words(runs, room, 1), base))


def _symbol(id_: int) -> str:
    return chr(_FIRST_STAND_IN + id_)


def _new_tokens(learned: Learned, base: Editable) -> Iterator[Addition]:
    """The merges of stand-ins that make a new token, spelt as the base spells its own."""
    spelling = {symbol: base.tokens[ord(symbol) - _FIRST_STAND_IN] for symbol in learned.symbols}
    known_tokens = set(base.ids)
    for left, right in learned.merges:
        if left not in spelling or right not in spelling:  # It builds on a merge that was passed over.
            continue
        parts = (spelling[left], spelling[right])
        token = base.joined(*parts)
        # In a BPE, a second route to a token would set off old merges that this run knows nothing of.
        if token in known_tokens and base.model_type == "BPE":
            continue
        spelling[left + right] = token
        if token not in known_tokens:
            known_tokens.add(token)
            yield Addition(token, parts)


def _runs(base: Engine, documents: Iterable[str]) -> Iterator[str]:
    """Each run of base tokens that merges may join."""
    stand_in = cache(partial(_stand_in, base))
    for batch in batches(trainable(documents, [])):
        for encoding in base.encode(batch, offsets=True):
            for run in _in_stand_ins(encoding, stand_in).split():
                for start in range(0, len(run), _LONGEST_RUN):
                    yield run[start : start + _LONGEST_RUN]


def _in_stand_ins(encoding: Encoding, stand_in: Callable[[int], str]) -> str:
    """With a barrier wherever the base's pre-tokenizer cut."""
    written = []
    previous_word = None
    for word, id_ in zip(encoding.word_ids, encoding.ids, strict=True):
        if word != previous_word:
            written.append(_BARRIER)
        written.append(stand_in(id_))
        previous_word = word
    return "".join(written)


def _stand_in(base: Engine, id_: int) -> str:
    """With a barrier on each side where the token may not merge."""
    if id_ in base.added or id_ == base.unknown_id or base.spelling.is_fallback_byte(base.raw(id_)):
        return _BARRIER
    symbol = _symbol(id_)
    if base.spelling.byte_level:
        return symbol
    # SentencePiece-style tokenizers may not split at all. As in their training, only words grow.
    text = base.bytes_of(id_).decode()
    allowed = _LETTER if base.model_type == "BPE" else _LETTER_OR_JOINER
    if not all(map(allowed.match, text.removeprefix(" "))):
        return _BARRIER + symbol + _BARRIER
    if text.startswith(" "):
        return _BARRIER + symbol
    return symbol


# MERGED What is added before any method runs: the characters that the base loses, and the user's own tokens.


@dataclass(frozen=True)
class Groundwork:
    """The base with what has been added so far. A method learns on top of it."""

    editable: Editable
    engine: Engine
    characters: Counter[str]
    """The corpus's, as normalised. Empty if the base has a token for every byte."""
    additions: tuple[Addition, ...] = ()

    def plus(self, additions: Sequence[Addition]) -> "Groundwork":
        if not additions:
            return self
        editable = grown(self.editable, additions)
        engine = Engine(editable.definition(), "The extended tokenizer")
        return replace(self, editable=editable, engine=engine, additions=(*self.additions, *additions))


def add_required_tokens(request: AdaptingRequest, base: Editable, engine: Engine, parts: Partition) -> Groundwork:
    characters: Counter[str] = Counter()
    if not engine.spelling.byte_level or engine.missing_bytes():
        for document in parts.training_documents():
            characters.update(engine.normalise(document))

    needed = list("".join(map(engine.normalise, request.words)))
    if not engine.spelling.byte_fallback:
        needed += [character for character, _ in characters.most_common()]
    first = [*_special_tokens(engine, request.special_tokens), *missing_symbols(engine, needed)]
    groundwork = Groundwork(base, engine, characters).plus(first)
    groundwork = groundwork.plus(_whole_words(groundwork, request.words))

    least = len(groundwork.additions)
    if not request.words:  # Then the rarest characters can be left out.
        least = sum(addition.matched == "special" for addition in first)
    if min(request.add) < least:
        raise OptionError(f"Your own words and special tokens do not fit. Add at least {least:,} tokens.")
    return groundwork


def missing_symbols(engine: Engine, characters: Iterable[str]) -> list[Addition]:
    """The tokens that `engine` lacks to spell each character, wherever in a word it stands."""
    symbols: list[str] = []
    for character in dict.fromkeys(characters):
        if not character.isspace():
            symbols += _symbols_of(engine, character)
    missing = [symbol for symbol in dict.fromkeys(symbols) if engine.backend.token_to_id(symbol) is None]
    return [Addition(symbol) for symbol in missing]


def _symbols_of(engine: Engine, character: str) -> list[str]:
    if engine.spelling.byte_level:
        return list(byte_level_spelling(character.encode()))
    if engine.model_type == "WordPiece":
        forms = (character, engine.spelling.prefix + character)
        return [form for form in forms if can_be_word_piece(engine, form)]
    return [character]


def _special_tokens(engine: Engine, tokens: Sequence[str]) -> list[Addition]:
    additions = []
    for token in dict.fromkeys(tokens):
        id_ = engine.backend.token_to_id(token)
        if id_ is None:
            additions.append(Addition(token, matched="special"))
        elif id_ not in engine.special_ids:
            raise OptionError(f"“{token}” is an ordinary token already. Spell the special one apart, as in <{token}>.")
    return additions


def _whole_words(groundwork: Groundwork, words: Sequence[str]) -> list[Addition]:
    """A word joins the model's own vocabulary, unless the pre-tokenizer would cut it before the model sees it."""
    engine = groundwork.engine
    cuts = []
    matched = []
    for word in dict.fromkeys(words):
        (alone,) = engine.encode([word], offsets=True)
        if not alone.ids:
            raise OptionError(f"The base's normaliser deletes the word “{word}”.")
        if len(set(alone.word_ids)) > 1:
            matched.append(Addition(word, matched="as a word"))
            continue
        cuts.append(alone.ids)
        if not engine.bytes_of(alone.ids[0]).startswith(b" "):  # After a space, it is spelt otherwise.
            (after_space,) = engine.encode([f" {word}"], offsets=True)
            if len(set(after_space.word_ids)) == 1:
                cuts.append(after_space.ids)

    if engine.model_type == "BPE":
        return merges_joining(groundwork.editable, cuts) + matched
    joined = {}
    for ids in cuts:
        pieces = tuple(map(engine.raw, ids))
        token = groundwork.editable.joined(*pieces)
        if token not in groundwork.editable.ids:
            joined[token] = Addition(token, pieces)
    return [*joined.values(), *matched]


# MERGED Continued BPE training (Purason et al., arXiv 2512.03989): new merges on top of the base's own cuts.  A
# MERGED Unigram or a WordPiece has no merges, so it gets only the tokens that they make.


_WHY_SHORT = (
    "The corpus is too small, or the base cuts this language's words up before merging (as GPT-2 does at vowel signs),"
)


def propose_continued(request: AdaptingRequest, groundwork: Groundwork, parts: Partition) -> Proposal:
    # A character that the base spells as fallback bytes must be a token before it can merge.
    frequent = [character for character, count in groundwork.characters.most_common() if count >= MIN_FREQUENCY]
    characters = missing_symbols(groundwork.engine, frequent)
    ready = groundwork.plus(characters)
    merged = learn_over_tokens(ready.editable, ready.engine, parts.training_documents(), max(request.add))
    return Proposal(characters + merged, _WHY_SHORT)


# MERGED The Oromo-BBPE card's way to extend a tokenizer: `add_tokens` of a donor's decoded vocabulary.


_TRAINED_HERE = "No donor was named, so one was trained on this corpus by the Oromo-BBPE card's recipe."


def propose_from_donor(request: AdaptingRequest, groundwork: Groundwork, parts: Partition) -> Proposal:
    """The donor's tokens that the base lacks."""
    if request.donor:
        additions = _tokens_to_add(groundwork.editable, engine_of(request.donor))
        return Proposal(additions, why_short="The donor is too small")
    donor = _train_donor(parts, max(request.add))
    return Proposal(_tokens_to_add(groundwork.editable, donor), notes=(_TRAINED_HERE,))


def _train_donor(parts: Partition, count: int) -> Engine:
    recipe = load_recipe("oromo")
    size = 3 * count + 1000  # Many of a donor's tokens are in the base already.
    without_specials = recipe.with_options({"special_tokens": []})
    learned = learn(without_specials, parts.training_documents(), size, BYTE_CHARACTERS)
    return Engine(build(recipe, learned, size).definition, "The donor")


def _tokens_to_add(base: Editable, donor: Engine) -> list[Addition]:
    ordinary_ids = set(donor.backend.get_vocab().values()) - donor.special_ids
    texts = []
    for id_ in sorted(ordinary_ids):
        data = donor.bytes_of(id_)
        if len(data) == 1:  # The donor's alphabet, which it did not learn.
            continue
        text = data.decode(errors="replace")
        if not text.strip() or "\ufffd" in text:  # Only space, or part of a character.
            continue
        # Text that is already some token's spelling would be given that token's id, whatever it stands for.
        if text not in base.ids:
            texts.append(text)
    return [Addition(text, matched="anywhere") for text in dict.fromkeys(texts)]


# MERGED The ways to find new tokens. A new one is a file beside this, and a row here.


@dataclass(frozen=True)
class ExtendingMethod:
    label: str
    """Its tokenizer's name among the scores."""
    choice: str
    """How the page offers it."""
    model_types: tuple[str, ...]
    propose: Callable[[AdaptingRequest, Groundwork, Partition], Proposal]


MODEL_TYPES = ("BPE", "Unigram", "WordPiece")
# By what `--method` takes.
EXTENDING_METHODS = {
    "continued": ExtendingMethod("continued BPE", "Continued BPE (recommended)", MODEL_TYPES, propose_continued),
    "donor": ExtendingMethod("donor's tokens added", "Add a donor's tokens (BPE only)", ("BPE",), propose_from_donor),
}


def methods_suiting(base: Engine) -> dict[str, ExtendingMethod]:
    spelling = base.spelling
    marks_words = spelling.prefix or spelling.suffix
    keeps_spaces = spelling.byte_level or spelling.space_marker
    if base.model_type == "BPE" and (marks_words or not keeps_spaces):
        return {}
    return {name: method for name, method in EXTENDING_METHODS.items() if base.model_type in method.model_types}
