"""What pinned corrections cost in encoding, and whether the order of the words to check helps.

SIGMORPHON 2022's Czech gold plays the linguist, who can check those words of FLORES-200 that it has.
"""

import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean

import tokenizers

from tests.support import data, flores, lines
from tokenloupe import Tokenizer, train
from tokenloupe.linguistics.gold import Gold, GoldWord, read_gold
from tokenloupe.linguistics.morphemes import cut_words
from tokenloupe.making.result import Trained
from tokenloupe.making.review import count_corpus_words, words_to_check

from .figures import Figure

_SIZE = 2000
_CHECKED = (50, 100, 200)
_RANDOM_SEEDS = (0, 1, 2)
_ROUNDS = 7

Order = Callable[[Tokenizer, Sequence[GoldWord]], list[str]]
"""The words that are not yet checked, given the latest tokenizer and the corrections so far."""


def pinned() -> Iterator[Figure]:
    """The 200 commonest words that the gold has are corrected, so that the patterns match as often as they can."""
    corrections = [_gold()[word] for word, _ in _checkable().most_common(200)]
    texts = lines(flores("ces_Latn"))
    for recipe in ("default", "phrases", "kabyle"):
        results = [_train(recipe, corrections), _train(recipe, [])]
        backends = [tokenizers.Tokenizer.from_str(result.tokenizer.read().json) for result in results]
        rounds = [[_cpu_ms(backend, texts) for backend in backends] for _ in range(_ROUNDS)]
        ours, plain = map(min, zip(*rounds, strict=True))
        work = f"Encoding with 200 corrections ({len(corrections) - len(results[0].review.not_kept)} kept)"
        yield Figure(f"{work}, `{recipe}`, CPU", "The same recipe with none", ours, plain, "ms", at_most=2)


def checking() -> Iterator[Figure]:
    """The linguist starts from plain BPE with no gold, and trains the recipe `morphemes` again after each batch."""

    def listed(tokenizer: Tokenizer, done: Sequence[GoldWord]) -> list[str]:
        corrected = [entry.word for entry in done]
        return [entry.word for entry in words_to_check(tokenizer, _checkable(), done, corrected, max(_CHECKED))]

    def shuffled(seed: int) -> Order:
        words = random.Random(seed).sample(list(_checkable()), len(_checkable()))
        return lambda _, done: words[len(done) :]

    ours = _simulate(listed)
    at_random = [_simulate(shuffled(seed)) for seed in _RANDOM_SEEDS]
    for step, checked in enumerate(_CHECKED):
        for text in ours[step]:
            theirs = mean(run[step][text] for run in at_random)
            yield Figure(f"F1 on {text}, after {checked} checked words", "Random order", ours[step][text], theirs, "F1")


def _simulate(order: Order) -> list[dict[str, float]]:
    checkable = {word.lower() for word in _checkable()}
    unseen = Counter(word for word in _gold() if word.lower() not in checkable)
    tokenizer = _train("default", []).tokenizer
    done: list[GoldWord] = []
    scores = []
    for checked in _CHECKED:
        done += [_gold()[word] for word in order(tokenizer, done)[: checked - len(done)]]
        tokenizer = _train("morphemes", done).tokenizer
        scores.append({"the running text": _f1(tokenizer, _checkable()), "held-out words": _f1(tokenizer, unseen)})
    return scores


def _f1(tokenizer: Tokenizer, counts: Counter[str]) -> float:
    """Each word counts as often as `counts` says."""
    words = tuple(_gold()[word] for word in counts)
    hits = 0
    errors = 0
    for entry, cut in zip(words, cut_words(tokenizer, Gold(words, ())), strict=True):
        hits += counts[entry.word] * cut.hits(entry)
        errors += counts[entry.word] * cut.errors(entry)
    return 2 * hits / (2 * hits + errors)


def _train(recipe: str, corrections: Sequence[GoldWord]) -> Trained:
    out = tempfile.mkdtemp(dir=_folder().name)
    gold = Gold(tuple(corrections), ())
    return train(_corpus(), out, recipe=recipe, vocab_size=_SIZE, holdout=0, corrections=gold).featured


def _cpu_ms(backend: tokenizers.Tokenizer, texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        backend.encode(text)
    return 1000 * (time.process_time() - start)


def _corpus() -> Path:
    return Path(flores("ces_Latn", "dev"))


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def _gold() -> dict[str, GoldWord]:
    return {entry.word: entry for entry in read_gold([data("morphemes/ces.word.dev.tsv")]).words}


@cache
def _checkable() -> Counter[str]:
    counts = count_corpus_words(lines(_corpus()))
    return Counter({word: count for word, count in counts.items() if word in _gold() and len(word) > 1})
