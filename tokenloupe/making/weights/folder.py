"""The folder of a base's model, on disk or on the Hub, and which of its files go with the adapted model.

Everything is carried over, such as a processor's config, `1_Pooling/` or the licence, except what would be stale or
unsafe beside the new model: the old tokenizer, code, and weights in any form, with the subfolders that hold those
(`onnx/`, `checkpoint-500/`). The modules of sentence-transformers keep their own weights, which fit any vocabulary.
"""

import json
import os
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import OptionError
from ...hub.address import Address
from ...hub.repository import Access, HubRepository, ReadStart, UnreachableError
from ...tokenizer.export import RESULT_FILES, ZIP_NAME
from ...tokenizer.folders import TokenizerFiles
from ...tokenizer.handle import Tokenizer
from ..request import Request

CONFIG = "config.json"
GENERATION_CONFIG = "generation_config.json"
MODULES = "modules.json"
BASE_CARD = "README.base.md"
"""The base's own card, which often holds its licence. The name README.md is taken by ours."""

_TOKENIZER = re.compile(
    r"(tokenizer|tekken|added_tokens|special_tokens_map|tokenizer_config|(\w+[_-])?vocab|encoder)\.json"
    r"|(vocab|merges|dict)\.txt|vocab\.bpe|bpe\.codes|chat_template\.jinja|.*\.(model(\.v\d\w*)?|spm|tiktoken)"
)
_WEIGHTS = re.compile(
    r".*\.(safetensors|bin|pt|pth|ckpt|pkl|pickle|h5|keras|msgpack|ot|onnx|ort|tflite|pb|gguf|ggml|npz|nemo|engine"
    r"|mlmodel|pdparams|llamafile)([._-](index|data|meta)[\w.-]*)?|(openvino_.*\.xml|params\.json)"
)
_CODE = re.compile(r".*\.(py|pyc|ipynb|sh|js|so|dll|c|cpp|cu)")
# These modules of sentence-transformers work on vectors alone, so they hold for any vocabulary.
_VECTOR_MODULES = ("Pooling", "Dense", "Normalize", "LayerNorm", "Dropout", "WeightedLayerPooling", "CNN", "LSTM")


@dataclass(frozen=True)
class ModelFolder:
    path: str
    repository: HubRepository | None = None

    def fetch(self, name: str, read_start: ReadStart | None = None) -> Path | None:
        if self.repository:
            return self.repository.fetch(posixpath.normpath(posixpath.join(self.path, name)), read_start)
        path = Path(self.path, name)
        return path if path.is_file() else None

    def required(self, name: str) -> Path:
        path = self.fetch(name)
        if path is None:
            raise OptionError(f"The base's {name} is gone.")
        return path

    def read_json(self, name: str, kind: type = dict) -> Any:
        """None if there is no such file."""
        path = self.fetch(name)
        if path is None:
            return None
        try:
            content = json.loads(path.read_bytes(), object_hook=_without_saved_path)
        except ValueError:
            content = None
        if not isinstance(content, kind):
            raise OptionError(f"its {name} is damaged")
        return content

    @cached_property
    def names(self) -> list[str]:
        """All its files but hidden ones, with those in subfolders. Offline, they are those downloaded before."""
        if self.repository is None:
            return _names_under(Path(self.path))
        try:
            names = self.repository.names()
        except UnreachableError:
            if not self.repository.offline:
                raise
            return _names_under(self.required(CONFIG).parent)
        prefix = posixpath.join(self.path, "")
        inside = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
        return sorted(name for name in inside if all(part[:1] not in ("", ".") for part in name.split("/")))

    @property
    def tokenizer_names(self) -> list[str]:
        return [name for name in self.names if "/" not in name and _TOKENIZER.fullmatch(name)]

    def carried_names(self, request: Request) -> list[str]:
        """The files to copy. The request's own texts and results are not among them, though they may lie here."""
        modules = self._module_folders()
        is_result = "stats.json" in self.names and ZIP_NAME in self.names
        left_out = {CONFIG, GENERATION_CONFIG, ZIP_NAME, *RESULT_FILES}
        if not is_result and BASE_CARD not in self.names:
            left_out.remove("README.md")
        stale = [name for name in self.names if _is_stale(posixpath.basename(name))]
        stale_folders = {name.partition("/")[0] for name in stale if "/" in name} - modules

        own = [*request.text_paths, *(folder.resolve() for folder in (request.out, request.split_folder) if folder)]
        private = [path for path in own if not Path(self.path).resolve().is_relative_to(path)]
        if is_result:  # These hold copies of what earlier results replaced.
            stale_folders |= {name.partition("/")[0] for name in self.names if name.startswith("replaced")}
        names = []
        for name in self.names:
            top, _, inner = name.partition("/")
            if self.repository is None and any(map(Path(self.path, name).resolve().is_relative_to, private)):
                continue
            if top in modules:
                is_second_copy = inner == "pytorch_model.bin" and f"{top}/model.safetensors" in self.names
                if not is_second_copy and not _CODE.fullmatch(name):
                    names.append(name)
            elif top not in stale_folders and name not in left_out and (inner or not _is_stale(name)):
                names.append(name)
        return names

    def _module_folders(self) -> set[str]:
        """The subfolders of a sentence-transformers model. It is refused if a module may depend on the vocabulary."""
        folders = set()
        for module in self.read_json(MODULES, list) or []:
            if not isinstance(module, dict):
                raise OptionError(f"its {MODULES} is damaged")
            kind, path = str(module.get("type")), str(module.get("path", ""))
            name = kind.rpartition(".")[2]
            if not kind.startswith("sentence_transformers."):
                raise OptionError(f"its module {kind} needs its repository's code, which is never run")
            if name in _VECTOR_MODULES:
                folders.add(path)
            elif name != "Transformer" or path:
                raise OptionError(f"its module {path or name} may hold a vocabulary of its own")
        return folders

    def check_is_no_module(self) -> None:
        """An early sentence-transformers model keeps its weights in `0_Transformer/`, apart from its pooling."""
        is_top_of_repository = self.repository and not self.path
        if not is_top_of_repository and re.fullmatch(r"\d+_\w+", Path(self.path).name) and self.fetch(f"../{MODULES}"):
            raise OptionError(
                "it is one module of a sentence-transformers model. Load that model and save it again with "
                "sentence-transformers, and adapt the saved folder"
            )


def folder_of(base: Tokenizer) -> ModelFolder:
    if base.origin.url:
        repo, _, file = base.origin.place.partition(":")
        return ModelFolder(posixpath.dirname(file), HubRepository(Address(repo, base.origin.revision), Access()))
    files = getattr(base.read, "__self__", None)  # A tokenizer on disk is read by a method of its files.
    if not isinstance(files, TokenizerFiles):
        raise OptionError("it is a tokenizer alone")
    return ModelFolder(str(files.main.parent))


def _is_stale(name: str) -> bool:
    return any(kind.fullmatch(name) for kind in (_TOKENIZER, _WEIGHTS, _CODE))


def _names_under(root: Path) -> list[str]:
    names = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        paths = [Path(folder, name) for name in files if not name.startswith(".")]
        names += [path.relative_to(root).as_posix() for path in paths if path.is_file()]
    return sorted(names)


def _without_saved_path(settings: dict[str, Any]) -> dict[str, Any]:
    """transformers notes in a config, and in each nested one, the folder that the model was loaded from."""
    return {key: value for key, value in settings.items() if key not in ("_name_or_path", "name_or_path")}
