"""Adapted language models, loaded with torch, give their bases' logits and answers."""

import shlex

import pytest
import torch
import transformers
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

from tokenloupe import extend, load_tokenizer, prune
from tokenloupe.making.checks import failures

from ..making.small_bases import small_base
from ..support import blocks, real

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCE = "All human beings are born free and equal in dignity and rights."


@torch.no_grad()
def assert_same_logits(loader, base_place, result, text):
    assert not failures(result.checks)
    new_ids = AutoTokenizer.from_pretrained(result.folder)(text, return_tensors="pt")["input_ids"]
    old_id = {new: old for old, new in result.id_map.items()}
    old_ids = [old_id[id_] for id_ in new_ids[0].tolist()]
    assert old_ids == AutoTokenizer.from_pretrained(base_place)(text)["input_ids"]

    model, loading = loader.from_pretrained(result.folder, dtype=torch.float32, output_loading_info=True)
    assert not loading["missing_keys"]
    after = model(new_ids).logits[0, :, list(result.id_map.values())]
    base = loader.from_pretrained(base_place, dtype=torch.float32)
    before = base(torch.tensor([old_ids])).logits[0, :, list(result.id_map)]
    torch.testing.assert_close(after, before, rtol=0, atol=1e-4)


def test_pruned_smollm2_gives_the_bases_logits(english, tmp_path):
    pruning = prune(real("smollm2"), english, tmp_path / "out", keep=24_000, holdout=0, model=True)
    assert_same_logits(AutoModelForCausalLM, SMOLLM2, pruning, SENTENCE)


def test_pruned_xlm_roberta_gives_the_bases_logits_and_is_three_fifths_smaller(english, tmp_path):
    pruning = prune(real("xlm-roberta-base"), english, tmp_path / "out", keep=32_000, holdout=0, model=True)
    masked = SENTENCE.replace("free", "<mask>")
    assert_same_logits(AutoModelForMaskedLM, "FacebookAI/xlm-roberta-base", pruning, masked)
    size = pruning.stats["model"]
    assert size["base_parameters"] - size["parameters"] == (250_002 - 32_000) * (768 + 1)
    assert (tmp_path / "out" / "model.safetensors").stat().st_size / size["base_bytes"] == pytest.approx(0.4, abs=0.01)


def answer(place):
    tokenizer = AutoTokenizer.from_pretrained(place)
    question = [{"role": "user", "content": "What is the capital of France?"}]
    prompt = tokenizer.apply_chat_template(question, add_generation_prompt=True, tokenize=False)
    inputs = tokenizer(prompt, return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(place, dtype=torch.float32)
    (ids,) = model.generate(**inputs, max_new_tokens=12, do_sample=False)
    return tokenizer.decode(ids)


def test_extended_smollm2_answers_an_english_question_as_before(kabyle, tmp_path):
    extension = extend(real("smollm2"), kabyle, tmp_path / "out", add=500, model=True)
    assert not failures(extension.checks)
    before = answer(SMOLLM2)
    assert "Paris" in before
    assert answer(tmp_path / "out") == before


def test_the_guide_gives_a_smaller_extended_model_that_loads(cli, kabyle, tmp_path, monkeypatch):
    kabyle.rename(tmp_path / "corpus.txt")
    monkeypatch.chdir(tmp_path)
    for block in blocks("adapting.md", "sh"):
        cli(*shlex.split(block)[1:])
        assert "FAILED" not in cli.err
    assert sorted(path.name for path in (tmp_path / "trials").iterdir()) == ["1000", "2000", "500"]
    names = {}
    exec(blocks("adapting.md", "python")[0], names)
    assert len(names["tokenizer"]) == names["model"].get_input_embeddings().num_embeddings == 32_000
    assert names["model"].num_parameters() < 134_515_008
    assert len(names["tokenizer"].tokenize(" yal yiwen")) < len(real("smollm2").encode(" yal yiwen"))


SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 24}


@pytest.mark.parametrize(
    ("model_type", "loader", "settings"),
    [
        ("llama", AutoModelForCausalLM, {"tie_word_embeddings": False}),
        ("phi", AutoModelForCausalLM, {}),
        ("gpt2", AutoModelForCausalLM, {}),
        ("gpt_neox", AutoModelForCausalLM, {}),
        ("bloom", AutoModelForCausalLM, {}),
        ("bert", AutoModelForMaskedLM, {"tie_word_embeddings": False}),
        ("distilbert", AutoModelForMaskedLM, {"hidden_dim": 24}),
        ("bart", AutoModelForMaskedLM, {"decoder_layers": 1, "decoder_attention_heads": 2}),
    ],
)
def test_other_architectures_in_padded_bfloat16_shards(write, kabyle, tmp_path, model_type, loader, settings):
    base = small_base(write, "byte-level")
    ids = {"vocab_size": 832, "bos_token_id": 798, "eos_token_id": 799, "pad_token_id": 799}
    torch.manual_seed(0)
    model = loader.from_config(transformers.AutoConfig.for_model(model_type, **SMALL, **ids, **settings))
    for parameter in model.parameters():  # Biases start as zeros, which would hide a wrong row.
        torch.nn.init.normal_(parameter, std=0.2)
    model.to(torch.bfloat16).save_pretrained(tmp_path / "base", max_shard_size="20KB")
    base.save(tmp_path / "base")  # With the generic class, whatever the model's own is.

    result = extend(load_tokenizer(tmp_path / "base"), kabyle, tmp_path / "out", add=40, keep=500, model=True)
    assert_same_logits(loader, tmp_path / "base", result, "Everyone")
