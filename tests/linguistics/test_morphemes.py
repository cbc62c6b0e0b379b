import csv
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from statistics import mean

import pytest
import tokenizers

from tokenloupe.corpora.loading import Inputs
from tokenloupe.linguistics.gold import gold_of_corpus, parse_gold, read_gold
from tokenloupe.linguistics.morphemes import (
    MorphemeResult,
    morphemes_finding,
    morphemes_html,
    score_morphemes,
    words_table,
)
from tokenloupe.tokenizer.handle import with_record
from tokenloupe.tokenizer.training_record import record_of

from ..corpora.formats.flex_exports import flex_export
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


@pytest.mark.slow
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


def test_what_cannot_be_scored_is_counted_and_shown(cli, write, tmp_path):
    gold = write("g.tsv", "iẓri\ti|ẓri\nkites\tkite|s\nflies\tfly|s\n")
    output = cli.json("morphemes", "-t", "xlm-roberta-base", gold, "--csv", tmp_path / "out.csv")
    (row,) = output["rows"]
    assert (row["words_scored"], row["words_with_lost_characters"], row["rankable"]) == (1, 1, False)
    assert output["unusable"] == [{"line": 3, "text": "flies → fly|s", "reason": "the parts do not spell the word"}]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    assert statuses == ["not scored: lost characters", "scored", "not scored: the parts do not spell the word"]
    assert "recall rewards cutting everywhere" in cli("morphemes", "-t", "gpt2", gold)


def test_words_are_listed_worst_first_with_their_counts():
    gold = parse_gold("e|f\na|ɣb")
    result = MorphemeResult(gold, [real("bytes")], [score_morphemes(real("bytes"), gold)])
    table = words_table(result, result.worst_first())
    # With its space, `aɣb` is five bytes. The cuts inside ɣ and before b are wrong.
    assert table.rows == [
        ["aɣb", "a|ɣb", "bytes", "a|ɣ|b", 5, 1, 2, 0, "scored"],
        ["ef", "e|f", "bytes", "e|f", 3, 1, 0, 0, "scored"],
    ]


def test_hits_wrong_cuts_and_missed_boundaries_are_marked():
    gold = parse_gold("a|ɣb\nt|he")
    both = [real("bytes"), real("gpt2")]
    scores = [score_morphemes(tokenizer, gold) for tokenizer in both]
    html = morphemes_html(MorphemeResult(gold, both, scores, {"bytes": "red", "gpt2": "blue"}))
    marked = re.findall(r'<td class="tl-cuts">(.*?)</td>', html)
    plain = {re.sub(r"<[^>]+>", "", word) for word in marked}
    assert {"a|ɣb", "a|ɣ1×b", "t|he", "t|h×e", "t_he"} <= plain


def test_the_report_shows_the_users_words_as_cut_and_folds_the_rest(cli, write):
    gold = write("gold.txt", "e|f\na|ɣb")
    report = cli("morphemes", "-t", "bytes", gold)
    assert "Gold: a|ɣb  e|f\nUTF-8 bytes: a|ɣ(2)|b  e|f\n" in report
    assert "Signature" not in report
    assert "Signature" in cli("morphemes", "-t", "bytes", gold, "--verbose")


def test_lost_text_is_said_without_verbose(cli, write):
    report = cli("morphemes", "-t", "xlm-roberta-base", write("gold.txt", "i|ẓri"))
    assert "⟦ẓ lost⟧" in report
    assert "loses text in 1 word" in report


def test_the_control_never_wins_even_with_the_highest_f1(cli, write):
    gold = write("gold.txt", "cat|s\ndog|s\nkind|ness|es\ngo|es")
    control, gpt2 = cli.json("morphemes", "-t", "bytes", "-t", "gpt2", gold)["rows"]
    assert control["f1"] > gpt2["f1"]
    report = cli("morphemes", "-t", "bytes", "-t", "gpt2", gold)
    assert report.startswith("gpt2 matches")
    assert report.index("\ngpt2  ") < report.index("bytes (control)")
    assert "only the control" in cli("morphemes", "-t", "bytes", gold)


def test_a_lead_whose_interval_holds_chance_wins_nothing():
    gold = parse_gold("cat|s\nkind|ness")
    score = score_morphemes(real("gpt2"), gold)
    labels = {"gpt2": "GPT-2", "other": "Other"}
    behind = replace(score, tokenizer="other", f1=0.1, chance_f1=0.3, f1_above_chance=-0.2)
    behind = replace(behind, f1_above_chance_interval=(-0.3, 0.05))

    def finding(interval):
        ahead = replace(score, f1=0.4, chance_f1=0.3, f1_above_chance=0.1, f1_above_chance_interval=interval)
        return morphemes_finding([behind, ahead], labels)

    assert finding((-0.04, 0.2)).startswith("None of these tokenizers clearly beats chance. The nearest is GPT-2")
    assert finding((0.04, 0.2)).startswith("GPT-2 and Other are too close to call")
    assert finding((0.06, 0.2)).startswith("GPT-2 is furthest above chance")
    assert finding((0.06, 0.2)).endswith("This rests on only 2 words, too few to judge by.")


def test_a_tokenizer_that_learned_from_the_words_says_so_and_wins_nothing(tmp_path):
    # GPT-2 cuts each number from its letter, and leaves `cats` and `dogs` whole.
    gold = parse_gold("\n".join(["cat|s", "dog|s", *(f"a|{number}" for number in range(10, 50))]))
    learner = with_record(replace(real("gpt2"), name="mine"), record_of([], ["Cats", "dogs", "cows"]), tmp_path)
    scores = [score_morphemes(learner, gold), score_morphemes(real("bert-base-uncased"), gold)]
    assert (scores[0].words_learned_from, scores[0].f1_on_other_words) == (2, 1)
    finding = morphemes_finding(scores, {"mine": "Mine", "bert-base-uncased": "BERT"})
    assert finding.startswith("Mine learned from 2 of these 42 words, which flatters its F1 of 0.98, so it is not")
    assert "its F1 is 1.00. BERT matches" in finding
    assert "too few" not in finding


def test_the_text_that_was_trained_on_is_known_behind_its_morphemes(write, tmp_path):
    path = write("a.flextext", flex_export([("Ev|-ler yan|-dı ve at|-lar kaç|-tı", "")]))
    for gold in (read_gold([path]), gold_of_corpus(Inputs([path]))):
        for line, is_known in [("Evler yandı ve atlar kaçtı", True), ("Another line of enough length", False)]:
            score = score_morphemes(with_record(real("gpt2"), record_of([line]), tmp_path), gold)
            assert ("learned from the text" in morphemes_finding([score], {"gpt2": "GPT-2"})) == is_known
