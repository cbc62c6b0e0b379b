import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

from playwright.sync_api import expect

from tokenloupe import load_corpus
from tokenloupe.sharing.links import read_link

from ..support import HOSTILE, VERSION_1_LINKS
from .actions import (
    LANGUAGE_ROWS,
    assert_fits,
    assert_harmless,
    card,
    choose,
    clipboard,
    copied,
    download,
    downloaded_zip,
    fill,
    open_tab,
    pieces,
    train_the_example,
    type_text,
    upload,
)

_A4_TEXT_WIDTH = 718
_CLIPPED = """() => [...document.querySelectorAll(".tl-scroll, .tl-text")].filter(
  (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1
).length"""


def settings_in(link):
    fragment = link.partition("#")[2]
    return read_link("", fragment).model_dump(exclude_none=True)


def settings_in_snippet(snippet):
    return settings_in(re.search(r'#[^"]+', snippet)[0])


def made_kit(page):
    """The kit's files as text, and the link behind its badge."""
    page.click("#kit")
    kit = downloaded_zip(page, page.get_by_role("link", name="Download the kit"))
    files = {name: content.decode() for name, content in kit.items()}
    return files, re.search(r"badge\.svg\)\]\((.+?)\)", files["model-card-section.md"])[1]


def opened_report(page, visit, folder):
    path = download(page, page.locator("#report")).rename(folder / "report.html")
    return visit(path.as_uri(), offline=True)


@contextmanager
def serving_folder(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def test_a_link_restores_the_page_in_another_browser(page, visit, site):
    type_text(page, HOSTILE)
    open_tab(page, "Linguist's bench")
    fill(page, "#gold", "ev-ler")
    page.get_by_label("Hyphens mark boundaries").check()
    page.click("#copy-link")
    link = copied(page)
    assert link.startswith(f"{site}/#v1.")
    other = visit(link)
    expect(other.locator("#morphemes .tl-cuts").first).to_have_text("ev|ler")
    open_tab(other, "Split")
    expect(card(other, "gpt2").locator(".tl-text")).to_have_text(HOSTILE)
    assert_harmless(other)


def test_a_version_1_link_restores_every_setting(visit, site):
    page = visit(f"{site}/{VERSION_1_LINKS[1]}")
    expect(page.locator(".tl-heat tbody th bdi")).to_have_text(["Kabyle", "Oromo"])
    expect(page.locator("#finding")).to_contain_text("as for French")
    expect(page.locator("#comparison code")).to_contain_text("baseline:bytes | context:256")
    expect(page.locator("#chart")).to_be_hidden()
    page.click("#copy-link")
    stored = settings_in(VERSION_1_LINKS[1])
    again = settings_in(copied(page))
    assert {key: again[key] for key in stored} == stored
    open_tab(page, "Inspect")
    expect(page.locator("#ids")).to_be_visible()


def test_a_hand_written_query_and_a_damaged_link(visit, site):
    page = visit(f"{site}/?tokenizers=gpt2,kabyle-v2&text=red+kite")
    expect(pieces(page, "gpt2")).to_have_text(["red", " k", "ite"])
    expect(page.locator("#splits")).to_contain_text("Kabyle v2: ")
    for faulty in (VERSION_1_LINKS[0][:-9], "?view=pie"):
        page = visit(f"{site}/{faulty}")
        expect(page.locator("#notice")).to_contain_text("The default page is shown instead")
        expect(card(page, "gpt2")).to_contain_text("Taqbaylit")


def test_what_is_private_is_not_linked_but_is_reported_and_gets_a_kit(page, visit, write, tmp_path):
    type_text(page, HOSTILE)
    open_tab(page, "Train")
    train_the_example(page)
    open_tab(page, "Languages")
    name = HOSTILE.replace('"', "'")
    upload(page, "#corpus-files", write("notes.csv", f"English;{name}\nHello.;Azul.\nYes.;Ih.\n"))
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    page.click("#copy-link")
    expect(page.locator("#notice")).to_contain_text(
        "No link was copied. Only you can open: my-default-600, your corpus"
    )
    page.get_by_role("button", name="Copy a link to the rest").click()
    linked = visit(copied(page))
    expect(page.locator("#notice")).to_have_text("")
    expect(linked.locator(".tl-heat thead th")).to_have_count(3)  # The languages, gpt2 and the bytes.

    page.click("#copy-link")
    page.get_by_role("button", name="Report or publish").click()
    path = tmp_path / "report.html"
    saved = []
    page.on("download", lambda download: saved.append(download.suggested_filename))
    with page.expect_download() as pending:
        page.dblclick("#report")
    pending.value.save_as(path)
    report = visit(path.as_uri(), offline=True)
    expect(report.locator('[data-name="my-default-600"] .tl-text')).to_have_text(HOSTILE)
    expect(report.locator(".tl-bars")).to_contain_text(name)
    expect(report.locator("code").last).to_contain_text("corpus:notes.csv#")
    report.locator('[data-name="bytes"] .tl-text > span').first.hover()
    expect(report.locator(".tl-tip td")).to_have_text(["60", "<", "3C"])
    assert_harmless(report)

    expect(page.locator("#kit-tokenizer input")).to_have_value("my-default-600")
    kit, _ = made_kit(page)
    expect(page.locator("#kit-text")).to_contain_text("leaves out what only you can open: my-default-600, your corpus")
    assert len(kit) == 6
    assert r"| \<img src=x" in kit["model-card-section.md"]
    assert_harmless(page)
    assert saved.count("tokenloupe-report.html") == 1

    fill(page, "#kit-hub-id", "not an id!!")
    expect(page.locator("#kit-text")).to_be_hidden()
    page.click("#kit")
    expect(page.locator("#kit-status")).to_contain_text("“not an id!!” is not a Hub id")
    fill(page, "#kit-hub-id", "https://huggingface.co/user/kabyle ")
    _, badge = made_kit(page)
    assert settings_in(badge)["tokenizers"] == ["user/kabyle", "gpt2", "bytes"]

    # This host has no sign-in.
    expect(page.locator("#publish")).to_have_count(0)
    fill(page, "#repo", "user/kabyle")
    page.get_by_label("Make it public").check()
    expect(page.locator("#publish-help pre")).to_have_text("hf auth login\ntokenloupe publish . user/kabyle --public")
    assert "tokenizer.json" in downloaded_zip(page, page.get_by_role("link", name="Download my-default-600"))


def test_a_sample_of_a_private_corpus_is_in_no_link_embed_kit_or_report(page_with, write):
    page = page_with("bytes")
    upload(page, "#corpus-files", write("notes.csv", "English;Kabyle\nThe secret.;Lbaḍna.\nA secret.;Sser.\n"))
    expect(page.locator("#corpus-chooser input")).to_have_value("notes.csv")
    open_tab(page, "Languages")
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    page.locator('#bars [data-language="eng_Latn"]').click()
    expect(page.locator("#text textarea")).to_have_value("The secret.\nA secret.")
    type_text(page, "Edited. The secret.")
    choose(page, "#corpus-chooser", "Bundled")
    page.click("#copy-link")
    expect(page.locator("#notice")).to_contain_text("the text in Split, which is from your corpus")
    page.get_by_role("button", name="Copy a link to the rest").click()
    assert "text" not in settings_in(copied(page))

    open_tab(page, "Share")
    expect(page.locator("#snippet")).to_contain_text("leaves out what only you can open: the text in Split")
    assert "text" not in settings_in_snippet(page.locator("#snippet pre").inner_text())
    kit, badge = made_kit(page)
    expect(page.locator("#kit-text")).to_contain_text("The text in Split is from your corpus")
    assert "secret" not in settings_in(badge)["text"]
    assert "secret" not in "".join(ElementTree.fromstring(kit["tokenloupe-split-light.svg"]).itertext())

    contents = page.locator("#report-contents")
    expect(contents).to_contain_text("a line of the bundled text takes its place")
    assert "The secret" not in download(page, page.locator("#report")).read_text(encoding="utf-8")
    page.get_by_label("Include the text from my corpus").check()
    expect(contents).to_contain_text("“Edited. The secret.”")
    assert "Edited. The secret." in download(page, page.locator("#report")).read_text(encoding="utf-8")
    open_tab(page, "Split")
    type_text(page, "Mine")
    open_tab(page, "Share")
    expect(contents).to_contain_text("“Mine” (4 characters)")
    expect(contents).to_be_visible()
    expect(page.get_by_label("Include the text from my corpus")).to_be_hidden()


def test_the_kit_and_its_badge_follow_the_languages_tab(visit, site):
    page = visit(f"{site}/?tokenizers=gpt2,bytes&view=best&reference=fra_Latn&context=256")
    choose(page, "#mine", "Somali")
    expect(page.locator("#finding")).to_contain_text("Somali")
    open_tab(page, "Share")
    kit, badge = made_kit(page)
    section = kit["model-card-section.md"]
    assert re.findall(r"^\| (\w+) \| \d", section, re.MULTILINE) == ["Somali"]
    assert "French" in section

    behind = visit(badge)
    expect(behind.locator(".tl-heat tbody th bdi")).to_have_text(["Somali"])
    signature = behind.locator("#comparison code").text_content()
    assert "fra_Latn" in signature
    assert signature in section.replace("\\", "")

    page.locator("#picker .token-remove").nth(1).click()
    expect(page.locator("#kit-text")).to_be_hidden()


def test_the_report_and_embed_of_the_best_for_a_language_show_its_ranking(visit, site, tmp_path):
    page = visit(f"{site}/?tokenizers=gpt2,bytes&tab=languages&view=best&measure=premium")
    choose(page, "#mine", "Somali")
    expect(page.locator("#finding")).to_contain_text("Somali")
    finding = page.locator("#finding .tl-finding").text_content()
    ranking = page.locator(".tl-ranking li").all_text_contents()
    assert len(ranking) == 2
    open_tab(page, "Share")
    snippet = page.locator("#snippet pre")
    expect(snippet).to_contain_text("iframe")
    split_snippet = snippet.inner_text()
    page.get_by_label("The language chart").check()
    expect(snippet).not_to_have_text(split_snippet)
    embed = visit(re.search('src="(.+?)"', snippet.inner_text())[1])
    for shown in (embed, opened_report(page, visit, tmp_path)):
        expect(shown.locator(".tl-ranking li")).to_have_text(ranking)
        expect(shown.locator(".tl-finding").last).to_have_text(finding)


def test_a_report_of_the_map_has_the_map_and_prints_whole(visit, site, tmp_path):
    page = visit(f"{site}/?tokenizers=bytes&view=map&text={'line%0A' * 30}")
    expect(page.locator("#chart .point").first).to_be_attached()
    expect(page.locator("#finding")).not_to_contain_text("So far")
    dots = page.locator("#chart .scatterlayer .point").count()
    open_tab(page, "Share")
    page.click("#kit")
    languages = len(load_corpus().languages)
    expect(page.locator("#kit-status")).to_contain_text(f"shows {languages} languages, and a card has room for 40")

    report = opened_report(page, visit, tmp_path)
    expect(report.locator(".tl-map circle")).to_have_count(dots)
    somali = report.locator(".tl-map circle", has_text=re.compile("^Somali:")).first.bounding_box()
    icelandic = report.locator(".tl-map circle", has_text="Icelandic").bounding_box()
    assert somali["x"] > icelandic["x"]
    assert somali["y"] > icelandic["y"]

    report.set_viewport_size({"width": _A4_TEXT_WIDTH, "height": 1000})
    assert report.evaluate(_CLIPPED) == 3
    report.emulate_media(media="print")
    assert report.evaluate(_CLIPPED) == 0
    sheets = len(re.findall(rb"/Type /Page\b", report.pdf(format="A4")))
    assert sheets > 2 * languages / 70  # Two tables with a row for each, and no more than 70 rows fit on a sheet.


def test_the_embed_inside_an_iframe_on_another_origin(page, visit, write):
    type_text(page, "Ur iẓri")
    open_tab(page, "Share")
    snippet = page.locator("#snippet pre")
    split_snippet = snippet.inner_text()
    page.get_by_role("button", name="Copy the embed code").click()
    expect(page.locator(".tl-toast")).to_contain_text("The embed code: copied")
    assert clipboard(page) == split_snippet
    page.get_by_label("The language chart").check()
    expect(snippet).not_to_have_text(split_snippet)
    chart_snippet = snippet.inner_text()

    # Each carries only what it shows.
    split_settings = settings_in_snippet(split_snippet)
    assert split_settings["text"] == "Ur iẓri"
    assert split_settings.keys().isdisjoint({"conversation", "view"})
    chart_settings = settings_in_snippet(chart_snippet)
    assert chart_settings["view"] == "bars"
    assert chart_settings.keys().isdisjoint({"conversation", "text"})

    index = write("site/index.html", f'<body style="margin:0">{split_snippet}{chart_snippet}')
    with serving_folder(index.parent) as url:
        outer = visit(url, width=320)
    split = outer.frame_locator("iframe").nth(0)
    chart = outer.frame_locator("iframe").nth(1)
    expect(split.locator('[data-name="gpt2"] .tl-text')).to_have_text("Ur iẓri")
    split.get_by_label("Text", exact=True).fill(HOSTILE)
    expect(split.locator('[data-name="gpt2"] .tl-text')).to_have_text(HOSTILE)
    expect(chart.locator(LANGUAGE_ROWS)).to_have_count(12)
    for frame in outer.frames[1:]:
        assert_fits(frame)
        assert_harmless(frame)
