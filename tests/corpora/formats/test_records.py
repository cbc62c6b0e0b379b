import json

import pyarrow
import pytest
from pyarrow import parquet

from tokenloupe import load_corpus
from tokenloupe.corpora.gathering import gather_with_notes
from tokenloupe.errors import LimitError

from ..samples import CLEAN, ENGLISH, ROWS, SPANISH, json_lines, texts

PAIRS = [{"en": english, "es": spanish} for english, spanish in ROWS[1:]]
ENGLISH_RECORDS = [{"lang": "eng_Latn", "text": line} for line in ENGLISH]
SPANISH_RECORDS = [{"lang": "spa_Latn", "text": line} for line in SPANISH]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", json_lines({"en": english, "spa": spanish} for english, spanish in ROWS[1:])),
        ("t.jsonl", json_lines([{"id": 1, "translation": pair} for pair in PAIRS], line_end="\n\n")),
        ("t.jsonl", json_lines(ENGLISH_RECORDS + SPANISH_RECORDS)),
        ("t.json", json.dumps(PAIRS, indent=2)),
        ("t.json", json.dumps({"en": ENGLISH, "es": SPANISH})),
        ("t.json", json.dumps({"version": 1, "data": PAIRS}, indent=2)),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_records_as_people_save_them(write, name, content, encoding):
    assert texts(write(name, content, encoding)) == CLEAN


@pytest.mark.parametrize(
    "content",
    ['[{"text": "a"},\n {"text": "b"}]', '[{"text": "a"}, {"text": "b"}]', '["a",\n"b"]', '{"ok": "a", "bye": "b"}'],
)
def test_a_json_list_in_any_layout(write, content):
    corpus = load_corpus(write("x.json", content))
    assert corpus.units(corpus.languages[0].code) == ["a", "b"]


@pytest.mark.parametrize(
    ("key", "speaker", "message"), [("messages", "role", "content"), ("conversations", "from", "value")]
)
def test_each_message_of_a_chat_is_a_unit(write, key, speaker, message):
    turns = [{speaker: "user", message: line} for line in SPANISH]
    chats = [{"id": "a", "language": "es", key: turns[:2]}, {"id": "b", "language": "es", key: turns[2:]}]
    assert texts(write("t.jsonl", json_lines(chats))) == {"spa_Latn": SPANISH}


@pytest.mark.parametrize("name", ["a.parquet", "a.bin"])
def test_columns_of_text_are_read_and_sound_is_not(tmp_path, name):
    translations = [{"en": english, "es": spanish} for english, spanish in zip(ENGLISH, SPANISH, strict=True)]
    sounds = [{"bytes": b"RIFF", "path": "A clip of speech"}] * 3
    parquet.write_table(pyarrow.table({"id": [1, 2, 3], "translation": translations, "audio": sounds}), tmp_path / name)
    assert texts(tmp_path / name) == CLEAN


def test_the_limit_is_on_its_text_and_not_on_the_file(tmp_path):
    path = tmp_path / "a.parquet"
    parquet.write_table(pyarrow.table({"text": ["word " * 200] * 2000}), path)
    assert path.stat().st_size < 20_000
    with pytest.raises(LimitError):
        gather_with_notes([path], max_mb=1)
