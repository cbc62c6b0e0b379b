import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from tokenloupe.making.kneser_ney import probabilities


def ids(units, end):
    return np.array([id_ for unit in units for id_ in (*unit, end)], np.int64)


def test_a_bigram_equals_a_hand_calculation():
    """The tokens are a, b and the unseen c, and $ ends a unit. It learns from `ab` and `aab`, and is scored on `ac`.

    Two different symbols precede a, one precedes b, and one precedes $, so the discount is 2 / (2 + 2 * 1) = 1/2.
    That spares 3/2 of 4 for the uniform 1/4, so P(a) = 15/32, P($) = 7/32 and P(c) = 3/32.
    One bigram occurs once and three occur twice, so their discount is 1 / (1 + 2 * 3) = 1/7.
    P(a | start) = (2 - 1/7 + 1/7 * 15/32) / 2.  P(c | a) = (0 + 2/7 * 3/32) / 3.  c is no context, so P($ | c) = P($).
    """
    found = probabilities(ids([[0, 1], [0, 0, 1]], 3), ids([[0, 2]], 3), end=3, order=2)
    assert found == pytest.approx([431 / 448, 1 / 112, 7 / 32])


def random_units(rng, count, size):
    words = [rng.choices(range(size - 1), k=rng.randint(1, 4)) for _ in range(40)]
    weights = [1 / rank for rank in range(1, 41)]
    return [[id_ for word in rng.choices(words, weights, k=rng.randint(0, 5)) for id_ in word] for _ in range(count)]


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_the_probabilities_after_any_context_sum_to_one(order):
    training = random_units(random.Random(order), 300, 12)
    for context in [[], [11], [3, 11, 3], *training[:8], *(unit[:2] for unit in training[8:16])]:
        continued = [[*context, id_] for id_ in range(12)] + [context]
        found = probabilities(ids(training, 12), ids(continued, 12), 12, order)
        assert found[len(context) :: len(context) + 2].sum() == pytest.approx(1)
        assert found.min() > 0


def by_the_book(training, scored, end, order):
    """Chen and Goodman's formulas, with a dictionary of all the n-grams."""

    def longest_ngrams(units):
        padded = [("start", *unit, end) for unit in units]
        return [unit[max(stop - order, 0) : stop] for unit in padded for stop in range(2, len(unit) + 1)]

    counts = Counter(longest_ngrams(training))
    for length in range(order, 1, -1):
        counts.update([ngram[1:] for ngram in counts if len(ngram) == length])
    after = defaultdict(dict)
    for ngram, count in counts.items():
        after[ngram[:-1]][ngram[-1]] = count
    discounts = {}
    for length in range(1, order + 1):
        n = Counter(count for ngram, count in counts.items() if len(ngram) == length)
        y = n[1] / (n[1] + 2 * n[2]) if n[1] else 0.5
        discounts[length] = [0, y, y, y]
        if n[1] and n[2] and n[3] and n[4]:
            estimated = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            if min(estimated) > 0:
                discounts[length] = [0, *estimated]

    def probability(ngram):
        if not ngram:
            return 1 / (end + 1)
        seen, discount = after[ngram[:-1]], discounts[len(ngram)]
        if not seen:
            return probability(ngram[1:])
        count = seen.get(ngram[-1], 0)
        spared = sum(discount[min(other, 3)] for other in seen.values())
        return (count - discount[min(count, 3)] + spared * probability(ngram[1:])) / sum(seen.values())

    return list(map(probability, longest_ngrams(scored)))


@pytest.mark.parametrize(("order", "end"), [(1, 30), (2, 30), (3, 30), (5, 30), (12, 30), (4, 250_000)])
def test_it_equals_a_slow_and_obvious_model(order, end):
    units = random_units(random.Random(order), 500, 30)
    training, scored = units[:400], [*units[400:], [29, 29]]
    found = probabilities(ids(training, end), ids(scored, end), end, order)
    assert found == pytest.approx(by_the_book(training, scored, end, order))
