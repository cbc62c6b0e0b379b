import json

import pytest
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe import load_corpus, load_tokenizer

from ..tokenizer_inputs import auto_ids, ids

SIZE = 300
TEXTS = ["<plan>The <plan> sun", "The <mask> and  <mask>", "<|speaker|> The sunny sun", "e\u0301"]


@pytest.fixture(scope="module")
def backend():
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<|endoftext|>"]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=SIZE, initial_alphabet=alphabet, special_tokens=specials, show_progress=False
    )
    backend.train_from_iterator(load_corpus().units("eng_Latn"), trainer)
    return backend


def config(tokenizer_class="RobertaTokenizer", **settings):
    return {"tokenizer_config.json": {"tokenizer_class": tokenizer_class, **settings}}


def decoder(**flags):
    return config(added_tokens_decoder={SIZE: {"content": "<plan>", **flags}, SIZE + 1: {"content": "sun", **flags}})


WITH_IDS = {
    "added_tokens.json": config() | {"added_tokens.json": {"<plan>": SIZE + 1, "<|speaker|>": SIZE}},
    "in the config": decoder(),
    "lstrip": decoder(lstrip=True, special=True),
    "rstrip": decoder(rstrip=True),
    "single_word": decoder(single_word=True),
}
STRIPPING_MASK = {"content": "<mask>", "lstrip": True}
WITHOUT_IDS = {
    "flags on a token of the vocabulary": config(added_tokens_decoder={4: STRIPPING_MASK | {"special": True}}),
    "flags on a role": config(mask_token=STRIPPING_MASK | {"__type": "AddedToken"}),
    "flags in the map": config(mask_token="<mask>") | {"special_tokens_map.json": {"mask_token": STRIPPING_MASK}},
    "further specials": config(additional_special_tokens=["<plan>", "<|speaker|>"]),
    "Qwen's NFC": config("Qwen2Tokenizer", additional_special_tokens=["<mask>"]),
}


def write_companions(write, files):
    for name, content in files.items():
        path = write(f"m/{name}", json.dumps(content))
    return path.parent


@pytest.mark.parametrize("case", [*WITH_IDS, *WITHOUT_IDS])
def test_beside_a_vocabulary_and_merges(write, backend, case):
    folder = write_companions(write, (WITH_IDS | WITHOUT_IDS)[case])
    backend.model.save(str(folder))
    assert ids(load_tokenizer(folder), TEXTS) == auto_ids(folder, TEXTS)


@pytest.mark.parametrize("case", WITH_IDS)
def test_beside_a_tokenizer_json_that_lacks_them(write, backend, case):
    bare = load_tokenizer(write("bare/tokenizer.json", backend.to_str()))
    folder = write_companions(write, WITH_IDS[case])
    backend.save(str(folder / "tokenizer.json"))
    tokenizer = load_tokenizer(folder)
    assert ids(tokenizer, TEXTS) == auto_ids(folder, TEXTS)
    assert "lists tokens that tokenizer.json lacks" in tokenizer.origin.note
    assert tokenizer.fingerprint != bare.fingerprint


@pytest.mark.parametrize(
    "names", [("encoder.json", "vocab.bpe"), ("vocab.json", "vocab.bpe"), ("k-vocab.json", "k-merges.txt")]
)
def test_the_two_halves_find_each_other_under_their_usual_names(tmp_path, backend, names):
    backend.model.save(str(tmp_path))
    vocabulary = (tmp_path / "vocab.json").rename(tmp_path / names[0])
    merges = (tmp_path / "merges.txt").rename(tmp_path / names[1])
    for path in (tmp_path, vocabulary, merges):
        assert load_tokenizer(path).encode("The sun") == backend.encode("The sun").ids
