import pytest

from components.tabs.train_forms import OPTION_ROWS, form_values, in_form_words, recipe_of
from tokenloupe.errors import OptionError
from tokenloupe.making.recipe import Recipe, load_recipe, recipe_names

UNUSUAL = Recipe(
    name="mine",
    method="unigram",
    special_tokens=("<a b>", "<c=d>"),
    roles={"eos": "<a b>", "pad": "<c=d>"},
    probe_words=("two words",),
    digraphs=("ch", "ng'"),
    temperature=2.5,
    shares={"a, b.txt": 0.0001, "code": 0.25},
    embedding_model="owner/name",
)


@pytest.mark.parametrize("recipe", [*map(load_recipe, recipe_names()), UNUSUAL, Recipe(shares={"my code": 0.1})])
def test_the_form_loses_no_option(recipe):
    values = form_values(recipe)
    assert values.keys() == {"method", "vocab_sizes"}.union(*OPTION_ROWS)
    assert recipe_of(values) == recipe


@pytest.mark.parametrize("method", ["fair", "morphemes", "phrases"])
def test_each_answer_is_the_recipe_of_that_name(method):
    assert recipe_of(form_values(load_recipe("default")) | {"method": method}) == load_recipe(method)
    assert recipe_of(form_values(load_recipe(method)) | {"method": "bpe"}) == load_recipe("default")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"holdout": None}, "“Held-out share” must be a number."),
        ({"first_special_id": "ten"}, "“Id of the first” must be a whole number."),
        ({"roles": "end=<|endoftext|>"}, "“Their roles” must be 'bos', 'eos', 'unk', 'pad' or 'mask'."),
        ({"method": "fair", "unigram": True}, "“Fair between languages” needs BPE. Untick “Unigram instead of BPE”."),
    ],
)
def test_a_refusal_names_the_field_as_the_form_does(typed, message):
    with pytest.raises(OptionError) as refusal:
        recipe_of(form_values(Recipe()) | typed)
    assert in_form_words(str(refusal.value)) == message
