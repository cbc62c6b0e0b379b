import json
import math
import random
import unicodedata

import numpy as np
import pytest

from tokenloupe import load_tokenizer, train
from tokenloupe.errors import OptionError
from tokenloupe.making import bits
from tokenloupe.making.bits import Bits, Exam, bits_table, measure_bits

from .sample_corpora import bundled_text


@pytest.fixture
def by_bytes():
    return load_tokenizer("bytes")


def test_bits_per_character_equal_a_hand_calculation(by_bytes):
    """It learns from the lines `a` and `a`. There are 256 bytes, and $ for the end of a line, so u = 1/257.

    One symbol precedes each of a and $, so the discount is 1 and each symbol alone has the probability u. After the
    start, `a` has a count of 2, and after a, `$` has one of 1: the discount is 1/3. `a$` after the start has a count
    of 2, and no trigram has one of 1: the discount is 1/2.
    """
    u = 1 / 257
    a = (2 - 1 / 3 + u / 3) / 2
    end_after_a = (2 - 1 / 2 + (1 - 1 / 3 + u / 3) / 2) / 2
    e_acute_and_end = u / 6 * u * u  # Its two bytes were never seen, and it is one character.
    scored = measure_bits(by_bytes, Exam(["a", "a"], {"text": ["a", "é"]}))["text"]
    assert scored.unit_bits == pytest.approx([-math.log2(a * end_after_a), -math.log2(e_acute_and_end)])
    assert scored.per_character == pytest.approx(-math.log2(a * end_after_a * e_acute_and_end) / 2)


def test_a_byte_tokenizer_sees_far_enough_back_in_a_script_of_three_bytes_a_letter(by_bytes):
    """Four random letters of four, said five times, hold 8 bits in 20 characters. The repeat is 12 bytes back."""
    chance = random.Random(0)
    units = ["".join(chance.choices("ሀለሐመ", k=4)) * 5 for _ in range(1100)]
    assert 0.4 < measure_bits(by_bytes, Exam(units[:1000], {"": units[1000:]}))[""].per_character < 1


def test_a_text_has_the_same_bits_whatever_is_scored_beside_it(by_bytes):
    articles = bundled_text("amh_Ethi").splitlines()
    alone = measure_bits(by_bytes, Exam(articles[:20], {"b": articles[25:]}))
    beside = measure_bits(by_bytes, Exam(articles[:20], {"a": articles[20:], "b": articles[25:]}))
    assert beside["b"].unit_bits == pytest.approx(alone["b"].unit_bits)


def test_the_fast_encoder_changes_no_figure(trained, monkeypatch):
    text = bundled_text("hin_Deva")
    tokenizer = trained(text, 300).tokenizer
    exam = Exam(text.splitlines()[3:] * 2, {"": text.splitlines()[:3]})
    assert bits.bulk_encoder(tokenizer, exam.training_characters)
    slow = measure_bits(tokenizer, exam)[""].total
    monkeypatch.setattr(bits, "_LEAST_FOR_BULK", 0)
    assert measure_bits(tokenizer, exam)[""].total == slow


def test_the_interval_is_paired():
    """The units vary far more than the tokenizers do, yet one that is always 1% dearer is told apart."""
    units = np.arange(10.0, 410, 10)
    noisy = units + np.resize([5, -4.9], 40)
    marks = {name: {"": Bits(own, 1, 1, "")} for name, own in {"a": units * 1.01, "b": units, "c": noisy}.items()}
    marks["lossy"] = {"": Bits(units / 2, 1, 1, "", "It lowercases.")}
    table = bits_table(Exam(["x"], {"": ["x"]}), marks, [""]).overall
    assert table["a"].over_best_interval == pytest.approx((0.01, 0.01), abs=1e-5)
    assert [(its.is_best, its.ties_best) for its in table.values()] == [
        (False, False),
        (True, True),
        (False, True),
        (False, False),
    ]


@pytest.mark.parametrize(
    ("options", "unit", "cause"),
    [
        ({"lowercase": True}, "Everyone", "it lowercases"),
        ({"unicode_form": "NFC"}, unicodedata.normalize("NFD", "é"), "it normalises Unicode"),
        ({"style": "metaspace", "byte_fallback": False, "recipe": "kabyle"}, "ሀ", "the unknown token"),
    ],
)
def test_a_text_that_does_not_come_back_gets_no_figure_and_the_cause(trained, options, unit, cause):
    text = bundled_text("eng_Latn")
    marks = measure_bits(
        trained(text, **options).tokenizer, Exam(text.splitlines(), {"lost": ["a", unit], "kept": ["a", " the"]})
    )
    assert marks["lost"].per_character is None
    assert marks["lost"].reason.endswith(f"{cause} (1 of 2 passages differ).")
    assert marks["kept"].per_character > 0


def test_every_place_has_the_figure_and_the_baseline_too(write, tmp_path, by_bytes):
    corpus = write("yor.txt", unicodedata.normalize("NFD", bundled_text("yor_Latn")))
    training = train(corpus, tmp_path / "out", vocab_size=[300, 400], baselines=[by_bytes], save_split=tmp_path / "s")
    learned, held_out = (
        [line for file in sorted((tmp_path / "s").glob(f"{part}*/*.txt")) for line in file.read_text().splitlines()]
        for part in ("train", "held")
    )
    exam = Exam(learned, {"": held_out})
    for made in training.results:
        stats = json.loads((made.folder / "stats.json").read_text())
        assert stats["bits_per_character"] == made.bits_per_character
        assert made.bits_per_character == pytest.approx(measure_bits(made.tokenizer, exam)[""].per_character)
        baseline = stats["bits"]["baselines"]["bytes"]["bits_per_character"]
        assert baseline == pytest.approx(measure_bits(by_bytes, exam)[""].per_character)
        assert f"{made.bits_per_character:.3f}" in (made.folder / "README.md").read_text()


def test_a_recipe_that_lowercases_has_no_figure_but_its_sizes_still_compare(english, tmp_path):
    training = train(english, tmp_path / "out", vocab_size=[300, 400], lowercase=True)
    assert [made.bits_per_character for made in training.results] == [None, None]
    assert "lowercases" in training.featured.stats["bits"]["reason"]
    assert "on the text as the recipe changes it, a model learns" in training.recommended.reason


def test_with_nothing_held_out_there_is_no_figure(trained):
    made = trained(bundled_text("eng_Latn"), holdout=0)
    assert (made.bits_per_character, made.stats["bits"]["reason"]) == (None, "Nothing was held out to measure it on.")


def test_a_large_corpus_is_sampled_by_the_seed_and_says_so(trained, monkeypatch):
    monkeypatch.setattr(bits, "_TRAINING_SAMPLE", (0.04, 3000, 10_000))
    first, again = (trained(bundled_text("eng_Latn"), 300).stats["bits"] for _ in range(2))
    assert first == again
    assert first["sampled"]
    assert 1500 < first["training_characters"] < 4500
    assert f"a sample of {first['training_characters']:,} of" in first["method"]


@pytest.mark.parametrize("document", ["word " * 1000 + "\n\n  end", "字" * 4500])
def test_a_long_document_is_cut_into_passages_that_keep_every_character(document):
    passages = list(bits._passages([document]))
    assert (len(passages), "".join(passages)) == (3, document)


def test_a_judge_that_cannot_work_is_refused_before_the_corpus_is_read(cli, write, tmp_path, monkeypatch):
    corpus = write("empty.txt", "")
    with pytest.raises(OptionError, match="Choose ngram or neural"):
        train(corpus, tmp_path / "out", judge="gpt")
    monkeypatch.setattr("tokenloupe.extras.has_models", lambda: False)
    with pytest.raises(OptionError, match=r"needs torch.*pip install"):
        train(corpus, tmp_path / "out", judge="neural")
    monkeypatch.setattr("tokenloupe.extras.has_models", lambda: True)
    with pytest.raises(OptionError, match="needs text to score on"):
        train(corpus, tmp_path / "out", judge="neural", holdout=0)
