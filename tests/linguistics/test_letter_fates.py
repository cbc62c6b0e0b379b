from tokenloupe.linguistics.alphabet import letter_fates, letters_finding, letters_table, typed_letters
from tokenloupe.text.alphabets import require_alphabet

from ..support import real


def test_kabyles_letters(cli):
    tokenizers = ("-t", "xlm-roberta-base", "-t", "gpt2", "-t", "google-bert/bert-base-uncased")
    xlm, gpt2, uncased = cli.json("alphabet", *tokenizers, "--language", "kab")["rows"]
    assert set(xlm["lost"]) == set("ẓẒƐǦƔ")
    assert "č" not in xlm["forms_differ"]
    assert gpt2["lost"] == []
    assert gpt2["tokens"]["ẓ"] == 3
    assert "ẓ" in gpt2["split"]
    assert "a" not in gpt2["split"]
    assert "č" in gpt2["forms_differ"]
    assert {"A", "ẓ"} <= set(uncased["changed"]) - set(uncased["lost"])


def test_the_grid_lists_harmed_letters_first():
    fates = {"bytes": letter_fates(real("bytes"), ["a", "ɣ", "ẓ"])}
    labels = {"bytes": "Bytes"}
    assert letters_table(fates, labels).rows == [["ɣ", "2 tokens"], ["ẓ", "3 tokens *"], ["a", "✓"]]
    assert letters_finding(fates, labels) == "Bytes needs several tokens for 2 of these 3 letters: ɣ ẓ"


def test_an_alphabet_has_both_cases_digraphs_auxiliaries_and_vowel_signs():
    assert {"ɓ", "Ɓ", "sh", "p"} <= set(require_alphabet("Hausa").letters)
    assert "\u093f" in require_alphabet("hi").letters


def test_typed_letters():
    assert typed_letters("ɣ, ch") == ("ɣ", "Ɣ", "ch", "Ch")
    assert typed_letters("ⵣⴰⵏ") == ("ⵣ", "ⴰ", "ⵏ")
