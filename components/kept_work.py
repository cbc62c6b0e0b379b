"""Work that `serve` keeps on its user's own computer, across restarts and until it is deleted.

Each piece of work is a project file, which is written again whenever its workspace changes. A small label beside it
holds what must stay on this computer, or changes too often to rewrite the project for. One server at a time locks it.

Loopback is open to every user of a computer, and to any proxy on it. So a browser gets kept work only if it has had
that work before, or if its connection is direct and belongs to a process of the server's own user.
"""

import hashlib
import ipaddress
import json
import logging
import os
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from tokenloupe.errors import TokenloupeError
from tokenloupe.output.files import cannot_write
from tokenloupe.tokenizer.export import digest_of

from .project_file import SUFFIX, ProjectError
from .projects import open_project, save_project, work_in
from .services import Services
from .visit import Visit
from .workspace import Export, Imported, Workspace

_OWNER_ONLY = 0o700
_LOOK_SECONDS = 0.2
_RETRY_SECONDS = 20
_NOT_KEPT = "Your latest changes are not kept, so save the project."
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False


def is_from_own_user(request: Request) -> bool:
    """Whether our own page sent this, straight from a browser that the server's user runs."""
    import psutil

    headers = request.headers
    is_our_page = is_loopback(request.url.hostname) and headers.get("origin") == f"http://{headers.get('host')}"
    if not is_our_page or request.client is None or any(name in headers for name in _PROXY_HEADERS):
        return False
    ends = (tuple(request.client), tuple(request.scope["server"]))
    user = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.username() == user and any((c.laddr, c.raddr) == ends for c in process.net_connections("tcp")):
                return True
    return False


class Label(BaseModel):
    workspace: str = ""
    """The workspace's id, so that a page which stayed open finds nothing changed."""
    names: list[str] = []
    browsers: set[str] = set()
    """Hashes of the keys of the browsers that have this work open."""
    source: str = ""
    """The hash of the file that `serve FILE` started it from."""
    tokens: list[str] = []
    settings: dict[str, Any] = {}


@dataclass(frozen=True)
class Kept:
    """A piece of work on the disk."""

    project: Path
    label: Label
    changed: float


@dataclass
class _Held:
    """A piece of work that this server has open."""

    project: Path
    lock: BaseFileLock
    workspace: Workspace
    browsers: set[str] = field(default_factory=set)
    source: str = ""
    saved: object = None
    """What the project file was last written from."""
    label: Label | None = None
    not_before: float = 0


class KeptWork:
    def __init__(self, services: Services) -> None:
        self.folder = Path(os.environ.get("TOKENLOUPE_HOME") or Path.home() / ".tokenloupe") / "projects"
        self._services = services
        self._held: dict[Path, _Held] = {}
        self._first: _Held | None = None
        self._lock = threading.RLock()
        self._closing = threading.Event()
        services.workspaces.find_kept = self._reopen_for
        threading.Thread(target=self._keep_saving, daemon=True).start()

    def start_with(self, path: Path) -> bool:
        """Give the user's browsers this project. True if they go on with it as they last left it here."""
        source = digest_of(path)
        with self._lock:
            for kept in self._on_disk():
                if kept.label.source == source:
                    with suppress(TokenloupeError):
                        self._first = self._hold(kept)
                        return True
            workspace = self._services.workspaces.new(is_kept=True)
            open_project(Visit(self._services, workspace), path, workspace, is_upload=False)
            self._first = self._hold_new(workspace)
            self._first.source = source
            return False

    def welcome(self, key: str) -> None:
        """Keep the work of a browser of the user's. One that brings none gets the latest that is not in use."""
        workspaces = self._services.workspaces
        workspace = workspaces.open(key)
        with self._lock:
            if workspace.is_kept or workspace is not workspaces.peek(key):
                return
            held = None
            if not workspace.items and not workspace.is_working:
                unused = [kept for kept in self._on_disk() if kept.project not in self._held]
                held = self._first or self._hold_first_of(unused, workspace)
            self._give(held or self._hold_new(workspace), key)

    def others(self, workspace: Workspace) -> list[Kept]:
        """The work that a browser of the user's could go to, the latest first."""
        if not workspace.is_kept:
            return []
        own = [held.project for held in list(self._held.values()) if held.workspace.latest is workspace]
        return [kept for kept in self._on_disk() if kept.project not in own]

    def go_to(self, key: str, workspace: Workspace, name: str) -> None:
        """The work that the browser leaves stays kept."""
        with self._lock:
            self._give(self._hold(self._other(workspace, name)), key)

    def delete(self, workspace: Workspace, name: str) -> None:
        with self._lock:
            kept = self._other(workspace, name)
            if held := self._held.get(kept.project):
                self._services.workspaces.renew(held.workspace.latest)
                self._save(held)
                return
            lock = self._locked(kept.project)
            _remove(kept.project)
            lock.release()

    def close(self) -> None:
        self._closing.set()
        with self._lock:
            for held in self._held.values():
                self._save(held)
                held.lock.release()
                if not held.project.exists():
                    with suppress(OSError):
                        Path(held.lock.lock_file).unlink()
            self._held.clear()

    def _reopen_for(self, key: str) -> None:
        """A page that stayed open over a restart has its work at its first request."""
        browser = _hash(key)
        known = [kept for kept in self._on_disk() if browser in kept.label.browsers]
        if not known:
            return
        with self._lock:
            if self._services.workspaces.peek(key) is None and (held := self._first or self._hold_first_of(known)):
                self._give(held, key)

    def _give(self, held: _Held, key: str) -> None:
        for other in self._held.values():
            other.browsers.discard(_hash(key))
        held.browsers.add(_hash(key))
        self._services.workspaces.give(key, held.workspace.latest)

    def _other(self, workspace: Workspace, name: str) -> Kept:
        for kept in self.others(workspace):
            if kept.project.stem == name:
                return kept
        raise ProjectError("That work is no longer here.")

    def _on_disk(self) -> list[Kept]:
        found = []
        for project in self.folder.glob(f"*{SUFFIX}"):
            try:
                label = Label.model_validate_json(project.with_suffix(".json").read_bytes())
            except (OSError, ValidationError):  # The project is whole without it.
                label = Label()
            with suppress(OSError):
                found.append(Kept(project, label, project.stat().st_mtime))
        return sorted(found, key=lambda kept: kept.changed, reverse=True)

    def _hold_first_of(self, candidates: list[Kept], told: Workspace | None = None) -> _Held | None:
        """Work that another server has is passed over. So is work that cannot be opened, and then `told` says why."""
        for kept in candidates:
            try:
                return self._hold(kept)
            except _InUseError:
                continue
            except TokenloupeError as error:
                if told:
                    told.keeping_problem = f"{error} It was left as it is."
                break
        return None

    def _hold(self, kept: Kept) -> _Held:
        if kept.project in self._held:
            return self._held[kept.project]
        lock = self._locked(kept.project)
        label = kept.label
        workspace = self._services.workspaces.new(label.workspace, is_kept=True)
        try:
            visit = Visit(self._services, workspace)
            open_project(visit, kept.project, workspace, name="Your kept work", is_upload=False, tokens=label.tokens)
        except BaseException:
            lock.release()
            raise
        workspace.settings |= label.settings
        held = _Held(kept.project, lock, workspace, set(label.browsers), label.source, _state_of(workspace), label)
        self._held[kept.project] = held
        return held

    def _hold_new(self, workspace: Workspace) -> _Held:
        """Nothing is written until there is work."""
        project = self.folder / f"{secrets.token_hex(8)}{SUFFIX}"
        workspace.is_kept = True
        self._held[project] = _Held(project, _lock_of(project), workspace)
        return self._held[project]

    def _locked(self, project: Path) -> BaseFileLock:
        lock = _lock_of(project)
        try:
            lock.acquire()
        except Timeout:
            raise _InUseError("Another tokenloupe server on this computer has that work open. Stop it first.") from None
        except OSError as error:
            raise cannot_write(self.folder, error) from None
        return lock

    def _keep_saving(self) -> None:
        while not self._closing.wait(_LOOK_SECONDS):
            with self._lock:
                for held in self._held.values():
                    if time.monotonic() >= held.not_before or held.workspace.closed:
                        self._save(held)

    def _save(self, held: _Held) -> None:
        """A failure leaves the earlier file, and is shown on the page until a later try succeeds."""
        if held.workspace.closed:  # It was deleted, or another project was opened in its place.
            held.workspace = held.workspace.latest
            held.source = ""
        workspace = held.workspace
        started = time.monotonic()
        state = _state_of(workspace)
        try:
            self._write(held, state)
        except Exception as error:  # This thread must outlive any fault, or nothing more would be kept.
            if workspace.closed or state != _state_of(workspace):  # Files were removed meanwhile.
                return
            if not isinstance(error, TokenloupeError):
                logging.getLogger(__name__).exception("Keeping the work failed")
            held.not_before = started + _RETRY_SECONDS
            _tell(workspace, f"{_NOT_KEPT} {error}")
            return
        if workspace.keeping_problem.startswith(_NOT_KEPT):
            _tell(workspace, "")
        # A large project is not rewritten at every click.
        held.not_before = started + 3 * (time.monotonic() - started)

    def _write(self, held: _Held, state: object) -> None:
        workspace = held.workspace
        settings = dict(workspace.settings)
        items = work_in(workspace, settings)
        try:
            if not items:
                if held.saved is not None:
                    _remove(held.project)
                held.saved = held.label = None
                return
            if not held.lock.is_locked:
                self.folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
                self.folder.chmod(_OWNER_ONLY)
                held.lock.acquire()
            unfinished = held.project.with_suffix(".unfinished")
            if state != held.saved:
                unfinished.touch(0o600)
                save_project(workspace, settings, unfinished, to_hand_over=False)
                _move_for_good(unfinished, held.project)
                held.saved = state
            label = Label(
                workspace=workspace.revision.workspace,
                names=[item.name for item in items if not isinstance(item, Export)],
                browsers=set(held.browsers),
                source=held.source,
                tokens=[item.token for item in items],
                settings=settings,
            )
            if label != held.label:
                unfinished.touch(0o600)
                unfinished.write_text(json.dumps(label.model_dump(), default=sorted), encoding="ascii")
                _move_for_good(unfinished, held.project.with_suffix(".json"))
                held.project.touch()
                held.label = label
        except OSError as error:
            raise cannot_write(self.folder, error) from None


class _InUseError(ProjectError):
    pass


def _state_of(workspace: Workspace) -> object:
    """This changes whenever the project file would, its settings apart."""
    with workspace.holding_still():
        items = work_in(workspace, dict(workspace.settings))
        versions = [item.corrections.version for item in items if isinstance(item, Imported)]
        return [(item.token, item.added_at) for item in items], versions, workspace.result


def _tell(workspace: Workspace, problem: str) -> None:
    if problem != workspace.keeping_problem:
        workspace.keeping_problem = problem
        workspace.note_change()


def _lock_of(project: Path) -> BaseFileLock:
    """The system releases it however the server ends."""
    return FileLock(project.with_suffix(".lock"), blocking=False, thread_local=False)


def _move_for_good(unfinished: Path, target: Path) -> None:
    """After a kill or a power cut, `target` is the old file or the new one."""
    with unfinished.open("ab") as file:
        os.fsync(file.fileno())
    unfinished.replace(target)


def _remove(project: Path) -> None:
    for suffix in (SUFFIX, ".json", ".unfinished"):
        project.with_suffix(suffix).unlink(missing_ok=True)


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
