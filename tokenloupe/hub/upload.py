"""Push files to a repository on the Hub: private by default, and never over anything unasked."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path

import httpx2
from huggingface_hub import CommitOperationAdd, HfApi, errors

from ..errors import HubError, OptionError
from .address import endpoint

_REFUSALS = {
    401: "the sign-in is not valid",
    402: "that needs a paid plan",
    403: "you may not write there",
    409: "that name is taken",
}


def publish(
    files: Mapping[str, Path],
    repo: str,
    token: str,
    *,
    public: bool = False,
    overwrite: bool = False,
    space: bool = False,
    before: Callable[[], None] = lambda: None,
) -> str:
    """Returns the repository's address. `token` is used for these requests and kept nowhere.

    `before` is called once nothing stands in the way, and before any file is sent.
    """
    check_repository_name(repo)
    if not token:  # The client would fall back to this machine's own login.
        raise OptionError("Sign in to the Hub first. On the command line, run: hf auth login")
    api = HfApi(endpoint=endpoint(), token=token)
    repo_type = "space" if space else "model"
    url = f"{endpoint()}/spaces/{repo}" if space else f"{endpoint()}/{repo}"
    with _explaining_refusals(repo):
        try:
            existing = api.repo_info(repo, repo_type=repo_type, timeout=30)
        except errors.RepositoryNotFoundError:
            api.create_repo(repo, private=not public, repo_type=repo_type, space_sdk="gradio" if space else None)
            parent_commit = None
        else:
            _check_visibility(url, repo, is_public=not existing.private, wants_public=public)
            siblings = getattr(existing, "siblings", None) or []
            names = {sibling.rfilename for sibling in siblings}
            _check_weights_will_load(repo, files.keys(), names)
            taken = sorted(files.keys() & names)
            if taken and not overwrite:
                raise OptionError(f"{repo} already has {taken[0]}. To replace its files, choose that (--overwrite).")
            parent_commit = existing.sha
        before()
        # Given a path, the client streams a large file from the disk.
        operations = [CommitOperationAdd(name, path) for name, path in files.items()]
        api.create_commit(
            repo, operations, commit_message="Upload with tokenloupe", repo_type=repo_type, parent_commit=parent_commit
        )
    return url


def check_repository_name(repo: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo, re.ASCII):
        raise OptionError(f"“{repo[:100]}” is not a repository's name. It looks like your-name/my-tokenizer.")


def _check_visibility(url: str, repo: str, *, is_public: bool, wants_public: bool) -> None:
    """It is never changed from here: making a repository public also shows its other files and its history."""
    if is_public and not wants_public:
        raise OptionError(f"{repo} exists and is public. To publish there, choose to make it public (--public).")
    if wants_public and not is_public:
        raise OptionError(
            f"{repo} exists and is private, so nothing was sent. Make it public at {url}/settings, "
            "which shows all its files and history, and try again. Or keep it private (no --public)."
        )


def _check_weights_will_load(repo: str, sent: Set[str], existing: Set[str]) -> None:
    """transformers takes a single file before it looks for shards."""
    if "model.safetensors.index.json" in sent and "model.safetensors" in existing - sent:
        raise OptionError(
            f"{repo} has a model.safetensors, which would be loaded in place of these weights, so nothing was sent. "
            "Delete it there, or publish under another name."
        )


@contextmanager
def _explaining_refusals(repo: str) -> Iterator[None]:
    try:
        yield
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        reason = _REFUSALS.get(status, f"error {status}")
        raise HubError(f"The Hub refused {repo}: {reason}.") from None
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled):
        raise HubError(f"{repo} was not published: the Hub is out of reach.") from None
    except RuntimeError:  # All that the client says when the transfer of a large file fails.
        raise HubError(f"{repo} was not published: sending a large file failed. Try again.") from None
    except (ValueError, OSError) as error:
        first_line = str(error).partition("\n")[0]
        raise OptionError(f"{repo} was not published: {first_line}") from None
