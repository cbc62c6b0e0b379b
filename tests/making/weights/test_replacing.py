"""A second run into the folder of a model."""

import json

import pytest

from tokenloupe import extend
from tokenloupe.output.files import staging
from tokenloupe.tokenizer.export import MODEL_FILES, commit_tokenizer, digest_of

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


def test_a_tuned_model_is_kept_when_another_tuned_one_replaces_it(write, tmp_path):
    def write_tuned(folder, rows):
        stats = {"corpus": [], "held_out": None, "checks": [], "tuning": {"improved": True}}
        stats[MODEL_FILES] = {"model.safetensors": digest_of(write(folder / "model.safetensors", rows))}
        write(folder / "stats.json", json.dumps(stats))

    write_tuned(tmp_path / "out", b"an hour's rows")
    with staging(tmp_path / "out") as stage:
        write_tuned(stage.folder, b"a minute's rows")
        commit_tokenizer(stage)
    assert (tmp_path / "out/model.safetensors").read_bytes() == b"a minute's rows"
    assert (tmp_path / "out/replaced/model.safetensors").read_bytes() == b"an hour's rows"
