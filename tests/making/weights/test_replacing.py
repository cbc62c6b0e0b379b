"""A second run into the folder of a model."""

import json

import pytest

from tokenloupe import extend

from ..small_bases import small_base
from .test_model_writing import files_in, tied_model


@pytest.mark.slow
@pytest.mark.parametrize("was_tuned", [True, False])
def test_only_a_tuned_model_is_kept_with_its_tokenizer_when_an_untuned_run_replaces_it(
    write, english, tmp_path, was_tuned
):
    base = small_base(write, "byte-level", tied_model())
    out = tmp_path / "out"
    stats = extend(base, english, out, add=10, model=True).stats
    write("out/stats.json", json.dumps({**stats, "tuning": {"improved": was_tuned}}))
    before = files_in(out)
    extend(base, english, out, add=20)
    kept = files_in(out / "replaced")
    assert not (out / "model.safetensors").exists()
    for name in ("model.safetensors", "tokenizer.json"):
        assert kept.get(name) == (before[name] if was_tuned else None)
