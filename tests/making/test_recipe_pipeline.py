import unicodedata

import pytest
import tokenizers
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tokenloupe import split, train

from ..support import flores
from .sample_corpora import bundled_text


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
