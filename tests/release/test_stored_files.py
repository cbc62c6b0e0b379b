import json
from pathlib import Path

import pytest

import tokenloupe

from .promises import STORED, promised
from .specimens import CORPUS, learned

RECIPES = promised("merges")
EXPORTED = promised("exported_folder")


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_gives_the_same_merges(recipe, tmp_path):
    released = RECIPES[recipe]
    training = tokenloupe.train(CORPUS, tmp_path, recipe=recipe, **released["options"])
    assert [learned(Path(result.folder)) for result in training.results] == released["learned"]


@pytest.mark.parametrize("spec", ["exported", "exported/tokenizer.json", "stored-file", "Stored file"])
def test_an_exported_folder_gives_the_same_ids(spec):
    tokenizer = tokenloupe.load_tokenizer(spec)
    assert tokenizer.vocab_size == EXPORTED["vocab_size"]
    for text, ids in EXPORTED["ids"].items():
        assert tokenizer.encode(text) == ids
        assert tokenizer.decode(ids) == text


@pytest.mark.parametrize("saved_again", [False, True])
def test_an_exported_folder_keeps_its_special_tokens_and_chat_template(cli, tmp_path, saved_again):
    folder = STORED / "exported"
    if saved_again:
        tokenloupe.load_tokenizer(folder).save(tmp_path / "copy")
        folder = tmp_path / "copy"
    tokenizer = tokenloupe.load_tokenizer(folder)
    assert tokenizer.special_tokens == EXPORTED["special_tokens"]
    assert list(tokenloupe.split(tokenizer, "free", bos_eos=True).ids) == EXPORTED["free_with_bos_eos"]
    chat = cli.json("inspect", folder, "--chat", "user: Hello")
    assert EXPORTED["chat"].items() <= chat.items()


def test_a_catalog_file_keeps_its_sources(hub):
    definition = (STORED / "exported" / "tokenizer.json").read_bytes()
    hub.add("someone/mirror", {"tokenizer.json": definition})
    mirrored = tokenloupe.load_tokenizer("stored-hub")
    assert mirrored.label == "Stored on the Hub"
    assert mirrored.vocab_size == len(json.loads(definition)["model"]["vocab"])
    assert tokenloupe.load_tokenizer("stored-file").origin.licence == "MIT"
    assert tokenloupe.load_tokenizer("stored-bytes").encode("aé") == list("aé".encode())


def test_a_catalog_file_keeps_its_claims(cli):
    rows = cli.json("claims", "stored-bytes")["rows"]
    # The file's figures are counted by hand, at one token a byte.
    assert [row["agrees"] for row in rows] == [True] * 9
    assert rows[0]["note"] == "One token a byte."
    assert rows[0]["corpus_language"] == "eng_Latn"
