import json

import huggingface_hub.constants
import pytest
from hypothesis import HealthCheck, settings

from tokenloupe.cli.main import main

from .standin_hub import StandInHub

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests, and every test in the browser")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The quick tier leaves out what is slow. `--all`, or naming a file or folder, leaves out nothing."""
    for item in items:
        if item.path.parent.name == "browser" and not item.get_closest_marker("journey"):
            item.add_marker("slow")
    paths_are_named = config.args_source is pytest.Config.ArgsSource.ARGS
    if not config.getoption("--all") and not paths_are_named:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """What tests train is never recorded in the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKENLOUPE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in Hub, with a cache of its own so that nothing from it is ever taken for the real thing."""
    server = StandInHub()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    yield server
    server.stop()


class Command:
    """The command line, run in this process. `out` and `err` hold what the last run printed."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *arguments):
        self._capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        self.out, self.err = self._capsys.readouterr()
        return status

    def __call__(self, *arguments):
        assert self.run(*arguments) == 0, self.err
        return self.out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def error(self, *arguments):
        assert self.run(*arguments) != 0
        assert len(self.err.splitlines()) == 1, self.err
        return self.err


@pytest.fixture
def cli(capsys):
    return Command(capsys)


@pytest.fixture
def write(tmp_path):
    def written(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = content.encode(encoding)
        path.write_bytes(content)
        return path

    return written
