"""`model_quality` and `--tune`, on tiny random models. transformers alone gives the expected figures."""

import json
import math
import re

import pytest
import torch
import transformers
from safetensors.torch import load_file
from sentence_transformers import SentenceTransformer

from tokenloupe import NewToken, extend, load_corpus, load_tokenizer, prune
from tokenloupe.errors import OptionError
from tokenloupe.making.weights import assessing, objectives, readers, tuning
from tokenloupe.tokenizer.handle import engine_of

from ..making.small_bases import small_base
from ..support import real

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
LONG_ENOUGH = 3600
"""The passes run out long before this, so no test depends on the machine's speed."""
KABYLE = [" ".join(line.split()[:12]) for line in load_corpus().units("kab_Latn")]
KABYLE = list(dict.fromkeys(line for line in KABYLE if len(line) > 40))
TEST_LINES = KABYLE[::10]
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
CAUSAL = SMALL | {"num_key_value_heads": 2, "initializer_range": 0.1}
MODELS = {
    "tied": ("LlamaForCausalLM", CAUSAL | {"tie_word_embeddings": True}),
    "untied, with a bias": ("PhiForCausalLM", CAUSAL),
    "scaled and capped": ("Gemma2ForCausalLM", CAUSAL | {"head_dim": 16, "final_logit_softcapping": 2.0}),
    "scaled logits": ("CohereForCausalLM", CAUSAL | {"logit_scale": 0.5}),
    "encoder": ("BertForMaskedLM", SMALL),
    "encoder-decoder": ("T5ForConditionalGeneration", {"d_model": 32, "d_ff": 32, "d_kv": 8, "num_layers": 1}),
}


@pytest.fixture(autouse=True)
def few_passes_and_every_test_line(monkeypatch, small_sample):
    monkeypatch.setattr(assessing, "_TOKENS_PER_LANGUAGE", 400)
    monkeypatch.setattr(tuning, "_MOST_PASSES", 3)


@pytest.fixture
def corpus(write):
    return write("kab_Latn.txt", "\n".join(KABYLE))


@pytest.fixture
def test_file(write):
    return write("test/kab_Latn.txt", "\n".join(TEST_LINES))


@pytest.fixture
def tiny(write, tmp_path):
    def made(kind, dtype=torch.bfloat16):
        name, sizes = MODELS[kind]
        model_class = getattr(transformers, name)
        ids = {"bos_token_id": 798, "eos_token_id": 799, "pad_token_id": 799, "decoder_start_token_id": 798}
        torch.manual_seed(0)
        model = model_class(model_class.config_class(vocab_size=800, **ids, **sizes))
        model.to(dtype).save_pretrained(tmp_path / "base")
        config = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "</s>", "pad_token": "</s>"}
        small_base(write, "byte-level", {"tokenizer_config.json": json.dumps(config | {"mask_token": "<s>"})})
        return load_tokenizer(tmp_path / "base")

    return made


@torch.no_grad()
def bits_per_character(folder, lines):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    nats = 0
    for line in lines:
        ids = tokenizer(line, return_tensors="pt").input_ids[:, :-1]
        nats += float(model(ids, labels=ids).loss) * (ids.shape[1] - 1)
    return nats / math.log(2) / len("".join(lines))


def changed_rows(first, second):
    """By tensor, the rows whose bytes differ."""
    one, two = (load_file(folder / "model.safetensors") for folder in (first, second))
    assert {name: tensor.dtype for name, tensor in one.items()} == {name: tensor.dtype for name, tensor in two.items()}
    changed = {}
    for name in one:
        differs = one[name].view(torch.uint8) != two[name].view(torch.uint8)
        if differs.any():
            changed[name] = set(differs.reshape(len(one[name]), -1).any(1).nonzero()[:, 0].tolist())
    return changed


def run_the_readme(folder, monkeypatch):
    program = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"), re.DOTALL)[-1]
    monkeypatch.chdir(folder.parent)
    (folder.parent / "corpus.txt").write_text("\n\n".join(KABYLE[:3]), encoding="utf-8")
    (folder.parent / "pairs.tsv").write_text(f"All people are born free.\t{KABYLE[0]}\n", encoding="utf-8")
    torch.manual_seed(0)
    exec(program.replace("path/to/this/folder", folder.name), {})
    before, after = (load_file(place / "model.safetensors") for place in (folder, folder.parent / "trained"))
    layer = next(name for name in before if ".0." in name and before[name].ndim == 2)
    assert after[layer].isfinite().all()
    assert not torch.equal(before[layer].float(), after[layer])


@pytest.mark.parametrize(
    ("kind", "dtype", "tensors"),
    [
        ("tied", torch.bfloat16, {"model.embed_tokens.weight"}),
        ("untied, with a bias", torch.float16, {"model.embed_tokens.weight", "lm_head.weight", "lm_head.bias"}),
    ],
)
def test_tuning_lowers_the_bits_and_changes_only_new_rows(
    tiny, corpus, test_file, tmp_path, monkeypatch, kind, dtype, tensors
):
    base = tiny(kind, dtype)
    options = {"add": 30, "test": test_file, "model": True}
    plain = extend(base, corpus, tmp_path / "plain", **options)
    tuned = extend(base, corpus, tmp_path / "tuned", tune=LONG_ENOUGH, **options)
    assert tuned.passed
    assert changed_rows(plain.folder, tuned.folder) == {name: set(range(800, 830)) for name in tensors}
    assert set(tuned.tuning.tensors) == tensors

    kabyle, english = tuned.model_quality.languages
    assert (kabyle.characters, english.language) == (len("".join(TEST_LINES)), "eng_Latn")
    assert kabyle.base.bits_per_character == pytest.approx(bits_per_character(tmp_path / "base", TEST_LINES), abs=1e-4)
    assert kabyle.result.bits_per_character == pytest.approx(bits_per_character(tuned.folder, TEST_LINES), abs=1e-4)
    assert kabyle.result.bits_per_character < plain.model_quality.languages[0].result.bits_per_character
    assert kabyle.base.characters_per_second > 0

    stats = json.loads((tuned.folder / "stats.json").read_bytes())
    assert stats["model_quality"]["languages"][0]["result"]["bits_per_character"] == kabyle.result.bits_per_character
    readme = (tuned.folder / "README.md").read_text(encoding="utf-8")
    assert f"{kabyle.result.bits_per_character:.3f}" in readme
    assert "still needs training" not in readme
    assert "Nothing is trained yet" in (plain.folder / "README.md").read_text(encoding="utf-8")
    run_the_readme(tuned.folder, monkeypatch)


@pytest.mark.parametrize("kind", ["tied", "untied, with a bias", "scaled and capped", "scaled logits"])
def test_the_quick_loss_has_the_gradient_of_the_models_own(tiny, corpus, tmp_path, monkeypatch, kind):
    made = extend(tiny(kind), corpus, tmp_path / "out", add=30, model=True)
    monkeypatch.setattr(objectives, "_ENGLISH_WEIGHT", 0)
    monkeypatch.setattr(objectives, "_LEAST_CHANCE", 1)
    monkeypatch.setattr(objectives.NewRows, "damp", lambda *_: None)
    reader = readers.CausalReader(made.folder, engine_of(made.tokenizer))
    objective = objectives.NextToken(reader, made.new_tokens, seed=0)
    objective.prepare(KABYLE, ["Some English."])
    objective.loss(KABYLE[:3]).backward()

    batch = reader.padded(reader.ids(KABYLE[:3]))
    reader.model.requires_grad_(True)
    reader.model(batch.clamp(min=0), labels=batch.where(batch >= 0, -100)).loss.backward()
    for rows in objective.trained:
        torch.testing.assert_close(rows.changes[0].grad, rows.parameter.grad[800:], atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize(("setting", "value"), [("_RATE", 1e4), ("_ENGLISH_ALLOWANCE", -0.5)])
def test_rows_that_do_harm_are_not_written(tiny, corpus, tmp_path, monkeypatch, setting, value):
    base = tiny("tied")
    plain = extend(base, corpus, tmp_path / "plain", add=30, model=True)
    monkeypatch.setattr(objectives, setting, value)
    monkeypatch.setattr(objectives.NewRows, "damp", lambda *_: None)
    tuned = extend(base, corpus, tmp_path / "tuned", add=30, model=True, tune=LONG_ENOUGH)
    assert tuned.tuning.steps
    assert not tuned.tuning.improved
    assert any("Tuning left the new rows" in warning for warning in tuned.warnings)
    assert changed_rows(plain.folder, tuned.folder) == {}


def test_rows_that_harm_english_a_little_are_drawn_back_and_not_thrown_away():
    """With a change of x, English costs 0.5% × x³ more. That is over 0.25% at 1 and at 0.8, and within it at 0.6."""
    rows = objectives.NewRows(torch.zeros(2, 1), [NewToken(1, "ab", (0,))])

    class Objective:
        care_for_english = 1

        def judge(self, passages):
            change = float(rows.parameter[1])
            return torch.full([len(passages)], 1 + 0.005 * change**3 if passages[0] == "English" else 2 - change)

        def most_for_english(self, before):
            return float(before.sum()) * 1.0025

    stored = tuning._Stored(None, "embedding", torch.float32, rows)
    judges = tuning._Judges(Objective(), [stored], ["Taqbaylit"] * 30, ["English"] * 3, LONG_ENOUGH)
    judges.consider({rows: torch.ones(1, 1)})
    assert float(judges.best_rows[rows]) == pytest.approx(0.6)


def test_the_test_text_the_judges_and_the_training_text_are_apart(tiny, corpus, test_file, tmp_path, monkeypatch):
    seen = {"loss": set(), "judge": set()}
    for name, passages in seen.items():

        def spy(self, batch, method=getattr(objectives.NextToken, name), passages=passages):  # noqa: B008
            passages.update(batch)
            return method(self, batch)

        monkeypatch.setattr(objectives.NextToken, name, spy)
    extend(tiny("tied"), corpus, tmp_path / "out", add=30, test=test_file, model=True, tune=LONG_ENOUGH)
    assert seen["loss"].isdisjoint(seen["judge"])
    assert (seen["loss"] | seen["judge"]) & set(KABYLE) == set(KABYLE) - set(TEST_LINES)
    assert seen["judge"].isdisjoint(load_corpus().units("eng_Latn"))


def test_tuning_keeps_to_its_time(tiny, corpus, tmp_path, monkeypatch):
    """A clock that only steps and judging move stands in for the real one."""
    monkeypatch.setattr(tuning, "_MOST_PASSES", 30)
    now = [0.0]
    for name in ("loss", "judge"):

        def slow(self, batch, method=getattr(objectives.NextToken, name)):  # noqa: B008
            now[0] += len(batch) / 10
            return method(self, batch)

        monkeypatch.setattr(objectives.NextToken, name, slow)
    monkeypatch.setattr(tuning, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    made = extend(tiny("tied"), corpus, tmp_path / "out", add=30, model=True, tune=20)
    assert 17 < made.tuning.seconds <= 20


def test_ctrl_c_leaves_the_folder_as_it_was(cli, tiny, corpus, tmp_path, monkeypatch):
    tiny("tied")
    out = tmp_path / "out"
    cli("extend", tmp_path / "base", corpus, "--add", "20", "--model", "--out", out)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(objectives.NextToken, "loss", interrupt)
    assert cli.run("extend", tmp_path / "base", corpus, "--add", "30", "--model", "--tune", "60", "--out", out) == 130
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_pruned_sweep_is_tuned_and_rebuilds_but_for_its_rows(cli, tiny, corpus, tmp_path):
    tiny("tied")
    out = tmp_path / "made" / "out"
    options = ["--add", "20,40", "--keep", "700", "--model", "--tune", LONG_ENOUGH, "--out", out, "--json"]
    cli("extend", tmp_path / "base", corpus, *options)
    for result in json.loads(cli.out)["results"]:
        assert result["tuning"]["after"] < result["tuning"]["before"]
        assert result["model_quality"]["measure"] == "bits_per_character"

    cli("rebuild", out / "20", "--from", tmp_path, "--out", tmp_path / "again")
    assert "the same model but for the tuned rows" in cli.out
    assert "cannot be repeated" in cli.out

    weights = out / "20" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    assert "model.safetensors" in cli.error("rebuild", out / "20", "--from", tmp_path, "--out", tmp_path / "third")


def test_pruning_is_measured_too(tiny, corpus, test_file, tmp_path):
    pruning = prune(tiny("tied"), corpus, tmp_path / "out", keep=500, test=test_file, model=True)
    measured = pruning.model_quality.languages[0].result.bits_per_character
    assert measured == pytest.approx(bits_per_character(pruning.folder, TEST_LINES), abs=1e-4)


def test_tuning_brings_minilms_vectors_nearer_the_bases(corpus, test_file, tmp_path, monkeypatch):
    tuned = extend(real(MINILM), corpus, tmp_path / "tuned", add=50, test=test_file, model=True, tune=LONG_ENOUGH)
    before, after = (SentenceTransformer(str(place)).encode(TEST_LINES) for place in (MINILM, tuned.folder))
    cosine = tuned.model_quality.languages[0].result.cosine
    assert cosine == pytest.approx((before * after).sum(1).mean(), abs=1e-4)
    assert tuned.tuning.after > tuned.tuning.before
    run_the_readme(tuned.folder, monkeypatch)


def test_a_masked_model_is_tuned_as_an_encoder(tiny, corpus, tmp_path, monkeypatch):
    made = extend(tiny("encoder"), corpus, tmp_path / "out", add=30, model=True, tune=LONG_ENOUGH)
    assert made.tuning.tensors == ("bert.embeddings.word_embeddings.weight",)
    assert made.tuning.before < made.tuning.after <= 1
    run_the_readme(made.folder, monkeypatch)


def test_an_encoder_decoder_has_its_encoder_measured_and_is_not_tuned(tiny, corpus, tmp_path, monkeypatch):
    base = tiny("encoder-decoder")
    with pytest.raises(OptionError, match="cannot be tuned: an encoder-decoder"):
        extend(base, corpus, tmp_path / "out", add=30, model=True, tune=5)
    made = extend(base, corpus, tmp_path / "out", add=30, model=True)
    assert "The decoder is not measured" in made.model_quality.method
    assert made.model_quality.languages[0].result.cosine < 1
    run_the_readme(made.folder, monkeypatch)


def test_a_corpus_of_a_few_lines_is_not_tuned_on(tiny, write, tmp_path):
    few = write("few.txt", "\n".join(KABYLE[:6]))
    made = extend(tiny("tied"), few, tmp_path / "out", add=5, model=True, tune=LONG_ENOUGH)
    assert "at least 10 different lines" in made.tuning.reason
