"""The page in a cross-site frame as tall as its content, with third-party cookies blocked."""

from urllib.parse import urlencode, urljoin

import pytest
from playwright.sync_api import expect

from ..standin_hub import USER_TOKEN
from ..support import SPACE_VARIABLES
from .actions import PATIENCE_MS, add_tokenizer, fill, open_tab, train_the_example, type_text
from .standin_space import TELL_HEIGHT, StandInSpace

_WINDOW_HEIGHT = 700
_REFUSE_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Access is denied", "SecurityError"); } });
}"""


@pytest.fixture(scope="module")
def outside():
    server = StandInSpace()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def space(start_site, outside):
    with start_site(**SPACE_VARIABLES | {"OPENID_PROVIDER_URL": outside.url}) as url:
        yield url


@pytest.fixture
def new_browser(browser):
    """Chromium blocks third-party cookies in such a private window, which the first test shows."""
    contexts = []

    def make():
        context = browser.new_context(
            viewport={"width": 1280, "height": _WINDOW_HEIGHT}, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(TELL_HEIGHT)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def framed(outside, space):
    def open_frame(context, query=""):
        outer = context.new_page()
        outer.goto(outside.framing(f"{space}/?tokenizers=bytes{query}"))
        return frame_of(outer)

    return open_frame


def frame_of(outer):
    expect(outer.frame_locator("iframe").get_by_role("tab").first).to_be_visible()
    frame = outer.frames[1]
    frame.wait_for_function("tokenloupe.revision")
    return frame


def start_signing_in(frame):
    with frame.page.context.expect_page() as opened:
        frame.get_by_role("link", name="Sign in with Hugging Face").click()
    return opened.value


def sign_in(frame):
    tab = start_signing_in(frame)
    tab.get_by_role("link", name="Authorize").click()
    expect(tab.locator("body")).to_contain_text("You are signed in as user.")
    tab.close()
    expect(frame.locator("#account")).to_contain_text("Signed in as user.")


def cookies_sent_by(frame, outside):
    """As a server gets them. Playwright's own account of a request can list cookies that were blocked."""
    frame.evaluate("url => fetch(url, { mode: 'no-cors', credentials: 'include' }).then(() => {})", outside.witness)
    return outside.cookies_witnessed.pop()


def assert_in_sight_of(message, control):
    expect(message).to_be_in_viewport(ratio=1)
    expect(control).to_be_in_viewport()
    above = control.bounding_box()
    assert 0 <= message.bounding_box()["y"] - above["y"] - above["height"] < 60


def test_a_tokenizer_survives_a_reload_and_is_published_after_a_full_sign_in(
    new_browser, framed, outside, space, site_hub
):
    context = new_browser()
    addresses = []
    context.on("request", lambda sent: addresses.append(sent.url))
    frame = framed(context, "&__sign=pass")
    open_tab(frame, "Train")
    train_the_example(frame)
    outer = frame.page
    outer.reload()
    frame = frame_of(outer)
    frame.get_by_role("button", name="Your files and tokenizers").click()
    frame.get_by_role("group", name="my-default-600").get_by_role("button", name="Publish").click()
    expect(frame.locator("#publish-tokenizer input")).to_have_value("my-default-600")
    fill(frame, "#repo", "user/kabyle")
    frame.click("#publish")
    expect(frame.locator("#published")).to_have_text("Sign in first.")

    first_link = frame.locator("[data-sign-in]").get_attribute("href")
    tab = start_signing_in(frame)
    expect(tab.get_by_role("link", name="Deny")).to_be_visible()
    assert tab.evaluate("opener") is None
    first_party = context.new_page()
    first_party.goto(outside.witness)
    assert outside.cookies_witnessed.pop().startswith("session=")
    assert cookies_sent_by(frame, outside) is None
    tab.get_by_role("link", name="Deny").click()
    expect(tab.locator("body")).to_contain_text("The Hub did not sign you in.")
    tab.close()
    expect(frame.locator("[data-sign-in]")).not_to_have_attribute("href", first_link)

    sign_in(frame)
    expect(frame.locator("#published")).to_have_text("")
    frame.click("#publish")
    expect(frame.locator("#published")).to_contain_text("Published my-default-600 as user/kabyle. It is private")
    repo = site_hub.repos["user/kabyle"]
    assert repo.behaviour == "private"
    assert "tokenizer.json" in repo.files
    posts = [sent for sent in site_hub.requests if sent.method == "POST"]
    assert {sent.token for sent in posts} == {f"Bearer {USER_TOKEN}"}

    frame.get_by_label("Also publish a live demo").check()
    frame.get_by_label("Replace files that it already has").check()
    frame.click("#publish")
    expect(frame.locator("#published pre")).to_contain_text(f'<iframe src="{site_hub.url}/static/user/kabyle/"')
    assert site_hub.repos["spaces/user/kabyle"].behaviour == "private"
    assert b"/spaces/user/kabyle)" in repo.files["README.md"]
    frame.get_by_label("Make it public").check()
    frame.get_by_label("Replace files").check()
    frame.click("#publish")
    expect(frame.locator("#published")).to_contain_text("exists and is private, so nothing was sent")

    key = frame.evaluate("tokenloupe.key")
    assert not [address for address in addresses if key in address or USER_TOKEN in address]
    for step in ("/sign-in?", "/login/huggingface?", "/signed-in?"):
        (last, *_) = [address for address in reversed(addresses) if address.startswith(space + step)]
        assert last.endswith("__sign=pass")
    first_party.reload()
    assert outside.cookies_witnessed.pop() is None  # The token has left the browser.

    frame.get_by_role("button", name="Sign out").click()
    expect(frame.locator("[data-sign-in]")).to_be_visible()
    frame.click("#publish")
    expect(frame.locator("#published")).to_have_text("Sign in first.")
    for _ in range(2):  # The page goes on asking who is signed in, and asks again only once it has the last answer.
        outer.wait_for_event("response", lambda reply: "/gradio_api/run/" in reply.url)
    expect(frame.locator("#published")).to_have_text("Sign in first.")


def test_another_persons_sign_in_link_gives_them_nothing(new_browser, framed, outside, space):
    frame = framed(new_browser())
    open_tab(frame, "Share")
    link = frame.locator("[data-sign-in]").get_attribute("href")

    other = new_browser().new_page()
    other.goto(f"{outside.url}/link?{urlencode({'to': urljoin(space, link)})}")
    other.get_by_role("link", name="Follow").click()
    expect(other.locator("body")).to_contain_text("did not come from your own page")
    other.reload()
    expect(other.locator("body")).to_contain_text("did not come from your own page")
    other.goto(f"{space}/login/huggingface?{urlencode({'_target_url': link.replace('sign-in', '/signed-in')})}")
    other.get_by_role("link", name="Authorize").click()
    expect(other.locator("body")).to_contain_text("was not started from your own page")

    open_tab(frame, "Split")
    open_tab(frame, "Share")
    expect(frame.locator("[data-sign-in]")).not_to_have_attribute("href", link)
    expect(frame.locator("[data-sign-in]")).to_be_visible()


def test_messages_are_beside_their_controls_and_refused_storage_is_told(new_browser, framed):
    context = new_browser()
    context.add_init_script(_REFUSE_STORAGE)
    frame = framed(context)
    outer = frame.page
    open_tab(frame, "Train")
    train_the_example(frame)
    expect(frame.locator("#presence")).to_contain_text("Download your files and tokenizers before you leave")
    expect(frame.locator("[data-unsaved]")).to_be_visible()
    assert outer.locator("iframe").bounding_box()["height"] > 1.5 * _WINDOW_HEIGHT

    frame.click("#copy-link")
    assert_in_sight_of(frame.locator("#notice .tl-warning"), frame.locator("#copy-link"))
    copy_the_rest = frame.get_by_role("button", name="Copy a link to the rest")
    pressed = copy_the_rest.bounding_box()  # The button goes with its warning, once the link is copied.
    copy_the_rest.click()
    expect(frame.locator(".tl-toast")).to_contain_text("The link: copied")
    expect(frame.locator(".tl-toast")).to_be_in_viewport(ratio=1)
    assert 0 <= frame.locator(".tl-toast").bounding_box()["y"] - pressed["y"] - pressed["height"] < 60

    add_tokenizer(frame, "openai-community/gtp2")
    problem = frame.locator("#picker-problems [role=alert]")
    expect(problem).to_contain_text("openai-community/gtp2 was not found")
    assert_in_sight_of(problem, frame.locator("#picker"))
    expect(frame.locator("#picker [data-failed]")).to_contain_text("gtp2")

    open_tab(frame, "Split")
    type_text(frame, "Azul")
    with outer.expect_event("dialog") as asked:
        outer.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
