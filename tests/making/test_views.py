import shlex
from itertools import product

import pytest

from tokenloupe import Recipe, load_tokenizer, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.making.pipeline import make
from tokenloupe.making.request import Request
from tokenloupe.making.views import detail_blocks, figure_blocks, model_command, summary_blocks
from tokenloupe.output.html import to_html
from tokenloupe.output.markdown import to_markdown
from tokenloupe.workers import ThisProcess

from .sample_corpora import bundled_text
from .small_bases import small_base, stock

WORDS = [f"{''.join(stem)}|{ending}" for *stem, ending in product("bdgkpt", "aio", "lmn", ["ler", "den"])]


def in_sight(outcome):
    return to_markdown(*summary_blocks(outcome), *figure_blocks(outcome))


def test_a_sweep_advises_one_number_and_its_command_makes_that_one(cli, write, kabyle, tmp_path, monkeypatch):
    base = small_base(write, "unigram")
    request = Request(Inputs([kabyle]), Recipe(), tmp_path / "out", "mine", base, [60, 600], keep=700, words=["-d'"])
    outcome = make(request, ThisProcess())
    advice, *others = summary_blocks(outcome)
    assert advice.text.startswith("Pick 60")
    assert sum("English, UDHR gets longer" in getattr(block, "text", "") for block in others) <= 1
    assert "+60 ✓ pick" in to_html(*figure_blocks(outcome))
    assert ">best<" not in to_html(*detail_blocks(outcome))

    command = shlex.split(model_command(request, outcome))
    command.remove("--model")
    monkeypatch.chdir(tmp_path)
    cli(*command[1:])
    assert stock(tmp_path / "my-model").to_str() == stock(tmp_path / "out" / "60").to_str()


@pytest.mark.slow
def test_training_for_morphemes_is_short_and_verbose_has_the_rest(cli, write, tmp_path):
    corpus = write("tur.txt", "\n".join(WORDS).replace("|", ""))
    command = ["train", corpus, "--recipe", "morphemes", "--gold", write("gold.txt", "\n".join(WORDS))]
    command += ["--vocab-size", "270,300", "--baseline", "bytes", "--out", tmp_path / "out"]
    printed = cli(*command)
    rows = [line for line in printed.splitlines() if line.endswith("0%")]  # Two sizes, plain BPE's two, and the bytes.
    assert len(rows) == 5
    assert len(printed.splitlines()) - len(rows) <= 22
    assert "tur.txt (Turkish)" in printed
    assert "All 10 checks passed." in printed
    rest = ["llama.cpp", "Embedding share", "Round trip", "Precision"]
    assert [word for word in rest if word in printed] == []
    verbose = cli(*command, "--verbose")
    assert [word for word in rest if word not in verbose] == []


@pytest.mark.parametrize("code", ["kab_Latn", "tha_Thai", "hin_Deva"])
def test_the_users_words_are_shown_as_cut_but_never_written(trained, code):
    text = bundled_text(code)
    result = trained(text, size=400)
    (cuts,) = result.cuts
    words = ["".join(pieces) for pieces in cuts.words]
    assert len(words) == 6
    assert [word for word in words if word not in text] == []
    assert max(map(len, cuts.words)) > 1
    readme = (result.folder / "README.md").read_text(encoding="utf-8").replace("\\|", "")
    assert [word for word in words if word in readme] == []


def test_the_pieces_shown_are_the_tokens(trained):
    result = trained(bundled_text("eng_Latn"), size=400)
    for pieces in result.cuts[0].words:
        tokens = [result.tokenizer.decode([id_]).strip() for id_ in result.tokenizer.encode(" " + "".join(pieces))]
        assert pieces == list(filter(None, tokens))


@pytest.mark.parametrize(
    ("options", "figure"),
    [({"split": "qwen2"}, "llama.cpp"), ({"embedding_width": 512}, "Embedding share"), ({"recipe": "fair"}, "dearest")],
)
def test_a_figure_is_in_sight_only_if_it_bears_on_the_request(kabyle, english, tmp_path, options, figure):
    sizes = [300, 400]
    assert figure in in_sight(train([kabyle, english], tmp_path / "asked", vocab_size=sizes, **options))
    assert figure not in in_sight(train([kabyle, english], tmp_path / "plain", vocab_size=sizes))


def test_bytes_are_never_the_best_baseline(kabyle, tmp_path):
    training = train(kabyle, tmp_path / "out", vocab_size=300, baselines=[load_tokenizer("bytes")])
    assert "UTF-8" not in to_markdown(*summary_blocks(training))
    assert "UTF-8" in to_markdown(*figure_blocks(training))
