import pytest

from tokenloupe.corpora.loading import Inputs
from tokenloupe.making.partition import partition
from tokenloupe.making.recipe import Recipe


@pytest.mark.parametrize("kind", ["line", "paragraph", "file"])
def test_newline_runs_are_learned(trained, kind):
    assert len(trained("red\n\n\nkite\n\n\n" * 30, documents=kind).tokenizer.encode("\n\n")) == 1


def test_a_title_does_not_make_the_rest_one_document(write):
    texts, _, _ = Inputs([write("x.txt", "Title\n\n" + "".join(f"Article {n}\n" for n in range(199)))]).read()
    assert partition(texts, [], Recipe(documents="paragraph")).summaries[0].documents == 200
