"""Extending: give a base new tokens after all its old ones. Its methods differ only in `find_tokens`.

New tokens come in this order, and the first `add` of them are taken:

1. the user's special tokens;
2. the characters that the base loses, the commonest first;
3. the user's words;
4. the other letters of the corpus's alphabets that the base loses;
5. what the method finds.

With `keep`, the result is then pruned, and the new tokens stay.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar

import regex

from ...errors import OptionError
from ...text.alphabets import find_alphabet
from ...tokenizer.engine import Engine, byte_level_spelling, steps
from ...tokenizer.llama_cpp import overlapping
from ...tokenizer.reachability import can_be_word_piece
from ..partition import Partition
from ..request import NewToken, Request
from .bpe import learn_from_words
from .editing import MODEL_TYPES, Adaptation, Adapting, Addition, Base, Editable, count_tokens, grown, renumbering
from .pruning import Pruner

_FIRST_STAND_IN = 0x10000
_MOST_LETTERS = 2000
"""Chinese, Japanese and Korean list more, which would leave no room for learned tokens."""
_LONGEST_WORD = 1000
"""A WordPiece's time grows with the cube of a word's length, so its limit is raised no further."""


@dataclass(frozen=True)
class Proposal:
    """What a method would add, best first, so that a smaller extension is the start of a larger one."""

    additions: Sequence[Addition]
    why_short: str = "The corpus is too small"
    """What to say if it falls short of the count, as in "… for 2,000 new tokens"."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class GrowingBase:
    """The base with what has been added so far. A method learns on top of it."""

    start: Editable
    """The base before any addition, with the settings that this corpus needs."""
    editable: Editable
    engine: Engine
    characters: Counter[str]
    """The corpus's characters, as normalised; empty if the base has a token for every byte."""
    additions: tuple[Addition, ...] = ()
    lossless_count: int = 0
    """How many of the additions it takes to lose none of the corpus's own characters."""

    def plus(self, additions: Sequence[Addition]) -> "GrowingBase":
        if not additions:
            return self
        editable = grown(self.editable, additions)
        engine = Engine(editable.definition(), "The extended tokenizer")
        return replace(self, editable=editable, engine=engine, additions=(*self.additions, *additions))


class Extending(Adapting):
    job = "extend"
    model_types: ClassVar[tuple[str, ...]] = MODEL_TYPES

    @staticmethod
    @abstractmethod
    def find_tokens(request: Request, base: GrowingBase, corpus: Partition) -> Proposal:
        """List the tokens to add to `base`, which already has the required ones."""

    @classmethod
    def suits(cls, base: Engine) -> bool:
        """No method suits a word-level BPE, which marks the start or end of a word instead of keeping its space."""
        spelling = base.spelling
        keeps_spaces = spelling.byte_level or spelling.space_marker
        if base.model_type == "BPE" and (spelling.prefix or spelling.suffix or not keeps_spaces):
            return False
        return base.model_type in cls.model_types

    def propose(self, corpus: Partition) -> Iterator[Adaptation]:
        required = add_required_tokens(self.request, self.base, corpus)
        proposal = self.find_tokens(self.request, required, corpus)
        for count in self.request.counts:
            extension = self._extended(required, proposal, count, corpus)
            yield replace(extension, label=f"{self.label} +{count}") if self.request.is_sweep else extension

    def rival(self, method: type["Extending"], corpus: Partition) -> Adaptation:
        """The same base as another `method` would extend it. It is only scored, so its tokens are not counted."""
        required = add_required_tokens(self.request, self.base, corpus)
        proposal = method.find_tokens(self.request, required, corpus)
        (count,) = self.request.counts
        editable = grown(required.start, [*required.additions, *proposal.additions][:count])
        size = len(editable.tokens)
        return Adaptation(editable.definition(), count, size, label=method.label, method_notes=proposal.notes)

    def _extended(self, required: GrowingBase, proposal: Proposal, count: int, corpus: Partition) -> Adaptation:
        """The base with the first `count` new tokens, and then pruned if the request says so."""
        additions = [*required.additions, *proposal.additions][:count]
        editable = grown(required.start, additions)
        definition = editable.definition()
        engine = Engine(definition, "The extended tokenizer")
        counts = count_tokens(engine, corpus.training_documents())
        new_tokens = _new_tokens(self.base, editable, additions)
        # Letters are added so that no text is lost, however rare they are, so they say nothing of the size.
        letters = {addition.token for addition in required.additions if not addition.parts and not addition.matched}
        learned = [new for new in new_tokens if new.id not in engine.special_ids and new.token not in letters]
        occurrences = Counter({new.token: counts[new.id] for new in learned})

        notes = []
        needs = {"corpus's characters": required.lossless_count, "alphabet's letters": len(required.additions)}
        for what, least in needs.items():
            if count < least:
                notes.append(f"Some of the {what} are still lost. Adding {least:,} tokens covers them all.")
                break
        if required.start is not self.base.editable:
            limit = self.base.engine.backend.model.max_input_chars_per_word
            notes.append(
                f"The base loses any run of over {limit:,} characters "
                "without a space. Your text has long runs, so that limit is lifted."
            )
        if len(additions) < count:
            notes.append(f"{proposal.why_short} for {count:,} new tokens: it gave {len(additions):,}.")
        whole = Adaptation(
            definition,
            asked_size=count,
            size=len(editable.tokens),
            notes=tuple(notes),
            learned_tokens=list(occurrences),
            occurrences=occurrences,
            label=self.label,
            new_tokens=new_tokens,
            method_notes=proposal.notes,
        )
        if self.request.keep is None:
            return whole

        protected = [*self.base.protected_ids, *(token.id for token in new_tokens)]
        for word in self.request.words:  # It may be an old token, which the corpus does not use.
            alone, after_space = engine.ids([word, f" {word}"])
            protected += alone + after_space
        new_id = renumbering(Pruner(editable, engine, self.request.keep, protected).choose(counts))
        return replace(
            whole,
            definition=editable.with_only(new_id).definition(),
            size=len(new_id),
            new_tokens=tuple(replace(token, id=new_id[token.id]) for token in new_tokens),
            id_map={old: new for old, new in new_id.items() if old in self.base.editable.tokens},
        )


def add_required_tokens(request: Request, base: Base, corpus: Partition) -> GrowingBase:
    """Add what comes before any method's tokens: special tokens, lost characters and the user's words."""
    start, engine = base.editable, base.engine
    if engine.model_type == "WordPiece" and _has_long_runs(engine, chain(request.words, corpus.training_documents())):
        start = _without_word_limit(start)
        engine = Engine(start.definition(), "The extended tokenizer")
    characters: Counter[str] = Counter()
    if not engine.spelling.byte_level or engine.missing_bytes():
        for document in corpus.training_documents():
            characters.update(engine.normalise(document))

    needed = list("".join(map(engine.normalise, request.words)))
    if not engine.spelling.byte_fallback:
        needed += [character for character, _ in characters.most_common()]
    first = [*_special_tokens(engine, request.special_tokens), *missing_symbols(engine, needed)]
    growing = GrowingBase(start, start, engine, characters).plus(first)
    growing = growing.plus(_whole_words(growing, request.words))

    least = len(growing.additions)
    if not request.words:  # Then the rarest characters can be left out.
        least = sum(addition.matched == "special" for addition in first)
    if min(request.add) < least:
        raise OptionError(f"Your own words and special tokens do not fit. Add at least {least:,} tokens.")
    if base.gguf:
        _check_llama_cpp_can_match(growing)
    growing = replace(growing, lossless_count=len(growing.additions))
    if characters and not engine.spelling.byte_fallback:
        letters = "".join(map(engine.normalise, _alphabet_letters(corpus, characters)))
        growing = growing.plus(missing_symbols(growing.engine, letters))
    return growing


def missing_symbols(engine: Engine, characters: Iterable[str]) -> list[Addition]:
    """The tokens that `engine` lacks to spell each character, wherever in a word it stands."""
    symbols: list[str] = []
    for character in dict.fromkeys(characters):
        if not character.isspace():
            symbols += _symbols_of(engine, character)
    missing = [symbol for symbol in dict.fromkeys(symbols) if engine.backend.token_to_id(symbol) is None]
    return [Addition(symbol) for symbol in missing]


def stand_in(id_: int) -> str:
    """One character for a base token. A BPE run over such characters starts where the base's own cutting ends."""
    return chr(_FIRST_STAND_IN + id_)


def learn_over_tokens(base: Editable, runs: Counter[str], size: int, min_frequency: int) -> Iterator[Addition]:
    """Learn merges from runs of stand-ins, and give those that make a new token, spelt as the base spells its own."""
    learned = learn_from_words(runs, size, min_frequency)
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


def _alphabet_letters(corpus: Partition, characters: Counter[str]) -> list[str]:
    """The letters of the corpus's languages. If one has no known alphabet, also each character in its other case."""
    alphabets = [find_alphabet(code) for code in dict.fromkeys(text.language.code for text in corpus.texts)]
    known = [alphabet.letters for alphabet in alphabets if alphabet]
    letters = [letter for alphabet in known if len(alphabet) <= _MOST_LETTERS for letter in alphabet]
    if len(known) < len(alphabets):
        letters += [
            case for character, _ in characters.most_common() for case in (character.lower(), character.title())
        ]
    return letters


def _has_long_runs(engine: Engine, texts: Iterable[str]) -> bool:
    """Whether a word is past a WordPiece's limit. In a script without spaces, half of it shows that others will be."""
    limit = engine.backend.model.max_input_chars_per_word
    if limit >= _LONGEST_WORD:
        return False
    long_run = regex.compile(rf"\S{{{limit // 2 + 1},}}")
    pre_tokenizer = engine.backend.pre_tokenizer
    for text in texts:
        for run in long_run.findall(engine.normalise(text)):
            words = [word for word, _ in pre_tokenizer.pre_tokenize_str(run)] if pre_tokenizer else [run]
            if any(len(word) > (limit if word.isascii() else limit // 2) for word in words):
                return True
    return False


def _without_word_limit(word_piece: Editable) -> Editable:
    """The limit is raised, and a word that is past even that is cut into lengths that are not."""
    pattern = {"Regex": f".{{1,{_LONGEST_WORD}}}"}
    cut = {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
    rest = dict(word_piece.rest)
    rest["model"] = {**rest["model"], "max_input_chars_per_word": _LONGEST_WORD}
    rest["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [*steps(rest.get("pre_tokenizer")), cut]}
    return replace(word_piece, rest=rest)


def _check_llama_cpp_can_match(base: GrowingBase) -> None:
    """llama.cpp finds an added token wherever its text stands, and of two that overlap it takes the longer."""
    for addition in base.additions:
        if addition.matched == "as a word":
            raise OptionError(
                f"llama.cpp would not give our ids for “{addition.token}”. The base cuts it before merging, so it must "
                "be matched as a whole word, which a GGUF cannot say. Leave out that --word, or --gguf."
            )
    new = {addition.token for addition in base.additions if addition.matched}
    for pair in overlapping(token.content for token in base.engine.added.values()):
        if new.intersection(pair):
            raise OptionError(
                f"llama.cpp would not give our ids where “{pair[0]}” and “{pair[1]}” overlap: it takes the longer, not "
                "the first. Spell the new one otherwise, or leave out --gguf."
            )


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


def _whole_words(base: GrowingBase, words: Sequence[str]) -> list[Addition]:
    """A word joins the model's own vocabulary, unless the pre-tokenizer would cut it before the model sees it.

    Then it is an added token. Where a space is a token too, a second added token holds the word with its space.
    """
    engine = base.engine
    without_space, with_space = engine.ids(["a", "a "])
    keeps_spaces = len(with_space) > len(without_space)
    cuts = []
    matched = []
    for word in dict.fromkeys(words):
        (alone,) = engine.encode([word], offsets=True)
        if not alone.ids:
            raise OptionError(f"The base's normaliser deletes the word “{word}”.")
        is_cut = len(set(alone.word_ids)) > 1
        if is_cut:
            matched.append(Addition(word, matched="as a word"))
        else:
            cuts.append(alone.ids)
            if engine.bytes_of(alone.ids[0]).startswith(b" "):  # It is spelt the same after a space.
                continue
        (after_space,) = engine.encode([f" {word}"], offsets=True)
        if not is_cut and len(set(after_space.word_ids)) == 1:
            cuts.append(after_space.ids)
        elif keeps_spaces and f" {word}" not in base.editable.ids:
            # To match only a whole word, `tokenizers` would want no letter before the space either.
            matched.append(Addition(f" {word}", matched="anywhere"))

    if engine.model_type == "BPE":
        runs = Counter("".join(map(stand_in, ids)) for ids in cuts if len(ids) > 1)
        room = 2 * sum(map(len, runs))  # That is enough to make one token of every run.
        return [*(learn_over_tokens(base.editable, runs, room, 1) if runs else ()), *matched]
    joined = {}
    for ids in cuts:
        pieces = tuple(map(engine.raw, ids))
        token = base.editable.joined(*pieces)
        if token not in base.editable.ids:
            joined[token] = Addition(token, pieces)
    return [*joined.values(), *matched]


def _new_tokens(base: Base, editable: Editable, additions: Sequence[Addition]) -> tuple[NewToken, ...]:
    """Trace each addition back to the base's own tokens, from whose embeddings its own will start."""
    pieces_of: dict[str, tuple[int, ...]] = {}
    for addition in additions:
        pieces: list[int] = []
        for part in addition.parts:
            if part in pieces_of:
                pieces += pieces_of[part]
            else:
                pieces.append(base.editable.ids[part])
        if not addition.parts:
            pieces = _base_cut(base.engine, addition)
        pieces_of[addition.token] = tuple(pieces)
    return tuple(NewToken(editable.ids[token], token, pieces) for token, pieces in pieces_of.items())


def _base_cut(base: Engine, addition: Addition) -> list[int]:
    if addition.matched:  # Plain text, which has to go through the base's whole pipeline.
        return base.ids([addition.token])[0]
    if base.unknown_id is None and not base.spelling.byte_fallback:
        return []  # The base drops this character.
    return [piece.id for piece in base.backend.model.tokenize(base.spelling.bare(addition.token))]
