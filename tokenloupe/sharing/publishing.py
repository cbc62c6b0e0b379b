"""What is sent to the Hub from a tokenizer's folder, and what its owner should see first."""

import html
import itertools
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

from ..errors import OptionError
from ..inspection.vocabulary import longest
from ..output.blocks import without_quotation
from ..output.files import write_json
from ..output.html import escape
from ..output.markdown import markdown_text
from ..text.characters import readable
from ..tokenizer.export import MODEL_FILES, RESULT_FILES, our_model_files
from ..tokenizer.loading import from_path
from ..tokenizer.training_record import SKETCH_KEY

LONGEST_ADVICE = "A vocabulary is made of its corpus, so look for names and addresses among its longest tokens."
_MOST_SHOWN = 20
_CARD_IMAGES = "tokenloupe-*.svg"
_MODEL_FILES = ("config.json", "generation_config.json", "*.safetensors", "*.safetensors.index.json", "model.gguf")
# Of what was carried over from a base's folder, only these are sure to be the model's, and not its owner's own files.
_CARRIED_PARTS = re.compile(
    r"\d+_[A-Z][A-Za-z]+/((\w+_)?config\.json|model\.safetensors|pytorch_model\.bin)"
    r"|additional_chat_templates/[^/]+\.jinja"
    r"|(sentence_[a-z-]+|(video_)?(pre)?processor|audio_tokenizer)_config\.json"
    r"|(config_sentence_transformers|modules|normalizer|chat_template)\.json|README(\.base)?\.md"
    r"|[\w-]*(?i:licen[cs]e|notice|copying|use_policy)[\w.-]*"
)
_CONFIGS = ("tokenizer_config.json", "config.json")
_SOURCE_KEYS = ("name_or_path", "_name_or_path")  # Where transformers notes the folder that it loaded.
_SIGNED_NAMES = re.compile(r"tokenizers:(.+?)@[0-9a-f]{10} ?\|")
_SVG_LINE_BREAK = r"</text><text[^>]*>"
_PATH_START = re.compile(r"[/~.\\]|[A-Za-z]:[/\\]")


def tokenizer_files(folder: Path) -> dict[str, Path]:
    """Only the files of a tokenizer, its card and its model, so that a corpus lying beside them is never sent."""
    if not (folder / "tokenizer.json").is_file():
        raise OptionError(f"{folder} has no tokenizer.json. Give a folder that train, extend, prune or convert wrote.")
    for check in _object_in(folder / "stats.json").get("checks") or []:
        if isinstance(check, dict) and check.get("passed") is False:
            raise OptionError(
                f"This tokenizer failed the check “{check.get('name')}”, so it is not published. "
                f"{check.get('detail', '')} Make it again once that is put right."
            )
    files = {}
    for pattern in (*RESULT_FILES, _CARD_IMAGES, *_MODEL_FILES):
        for path in sorted(folder.glob(pattern)):
            if path.is_file():
                files[path.name] = path
    return files | {name: folder / name for name in sorted(our_model_files(folder)) if _CARRIED_PARTS.fullmatch(name)}


def longest_tokens(folder: Path) -> list[str]:
    """Of an extended tokenizer, only the new ones: the rest are the base's, and would crowd them out."""
    try:
        new_ids = {token["id"] for token in json.loads((folder / "new_tokens.json").read_bytes())}
    except (OSError, ValueError, KeyError, TypeError):
        new_ids = set()
    entries = longest(from_path(folder, folder.name), _MOST_SHOWN, among=new_ids or None)
    return [readable(entry.data.strip()) for entry in entries]


@contextmanager
def cleaned(files: Mapping[str, Path]) -> Iterator[dict[str, Path]]:
    """`files`, with a copy in place of each that names its owner's other files, or in which an earlier release left a
    sketch, a local path or a quotation.
    """
    with tempfile.TemporaryDirectory() as scratch:
        files = {**files, **_without_own_files(files, Path(scratch))}
        yield {**files, **_without_traces(files, Path(scratch))}


def _without_own_files(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    """The records list all that was carried over from a base on disk. What is not sent is not named either."""
    records = {name: _object_in(files[name]) for name in ("inputs.json", "stats.json") if name in files}
    base = records.get("inputs.json", {}).get("base")
    carried = base.get("carried") if isinstance(base, dict) else None
    if not isinstance(carried, dict):
        return {}
    own = [name for name in carried if not _CARRIED_PARTS.fullmatch(name)]
    if not own:
        return {}
    for listed in (carried, records.get("stats.json", {}).get(MODEL_FILES)):
        if isinstance(listed, dict):
            for name in own:
                listed.pop(name, None)
    for name, record in records.items():
        write_json(scratch / name, record)
    return {name: scratch / name for name in records}


def _without_traces(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    cards = {}
    for name, path in files.items():
        if name in ("README.md", "stats.json") or path.match(_CARD_IMAGES):
            cards[name] = path.read_bytes().decode(errors="surrogateescape")
    stats = _object_in(files["stats.json"]) if "stats.json" in files else {}
    short_names = _short_names([*_names_in_stats(stats), *_signed_names(cards.values())])
    unquoted = {note: without_quotation(note) for note in _notes_in_stats(stats)}

    copies = {}
    for name, text in cards.items():
        clean = _replaced(_replaced(text, unquoted), short_names)
        if name.endswith(".svg"):
            clean = _without_broken_paths(clean, short_names)
        if clean != text:
            copies[name] = scratch / name
            copies[name].write_bytes(clean.encode(errors="surrogateescape"))
    for name in files.keys() & _CONFIGS:
        config = _object_in(files[name])
        private = {SKETCH_KEY, *(key for key in _SOURCE_KEYS if _is_path(str(config.get(key))))}
        if private & config.keys():
            copies[name] = scratch / name
            write_json(copies[name], {key: config[key] for key in config if key not in private})
    return copies


def _object_in(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _names_in_stats(value: object) -> Iterator[str]:
    """Yields every tokenizer's name in stats.json, at any depth."""
    if isinstance(value, dict):
        yield from (value[key] for key in ("tokenizer", "base", "baseline") if isinstance(value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _names_in_stats(item)


def _notes_in_stats(stats: Mapping[str, Any]) -> Iterator[str]:
    """Yields the sentences that may quote the corpus: the notes, those of the scores, and the checks' details."""
    for part in (stats, stats.get("held_out")):
        if isinstance(part, dict) and isinstance(part.get("notes"), list):
            yield from map(str, part["notes"])
    for check in stats.get("checks") or []:
        if isinstance(check, dict):
            yield str(check.get("detail", ""))


def _signed_names(texts: Iterable[str]) -> Iterator[str]:
    """A card's section has no stats beside it, but its signature lists its tokenizers."""
    for text in texts:
        unescaped = html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", re.sub(_SVG_LINE_BREAK, "", text)))
        for listed in _SIGNED_NAMES.findall(unescaped):
            yield from re.split(r"@[0-9a-f]{10},", listed)


def _is_path(name: str) -> bool:
    """`owner/name` is a Hub id unless it is here, and a Hub id has further slashes only after `:` or `@`."""
    if _PATH_START.match(name) or "\\" in name or re.split("[:@]", name)[0].count("/") > 1:
        return True
    return "/" in name and os.path.exists(name)  # noqa: PTH110 (Path.exists raises an error on a very long name)


def _short_names(names: Iterable[str]) -> dict[str, str]:
    """From each name that is a path to its last part, which is numbered if another has it."""
    names = list(dict.fromkeys(names))
    paths = [name for name in names if _is_path(name) and re.search(r"\w.*[/\\]|[/\\].*\w", name)]
    taken = set(names) - set(paths)
    short_names = {}
    for path in paths:
        last = PureWindowsPath(path).name or "tokenizer"  # It takes either slash as a separator.
        numbered = (f"{last} ({number})" for number in itertools.count(2))
        short_names[path] = next(name for name in itertools.chain([last], numbered) if name not in taken)
        taken.add(short_names[path])
    return short_names


def _replaced(text: str, replacements: Mapping[str, str]) -> str:
    """Replaces each key, however JSON, Markdown or HTML spells it."""
    for old in sorted(replacements, key=len, reverse=True):
        for spelt in (lambda name: json.dumps(name, ensure_ascii=False)[1:-1], markdown_text, escape, str):
            text = text.replace(spelt(old), spelt(replacements[old]))
    return text


def _without_broken_paths(svg: str, short_names: Mapping[str, str]) -> str:
    """An image wraps its notes over several lines, and shows only the end of a long label."""
    for path in sorted(short_names, key=len, reverse=True):
        short = escape(short_names[path])
        characters = [re.escape(escape(character)) for character in path.replace(" ", "")]
        for wrapped in set(re.findall(f"(?: |{_SVG_LINE_BREAK})*".join(characters), svg)):
            svg = svg.replace(wrapped, short + "".join(re.findall(_SVG_LINE_BREAK, wrapped)))
        for start in range(1, len(path) - len(PureWindowsPath(path).name)):
            for lead, label_end in itertools.product((">", ">…"), ("<", ": ")):
                svg = svg.replace(f"{lead}{escape(path[start:])}{label_end}", f">{short}{label_end}")
    return svg
