"""Write any tokenizer as a Hugging Face tokenizer folder."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..output.staging import staging
from ..output.writing import write_json, write_text
from .definition import Definition
from .pipeline import steps
from .replacing import commit_tokenizer

# Many repositories leave the roles to their tokenizer class, so the usual spellings stand in.
USUAL_SPECIALS = {
    "bos": ("<s>", "<bos>", "<|begin_of_text|>", "<|startoftext|>"),
    "eos": ("</s>", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
    "unk": ("<unk>", "[UNK]"),
    "pad": ("<pad>", "[PAD]", "<|pad|>"),
    "mask": ("<mask>", "[MASK]"),
    "cls": ("[CLS]",),
    "sep": ("[SEP]",),
}
_ROBERTA_FAMILY = re.compile("roberta|camembert|bart|longformer|mpnet|nllb|xmod", re.IGNORECASE)
_GPT2_FAMILY = re.compile("gpt2|gpt_?neo|gptj|codegen", re.IGNORECASE)
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_CARRIED_OVER = ("model_max_length", "padding_side", "truncation_side", "model_input_names")


def stated_token(config: Mapping[str, Any], role: str) -> str | None:
    return _content(config.get(f"{role}_token"))


def _content(stated: object) -> str | None:
    """A config gives a token as text, or as an object with that text as its `content`."""
    if isinstance(stated, dict):
        stated = stated.get("content")
    if isinstance(stated, str):
        return stated
    return None


def further_special_tokens(config: Mapping[str, Any]) -> list[str]:
    """Those without a role. transformers 5 lists them under another key than 4 does."""
    tokens: list[str | None] = []
    for key in ("additional_special_tokens", "extra_special_tokens"):
        if isinstance(config.get(key), list):
            tokens += map(_content, config[key])
    return list(dict.fromkeys(filter(None, tokens)))


def special_roles(definition: Definition) -> dict[str, str]:
    """From a role such as `eos` to its token."""
    return _roles(json.loads(definition.json), definition.config)


def _roles(tokenizer_json: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, str]:
    added = _added_tokens(tokenizer_json)
    roles: dict[str, str] = {}
    for role in USUAL_SPECIALS:
        for token in _candidates(config, role):
            if token in added:  # Naming a token that is not there would make transformers add it.
                roles[role] = token
                break
    return roles


def _added_tokens(tokenizer_json: Mapping[str, Any]) -> set[str]:
    return {token["content"] for token in tokenizer_json.get("added_tokens") or []}


def _candidates(config: Mapping[str, Any], role: str) -> tuple[str, ...]:
    if f"{role}_token" not in config:
        return (*USUAL_SPECIALS[role], *_class_default(config, role))
    stated = stated_token(config, role)
    if stated:
        return (stated,)
    return ()  # The config says that there is none.


def _class_default(config: Mapping[str, Any], role: str) -> tuple[str, ...]:
    """Some tokenizer classes give one token several roles."""
    family = f"{config.get('tokenizer_class')} {config.get('model_type')}"
    if _ROBERTA_FAMILY.search(family):
        return {"cls": ("<s>",), "sep": ("</s>",)}.get(role, ())
    if _GPT2_FAMILY.search(family) and role in ("bos", "unk"):
        return ("<|endoftext|>",)
    return ()


def write_folder(definition: Definition, folder: Path) -> str | None:
    """Whole or not at all, in place of any tokenizer there. Gives a note if a copy was kept of other files."""
    holds_a_tokenizer = (folder / "tokenizer.json").is_file()
    with staging(folder) as stage:
        write_tokenizer_files(definition, stage.folder)
        return commit_tokenizer(stage, _TOKENIZER_FILES if holds_a_tokenizer else ())


def write_tokenizer_files(definition: Definition, folder: Path) -> None:
    """The class is the generic one, so `AutoTokenizer` runs the file as it is."""
    tokenizer_json = json.loads(definition.json)
    roles = _roles(tokenizer_json, definition.config)
    role_keys = {f"{role}_token": token for role, token in roles.items()}
    config: dict[str, Any] = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        "model_input_names": _input_names(tokenizer_json, definition.config, roles),
    }
    config |= role_keys
    config |= _other_special_tokens(definition.config, _added_tokens(tokenizer_json))
    for key in _CARRIED_OVER:
        if key in definition.config:
            config[key] = definition.config[key]

    template = definition.config.get("chat_template")
    if isinstance(template, str):
        write_text(folder / "chat_template.jinja", template)
    elif template:
        config["chat_template"] = template  # Several named templates.
    write_text(folder / "tokenizer.json", _as_measured(tokenizer_json) or definition.json)
    write_json(folder / "tokenizer_config.json", config)
    write_json(folder / "special_tokens_map.json", role_keys)


def _as_measured(tokenizer_json: Mapping[str, Any]) -> str | None:
    """With stored dropout, truncation and padding off. None if they are, so that the file keeps its bytes."""
    model = tokenizer_json["model"]
    if not (tokenizer_json.get("truncation") or tokenizer_json.get("padding") or model.get("dropout")):
        return None
    if model.get("dropout"):
        model = {**model, "dropout": None}
    return json.dumps({**tokenizer_json, "truncation": None, "padding": None, "model": model}, ensure_ascii=False)


def _input_names(tokenizer_json: Mapping[str, Any], config: Mapping[str, Any], roles: Mapping[str, str]) -> list[str]:
    """Unless told, transformers 4 adds `token_type_ids`, which `generate` refuses. Only BERT's kind takes them."""
    is_like_bert = "cls" in roles and config.get("model_type") != "distilbert"
    if is_like_bert and _tells_two_texts_apart(tokenizer_json):
        return ["input_ids", "token_type_ids", "attention_mask"]
    return ["input_ids", "attention_mask"]


def _tells_two_texts_apart(tokenizer_json: Mapping[str, Any]) -> bool:
    for step in steps(tokenizer_json.get("post_processor")):
        type_ids = [piece.get("Sequence", {}).get("type_id") for piece in step.get("pair", [])]
        if step.get("type") == "BertProcessing" or any(type_ids):
            return True
    return False


def _other_special_tokens(config: Mapping[str, Any], added: set[str]) -> dict[str, object]:
    """The config's keys for tokens with no role, or with one of the model's own, such as `image_token`."""
    stated = dict(config)
    if isinstance(config.get("extra_special_tokens"), dict):
        stated |= config["extra_special_tokens"]
    own_roles = {}
    for key, value in stated.items():
        is_own_role = key.endswith("_token") and key.removesuffix("_token") not in USUAL_SPECIALS
        if is_own_role and _content(value) in added:
            own_roles[key] = _content(value)

    keys: dict[str, object] = {}
    if own_roles:
        keys["extra_special_tokens"] = own_roles
    without_role = [token for token in further_special_tokens(config) if token in added]
    if without_role:
        keys["additional_special_tokens"] = without_role
    return keys
