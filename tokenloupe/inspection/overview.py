"""A tokenizer's pipeline and special tokens, and what in it may surprise its user."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..corpora.corpus import bundled_corpus
from ..errors import OptionError, TokenizerError
from ..tokenizer.engine import Engine, Step, steps
from ..tokenizer.export import BUNDLED, ZIP_NAME, auto_tokenizer_ids_for, special_roles
from ..tokenizer.formats.assembly import moves_a_stand_in
from ..tokenizer.formats.files import COMPANIONS
from ..tokenizer.formats.hugging_face import MERGES, VOCAB
from ..tokenizer.formats.recognition import has_tokenizer_name
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.patterns import LETTERS, PATTERNS, RECIPE_PATTERNS, after_metaspace

# MERGED The steps of a pipeline in plain words.


_FIXED = {
    "NFC": "composes accents with their letters (NFC)",
    "NFD": "separates accents from their letters (NFD)",
    "NFKC": "composes accents, and simplifies variants such as ﬁ and ² (NFKC)",
    "NFKD": "separates accents, and simplifies variants such as ﬁ and ² (NFKD)",
    "Lowercase": "lowercases",
    "StripAccents": "removes accents",
    "Strip": "trims whitespace at the ends",
    "Nmt": "removes control characters, and turns unusual spaces into plain ones",
    "Precompiled": "applies SentencePiece's character map (usually NFKC, with line ends as spaces)",
    "Whitespace": "splits at whitespace, which it drops, and around punctuation",
    "WhitespaceSplit": "splits at whitespace, which it drops",
    "BertPreTokenizer": "splits at whitespace, which it drops, and around each punctuation mark",
    "Punctuation": "splits around punctuation",
    "UnicodeScripts": "splits where the script changes",
}
_AS_GPT2 = "splits into words, numbers and punctuation as GPT-2 does"
_SPACE_IN_FRONT = "puts a space in front"
_BY_LETTERS = "splits into runs of letters, {}, and punctuation, cutting at each combining mark"
_BY_CASE = "splits into words with their combining marks, {}, and punctuation, cutting where a capital begins"
_SPLITS = {
    RECIPE_PATTERNS["words"]: "splits into words with their marks, apostrophes and dividers, numbers, and punctuation",
    LETTERS: "splits into words with their marks and apostrophes, numbers, and punctuation",
    RECIPE_PATTERNS["gpt2"]: _AS_GPT2,
    RECIPE_PATTERNS["punctuation"]: "splits at whitespace, and around each punctuation mark but the hyphen",
    PATTERNS["llama3"].regexes[0]: _BY_LETTERS.format("groups of up to three digits"),
    PATTERNS["qwen2"].regexes[0]: _BY_LETTERS.format("single digits"),
    PATTERNS["o200k"].regexes[0]: _BY_CASE.format("groups of up to three digits"),
    PATTERNS["tekken"].regexes[0]: _BY_CASE.format("single digits"),
}
_SPLITS |= {after_metaspace(pattern): _SPLITS[pattern] for pattern in RECIPE_PATTERNS.values()}
MODELS = {
    "BPE": "BPE: starts from single symbols, and joins neighbours by a ranked list of merges",
    "Unigram": "Unigram: chooses the most probable way to cover a word with its pieces",
    "WordPiece": "WordPiece: takes the longest known piece, again and again from the left",
    "WordLevel": "Word-level: each word is one token, or unknown",
}


def describe_steps(steps: list[Step], otherwise: str) -> str:
    """One sentence for all the steps, or `otherwise` if there are none."""
    shown = [step for step in steps if not moves_a_stand_in(step)]
    sentence = ", then ".join(map(_describe, shown)) or otherwise
    return f"{sentence[0].upper()}{sentence[1:]}."


def _describe(step: Step) -> str:
    kind = step.get("type", "")
    if kind in _FIXED:
        return _FIXED[kind]
    if kind in _BY_SETTINGS:
        return _BY_SETTINGS[kind](step)
    return f"runs the step {kind}"


def _bert_normaliser(step: Step) -> str:
    strips_accents = step.get("strip_accents")
    if strips_accents is None:  # Left unset, it follows lowercasing.
        strips_accents = step.get("lowercase")
    actions = []
    if step.get("clean_text"):
        actions.append("removes control characters")
    if step.get("handle_chinese_chars"):
        actions.append("sets each Chinese character apart")
    if strips_accents:
        actions.append("removes accents")
    if step.get("lowercase"):
        actions.append("lowercases")
    return ", ".join(actions) or "changes nothing"


def _replace(step: Step) -> str:
    pattern = _pattern(step)
    if pattern == " " and step["content"] == "▁":
        return "marks each space"
    return f"replaces “{pattern}” with “{step['content']}”"


def _prepend(step: Step) -> str:
    if step["prepend"] == "▁":
        return _SPACE_IN_FRONT
    return f"puts “{step['prepend']}” in front"


def _byte_level(step: Step) -> str:
    actions = []
    if step.get("add_prefix_space"):
        actions.append(_SPACE_IN_FRONT)
    # The pre-tokenizer splits unless told not to. The normaliser of the same name has no settings, and never does.
    is_pre_tokenizer = "trim_offsets" in step
    if step.get("use_regex", is_pre_tokenizer):
        actions.append(_AS_GPT2)
    if not actions:
        return "spells text as UTF-8 bytes"
    return ", ".join(actions) + ", and spells text as UTF-8 bytes"


def _metaspace(step: Step) -> str:
    action = "keeps spaces"
    if step.get("split", True):
        action = "keeps each space with the word after it"
    if step.get("prepend_scheme") == "never" or step.get("add_prefix_space") is False:
        return action
    return f"{_SPACE_IN_FRONT}, {action}"


def _digits(step: Step) -> str:
    if step.get("individual_digits"):
        return "sets each digit apart"
    return "sets numbers apart"


def _split(step: Step) -> str:
    pattern = _pattern(step)
    if not step.get("invert"):
        if step["behavior"] == "Isolated" and pattern in _SPLITS:
            return _SPLITS[pattern]
        if step["behavior"] == "Removed":
            return f"removes the pattern “{pattern}”"
    return f"splits by the pattern “{pattern}”"


def _pattern(step: Step) -> str:
    """It is stored as `{"String": …}` or `{"Regex": …}`."""
    (pattern,) = step["pattern"].values()
    return str(pattern)


# The steps whose wording depends on their settings.
_BY_SETTINGS = {
    "BertNormalizer": _bert_normaliser,
    "ByteLevel": _byte_level,
    "Digits": _digits,
    "Metaspace": _metaspace,
    "Prepend": _prepend,
    "Replace": _replace,
    "Split": _split,
}


# MERGED A tokenizer's pipeline and special tokens, and what in it may surprise its user.


_NEVER_IN_UTF8 = {0xC0, 0xC1, *range(0xF5, 0x100)}
# Texts on which two pipelines are likeliest to differ: runs of spaces, digits, accents and other scripts.
_PROBES = ("row  7", "In 2026, I'm  here.\n\nOK", " a", "a ", "Café cafe\u0301 ﬁ", "x\t=\t12345")
_PROBE_LANGUAGES = ("kab_Latn", "deu_Latn", "rus_Cyrl", "arb_Arab", "hin_Deva", "tha_Thai", "cmn_Hans", "kor_Hang")


@dataclass(frozen=True)
class AddedToken:
    id: int
    token: str
    roles: tuple[str, ...]
    special: bool


@dataclass(frozen=True)
class Overview:
    tokenizer: str
    source: str
    revision: str | None
    fingerprint: str
    licence: str | None
    normaliser: str
    pre_tokenizer: str
    model: str
    model_type: str
    vocab_size: int
    start_ids: tuple[int, ...]
    end_ids: tuple[int, ...]
    special_tokens: tuple[AddedToken, ...]
    has_chat_template: bool
    warnings: tuple[str, ...]


def overview(tokenizer: Tokenizer, licence: str | None) -> Overview:
    """`licence` is the catalog's or the Hub's. Without one, the tokenizer's config may state it."""
    engine = engine_of(tokenizer)
    source = tokenizer.read()
    definition = json.loads(source.json)

    warnings = []
    if tokenizer.origin.note:
        warnings.append(tokenizer.origin.note)
    warnings += _stored_setting_warnings(definition)
    warnings += _loss_warnings(engine)

    stated_licence = source.config.get("license")
    if not isinstance(stated_licence, str):
        stated_licence = None
    return Overview(
        tokenizer=tokenizer.name,
        source=tokenizer.origin.place,
        revision=tokenizer.origin.revision,
        fingerprint=tokenizer.fingerprint,
        licence=licence or stated_licence,
        normaliser=describe_steps(steps(definition.get("normalizer")), "leaves the text as it is"),
        pre_tokenizer=describe_steps(steps(definition.get("pre_tokenizer")), "does not split: a token may span words"),
        model=_describe_model(engine),
        model_type=engine.model_type,
        vocab_size=engine.size,
        start_ids=engine.start_ids,
        end_ids=engine.end_ids,
        special_tokens=_added_tokens(engine, special_roles(source)),
        has_chat_template=bool(source.config.get("chat_template")),
        warnings=tuple(warnings),
    )


def _describe_model(engine: Engine) -> str:
    description = f"{MODELS[engine.model_type]}."
    if engine.spelling.byte_fallback:
        description += " Unseen characters are spelt as bytes."
    return description


def _added_tokens(engine: Engine, token_of_role: dict[str, str]) -> tuple[AddedToken, ...]:
    tokens = []
    for id_, token in sorted(engine.added.items()):
        roles = [role for role in token_of_role if token_of_role[role] == token.content]
        tokens.append(AddedToken(id_, token.content, tuple(roles), token.special))
    return tuple(tokens)


def _stored_setting_warnings(definition: dict[str, Any]) -> list[str]:
    settings = []
    truncation = definition.get("truncation")
    if truncation:
        settings.append(f"The file cuts every text off at {truncation['max_length']:,} tokens (stored truncation).")
    if definition.get("padding"):
        settings.append("The file pads texts (stored padding).")
    dropout = definition["model"].get("dropout")
    if dropout:
        settings.append(f"The file cuts words at random (stored dropout {dropout}).")
    ignored = "tokenloupe turns it off, but loading the file with `tokenizers` leaves it on."
    return [f"{setting} {ignored}" for setting in settings]


def _loss_warnings(engine: Engine) -> list[str]:
    missing = [byte for byte in engine.missing_bytes() if byte not in _NEVER_IN_UTF8]
    if missing:
        fate = "is silently dropped" if engine.model_drops else "becomes the unknown token"
        listed = bytes(missing).hex(" ").upper()
        return [f"{len(missing)} bytes have no token, so text that needs one {fate}: {listed}."]
    if engine.model_drops:
        return ["There is no unknown token, so a character outside the vocabulary is silently dropped."]
    return []


def auto_tokenizer_warning(tokenizer: Tokenizer) -> str | None:
    """Slow, since it imports transformers. None if the two agree on every probe, or there is no class to ask."""
    source = tokenizer.read()
    names_a_class = source.config.get("tokenizer_class") or source.config.get("model_type")
    if source.converted or not names_a_class:
        return None
    texts = list(_PROBES)
    for code in _PROBE_LANGUAGES:
        texts.append(bundled_corpus().units(code)[0])
    try:
        auto_ids = auto_tokenizer_ids_for(source, texts)
    except TokenizerError as error:
        return str(error)
    for text, theirs in zip(texts, auto_ids, strict=True):
        ours = tokenizer.encode(text)
        if theirs != ours:
            return _disagreement(text, len(theirs), len(ours))
    return None


def _disagreement(text: str, auto_tokens: int, file_tokens: int) -> str:
    result = "other ids"
    if auto_tokens != file_tokens:
        result = f"{auto_tokens} tokens where the file gives {file_tokens}"
    shown = text[:40].replace(" ", "␣").replace("\n", "↵")
    return f"AutoTokenizer disagrees with the file: for “{shown}” it gives {result}. tokenloupe follows the file."


# MERGED Ids as people paste them.


def parse_ids(text: str) -> list[int]:
    """`1 2`, `1, 2`, `[1, 2]` and `tensor([[1, 2]])` are the same."""
    numbers = re.sub(r"^\s*(tensor|array)", "", text)
    ids = []
    for word in re.findall(r"[^\s,;\[\]()]+", numbers):
        if not re.fullmatch(r"-?[0-9]{1,18}", word):
            raise OptionError(f"“{word[:40]}” is not an id. Give whole numbers, with spaces or commas between.")
        ids.append(int(word))
    return ids


# MERGED Sort files that were chosen together into the tokenizers that they hold.


_USUAL = "tokenizer.json"
# A model's folder often has these beside its tokenizer.json, as other forms of the same tokenizer.
_OTHER_FORMS = (ZIP_NAME, VOCAB, "vocab.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model")


def sort_files(files: Sequence[Path]) -> tuple[list[list[Path]], list[Path]]:
    """Each tokenizer's files, with its main file first, and then the files that belong to none."""
    has_usual = any(file.name == _USUAL for file in files)
    mains = _main_files(files, has_usual)
    if not mains:
        return [list(files)], []  # Reading them says what is missing.

    tokenizers = []
    used = set()
    for main in mains:
        wanted: set[str] = set()
        if main.name == _USUAL:
            wanted.update({*COMPANIONS, *BUNDLED} - {_USUAL})
        elif not has_usual and not _is_zip(main):
            wanted.update(COMPANIONS)
        if main.name.endswith(VOCAB):
            wanted.add(main.name.removesuffix(VOCAB) + MERGES)
        own_files = [main] + [file for file in files if file.name in wanted]
        tokenizers.append(own_files)
        used.update(own_files)
    return tokenizers, [file for file in files if file not in used]


def _is_zip(file: Path) -> bool:
    return file.suffix.lower() == ".zip"


def _main_files(files: Sequence[Path], has_usual: bool) -> list[Path]:
    """Those that are named as some format's are, or else all that are no companion."""
    mains = [file for file in files if has_tokenizer_name(file.name) or _is_zip(file)]
    if has_usual:
        return [file for file in mains if file.name not in _OTHER_FORMS]
    if mains:
        return mains
    return [file for file in files if file.name not in COMPANIONS and not file.name.endswith(MERGES)]
