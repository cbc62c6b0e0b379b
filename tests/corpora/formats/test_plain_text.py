import pytest

from tokenloupe.corpora import files
from tokenloupe.corpora.formats import delimited

from ..samples import CLEAN, ENGLISH, SPANISH, texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n", "\n \n"])
def test_text_files_as_people_save_them(write, encoding, ending):
    english = write("corpus.en.txt", "\n".join(ENGLISH))
    assert texts(english, write("Spanish.txt", ending + ending.join(SPANISH) + ending, encoding)) == CLEAN


@pytest.mark.parametrize("block", [1, 2, 3, 100])
def test_lines_are_the_same_wherever_a_block_ends(write, monkeypatch, block):
    monkeypatch.setattr(files, "_BLOCK_CHARACTERS", block)
    file = files.File(write("x.txt", b"ab\r\n\r\n\ncdefg\rh\n\n"))
    assert list(delimited.plain_text_lines(file)) == ["ab", "", "", "cdefg", "h", ""]
