import os
from dataclasses import replace
from types import SimpleNamespace

import pytest

from components.tabs.train import keep_passed
from components.visit import BUNDLED_CORPUS, Visit
from components.widgets.workspace_panel import catch_up
from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.export import zip_folder


@pytest.mark.parametrize(
    ("recommended", "selected"), [(None, {"my-300", "my-400", "gpt2"}), ("my-400", {"my-400", "gpt2"})]
)
def test_what_failed_a_check_is_not_kept_and_a_sweep_selects_only_its_pick(services, recommended, selected):
    visit = Visit(services, services.workspaces.open(os.urandom(16).hex()))
    seen = visit.workspace.revision
    results = []
    with visit.workspace.new_folder() as folder:
        for name, passed in {"my-300": True, "my-400": True, "my-broken": False}.items():
            tokenizer = replace(load_tokenizer("bytes"), name=name)
            tokenizer.save(folder / name)
            zip_folder(folder / name)
            results.append(SimpleNamespace(tokenizer=tokenizer, folder=folder / name, passed=passed))
    keep_passed(visit, results, recommended and folder / recommended, "notes.txt")
    assert list(visit.workspace.tokenizers) == ["my-300", "my-400"]
    assert set(catch_up(visit, seen, ["gpt2"], BUNDLED_CORPUS).tokenizers) == selected
    assert not (folder / "my-broken").exists()
