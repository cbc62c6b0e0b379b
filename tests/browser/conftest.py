"""One browser, one stand-in Hub and one server for all the browser tests of a pytest worker.

They end with this package, since Playwright holds the thread's event loop, which other tests may need.
"""

import os
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect, sync_playwright

from ..chromium import launch
from ..standin_hub import HOST_TOKEN, StandInHub
from ..support import real, serving
from .actions import PATIENCE_MS, type_text
from .gated_app import GATES
from .page_inputs import SILBE_REPOSITORY, small_silbe_files

_OWN_ADDRESSES = ("http://127.0.0.1:", "blob:", "data:", "file:", "about:")
_GATED_APP = (sys.executable, "-c", "from tests.browser.gated_app import serve; serve()")
# Workers run at a low priority. Beside a busy browser, a second's work can take them the usual limit of 15.
_SPLIT_SECONDS = 45

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def site_hub():
    """Serves small stand-ins for Silbe and three real baselines, and refuses the rest."""
    hub = StandInHub()
    hub.add(SILBE_REPOSITORY, small_silbe_files())
    for name in ("gpt2", "mbert", "smollm2"):
        tokenizer = real(name)
        definition = tokenizer.read()
        files = {"tokenizer.json": definition.json.encode()}
        if template := definition.config.get("chat_template"):
            files["chat_template.jinja"] = template.encode()
        repository = tokenizer.origin.place.split(":")[0]
        hub.add(repository, files)
    yield hub
    hub.stop()


@pytest.fixture(scope="package")
def gates(tmp_path_factory):
    return tmp_path_factory.mktemp("gates")


@pytest.fixture
def unfinished(gates):
    """No job of that pool ends during `with unfinished("training")`, unless it is cancelled."""

    @contextmanager
    def holding_back(pool):
        (gates / pool).touch()
        try:
            yield
        finally:
            (gates / pool).unlink()

    return holding_back


@pytest.fixture(scope="package")
def start_site(site_hub, gates, tmp_path_factory):
    """`with start_site() as url` gives a server with empty caches. A start costs as much as two or three tests."""

    def start(**variables):
        usual = {"HF_ENDPOINT": site_hub.url, "HF_HOME": tmp_path_factory.mktemp("home"), "HF_TOKEN": HOST_TOKEN}
        usual |= {GATES: gates, "TOKENLOUPE_MAX_SPLIT_SECONDS": _SPLIT_SECONDS}
        return serving(_GATED_APP, **(usual | variables))

    return start


@pytest.fixture(scope="package")
def site(start_site):
    with start_site(TOKENLOUPE_MAX_CORPUS_MB=20) as url:
        yield url


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure shows what each open page said, since a wait that ran out does not say what came instead."""
    report = yield
    if report.failed and call.when == "call" and "browser" in item.funcargs:
        for context in item.funcargs["browser"].contexts:
            for page in context.pages:
                with suppress(PlaywrightError):
                    report.sections.append((page.url[:100], page.inner_text("body", timeout=5000)[:3000]))
    return report


@contextmanager
def visitors(browser, name):
    """Gives a function that opens a page as a new visitor. It may make no third-party request and raise no error."""
    pages = []
    faults = []

    def note_third_party(sent):
        if not sent.url.startswith(_OWN_ADDRESSES):
            faults.append(sent.url)

    def open_page(url, width=1280, **options):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        page = context.new_page()
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_third_party)
        page.goto(url)
        return page

    yield open_page
    screenshots = os.environ.get("TOKENLOUPE_SCREENSHOTS")
    for number, page in enumerate(pages):
        if screenshots and not page.is_closed():
            page.screenshot(path=Path(screenshots) / f"{name}-{number}.png", full_page=True)
        page.context.close()
    assert not faults


@pytest.fixture
def visit(browser, request):
    with visitors(browser, request.node.name) as open_page:
        yield open_page


@pytest.fixture
def page_with(visit, site):
    """Open the page with only these tokenizers. Each one more is counted and drawn in every tab."""

    def open_page(*tokenizers):
        page = visit(f"{site}/?tokenizers={','.join(tokenizers)}")
        expect(page.locator("#splits .tl-card")).to_have_count(len(tokenizers))
        return page

    return open_page


@pytest.fixture
def page(page_with):
    return page_with("gpt2", "bytes")


@pytest.fixture(scope="module")
def _shared_page(browser, site, request):
    with visitors(browser, request.path.stem) as open_page:
        page = open_page(f"{site}/?tokenizers=gpt2,bytes")
        expect(page.locator("#splits .tl-card")).to_have_count(2)
        yield page


@pytest.fixture
def typing_page(_shared_page):
    """Like `page`, but loaded once for a whole file, for tests that change nothing but the text and the window."""
    page = _shared_page
    page.context.set_offline(False)
    page.set_viewport_size({"width": 1280, "height": 900})
    page.mouse.move(0, 0)
    type_text(page, "start")
    expect(page.locator("#splits .tl-text")).to_have_text(["start", "start"])
    return page


@pytest.fixture
def default_page(visit, site):
    """What a visitor with no link sees: every default tokenizer that the stand-in Hub serves."""
    page = visit(site)
    expect(page.locator("#splits .tl-card h2")).to_have_text(["Silbe-16384", "gpt2", "mBERT", "SmolLM2", "UTF-8 bytes"])
    return page
