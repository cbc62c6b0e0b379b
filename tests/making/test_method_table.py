import json

import pytest
from tokenizers import models

from tokenloupe import train
from tokenloupe.errors import OptionError
from tokenloupe.making.methods.base import Method, define
from tokenloupe.making.methods.table import METHODS
from tokenloupe.making.recipe import load_recipe
from tokenloupe.making.request import Candidate, Evidence
from tokenloupe.output.blocks import Table
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS

from ..support import ROOT


class Bytewise(Method):
    """A Unigram of single bytes, which is no BPE and so shares no step with the built-in method."""

    label = "Unigram"

    def propose(self, corpus):
        pieces = [(token, -1.0) for token in (*self.recipe.special_tokens, *BYTE_CHARACTERS)]
        definition = define(self.recipe, models.Unigram(pieces, None, False))
        evidence = Evidence("pieces", len(pieces), "Pieces", Table(["Count"], [[len(pieces)]]))
        for size in self.request.sizes:
            yield Candidate(definition, size, len(pieces), ("Nothing was learned.",), (evidence,))


def test_a_new_row_is_checked_scored_and_written(monkeypatch, write, tmp_path):
    monkeypatch.setitem(METHODS, "bytewise", Bytewise)
    corpus = write("x.txt", "a b c\n")
    (result,) = train(corpus, tmp_path, vocab_size=300, method="bytewise", test=[write("t.txt", "red kite")]).results
    assert [check.passed for check in result.checks] == [True] * 5
    assert result.comparison.rows[0].tokens == len("red kite")
    assert json.loads((result.folder / "stats.json").read_text(encoding="utf-8"))["pieces"] == 257
    readme = (result.folder / "README.md").read_text(encoding="utf-8")
    for expected in ("  - unigram", "A Unigram tokenizer with 257 ids", "Nothing was learned.", "## Pieces"):
        assert expected in readme
    assert load_recipe(str(result.folder / "recipe.yaml")).method == "bytewise"


def test_an_unknown_method_is_refused_before_the_corpus_is_read(tmp_path):
    with pytest.raises(OptionError, match=r"no training method “best”\. Choose from: bpe, fair"):
        train(tmp_path / "absent.txt", tmp_path, method="best")


@pytest.mark.parametrize("name", METHODS)
def test_the_manual_names_every_method(name):
    page = "training.md" if METHODS[name].job == "train" else "adapting.md"
    assert f"`{name}`" in (ROOT / "docs" / page).read_text(encoding="utf-8")
