"""Each family of models, adapted and then used as its users would. The base's own answer is the expected one."""

import json

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoProcessor, AutoTokenizer

from tokenloupe import extend, load_tokenizer, prune
from tokenloupe.making.weights.model import ModelPlan

from ..making.small_bases import small_base
from ..making.small_classes import saved_in_class
from ..support import real

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WHISPER = "openai/whisper-tiny"
SENTENCES = ["All human beings are born free and equal in dignity and rights.", "Everyone has the right to life."]
LAYERS = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 24}
DECODER = LAYERS | {"num_key_value_heads": 2, "head_dim": 8}
TRANSLATOR = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}


def assert_all_ran_and_passed(result, *names):
    assert result.passed, result.failure
    assert not result.checks_not_run
    assert {"Behaves as the base", "Config", "Model output", *names} <= {check.name for check in result.checks}


def ids_of(tokenizer):
    ids = {f"{role}_token_id": getattr(tokenizer, f"{role}_token_id") for role in ("bos", "eos", "pad")}
    return ids | {"vocab_size": len(tokenizer)}


def saved_at_random(loader, config, folder):
    torch.manual_seed(0)
    model = loader.from_config(config)
    for parameter in model.parameters():  # Biases start as zeros, which would hide a wrong row.
        torch.nn.init.normal_(parameter, std=0.2)
    model.save_pretrained(folder)
    return load_tokenizer(folder)


def test_pruned_minilm_gives_the_bases_vectors(english, tmp_path):
    result = prune(real(MINILM), english, tmp_path / "out", keep=8000, holdout=0, model=True)
    assert_all_ran_and_passed(result, "Sentence vectors")
    model = SentenceTransformer(str(result.folder))
    assert (model.max_seq_length, len(model.tokenizer)) == (256, 8000)
    np.testing.assert_allclose(model.encode(SENTENCES), SentenceTransformer(MINILM).encode(SENTENCES), atol=1e-6)


def test_extended_minilm_on_disk_keeps_its_dense_layer(kabyle, tmp_path):
    transformer, pooling, _ = SentenceTransformer(MINILM)
    base = SentenceTransformer(modules=[transformer, pooling, Dense(384, 12)])
    base.save(str(tmp_path / "base"), create_model_card=False)
    result = extend(load_tokenizer(tmp_path / "base"), kabyle, tmp_path / "out", add=30, holdout=0, model=True)
    assert_all_ran_and_passed(result, "Sentence vectors")
    vectors = SentenceTransformer(str(result.folder)).encode(SENTENCES)
    assert vectors.shape == (2, 12)
    np.testing.assert_allclose(vectors, base.encode(SENTENCES), atol=1e-6)


def transcript(place):
    processor = AutoProcessor.from_pretrained(place)
    tone = np.sin(np.arange(32_000) / 6) / 4
    features = processor(tone, sampling_rate=16_000, return_tensors="pt")
    model = transformers.WhisperForConditionalGeneration.from_pretrained(place)
    (ids,) = model.generate(**features, language="en", return_timestamps=True, max_new_tokens=8)
    return processor.decode(ids, decode_with_timestamps=True)


def test_pruned_whisper_transcribes_as_before_with_its_timestamps(english, write, tmp_path):
    before = transcript(WHISPER)
    assert "<|0.00|>" in before
    result = prune(
        real(WHISPER), [english, write("said.txt", before)], tmp_path / "out", keep=9000, holdout=0, model=True
    )
    assert_all_ran_and_passed(result, "Processor")
    assert transcript(result.folder) == before


@pytest.mark.parametrize(
    ("tokenizer_class", "model_type", "loader", "settings"),
    [
        ("NllbTokenizer", "m2m_100", AutoModelForSeq2SeqLM, TRANSLATOR),
        ("MBart50Tokenizer", "mbart", AutoModelForSeq2SeqLM, TRANSLATOR),
        ("RobertaTokenizer", "bart", transformers.AutoModelForSequenceClassification, TRANSLATOR),
        ("RobertaTokenizer", "roberta", transformers.AutoModelForQuestionAnswering, LAYERS),
        ("RobertaTokenizer", "roberta", transformers.AutoModelForTokenClassification, LAYERS),
        ("Qwen2Tokenizer", "qwen2", AutoModelForCausalLM, DECODER),
        ("GemmaTokenizer", "gemma", AutoModelForCausalLM, DECODER),
        ("GemmaTokenizer", "t5gemma", AutoModelForSeq2SeqLM, None),
    ],
)
def test_a_small_model_of_each_family(kabyle, tmp_path, tokenizer_class, model_type, loader, settings):
    ids = ids_of(saved_in_class(tokenizer_class, tmp_path / "base"))
    settings = settings or {"encoder": DECODER | ids, "decoder": DECODER | ids}
    base = saved_at_random(loader, AutoConfig.for_model(model_type, **settings, **ids), tmp_path / "base")
    result = extend(base, kabyle, tmp_path / "out", add=40, keep=650, model=True)
    assert_all_ran_and_passed(result)
    assert type(AutoTokenizer.from_pretrained(result.folder)).__name__ == tokenizer_class
    assert loader.from_pretrained(result.folder).get_input_embeddings().num_embeddings == 650


def test_marian_keeps_both_its_vocabulary_sizes_in_step(write, kabyle, tmp_path):
    small_base(write, "unigram").save(tmp_path / "base")
    size = load_tokenizer(tmp_path / "base").vocab_size
    ids = {"vocab_size": size, "pad_token_id": size - 2, "decoder_start_token_id": size - 2, "eos_token_id": size - 1}
    base = saved_at_random(
        AutoModelForSeq2SeqLM, AutoConfig.for_model("marian", **TRANSLATOR, **ids), tmp_path / "base"
    )
    result = extend(base, kabyle, tmp_path / "out", add=40, keep=500, model=True)
    assert_all_ran_and_passed(result)
    assert AutoConfig.from_pretrained(result.folder).decoder_vocab_size == 500


def test_trocr_loads_with_its_processor_and_reads_a_picture(kabyle, tmp_path):
    tokenizer = saved_in_class("RobertaTokenizer", tmp_path / "base")
    transformers.ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(tmp_path / "base")
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(
        transformers.ViTConfig(**LAYERS, image_size=32), transformers.TrOCRConfig(**TRANSLATOR, **ids_of(tokenizer))
    )
    base = saved_at_random(transformers.AutoModelForImageTextToText, config, tmp_path / "base")
    result = extend(base, kabyle, tmp_path / "out", add=40, model=True)
    assert_all_ran_and_passed(result, "Processor")
    assert len(transformers.TrOCRProcessor.from_pretrained(result.folder).tokenizer) == len(tokenizer) + 40
    model = transformers.VisionEncoderDecoderModel.from_pretrained(result.folder)
    assert model.decoder.get_output_embeddings().out_features == len(tokenizer) + 40


def test_a_head_that_the_config_names_and_the_files_lack_fails_no_check(english, tmp_path):
    """Many sentence encoders were saved so."""
    config = AutoConfig.for_model("roberta", **LAYERS, **ids_of(saved_in_class("RobertaTokenizer", tmp_path / "base")))
    base = saved_at_random(transformers.AutoModel, config, tmp_path / "base")
    config.architectures = ["RobertaForMaskedLM"]
    config.save_pretrained(tmp_path / "base")
    assert_all_ran_and_passed(prune(base, english, tmp_path / "out", keep=600, model=True))


def spoil_the_rows(folder):
    from safetensors.torch import load_file, save_file

    tensors = load_file(folder / "model.safetensors")
    name = "embeddings.word_embeddings.weight"
    save_file(tensors | {name: tensors[name].roll(1, 0)}, folder / "model.safetensors", {"format": "pt"})


def spoil_the_pooling(folder):
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"embedding_dimension": 16, "pooling_mode": "max"}))


@pytest.mark.parametrize(
    ("spoil", "failing"),
    [
        (spoil_the_rows, ["Model output", "Sentence vectors"]),
        (spoil_the_pooling, ["Sentence vectors"]),
        (lambda folder: (folder / "modules.json").unlink(), ["Sentence vectors"]),
    ],
)
def test_the_checks_that_run_the_model_can_fail(english, tmp_path, monkeypatch, spoil, failing):
    ids = ids_of(saved_in_class("RobertaTokenizer", tmp_path / "bare"))
    saved_at_random(transformers.AutoModel, AutoConfig.for_model("roberta", **LAYERS, **ids), tmp_path / "bare")
    SentenceTransformer(str(tmp_path / "bare")).save(str(tmp_path / "base"), create_model_card=False)
    write_model = ModelPlan.write

    def write_badly(plan, folder):
        names = write_model(plan, folder)
        spoil(folder)
        return [name for name in names if (folder / name).exists()]

    monkeypatch.setattr(ModelPlan, "write", write_badly)
    result = prune(load_tokenizer(tmp_path / "base"), english, tmp_path / "out", keep=600, model=True)
    assert [check.name for check in result.checks if not check.passed] == failing
