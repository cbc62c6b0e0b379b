"""Unigram (Kudo, 2018): each piece has a probability, and a word is cut in the likeliest way.

    score(cut) = Σ over its pieces: log p(piece)

If `kite` and `s` score −6 and −3, while `kit` and `es` score −7 and −5, then `kites` is cut as `kite|s`, at −9.
The trainer of `tokenizers` starts from many pieces and drops those that the corpus misses least, so each size is a run
of its own. Its memory and time grow with the corpus's distinct words, and in a script without spaces nearly every
clause is one. So past a bound it is given a seeded sample of the words.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer, models, trainers

from ...errors import OptionError
from ...progress import report
from ...tokenizer.engine import byte_level_spelling
from ..partition import Partition
from ..request import Candidate, Evidence, Request
from ..words import assemble, count_words, trainable
from .base import Method, check_room, fallback_tokens, starting_symbols, trained_candidate

MOST_SYMBOLS = 5_000_000
"""Up to this many bytes of distinct words (characters, under Metaspace), all are learned from. That takes 3 to 5 GB."""
SAMPLE_SYMBOLS = 2_500_000
"""The size of the sample beyond that, which takes minutes for each size."""

SAMPLED_SHARE = "sampled_share"
"""The key of stats.json for the share of the running words in that sample. It is absent if all were learned from."""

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
        recipe = self.recipe
        words = count_words(recipe, corpus.training_documents())
        found = set(starting_symbols(recipe, corpus.texts))
        if recipe.style == "metaspace":
            found.update("".join(words))
        symbols = sorted(found)
        check_room(recipe, symbols)
        sample, notes = self._sample(words)
        evidence = [Evidence(SAMPLED_SHARE, sample.total() / words.total(), "", None)] if sample else []
        del words
        for size in self.request.sizes:
            candidate = self._train(corpus, sample, symbols, size)
            yield replace(candidate, notes=(*candidate.notes, *notes), evidence=(*candidate.evidence, *evidence))

    def _sample(self, words: Counter[str]) -> tuple[Counter[str] | None, list[str]]:
        """The words to learn from as the model spells them, and a note that says so. None stands for all of them."""
        in_bytes = self.recipe.style == "byte_level"
        lengths = [len(word.encode()) if in_bytes else len(word) for word in words]
        if sum(lengths) <= MOST_SYMBOLS:
            return None, []
        sample = sample_of_words(words, lengths, SAMPLE_SYMBOLS, self.recipe.seed)
        note = (
            f"The corpus has too many distinct words for Unigram's trainer, so the tokens were learned from a random "
            f"{sample.total() / words.total():.1%} of its running words (seed {self.recipe.seed}): {len(sample):,} "
            f"distinct ones of {len(words):,}. Every character of the corpus is still covered."
        )
        if in_bytes:
            sample = Counter({byte_level_spelling(word.encode()): count for word, count in sample.items()})
        return sample, [note]

    def _train(self, corpus: Partition, sample: Counter[str] | None, symbols: Sequence[str], size: int) -> Candidate:
        recipe = self.recipe
        fallback = fallback_tokens(recipe)
        room = size - len(recipe.special_tokens) - len(fallback)
        trainer = trainers.UnigramTrainer(
            vocab_size=room + 1,  # It refuses a size that leaves no room to learn anything.
            show_progress=False,
            initial_alphabet=list(symbols),
            max_piece_length=_LONGEST_PIECE[recipe.style],
        )
        report("Learning tokens")
        if sample is None:
            backend = assemble(recipe, models.Unigram())
            backend.train_from_iterator(trainable(corpus.training_documents(), recipe.special_tokens), trainer)
        else:
            backend = Tokenizer(models.Unigram())  # With no pipeline, it takes each word as it is.
            backend.train_from_iterator(sample.elements(), trainer)
        scores = {piece: round(score, _SCORE_PLACES) for piece, score in json.loads(backend.to_str())["model"]["vocab"]}
        ranked = sorted(scores.keys() - {*symbols, *recipe.special_tokens}, key=lambda piece: (-scores[piece], piece))
        learned = ranked[: room - len(symbols)]

        def model_of(vocabulary: list[str]) -> models.Model:
            unknown_id = vocabulary.index(recipe.roles["unk"]) if recipe.style == "metaspace" else None
            scored = [(token, scores.get(token, _NEVER_CHOSEN)) for token in vocabulary]
            return models.Unigram(scored, unknown_id, bool(fallback))

        return trained_candidate(recipe, size, [*fallback, *symbols, *learned], learned, model_of)


def sample_of_words(words: Mapping[str, int], lengths: Sequence[int], most_symbols: int, seed: int) -> Counter[str]:
    """Divide every count by one step, the least that brings the distinct words' `lengths` within `most_symbols`.

    Each is rounded up or down at random, so that it is right on average. With a step of 10, a word that occurs 25
    times gets 2 or 3, and one that occurs once stays with a chance of a tenth. The words must be too long as they are.
    """
    counts = np.fromiter(words.values(), np.float64, len(words))
    draws = 1 - np.random.default_rng(seed).random(len(words))
    last_steps = counts / draws  # A word stays for any step below this.
    order = np.argsort(-last_steps)
    first_left_out = order[np.searchsorted(np.cumsum(np.take(lengths, order)), most_symbols, side="right")]
    step = last_steps[first_left_out]
    thinned = np.where(last_steps > step, np.ceil(counts / step - draws), 0).astype(np.int64)
    return Counter({word: count for word, count in zip(words, thinned.tolist(), strict=True) if count})
