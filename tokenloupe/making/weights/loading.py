"""Load a folder as its users will: with transformers, or with sentence-transformers.

Only local files are read. No repository's code is run, and no pickle is loaded. Nothing is cached, so a caller may
change what it gets. The two functions for models need `tokenloupe[models]`.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...limits import MB
from ...tokenizer.export import quieten_transformers
from .folder import CONFIG, MODULES

_LOCAL_AND_SAFE = {"local_files_only": True, "trust_remote_code": False}
_FLOAT32_BYTES = 4


def model_class_name(config: Mapping[str, Any]) -> str:
    """The class of transformers that loads a model with its head."""
    architectures = config.get("architectures")
    if isinstance(architectures, list) and architectures and str(architectures[0]).isidentifier():
        return str(architectures[0])
    return "AutoModel"


def load_with(loader: str, folder: Path, **options: Any) -> Any:
    """`loader` names a class of transformers, such as "AutoConfig"."""
    with _quiet_transformers() as transformers:
        return getattr(transformers, loader).from_pretrained(folder.absolute(), **_LOCAL_AND_SAFE, **options)


def load_auto_tokenizer(folder: Path) -> Any:
    return load_with("AutoTokenizer", folder)


def load_model(folder: Path) -> Any:
    """The model in its own class, in float32 and ready to be run."""
    import torch

    loader = model_class_name(json.loads((folder / CONFIG).read_bytes()))
    with _quiet_transformers() as transformers, torch.random.fork_rng(devices=[]):
        if not hasattr(transformers, loader):  # The class may have been renamed, or be its maker's own subclass.
            loader = "AutoModel"
        torch.manual_seed(0)  # What the files lack starts at random, and must start alike in a base and its result.
        return load_with(loader, folder, dtype=torch.float32, use_safetensors=True).eval()


def load_sentence_model(folder: Path) -> Any:
    """The `SentenceTransformer`, in float32 on the CPU. None if the folder is not one, or if a module is a pickle."""
    if not (folder / MODULES).is_file():
        return None
    if any(not path.with_name("model.safetensors").is_file() for path in folder.glob("[0-9]*/pytorch_model.bin")):
        return None
    with _quiet_transformers():
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(str(folder.absolute()), device="cpu", **_LOCAL_AND_SAFE).float().eval()


def memory_lacking(parameters: int) -> str | None:
    """What a model of that size needs, as in "about 900 MB of free memory". None if this computer has it."""
    import psutil

    needed = 2 * _FLOAT32_BYTES * parameters  # The file is read beside the loaded model.
    return f"about {needed / MB:,.0f} MB of free memory" if needed > psutil.virtual_memory().available else None


def without_paths(error: Exception, *folders: Path) -> str:
    """The error's message for a folder's README, which may be published."""
    message = str(error)
    for folder in folders:
        message = message.replace(str(folder.absolute()), "the folder")
    return message


@contextmanager
def _quiet_transformers() -> Iterator[Any]:
    """Its own switch for progress bars would also hide the Hub's, which show a long download."""
    quieten_transformers()
    import transformers
    from transformers.utils.logging import set_tqdm_hook

    earlier = set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))
    try:
        yield transformers
    finally:
        set_tqdm_hook(earlier)
