"""Split's work on the server for texts that are hard to count, in CPU time and in HTML."""

import random
import statistics
import time
from collections.abc import Iterator

from tests.support import flores, large_baseline, lines, real
from tokenloupe import Tokenizer, load_tokenizer
from tokenloupe.splitting.segments import split_window
from tokenloupe.splitting.views import splits_html

from .figures import Figure
from .texts import prose

_PAGE = range(1_000)
_KEYS = 30
_BESIDE_A_KEY = "A key in spaced text under gpt2"


def hard_texts() -> Iterator[Figure]:
    gpt2 = real("gpt2")
    yield from _combining_marks(gpt2)

    spaced = prose(100_000)
    usual = _key(gpt2, spaced)
    chinese = "".join(lines(flores("zho_Hans", "dev")) + lines(flores("zho_Hans")))
    cases = [
        ("Kabyle without spaces, gpt2", gpt2, prose(130_000).replace(" ", "")),
        ("Chinese, gpt2", gpt2, (2 * chinese).replace(" ", "")),
        ("Kabyle, gemma", load_tokenizer(large_baseline("gemma3")), spaced),
    ]
    for name, tokenizer, text in cases:
        ours = _key(tokenizer, text[:100_000])
        yield Figure(f"CPU for a key in 100,000 characters: {name}", _BESIDE_A_KEY, ours, usual, "ms", at_most=2)


def _combining_marks(tokenizer: Tokenizer) -> Iterator[Figure]:
    """The marks are drawn by chance, so that no chunk is counted once for many."""
    marks = random.Random(0).choices([chr(point) for point in range(0x300, 0x370)], k=199_999)
    _page(tokenizer, "A first text, which imports and loads what is needed. " * 50)
    prose_time, prose_size = _page(tokenizer, prose(200_000))
    marks_time, marks_size = _page(tokenizer, "a" + "".join(marks))
    work = f"200,000 combining marks in Split, {tokenizer.label}"
    yield Figure(f"{work}: CPU", "As much prose", marks_time, prose_time, "ms", at_most=3)
    yield Figure(f"{work}: HTML", "As much prose", marks_size, prose_size, "kB", at_most=3)


def _key(tokenizer: Tokenizer, text: str) -> float:
    """The median for keys that go in near the start, which moves all the rest."""
    _page(tokenizer, text)
    milliseconds = []
    for _ in range(_KEYS):
        text = f"{text[:40]}k{text[40:]}"
        spent, _ = _page(tokenizer, text)
        milliseconds.append(spent)
    return statistics.median(milliseconds)


def _page(tokenizer: Tokenizer, text: str) -> tuple[float, float]:
    """The milliseconds of CPU time for the first page, and its kB of HTML."""
    start = time.process_time()
    split = split_window(tokenizer, text, _PAGE, bos_eos=False, specials_as_text=False)
    html = splits_html([(tokenizer, "#000", split)])
    return 1000 * (time.process_time() - start), len(html.encode()) / 1000
