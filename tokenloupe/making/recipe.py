"""A recipe: every choice that goes into training. docs/training.md explains each option."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import ConfigDict, Field, field_validator, model_validator

from ..config import FOLDER, Strict, read_yaml, validate
from ..errors import OptionError

# MERGED Numbers of tokens as people type them, where a comma or a space may group digits or separate numbers.


_GROUPED_DIGITS = re.compile(r"(?<![\d.])\d{1,3}(?P<mark>[,. \u00a0\u202f])\d{3}(?:(?P=mark)\d{3})*(?!\d)")
_SMALLEST_VOCABULARY = 257  # Every byte, and one more token.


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


# MERGED A recipe: every choice that goes into training. docs/training.md explains each option.


Role = Literal["bos", "eos", "unk", "pad", "mask"]
MODEL_SPLITS = ("llama3", "qwen2", "o200k")

_VERSION_1_METHODS: dict[str, dict[str, object]] = {
    "fair": {"steering": "declaration"},
    "phrases": {"guard_phrases": False},
    "morphemes": {"hold_back_gold": True},
}
_LONGEST_DIGRAPH = 6
_LEAST_SHARE = 0.0001
_NAMED_SHARE = re.compile(r"([^=:,;\s][^=:,;]{0,200})[=:] *([\d.]+ ?%?)")


class Recipe(Strict):
    version: Literal[2] = 2
    name: str = "custom"
    summary: str = ""
    vocab_sizes: tuple[int, ...] = Field(default=(8000,), min_length=1, max_length=12)
    method: str = "bpe"
    """The name of a row of `TRAINING_METHODS`."""
    steering: Literal["lengths", "declaration"] = "lengths"
    """What guides fair training where no long parallel text is given."""
    guard_phrases: bool = True
    """A phrase counts once however often it is repeated, and no token spans an e-mail address or a URL."""
    hold_back_gold: bool = False
    """The morphemes method does not learn from the held-out share of the gold."""

    style: Literal["byte_level", "metaspace"] = "byte_level"
    split: Literal["words", "letters", "gpt2", "punctuation", "llama3", "qwen2", "o200k"] = "words"
    single_digits: bool = False
    unicode_form: Literal["none", "NFC", "NFD", "NFKC"] = "none"
    lowercase: bool = False
    lowercase_rules: Literal["auto", "unicode", "turkic", "mixed"] = "auto"
    """Training replaces `auto` with the rules that suit the corpus, so a written recipe says which were used."""
    prefix_space: bool = False
    byte_fallback: bool = False
    min_frequency: int = Field(default=1, ge=0, le=10**9)
    alphabet: str | None = None
    extra_letters: str = ""
    digraphs: tuple[str, ...] = Field(default=(), max_length=100)

    special_tokens: tuple[str, ...] = ("<|endoftext|>",)
    roles: dict[Role, str] = Field(default_factory=dict)
    first_special_id: int | None = Field(default=None, ge=0, le=2_000_000)
    chat_template: str | None = None
    max_length: int | None = Field(default=None, ge=1)

    train_on_translations: bool = False
    """A fieldwork file's translations are trained on without being chosen."""
    documents: Literal["line", "paragraph", "file"] = "line"
    min_document_characters: int = Field(default=0, ge=0)
    max_short_line_share: float = Field(default=1.0, ge=0, le=1)
    short_line_characters: int = Field(default=40, ge=1)
    balance_languages: bool = False
    code_apart: bool = False
    temperature: float | None = Field(default=None, ge=1)
    shares: dict[str, float] = Field(default_factory=dict)
    holdout: float = Field(default=0.1, ge=0, le=0.5)
    seed: int = Field(default=0, ge=0, lt=2**63)

    probe_words: tuple[str, ...] = ()
    embedding_width: int = Field(default=256, ge=1)
    other_parameters: int = Field(default=4_016_896, ge=0)
    embedding_model: str | None = None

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

    @field_validator("vocab_sizes", mode="before")
    @classmethod
    def _read_sizes(cls, sizes: object) -> object:
        if isinstance(sizes, int | str):
            return parse_sizes(str(sizes))
        return sizes

    @field_validator("digraphs", mode="before")
    @classmethod
    def _read_digraphs(cls, digraphs: object) -> object:
        if isinstance(digraphs, str):
            return re.findall(r"[^\s,;{}]+", digraphs)
        return digraphs

    @field_validator("digraphs")
    @classmethod
    def _check_digraphs(cls, digraphs: tuple[str, ...]) -> tuple[str, ...]:
        for digraph in digraphs:
            if len(digraph) > _LONGEST_DIGRAPH or not re.fullmatch(r"\S+", digraph):
                raise ValueError(f"“{digraph}” is no digraph. Put a space between one and the next, as in ch dh ny")
        return digraphs

    @field_validator("shares", mode="before")
    @classmethod
    def _read_shares(cls, shares: object) -> object:
        if isinstance(shares, str):
            shares = _parse_shares(shares)
        if isinstance(shares, dict):
            return {name: _as_fraction(share) for name, share in shares.items()}
        return shares

    @field_validator("shares")
    @classmethod
    def _check_shares(cls, shares: dict[str, float]) -> dict[str, float]:
        if not all(share >= _LEAST_SHARE for share in shares.values()) or round(sum(shares.values()), 6) > 1:
            raise ValueError("`shares` must each be 0.01% or more, and add up to 100% at most, as in code=5%")
        return shares

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        specials = self.special_tokens
        if len(set(specials)) < len(specials) or any(len(token.strip()) < 2 for token in specials):
            raise ValueError("`special_tokens` must differ from each other, and have two characters or more")
        for token in self.roles.values():
            if token not in specials:
                raise ValueError(f"{token} is in `roles`, but is not among the special tokens")
        if self.style == "metaspace" and "unk" not in self.roles and not self.byte_fallback:
            raise ValueError("a metaspace tokenizer needs `byte_fallback` or an unk in `roles`, or it would drop text")
        if self.balance_languages and (self.temperature or self.method == "fair"):
            raise ValueError(
                "`balance_languages` discards text, while fair training and `temperature` weigh it all. Switch it off"
            )
        return self

    @property
    def weighs_texts(self) -> bool:
        return bool(self.temperature or self.shares)

    @property
    def tells_code_apart(self) -> bool:
        """`balance_languages` alone does not, since recipes were stored with it that must keep their merges."""
        return self.code_apart or self.weighs_texts or self.method == "fair"

    def with_options(self, options: Mapping[str, Any]) -> "Recipe":
        values = self.model_dump() | dict(options)
        if "special_tokens" in options and "roles" not in options:
            values["roles"] = self._roles_among(options["special_tokens"])
        return validate(Recipe, values, "The recipe")

    def _roles_among(self, tokens: Container[str]) -> dict[Role, str]:
        return {role: token for role, token in self.roles.items() if token in tokens}

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, allow_unicode=True, width=110)


class _RecipeFile(Strict):
    """A file's options before they are checked. One that names no version is of the first."""

    model_config = ConfigDict(extra="allow")
    version: Literal[1, 2] = 1


def read_recipe(path: Path) -> Recipe:
    return validate(Recipe, read_yaml(_RecipeFile, path).model_dump(), path.name)


def recipe_names() -> list[str]:
    """The default first, then by alphabet."""
    names = [path.stem for path in (FOLDER / "recipes").glob("*.yaml")]
    return sorted(names, key=lambda name: (name != "default", name))


def load_recipe(name: str) -> Recipe:
    """A bundled recipe by name, or a YAML file by path."""
    if name in recipe_names():
        return read_recipe(FOLDER / "recipes" / f"{name}.yaml")
    if not Path(name).is_file():
        bundled = ", ".join(recipe_names())
        raise OptionError(f"There is no recipe “{name}”. Give a YAML file, or one of: {bundled}.")
    return read_recipe(Path(name))


def _parse_shares(text: str) -> dict[str, str]:
    if _NAMED_SHARE.sub("", text).strip(" ,;"):
        raise ValueError("`shares` are written as in code=5% maths=2.5%")
    return {name.strip(): share.strip() for name, share in _NAMED_SHARE.findall(text)}


def _as_fraction(share: object) -> object:
    if isinstance(share, str) and share.endswith("%"):
        with suppress(ValueError):
            return float(share.removesuffix("%")) / 100
    return share
