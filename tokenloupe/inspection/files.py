"""A tokenizer as files: which of several chosen files belong together, and its conversion to a Hugging Face folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..output.blocks import Block, Finding
from ..tokenizer.export import RESULT_FILES, ZIP_NAME, write_folder
from ..tokenizer.formats.files import COMPANIONS
from ..tokenizer.formats.hugging_face import MERGES, VOCAB
from ..tokenizer.formats.recognition import has_tokenizer_name
from ..tokenizer.handle import Tokenizer, keep_earlier_record

_USUAL = "tokenizer.json"
# A model's folder often has these beside its tokenizer.json, as other forms of the same tokenizer.
_OTHER_FORMS = (ZIP_NAME, VOCAB, "vocab.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model")


@dataclass(frozen=True)
class Conversion:
    tokenizer: Tokenizer
    folder: Path
    note: str | None
    """Where the files that it replaced were copied to, if there were any."""


def convert(tokenizer: Tokenizer, folder: Path) -> Conversion:
    note = write_folder(tokenizer.read(), folder)
    keep_earlier_record(tokenizer)
    return Conversion(tokenizer, folder, note)


def conversion_blocks(conversion: Conversion) -> list[Block]:
    tokenizer = conversion.tokenizer
    return [Finding(f"Wrote {conversion.folder}: {tokenizer.vocab_size:,} tokens, from {tokenizer.origin.place}.")]


def conversion_json(conversion: Conversion) -> dict[str, object]:
    tokenizer = conversion.tokenizer
    return {"tokenizer": tokenizer.name, "folder": str(conversion.folder), "vocab_size": tokenizer.vocab_size}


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
            wanted.update({*COMPANIONS, *RESULT_FILES} - {_USUAL})
        elif not has_usual and not _is_zip(main):
            wanted.update(COMPANIONS)
        if main.name.endswith(VOCAB):
            wanted.add(main.name.removesuffix(VOCAB) + MERGES)
        own_files = [main] + [file for file in files if file.name in wanted]
        tokenizers.append(own_files)
        used.update(own_files)
    return tokenizers, [file for file in files if file not in used]


def _main_files(files: Sequence[Path], has_usual: bool) -> list[Path]:
    """The files that have the name of some format's main file, or else all that are not companions of one."""
    mains = [file for file in files if has_tokenizer_name(file.name) or _is_zip(file)]
    if has_usual:
        return [file for file in mains if file.name not in _OTHER_FORMS]
    if mains:
        return mains
    return [file for file in files if file.name not in COMPANIONS and not file.name.endswith(MERGES)]


"""What is inside a tokenizer, as tables and HTML."""


def _is_zip(file: Path) -> bool:
    return file.suffix.lower() == ".zip"
