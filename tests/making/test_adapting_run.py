import json

import pytest
import tokenizers
from tokenizers import models

from tokenloupe import extend, load_tokenizer
from tokenloupe.errors import OptionError

from .small_bases import small_base, stock


def test_the_command_never_overwrites_its_base(cli, write, tmp_path):
    corpus = write("x.txt", "azul fell-awen\n" * 9)
    assert cli.json("extend", "bytes", corpus, "--add", 3, "--out", tmp_path / "o")["added"] == 3
    assert "holds the base itself" in cli.error("extend", tmp_path / "o", corpus, "--add", 3, "--out", tmp_path / "o")


@pytest.mark.parametrize(
    ("kind", "options", "refusal"),
    [
        ("byte-level", {"method": "best"}, "Choose from: continued, donor"),
        ("unigram", {"method": "donor"}, r"Choose from: continued\."),
        ("unigram", {"add": 0}, "at least 1"),
        ("unigram", {"words": ["two words"]}, "no space in it"),
        ("unigram", {"special_tokens": [""]}, "cannot be one token"),
    ],
)
def test_what_cannot_work_is_refused_before_the_corpus_is_read(write, tmp_path, kind, options, refusal):
    with pytest.raises(OptionError, match=refusal):
        extend(small_base(write, kind), tmp_path / "absent.txt", tmp_path / "out", **({"add": 5} | options))


def test_a_word_level_tokenizer_is_refused(write, kabyle, tmp_path):
    backend = tokenizers.Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    with pytest.raises(OptionError, match="is a WordLevel tokenizer"):
        extend(load_tokenizer(write("words.json", backend.to_str())), kabyle, tmp_path / "out", add=5)


def test_several_numbers_each_equal_their_own_run_and_one_is_recommended(cli, write, kabyle, tmp_path):
    small_base(write, "unigram")
    base = tmp_path / "base"
    sweep = cli.json("extend", base, kabyle, "--add", "20, 60", "--add", 400, "--out", tmp_path / "sweep")
    assert [result["added"] for result in sweep["results"]] == [20, 60, 400]
    assert sweep["recommended"]["size"] == 60
    assert "at 400" in sweep["recommended"]["reason"]
    assert "At 400," in cli.err

    cli("extend", base, kabyle, "--add", 60, "--out", tmp_path / "alone")
    assert stock(tmp_path / "alone").to_str() == stock(tmp_path / "sweep" / "60").to_str()
    assert "Pick 60" in cli("extend", base, kabyle, "--add", "60, 400", "--out", tmp_path / "sweep")


def test_rare_new_tokens_are_counted_as_the_library_cuts_the_corpus(cli, write, kabyle, tmp_path):
    result = cli.json("extend", "bytes", kabyle, "--add", 400, "--holdout", 0, "--out", tmp_path / "out")
    extended = stock(tmp_path / "out")
    ids = []
    for line in kabyle.read_text(encoding="utf-8").splitlines(keepends=True):
        ids += extended.encode(line).ids
    new_tokens = json.loads((tmp_path / "out" / "new_tokens.json").read_bytes())
    rare = sum(ids.count(token["id"]) <= 5 for token in new_tokens)
    assert result["rare_tokens"] == rare
    assert f"{rare} of the 400" in cli.err


@pytest.mark.parametrize(("method", "is_warned"), [("continued", False), ("donor", True)])
def test_a_method_that_lengthens_english_is_warned_of(cli, write, kabyle, tmp_path, method, is_warned):
    small_base(write, "byte-level")
    base = tmp_path / "base"
    cli("extend", base, kabyle, "--add", 300, "--method", method, "--out", tmp_path / "out")
    readme = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    warning = "Warning: English, UDHR gets longer"
    assert (warning in cli.err, warning in readme) == (is_warned, is_warned)
