import threading

from components.services import Failure, TokenizerLoader
from tokenloupe import load_tokenizer
from tokenloupe.errors import HubError


class Loader:
    """Fails for "broken", waits to be released for "slow", and records each call."""

    def __init__(self):
        self.calls = []
        self.release = threading.Event()

    def __call__(self, spec):
        self.calls.append(spec)
        if spec == "slow":
            self.release.wait(30)
        if spec == "broken":
            raise HubError("broken")
        return load_tokenizer("bytes")


def test_a_failure_is_not_retried_at_once_and_a_slow_load_blocks_no_other():
    load = Loader()
    shelf = TokenizerLoader()
    shelf.request(["slow"], load)
    for _ in range(5):
        shelf.request(["broken", "good"], load, wait_seconds=30)
    assert shelf.peek("slow", load) is None
    assert isinstance(shelf.peek("broken", load), Failure)
    assert shelf.peek("good", load).name == "bytes"
    assert load.calls.count("broken") == 1
    load.release.set()


def test_a_failure_is_retried_once_it_is_old_enough():
    load = Loader()
    shelf = TokenizerLoader()
    for _ in range(2):
        shelf.request(["broken"], load, wait_seconds=30, retry_after=0)
    assert load.calls == ["broken", "broken"]


def test_no_flood_of_typed_ids_pushes_out_the_catalog():
    loads = []
    shelf = TokenizerLoader(pinned={"gpt2"})
    shelf.request(["gpt2"], loads.append, wait_seconds=5)
    shelf.request([f"junk/{number}" for number in range(600)], loads.append)
    shelf.request(["gpt2"], loads.append, wait_seconds=5)
    shelf.close()
    assert loads.count("gpt2") == 1
