import pytest

from tokenloupe import train
from tokenloupe.errors import OptionError
from tokenloupe.text.alphabets import require_alphabet


def test_an_alphabet_is_found_by_its_languages_name():
    alphabet = require_alphabet("Kabyle")
    assert alphabet.language.code == "kab_Latn"
    assert {"ɛ", "Ɛ", "ɣ", "ẓ"} <= set(alphabet.main)


@pytest.mark.parametrize(
    ("code", "listed"), [("swh_Latn", "swa_Latn"), ("pbt_Arab", "pus_Arab"), ("zsm_Latn", "zlm_Latn")]
)
def test_a_variety_has_the_alphabet_of_its_macrolanguage(code, listed):
    assert require_alphabet(code).language.code == listed


def test_a_recipe_guarantees_no_borrowed_alphabet_so_that_its_merges_stay(write, tmp_path):
    corpus = write("arz_Arab.txt", "باب بيت\nبيت باب باب\n")
    (made,) = train(corpus, tmp_path / "out", recipe="kabyle", vocab_size=400, holdout=0).results
    assert "ب" in made.tokenizer.read().json
    assert "ظ" not in made.tokenizer.read().json


def test_an_unknown_alphabet_is_refused():
    with pytest.raises(OptionError, match="No alphabet is known"):
        require_alphabet("no such language")


def test_a_code_comes_before_a_name_that_is_spelt_like_it():
    assert require_alphabet("ron").language.name == "Romanian"
    assert require_alphabet("Ron").language.code == "cla_Latn"
