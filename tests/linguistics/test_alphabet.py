import pytest
import tokenizers
from tokenizers import models, pre_tokenizers

from tokenloupe.linguistics.alphabet import (
    DigraphCuts,
    alphabet_blocks,
    count_digraph_cuts,
    digraphs_of,
    letter_fates,
    typed_letters,
)
from tokenloupe.text.alphabets import require_alphabet
from tokenloupe.text.languages import Language
from tokenloupe.tokenizer.engine import Definition, Engine

from ..support import real


@pytest.mark.slow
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
    finding, grid, *_ = alphabet_blocks(fates, {"bytes": "Bytes"})
    assert grid.plain[0].rows == [["ɣ", "2 tokens"], ["ẓ", "3 tokens *"], ["a", "✓"]]
    assert finding.text == "Bytes needs several tokens for 2 of these 3 letters: ɣ ẓ"


def test_an_alphabet_has_both_cases_digraphs_auxiliaries_and_vowel_signs():
    assert {"ɓ", "Ɓ", "sh", "p"} <= set(require_alphabet("Hausa").letters)
    assert "\u093f" in require_alphabet("hi").letters


def test_the_less_harmed_letters_wait_for_verbose(cli):
    command = ("alphabet", "-t", "bytes", "--language", "kab")
    assert "\na " not in cli(*command)
    assert "\na " in cli(*command, "--verbose")


def test_typed_letters():
    assert typed_letters("ɣ, ch") == ("ɣ", "Ɣ", "ch", "Ch")
    assert typed_letters("ⵣⴰⵏ") == ("ⵣ", "ⴰ", "ⵏ")


def engine_with(*merges):
    tokens = [*"EeSshiyat", *map("".join, merges)]
    backend = tokenizers.Tokenizer(models.BPE({token: id_ for id_, token in enumerate(tokens)}, list(merges)))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return Engine(Definition(backend.to_str(), {}), "made up")


def test_a_digraph_that_is_a_token_is_still_cut_where_another_merge_comes_first():
    engine = engine_with(("e", "s"), ("E", "es"), ("s", "h"))
    counts = count_digraph_cuts(engine, ["sh"], ["sha Eeshiya", "Shi"])
    assert counts == {"sh": DigraphCuts(occurrences=3, cut=2, example="Ees|hiya")}


def test_digraphs_come_from_the_alphabet_and_an_accented_letter_is_none():
    assert digraphs_of([Language("hau_Latn", "Hausa")]) == ["sh", "ts"]
    assert digraphs_of([Language("gaz_Latn", "Oromo")]) == ["ch", "dh", "ny", "ph", "sh"]


def test_of_two_digraphs_that_overlap_neither_is_counted():
    counts = count_digraph_cuts(engine_with(("s", "h")), ["ts", "sh"], ["atsha"])
    assert counts == {"ts": DigraphCuts(), "sh": DigraphCuts()}


def test_the_alphabet_does_not_tick_a_digraph_that_running_text_cuts(cli, write):
    tokenizer = write("tokenizer.json", engine_with(("e", "s"), ("E", "es"), ("s", "h")).backend.to_str())
    command = ("alphabet", "-t", tokenizer, "--letters", "a sh")
    assert "sh" not in cli.json(*command)["rows"][0]["split"]
    assert "cut 1 of 2 times, as in Ees|hiya" in cli(*command, "--corpus", write("text.txt", "sha Eeshiya"))


def test_a_languages_alphabet_has_its_digraphs(cli):
    assert {"dh", "Dh", "ny"} <= set(cli.json("alphabet", "-t", "bytes", "--language", "orm")["letters"])
