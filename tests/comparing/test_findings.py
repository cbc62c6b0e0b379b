from tokenloupe import compare, load_corpus
from tokenloupe.comparing.findings import finding
from tokenloupe.comparing.measures import MEASURES

from ..support import real


def test_a_saving_is_never_found_against_the_baseline_itself(write):
    # gpt2 has one token for "Hello" and one for " world", and the text has 11 bytes.
    corpus = load_corpus(write("English.txt", "Hello world"))
    comparison = compare([real("bytes")], corpus, baseline=real("gpt2"))
    assert finding(comparison, MEASURES["saving"]) == "Saving against gpt2 is 5.5× more tokens in English."


def test_a_figure_that_is_the_same_everywhere_singles_out_no_language():
    comparison = compare([real("bytes")], languages=["kab", "fra", "amh"], detailed=True)
    assert finding(comparison, MEASURES["round_trip_rate"]) == "Round-trip rate is 100% in each of 3 languages."
