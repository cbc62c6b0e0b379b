"""A visitor's work outlasts a reload, a network drop and a closed page, and the page says when it has gone."""

import random
import re
from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tokenloupe.sharing.links import LinkState, make_link

from ..support import free_port
from .actions import (
    LANGUAGE_ROWS,
    card,
    choose,
    copied,
    download,
    downloaded_zip,
    fill,
    open_tab,
    type_text,
    upload,
    wait_for_arrival,
)

NOTES = "English;Kabyle\nHello there.;Azul fell-awen.\nYes, please.;Ih, ttxil-k.\n"
SIZES = "#recipe-vocab_sizes"
REFUSE_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}"""


def use_notes(page, write):
    wait_for_arrival(page)
    open_tab(page, "Languages")
    upload(page, "#corpus-files", write("notes.csv", NOTES))
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)


def belonging(page, name):
    return page.locator("#belongings li", has=page.get_by_text(name, exact=True))


def press_twice(scope, label):
    scope.get_by_role("button", name=label).click()
    scope.get_by_role("button", name="Press again").click()


def test_a_training_goes_on_through_a_network_drop_and_a_closed_page(page_with, site, write, unfinished):
    page = page_with("bytes")
    type_text(page, "my own words")
    letters = random.Random(0).choices("abcdefghijklmnopqrstuvwxyz   \n", k=1_000_000)
    open_tab(page, "Train")
    upload(page, "#corpus-files", write("big.txt", "".join(letters)))
    expect(page.locator("#train-summary")).to_contain_text("big.txt")
    fill(page, SIZES, "900")
    context = page.context
    with unfinished("training"):
        page.click("#train")
        expect(page.locator("#train-status progress")).to_be_visible()
        expect(page.locator("#train")).to_be_disabled()
        context.set_offline(True)
        page.wait_for_timeout(1000)
        page.close()
    context.set_offline(False)

    page = context.new_page()
    page.goto(f"{site}/")
    expect(page.locator("#train-finding")).to_contain_text("my-default-900")
    expect(page.locator(SIZES).get_by_role("textbox")).to_have_value("900")
    expect(page.locator("#picker")).to_contain_text("my-default-900")
    open_tab(page, "Split")
    expect(card(page, "my-default-900").locator(".tl-text")).to_have_text("my own words")

    page.get_by_role("button", name="Your files and tokenizers").click()
    assert "tokenizer.json" in downloaded_zip(page, belonging(page, "my-default-900").get_by_role("link"))
    press_twice(belonging(page, "my-default-900"), "Remove")
    expect(page.locator("#picker")).not_to_contain_text("my-default-900")
    expect(page.locator("#belongings li")).to_have_count(1)


def test_a_reload_brings_back_the_corpus_and_choices_until_everything_is_deleted(page, visit, site, write):
    type_text(page, "my own words")
    use_notes(page, write)
    choose(page, "#measure", "Premium")
    expect(page.locator("#finding")).to_contain_text("as for English")
    page.reload()
    expect(page.locator("#finding")).to_contain_text("as many tokens for Kabyle")
    expect(page.locator("#comparison code")).to_contain_text("corpus:notes.csv#")
    expect(page.locator("#corpus-chooser input")).to_have_value("notes.csv")

    page.get_by_role("button", name="Your files and tokenizers").click()
    link = belonging(page, "notes.csv").get_by_role("link")
    assert download(page, link).read_text() == NOTES
    address = link.evaluate("link => link.href")
    page.click("#copy-link")
    page.get_by_role("button", name="Copy a link to the rest").click()
    key = page.evaluate("tokenloupe.key")
    assert re.fullmatch("[0-9a-f]{32}", key)
    assert key not in address + copied(page) + page.content() + page.url

    press_twice(page, "Delete everything")
    expect(page.locator("#text textarea")).to_have_value(re.compile("^Taqbaylit"))
    expect(page.locator("#workspace")).to_be_hidden()
    assert page.request.get(address).status == 404


def test_each_history_entry_keeps_its_own_text_tokenizers_and_tab(page_with, site):
    page = page_with("bytes")
    text = page.locator("#text textarea")
    type_text(page, "my own words")
    page.goto(make_link(page.url, LinkState(text="their words", tokenizers=["gpt2"])))
    expect(text).to_have_value("their words")
    type_text(page, "their words, edited")

    other_tab = page.context.new_page()
    other_tab.goto(f"{site}/?tokenizers=gpt2,bytes")
    expect(other_tab.locator("#splits .tl-card")).to_have_count(2)
    type_text(other_tab, "another tab's words")
    other_tab.close()

    page.go_back()
    expect(text).to_have_value("my own words")
    expect(page.locator("#splits .tl-card h2")).to_have_text(["UTF-8 bytes"])

    # On a slow line, a tab is opened, and the page is reloaded, before the server has restored the page.
    page.route("**/gradio_api/run/*", lambda route: None)
    with page.expect_request("**/gradio_api/run/*"):
        page.go_forward()
    open_tab(page, "Train")
    page.wait_for_function("tokenloupe.earlyTab()")
    page.unroute_all()
    for _ in range(2):
        page.reload()
        expect(page.locator("#train-summary")).to_contain_text("Use your own text")
        expect(text).to_have_value("their words, edited")
        expect(page.get_by_role("tab", selected=True)).to_have_text("Train")


def test_a_lost_connection_is_shown_until_it_is_back(page_with):
    page = page_with("bytes")
    wait_until_quiet(page)
    warning = page.get_by_text("The connection is lost")
    expect(warning).to_be_hidden()
    page.context.set_offline(True)
    expect(warning).to_be_in_viewport()
    type_text(page, "typed meanwhile")
    expect(page.locator("#splits")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(warning).to_be_hidden()
    expect(card(page, "bytes").locator(".tl-text")).to_have_text("typed meanwhile")


def test_an_answer_arrives_though_its_request_overtakes_the_end_of_the_last_stream(page_with):
    page = page_with("bytes")
    wait_until_quiet(page)
    ended = []
    page.route("**/queue/data*", lambda route: ended.append((route, route.fetch())), times=1)
    page.evaluate("tokenloupe.catchUp()")
    while not ended:
        page.wait_for_timeout(20)
    with page.expect_request_finished(lambda sent: "queue/join" in sent.url):
        page.click("#copy-link")
    page.wait_for_timeout(200)
    route, stream = ended[0]
    route.fulfill(response=stream)
    assert copied(page)


def wait_until_quiet(page):
    """Until a second has passed in which the page asked for nothing."""
    wait_for_arrival(page)
    expect(page.locator("[data-outdated]")).to_have_count(0)
    with suppress(PlaywrightTimeoutError):
        while True:
            page.wait_for_event("request", lambda sent: "/queue/" in sent.url, timeout=1000)


def let_an_answer_overtake_its_request(page):
    """The server takes two events, and the page has both answers before it hears that the second was taken."""
    taken = []
    page.route("**/queue/join*", lambda route: taken.append((route, route.fetch())))
    for count, ask in enumerate([lambda: page.evaluate("tokenloupe.catchUp()"), lambda: page.click("#copy-link")], 1):
        ask()
        while len(taken) < count:
            page.wait_for_timeout(20)
    (first, first_reply), (second, second_reply) = taken
    with page.expect_response("**/queue/data*") as answers:
        first.fulfill(response=first_reply)
    while answers.value.request.timing["responseEnd"] < 0 and not answers.value.request.failure:
        page.wait_for_timeout(20)
    second.fulfill(response=second_reply)
    expect(page.locator("#notice")).to_contain_text("No link was copied")
    page.unroute_all()


def test_a_restart_is_announced_and_takes_the_uploads_with_it(visit, start_site, write, tmp_path):
    disk = tmp_path / "disk"
    variables = {"port": free_port(), "GRADIO_TEMP_DIR": disk}
    with start_site(**variables) as url:
        page = visit(f"{url}/?tokenizers=bytes")
        use_notes(page, write)
        assert list(disk.rglob("notes.csv"))
        wait_until_quiet(page)
        let_an_answer_overtake_its_request(page)
    assert [path for path in disk.rglob("*") if path.is_file()] == []

    with start_site(**variables):
        # The page's own check on the server, which it otherwise makes every few seconds.
        page.evaluate("dispatchEvent(new Event('online'))")
        expect(page.locator("#workspace-news")).to_contain_text(re.compile("notes.csv.*server has restarted"))
        expect(page.locator(LANGUAGE_ROWS)).to_have_count(12)
        expect(page.locator("#corpus-chooser input")).to_have_value(re.compile("Bundled"))
        page.goto("about:blank")


def test_without_storage_the_page_warns_before_it_is_left(visit, site, write):
    page = visit("about:blank")
    page.add_init_script(REFUSE_STORAGE)
    page.goto(f"{site}/?tokenizers=bytes")
    use_notes(page, write)
    expect(page.locator("#presence")).to_contain_text("Download your files and tokenizers before you leave")
    expect(page.locator("#presence [data-unsaved]")).to_be_visible()
    warnings = []

    def accept(dialog):
        warnings.append(dialog.type)
        dialog.accept()

    page.on("dialog", accept)
    page.reload()
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    assert warnings == ["beforeunload"]
