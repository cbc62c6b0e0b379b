"""Tokenizers from the real Hub. One that is not served skips its test, by name; one that is gone fails it."""

from functools import cache

import pytest

from tokenloupe.hub.repository import Access, GatedError, UnreachableError
from tokenloupe.tokenizer.catalog import Catalog
from tokenloupe.tokenizer.handle import opened
from tokenloupe.tokenizer.loading import from_hub

CATALOG = Catalog()


@cache
def _tokenizer_or_reason(spec):
    try:
        tokenizer = from_hub(spec, Access())
    except (GatedError, UnreachableError) as error:
        return str(error)
    if tokenizer.origin.note:  # An earlier download says nothing of the Hub today.
        return tokenizer.origin.note
    return opened(tokenizer)


def served(*specs):
    """The first of `specs` that is."""
    reasons = []
    for spec in specs:
        result = _tokenizer_or_reason(spec)
        if not isinstance(result, str):
            return result
        reasons.append(f"{spec} is not served: {result}")
    return pytest.skip(" ".join(reasons))


def repositories_of(entry):
    return [spec for spec in (entry.hub, entry.mirror) if spec]


def served_entry(name):
    return served(*repositories_of(CATALOG[name]))
