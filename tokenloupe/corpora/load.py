"""From files, a folder or a Hub data set file to a Corpus, aligned where the files allow it."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..errors import CorpusError
from ..sources.address import parse_address
from ..sources.hub import Access, HubRepository
from .corpus import Corpus, Units
from .reader import Text, named_by_stem, read_texts
from .udhr import bundled_corpus


def load_corpus(*sources: str | os.PathLike[str], column: str | None = None) -> Corpus:
    """Read files, folders, zips, or Hub data set files (`owner/name:path`). With none, the bundled text."""
    if not sources:
        return bundled_corpus()
    return corpus_from_files([locate(source) for source in sources], column=column)


def locate(source: str | os.PathLike[str]) -> Path:
    """A local path, or the local copy of a Hub data set file."""
    name = os.fspath(source)
    on_hub = isinstance(source, str) and "/" in name.partition(":")[0] and ":" in name
    if (on_hub or name.startswith(("https://", "http://"))) and not Path(name).exists():
        return fetch_dataset_file(name, Access())
    return Path(name).expanduser()


def fetch_dataset_file(spec: str, access: Access) -> Path:
    address = replace(parse_address(spec.strip().removeprefix("datasets/")), dataset=True)
    if not address.path:
        raise CorpusError(f"Name a file of the data set too, as in {address.repo}:data/train.jsonl.")
    path = HubRepository(address, access).fetch(address.path)
    if path is None:
        raise CorpusError(f"The data set {address.repo} has no file {address.path}.")
    return path


def corpus_from_files(paths: Sequence[Path], *, column: str | None = None, max_mb: int | None = None) -> Corpus:
    texts, notes = read_texts(paths, column=column, max_mb=max_mb)
    name = paths[0].absolute().name if len(paths) == 1 else f"{len(paths)} files"
    if len(texts) == 1 and not texts[0].from_table and paths[0].name.startswith(texts[0].file):
        texts = [named_by_stem(texts[0])]
    texts = _with_distinct_codes(texts)
    readers, why_not = _align(texts)
    notes += filter(None, [why_not])
    return Corpus(name, tuple(text.language for text in texts), readers, why_not is None, tuple(notes))


def _with_distinct_codes(texts: list[Text]) -> list[Text]:
    """Two texts in one language, such as two spellings, are both kept and numbered."""
    seen: Counter[str] = Counter()
    codes = Counter(text.language.code for text in texts)
    names = Counter(text.language.name for text in texts)
    distinct = []
    for text in texts:
        language = text.language
        seen[language.code] += 1
        if names[language.name] > 1:
            detail = text.file if codes[language.code] > 1 else language.code
            language = replace(language, name=f"{language.name} ({detail})")
        if seen[language.code] > 1:
            language = replace(language, code=f"{language.code}_{seen[language.code]}")
        distinct.append(replace(text, language=language))
    return distinct


def _align(texts: list[Text]) -> tuple[dict[str, Units], str | None]:
    """Empty lines are spacing, unless they keep the files level: then they are missing translations."""
    shapes = [_shape(text.units) for text in texts]
    filled, lengths = [count for count, _ in shapes], {length for _, length in shapes}
    one_table = all(text.from_table for text in texts) and len({text.file for text in texts}) == 1
    level_with_gaps = len(lengths) == 1 and (one_table or len(set(filled)) > 1)
    if level_with_gaps or (len(set(filled)) > 1 and len(set(map(_last_filled, texts))) == 1):
        length = max(lengths)
        return {text.language.code: partial(_in_place, text.units, length) for text in texts}, None
    readers: dict[str, Units] = {text.language.code: partial(_without_empty, text.units) for text in texts}
    if len(set(filled)) == 1:
        return readers, None
    short, long = texts[filled.index(min(filled))], texts[filled.index(max(filled))]
    return readers, (
        f"The texts are not aligned line by line: {long.language.code} has {max(filled):,} lines "
        f"and {short.language.code} has {min(filled):,}. A premium needs the same content in each language."
    )


def _shape(units: Units) -> tuple[int, int]:
    """How many units hold text, and how many there are."""
    counts = Counter(bool(unit.strip()) for unit in units())
    return counts[True], counts.total()


def _last_filled(text: Text) -> int:
    return max(at for at, unit in enumerate(text.units()) if unit.strip())


def _without_empty(units: Units) -> Iterator[str]:
    return filter(str.strip, units())


def _in_place(units: Units, length: int) -> list[str]:
    kept = [unit if unit.strip() else "" for unit in units()]
    return kept + [""] * (length - len(kept))
