"""What the stand-in Hub receives from `publish --demo` and `deploy --static`, opened in a cross-site frame."""

import json
import os
import re
import subprocess
import sys

import pytest
import tokenizers
from playwright.sync_api import expect

from tokenloupe.sharing.links import LinkState, make_link, read_link

from ..standin_hub import USER_TOKEN
from ..support import ROOT
from .actions import PATIENCE_MS
from .standin_space import StandInSpace

SENTENCE = "Ur iẓri ara <b>amek</b> بيت 12"


@pytest.fixture
def framed(browser, hub, monkeypatch):
    """Opens an address in a frame of another site. The page may ask no host but the Hub, and raise no error."""
    monkeypatch.setenv("HF_TOKEN", USER_TOKEN)
    outside = StandInSpace()
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda raised: faults.append(str(raised.error)))
    context.on("request", lambda sent: sent.url.startswith((hub.url, outside.url, "blob:")) or faults.append(sent.url))

    def open_frame(address):
        page = context.new_page()
        page.goto(outside.framing(address))
        return page.frames[1]

    yield open_frame
    context.close()
    outside.stop()
    assert not faults


def encoded(frame, name, text):
    return frame.evaluate("([name, text]) => tokenloupe.encode(name, text)", [name, text])


def library_ids(definition, text):
    return tokenizers.Tokenizer.from_str(definition.decode()).encode(text, add_special_tokens=False).ids


def test_a_demo_cuts_as_the_published_tokenizer_does_and_sends_a_sentence_on(cli, hub, framed, write, tmp_path):
    lines = [f"Tamaziɣt d tutlayt n wegdud {number * 7919} deg tmurt." for number in range(200)]
    corpus = write("secret.txt", "\n".join(lines))
    cli("train", corpus, "--vocab-size", 400, "--baseline", "bytes", "--out", tmp_path / "out")
    iframe = cli.json("publish", tmp_path / "out/400", "user/mine", "--demo", "--public")["iframe"]

    frame = framed(re.search('src="(.+?)"', iframe)[1])
    expect(frame.locator("body")).to_contain_text("corpus:held-out")
    assert not any(line in frame.content() for line in lines)
    frame.fill("textarea", SENTENCE)
    expect(frame.locator(".tl-text").first).to_have_text(SENTENCE)
    assert encoded(frame, "user/mine", SENTENCE) == library_ids(
        hub.repos["user/mine"].files["tokenizer.json"], SENTENCE
    )

    frame.get_by_role("button", name="Copy a link").click()
    expect(frame.get_by_role("status").filter(has_text="The link is copied")).to_be_visible()
    link = frame.page.evaluate("navigator.clipboard.readText()")
    assert read_link("", link.partition("#")[2]).tokenizers == ["user/mine"]
    expect(framed(link).locator(".tl-text").first).to_have_text(SENTENCE)


def small_bpe(text):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator([text] * 3, vocab_size=300, show_progress=False)
    return tokenizer.to_str().encode()


def test_the_front_door_fetches_the_catalog_and_any_hub_id(hub, framed, tmp_path):
    gpt2, mirror, typed = map(small_bpe, ["the rights of all", "imdanen akken ma llan", SENTENCE])
    hub.add("openai-community/gpt2", {"tokenizer.json": gpt2})
    hub.add("google/gemma-3-1b-it", {"tokenizer.json": gpt2}, "gated")  # It is open to the one who deploys.
    hub.add("unsloth/gemma-3-1b-it", {"tokenizer.json": mirror})
    next_id = len(json.loads(typed)["model"]["vocab"])
    config = {"added_tokens_decoder": {next_id: {"content": "<sep>", "special": True}}}
    hub.add("lab/typed", {"tokenizer.json": typed, "tokenizer_config.json": json.dumps(config).encode()})
    hub.add("lab/old", {"spiece.model": b""})
    command = [sys.executable, "-m", "scripts.deploy", "user/door", "--static", "--public"]
    environment = os.environ | {"HF_HOME": str(tmp_path)}
    deployed = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    assert deployed.returncode == 0, deployed.stderr
    assert "mBERT is left out" in deployed.stderr
    assert gpt2 not in hub.repos["spaces/user/door"].files.values()

    address = f"{hub.url}/static/user/door/"
    frame = framed(address)
    expect(frame.locator(".tl-card:has(.tl-text) h2")).to_have_text(["gpt2", "UTF-8 bytes"])
    expect(frame.locator("body")).to_contain_text("What needs the full app")
    frame.select_option("#catalog", "gemma-3")
    assert encoded(frame, "gemma-3", "imdanen akken") == library_ids(mirror, "imdanen akken")

    for spec in ["https://huggingface.co/lab/typed/tree/main", "lab/old", "lab/none", "https://other.example/a/b"]:
        frame.fill("#hub-id", spec)
        frame.press("#hub-id", "Enter")
    assert encoded(frame, "lab/typed", f"{SENTENCE}<sep>") == [*library_ids(typed, SENTENCE), next_id]
    problems = [re.compile(text) for text in ["is not a Hub id", "Other formats need the full app", "was not found"]]
    expect(frame.get_by_role("alert")).to_have_text(problems)
    frame.get_by_role("button", name="Remove lab/old").click()
    assert frame.evaluate("tokenloupe.names") == ["gpt2", "bytes", "gemma-3", "lab/typed", "lab/none"]

    # With `bytes`, a language's tokens are the bytes of its lines.
    hindi = (ROOT / "tokenloupe/corpora/udhr_data/hin_Deva.txt").read_text(encoding="utf-8").splitlines()
    frame.select_option("#language", "hin_Deva")
    tokens = sum(len(line.encode()) for line in hindi)
    expect(frame.locator("#ranking li:has(bdi:text('UTF-8 bytes'))")).to_contain_text(f"{tokens:,} tokens")
    frame.get_by_text("Every language, as a table").click()
    frame.locator("[data-language=amh_Ethi]").first.dispatch_event("click")
    expect(frame.locator("textarea")).to_have_value(re.compile("^[\u1200-\u137f]"))

    linked = framed(make_link(address, LinkState(tokenizers=["lab/typed", "GPT2"], text=SENTENCE, mine="hin_Deva")))
    expect(linked.locator(".tl-text")).to_have_text([SENTENCE, SENTENCE])
    expect(linked.locator("#ranking")).to_contain_text("Hindi")
