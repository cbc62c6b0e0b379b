"""Push files to a repository on the Hub: private by default, and never over anything unasked."""

import re
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import httpx2
import huggingface_hub as hub
from huggingface_hub import errors

from ..errors import HubError, OptionError
from .address import endpoint
from .rate_limit import retrying, when_to_retry

MOST_PLAIN_BYTES = 10_000_000
"""The Hub keeps a larger file outside git, and answers a request for it with a redirect to another host."""

_REFUSALS = {
    401: "the sign-in is not valid",
    402: "that needs a paid plan",
    403: "you may not write there",
    409: "that name is taken",
}
_ONLY_OWN = (
    "This sign-in reaches only repositories that this app created, in your account or in an organisation that you "
    "granted it. Choose a new name, or download the tokenizer and use “tokenloupe publish”."
)
_FREE_SPACES = "A free account can have a Space on ZeroGPU (--zero-gpu), or a static one (--static)."


@dataclass
class Upload:
    """A repository to write to. `check` changes nothing, so several can be checked before any is sent to."""

    repo: str
    token: str = field(repr=False)
    """It is used for these requests and kept nowhere."""
    public: bool = False
    overwrite: bool = False
    sdk: Literal["gradio", "static"] | None = None
    """With one, the repository is a Space."""
    zero_gpu: bool = False
    is_app_sign_in: bool = False
    """Whether the token has only the OAuth scope `contribute-repos`."""

    existing: Set[str] = field(default=frozenset(), init=False)
    """The files that `check` found there."""
    _exists: bool = field(default=False, init=False)
    _commit: str | None = field(default=None, init=False)

    @property
    def url(self) -> str:
        return f"{endpoint()}/spaces/{self.repo}" if self.sdk else f"{endpoint()}/{self.repo}"

    def check(self, names: Set[str]) -> None:
        """Raise an error if files of these names must not be sent there."""
        check_repository_name(self.repo)
        if not self.token:  # The client would fall back to this machine's own login.
            raise OptionError("Sign in to the Hub first. On the command line, run: hf auth login")
        with self._explaining_refusals():
            try:
                info = self._info()
            except errors.RepositoryNotFoundError:
                return
        self._exists, self._commit = True, info.sha
        self.existing = {sibling.rfilename for sibling in info.siblings or []}
        if self.sdk and info.sdk not in (None, self.sdk):
            raise OptionError(f"{self._name} is a {info.sdk} Space, and is not replaced. Choose another name.")
        self._check_visibility(is_public=not info.private)
        # transformers takes a single file before it looks for shards.
        if "model.safetensors.index.json" in names and "model.safetensors" in self.existing - names:
            raise OptionError(
                f"{self.repo} has a model.safetensors, which would be loaded in place of these weights, "
                "so nothing was sent. Delete it there, or publish under another name."
            )
        taken = sorted(names & self.existing)
        if taken and not self.overwrite:
            raise OptionError(f"{self._name} already has {taken[0]}. To replace its files, choose that (--overwrite).")

    def create(self) -> None:
        """Create it, unless `check` found it."""
        if self._exists:
            return
        hardware = hub.SpaceHardware.ZERO_A10G if self.zero_gpu else None
        create = partial(self._api.create_repo, self.repo, private=not self.public, repo_type=self._type)
        with self._explaining_refusals():
            retrying(partial(create, space_sdk=self.sdk, space_hardware=hardware))
        self._exists = True

    def send(self, files: Mapping[str, Path | bytes]) -> None:
        """Make one commit, after `check`. It fails if someone else has made one since."""
        self.create()
        with self._explaining_refusals():
            self._commit = retrying(partial(self._create_commit, files)).oid

    def frame_address(self) -> str:
        """Where a static Space's page itself is. The Hub is asked, since it alters a name that is long or taken."""
        with suppress(HubError), self._explaining_refusals():
            if host := self._info().host:
                return str(host)
        return usual_frame_address(self.repo)

    @property
    def _api(self) -> "hub.HfApi":  # Quoted, since naming it imports the whole client.
        return hub.HfApi(endpoint=endpoint(), token=self.token)

    @property
    def _type(self) -> str:
        return "space" if self.sdk else "model"

    @property
    def _name(self) -> str:
        """A model and its demo have the same id."""
        return f"spaces/{self.repo}" if self.sdk else self.repo

    def _info(self) -> Any:
        return retrying(partial(self._api.repo_info, self.repo, repo_type=self._type, timeout=30))

    def _create_commit(self, files: Mapping[str, Path | bytes]) -> "hub.CommitInfo":
        # Given a path, the client streams a large file from the disk.
        operations = [hub.CommitOperationAdd(name, content) for name, content in files.items()]
        message = "Upload with tokenloupe"
        return self._api.create_commit(
            self.repo, operations, commit_message=message, repo_type=self._type, parent_commit=self._commit
        )

    def _check_visibility(self, *, is_public: bool) -> None:
        """It is never changed from here: making a repository public also shows its other files and its history."""
        if is_public and not self.public:
            raise OptionError(
                f"{self._name} exists and is public. To publish there, choose to make it public (--public)."
            )
        if self.public and not is_public:
            raise OptionError(
                f"{self._name} exists and is private, so nothing was sent. Make it public at {self.url}/settings, "
                "which shows all its files and history, and try again. Or keep it private (no --public)."
            )

    @contextmanager
    def _explaining_refusals(self) -> Iterator[None]:
        try:
            yield
        except errors.HfHubHTTPError as error:
            raise HubError(self._refusal(error.response)) from None
        except (httpx2.HTTPError, errors.OfflineModeIsEnabled):
            raise HubError(f"{self._name} was not published: the Hub is out of reach.") from None
        except RuntimeError:  # All that the client says when the transfer of a large file fails.
            raise HubError(f"{self._name} was not published: sending a large file failed. Try again.") from None
        except (ValueError, OSError) as error:
            first_line = str(error).partition("\n")[0]
            raise OptionError(f"{self._name} was not published: {first_line}") from None

    def _refusal(self, response: httpx2.Response) -> str:
        status = response.status_code
        if status == 429:
            return f"The Hub is rate-limiting requests, so {self._name} must wait. {when_to_retry(response)}"
        # Such a sign-in cannot see another's private repository, and so meets it as a name that is taken.
        if self.is_app_sign_in and status in (403, 404, 409):
            return f"The Hub refused {self._name}. {_ONLY_OWN}"
        refusal = f"The Hub refused {self._name}: {_REFUSALS.get(status, f'error {status}')}."
        if status == 402 and self.sdk == "gradio" and not self.zero_gpu:
            return f"{refusal} {_FREE_SPACES}"
        return refusal


def check_repository_name(repo: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo, re.ASCII):
        raise OptionError(f"“{repo[:100]}” is not a repository's name. It looks like your-name/my-tokenizer.")


def usual_frame_address(repo: str) -> str:
    """Where the Hub serves the page of a static Space: `Me/my_bpe` is at `https://me-my-bpe.static.hf.space`."""
    return f"https://{re.sub(r'[^a-z0-9]+', '-', repo.lower())}.static.hf.space"
