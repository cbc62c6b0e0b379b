import json
import re

import pytest

from tokenloupe import load_corpus, train
from tokenloupe.errors import CorpusError

from ..support import lines
from .published_setups import UNEVEN_LINES, devtest_tokens, flores_guide, ntrex, uneven_corpus
from .sample_corpora import bundled_text

PLAIN_TOTAL = 640_853
LANGUAGES = ("eng_Latn", "fin_Latn", "tam_Taml")


def devtest_costs(tmp_path, parallel):
    training = train(uneven_corpus(tmp_path / "corpus"), tmp_path / "out", recipe="fair", parallel=parallel, holdout=0)
    (result,) = training.results
    assert result.size == 8000
    assert [text.trained_on for text in training.corpus] == [text.documents for text in training.corpus]
    costs = [devtest_tokens(result.folder, code) for code in UNEVEN_LINES]
    return max(costs) / min(costs), sum(costs), result.notes[0]


@pytest.mark.slow
def test_a_guide_makes_the_costs_nearly_equal_for_no_more_tokens(tmp_path):
    ratio, total, _ = devtest_costs(tmp_path, flores_guide(tmp_path / "guide"))
    assert ratio <= 1.04
    assert total <= PLAIN_TOTAL


@pytest.mark.slow
@pytest.mark.parametrize(("short_guide", "said"), [(False, "no parallel text"), (True, "too short")])
def test_without_a_good_guide_it_still_beats_plain_bpe(tmp_path, short_guide, said):
    ratio, total, note = devtest_costs(tmp_path, load_corpus() if short_guide else None)
    assert ratio <= 1.15
    assert total <= PLAIN_TOTAL
    assert said in note


@pytest.mark.slow
@pytest.mark.parametrize(
    "line_counts",
    [
        {"gaz_Latn": 300, "amh_Ethi": 400, "hin_Deva": 700, "fra_Latn": 1500},
        {"tam_Taml": 300, "tha_Thai": 500, "arb_Arab": 800, "deu_Latn": 1200, "eng_Latn": 1900},
    ],
)
def test_with_no_parallel_text_the_costs_are_within_a_tenth(write, tmp_path, line_counts):
    files = [write(ntrex(code).name, "\n".join(lines(ntrex(code))[:count])) for code, count in line_counts.items()]
    (result,) = train(files, tmp_path / "out", recipe="fair", vocab_size=3000).results
    costs = [devtest_tokens(result.folder, code) for code in line_counts]
    assert max(costs) / min(costs) <= 1.10
    shown = result.stats["fairness"]
    assert shown["dearest_over_cheapest"] < shown["plain_bpe"]["dearest_over_cheapest"]
    assert re.fullmatch("held-out text, as an estimate: .* by FLORES-200", shown["measured_on"])


@pytest.fixture
def unrelated(write):
    """They have equally many lines."""
    finnish = bundled_text("fin_Latn").splitlines(keepends=True)
    return [write("eng.txt", bundled_text("eng_Latn")), write("fin.txt", "".join(reversed(finnish)))]


def test_equal_line_counts_make_no_guide_unless_the_user_insists(unrelated, tmp_path):
    (result,) = train(unrelated, tmp_path / "judged", recipe="fair", vocab_size=500).results
    assert "no parallel text" in result.notes[0]
    assert "as an estimate" in result.fairness.measured_on
    (result,) = train(unrelated, tmp_path / "insisted", recipe="fair", vocab_size=500, aligned=True).results
    assert "its own parallel text" in result.notes[0]


def test_equal_line_counts_give_no_premium_and_are_refused_as_a_guide(unrelated, tmp_path):
    assert train(unrelated, tmp_path / "plain", vocab_size=500).results[0].fairness is None
    with pytest.raises(CorpusError, match="not aligned"):
        train(unrelated, tmp_path / "guided", recipe="fair", parallel=unrelated)


@pytest.mark.parametrize("options", [{"holdout": 0}, {"documents": "file"}, {"temperature": 3, "holdout": 0}])
def test_with_nothing_held_out_the_figure_says_what_it_rests_on(write, tmp_path, options):
    files = [write("eng.txt", bundled_text("eng_Latn")), write("apy.txt", "Mame toytose ynara tykase")]
    (result,) = train(files, tmp_path / "out", recipe="fair", vocab_size=400, **options).results
    assert re.match("the training text, .* by the median", result.fairness.measured_on)
    assert result.stats["fairness"]["plain_bpe"]


def test_with_no_parallel_text_a_sweep_equals_single_runs(write, tmp_path):
    files = [write("eng.txt", bundled_text("eng_Latn")), write("tam.txt", bundled_text("tam_Taml")[:4000])]
    small, _ = train(files, tmp_path / "sweep", recipe="fair", vocab_size=[500, 900]).results
    (single,) = train(files, tmp_path / "single", recipe="fair", vocab_size=500).results
    assert json.loads(single.tokenizer.read().json) == json.loads(small.tokenizer.read().json)


@pytest.fixture
def aligned(write):
    return [write(f"{code}.txt", bundled_text(code)) for code in LANGUAGES]


def test_an_aligned_corpus_guides_itself_and_a_sweep_equals_single_runs(aligned, tmp_path):
    small, large = train(aligned, tmp_path / "sweep", recipe="fair", vocab_size=[700, 1200], holdout=0).results
    costs = [len(large.tokenizer.encode(bundled_text(code))) for code in LANGUAGES]
    assert max(costs) / min(costs) < 1.04 < large.stats["fairness"]["plain_bpe"]["dearest_over_cheapest"]
    assert "its own parallel text" in large.notes[0]
    (single,) = train(aligned, tmp_path / "single", recipe="fair", vocab_size=700, holdout=0).results
    assert json.loads(single.tokenizer.read().json) == json.loads(small.tokenizer.read().json)


def test_one_language_is_refused(aligned, tmp_path):
    with pytest.raises(CorpusError, match=r"only English\. Bring a file or a column for each of two"):
        train(aligned[0], tmp_path / "out", recipe="fair")


def test_a_guide_that_lacks_a_language_is_refused(aligned, tmp_path):
    with pytest.raises(CorpusError, match=r"lacks Tamil\. Bring"):
        train(aligned, tmp_path / "out", recipe="fair", parallel=aligned[:2])


def test_a_guide_that_does_not_line_up_is_refused(aligned, write, tmp_path):
    guide = [write("guide/eng.txt", "One line.\n"), aligned[1]]
    with pytest.raises(CorpusError, match=r"not aligned\. Bring the same sentences"):
        train(aligned[:2], tmp_path / "out", recipe="fair", parallel=guide)
