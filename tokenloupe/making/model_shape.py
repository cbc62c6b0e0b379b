"""What a vocabulary's size means for a model: its share of the parameters, and a loss that compares across sizes.

Both figures follow the Silbe study. The model's shape is a recipe's own, or an estimate from a Hub model's config.json.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import HubError, OptionError
from ..hub.address import parse_address
from ..hub.repository import Access, HubRepository
from .recipe import Recipe

_Config = Mapping[str, Any]

LOSS_WARNING = (
    "Loss does not compare across tokenizers. It is per token, and a small vocabulary has an easier guess "
    "to make for each. Compare bits per character, where lower is better."
)


def bits_per_character(loss: float, chars_per_token: float) -> float:
    """`loss` is cross-entropy in nats per token, as training logs give it."""
    if not (0 <= loss < math.inf and 0 < chars_per_token < math.inf):
        raise OptionError("The loss must be 0 or more, and characters per token above 0.")
    return loss / math.log(2) / chars_per_token


def embedding_share(vocabulary: int, width: int, other_parameters: int, *, tied: bool = True) -> float:
    """The share of a model's parameters that only store tokens. Untied, the output layer stores them again."""
    if vocabulary < 1 or width < 1 or other_parameters < 0:
        raise OptionError("Vocabulary and width must be above 0, and the other parameters 0 or more.")
    embedding = vocabulary * width
    if not tied:
        embedding *= 2
    return embedding / (embedding + other_parameters)


@dataclass(frozen=True)
class ModelShape:
    width: int
    other_parameters: int
    tied: bool = True
    """Whether the output layer reuses the embeddings."""
    name: str | None = None

    def embedding_share(self, vocabulary: int) -> float:
        return embedding_share(vocabulary, self.width, self.other_parameters, tied=self.tied)

    @property
    def description(self) -> str:
        if self.name is None:
            return f"width {self.width:,} and {self.other_parameters:,} other parameters"
        layer = "tied" if self.tied else "untied"
        others = f"about {self.other_parameters / 1e6:,.0f} million other parameters"
        return f"{self.name} (width {self.width:,}, {layer} output layer, {others})"


def model_shape(recipe: Recipe, access: Access) -> ModelShape:
    if not recipe.embedding_model:
        return ModelShape(recipe.embedding_width, recipe.other_parameters)
    address = parse_address(recipe.embedding_model.strip())
    path = HubRepository(address, access).fetch("config.json")
    if path is None:
        raise HubError(f"{address.repo} has no config.json, so it cannot be the `embedding_model`.")
    try:
        return shape_from_config(json.loads(path.read_bytes()), address.repo)
    except (ValueError, TypeError, AttributeError, ArithmeticError):
        raise OptionError(
            f"The config.json of {address.repo} does not describe one stack of transformer layers. "
            "Leave `embedding_model` empty, and give `embedding_width` and `other_parameters`."
        ) from None


def shape_from_config(whole_config: _Config, name: str) -> ModelShape:
    """Counts the weight matrices. Biases and norms are left out: they are under 1% of a model."""
    config = {**whole_config, **whole_config.get("text_config", {})}
    width = _number(config, "hidden_size", "n_embd", "d_model", "dim")
    layers = _number(config, "num_hidden_layers", "n_layer", "n_layers", "num_layers")
    if width < 1 or layers < 1 or config.get("is_encoder_decoder"):
        raise ValueError(name)
    parameters = layers * (_attention(config, width) + _feed_forward(config, width))
    has_rotary_positions = any(key.startswith(("rope", "rotary")) for key in config)
    if not has_rotary_positions:
        parameters += width * _number(config, "max_position_embeddings", "n_positions")
    return ModelShape(width, parameters, bool(config.get("tie_word_embeddings", True)), name)


def _attention(config: _Config, width: int) -> int:
    heads = _number(config, "num_attention_heads", "n_head", "n_heads")
    key_heads = _number(config, "num_key_value_heads") or heads
    head_width = _number(config, "head_dim") or width // heads
    return 2 * width * head_width * (heads + key_heads)


def _feed_forward(config: _Config, width: int) -> int:
    inner = _number(config, "intermediate_size", "n_inner", "ffn_dim", "hidden_dim") or 4 * width
    experts = _number(config, "num_local_experts", "num_experts", "n_routed_experts")
    if experts:
        inner = experts * (_number(config, "moe_intermediate_size") or inner)
    is_gated = "rms_norm_eps" in config  # Llama and the models after it, whose gate is a third matrix.
    matrices = 3 if is_gated else 2
    return matrices * width * inner


def _number(config: _Config, *keys: str) -> int:
    """Families of models name one thing differently. 0 if it is under none of these names."""
    for key in keys:
        if config.get(key):
            return int(config[key])
    return 0
