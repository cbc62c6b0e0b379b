"""The page on a server of one's own, which has no network and is behind a path prefix."""

import pytest
from playwright.sync_api import expect

from ..support import unreachable_url
from .actions import copied, open_tab, pieces, train_the_example


@pytest.fixture(scope="module")
def site(start_site):
    with start_site(GRADIO_ROOT_PATH="/tools/loupe", HF_ENDPOINT=unreachable_url()) as url:
        yield f"{url}/tools/loupe"


def test_with_no_network_the_page_splits_and_trains(visit, site):
    page = visit(f"{site}/")
    expect(page.locator("#splits .tl-card h2")).to_have_text(["UTF-8 bytes"])
    expect(page.locator("#unavailable")).to_contain_text("offline")
    open_tab(page, "Train")
    train_the_example(page)
    expect(page.locator("#train-finding")).to_contain_text("my-default-600")


def test_the_link_keeps_the_path_prefix(visit, site):
    page = visit(f"{site}/?tokenizers=bytes&text=ab")
    expect(pieces(page, "bytes")).to_have_count(2)
    page.click("#copy-link")
    link = copied(page)
    assert link.startswith(f"{site}/#v1.")
    page.goto(link.replace("/#", "/embed#"))
    expect(page.locator(".tl-text > span")).to_have_text(["a", "b"])
