import pytest
from tokenizers import models

from tokenloupe import load_tokenizer, train
from tokenloupe.making.recipe import load_recipe, recipe_names
from tokenloupe.making.review import example_cuts
from tokenloupe.making.words import assemble

from ..support import flores
from .published_setups import devtest_tokens, ntrex
from .sample_corpora import bundled_text


@pytest.mark.slow
@pytest.mark.parametrize(("code", "plain_tokens", "saving"), [("hin_Deva", 36_967, 0.1), ("eng_Latn", 34_061, 0.065)])
def test_it_needs_fewer_tokens_than_plain_bpe(tmp_path, code, plain_tokens, saving):
    (result,) = train([ntrex(code), flores(code, "dev")], tmp_path, recipe="phrases", holdout=0).results
    assert result.size == 8000
    assert devtest_tokens(result.folder, code) <= (1 - saving) * plain_tokens


def test_tokens_span_words_but_no_line_and_lose_nothing(trained):
    result = trained(bundled_text("eng_Latn"), 700, recipe="phrases")
    tokenizer = result.tokenizer
    assert len(tokenizer.encode(" has the right to")) == 1
    tokens = [tokenizer.decode([id_]) for id_ in range(result.size)]
    assert [token for token in tokens if "\n" in token and token.strip()] == []
    text = "  Everyone, 12 雨\n\tof the"
    assert tokenizer.decode(tokenizer.encode(text)) == text


ADDRESSES = ["jane.doe@example.org", "root@localhost", "https://example.org/a-b", "www.example.org", "иван@пример.рф"]


def tokens_of(result):
    return [result.tokenizer.decode([id_]) for id_ in range(result.size)]


@pytest.mark.parametrize("size", [900, 8000])
@pytest.mark.parametrize("options", [{}, {"documents": "file"}, {"temperature": 2}])
def test_a_repeated_line_makes_no_token_of_a_name(trained, size, options):
    contact = "Write to Jane Doe at jane.doe@example.org, page {}\n"
    contacts = "".join(map(contact.format, range(30))) + "  " + contact.upper()
    tokens = tokens_of(trained(bundled_text("eng_Latn") + contacts, size, recipe="phrases", holdout=0, **options))
    assert " has the right to" in tokens
    assert [token for token in tokens if "Jane Doe" in token or "e@e" in token] == []


def test_an_address_in_many_different_lines_is_no_token(trained):
    words = bundled_text("eng_Latn").split()[:300]
    text = "".join(f"{word} {address} {word}\n" for word in words for address in ADDRESSES)

    def whole_addresses(**options):
        tokens = tokens_of(trained(text, 1000, recipe="phrases", **options))
        return [address for address in ADDRESSES if any(address in token for token in tokens)]

    assert whole_addresses(guard_phrases=False) == ADDRESSES
    assert whole_addresses() == []


@pytest.mark.parametrize("split", [None, "letters", "gpt2", "punctuation", "llama3", "qwen2", "o200k"])
@pytest.mark.parametrize("name", recipe_names())
def test_every_bundled_recipe_splits_an_address_before_its_model_sees_it(name, split):
    recipe = load_recipe(name).with_options({"split": split} if split else {})
    pre_tokenizer = assemble(recipe, models.BPE()).pre_tokenizer
    for address in ADDRESSES:
        starts = [start for _, (start, _) in pre_tokenizer.pre_tokenize_str(f"to {address} now")]
        assert any(3 < start < 3 + len(address) for start in starts), address


def test_an_example_phrase_keeps_the_spaces_between_its_words():
    assert example_cuts(load_tokenizer("bytes"), ["a bc", "d"]).words == [["a", " ", "b", "c"], ["d"]]
