import pytest

from tokenloupe import load_corpus

from ...support import data
from .reading_back import gold, offered, units

STORY = r"""\_sh v3.0  400  Text

\id Story
\ref 001
\tx Yewwi-t     gma-s,
\mb y- ewwi -t  gma -s
\ge 3- bring -it brother -his

\tx ɣer  wexxam.
\mb ɣer  w- axxam
\ft His brother took it
to the house.

\ref 002
\tx Hausboot    da
\mb Haus  boot  da -Ø
\nt A compound
"""
SENTENCES = ["Yewwi-t gma-s, ɣer wexxam.", "Hausboot da"]


@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "utf-8"), ("a.db", "utf-16"), ("a.sfm", "utf-8-sig")])
def test_a_unit_is_a_reference_with_its_wrapped_lines_joined(write, name, encoding):
    path = write(name, STORY.replace("\n", "\r\n"), encoding)
    assert units(path) == [SENTENCES, ["His brother took it to the house.", ""]]
    assert list(offered(path)) == ["ref", "mb", "ge", "nt"]
    assert gold(path) == (["Y|ewwi|-t", "gma|-s", "ɣer", "Haus|boot", "da"], ["wexxam → w|axxam"])


def test_with_no_references_a_sentence_ends_at_its_translation(write):
    path = write("a.txt", STORY.replace("\\ref 001\n", "").replace("\\ref 002\n", ""))
    assert units(path)[0] == SENTENCES


def test_a_dictionary_gives_its_headwords(write):
    path = write("a.txt", "\\lx nyumba\n\\ps n\n\\ge house\n\n\\lx maji\n\\ge water\n")
    assert units(path) == [["nyumba", "maji"]]
    assert units(path, column="ge") == [["house", "water"]]


def test_a_real_text():
    path = data("field/pem_txt_tb.txt")
    text, translation = units(path)
    assert text[1] == "wakauyen poi chinoro tok e'pötü'pö karuari ri pök töukin pane winüküy yamu tepose"
    assert translation[1].startswith("Desde que comezaron")
    assert len(text) == len(translation) == 2
    assert {"penato|kon", "i|poi", "n|ekama"} <= set(gold(path)[0])


@pytest.mark.parametrize(
    ("name", "codes"), [("usp-dev-track2-covered", "usp spa"), ("lez-train-track2-covered", "lez eng")]
)
def test_a_glossing_task_gives_its_text_translation_and_gold(write, name, codes):
    path = write(name, "\\t evler\n\\m ev-ler\n\\p N\n\\g\n\n\\t yandı .\n\\m yan-dı .\n\\g burn-PST\n\\l Ok.\n")
    corpus = load_corpus(path)
    assert [language.code[:3] for language in corpus.languages] == codes.split()
    assert units(path) == [["evler", "yandı ."], ["", "Ok."]]
    assert len(corpus.translations) == 1
    assert gold(path)[0] == ["ev|ler", "yan|dı"]
