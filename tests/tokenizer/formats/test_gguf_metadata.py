import struct
import tracemalloc

import pytest

from tokenloupe import TokenloupeError
from tokenloupe.errors import LimitError
from tokenloupe.tokenizer.loading import from_path

from ..gguf_files import small_gguf

BYTE, INT32, STRING, ARRAY = 0, 5, 8, 9
HEADER = b"GGUF" + struct.pack("<IQ", 3, 0)  # Version 3, with no tensors.
ONE_KEY = HEADER + struct.pack("<QQ", 1, 1) + b"k"
# Each is followed by a length or a count.
STARTS = {
    "entries": HEADER,
    "a string": ONE_KEY + struct.pack("<I", STRING),
    "strings": ONE_KEY + struct.pack("<II", ARRAY, STRING),
    "numbers": ONE_KEY + struct.pack("<II", ARRAY, INT32),
}


@pytest.mark.parametrize("claimed", [2**62, 10**9])
@pytest.mark.parametrize("counted", STARTS)
def test_a_length_is_checked_before_anything_is_allocated(write, counted, claimed):
    path = write("x.gguf", STARTS[counted] + struct.pack("<Q", claimed) + b"\0" * 99)
    tracemalloc.start()
    with pytest.raises(TokenloupeError, match="cut off or damaged"):
        from_path(path, "x")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_metadata_past_the_limit_is_refused(tmp_path):
    path = small_gguf(tmp_path, chat_template="x" * 1_100_000)
    with pytest.raises(LimitError, match="limit is 1 MB"):
        from_path(path, "x", max_mb=1)


def test_millions_of_values_are_refused_before_they_are_read(cli, write):
    path = write("many.gguf", ONE_KEY + struct.pack("<IIQ", ARRAY, BYTE, 5_000_000) + bytes(5_000_000))
    assert "values; the limit is 4,000,000" in cli.error("inspect", path)
