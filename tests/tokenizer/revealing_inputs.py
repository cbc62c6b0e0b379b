"""Tokenizers and texts made so that a wrong shortcut changes an id."""

import itertools
import random
import sys
import unicodedata
from functools import cache

import tokenizers
from tokenizers import Regex, decoders, models, pre_tokenizers

from tokenloupe.tokenizer.engine import BYTE_CHARACTERS, Definition
from tokenloupe.tokenizer.handle import from_definition


def from_json(tokenizer_json):
    return from_definition("made", Definition(tokenizer_json), "a test")


@cache
def _revealing_model():
    """An ASCII byte merges with any other, with those outside ASCII first, so nearly every wrong cut changes an id."""
    ascii_tokens = set(BYTE_CHARACTERS[:128])
    mixed_pairs = []
    ascii_pairs = []
    for pair in itertools.product(BYTE_CHARACTERS, repeat=2):
        if ascii_tokens.issuperset(pair):
            ascii_pairs.append(pair)
        elif not ascii_tokens.isdisjoint(pair):
            mixed_pairs.append(pair)
    merges = mixed_pairs + ascii_pairs
    tokens = [*BYTE_CHARACTERS, *map("".join, merges)]
    return models.BPE({token: id_ for id_, token in enumerate(tokens)}, merges)


def revealing(regexes, normaliser=None, added=("<|endoftext|>",)):
    backend = tokenizers.Tokenizer(_revealing_model())
    splits = [pre_tokenizers.Split(Regex(regex), "isolated") for regex in regexes]
    backend.pre_tokenizer = pre_tokenizers.Sequence([*splits, pre_tokenizers.ByteLevel(False, use_regex=False)])
    backend.normalizer = normaliser
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(list(added))
    return from_json(backend.to_str())


@cache
def unicode_sample():
    """Both characters at each change of category, every mark, space and control, and some unassigned ones."""
    categories = [unicodedata.category(chr(point)) for point in range(sys.maxunicode)]
    chance = random.Random(0)
    points = set()
    for point, category in enumerate(categories):
        if point and category != categories[point - 1]:
            points.update((point - 1, point))
        if category[0] in "MZ" or category in ("Cc", "Cf"):
            points.add(point)
        if category == "Cn" and point < 0x20000 and chance.random() < 0.05:
            points.add(point)
    characters = [chr(point) for point in sorted(points) if categories[point] != "Cs"]
    neighbours = ["a", "A", "1", "!", " ", "'", "\u0323"]
    return [character.join(neighbours) for character in characters]
