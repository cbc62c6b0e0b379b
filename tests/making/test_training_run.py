from contextlib import closing
from functools import partial

import pytest

from tokenloupe import load_tokenizer, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.training_request import TrainingRequest
from tokenloupe.making.training_run import run_training
from tokenloupe.progress import run_reporting
from tokenloupe.tokenizer.export import zip_path
from tokenloupe.workers import ThisProcess, Workers

from ..support import flores
from .sample_corpora import bundled_text


def test_the_score_is_on_held_out_text(tmp_path):
    training = train(flores("kab_Latn", "dev"), tmp_path, vocab_size=8000, test=[flores("kab_Latn")], split="gpt2")
    assert round(training.comparison.rows[0].chars_per_token, 2) == 3.22


def test_holdout_0_trains_on_everything_and_gives_no_score(cli, write, tmp_path):
    corpus = write("x.txt", bundled_text("eng_Latn"))
    (result,) = cli.json("train", corpus, "--holdout", 0, "--vocab-size", 300, "--out", tmp_path)["results"]
    assert (result["corpus"][0]["trained_on"], result["held_out"]) == (30, None)
    assert "no score" in cli.err


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-16", "\n"), ("utf-8-sig", "\n"), ("cp1252", "\n"), ("utf-8", "\r\n")]
)
def test_a_corpus_as_people_save_it_gives_the_same_tokenizer(trained, encoding, ending):
    text = bundled_text("spa_Latn")
    clean = trained(text).tokenizer.fingerprint
    assert trained(text.replace("\n", ending).encode(encoding)).tokenizer.fingerprint == clean


def request_for(corpus, out, **fields):
    return TrainingRequest(Inputs([corpus]), Recipe(vocab_sizes=(300,)), out, "mine", **fields)


def test_a_worker_gives_the_same_folder_as_this_process(write, tmp_path):
    corpus = write("kab.txt", bundled_text("kab_Latn"))
    baselines = [load_tokenizer("bytes")]
    here = run_training(request_for(corpus, tmp_path / "here", baselines=baselines), ThisProcess())
    with closing(Workers(1)) as worker:
        apart = run_training(request_for(corpus, tmp_path / "apart", baselines=baselines), worker)
    assert list(apart.comparison.labels) == ["mine-300", "bytes"]
    assert zip_path(apart.results[0].folder).read_bytes() == zip_path(here.results[0].folder).read_bytes()


def test_the_spelling_warning_comes_before_any_learning(write, tmp_path):
    with_greek_letters = bundled_text("kab_Latn").replace("ɛ", "ε").replace("ɣ", "γ")
    request = request_for(write("kab.txt", with_greek_letters), tmp_path / "out")
    stages = []
    shown = []

    def show_preview(preview):
        shown.append((list(stages), preview.spelling_warning))

    work = partial(run_training, request, ThisProcess(), show_preview)
    run_reporting(work, lambda stage, share: stages.append(stage))
    ((stages_before, warning),) = shown
    assert stages_before == ["Reading the corpus"]
    assert "irregular spelling" in warning
    assert "Learning tokens" in stages


def test_a_baseline_that_cannot_load_is_noted_but_not_in_the_folder(write, tmp_path):
    def load_baselines(say):
        say("Measuring without qwen3.")
        yield load_tokenizer("bytes")

    corpus = write("kab.txt", bundled_text("kab_Latn"))
    training = run_training(request_for(corpus, tmp_path, load_baselines=load_baselines), ThisProcess())
    assert training.baseline_notes == ("Measuring without qwen3.",)
    assert list(training.comparison.labels) == ["mine-300", "bytes"]
    assert "qwen3" not in (training.results[0].folder / "README.md").read_text(encoding="utf-8")
