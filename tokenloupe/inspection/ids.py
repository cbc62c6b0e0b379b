"""Ids as people paste them."""

import re

from ..errors import OptionError


def parse_ids(text: str) -> list[int]:
    """`1 2`, `1, 2`, `[1, 2]` and `tensor([[1, 2]])` are the same."""
    words = re.findall(r"[^\s,;\[\]()]+", re.sub(r"^\s*(tensor|array)", "", text))
    if bad := [word for word in words if not re.fullmatch(r"-?[0-9]{1,18}", word)]:
        raise OptionError(f"“{bad[0][:40]}” is not an id. Give whole numbers, with spaces or commas between.")
    return [int(word) for word in words]
