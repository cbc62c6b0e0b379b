import random

import pytest

from tokenloupe.making.words import LONGEST_RUN, trainable


@pytest.mark.parametrize("recipe", ["default", "oromo", "kabyle"])
@pytest.mark.parametrize("filler", ["acgt", " "])
def test_a_megabyte_without_a_break_trains(trained, recipe, filler):
    text = "x" + "".join(random.Random(0).choices(filler, k=1_000_000))
    assert max(map(len, trainable([text], []))) <= LONGEST_RUN + 1
    assert trained(text, recipe=recipe).size > 20
