"""What train, extend and prune owe their users alike: no flattered figure, no leak, and no failure passed off."""

import json
import re
import zipfile
from dataclasses import replace

import pytest

from tokenloupe import extend, load_corpus, load_tokenizer, prune, train
from tokenloupe.making import checks
from tokenloupe.making.checks import Check
from tokenloupe.making.overlap import learned_shares
from tokenloupe.making.study import study_of, study_table, trade_plot
from tokenloupe.making.views import findings

from .sample_corpora import bundled_text
from .small_bases import small_base
from .weights.test_model_writing import tied_model

SIZES = [280, 320, 360]


@pytest.fixture
def two_tests(write):
    """Larger sizes save much on the first, and nothing on the second."""
    return write("like/kab.txt", " ".join(reversed(bundled_text("kab_Latn").split()))), write(
        "unlike/kab.txt", "雨天\n"
    )


def tokens(tokenizer, lines):
    return sum(len(tokenizer.encode(line)) for line in lines)


def test_the_test_has_no_say_in_the_size_but_is_what_is_reported(kabyle, two_tests, tmp_path):
    like, unlike = (train(kabyle, tmp_path / "out", vocab_size=SIZES, test=test) for test in two_tests)
    assert like.recommended == unlike.recommended
    assert "a model learns" in unlike.recommended.reason
    assert [row.tokens for row in unlike.comparison.rows] == [len("雨天".encode())] * 3
    (alone,) = train(kabyle, tmp_path / "alone", vocab_size=320, holdout=0).results
    assert unlike.results[1].tokenizer.fingerprint == alone.tokenizer.fingerprint


def test_the_test_has_no_say_in_the_number_to_add(kabyle, two_tests, write, tmp_path):
    base = small_base(write, "byte-level")
    like, unlike = (extend(base, kabyle, tmp_path / "out", add=[10, 40], test=test) for test in two_tests)
    assert like.notes[0] == unlike.notes[0]
    assert unlike.notes[0].startswith("Pick 40: it needs")


def test_with_nothing_held_out_only_rare_tokens_choose(kabyle, two_tests, write, tmp_path):
    options = {"test": two_tests[1], "holdout": 0}
    advice = train(kabyle, tmp_path / "trained", vocab_size=SIZES, **options).recommended
    assert re.match(r"Pick 360: \d+% of its learned tokens occur often enough", advice.reason)
    extension = extend(small_base(write, "byte-level"), kabyle, tmp_path / "extended", add=[10, 40], **options)
    assert re.match(r"Pick 40: \d+% of its learned tokens occur often enough", extension.notes[0])


def test_a_baseline_with_the_new_tokenizers_name_keeps_its_own_figures(kabyle, write, tmp_path):
    old = train(write("eng.txt", bundled_text("eng_Latn")), tmp_path / "old", vocab_size=400).results[0].tokenizer
    lines = ["Imdanen ttlalen-d d ilelliyen", "yal yiwen ɣur-s azref"]
    training = train(kabyle, tmp_path / "new", vocab_size=400, baselines=[old], test=write("t.txt", "\n".join(lines)))
    (result,) = training.results
    assert result.tokenizer.name == old.name
    saved = {row["tokenizer"]: row["tokens"] for row in result.stats["held_out"]["rows"]}
    assert saved == {old.name: tokens(result.tokenizer, lines), f"{old.name} (2)": tokens(old, lines)}
    assert training.baselines == (f"{old.name} (2)",)


def test_a_base_with_the_name_of_its_result_keeps_its_own_figures(kabyle, write, tmp_path):
    lines = ["Everyone may think freely", "of education and of freedom"]
    test = write("eng.txt", "\n".join(lines))
    small_base(write, "byte-level").save(tmp_path / "pruned")
    base = load_tokenizer(tmp_path / "pruned")
    pruning = prune(base, kabyle, tmp_path / "out", keep=300, test=test)
    counts = [pruning.comparison.of_tokenizer(name)[0].tokens for name in (pruning.base.name, "pruned")]
    assert counts == [tokens(base, lines), tokens(pruning.tokenizer, lines)]
    assert counts[0] < counts[1]


@pytest.mark.slow
def test_no_folder_is_named_in_what_is_written(cli, write, tmp_path):
    corpus = write("corpus/kab_Latn.txt", bundled_text("kab_Latn"))
    test = write("test.txt", "azul fell-awen\nansuf yis-wen\n")
    gold = write("gold.txt", "i|mdan|en\ni|lelli|yen\nnot|spelt\tso\n")
    small_base(write, "byte-level", tied_model(_name_or_path=str(tmp_path / "base")))
    base = tmp_path / "base"
    recipe = write("mine.yaml", "vocab_sizes: [300]\n")
    baselines = ["--baseline", base, "--baseline", base / "tokenizer.json"]
    cli(
        "train",
        corpus.parent,
        "--test",
        test,
        "--gold",
        gold,
        "--recipe",
        recipe,
        *baselines,
        "--out",
        tmp_path / "o/t",
    )
    cli(
        "extend",
        base,
        corpus,
        "--add",
        9,
        "--method",
        "donor",
        "--donor",
        tmp_path / "o/t/300",
        "--out",
        tmp_path / "o/e",
    )
    cli("prune", base, corpus, "--test", test, "--keep", 400, "--model", "--out", tmp_path / "o/p")

    contents = {path: path.read_bytes() for path in (tmp_path / "o").rglob("*.*")}
    for path in (tmp_path / "o").rglob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            contents |= {path / name: archive.read(name) for name in archive.namelist()}
    assert {"README.md", "stats.json", "recipe.yaml", "config.json"} <= {path.name for path in contents}
    leaks = (tmp_path.name.encode(), b"training_sketch")
    assert [path for path, content in contents.items() if any(leak in content for leak in leaks)] == []


def rewrapped(text):
    words = text.upper().split()
    return "\n".join(" ".join(words[start : start + 7]) for start in range(0, len(words), 7))


@pytest.mark.parametrize("code", ["eng_Latn", "tha_Thai"])
def test_overlap_is_found_however_the_lines_are_broken(code):
    articles = load_corpus().units(code)
    test = {"seen": rewrapped("\n".join(articles[:15])).splitlines, "unseen": lambda: articles[25:26]}
    assert learned_shares(test, articles[:15]) == {"seen": 1}
    assert learned_shares(test, []) == {}


def test_a_test_that_overlaps_the_training_text_is_flagged_and_wins_nothing(kabyle, write, tmp_path):
    test = write("test/kab.txt", rewrapped(bundled_text("kab_Latn")[:3000]).lower())
    training = train(kabyle, tmp_path / "out", vocab_size=400, test=test, baselines=[load_tokenizer("bytes")])
    assert "learned from part of the test text" in findings(training, training.featured)[-1]
    own = training.comparison.rows[0]
    assert (own.trained_on, own.rank, own.verdict) == (True, None, None)
    assert "Measured on held-out text" not in (training.results[0].folder / "README.md").read_text(encoding="utf-8")


def test_a_baselines_bits_are_flattered_too_by_a_test_that_its_model_learned_from(kabyle, write, tmp_path):
    seen = write("seen/kab.txt", rewrapped(bundled_text("kab_Latn")[:3000]).lower())
    tests = {"seen": seen, "unseen": write("unseen/kab.txt", "Azul fell-awen.\nAmek tettilim?\n")}
    training = train(kabyle, tmp_path / "out", vocab_size=400, test=tests, baselines=[load_tokenizer("bytes")])
    study = study_of(training)
    table = study_table(study)
    by_heading = dict(zip(zip(table.groups, table.columns, strict=True), table.rows[-1], strict=True))
    assert [heading for heading, cell in by_heading.items() if "‡" in str(cell)] == [("seen", "Bits/char")]
    assert [panel.title for panel in trade_plot(study).panels] == ["held-out", "unseen"]
    texts = training.featured.stats["bits"]["baselines"]["bytes"]["texts"]
    assert [(text["trained_on"], text["over_best"] is None) for text in texts.values()] == [
        (False, False),
        (True, True),
        (False, False),
    ]


def test_english_that_was_learned_from_is_flagged_when_adapting(cli, write, tmp_path):
    small_base(write, "byte-level")
    corpus = write("eng.txt", bundled_text("eng_Latn"))
    command = ("extend", tmp_path / "base", corpus, "--add", 20, "--holdout", 0, "--out", tmp_path / "out")
    assert "(on text that it partly learned from)" in cli(*command)
    assert cli.run(*command, "--strict") == 1


@pytest.mark.parametrize(
    ("adapt", "options"), [(extend, {"add": 20}), (extend, {"add": [10, 20]}), (prune, {"keep": 350})]
)
def test_an_adaptation_wins_nothing_on_what_its_base_learned_from(kabyle, write, tmp_path, adapt, options):
    (base,) = train(write("eng.txt", bundled_text("eng_Latn")), tmp_path / "base", vocab_size=400).results
    rows = adapt(base.tokenizer, kabyle, tmp_path / "out", **options).comparison.rows
    assert {(row.language, row.trained_on, row.rank is None) for row in rows} == {
        ("eng_Latn", True, True),
        ("kab_Latn", False, False),
    }


def test_only_the_donor_method_is_flattered_by_what_the_donor_learned_from(kabyle, write, tmp_path):
    (donor,) = train(kabyle, tmp_path / "donor", vocab_size=400, holdout=0).results
    extension = extend(small_base(write, "byte-level"), kabyle, tmp_path / "out", add=20, donor=donor.tokenizer)
    rows = extension.comparison.of_language("kab_Latn")
    assert [row.tokenizer for row in rows if row.trained_on] == ["donor's tokens added"]


def test_a_baseline_that_learned_from_the_held_out_text_is_not_the_best(kabyle, tmp_path):
    seen_all = train(kabyle, tmp_path / "old", vocab_size=900, holdout=0).results[0].tokenizer
    unseen = replace(load_tokenizer("bytes"), name="unseen", label="Unseen")
    training = train(kabyle, tmp_path / "new", vocab_size=400, baselines=[seen_all, unseen])
    finding = findings(training, training.featured)[-1]
    assert "The best baseline, Unseen," in finding
    assert finding.endswith("Not ranked, for having learned from this text: my-default-900.")
    assert training.comparison.of_tokenizer(seen_all.name)[0].rank is None
    assert training.bits.overall[seen_all.name].over_best is None
    assert training.featured.stats["bits"]["best"] in ("my-default-400", "unseen")


@pytest.mark.slow
def test_a_failed_check_exits_with_1_and_is_not_recommended(cli, kabyle, write, tmp_path):
    command = ["train", kabyle, "--test", write("t.txt", "雨 雨"), "--baseline", "bytes", "--recipe", "kabyle"]
    assert cli.run(*command, "--vocab-size", "300,400", "--out", tmp_path / "out", "--json") == 1
    printed = json.loads(cli.out)
    assert (printed["recommended"], [result["passed"] for result in printed["results"]]) == (None, [False, False])
    assert "is not fit for use" in (tmp_path / "out/300/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [("extend", "--add", "10,20"), ("prune", "--keep", "400")])
def test_a_failed_check_of_an_adaptation_exits_with_1(cli, kabyle, write, tmp_path, monkeypatch, command):
    small_base(write, "byte-level")
    monkeypatch.setattr(checks, "check_no_worse_round_trip", lambda *_: Check("Round trip", False, "Text is lost."))
    assert cli.run(*command, tmp_path / "base", kabyle, "--out", tmp_path / "out") == 1
    assert "is not fit for use. Round trip: Text is lost." in cli.out
    assert "Pick" not in cli.out


@pytest.mark.slow
def test_a_rare_unknown_character_is_a_warning_which_only_strict_refuses(cli, write, tmp_path):
    corpus = write("eng.txt", bundled_text("eng_Latn"))
    test = write("t.txt", "a tale of the north " * 20 + "雨")
    command = ["train", corpus, "--test", test, "--baseline", "bytes", "--vocab-size", 300, "--out", tmp_path / "out"]
    cli(*command, "--strict")
    cli(*command, "--recipe", "kabyle")
    assert "These characters are lost: 雨" in cli.err
    assert cli.run(*command, "--recipe", "kabyle", "--strict") == 1


@pytest.mark.parametrize(
    "options",
    [
        {"lowercase": True, "special_tokens": ["<EOS>"]},
        {"unicode_form": "NFKC", "prefix_space": True},
        {"style": "metaspace", "byte_fallback": True, "unicode_form": "NFD", "lowercase": True, "prefix_space": True},
    ],
)
def test_what_a_recipe_changes_on_purpose_is_no_failure(kabyle, write, tmp_path, options):
    test = write("t.txt", "The ﬁrst İdea: ① Café ΟΔΟΣ <EOS> x²\n  two\u00a0spaces 雨\n")
    (result,) = train(kabyle, tmp_path / "out", vocab_size=600, test=test, **options).results
    assert [check for check in result.checks if not check.passed] == []
