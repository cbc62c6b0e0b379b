import pytest

from tokenloupe.inspection.overview import parse_ids


@pytest.mark.parametrize("pasted", ["1 2", "1, 2", "[1, 2]", "tensor([[1, 2]])"])
def test_ids_are_read_as_people_paste_them(pasted):
    assert parse_ids(pasted) == [1, 2]


def test_ids_back_to_text(cli):
    assert cli("decode", "gpt2", "[15496,", "995]") == "Hello world\n"
    assert "has no id 50257" in cli.error("decode", "gpt2", "50257")
    assert "“x” is not an id" in cli.error("decode", "gpt2", "1", "x")
