"""A version 1 recipe gives the merges that it gave in release 0bb9bfb, from which the digests were taken."""

import hashlib
import json

import pytest
import yaml

from tokenloupe import load_corpus, train


def articles(code):
    return load_corpus().units(code)


def contact_lines():
    return {"eng_Latn": articles("eng_Latn") + ["Write to Jane Doe at jane.doe@example.org for more."] * 30}


def uneven():
    return {"eng_Latn": articles("eng_Latn"), "fin_Latn": articles("fin_Latn")[:20], "amh_Ethi": articles("amh_Ethi")}


def aligned():
    return {code: articles(code) for code in ("eng_Latn", "fin_Latn")}


def spaced():
    return {"eng_Latn": [f"  {article} \t " for article in articles("eng_Latn")], "fin_Latn": articles("fin_Latn")}


def unrelated():
    return {"eng_Latn": articles("eng_Latn"), "fin_Latn": articles("fin_Latn")[::-1]}


def only(code, change=str):
    return lambda: {code: articles(code) + [change(article) for article in articles(code)[:5]]}


# The recipe, the corpus, a guide, and the digest of the merges.
CASES = {
    "fair by the Declaration": ("version: 1\nmethod: fair", uneven, None, "ee32ee5aae9834da"),
    "fair by a short guide": ("version: 1\nmethod: fair", unrelated, aligned, "7b8cb4d788bf4f01"),
    "fair on aligned texts": ("version: 1\nmethod: fair", aligned, None, "889226cd9e311cd2"),
    "fair on equal line counts": ("version: 1\nmethod: fair", unrelated, None, "889226cd9e311cd2"),
    "fair on lines with outer spaces": ("version: 1\nmethod: fair", spaced, None, "7b2b69a914167c01"),
    "phrases": ("version: 1\nmethod: phrases", contact_lines, None, "d0365f235dd63df9"),
    "lowercase": ("version: 1\nlowercase: true", only("tur_Latn", str.upper), None, "b29669d70a55a3d6"),
    "the tsheg": ("version: 1\nsplit: words", only("bod_Tibt"), None, "038105136c3c2763"),
    "no version": ("name: mine", only("bod_Tibt"), None, "038105136c3c2763"),
}


def train_on(folder, recipe, corpus, guide):
    def written(name, texts):
        (folder / name).mkdir(parents=True)
        for code, lines in texts.items():
            (folder / name / f"{code}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return sorted((folder / name).iterdir())

    files = written("corpus", corpus())
    parallel = written("guide", guide()) if guide else None
    (folder / "recipe.yaml").write_text(recipe, encoding="utf-8")
    (result,) = train(files, folder / "out", recipe=folder / "recipe.yaml", vocab_size=700, parallel=parallel).results
    merges = json.loads((result.folder / "tokenizer.json").read_bytes())["model"]["merges"]
    return hashlib.sha256(json.dumps(merges).encode()).hexdigest()[:16], result.folder / "recipe.yaml"


@pytest.mark.parametrize("case", CASES)
def test_a_version_1_recipe_and_the_version_2_written_from_it_give_the_old_merges(tmp_path, case):
    recipe, corpus, guide, released = CASES[case]
    digest, written = train_on(tmp_path / "first", recipe, corpus, guide)
    assert digest == released
    migrated = written.read_text(encoding="utf-8")
    assert yaml.safe_load(migrated)["version"] == 2
    assert train_on(tmp_path / "again", migrated, corpus, guide)[0] == released
