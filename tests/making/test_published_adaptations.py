"""The figures of docs/adapting.md, counted on FLORES-200 devtest by the `tokenizers` library alone."""

import pytest
import tokenizers

from tokenloupe import extend, prune
from tokenloupe.making.checks import failures

from ..support import data, flores, lines, real
from .small_bases import stock

pytestmark = pytest.mark.slow

NTREX = {"gaz_Latn": "ref.orm", "amh_Ethi": "ref.amh", "eng_Latn": "src.eng"}


def ids_on_devtest(tokenizer, code):
    ids = []
    for encoding in tokenizer.encode_batch_fast(lines(flores(code)), add_special_tokens=False):
        ids += encoding.ids
    return ids


def before_and_after(result):
    assert not failures(result.checks)
    return tokenizers.Tokenizer.from_str(result.base.read().json), stock(result.folder)


def test_xlm_roberta_gains_kabyle(tmp_path):
    extension = extend(real("xlm-roberta-base"), flores("kab_Latn", "dev"), tmp_path, add=2000, holdout=0)
    old, new = before_and_after(extension)
    assert len(ids_on_devtest(old, "kab_Latn")) == 56_320
    assert len(ids_on_devtest(new, "kab_Latn")) <= 40_500
    assert len(ids_on_devtest(new, "eng_Latn")) <= len(ids_on_devtest(old, "eng_Latn"))
    assert old.get_vocab().items() <= new.get_vocab().items()
    assert new.get_vocab_size() == 252_002
    assert "five times or fewer" in " ".join(extension.notes)


def test_mbert_gains_amharic(tmp_path):
    old, new = before_and_after(extend(real("mbert"), flores("amh_Ethi", "dev"), tmp_path, add=3000, holdout=0))
    unknown = old.token_to_id("[UNK]")
    assert ids_on_devtest(old, "amh_Ethi").count(unknown) == 19_079
    assert ids_on_devtest(new, "amh_Ethi").count(unknown) <= 19_079 * 0.02


@pytest.mark.parametrize(
    ("spec", "keep", "most_growth"),
    [
        ("xlm-roberta-base", 32_000, {"gaz_Latn": 1.01, "amh_Ethi": 1.01, "eng_Latn": 1.06}),
        ("smollm2", 24_000, {"gaz_Latn": 1.01, "eng_Latn": 1.06}),
    ],
)
def test_pruning_costs_little(tmp_path, spec, keep, most_growth):
    files = []
    for code in most_growth:
        files += [data(f"ntrex/newstest2019-{NTREX[code]}.txt"), flores(code, "dev")]
    old, new = before_and_after(prune(real(spec), files, tmp_path, keep=keep, holdout=0))
    assert new.get_vocab_size() == keep
    for code, most in most_growth.items():
        assert len(ids_on_devtest(new, code)) <= most * len(ids_on_devtest(old, code))
