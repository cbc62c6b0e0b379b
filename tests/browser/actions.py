"""What a visitor does."""

import csv
import re
import zipfile
from contextlib import contextmanager, suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

# This only ends a wait that would never end. A training runs at a low priority, so beside another test's browser it can
# take several times its usual 15 seconds.
PATIENCE_MS = 180_000
LANGUAGE_ROWS = ".tl-heat tbody tr"


def open_tab(page, name):
    expect(page.get_by_role("tab").first).to_be_visible()
    tab = page.get_by_role("tab", name=name)
    if tab.is_visible():
        tab.click()
    else:  # On a phone, the last tabs are in a menu.
        page.locator(".overflow-menu > button").click()
        page.locator(".overflow-dropdown").get_by_role("button", name=name).click()


def wait_for_results(page):
    """Until none in sight is being drawn again, which makes it faint and may replace its controls."""
    expect(page.locator("[data-outdated=busy]:visible")).to_have_count(0)


def wait_for_arrival(page):
    """Until the server has filled the page, which chooses its tab and says what in the workspace is new to it."""
    page.wait_for_function("window.tokenloupe?.revision")


def card(page, name):
    return page.locator(f'#splits .tl-card[data-name="{name}"]')


def pieces(page, name):
    return card(page, name).locator(".tl-text > span")


def type_text(page, text):
    page.fill("#text textarea", text)


def fill(page, widget, text):
    page.locator(widget).get_by_role("textbox").fill(text)


def choose(page, dropdown, option):
    # A result that arrives meanwhile can move the open list off the screen, so open it again if need be.
    for _ in range(2):
        with suppress(PlaywrightTimeoutError):
            _choose_once(page, dropdown, option, timeout=4_000)
            return
    _choose_once(page, dropdown, option, timeout=PATIENCE_MS)


def _choose_once(page, dropdown, option, timeout):
    box = page.locator(f"{dropdown} input")
    box.click()
    if box.is_editable():
        box.select_text()
        page.keyboard.type(option)  # The list is filtered on key presses only.
    try:
        page.get_by_role("option", name=option).first.click(timeout=timeout)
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


def downloaded_csv(page, control):
    with download(page, control).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def downloaded_zip(page, control):
    """Each member's bytes, by its name."""
    with zipfile.ZipFile(download(page, control)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def copied(page):
    expect(page.locator(".tl-toast")).to_contain_text("The link: copied")
    return clipboard(page)


def train_the_example(page):
    page.get_by_role("button", name="Example: Kabyle").click()
    expect(page.locator("#train-summary")).to_contain_text(re.compile("kab_Latn|Kabyle"))
    page.click("#train")
    expect(page.locator("#picker")).to_contain_text("my-default-600")


@contextmanager
def holding(page, is_wanted):
    """Wait for an event whose inputs are wanted. Such events go no further until `page.unroute_all()`."""
    held = []

    def matches(sent):
        if "queue/join" not in sent.url:
            return False
        inputs = [str(value) for value in sent.post_data_json["data"]]
        return is_wanted(inputs)

    def hold(route):
        if matches(route.request):
            held.append(route.request)
        else:
            route.fallback()

    page.route("**/queue/join*", hold)
    with page.expect_request(matches):
        yield held


def slow_down(page, milliseconds=300):
    conditions = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", conditions)


def assert_harmless(page):
    expect(page.locator('img[src="x"]')).to_have_count(0)
    assert page.evaluate("window.hacked") is None


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
