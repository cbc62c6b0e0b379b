"""What a start and a restart cost."""

import statistics
import sys
import time
from collections.abc import Iterator

import httpx2
from playwright.sync_api import Browser, sync_playwright

from tests.chromium import launch
from tests.support import serving

from .figures import Figure
from .processes import HUB_IDS, Command, empty_archive, rival

_APP = (sys.executable, "app.py")


def start() -> Iterator[Figure]:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        sides = ((_APP, "#splits .tl-card"), (rival("pages", "empty"), "h1"))
        turns = [[_first_page(browser, *side) for side in sides] for _ in range(4)][1:]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    yield Figure("Start to the first result in Chromium", "An empty Gradio app", ours, theirs, "s", at_most=1.5)


def _first_page(browser: Browser, command: Command, awaited: str) -> float:
    page = browser.new_context().new_page()
    started = time.perf_counter()
    with serving(command) as url:
        page.goto(url, wait_until="commit")
        page.wait_for_selector(awaited, timeout=120_000)
        seconds = time.perf_counter() - started
        page.context.close()
    return seconds


def restart() -> Iterator[Figure]:
    with empty_archive() as variables:
        (computing, first), (again, second) = _chart(variables), _chart(variables)
    if first != second or "tl-heat" not in first:
        raise RuntimeError("The chart is missing, or is not the same after the restart.")
    yield Figure("The chart of every language after a restart", "Computing it", again, computing, "s", faster=20)


def _chart(variables: dict[str, str]) -> tuple[float, str]:
    """The embed gives the chart's HTML in one request, which leaves the browser's drawing out of both sides."""

    def ask(query: str) -> str:
        body = {"query": f"tokenizers={','.join(HUB_IDS)}&{query}", "fragment": "", "text": None}
        return str(httpx2.post(f"{url}/embed", json=body, timeout=600, verify=False).json()["html"])

    with serving(_APP, **variables) as url:
        ask("text=loaded")
        started = time.perf_counter()
        html = ask("languages=all")
        return time.perf_counter() - started, html
