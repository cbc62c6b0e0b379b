"""tiktoken's rank files, and Mistral's `tekken.json`, which wraps the same ranks.

A rank file has a token in base64 and its rank on each line. The rank is both the token's id and its priority in
merging, so the merges can be worked out from the ranks. Tekken adds the split pattern, and numbers the ranks after a
block of special tokens. Its facts are from mistral-common's `Tekkenizer`.
"""

import base64
import re
from typing import Any

from ...errors import TokenizerError
from ...limits import check_count
from ..engine import Definition, byte_level_spelling
from ..patterns import Pattern, choose_pattern
from .assembly import Added, bpe, byte_level, definition_of, merges_from_priority
from .files import TokenizerFile, TokenizerFormat, stated_tokens

_EMPTY_TOKEN = "="  # Whisper's file ends with one. No text is ever cut into it, but it takes up an id.
_RANK_LINE = re.compile(r"(?P<token>[A-Za-z0-9+/]+={0,2}|=) (?P<rank>\d{1,9})")
# The well-known files can be told apart by their number of lines.
_PATTERN_BY_SIZE = {
    50_256: "gpt2",
    50_257: "gpt2",
    50_280: "gpt2",
    128_000: "llama3",
    151_643: "qwen2",
    199_998: "o200k",
}

# Tekken files up to version 7 do not list their special tokens.
_EARLY_TEKKEN_SPECIALS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]"),
    *("[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]"),
    *("[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"),
)
_MOST_SPECIALS = 100_000  # Real files have 1,000.


def _is_rank_file(file: TokenizerFile) -> bool:
    return _RANK_LINE.fullmatch(file.first_line) is not None


def _read_rank_file(file: TokenizerFile) -> Definition:
    ranks = _read_ranks(file)
    assumed = _PATTERN_BY_SIZE.get(len(ranks), "cl100k")
    pattern, note = choose_pattern(file.choice, assumed, file.name)
    model = bpe(ranks, merges_from_priority(ranks), ignore_merges=True)
    added = [token for token in stated_tokens(file.config, ranks) if token.text not in ranks]
    notes = [note]
    if not added:
        notes.append("A rank file holds no special tokens.")
    return definition_of(byte_level(model, pattern), added, config=file.config, notes=notes)


def _read_ranks(file: TokenizerFile) -> dict[str, int]:
    ranks = {}
    for number, line in enumerate(file.text.split("\n"), 1):
        if not line.strip():
            continue
        match = _RANK_LINE.fullmatch(line.strip())
        if not match or not _is_whole_base64(match["token"]):
            raise TokenizerError(f"{file.name} is cut off or damaged: line {number} is not a token and its rank.")
        token = byte_level_spelling(base64.b64decode(match["token"]))
        ranks[token] = int(match["rank"])
    if len(set(ranks.values())) < len(ranks):
        raise TokenizerError(f"{file.name} is cut off or damaged: two tokens have the same rank.")
    return ranks


def _is_whole_base64(encoded: str) -> bool:
    """Base64 comes in groups of four characters."""
    return len(encoded) % 4 == 0 or encoded == _EMPTY_TOKEN


def _is_tekken(file: TokenizerFile) -> bool:
    whole = file.json_object
    return isinstance(whole.get("config"), dict) and isinstance(whole.get("vocab"), list)


def _read_tekken(file: TokenizerFile) -> Definition:
    file.refuse_choice()
    whole = file.json_object
    try:
        specials = _tekken_specials(whole, file.name)
        vocabulary = _tekken_vocabulary(whole, first_id=len(specials))
        pattern = Pattern((whole["config"]["pattern"],), ignore_merges=True)
    except (KeyError, TypeError, ValueError):
        raise TokenizerError(f"{file.name} is a Tekken file, but is damaged or of an unknown version.") from None
    parts = byte_level(bpe(vocabulary, merges_from_priority(vocabulary)), pattern)
    by_text = {token.text: token for token in specials}
    return definition_of(parts, specials, start=by_text.get("<s>"), config=file.config)


def _tekken_specials(whole: dict[str, Any], name: str) -> list[Added]:
    count = whole["config"]["default_num_special_tokens"]
    check_count(name, count, _MOST_SPECIALS, "special tokens")
    texts = list(_EARLY_TEKKEN_SPECIALS)
    if whole.get("special_tokens") is not None:
        texts = [str(token["token_str"]) for token in whole["special_tokens"]]
    texts += [f"<SPECIAL_{id_}>" for id_ in range(len(texts), count)]
    return [Added(id_, text) for id_, text in enumerate(texts[:count])]


def _tekken_vocabulary(whole: dict[str, Any], first_id: int) -> dict[str, int]:
    """The file holds more ranks than the model uses."""
    used = whole["config"]["default_vocab_size"] - first_id
    vocabulary = {}
    for entry in whole["vocab"][:used]:
        token = byte_level_spelling(base64.b64decode(entry["token_bytes"]))
        vocabulary[token] = first_id + entry["rank"]
    return vocabulary


RANK_FILE = TokenizerFormat(
    name="tiktoken rank file",
    description="A .tiktoken file, or Llama 3's tokenizer.model: a token and its rank on each line.",
    name_endings=(".tiktoken",),
    recognises=_is_rank_file,
    read=_read_rank_file,
)


TEKKEN = TokenizerFormat(
    name="Tekken",
    description="Mistral's tekken.json.",
    name_endings=("tekken.json",),
    recognises=_is_tekken,
    read=_read_tekken,
)
