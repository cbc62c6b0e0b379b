import pytest

from tokenloupe.errors import OptionError
from tokenloupe.making.adapting_request import parse_counts
from tokenloupe.making.recipe import parse_sizes


@pytest.mark.parametrize(
    ("typed", "sizes"),
    [
        ("8,000", [8000]),
        ("8 000", [8000]),
        ("8.000", [8000]),
        ("8k", [8000]),
        ("1,500", [1500]),
        ("151,936", [151936]),
        ("500,000", [500000]),
        ("1,000,000", [1000000]),
        ("4000,8000", [4000, 8000]),
        ("500, 600", [500, 600]),
        ("500,750,1000", [500, 750, 1000]),
        ("400 600 800", [400, 600, 800]),
        ("500,1,000", [500, 1000]),
        ("4 000 8 000", [4000, 8000]),
        ("4,096, 16,384", [4096, 16384]),
    ],
)
def test_sizes_as_people_type_them(typed, sizes):
    assert parse_sizes(typed) == sizes


@pytest.mark.parametrize(
    ("typed", "counts"),
    [
        ("50,100", [50, 100]),
        ("50 100", [50, 100]),
        ("64,128", [64, 128]),
        ("100,200", [100, 200]),
        ("5,100,200", [5, 100, 200]),
        ("25,50,100,1000", [25, 50, 100, 1000]),
        ("2,500", [2500]),
        ("16,384", [16384]),
        ("20,000", [20000]),
        ("500,1,000", [500, 1000]),
    ],
)
def test_numbers_to_add_as_people_type_them(typed, counts):
    assert parse_counts(typed) == counts


@pytest.mark.parametrize("typed", ["250,500", "200 400 600", "1,000,500"])
def test_what_could_be_one_size_or_several_is_refused(typed):
    with pytest.raises(OptionError, match="one vocabulary size or several"):
        parse_sizes(typed)
