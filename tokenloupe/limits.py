"""The limits of the web page. A host sets `TOKENLOUPE_MAX_<FIELD>` to change one."""

import os
from dataclasses import dataclass, fields

from .errors import LimitError, OptionError

MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    text_characters: int = 200_000
    alphabet_characters: int = 5_000
    corpus_mb: int = 100
    tokenizer_mb: int = 64
    vocabulary: int = 262_144
    tokenizers: int = 16
    visitor_mb: int = 500
    workspaces: int = 1_000
    disk_mb: int = 20_000
    cache_mb: int = 2_500
    worker_mb: int = 6_000
    split_seconds: int = 15
    compare_seconds: int = 300
    train_seconds: int = 1_800
    keep_minutes: int = 60
    idle_minutes: int = 10

    @property
    def upload_mb(self) -> int:
        """The largest file of any kind, a project included."""
        return max(self.corpus_mb, self.tokenizer_mb)

    @classmethod
    def from_environment(cls) -> "Limits":
        chosen = {}
        for field in fields(cls):
            variable = f"TOKENLOUPE_MAX_{field.name.upper()}"
            if value := os.environ.get(variable):
                if not value.isdecimal() or int(value) < 1:
                    raise OptionError(f"{variable} must be a whole number above 0, not {value!r}.")
                chosen[field.name] = int(value)
        return cls(**chosen)


def check_count(what: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise LimitError(f"{what} has {count:,} {unit}; the limit is {limit:,}.")


def check_size(what: str, size: int, limit_mb: int | None) -> None:
    if limit_mb is not None and size > limit_mb * MB:
        raise LimitError(f"{what} is too large: {size / MB:,.1f} MB, and the limit is {limit_mb:,} MB.")
