"""Figures that others have published, reproduced from their data."""

import csv
from dataclasses import replace
from functools import partial

import pytest

from tokenloupe import compare, load_corpus
from tokenloupe.making.model_shape import bits_per_character, embedding_share

from ..support import data, flores, lines, real, silbe


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["openai-community/gpt2", "FacebookAI/xlm-roberta-base", "google/flan-t5-small"])
def test_the_published_counts_of_petrov_et_al(spec, write):
    with data("flores200/published-token-counts.csv").open() as table:
        published = {row["language"]: int(row[spec]) for row in csv.DictReader(table)}

    paths = []
    for code, count in published.items():
        parts = [flores(code, part).read_text(encoding="utf-8") for part in ("dev", "devtest")]
        # Their method: one text, with a space for each line end and one between the parts.
        joined = " ".join(parts).replace("\n", " ")
        assert len(real(spec).encode(joined)) == count, code
        paths.append(write(f"{code}.txt", "".join(parts)))

    rows = compare([real(spec)], load_corpus(*paths)).rows
    assert {row.language: row.tokens for row in rows} == pytest.approx(published, rel=0.01)


@pytest.mark.slow
def test_premiums_on_flores():
    corpus = load_corpus(flores("eng_Latn"), flores("kab_Latn"), flores("gaz_Latn"))
    # These figures count the spaces at the ends of 21 Kabyle lines, which the reader drops.
    corpus = replace(corpus, readers={code: partial(lines, flores(code)) for code in corpus.readers})
    comparison = compare([real("gpt2"), real("xlm-roberta-base")], corpus, languages=["Kabyle", "Oromo"])
    gpt2, _, kabyle, oromo = comparison.rows
    assert [round(value, 2) for value in (gpt2.premium, *gpt2.premium_interval)] == [2.49, 2.47, 2.52]
    assert (round(kabyle.premium, 2), round(oromo.premium, 2)) == (1.84, 1.78)
    assert kabyle.premium_interval[0] > oromo.premium_interval[1]


def test_silbe_on_flores_german(write):
    german = write("deu.txt", "\n".join(lines(flores("deu_Latn", "dev")) + lines(flores("deu_Latn"))))
    (row,) = compare([silbe(16384)], load_corpus(german), context=256).rows
    assert round(row.words_per_context, 1) == 161.5


@pytest.mark.parametrize(
    ("size", "parameters", "loss", "chars_per_token", "bits"),
    [
        (4096, 5_065_472, 3.678, 3.294, 1.6109),
        (8192, 6_114_048, 4.1711, 3.743, 1.6079),
        (16384, 8_211_200, 4.5508, 4.189, 1.5674),
        (32768, 12_405_504, 5.0584, 4.604, 1.585),
    ],
)
def test_the_silbe_study(size, parameters, loss, chars_per_token, bits):
    # Its characters per token are published to three places, which leaves this much play.
    assert bits_per_character(loss, chars_per_token) == pytest.approx(bits, abs=0.0003)
    assert embedding_share(size, 256, 4_016_896) == size * 256 / parameters


def test_embedding_shares():
    assert [round(embedding_share(size, 256, 4_016_896), 2) for size in (4096, 32768)] == [0.21, 0.68]
    assert embedding_share(10, 5, 100, tied=False) == 0.5
