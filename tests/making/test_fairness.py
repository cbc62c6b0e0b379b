import unicodedata

import pytest

from scripts.build_language_lengths import lengths_table
from tokenloupe.corpora.reading import Text
from tokenloupe.making.fairness import FLORES_LENGTHS, ParallelText, count_characters, language_lengths
from tokenloupe.text.languages import Language

from ..support import data
from .sample_corpora import bundled_text


def lengths_of(scripts, guide=None):
    texts = [Text(Language(code, code), code, "utf-8", script, list, False) for code, script in scripts.items()]
    lengths = language_lengths([text.language for text in texts], texts, guide)
    return {language.code: ratio for language, ratio in lengths.ratios.items()}, lengths.description


def test_the_bundled_file_is_what_the_script_builds():
    table = FLORES_LENGTHS.read_text(encoding="utf-8")
    assert table == lengths_table(data("flores200/dev"))
    assert table.count("\t") == 204


@pytest.mark.parametrize(
    ("code", "listed"),
    [("orm_Latn", "gaz_Latn"), ("cmn_Hans", "zho_Hans"), ("swa_Latn", "swh_Latn"), ("fas_Arab", "pes_Arab")],
)
def test_a_language_is_found_under_another_of_its_codes(code, listed):
    ratios, description = lengths_of({code: None, listed: None})
    assert ratios[code] == ratios[listed]
    assert description == "each language's length by FLORES-200"


def test_what_flores_lacks_is_estimated_and_said():
    ratios, description = lengths_of({"eng_Latn": "Latn", "chr_Cher": "Cher", "notes": "Hani", "runes": "Runr"})
    by_declaration = len(bundled_text("chr_Cher")) / len(bundled_text("eng_Latn"))
    assert ratios["chr_Cher"] == pytest.approx(by_declaration, abs=0.01)
    assert 0.25 < ratios["notes"] < 0.4
    assert ratios["runes"] == ratios["eng_Latn"] == 1
    for said in ("chr_Cher by the Declaration", "notes by the median", "runes by an assumption"):
        assert said in description


def test_a_short_guide_gives_the_length_of_what_flores_lacks():
    lines = {Language("fra_Latn", "fra_Latn"): ["ab"], Language("apy_Latn", "apy_Latn"): ["abc"]}
    ratios, description = lengths_of({"fra_Latn": "Latn", "apy_Latn": "Latn"}, ParallelText("guide", lines))
    assert ratios["apy_Latn"] == pytest.approx(1.5 * ratios["fra_Latn"])
    assert "apy_Latn by guide" in description


def test_decomposed_accents_make_no_language_longer():
    assert count_characters([unicodedata.normalize("NFD", "tiếng 한글")]) == 8
