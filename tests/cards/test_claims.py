import pytest
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe import load_corpus

from ..support import flores, large_baseline, silbe_files


def sample_figures(rows, claim):
    """By tokenizer. None where nothing was measured."""
    figures = {}
    for row in rows:
        if row["claim"] == claim:
            figures[row["tokenizer"]] = row["on_sample"] and row["on_sample"]["value"]
    return figures


def line_with(text, output):
    return next(line for line in output.splitlines() if text in line)


def small_tokenizer_file(size):
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    backend.train_from_iterator(load_corpus().units("eng_Latn"), trainer)
    return backend.to_str().encode()


@pytest.mark.slow
def test_silbes_columns_are_reproduced_on_its_own_samples(hub, cli):
    hub.add("aamirabbas858/silbe-tokenizers", silbe_files())
    rows = cli.json("claims", "silbe", "--corpus", flores("deu_Latn"))["rows"]
    compounds = sample_figures(rows, "Tokens per compound").values()
    assert [round(value, 2) for value in compounds] == [7.89, 6.56, 5.44, 4.33]
    windows = sample_figures(rows, "German words in 256 tokens").values()
    assert [round(value, 1) for value in windows] == [167.7, 194.6, 211.5, 221.1]
    assert {row["agrees"] for row in rows if row["on_sample"]} == {True}
    fertility = [row for row in rows if row["claim"] == "Tokens per word"]
    assert [(row["on_sample"], row["corpus_language"]) for row in fertility] == [(None, "deu_Latn")] * 4


@pytest.mark.slow
def test_the_oromo_cards_baseline_counts(hub, cli):
    for repo, package in {
        "Qwen/Qwen3-0.6B": "qwen3",
        "unsloth/Llama-3.2-1B-Instruct": "llama3_2",
        "unsloth/gemma-3-1b-it": "gemma3",
        "openai/gpt-oss-20b": "gptoss",
        "deepseek-ai/DeepSeek-V3.2": "deepseek_v3",  # DeepSeek-V3's file, the nearest that can be had.
    }.items():
        hub.add(repo, {"tokenizer.json": large_baseline(package).read_bytes()})
    rows = cli.json("claims", "oromo-bbpe")["rows"]
    assert list(sample_figures(rows, "Tokens in the card's sentence").values()) == [None, 54, 53, 51, 45, 57]
    assert all(row["on_corpus"] for row in rows if row["measure"] == "chars_per_token" and not row["not_loaded"])


def test_what_cannot_be_loaded_is_reported_only(hub, cli):
    rows = cli.json("claims")["rows"]
    assert all(row["not_loaded"] and not row["on_sample"] and not row["on_corpus"] for row in rows)
    assert "reported only" in line_with("1.736", cli("claims", "kabyle-v2"))
    assert "Signature" not in cli.out
    assert cli.json("claims")["signature"].startswith("corpus:none |")


def test_a_claim_that_does_not_hold_is_shown_to_differ(hub, cli):
    """One small file stands in for every tokenizer here, so no claim can hold but the gain of none."""
    stand_in = small_tokenizer_file(400)
    for repo in ("cijov/cijov-lang-tokenizer", "Qwen/Qwen3-0.6B", "boffire/Kabyle-BPE-Tokenizer-v2"):
        hub.add(repo, {"tokenizer.json": stand_in})
    rows = cli.json("claims", "cijov")["rows"]
    assert sample_figures(rows, "Id of <|im_start|>") == {"cijov-lang": "absent"}
    assert sample_figures(rows, "Vocabulary size") == {"cijov-lang": 400}
    assert {row["agrees"] for row in rows if row["on_sample"]} == {False}
    assert [row["on_corpus"]["value"] for row in rows if row["measure"] == "gain_percent"] == pytest.approx([0] * 4)
    assert "✗ differs" in line_with("▁yewwi-", cli("claims", "kabyle"))
