"""A tokenizer that is already loaded, by `tokenizers` or by `transformers`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from ...errors import OptionError, TokenizerError
from ..definition import Definition
from ..engine import failing_as
from ..export import USUAL_SPECIALS
from ..handle import Tokenizer, from_definition, opened
from .folders import LocalFolder, find_files
from .local import local_name

_PROBE = "The red kite's 2026 flight, über l'été."


class LoadedTokenizer(Protocol):
    """What the tokenizers of both libraries have in common."""

    def get_vocab(self) -> dict[str, int]: ...


def from_object(given: Any) -> Tokenizer:
    """A copy, so later changes to `given` do not reach it. It is known by its methods, to spare a slow import."""
    kind = type(given).__name__
    name = str(getattr(given, "name_or_path", None) or "custom")
    if os.path.exists(name) or name.count("/") > 1 or Path(name).is_absolute():  # noqa: PTH110
        name = local_name(Path(name))
    with failing_as(f"This {kind} cannot be copied"):
        if hasattr(given, "to_str"):
            definition = Definition(given.to_str())
        elif hasattr(given, "backend_tokenizer"):
            definition = Definition(given.backend_tokenizer.to_str(), _config_of(given))
        elif hasattr(given, "save_vocabulary"):
            return _from_saved_files(given, name)
        else:
            raise OptionError(f"Give a name, a path, or a tokenizer of tokenizers or transformers, not a {kind}.")
    return opened(from_definition(name, definition, f"a {kind} given in code"))


def _config_of(given: Any) -> dict[str, Any]:
    config = {f"{role}_token": getattr(given, f"{role}_token") for role in USUAL_SPECIALS}
    for key in ("model_max_length", "padding_side", "truncation_side", "model_input_names"):
        config[key] = getattr(given, key)
    template = given.chat_template
    if isinstance(template, dict):  # A config lists its named templates.
        template = [{"name": name, "template": text} for name, text in template.items()]
    if template:
        config["chat_template"] = template
    return config


def _from_saved_files(given: Any, name: str) -> Tokenizer:
    """For a tokenizer written in Python. Its code may do what its files do not say, so the ids are compared."""
    kind = type(given).__name__
    with tempfile.TemporaryDirectory() as folder:
        given.save_pretrained(folder)
        definition = find_files(LocalFolder(Path(folder)), None, f"This {kind}").read()
    tokenizer = from_definition(name, replace(definition, config=_config_of(given)), f"a {kind} given in code")
    if tokenizer.encode(_PROBE) != given.encode(_PROBE, add_special_tokens=False):
        raise TokenizerError(f"This {kind} cuts or numbers text by code of its own, which cannot be copied.")
    return opened(tokenizer)
