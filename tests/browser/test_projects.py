"""A project opens whole on another server, and `serve` keeps its user's work by itself."""

import os
import re
import signal
import sys
import time
import zipfile

from playwright.sync_api import expect

from ..support import server_pid, serving, unreachable_url
from .actions import (
    LANGUAGE_ROWS,
    PATIENCE_MS,
    assert_fits,
    card,
    download,
    downloaded_zip,
    fill,
    open_tab,
    type_text,
    upload,
    wait_for_arrival,
)
from .page_inputs import made_up_text

NOTES = "English;Kabyle;French\nHello there.;Azul fell-awen.;Bonjour.\nYes, please.;Ih, ttxil-k.;Oui, merci.\n"
SIZES = "#recipe-vocab_sizes"
TYPED = "Ur iẓri </script> 🫖"


def save(page, path):
    path.write_bytes(download(page, page.get_by_role("button", name="Save project")).read_bytes())
    return path


def train_tab(page):
    """What the tab says, and the files of the tokenizer that it advises, and those for a paper."""
    expect(page.locator("#train-finding .tl-plot polyline")).to_have_count(1)
    texts = [page.locator(area).text_content() for area in ("#train-status", "#train-finding", "#train-details")]
    for_a_paper = downloaded_zip(page, page.locator("#downloads button", has_text="Download for a paper"))
    assert b"kab\\_Latn.txt" in for_a_paper["methods.tex"]
    assert for_a_paper["figure.pdf"].startswith(b"%PDF")
    return texts, downloaded_zip(page, page.locator("#downloads a", has_text="✓")), for_a_paper


def test_a_project_saved_before_a_restart_opens_whole_after_it(visit, start_site, site, write, tmp_path):
    with start_site() as url:
        page = visit(f"{url}/?tokenizers=bytes")
        expect(page.locator("#project-note")).to_contain_text("kept for 60 minutes after you leave")
        wait_for_arrival(page)
        type_text(page, TYPED)
        open_tab(page, "Train")
        upload(page, "#corpus-files", write("kab_Latn.txt", made_up_text("kab_Latn", 300)))
        expect(page.locator("#train-summary")).to_contain_text("kab_Latn.txt")
        fill(page, SIZES, "300 400")
        page.click("#train")
        expect(page.locator("#picker")).to_contain_text("my-default-")
        before = train_tab(page)
        project = save(page, tmp_path / "kab.tokenloupe")
        secrets = [page.evaluate("tokenloupe.key"), "tokenloupe-server-", str(tmp_path)]
        secrets += re.findall(r'href="download/([^"]+)"', page.content())
        page.goto("about:blank")
    with zipfile.ZipFile(project) as archive:
        everything = "".join(name + archive.read(name).decode() for name in archive.namelist())
    assert len(secrets) > 3
    assert [secret for secret in secrets if secret in everything] == []

    page = visit(f"{site}/?tokenizers=gpt2", width=390)
    wait_for_arrival(page)
    upload(page, "#corpus-files", write("notes.csv", NOTES))
    expect(page.locator("#corpus-chooser input")).to_have_value("notes.csv")
    upload(page, "#project-file", write("cut.tokenloupe", project.read_bytes()[:-500]))
    expect(page.locator("#project-status")).to_contain_text("cut.tokenloupe is damaged")
    upload(page, "#project-file", project)
    expect(page.locator("#project-status")).to_contain_text("would replace what you have here: notes.csv")
    assert_fits(page)
    page.get_by_role("button", name="Replace my work").click()

    assert train_tab(page) == before
    expect(page.locator(SIZES).get_by_role("textbox")).to_have_value("300 400")
    expect(page.locator("#workspace-news")).to_have_text("")
    open_tab(page, "Languages")
    expect(page.locator("#tab-languages")).to_contain_text("was trained on this text")
    page = page.context.new_page()
    page.goto(site)
    expect(page.locator("#corpus-chooser input")).to_have_value("kab_Latn.txt")
    open_tab(page, "Split")
    expect(page.locator("#splits .tl-card")).to_have_count(2)
    expect(card(page, "bytes").locator(".tl-text")).to_have_text(TYPED)


def test_serve_keeps_its_users_work_until_it_is_deleted(visit, write, tmp_path):
    home = tmp_path / "home"
    kept = home / "projects"

    def serve(*arguments, port=None):
        command = [sys.executable, "-m", "tokenloupe", "serve", *map(str, arguments)]
        return serving(command, port=port, TOKENLOUPE_HOME=home, HF_ENDPOINT=unreachable_url(), HF_HOME=tmp_path)

    def wait_until(is_true):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not is_true():
            assert time.monotonic() < deadline
            page.wait_for_timeout(100)

    def assert_has_the_work(page):
        expect(page.locator("#corpus-chooser input")).to_have_value("notes.csv")
        expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
        expect(page.locator("#workspace-news")).to_have_text("")

    with serve() as url:
        page = visit(url)
        expect(page.locator("#project-note")).to_contain_text("kept on this computer until you delete it")
        open_tab(page, "Languages")
        upload(page, "#corpus-files", write("notes.csv", NOTES))
        expect(page.locator(LANGUAGE_ROWS)).to_have_count(3)
        page.locator("#languages .token", has_text="French").locator(".token-remove").click()
        assert_has_the_work(page)
        project = save(page, tmp_path / "notes.tokenloupe")
        wait_until(
            lambda: any(re.search('"languages": ."[^"]+", "[^"]+"]', p.read_text()) for p in kept.glob("*.json"))
        )
        page.goto("about:blank")
        os.kill(server_pid(url), signal.SIGKILL)
    assert kept.stat().st_mode & 0o077 == 0

    with serve() as url:
        page = visit(url)
        assert_has_the_work(page)
        with serve(project) as second_url:
            second = visit(second_url)
            assert_has_the_work(second)
            second.get_by_text("Other work kept on this computer (1)").click()
            second.get_by_role("button", name="Go to it").click()
            expect(second.locator("#project-status")).to_contain_text("Another tokenloupe server")
            second.goto("about:blank")

        page.reload()
        page.get_by_text("Other work kept on this computer (1)").click()
        page.locator("#kept-work").get_by_role("button", name="Delete").click()
        page.get_by_role("button", name="Press again").click()
        expect(page.locator("#kept-work")).to_have_text("")
        assert_has_the_work(page)
        page.get_by_text("Your files and tokenizers (1)").click()
        page.get_by_role("button", name="Delete everything").click()
        page.get_by_role("button", name="Press again").click()
        expect(page.locator("#workspace")).to_be_hidden()
        wait_until(lambda: not list(kept.glob("*.tokenloupe")))
        page.close()  # It is reloading, and would raise an error for each script that the server no longer sent.
    assert [path.name for path in kept.iterdir() if path.suffix != ".lock"] == []
