"""Correcting cuts on the page."""

import zipfile
from itertools import product

from playwright.sync_api import expect

from ..corpora.formats.flex_exports import flex_export
from ..making.sample_corpora import bundled_text
from ..support import npm_file
from .actions import (
    PATIENCE_MS,
    assert_fits,
    assert_harmless,
    download,
    downloaded_csv,
    open_tab,
    pieces,
    type_text,
    upload,
    wait_for_arrival,
    wait_for_results,
)
from .test_accessibility import serious_violations

SIZES = "#recipe-vocab_sizes :is(input, textarea)"
_AS_CUT = """item => [...item.querySelectorAll(".letter, .gap[aria-pressed=true]")]
    .map(part => part.matches(".gap") ? "|" : part.textContent).join("")"""


def train_on(page, path, size, goal="A good all-rounder"):
    wait_for_arrival(page)
    open_tab(page, "Train")
    upload(page, "#corpus-files", path)
    expect(page.locator("#train-summary")).to_contain_text(path.name)
    page.fill(SIZES, size)
    page.get_by_label(goal).check()
    page.click("#train")
    expect(page.locator("#checking li")).to_have_count(8)


def find(page, word):
    def is_the_answer(reply):
        return "component_server" in reply.url and reply.request.post_data_json["data"].get("query") == word

    # The word may be in the earlier list too, whose rows are about to be replaced.
    with page.expect_response(is_the_answer, timeout=PATIENCE_MS) as answer:
        page.get_by_label("Find a word").fill(word)
    expect(page.locator("#checking .word")).to_have_text([found["word"] for found in answer.value.json()["rows"]])
    row = page.locator(f'#checking li[data-word="{word}"]')
    expect(row).to_be_visible()
    return row


def as_cut(row):
    return row.evaluate(_AS_CUT)


def correct(page, wanted):
    """Click each gap that is not as in `wanted`. There must be one."""
    row = find(page, wanted.replace("|", ""))
    assert as_cut(row) != wanted
    ends = {len(wanted[:place].replace("|", "")) for place, mark in enumerate(wanted) if mark == "|"}
    for place, gap in enumerate(row.locator(".gap").all(), 1):
        if (gap.get_attribute("aria-pressed") == "true") != (place in ends):
            gap.click()
    assert as_cut(row) == wanted


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_total(page, total):
    expect(page.locator("#checking section:not([data-unsaved])")).to_contain_text(f"Only my corrections ({total})")


def test_five_words_corrected_by_clicking_are_cut_so_everywhere(page_with, visit, write, tmp_path):
    from transformers import AutoTokenizer

    words = ["".join(parts) for parts in product("bdgk", "aio", "lmn", ["|ler", "|den"])]
    phrases = [(" ".join(words[start : start + 3]), "a house") for start in range(0, len(words), 3)]
    page = page_with("bytes")
    train_on(page, write("tale.flextext", flex_export(phrases)), "320", "Follows morphemes")
    # All but the last go against the export's own morphemes. The last is not in the corpus.
    corrected = ["ba|ller", "dimd|e|n", "gonler", "k|al|de|n", "zu|rna|ler"]
    for wanted in corrected:
        correct(page, wanted)
    press(page, "Train again")
    expect(page.locator("#train-finding")).to_contain_text("What changed")
    expect(page.locator("#train-finding")).to_contain_text("before and is")
    page.reload()
    expect_total(page, 5)

    name = "my-morphemes2-320"
    text = " ".join(corrected).replace("|", "")
    expected = "|".join(corrected).split("|")
    with zipfile.ZipFile(download(page, page.locator("#downloads a", has_text=name))) as archive:
        archive.extractall(tmp_path / "made")
    stock = AutoTokenizer.from_pretrained(tmp_path / "made")
    assert [stock.decode([id_]).strip() for id_ in stock.encode(text, add_special_tokens=False)] == expected

    open_tab(page, "Split")
    type_text(page, text)
    expect(pieces(page, name)).to_have_text(expected)

    type_text(page, "other")
    open_tab(page, "Share")
    report = visit(download(page, page.locator("#report")).rename(tmp_path / "report.html").as_uri(), offline=True)
    report.get_by_role("textbox").fill(text)
    expect(report.locator(f'[data-name="{name}"] .tl-text > span')).to_have_text(expected)


def test_right_to_left_on_a_phone_with_no_gold_and_no_click_lost(visit, site, write):
    page = visit(f"{site}/?tokenizers=bytes", width=390, has_touch=True)
    train_on(page, write("arb_Arab.txt", bundled_text("arb_Arab")), "400")
    page.add_script_tag(path=npm_file("axe-core@4.10.3", "axe.min.js"))
    wait_for_results(page)
    assert serious_violations(page) == []
    assert_fits(page)

    row = find(page, "الحقوق")
    gaps = row.locator(".gap")
    boxes = [gap.bounding_box() for gap in gaps.all()]
    assert sorted(boxes, key=lambda box: -box["x"]) == boxes
    assert all(box["width"] >= 24 and box["height"] >= 44 for box in boxes)
    # Alef and waw do not join the next letter.
    strokes = row.locator("[data-stroke]").evaluate_all("spans => spans.map(span => span.dataset.stroke !== '')")
    assert strokes == [False, True, True, True, False]

    # The server hears nothing of these until after the reload.
    page.route("**/component_server/**", lambda route: route.abort())
    for place, gap in enumerate(gaps.all(), 1):
        if (gap.get_attribute("aria-pressed") == "true") != (place == 2):
            gap.tap()
    gaps.first.focus()
    for key in ["ArrowLeft", "ArrowLeft", "Space", "Space", "Space"]:
        page.keyboard.press(key)
    assert as_cut(row) == "ال|ح|قوق"
    expect(page.locator("#checking [role=alert]")).to_contain_text("have not reached the server")
    page.reload()
    page.unroute_all()
    expect_total(page, 1)
    assert as_cut(find(page, "الحقوق")) == "ال|ح|قوق"

    second = page.context.new_page()
    second.goto(f"{site}/")
    open_tab(second, "Train")
    expect_total(second, 1)
    press(second, "Undo")
    expect(gaps.nth(2)).to_have_attribute("aria-pressed", "false")
    marked = as_cut(find(second, "في"))
    press(second, "في is right")
    expect_total(page, 2)
    second.close()

    page.get_by_role("button", name="Corrections as a file").click()
    button = page.get_by_role("button", name="Download the corrections")
    assert downloaded_csv(page, button) == [{"word": "الحقوق", "cuts": "ال|حقوق"}, {"word": "في", "cuts": marked}]
    saved = write("saved.csv", download(page, button).read_text(encoding="utf-8"))
    page.get_by_label("Only my corrections").check()
    press(page, "Remove all corrections")
    expect_total(page, 0)
    upload(page, "#corrections-upload", saved)
    expect_total(page, 2)
    page.get_by_label("Only my corrections").uncheck()
    page.get_by_label("Find a word").fill("<img/src=x/onerror=window.hacked=1>")
    expect(page.locator("#checking .word")).to_have_text(["<img/src=x/onerror=window.hacked=1>"])
    assert_harmless(page)
    assert_fits(page)
    page.get_by_label("Find a word").clear()

    press(page, "Train again")
    expect(page.locator("#picker")).to_contain_text("my-default2-400")
    expect(page.locator("#picker")).not_to_contain_text("my-default-400")
    open_tab(page, "Split")
    type_text(page, "الحقوق")
    expect(pieces(page, "my-default2-400")).to_have_text(["ال", "حقوق"])

    train_on(page, write("later.txt", bundled_text("arb_Arab")[:3000]), "300")
    expect_total(page, 0)
    press(page, "Use the 2 corrections of arb_Arab.txt")
    expect_total(page, 2)
