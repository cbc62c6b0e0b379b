"""An adapted tokenizer, as `AutoTokenizer` loads it."""

import io
import json

import pytest
import sentencepiece

from tokenloupe import extend, load_tokenizer, prune
from tokenloupe.errors import OptionError
from tokenloupe.making import tokenizer_class
from tokenloupe.making.checks import failures
from tokenloupe.making.weights.loading import load_auto_tokenizer

from ..support import real
from .sample_corpora import bundled_text
from .small_bases import base_files, small_base
from .small_classes import saved_in_class


def with_config(write, kind, **config):
    return small_base(write, kind, {"tokenizer_config.json": json.dumps(config)})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "target", "outline"),
    [
        ("NllbTokenizer", "kab_Latn", "fra_Latn", "{} ▁a </s>"),
        ("MBart50Tokenizer", "de_DE", "fr_XX", "{} ▁a </s>"),
        ("MBartTokenizer", "de_DE", "fr_XX", "▁a </s> {}"),
    ],
)
@pytest.mark.parametrize("keep", [None, 600])
def test_source_and_target_get_their_own_tags(kabyle, tmp_path, name, source, target, outline, keep):
    saved_in_class(name, tmp_path / "base")
    result = extend(load_tokenizer(tmp_path / "base"), kabyle, tmp_path / "out", add=40, keep=keep)
    assert result.passed
    assert "language tags" in result.checks[-1].detail
    tokenizer = load_auto_tokenizer(result.folder)
    tokenizer.src_lang, tokenizer.tgt_lang = source, target
    encoded = tokenizer("a", text_target="a")
    assert tokenizer.convert_ids_to_tokens(encoded["input_ids"]) == outline.format(source).split()
    assert tokenizer.convert_ids_to_tokens(encoded["labels"]) == outline.format(target).split()
    assert len(tokenizer) == result.size


@pytest.mark.slow
def test_t5_puts_no_stray_space_before_a_sentinel(kabyle, tmp_path):
    result = extend(real("google/flan-t5-small"), kabyle, tmp_path / "out", add=20, special_tokens=["<kab>"])
    assert result.passed
    tokenizer = load_auto_tokenizer(result.folder)
    # These are the ids that the base gives.
    assert tokenizer.encode("The <extra_id_0> walks in <extra_id_1> park") == [37, 32099, 10681, 16, 32098, 2447, 1]
    assert {"<kab>", "<extra_id_0>", "<extra_id_99>"} <= set(tokenizer.all_special_tokens)


def test_the_settings_of_a_class_carry_over(english, tmp_path):
    saved_in_class("RobertaTokenizer", tmp_path / "base", add_prefix_space=True, model_max_length=77)
    result = prune(load_tokenizer(tmp_path / "base"), english, tmp_path / "out", keep=600)
    tokenizer = load_auto_tokenizer(result.folder)
    assert (type(tokenizer).__name__, tokenizer.model_max_length) == ("RobertaTokenizer", 77)
    assert tokenizer.tokenize("the") == ["Ġthe"]


def test_a_class_for_documents_still_takes_boxes(english, tmp_path):
    saved_in_class("LayoutLMv3Tokenizer", tmp_path / "base")
    result = prune(load_tokenizer(tmp_path / "base"), english, tmp_path / "out", keep=600)
    assert load_auto_tokenizer(result.folder)(["the"], boxes=[[1, 2, 3, 4]])["bbox"][1] == [1, 2, 3, 4]


def test_a_role_that_the_base_turns_off_stays_off(english, tmp_path):
    saved_in_class("Qwen2Tokenizer", tmp_path / "base", unk_token=None)
    result = prune(load_tokenizer(tmp_path / "base"), english, tmp_path / "out", keep=600)
    assert load_auto_tokenizer(result.folder).unk_token is None


def test_a_class_that_would_cut_otherwise_gives_way_to_the_generic_one(write, kabyle, tmp_path):
    """GPT2Tokenizer drops the step that sets digits apart."""
    definition = json.loads(base_files("byte-level")["tokenizer.json"])
    steps = [{"type": "Digits", "individual_digits": True}, definition["pre_tokenizer"]]
    definition["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    definition["model"]["vocab"]["ĠĠ"] = definition["model"]["vocab"].pop("".join(definition["model"]["merges"].pop()))
    definition["model"]["merges"].append(["Ġ", "Ġ"])
    files = {"tokenizer.json": json.dumps(definition), "tokenizer_config.json": '{"tokenizer_class": "GPT2Tokenizer"}'}
    result = extend(small_base(write, "byte-level", files), kabyle, tmp_path / "out", add=20)
    assert result.passed
    assert "The base's class, GPT2Tokenizer" in result.checks[-1].detail
    assert load_auto_tokenizer(result.folder).tokenize("a  7") == ["a", "ĠĠ", "7"]


def test_a_class_that_garbles_its_own_base_is_not_followed(write, kabyle, tmp_path):
    result = extend(with_config(write, "byte-level", tokenizer_class="GemmaTokenizer"), kabyle, tmp_path / "out", add=9)
    assert result.passed
    assert [check.name for check in result.checks_not_run] == ["Behaves as the base"]
    assert load_auto_tokenizer(result.folder).tokenize("a the") == ["a", "Ġthe"]


def test_a_setting_that_names_a_file_is_never_passed_on(write, kabyle, tmp_path):
    names = {"vocab": "mine", "tokenizer_file": "/home/me/tokenizer.json", "auto_map": {"AutoTokenizer": ["a.B", None]}}
    result = extend(with_config(write, "byte-level", **names), kabyle, tmp_path / "out", add=9)
    assert result.passed
    assert not result.checks_not_run
    assert names.keys().isdisjoint(json.loads((result.folder / "tokenizer_config.json").read_bytes()))


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ({"legacy_behaviour": True}, "language tags"),
        ({"padding_side": "left"}, "padding"),
        ({"cls_token": "<pad>"}, "cls_token"),
    ],
)
def test_the_behaviour_check_can_fail(kabyle, tmp_path, monkeypatch, damage, named):
    saved_in_class("NllbTokenizer", tmp_path / "base")
    merged = tokenizer_class._merged
    monkeypatch.setattr(tokenizer_class, "_merged", lambda *parts: merged(*parts) | (damage if parts[2] else {}))
    result = extend(load_tokenizer(tmp_path / "base"), kabyle, tmp_path / "out", add=20)
    (failed,) = failures(result.checks)
    assert (failed.name, named in failed.detail) == ("Behaves as the base", True)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("WhisperTokenizer", "timestamp.*can be pruned"), ("MarianTokenizer", "convert"), ("M2M100Tokenizer", "NLLB")],
)
def test_a_class_that_cannot_be_kept_is_refused_before_the_corpus_is_read(write, tmp_path, name, reason):
    with pytest.raises(OptionError, match=reason):
        extend(with_config(write, "byte-level", tokenizer_class=name), write("empty.txt", ""), tmp_path / "out", add=9)


@pytest.mark.slow
def test_sentinels_that_only_a_class_adds_are_refused_until_they_are_saved(write, kabyle, tmp_path):
    model = io.BytesIO()
    lines = iter(bundled_text("eng_Latn").splitlines())
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines, model_writer=model, vocab_size=200, minloglevel=2, **ids
    )
    folder = write("base/spiece.model", model.getvalue()).parent
    assert extend(load_tokenizer(folder), kabyle, tmp_path / "plain", add=60).passed

    write("base/tokenizer_config.json", '{"tokenizer_class": "T5Tokenizer"}')
    with pytest.raises(OptionError, match="save_pretrained"):
        extend(load_tokenizer(folder), kabyle, tmp_path / "out", add=60)
    load_auto_tokenizer(folder).save_pretrained(folder)
    result = extend(load_tokenizer(folder), kabyle, tmp_path / "out", add=60)
    assert result.passed
    assert load_auto_tokenizer(result.folder).convert_tokens_to_ids("<extra_id_0>") == 299
