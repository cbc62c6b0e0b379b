import json
import re
import shlex

from playwright.sync_api import expect

from .actions import assert_harmless, choose, downloaded_zip, fill, open_tab, upload
from .page_inputs import made_up_text


def test_extending_and_then_pruning(page_with, write, cli, tmp_path, monkeypatch):
    tab = page_with("bytes")
    open_tab(tab, "Train")
    upload(tab, "#corpus-files", write("gaz_Latn.txt", made_up_text("gaz_Latn", 300)))
    expect(tab.locator("#train-summary")).to_contain_text("Oromo")
    tab.get_by_label("Adapt a model's tokenizer").check()
    fill(tab, "#add", "")
    tab.click("#adapt")
    expect(tab.locator("#train-refusal")).to_contain_text("“Tokens to add”, “Final size” or both")

    fill(tab, "#add", "500")
    fill(tab, "#keep", "9,000")
    tab.get_by_role("button", name="Your own words").click()
    tab.get_by_label("Special tokens").fill("<img/src=x>")
    tab.click("#adapt")
    expect(tab.locator("#train-finding")).to_contain_text("With 500 new tokens, it has 9,000 tokens in all")
    expect(tab.locator("#train-finding table")).to_contain_text("SmolLM2")
    expect(tab.locator("#train-finding .tl-warning")).to_contain_text("English, UDHR gets longer")
    expect(tab.locator("#picker")).to_contain_text("my-extended")
    assert_harmless(tab)
    files = downloaded_zip(tab, tab.locator("#downloads a"))
    assert {"new_tokens.json", "id_map.json", "chat_template.jinja"} <= files.keys()

    command = shlex.split(tab.locator("#train-details .tl-snippet").inner_text())
    command.remove("--model")
    monkeypatch.chdir(tmp_path)
    cli(*command[1:])
    assert (tmp_path / "my-model" / "tokenizer.json").read_bytes() == files["tokenizer.json"]

    tab.reload()
    expect(tab.locator("#train-details .tl-snippet")).to_contain_text("--keep 9000")
    choose(tab, "#base", "my-extended")
    fill(tab, "#add", "")
    fill(tab, "#keep", "4000")
    tab.get_by_role("button", name="Your own words").click()
    tab.get_by_label("Special tokens").fill("")
    tab.click("#adapt")
    expect(tab.locator("#train-finding")).to_contain_text("Pruned to 4,000 tokens")
    expect(tab.locator("#train-details")).to_contain_text("This base is not from the Hub")
    assert len(json.loads(downloaded_zip(tab, tab.locator("#downloads a"))["id_map.json"])) == 4000

    fill(tab, "#add", "50, 100")
    fill(tab, "#keep", "")
    tab.click("#adapt")
    expect(tab.locator("#downloads a")).to_have_count(2)
    picked = tab.locator("#downloads a", has_text="✓").inner_text().removesuffix(" ✓").rpartition("-")[2]
    expect(tab.locator("#train-finding .tl-finding")).to_contain_text(f" {picked}:")
    expect(tab.locator("#picker .token", has_text=re.compile("-(50|100)"))).to_contain_text([f"-{picked}"])
    expect(tab.locator("#picker .token", has_text=re.compile("-(50|100)"))).to_have_count(1)
