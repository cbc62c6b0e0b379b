import pytest

from components.tabs.train_forms import _STANDS_FOR_A_FILE, _GoldInput, form_values, recipe_of, reworded
from components.visit import keyless_visit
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
COMMAS = Recipe(special_tokens=("<a,b>", "[CLS]"), vocab_sizes=(300, 500), chat_template="a\n b ", seed=2**63 - 1)


@pytest.mark.parametrize(
    "recipe", [*map(load_recipe, recipe_names()), UNUSUAL, Recipe(shares={"my code": 0.1}), COMMAS]
)
def test_the_form_loses_no_option(recipe):
    values = form_values(recipe)
    assert values.keys() == Recipe.model_fields.keys() - {"version", "made_with"} | {"unigram"}
    assert recipe_of(values) == recipe


@pytest.mark.parametrize("method", ["fair", "morphemes", "phrases"])
def test_each_answer_is_the_recipe_of_that_name(method):
    assert recipe_of(form_values(load_recipe("default")) | {"method": method}) == load_recipe(method)
    assert recipe_of(form_values(load_recipe(method)) | {"method": "bpe"}) == load_recipe("default")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"holdout": None}, "“Held-out share” must be a number. For example: 0.1"),
        ({"first_special_id": "ten"}, "“Id of the first” must be a whole number. For example: 32000"),
        (
            {"roles": "end=<|endoftext|>"},
            "“Their roles” must be 'bos', 'eos', 'unk', 'pad' or 'mask'. For example: eos=<|endoftext|>",
        ),
        ({"method": "fair", "unigram": True}, "“Fair between languages” needs BPE. Untick “Unigram instead of BPE”."),
    ],
)
def test_a_refusal_names_the_field_as_the_form_does(typed, message):
    with pytest.raises(OptionError) as refusal:
        recipe_of(form_values(Recipe()) | typed)
    assert reworded(str(refusal.value)) == message


@pytest.mark.parametrize("typed", ["{}long.tsv\nev|ler", "ev|ler\n{}long.tsv"])
def test_words_typed_beside_a_long_file_of_gold_are_refused_and_neither_is_dropped(services, typed):
    values = {"gold": typed.format(_STANDS_FOR_A_FILE), "gold_file": "", "hyphen": False}
    with pytest.raises(OptionError, match="both a long file and typed words"):
        _GoldInput.read(keyless_visit(services), None, values)
