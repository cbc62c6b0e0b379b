import pytest

from ..support import flores, lines, real
from .irregular_text import IRREGULAR


def findings(cli, *arguments):
    text = cli.json("spelling", *arguments)["texts"][0]
    return {finding["key"]: finding for finding in text["findings"]}


def test_the_greek_epsilon_in_flores_kabyle(cli):
    epsilon = findings(cli, flores("kab_Latn"), "-t", "gpt2")["lookalike:U+03B5"]
    assert (epsilon["count"], epsilon["replacement"], epsilon["replacement_count"]) == (258, "ɛ", 467)
    text = " " + " ".join(lines(flores("kab_Latn")))
    as_written = real("gpt2").encode(text)
    as_fixed = real("gpt2").encode(text.replace("ε", "ɛ"))
    assert epsilon["costs"]["gpt2"]["tokens"] == len(as_written) - len(as_fixed)


def test_the_curly_apostrophe_causes_most_of_mberts_unknown_tokens_in_oromo(cli):
    apostrophe = findings(cli, flores("gaz_Latn"), "-t", "mbert")["apostrophe:U+2019"]
    ids = real("mbert").encode(flores("gaz_Latn").read_text(encoding="utf-8"))
    unknown_tokens = ids.count(100)
    assert unknown_tokens / 2 < apostrophe["costs"]["mbert"]["lost_characters"] <= unknown_tokens


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fas", "می\u200cروم کتاب\u200cها"),
        ("sin", "ශ්\u200dරී ලංකා"),
        ("mal", "അവന്\u200d വന്നു"),
        ("khm", "ខ្ញុំ\u200bទៅ"),
        ("eng", "a scientist 👩🏽‍🔬 ❤️ 1️⃣ and ‘quoted’ words, isn't it"),
    ],
)
def test_what_a_script_needs_is_no_error(cli, write, language, text):
    assert findings(cli, write(f"{language}.txt", text)) == {}


def test_each_kind_of_irregularity_is_found_with_its_count(cli, write):
    found = findings(cli, write("kab.txt", IRREGULAR))
    fixable = {}
    for key, finding in found.items():
        if finding["replacement"] is not None:
            fixable[key] = (finding["count"], finding["replacement"])
    assert fixable == {
        "lookalike:U+03B5": (1, "ɛ"),
        "lookalike:U+03B3": (1, "ɣ"),
        "apostrophe:U+2019": (1, "'"),
        "normal-form": (1, ""),
        "invisible:U+200B": (1, ""),
        "invisible:U+200D": (1, ""),
    }
    assert (found["outside:U+00E9"]["count"], found["outside:U+00E9"]["examples"]) == (2, ["été"])


def test_the_finding_counts_the_places_and_the_table_their_cost(cli, write):
    output = cli("spelling", write("kab.txt", "a\u200bzul a\u200bzul"), "-t", "bytes")
    assert output.startswith("2 places could be fixed. The cause: invisible character: (zero width space, U+200B).")
    assert "6 extra tokens" in output  # It takes three bytes.


@pytest.mark.slow
def test_training_warns_of_irregularities(cli, write, tmp_path):
    cli("train", write("kab.txt", IRREGULAR), "--vocab-size", 300, "--out", tmp_path)
    assert "look-alike from another script" in cli.err
