import re

import pytest

from tokenloupe.comparing.measures import MEASURES

from ..latex import check_figure, check_paper, needs_latex


def bold_by_row(latex):
    rows = [line.split(" & ") for line in latex.splitlines() if line.endswith(r"\\")][1:]
    return {cells[0]: [r"\textbf" in cell for cell in cells[1:]] for cells in rows}


def test_a_tokenizer_that_loses_the_text_is_never_bold(cli):
    # mBERT has no Ethiopic letters, and so needs the fewest tokens for Amharic.
    wide = ["compare", "-t", "mbert", "-t", "gpt2", "--languages", "amh,fra", "--wide", "--format", "latex"]
    for measure in ("chars_per_token", "premium"):
        assert bold_by_row(cli(*wide, "--measure", measure)) == {"Amharic": [False, True], "French": [True, False]}


@pytest.mark.parametrize(("lines_with_a_word", "bold"), [(40, [True, False]), (1, [True, True])])
def test_ties_are_by_the_paired_test(cli, write, lines_with_a_word, bold):
    # Both need a token for each byte of “ʬ”, and the lines differ so much that their own intervals overlap.
    # gpt2 saves two tokens on each “the”. A single such line is missing from (39/40)^40 = 36% of the resamples.
    lines = [
        ("the" if line < lines_with_a_word else "") + "ʬ" * 9 * line + "q!" * 200 * (line % 2) for line in range(40)
    ]
    corpus = write("eng.txt", "\n".join(lines))
    arguments = ["compare", "-t", "gpt2", "-t", "bytes", "--corpus", corpus]
    first, second = (row["chars_per_token_interval"] for row in cli.json(*arguments)["rows"])
    assert first[0] < second[1]
    assert bold_by_row(cli(*arguments, "--wide", "--format", "latex")) == {"English": bold}


@pytest.mark.parametrize(
    ("saving", "bounds", "text"),
    [
        (1.052, (1.048, 1.054), "+5.2% [+4.8%, +5.4%]"),
        (1.052, (1.0519, 1.0521), "+5% "),
        (1.0, (0.9999, 1.0001), "+0% "),
        (2.31, (2.29, 2.33), "2.31× fewer [2.29×, 2.33× fewer]"),
        (0.25, (0.2, 0.4), "4.0× more [2.5×, 5.0× more]"),
    ],
)
def test_the_ends_of_a_savings_interval_never_read_the_same(saving, bounds, text):
    assert " ".join(MEASURES["saving"].format_with_interval(saving, bounds)) == text


@needs_latex
@pytest.mark.slow
def test_a_comparison_is_ready_for_a_paper(cli, tmp_path):
    folder = tmp_path / "paper"
    arguments = ["compare", "-t", "mbert", "--baseline", "gpt2", "--languages", "eng,amh,gaz", "--measures", "all"]
    printed = cli(*arguments, "--paper", folder, "--chart", tmp_path / "bars.pdf", "--format", "latex")
    assert not re.search(r"\{\[\}(\S+), \1\{\]\}", printed)

    preview, figure = check_paper(folder)
    assert "We measured mBERT" in preview
    assert "tokenloupe:" not in preview + figure
    assert "% Signature: corpus:UDHR#" in (folder / "table.tex").read_text("utf-8")
    assert "Amharic" in figure
    assert check_figure(tmp_path / "bars.pdf") == figure
    cited = re.findall(r"@\w+\{([a-z]+)", (folder / "references.bib").read_text("utf-8"))
    assert sorted(cited) == ["koehn", "petrov", "zouhar"]


@pytest.mark.slow
def test_what_was_written_for_a_paper_is_not_read_as_a_corpus(cli, write):
    folder = write("texts/eng.txt", "The red kite flies.\nIt is a bird.\n").parent
    arguments = ["compare", "-t", "bytes", "--corpus", folder]
    before = cli.json(*arguments, "--paper", folder / "paper")["rows"]
    assert (folder / "paper" / "figure.pdf").is_file()
    assert cli.json(*arguments)["rows"] == before
