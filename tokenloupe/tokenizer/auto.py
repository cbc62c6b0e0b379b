"""What `transformers.AutoTokenizer` makes of a folder. It rebuilds pipelines, so it can differ from the file."""

import os
from collections.abc import Sequence
from pathlib import Path

from .engine import encodable, failing_as


def auto_tokenizer_ids(folder: Path, texts: Sequence[str]) -> list[list[int]]:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # Else it warns that torch is absent.
    from transformers import AutoTokenizer

    with failing_as("AutoTokenizer cannot load it"):
        auto = AutoTokenizer.from_pretrained(
            folder.absolute(), local_files_only=True, trust_remote_code=False
        )
        return list(auto([encodable(text) for text in texts], add_special_tokens=False)["input_ids"])
