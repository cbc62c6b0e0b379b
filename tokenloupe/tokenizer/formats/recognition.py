"""The table of tokenizer formats.

To add one, write a module that defines a `TokenizerFormat`, and give it a row here and in docs/tokenizers.md.
"""

from collections.abc import Mapping
from pathlib import Path

from ...errors import TokenizerError
from ..engine import Definition
from .files import TokenizerFile, read_config, read_head, unversioned
from .gguf import GGUF
from .hugging_face import TOKENIZER_JSON, VOCAB_AND_MERGES, WORDPIECE, refuse_character_vocabulary
from .sentencepiece import SENTENCEPIECE
from .tiktoken import RANK_FILE, TEKKEN

# The first row that recognises a file reads it. Content counts before names, which mislead: Llama 3's `.model` is
# a rank file. WordPiece takes any text that is not JSON, so a new binary or text format goes above it.
FORMATS = (
    GGUF,
    RANK_FILE,
    SENTENCEPIECE,
    WORDPIECE,
    TOKENIZER_JSON,
    TEKKEN,
    VOCAB_AND_MERGES,
)


def has_tokenizer_name(name: str) -> bool:
    """Whether a file's name suggests that it is the tokenizer of its folder."""
    return any(unversioned(name).endswith(file_format.name_endings) for file_format in FORMATS)


def read_definition(path: Path, companions: Mapping[str, Path], choice: str | None) -> Definition:
    """`choice` is the user's answer where the format does not record how text is split."""
    head = read_head(path)
    if not head.strip():
        raise TokenizerError(f"{path.name} is empty.")
    if head.startswith(b"version https://git-lfs"):
        raise TokenizerError(f"{path.name} is only a Git LFS pointer. Download the file itself.")
    file = TokenizerFile(path, head, companions, read_config(companions), choice)
    for file_format in FORMATS:
        if file_format.recognises(file):
            return file_format.read(file)
    refuse_character_vocabulary(file)
    raise TokenizerError(f"{path.name} is JSON, but not a tokenizer: it has no “model”.")
