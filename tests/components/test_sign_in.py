import gc
import math
import weakref

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.testclient import TestClient

from components.host import Workspaces
from components.sign_in import HUB_ACCOUNTS, Account, HubAccounts, sign_in_address, sign_in_routes
from tokenloupe.limits import Limits

from ..support import SPACE_VARIABLES

KEY = "a" * 32


@pytest.fixture
def workspaces(tmp_path):
    return Workspaces(tmp_path, Limits())


@pytest.fixture
def accounts():
    return HubAccounts()


def sign_in(accounts, workspace, expires_at=math.inf):
    """Gives a weak reference, which is dead once the token is out of memory."""
    account = Account("user", "hf_secret", expires_at)
    assert accounts.end_trip(accounts.start_trip(accounts.ticket(workspace)), account)
    return weakref.ref(account)


def test_a_ticket_and_a_trip_work_once_and_for_one_workspace(accounts, workspaces):
    mine = workspaces.open(KEY)
    theirs = workspaces.open("b" * 32)
    accounts.ticket(theirs)
    ticket = accounts.ticket(mine)
    trip = accounts.start_trip(ticket)
    assert accounts.start_trip(ticket) is None
    account = Account("user", "hf_secret", math.inf)
    assert not accounts.end_trip(ticket, account)
    assert accounts.end_trip(trip, account)
    assert not accounts.end_trip(trip, Account("other", "hf_other", math.inf))
    assert accounts.account(mine) == account
    assert accounts.account(theirs) is None
    assert "hf_secret" not in repr(account)


def test_a_token_that_has_run_out_is_dropped(accounts, workspaces):
    kept = sign_in(accounts, workspaces.open(KEY), expires_at=1)
    assert accounts.account(workspaces.open(KEY)) is None
    assert kept() is None


def test_deleting_everything_drops_the_token(accounts, workspaces):
    old = workspaces.open(KEY)
    kept = sign_in(accounts, old)
    assert accounts.account(workspaces.renew(old)) is None
    assert kept() is None


def test_the_token_goes_with_a_workspace_that_expires(accounts, workspaces):
    kept = sign_in(accounts, workspaces.open(KEY))
    assert kept() is not None
    workspaces.close()
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(
    ("referrer", "starts"),
    [("https://loupe.example/", True), ("https://loupe.example.other.example/", False), ("", False)],
)
def test_from_a_custom_domain_the_trip_starts_on_the_host_where_it_will_end(workspaces, monkeypatch, referrer, starts):
    for name, value in (SPACE_VARIABLES | {"SPACE_HOST": "host-tokenloupe.hf.space,loupe.example"}).items():
        monkeypatch.setenv(name, value)
    address = sign_in_address(HUB_ACCOUNTS.ticket(workspaces.open(KEY)), "https://loupe.example/")
    assert address.startswith("https://host-tokenloupe.hf.space/sign-in?ticket=")

    app = Starlette(routes=sign_in_routes(), middleware=[Middleware(SessionMiddleware, secret_key="secret")])
    headers = {"Sec-Fetch-Site": "cross-site", "Referer": referrer}
    reply = TestClient(app).get(address, headers=headers, follow_redirects=False)
    assert reply.status_code == (307 if starts else 403)
    assert ("session" in reply.cookies) == starts
    assert ("opened at https://host-tokenloupe.hf.space/" in reply.text) != starts
