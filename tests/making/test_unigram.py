import json
import re
from itertools import product

import pytest

from tokenloupe import train
from tokenloupe.errors import OptionError
from tokenloupe.making.methods import unigram
from tokenloupe.making.paper import paper_of

from .sample_corpora import bundled_text


@pytest.mark.parametrize("options", [{}, {"recipe": "kabyle", "byte_fallback": True, "lowercase": False}])
def test_a_unigram_has_the_size_asked_and_loses_nothing(trained, options):
    result = trained(bundled_text("kab_Latn"), 450, method="unigram", **options)
    assert json.loads(result.tokenizer.read().json)["model"]["type"] == "Unigram"
    assert result.size == result.tokenizer.vocab_size == 450
    text = "Azul 雨 👩🏽‍🔬\n\tfell-awen"
    assert result.tokenizer.decode(result.tokenizer.encode(text)) == text
    assert all(check.passed for check in result.checks)
    assert "plain-bpe-450" in result.comparison.labels


def test_a_sample_fills_its_size_keeps_words_in_proportion_and_follows_its_seed():
    words = {f"{number:05}": 1 for number in range(10_000)} | {"often": 5000}
    sample = unigram.sample_of_words(words, [5] * len(words), 5005, seed=0)
    assert len(sample) == 1001
    assert sample["often"] == pytest.approx(500, rel=0.1)  # A tenth of the rare words stay, and so a tenth of this.
    assert sample == unigram.sample_of_words(words, [5] * len(words), 5005, seed=0)
    assert sample != unigram.sample_of_words(words, [5] * len(words), 5005, seed=1)


@pytest.mark.parametrize("options", [{}, {"recipe": "kabyle", "byte_fallback": False, "lowercase": False}])
def test_a_corpus_past_the_bound_is_sampled_and_says_so_and_loses_no_character(trained, monkeypatch, options):
    text = bundled_text("cmn_Hans")
    options |= {"method": "unigram", "holdout": 0, "seed": 7}
    assert "seed 7" not in " ".join(trained(text, 700, **options).notes)
    monkeypatch.setattr(unigram, "MOST_SYMBOLS", 2000)
    monkeypatch.setattr(unigram, "SAMPLE_SYMBOLS", 1000)
    result = trained(text, 700, **options)
    assert "of its running words (seed 7)" in " ".join(result.notes)
    for line in text.splitlines():
        assert result.tokenizer.decode(result.tokenizer.encode(line)) == line
    assert len(result.tokenizer.encode("权利权利")) - len(result.tokenizer.encode("权利")) == 1  # "Rights" was learned.


def test_a_papers_methods_say_when_only_a_sample_was_learned_from(write, tmp_path, monkeypatch):
    def methods():
        training = train(corpus, tmp_path / "out", vocab_size=300, method="unigram", holdout=0)
        return " ".join(statement.text for statement in paper_of(training).methods)

    corpus = write("corpus.txt", "\n".join(map("".join, product("abcdefghij", repeat=3))))
    assert "random" not in methods()
    monkeypatch.setattr(unigram, "MOST_SYMBOLS", 2000)
    monkeypatch.setattr(unigram, "SAMPLE_SYMBOLS", 750)  # Of 1,000 words of three letters, about a quarter fit.
    [share] = re.findall(r"a random ([\d.]+)% of the running words", methods())
    assert float(share) == pytest.approx(25, rel=0.1)


def test_what_only_bpe_can_do_is_refused(trained):
    with pytest.raises(OptionError, match="need BPE"):
        trained("text", method="unigram", digraphs="ch")
