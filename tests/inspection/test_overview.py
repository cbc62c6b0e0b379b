import json

import sentencepiece

from tokenloupe import build_tokenizer, load_corpus

from ..support import real


def test_smollm2s_warnings_and_special_tokens(cli):
    facts = cli.json("inspect", "smollm2")
    missing, disagreement = facts["warnings"]
    assert "silently dropped: 04 " in missing
    assert "“row␣␣7” it gives 4 tokens where the file gives 3" in disagreement
    assert facts["special_tokens"][2] == {"id": 2, "token": "<|im_end|>", "roles": ["eos", "pad"], "special": True}
    assert (facts["vocab_size"], facts["licence"], len(facts["revision"])) == (49152, "Apache-2.0", 40)


def test_stored_truncation_and_the_pipeline_in_plain_words(cli):
    output = cli("inspect", "sentence-transformers/all-MiniLM-L6-v2")
    for said in (
        "cuts every text off at 128 tokens",
        "removes accents, lowercases",
        "longest known piece",
        "[CLS] text [SEP]",
    ):
        assert said in output


def test_a_sound_tokenizer_has_no_warnings(cli):
    assert cli.json("inspect", "gpt2")["warnings"] == []


def test_a_hub_licence_is_shown_and_a_config_cannot_name_other_files(hub, cli, write):
    other = write("other.json", build_tokenizer({"a": 7}).read().json)
    config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "tokenizer_file": str(other),
        "fast_tokenizer_files": [str(other)],
    }
    files = {"tokenizer.json": real("bytes").read().json.encode(), "tokenizer_config.json": json.dumps(config).encode()}
    hub.add("some/repo", files, licence="cc-by-4.0")
    facts = cli.json("inspect", "some/repo")
    assert (facts["licence"], facts["warnings"]) == ("cc-by-4.0", [])


def test_the_steps_that_shield_user_defined_symbols_are_not_listed(cli, tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(load_corpus().units("eng_Latn")),
        model_prefix=str(tmp_path / "m"),
        vocab_size=100,
        normalization_rule_name="nmt_nfkc_cf",
        user_defined_symbols=["<NAME>"],
        minloglevel=2,
    )
    normaliser = cli.json("inspect", tmp_path / "m.model")["normaliser"]
    assert "SentencePiece" in normaliser
    assert "\U000d0000" not in normaliser
