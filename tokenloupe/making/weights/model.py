"""Rewrite a base's model for its adapted tokenizer, without torch.

`open_model` reads only the configs and the files' headers, and finds the tensors that have a row for each token. A
model in which that is in doubt is refused before any weight is fetched. `plan_model` then says where each new row
comes from, and `ModelPlan.write` copies the files, a row or a few megabytes at a time.

    a kept token's row = its row in the base, bit for bit
    a new token's row  = the mean of the rows of the pieces that the base cuts it into

Token ids in the configs are changed to match.
"""

import json
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import OptionError
from ...hub.address import Address
from ...hub.repository import Access, HubRepository, ReadStart
from ...limits import MB
from ...output.files import whole_file, write_json
from ...progress import report
from ...tokenizer.engine import Engine
from ...tokenizer.export import quieten_transformers
from ...tokenizer.folders import TokenizerFiles
from ...tokenizer.handle import Tokenizer
from ..request import NewToken
from .safetensors import FLOAT_TYPES, Header, Tensor, TensorRows, header_bytes, read_header

CONFIG = "config.json"
GENERATION_CONFIG = "generation_config.json"
INDEX = "model.safetensors.index.json"
_SINGLE_FILE = "model.safetensors"
_SHARD_NAME = re.compile(r"\w[\w.-]*\.safetensors")
_CHUNK_BYTES = 4 * MB

_EMBEDDING = re.compile(
    r"(^|\.)(embed_tokens|embed_tokens_per_layer|word_embeddings?|wte|shared|embed_in|embeddings?"
    r"|tok_embeddings|token_embeddings?|tokens_embed)\.weight$"
)
_OUTPUT = re.compile(
    r"(lm_head|predictions|decoder|embed_out|vocab_projector|output_projection|proj_out|(^|\.)head|^output)"
    r"\.(weight|bias)$|^final_logits_bias$"
)
_POSITIONS = re.compile(r"position|wpe|\.attn\.bias$|n_ctx")
_MOST_FUSED = 4
"""A layer's side may be a few times one of the config's sizes, as where query, key and value are one tensor."""

# Keys under which every number is a token's id, however they are nested.
_ONLY_IDS = re.compile(
    r"token_(id|ids|index)$|^(bos|eos|pad|unk|mask|sep|cls)_(id|index)$|^padding_idx$"
    r"|suppress_tokens$|^(bad|force)_words_ids$|^(lang|task)_to_id$"
)
# Keys that hold a list of pairs. From each to the place in a pair that has the ids.
_IDS_IN_PAIRS = {"forced_decoder_ids": 1, "sequence_bias": 0}
# The types whose code in transformers has `create_position_ids_from_input_ids`.
_POSITIONS_FROM_PAD = re.compile(
    "roberta|camembert|longformer|mpnet|data2vec|ibert|luke|xmod|esm|lilt|markuplm|layoutlmv3|m2m_100|nllb|seamless"
    "|kosmos|altclip|bridgetower|clap|trocr|speech_?t"
)


@dataclass(frozen=True)
class ModelFolder:
    """The folder that holds the model, on disk or in a repository."""

    path: str
    repository: HubRepository | None = None

    def fetch(self, name: str, read_start: ReadStart | None = None) -> Path | None:
        if self.repository:
            return self.repository.fetch(posixpath.join(self.path, name), read_start)
        path = Path(self.path, name)
        return path if path.is_file() else None


@dataclass(frozen=True)
class BaseModel:
    """The model beside a tokenizer, as far as its configs and its files' headers tell."""

    folder: ModelFolder
    config: Mapping[str, Any]
    generation_config: Mapping[str, Any] | None
    index: Mapping[str, Any] | None
    """None if the weights are one file."""
    shards: Mapping[str, Header]
    rows: int
    token_tensors: set[str]
    token_ids: set[int]
    """The ids that its tokenizer has."""

    @property
    def named_ids(self) -> set[int]:
        """The ids in its configs that have a row."""
        ids = set()

        def note(id_: int) -> int:
            ids.add(id_)
            return id_

        for config in (self.config, self.generation_config or {}):
            _with_ids_changed(config, note)
        return {id_ for id_ in ids if 0 <= id_ < self.rows}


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
        architectures = self.base.config.get("architectures")
        if isinstance(architectures, list) and architectures and str(architectures[0]).isidentifier():
            return str(architectures[0])
        return "AutoModel"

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
        files = {CONFIG: self._config()}
        if self.base.generation_config is not None:
            files[GENERATION_CONFIG] = _with_ids_changed(self.base.generation_config, self._new_id)
        if self.base.index is not None:
            size = self.size_change
            metadata = {"total_parameters": size.parameters, "total_size": size.bytes}
            files[INDEX] = {**self.base.index, "metadata": metadata}
        for name, content in files.items():
            write_json(folder / name, content)
        return [*self.base.shards, *files]

    def _new_id(self, id_: int) -> int:
        return self.id_map.get(id_, id_)

    def _config(self) -> dict[str, Any]:
        config = _with_ids_changed(self.base.config, self._new_id)
        for settings in (config, _text_config(config)):
            for key, value in settings.items():
                if "vocab_size" in key and value == self.base.rows:
                    settings[key] = len(self.sources)
        _text_config(config)["vocab_size"] = len(self.sources)
        return config

    def _resized(self, tensor: Tensor) -> Tensor:
        if tensor.name not in self.base.token_tensors:
            return tensor
        shape = list(tensor.shape)
        shape[shape.index(self.base.rows)] = len(self.sources)
        return replace(tensor, shape=tuple(shape), size=tensor.size // self.base.rows * len(self.sources))

    def _write_shard(self, name: str, target: Path) -> None:
        source = self.base.folder.fetch(name)
        if source is None:
            raise OptionError(f"The base's {name} is gone.")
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


def open_model(base: Tokenizer, engine: Engine) -> BaseModel:
    try:
        return _open(_folder_of(base), engine)
    except OptionError as error:
        reason = str(error).rstrip(".")
        raise OptionError(
            f"The model of {base.label} cannot be adapted: {reason}. Without --model, its tokenizer can."
        ) from None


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
    _check_positions_stay(base, new_id)
    return ModelPlan(base, sources, new_id)


def _folder_of(base: Tokenizer) -> ModelFolder:
    if base.origin.url:
        repo, _, file = base.origin.place.partition(":")
        return ModelFolder(posixpath.dirname(file), HubRepository(Address(repo, base.origin.revision), Access()))
    files = getattr(base.read, "__self__", None)  # A tokenizer on disk is read by a method of its files.
    if not isinstance(files, TokenizerFiles):
        raise OptionError("it is a tokenizer alone")
    return ModelFolder(str(files.main.parent))


def _open(folder: ModelFolder, engine: Engine) -> BaseModel:
    config = _read_json(folder, CONFIG)
    if config is None:
        raise OptionError(f"there is no {CONFIG} beside the tokenizer")
    config = _as_transformers_reads_it(config)
    shards, index = _read_headers(folder)
    tensors = [tensor for header in shards.values() for tensor in header.tensors]
    rows = _vocabulary_rows(_text_config(config), tensors)
    token_ids = set(engine.backend.get_vocab().values())
    if max(token_ids - engine.added.keys(), default=0) >= rows:
        raise OptionError(f"it has {rows:,} rows for the tokenizer's {engine.size:,} tokens, so it is another's model")
    names = _token_tensors(_text_config(config), tensors, rows)
    return BaseModel(folder, config, _read_json(folder, GENERATION_CONFIG), index, shards, rows, names, token_ids)


def _as_transformers_reads_it(config: dict[str, Any]) -> dict[str, Any]:
    """Write out the ids that the config leaves to its class, and drop what names files that are not copied."""
    quieten_transformers()
    from transformers import CONFIG_MAPPING

    model_type = str(config.get("model_type"))
    if model_type not in CONFIG_MAPPING:
        raise OptionError(
            f"transformers does not know its architecture “{model_type}”, and no repository's code is run"
        )
    for key in ("bos_token_id", "eos_token_id", "pad_token_id"):
        default = getattr(CONFIG_MAPPING[model_type], key, None)
        if isinstance(default, int):
            config.setdefault(key, default)
    for key in ("auto_map", "tokenizer_class"):
        config.pop(key, None)
    return config


def _read_headers(folder: ModelFolder) -> tuple[dict[str, Header], dict[str, Any] | None]:
    """Each file's header, and their index if they are several."""
    single = folder.fetch(_SINGLE_FILE, header_bytes)
    if single:
        header, _ = read_header(single)
        return {_SINGLE_FILE: header}, None
    index = _read_json(folder, INDEX)
    if index is None or not isinstance(index.get("weight_map"), dict):
        raise OptionError("it has no weights as safetensors, and a pickle such as pytorch_model.bin is never loaded")
    shards = {}
    for name in sorted(set(map(str, index["weight_map"].values()))):
        start = folder.fetch(name, header_bytes) if _SHARD_NAME.fullmatch(name) else None
        if start is None:
            raise OptionError(f"its index lists {name}, which is not a safetensors file beside it")
        shards[name], _ = read_header(start)
    return shards, index


def _read_json(folder: ModelFolder, name: str) -> dict[str, Any] | None:
    path = folder.fetch(name)
    if path is None:
        return None
    try:
        return dict(json.loads(path.read_bytes(), object_hook=_without_saved_path))
    except (ValueError, TypeError):
        raise OptionError(f"its {name} is damaged") from None


def _without_saved_path(settings: dict[str, Any]) -> dict[str, Any]:
    """transformers notes in a config, and in each nested one, the folder that the model was loaded from."""
    return {key: value for key, value in settings.items() if key not in ("_name_or_path", "name_or_path")}


def _text_config(config: Mapping[str, Any]) -> Any:
    """A model that also reads images keeps the settings for text apart."""
    if isinstance(config.get("text_config"), dict):
        return config["text_config"]
    return config


def _vocabulary_rows(config: Mapping[str, Any], tensors: Sequence[Tensor]) -> int:
    """How many tokens the model has room for. It may be more than its tokenizer has."""
    sizes = [tensor.shape[0] for tensor in tensors if _EMBEDDING.search(tensor.name) and len(tensor.shape) == 2]
    rows = config.get("vocab_size") or max(sizes, default=0)
    if not rows or rows not in sizes:
        raise OptionError("none of its tensors is an embedding with a row for each token")
    for key, value in config.items():
        if "vocab_size" in key and key != "type_vocab_size" and value not in (rows, None):
            raise OptionError(f"it has a second vocabulary ({key})")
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
        elif not _is_another_size_too(config, rows):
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
        is_size = type(value) is int and value > 0 and "vocab" not in key and not _POSITIONS.search(key)
        if is_size and rows % value == 0 and rows // value <= _MOST_FUSED:
            return True
    return False


def _check_positions_stay(base: BaseModel, new_id: Mapping[int, int]) -> None:
    config = _text_config(base.config)
    pad = config.get("pad_token_id")
    counts_from_pad = _POSITIONS_FROM_PAD.search(str(config.get("model_type")))
    if counts_from_pad and new_id.get(pad, pad) != pad:
        raise OptionError(
            f"This model counts positions from its pad token's id, which pruning would change from {pad:,} "
            f"to {new_id[pad]:,}. Without --model, its tokenizer can be pruned."
        )


def _with_ids_changed(config: Mapping[str, Any], change: Callable[[int], int]) -> dict[str, Any]:
    changed = {}
    for key, value in config.items():
        if _ONLY_IDS.search(key):
            value = _all_changed(value, change)
        elif key in _IDS_IN_PAIRS and isinstance(value, list):
            value = [_pair_changed(pair, _IDS_IN_PAIRS[key], change) for pair in value]
        elif isinstance(value, dict) and key != "label2id":  # Labels are the user's words, and may be any.
            value = _with_ids_changed(value, change)
        changed[key] = value
    return changed


def _pair_changed(pair: object, place: int, change: Callable[[int], int]) -> object:
    if not isinstance(pair, list) or len(pair) != 2:
        return pair
    changed = list(pair)
    changed[place] = _all_changed(pair[place], change)
    return changed


def _all_changed(value: object, change: Callable[[int], int]) -> object:
    if isinstance(value, list):
        return [_all_changed(item, change) for item in value]
    if isinstance(value, dict):
        return {key: _all_changed(item, change) for key, item in value.items()}
    if type(value) is int:  # Not a bool.
        return change(value)
    return value
