"""What a visitor does."""

from contextlib import contextmanager

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect


def open_tab(page, name):
    expect(page.get_by_role("tab").first).to_be_visible()
    tab = page.get_by_role("tab", name=name)
    if tab.is_visible():
        tab.click()
    else:  # On a phone, the last tabs are in a menu.
        page.locator(".overflow-menu > button").click()
        page.locator(".overflow-dropdown").get_by_role("button", name=name).click()


def card(page, name):
    return page.locator(f'#splits .tl-card[data-name="{name}"]')


def pieces(page, name):
    return card(page, name).locator(".tl-text > span")


def type_text(page, text):
    page.fill("#text textarea", text)


def choose(page, dropdown, option):
    box = page.locator(f"{dropdown} input")
    # A result that arrives meanwhile can move the open list off the screen, so open it again if need be.
    for timeout in (4_000, 4_000, 40_000):
        box.click()
        if box.is_editable():
            box.select_text()
            page.keyboard.type(option)  # The list is filtered on key presses only.
        try:
            page.get_by_role("option", name=option).first.click(timeout=timeout)
            return
        except PlaywrightTimeoutError:
            if timeout == 40_000:
                raise
        finally:
            box.blur()


def add_tokenizer(page, spec):
    box = page.locator("#picker input")
    box.fill(spec)
    box.press("Enter")
    box.blur()


def upload(page, widget, *paths):
    page.locator(f"{widget} input[type=file]").first.set_input_files(paths)


def download(page, control):
    with page.expect_download() as pending:
        control.click()
    return pending.value.path()


def copied(page):
    expect(page.locator(".tl-toast")).to_contain_text("The link: copied")
    return page.evaluate("navigator.clipboard.readText()")


@contextmanager
def holding(page, is_wanted):
    """Wait for an event whose inputs are wanted. Such events go no further until `page.unroute_all()`."""

    def matches(sent):
        return "queue/join" in sent.url and is_wanted([str(value) for value in sent.post_data_json["data"]])

    held = []
    page.route(
        "**/queue/join*", lambda route: held.append(route.request) if matches(route.request) else route.fallback()
    )
    with page.expect_request(matches):
        yield held


def slow_down(page, milliseconds=300):
    conditions = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.emulateNetworkConditions", conditions)


def assert_harmless(page):
    expect(page.locator('img[src="x"]')).to_have_count(0)
    assert page.evaluate("window.hacked") is None


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
