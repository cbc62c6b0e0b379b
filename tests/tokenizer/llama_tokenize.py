"""llama.cpp's own tokenizer, as an oracle. conda-forge has it, in `llama.cpp`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from ..support import lacking

SEPARATOR = "<|next|>"
"""Give the GGUF this special token, so that one run can cut many texts apart from each other."""


class UnknownToThisBuild(Exception):
    pass


def llama_program(name):
    """`llama-tokenize`, or another of llama.cpp's programs beside it."""
    program = os.environ.get("TOKENLOUPE_LLAMA_TOKENIZE") or shutil.which("llama-tokenize")
    if not program:
        lacking("needs llama.cpp's llama-tokenize, on the PATH or named by TOKENLOUPE_LLAMA_TOKENIZE")
    return Path(program).with_name(name)


def llama_ids(gguf, text):
    command = [llama_program("llama-tokenize"), "-m", gguf, "--stdin", "--ids", "--no-bos", "--no-escape"]
    result = subprocess.run(command, input=text.encode(), capture_output=True)
    if b"unknown pre-tokenizer type" in result.stderr:
        raise UnknownToThisBuild
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-2000:]
    return json.loads(result.stdout)


def differing_texts(gguf, tokenizer, texts):
    """Those to which llama.cpp, reading `gguf`, gives other ids than `tokenizer` does."""
    (separator_id,) = tokenizer.encode(SEPARATOR)
    theirs = [[]]
    for id_ in llama_ids(gguf, SEPARATOR.join(texts)):
        if id_ == separator_id:
            theirs.append([])
        else:
            theirs[-1].append(id_)
    return [text for text, ids in zip(texts, theirs, strict=True) if tokenizer.encode(text) != ids]
