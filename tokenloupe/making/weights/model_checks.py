"""The checks on a written model. Each asks a program that will load the folder, and compares with the base.

    Config            AutoConfig, against the tensors' shapes
    Processor         AutoProcessor, where the base has one
    Model output      the model's own class
    Sentence vectors  SentenceTransformer, where the base is one

The last two need `tokenloupe[models]`. They use only text that is cut as before, on which the output may not change.
What the base itself cannot do here, for want of a library or of memory, is reported as not run.
"""

import json
import string
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...corpora.corpus import bundled_corpus
from ...errors import TokenizerError
from ...extras import HOW_TO_INSTALL_MODELS, has_models
from ...progress import report
from ...tokenizer.engine import Engine, failing_as
from ..checks import Check, NotRun
from . import settings
from .folder import GENERATION_CONFIG, MODULES
from .loading import load_auto_tokenizer, load_model, load_sentence_model, load_with, memory_lacking, without_paths
from .model import PROCESSOR_CONFIGS, ModelPlan
from .safetensors import read_header

_OUTPUT = "Model output"
_VECTORS = "Sentence vectors"
_TEXTS = 3
_LONGEST_TEXT = 100
_TOLERANCE = 1e-4
"""As a share of the largest value. A matrix of another size may be summed in another order, and so round otherwise."""

Answer = TypeVar("Answer")


def check_model(plan: ModelPlan, folder: Path, engine: Engine, samples: Sequence[str]) -> list[Check | NotRun]:
    """`folder` holds the model that `plan` wrote, and the tokenizer `engine`."""
    base = plan.base.local_folder()
    checks = [_compared("Config", _read_configs, base, folder, partial(_judge_configs, plan, folder, engine))]
    if plan.base.configs.keys() & set(PROCESSOR_CONFIGS):
        checks.append(_compared("Processor", _processor_parts, base, folder, _judge_processors))

    names = [_OUTPUT, _VECTORS] if MODULES in plan.base.carried else [_OUTPUT]
    if reason := _reason_not_to_run(plan):
        return [*checks, *(NotRun(name, reason) for name in names)]
    report("Running the model", 0)
    try:
        texts = _texts_cut_as_before(plan, base, folder, samples)
    except TokenizerError as error:
        return [*checks, *(NotRun(name, without_paths(error, folder, base)) for name in names)]
    judge = partial(_judge_outputs, plan)
    checks.append(_compared(_OUTPUT, partial(_outputs, texts), base, folder, judge))
    if _VECTORS in names:
        checks.append(_compared(_VECTORS, partial(_sentence_vectors, texts), base, folder, judge))
    return checks


def _compared(
    name: str,
    ask: Callable[[Path], Answer],
    base: Path,
    folder: Path,
    judge: Callable[[Answer, Answer], tuple[bool, str]],
) -> Check | NotRun:
    try:
        with failing_as("The base itself cannot be used so here"):
            before = ask(base)
    except TokenizerError as error:
        return NotRun(name, without_paths(error, base))
    try:
        with failing_as("The base can be used so, and this folder cannot"):
            after = ask(folder)
    except TokenizerError as error:
        return Check(name, False, without_paths(error, folder))
    return Check(name, *judge(before, after))


def _read_configs(folder: Path) -> dict[str, Any]:
    config = dict(json.loads(load_with("AutoConfig", folder).to_json_string(use_diff=False)))
    if (folder / GENERATION_CONFIG).is_file():
        config["generation"] = json.loads((folder / GENERATION_CONFIG).read_bytes())
    return config


def _judge_configs(
    plan: ModelPlan, folder: Path, engine: Engine, before: Mapping[str, Any], after: Mapping[str, Any]
) -> tuple[bool, str]:
    base = plan.base
    rows = settings.text_section(after).get("vocab_size")
    for name, header in base.shards.items():
        for old, new in zip(header.tensors, read_header(folder / name)[0].tensors, strict=True):
            if old.name in base.token_tensors and new.shape[old.shape.index(base.rows)] != rows:
                return False, f"AutoConfig reads {rows} rows, and {new.name} has the shape {list(new.shape)}."
    sizes = settings.vocabulary_sizes(after, rows)
    for path, size in settings.vocabulary_sizes(before, base.rows).items():
        if size == base.rows and sizes.get(path) != rows:
            return False, f"AutoConfig does not read {path} as the tensors' {rows:,} rows."
    if max(engine.backend.get_vocab().values()) >= rows:
        return False, f"The tokenizer has ids past the model's {rows:,} rows."

    ids = settings.token_ids(after, rows)
    named = {path: old for path, old in settings.token_ids(before, base.rows).items() if old}
    for path, old_ids in named.items():
        if ids.get(path) != list(map(plan.new_id, old_ids)):
            return False, f"{path} does not name the tokens that it names in the base."
    return True, f"AutoConfig reads the tensors' {rows:,} rows, and its ids name the same tokens as the base's."


def _processor_parts(folder: Path) -> dict[str, object]:
    """Its class, and the settings of its parts for images or sound."""
    processor = load_with("AutoProcessor", folder)
    parts: dict[str, object] = {"class": type(processor).__name__}
    for name in ("image_processor", "feature_extractor", "video_processor"):
        if hasattr(processor, name):
            parts[name] = getattr(processor, name).to_json_string()
    if len(parts) == 1:  # Where no config names a processor, as in TrOCR, it gives the tokenizer alone.
        with suppress(TokenizerError), failing_as("It has no part for images"):
            parts["image_processor"] = load_with("AutoImageProcessor", folder).to_json_string()
    parts["chat template"] = getattr(processor, "chat_template", None)
    return parts


def _judge_processors(before: Mapping[str, object], after: Mapping[str, object]) -> tuple[bool, str]:
    if wrong := [name for name in before if after.get(name) != before[name]]:
        return False, f"What AutoProcessor loads differs from the base's in its {', '.join(wrong)}."
    return True, f"AutoProcessor loads it as it loads the base, with the same settings: {after['class']}."


def _reason_not_to_run(plan: ModelPlan) -> str | None:
    if not has_models():
        return HOW_TO_INSTALL_MODELS
    lacking = memory_lacking(plan.size_change.base_parameters)
    return lacking and f"It needs {lacking}."


def _texts_cut_as_before(plan: ModelPlan, base: Path, folder: Path, samples: Sequence[str]) -> list[str]:
    """Sentences if there are any, or else words, or else letters."""
    sentences = [text[:_LONGEST_TEXT].strip() for text in (*bundled_corpus().units("eng_Latn"), *samples)]
    candidates = list(dict.fromkeys([*sentences, *" ".join(sentences).split()[:1000], *string.ascii_lowercase]))
    with failing_as("No text could be cut"):
        before = load_auto_tokenizer(base)(candidates, add_special_tokens=False)["input_ids"]
        after = load_auto_tokenizer(folder)(candidates, add_special_tokens=False)["input_ids"]
    texts = []
    for text, old_ids, new_ids in zip(candidates, before, after, strict=True):
        if old_ids and list(map(plan.id_map.get, old_ids)) == new_ids:
            texts.append(text)
    if not texts:
        raise TokenizerError("No text was found that is cut as before.")
    return texts[:_TEXTS]


def _outputs(texts: Sequence[str], folder: Path) -> list[dict[str, Any]]:
    """Each text's logits, hidden states or whatever else the model's head gives, by name."""
    import torch

    model = load_model(folder)
    tokenizer = load_auto_tokenizer(folder)
    outputs = []
    for text in texts:
        inputs = dict(tokenizer(text, return_tensors="pt"))
        ids = inputs["input_ids"]
        if model.main_input_name != "input_ids":
            inputs = _picture_or_sound(folder, model.main_input_name)
        if model.config.is_encoder_decoder:
            inputs["decoder_input_ids"] = ids
        with torch.inference_mode():
            output = model(**inputs)
        tensors = {name: value for name, value in output.items() if isinstance(value, torch.Tensor)}
        outputs.append({name: value.numpy() for name, value in tensors.items()})
        if "input_ids" not in inputs:  # Its encoder is slow, and would be given the same again.
            break
    return outputs


def _picture_or_sound(folder: Path, input_name: str) -> dict[str, Any]:
    """Noise serves, since the output is only compared."""
    noise = np.random.default_rng(0)
    if input_name == "pixel_values":
        picture = noise.integers(256, size=(64, 64, 3), dtype=np.uint8)
        return dict(load_with("AutoImageProcessor", folder)(picture, return_tensors="pt"))
    extractor = load_with("AutoFeatureExtractor", folder)
    rate = extractor.sampling_rate
    return dict(extractor(noise.uniform(-0.1, 0.1, rate), sampling_rate=rate, return_tensors="pt"))


def _sentence_vectors(texts: Sequence[str], folder: Path) -> list[dict[str, Any]]:
    model = load_sentence_model(folder)
    if model is None:
        raise ValueError(f"{MODULES} is missing, or a module's weights are a pickle, which is never loaded.")
    return [{"vectors": vector} for vector in model.encode(list(texts), show_progress_bar=False)]


def _judge_outputs(
    plan: ModelPlan, before: Sequence[Mapping[str, Any]], after: Sequence[Mapping[str, Any]]
) -> tuple[bool, str]:
    kept = {old: new for old, new in plan.id_map.items() if old < plan.base.rows}
    for old_output, new_output in zip(before, after, strict=True):
        for name, old in old_output.items():
            new = new_output.get(name, np.empty(0))
            if "logits" in name and (old.shape[-1], new.shape[-1]) == (plan.base.rows, len(plan.sources)):
                old, new = old[..., list(kept)], new[..., list(kept.values())]
            if old.shape != new.shape:
                return False, f"The shape of its {name} is {list(new.shape)}, and the base's is {list(old.shape)}."
            if not np.allclose(new, old, rtol=0, atol=_TOLERANCE * np.abs(old[np.isfinite(old)]).max(initial=0)):
                return False, f"On text that is cut as before, its {name} differ from the base's."
    return True, f"On text that is cut as before, these are the base's: {', '.join(before[0])}."
