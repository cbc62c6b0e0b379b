import json

import pytest

from tokenloupe import load_corpus, split, train
from tokenloupe.errors import CorpusError

from ..support import data, flores
from .sample_corpora import bundled_text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ntrex", "code", "target", "with_gpt2_regex"),
    [
        ("hin", "hin_Deva", 3.5, 1.53),
        ("tam", "tam_Taml", 4.4, 1.35),
        ("tha", "tha_Thai", 3.4, 2.08),
        ("orm", "gaz_Latn", 4.15, 4.04),
    ],
)
def test_the_default_recipe_reaches_its_targets(tmp_path, ntrex, code, target, with_gpt2_regex):
    files = [data(f"ntrex/newstest2019-ref.{ntrex}.txt"), flores(code, "dev")]
    default = train(files, tmp_path / "default", vocab_size=8000, test=[flores(code)])
    as_gpt2 = train(files, tmp_path / "gpt2", vocab_size=8000, test=[flores(code)], split="gpt2")
    assert default.comparison.rows[0].chars_per_token >= target
    assert as_gpt2.comparison.rows[0].chars_per_token == pytest.approx(with_gpt2_regex, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1000, 151_936])
def test_the_cijov_recipe(write, tmp_path, size):
    from transformers import AutoTokenizer

    files = [
        write("eng.txt", bundled_text("eng_Latn")),
        write("ron.txt", "\n".join(load_corpus().units("ron_Latn")[:12])),
    ]
    training = train(files, tmp_path, vocab_size=size, recipe="cijov", holdout=0)
    assert [(text.trained_on, text.dropped_for_balance) for text in training.corpus] == [(12, 18), (12, 0)]
    auto = AutoTokenizer.from_pretrained(training.results[0].folder)
    on_the_card = {
        "<|endoftext|>": 151643,
        "<|im_start|>": 151644,
        "<tool_call>": 151657,
        "<|fim_suffix|>": 151661,
        "<|cijov|>": 151667,
    }
    assert {token: auto.encode(token) for token in on_the_card} == {token: [id_] for token, id_ in on_the_card.items()}
    assert (len(auto), len(auto.added_tokens_decoder)) == (max(size, 151_668), 25)
    chat = auto.apply_chat_template([{"role": "user", "content": "Hi"}], tokenize=False, add_generation_prompt=True)
    assert chat == "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n"
    assert auto("a kite", return_offsets_mapping=True)["offset_mapping"][1][0] == 1


def test_the_kabyle_recipe(trained):
    result = trained("Yewwi-t-id ukan, berra.\n" * 9, recipe="kabyle")
    tokens = []
    for segment in split(result.tokenizer, "YEWWI-T-ID berra.").segments:
        tokens += [token.raw for token in segment.tokens]
    assert tokens == ["▁yewwi-t-id", "▁berra", "."]
    vocabulary = json.loads(result.tokenizer.read().json)["model"]["vocab"]
    assert set("abcčdḍeɛfgǧɣhḥijklmnpqrṛsṣtṭuwxyzẓov") <= set(vocabulary)
    assert list(vocabulary)[:5] == ["<s>", "</s>", "<unk>", "<pad>", "<mask>"]
    assert result.tokenizer.encode("z\u0323") == result.tokenizer.encode("Ẓ")
    assert result.tokenizer.read().config["model_max_length"] == 512
    assert all(check.passed for check in result.checks)


def test_the_silbe_recipe_counts_what_it_drops(write, tmp_path):
    prose = load_corpus().units("deu_Latn")
    articles = [
        "\n".join(prose[:10]),
        "Ein Stummel.",
        "\n".join(["Ein Listenpunkt"] * 60),
        "\n".join(prose[10:20]),
    ]
    training = train(write("de.txt", "\n\n".join(articles)), tmp_path, recipe="silbe")
    summary = training.corpus[0]
    assert (summary.trained_on, summary.dropped_short, summary.dropped_list_like) == (2, 1, 1)
    assert [result.asked_size for result in training.results] == [4096, 8192, 16384, 32768]
    assert split(training.results[0].tokenizer, "die").adds_space
    with pytest.raises(CorpusError, match="dropped all 2 documents"):
        train(write("short.txt", "a\nb\n"), tmp_path, recipe="silbe")
