"""The loader of tokenizers, and the server's folder."""

import threading

from components.services import STOPPING, Failure, ServerFolder, TokenizerLoader
from tokenloupe import load_tokenizer
from tokenloupe.errors import HubError


class Load:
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
    load = Load()
    loader = TokenizerLoader()
    loader.request(["slow"], load)
    for _ in range(5):
        loader.request(["broken", "good"], load, wait_seconds=30)
    assert loader.peek("slow", load) is None
    assert isinstance(loader.peek("broken", load), Failure)
    assert loader.peek("good", load).name == "bytes"
    assert load.calls.count("broken") == 1
    load.release.set()


def test_a_failure_is_retried_once_it_is_old_enough():
    load = Load()
    loader = TokenizerLoader()
    for _ in range(2):
        loader.request(["broken"], load, wait_seconds=30, retry_after=0)
    assert load.calls == ["broken", "broken"]


def test_no_flood_of_typed_ids_pushes_out_the_catalog():
    loads = []
    loader = TokenizerLoader(pinned={"gpt2"})
    loader.request(["gpt2"], loads.append, wait_seconds=5)
    loader.request([f"junk/{number}" for number in range(600)], loads.append)
    loader.request(["gpt2"], loads.append, wait_seconds=5)
    loader.close()
    assert loads.count("gpt2") == 1


def test_a_load_that_closing_cuts_short_or_that_comes_later_fails_without_a_traceback(caplog):
    loader = TokenizerLoader()

    def cut_short(spec):
        loader.close()
        raise RuntimeError("cannot schedule new futures after shutdown")

    for spec in ("under way", "later"):
        assert loader.request([spec], cut_short, wait_seconds=30)
        assert loader.peek(spec, cut_short).reason == STOPPING
    assert caplog.records == []


def test_a_start_removes_the_folder_of_a_dead_server_but_not_of_a_running_one(tmp_path, monkeypatch, write):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    write("tokenloupe-server-dead/lock", "")
    left_behind = write("tokenloupe-server-dead/uploads/1/corpus.txt", "azul")
    running = ServerFolder()
    ServerFolder().remove()
    assert not left_behind.exists()
    assert list(tmp_path.iterdir()) == [running.path]
