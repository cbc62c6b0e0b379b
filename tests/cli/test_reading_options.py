"""Every command reads a file in the same way, and no option is dropped in silence."""

import pytest

STORY = """<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text><paragraphs><paragraph><phrases><phrase>
<words><word><item type="txt" lang="sw">watoto</item></word>
<word><item type="txt" lang="sw">wanasoma</item></word></words>
<item type="gls" lang="en">the children read</item>
</phrase></phrases></paragraph></paragraphs></interlinear-text></document>
"""


@pytest.fixture
def bytes_cut(cli):
    return lambda *arguments: cli.json("split", "-t", "bytes", "--file", *arguments)["results"][0]["ids"]


def test_split_cuts_the_text_that_a_file_holds(cli, bytes_cut, write):
    story = write("story.flextext", STORY)
    assert len(bytes_cut(story)) == len("watoto wanasoma")
    assert "also has English" in cli.err
    assert len(bytes_cut(story, "--column", "English")) == len("the children read")
    assert len(bytes_cut(story, "--raw")) == len(STORY)


@pytest.mark.parametrize(
    "text",
    ["  two  spaces \n\n\tand a tab\n", "Go home.\tDdu s axxam.\nCome in.\tKcem-d.\n", "\\documentclass{book}\n"],
)
def test_split_cuts_plain_text_as_it_is(bytes_cut, write, text):
    assert len(bytes_cut(write("notes.txt", text))) == len(text)


def test_split_follows_the_options(cli, bytes_cut, write):
    assert len(bytes_cut(write("a.txt", "ő", "cp1250"), "--encoding", "windows-1250")) == 2
    table = write("t.csv", "English,French\nGo home.,Rentre.\n")
    assert len(bytes_cut(table, "--column", "French")) == len("Rentre.")
    assert len(bytes_cut(table, "--header", "none", "--column", "2")) == len("French\nRentre.")
    assert "has no" in cli.error("split", "-t", "bytes", "--file", write("b.txt", "Hi"), "--column", "French")
    assert "need --file" in cli.error("split", "-t", "bytes", "Hi", "--encoding", "utf-8")
    assert "number of a row" in cli.error("split", "-t", "bytes", "--file", table, "--header", "0")


def test_alphabet_follows_the_options(cli, write):
    table = write("t.csv", "one,two\nšh a b,šh šh šh\nc d e,f g h\n", "cp1250")
    command = ["alphabet", "-t", "bytes", "--letters", "šh", "--corpus", table, "--encoding", "cp1250", "--header", 1]
    for column, occurrences in ("one", 1), ("two", 3):
        (row,) = cli.json(*command, "--column", column)["rows"]
        assert row["digraphs_in_text"]["šh"]["occurrences"] == occurrences


def test_a_repeated_option_adds_to_a_list_or_is_refused(cli):
    command = ["compare", "-t", "bytes", "--languages", "kab"]
    rows = cli.json(*command, "--languages", "fra", "--context", 5, "--context", 5)["rows"]
    assert [row["language"] for row in rows] == ["kab_Latn", "fra_Latn"]
    assert "--reference takes one value" in cli.error(*command, "--reference", "fra", "--reference", "deu")
    assert "--file takes one value" in cli.error("split", "-t", "bytes", "--file", "a.txt", "--file", "b.txt")
