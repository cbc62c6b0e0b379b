import json
import zipfile
from contextlib import closing
from functools import partial

import pytest
import tokenizers
from tokenizers import models

from tokenloupe import extend, load_tokenizer, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import OptionError
from tokenloupe.making.pipeline import make
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.request import Request
from tokenloupe.progress import run_reporting
from tokenloupe.tokenizer.export import zip_path
from tokenloupe.workers import ThisProcess, Workers

from ..support import flores
from .sample_corpora import bundled_text
from .small_bases import small_base, stock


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
    return Request(Inputs([corpus]), Recipe(vocab_sizes=(300,)), out, "mine", **fields)


def test_a_worker_gives_the_same_folder_as_this_process(write, tmp_path):
    corpus = write("kab.txt", bundled_text("kab_Latn"))
    baselines = [load_tokenizer("bytes")]
    here = make(request_for(corpus, tmp_path / "here", baselines=baselines), ThisProcess())
    with closing(Workers(1)) as worker:
        apart = make(request_for(corpus, tmp_path / "apart", baselines=baselines), worker)
    assert list(apart.comparison.labels) == ["mine-300", "bytes"]
    assert zip_path(apart.results[0].folder).read_bytes() == zip_path(here.results[0].folder).read_bytes()


def test_the_spelling_warning_comes_before_any_learning(write, tmp_path):
    with_greek_letters = bundled_text("kab_Latn").replace("ɛ", "ε").replace("ɣ", "γ")
    request = request_for(write("kab.txt", with_greek_letters), tmp_path / "out")
    stages = []
    shown = []

    def show_preview(preview):
        shown.append((list(stages), preview.spelling_warning))

    work = partial(make, request, ThisProcess(), show_preview)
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
    training = make(request_for(corpus, tmp_path, load_baselines=load_baselines), ThisProcess())
    assert training.baseline_notes == ("Measuring without qwen3.",)
    assert list(training.comparison.labels) == ["mine-300", "bytes"]
    assert "qwen3" not in (training.results[0].folder / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_same_corpus_and_recipe_give_the_same_bytes(cli, write, tmp_path):
    command = ["train", write("kab.txt", bundled_text("kab_Latn")), "--baseline", "bytes"]
    cli(*command, "--vocab-size", 500, "--set", "probe_words=tlelli", "--out", tmp_path / "a")
    assert "never saw" in cli.out
    cli(*command, "--recipe", tmp_path / "a/500/recipe.yaml", "--out", tmp_path / "b")
    first = tmp_path / "a/500/tokenizer.zip"
    second = tmp_path / "b/500/tokenizer.zip"
    assert first.read_bytes() == second.read_bytes()
    with zipfile.ZipFile(first) as archive:
        names = set(archive.namelist())
        stats = json.loads(archive.read("stats.json"))
        readme = archive.read("README.md").decode()
    tokenizer_files = {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"}
    assert names == tokenizer_files | {"recipe.yaml", "inputs.json", "stats.json", "README.md", "study.svg"}
    score = stats["held_out"]["rows"][0]["chars_per_token"]
    assert f"{score:.2f}" in readme
    assert "".join(stats["probe_words"]["tlelli"]["pieces"]) == "tlelli"


def test_a_trained_folder_loads_like_any_other(trained):
    result = trained(bundled_text("kab_Latn"))
    assert load_tokenizer(result.folder).encode("tlelli") == result.tokenizer.encode("tlelli")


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
