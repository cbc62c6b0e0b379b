"""Finding a language by any of its names, and recognising one in a label."""

import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError
from tokenloupe.text.languages import (
    Language,
    counterparts,
    find_language,
    is_same_language,
    recognise,
    recognise_within,
    require_language,
)


@pytest.mark.parametrize(
    ("code", "queries"),
    [
        ("kab_Latn", ["kab", "Kabyle", "taqbaylit", "kab_Latn", "kab-latn", "071"]),
        ("gaz_Latn", ["Oromo", "gax", "gax_Latn", "orm", "om", "orm_Latn"]),
        ("deu_Latn", ["de", "deu", "German", "Deutsch"]),
        ("cmn_Hans", ["Chinese", "zh", "zho_Hans", "中文"]),
        ("cmn_Hant", ["zho_Hant"]),
        ("zlm_Latn", ["ms", "zsm_Latn"]),
        ("srp_Cyrl", ["sr", "srp"]),
    ],
)
def test_a_language_is_found_by_any_of_its_names(code, queries):
    assert {find_language(load_corpus().languages, query).code for query in queries} == {code}


@pytest.mark.parametrize(("query", "code"), [("Malay", "zlm_Latn"), ("Persian", "pes_Arab"), ("Norwegian", "nob_Latn")])
def test_a_broad_name_finds_the_variety_that_people_mean(query, code):
    assert find_language(load_corpus().languages, query).code == code


@pytest.mark.parametrize(
    ("codes", "other", "matched"),
    [
        ("swa_Latn", "swh_Latn", "swa_Latn"),
        ("pbt_Arab", "pus_Arab", "pbt_Arab"),
        ("zho_Hani", "zho_Hant", "zho_Hani"),
        ("nob_Latn", "nor_Latn", "nob_Latn"),
        ("arz_Arab arb_Arab", "ara_Arab", "arb_Arab"),
        ("ind_Latn", "msa_Latn", ""),
        ("zsm_Latn", "ind_Latn", ""),
    ],
)
def test_a_variety_and_its_macrolanguage_find_each_other(codes, other, matched):
    found = counterparts([Language(code, code) for code in codes.split()], [Language(other, other)])
    assert [language.code for language in found] == matched.split()


def test_a_macrolanguage_is_the_same_as_its_usual_form_alone():
    pairs = [("sw", "swh_Latn"), ("arb", "ar"), ("ar", "arz"), ("twi", "fat")]
    assert [is_same_language(*map(recognise, pair)) for pair in pairs] == [True, True, False, False]


def test_a_language_that_is_absent_is_answered_with_those_spelt_like_it():
    languages = [Language("kab_Latn", "Kabyle"), Language("eng_Latn", "English")]
    with pytest.raises(CorpusError, match=r"no language “Kabyl”\. Try kab_Latn\.$"):
        require_language(languages, "Kabyl")
    with pytest.raises(CorpusError, match=r"Try kab_Latn, eng_Latn\.$"):
        require_language(languages, "Thai")


@pytest.mark.parametrize(
    ("label", "tag"),
    [("kab", "kab"), ("FR", "fr"), ("swh", "swh"), ("srp_Cyrl", "srp-Cyrl"), ("Taqbaylit", "kab"), ("Anglais", "en")],
)
def test_a_label_that_is_a_code_or_a_name(label, tag):
    assert recognise(label).to_tag() == tag


def test_a_label_that_only_holds_a_name():
    assert recognise("English notes") is None
    assert recognise_within("English notes").to_tag() == "en"


@pytest.mark.parametrize("label", ["dev", "corpus.src", "my_new_set"])
def test_everyday_words_are_not_taken_for_codes(label):
    assert recognise_within(label) is None
