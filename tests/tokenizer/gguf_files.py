"""GGUF files for tests, written by llama.cpp's own Python package."""

import json

import gguf
from gguf import TokenType

from tokenloupe.tokenizer.engine import BYTE_CHARACTERS

_PIECES = {"tokens": ["<unk>", "<s>", "</s>", "▁", "a", "b", "ab", "▁ab"], "token_type": [2, 3, 3, 1, 1, 1, 1, 1]}
SMALL_VOCABULARIES = {
    "gpt2": {"pre": "gpt-2", "tokens": [*BYTE_CHARACTERS[32:127], "ab", "<s>"], "merges": ["a b"], "bos_token_id": 96},
    "llama": _PIECES | {"scores": [0.0, 0.0, 0.0, -1.0, -2.0, -3.0, -4.0, -5.0], "chat_template": "{{ messages }}"},
    "t5": _PIECES | {"scores": [0.0] * 8, "unknown_token_id": 0, "add_space_prefix": True},
    "bert": _PIECES | {"unknown_token_id": 0, "cls_token_id": 1, "seperator_token_id": 2},
}


def write_gguf(path, **values):
    writer = gguf.GGUFWriter(path, "llama")
    adders = {str: writer.add_string, bool: writer.add_bool, int: writer.add_uint32}
    for key, value in values.items():
        prefix = "tokenizer." if key == "chat_template" else "tokenizer.ggml."
        add = adders.get(type(value), writer.add_array)
        add(prefix + key, value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def small_gguf(folder, family="gpt2", **changes):
    values = SMALL_VOCABULARIES[family] | changes
    return write_gguf(folder / f"{family}.gguf", model=family, **values)


def as_gguf(path, tokenizer_json, pre):
    """A byte-level BPE, as llama.cpp's converter stores it."""
    definition = json.loads(tokenizer_json)
    texts = {id_: text for text, id_ in definition["model"]["vocab"].items()}
    kinds = {}
    for token in definition["added_tokens"]:
        texts[token["id"]] = token["content"]
        kinds[token["id"]] = TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
    merges = definition["model"]["merges"]
    if not isinstance(merges[0], str):
        merges = [" ".join(pair) for pair in merges]
    ids = range(max(texts) + 1)
    return write_gguf(
        path,
        model="gpt2",
        pre=pre,
        tokens=[texts.get(id_, f"[PAD{id_}]") for id_ in ids],
        token_type=[int(kinds.get(id_, TokenType.NORMAL)) for id_ in ids],
        merges=merges,
    )
