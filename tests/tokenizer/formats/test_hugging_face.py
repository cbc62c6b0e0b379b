"""tokenizer.json, vocab.json with merges.txt, and WordPiece's vocab.txt."""

import json

import pytest
import tokenizers

from tokenloupe import load_tokenizer, split

from ...support import bundled_sample, real
from ..tokenizer_inputs import AWKWARD, auto_ids, hub_file, ids


@pytest.mark.parametrize("change", ["pairs", "strings", "no type", "bom"])
def test_tokenizer_json_in_its_older_and_odder_forms(write, change):
    current_form = tokenizers.Tokenizer.from_str(real("gpt2").read().json).to_str()
    definition = json.loads(current_form)
    if change == "strings":
        definition["model"]["merges"] = [" ".join(pair) for pair in definition["model"]["merges"]]
    if change == "no type":
        del definition["model"]["type"]
    encoding = "utf-8-sig" if change == "bom" else "utf-8"
    path = write("t.json", json.dumps(definition), encoding)
    assert load_tokenizer(path).encode("Hello world") == [15496, 995]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_vocab_and_merges_keep_the_merges_that_start_with_a_hash(write, ending):
    write("m/vocab.json", hub_file("openai-community/gpt2", "vocab.json").read_bytes())
    merges_text = hub_file("openai-community/gpt2", "merges.txt").read_text(encoding="utf-8")
    merges_path = write("m/merges.txt", merges_text.replace("\n", ending))
    tokenizer = load_tokenizer(merges_path.parent)

    merges = json.loads(tokenizer.read().json)["model"]["merges"]
    assert sum(left.startswith("#") for left, _ in merges) == 8
    texts = [*bundled_sample(2), *AWKWARD, "#### a <|endoftext|>"]
    assert ids(tokenizer, texts) == ids(real("gpt2"), texts)
    assert "gpt2's pattern is assumed" in tokenizer.origin.note
    assert load_tokenizer(f"{merges_path}#smollm").encode("2026") == [17, 15, 17, 21]


@pytest.mark.parametrize("repo", ["google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"])
def test_a_bare_wordpiece_vocabulary_finds_its_own_casing(write, repo):
    tokenizer = load_tokenizer(write("vocab.txt", hub_file(repo, "vocab.txt").read_bytes()))
    texts = [*bundled_sample(2), *AWKWARD]
    assert ids(tokenizer, texts) == ids(real(repo), texts)
    assert split(tokenizer, "Red", bos_eos=True).ids == split(real(repo), "Red", bos_eos=True).ids


def write_vocabulary(write, tokens):
    return write("m/vocab.txt", "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *tokens.split()]))


@pytest.mark.parametrize(
    ("tokens", "text", "expected"),
    [
        ("Өзен өзен қайық", "Өзен қайық", [5, 7]),
        ("nato NATO", "NATO", [6]),
        ("göz goz", "Göz", [5]),
        ("कुल कल", "कुल", [5]),
        ("한국", "한국", [5]),
        ("<S> [unused1] goz", "Göz", [7]),
    ],
)
def test_no_token_is_put_out_of_reach_by_a_guess_at_casing(write, tokens, text, expected):
    assert load_tokenizer(write_vocabulary(write, tokens)).encode(text) == expected


@pytest.mark.parametrize(
    "settings",
    [
        {"do_lower_case": False, "tokenize_chinese_chars": False},
        {"do_lower_case": True},
        {"do_lower_case": True, "strip_accents": False},
        {"do_lower_case": False, "strip_accents": True},
        {"do_lower_case": True, "added_tokens_decoder": {"12": {"content": "Taqbaylit"}}},
    ],
)
def test_the_configs_settings_are_honoured(write, settings):
    write("m/tokenizer_config.json", json.dumps({"tokenizer_class": "BertTokenizer"} | settings))
    folder = write_vocabulary(write, "雨 傘 雨傘 Bär bär Bar bar").parent
    texts = ["雨傘 Bär", "TAQBAYLIT Taqbaylit"]
    assert ids(load_tokenizer(folder), texts) == auto_ids(folder, texts)
