"""Which documents are trained on, and which are held out."""

import pytest

from tokenloupe import load_corpus, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.making.partition import partition
from tokenloupe.making.recipe import Recipe


def test_no_duplicate_is_on_both_sides_and_the_seed_decides(write):
    sentences = [f"Sentence number {n}." for n in range(100)]
    texts, _, _ = Inputs([write("x.txt", "\n".join([*sentences, *map(str.upper, sentences)]))]).read()
    held = []
    for seed in (0, 0, 1):
        parts = partition(texts, [], Recipe(seed=seed))
        held.append({line.lower() for line in parts.test.units("x")})
        assert held[-1].isdisjoint(document.strip().lower() for document in parts.training_documents())
        summary = parts.summaries[0]
        assert (summary.documents, summary.duplicates, summary.held_out, summary.trained_on) == (200, 100, 20, 180)
    assert held[0] == held[1] != held[2]


def test_what_the_test_file_has_is_not_trained_on(write):
    texts, _, _ = Inputs([write("x.txt", "a\nb\nc")]).read()
    tests, _, _ = Inputs([write("t.txt", "b\nd")]).read()
    assert list(partition(texts, tests, Recipe()).training_documents()) == ["a\n", "c\n"]


def test_a_test_files_lines_are_found_inside_longer_documents(write):
    prose = load_corpus().units("eng_Latn")
    paragraphs = ["\n".join(prose[start : start + 10]) for start in (0, 10, 20)]
    texts, _, _ = Inputs([write("x.txt", "\n\n".join(paragraphs))]).read()
    tests, _, _ = Inputs([write("t.txt", prose[12])]).read()
    summary = partition(texts, tests, Recipe(documents="paragraph")).summaries[0]
    assert (summary.held_out, summary.trained_on) == (1, 2)


def test_one_stated_language_does_not_rename_a_test_file_of_another(write, tmp_path):
    tests = [write("eng.txt", "red kite"), write("held.txt", "akkam")]
    training = train(write("x.txt", "nagaa"), tmp_path, vocab_size=300, test=tests, languages=["orm"])
    assert [row.language for row in training.comparison.rows] == ["eng_Latn", "orm_Latn"]


@pytest.mark.parametrize("kind", ["line", "paragraph", "file"])
def test_newline_runs_are_learned(trained, kind):
    assert len(trained("red\n\n\nkite\n\n\n" * 30, documents=kind).tokenizer.encode("\n\n")) == 1


def test_a_title_does_not_make_the_rest_one_document(write):
    texts, _, _ = Inputs([write("x.txt", "Title\n\n" + "".join(f"Article {n}\n" for n in range(199)))]).read()
    assert partition(texts, [], Recipe(documents="paragraph")).summaries[0].documents == 200
