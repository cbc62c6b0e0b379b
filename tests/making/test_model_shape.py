import json

import pytest

from tokenloupe.errors import OptionError
from tokenloupe.making.model_shape import shape_from_config

from .sample_corpora import bundled_text

GPT2 = {"n_embd": 768, "n_layer": 12, "n_head": 12, "n_positions": 1024}
SMOLLM2 = {
    "hidden_size": 576,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "intermediate_size": 1536,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100000,
    "max_position_embeddings": 8192,
}


@pytest.mark.parametrize(
    ("config", "vocabulary", "published"), [(GPT2, 50257, 124_439_808), (SMOLLM2, 49152, 134_515_008)]
)
def test_the_estimate_is_near_the_published_number_of_parameters(config, vocabulary, published):
    shape = shape_from_config(config, "model")
    assert shape.other_parameters + vocabulary * shape.width == pytest.approx(published, rel=0.002)


def test_the_share_for_a_hub_model_counts_an_untied_output_layer(hub, trained):
    hub.add("someone/model", {"config.json": json.dumps(SMOLLM2 | {"tie_word_embeddings": False}).encode()})
    result = trained(bundled_text("eng_Latn"), 500, embedding_model="someone/model")
    embeddings = 2 * 500 * 576
    assert result.embedding_share == pytest.approx(embeddings / (embeddings + 106_168_320))


def test_a_config_of_something_else_says_what_to_give(hub, trained):
    hub.add("someone/model", {"config.json": b"[]"})
    with pytest.raises(OptionError, match="give `embedding_width`"):
        trained("text", embedding_model="someone/model")
