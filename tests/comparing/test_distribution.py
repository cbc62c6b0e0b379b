import numpy as np
import pytest

from tokenloupe.comparing.comparison import gini


def test_gini_is_half_the_relative_mean_difference():
    costs = [1, 2.5, 7.7, 1.2]
    assert gini(costs) == pytest.approx(np.abs(np.subtract.outer(costs, costs)).mean() / np.mean(costs) / 2)
    assert (gini([1, 3]), gini([2, 2])) == (0.25, 0)
