"""Find a tokenizer's files in a folder, whether on disk or on the Hub."""

import hashlib
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..errors import TokenizerError
from ..limits import check_size
from ..tokenizer.tokenizer import Definition
from .formats.json_files import COMPANIONS, read_tokenizer_json


class Folder(Protocol):
    def fetch(self, name: str) -> Path | None: ...
    def names(self) -> list[str]: ...


@dataclass(frozen=True)
class LocalFolder:
    root: Path
    max_mb: int | None = None

    def fetch(self, name: str) -> Path | None:
        path = self.root / name
        if not path.is_file():
            return None
        check_size(name, path.stat().st_size, self.max_mb)
        return path

    def names(self) -> list[str]:
        return sorted(path.name for path in self.root.iterdir() if path.is_file())


@dataclass(frozen=True)
class TokenizerFiles:
    name: str
    """The main file's path inside its folder."""
    main: Path
    companions: Mapping[str, Path]

    def read(self) -> Definition:
        try:
            return read_tokenizer_json(self.main, self.companions)
        except OSError as error:
            raise TokenizerError(f"{self.name} cannot be read: {error.strerror}.") from None

    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.main.read_bytes())
        return digest.hexdigest()


def find_files(folder: Folder, path: str | None, where: str) -> TokenizerFiles:
    """`path` is a file or a subfolder. Without one, the folder must hold one tokenizer."""
    wanted = [path, f"{path}/tokenizer.json"] if path else ["tokenizer.json"]
    for name in wanted:
        if main := folder.fetch(name):
            return _with_companions(folder, name, main)
    if path:
        raise TokenizerError(f"{where} has no file {path}.")
    choices = [name for name in folder.names() if _may_be_tokenizer(name)]
    if not choices:
        raise TokenizerError(f"{where} holds no tokenizer file.")
    if len(choices) > 1:
        raise TokenizerError(f"{where} holds several tokenizers. Name one of: {', '.join(choices[:12])}.")
    return find_files(folder, choices[0], where)


def _may_be_tokenizer(name: str) -> bool:
    return name.endswith(".json") and not name.endswith(
        ("config.json", "stats.json", "map.json", "index.json")
    )


def _with_companions(folder: Folder, name: str, main: Path) -> TokenizerFiles:
    found = {each: folder.fetch(posixpath.join(posixpath.dirname(name), each)) for each in COMPANIONS}
    return TokenizerFiles(name, main, {each: path for each, path in found.items() if path})
