import json

import pytest

from tokenloupe.errors import OptionError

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


def test_what_only_bpe_can_do_is_refused(trained):
    with pytest.raises(OptionError, match="need BPE"):
        trained("text", method="unigram", digraphs="ch")
