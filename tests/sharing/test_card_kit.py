import re
from xml.etree import ElementTree

import pytest

from tokenloupe import compare
from tokenloupe.sharing.links import read_link

from ..support import HOSTILE, real

ALONE = ("--baseline", "bytes")  # The default baselines are slow to load.


@pytest.fixture
def section(cli, tmp_path):
    """The Markdown of a kit whose files are in `tmp_path`."""
    text = f"بيت {HOSTILE}\x00\uffff"
    options = ("--baseline", "mbert", "--languages", "kab,amh", "--text", text, "--base", "https://host.invalid/")
    cli("card", "gpt2", "--out", tmp_path, *options)
    return (tmp_path / "model-card-section.md").read_text(encoding="utf-8")


def test_the_section_has_the_figures_the_losses_the_revision_and_a_badge(section):
    row = compare([real("gpt2")], languages=["kab"]).rows[0]
    low, high = row.chars_per_token_interval
    assert f"| Kabyle | {row.chars_per_token:.2f} [{low:.2f}, {high:.2f}]" in section
    assert "†, loses 100%" in section
    assert real("gpt2").origin.revision in section

    fragment = re.search(r"\]\(https://host\.invalid/(#[^)]+)\)", section)[1]
    badge = read_link("", fragment)
    assert (badge.tokenizers, badge.languages) == (["gpt2", "mbert"], ["kab_Latn", "amh_Ethi"])


def test_the_images_are_those_of_the_section_and_text_stays_text_in_them(section, tmp_path):
    names = re.findall(r"tokenloupe-[\w-]+\.svg", section)
    assert sorted(names) == sorted(path.name for path in tmp_path.glob("*.svg"))
    images = {name: ElementTree.parse(tmp_path / name).getroot() for name in names}
    for image in images.values():
        tags = {element.tag.split("}")[1] for element in image.iter()}
        assert tags <= {"svg", "title", "metadata", "g", "rect", "line", "path", "text", "tspan"}
    assert "بيت <img src=x" in "".join(images["tokenloupe-split-dark.svg"].itertext())


def test_the_badge_keeps_the_reference_language(cli, tmp_path):
    made = cli.json("card", "bytes", "--languages", "kab", "--reference", "French", *ALONE, "--out", tmp_path)
    badge = read_link("", made["link"].partition("#")[2])
    assert (badge.languages, badge.reference) == (["kab_Latn"], "fra_Latn")
    behind = compare(list(map(real, badge.tokenizers)), languages=badge.languages, reference=badge.reference)
    section = (tmp_path / "model-card-section.md").read_text(encoding="utf-8")
    assert behind.signature in section.replace("\\", "")
    assert "The badge" not in section


def test_a_corpus_is_not_quoted_and_the_card_says_that_the_badge_differs(cli, write, tmp_path):
    corpus = write("kab_Latn.txt", "Secret words\n")
    kit = tmp_path / "kit"
    made = cli.json("card", "bytes", "--corpus", corpus, *ALONE, "--out", kit)
    badge = read_link("", made["link"].partition("#")[2])
    assert badge.languages == ["kab_Latn"]
    assert badge.text
    assert "Secret" not in badge.text
    assert "Secret" not in "".join(ElementTree.parse(kit / "tokenloupe-split-dark.svg").getroot().itertext())
    assert "its figures differ" in (kit / "model-card-section.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("typed", ["not an id!!", "no-owner", "a/b/c", "https://huggingface.co/datasets/a/b"])
def test_a_hub_id_that_is_not_one_is_refused(cli, tmp_path, typed):
    assert "An id looks like owner/name" in cli.error("card", "bytes", "--hub-id", typed, "--out", tmp_path / "kit")
    assert not (tmp_path / "kit").exists()
