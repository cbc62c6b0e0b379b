"""How llama.cpp splits text, and whether a tokenizer keeps its ids there.

A GGUF stores a vocabulary and merges, but of the rest of the pipeline only a name, `tokenizer.ggml.pre`.
`PRE_TOKENIZERS` says what each name means. Reading a GGUF looks a name up in it, and `llama_cpp_pre` searches it for
the name that fits a tokenizer.

The facts are from `src/llama-vocab.cpp` and `src/unicode.cpp` in https://github.com/ggml-org/llama.cpp. Where builds
disagree, the table follows 9222. To add a name, put it in the row of its pattern: the tests check every row against
`llama-tokenize`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from tokenizers import models

from .engine import Definition, Engine, Step, isolated_regex, steps
from .patterns import (
    CONTRACTION,
    DEEPSEEK_AS_PUBLISHED,
    GPT2,
    LEAD,
    PATTERNS,
    SPACES,
    SYMBOLS,
    Pattern,
    by_case,
    by_letters,
)

_SPACE_TO_MARKER = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_BYTES_NOT_IN_UTF8 = {0xC0, 0xC1, *range(0xF5, 0x100)}


@dataclass(frozen=True)
class LlamaCppVerdict:
    pre: str | None
    """The `tokenizer.ggml.pre` under which the ids are the same, or None if there is none."""
    sentence: str
    """The verdict in plain words, with the reason for a no."""


@dataclass(frozen=True)
class PreTokenizer:
    """One of the ways in which llama.cpp prepares and splits text for a BPE."""

    names: str
    """Its values of `tokenizer.ggml.pre`, between spaces. The first is the one to recommend."""
    pattern: Pattern
    spelling: Literal["bytes", "metaspace", "plain"] = "bytes"
    """Tokens are spelt in bytes as GPT-2's are, in characters with `▁` for a space, or in characters as they are."""
    whole_line_breaks: bool = False
    """A run of line breaks that is in the vocabulary is one token, whatever the merges would make of it."""
    normalizers: tuple[dict[str, Any], ...] = ()
    approximated: bool = False
    """The pattern is the model's own, and llama.cpp runs a simpler one, which has changed between its builds."""
    note: str | None = None
    """What a reader of the ids must know."""

    @property
    def name(self) -> str:
        return self.names.split()[0]


def _splits(*regexes: str, ignore_merges: bool = False, adds_bos: bool = False) -> Pattern:
    return Pattern(regexes, ignore_merges, adds_bos)


_DIGIT = r"\p{N}"
_THREE_DIGITS = r"\p{N}{1,3}"
_DIGITS_FROM_THE_RIGHT = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"
# As llama.cpp cuts them for afmoe and tiny_aya: the first group stays with the text before it.
_UP_TO_DIGIT_GROUPS = rf"\P{{N}}*+{_DIGITS_FROM_THE_RIGHT}|\P{{N}}+"
_LINES = r"[^\n]+|\n+"
_BLOOM = " ?[^(\\s|.,!?…。，、।۔،)]+"
_ASCII_PUNCTUATION = r"!-/:-@\[-`{-~"
_SPACES_TO_ONE_BREAK = r"\s*[\r\n]|\s+(?!\S)|\s+"
_SPACES_BY_POWERS_OF_TWO = (
    r"\s*[\r\n]+|\s{512}(?!\S)|\s{256}(?!\S)|\s{128}(?!\S)|\s{64}(?!\S)|\s{32}(?!\S)|\s{16}(?!\S)"
    r"|\s{8}(?!\S)|\s{4}(?!\S)|\s{1,2}(?!\S)|\s"
)
_, _HAN_AND_KANA, _DEEPSEEK_WORDS = PATTERNS["deepseek-v3"].regexes
# llama.cpp never finds a space such as U+202F in a range of characters.
_DEEPSEEK_ASIAN = "[\u0800-\u9fa5\uac00-\ud7ff&&\\S]+"

# The letters that have a case, in the version of Unicode that DeepSeek LLM was made with.
_CASED_LETTERS = (
    "A-Za-z\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af\u0370-\u0373"
    "\u0376\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f"
    "\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77"
    "\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d"
    "\u1f80-\u1fb4\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ff4"
    "\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128\u212a-\u212d\u212f-\u2134\u2139"
    "\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d"
    "\ua680-\ua69b\ua722-\ua76f\ua771-\ua787\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a"
    "\uff41-\uff5a\U00010400-\U0001044f\U000104b0-\U000104d3\U000104d8-\U000104fb\U00010c80-\U00010cb2"
    "\U00010cc0-\U00010cf2\U000118a0-\U000118df\U0001e900-\U0001e943"
)
_DEEPSEEK_LLM = _splits(
    r"[\r\n]",
    rf"\s?[{_CASED_LETTERS}]+",
    "\\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3001\u3002]+",
    r"\s+\z",
    _DEEPSEEK_ASIAN,
    r"\p{N}+",
)
_CHAMELEON = _splits(
    "<sentinel:[0-9]+>",
    "IMGIMG[A-I]{1,4}Z",
    r"[\t\n]| {4}| {2}",
    _DIGIT,
    rf"[\p{{P}}{_ASCII_PUNCTUATION}]",
    GPT2,
    adds_bos=True,
)
_AFMOE_ASIAN = (
    "[\u4e00-\u9fff\u3400-\u4dbf\u8c48-\ufaff\u3040-\u30ff\uff65-\uff9f\u2f00-\u2fdf\u0e40-\u0eff\u1780-\u17ff"
    "\u1000-\u109f\uaa60-\uaa7f\ua9e0-\ua9ff\uac00-\ud7af\u1100-\u11ff]+"
)
_YOUTU_ASIAN = (
    "[\uac00-\ud7a3\u3131-\u318e]+|[！…“”‘’—：；，\u3001-\u303f\ufe30-\ufe4f]+|[\u3105-\u312f]+|" + _HAN_AND_KANA
)
# These models split where a capital follows a small letter. llama.cpp does not.
_CASELESS_WORD = rf"{LEAD}[\p{{L}}\p{{M}}]+{CONTRACTION}?"
_CASELESS_NOTE = "These are llama.cpp's ids. It simplifies this model's split, so tokenizer.json may give others."
_PIXTRAL_NOTE = "Split as llama.cpp does up to build 9222. Newer builds split it as tekken: add #tekken for their ids."
_DEFAULT_NOTE = "The file asks for llama.cpp's default split, which may only approximate the model's own."
_HAN = "\u4e00-\u9fff\u3400-\u4dbf\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ebef\U0002f800-\U0002fa1f"
_KIMI = rf"[{_HAN}]+|{LEAD}[\p{{L}}&&[^{_HAN}]]+{CONTRACTION}?|{_THREE_DIGITS}|{SYMBOLS}[\r\n]*|{SPACES}"
_RAON_WORD = rf"(?:(?!{_HAN_AND_KANA.removesuffix('+')})\p{{L}}\p{{M}}*)+"
_RAON = rf" ?{_HAN_AND_KANA}| ?{_RAON_WORD}(?: {_RAON_WORD})*|{_DIGITS_FROM_THE_RIGHT}|{SYMBOLS}[\r\n/]*|{SPACES}"
_EXAONE_MOE = by_letters(
    _DIGIT,
    word=r"(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+",
    symbols=rf"{SYMBOLS}[\r\n/]?",
    spaces=_SPACES_TO_ONE_BREAK,
)
_SPARK_WORDS = _DEEPSEEK_WORDS.replace(r"[\r\n]*|\s*[\r\n]+", r"|[\r\n]")
_NO_JOINER_AFTER_BRACKET = {"type": "Replace", "pattern": {"Regex": "(?<=[\\[<])\u200c"}, "content": ""}
# A `▁` starts each line that is not empty, unless it has one.
_MARK_LINE_STARTS = (
    {"type": "Prepend", "prepend": "▁"},
    {"type": "Replace", "pattern": {"Regex": r"\A▁(?=[▁\n])"}, "content": ""},
    {"type": "Replace", "pattern": {"Regex": r"\n(?=[^▁\n])"}, "content": "\n▁"},
)
_SQUEEZE_AND_LOWERCASE = ({"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}, {"type": "Lowercase"})

PRE_TOKENIZERS = (
    PreTokenizer(
        "gpt-2 phi-2 mpt olmo jais roberta-bpe modern-bert jina-es jina-de jina-v1-en jina-v2-es jina-v2-de "
        "jina-v2-code gigachat a.x-4.0 mellum exaone4 trillion granite-docling",
        PATTERNS["gpt2"],
    ),
    PreTokenizer("llama-bpe llama3 llama-v3 falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano", PATTERNS["llama3"]),
    PreTokenizer("pixtral", PATTERNS["llama3"], note=_PIXTRAL_NOTE),
    PreTokenizer("dbrx smaug-bpe chatglm-bpe glm4", PATTERNS["cl100k"]),
    PreTokenizer("glm5", replace(PATTERNS["cl100k"], ignore_merges=True)),
    PreTokenizer(
        "qwen2 deepseek-r1-qwen stablelm2 hunyuan megrez kormo f2llmv2 domyn-edge solar-open grok-2 "
        "bailingmoe bailingmoe2 llada-moe",
        PATTERNS["qwen2"],
    ),
    PreTokenizer("qwen35", PATTERNS["qwen35"]),
    PreTokenizer("smollm starcoder refact command-r codeshell exaone minerva-7b mellum2", PATTERNS["smollm"]),
    PreTokenizer("falcon", PATTERNS["falcon"]),
    PreTokenizer("default", _splits(r"[\p{P}$+<=>^~|]+", GPT2, r"\p{N}+", "[0-9]{3}"), note=_DEFAULT_NOTE),
    PreTokenizer("deepseek-llm", _DEEPSEEK_LLM),
    PreTokenizer("deepseek-coder", _splits(r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_ASIAN, _DIGIT)),
    PreTokenizer("deepseek-v3 hunyuan-dense joyai-llm hy_v4", PATTERNS["deepseek-v3"]),
    PreTokenizer("spark2_5", _splits(_THREE_DIGITS, _HAN_AND_KANA, _SPARK_WORDS, _DIGIT)),
    PreTokenizer("afmoe", _splits(_UP_TO_DIGIT_GROUPS, _AFMOE_ASIAN, _DEEPSEEK_WORDS)),
    PreTokenizer("bloom poro-chat gpt3-finnish", _splits(_BLOOM)),
    PreTokenizer("viking", _splits(_BLOOM, _DIGIT)),
    PreTokenizer("chameleon", _CHAMELEON),
    PreTokenizer("jais-2", _splits(by_letters(_THREE_DIGITS, spaces=_SPACES_BY_POWERS_OF_TWO))),
    PreTokenizer("seed-coder", _splits(by_letters(_DIGIT, symbols=SYMBOLS))),
    PreTokenizer("exaone-moe", _splits(_EXAONE_MOE)),
    PreTokenizer("ufakzeka", _splits(by_letters(_DIGIT).removeprefix(f"{CONTRACTION}|"))),
    PreTokenizer("laguna", _splits(_LINES, by_letters(_DIGIT))),
    PreTokenizer("minicpm5", _splits(_THREE_DIGITS, by_letters(r"\p{N}+"), ignore_merges=True)),
    PreTokenizer("k2-horizon", _splits(by_letters(_THREE_DIGITS, word=r"[\p{L}\p{M}\x{200C}\x{200D}]+"))),
    PreTokenizer("raon", _splits(_RAON), normalizers=({"type": "NFC"},)),
    PreTokenizer("superbpe", _splits(r"\p{N}+", "[0-9]{3}(?=(?:[0-9]{3})*(?![0-9]))[^0-9]*")),
    PreTokenizer("zonos3", _splits(r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)")),
    PreTokenizer("kimi-k2", _splits(_KIMI), note=_CASELESS_NOTE),
    PreTokenizer(
        "youtu",
        _splits(_YOUTU_ASIAN, rf"{_CASELESS_WORD}|{_DIGIT}|{SYMBOLS}[\r\n/]*|{SPACES}", ignore_merges=True),
        note=_CASELESS_NOTE,
    ),
    PreTokenizer(
        "tiny_aya cohere2moe",
        _splits(_UP_TO_DIGIT_GROUPS, rf"{_CASELESS_WORD}|{_THREE_DIGITS}|{SYMBOLS}[\r\n/]*|{SPACES}"),
        note=_CASELESS_NOTE,
    ),
    PreTokenizer(
        "flint",
        _splits(_THREE_DIGITS, _HAN_AND_KANA, rf"{_CASELESS_WORD}| ?[\p{{P}}\p{{S}}]+[\r\n]*|{SPACES}"),
        note=_CASELESS_NOTE,
    ),
    PreTokenizer("gpt-4o llama4 kanana2 talkie minimax-m2", PATTERNS["o200k"], approximated=True),
    PreTokenizer("granite-embed-multi-97m inkling2", replace(PATTERNS["o200k"], ignore_merges=True), approximated=True),
    PreTokenizer("tekken", PATTERNS["tekken"], approximated=True),
    PreTokenizer(
        "tekken-num3",
        replace(PATTERNS["tekken"], regexes=(by_case("", _DIGITS_FROM_THE_RIGHT),)),
        approximated=True,
    ),
    PreTokenizer("nemotron-3.5-embed", PATTERNS["tekken"], normalizers=(_NO_JOINER_AFTER_BRACKET,), approximated=True),
    PreTokenizer(
        "gemma4 granite-embed-multi-311m",
        _splits(_LINES, adds_bos=True),
        spelling="metaspace",
        whole_line_breaks=True,
    ),
    PreTokenizer("sarvam-moe domyn-small", _splits(_LINES), spelling="metaspace"),
    PreTokenizer(
        "mmbert",
        _splits(_LINES, "▁[^▁]*"),
        spelling="metaspace",
        whole_line_breaks=True,
        normalizers=_MARK_LINE_STARTS,
    ),
    PreTokenizer(
        "soprano",
        _splits(_DIGIT, r"\s+|[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+"),
        spelling="plain",
        normalizers=_SQUEEZE_AND_LOWERCASE,
    ),
)
PRE_BY_NAME = {name: pre for pre in PRE_TOKENIZERS for name in pre.names.split()}


def llama_cpp_pre(definition: Definition) -> LlamaCppVerdict:
    """Whether the tokenizer keeps its ids in llama.cpp. BOS and EOS are left out: a GGUF has switches for them."""
    engine = Engine(definition, "The tokenizer")
    obstacle = _model_obstacle(engine) or _preparation_obstacle(engine) or _vocabulary_obstacle(engine)
    if obstacle:
        return _differs(obstacle)
    candidates = _with_the_same_split(engine)
    if not candidates:
        return _differs("llama.cpp has no name for the pattern that splits its text into words")
    if candidates[0].approximated:
        return _differs(
            f"the nearest pre-tokenizer there, “{candidates[0].name}”, only approximates its split pattern "
            "for capitals outside ASCII and for combining marks"
        )
    for pre in candidates:
        if _treats_whole_words_alike(engine, pre):
            sentence = (
                "llama.cpp's converter refuses a vocabulary that it has not seen, so it refuses this one. If you have "
                f"its function get_vocab_base_pre return “{pre.name}”, the GGUF gives the same ids in llama.cpp."
            )
            return LlamaCppVerdict(pre.name, sentence)
    return _differs(
        "with this split pattern, llama.cpp decides otherwise whether a word that is in the vocabulary "
        "skips the merges (ignore_merges)"
    )


def _differs(reason: str) -> LlamaCppVerdict:
    return LlamaCppVerdict(None, f"Its ids can differ in llama.cpp: {reason}.")


def _model_obstacle(engine: Engine) -> str | None:
    if engine.model_type != "BPE":
        return (
            f"it is a {engine.model_type}, and llama.cpp follows a tokenizer's own way of splitting text only for BPE"
        )
    if engine.spelling.prefix or engine.spelling.suffix:
        return "its tokens are marked for their place in a word, and llama.cpp's BPE has no such marks"
    return None


def _preparation_obstacle(engine: Engine) -> str | None:
    normalisers = steps(engine.stages["normalizer"])
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if not engine.spelling.byte_level and _SPACE_TO_MARKER not in normalisers:
        return "it is not byte-level, and llama.cpp has no pre-tokenizer that marks spaces and splits text as it does"
    if any(map(_adds_prefix_space, normalisers + pre_tokenizers)):
        return "it puts a space before the text, and llama.cpp does not"
    changes = [step["type"] for step in normalisers if engine.spelling.byte_level or step != _SPACE_TO_MARKER]
    if changes:
        return f"it normalises text ({', '.join(changes)}), and llama.cpp does not"
    return None


def _adds_prefix_space(step: Step) -> bool:
    if step["type"] == "Metaspace":
        return bool(step["prepend_scheme"] != "never")
    return step["type"] == "Prepend" or bool(step.get("add_prefix_space"))


def _vocabulary_obstacle(engine: Engine) -> str | None:
    has_bytes = engine.spelling.byte_level or engine.spelling.byte_fallback
    if not has_bytes or set(engine.missing_bytes()) - _BYTES_NOT_IN_UTF8:
        return "it has no token for some bytes, and llama.cpp treats the text around those in another way"
    for token in engine.added.values():
        if token.lstrip or token.rstrip or token.single_word:
            return f"its token {token.content} depends on the text beside it, which a GGUF does not record"
    for first, second in overlapping(token.content for token in engine.added.values()):
        return f"its added tokens “{first}” and “{second}” can overlap, and llama.cpp takes the longer, not the first"
    return None


def overlapping(tokens: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of tokens, where the end of the first starts the second, and the second is no shorter in bytes."""
    by_size = sorted(tokens, key=lambda token: len(token.encode()), reverse=True)
    by_start = defaultdict(list)
    for token in by_size:
        for cut in range(1, len(token)):
            by_start[token[:cut]].append(token)
    for first in by_size:
        for cut in range(1, len(first)):
            for second in by_start.get(first[cut:], [])[:2]:  # The longest may be `first` itself.
                if second != first and len(second.encode()) >= len(first.encode()):
                    yield first, second


def _with_the_same_split(engine: Engine) -> list[PreTokenizer]:
    regexes = _split_regexes(engine)
    spelling = "bytes" if engine.spelling.byte_level else "metaspace"
    return [
        pre
        for pre in PRE_TOKENIZERS
        if pre.pattern.regexes == regexes and pre.spelling == spelling and not pre.normalizers
    ]


def _split_regexes(engine: Engine) -> tuple[str | None, ...]:
    """The pattern of each pre-tokenizer step. None stands for a step that is no plain split."""
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    regexes = [isolated_regex(step) for step in pre_tokenizers]
    if pre_tokenizers and pre_tokenizers[-1]["type"] == "ByteLevel":
        regexes.pop()
        if pre_tokenizers[-1]["use_regex"]:
            regexes.append(GPT2)
    if tuple(regexes) == DEEPSEEK_AS_PUBLISHED:
        return PATTERNS["deepseek-v3"].regexes
    return tuple(regexes)


def _treats_whole_words_alike(engine: Engine, pre: PreTokenizer) -> bool:
    """Whether `ignore_merges` agrees, or makes no difference because the merges arrive at the same tokens."""
    model: models.BPE = engine.backend.model
    skips_merges = model.ignore_merges
    if skips_merges == pre.pattern.ignore_merges and not pre.whole_line_breaks:
        return True
    tokens = engine.backend.get_vocab(with_added_tokens=False)
    in_question = [token for token, id_ in tokens.items() if id_ not in engine.added]
    if skips_merges == pre.pattern.ignore_merges:
        in_question = [token for token in in_question if not token.strip("\n")]
    model.ignore_merges = False  # The engine is this module's own, not the shared one.
    arrives = all(len(model.tokenize(token)) == 1 for token in in_question)
    model.ignore_merges = skips_merges
    return arrives
