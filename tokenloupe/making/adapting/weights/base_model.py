"""The model that lies beside a tokenizer, as far as its configs and its files' headers tell. No weight is fetched."""

import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....errors import OptionError
from ....hub.address import Address
from ....hub.repository import Access, HubRepository, ReadStart
from ....tokenizer.auto import quieten_transformers
from ....tokenizer.engine import Engine
from ....tokenizer.handle import Tokenizer
from ....tokenizer.sources.folders import TokenizerFiles
from .config_ids import named_ids
from .safetensors_file import Header, Tensor, header_bytes, read_header
from .token_tensors import token_tensors, vocabulary_rows

CONFIG = "config.json"
GENERATION_CONFIG = "generation_config.json"
INDEX = "model.safetensors.index.json"
_SINGLE_FILE = "model.safetensors"
_SHARD_NAME = re.compile(r"\w[\w.-]*\.safetensors")


@dataclass(frozen=True)
class ModelFolder:
    """On disk, or in a repository."""

    path: str
    repository: HubRepository | None = None

    def fetch(self, name: str, read_start: ReadStart | None = None) -> Path | None:
        if self.repository:
            return self.repository.fetch(posixpath.join(self.path, name), read_start)
        path = Path(self.path, name)
        return path if path.is_file() else None


@dataclass(frozen=True)
class BaseModel:
    folder: ModelFolder
    config: Mapping[str, Any]
    generation_config: Mapping[str, Any] | None
    index: Mapping[str, Any] | None
    """None if the weights are one file."""
    shards: Mapping[str, Header]
    rows: int
    token_tensors: set[str]
    token_ids: set[int]
    """Those of its tokenizer."""

    @property
    def named_ids(self) -> set[int]:
        """Those in its configs that have a row."""
        ids = named_ids(self.config) | named_ids(self.generation_config or {})
        return {id_ for id_ in ids if 0 <= id_ < self.rows}


def open_model(base: Tokenizer, engine: Engine) -> BaseModel:
    try:
        return _open(_folder_of(base), engine)
    except OptionError as error:
        reason = str(error).rstrip(".")
        raise OptionError(
            f"The model of {base.label} cannot be adapted: {reason}. Without --model, its tokenizer can."
        ) from None


def text_config(config: Mapping[str, Any]) -> Any:
    """A model that also reads images keeps the settings for text apart."""
    if isinstance(config.get("text_config"), dict):
        return config["text_config"]
    return config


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
    tensors: list[Tensor] = []
    for header in shards.values():
        tensors += header.tensors
    rows = vocabulary_rows(text_config(config), tensors)
    token_ids = set(engine.backend.get_vocab().values())
    if max(token_ids - engine.added.keys(), default=0) >= rows:
        raise OptionError(f"it has {rows:,} rows for the tokenizer's {engine.size:,} tokens, so it is another's model")
    names = token_tensors(text_config(config), tensors, rows)
    return BaseModel(folder, config, _read_json(folder, GENERATION_CONFIG), index, shards, rows, names, token_ids)


def _as_transformers_reads_it(config: dict[str, Any]) -> dict[str, Any]:
    """With the ids that it leaves to its class written out, and without what names files that are not copied."""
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


def _without_saved_path(settings: dict[str, Any]) -> dict[str, Any]:
    """transformers notes in a config, and in each nested one, the folder that the model was loaded from."""
    return {key: value for key, value in settings.items() if key not in ("_name_or_path", "name_or_path")}


def _read_json(folder: ModelFolder, name: str) -> dict[str, Any] | None:
    path = folder.fetch(name)
    if path is None:
        return None
    try:
        return dict(json.loads(path.read_bytes(), object_hook=_without_saved_path))
    except (ValueError, TypeError):
        raise OptionError(f"its {name} is damaged") from None
