"""The files of a job, as a small picklable value, so that a worker does the reading."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .files import gather
from .load import locate
from .reader import Text, read_texts, with_languages

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Inputs:
    files: Sequence[Path]
    test_files: Sequence[Path] = ()
    languages: Sequence[str] = ()
    column: str | None = None
    max_mb: int | None = None
    """For all the files together."""
    fallback_language: str | None = None
    """For the texts whose names say none."""

    def read(self) -> tuple[list[Text], list[Text], list[str]]:
        """The texts, the test texts, and notes on what was assumed."""
        if self.max_mb is not None:
            gather([*self.files, *self.test_files], self.max_mb)
        texts, notes = read_texts(self.files, column=self.column)
        tests, test_notes = read_texts(self.test_files, column=self.column) if self.test_files else ([], [])
        texts = _named_if_unknown(with_languages(texts, self.languages), self.fallback_language)
        tests = _named_if_unknown(tests, self.languages[0] if len(self.languages) == 1 else None)
        return texts, tests, notes + test_notes


def _named_if_unknown(texts: list[Text], language: str | None) -> list[Text]:
    return [
        with_languages([text], [language])[0] if language and text.language.code == text.language.name else text
        for text in texts
    ]


def inputs_from(
    files: PathLike | Sequence[PathLike], test: Sequence[PathLike], languages: Sequence[str], column: str | None
) -> Inputs:
    files = [files] if isinstance(files, str | os.PathLike) else files
    return Inputs([locate(each) for each in files], [locate(each) for each in test], languages, column)
