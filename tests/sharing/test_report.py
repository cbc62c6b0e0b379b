import base64
import io
import json
import re
import shutil
import zipfile
from html import unescape

import pytest

import tokenloupe
from tokenloupe.sharing.report import demo_html

from ..support import HOSTILE, ROOT, bundled_sample

STORED_FOLDER = ROOT / "tests/release/stored/exported"


@pytest.fixture
def report(cli, tmp_path):
    """Run the command with the byte tokenizer, and give the page that it wrote."""

    def run(*arguments):
        path = tmp_path / "reports" / "report.html"
        cli("report", "-t", "bytes", *arguments, "--out", path)
        return path.read_text(encoding="utf-8")

    return run


@pytest.fixture
def corpus(write):
    write("corpus/eng.txt", "ab\ncd\n")
    return write("corpus/kab_Latn.txt", "aɣ b\nẓẓ\n").parent


def text_shown(page):
    segments = re.search(r'<div class="tl-text"[^>]*>(.*?)</div>', page, re.DOTALL)[1]
    return unescape(re.sub(r"<[^>]*>", "", segments))


def in_box(page):
    return unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", page, re.DOTALL)[1])


def saved_files(page):
    """What the report's one “Save” button gives."""
    (packed,) = re.findall(r'"zip": "(.*?)"', page)
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_report_holds_the_text_the_finding_and_the_signature(report, corpus, cli):
    page = report("azul", "--corpus", corpus, "--measure", "premium", "--json")
    assert text_shown(page) == "azul"
    # Kabyle takes 11 bytes here, and English 4.
    assert "needs 2.8× as many tokens for Kabyle as for English" in page
    assert json.loads(cli.out)["signature"] in unescape(page)


def test_the_reference_and_the_languages_can_be_chosen(report):
    page = report("--languages", "kab", "--reference", "French", "--measure", "premium")
    assert "for Kabyle as for French" in page


def test_a_measure_that_is_slow_to_count_is_counted(report, write):
    page = report("--corpus", write("eng.txt", "a bc de fg\n"), "--measure", "round_trip_rate")
    assert 'data-value="1.0"' in page


def test_a_line_of_the_corpus_is_shown_only_if_asked_for(report, corpus, cli):
    page = report("--corpus", corpus, "--languages", "kab,eng")
    assert in_box(page) == tokenloupe.load_corpus().units("kab_Latn")[0][:300]
    assert "aɣ b" not in page
    assert "but none of its lines" in " ".join(cli.out.split())
    assert text_shown(report("--corpus", corpus, "--languages", "kab,eng", "--quote-corpus")) == "aɣ b"


def test_a_long_file_is_shown_a_page_at_a_time_and_counted_whole(report, corpus, write):
    page = report("--file", write("long.txt", "abcd " * 2_500, "utf-16"), "--corpus", corpus)
    assert in_box(page) == "abcd " * 2_500
    assert text_shown(page) == "abcd " * 200
    assert "<dd>12,500</dd>" in page

    page = report("--file", write("longer.txt", "abcd " * 40_002), "--corpus", corpus)
    assert len(in_box(page)) == 200_000
    assert '<td data-heading="Tokens"><bdi>200,010</bdi>' in page


@pytest.mark.slow
def test_a_made_tokenizer_brings_its_scores_and_files_but_no_row_of_its_corpus(report, write, tmp_path):
    lines = [line.replace("\t", " ").replace('"', "") for line in bundled_sample()[:60]]
    rows = "".join(f"{number}\t{line}\n" for number, line in enumerate(lines))
    corpus = write("notes.tsv", f"Told in confidence by Yemma\n\nid\ttext\n{rows}")
    stems = [
        first + second for first in ("ta", "ki", "mu", "so", "le", "ra") for second in ("n", "l", "r", "m", "s", "t")
    ]
    gold = write("gold.tsv", "".join(f"{stem}ler\t{stem} ler\n" for stem in stems))
    training = tokenloupe.train(corpus, tmp_path / "made", vocab_size=400, recipe="morphemes", gold=gold)
    (made,) = training.results
    assert "Told in confidence" in " ".join(training.notes)

    (morphemes,) = [evidence for evidence in made.evidence if evidence.key == "morphemes"]
    (row,) = made.comparison.of_tokenizer(made.tokenizer.name)
    for given in (made.folder, made.folder / "tokenizer.json", made.folder / "tokenizer.zip"):
        page = report("-t", given, "--corpus", corpus)
        assert morphemes.finding in unescape(page)
        assert f"<bdi>{row.chars_per_token:.2f} [" in page
        saved = saved_files(page)
        for name in ("tokenizer.json", "tokenizer_config.json", "recipe.yaml"):
            assert saved[name] == (made.folder / name).read_text(encoding="utf-8")
        everything = unescape(page) + "".join(saved.values())
        own_lines = [line for line in lines if line[:40] not in in_box(page)]
        assert [text for text in ("in confidence", "tanler", str(tmp_path), *own_lines) if text in everything] == []


def test_a_stored_folder_gives_its_scores_unless_it_has_changed_or_failed(report, corpus, tmp_path):
    folder = shutil.copytree(STORED_FOLDER, tmp_path / "mine")
    stats = json.loads((folder / "stats.json").read_bytes())
    figure = f"<bdi>{stats['held_out']['rows'][0]['chars_per_token']:.2f}"
    demo = demo_html(folder, "user/mine")
    assert figure in demo
    assert "German" in demo.partition("What each language costs")[2]
    assert "tokenloupe_training_sketch" not in "".join(saved_files(demo).values())

    stats["checks"][0] |= {"passed": False, "detail": "The first is “a secret”."}
    (folder / "stats.json").write_text(json.dumps(stats), encoding="utf-8")
    page = report("-t", folder, "--corpus", corpus)
    assert "is not fit for use" in page
    assert "a secret" not in page
    assert '"zip": ' not in page

    with (folder / "tokenizer.json").open("a", encoding="utf-8") as file:
        file.write(" ")
    assert "It has been changed since then" in report("-t", folder, "--corpus", corpus)

    (folder / "stats.json").write_text("[]", encoding="utf-8")
    page = report("-t", folder, "--corpus", corpus)
    assert "when it was made" not in page
    assert "tokenizer.json" in saved_files(page)


def test_the_report_loads_nothing_and_text_stays_text(report, corpus):
    page = report(HOSTILE, "--corpus", corpus)
    assert text_shown(page) == HOSTILE
    assert in_box(page) == HOSTILE
    assert re.findall(r'<[^<>]* (?:src|href)="?([^" >]*)', page) == ["data:,"]


def test_a_corpus_is_not_overwritten_by_mistake(cli, corpus):
    assert "must end in .html" in cli.error("report", "-t", "bytes", "--corpus", corpus, "--out", corpus / "eng.txt")
    assert (corpus / "eng.txt").read_text(encoding="utf-8") == "ab\ncd\n"


@pytest.mark.slow
def test_fair_extended_and_pruned_tokenizers_bring_their_scores(report, corpus, write, tmp_path):
    bundled = tokenloupe.load_corpus()
    files = [write(f"{code}.txt", "\n".join(bundled.units(code))) for code in ("kab_Latn", "eng_Latn")]
    (fair,) = tokenloupe.train(files, tmp_path / "fair", vocab_size=400, recipe="fair", aligned=True).results
    extended = tokenloupe.extend(fair.tokenizer, files[:1], tmp_path / "extended", add=20)
    pruned = tokenloupe.prune(fair.tokenizer, files[:1], tmp_path / "pruned", keep=330)

    page = unescape(report("-t", fair.folder, "--corpus", corpus))
    assert f"needs {fair.fairness.dearest_over_cheapest:.2f}× the tokens" in page
    for made, file in ((extended, "new_tokens.json"), (pruned, "id_map.json")):
        page = report("-t", made.folder, "--corpus", corpus)
        assert made.comparison.signature in unescape(page)
        assert "whose licence applies" in saved_files(page)["README.md"]
        assert file in saved_files(page)
