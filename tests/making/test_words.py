"""How a recipe cuts text into words: its pipeline, our count of the same words, and digraphs."""

import random
import unicodedata
from collections import Counter
from itertools import product

import pytest
import tokenizers
import yaml
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models

from tokenloupe import split, train
from tokenloupe.errors import OptionError
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.words import LONGEST_RUN, assemble, count_pre_tokens, trainable
from tokenloupe.tokenizer.engine import byte_level_spelling

from ..support import flores, tangled_texts
from .sample_corpora import bundled_text

STYLES = ["byte_level", "metaspace"]
SPLITS = ["words", "letters", "gpt2", "punctuation", "llama3", "qwen2", "o200k"]
DIGRAPHS = "ch dh ny sh ng' dzs ǧǧ"
# Each word, with the digraph in it. `'s` and `'d` are contractions to several patterns, and a run is cut at 64.
WORDS = {
    "Eeshiyaa": "sh",
    "ba'dhu": "dh",
    "o'Sha": "Sh",
    "NYAATA": "NY",
    "acHi": "cH",
    "ng'ombe": "ng'",
    "Ng’": "Ng’",
    "bridzs": "dzs",
    "yeǦǧa": "Ǧǧ",
    "a" * 63 + "chi": "ch",
}


@pytest.mark.parametrize(("style", "split", "prefix_space"), list(product(STYLES, SPLITS, [False, True])))
def test_words_on_generated_unicode(style, split, prefix_space):
    form = {"unicode_form": "NFKC", "lowercase": True} if prefix_space else {}
    assert_same_words(Recipe(style=style, split=split, prefix_space=prefix_space, byte_fallback=True, **form))


@pytest.mark.parametrize(
    "options",
    [
        {"method": "phrases"},
        {"method": "phrases", "guard_phrases": False},
        {"method": "phrases", "split": "llama3", "lowercase": True, "lowercase_rules": "turkic"},
        {"method": "phrases", "split": "gpt2", "single_digits": True, "prefix_space": True, "digraphs": "d' ed"},
        {"style": "metaspace", "byte_fallback": True, "single_digits": True, "digraphs": "d' dk ẓr"},
    ],
)
def test_words_with_the_options_that_change_the_pattern(options):
    assert_same_words(Recipe(**options))


def assert_same_words(recipe):
    backend = assemble(recipe, models.BPE())
    texts = [*tangled_texts(1500), "", "a" * 70 + " " * 70 + "1" * 70 + "\n" * 70 + " b"]
    texts += ["བོད་ཡིག་། ་་ཀ༌ ሰው፡ሁሉ፡ ក\u200b\u200bខ", "IRK to a.b@c.org or http://d.e/f. So"]
    expected = Counter()
    for text in texts:
        if backend.normalizer:
            text = backend.normalizer.normalize_str(text)
        expected.update(word for word, _ in backend.pre_tokenizer.pre_tokenize_str(text))
    counted = count_pre_tokens(recipe, texts)
    if recipe.style == "byte_level":
        counted = {byte_level_spelling(word.encode()): count for word, count in counted.items()}
    assert counted == expected


@pytest.mark.parametrize(
    ("word", "with_gpt2_regex"),
    [("किताब", 5), ("தண்ணீர்", 6), ("น้ำแข็ง", 5), ("bu'uuraaleen", 3), ("می\u200cروم", 3)],
)
def test_marks_joiners_and_apostrophes_stay_inside_the_word(trained, word, with_gpt2_regex):
    assert len(trained(f"{word}\n" * 50).tokenizer.encode(word)) == 1
    assert len(trained(f"{word}\n" * 50, split="gpt2").tokenizer.encode(word)) == with_gpt2_regex


@pytest.fixture(scope="module", params=[{}, {"prefix_space": True}, {"split": "punctuation"}])
def from_one_line(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("line")
    (folder / "x.txt").write_text("the red kite flies over the river")
    return train(folder / "x.txt", folder, vocab_size=8000, **request.param).results[0]


@given(text=st.text(st.characters(codec="utf-8")))
def test_byte_level_recipes_lose_nothing(from_one_line, text):
    assert split(from_one_line.tokenizer, "the Zebra ž" + text).round_trip


def test_byte_fallback_spells_an_unseen_character(trained):
    tokenizer = trained("red kite\n" * 5, recipe="kabyle", byte_fallback=True).tokenizer
    result = split(tokenizer, "red 傘")
    assert [token.raw for token in result.segments[-1].tokens] == ["<0xE5>", "<0x82>", "<0x98>"]
    assert result.round_trip


@pytest.mark.parametrize("word", ["བོད་", "ང༌", "ሰው፡", "ខ្មែរ\u200b"])
@pytest.mark.parametrize("options", [{}, {"style": "metaspace", "byte_fallback": True}])
def test_a_divider_stays_on_its_word(trained, word, options):
    assert len(trained(f"{word * 3}\n" * 50, **options).tokenizer.encode(word * 2)) == 2
    assert len(trained(f"{word * 3}\n" * 50, split="letters", **options).tokenizer.encode(word * 2)) == 4


@pytest.mark.parametrize("code", ["bod_Tibt", "dzo_Tibt"])
def test_the_tsheg_on_its_syllable_saves_a_third_of_the_tokens(tmp_path, code):
    def tokens(name):
        training = train(flores(code, "dev"), tmp_path / name, vocab_size=2000, test=[flores(code)], split=name)
        return training.comparison.rows[0].tokens

    assert tokens("words") <= 2 / 3 * tokens("letters")


@pytest.mark.parametrize(
    ("files", "options", "rules", "lowercased"),
    [
        ({"tur.txt": "tur_Latn"}, {}, "turkic", "ırk iki îma"),
        ({"az.txt": "azj_Latn"}, {"unicode_form": "NFD"}, "turkic", "ırk iki îma"),
        ({"corpus.txt": "tur_Latn"}, {}, "turkic", "ırk iki îma"),
        ({"tur.txt": "tur_Latn", "rus.txt": "rus_Cyrl"}, {}, "turkic", "ırk iki îma"),
        ({"tur.txt": "tur_Latn", "eng.txt": "eng_Latn"}, {}, "mixed", "irk iki îma"),
        ({"tur.txt": "tur_Latn", "eng.txt": "eng_Latn"}, {"lowercase_rules": "turkic"}, "turkic", "ırk iki îma"),
        ({"eng.txt": "eng_Latn"}, {}, "unicode", "irk i\u0307ki îma"),
    ],
)
def test_lowercase_follows_the_corpus_and_the_recipe_records_how(write, tmp_path, files, options, rules, lowercased):
    paths = [write(name, bundled_text(code)) for name, code in files.items()]
    (result,) = train(paths, tmp_path / "out", vocab_size=400, lowercase=True, **options).results
    assert all(check.passed for check in result.checks)
    assert yaml.safe_load((result.folder / "recipe.yaml").read_bytes())["lowercase_rules"] == rules
    stock = tokenizers.Tokenizer.from_file(str(result.folder / "tokenizer.json"))
    for form in ("NFC", "NFD"):
        ids = stock.encode(unicodedata.normalize(form, "IRK İki ÎMA")).ids
        assert unicodedata.normalize("NFC", stock.decode(ids)) == lowercased


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "oromo"},
        {"recipe": "kabyle"},
        {"recipe": "phrases", "split": "o200k"},
        {"split": "llama3", "unicode_form": "NFD"},
    ],
)
def test_no_digraph_is_cut_in_any_casing(trained, options):
    result = trained(bundled_text("gaz_Latn"), 900, digraphs=DIGRAPHS, **options)
    stock = tokenizers.Tokenizer.from_file(str(result.folder / "tokenizer.json"))
    for word, digraph in WORDS.items():
        text = f"kan {word} jira"
        start = text.index(digraph)
        spans = stock.encode(text).offsets
        assert any(first <= start and start + len(digraph) <= last for first, last in spans), word
    assert [check.passed for check in result.checks if check.name == "Digraphs"] == [True]


def test_digraphs_count_towards_the_smallest_size(trained):
    with pytest.raises(OptionError, match=r"The minimum is 261.*4 for the digraphs"):
        trained("chi", 260, digraphs="ch")


def test_the_command_offers_digraphs_and_says_that_extra_letters_are_none(cli, write, tmp_path):
    corpus = write("orm.txt", bundled_text("gaz_Latn"))
    cli("train", corpus, "--set", "extra_letters=ch", "--vocab-size", 300, "--holdout", 0, "--out", tmp_path / "out")
    assert '--set "digraphs=ch dh ny ph sh"' in cli.err
    assert "“ch” was taken as several" in cli.err


@pytest.mark.parametrize("recipe", ["default", "oromo", "kabyle"])
@pytest.mark.parametrize("filler", ["acgt", " "])
def test_a_megabyte_without_a_break_trains(trained, recipe, filler):
    text = "x" + "".join(random.Random(0).choices(filler, k=1_000_000))
    assert max(map(len, trainable([text], []))) <= LONGEST_RUN + 1
    assert trained(text, recipe=recipe).size > 20
