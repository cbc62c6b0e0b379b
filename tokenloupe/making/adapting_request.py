"""What is asked of adapting."""

from ..errors import OptionError
from .recipe import parse_sizes
from .request import Request

DEFAULT_METHOD = "continued"


AdaptingRequest = Request


def parse_counts(text: str) -> list[int]:
    try:
        return parse_sizes(text, are_additions=True)
    except OptionError:
        raise OptionError(f"“{text}” is not a number of tokens to add. Write 2000, or several: 500, 2000.") from None


def parse_final_size(text: str) -> int:
    refusal = OptionError(f"“{text}” is not a final size. Write one number, such as 32000.")
    try:
        size, *others = parse_sizes(text)
    except OptionError:
        raise refusal from None
    if others:
        raise refusal
    return size
