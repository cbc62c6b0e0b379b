"""Unigram (Kudo, 2018): each piece has a probability, and a word is cut in the likeliest way.

    score(cut) = Σ over its pieces: log p(piece)

If `kite` and `s` score −6 and −3, while `kit` and `es` score −7 and −5, then `kites` is cut as `kite|s`, at −9.
The trainer of `tokenizers` starts from many pieces and drops those that the corpus misses least, so each size is a run
of its own.
"""

import json
from collections.abc import Iterator, Sequence

from tokenizers import models, trainers

from ...errors import OptionError
from ...progress import report
from ..partition import Partition
from ..request import Candidate, Request
from ..words import assemble, count_words, trainable
from .base import Method, check_room, fallback_tokens, starting_symbols, trained_candidate

_LONGEST_PIECE = {"byte_level": 48, "metaspace": 16}  # Both are sixteen characters, in most scripts.
_NEVER_CHOSEN = -1000.0
_SCORE_PLACES = 4


class Unigram(Method):
    label = "Unigram"

    def __init__(self, request: Request) -> None:
        recipe = request.recipe
        if recipe.digraphs or recipe.weighs_texts:
            raise OptionError(
                "`digraphs`, `shares` and `temperature` need BPE. Leave them empty, or do without Unigram."
            )
        if recipe.style == "metaspace" and "unk" not in recipe.roles:
            raise OptionError("A Unigram over characters needs an unk token among the `roles`.")
        super().__init__(request)

    def propose(self, corpus: Partition) -> Iterator[Candidate]:
        found = set(starting_symbols(self.recipe, corpus.texts))
        if self.recipe.style == "metaspace":
            found.update("".join(count_words(self.recipe, corpus.training_documents())))
        symbols = sorted(found)
        check_room(self.recipe, symbols)
        for size in self.request.sizes:
            yield self._train(corpus, symbols, size)

    def _train(self, corpus: Partition, symbols: Sequence[str], size: int) -> Candidate:
        recipe = self.recipe
        fallback = fallback_tokens(recipe)
        room = size - len(recipe.special_tokens) - len(fallback)
        backend = assemble(recipe, models.Unigram())
        trainer = trainers.UnigramTrainer(
            vocab_size=room + 1,  # It refuses a size that leaves no room to learn anything.
            show_progress=False,
            initial_alphabet=list(symbols),
            max_piece_length=_LONGEST_PIECE[recipe.style],
        )
        report("Learning tokens")
        backend.train_from_iterator(trainable(corpus.training_documents(), recipe.special_tokens), trainer)
        scores = {piece: round(score, _SCORE_PLACES) for piece, score in json.loads(backend.to_str())["model"]["vocab"]}
        ranked = sorted(scores.keys() - {*symbols, *recipe.special_tokens}, key=lambda piece: (-scores[piece], piece))
        learned = ranked[: room - len(symbols)]

        def model_of(vocabulary: list[str]) -> models.Model:
            unknown_id = vocabulary.index(recipe.roles["unk"]) if recipe.style == "metaspace" else None
            scored = [(token, scores.get(token, _NEVER_CHOSEN)) for token in vocabulary]
            return models.Unigram(scored, unknown_id, bool(fallback))

        return trained_candidate(recipe, size, [*fallback, *symbols, *learned], learned, model_of)
