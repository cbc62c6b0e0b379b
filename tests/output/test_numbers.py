import pytest

from tokenloupe.output.blocks import counted, percent


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.0004, "<0.1%"), (0.125, "12.5%"), (0.5, "50%"), (0.9996, ">99.9%"), (1, "100%")]
)
def test_rounding_never_hides_a_loss(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(("count", "text"), [(0, "0 lines"), (1, "1 line"), (1000, "1,000 lines")])
def test_only_one_is_singular(count, text):
    assert counted(count, "line") == text
