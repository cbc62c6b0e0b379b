import pytest
import tokenizers

from tokenloupe import TokenloupeError, load_tokenizer

from ..support import real
from .tokenizer_inputs import BYTES_JSON


def test_a_tokenizers_tokenizer_is_copied_and_left_as_it_was():
    given = tokenizers.Tokenizer.from_str(BYTES_JSON.decode())
    given.enable_truncation(2)
    tokenizer = load_tokenizer(given)
    given.add_tokens(["abc"])
    assert tokenizer.encode("abc") == [97, 98, 99]
    assert load_tokenizer(given).encode("abc") == [256]
    assert given.truncation["max_length"] == 2


def test_a_transformers_tokenizer_brings_its_changes_roles_and_template():
    from transformers import AutoTokenizer

    real("smollm2")
    given = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    given.add_tokens(["taqbaylit"])
    tokenizer = load_tokenizer(given)
    text = "In  2026, taqbaylit<|im_end|>"
    assert tokenizer.encode(text) == given.encode(text, add_special_tokens=False)
    assert tokenizer.special_tokens["eos"] == given.eos_token_id
    assert tokenizer.read().config["chat_template"] == given.chat_template
    assert tokenizer.name == "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_what_cannot_be_copied_is_refused():
    from transformers import ByT5Tokenizer

    with pytest.raises(TokenloupeError, match="ByT5Tokenizer holds no tokenizer file"):
        load_tokenizer(ByT5Tokenizer())
    with pytest.raises(TokenloupeError, match="not a dict"):
        load_tokenizer({})
