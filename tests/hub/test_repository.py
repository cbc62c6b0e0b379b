import huggingface_hub.constants
import pytest

from tokenloupe.errors import HubError, LimitError
from tokenloupe.hub import repository as repository_module
from tokenloupe.hub.address import Address
from tokenloupe.hub.repository import Access, HubRepository

from ..standin_hub import HOST_TOKEN

FILES = {"file.txt": b"0123456789" * 100}


def open_repository(access=None):
    return HubRepository(Address("some/repo"), access or Access())


def first_four_bytes(read_range, _size):
    return read_range(0, 4)


@pytest.mark.parametrize(
    ("behaviour", "said"),
    [
        ("private", "not found"),
        ("gated", "is gated"),
        (429, "rate-limiting requests, so some/repo must wait. Try again in five minutes."),
        (503, "error 503"),
        ("hang", "in time"),
    ],
)
def test_each_failure_has_its_own_message_after_one_request(hub, cli, monkeypatch, behaviour, said):
    if behaviour == "hang":  # For the others, one long garbage collection would use it up.
        monkeypatch.setattr(repository_module, "TIMEOUT_SECONDS", 0.5)
    hub.add("some/repo", FILES, behaviour)
    assert said in cli.error("split", "-t", "some/repo", "x")
    assert sum("some/repo" in path for _, path, _ in hub.requests) == 1


@pytest.mark.parametrize("behaviour", [401, "private", "gated"])
def test_a_stale_token_is_named_only_to_the_one_who_sent_it(hub, cli, monkeypatch, tmp_path, behaviour):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    hub.add("some/repo", FILES, behaviour)
    message = cli.error("split", "-t", "some/repo", "x")
    assert "Your login, the token in HF_TOKEN, may have expired" in message
    assert "hf_expired" not in message
    with pytest.raises(HubError) as raised:
        open_repository(Access(tmp_path / "visitors")).fetch("file.txt")
    assert "login" not in str(raised.value)


def test_a_stale_saved_login_says_how_to_renew_it(hub, cli, monkeypatch, write):
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(write("token", "hf_expired")))
    hub.add("some/repo", FILES, 401)
    assert "hf auth login" in cli.error("split", "-t", "some/repo", "x")


@pytest.mark.slow
def test_a_dropped_download_says_so(hub):
    hub.add("some/repo", FILES, "drop")
    with pytest.raises(HubError, match="download of some/repo"):
        open_repository().fetch("file.txt")


def test_a_file_past_the_limit_is_refused_before_it_is_downloaded(hub, tmp_path):
    hub.add("some/repo", {"file.txt": b" " * 2_000_000})
    with pytest.raises(LimitError, match=r"2\.0 MB, and the limit is 1 MB"):
        open_repository(Access(tmp_path / "visitors", max_mb=1)).fetch("file.txt")
    assert hub.bytes_sent == 0


def test_an_absent_file_is_remembered_for_its_own_commit_alone(hub):
    def fetch_extra():
        repository = open_repository()
        repository.fetch("file.txt")
        hub.requests.clear()
        return repository.fetch("extra.txt")

    repo = hub.add("some/repo", dict(FILES))
    assert fetch_extra() is None
    assert len(hub.requests) == 1
    assert fetch_extra() is None
    assert hub.requests == []
    repo.files["extra.txt"] = b"new"
    assert fetch_extra().read_bytes() == b"new"


def test_the_start_of_a_file_is_fetched_alone(hub):
    hub.add("some/repo", FILES)
    assert open_repository().fetch("file.txt", first_four_bytes).read_bytes() == b"0123"
    assert hub.bytes_sent == 4


def test_a_range_request_carries_the_users_login_and_none_for_a_visitor(hub, monkeypatch, tmp_path):
    """These headers come from the client's `build_hf_headers`, which it does not export."""
    monkeypatch.setenv("HF_TOKEN", HOST_TOKEN)
    hub.add("some/repo", FILES)
    open_repository().fetch("file.txt", first_four_bytes)
    open_repository(Access(tmp_path / "visitors")).fetch("file.txt", first_four_bytes)
    tokens = [token for method, path, token in hub.requests if method == "GET" and path.endswith("file.txt")]
    assert tokens == [f"Bearer {HOST_TOKEN}", None]


def test_a_short_rate_limit_is_sat_out_and_a_long_one_is_named(hub, monkeypatch):
    waits = []
    monkeypatch.setattr("tokenloupe.hub.rate_limit.time.sleep", waits.append)
    hub.add("some/repo", FILES)
    hub.rate_limits = [217]
    with pytest.raises(HubError, match="Try again in 217 seconds"):
        open_repository().fetch("file.txt")
    assert waits == []

    hub.rate_limits = [3]
    assert open_repository().fetch("file.txt").read_bytes() == FILES["file.txt"]
    hub.rate_limits = [4]
    assert open_repository().names() == ["file.txt"]
    assert list(map(int, waits)) == [3, 4]
