"""The first documents of a data set on the Hub, read by range from its Parquet files.

The Hub converts every public data set to Parquet, on the branch `refs/convert/parquet`, as
`CONFIG/SPLIT/0000.parquet`. Of one over 5 GB it converts only the start, into `partial-SPLIT`.
See https://huggingface.co/docs/dataset-viewer/parquet.
"""

import difflib
import hashlib
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import huggingface_hub as hub
from huggingface_hub import errors

from ..errors import CorpusError, LimitError, OptionError
from ..hub.address import Address, endpoint, parse_address
from ..hub.disk_cache import own_cache
from ..hub.rate_limit import retrying
from ..hub.repository import TIMEOUT_SECONDS, Access, HubRepository, explaining_failures
from ..limits import MB
from ..output.blocks import counted
from ..output.files import check_file_is_writable, whole_file
from .formats.records import NOTE_KEY, open_table, text_batches

DEFAULT_DOCUMENTS = 10_000
_BRANCH = "refs/convert/parquet"
# A split of more than 10,000 files is spread over `train-part0`, `train-part1`…
_SHARD = re.compile(r"[^/]+/(?:partial-)?(?P<split>[^/]+?)(?:-part\d+)?/[^/]+\.parquet")
_MOST_NAMES_SHOWN = 12


def fetch_data_set(
    name: str,
    access: Access,
    *,
    config: str | None = None,
    split: str | None = None,
    documents: int | None = None,
) -> Path:
    """A local Parquet file with the first `documents` rows (10,000 if None) of a data set's text columns.

    `name` is `owner/name` or the data set's URL. `config` may be left out if there is only one, or one that is
    called or marked `default`; `split` if there is only one, or a `train`. Otherwise the error lists them.
    Only the bytes of those rows and columns are downloaded, and `access.max_mb` bounds both them and their text.

    The file is cached by the data set's commit. It is called `name.config.split.parquet`, so a config such as
    `gaz_Latn` names its language, and reading it gives a note that says which rows of the data set it holds.
    """
    if documents is None:
        documents = DEFAULT_DOCUMENTS
    if documents < 1:
        raise OptionError("Ask for one document or more.")
    address = _converted(name, access)
    configs = _configs(address, access)
    marked = _marked_config(address, access) if not config and len(configs) > 1 else None
    config = _choose(config, configs, marked or "default", address.repo, "config")
    shards = _shards_by_split(address, access, config)
    split = _choose(split, shards, "train", f"The config {config} of {address.repo}", "split")

    request = f"{address} {config} {split} {documents}"
    # The cache is pruned by folders named as the Hub's client names them, with `--`.
    folder = (access.anonymous_cache or own_cache()) / f"documents--{hashlib.sha256(request.encode()).hexdigest()}"
    short_name = address.repo.rpartition("/")[2]
    path = folder / re.sub(r"[^\w.-]", "_", f"{short_name}.{config}.{split}.parquet")
    if not path.exists():
        check_file_is_writable(path)
        batches = _first_rows(HubRepository(address, access), shards[split], documents)
        _write(batches, path, documents, f"{address.repo} (config {config}, split {split})")
    return path


def _converted(name: str, access: Access) -> Address:
    """The data set at the latest commit of its Parquet branch."""
    address = replace(parse_address(name.strip().removeprefix("datasets/")), dataset=True)
    if address.path or address.revision:
        raise OptionError(f"With a config, a split or a number of documents, name only the data set: {address.repo}.")
    with explaining_failures(address):
        try:
            info = _info(address, access, _BRANCH, "sha")
        except errors.RevisionNotFoundError:
            raise CorpusError(
                f"The Hub has no Parquet version of {address.repo}. "
                f"Name one of its files, as in {address.repo}:data/train.jsonl."
            ) from None
    return replace(address, revision=info.sha)


def _info(
    address: Address, access: Access, revision: str | None, part: Literal["sha", "cardData"]
) -> "hub.DatasetInfo":
    api = hub.HfApi(endpoint=endpoint(), token=access.token)
    return retrying(lambda: api.dataset_info(address.repo, revision=revision, timeout=TIMEOUT_SECONDS, expand=[part]))


def _marked_config(address: Address, access: Access) -> str | None:
    """The config that has `default: true` in the card, which is on the main branch."""
    with explaining_failures(address):
        card = _info(address, access, None, "cardData").card_data
    configs = card.get("configs") if card else None
    for config in configs if isinstance(configs, list) else []:
        if isinstance(config, dict) and config.get("default") is True:
            return str(config.get("config_name"))
    return None


def _entries(address: Address, access: Access, folder: str | None) -> list[hub.RepoFile | hub.RepoFolder]:
    """Those at the top, or all below `folder`."""
    api = hub.HfApi(endpoint=endpoint(), token=access.token)
    with explaining_failures(address):
        tree = api.list_repo_tree(
            address.repo, folder, recursive=bool(folder), revision=address.revision, repo_type="dataset"
        )
        return list(tree)


def _configs(address: Address, access: Access) -> list[str]:
    return [entry.path for entry in _entries(address, access, None) if isinstance(entry, hub.RepoFolder)]


def _shards_by_split(address: Address, access: Access, config: str) -> dict[str, list[hub.RepoFile]]:
    shards: dict[str, list[hub.RepoFile]] = {}
    for entry in sorted(_entries(address, access, config), key=lambda entry: entry.path):
        shard = _SHARD.fullmatch(entry.path)
        if shard and isinstance(entry, hub.RepoFile):
            shards.setdefault(shard["split"], []).append(entry)
    return shards


def _choose(asked: str | None, offered: Collection[str], usual: str, owner: str, what: str) -> str:
    if not offered:
        raise CorpusError(f"{owner} has no Parquet files on the Hub. Name one of the data set's own files.")
    if not asked and len(offered) == 1:
        return min(offered)
    if (asked or usual) in offered:
        return asked or usual
    close = difflib.get_close_matches(asked or "", offered, n=_MOST_NAMES_SHOWN, cutoff=0)
    names = ", ".join(close if asked else sorted(offered)[:_MOST_NAMES_SHOWN])
    if len(offered) > _MOST_NAMES_SHOWN:
        names += f" and {len(offered) - _MOST_NAMES_SHOWN:,} more"
    problem = f"has no {what} “{asked[:100]}”" if asked else f"has several {what}s"
    raise CorpusError(f"{owner} {problem}. Choose one of: {names}.")


def _first_rows(repository: HubRepository, shards: Sequence[hub.RepoFile], documents: int) -> Iterator[Any]:
    """Yields the first `documents` rows of the shards, as `pyarrow.RecordBatch`es."""
    downloaded = _Allowance(repository.access.max_mb)
    unpacked = _Allowance(repository.access.max_mb)
    rows_left = documents
    for shard in shards:
        with open_table(_RemoteFile(repository, shard, downloaded), shard.path) as table:
            for batch in text_batches(table):
                wanted = batch.slice(0, rows_left)
                unpacked.spend(wanted.nbytes)
                yield wanted
                rows_left -= wanted.num_rows
                if not rows_left:
                    return


def _write(batches: Iterator[Any], path: Path, documents: int, source: str) -> None:
    from pyarrow import parquet

    first = next(batches, None)
    if first is None or not first.num_columns:
        raise CorpusError(f"{source} has no text.")
    rows = 0
    with whole_file(path) as unfinished, parquet.ParquetWriter(unfinished, first.schema) as writer:
        for batch in chain([first], batches):
            if not batch.schema.equals(first.schema):
                raise CorpusError(f"The files of {source} differ in their columns. Name one of them.")
            writer.write_batch(batch)
            rows += batch.num_rows
        count = counted(rows, "document")
        note = f"These are the first {count} of {source}."
        if rows < documents:
            note = f"These are the {count} that the Hub has in Parquet for {source}."
        writer.add_key_value_metadata({NOTE_KEY: note})


class _Allowance:
    def __init__(self, max_mb: int | None) -> None:
        self._max_mb = max_mb
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._max_mb is not None and self._spent > self._max_mb * MB:
            raise LimitError(f"Those documents pass the limit of {self._max_mb:,} MB. Ask for fewer.")


class _RemoteFile(io.RawIOBase):
    """A file on the Hub, of which each read is one request."""

    def __init__(self, repository: HubRepository, file: hub.RepoFile, allowance: _Allowance) -> None:
        self._address = repository.address
        self._read_range = repository.ranges(file.path)
        self._size = file.size
        self._allowance = allowance
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        count = self._size - self._position
        if size >= 0:
            count = min(count, size)
        if count <= 0:
            return b""
        self._allowance.spend(count)
        with explaining_failures(self._address):
            data = self._read_range(self._position, count)
        self._position += len(data)
        return data
