"""Texts and files that the tests of several tokenizer modules share."""

from pathlib import Path

from huggingface_hub import hf_hub_download

from tokenloupe.tokenizer.loading import bytes_definition

from ..support import real

BYTES_JSON = bytes_definition().json.encode()
TINY_REPOSITORY = {"tokenizer.json": BYTES_JSON}
AWKWARD = [
    "",
    " ",
    "  red   kite ",
    "a\n\n\nb\t c",
    "aaaaaaa ....... 1234567",
    "I'M he's",
    "ﬁ ① e\u0301 🫖",
    "<sep>a <sep> b",
]


def hub_file(repo, name):
    real(repo)  # Skips the test where the Hub is out of reach.
    return Path(hf_hub_download(repo, name))


def ids(tokenizer, texts):
    return [tokenizer.encode(text) for text in texts]


def auto_ids(folder, texts):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)(list(texts), add_special_tokens=False)["input_ids"]
