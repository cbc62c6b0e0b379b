import re
from collections import Counter
from dataclasses import replace

import pytest

from tokenloupe import load_corpus, load_tokenizer, train
from tokenloupe.errors import TokenizerError
from tokenloupe.making.advice import sensible_sizes
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.scoring import price_evidence
from tokenloupe.making.study import study_of, trade_plot
from tokenloupe.making.views import findings

from .sample_corpora import bundled_text


@pytest.fixture
def two_languages(write):
    return [write("eng.txt", bundled_text("eng_Latn")), write("tam.txt", bundled_text("tam_Taml"))]


@pytest.mark.parametrize("recipe", ["default", "phrases", "fair"])
def test_rare_tokens_are_those_of_the_training_text_cut_again(two_languages, tmp_path, recipe):
    text = bundled_text("eng_Latn") + bundled_text("tam_Taml")
    (result,) = train(two_languages, tmp_path / "out", vocab_size=800, recipe=recipe, holdout=0).results
    uses = Counter()
    for line in text.splitlines(keepends=True):
        uses.update(result.tokenizer.encode(line))
    rare = sum(uses[id_] <= 5 for id_ in range(257, 800))
    assert (result.stats["learned_tokens"], result.stats["rare_tokens"]) == (543, rare)
    assert f"{rare} of the 543 learned tokens" in result.notes[-1]


@pytest.mark.slow
def test_a_sweep_opens_with_its_advice_and_marks_that_row(cli, write, tmp_path):
    corpus = write("eng.txt", bundled_text("eng_Latn"))
    command = ("train", corpus, "--vocab-size", "280,320,900", "--baseline", "bytes", "--out", tmp_path / "out")
    printed = cli(*command)
    _, advice, *_ = printed.splitlines()
    as_json = cli.json(*command)
    bits = {result["vocab_size"]: result["bits_per_character"] for result in as_json["results"]}
    size = max(size for size in bits if bits[size] <= 1.02 * min(bits.values()))
    assert advice.startswith(f"Pick {size}: a model learns")
    assert re.search(rf"✓ pick +{size} .*{bits[size]:.3f}", printed)
    assert as_json["recommended"] == {"size": size, "reason": advice, "recipe": "default"}


def test_a_tokenizer_is_named_for_its_real_size_and_its_folder_for_the_size_asked(write, tmp_path):
    corpus = write("x.txt", "the red kite flies over the river")
    results = train(corpus, tmp_path / "out", vocab_size=[400, 500], split="gpt2").results
    assert [result.tokenizer.name for result in results] == ["my-default-278", "my-default-278-asked-500"]
    assert [result.folder.name for result in results] == ["400", "500"]


def test_premiums_on_a_guide_are_ratios_of_tokens(two_languages, tmp_path):
    for result in train(two_languages, tmp_path / "out", vocab_size=[400, 600], parallel=load_corpus()).results:
        english, tamil = (sum(len(result.tokenizer.encode(line)) for line in lines) for lines in articles())
        fairness = result.stats["fairness"]
        assert [cost["premium"] for cost in fairness["languages"]] == pytest.approx([1, tamil / english])
        assert fairness["gini"] == pytest.approx(abs(tamil - english) / (2 * (tamil + english)))
        low, high = fairness["gini_interval"]
        assert low <= fairness["gini"] <= high


def articles():
    return [load_corpus().units(code) for code in ("eng_Latn", "tam_Taml")]


def test_several_languages_are_never_pooled(two_languages, tmp_path):
    baseline = replace(load_tokenizer("bytes"), name="other")
    training = train(two_languages, tmp_path / "out", vocab_size=[400, 600], baselines=[baseline])
    assert findings(training, training.featured)[-1].endswith("fewer tokens than every baseline in 2 of 2 languages.")
    assert all(result.fairness.measured_on.startswith("held-out text") for result in training.results)
    assert [panel.title for panel in trade_plot(study_of(training)).panels] == ["English", "Tamil"]


def test_aligned_test_files_give_premiums_beside_the_baselines(two_languages, write, tmp_path):
    tests = [write("test/eng.txt", "a b\nc\n"), write("test/fra.txt", "d e f\ng h\n")]
    training = train(two_languages, tmp_path / "out", vocab_size=300, test=tests, baselines=[load_tokenizer("bytes")])
    assert [row.premium for row in training.comparison.of_tokenizer("bytes")] == [1, 2]
    assert training.results[0].fairness.measured_on.startswith("2 lines of the test text (assumed to be aligned")


@pytest.mark.parametrize("insists", [False, True])
def test_test_files_that_do_not_line_up_give_premiums_only_if_the_user_insists(two_languages, write, tmp_path, insists):
    french = bundled_text("fra_Latn").splitlines(keepends=True)
    tests = [write("test/deu.txt", bundled_text("deu_Latn")), write("test/fra.txt", "".join(reversed(french)))]
    (result,) = train(two_languages, tmp_path / "out", vocab_size=300, test=tests, aligned=insists).results
    assert ("lines of the test text" in result.fairness.measured_on) == insists


def test_the_rival_is_what_the_default_recipe_gives(trained):
    text = bundled_text("hin_Deva")
    plain = trained(text)
    (price,) = trained(text, split="llama3").stats["price"]
    assert price["plain_tokens"] == plain.comparison.rows[0].tokens < price["tokens"]
    assert "price" not in plain.stats


def test_the_price_names_who_gains_most_and_who_loses_most():
    tokens = {"English": 132, "Thai": 99, "Tamil": 84}
    finding = price_evidence(tokens, dict.fromkeys(tokens, 100), "a text").finding
    assert finding == "Beside plain BPE of the same size, Tamil costs 16% less, English 32% more."


def test_single_digits_are_never_joined(trained):
    tokenizer = trained("in 2024 and 2024\n" * 9, single_digits=True, holdout=0).tokenizer
    assert [tokenizer.decode([id_]) for id_ in tokenizer.encode("in 2024")] == ["in", " ", "2", "0", "2", "4"]


@pytest.mark.parametrize(("split", "pre"), [("words", None), ("qwen2", "qwen2"), ("gpt2", "gpt-2")])
def test_the_folder_says_whether_llama_cpp_agrees(trained, split, pre):
    result = trained(bundled_text("eng_Latn"), split=split)
    assert result.stats["llama_cpp"]["pre"] == pre
    assert ("converter refuses" in result.llama_cpp.sentence) == bool(pre)
    assert "in llama.cpp" in (result.folder / "README.md").read_text(encoding="utf-8")


def test_a_baseline_that_fails_is_named_and_loses_nothing(write, tmp_path):
    def fail():
        raise TokenizerError("Its file is damaged.")

    working = load_tokenizer("bytes")
    broken = replace(working, name="broken", label="Broken", fingerprint="broken", read=fail)
    training = train(write("x.txt", bundled_text("eng_Latn")), tmp_path / "out", baselines=[broken, working])
    assert training.baselines == ("bytes",)
    assert training.baseline_notes == ("Measuring without Broken. Its file is damaged.",)


def test_the_sizes_swept_grow_with_the_corpus_and_keep_to_the_limit():
    assert sensible_sizes(Recipe(), 10_000, 262_144) == [300, 400, 500, 1000]
    assert sensible_sizes(Recipe(), 20_000_000, 262_144) == [16_000, 32_000, 64_000, 128_000]
    assert sensible_sizes(Recipe(), 20_000_000, 10_000) == [1000, 2000, 4000, 8000]
