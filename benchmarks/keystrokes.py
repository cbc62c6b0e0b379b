"""From a key press to the painted result, in Chromium."""

import statistics
from collections.abc import Iterator

import psutil
from playwright.sync_api import Browser, Page, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

from tests.chromium import launch
from tests.support import APP, serving

from .figures import Figure
from .processes import HUB_IDS, rival
from .texts import prose

_PATIENCE_MS = 30_000
# A message that is posted from an animation frame arrives once that frame has been painted.
_AWAIT_PAINT = """() => {
  const box = document.querySelector("#text textarea, .tl-live-text");
  window.painted = new Promise((resolve) => box.addEventListener("keydown", (key) => {
    const watcher = new MutationObserver(() => {
      if (!marked()) return;
      watcher.disconnect();
      requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now() - key.timeStamp);
        channel.port2.postMessage(0);
      });
    });
    const results = document.querySelector("#splits, .tl-live .tl-cards");
    const count = () => results.textContent.split("~").length;
    const before = count();
    const marked = () => count() >= before + window.copies;
    watcher.observe(results, { subtree: true, childList: true, characterData: true });
  }, { once: true }));
}"""
_BOX = "#text textarea, .tl-live-text"
_SHOWS_THE_TEXT = "document.querySelector('#splits, .tl-live .tl-cards').textContent.includes('@')"


def keystrokes() -> Iterator[Figure]:
    with (
        serving(APP) as our_url,
        serving(rival("pages", "echo")) as echo_url,
        serving(rival("pages", "highlighted", *HUB_IDS.values())) as highlighted_url,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        specs = ",".join(HUB_IDS)
        our_page = open_page(browser, f"{our_url}/?tokenizers={specs}", len(HUB_IDS))
        expect(our_page.locator("#splits .tl-card")).to_have_count(len(HUB_IDS), timeout=120_000)
        echo = open_page(browser, echo_url, 1)
        highlighted = open_page(browser, highlighted_url, len(HUB_IDS))
        our_page.wait_for_timeout(5000)  # Gradio's loading animation goes on, unseen, for some seconds.

        ours, theirs = median_waits([our_page, echo], characters=200, keys=30)
        yield Figure(_work(200), "A Gradio echo app", ours, theirs, "ms", at_most=1.3)

        beside = "`gr.HighlightedText`"
        ours, theirs = median_waits([our_page, highlighted], characters=5_000, keys=5)
        yield Figure(_work(5_000), beside, ours, theirs, "ms", faster=4)

        (ours,) = median_waits([our_page], characters=100_000, keys=10)
        theirs = _first_key(highlighted, characters=100_000)
        if theirs >= _PATIENCE_MS:
            beside += ", given up on"
        yield Figure(_work(100_000), beside, ours, theirs, "ms", faster=20)
        _kill_own_renderers()


def _work(characters: int) -> str:
    return f"Key to paint, 4 tokenizers, {characters:,} characters"


def _kill_own_renderers() -> None:
    """One may be too busy to close."""
    for process in psutil.Process().children(recursive=True):
        if "--type=renderer" in " ".join(process.cmdline()):
            process.kill()


def _first_key(page: Page, characters: int) -> float:
    """For a page that may take minutes to show the text at all: the text is put in silently, and the wait is capped."""
    fill = "(box, text) => { box.value = text; box.focus(); box.setSelectionRange(40, 40); }"
    page.locator(_BOX).evaluate(fill, prose(characters))
    page.evaluate(_AWAIT_PAINT)
    page.evaluate("() => { window.painted.then((milliseconds) => console.log('painted', milliseconds)); }")
    try:
        with page.expect_console_message(lambda line: line.text.startswith("painted"), timeout=_PATIENCE_MS) as said:
            page.keyboard.down("~")
    except PlaywrightTimeoutError:
        return _PATIENCE_MS
    return float(said.value.text.split()[1])


def open_page(browser: Browser, url: str, copies: int) -> Page:
    page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
    page.set_default_timeout(600_000)
    page.goto(url)
    page.evaluate("copies => { window.copies = copies; }", copies)
    return page


def median_waits(pages: list[Page], characters: int, keys: int) -> list[float]:
    """Keys go in near the start, where every page shows them. A result counts once each tokenizer shows the key."""
    for page in pages:
        page.fill(_BOX, f"@ {prose(characters - 2)}")
        page.wait_for_function(_SHOWS_THE_TEXT)
        page.wait_for_timeout(1000)
        page.locator(_BOX).evaluate("box => box.setSelectionRange(40, 40)")
    for page in pages:
        _press(page)  # The first key warms the page, and is not counted.
    turns = []
    for _ in range(keys):
        turns.append([_press(page) for page in pages])
    for page in pages:
        page.fill(_BOX, "")
        page.wait_for_function(f"!{_SHOWS_THE_TEXT}")
    return [statistics.median(waits) for waits in zip(*turns, strict=True)]


def _press(page: Page) -> float:
    page.evaluate(_AWAIT_PAINT)
    page.keyboard.press("~")
    milliseconds = float(page.evaluate("window.painted"))
    page.wait_for_timeout(250)
    return milliseconds
