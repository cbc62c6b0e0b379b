import shlex
from pathlib import Path
from typing import get_args

import pytest

from tokenloupe.errors import OptionError
from tokenloupe.making.recipe import (
    OPTIONS,
    Recipe,
    in_form_words,
    load_recipe,
    parse_sizes,
    recipe_names,
    settings_help,
)
from tokenloupe.making.request import parse_counts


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
        ({"shares": "code"}, "`shares` must be pairs of a name and a value."),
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


def test_every_option_is_declared_for_the_form_the_help_and_the_docs():
    docs = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    assert OPTIONS.keys() == Recipe.model_fields.keys() - {"version", "made_with"}
    for name, option in OPTIONS.items():
        assert f"`{name}`" in docs
        assert f"  {name}=" in settings_help()
        if option.choices:
            assert tuple(option.choices) == get_args(Recipe.model_fields[name].annotation)


@pytest.mark.parametrize("name", [name for name, option in OPTIONS.items() if option.example])
def test_an_example_can_be_typed_in_either_place(name):
    example = OPTIONS[name].example
    assert Recipe().with_settings([f"{name}={example}"]) == Recipe().with_form({name: example})


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("lowercase=yes", True),
        ("unicode-form=none", "none"),
        ("name=2024", "2024"),
        ("max_length=null", None),
        ("temperature=2.5", 2.5),
        ("special_tokens=<s> </s>", ("<s>", "</s>")),
        ("special_tokens=<a b>, <c>", ("<a b>", "<c>")),
        ('special_tokens=["<a,b>"]', ("<a,b>",)),
        ("special_tokens=[CLS] [SEP]", ("[CLS]", "[SEP]")),
        ("roles=eos=<|endoftext|>, pad=<|endoftext|>", {"eos": "<|endoftext|>", "pad": "<|endoftext|>"}),
        ("roles={eos: <|endoftext|>}", {"eos": "<|endoftext|>"}),
        ("shares={code: 5%}", {"code": 0.05}),
    ],
)
def test_settings_as_people_type_them(setting, value):
    name = setting.partition("=")[0].replace("-", "_")
    assert getattr(Recipe().with_settings([setting]), name) == value


def test_lists_add_up_and_other_settings_may_not_differ():
    assert Recipe().with_settings(["probe_words=a,b", "probe_words=c"]).probe_words == ("a", "b", "c")
    with pytest.raises(OptionError, match="seed is given twice"):
        Recipe().with_settings(["seed=1", "seed=2"])
    with pytest.raises(OptionError, match="Did you mean `lowercase`"):
        Recipe().with_settings(["lower_case=true"])


@pytest.mark.parametrize("setting", ["shares=code", "roles=eos", "roles=end=<s>", "holdout=ten", "digraphs=chdhnyph"])
def test_a_refused_setting_shows_one_that_works(setting):
    with pytest.raises(OptionError) as refusal:
        Recipe().with_settings([setting])
    flag, advised = shlex.split(str(refusal.value).partition("For example: ")[2])
    assert (flag, advised.partition("=")[0]) == ("--set", setting.partition("=")[0])
    Recipe().with_settings([advised])


def test_a_form_is_told_what_to_choose_and_tick():
    with pytest.raises(OptionError) as refusal:
        Recipe().with_form({"style": "metaspace"})
    assert in_form_words(str(refusal.value)) == (
        "“Smallest pieces” set to “Characters (Metaspace)” needs “Spell unseen characters as bytes” ticked "
        "or an unk in “Their roles”, or it would drop text."
    )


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
