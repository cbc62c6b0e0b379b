import json
import re
from itertools import combinations, pairwise

import pytest
from playwright.sync_api import expect

from tokenloupe.tokenizer.loading import bytes_definition

from ..support import HOSTILE
from .actions import add_tokenizer, assert_harmless, card, clipboard, pieces, type_text
from .page_inputs import SILBE_REPOSITORY, small_silbe_tokens

# The widths of the word بيت: as the card's first three pieces, as one string, and with its letters kept apart.
_ARABIC_WIDTHS = """(text) => {
    const width = (content) => {
        const probe = text.appendChild(Object.assign(document.createElement("b"), {textContent: content}));
        probe.style.cssText = "font-weight: inherit; position: absolute";
        return probe.getBoundingClientRect().width;
    };
    const spans = [...text.children].slice(0, 3).reduce((sum, span) => sum + span.getBoundingClientRect().width, 0);
    return [spans, width("بيت"), width("ب\\u200cي\\u200cت")];
}"""

# For each count: the box that it is drawn in, and how many lines the text under it is on.
_COUNT_BOXES = """(counts) => counts.map((count) => {
    const style = getComputedStyle(count, "::before");
    const under = count.getBoundingClientRect();
    const width = parseFloat(style.width);
    const left = under.left + parseFloat(style.left) - width / 2;
    const top = under.top + parseFloat(style.top);
    const lines = new Set([...count.getClientRects()].map((box) => Math.round(box.top))).size;
    return { left, right: left + width, top, bottom: top + parseFloat(style.height), lines };
})"""


def lefts_of(locator):
    return [part.bounding_box()["x"] for part in locator.all()]


def test_the_first_screen_is_a_result_and_typing_asks_nothing_of_the_hub(default_page, site_hub):
    page = default_page
    expect(card(page, "gpt2").locator(".tl-text")).to_have_text(
        "Taqbaylit d tutlayt tameẓẓyant yellan deg tmurt n Leqbayel."
    )
    assert card(page, "gpt2").bounding_box()["y"] < 650
    expect(page.locator("#unavailable summary")).to_contain_text("Cijov-lang, Kabyle v2, Oromo-BBPE")

    expect(page.locator("#unavailable summary")).to_be_visible()
    type_text(page, "")
    before = len(site_hub.requests)
    page.locator("#text textarea").press_sequentially("Gewissensfreiheit", delay=5)
    expect(pieces(page, "silbe-16384")).to_have_text(small_silbe_tokens("Gewissensfreiheit", space=""))
    expect(card(page, "silbe-16384")).to_contain_text("fewest tokens here")
    assert len(site_hub.requests) == before


def test_an_example_that_loses_text_never_wins_and_the_switches_change_the_cuts(page_with):
    page = page_with("gpt2", "mbert")
    page.get_by_role("button", name="Amharic").click()
    expect(card(page, "mbert")).to_contain_text("loses text")
    expect(card(page, "mbert").locator(".lost").first).to_be_visible()
    expect(card(page, "mbert")).not_to_contain_text("fewest")

    type_text(page, "end with <|endoftext|> ok")
    expect(card(page, "gpt2").locator(".special")).to_have_text("<|endoftext|>")
    page.get_by_role("button", name="Options").click()
    page.get_by_label("Read special tokens as plain text").check()
    expect(pieces(page, "gpt2")).to_have_count(10)
    page.get_by_label("Add start and end tokens").check()
    expect(card(page, "mbert").locator(".special")).to_have_count(2)
    page.get_by_label("Show raw tokens").check()
    expect(pieces(page, "gpt2").last).to_have_text("Ġok")


def test_pointing_shows_the_tokens_and_lights_the_same_text(typing_page):
    page = typing_page
    type_text(page, "tea 🫖 ž")
    expect(pieces(page, "gpt2")).to_have_text(["te", "a", " 🫖", " ž"])
    expect(pieces(page, "gpt2").nth(2)).to_have_attribute("data-n", "3")
    pieces(page, "gpt2").first.hover()
    expect(page.locator(".tl-tip td")).to_have_text(["660", "te", "74 65"])
    expect(card(page, "bytes").locator(".lit")).to_have_text(["t", "e"])


def test_an_edit_anywhere_keeps_the_text_and_the_stripes(typing_page):
    page = typing_page
    shades = "(all) => all.map((segment) => getComputedStyle(segment).backgroundColor)"
    for text in ["a b c d e", "a x b c d e", "a x b c d y e", "a c d y e", "</span> a c d y e", "e", "e e", "e e e"]:
        type_text(page, text)
        expect(card(page, "gpt2").locator(".tl-text")).to_have_text(text)
        found = card(page, "gpt2").locator(".tl-text > .cut").evaluate_all(shades)
        assert all(left != right for left, right in pairwise(found)), text


def test_the_keyboard_steps_through_segments(typing_page):
    page = typing_page
    type_text(page, "tea")
    expect(pieces(page, "bytes")).to_have_count(3)
    card(page, "bytes").get_by_role("button", name="token table").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".tl-tip td")).to_have_text(["101", "e", "65"])


def test_arabic_stays_joined_and_english_left_to_right(page):
    type_text(page, "بيت red kite")
    expect(pieces(page, "bytes")).to_have_count(12)
    lefts = lefts_of(pieces(page, "bytes"))
    assert lefts[0] > lefts[1] > lefts[2] > lefts[11]
    assert lefts[4:] == sorted(lefts[4:])
    cut, joined, apart = card(page, "bytes").locator(".tl-text").evaluate(_ARABIC_WIDTHS)
    assert cut == pytest.approx(joined, abs=2)
    assert apart > joined + 8

    page.get_by_role("button", name="Options").click()
    page.get_by_label("Show raw tokens").check()
    tokens = card(page, "bytes").locator(".tl-text bdi")
    expect(tokens).to_have_count(15)
    lefts = lefts_of(tokens)
    assert lefts[:7] == sorted(lefts[:7], reverse=True)
    assert lefts[7:] == sorted(lefts[7:])
    assert lefts[-1] < lefts[6]


def test_each_count_stands_over_its_own_letter_and_clear_of_the_others(typing_page):
    page = typing_page
    page.set_viewport_size({"width": 390, "height": 900})
    type_text(page, "ẓ ṭṭ ž 🫖 " * 12 + "ɣ👩🏽‍🔬 لا الله الإعلان सभी मनुष्यों")
    expect(card(page, "gpt2").locator(".tl-text")).to_contain_text("मनुष्यों")
    for name in ("gpt2", "bytes"):
        boxes = card(page, name).locator(".count").evaluate_all(_COUNT_BOXES)
        assert len(boxes) == card(page, name).locator(".many").count() > 40
        assert {box["lines"] for box in boxes} == {1}
        for first, second in combinations(boxes, 2):
            across = max(first["left"] - second["right"], second["left"] - first["right"])
            down = max(first["top"] - second["bottom"], second["top"] - first["bottom"])
            assert across >= 0 or down >= 0


def test_the_picker_makes_a_chip_only_of_a_whole_new_name_and_marks_one_that_fails(page, site_hub):
    chips = page.locator("#picker .token")
    box = page.locator("#picker input")
    for typed in ("", "  ", "smol", "GPT2", "bytes", "utf-8 BYTES "):
        add_tokenizer(page, typed)
    expect(page.locator(".tl-toast")).to_have_text("UTF-8 bytes is already chosen.")
    box.fill("half/typ")
    box.blur()
    expect(box).to_have_value("half/typ")
    for typed in ("MBERT", "late/comer", "https://huggingface.co/Late/Comer"):
        add_tokenizer(page, typed)
    expect(chips).to_have_text(["gpt2", "UTF-8 bytes", "mBERT", "late/comer"])
    expect(page.locator("#picker [data-failed]")).to_have_text(["late/comer"])
    expect(page.locator("#picker-problems")).to_contain_text("late/comer was not found")
    expect(page.locator("#splits").get_by_text("not found")).to_be_hidden()

    site_hub.add("late/comer", {"tokenizer.json": bytes_definition().json.encode()})
    page.locator("#picker-problems").get_by_role("button", name="Try again").click()
    expect(card(page, "late/comer")).to_be_visible()
    expect(page.locator("#picker [data-failed]")).to_have_count(0)


def test_each_newline_is_visible_and_breaks_the_line(typing_page):
    page = typing_page
    type_text(page, "red\n\n\nkite")
    expect(card(page, "gpt2").locator(".nl")).to_have_count(3)
    newlines = card(page, "gpt2").locator(".nl")
    tops = newlines.evaluate_all("marks => marks.map(mark => mark.getClientRects()[0].top)")
    assert tops[0] < tops[1] < tops[2] < pieces(page, "gpt2").last.bounding_box()["y"]


def test_a_long_text_is_paged_but_counted_and_copied_whole(typing_page):
    page = typing_page
    type_text(page, "a" * 1000 + "b" * 10)
    expect(card(page, "bytes").locator("dd").first).to_have_text("1,010")
    page.get_by_role("button", name="Next").click()
    expect(card(page, "bytes").locator(".tl-text")).to_have_text("b" * 10)
    card(page, "bytes").get_by_role("button", name="ids").click()
    expect(page.locator(".tl-toast")).to_contain_text("The ids: copied")
    assert json.loads(clipboard(page)) == [97] * 1000 + [98] * 10
    card(page, "bytes").get_by_role("button", name="token table").click()
    expect(page.locator(".tl-toast").last).to_contain_text("token table: copied")
    assert clipboard(page).splitlines()[1] == "97\ta\ta\t61\t"


def test_typing_shows_the_page_that_is_typed_on_and_a_lost_server_says_so(typing_page):
    page = typing_page
    type_text(page, "red kite " * 300)
    expect(page.locator("#splits .tl-pager")).to_contain_text("Page 1 of 3")
    page.keyboard.type("ẓ")
    expect(page.locator("#splits .tl-pager")).to_contain_text("Page 3 of 3")
    expect(card(page, "gpt2").locator(".tl-text")).to_have_text(re.compile("kite ẓ$"))
    expect(card(page, "bytes").locator("dd").first).to_have_text("2,703")
    page.context.set_offline(True)
    page.keyboard.type("r")
    expect(page.locator("#splits")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.keyboard.type("i")
    expect(card(page, "gpt2").locator(".tl-text")).to_have_text(re.compile("kite ẓri$"))


def test_text_past_the_limit_is_refused_and_kept(typing_page):
    page = typing_page
    type_text(page, "a " * 100_001)
    expect(page.locator("#splits")).to_contain_text("200,002 characters; the limit is 200,000")
    assert len(page.input_value("#text textarea")) == 200_002


def test_text_stays_text(page):
    type_text(page, HOSTILE)
    expect(card(page, "gpt2").locator(".tl-text")).to_have_text(HOSTILE)
    add_tokenizer(page, HOSTILE)
    expect(page.locator("#picker-problems")).to_contain_text(f"{HOSTILE}” is not a Hub id")
    expect(page.locator("#splits summary")).to_have_text(f"Not loaded: {HOSTILE}")
    assert_harmless(page)


def test_a_lone_surrogate_gets_a_normal_reply(typing_page):
    page = typing_page
    page.locator("#text textarea").evaluate(
        "box => { box.value = 'a\\ud800b'; box.dispatchEvent(new Event('input')); }"
    )
    expect(pieces(page, "bytes")).to_have_count(3)


def test_typed_ids_load_without_the_hosts_token_and_fail_one_by_one(page, site_hub):
    tiny = json.loads(bytes_definition().json)
    site_hub.add("visitor/fine", {"tokenizer.json": json.dumps(tiny).encode()})
    site_hub.add("host/secret", {"tokenizer.json": json.dumps(tiny).encode()}, "private")
    doubling = {"type": "Replace", "pattern": {"Regex": "."}, "content": "x" * 50}
    bomb = tiny | {"normalizer": {"type": "Sequence", "normalizers": [doubling] * 12}}
    site_hub.add("visitor/bomb", {"tokenizer.json": json.dumps(bomb).encode()})
    for spec in ("host/secret", "visitor/bomb", "https://huggingface.co/visitor/fine"):
        add_tokenizer(page, spec)
    expect(page.locator("#splits .tl-card h2").last).to_have_text("visitor/fine")
    expect(page.locator("#picker-problems")).to_contain_text("host/secret was not found")
    expect(page.locator("#picker-problems")).to_contain_text(re.compile("visitor/bomb (crashed|took over)"))
    expect(page.locator("#splits .tl-card")).to_have_count(3)
    typed_requests = [sent for sent in site_hub.requests if re.search("visitor/|host/", sent.path)]
    assert {sent.token for sent in typed_requests} == {None}


def test_a_repository_with_several_tokenizers_offers_the_choice(page):
    add_tokenizer(page, SILBE_REPOSITORY)
    page.locator("#picker-problems").get_by_role("button", name="silbe-4096.json").click()
    expect(card(page, f"{SILBE_REPOSITORY}:silbe-4096.json")).to_be_visible()
    expect(page.locator("#picker-problems button")).to_have_count(0)
