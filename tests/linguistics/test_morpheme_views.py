import csv
import re
from dataclasses import replace

from tokenloupe.corpora.loading import Inputs
from tokenloupe.linguistics.gold import gold_of_corpus, parse_gold, read_gold
from tokenloupe.linguistics.morphemes import morphemes_finding, score_morphemes, words_html, words_table
from tokenloupe.tokenizer.handle import with_record
from tokenloupe.tokenizer.training_record import record_of

from ..corpora.formats.flex_exports import flex_export
from ..support import real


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
    table = words_table(gold, [score_morphemes(real("bytes"), gold)], signature="")
    # With its space, `aɣb` is five bytes. The cuts inside ɣ and before b are wrong.
    assert table.rows == [
        ["aɣb", "a|ɣb", "bytes", "a|ɣ|b", 5, 1, 2, 0, "scored"],
        ["ef", "e|f", "bytes", "e|f", 3, 1, 0, 0, "scored"],
    ]


def test_hits_wrong_cuts_and_missed_boundaries_are_marked():
    gold = parse_gold("a|ɣb\nt|he")
    scores = [score_morphemes(real(name), gold) for name in ("bytes", "gpt2")]
    html = words_html(gold, scores, {"bytes": "Bytes", "gpt2": "GPT-2"}, {"bytes": "red", "gpt2": "blue"})
    marked = re.findall(r'<td class="tl-cuts">(.*?)</td>', html)
    plain = {re.sub(r"<[^>]+>", "", word) for word in marked}
    assert {"a|ɣb", "a|ɣ1×b", "t|he", "t|h×e", "t_he"} <= plain


def test_the_control_never_wins_even_with_the_highest_f1(cli, write):
    gold = write("gold.txt", "cat|s\ndog|s\nkind|ness|es\ngo|es")
    control, gpt2 = cli.json("morphemes", "-t", "bytes", "-t", "gpt2", gold)["rows"]
    assert control["f1"] > gpt2["f1"]
    report = cli("morphemes", "-t", "bytes", "-t", "gpt2", gold)
    assert report.startswith("gpt2 matches")
    assert report.index("\ngpt2") < report.index("bytes (control)")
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
