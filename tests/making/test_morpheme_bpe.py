from itertools import product

import pytest

from tokenloupe import train
from tokenloupe.errors import OptionError
from tokenloupe.linguistics.gold import parse_gold
from tokenloupe.linguistics.morphemes import score_morphemes
from tokenloupe.making.gold_scores import folds, gold_to_learn_from, gold_to_score_on
from tokenloupe.making.recipe import load_recipe

from ..support import data, flores, lines
from .published_setups import devtest_tokens

PLAIN_TOKENS = 49_683
STEMS = ["".join(letters) for letters in product("bdgkč", "aio", "lmrn", "pt")]
CUT_WORDS = [f"{stem}|{ending}" for stem, ending in product(STEMS, ["es", "uw", "eẓu"])]


def test_400_czech_words_teach_the_cuts_of_others(write, tmp_path):
    entries = lines(data("morphemes/ces.word.dev.tsv"))
    gold = write("gold.tsv", "\n".join(entries[::10]))
    del entries[::10]
    corpus = flores("ces_Latn", "dev")
    (result,) = train(corpus, tmp_path / "out", recipe="morphemes", gold=gold, vocab_size=2000, holdout=0).results
    assert result.size == 2000
    assert score_morphemes(result.tokenizer, parse_gold("\n".join(entries))).f1 >= 0.65
    assert devtest_tokens(result.folder, "ces_Latn") <= 1.17 * PLAIN_TOKENS
    assert "morphemes" not in result.stats


@pytest.mark.parametrize("options", [{}, {"style": "metaspace", "byte_fallback": True, "unicode_form": "NFD"}])
def test_it_is_cross_validated_with_a_curve(trained, write, options):
    corpus = "".join(f"a {word.replace('|', '')}\n" for word in CUT_WORDS)
    result = trained(corpus, 450, recipe="morphemes", gold=write("gold.txt", "\n".join(CUT_WORDS)), **options)
    score = result.stats["morphemes"]
    assert score["words_scored"] == 360
    assert score["f1"] > score["plain_bpe"]["f1"]
    curve = result.stats["learning_curve"]
    assert [point["gold_words"] for point in curve] == [72, 144, 288]
    assert curve[-1]["f1"] == score["f1"]
    assert all(check.passed for check in result.checks)


def test_a_word_that_is_listed_twice_is_on_one_side_only():
    gold = parse_gold("\n".join([*CUT_WORDS, *map(str.title, CUT_WORDS)]))
    scored = []
    for learned_from, held_out in folds(gold_to_score_on(gold, load_recipe("morphemes")).words):
        assert not {entry.word.lower() for entry in learned_from} & {entry.word.lower() for entry in held_out}
        scored += [entry.word.lower() for entry in held_out]
    assert sorted(scored) == sorted(word.replace("|", "") for word in CUT_WORDS)


def test_all_the_gold_is_learned_from_unless_a_stored_recipe_held_some_back():
    gold = parse_gold("\n".join(CUT_WORDS))
    recipe = load_recipe("morphemes")
    assert len(gold_to_learn_from(gold, recipe)) == 360
    assert len(gold_to_learn_from(gold, recipe.with_options({"hold_back_gold": True}))) == 324


def test_without_gold_it_says_what_to_bring(trained):
    with pytest.raises(OptionError, match="bring some words cut into their parts"):
        trained("text", recipe="morphemes")
