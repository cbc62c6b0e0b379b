"""The report's size, and how soon it cuts, opened from disk in Chromium."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import tokenloupe
from tests.chromium import launch
from tests.support import flores, serving

from .figures import Figure
from .keystrokes import median_waits, open_page
from .processes import HUB_IDS, rival

_TRAINED_SIZE = 8_000
_MOST_KB = 300
_MOST_ADDED_KB = {"gpt2": 700, "xlm-roberta": 4_000}
_OPENINGS = 5
# Run before the page's own scripts. A message that is posted from an animation frame arrives once that is painted.
_AWAIT_FIRST_CUT = """window.firstCut = new Promise((resolve) => {
  const look = () => {
    if (!document.querySelector('[data-name="xlm-roberta-base"] .tl-figures')) return requestAnimationFrame(look);
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(performance.now());
    channel.port2.postMessage(0);
  };
  requestAnimationFrame(look);
})"""
_BOTH_TIMES = "Promise.all([firstCut, tokenloupe.encode('xlm-roberta-base', 'a').then(() => performance.now())])"


def report_sizes() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = [flores("kab_Latn", "dev"), flores("kab_Latn")]
        (trained,) = tokenloupe.train(corpus, folder / "trained", vocab_size=_TRAINED_SIZE).results
        alone = _kb(_report(folder, str(trained.folder)))
        yield Figure(f"A report of one {trained.size:,}-token tokenizer", "Its limit", alone, _MOST_KB, "kB", at_most=1)
        for spec, limit in _MOST_ADDED_KB.items():
            added = _kb(_report(folder, str(trained.folder), spec)) - alone
            yield Figure(f"What {spec} adds to a report", "Its limit", added, limit, "kB", at_most=1)


def report_speed() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(rival("pages", "echo")) as echo_url,
        sync_playwright() as playwright,
    ):
        address = _report(Path(folder), *HUB_IDS).as_uri()
        browser = launch(playwright)
        openings = [_opening(browser, address) for _ in range(_OPENINGS)]
        first_cut, loaded = map(statistics.median, zip(*openings, strict=True))
        yield Figure("A report's first cut", "Its xlm-roberta, loaded", first_cut, loaded, "ms", at_most=1)

        report = open_page(browser, address, len(HUB_IDS))
        report.evaluate("Promise.all(tokenloupe.names.map((name) => tokenloupe.encode(name, '')))")
        echo = open_page(browser, echo_url, 1)
        echo.wait_for_timeout(5000)  # Gradio's loading animation goes on, unseen, for some seconds.
        ours, theirs = median_waits([report, echo], characters=200, keys=30)
        work = f"Key to paint in a report, {len(HUB_IDS)} tokenizers, 200 characters"
        yield Figure(work, "A Gradio echo app", ours, theirs, "ms", at_most=1)


def _report(folder: Path, *specs: str) -> Path:
    """As the command writes it by default, with the bundled text's chart and tables."""
    path = folder / "report.html"
    command = [sys.executable, "-m", "tokenloupe", "report", *(f"--tokenizer={spec}" for spec in specs)]
    subprocess.run([*command, "--out", path], check=True, stdout=subprocess.DEVNULL)
    return path


def _kb(path: Path) -> float:
    return path.stat().st_size / 1_000


def _opening(browser: Browser, address: str) -> list[float]:
    """The milliseconds until xlm-roberta's first cut is painted, and until it can cut another text."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.add_init_script(_AWAIT_FIRST_CUT)
        page.goto(address)
        return list(page.evaluate(_BOTH_TIMES))
