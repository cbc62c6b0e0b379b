"""A recipe: every choice that goes into training.

Each field of `Recipe` carries an `Option`, which says what it is called and how it is typed. The page's form, `--set`,
its help and their errors all follow from that, so a new option is one new field. docs/training.md explains each.

A message names an option in backticks, as `holdout` or `holdout=0`. `in_form_words` puts the form's label there.
"""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from ..config import Strict, read_yaml, validate
from ..errors import OptionError
from ..tokenizer.catalog import FOLDER

Role = Literal["bos", "eos", "unk", "pad", "mask"]
Steering = Literal["guide", "gold", "corrections"]
STEERING: dict[Steering, str] = {
    "guide": "a guide (a parallel text)",
    "gold": "gold (words cut into morphemes)",
    "corrections": "corrections",
}
"""The inputs beside the corpus that change what is learned, and that a recipe does not hold."""
MODEL_SPLITS = ("llama3", "qwen2", "o200k")

# The groups in which the form and the help list the options.
NAMING = "Name"
METHOD = "Method"
PIECES = "Letters and splitting"
SPECIALS = "Special tokens"
CORPUS = "What is learned from"
REPORT = "For the report"

# What each method did in version 1, where the default has changed since.
_VERSION_1_METHODS: dict[str, dict[str, object]] = {
    "fair": {"steering": "declaration"},
    "phrases": {"guard_phrases": False},
    "morphemes": {"hold_back_gold": True},
}
_WHERE = "The recipe"
_LONGEST_DIGRAPH = 6
_LEAST_SHARE = 0.0001
_SMALLEST_VOCABULARY = 257  # Every byte, and one more token.
_NAMED_SHARE = re.compile(r"([^=:,;\s][^=:,;]{0,200})[=:] *([\d.]+ ?%?)")
_GROUPED_DIGITS = re.compile(r"(?<![\d.])\d{1,3}(?P<mark>[,. \u00a0\u202f])\d{3}(?:(?P=mark)\d{3})*(?!\d)")


@dataclass(frozen=True, eq=False)
class Option:
    group: str
    label: str
    help: str = ""
    example: str = ""
    """Something that could be typed, which a refusal shows."""
    parse: Callable[[str], object] = str
    """Reads typed text. Pydantic converts and checks what this returns, so a plain number needs no parser."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The form's title for each value, if only these are allowed."""


def parse_sizes(text: str, *, are_additions: bool = False) -> list[int]:
    """`8000`, `8,000`, `8 000` and `8k` are one size; `4000,8000`, `500,750` and `400 600 800` are several.

    Tokens are added in far smaller numbers than a vocabulary has, so with `are_additions`, `50,100` is two.
    """
    ungrouped = _GROUPED_DIGITS.sub(partial(_ungrouped, are_additions), text)
    words = re.split(r"[\s,;]+", ungrouped.strip(" ,;\n").lower())
    if not all(re.fullmatch(r"\d{1,9}k?", word) for word in words):
        raise OptionError(f"“{text}” is not a vocabulary size. Write a number such as 8000, or several: 4000, 8000.")
    return [int(word.replace("k", "000")) for word in words]


def _ungrouped(are_additions: bool, digits: re.Match[str]) -> str:
    groups = digits[0].split(digits["mark"])
    as_one = "".join(groups)
    as_several = ", ".join(groups)
    if digits["mark"] not in ", " or set(groups[1:]) == {"000"}:
        return as_one
    numbers = list(map(int, groups))
    if all(number >= _SMALLEST_VOCABULARY for number in numbers):
        return as_several
    look_like_additions = len(numbers) > 2 or min(numbers) >= 100 or all(map(_is_round_addition, numbers))
    if are_additions and look_like_additions and not any(group.startswith("0") for group in groups):
        return as_several
    if len(groups) > 2 or all(map(_is_round_hundreds, groups)):
        raise OptionError(
            f"“{digits[0]}” could be one vocabulary size or several. Write each size without a gap, as in 4000, 8000."
        )
    return as_one


def _is_round_addition(number: int) -> bool:
    """`50,100` and `64,128` are two numbers, while `2,500` and `16,384` are one."""
    return number >= 10 and (number % 5 == 0 or number.bit_count() == 1)


def _is_round_hundreds(group: str) -> bool:
    """`250,500` may well be two sizes, while `151,936` is one."""
    return int(group) >= 100 and int(group) % 50 == 0


def _parse_optional_text(text: str) -> str | None:
    return text if text.strip() else None


def _parse_optional_number(text: str) -> str | None:
    return None if text.strip().lower() in ("", "none", "null") else text


def _parse_list(text: str) -> object:
    """Entries are separated by commas, or by spaces if there is no comma. A JSON list can hold either."""
    if text.lstrip().startswith('["'):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    entries = text.split("," if "," in text else None)
    return [entry.strip() for entry in entries if entry.strip()]


def _parse_digraphs(text: str) -> object:
    """Braces are dropped, since CLDR writes a digraph as `{ch}`."""
    if text.lstrip().startswith('["'):
        return _parse_list(text)
    return re.findall(r"[^\s,;{}]+", text)


def _parse_roles(text: str) -> object:
    if not re.match(r"\s*(\w+=|$)", text):
        return _parse_mapping(text)
    pairs = (pair.partition("=") for pair in re.split(r"[\s,]+(?=\w+=)", text.strip()) if pair)
    return {role: token for role, _, token in pairs}


def _parse_shares(text: str) -> object:
    if _NAMED_SHARE.sub("", text).strip(" ,;") or text.lstrip().startswith("{"):
        return _parse_mapping(text)
    return {name.strip(): share.strip() for name, share in _NAMED_SHARE.findall(text)}


def _parse_mapping(text: str) -> object:
    """Pairs may also be typed as in a recipe's file, where quotes let a name hold any character."""
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        return yaml.safe_load(text)
    return text


class Recipe(Strict):
    version: Literal[2] = 2
    name: Annotated[str, Option(NAMING, "Name")] = "custom"
    summary: Annotated[str, Option(NAMING, "Description")] = ""
    made_with: tuple[Steering, ...] = ()
    """Training fills it in, so that a stored recipe can tell when it is run without one of these."""

    vocab_sizes: Annotated[
        tuple[int, ...],
        Field(min_length=1, max_length=12),
        Option(METHOD, "Vocabulary size", "Or several to compare, such as 4000, 8000.", "4000,8000", parse_sizes),
    ] = (8000,)
    method: Annotated[str, Option(METHOD, "Method", "One of bpe, fair, morphemes, phrases and unigram.")] = "bpe"
    steering: Annotated[
        Literal["lengths", "declaration"],
        Option(
            METHOD,
            "Fair training steers by",
            "If there is no long parallel text.",
            choices={"lengths": "Held-out text and usual lengths", "declaration": "The Declaration (less fair)"},
        ),
    ] = "lengths"
    guard_phrases: Annotated[bool, Option(METHOD, "Keep addresses and repeated lines out of phrases")] = True
    hold_back_gold: Annotated[bool, Option(METHOD, "Do not learn from held-out cut words")] = False

    style: Annotated[
        Literal["byte_level", "metaspace"],
        Option(
            PIECES,
            "Smallest pieces",
            choices={"byte_level": "Bytes (loses nothing)", "metaspace": "Characters (Metaspace)"},
        ),
    ] = "byte_level"
    split: Annotated[
        Literal["words", "letters", "gpt2", "punctuation", "llama3", "qwen2", "o200k"],
        Option(
            PIECES,
            "Words are split",
            choices={
                "words": "Whole words, any script",
                "letters": "Words, with dividers such as ་ apart",
                "gpt2": "As GPT-2",
                "punctuation": "At punctuation, not hyphens",
                "llama3": "As Llama 3",
                "qwen2": "As Qwen 2",
                "o200k": "As GPT-4o (o200k)",
            },
        ),
    ] = "words"
    single_digits: Annotated[bool, Option(PIECES, "Each digit is a token")] = False
    unicode_form: Annotated[
        Literal["none", "NFC", "NFD", "NFKC"],
        Option(PIECES, "Unicode normalisation", choices={form: form for form in ("none", "NFC", "NFD", "NFKC")}),
    ] = "none"
    lowercase: Annotated[bool, Option(PIECES, "Lowercase")] = False
    lowercase_rules: Annotated[
        Literal["auto", "unicode", "turkic", "mixed"],
        Option(
            PIECES,
            "Rules for lowercase",
            choices={
                "auto": "By the corpus's languages",
                "unicode": "Unicode's (I → i)",
                "turkic": "Turkish (I → ı, İ → i)",
                "mixed": "Mixed (I → i, İ → i)",
            },
        ),
    ] = "auto"
    """Training replaces `auto` with the rules that suit the corpus, so a written recipe says which were used."""
    prefix_space: Annotated[bool, Option(PIECES, "Treat the first word like the rest")] = False
    byte_fallback: Annotated[bool, Option(PIECES, "Spell unseen characters as bytes")] = False
    min_frequency: Annotated[
        int, Field(ge=0, le=10**9), Option(METHOD, "Minimum frequency", "Rarer pairs are not learned.", "2")
    ] = 1
    alphabet: Annotated[
        str | None,
        Option(PIECES, "Guaranteed alphabet", "A language. For Metaspace only.", "Kabyle", _parse_optional_text),
    ] = None
    extra_letters: Annotated[str, Option(PIECES, "Extra letters", "Single characters, guaranteed too.")] = ""
    digraphs: Annotated[
        tuple[str, ...],
        Field(max_length=100),
        Option(PIECES, "Digraphs", "Never cut, such as ch dh ny.", "ch dh ny", _parse_digraphs),
    ] = ()

    special_tokens: Annotated[
        tuple[str, ...], Option(SPECIALS, "Special tokens", "With spaces or commas between.", "<s> </s>", _parse_list)
    ] = ("<|endoftext|>",)
    roles: Annotated[
        dict[Role, str],
        Option(
            SPECIALS,
            "Their roles",
            "Of bos, eos, unk, pad or mask: eos=TOKEN.",
            "eos=<|endoftext|>",
            _parse_roles,
        ),
    ] = Field(default_factory=dict)
    first_special_id: Annotated[
        int | None,
        Field(ge=0, le=2_000_000),
        Option(SPECIALS, "Id of the first", "Empty puts them at 0.", "32000", _parse_optional_number),
    ] = None
    chat_template: Annotated[
        str | None, Option(SPECIALS, "Chat template", "In Jinja. May be empty.", parse=_parse_optional_text)
    ] = None
    max_length: Annotated[
        int | None,
        Field(ge=1),
        Option(SPECIALS, "Model's maximum length", "In tokens. May be empty.", "2048", _parse_optional_number),
    ] = None

    train_on_translations: Annotated[bool, Option(CORPUS, "Learn from a fieldwork file's translations too")] = False
    documents: Annotated[
        Literal["line", "paragraph", "file"],
        Option(
            CORPUS,
            "A document is",
            "In a table, it is a cell.",
            choices={"line": "Each line", "paragraph": "Between empty lines", "file": "Each file"},
        ),
    ] = "line"
    min_document_characters: Annotated[
        int, Field(ge=0), Option(CORPUS, "Shortest document", "In characters.", "200")
    ] = 0
    max_short_line_share: Annotated[
        float, Field(ge=0, le=1), Option(CORPUS, "Most short lines", "A share: 1 keeps lists.", "0.5")
    ] = 1.0
    short_line_characters: Annotated[
        int, Field(ge=1), Option(CORPUS, "A short line is under", "In characters.", "40")
    ] = 40
    balance_languages: Annotated[bool, Option(CORPUS, "Equal documents per language")] = False
    code_apart: Annotated[bool, Option(CORPUS, "Code is no language")] = False
    temperature: Annotated[
        float | None,
        Field(ge=1),
        Option(CORPUS, "Temperature", "Above 1, small languages count for more.", "3", _parse_optional_number),
    ] = None
    shares: Annotated[
        dict[str, float],
        Option(CORPUS, "Shares", "Of a file or language, as in code=5%.", "code=5% maths=2.5%", _parse_shares),
    ] = Field(default_factory=dict)
    holdout: Annotated[
        float, Field(ge=0, le=0.5), Option(CORPUS, "Held-out share", "For scoring. 0 trains on everything.", "0.1")
    ] = 0.1
    seed: Annotated[int, Field(ge=0, lt=2**63), Option(CORPUS, "Seed", "Chooses the held-out part.", "1")] = 0

    probe_words: Annotated[
        tuple[str, ...], Option(REPORT, "Probe words", "Shown cut at each size.", "tlelli tamurt", _parse_list)
    ] = ()
    embedding_width: Annotated[int, Field(ge=1), Option(REPORT, "Model width", "If no Hub model is named.", "768")] = (
        256
    )
    other_parameters: Annotated[
        int, Field(ge=0), Option(REPORT, "Other parameters", "If no Hub model is named.", "85000000")
    ] = 4_016_896
    embedding_model: Annotated[
        str | None, Option(REPORT, "Hub model", "For the embedding share, as owner/name.", parse=_parse_optional_text)
    ] = None

    @property
    def weighs_texts(self) -> bool:
        return bool(self.temperature or self.shares)

    @property
    def tells_code_apart(self) -> bool:
        """`balance_languages` alone does not, since recipes were stored with it that must keep their merges."""
        return self.code_apart or self.weighs_texts or self.method == "fair"

    def with_options(self, options: Mapping[str, Any]) -> "Recipe":
        """A copy with these changes. A special token that is replaced loses its role."""
        values = self.model_dump() | dict(options)
        if "special_tokens" in options and "roles" not in options:
            tokens = _parsed("special_tokens", options["special_tokens"])
            values["roles"] = {role: token for role, token in self.roles.items() if token in tokens}
        return validate(Recipe, values, _WHERE)

    def with_settings(self, settings: Iterable[str]) -> "Recipe":
        """A copy with the changes of `--set KEY=VALUE`. Lists of tokens or words add up; no other key may differ."""
        options: dict[str, Any] = {}
        for name, text in map(_split_setting, settings):
            if OPTIONS[name].parse is _parse_list:
                options[name] = [*options.get(name, []), *_parsed(name, text)]
            elif options.setdefault(name, text) != text:
                raise OptionError(f"{name} is given twice, as {options[name]} and as {text}. Give it once.")
        return self._with_typed(options, lambda name, example: f"--set {shlex.quote(f'{name}={example}')}")

    def with_form(self, values: Mapping[str, object]) -> "Recipe":
        """A copy with what was typed or ticked in a form. It undoes `as_form`."""
        return self._with_typed(values, lambda _, example: example)

    def _with_typed(self, options: Mapping[str, object], spell: Callable[[str, str], str]) -> "Recipe":
        """A refusal of one option ends in its example, which `spell` writes as the user would have to type it."""
        try:
            return self.with_options(options)
        except OptionError as error:
            named = re.match(rf"{_WHERE}: `(\w+)", str(error))
            if named and named[1] in OPTIONS and (example := OPTIONS[named[1]].example):
                raise OptionError(f"{error} For example: {spell(named[1], example)}") from None
            raise

    def as_form(self) -> dict[str, str | bool]:
        """Each option as a tick, or as the text that would be typed for it."""
        return {name: _as_typed(getattr(self, name)) for name in OPTIONS}

    def to_yaml(self) -> str:
        values = self.model_dump(mode="json", exclude=None if self.made_with else {"made_with"})
        return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=110)

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, values: object) -> object:
        """A version 1 recipe becomes the version 2 recipe that learns the same merges."""
        if not isinstance(values, dict) or values.get("version") != 1:
            return values
        former_defaults: dict[str, object] = {"train_on_translations": True, "lowercase_rules": "unicode"}
        former_defaults |= _VERSION_1_METHODS.get(str(values.get("method")), {})
        migrated = former_defaults | values | {"version": 2}
        if values.get("split", "words") == "words":
            migrated["split"] = "letters"
        return migrated

    @field_validator("*", mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        """Text is read in one way, whether it comes from a form, a command line, a file or a program."""
        if info.field_name == "vocab_sizes" and isinstance(value, int):
            value = str(value)
        parsed = _parsed(str(info.field_name), value)
        if info.field_name == "shares" and isinstance(parsed, dict):
            return {name: _as_fraction(share) for name, share in parsed.items()}
        return parsed

    @field_validator("digraphs")
    @classmethod
    def _check_digraphs(cls, digraphs: tuple[str, ...]) -> tuple[str, ...]:
        for digraph in digraphs:
            if len(digraph) > _LONGEST_DIGRAPH or not re.fullmatch(r"\S+", digraph):
                raise ValueError(f"“{digraph}” is no digraph. Put a space between one and the next")
        return digraphs

    @field_validator("shares")
    @classmethod
    def _check_shares(cls, shares: dict[str, float]) -> dict[str, float]:
        if not all(share >= _LEAST_SHARE for share in shares.values()) or round(sum(shares.values()), 6) > 1:
            raise ValueError("`shares` must each be 0.01% or more, and add up to 100% at most")
        return shares

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        specials = self.special_tokens
        if len(set(specials)) < len(specials) or any(len(token.strip()) < 2 for token in specials):
            raise ValueError("`special_tokens` must differ from each other, and have two characters or more")
        for token in self.roles.values():
            if token not in specials:
                raise ValueError(f"{token} is in `roles`, but is not among the special tokens")
        if self.style == "metaspace" and "unk" not in self.roles and not self.byte_fallback:
            raise ValueError("`style=metaspace` needs `byte_fallback=true` or an unk in `roles`, or it would drop text")
        if self.balance_languages and (self.temperature or self.method == "fair"):
            raise ValueError(
                "`balance_languages` discards text, while fair training and `temperature` weigh it all. "
                "Try again with `balance_languages=false`"
            )
        return self


OPTIONS = {
    name: option
    for name, declared in Recipe.model_fields.items()
    for option in declared.metadata
    if isinstance(option, Option)
}


class _RecipeFile(Strict):
    """A file's options before they are checked. One that names no version is of the first."""

    model_config = ConfigDict(extra="allow")
    version: Literal[1, 2] = 1


def load_recipe(name: str) -> Recipe:
    """A bundled recipe by name, or a YAML file by path."""
    if name in recipe_names():
        return read_recipe(FOLDER / "recipes" / f"{name}.yaml")
    if not Path(name).is_file():
        bundled = ", ".join(recipe_names())
        raise OptionError(f"There is no recipe “{name}”. Give a YAML file, or one of: {bundled}.")
    return read_recipe(Path(name))


def read_recipe(path: Path) -> Recipe:
    return validate(Recipe, read_yaml(_RecipeFile, path).model_dump(), path.name)


def recipe_names() -> list[str]:
    """The bundled recipes: the default first, then by alphabet."""
    names = [path.stem for path in (FOLDER / "recipes").glob("*.yaml")]
    return sorted(names, key=lambda name: (name != "default", name))


def settings_help() -> str:
    """A line for each key of `--set`, with something to type and its meaning."""
    lines = []
    for name, option in OPTIONS.items():
        is_tick = Recipe.model_fields[name].annotation is bool
        value = "true|false" if is_tick else "|".join(option.choices) or option.example or "TEXT"
        lines.append(f"  {f'{name}={value}':34}  {option.label}. {option.help}".rstrip())
    return "\n".join(lines)


def in_form_words(message: str) -> str:
    """For a form: `holdout` becomes “Held-out share”, and `lowercase=true` becomes “Lowercase” ticked."""

    def reword(mention: re.Match[str]) -> str:
        option = OPTIONS.get(mention["name"])
        value = mention["value"]
        if option is None:
            return mention[0]
        if value is None:
            return f"“{option.label}”"
        if value in ("true", "false"):
            return f"“{option.label}” {'ticked' if value == 'true' else 'unticked'}"
        return f"“{option.label}” set to “{option.choices.get(value, value)}”"

    # Pydantic names an entry of a list or of pairs after a dot, as in `roles.end`.
    return re.sub(r"`(?P<name>\w+)(?:=(?P<value>[^`]*)|\.[^`]*)?`", reword, message.removeprefix(f"{_WHERE}: "))


def _split_setting(setting: str) -> tuple[str, str]:
    key, equals, text = setting.partition("=")
    name = key.strip().replace("-", "_")
    if not equals:
        raise OptionError(f"--set takes KEY=VALUE, as in --set lowercase=true, and not “{setting}”.")
    if name not in OPTIONS:
        similar = difflib.get_close_matches(name, OPTIONS, n=1)
        advice = f"Did you mean `{similar[0]}`?" if similar else "--help lists them."
        raise OptionError(f"`{name}` is no option. {advice}")
    return name, text


def _parsed(name: str, value: object) -> Any:
    return OPTIONS[name].parse(value) if name in OPTIONS and isinstance(value, str) else value


def _as_fraction(share: object) -> object:
    if isinstance(share, str) and share.endswith("%"):
        with suppress(ValueError):
            return float(share.removesuffix("%")) / 100
    return share


def _as_typed(value: object) -> str | bool:
    """A list or pairs are shown as JSON if an entry holds a character that would be read back as a separator."""
    if isinstance(value, bool):
        return value
    if not isinstance(value, tuple | dict):
        return "" if value is None else str(value)
    entries = [*value, *value.values()] if isinstance(value, dict) else value
    if any(re.search(r'[\s,;:={}"]', str(entry)) for entry in entries):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        return " ".join(f"{name}={entry}" for name, entry in value.items())
    # Spaces would make the sizes 1 and 500 read as 1,500.
    return (", " if all(isinstance(entry, int) for entry in value) else " ").join(map(str, value))
