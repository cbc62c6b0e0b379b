"""The Hub's rate limit: a short wait is sat out, and a longer one is named.

Requests are counted in fixed windows of five minutes, and the `RateLimit` header of a 429 says when this one ends.
See https://huggingface.co/docs/hub/rate-limits.
"""

import time
from collections.abc import Callable
from typing import TypeVar

import httpx2
from huggingface_hub import errors
from huggingface_hub.utils import parse_ratelimit_headers

_LONGEST_WAIT_SECONDS = 10

Answer = TypeVar("Answer")


def retrying(request: Callable[[], Answer]) -> Answer:
    """Ask again, once, if the window is about to end. The client's own retries would block for all five minutes."""
    try:
        return request()
    except errors.HfHubHTTPError as error:
        seconds = _seconds_left(error.response)
        if seconds is None or seconds > _LONGEST_WAIT_SECONDS:
            raise
    time.sleep(seconds + 0.5)  # The header's seconds are rounded.
    return request()


def when_to_retry(response: httpx2.Response) -> str:
    seconds = _seconds_left(response)
    if seconds is None:
        return "Try again in five minutes."
    return f"Try again in {max(seconds, 2)} seconds."


def _seconds_left(response: httpx2.Response) -> int | None:
    """None where requests remain, since another limit was then reached, such as that on new repositories."""
    limit = parse_ratelimit_headers(response.headers)
    if response.status_code != 429 or limit is None or limit.remaining:
        return None
    return limit.reset_in_seconds
