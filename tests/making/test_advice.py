from dataclasses import replace

import numpy as np
import pytest

from tokenloupe.making.advice import F1, FAIRNESS, GoalScore, SizeTrial, rare_tokens_note, recommend, size_trial
from tokenloupe.making.bits import Bits


def test_a_token_is_rare_at_five_occurrences_and_not_at_six():
    trial = size_trial(300, None, [0, 5, 6, 100])
    assert (trial.learned, trial.rare) == (4, 2)


def test_the_note_counts_the_rare_tokens_once_they_pass_a_fifth():
    assert "20,378 of the 31,743 learned tokens (64%)" in rare_tokens_note(SizeTrial(32000, None, 31743, 20378))
    assert rare_tokens_note(SizeTrial(1000, None, 100, 20)) is None


def test_it_stops_below_the_size_with_too_many_rare_tokens():
    advice = recommend([SizeTrial(8000, 800, 100, 45), SizeTrial(2000, 1000, 100, 2), SizeTrial(4000, 880, 100, 9)])
    assert advice.size == 4000
    assert advice.reason.startswith("Pick 4,000: it needs 12% fewer tokens than 2,000")
    assert "at 8,000, 45%" in advice.reason


def test_it_stops_where_a_doubling_saves_under_three_percent():
    assert recommend([SizeTrial(1000, 1000, 100, 0), SizeTrial(2000, 980, 100, 0)]).size == 1000
    assert recommend([SizeTrial(1000, 1000, 100, 0), SizeTrial(1100, 980, 100, 0)]).size == 1100
    assert recommend([SizeTrial(1000, 1000, 100, 0), SizeTrial(4000, 950, 100, 0)]).size == 1000


def test_without_held_out_text_only_rare_tokens_count():
    advice = recommend([SizeTrial(1000, None, 100, 0), SizeTrial(2000, None, 100, 10)])
    assert advice.size == 2000
    assert "held-out" not in advice.reason


def scored(goal, *values):
    """Sizes from 1,000 up, each twice the last and saving a fifth, with intervals of ±0.02."""
    return [
        SizeTrial(1000 * 2**step, int(1000 * 0.8**step), 100, 0, GoalScore(goal, value, (value - 0.02, value + 0.02)))
        for step, value in enumerate(values)
    ]


def test_for_morphemes_the_best_f1_wins_and_overlapping_intervals_are_too_close():
    assert recommend(scored(F1, 0.6, 0.7, 0.5)).reason == "Pick 2,000: its F1, 0.70, is the highest of the sizes tried."
    advice = recommend(scored(F1, 0.7, 0.68, 0.5))
    assert advice.size == 1000
    assert advice.reason.endswith("too close to call beside 0.68 at 2,000.")


def test_a_lead_in_f1_that_is_too_close_to_call_does_not_outweigh_rare_tokens():
    def trials(*rare_counts):
        return [replace(trial, rare=rare) for trial, rare in zip(scored(F1, 0.7, 0.69, 0.71), rare_counts, strict=True)]

    advice = recommend(trials(3, 10, 73))
    assert advice.size == 1000
    assert advice.reason.endswith("fewer of its tokens are rare (3%, against 73% at 4,000).")
    assert recommend(trials(3, 10, 20)).size == 4000
    assert recommend(trials(40, 55, 73)).size == 1000
    assert recommend(trials(85, 90, 95)).size == 4000


def test_a_clear_lead_in_f1_wins_despite_rare_tokens():
    small, large = scored(F1, 0.5, 0.7)
    assert recommend([small, replace(large, rare=73)]).size == 2000


def test_the_fairest_wins_and_of_those_too_close_the_cheaper():
    assert recommend(scored(FAIRNESS, 1.03, 1.1, 1.3)).size == 1000
    assert recommend(scored(FAIRNESS, 1.03, 1.04, 1.3)).size == 2000


def test_a_size_that_failed_a_check_is_never_picked():
    good = [SizeTrial(1000, 1000, 100, 0), SizeTrial(2000, 800, 100, 0)]
    failed = SizeTrial(4000, 600, 100, 0, passed=False)
    assert recommend([*good, failed]).size == 2000
    assert recommend([failed, failed]) is None


def test_it_says_when_even_the_smallest_is_too_large():
    advice = recommend([SizeTrial(1000, 900, 100, 60), SizeTrial(2000, 700, 100, 80)])
    assert advice.size == 1000
    assert "add text" in advice.reason


def judged(size, bits, tokens, *, rare=0, returned="", reason=None, sampled=False, recipe=""):
    marks = Bits(np.array([bits]), 1, tokens, returned, reason, sampled)
    return SizeTrial(size, tokens, 100, rare, bits=marks, recipe=recipe, method=recipe.capitalize())


def test_the_pick_has_the_shortest_texts_of_those_within_two_percent_of_the_fewest_bits():
    advice = recommend([judged(2000, 2.041, 700), judged(500, 2, 1000), judged(1000, 2.03, 800)])
    assert advice.reason == (
        "Pick 1,000: a model learns within 1.5% as well as with the best size, and texts are 20% shorter than with 500."
    )


def test_when_the_best_is_picked_it_says_what_shorter_texts_would_cost():
    assert recommend([judged(500, 2, 1000), judged(1000, 2.1, 800), judged(2000, 2.2, 700)]).reason == (
        "Pick 500: a model learns better with it than with any other size; 1,000 makes texts 20% shorter, "
        "but a model needs 5.0% more bits per character."
    )
    assert "none of those makes texts much shorter" in recommend([judged(500, 2, 9), judged(900, 1.9, 7)]).reason


def test_a_larger_size_that_hardly_shortens_the_texts_is_not_picked():
    assert recommend([judged(4000, 2, 1000), judged(8000, 2.01, 990)]).size == 4000
    assert recommend([judged(4000, 2.01, 1000), judged(8000, 2, 990)]).size == 4000


@pytest.mark.parametrize(("sampled", "size"), [(False, 32000), (True, 16000)])
def test_rare_tokens_are_a_veto_only_where_the_model_saw_a_sample(sampled, size):
    figures = [(8000, 1.96, 1000, 0), (16000, 1.9, 930, 10), (32000, 1.87, 890, 40)]
    assert recommend([judged(*each, rare=rare, sampled=sampled) for *each, rare in figures]).size == size


def test_across_recipes_it_names_one_and_passes_over_what_loses_text():
    trials = [
        judged(1000, 2, 1000, recipe="bpe"),
        judged(1000, 2.02, 900, recipe="unigram"),
        judged(1000, 1.5, 800, recipe="folded", reason="It lowercases.", returned="lower"),
    ]
    advice = recommend(trials)
    assert (advice.recipe, advice.size) == ("unigram", 1000)
    assert advice.reason.startswith("Pick Unigram at 1,000: among the tokenizers that give the text back, a model")
    assert advice.reason.endswith("the best new tokenizer, and texts are 10% shorter than with Bpe at 1,000.")


def test_the_best_is_called_larger_only_if_it_is():
    assert "8,000, which is larger and" in recommend([judged(4000, 2.01, 1000), judged(8000, 2, 990)]).reason
    advice = recommend([judged(500, 2, 1025), judged(600, 2.01, 1019), judged(700, 2.02, 1000)])
    assert advice.reason.endswith("with the best size, 500, which makes texts about as long.")


def test_sizes_that_lose_text_compare_by_bits_only_if_they_lose_the_same():
    small = judged(500, 2, 1000, reason="Unknown tokens.", returned="a")
    assert recommend([small, judged(1000, 2.2, 800, reason="Unknown tokens.", returned="a")]).size == 500
    assert recommend([small, judged(1000, 2.2, 800, reason="Unknown tokens.", returned="b")]).size == 1000


def test_bits_break_a_tie_in_fairness():
    small, large, _ = scored(FAIRNESS, 1.03, 1.04, 1.3)
    trials = [replace(small, bits=judged(0, 2, 0).bits), replace(large, bits=judged(0, 2.2, 0).bits)]
    assert recommend(trials).size == 1000
