"""What `--model` and `--tune` do without torch. tests/with_models/test_tuning.py has the rest."""

import pytest

from tokenloupe import extend, extras
from tokenloupe.errors import OptionError
from tokenloupe.making.weights.assessing import passages_of

from ..small_bases import small_base
from .test_model_writing import tied_model


@pytest.fixture(autouse=True)
def without_torch(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tune": 60}, "needs --model"),
        ({"tune": 60, "model": True}, r"--tune needs torch.*pip install"),
        *(({"tune": seconds, "model": True}, "seconds above 0") for seconds in (0, -1, float("nan"), True, "60")),
    ],
)
def test_tuning_is_refused_at_once(write, kabyle, tmp_path, options, message):
    with pytest.raises(OptionError, match=message):
        extend(small_base(write, "byte-level"), kabyle, tmp_path / "out", add=5, **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_one_line_says_why_there_is_no_quality(write, kabyle, tmp_path):
    made = extend(small_base(write, "byte-level", tied_model()), kabyle, tmp_path / "out", add=5, model=True)
    assert made.model_quality is made.stats["model_quality"] is None
    assert "The model's quality was not measured: that needs tokenloupe[models]." in made.notes


@pytest.mark.parametrize(
    ("line", "passages"),
    [
        ("ab cd", ["ab cd"]),
        ("ab cd efg hi", ["ab cd", " efg hi"]),
        ("ሰላምሰላ", ["ሰላ", "ምሰ", "ላ"]),
        ("   ", []),
    ],
)
def test_a_long_line_is_cut_before_a_space_or_between_characters(line, passages):
    assert list(passages_of(line, 7)) == passages
