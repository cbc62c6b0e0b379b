"""Signing in to the Hub from a Space, so that a visitor can publish under their own name.

A Space is a cross-site frame, so the trip through Gradio's sign-in takes a tab of its own. The frame never gets that
tab's cookie, and under the Hub's opener policy the tab has no `window.opener`. So the two meet on the server:
`/sign-in` spends the workspace's ticket and starts a trip, and `/signed-in` hands the trip's token to that workspace.
"""

import math
import os
import secrets
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Match, Route
from starlette.types import Scope

from tokenloupe.output.html import document, finding_html

from .workspace import Workspace

_TRIP = "tokenloupe_trip"
_PRIVATE_SPACE_PASS = "__sign"
_TRY_AGAIN = "Close this tab, and press “Sign in with Hugging Face” in tokenloupe's Share tab."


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
    """Stands for the workspace in the new tab's cookie, from then until the Hub sends the visitor back."""
    account: Account | None = None


class HubAccounts:
    """Which Hub account each workspace is signed in to. Tokens stay in memory, and go when their workspace does."""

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
        """Spend the ticket, and return the trip that it starts. Return None if the ticket is nobody's."""
        with self._lock:
            for sign_in in self._current():
                if sign_in.ticket == ticket:
                    sign_in.ticket = secrets.token_urlsafe()
                    sign_in.trip = secrets.token_urlsafe()
                    return sign_in.trip
        return None

    def end_trip(self, trip: str, account: Account) -> bool:
        """Give the account to the workspace that is waiting for this trip, and say whether there is one."""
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
        """Forget expired tokens, and closed workspaces, which would otherwise wait for a garbage collection."""
        for workspace, sign_in in list(self._sign_ins.items()):
            if workspace.closed:
                del self._sign_ins[workspace]
            elif sign_in.account and sign_in.account.expires_at <= time.time():
                sign_in.account = None


HUB_ACCOUNTS = HubAccounts()


def has_sign_in() -> bool:
    """Whether this is a Space with OAuth. Elsewhere, Gradio would fake the sign-in with the host's own login."""
    return os.environ.get("SYSTEM") == "spaces" and bool(os.environ.get("OAUTH_CLIENT_ID"))


def sign_in_address(ticket: str, page_url: str) -> str:
    """The Hub sends the visitor back to the Space's first host, so the trip's cookie must be set there."""
    query = page_url.partition("#")[0].partition("?")[2]
    address = "sign-in?" + urlencode({"ticket": ticket} | _space_pass(query))
    hosts = _space_hosts()
    return f"https://{hosts[0]}/{address}" if hosts else address


def _space_hosts() -> list[str]:
    """The Space's host on hf.space, and then any custom domain."""
    return os.environ.get("SPACE_HOST", "").lower().replace(",", " ").split()


def sign_in_routes() -> list[Route]:
    if not has_sign_in():
        return []
    return [Route("/sign-in", _leave), Route("/signed-in", _return), _IfDeclined("/login/callback", _declined)]


def _leave(request: Request) -> Response:
    trip = HUB_ACCOUNTS.start_trip(request.query_params.get("ticket", ""))
    # A link from anywhere else may hold someone else's ticket, and would give them this visitor's token.
    # The ticket is spent all the same, so that a reload fails too.
    if trip is None or not _is_from_our_page(request):
        advice = _TRY_AGAIN
        if trip and (hosts := _space_hosts()):
            advice += f" If your page is at another address, signing in needs it opened at https://{hosts[0]}/."
        return _page("This sign-in link is used up, or did not come from your own page.", advice, 403)
    request.session[_TRIP] = trip
    space_pass = _space_pass(request.url.query)
    way_back = "/signed-in?" + urlencode(space_pass)
    return RedirectResponse("/login/huggingface?" + urlencode({"_target_url": way_back} | space_pass))


def _is_from_our_page(request: Request) -> bool:
    """The browser sets both headers, and no page can forge them. On a custom domain, only the second can tell."""
    if request.headers.get("Sec-Fetch-Site") == "same-origin":
        return True
    referrer = request.headers.get("Referer", "")
    return any(referrer.startswith(f"https://{host}/") for host in _space_hosts())


def _return(request: Request) -> Response:
    trip = request.session.pop(_TRIP, None)
    account = _take_account(request)
    if trip and account and HUB_ACCOUNTS.end_trip(trip, account):
        return _page(f"You are signed in as {account.name}.", "Close this tab, and publish from the one you came from.")
    return _page("This sign-in is over, or was not started from your own page.", _TRY_AGAIN, 403)


def _take_account(request: Request) -> Account | None:
    """Take the token out of the cookie. Only this function knows where Gradio keeps it, which is not public."""
    info = request.session.pop("oauth_info", None)
    if info is None:
        return None
    return Account(info["userinfo"]["preferred_username"], info["access_token"], info.get("expires_at", math.inf))


class _IfDeclined(Route):
    """Gradio answers with a server error when the visitor declines on the Hub. All else is left to its own route."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if "error" not in QueryParams(scope["query_string"]):
            return Match.NONE, {}
        return super().matches(scope)


def _declined(request: Request) -> Response:
    request.session.clear()
    return _page("The Hub did not sign you in.", _TRY_AGAIN)


def _space_pass(query: str) -> dict[str, str]:
    """The pass in the query, if there is one. A private Space answers only to an address that carries its pass."""
    value = QueryParams(query).get(_PRIVATE_SPACE_PASS)
    return {_PRIVATE_SPACE_PASS: value} if value else {}


def _page(message: str, advice: str, status: int = 200) -> Response:
    body = f'<div id="results">{finding_html(message, advice)}</div>'
    return HTMLResponse(document("tokenloupe", body), status, {"Cache-Control": "no-store"})
