import csv
import io
import math
from dataclasses import fields, replace
from itertools import accumulate, pairwise

import pytest
import tokenizers
from pydantic import TypeAdapter
from tokenizers import models, pre_tokenizers

from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.comparing.comparison import Comparison, Row
from tokenloupe.comparing.counting import tally_each
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.output.blocks import percent

from ..support import real

FIELDS_OF_NO_MEASURE = {
    "trained_on",
    "premium_assumed",
    "tokenizer",
    "language",
    "tokens",
    "characters",
    "words",
    "lost_characters",
    "rankable",
    "rank",
    "verdict",
    "too_close_to",
}


@pytest.fixture
def by_words(tmp_path):
    """Knows `a`, `bb` and `.`; any other word is unknown."""
    backend = tokenizers.Tokenizer(models.WordLevel({"a": 0, "bb": 1, ".": 2, "?": 3}, unk_token="?"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.save(str(tmp_path / "words.json"))
    return load_tokenizer(tmp_path / "words.json")


def test_every_measure_against_a_hand_calculation(write, by_words):
    corpus = load_corpus(write("eng.txt", "a\nbb\n"), write("fra.txt", "a bb\na a. é\n"))
    row = compare([by_words], corpus, baseline=load_tokenizer("bytes"), context=60, detailed=True).rows[1]
    # French is 10 characters, 11 bytes and 5 words, cut as a|bb and a|a|.|?. English is 2 tokens.
    assert (row.tokens, row.characters, row.words, row.lost_characters) == (6, 10, 5, 1)
    expected = {
        "chars_per_token": 10 / 6,
        "bytes_per_token": 11 / 6,
        "tokens_per_word": 6 / 5,
        "whole_words": 3 / 5,
        "joined_punctuation": 0,
        "cut_characters": 0,
        "premium": 3,
        "saving": 11 / 6,
        "words_per_context": 50,
        "lost_share": 1 / 7,
        "round_trip_rate": 1 / 2,
        "vocabulary_used": 1,
        "renyi_efficiency": math.log(0.5**2.5 + 3 * (1 / 6) ** 2.5) / -1.5 / math.log(4),
    }
    assert {key: getattr(row, key) for key in MEASURES} == pytest.approx(expected)


def test_tokens_that_join_punctuation_to_a_word(write):
    # The Kabyle card's own case: `berra.` counts, while a clitic's hyphen and a lone mark do not.
    words = ["yeffeɣ-d", "ɣer", "berra.", "«ih", "!", "12.", "har'a", "है।"]
    backend = tokenizers.Tokenizer(models.WordLevel({word: id_ for id_, word in enumerate(words)}, unk_token="!"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = load_tokenizer(write("words.json", backend.to_str()))
    (row,) = compare([tokenizer], load_corpus(write("kab.txt", " ".join(words))), detailed=True).rows
    assert row.joined_punctuation == 3 / 8


@pytest.mark.slow
def test_characters_that_a_token_boundary_runs_through(write):
    # Of the 9 letters, ẓ, ɣ and 雨 are several bytes. Each counts once, however many cuts it has.
    corpus = load_corpus(write("kab.txt", "iẓri ɣer\n雨 a"))
    by_bytes, by_characters = compare([real("bytes"), real("xlm-roberta-base")], corpus, detailed=True).rows
    assert (by_bytes.cut_characters, by_characters.cut_characters) == (3 / 9, 0)


def test_cut_characters_against_gpt2s_own_bytes():
    (row,) = compare([real("gpt2")], languages=["kab"], detailed=True).rows
    backend = tokenizers.Tokenizer.from_str(real("gpt2").read().json)
    cut = 0
    for unit in load_corpus().units("kab_Latn"):
        token_ends = set(accumulate(map(len, backend.encode(unit).tokens)))  # Each of their characters is one byte.
        character_ends = accumulate(len(character.encode()) for character in unit)
        cut += sum(not token_ends.isdisjoint(range(start + 1, end)) for start, end in pairwise([0, *character_ends]))
    letters = "".join(" ".join(load_corpus().units("kab_Latn")).split())
    assert row.cut_characters == cut / len(letters) > 0


def test_a_row_has_the_fields_of_every_measure_and_no_others():
    wanted = set(FIELDS_OF_NO_MEASURE)
    for key, measure in MEASURES.items():
        wanted.add(key)
        if measure.compute_interval:
            wanted.add(f"{key}_interval")
        if measure.compute_rankable:
            wanted.add(f"{key}_rankable")
    assert {field.name for field in fields(Row)} == wanted


def test_a_comparison_with_every_measure_survives_being_stored():
    comparison = compare([real("bytes")], languages=["kab", "cmn"], baseline=real("bytes"), detailed=True)
    adapter = TypeAdapter(Comparison)
    assert adapter.validate_json(adapter.dump_json(comparison)) == comparison


@pytest.mark.parametrize("key", MEASURES)
def test_each_measure_reaches_the_table_the_json_and_the_csv(cli, key):
    measure = MEASURES[key]
    arguments = ("compare", "-t", "bytes", "--baseline", "bytes", "--languages", "kab", "--measures", key)
    (row,) = cli.json(*arguments)["rows"]
    (record,) = csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv")))
    assert float(record[key]) == row[key]
    assert f" {measure.format(row[key])} " in cli(*arguments, "--format", "markdown")


def test_an_unknown_measure_is_refused_with_the_choices(cli):
    message = cli.error("compare", "-t", "bytes", "--measures", "premium,speed")
    assert "no measure speed" in message
    assert all(key in message for key in MEASURES)


def test_a_measure_in_the_table_gets_its_own_count_summed_over_batches(monkeypatch):
    def count_first_tokens(batch):
        return sum(len(alignment.spans[:1]) for alignment in batch.alignments)

    added = replace(MEASURES["whole_words"], key="first_tokens", count_batch=count_first_tokens)
    monkeypatch.setitem(MEASURES, added.key, added)
    units = ["a" * 99] * 2500  # More than one batch.
    tallies = tally_each(real("bytes"), {"eng": lambda: units}, True, 0)
    assert tallies["eng"].details["first_tokens"] == 2500


def test_words_are_not_reported_for_chinese():
    (row,) = compare([real("gpt2")], languages=["cmn"], detailed=True).rows
    assert (row.tokens_per_word, row.whole_words, row.words_per_context) == (None, None, None)


@pytest.mark.parametrize(
    ("ratio", "text"),
    [(3.97 / 2.26, "+76%"), (54 / 23, "2.3× fewer"), (1, "+0%"), (0.8, "-20%"), (0.25, "4.0× more")],
)
def test_how_a_saving_is_written(ratio, text):
    assert MEASURES["saving"].format(ratio) == text


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.00001, "<0.1%"), (0.125, "12.5%"), (0.99999, ">99.9%"), (1, "100%")]
)
def test_how_a_share_is_written(share, text):
    assert percent(share) == text
