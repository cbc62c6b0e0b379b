"""Which Hub account each workspace is signed in to. Tokens are in memory only, and go when their workspace does."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from .workspace import Workspace


@dataclass(frozen=True)
class Account:
    name: str
    token: str = field(repr=False)
    expires_at: float


@dataclass
class _SignIn:
    ticket: str = field(default_factory=secrets.token_urlsafe)
    """Stands for the workspace in the address that starts a sign-in, where its key must never be. It works once."""
    trip: str | None = None
    """Stands for it in the new tab's cookie, from then until the Hub sends the visitor back."""
    account: Account | None = None


class HubAccounts:
    def __init__(self) -> None:
        self._sign_ins: WeakKeyDictionary[Workspace, _SignIn] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def account(self, workspace: Workspace) -> Account | None:
        with self._lock:
            return self._of(workspace).account

    def ticket(self, workspace: Workspace) -> str:
        with self._lock:
            return self._of(workspace).ticket

    def start_trip(self, ticket: str) -> str | None:
        """Spends the ticket. None if it is nobody's."""
        with self._lock:
            for sign_in in self._current():
                if sign_in.ticket == ticket:
                    sign_in.ticket = secrets.token_urlsafe()
                    sign_in.trip = secrets.token_urlsafe()
                    return sign_in.trip
        return None

    def end_trip(self, trip: str, account: Account) -> bool:
        """False if no workspace is waiting for that trip."""
        with self._lock:
            for sign_in in self._current():
                if sign_in.trip == trip:
                    sign_in.trip = None
                    sign_in.account = account
                    return True
        return False

    def sign_out(self, workspace: Workspace) -> None:
        with self._lock:
            self._sign_ins.pop(workspace, None)

    def _of(self, workspace: Workspace) -> _SignIn:
        self._drop_ended()
        return self._sign_ins.setdefault(workspace, _SignIn())

    def _current(self) -> list[_SignIn]:
        self._drop_ended()
        return list(self._sign_ins.values())

    def _drop_ended(self) -> None:
        """A closed workspace can stay in memory until the next garbage collection."""
        for workspace, sign_in in list(self._sign_ins.items()):
            if workspace.closed:
                del self._sign_ins[workspace]
            elif sign_in.account and sign_in.account.expires_at <= time.time():
                sign_in.account = None


HUB_ACCOUNTS = HubAccounts()
