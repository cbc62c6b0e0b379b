"""Write any tokenizer as a Hugging Face folder, and ask transformers what it makes of one.

The folder holds a stock tokenizer.json, and configs that state the special tokens' roles. It is staged and then moved
into place, so a failure leaves the old folder as it was, and no file of the user's own is lost. A zip of our files
doubles as the record of what we wrote: a file that still matches it has not been edited.
"""

import hashlib
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..output.files import Staging, staging, whole_file, write_json, write_text
from ..text.characters import encodable
from .engine import Definition, failing_as, steps

ZIP_NAME = "tokenizer.zip"
GENERIC_CLASS = "PreTrainedTokenizerFast"
RESULT_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "recipe.yaml",
    "inputs.json",
    "stats.json",
    "new_tokens.json",
    "id_map.json",
    "README.md",
    "study.svg",
)
_FIXED_DATE = (1980, 1, 1, 0, 0, 0)  # With a fixed date, the same files give the same bytes.
_READABLE_BY_ALL = 0o644 << 16  # A zip keeps Unix permissions in the upper half of an entry's attributes.

# transformers would read these as parts of the new tokenizer.
_STALE_COMPANIONS = ("chat_template.jinja", "additional_chat_templates", "added_tokens.json")
MODEL_FILES = "model_files"
"""The key of stats.json that lists a model which we wrote: from each file's path in the folder to its SHA-256."""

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


def write_folder(definition: Definition, folder: Path) -> str | None:
    """Write the folder whole or not at all, in place of any tokenizer there. Gives `commit_tokenizer`'s note."""
    holds_a_tokenizer = (folder / "tokenizer.json").is_file()
    with staging(folder) as stage:
        write_tokenizer_files(definition, stage.folder)
        return commit_tokenizer(stage, _TOKENIZER_FILES if holds_a_tokenizer else ())


def write_tokenizer_files(definition: Definition, folder: Path) -> None:
    """Write tokenizer.json and its configs. They name the generic class, so `AutoTokenizer` runs the file as it is."""
    tokenizer_json = json.loads(definition.json)
    roles = _roles(tokenizer_json, definition.config)
    role_keys = {f"{role}_token": token for role, token in roles.items()}
    config: dict[str, Any] = {
        "tokenizer_class": GENERIC_CLASS,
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


def commit_tokenizer(stage: Staging, told_to_replace: Collection[str] = ()) -> str | None:
    """Move the staged files into their folder, and clear away those that belonged to the old tokenizer.

    A copy is kept of every file that goes, unless we wrote it and nobody has edited it, or the caller was
    `told_to_replace` it. Gives a note that says where the copies are, if there are any.
    """
    folder = stage.target
    unedited = _unchanged_since_zipped(folder)
    outdated = [*_STALE_COMPANIONS]
    if unedited or _our_stats(folder):  # They describe the old tokenizer.
        outdated += [*RESULT_FILES, ZIP_NAME]
    model_files = our_model_files(folder)
    for top in {name.partition("/")[0] for name in model_files}:  # A subfolder goes, or is kept, as a whole.
        outdated.append(top)
        paths = [path for path in (folder / top, *(folder / top).rglob("*")) if path.is_file()]
        if all(digest_of(path) == model_files.get(path.relative_to(folder).as_posix()) for path in paths):
            unedited.append(top)
    if any(stage.folder.glob("*.safetensors")):  # transformers could take any of these for the new model's.
        outdated += [path.name for path in folder.glob("model*.safetensors*")]
        outdated.append("generation_config.json")
    if _is_tuned(folder):  # Its rows took long to train, and never come out the same.
        unedited = []
    return stage.commit(disposable=[*unedited, *told_to_replace], outdated=outdated)


def keeps_model_config(folder: Path) -> bool:
    """Whether the folder has a config.json of the user's own, which will stay beside a new tokenizer."""
    return (folder / "config.json").is_file() and "config.json" not in our_model_files(folder)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def zip_path(folder: Path) -> Path:
    return folder / ZIP_NAME


def zip_folder(folder: Path) -> Path:
    """Pack the folder's `RESULT_FILES` files into a zip inside it."""
    with whole_file(zip_path(folder)) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        for name in RESULT_FILES:
            if (folder / name).is_file():
                entry = zipfile.ZipInfo(name, _FIXED_DATE)
                entry.external_attr = _READABLE_BY_ALL
                archive.writestr(entry, (folder / name).read_bytes(), zipfile.ZIP_DEFLATED)
    return zip_path(folder)


def special_roles(definition: Definition) -> dict[str, str]:
    """The token for each role, such as `eos`, that the tokenizer has."""
    return _roles(json.loads(definition.json), definition.config)


def stated_token(config: Mapping[str, Any], role: str) -> str | None:
    return _content(config.get(f"{role}_token"))


def further_special_tokens(config: Mapping[str, Any]) -> list[str]:
    """The special tokens that have no role. transformers 5 lists them under another key than 4 does."""
    tokens: list[str | None] = []
    for key in ("additional_special_tokens", "extra_special_tokens"):
        if isinstance(config.get(key), list):
            tokens += map(_content, config[key])
    return list(dict.fromkeys(filter(None, tokens)))


def auto_tokenizer_ids(folder: Path, texts: Sequence[str], loader: str = "AutoTokenizer") -> list[list[int]]:
    """The ids that the class `loader` of transformers gives. It may rebuild the pipeline, and so differ from ours."""
    quieten_transformers()
    import transformers

    with failing_as(f"{loader} cannot load it"):
        load = getattr(transformers, loader).from_pretrained
        loaded = load(folder.absolute(), local_files_only=True, trust_remote_code=False)
        batch = loaded([encodable(text) for text in texts], add_special_tokens=False)
        return list(batch["input_ids"])


def auto_tokenizer_ids_for(definition: Definition, texts: Sequence[str]) -> list[list[int]]:
    """The ids that `AutoTokenizer` would give for the repository that `definition` was read from."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_text(folder / "tokenizer.json", definition.json)
        write_json(folder / "tokenizer_config.json", _safe_config(definition))
        model_type = _plain_name(definition, "model_type")
        if model_type:
            write_json(folder / "config.json", {"model_type": model_type})
        return auto_tokenizer_ids(folder, texts)


def quieten_transformers() -> None:
    """Call this before importing transformers, or it warns that torch is absent."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")


def _unchanged_since_zipped(folder: Path) -> list[str]:
    """The zip that `zip_folder` made, and the files that are still as it holds them. Empty if the zip is another's."""
    unchanged = [ZIP_NAME]
    try:
        with zipfile.ZipFile(zip_path(folder)) as archive:
            for entry in archive.infolist():
                if entry.filename not in RESULT_FILES or entry.date_time != _FIXED_DATE:
                    return []
                path = folder / entry.filename
                if path.is_file() and path.read_bytes() == archive.read(entry):
                    unchanged.append(entry.filename)
    except (OSError, zipfile.BadZipFile, zlib.error):
        return []
    return unchanged


def our_model_files(folder: Path) -> dict[str, str]:
    """The files of a model that we wrote and that are still there, each with the SHA-256 that it had."""
    listed = _our_stats(folder).get(MODEL_FILES)
    if not isinstance(listed, dict):
        return {}
    tops = {name.partition("/")[0] for name in listed}
    paths = [path for top in folder.iterdir() if top.name in tops for path in (top, *top.rglob("*"))]
    names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    return {name: listed[name] for name in names if name in listed}


def _our_stats(folder: Path) -> dict[str, Any]:
    """The folder's stats.json. It is empty if there is none, or if another program wrote it."""
    try:
        stats = json.loads((folder / "stats.json").read_bytes())
    except (OSError, ValueError):
        return {}
    if isinstance(stats, dict) and {"corpus", "held_out", "checks"} <= stats.keys():
        return stats
    return {}


def _is_tuned(folder: Path) -> bool:
    tuning = _our_stats(folder).get("tuning")
    return isinstance(tuning, dict) and tuning.get("improved") is True


def _content(stated: object) -> str | None:
    """A config gives a token as text, or as an object with that text as its `content`."""
    if isinstance(stated, dict):
        stated = stated.get("content")
    if isinstance(stated, str):
        return stated
    return None


def _roles(tokenizer_json: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, str]:
    added = _added_tokens(tokenizer_json)
    roles: dict[str, str] = {}
    for role in USUAL_SPECIALS:
        for token in _role_candidates(config, role):
            if token in added:  # Naming a token that is not there would make transformers add it.
                roles[role] = token
                break
    return roles


def _added_tokens(tokenizer_json: Mapping[str, Any]) -> set[str]:
    return {token["content"] for token in tokenizer_json.get("added_tokens") or []}


def _role_candidates(config: Mapping[str, Any], role: str) -> tuple[str, ...]:
    """The tokens that may have `role`, the likeliest first."""
    if f"{role}_token" not in config:
        return (*USUAL_SPECIALS[role], *_class_default(config, role))
    stated = stated_token(config, role)
    return (stated,) if stated else ()  # A config may say that there is none.


def _class_default(config: Mapping[str, Any], role: str) -> tuple[str, ...]:
    """Some tokenizer classes give one token several roles."""
    family = f"{config.get('tokenizer_class')} {config.get('model_type')}"
    if _ROBERTA_FAMILY.search(family):
        return {"cls": ("<s>",), "sep": ("</s>",)}.get(role, ())
    if _GPT2_FAMILY.search(family) and role in ("bos", "unk"):
        return ("<|endoftext|>",)
    return ()


def _as_measured(tokenizer_json: Mapping[str, Any]) -> str | None:
    """The JSON with dropout, truncation and padding off. None if they already are, so that the file keeps its bytes."""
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


def _safe_config(definition: Definition) -> dict[str, object]:
    """Only switches, special tokens and the class are passed on: other keys can name files."""
    config: dict[str, object] = {key: value for key, value in definition.config.items() if isinstance(value, bool)}
    config.pop("trust_remote_code", None)
    for role, token in special_roles(definition).items():
        config[f"{role}_token"] = token
    tokenizer_class = _plain_name(definition, "tokenizer_class")
    if tokenizer_class:
        config["tokenizer_class"] = tokenizer_class
    return config


def _plain_name(definition: Definition, key: str) -> str | None:
    """The config's value, if it is a name that cannot be a path."""
    value = definition.config.get(key)
    if isinstance(value, str) and re.fullmatch(r"[\w-]+", value):
        return value
    return None
