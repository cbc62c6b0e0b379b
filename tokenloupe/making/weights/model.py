"""Rewrite a base's model for its adapted tokenizer, without torch.

`open_model` reads only the configs and the files' headers, and finds the tensors that have a row for each token. A
model that could not be made to behave as before is refused then, before any weight is fetched. `plan_model` then
says where each new row comes from, and `ModelPlan.write` copies the files, a row or a few megabytes at a time.

    a kept token's row = its row in the base, bit for bit
    a new token's row  = the mean of the rows of the pieces that the base cuts it into

`settings.py` changes the configs to match, and `folder.py` says which other files are carried over.
"""

import copy
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import OptionError, TokenizerError
from ...limits import MB
from ...output.files import whole_file, write_json
from ...progress import report
from ...tokenizer.engine import Engine, failing_as
from ...tokenizer.export import quieten_transformers
from ..request import NewToken, Request
from . import settings
from .folder import BASE_CARD, CONFIG, GENERATION_CONFIG, ModelFolder, folder_of
from .loading import model_class_name
from .safetensors import FLOAT_TYPES, Header, Tensor, TensorRows, header_bytes, read_header

INDEX = "model.safetensors.index.json"
_SINGLE_FILE = "model.safetensors"
_SHARD_NAME = re.compile(r"\w[\w.-]*\.safetensors")
_CHUNK_BYTES = 4 * MB
PROCESSOR_CONFIGS = ("processor_config.json", "preprocessor_config.json", "video_preprocessor_config.json")

_EMBEDDING = re.compile(
    r"(^|\.)(embed_tokens|embed_tokens_per_layer|word_embeddings?|wte|shared|embed_in|embeddings?"
    r"|tok_embeddings|token_embeddings?|tokens_embed)\.weight$"
)
_OUTPUT = re.compile(
    r"(lm_head|predictions|decoder|embed_out|vocab_projector|output_projection|proj_out|(^|\.)head|^output)"
    r"\.(weight|bias)$|^final_logits_bias$"
)
_POSITIONS = re.compile(r"position|wpe|\.attn\.bias$|n_ctx")
_NO_LAYER_SIZE = re.compile(rf"vocab|token|_(id|index|idx)$|{_POSITIONS.pattern}")
_MOST_FUSED = 4
"""A layer's side may be a few times one of the config's sizes, as where query, key and value are one tensor."""

# The types whose code in transformers has `create_position_ids_from_input_ids`.
_POSITIONS_FROM_PAD = re.compile(
    "roberta|camembert|longformer|mpnet|data2vec|ibert|luke|xmod|esm|lilt|markuplm|layoutlmv3|m2m_100|nllb|seamless"
    "|kosmos|altclip|bridgetower|clap|trocr|speech_?t|fsmt"
)
_MOST_BEFORE_PAD = 256
"""Pruning holds such a pad id in place by keeping every token before it, if they are no more than this."""
# The code of these types in transformers takes a meaning from an id's value, and no setting says so.
_CANNOT_GROW = {
    "clip|clipseg|groupvit|owlvit|owlv2|xclip": "it takes the highest id in a text for that text's end",
}
_CANNOT_SHRINK = {
    "(mm-)?grounding-dino": "its code finds phrases by the fixed ids 101, 102, 1012 and 1029",
}


@dataclass(frozen=True)
class BaseModel:
    """The model beside a tokenizer, as far as its configs and its files' headers tell."""

    folder: ModelFolder
    configs: Mapping[str, Mapping[str, Any]]
    """The files that may name token ids, by name: config.json, and any for generation or a processor."""
    index: Mapping[str, Any] | None
    """None if the weights are one file."""
    shards: Mapping[str, Header]
    rows: int
    token_tensors: set[str]
    token_ids: set[int]
    """The ids that its tokenizer has."""
    carried: Sequence[str]
    """The other files that go with it."""

    @property
    def config(self) -> Mapping[str, Any]:
        return self.configs[CONFIG]

    @property
    def stated_ids(self) -> set[int]:
        """The ids in its configs."""
        by_setting = [settings.token_ids(config, self.rows) for config in self.configs.values()]
        return {id_ for found in by_setting for ids in found.values() for id_ in ids if id_ >= 0}

    @property
    def named_ids(self) -> set[int]:
        """The ids that must keep a row: those in its configs, and those that hold a pad id in its place."""
        return {id_ for id_ in self.stated_ids if id_ < self.rows}.union(range(self.fixed_pad_id or 0))

    @property
    def fixed_pad_id(self) -> int | None:
        """Its pad id, if it counts positions from that, as RoBERTa does."""
        text = settings.text_section(self.config)
        pad = text.get("pad_token_id")
        return pad if isinstance(pad, int) and _POSITIONS_FROM_PAD.search(str(text.get("model_type"))) else None

    def local_folder(self, *, weights: bool = True) -> Path:
        """A folder on disk from which transformers can load the base."""
        for name in (*self.configs, *self.folder.tokenizer_names, *self.carried, *(self.shards if weights else ())):
            self.folder.fetch(name)
        return self.folder.required(CONFIG).parent


@dataclass(frozen=True)
class SizeChange:
    """Its fields are the keys of `model` in JSON."""

    parameters: int
    base_parameters: int
    bytes: int
    base_bytes: int

    @property
    def sentence(self) -> str:
        change = self.bytes / self.base_bytes - 1
        comparison = "the same size as the base"
        if change:
            direction = "larger" if change > 0 else "smaller"
            comparison = f"{abs(change):.1%} {direction} than the base's {self.base_bytes / MB:,.1f} MB"
        return f"The model has {self.parameters:,} parameters in {self.bytes / MB:,.1f} MB: {comparison}."


@dataclass(frozen=True)
class ModelPlan:
    base: BaseModel
    sources: Sequence[tuple[int, ...]]
    """For each new row, the base's rows whose mean it is."""
    id_map: Mapping[int, int]

    @property
    def loader(self) -> str:
        """The class of transformers that loads it."""
        return model_class_name(self.base.config)

    @property
    def size_change(self) -> SizeChange:
        before = [tensor for header in self.base.shards.values() for tensor in header.tensors]
        after = list(map(self._resized, before))
        return SizeChange(
            parameters=sum(tensor.parameters for tensor in after),
            base_parameters=sum(tensor.parameters for tensor in before),
            bytes=sum(tensor.size for tensor in after),
            base_bytes=sum(tensor.size for tensor in before),
        )

    def write(self, folder: Path) -> list[str]:
        """Write the model, and give the files' names. Each shard is downloaded only now."""
        for done, name in enumerate(self.base.shards):
            report("Writing the model", done / len(self.base.shards))
            self._write_shard(name, folder / name)
        files = {}
        for name, config in self.base.configs.items():
            files[name] = settings.renumbered(config, self.base.rows, len(self.sources), self.new_id)
        settings.text_section(files[CONFIG])["vocab_size"] = len(self.sources)
        if self.base.index is not None:
            size = self.size_change
            metadata = {"total_parameters": size.parameters, "total_size": size.bytes}
            files[INDEX] = {**self.base.index, "metadata": metadata}
        for name, content in files.items():
            write_json(folder / name, content)
        copies = {BASE_CARD if name == "README.md" else name: name for name in self.base.carried if name not in files}
        for new_name, name in copies.items():
            (folder / new_name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.base.folder.required(name), folder / new_name)
        return [*self.base.shards, *files, *copies]

    def new_id(self, id_: int) -> int:
        """An id past the last row, which some models use as a mark, stays as far past it."""
        if id_ not in self.id_map and id_ >= self.base.rows:
            return id_ + max(len(self.sources) - self.base.rows, 0)
        return self.id_map.get(id_, id_)

    def _resized(self, tensor: Tensor) -> Tensor:
        if tensor.name not in self.base.token_tensors:
            return tensor
        shape = list(tensor.shape)
        shape[shape.index(self.base.rows)] = len(self.sources)
        return replace(tensor, shape=tuple(shape), size=tensor.size // self.base.rows * len(self.sources))

    def _write_shard(self, name: str, target: Path) -> None:
        source = self.base.folder.required(name)
        header, position = read_header(source)
        if source.stat().st_size < position + sum(tensor.size for tensor in header.tensors):
            raise OptionError(f"The base's {name} is cut short. Download it again.")
        new_header = Header(list(map(self._resized, header.tensors)), header.metadata)
        with whole_file(target) as unfinished, unfinished.open("wb") as new, source.open("rb") as old:
            new.write(new_header.to_bytes())
            for tensor in header.tensors:
                if tensor.name in self.base.token_tensors:
                    rows = TensorRows(old, position, tensor, self.base.rows)
                    new.writelines(map(rows.mean_of, self.sources))
                else:
                    old.seek(position)
                    for done in range(0, tensor.size, _CHUNK_BYTES):
                        new.write(old.read(min(_CHUNK_BYTES, tensor.size - done)))
                position += tensor.size


def open_model(request: Request, engine: Engine) -> BaseModel:
    """`engine` is the request's base."""
    base = request.required_base
    try:
        model = _open(folder_of(base), engine, request)
        if request.add:
            _check_can_grow(model)
        if request.keep is not None:
            _check_can_shrink(model)
    except OptionError as error:
        reason = str(error).rstrip(".")
        raise OptionError(
            f"The model of {base.label} cannot be adapted: {reason}. Without --model, its tokenizer can."
        ) from None
    return model


def plan_model(base: BaseModel, id_map: Mapping[int, int] | None, new_tokens: Sequence[NewToken]) -> ModelPlan:
    """With no `id_map` every row stays where it is, and new tokens first take the rows that only pad the vocabulary."""
    if id_map is None:
        new_ids = {token.id for token in new_tokens}
        staying = base.token_ids.union(range(base.rows)) - new_ids
        id_map = {id_: id_ for id_ in staying}
    pieces: dict[int, tuple[int, ...]] = {new: (old,) for old, new in id_map.items()}
    pieces |= {token.id: token.base_ids for token in new_tokens}
    sources = []
    for row in range(max(pieces) + 1):
        # A few tokenizers end in special tokens for which their model has no row.
        sources.append(tuple(id_ for id_ in pieces.get(row, ()) if id_ < base.rows))

    new_id = dict(id_map)
    for id_ in sorted(base.named_ids - new_id.keys()):  # A config names this row, though no token has it.
        new_id[id_] = len(sources)
        sources.append((id_,))
    return ModelPlan(base, sources, new_id)


def _open(folder: ModelFolder, engine: Engine, request: Request) -> BaseModel:
    configs = {name: folder.read_json(name) for name in (CONFIG, GENERATION_CONFIG, *PROCESSOR_CONFIGS)}
    configs = {name: config for name, config in configs.items() if config is not None}
    if CONFIG not in configs:
        raise OptionError(f"there is no {CONFIG} beside the tokenizer")
    _check_needs_no_code({**configs, "tokenizer_config.json": folder.read_json("tokenizer_config.json") or {}})
    config = configs[CONFIG] = _as_transformers_reads_it(configs[CONFIG])
    folder.check_is_no_module()
    if "adapter_config.json" in folder.names:
        raise OptionError("it has an adapter, which would be left behind. Merge that into the weights first")

    shards, index = _read_headers(folder)
    tensors = [tensor for header in shards.values() for tensor in header.tensors]
    rows = _vocabulary_rows(config, tensors)
    token_ids = set(engine.backend.get_vocab().values())
    if max(token_ids - engine.added.keys(), default=0) >= rows:
        raise OptionError(f"it has {rows:,} rows for the tokenizer's {engine.size:,} tokens, so it is another's model")
    for key in settings.range_starts(config):
        raise OptionError(f"the ids from its {key} on stand for something other than text, and that range cannot move")
    names = _token_tensors(config, tensors, rows)
    return BaseModel(folder, configs, index, shards, rows, names, token_ids, folder.carried_names(request))


def _check_needs_no_code(configs: Mapping[str, Mapping[str, Any]]) -> None:
    model_type = configs[CONFIG].get("model_type")
    for name, config in configs.items():
        if any(section.get("auto_map") for section in settings.sections(config)):
            raise OptionError(
                f"the auto_map in its {name} asks for its repository's code, and no repository's code is run. If "
                f"transformers' own “{model_type}” runs it rightly, adapt a copy of its folder without that setting"
            )


def _as_transformers_reads_it(config: dict[str, Any]) -> dict[str, Any]:
    """The tokenizer's own config will name its class, so this one no longer does."""
    quieten_transformers()
    from transformers import CONFIG_MAPPING

    model_type = str(config.get("model_type"))
    if model_type not in CONFIG_MAPPING:
        raise OptionError(
            f"transformers does not know its architecture “{model_type}”, and no repository's code is run"
        )
    try:
        with failing_as(f"transformers cannot read its {CONFIG}"):
            as_read = CONFIG_MAPPING[model_type].from_dict(copy.deepcopy(config)).to_json_string(use_diff=False)
    except TokenizerError as error:
        raise OptionError(str(error)) from None
    config.pop("tokenizer_class", None)
    return settings.with_defaults(config, json.loads(as_read))


def _check_can_grow(model: BaseModel) -> None:
    """Old ids stay, so a setting that is not understood matters only if it may name the place of a new token."""
    _check_type(model, _CANNOT_GROW, "It can be pruned")
    first_new = max(model.token_ids) + 1
    if (model.fixed_pad_id or 0) >= first_new:
        raise OptionError("it counts positions from its pad token's id, which a new token would take")
    for name, config in model.configs.items():
        for path, numbers in settings.ids_not_understood(config, model.rows).items():
            if max(numbers) >= first_new:
                raise OptionError(f"{path} in its {name} may be an id that a new token would take")


def _check_can_shrink(model: BaseModel) -> None:
    instead = "It can be extended without --keep, since no id moves then"
    _check_type(model, _CANNOT_SHRINK, instead)
    if (model.fixed_pad_id or 0) > _MOST_BEFORE_PAD:
        raise OptionError(f"it counts positions from its pad token's id, which pruning would change. {instead}")
    for name, config in model.configs.items():
        for path in settings.ids_not_understood(config, model.rows):
            raise OptionError(f"{path} in its {name} may hold token ids, and its meaning is not known. {instead}")
    if model.config.get("model_type") == "whisper" and model.rows > len(model.token_ids):
        raise OptionError(
            "its last rows are timestamps, which its tokenizer lacks. Add them to a copy with add_tokens, "
            "from <|0.00|> to <|30.00|>, and prune that"
        )


def _check_type(model: BaseModel, reasons: Mapping[str, str], instead: str) -> None:
    for types, reason in reasons.items():
        if re.fullmatch(types, str(model.config.get("model_type"))):
            raise OptionError(f"{reason}. {instead}")


def _read_headers(folder: ModelFolder) -> tuple[dict[str, Header], dict[str, Any] | None]:
    """Each file's header, and their index if they are several."""
    single = folder.fetch(_SINGLE_FILE, header_bytes)
    if single:
        header, _ = read_header(single)
        return {_SINGLE_FILE: header}, None
    index = folder.read_json(INDEX)
    if index is None or not isinstance(index.get("weight_map"), dict):
        raise OptionError("it has no weights as safetensors, and a pickle such as pytorch_model.bin is never loaded")
    shards = {}
    for name in sorted(set(map(str, index["weight_map"].values()))):
        start = folder.fetch(name, header_bytes) if _SHARD_NAME.fullmatch(name) else None
        if start is None:
            raise OptionError(f"its index lists {name}, which is not a safetensors file beside it")
        shards[name], _ = read_header(start)
    return shards, index


def _vocabulary_rows(config: Mapping[str, Any], tensors: Sequence[Tensor]) -> int:
    """How many tokens the model has room for. It may be more than its tokenizer has."""
    sizes = [tensor.shape[0] for tensor in tensors if _EMBEDDING.search(tensor.name) and len(tensor.shape) == 2]
    text = settings.text_section(config)
    rows = text.get("vocab_size") or max(sizes, default=0)
    if not rows or rows not in sizes:
        raise OptionError("none of its tensors is an embedding with a row for each token")
    for section in settings.sections(config):
        for key, value in section.items():
            # Another part's section may state a size that nothing uses.
            is_used = section is text or (key == "vocab_size" and value in sizes)
            if settings.is_vocabulary_size(key) and value not in (rows, None) and is_used:
                raise OptionError(f"it has a second vocabulary ({key} is {value})")
    return int(rows)


def _token_tensors(config: Mapping[str, Any], tensors: Sequence[Tensor], rows: int) -> set[str]:
    """The input embedding, and any output layer and bias. An output layer that is tied to the input is not stored."""
    names = set()
    for tensor in tensors:
        if rows not in tensor.shape or _POSITIONS.search(tensor.name):
            continue
        if _EMBEDDING.search(tensor.name) or _OUTPUT.search(tensor.name):
            _check_rows_can_be_read(tensor, rows)
            names.add(tensor.name)
        elif not any(_is_another_size_too(section, rows) for section in settings.sections(config)):
            raise OptionError(f"its tensor {tensor.name} has a part for each token, and its use is unknown")
    return names


def _check_rows_can_be_read(tensor: Tensor, rows: int) -> None:
    if tensor.dtype not in FLOAT_TYPES:
        raise OptionError(f"its tensor {tensor.name} is quantised ({tensor.dtype})")
    if tensor.size != tensor.parameters * np.dtype(FLOAT_TYPES[tensor.dtype]).itemsize:
        raise OptionError(f"its tensor {tensor.name} is damaged")
    sides_before = tensor.shape[: tensor.shape.index(rows)]
    if any(side != 1 for side in sides_before):
        raise OptionError(f"its tensor {tensor.name} has a column for each token, not a row")


def _is_another_size_too(config: Mapping[str, Any], rows: int) -> bool:
    for key, value in config.items():
        is_size = type(value) is int and value > 0 and not _NO_LAYER_SIZE.search(key)
        if is_size and rows % value == 0 and rows // value <= _MOST_FUSED:
            return True
    return False
