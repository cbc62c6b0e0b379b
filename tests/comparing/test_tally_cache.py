"""No text is counted twice with one tokenizer, and nothing stale is given. Under `bytes`, a token is a UTF-8 byte."""

import zlib

import pytest

from tokenloupe import build_tokenizer, compare, load_corpus, load_tokenizer
from tokenloupe.comparing import counting, head_start, tally_cache

KABYLE = [f"Azul fell-awen, a medden {'ẓ' * (number % 40)}." for number in range(700)]
ENGLISH = [f"Greetings to you all {'o' * (number % 40)}." for number in range(700)]


def size(lines):
    return sum(len(line.encode()) for line in lines)


def as_a_new_process():
    tally_cache._cache_in.cache_clear()


@pytest.fixture
def counted(monkeypatch, tmp_path):
    """The vocabulary size of the tokenizer, for each text that is really counted."""
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "cache"))
    sizes = []
    count = counting._tally
    monkeypatch.setattr(counting, "_tally", lambda engine, *rest: sizes.append(engine.size) or count(engine, *rest))
    return sizes


@pytest.fixture
def folder(write):
    write("texts/eng.txt", "\n".join(ENGLISH))
    return write("texts/kab.txt", "\n".join(KABYLE)).parent


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("languages", [None, ["kab", "eng"]])
def test_one_more_tokenizer_counts_only_that_one(counted, folder, restarts, languages):
    first, second = load_tokenizer("bytes"), build_tokenizer({"?": 0, "a": 1}, special_tokens={"unk": "?"})
    alone = compare([first], load_corpus(folder), languages=languages)
    if restarts:
        as_a_new_process()
    compare([second, first], load_corpus(folder), languages=languages)
    assert compare([first], load_corpus(folder), languages=languages) == alone
    assert counted == [256, 256, 2, 2]


def test_a_changed_file_is_counted_again_and_no_other(counted, cli, folder, write):
    cli("compare", "-t", "bytes", "--corpus", folder)
    as_a_new_process()
    changed = [line.replace("Azul", "Aẓul") for line in KABYLE]  # Every line keeps its length.
    write("texts/kab.txt", "\n".join(changed))
    rows = cli.json("compare", "-t", "bytes", "--corpus", folder)["rows"]
    assert [row["tokens"] for row in rows] == [size(ENGLISH), size(changed)]
    assert len(counted) == 3


def test_plain_counts_do_not_stand_for_detailed_ones(counted, cli, folder):
    cli("compare", "-t", "bytes", "--corpus", folder / "eng.txt")
    (row,) = cli.json("compare", "-t", "bytes", "--corpus", folder / "eng.txt", "--measures", "whole_words")["rows"]
    assert row["whole_words"] == pytest.approx(18 / (5 * 700))  # A lone full stop, in every fortieth line.


def test_the_folder_holds_no_text_and_damage_costs_only_the_counting(counted, cli, folder):
    expected = cli("compare", "-t", "bytes", "--corpus", folder, "--json")
    files = list(tally_cache.tally_folder().iterdir())
    assert len(files) == 2
    for file in files:
        assert not any(word in zlib.decompress(file.read_bytes()) for word in (b"Azul", b"Greetings", b"kab"))
        file.write_bytes(file.read_bytes()[:-9])
    as_a_new_process()
    assert cli("compare", "-t", "bytes", "--corpus", folder, "--json") == expected
    assert len(counted) == 4


def test_the_folder_is_bounded_and_need_not_be_writable(counted, cli, folder, monkeypatch, write):
    monkeypatch.setattr(tally_cache, "_MOST_FILES", 1)
    expected = cli("compare", "-t", "bytes", "--corpus", folder)
    assert len(list(tally_cache.tally_folder().iterdir())) == 1
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(write("a file", "")))
    assert cli("compare", "-t", "bytes", "--corpus", folder) == expected


def test_a_head_start_counts_each_text_once_and_changes_no_figure(counted, cli, folder, monkeypatch, write, tmp_path):
    with_a_gap = ["" if number == 5 else f"  {line} " for number, line in enumerate(KABYLE)]
    write("texts/fra.txt", "\n".join(with_a_gap))
    write("texts/deu.txt", "\n".join(f" {line}\t" for line in ENGLISH).replace("you", "yöu"), "utf-16")
    expected = cli("compare", "-t", "bytes", "--corpus", folder, "--json")

    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "another cache"))
    monkeypatch.setattr(head_start, "_FEWEST_BYTES", 0)
    left = []
    count_each = counting._for_each_text
    monkeypatch.setattr(counting, "_for_each_text", lambda texts, work: left.extend(texts) or count_each(texts, work))
    assert cli("compare", "-t", "bytes", "--corpus", folder, "--json") == expected
    assert left == ["fra_Latn"]
    assert len(counted) == 2 * 4


def test_a_long_text_is_counted_in_order(counted):
    lines = [f"{'ẓa' * (number % 997)}." for number in range(2500)]
    tallies = counting.tally_each(load_tokenizer("bytes"), {"kab": lambda: lines}, False, size(lines))
    assert tallies["kab"].tokens.tolist() == [len(line.encode()) for line in lines]
    (row,) = compare([load_tokenizer("bytes")], load_corpus(texts={"kab": lines})).rows
    assert row.tokens == size(lines)
