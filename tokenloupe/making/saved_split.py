"""`--save-split`: the three parts of a run's text, as plain files for training and testing a model elsewhere.

    train/gaz_Latn.txt    held-out/gaz_Latn.txt    test/news/gaz_Latn.txt

They are the user's corpus itself, so they are never written where a tokenizer is, which may be published whole.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from ..corpora.domains import HELD_OUT
from ..corpora.reading import Text
from ..errors import OptionError
from ..output.files import check_folder_is_writable, staging
from ..tokenizer.export import digest_of
from .partition import Partition, documents
from .request import Request

_TRAIN = "train"
_TEST = "test"
_PARTS = (_TRAIN, HELD_OUT, _TEST)


def check_split_folder(request: Request, folder: Path) -> None:
    place = folder.resolve()
    out = request.out.resolve()
    for above in (place, *place.parents):
        if above == out or (above / "tokenizer.json").is_file():
            raise OptionError(
                f"The split is your text itself, so it cannot go into {folder}: {above.name or above} holds "
                "tokenizers, and may be published. Choose a folder outside it."
            )
    for path in (out, *request.text_paths):
        if any(path.is_relative_to(place / part) for part in _PARTS):
            raise OptionError(f"A split in {folder} would replace {path.name}. Choose another folder.")
        if path != out and place.is_relative_to(path):
            raise OptionError(f"A split in {folder} would be read as part of {path.name} next time. Choose another.")
    check_folder_is_writable(folder)


def write_split(parts: Partition, folder: Path) -> list[str]:
    """Each document ends in a line end. A copy is kept of any other text that it replaces. It gives notes."""
    with staging(folder) as stage:
        for part, text, written in _pieces(parts):
            first = next(written, None)
            if first is None:
                continue
            path = stage.folder / part / (re.sub(r"[^\w-]+", "-", text.language.code) + ".txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(_ended(first))
                file.writelines(map(_ended, written))
        names = [part for part in _PARTS if (stage.folder / part).is_dir()]
        unchanged = [part for part in names if _digests(stage.folder / part) == _digests(folder / part)]
        copy_note = stage.commit(disposable=unchanged, outdated=_PARTS)
    return [f"Wrote the split to {folder}: {', '.join(names)}.", *filter(None, [copy_note])]


def _digests(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): digest_of(path) for path in folder.rglob("*") if path.is_file()}


def _pieces(parts: Partition) -> Iterator[tuple[Path, Text, Iterator[str]]]:
    for number, text in enumerate(parts.texts):
        yield Path(_TRAIN), text, parts.documents_of(text, parts.training[number])
        if not parts.tests:  # With a test that has no name, the mask has only what that test holds too.
            yield Path(HELD_OUT), text, parts.documents_of(text, parts.held_out[number])
    for name, texts in {"": parts.tests, **parts.domains}.items():
        for text in texts:
            yield Path(_TEST, name), text, documents(text, parts.document_kind)


def _ended(document: str) -> str:
    return document if document.endswith("\n") else f"{document}\n"
