"""What the page makes from uploads, the command line makes again from the user's own copies."""

import json
import zipfile
from itertools import product

from playwright.sync_api import expect

from ..making.sample_corpora import bundled_text
from .actions import download, open_tab, upload


def test_a_guide_an_uploaded_gold_and_a_typed_one(page_with, write, cli, tmp_path):
    tab = page_with("bytes")
    open_tab(tab, "Train")

    def rebuilt(name):
        tab.click("#train")
        zipped = download(tab, tab.locator("#downloads a", has_text=name))
        answer = cli.json("rebuild", zipped, "--from", tmp_path / "in", "--out", tmp_path / name)
        with zipfile.ZipFile(zipped) as archive:
            assert (tmp_path / name / "tokenizer.json").read_bytes() == archive.read("tokenizer.json")
            assert json.loads(archive.read("inputs.json"))["corpus"]["files"][0]["name"] == "eng.txt"
        return {one["name"]: one["found"] for one in answer["inputs"] if one["role"] != "corpus"}

    english = write("in/eng.txt", bundled_text("eng_Latn"))
    upload(tab, "#corpus-files", english, write("in/kab.txt", bundled_text("kab_Latn")))
    expect(tab.locator("#train-summary")).to_contain_text("kab.txt")
    tab.fill("#recipe-vocab_sizes textarea, #recipe-vocab_sizes input", "400")
    tab.get_by_label("Fair between languages").check()
    guide = [write(f"in/guide/{code}.txt", bundled_text(code) * 3) for code in ("eng_Latn", "kab_Latn")]
    upload(tab, "#parallel-files", *guide)
    expect(tab.locator("#parallel-chooser input")).to_have_value("eng_Latn.txt and kab_Latn.txt")
    assert rebuilt("my-fair-400") == {path.name: f"guide/{path.name}" for path in guide}

    words = ["".join(parts) for parts in product("bdgk", "aio", "lmrn", ["|es", "|ing"])]
    tab.get_by_label("Follows morphemes").check()
    upload(tab, "#train-gold-file", write("in/gold.txt", "\n".join(words)))
    expect(tab.locator("#train-gold textarea")).to_have_value("\n".join(words))
    assert rebuilt("my-morphemes-400") == {"gold.txt": "gold.txt"}

    tab.fill("#train-gold textarea", "\n".join(words[:60]))
    write("in/saved.txt", "\r\n".join(words[:60]))
    assert rebuilt("my-morphemes2-400") == {"60 typed words": "saved.txt"}

    tab.get_by_text("The cards' recipes, and all options").click()
    upload(tab, "#recipe-file", tmp_path / "my-fair-400/recipe.yaml")
    expect(tab.locator("#recipe-made-with")).to_contain_text("recipe.yaml was made with a guide")
