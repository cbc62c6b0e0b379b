"""`--tune` with `--gguf`: the tuned rows reach llama.cpp's file."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from tokenloupe import extend
from tokenloupe.errors import OptionError
from tokenloupe.making.weights import tuning

from ..making.sample_corpora import bundled_text
from ..making.small_bases import base_files, small_base
from ..making.weights.gguf_models import TINY, Read, tiny_weights, write_llama


def test_tuned_rows_reach_the_gguf_of_the_same_weights_and_no_other(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_PASSES", 1)
    config = json.dumps(TINY | {"vocab_size": 800, "tie_word_embeddings": False})
    weights = {name: values + (values.ndim == 1) for name, values in tiny_weights(800).items()}
    base = small_base(write, "byte-level", {"config.json": config, "model.safetensors": save(weights)})
    corpus = write("kab_Latn.txt", bundled_text("kab_Latn"))

    def tuned(in_gguf):
        source = write_llama(tmp_path / "base.gguf", base_files("byte-level")["tokenizer.json"], "gpt-2", TINY, in_gguf)
        return extend(base, corpus, tmp_path / "out", add=20, model=True, tune=3600, gguf=source)

    with pytest.raises(OptionError, match="other weights than the base"):
        tuned(tiny_weights(800, seed=1))
    extension = tuned(weights)
    assert extension.tuning.improved
    written, in_gguf = load_file(tmp_path / "out/model.safetensors"), Read(extension.gguf)
    for name, own_name in {"token_embd.weight": "model.embed_tokens.weight", "output.weight": "lm_head.weight"}.items():
        assert np.array_equal(in_gguf.numbers(name), written[own_name].astype(np.float16))
    means = [weights["lm_head.weight"][list(token.base_ids)].mean(axis=0) for token in extension.new_tokens]
    assert not np.allclose(in_gguf.numbers("output.weight")[800:], means, atol=1e-4)
