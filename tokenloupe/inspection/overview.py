"""A tokenizer's pipeline in plain words, its special tokens, and what in it may surprise its user.

Each step of `tokenizer.json` becomes a clause, and a known splitting pattern is described rather than shown. The
warnings are for what changes results unseen: stored truncation, bytes with no token, and an `AutoTokenizer` that
disagrees with the file.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import TokenizerError
from ..output.blocks import Block, Caution, Details, Facts, Heading, Table
from ..text.characters import printable, visible
from ..tokenizer.engine import Engine, Step, steps
from ..tokenizer.export import auto_tokenizer_ids_for, special_roles
from ..tokenizer.formats.assembly import moves_a_stand_in
from ..tokenizer.handle import Tokenizer, engine_of
from ..tokenizer.patterns import AFTER_PINNED_PIECES, LETTERS, PATTERNS, PINNED_WORDS, RECIPE_PATTERNS, after_metaspace

_NEVER_IN_UTF8 = {0xC0, 0xC1, *range(0xF5, 0x100)}
# Texts on which two pipelines are likeliest to differ: runs of spaces, digits, accents and other scripts.
_PROBES = ("row  7", "In 2026, I'm  here.\n\nOK", " a", "a ", "Café cafe\u0301 ﬁ", "x\t=\t12345")
_PROBE_LANGUAGES = ("kab_Latn", "deu_Latn", "rus_Cyrl", "arb_Arab", "hin_Deva", "tha_Thai", "cmn_Hans", "kor_Hang")
_MOST_SPECIALS = 300

_MODELS = {
    "BPE": "BPE: starts from single symbols, and joins neighbours by a ranked list of merges",
    "Unigram": "Unigram: chooses the most probable way to cover a word with its pieces",
    "WordPiece": "WordPiece: takes the longest known piece, again and again from the left",
    "WordLevel": "Word-level: each word is one token, or unknown",
}
# These steps have no settings that change their wording. `_describe_step` words the others.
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


@dataclass(frozen=True)
class AddedToken:
    id: int
    token: str
    roles: tuple[str, ...]
    special: bool


@dataclass(frozen=True)
class Overview:
    """Its fields are the keys of `inspect --json`."""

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
    stated_licence = source.config.get("license")
    model = f"{_MODELS[engine.model_type]}."
    if engine.spelling.byte_fallback:
        model += " Unseen characters are spelt as bytes."
    roles = special_roles(source)
    added_tokens = [
        AddedToken(id_, token.content, tuple(role for role in roles if roles[role] == token.content), token.special)
        for id_, token in sorted(engine.added.items())
    ]
    notes = [tokenizer.origin.note] if tokenizer.origin.note else []
    return Overview(
        tokenizer=tokenizer.name,
        source=tokenizer.origin.place,
        revision=tokenizer.origin.revision,
        fingerprint=tokenizer.fingerprint,
        licence=licence or (stated_licence if isinstance(stated_licence, str) else None),
        normaliser=_describe_steps(steps(definition.get("normalizer")), "leaves the text as it is"),
        pre_tokenizer=_describe_steps(steps(definition.get("pre_tokenizer")), "does not split: a token may span words"),
        model=model,
        model_type=engine.model_type,
        vocab_size=engine.size,
        start_ids=engine.start_ids,
        end_ids=engine.end_ids,
        special_tokens=tuple(added_tokens),
        has_chat_template=bool(source.config.get("chat_template")),
        warnings=(*notes, *_stored_setting_warnings(definition), *_loss_warnings(engine)),
    )


def auto_tokenizer_warning(tokenizer: Tokenizer) -> str | None:
    """How `AutoTokenizer` disagrees with the file, if it does. This takes seconds, since it imports transformers."""
    source = tokenizer.read()
    names_a_class = source.config.get("tokenizer_class") or source.config.get("model_type")
    if source.converted or not names_a_class:
        return None
    from ..corpora.corpus import bundled_corpus

    texts = [*_PROBES, *(bundled_corpus().units(code)[0] for code in _PROBE_LANGUAGES)]
    try:
        auto_ids = auto_tokenizer_ids_for(source, texts)
    except TokenizerError as error:
        return str(error)
    for text, theirs in zip(texts, auto_ids, strict=True):
        ours = tokenizer.encode(text)
        if theirs != ours:
            gives = (
                "other ids" if len(theirs) == len(ours) else f"{len(theirs)} tokens where the file gives {len(ours)}"
            )
            shown = text[:40].replace(" ", "␣").replace("\n", "↵")
            return (
                f"AutoTokenizer disagrees with the file: for “{shown}” it gives {gives}. tokenloupe follows the file."
            )
    return None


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


def _describe_steps(steps: list[Step], otherwise: str) -> str:
    """One sentence for all the steps, or `otherwise` if there are none."""
    shown = [step for step in steps if not moves_a_stand_in(step)]
    sentence = ", then ".join(map(_describe_step, shown)) or otherwise
    return f"{sentence[0].upper()}{sentence[1:]}."


def _describe_step(step: Step) -> str:
    match step.get("type", ""):
        case "BertNormalizer":
            return _bert_normaliser(step)
        case "ByteLevel":
            return _byte_level(step)
        case "Metaspace":
            return _metaspace(step)
        case "Split":
            return _split(step)
        case "Digits":
            return "sets each digit apart" if step.get("individual_digits") else "sets numbers apart"
        case "Prepend":
            return _SPACE_IN_FRONT if step["prepend"] == "▁" else f"puts “{step['prepend']}” in front"
        case "Replace" if (_pattern(step), step["content"]) == (" ", "▁"):
            return "marks each space"
        case "Replace":
            return f"replaces “{_pattern(step)}” with “{step['content']}”"
        case kind:
            return _FIXED.get(kind, f"runs the step {kind}")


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


def _split(step: Step) -> str:
    pattern = _pattern(step)
    if pattern.startswith(PINNED_WORDS):
        return "sets corrected words apart"
    if AFTER_PINNED_PIECES in pattern:
        own_step = {**step, "pattern": {"Regex": pattern.rpartition(AFTER_PINNED_PIECES)[2]}}
        return f"cuts those words as corrected, and otherwise {_split(own_step)}"
    if not step.get("invert"):
        if step["behavior"] == "Isolated" and pattern in _SPLITS:
            return _SPLITS[pattern]
        if step["behavior"] == "Removed":
            return f"removes the pattern “{pattern}”"
    return f"splits by the pattern “{pattern}”"


def _pattern(step: Step) -> str:
    """A pattern is stored as `{"String": …}` or `{"Regex": …}`."""
    (pattern,) = step["pattern"].values()
    return str(pattern)


def overview_blocks(overview: Overview, tokenizer: Tokenizer) -> list[Block]:
    names = {token.id: token.token for token in overview.special_tokens}
    start = " ".join(names.get(id_, str(id_)) for id_ in overview.start_ids)
    end = " ".join(names.get(id_, str(id_)) for id_ in overview.end_ids)
    facts = {
        "1. Normaliser": printable(overview.normaliser),
        "2. Pre-tokenizer": printable(overview.pre_tokenizer),
        "3. Model": overview.model,
        "4. Start and end": f"{start} text {end}".strip() if start or end else "Adds no tokens.",
        "Vocabulary": f"{overview.vocab_size:,} tokens",
        "Chat template": "Yes" if overview.has_chat_template else "None",
        "Licence": overview.licence or "Not stated",
        "Read from": overview.source,
        "Revision": overview.revision or f"Content hash {overview.fingerprint[:16]}",
    }
    specials = [_specials_table(overview)] if overview.special_tokens else []
    return [
        Heading(tokenizer.label),
        *map(Caution, overview.warnings),
        Facts(facts, tokenizer.origin.url),
        Details(f"Special and added tokens: {len(overview.special_tokens):,}", specials),
    ]


def overview_json(overview: Overview) -> dict[str, object]:
    return asdict(overview)


def _specials_table(overview: Overview) -> Table:
    """Tokens that have a role come first."""
    tokens = sorted(overview.special_tokens, key=lambda token: not token.roles)
    rows = [
        [str(token.id), visible(token.token), ", ".join(token.roles) or ("special" if token.special else "added")]
        for token in tokens[:_MOST_SPECIALS]
    ]
    more = len(tokens) - len(rows)
    return Table(["Id", "Token", "Role"], rows, [f"And {more:,} more."] if more else [])
