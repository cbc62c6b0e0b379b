"""The tokens that a tokenizer can never produce (Purason et al., arXiv 2512.03989).

A BPE or a Unigram that cuts a token's own text otherwise does so within any longer text too. A WordPiece always
finds a token in its own text, so there the question is whether the pre-tokenizer ever lets that text through whole.
"""

from collections.abc import Iterable

from .engine import Engine, failing_as

_CARRIER = "q"
"""Stands for the start of a word. No accent combines with it into another character."""


def unreachable_ids(engine: Engine, among: Iterable[int] | None = None) -> list[int]:
    """The ids that no text gives, in order. Added tokens, fallback bytes and the unknown token are never listed."""
    if among is None:
        among = engine.backend.get_vocab().values()
    ids = set(among) - engine.added.keys() - {engine.unknown_id}
    with failing_as("The tokenizer failed on one of its own tokens"):
        if engine.model_type == "WordPiece":
            return [id_ for id_ in sorted(ids) if not can_be_word_piece(engine, engine.raw(id_))]
        return [id_ for id_ in sorted(ids) if not _model_gives(engine, id_)]


def can_be_word_piece(engine: Engine, token: str) -> bool:
    """Whether some word can hold `token`. In BERT `##,` cannot, since the pre-tokenizer sets each comma apart."""
    text = engine.spelling.bare(token)
    if engine.spelling.byte_level:  # Its text may be part of a character, which cannot be tried.
        return True
    if text == token:
        return _stays_whole(engine, text)
    return _stays_whole(engine, _CARRIER + text) or _stays_whole(engine, text[0] + text)


def _stays_whole(engine: Engine, word: str) -> bool:
    normalised = engine.normalise(word)
    pre_tokenizer = engine.backend.pre_tokenizer
    if pre_tokenizer is None:
        return word in normalised
    return any(word in pre_token for pre_token, _ in pre_tokenizer.pre_tokenize_str(normalised))


def _model_gives(engine: Engine, id_: int) -> bool:
    token = engine.raw(id_)
    spelling = engine.spelling
    if spelling.symbols(token) == 1:
        return True
    continues_a_word = spelling.prefix and token.startswith(spelling.prefix)
    if continues_a_word or not token.endswith(spelling.suffix):  # It cannot be tried as a word of its own.
        return True
    pieces = engine.backend.model.tokenize(spelling.bare(token))
    return len(pieces) == 1 and pieces[0].id == id_
