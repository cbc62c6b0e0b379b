import shlex

from tokenloupe import Recipe
from tokenloupe.corpora.loading import Inputs
from tokenloupe.making.adapting_request import AdaptingRequest
from tokenloupe.making.adapting_run import run_adapting
from tokenloupe.making.adapting_views import adapting_details, adapting_headline, model_command
from tokenloupe.workers import ThisProcess

from .small_bases import small_base, stock


def test_a_sweep_advises_one_number_and_its_command_makes_that_one(cli, write, kabyle, tmp_path, monkeypatch):
    base = small_base(write, "unigram")
    inputs = Inputs([kabyle])
    request = AdaptingRequest(inputs, Recipe(), tmp_path / "out", "mine", base, [60, 600], keep=700, words=["-d'"])
    adapting = run_adapting(request, ThisProcess())
    headline = adapting_headline(adapting)
    assert "Pick 60" in headline
    assert headline.count("English, UDHR gets longer") <= 1
    assert ">best<" not in adapting_details(request, adapting)

    command = shlex.split(model_command(request, adapting))
    command.remove("--model")
    monkeypatch.chdir(tmp_path)
    cli(*command[1:])
    assert stock(tmp_path / "my-model").to_str() == stock(tmp_path / "out" / "60").to_str()
