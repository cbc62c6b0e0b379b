import sys

from packaging.requirements import Requirement

from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.tokenizer import shortcuts

from ..support import ROOT


def test_without_fastokens_text_is_counted_the_slower_way(monkeypatch, write, tmp_path):
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "cache"))
    tokenizer = load_tokenizer("bytes")
    line = "Azul fell-awen, a medden! " * 40
    assert shortcuts.bulk_encoder(tokenizer, 100 * len(line)) is not None

    shortcuts._loaded.cache_clear()
    monkeypatch.setitem(sys.modules, "fastokens", None)  # Python's own mark for a module that cannot be imported.
    assert shortcuts.bulk_encoder(tokenizer, 100 * len(line)) is None
    corpus = load_corpus(write("kab.txt", f"{line}.\n" * 100))
    (row,) = compare([tokenizer], corpus).rows
    assert row.tokens == 100 * (len(line) + 1)
    shortcuts._loaded.cache_clear()


def test_fastokens_is_required_only_where_it_has_a_wheel():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    (marker,) = [Requirement(line).marker for line in lines if line.startswith("fastokens")]
    assert marker.evaluate({"sys_platform": "win32", "platform_machine": "AMD64"})
    assert marker.evaluate({"sys_platform": "darwin", "platform_machine": "arm64"})
    assert marker.evaluate({"sys_platform": "linux", "platform_machine": "aarch64"})
    assert not marker.evaluate({"sys_platform": "win32", "platform_machine": "ARM64"})
    assert not marker.evaluate({"sys_platform": "linux", "platform_machine": "armv7l"})
