import pytest

from tokenloupe import compare, load_corpus, load_tokenizer

from .samples import texts


def test_unaligned_files_get_every_measure_but_premium_and_say_why(write):
    corpus = load_corpus(write("eng.txt", "a b\nc\nd\n"), write("fra.txt", "a b\n"))
    comparison = compare([load_tokenizer("bytes")], corpus)
    assert [(row.tokens, row.premium) for row in comparison.rows] == [(5, None), (3, None)]
    assert "English has 3 lines and French has 1" in " ".join(comparison.notes)


@pytest.mark.parametrize(
    "content",
    [
        {"t.csv": "en,fr\naa,bbbb\naaaaaaaa,\na,bb\n"},
        {"en.txt": "aa\naaaaaaaa\na\n", "fr.txt": "bbbb\n\nbb\n\n"},
    ],
)
def test_a_missing_translation_leaves_both_sides_of_the_premium(write, content):
    corpus = load_corpus(*(write(name, text) for name, text in content.items()))
    english, french = compare([load_tokenizer("bytes")], corpus).rows
    assert (english.tokens, french.premium) == (11, 6 / 3)


def saved(write, lines_by_code):
    return [write(f"{code}.txt", "\n".join(lines)) for code, lines in lines_by_code.items()]


def test_one_empty_line_in_place_of_a_unit_in_each_file_is_a_gap(write):
    english = load_corpus().units("eng_Latn")
    french = load_corpus().units("fra_Latn")
    english[3] = ""
    french[25] = ""
    with_gaps = {"eng_Latn": english, "fra_Latn": french}
    assert texts(*saved(write, with_gaps)) == with_gaps


def test_one_empty_line_between_units_in_each_file_is_spacing(write):
    english = load_corpus().units("eng_Latn")
    french = load_corpus().units("fra_Latn")
    spaced = {"eng_Latn": [*english[:3], "", *english[3:]], "fra_Latn": [*french[:25], "", *french[25:]]}
    assert texts(*saved(write, spaced)) == {"eng_Latn": english, "fra_Latn": french}
