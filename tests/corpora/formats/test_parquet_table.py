import pyarrow
import pytest
from pyarrow import parquet

from tokenloupe.corpora.gathering import gather_with_notes
from tokenloupe.errors import LimitError

from ..samples import CLEAN, ENGLISH, SPANISH, texts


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
