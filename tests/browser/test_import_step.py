import re

from playwright.sync_api import expect

from ..corpora.formats.test_tables import workbook
from .actions import LANGUAGE_ROWS, assert_fits, assert_harmless, open_tab, upload

HOSTILE = "<img src=x onerror=window.hacked=1>"
PAIRS = f"Go home.\tDdu s axxam.\tCC-BY 2.0 credit {HOSTILE}\nGo home.\tDdu s axxam.\tCC-BY 2.0 credit 2\n"
PAIRS += "Good morning.\tAzul fell-ak.\tCC-BY 2.0 credit 3\n"


def expect_languages(page, *names):
    expect(page.locator(f"{LANGUAGE_ROWS} th bdi")).to_have_text(list(names))


def test_what_was_read_is_shown_corrected_and_followed_by_every_tab(page_with, write):
    page = page_with("bytes")
    open_tab(page, "Languages")
    upload(page, "#corpus-files", write("pairs.txt", PAIRS))
    form = page.locator("#corpus-reading")
    expect(form.get_by_text("left out: it holds the same wording in every row")).to_be_visible()
    expect(form.get_by_text(HOSTILE)).to_be_visible()
    assert_harmless(page)
    expect_languages(page, "column 1", "column 2")

    form.get_by_label("Language of column 1").fill("English")
    form.get_by_label("Drop repeated lines").check()
    form.get_by_label("Language of column 2").fill("kab")
    page.keyboard.press("Enter")
    expect_languages(page, "English", "Kabyle")
    expect(form).to_contain_text("Dropped 2 duplicate lines")

    # Choices that give no corpus change nothing.
    form.get_by_role("checkbox", name="column 1").uncheck()
    form.get_by_role("checkbox", name="column 2").uncheck()
    form.get_by_role("button", name="Apply").click()
    expect(page.locator("#corpus-status")).to_contain_text("Tick at least one")
    form.get_by_role("checkbox", name="column 2").check()
    form.get_by_role("button", name="Apply").click()
    expect_languages(page, "Kabyle")
    expect(form.get_by_role("checkbox", name="column 2")).to_be_checked()
    expect(form.get_by_role("checkbox", name="column 1")).not_to_be_checked()
    expect(form.get_by_label("Language of column 2")).to_have_value("Kabyle")
    expect(form.get_by_text("Not applied yet")).to_be_hidden()

    upload(page, "#corpus-more", write("French.txt", "Rentre.\nRentre.\nBonjour."))
    expect(page.locator("#corpus-chooser input")).to_have_value("pairs.txt and French.txt")
    expect(page.locator(LANGUAGE_ROWS)).to_have_count(2)
    form.locator("summary").click()
    page.reload()
    expect(form.locator("summary")).to_contain_text("Read 2 aligned texts")
    expect(form.get_by_role("button", name="Apply")).to_be_hidden()
    open_tab(page, "Train")
    expect(page.locator("#train-summary")).to_contain_text(re.compile("Kabyle.*French", re.DOTALL))
    expect(page.locator("#train-summary")).not_to_contain_text("English")


def test_an_encoding_is_corrected_and_a_clean_hub_file_needs_no_click(visit, site, site_hub, write):
    page = visit(f"{site}/?tokenizers=bytes", width=390)
    form = page.locator("#corpus-reading")
    expect(page.locator("#splits .tl-card")).to_have_count(1)
    # In Windows-1251, these Ukrainian letters happen to be nearly all valid UTF-8.
    upload(page, "#corpus-files", write("notes.txt", "Ні Ті Рі Ді Ні\nя", "cp1251"))
    expect(form.locator("summary")).to_contain_text("Line 2 of notes.txt has a byte that is not UTF-8")
    page.reload()
    form.get_by_label("Encoding of notes.txt").select_option("Windows-1251")
    form.get_by_role("button", name="Apply").click()
    expect(form.get_by_text("Ні Ті Рі Ді Ні")).to_be_visible()
    expect(page.locator("#corpus-chooser input")).to_have_value("notes.txt")

    site_hub.add("datasets/some/set", {"pairs.jsonl": b'{"en": "Yes.", "fr": "Oui."}\n{"en": "No.", "fr": "Non."}'})
    page.get_by_role("button", name="Formats, Hub").click()
    expect(page.locator("#corpus-hub")).to_contain_text("ELAN")
    assert_fits(page)
    page.get_by_label("Or a data set").fill("some/set:pairs.jsonl")
    page.locator("#corpus-hub").get_by_role("button", name="Load").click()
    expect(form.locator("summary")).to_contain_text("pairs.jsonl: Read 2 aligned texts, 15 characters.")
    expect(form.get_by_role("button", name="Apply")).to_be_hidden()
    expect(form.get_by_label("Encoding of pairs.jsonl")).to_have_value("")


def test_the_header_row_and_the_alignment_are_set_and_survive_a_reload(page_with, write):
    page = page_with("bytes")
    open_tab(page, "Languages")
    # The English lines are long where the French ones are short.
    english = [f"Line {number} is {'very ' * (number * 7 % 30)}long." for number in range(40)]
    french = [f"La ligne {number} est {'très ' * (30 - number * 7 % 30)}longue." for number in range(40)]
    upload(page, "#corpus-files", write("eng.txt", "\n".join(english)))
    form = page.locator("#corpus-reading")
    expect(form.locator("summary")).to_contain_text("Read 1 text")
    upload(page, "#corpus-more", write("fra.csv", "\n".join(["text", *french])))
    expect(form).to_contain_text("French is not aligned with English, so there is no premium")
    header = form.get_by_label("Header row of fra.csv")
    tick = form.get_by_label("These texts translate each other")
    expect(header).to_contain_text("Row 1, as detected")

    header.select_option("none")
    form.get_by_role("button", name="Apply").click()
    expect(form).to_contain_text("has 41 lines")
    header.select_option("1")
    tick.check()
    form.get_by_role("button", name="Apply").click()
    expect(form.locator("summary")).to_contain_text("Read 2 aligned texts")

    page.reload()
    expect(tick).to_be_checked()
    expect(header).to_have_value("1")
    expect(form).to_contain_text("French is taken as aligned with English, as you chose")


def test_two_sheets_english_columns_have_a_name_each(page_with, tmp_path):
    sheets = {
        "North": [["English", "French"], ["The cat is asleep.", "Le chat dort."], ["It is raining.", "Il pleut."]],
        "South": [["English", "Spanish"], ["Tea is ready.", "El té está listo."], ["Come here.", "Ven aquí."]],
    }
    page = page_with("bytes")
    open_tab(page, "Languages")
    upload(page, "#corpus-files", workbook(tmp_path / "phrases.xlsx", sheets))
    names = page.locator(".tl-heat tbody th bdi")
    expect(names).to_have_count(4)
    expect(names.filter(has_text=re.compile("English.*North"))).to_have_count(1)
    expect(names.filter(has_text=re.compile("English.*South"))).to_have_count(1)
