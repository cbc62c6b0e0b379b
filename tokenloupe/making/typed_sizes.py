"""Numbers of tokens as people type them, where a comma or a space may group digits or separate numbers."""

import re
from functools import partial

from ..errors import OptionError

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
