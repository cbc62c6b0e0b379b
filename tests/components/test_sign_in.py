import gc
import math
import weakref

import pytest

from components.sign_in import Account, HubAccounts
from components.workspace import Workspaces
from tokenloupe.limits import Limits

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
