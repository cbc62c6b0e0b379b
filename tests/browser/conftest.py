import os
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ..chromium import launch
from ..standin_hub import HOST_TOKEN, StandInHub
from ..support import real, serving, silbe_files

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def site_hub():
    """Serves the real Silbe files and three real baselines, and refuses the rest."""
    hub = StandInHub()
    hub.add("aamirabbas858/silbe-tokenizers", silbe_files())
    for name in ("gpt2", "mbert", "smollm2"):
        definition = real(name).read()
        files = {"tokenizer.json": definition.json.encode()}
        if template := definition.config.get("chat_template"):
            files["chat_template.jinja"] = template.encode()
        hub.add(real(name).origin.place.split(":")[0], files)
    yield hub
    hub.stop()


@pytest.fixture(scope="module")
def site(site_hub, tmp_path_factory):
    variables = {
        "HF_ENDPOINT": site_hub.url,
        "HF_HOME": tmp_path_factory.mktemp("home"),
        "HF_TOKEN": HOST_TOKEN,
    }
    with serving([sys.executable, "app.py"], TOKENLOUPE_MAX_CORPUS_MB=20, **variables) as url:
        yield url


@pytest.fixture
def visit(browser, request):
    """Open a page as a new visitor. It may make no third-party request and raise no script error."""
    pages, faults = [], []

    def opened(url, width=1280, **options):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        page = context.new_page()
        page.set_default_timeout(40_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        own = ("http://127.0.0.1:", "blob:", "data:", "file:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(url)
        pages.append(page)
        return page

    yield opened
    for number, page in enumerate(pages):
        if folder := os.environ.get("TOKENLOUPE_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{request.node.name}-{number}.png", full_page=True)
        page.context.close()
    assert not faults


@pytest.fixture
def page(visit, site):
    page = visit(site)
    expect(page.locator("#splits .tl-card h2")).to_have_text(["Silbe-16384", "gpt2", "mBERT", "SmolLM2", "UTF-8 bytes"])
    return page
