import pytest

from tokenloupe import load_corpus
from tokenloupe.corpora import files
from tokenloupe.errors import CorpusError, OptionError

from .samples import texts


def test_utf_8_is_read_as_utf_8_however_odd_it_looks(write):
    samples = ["Yeεna-t taεrabt d teqbaylit.", "<meta charset=windows-1252> é", "a +AGE- b ~{abcd~}"]
    for code in ("tna_Latn", "kng_Latn_AO"):
        samples += filter(None, load_corpus().units(code))
    assert texts(write("x.txt", "\n".join(samples))) == {"x": samples}
    for sample in samples:
        assert texts(write("x.txt", sample)) == {"x": [sample]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sniffed_head_is_read_whole(write, monkeypatch, encoding):
    for head in range(200, 206):
        monkeypatch.setattr(files, "_DETECTED_FROM_BYTES", head)
        assert texts(write("x.txt", "ሰላም ለዓለም 🫖\n" * 50, encoding)) == {"x": ["ሰላም ለዓለም 🫖"] * 50}


@pytest.mark.parametrize(("code", "page"), [("spa_Latn", 1252), ("ces_Latn", 1250), ("rus_Cyrl", 1251)])
def test_a_legacy_encoding_is_found_and_stated(write, code, page):
    articles = [f"“{article}”" for article in load_corpus().units(code)[:5]]
    corpus = load_corpus(write("x.txt", "\n".join(articles), f"cp{page}"))
    assert corpus.units("x") == articles
    assert f"Windows-{page}" in corpus.notes[0]


def test_a_chosen_encoding_beats_detection(write):
    corpus = load_corpus(write("x.txt", b"\xbaoareci"), encoding="windows-1250")
    assert corpus.units("x") == ["şoareci"]
    assert corpus.notes == ()
    assert texts(write("x.txt", "é", "utf-8-sig"), encoding="utf8") == {"x": ["é"]}


@pytest.mark.parametrize("name", ["klingon", "zip", "a\0"])
def test_an_encoding_that_is_none(write, name):
    with pytest.raises(OptionError, match="There is no encoding"):
        load_corpus(write("x.txt", "a"), encoding=name)


@pytest.mark.parametrize("encoding", [None, "utf-8"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_an_undecodable_byte_gets_its_line_number(write, encoding, ending):
    good_lines = f"aɣrum \ufffd d uɣi d taɣaṭ ɣer wexxam{ending}".encode() * 2000
    with pytest.raises(CorpusError, match=r"Line 2,001 of x\.txt has a byte that is not UTF-8"):
        load_corpus(write("x.txt", good_lines + b"caf\xe9 " + good_lines), encoding=encoding)


@pytest.mark.parametrize("line", ["\x1b[31mError\x1b[0m: no file", "\x1b[1;32mété ẓ\x1b[0m", "one\ftwo"])
def test_colour_codes_and_page_breaks_are_text(write, line):
    corpus = load_corpus(write("log.txt", line))
    assert (corpus.units("log"), corpus.notes) == ([line], ())
