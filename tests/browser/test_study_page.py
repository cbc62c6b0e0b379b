from playwright.sync_api import expect

from .actions import download, fill, open_tab, upload
from .page_inputs import made_up_text

METHODS = ["BPE", "Phrase-spanning BPE", "Unigram", "UTF-8 bytes"]


def assert_shows_the_study(area):
    expect(area.locator(".tl-legend li")).to_have_text(METHODS)
    expect(area.locator(".tl-plot polyline")).to_have_count(3)
    rows = area.locator("table", has_text="Bits/char").locator("tbody tr")
    expect(rows).to_contain_text(METHODS)
    expect(rows.filter(has_text="✓ pick")).to_have_count(1)
    return rows.all_text_contents()


def test_trying_them_all_survives_a_reload_and_a_project_and_reaches_the_report(page_with, visit, write, tmp_path):
    page = page_with("bytes")
    open_tab(page, "Train")
    upload(page, "#corpus-files", write("kab_Latn.txt", made_up_text("kab_Latn", 300)))
    expect(page.locator("#train-summary")).to_contain_text("kab_Latn.txt")
    page.get_by_label("Try them all").check()
    fill(page, "#recipe-vocab_sizes", "500")
    page.click("#train")
    expect(page.locator("#downloads a")).to_contain_text(["my-study-bpe-500", "phrases-500", "unigram-500"])
    rows = assert_shows_the_study(page.locator("#train-finding"))
    expect(page.locator("#picker .token", has_text="my-study")).to_have_count(1)

    page.reload()
    expect(page.get_by_label("Try them all")).to_be_checked()
    assert assert_shows_the_study(page.locator("#train-finding")) == rows
    project = download(page, page.get_by_role("button", name="Save project")).rename(tmp_path / "kab.tokenloupe")

    page = page_with("bytes")
    upload(page, "#project-file", project)
    expect(page.locator("#picker")).to_contain_text("my-study")
    open_tab(page, "Train")
    expect(page.get_by_label("Try them all")).to_be_checked()
    assert assert_shows_the_study(page.locator("#train-finding")) == rows
    expect(page.locator("#train-status")).to_have_text("Made from kab_Latn.txt.")

    open_tab(page, "Share")
    path = download(page, page.locator("#report")).rename(tmp_path / "report.html")
    assert assert_shows_the_study(visit(path.as_uri(), offline=True).locator("body")) == rows
