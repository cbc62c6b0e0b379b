"""Unigram (Kudo, 2018), by the trainer of `tokenizers`. Each size is a run of its own."""

import json
from collections.abc import Iterator, Sequence

from tokenizers import models, trainers

from ...errors import OptionError
from ...progress import report
from ..partition import Partition
from ..recipe import Recipe
from ..training_request import Candidate, TrainingRequest
from ..words import assemble, trainable
from .bpe import (
    Built,
    check_bpe_sizes,
    check_sizes,
    count_words,
    define,
    fallback_tokens,
    in_id_order,
    size_notes,
    starting_symbols,
)

_LONGEST_PIECE = {"byte_level": 48, "metaspace": 16}  # Sixteen characters, in most scripts.
_NEVER_CHOSEN = -1000.0
_SCORE_PLACES = 4


def check(request: TrainingRequest) -> None:
    recipe = request.recipe
    if recipe.digraphs or recipe.weighs_texts:
        raise OptionError("`digraphs`, `shares` and `temperature` need BPE. Leave them empty, or do without Unigram.")
    if recipe.style == "metaspace" and "unk" not in recipe.roles:
        raise OptionError("A Unigram over characters needs an unk token among the `roles`.")
    check_bpe_sizes(request)


def train(request: TrainingRequest, parts: Partition) -> Iterator[Candidate]:
    recipe = request.recipe
    symbols = _all_symbols(recipe, parts)
    check_sizes(recipe, len(symbols))
    for size in request.sizes:
        room = size - len(recipe.special_tokens) - len(fallback_tokens(recipe))
        built = _build(recipe, symbols, _learn_scores(recipe, parts, symbols, room), room, size)
        notes = tuple(size_notes(built, size, recipe))
        yield Candidate(built.definition, size, built.size, notes, learned_tokens=built.learned_tokens)


def _all_symbols(recipe: Recipe, parts: Partition) -> list[str]:
    symbols = set(starting_symbols(recipe, parts.texts))
    if recipe.style == "metaspace":
        symbols.update("".join(count_words(recipe, parts.training_documents())))
    return sorted(symbols)


def _learn_scores(recipe: Recipe, parts: Partition, symbols: Sequence[str], room: int) -> dict[str, float]:
    backend = assemble(recipe, models.Unigram())
    trainer = trainers.UnigramTrainer(
        vocab_size=room + 1,  # It refuses a size that leaves no room to learn anything.
        show_progress=False,
        initial_alphabet=list(symbols),
        max_piece_length=_LONGEST_PIECE[recipe.style],
    )
    report("Learning tokens")
    backend.train_from_iterator(trainable(parts.training_documents(), recipe.special_tokens), trainer)
    pieces = json.loads(backend.to_str())["model"]["vocab"]
    return {piece: round(score, _SCORE_PLACES) for piece, score in pieces}


def _build(recipe: Recipe, symbols: Sequence[str], scores: dict[str, float], room: int, size: int) -> Built:
    not_learned = {*symbols, *recipe.special_tokens}
    ranked = sorted(scores.keys() - not_learned, key=lambda piece: (-scores[piece], piece))
    learned = ranked[: room - len(symbols)]
    ordinary = [*fallback_tokens(recipe), *symbols, *learned]
    ordered = in_id_order(recipe, ordinary, size)
    unknown_id = ordered.index(recipe.roles["unk"]) if recipe.style == "metaspace" else None
    vocabulary = [(token, scores.get(token, _NEVER_CHOSEN)) for token in ordered]
    model = models.Unigram(vocabulary, unknown_id, bool(fallback_tokens(recipe)))
    return Built(
        definition=define(recipe, model),
        size=len(ordered),
        learned_tokens=learned,
        reserved=len(ordered) - len(ordinary) - len(recipe.special_tokens),
        ran_out=len(symbols) + len(learned) < room,
    )
