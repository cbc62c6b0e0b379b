"""The token ids and vocabulary sizes in a model's configs, however deeply those are nested.

Nothing in a config marks a number as a token's id, so its key must tell. Keys are of three kinds: those known to hold
token ids, which are changed; those known to count something else, such as layers; and those that only look like ids,
for which a model is refused rather than guessed at.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Config = Mapping[str, Any]

# Keys under which every number is a token's id, however they are nested.
_ONLY_IDS = re.compile(
    r"token_(id|ids|index)$|^(bos|eos|pad|unk|mask|sep|cls)_(id|index)$|^padding_idx$"
    r"|suppress_tokens$|^(bad|force)_words_ids$|^(lang|task)_to_id$"
    r"|^((im|image|slice)_(start|end|patch|col|newline|low_res)|newline)_id$"
)
# Keys that hold a list of pairs. From each to the place in a pair that has the ids.
_IDS_IN_PAIRS = {"forced_decoder_ids": 1, "sequence_bias": 0}
_LIKE_AN_ID = re.compile(r"(^|_)(ids?|idx|index|indices|token)$|(^|_)vocab(ulary)?_map$")
_LIKE_A_LIST_OF_IDS = re.compile(r"(^|_)tokens$")
_COUNTS_SOMETHING_ELSE = re.compile(
    r"layer|block|expert|channel|label|ignore|hook|hidden_state|projection|position|speaker|per_token$"
    r"|(^|_)(num|max|min|out|in)_|^(lang|tag_pad|subs_pad)_id$|^(altup_active|eval)_idx$"
)
_STARTS_A_RANGE = re.compile(r"(token|vocab)_offset$")
_LABELS = ("label2id", "id2label")  # They are the user's words, and may be any.
_TEXT_SECTIONS = ("text_config", "decoder", "llm_config", "language_config", "encoder")


def text_section(config: Config) -> Any:
    """The settings for text, which a model of several parts keeps apart."""
    for key in _TEXT_SECTIONS:
        if isinstance(config.get(key), dict):
            section = text_section(config[key])
            if key == "text_config" or section.get("vocab_size"):
                return section
    return config


def sections(config: Config) -> Iterator[Any]:
    """The config, and each that is nested in it."""
    yield config
    for key, value in config.items():
        if isinstance(value, dict) and key not in _LABELS:
            yield from sections(value)


def is_vocabulary_size(key: str) -> bool:
    """BERT's `type_vocab_size` counts the segments of an input."""
    return "vocab_size" in key and "type_vocab_size" not in key


def with_defaults(config: Config, as_read: Config) -> dict[str, Any]:
    """Write out the ids and sizes that `config` leaves to its class. `as_read` is what that class makes of it."""
    filled = dict(config)
    for key, value in as_read.items():
        if isinstance(value, dict) and isinstance(config.get(key), dict) and key not in _LABELS:
            filled[key] = with_defaults(config[key], value)
        elif (key == "vocab_size" or _ONLY_IDS.search(key)) and _numbers(value):
            filled.setdefault(key, value)
    return filled


def token_ids(config: Config, rows: int) -> dict[str, list[int]]:
    """The ids that `config` names, by the setting's path, such as `decoder.eos_token_id`."""
    ids = {}
    for path, key, value in _settings(config, rows):
        if _ONLY_IDS.search(key):
            ids[path] = _numbers(value)
        elif key in _IDS_IN_PAIRS and isinstance(value, list):
            ids[path] = _numbers([pair[_IDS_IN_PAIRS[key]] for pair in value if _is_pair(pair)])
    return ids


def vocabulary_sizes(config: Config, rows: int) -> dict[str, Any]:
    """The sizes that `config` states, by the setting's path."""
    return {path: value for path, key, value in _settings(config, rows) if is_vocabulary_size(key)}


def ids_not_understood(config: Config, rows: int) -> dict[str, list[int]]:
    """The settings that may name tokens, but are not known to, with their numbers."""
    found = {}
    for path, key, value in _settings(config, rows):
        if _ONLY_IDS.search(key) or key in _IDS_IN_PAIRS or _COUNTS_SOMETHING_ELSE.search(key):
            continue
        if _LIKE_AN_ID.search(key) or (_LIKE_A_LIST_OF_IDS.search(key) and isinstance(value, list | dict)):
            found[path] = [number for number in _numbers(value) if number >= 0]
    return {path: numbers for path, numbers in found.items() if numbers}


def range_starts(config: Config) -> list[str]:
    """The keys that say from which id on the tokens stand for something other than text."""
    return [key for section in sections(config) for key in section if _STARTS_A_RANGE.search(key) and section[key]]


def renumbered(config: Config, rows: int, new_rows: int, new_id: Callable[[int], int]) -> dict[str, Any]:
    """`config` for a vocabulary that had `rows` rows, and now has `new_rows`."""
    changed = {}
    for key, value in config.items():
        if _ONLY_IDS.search(key):
            value = _all_changed(value, new_id)
        elif key in _IDS_IN_PAIRS and isinstance(value, list):
            value = [_pair_changed(pair, _IDS_IN_PAIRS[key], new_id) for pair in value]
        elif is_vocabulary_size(key) and value == rows:
            value = new_rows
        elif _shares_the_vocabulary(key, value, rows):
            value = renumbered(value, rows, new_rows, new_id)
        changed[key] = value
    return changed


def _settings(config: Config, rows: int, prefix: str = "") -> Iterator[tuple[str, str, Any]]:
    """Each setting's path, key and value."""
    for key, value in config.items():
        yield f"{prefix}{key}", key, value
        if _shares_the_vocabulary(key, value, rows):
            yield from _settings(value, rows, f"{prefix}{key}.")


def _shares_the_vocabulary(key: str, section: object, rows: int) -> bool:
    """A speech encoder's section may still describe the letters that it was first trained to write."""
    if not isinstance(section, dict) or key in _LABELS or _LIKE_AN_ID.search(key):
        return False
    return section.get("vocab_size") in (rows, None)


def _numbers(value: object) -> list[int]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [number for item in value for number in _numbers(item)]
    return [value] if type(value) is int else []  # A bool is no number here.


def _is_pair(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2


def _pair_changed(pair: Any, place: int, change: Callable[[int], int]) -> object:
    if not _is_pair(pair):
        return pair
    changed = list(pair)
    changed[place] = _all_changed(pair[place], change)
    return changed


def _all_changed(value: object, change: Callable[[int], int]) -> object:
    if isinstance(value, list | tuple):
        return [_all_changed(item, change) for item in value]
    if isinstance(value, dict):
        return {key: _all_changed(item, change) for key, item in value.items()}
    return change(value) if type(value) is int else value
