"""Files from a repository on the Hugging Face Hub. Only data is ever fetched, never code.

A repository is pinned to one commit, so that all its files belong together. If the Hub is out of reach, the copy from
an earlier download is used. `Access` keeps a visitor of the page away from the host's login and cache.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import httpx2
import huggingface_hub as hub
from huggingface_hub import errors

# The package does not export this name, and has no other that applies its rules on when a login is sent.
# tests/hub/test_repository.py fails if it moves.
from huggingface_hub.utils import build_hf_headers

from ..errors import HubError
from ..limits import check_size
from .address import Address, endpoint
from .disk_cache import ABSENCES, FILE_STARTS, own_cache, store
from .rate_limit import retrying, when_to_retry

TIMEOUT_SECONDS = 10

ReadRange = Callable[[int, int], bytes]
"""From a start and a count to those bytes of a file."""
ReadStart = Callable[[ReadRange, int], bytes]
"""From a way to read a file, and its size, to as much of its start as is needed."""


class GatedError(HubError):
    """The repository exists, but this user may not read it."""


class NotFoundError(HubError):
    """There is no such public repository."""


class UnreachableError(HubError):
    """A failure that may pass, so a copy from an earlier download may serve."""


class TransferError(UnreachableError):
    """The download of a file started, and did not finish."""


@dataclass(frozen=True)
class Access:
    """Whose rights a download uses. The default is the user's own login and cache."""

    anonymous_cache: Path | None = None
    """For a visitor: no token is sent, and the host's cache, which may hold private files, is not read."""
    max_mb: int | None = None

    @property
    def token(self) -> bool | None:
        """The token as the client takes it: False sends no login, and None sends the user's own."""
        return False if self.anonymous_cache else None


class HubRepository:
    """One repository, pinned to a commit by the first file that is found."""

    def __init__(self, address: Address, access: Access) -> None:
        self.address = address
        self.access = access
        self.commit: str | None = None
        self.offline = False
        self._type = "dataset" if address.dataset else "model"

    def fetch(self, name: str, read_start: ReadStart | None = None) -> Path | None:
        """The file's local copy, or None if the repository has no such file.

        With `read_start`, only the start of the file is downloaded, by range requests.
        """
        if self.commit:
            path = self._cached(name, self.commit)
            if path or self.offline or self._absence_marker(name).exists():
                return path
        try:
            with explaining_failures(self.address):
                return retrying(partial(self._download, name, read_start))
        except UnreachableError:
            path = self._cached(name, self.address.revision)
            if self.commit or path is None:
                raise
            self.commit = _commit_of(path, name)
            self.offline = True
            return path

    def ranges(self, name: str) -> ReadRange:
        """A way to read parts of a file, none of which is kept."""
        url = hub.hf_hub_url(
            self.address.repo, name, repo_type=self._type, revision=self._revision, endpoint=endpoint()
        )
        return lambda start, count: retrying(partial(self._read_range, name, url, start, count))

    def names(self) -> list[str]:
        return [sibling.rfilename for sibling in self._info().siblings or []]

    def licence(self) -> str | None:
        card = self._info().card_data
        if card and card.license:
            return str(card.license)
        return None

    @property
    def _revision(self) -> str | None:
        return self.commit or self.address.revision

    @property
    def _own_cache(self) -> Path:
        return self.access.anonymous_cache or own_cache()

    def _info(self) -> "hub.ModelInfo":  # Quoted, since naming it imports the whole client.
        api = hub.HfApi(endpoint=endpoint(), token=self.access.token)
        with explaining_failures(self.address):
            return retrying(
                partial(api.model_info, self.address.repo, revision=self._revision, timeout=TIMEOUT_SECONDS)
            )

    def _download(self, name: str, read_start: ReadStart | None) -> Path | None:
        repo = self.address.repo
        url = hub.hf_hub_url(repo, name, repo_type=self._type, revision=self._revision, endpoint=endpoint())
        metadata = self._file_metadata(url)
        if metadata is None:
            self._remember_absence(name)
            return None
        if read_start:
            path = self._download_start(name, url, metadata, read_start)
            self.commit = metadata.commit_hash
            return path
        check_size(f"{name} in {repo}", metadata.size or 0, self.access.max_mb)
        path = self._cached(name, metadata.commit_hash) or self._download_whole(name, metadata.commit_hash)
        self.commit = _commit_of(path, name)
        return path

    def _file_metadata(self, url: str) -> hub.HfFileMetadata | None:
        """One request that fails fast and says why, where a download would retry and blur the cause."""
        try:
            return hub.get_hf_file_metadata(url, token=self.access.token, timeout=TIMEOUT_SECONDS, endpoint=endpoint())
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            if error.response.status_code == 404:
                return None
            raise

    def _download_whole(self, name: str, commit: str | None) -> Path:
        if commit and not self.commit and self._cached(name, self.address.revision):
            # Given a branch, the client points it at the new commit first, so a failure would hide the earlier copy.
            self._transfer(name, commit)
        return self._transfer(name, self._revision)

    def _transfer(self, name: str, revision: str | None) -> Path:
        try:
            path = hub.hf_hub_download(
                self.address.repo,
                name,
                repo_type=self._type,
                revision=revision,
                cache_dir=self.access.anonymous_cache,
                token=self.access.token,
                etag_timeout=TIMEOUT_SECONDS,
                endpoint=endpoint(),
            )
        except (RuntimeError, ValueError):  # Xet, which carries large files, has no exceptions of its own.
            raise TransferError(f"The download of {self.address.repo} from the Hub's storage failed.") from None
        return Path(path)

    def _download_start(self, name: str, url: str, metadata: hub.HfFileMetadata, read_start: ReadStart) -> Path:
        version = _digest(f"{url} {metadata.commit_hash} {metadata.etag}")
        path = self._own_cache / FILE_STARTS / version / PurePosixPath(name).name
        if not path.exists():
            read_range = partial(self._read_range, name, url)
            store(path, read_start(read_range, metadata.size or 0))
        return path

    def _read_range(self, name: str, url: str, start: int, count: int) -> bytes:
        headers = build_hf_headers(token=self.access.token)
        headers["Range"] = f"bytes={start}-{start + count - 1}"
        session = hub.get_session()
        with session.stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True) as reply:
            hub.hf_raise_for_status(reply)
            if reply.status_code != 206:
                raise HubError(f"The Hub will not send a part of {name}, and the whole is not needed.")
            return reply.read()

    def _remember_absence(self, name: str) -> None:
        """A commit never changes, so the Hub need not be asked again for a file that it lacks."""
        if self.commit:
            with suppress(OSError):  # A cache that cannot be written only costs a request.
                store(self._absence_marker(name), b"")

    def _absence_marker(self, name: str) -> Path:
        commit = _digest(f"{self._type} {self.address.repo} {self.commit}")
        return self._own_cache / ABSENCES / commit / _digest(name)

    def _cached(self, name: str, revision: str | None) -> Path | None:
        found = hub.try_to_load_from_cache(self.address.repo, name, self.access.anonymous_cache, revision, self._type)
        if isinstance(found, str):
            return Path(found)
        return None


@contextmanager
def explaining_failures(address: Address) -> Iterator[None]:
    """Turn each exception of the Hub's client into an error that says why the Hub did not hand over a file."""
    repo = address.repo
    try:
        yield
    except errors.GatedRepoError as error:
        raise GatedError(f"{repo} is gated: its owner must grant access.{_login_advice(error.response)}") from None
    except errors.RepositoryNotFoundError as error:
        raise NotFoundError(f"{repo} was not found on the Hub, or is private.{_login_advice(error.response)}") from None
    except errors.RevisionNotFoundError:
        raise HubError(f"{repo} has no revision {address.revision}.") from None
    except errors.HFValidationError:
        raise HubError(f"“{repo}” is not a Hub id. An id looks like owner/name.") from None
    except errors.HfHubHTTPError as error:
        raise _error_for_status(repo, error.response) from None
    except httpx2.TimeoutException:
        raise UnreachableError(f"The Hub did not answer in time for {repo}.") from None
    except (httpx2.RemoteProtocolError, httpx2.ReadError):
        raise TransferError(f"The download of {repo} broke off. Try again.") from None
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError):
        raise UnreachableError(f"{repo} cannot be fetched: the Hub is out of reach (offline).") from None
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "the file was incomplete"
        raise TransferError(f"The download of {repo} failed: {cause}.") from None


def _login_advice(response: httpx2.Response) -> str:
    """The Hub answers 401 to a request with a token only if the token is bad, even for a public repository."""
    if response.status_code != 401 or "authorization" not in response.request.headers:
        return ""
    if os.environ.get("HF_TOKEN"):
        return " Your login, the token in HF_TOKEN, may have expired or been revoked: renew it, or unset HF_TOKEN."
    return " Your saved login may have expired or been revoked: run “hf auth login --force”, or “hf auth logout”."


def _error_for_status(repo: str, response: httpx2.Response) -> HubError:
    status = response.status_code
    if status == 429:
        return UnreachableError(f"The Hub is rate-limiting requests, so {repo} must wait. {when_to_retry(response)}")
    if status >= 500:
        return UnreachableError(f"The Hub is having trouble (error {status}), so {repo} must wait.")
    if status == 404:
        return NotFoundError(f"{repo} was not found on the Hub, or is private.")
    refusal = f"The Hub refused access to {repo} (error {status})."
    advice = _login_advice(response)
    if advice:
        return HubError(refusal + advice)
    return GatedError(refusal)


def _commit_of(cached: Path, name: str) -> str:
    """The client's documented layout keeps a file at `snapshots/<commit>/<name>`."""
    depth = name.count("/")
    return cached.parents[depth].name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
