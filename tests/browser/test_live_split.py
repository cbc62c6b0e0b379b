"""The live Split, opened from disk with no network."""

import base64
import gzip
import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import tokenloupe
from tokenloupe.output.charts import COLOURS
from tokenloupe.sharing.browser_tokenizer import live_page, pack
from tokenloupe.sharing.links import LinkState, make_link, read_link
from tokenloupe.splitting.views import splits_html

from ..support import HOSTILE, flores, flores_sample, lines, real, tangled_texts
from . import pipelines

CASES = [
    "tea 🫖 ž",
    "雨傘",
    "чай",
    "red   kite flies",
    "cafe\u0301 noir",
    "한글",
    "red\n\n\nkite",
    "بيت red kite",
    "iẓri",
    "ሰላም ለዓለም",
    "a\x04!? b",
    "\x04\x01a\x04 b",
    "row  7",
    "end with <|endoftext|> ok",
    "<unk> [UNK]",
    "   ",
    "",
    "a\ud83d b",
    "e" + "\u0301" * 40,
    HOSTILE,
]
# For each text, what the page shows once it is typed, and the app's markup as this browser reads that.
TYPE_AND_READ = """async (cases) => {
  const box = document.querySelector("textarea");
  const read = (root) => {
    const copy = root.cloneNode(true);
    for (const element of copy.querySelectorAll("*")) {
      for (const name of ["data-live", "data-strong"]) element.removeAttribute(name);
      if (element.dataset.tokens) element.dataset.tokens = JSON.stringify(JSON.parse(element.dataset.tokens));
      for (const { name, value } of [...element.attributes].sort((a, b) => a.name.localeCompare(b.name))) {
        element.removeAttribute(name);
        element.setAttribute(name, value);
      }
    }
    return [...copy.querySelectorAll(".tl-legend, .tl-legend + .tl-note, .tl-card")].map((each) => each.outerHTML);
  };
  const differences = [];
  for (const [text, html] of JSON.parse(cases)) {
    box.value = text;
    box.dispatchEvent(new Event("input"));
    await Promise.all(tokenloupe.names.map((name) => tokenloupe.encode(name, "")));
    for (const segment of document.querySelectorAll(".tl-text > .cut + .cut")) {
      const [own, before] = [segment, segment.previousSibling].map((each) => getComputedStyle(each).backgroundColor);
      const isPlain = [segment, segment.previousSibling].every((each) => !each.matches(".lost, .special"));
      if (isPlain && own === before) differences.push([text, "Two neighbours have one shade."]);
    }
    const theirs = read(Object.assign(document.createElement("div"), { innerHTML: html }));
    const ours = read(document.querySelector(".tl-live"));
    const index = theirs.findIndex((part, index) => part !== ours[index]);
    if (index < 0) continue;
    const at = Math.max([...theirs[index].split("")].findIndex((unit, at) => unit !== ours[index]?.[at]) - 90, 0);
    const around = (part) => part?.slice(at, at + 200);
    differences.push([text, theirs[index].slice(0, 70), around(theirs[index]), around(ours[index])]);
  }
  return differences.sort((a, b) => a[0].length - b[0].length);
}"""
ALL_OPEN = "Promise.allSettled(tokenloupe.names.map((name) => tokenloupe.encode(name, '')))"


def page_html(tokenizers, text, options=(), pack=pack):
    return live_page("Live", [pack(each, text, options) for each in tokenizers], text, options=options)


@pytest.fixture
def opened(visit, write):
    def open_page(tokenizers, text="red kite", **options):
        path = write("live.html", page_html(tokenizers, text, **options))
        page = visit(path.as_uri(), offline=True)
        page.evaluate(ALL_OPEN)
        return page

    return open_page


@pytest.fixture
def from_json(write):
    def load(name, source):
        return replace(tokenloupe.load_tokenizer(write(f"{name}/tokenizer.json", source)), name=name, label=name)

    return load


def card(page, name):
    return page.locator(f'.tl-card[data-name="{name}"]')


def figure(page, name, title):
    return card(page, name).locator(".tl-figures div", has_text=re.compile(f"^{title}")).first.locator("dd")


def segments(page, name):
    return card(page, name).locator(".tl-text > span")


def differences_from_the_app(page, tokenizers, texts, options=()):
    asked = {option: True for option in options if option != "raw"}
    cases = []
    for text in texts:
        text = re.sub("\r\n?", "\n", text)  # As a <textarea> holds it.
        cuts = [(each, COLOURS[index], tokenloupe.split(each, text, **asked)) for index, each in enumerate(tokenizers)]
        cases.append((text, splits_html(cuts, raw="raw" in options, buttons=False)))
    return page.evaluate(TYPE_AND_READ, json.dumps(cases))[:6]


def test_it_draws_what_the_app_draws(opened):
    tokenizers = list(map(real, ["gpt2", "xlm-roberta", "mbert", "smollm2", "google-bert/bert-base-uncased"]))
    texts = [*CASES, *(line[:50] for line in flores_sample(1)), *tangled_texts(200)]
    assert not differences_from_the_app(opened(tokenizers), tokenizers, texts)


def test_it_draws_loss_as_the_app_does_for_every_kind_of_model(opened, from_json):
    sources = pipelines.whole_models() | {"removing": pipelines.split_by(r"\s|e", "removed")}
    del sources["unknown, with bytes"]  # The library's own offsets are out of order for it.
    tokenizers = [from_json(name, source) for name, source in sources.items()]
    assert not differences_from_the_app(opened(tokenizers), tokenizers, [*CASES, *tangled_texts(80)])


def test_it_follows_the_options_of_split(opened):
    tokenizers = list(map(real, ["FacebookAI/roberta-base", "google/flan-t5-small", "bytes"]))
    options = ("raw", "bos_eos", "specials_as_text")
    assert not differences_from_the_app(opened(tokenizers, options=options), tokenizers, [*CASES, "a</s>"], options)


def test_known_cuts_hover_and_pages(opened):
    page = opened([real("gpt2"), real("smollm2")])
    box = page.get_by_label("Type or paste a text")
    box.fill("tea 🫖 ž")
    expect(segments(page, "gpt2")).to_have_text(["te", "a", " 🫖", " ž"])
    expect(figure(page, "gpt2", "tokens")).to_have_text("7")
    segments(page, "gpt2").first.hover()
    expect(page.locator(".tl-tip td")).to_have_text(["660", "te", "74 65"])
    page.mouse.move(0, 0)

    box.fill("a\x04!? b")
    expect(figure(page, "smollm2", "lost")).to_have_text("1")
    box.fill("red " * 300 + "kite")
    expect(page.locator(".tl-live-pager")).to_contain_text("Characters 1,001 to 1,204 of 1,204")
    expect(segments(page, "gpt2").last).to_have_text("ite")
    page.get_by_role("button", name="Earlier").click()
    expect(segments(page, "gpt2")).to_have_count(251)
    expect(figure(page, "gpt2", "tokens")).to_have_text("302")

    box.fill("a" * 200_001)
    expect(page.get_by_role("alert")).to_contain_text("the box takes 200,000")
    expect(page.locator(".tl-text")).to_have_count(0)
    box.fill("row  7")
    expect(figure(page, "smollm2", "tokens")).to_have_text("3")


def test_stored_truncation_padding_and_dropout_are_off(opened):
    page = opened([])
    gpt2 = json.loads(real("gpt2").read().json)
    gpt2["model"]["dropout"] = 0.2
    sources = {"dropout": json.dumps(gpt2), "padded": real("sentence-transformers/all-MiniLM-L6-v2").read().json}
    for name, source in sources.items():
        page.evaluate("([name, json]) => tokenloupe.add(name, Promise.resolve(json))", [name, source])
    count = "async ([name, text]) => (await tokenloupe.encode(name, text)).length"
    assert page.evaluate(count, ["dropout", "The lighthouse keeper counted seventeen ships."]) == 7
    assert page.evaluate(count, ["padded", "red kite " * 150]) == 300
    expect(figure(page, "padded", "tokens")).to_have_text("2")
    page.evaluate("tokenloupe.remove('dropout')")
    assert page.evaluate("tokenloupe.names") == ["padded"]
    expect(page.locator(".tl-card")).to_have_count(1)


def test_the_first_cut_shows_and_the_others_answer_while_one_loads(opened, visit, write):
    without_scripts = visit(write("still.html", page_html([real("gpt2")], "\ntea")).as_uri(), java_script_enabled=False)
    expect(segments(without_scripts, "gpt2")).to_have_text(["\n", "te", "a"])
    expect(without_scripts.locator("textarea")).to_have_value("\ntea")

    # The file ends before its larger vocabulary does.
    html = page_html([real("gpt2"), real("bytes")], "tea")
    short = visit(write("short.html", html[:-1_000]).as_uri())
    expect(card(short, "gpt2")).to_contain_text("may have been cut short")
    expect(segments(short, "gpt2")).to_have_text(["te", "a"])
    assert short.evaluate("tokenloupe.encode('bytes', 'a')") == [97]

    page = opened([real("bytes")])
    page.evaluate("void tokenloupe.add('slow', new Promise((resolve) => (window.arrive = resolve)))")
    page.locator("textarea").fill("abc")
    expect(figure(page, "bytes", "tokens")).to_have_text("3")
    expect(card(page, "slow")).to_contain_text("Loading")
    page.evaluate("(json) => arrive(json)", real("bytes").read().json)
    expect(segments(page, "slow")).to_have_text(["a", "b", "c"])


def test_what_is_not_covered_or_fails_its_probes_keeps_only_its_first_cut(opened, from_json):
    scripts = pipelines.over_bytes(pre_tokenizer=pipelines.pre_tokenizers.UnicodeScripts())
    tokenizers = [from_json("scripts", scripts), from_json("disagrees", pipelines.over_bytes()), real("bytes")]

    def pack_with_a_wrong_probe(tokenizer, *arguments):
        packed = pack(tokenizer, *arguments)
        contents = json.loads(gzip.decompress(base64.b64decode(packed.source["packed"])))
        if tokenizer.name == "disagrees":
            contents["probes"][-1][1][-1] += 1
        return replace(
            packed, source={"packed": base64.b64encode(gzip.compress(json.dumps(contents).encode())).decode()}
        )

    page = opened(tokenizers, pack=pack_with_a_wrong_probe)
    expect(card(page, "scripts")).to_contain_text("holds for this text only")
    expect(figure(page, "scripts", "tokens")).to_have_text(str(len(tokenizers[0].encode("red kite"))))
    page.locator("textarea").fill("abcd")
    expect(figure(page, "bytes", "tokens")).to_have_text("4")
    expect(card(page, "scripts")).to_contain_text("cannot reproduce its pre-tokenizer, UnicodeScripts")
    expect(card(page, "disagrees")).to_contain_text("does not cut its test texts as it should")
    expect(page.locator(".tl-text")).to_have_count(1)
    with pytest.raises(Exception, match="test texts"):
        page.evaluate("tokenloupe.encode('disagrees', 'a')")
    with pytest.raises(Exception, match="cannot be read"):
        page.evaluate("tokenloupe.add('broken', '<html>')")


def test_text_names_and_tokens_stay_text(opened, from_json):
    hostile = f"</script></textarea><!--<script>{HOSTILE}"
    tokenizer = from_json("added", pipelines.over_bytes(added=[hostile]))
    page = opened([replace(tokenizer, name=hostile, label=hostile)], hostile)
    assert page.evaluate("tokenloupe.names") == [hostile]
    expect(page.locator("textarea")).to_have_value(hostile)
    expect(page.locator(".tl-card h2")).to_have_text(hostile)
    expect(page.locator(".tl-text > span")).to_have_text([hostile])
    page.locator(".tl-text > span").hover()
    page.locator("[type=file]").set_input_files({"name": HOSTILE, "mimeType": "text/plain", "buffer": b"red"})
    expect(page.locator(".tl-live-counts")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hacked") is None


def test_a_file_gives_the_librarys_figures(opened, write):
    tokenizers = [real("gpt2"), real("mbert")]
    text = "\n".join([*lines(flores("amh_Ethi"))[:30], "", "  ", " red kite ", *lines(flores("kab_Latn"))[:150]]) + "\n"
    clean = write("mine.txt", text)
    rows = tokenloupe.compare(tokenizers, tokenloupe.load_corpus(clean)).rows
    expected = []
    for row in rows:
        expected += [f"{row.chars_per_token:.2f}", f"{row.tokens:,}", f"{row.lost_characters:,}"]
    page = opened(tokenizers)
    cells = page.locator(".tl-live-counts td:not(:first-child)")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        page.locator("[type=file]").set_input_files(write(f"{encoding}.txt", text.replace("\n", "\r\n"), encoding))
        expect(page.locator(".tl-live-counts")).to_contain_text(f"{encoding}.txt")
        expect(cells).to_have_text(expected)
    expect(page.locator(".tl-live-counts .tl-tag")).to_have_count(1)

    refused = {"not plain text in UTF-8": "café".encode("cp1252"), "holds no text": b" \n", "over 10 MB": b"a" * 2**24}
    for reason, content in refused.items():
        page.locator("[type=file]").set_input_files(write("bad.txt", content))
        expect(page.get_by_role("alert")).to_contain_text(reason)

    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); data.items.add(new File(['tea'], 'a.txt')); return data; }"
    )
    page.locator("textarea").dispatch_event("drop", {"dataTransfer": dropped})
    expect(cells.first).to_have_text("1.50")


def test_links_are_read_and_written_as_the_app_does(opened, visit):
    page = opened([real("bytes")])
    address = page.url
    text = f"Ur iẓri 🫖\n{HOSTILE}"
    fragment = make_link("http://127.0.0.1/", LinkState(text=text, options=["raw"])).partition("#")[2]
    page.goto(f"{address}#{fragment}")
    expect(page.locator("textarea")).to_have_value(text)
    expect(segments(page, "bytes").nth(2)).to_have_text("Ġ")

    page.locator("textarea").fill("ɣ b")
    page.get_by_role("button", name="Copy a link").click()
    expect(page.locator(".tl-live-link")).to_contain_text("copied")
    link = page.evaluate("navigator.clipboard.readText()")
    state = read_link("", link.partition("#")[2])
    assert (state.text, state.options, state.tokenizers) == ("ɣ b", ["raw"], ["bytes"])
    expect(figure(visit(link), "bytes", "tokens")).to_have_text("4")

    page.goto(f"{address}?text=a+%C9%A3&tokenizers=a,b&tokenizers=c")
    expect(segments(page, "bytes")).to_have_text(["a", " ", "ɣ"])
    assert page.evaluate("tokenloupe.link")["tokenizers"] == ["a", "b", "c"]
    for faulty, reason in {fragment[:-9]: "damaged", "v2.abc": "newer release"}.items():
        page.goto(f"{address}#{faulty}")
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.locator("textarea")).to_have_value("red kite")
