import numpy as np
import pytest
import scipy.stats

from tokenloupe.bootstrap import ratio_interval, resampled_sums


@pytest.mark.slow
@pytest.mark.parametrize("units", [30, 1012, 6000])
def test_intervals_agree_with_scipy(units):
    random = np.random.default_rng(1)
    below = random.integers(5, 60, units)
    above = below * 2 + random.integers(0, 30, units)
    expected = scipy.stats.bootstrap(
        (above, below),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=40_000,
        batch=500,
        rng=2,
    ).confidence_interval
    # 6% of the width is four standard errors of a percentile from 2,000 resamples.
    width = expected.high - expected.low
    (sums,) = resampled_sums(np.array([above, below], float))
    assert ratio_interval(*sums) == pytest.approx(tuple(expected), abs=width * 0.06)


def test_tables_of_any_widths_are_resampled_together_as_each_is_alone():
    chance = np.random.default_rng(0)
    shapes = [(2, 30), (3, 1), (1, 31), (4, 30), (2, 0), (2, 3000)]
    tables = [chance.integers(100, size=shape).astype(float) for shape in shapes]
    together = resampled_sums(*tables)
    assert [None if sums is None else len(sums) for sums in together] == [2, None, 1, 4, None, 2]
    assert all(np.array_equal(sums, resampled_sums(table)[0]) for table, sums in zip(tables, together, strict=True))


@pytest.mark.parametrize("value", [2**14 - 1, 2**24 + 1])
def test_resampled_sums_are_exact_however_large(value):
    assert set(resampled_sums(np.full((1, 1023), float(value)))[0][0]) == {value * 1023}
