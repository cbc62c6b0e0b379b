from collections import Counter
from itertools import combinations
from statistics import mean

import pytest
import tokenizers

from tokenloupe.linguistics.gold import parse_gold
from tokenloupe.linguistics.morphemes import score_morphemes

from ..support import data, lines, real, silbe


def test_silbe_on_the_long_compound():
    score = score_morphemes(silbe(16384), parse_gold("Arbeit|s|un|fähig|keit|s|be|schein|ig|ung"))
    assert (score.precision, score.recall, score.f1, score.tokens_per_word) == (6 / 6, 6 / 9, 12 / 15, 7)


def test_a_cut_inside_a_character_is_wrong_and_counts_are_summed():
    # Bytes cut `aɣb` at both gold boundaries and inside ɣ, and `cd` where gold has none.
    score = score_morphemes(real("bytes"), parse_gold("a|ɣ|b\ncd\ne|f"))
    assert (score.precision, score.recall, score.exact_matches) == (3 / 5, 1, 1 / 3)


def count_in_bytes(path):
    """GPT-2's hits, cuts and gold boundaries in a SIGMORPHON file, found with none of our scoring or parsing."""
    backend = tokenizers.Tokenizer.from_str(real("gpt2").read().json)
    counts = Counter()
    for line in lines(path):
        word, analysis = line.split("\t")[:2]
        parts = analysis.split(" @@") if " " in word else analysis.replace("@@", "").split()
        if "".join(parts).lower() != word.lower():
            counts["misspelt"] += 1
            continue
        text = f" {word}".encode()
        inside = {offset for offset in range(2, len(text)) if b" " not in text[offset - 1 : offset + 1]}
        pieces = backend.encode(f" {word}").tokens  # Each of their characters stands for one byte.
        cuts = {len("".join(pieces[:count])) for count in range(len(pieces))} & inside
        boundaries = {1 + len("".join(parts[:count]).encode()) for count in range(len(parts))} & inside
        counts.update(hits=len(cuts & boundaries), cuts=len(cuts), boundaries=len(boundaries))
    return counts


@pytest.mark.parametrize("language", ["ces", "eng"])
def test_sigmorphon_against_a_plain_count_in_bytes(cli, language):
    path = data(f"morphemes/{language}.word.dev.tsv")
    counts = count_in_bytes(path)
    output = cli.json("morphemes", "-t", "gpt2", path)
    (row,) = output["rows"]
    assert row["precision"] == pytest.approx(counts["hits"] / counts["cuts"])
    assert row["recall"] == pytest.approx(counts["hits"] / counts["boundaries"])
    assert row["f1_interval"][0] < row["f1"] < row["f1_interval"][1]
    assert len(output["unusable"]) == counts["misspelt"]
    words = [line.partition("\t")[0].split() for line in lines(path)]
    assert row["words_scored"] + counts["misspelt"] == sum(map(len, words))


def test_chance_is_the_mean_over_every_way_to_place_as_many_cuts():
    gold = parse_gold("un|kind|ness|es\nre|tokenis|ed")
    score = score_morphemes(real("gpt2"), gold)
    mean_hits = 0
    for word, gold_word in zip(score.words, gold.words, strict=True):
        placings = combinations(range(1, len(gold_word.word)), len(word.cuts))
        mean_hits += mean(len(gold_word.cuts.intersection(placing)) for placing in placings)
    cuts = sum(len(word.cuts) for word in score.words)
    assert score.chance_f1 == pytest.approx(2 * mean_hits / (cuts + 5))
    assert score.f1_above_chance == pytest.approx(score.f1 - score.chance_f1)
    assert not score.control


@pytest.mark.parametrize(("name", "gold"), [("bytes", "a|ɣb\nred kite|s"), ("gpt2", "ሰላ|ም\nቤት|ህ")])
def test_whatever_cuts_everywhere_is_the_control_and_equals_chance(name, gold):
    score = score_morphemes(real(name), parse_gold(gold))
    assert score.control
    assert score.chance_f1 == score.f1
