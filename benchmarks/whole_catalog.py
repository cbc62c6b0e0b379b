"""The memory of the server and its workers, with every catalog entry selected."""

import tempfile
from collections.abc import Iterator

from tests.browserless import Browserless
from tests.standin_hub import StandInHub
from tests.support import APP, large_baseline, real, server_pid, serving, silbe_files
from tokenloupe.tokenizer.catalog import Catalog

from .figures import Figure
from .processes import HUB_IDS, watching_memory
from .texts import prose

_LARGE = {
    "qwen3": "qwen3",
    "llama-3.2": "llama3_2",
    "gemma-3": "gemma3",
    "gpt-oss": "gptoss",
    "deepseek-v3.2": "deepseek_v3",
    "cijov-lang": "qwen3",  # A stand-in of the same size.
}


def catalog() -> Iterator[Figure]:
    names = list(Catalog())
    hub = _stocked_hub()
    with (
        tempfile.TemporaryDirectory() as home,
        serving(APP, HF_ENDPOINT=hub.url, HF_HOME=home, TOKENLOUPE_MAX_TOKENIZERS=len(names)) as url,
        watching_memory(server_pid(url)) as readings,
        Browserless(url) as visitor,
    ):
        visitor.choose(*names)
        visitor["active"] = "languages"
        visitor["everything"] = True
        table = visitor.fire("everything", "change", "comparison")
        cards = visitor.type(prose(200_000))
    hub.stop()
    if not cards.count('class="tl-card"') == table.count('class="tl-dot"') == len(names):
        raise RuntimeError(f"A tokenizer was left out: {visitor['caveats']}")
    work = f"Peak memory: all {len(names)} tokenizers, every language and 200,000 characters"
    yield Figure(work, "The budget", max(readings), 4000, "MB", at_most=1)


def _stocked_hub() -> StandInHub:
    hub = StandInHub()
    on_the_hub = [entry for entry in Catalog().values() if entry.hub]
    for number, entry in enumerate(on_the_hub):
        repository = str(entry.hub).partition(":")[0]
        if entry.name.startswith("silbe"):
            hub.add(repository, silbe_files())
        else:
            padding = b" " * number  # Equal files would share one engine.
            hub.add(repository, {"tokenizer.json": _tokenizer_json(entry.name) + padding})
    return hub


def _tokenizer_json(name: str) -> bytes:
    if name in _LARGE:
        return bytes(large_baseline(_LARGE[name]).read_bytes())
    if name not in HUB_IDS:
        name = "gpt2"  # It is as large as any of the Kabyle and Oromo tokenizers.
    return str(real(name).read().json).encode()
