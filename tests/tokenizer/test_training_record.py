from dataclasses import replace

import pytest

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.handle import training_record, with_record
from tokenloupe.tokenizer.training_record import SKETCH_KEY, record_in_config, record_of, sketch_of

LINES = [f"The red kite was seen {number} times." for number in range(40_000)]


def test_a_stored_record_holds_no_line_and_tells_the_share_that_was_trained_on(tmp_path):
    tokenizer = with_record(load_tokenizer("bytes"), record_of(LINES[:30_000], ["yewwit"]), tmp_path)
    (stored,) = tmp_path.iterdir()
    assert "kite" not in stored.read_text()
    record = training_record(tokenizer)
    sampled, trained_on = record.look_for(LINES[20_000:])
    assert trained_on / sampled == pytest.approx(0.5, abs=0.02)
    assert record.look_for(LINES[30_000:])[1] == 0
    assert training_record(tokenizer).gold_words == {"yewwit"}


def test_only_a_handle_that_looks_in_its_folder_finds_it(tmp_path):
    tokenizer = with_record(load_tokenizer("bytes"), record_of(LINES[:9]), tmp_path / "mine")
    assert training_record(tokenizer)
    assert not training_record(replace(tokenizer, records=tmp_path / "theirs"))
    assert not training_record(replace(tokenizer, records=None))


def test_two_records_together_know_both_texts():
    sampled, trained_on = (record_of(LINES[:30_000]) | record_of(LINES[30_000:])).look_for(LINES)
    assert trained_on == sampled > 0


def test_order_line_ends_and_documents_make_no_difference():
    lines = LINES[:2000]
    assert sketch_of(lines) == sketch_of([" \r\n".join(reversed(lines)), lines[0]])


def test_short_lines_that_recur_in_another_text_prove_nothing():
    record = record_of(["Yes.", "Chapter 1", *LINES[:20]])
    assert record.look_for(["Chapter 1", *["Yes."] * 200, *LINES[20:30]]) == (10, 0)


def test_a_text_of_short_lines_is_known():
    words = [f"awal{number}" for number in range(100, 300)]
    record = record_of(words[:100])
    assert record.look_for(words) == (200, 100)
    assert record.look_for(words[100:])[1] == 0


@pytest.mark.parametrize("stored", [None, 7, "", "1 0 ab cd", "1 x ab cd", "2 1 ab cd"])
def test_a_damaged_sketch_is_no_sketch(stored):
    assert not record_in_config({SKETCH_KEY: stored})


@pytest.mark.parametrize("stored", ["", "[]", "{}", '{"sketches": 1, "gold_words": 2}'])
def test_a_damaged_record_is_no_record(tmp_path, stored):
    tokenizer = with_record(load_tokenizer("bytes"), record_of(LINES[:9]), tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_text(stored)
    assert not training_record(tokenizer)
