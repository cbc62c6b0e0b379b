"""Llama models as GGUF files, written by llama.cpp's own Python package and quantised by its own program."""

import json
import subprocess
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType, TokenType

from ...tokenizer.llama_tokenize import llama_program

TINY = {
    "model_type": "llama",
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 256,
    "intermediate_size": 256,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 4,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000.0,
    "bos_token_id": 798,
    "eos_token_id": 799,
}


def tiny_weights(rows, *, tied=False, width=256, seed=0):
    """Random weights, under the names that transformers gives them."""
    chance = np.random.default_rng(seed)
    layers = [f"self_attn.{letter}_proj" for letter in "qkvo"] + [f"mlp.{name}_proj" for name in ("gate", "up", "down")]
    shapes = {"model.embed_tokens.weight": (rows, width), "model.norm.weight": (width,)}
    shapes |= {f"model.layers.0.{name}.weight": (width, width) for name in layers}
    shapes |= {f"model.layers.0.{name}_layernorm.weight": (width,) for name in ("input", "post_attention")}
    if not tied:
        shapes["lm_head.weight"] = (rows, width)
    return {name: chance.normal(0, 0.05, shape).astype(np.float32) for name, shape in shapes.items()}


def write_llama(path, tokenizer_json, pre, config, weights, extra=lambda writer: None):
    """As llama.cpp's converter stores a model with a byte-level BPE."""
    definition = json.loads(tokenizer_json)
    texts = {id_: text for text, id_ in definition["model"]["vocab"].items()}
    kinds = dict.fromkeys(texts, TokenType.NORMAL)
    for token in definition["added_tokens"]:
        texts[token["id"]] = token["content"]
        kinds[token["id"]] = TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
    rows, width = weights["model.embed_tokens.weight"].shape

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(512)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(rows)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list([texts.get(id_, f"[PAD{id_}]") for id_ in range(rows)])
    writer.add_token_types([kinds.get(id_, TokenType.UNUSED) for id_ in range(rows)])
    merges = definition["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    extra(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in weights.items():
        for ending, heads in ("q_proj.weight", "num_attention_heads"), ("k_proj.weight", "num_key_value_heads"):
            if name.endswith(ending):  # llama.cpp rotates neighbours, and transformers the two halves of a head.
                values = values.reshape(config[heads], 2, -1, width).swapaxes(1, 2).reshape(values.shape)
        stored = values.astype(np.float16 if values.ndim == 2 else np.float32)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")) or name, stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def write_smollm2(path):
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    def read(name):
        return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name)).read_bytes()

    weights = {}
    for name, tensor in deserialize(read("model.safetensors")):
        numbers = gguf.quants.dequantize(np.frombuffer(tensor["data"], np.uint8), GGMLQuantizationType.BF16)
        weights[name] = numbers.reshape(tensor["shape"]).astype(np.float16)
    template = json.loads(read("tokenizer_config.json"))["chat_template"]
    config = json.loads(read("config.json"))
    return write_llama(
        path, read("tokenizer.json"), "smollm", config, weights, lambda writer: writer.add_chat_template(template)
    )


def quantised(path, target, kind):
    subprocess.run([llama_program("llama-quantize"), path, target, kind, "2"], capture_output=True, check=True)
    return target


def continuation(path, prompt, tokens):
    """The likeliest tokens that follow, by llama.cpp."""
    command = [llama_program("llama-simple"), "-m", path, "-n", str(tokens), prompt]
    result = subprocess.run(command, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-2000:]
    return result.stdout.decode(errors="replace").strip()


class Read:
    """A GGUF as the `gguf` package reads it."""

    def __init__(self, path):
        reader = gguf.GGUFReader(path)
        self.values = {key: field.contents() for key, field in reader.fields.items() if not key.startswith("GGUF.")}
        self.types = {key: field.types for key, field in reader.fields.items()}
        self.tensors = {tensor.name: tensor for tensor in reader.tensors}

    def numbers(self, name):
        return gguf.quants.dequantize(self.tensors[name].data, self.tensors[name].tensor_type)
