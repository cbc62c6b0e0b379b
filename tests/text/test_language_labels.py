import pytest

from tokenloupe.text.languages import recognise, recognise_within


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
