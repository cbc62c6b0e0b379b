"""A large Unigram with only the pieces that some given texts hold, which cuts those texts as the whole one does.

`tokenizers` keeps a Unigram's pieces in a trie, which takes 350 MB for xlm-roberta. A piece that occurs nowhere in a
text can be in no cut of it. Such pieces are made empty here, and keep their ids and their scores, so the size of the
vocabulary and the score of an unknown character stay as they were.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray

from ..memory import release_freed_memory
from ..text.characters import code_points
from .engine import Definition, Engine
from .handle import Tokenizer, from_definition, training_record
from .word_counting import suits_word_counting

FEWEST_PIECES = 100_000
"""A smaller vocabulary is not worth narrowing."""
_WORD_MARK = "▁"
_WHITESPACE = regex.compile(r"\p{White_Space}+")
_GOLDEN_RATIO = np.uint32(0x9E3779B9)  # Knuth's multiplier for hashing.
_IGNORED_BITS = 9


def narrowed(tokenizer: Tokenizer, texts: Iterable[str]) -> Tokenizer:
    """A tokenizer that is good for `texts` and their words alone. It is `tokenizer` itself if none is sure to be."""
    definition = _narrowed_definition(tokenizer, texts)
    release_freed_memory()
    if definition is None:
        return tokenizer
    narrow = from_definition(tokenizer.name, definition, tokenizer.origin.place)
    return replace(narrow, label=tokenizer.label, record_in_files=training_record(tokenizer))


def _narrowed_definition(tokenizer: Tokenizer, texts: Iterable[str]) -> Definition | None:
    source = tokenizer.read()
    if '"unk_id"' not in source.json:  # Only a Unigram has one, and any other is spared the parsing.
        return None
    try:
        whole = json.loads(source.json)
        model = whole["model"]
        pieces = [piece for piece, _ in model["vocab"]]
        needed = {pieces[model["unk_id"]], *(token["content"] for token in whole["added_tokens"])}
    except (ValueError, LookupError, TypeError):  # The engine will say what is wrong with it.
        return None
    if len(pieces) < FEWEST_PIECES or model.get("byte_fallback") or _WORD_MARK not in pieces:
        return None
    bare_model = model | {"vocab": [[piece, 0.0] for piece in sorted({*needed, _WORD_MARK})], "unk_id": 0}
    pipeline = Engine(Definition(json.dumps(whole | {"model": bare_model})), tokenizer.label)
    if not suits_word_counting(pipeline):
        return None

    normalised = []
    for text in texts:
        normalised.append(pipeline.normalise(text))
        # What follows an added token starts a word, and so has pieces that are not looked for here.
        if any(token.content in text or token.content in normalised[-1] for token in pipeline.added.values()):
            return None
    may_occur = _may_occur(pieces, _WHITESPACE.sub(_WORD_MARK, " " + " ".join(normalised)))
    for entry, is_kept in zip(model["vocab"], may_occur.tolist(), strict=True):
        if not is_kept and len(entry[0]) > 1 and entry[0] not in needed:
            entry[0] = ""
    return replace(source, json=json.dumps(whole, separators=(",", ":")))


def _may_occur(pieces: Sequence[str], text: str) -> NDArray[np.bool_]:
    """For each piece, whether `text` holds it. It compares hashes, so it is now and then wrongly True, but never False.

    All pieces and all places of the text advance by a character at a time, and drop out once they have no match.
    """
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    starts = np.cumsum(lengths) - lengths
    piece_points = code_points("".join(pieces))
    text_points = code_points(text + "\0" * int(lengths.max()))
    found = np.zeros(len(pieces), np.bool_)
    ids = np.flatnonzero(lengths)
    places = np.arange(len(text), dtype=np.int32)
    piece_hashes = np.zeros(ids.size, np.uint32)
    place_hashes = np.zeros(places.size, np.uint32)
    for depth in count():
        if not ids.size:
            break
        piece_hashes = (piece_hashes + piece_points[starts[ids] + depth]) * _GOLDEN_RATIO
        place_hashes = (place_hashes + text_points[places + depth]) * _GOLDEN_RATIO
        is_begun = _are_among(piece_hashes, place_hashes)
        found[ids[is_begun & (lengths[ids] == depth + 1)]] = True
        goes_on = is_begun & (lengths[ids] > depth + 1)
        ids, piece_hashes = ids[goes_on], piece_hashes[goes_on]
        goes_on = _are_among(place_hashes, piece_hashes)
        places, place_hashes = places[goes_on], place_hashes[goes_on]
    return found


def _are_among(hashes: NDArray[np.uint32], others: NDArray[np.uint32]) -> NDArray[np.bool_]:
    table = np.zeros(1 << (32 - _IGNORED_BITS), np.bool_)
    table[others >> _IGNORED_BITS] = True
    return table.take(hashes >> _IGNORED_BITS)
