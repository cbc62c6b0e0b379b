import random

import pytest
import torch

from tests.making.sample_corpora import bundled_text
from tokenloupe import load_tokenizer, train
from tokenloupe.making import neural_judge
from tokenloupe.making.bits import Exam
from tokenloupe.making.neural_judge import judge_neurally
from tokenloupe.progress import run_reporting


def doubled_letters(count, seed):
    """Ten pairs of equal letters, each one of four: 1 bit a character, or 2 without context."""
    chance = random.Random(seed)
    return ["".join(2 * letter for letter in chance.choices("abcd", k=10)) for _ in range(count)]


def test_it_learns_from_context_and_cannot_beat_the_entropy():
    exam = Exam(doubled_letters(500, 0), {"": doubled_letters(100, 1)})
    model = judge_neurally([load_tokenizer("bytes")], exam, [""]).models["bytes"]
    assert len(set(model.by_seed)) == 3
    assert all(1 < bits < 1.4 for bits in model.by_seed)


def test_the_scored_text_has_no_say_and_the_callers_random_state_is_kept(monkeypatch):
    monkeypatch.setattr(neural_judge, "SEEDS", 1)
    training, scored = doubled_letters(40, 0), doubled_letters(5, 1)
    state = torch.get_rng_state()
    alone, beside = (
        judge_neurally([load_tokenizer("bytes")], Exam(training, texts), [""]).figures["bytes"][""]
        for texts in ({"": scored}, {"other": ["something else entirely, and longer"], "": scored})
    )
    assert beside.unit_bits == pytest.approx(alone.unit_bits, rel=1e-4)
    assert torch.equal(state, torch.get_rng_state())


@pytest.fixture
def corpus(write):
    return write("eng_Latn.txt", bundled_text("eng_Latn")[:3000].replace(" and ", "\n").replace(", ", "\n"))


def test_the_command_reports_parameters_and_picks_by_the_neural_bits(cli, corpus, tmp_path):
    command = ("train", corpus, "--vocab-size", "280,400", "--baseline", "bytes", "--out", tmp_path / "out")
    printed = cli.json(*command, "--judge", "neural")
    for result in printed["results"]:
        neural = result["neural"]
        of_tokens = (result["vocab_size"] + 1) * (128 + 1)  # Each token, and the end of a line, has a row and a bias.
        parameters = of_tokens + 4 * (2 * 128 * 128 + 2 * 128)  # Each of four gates has two matrices and two biases.
        assert (neural["parameters"], neural["embedding_share"]) == (parameters, of_tokens / parameters)
        assert neural["bits_per_character"] == pytest.approx(sum(neural["by_seed"]) / 3)
        assert neural["bits_per_character"] != result["bits_per_character"]
    excess = {result["vocab_size"]: result["neural"]["over_best"] for result in printed["results"]}
    assert printed["recommended"]["size"] == (400 if excess[400] <= 0.02 else 280)


def test_it_reports_an_estimate_and_cancelling_writes_nothing(corpus, tmp_path, monkeypatch):
    seconds = iter(range(1, 10**6))
    monkeypatch.setattr(neural_judge, "monotonic", lambda: next(seconds))

    def cancel(stage, _):
        if stage.startswith("Training model 2 of 3, ") and stage.endswith(" left"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_reporting(lambda: train(corpus, tmp_path / "out", vocab_size=300, judge="neural"), cancel)
    assert not (tmp_path / "out").exists()
