"""What the page hands out, it opens again."""

from playwright.sync_api import expect

from .actions import download, downloaded_zip, open_tab, train_the_example, upload


def test_a_downloaded_zip_opens_under_its_name_and_shows_its_longest_tokens(page_with, write):
    page = page_with("bytes")
    open_tab(page, "Train")
    train_the_example(page)
    open_tab(page, "Share")
    expect(page.locator("#publish-tokens .tl-chip")).to_have_count(20)
    longest = page.locator("#publish-tokens .tl-chip").all_inner_texts()
    saved = download(page, page.locator("#publish-help").get_by_role("link", name="Download my-default-600"))
    archive = write("my-default-600.zip", saved.read_bytes())

    other = page_with("bytes")
    open_tab(other, "Inspect")
    other.get_by_role("button", name="Open a tokenizer from your computer").click()
    upload(other, "#tokenizer-files", archive)
    expect(other.locator("#upload-status")).to_have_text("Opened as my-default-600, for you alone.")
    expect(other.locator("#overview")).to_contain_text("600 tokens")
    upload(other, "#tokenizer-files", archive)
    expect(other.locator("#upload-status")).to_contain_text("Opened as my-default-600_2,")
    open_tab(other, "Share")
    expect(other.locator("#publish-tokens .tl-chip")).to_have_text(longest)


def test_an_export_outlives_another_tabs_export_and_opens_under_its_name(page_with, site, write):
    def export(tab, name):
        expect(tab.locator("#splits .tl-card")).to_have_count(1)
        open_tab(tab, "Inspect")
        expect(tab.locator("#overview h2")).to_be_visible()
        tab.locator("#inspect-section").get_by_label("Export").check()
        tab.click("#export")
        link = tab.locator("#exported a")
        expect(link).to_have_text(f"Download {name}.zip")
        return link

    page = page_with("gpt2")
    first = export(page, "gpt2")
    other_tab = page.context.new_page()
    other_tab.goto(f"{site}/?tokenizers=bytes")
    assert "tokenizer.json" in downloaded_zip(other_tab, export(other_tab, "bytes"))

    archive = write("gpt2.zip", download(page, first).read_bytes())
    page.get_by_role("button", name="Open a tokenizer from your computer").click()
    upload(page, "#tokenizer-files", archive)
    expect(page.locator("#overview h2")).to_have_text("my-gpt2")
    expect(page.locator("#overview")).to_contain_text("50,257 tokens")
