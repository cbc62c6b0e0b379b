import pytest

from tokenloupe.errors import OptionError
from tokenloupe.making.recipe import Recipe, load_recipe, recipe_names


@pytest.mark.parametrize("name", recipe_names())
def test_a_recipe_survives_being_saved(write, name):
    assert load_recipe(str(write("r.yaml", load_recipe(name).to_yaml()))) == load_recipe(name)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"holdout": 2}, "holdout"),
        ({"lower_case": True}, "lower_case"),
        ({"style": "metaspace"}, "would drop text"),
        ({"roles": {"pad": "<pad>"}}, "not among the special tokens"),
    ],
)
def test_a_faulty_option_is_refused_by_name(options, said):
    with pytest.raises(OptionError, match=said):
        load_recipe("default").with_options(options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_frequency": -1}, "`min_frequency` must be 0 or more."),
        ({"min_frequency": None}, "`min_frequency` must be a whole number."),
        ({"holdout": 0.9}, "`holdout` must be 0.5 or less."),
        ({"unicode_form": "C"}, "`unicode_form` must be 'none', 'NFC', 'NFD' or 'NFKC'."),
        ({"vocab_sizes": list(range(300, 313))}, "`vocab_sizes` has 13 entries, and the most is 12."),
        ({"temperature": 0.3}, "`temperature` must be 1 or more."),
        ({"shares": "code"}, "`shares` are written as in code=5% maths=2.5%."),
    ],
)
def test_a_refusal_is_in_plain_words(options, message):
    with pytest.raises(OptionError) as refusal:
        Recipe().with_options(options)
    assert str(refusal.value) == f"The recipe: {message}"


@pytest.mark.parametrize(("written", "sizes"), [("8000", (8000,)), ("4000, 8000", (4000, 8000)), ("[600]", (600,))])
def test_sizes_in_a_file_need_no_brackets(write, written, sizes):
    assert load_recipe(str(write("r.yaml", f"vocab_sizes: {written}"))).vocab_sizes == sizes


def test_typed_options_survive_being_saved(write):
    options = {"single_digits": True, "digraphs": "ch, dh", "temperature": 3, "shares": "code=5% my maths.txt: 0.1"}
    recipe = Recipe().with_options(options)
    assert (recipe.digraphs, recipe.shares) == (("ch", "dh"), {"code": 0.05, "my maths.txt": 0.1})
    assert load_recipe(str(write("r.yaml", recipe.to_yaml()))) == recipe
