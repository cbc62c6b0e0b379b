"""The three formats of Hugging Face repositories.

- `tokenizer.json` is a whole tokenizer, and needs no conversion.
- `vocab.json` with `merges.txt` is a BPE. It does not record how text is split, so that is inferred from its tokens.
- `vocab.txt` is a WordPiece, with one token a line in the order of their ids. Its casing is inferred likewise.

Files that only look like these are refused by their real names, so that the user knows what to bring instead.
"""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import OptionError, TokenizerError
from ..engine import Definition, Engine
from ..export import stated_token
from ..patterns import CASINGS, choose_pattern
from .assembly import (
    Added,
    Merge,
    Parts,
    added_token_json,
    bpe,
    byte_level,
    definition_of,
    sentencepiece_style,
    wordpiece,
)
from .files import TokenizerFile, TokenizerFormat, named_specials, numbered_tokens, read_text, stated_tokens

_LINES_LOOKED_AT = 1_000
_SCORED_PIECE = re.compile(r"[^\t]+\t-?\d+(\.\d+)?(e[-+]?\d+)?")
_MERGE = re.compile(r"[^ \t]+ [^ \t]+( \d+)?")  # fastBPE adds a count.
_COUNTED_TOKEN = re.compile(r"[^ \t]+ \d+( #fairseq:overwrite)?")
_BRACKETED = re.compile(r"<.+>|\[.+\]")

_HAS_MODEL = re.compile(r'"model"\s*:\s*\{')
_ADDED_TOKENS = re.compile(r'"added_tokens"\s*:\s*(?=\[)')

VOCAB = "vocab.json"
MERGES = "merges.txt"
VOCAB_NAMES = (VOCAB, "encoder.json")
MERGES_NAMES = (MERGES, "vocab.bpe")
"""Each with the name that it has in OpenAI's GPT-2 and in fairseq."""
# With more tokens than this that end in `</w>`, a vocabulary marks the ends of words, as CLIP's does.
_MOST_STRAY_WORD_ENDS = 10


def _is_tokenizer_json(file: TokenizerFile) -> bool:
    # The engine parses the file, so one that looks whole is spared a slow second parse here.
    text = file.text
    return bool(_HAS_MODEL.search(text)) and text.lstrip().startswith("{") and text.rstrip().endswith("}")


def _read_tokenizer_json(file: TokenizerFile) -> Definition:
    """The engine runs the file as it is, with any tokens that only its config lists."""
    file.refuse_choice()
    if not has_tokens_only_in_config(file.text, file.config):
        return Definition(file.text, file.config)
    whole = file.json_object
    listed = whole.get("added_tokens")
    if not isinstance(listed, list):
        listed = []
    missing = _tokens_only_in_config(file)
    whole["added_tokens"] = listed + [added_token_json(token) for token in missing]
    note = f"Its config lists tokens that {file.name} lacks, such as {missing[0].text}. They are added."
    return Definition(json.dumps(whole), file.config, (note,))


def has_tokens_only_in_config(text: str, config: Mapping[str, Any]) -> bool:
    """Whether `config` numbers a token, or names a special one, that the tokenizer.json in `text` does not add."""
    stated = {token.text for token in numbered_tokens(config, vocabulary={})}
    stated |= {entry["content"] for entry in named_specials(config)}
    return bool(stated) and not stated <= _added_texts(text)


def _tokens_only_in_config(file: TokenizerFile) -> list[Added]:
    """As in transformers, a named token keeps its id if the vocabulary has it, and otherwise takes the next."""
    present = _added_texts(file.text)
    missing = {token.text: token for token in numbered_tokens(file.config, vocabulary={}) if token.text not in present}
    named = [entry["content"] for entry in named_specials(file.config)]
    unnumbered = [text for text in named if text not in present and text not in missing]
    if unnumbered:
        ids = Engine(Definition(file.text), file.name).backend.get_vocab()
        ids |= {token.text: token.id for token in missing.values()}
        stated = {token.text: token for token in stated_tokens(file.config, ids, append=True)}
        missing |= {text: stated[text] for text in unnumbered}
    return list(missing.values())


def _added_texts(text: str) -> set[str]:
    """The added tokens of a tokenizer.json. Only their list is parsed, and not the vocabulary."""
    start = _ADDED_TOKENS.search(text)
    if not start:
        return set()
    try:
        tokens, _ = json.JSONDecoder().raw_decode(text, start.end())
        return {token["content"] for token in tokens}
    except (ValueError, RecursionError, KeyError, TypeError):  # Reading the whole file will name the damage.
        return set()


def is_vocabulary(json_object: Mapping[str, Any]) -> bool:
    ids = json_object.values()
    return bool(ids) and all(type(id_) is int and id_ >= 0 for id_ in ids)


def _read_vocab_and_merges(file: TokenizerFile) -> Definition:
    if MERGES not in file.companions:
        refuse_character_vocabulary(file)
        raise TokenizerError(
            f"{file.name} is only half of a tokenizer: it needs its merges.txt, or its SentencePiece model, beside it."
        )
    vocabulary: Mapping[str, int] = file.json_object
    config = file.config
    added = {token.text: token for token in stated_tokens(config, vocabulary, append=True)}
    merges_path = file.companions[MERGES]
    merges = _read_merges(merges_path)

    marks_word_ends = sum(token.endswith("</w>") for token in vocabulary) > _MOST_STRAY_WORD_ENDS
    marks_spaces = "Ġ" in vocabulary or "▁" in vocabulary
    if marks_word_ends or not marks_spaces:
        raise TokenizerError(
            f"{file.name} is neither byte-level nor SentencePiece-style, so it needs its tokenizer.json."
        )
    if "Ġ" in vocabulary and "Ċ" in vocabulary:
        parts, note = _byte_level_parts(file, vocabulary, merges)
        if _count_unmade(vocabulary, merges) > len(added) + len(vocabulary) / 50:
            note += f" Many tokens have no merge, so {merges_path.name} may be cut off."
    else:
        parts = _sentencepiece_parts(vocabulary, merges)
        note = f"{file.name} is assumed to split as SentencePiece does."

    is_roberta_family = "<mask>" in added
    start = end = None
    if config.get("add_bos_token", is_roberta_family):
        start = added.get(stated_token(config, "bos") or "<s>")
    if config.get("add_eos_token", is_roberta_family):
        end = added.get(stated_token(config, "eos") or "</s>")
    return definition_of(parts, added.values(), start=start, end=end, config=config, notes=[note])


def _read_merges(path: Path) -> list[Merge]:
    merges = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        # Only a first line can be a comment: real merges start with `#` too.
        is_comment = number == 1 and line.startswith("#version")
        if is_comment or not line.strip(" \t"):
            continue
        left, _, right = line.rstrip(" \t").partition(" ")
        if not left or not right or " " in right:
            raise TokenizerError(f"{path.name} is cut off or damaged: line {number} is not two tokens.")
        merges.append((left, right))
    return merges


def _byte_level_parts(file: TokenizerFile, vocabulary: Mapping[str, int], merges: Sequence[Merge]) -> tuple[Parts, str]:
    """The pipeline, and a note that says which split pattern was taken."""
    is_qwen = "Qwen2" in str(file.config.get("tokenizer_class"))
    pattern, note = choose_pattern(file.choice, "qwen2" if is_qwen else "gpt2", file.name)
    prefix_space = bool(file.config.get("add_prefix_space"))
    parts = byte_level(bpe(vocabulary, merges), pattern, prefix_space=prefix_space)
    if is_qwen:
        parts = replace(parts, normalizers=[{"type": "NFC"}])
    return parts, note


def _sentencepiece_parts(vocabulary: Mapping[str, int], merges: Sequence[Merge]) -> Parts:
    unknown = "<unk>" if "<unk>" in vocabulary else None
    model = bpe(vocabulary, merges, unk_token=unknown, byte_fallback="<0x00>" in vocabulary)
    return sentencepiece_style(model, prefix_space=True)


def _count_unmade(vocabulary: Mapping[str, int], merges: Sequence[Merge]) -> int:
    """The tokens of several symbols that no merge makes."""
    made = {left + right for left, right in merges}
    return sum(len(token) > 1 and token not in made for token in vocabulary)


def _may_be_wordpiece(file: TokenizerFile) -> bool:
    """The format has no mark of its own, so it takes whatever is not JSON."""
    return file.suffix != ".json" and not file.first_line.startswith("{")


def _read_wordpiece(file: TokenizerFile) -> Definition:
    lines = file.text.rstrip("\n").split("\n")
    vocabulary = {line.rstrip(" \t"): id_ for id_, line in enumerate(lines)}
    config = file.config
    unknown = stated_token(config, "unk") or "[UNK]"
    if unknown not in vocabulary:
        _refuse_other_lists(file)
        raise TokenizerError(
            f"{file.name} is not a tokenizer file. A WordPiece vocabulary has one token a line, with {unknown}."
        )
    added = {token.text: token for token in stated_tokens(config, vocabulary, append=True)}
    ordinary = [token for token in vocabulary if token not in added and not _looks_special(token)]
    lowercase, strip_accents = _preparation(file, "".join(ordinary))
    split_chinese = config.get("tokenize_chinese_chars") is not False
    parts = wordpiece(
        vocabulary, unknown, lowercase=lowercase, strip_accents=strip_accents, split_chinese=split_chinese
    )

    casing, other_casing = ("uncased", "cased") if lowercase else ("cased", "uncased")
    if lowercase and not strip_accents:
        casing += " but with accents kept"
    note = (
        f"{file.name} records no preparation of text, so BERT's is assumed, {casing}. "
        f"Add #{other_casing} to change that."
    )
    start = added.get(stated_token(config, "cls") or "[CLS]")
    end = added.get(stated_token(config, "sep") or "[SEP]")
    return definition_of(parts, added.values(), start=start, end=end, config=config, notes=[note])


def _preparation(file: TokenizerFile, characters: str) -> tuple[bool, bool]:
    """Whether to lowercase, and whether to strip accents.

    By the user's choice, else by the config, else only where that leaves all the vocabulary's `characters` in reach.
    """
    if file.choice is not None:
        if file.choice not in CASINGS:
            raise OptionError(f"A WordPiece vocabulary is #cased or #uncased, not #{file.choice}.")
        lowercase = strip_accents = file.choice == "uncased"
    elif "do_lower_case" in file.config:
        lowercase = strip_accents = bool(file.config["do_lower_case"])
    else:
        lowercase = characters == characters.lower()
        strip_accents = lowercase and not any(map(_has_accent, set(characters)))
    stated = file.config.get("strip_accents")
    if isinstance(stated, bool):
        strip_accents = stated
    return lowercase, strip_accents


def _has_accent(character: str) -> bool:
    """As BERT sees it: it decomposes each character, and removes the non-spacing marks."""
    return unicodedata.category(character) == "Mn" or not unicodedata.is_normalized("NFD", character)


def _refuse_other_lists(file: TokenizerFile) -> None:
    """Name the format of a text file that people take for a tokenizer, but that cannot be run as one."""
    first_line, *other_lines = file.text.strip("\n").split("\n", _LINES_LOOKED_AT)[:_LINES_LOOKED_AT]
    has_version = first_line.startswith("#version")
    lines = other_lines if has_version else [first_line, *other_lines]
    if not has_version and all(map(_SCORED_PIECE.fullmatch, lines)):
        raise TokenizerError(
            f"{file.name} is a SentencePiece .vocab file, which only lists the pieces and their scores. "
            "Bring the .model file that was made with it."
        )
    if not has_version and all(map(_COUNTED_TOKEN.fullmatch, lines)):
        raise TokenizerError(
            f"{file.name} is a list of tokens with their counts, as fairseq and subword-nmt write. "
            "It does not say how to cut text."
        )
    if not all(map(_MERGE.fullmatch, lines)):
        return
    if "</w>" in file.text:
        raise TokenizerError(
            f"{file.name} is a subword-nmt or fastBPE codes file. It gives tokens no ids, so it cannot be read."
        )
    if has_version:
        raise TokenizerError(f"{file.name} is only half of a tokenizer: it needs its vocab.json beside it.")


def refuse_character_vocabulary(file: TokenizerFile) -> None:
    """Refuse JSON without merges if it is a speech model's vocabulary. MMS keeps one for each language."""
    vocabulary = file.json_object
    inner = list(vocabulary.values())
    if inner and isinstance(inner[0], dict):
        vocabulary = inner[0]
    is_for_speech = "CTC" in str(file.config.get("tokenizer_class"))
    if is_for_speech or _holds_only_characters(vocabulary):
        raise TokenizerError(
            f"{file.name} is a character vocabulary, as speech models such as Wav2Vec2 have. "
            "Each character or phoneme is one token, so there are no cuts to show."
        )


def _holds_only_characters(vocabulary: Mapping[str, object]) -> bool:
    if not all(isinstance(id_, int) for id_ in vocabulary.values()):
        return False
    ordinary = [token for token in vocabulary if not _looks_special(token)]
    is_byte_level = "Ġ" in vocabulary
    return len(ordinary) > 1 and all(len(token) == 1 for token in ordinary) and not is_byte_level


def _looks_special(token: str) -> bool:
    return _BRACKETED.fullmatch(token) is not None


TOKENIZER_JSON = TokenizerFormat(
    name="tokenizer.json",
    description="A whole Hugging Face tokenizer in one file, under any name.",
    name_endings=("tokenizer.json",),
    recognises=_is_tokenizer_json,
    read=_read_tokenizer_json,
)


VOCAB_AND_MERGES = TokenizerFormat(
    name="vocab.json with merges.txt",
    description="A BPE in two files, as GPT-2 and RoBERTa have. Bring both.",
    name_endings=VOCAB_NAMES,
    recognises=lambda file: is_vocabulary(file.json_object),
    read=_read_vocab_and_merges,
)


WORDPIECE = TokenizerFormat(
    name="WordPiece vocab.txt",
    description="A list with one token a line, as BERT has.",
    name_endings=("vocab.txt",),
    recognises=_may_be_wordpiece,
    read=_read_wordpiece,
)
