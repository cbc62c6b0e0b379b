"""One command gives the table, the figure and the methods, and they compile."""

import re

import pytest

from tokenloupe import extend, load_tokenizer, prune, train, write_paper
from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.errors import OptionError
from tokenloupe.making import paper
from tokenloupe.making.methods import phrases
from tokenloupe.making.methods.table import methods_for
from tokenloupe.making.recipe import OPTIONS

from ..latex import check_figure, check_paper, compile_table, needs_latex

pytestmark = pytest.mark.slow


def passages(code):
    """The Declaration, in distinct lines of some sixty characters."""
    text = " ".join(bundled_corpus().units(code))
    return list(dict.fromkeys(text[start : start + 60].strip() for start in range(0, len(text) - 60, 60)))


def methods_of(folder):
    lines = (folder / "methods.tex").read_text("utf-8").splitlines()
    return " ".join(line for line in lines if not line.startswith("%"))


def cited(folder):
    return sorted(re.findall(r"@\w+\{([a-z]+)", (folder / "references.bib").read_text("utf-8")))


@needs_latex
def test_one_command_on_oromo_and_amharic(cli, write, tmp_path):
    oromo, amharic = passages("gaz_Latn"), passages("amh_Ethi")
    files = [write("gaz_Latn.txt", "\n".join(oromo[:100])), write("amh_Ethi.txt", "\n".join(amharic[:80]))]
    news = write("news/gaz_Latn.txt", "\n".join(oromo[100:]))
    folder = tmp_path / "paper"
    recipes = ["--recipe", "default", "--recipe", "phrases", "--recipe", "unigram", "--vocab-size", "550,650"]
    options = ["--test", f"ዜና & co={news}", "--baseline", "bytes", "--seed", "7", "--out", tmp_path / "out"]
    outputs = ["--paper", folder, "--chart", tmp_path / "trade.pdf", "--format", "latex"]
    printed = cli("train", *files, *recipes, *options, *outputs)

    preview, figure = check_paper(folder)
    assert printed == (folder / "table.tex").read_text("utf-8")
    assert r"\label{tab:study}" in printed
    assert r"\textbf" in printed
    assert "% Signature: " in printed
    assert "tokenloupe:" not in preview + figure
    assert check_figure(tmp_path / "trade.pdf") == figure
    for name in ("Oromo", "Amharic", "Unigram", "UTF-8 bytes", "Bits per character", "650"):
        assert name in figure

    methods = methods_of(folder)
    assert f"180 documents and {len(''.join(oromo[:100] + amharic[:80])):,} characters" in methods
    assert "learned from 162 documents, and held out 18 at random (seed 7" in methods
    assert "550 and 650 tokens" in methods
    assert cited(folder) == ["chen", "kneser", "koehn", "kudo", "liu", "sennrich"]
    written = "".join(path.read_text("utf-8") for path in folder.glob("*.tex")) + figure
    assert not any(line[:20] in written for line in oromo + amharic)


@needs_latex
def test_the_methods_follow_the_options_of_the_run(write, tmp_path):
    corpus = write("gaz_Latn.txt", "\n".join(passages("gaz_Latn")))
    training = train(corpus, tmp_path / "out", vocab_size=400, holdout=0, lowercase=True, digraphs="dh ny")
    folder = tmp_path / "paper"
    assert "no figure" in write_paper(training, folder)[0]

    methods = methods_of(folder)
    for statement in ("held none out", "400 tokens", "lowercased", "2 digraphs"):
        assert statement in methods
    assert cited(folder) == ["sennrich"]
    assert not (folder / "figure.pdf").exists()
    assert "400" in compile_table(folder, (folder / "table.tex").read_text("utf-8"))
    with pytest.raises(OptionError, match="what compare, train"):
        write_paper(training.results[0], folder)


@needs_latex
def test_an_adapted_tokenizer_is_written_up_from_python(write, tmp_path):
    corpus = write("gaz_Latn.txt", "\n".join(passages("gaz_Latn")))
    base = train(write("eng.txt", "\n".join(passages("eng_Latn"))), tmp_path / "base", vocab_size=500, holdout=0)
    base = load_tokenizer(str(base.results[0].folder))
    write_paper(extend(base, corpus, tmp_path / "more", add=30, words=["biyyoolessaa"]), tmp_path / "extended")
    preview, figure = check_paper(tmp_path / "extended")
    assert "Oromo" in figure
    methods = methods_of(tmp_path / "extended")
    assert "1 token that we named" in methods
    assert "biyyoolessaa" not in methods + preview
    assert cited(tmp_path / "extended") == ["koehn", "purason", "sennrich"]

    write_paper(prune(base, corpus, tmp_path / "less", keep=300), tmp_path / "pruned")
    assert "to 300 tokens" in methods_of(tmp_path / "pruned")
    assert cited(tmp_path / "pruned") == ["koehn"]


def test_a_file_that_cannot_be_written_is_refused_before_training(cli, write, tmp_path):
    arguments = ["train", write("eng.txt", "The red kite flies.\n"), "--out", tmp_path / "out"]
    assert "must end in .pdf or .svg" in cli.error(*arguments, "--chart", tmp_path / "figure.png")
    assert "a folder is needed" in cli.error(*arguments, "--paper", tmp_path / "eng.txt")
    assert not (tmp_path / "out").exists()


def test_every_method_and_split_has_its_words():
    assert set(paper._METHODS) == set(methods_for("train"))
    assert set(paper._SPLITS) == set(OPTIONS["split"].choices)


def test_the_pick_says_which_text_its_figures_are_from(write, tmp_path):
    lines = passages("gaz_Latn")
    corpus, test = write("gaz_Latn.txt", "\n".join(lines[:100])), write("news/gaz_Latn.txt", "\n".join(lines[100:]))
    cases = [(test, 0.1, "from a second run"), ({"news": test}, 0.1, "from the held-out text"), (test, 0, None)]
    for given, holdout, source in cases:
        training = train(corpus, tmp_path / "out", vocab_size=[300, 350], test=given, holdout=holdout, baselines=[])
        written = paper.paper_of(training)
        for sentences in (written.table.notes, [statement.text for statement in written.methods]):
            [sentence] = [sentence for sentence in sentences if sentence.startswith("No test")]
            assert source in sentence if source else "from" not in sentence


def test_the_methods_say_when_phrases_were_learned_from_a_sample(write, tmp_path, monkeypatch):
    lines = passages("gaz_Latn")[:100]
    monkeypatch.setattr(phrases, "_MOST_PHRASE_CHARACTERS", len("".join(lines)) - 100)  # Every second line fits.
    training = train(
        write("gaz_Latn.txt", "\n".join(lines)), tmp_path / "out", recipe="phrases", vocab_size=300, holdout=0
    )
    assert any("from an even 50% of" in statement.text for statement in paper.paper_of(training).methods)
