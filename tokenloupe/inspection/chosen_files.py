"""Sort files that were chosen together into the tokenizers that they hold."""

from collections.abc import Sequence
from pathlib import Path

from ..tokenizer.formats.companions import COMPANIONS
from ..tokenizer.formats.tokenizer_formats import has_tokenizer_name
from ..tokenizer.formats.vocab_and_merges import MERGES, VOCAB
from ..tokenizer.zipping import BUNDLED, ZIP_NAME

_USUAL = "tokenizer.json"
# A model's folder often has these beside its tokenizer.json, as other forms of the same tokenizer.
_OTHER_FORMS = (ZIP_NAME, VOCAB, "vocab.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model")


def sort_files(files: Sequence[Path]) -> tuple[list[list[Path]], list[Path]]:
    """Each tokenizer's files, with its main file first, and then the files that belong to none."""
    has_usual = any(file.name == _USUAL for file in files)
    mains = _main_files(files, has_usual)
    if not mains:
        return [list(files)], []  # Reading them says what is missing.

    tokenizers = []
    used = set()
    for main in mains:
        wanted: set[str] = set()
        if main.name == _USUAL:
            wanted.update({*COMPANIONS, *BUNDLED} - {_USUAL})
        elif not has_usual and not _is_zip(main):
            wanted.update(COMPANIONS)
        if main.name.endswith(VOCAB):
            wanted.add(main.name.removesuffix(VOCAB) + MERGES)
        own_files = [main] + [file for file in files if file.name in wanted]
        tokenizers.append(own_files)
        used.update(own_files)
    return tokenizers, [file for file in files if file not in used]


def _is_zip(file: Path) -> bool:
    return file.suffix.lower() == ".zip"


def _main_files(files: Sequence[Path], has_usual: bool) -> list[Path]:
    """Those that are named as some format's are, or else all that are no companion."""
    mains = [file for file in files if has_tokenizer_name(file.name) or _is_zip(file)]
    if has_usual:
        return [file for file in mains if file.name not in _OTHER_FORMS]
    if mains:
        return mains
    return [file for file in files if file.name not in COMPANIONS and not file.name.endswith(MERGES)]
