"""Named corpora and labelled tokenizers, in the commands that compare."""

import pytest

from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.errors import OptionError
from tokenloupe.sharing.links import read_link

from ..making.sample_corpora import bundled_text

TEXTS = {"news": "Oduu har'aa.\nAkkam?\n", "bible": "Jalqabatti.\n", "chat": "Nagaa dha.\nEeyyee.\n"}


@pytest.mark.parametrize("option", ["--corpus", "--test"])
def test_three_corpora_of_one_language_stand_side_by_side(cli, write, option):
    named = [f"{name}={write(f'{name}/orm.txt', text)}" for name, text in TEXTS.items()]
    arguments = [word for argument in named for word in (option, argument)]
    rows = cli.json("compare", "-t", "Raw bytes=bytes", *arguments)["rows"]
    expected = [("Raw bytes", name, len(text.replace("\n", "")), None) for name, text in TEXTS.items()]
    assert [(row["tokenizer"], row["language"], row["tokens"], row["premium"]) for row in rows] == expected


def test_a_premium_is_within_its_domain_and_a_language_is_found_in_each(write):
    tables = {"a": "English,French\nab,abcd\ncd,efgh\n", "b": "English,French\nab,abcdef\ncd,ghijkl\n"}
    corpus = load_corpus(domains={name: write(f"{name}.csv", text) for name, text in tables.items()})
    rows = compare([load_tokenizer("bytes")], corpus, languages=["French"]).rows
    assert [(row.language, row.premium) for row in rows] == [("a/fra_Latn", 2), ("b/fra_Latn", 3)]
    rows = compare([load_tokenizer("bytes")], corpus, languages=["b"]).rows
    assert [row.language for row in rows] == ["b/eng_Latn", "b/fra_Latn"]


def test_a_path_that_exists_is_never_taken_for_a_name(cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("lang=om/orm.txt", TEXTS["news"])
    write("size=2/vocab.txt", "[UNK]\na\n")
    (row,) = cli.json("compare", "-t", "size=2", "--corpus", "lang=om/orm.txt")["rows"]
    assert (row["tokenizer"], row["language"]) == ("size=2", "orm")
    (row,) = cli.json("compare", "-t", "Mine=size=2", "--corpus", "news=lang=om/orm.txt")["rows"]
    assert (row["tokenizer"], row["language"]) == ("Mine", "news")


def test_files_are_given_under_domains_or_with_none(write):
    path = write("kab.txt", bundled_text("kab_Latn"))
    with pytest.raises(OptionError, match="under a domain's name"):
        load_corpus(path, domains={"law": path})


def test_a_label_reaches_savings_and_splits_but_no_link(cli):
    printed = cli.json("compare", "-t", "A=bytes", "--baseline", "B, old=bytes", "--languages", "eng")
    assert (printed["baseline"], [row["tokenizer"] for row in printed["rows"]]) == ("B, old", ["A", "B, old"])
    assert "Mine, raw" in cli("split", "-t", "Mine, raw=bytes", "a")
    link = cli.json("link", "-t", "A=bytes", "a", "--base", "https://example.org")["link"]
    assert read_link("", link.partition("#")[2]).tokenizers == ["bytes"]


def test_python_labels_a_tokenizer_too():
    comparison = compare([load_tokenizer("bytes", label="Raw")], load_corpus(texts={"orm": "Akkam?"}))
    assert [(row.tokenizer, row.tokens) for row in comparison.rows] == [("Raw", 6)]
