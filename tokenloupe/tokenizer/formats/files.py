"""What the readers of all formats share: the file that they are given, and the config files beside it.

Hugging Face has spread a tokenizer's settings over several files, in an older and a newer layout. `read_config` merges
them into one tokenizer_config, and `stated_tokens` finds the special and added tokens in that.
"""

import codecs
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeGuard

from ...errors import OptionError, TokenizerError
from ..engine import Definition
from ..export import USUAL_SPECIALS
from .assembly import Added

_HEAD_BYTES = 200

COMPANIONS = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "config.json",
)


@dataclass(frozen=True)
class TokenizerFile:
    """A file to recognise and read. Its text and its JSON are read when a format first asks, and only once."""

    path: Path
    head: bytes
    """Its first bytes."""
    companions: Mapping[str, Path]
    """The files beside it, by their usual names."""
    config: Mapping[str, Any]
    """The companions, merged into one tokenizer_config."""
    choice: str | None
    """What the user wrote after `#`."""

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def first_line(self) -> str:
        start = self.head.removeprefix(codecs.BOM_UTF8).lstrip()
        line = start.split(b"\n")[0]
        return line.strip().decode(errors="replace")

    @cached_property
    def text(self) -> str:
        return read_text(self.path)

    @cached_property
    def json_object(self) -> dict[str, Any]:
        return parse_object(self.text, self.name)

    def refuse_choice(self) -> None:
        """Raise an error if the user chose a split. A format that records its own would ignore the choice."""
        if self.choice:
            raise OptionError(f"{self.name} records how it splits text, so leave out the choice “{self.choice}”.")


@dataclass(frozen=True)
class TokenizerFormat:
    """A row of the table of formats."""

    name: str
    description: str
    """One sentence, for a user who wonders which file to bring."""
    name_endings: tuple[str, ...]
    """In lower case. A file whose name ends so is taken for the tokenizer of its folder."""
    recognises: Callable[[TokenizerFile], bool]
    read: Callable[[TokenizerFile], Definition]


def read_config(companions: Mapping[str, Path]) -> dict[str, Any]:
    """The companions, merged into one tokenizer_config."""
    config = _read_object(companions, "tokenizer_config.json")
    specials = _read_object(companions, "special_tokens_map.json")
    if "added_tokens_decoder" in config:
        config = specials | config
    else:  # The older layout, in which the two other files have the last word.
        config |= specials
        ids = _read_object(companions, "added_tokens.json")
        if ids:
            config["added_tokens_decoder"] = _as_decoder(ids, config)
    if "chat_template.jinja" in companions:
        config["chat_template"] = read_text(companions["chat_template.jinja"])
    if "config.json" in companions:
        with suppress(TokenizerError):  # It describes the model, so a fault in it is not the tokenizer's.
            config["model_type"] = _read_object(companions, "config.json").get("model_type")
    return config


def stated_tokens(config: Mapping[str, Any], vocabulary: Mapping[str, int], *, append: bool = False) -> list[Added]:
    """The added tokens, as transformers reads them from a config.

    They are those with a usual spelling or a role, and those that the config adds at an id that is still free. With
    `append`, a special token that is given no id anywhere gets the next one.
    """
    tokens = {}
    for spellings in USUAL_SPECIALS.values():
        for text in spellings:
            if text in vocabulary:
                tokens[text] = Added(vocabulary[text], text)

    numbered = numbered_tokens(config, vocabulary)
    ids = {**vocabulary, **{token.text: token.id for token in numbered}}
    next_id = max(ids.values(), default=-1) + 1
    for entry in named_specials(config):
        text = entry["content"]
        if append and text not in ids:
            ids[text] = next_id
            next_id += 1
        if text in ids:
            tokens[text] = _added(ids[text], {**entry, "special": True})

    for token in numbered:
        tokens[token.text] = token
    return list(tokens.values())


def numbered_tokens(config: Mapping[str, Any], vocabulary: Mapping[str, int]) -> list[Added]:
    """The tokens of `added_tokens_decoder`, but for those whose id belongs to another token."""
    entries = config.get("added_tokens_decoder")
    if not isinstance(entries, dict):
        return []
    taken_ids = set(vocabulary.values())
    tokens = []
    for stated_id, entry in entries.items():
        if not stated_id.isdecimal() or not _is_token(entry):
            continue
        if entry["content"] in vocabulary:
            tokens.append(_added(vocabulary[entry["content"]], entry))
        elif int(stated_id) not in taken_ids:
            tokens.append(_added(int(stated_id), entry))
    return sorted(tokens, key=lambda token: token.id)


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TokenizerError(f"{path.name} is not a tokenizer file: it is not UTF-8 text.") from None


def parse_object(text: str, name: str) -> dict[str, Any]:
    """Parse a JSON object, with a message for each way in which a file can be damaged."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith("{"):
            raise TokenizerError(f"{name} is not a tokenizer file: it is not JSON.") from None
        raise TokenizerError(f"{name} is cut off or damaged: its JSON breaks at line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise TokenizerError(f"{name} is damaged: its JSON cannot be read.") from None
    if not isinstance(value, dict):
        raise TokenizerError(f"{name} is JSON, but not a tokenizer.")
    return value


def unversioned(name: str) -> str:
    """The name in lower case, and without a version such as that of Mistral's `tokenizer.model.v3`."""
    return re.sub(r"\.v\d\w*$", "", name.lower())


def named_specials(config: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The tokens that have a role or are listed as special, each as an object with its text as `content`."""
    stated = [config.get(f"{role}_token") for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
    further = config.get("extra_special_tokens") or config.get("additional_special_tokens")
    if isinstance(further, dict):
        stated += further.values()
    elif isinstance(further, list):
        stated += further
    entries: list[Mapping[str, Any]] = []
    for entry in stated:
        if isinstance(entry, str):
            entry = {"content": entry}
        if _is_token(entry):
            entries.append(entry)
    return entries


def _is_token(entry: object) -> TypeGuard[Mapping[str, Any]]:
    return isinstance(entry, dict) and isinstance(entry.get("content"), str) and entry["content"] != ""


def _added(id_: int, entry: Mapping[str, Any]) -> Added:
    special = bool(entry.get("special"))
    return Added(
        id_,
        entry["content"],
        special,
        lstrip=bool(entry.get("lstrip")),
        rstrip=bool(entry.get("rstrip")),
        single_word=bool(entry.get("single_word")),
        normalized=bool(entry.get("normalized", not special)),
    )


def _read_object(companions: Mapping[str, Path], name: str) -> dict[str, Any]:
    if name not in companions:
        return {}
    return parse_object(read_text(companions[name]), name)


def _as_decoder(ids: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """The older list of added tokens, in the form that replaced it."""
    specials = {entry["content"]: entry for entry in named_specials(config)}
    decoder = {}
    for text, id_ in ids.items():
        decoder[str(id_)] = {**specials.get(text, {}), "content": text, "special": text in specials}
    return decoder
