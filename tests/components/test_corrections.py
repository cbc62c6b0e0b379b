from itertools import count, pairwise

import pytest

from components.corrections import MOST_CORRECTIONS, Corrections, Edit
from components.widgets.checking import joining_stroke
from tokenloupe.errors import LimitError
from tokenloupe.linguistics.gold import GoldWord
from tokenloupe.text.characters import gaps_of, graphemes

_IDS = count()


def edit(action, word="", cuts=(), gap=0):
    return Edit(id=str(next(_IDS)), action=action, word=word, cuts=cuts, gap=gap)


def cuts_by_word(corrections):
    return {entry.word: sorted(entry.cuts) for entry in corrections.words}


def test_two_pages_that_show_the_same_old_cuts_both_have_their_way():
    corrections = Corrections()
    corrections.apply(edit("cut", "evlerde", [3], 2))
    corrections.apply(edit("join", "evlerde", [3], 3))
    corrections.apply(edit("right", "evlerde", [3]))
    assert cuts_by_word(corrections) == {"evlerde": [2]}


def test_every_step_is_undone_in_turn_and_an_edit_that_is_sent_twice_counts_once():
    corrections = Corrections()
    corrections.apply(edit("right", "ev"))
    corrections.add([GoldWord("ev", frozenset({1})), GoldWord("evde", frozenset({2}))])
    corrections.apply(edit("remove", "ev"))
    corrections.apply(edit("remove all"))
    for expected in [{"evde": [2]}, {"ev": [1], "evde": [2]}, {"ev": []}, {}, {}]:
        undo = edit("undo")
        corrections.apply(undo)
        corrections.apply(undo)
        assert cuts_by_word(corrections) == expected
    assert not corrections.can_undo


def test_cuts_fall_only_between_whole_letters():
    assert gaps_of("किताब") == [2, 4]
    corrections = Corrections()
    corrections.apply(edit("cut", "az\u0323ar", [0, 2, 3, 5, 99], 2))
    assert cuts_by_word(corrections) == {"az\u0323ar": [3]}
    corrections.apply(edit("cut", "aẓar", [], 1))
    assert cuts_by_word(corrections) == {"aẓar": [1]}


@pytest.mark.slow
def test_a_list_past_the_limit_changes_nothing():
    corrections = Corrections([GoldWord("ev", frozenset())])
    with pytest.raises(LimitError):
        corrections.add(GoldWord(f"w{number}", frozenset()) for number in range(MOST_CORRECTIONS))
    assert cuts_by_word(corrections) == {"ev": []}


@pytest.mark.parametrize(
    ("word", "strokes"),
    [("كِتَاب", ["ـ", "ـ", ""]), ("می\u200cرود", ["ـ", "", "", ""]), ("ߒߞߏ", ["ߺ", "ߺ"]), ("שלום", ["", "", ""])],
)
def test_only_letters_that_join_get_a_stroke(word, strokes):
    assert [joining_stroke(*pair) for pair in pairwise(graphemes(word))] == strokes
