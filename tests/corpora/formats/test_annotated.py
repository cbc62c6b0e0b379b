import pytest

from tokenloupe.errors import CorpusError

from ...support import data
from ..samples import texts
from .reading_back import gold, offered, units


def word_line(number, form, misc="_"):
    return "\t".join([str(number), form, *["_"] * 7, misc])


TREEBANK = [
    "# sent_id = 1",
    "# text = Casas = 2",
    "# text_en = Houses",
    word_line(1, "Casas", "MSeg=casa-s"),
    "",
    word_line("1-2", "Dámelo"),
    word_line(1, "Dá"),
    word_line(2, "melo", "MSeg=me=lo"),
    word_line("2.1", "understood"),
    word_line("3-4", "al"),
    word_line(3, "a"),
    word_line(4, "el"),
    word_line(5, "fin", "SpaceAfter=No"),
    word_line(6, "."),
]


@pytest.mark.parametrize("name", ["spa_Latn.conllu", "spa_Latn.txt"])
def test_a_treebank(write, name):
    path = write(name, "\n".join(TREEBANK))
    assert texts(path) == {"spa_Latn": ["Casas = 2", "Dámelo al fin."], "eng_Latn": ["Houses", ""]}
    assert gold(path) == (["Casa|s", "Dá|me|lo"], ["al → a|el"])


def test_a_treebank_whose_tabs_became_spaces_is_refused(write):
    with pytest.raises(CorpusError, match=r"Line 4 of a\.conllu"):
        units(write("a.conllu", "\n".join(TREEBANK).replace("\t", " ")))


def test_a_real_treebank():
    (sentences,) = units(data("field/wo_wtb-ud-dev.conllu"))
    assert (len(sentences), sum(map(len, sentences))) == (449, 42_564)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dev.txt", "Ana B-PER\nalikuja O\n. O\n\nMaji O\nni O\n"),
        ("dev.conll", "-DOCSTART- -X- O\n\nAna NNP B-PER\nalikuja VBD O\n. . O\n\n\nMaji NN O\nni VBZ O\n\n"),
        ("dev.tsv", "1\tAna\tPROPN\n2\talikuja\tVERB\n3\t.\tPUNCT\n\n1\tMaji\tNOUN\n2\tni\tAUX"),
        ("dev.txt", "Ana\tNN\nalikuja\tVB\n.\t.\n\nMaji\tNN\nni\tVB"),
        ("dev.txt", "Ana/NNP alikuja/VBD ./.\nMaji/NN ni/VBZ\n"),
    ],
)
def test_words_and_tags(write, name, content):
    assert units(write(name, content)) == [["Ana alikuja .", "Maji ni"]]


def test_unimorph(write):
    plain = write("eng", "walk\twalked\tV;PST\n\ngo\twent\tV;PST\n")
    assert units(plain) == [["walked", "went"]]
    assert offered(plain) == {"lemmas": ["walk", "go"]}
    with pytest.raises(CorpusError, match="No entry has a boundary"):
        gold(plain)
    segmented = write("eng.segmentations", "walk\twalked\tV|PST\twalk|ed\ngo\twent\tV;PST\t-\npay\tpayment\tV:N\t-ment")
    assert gold(segmented) == (["walk|ed", "pay|ment"], ["went"])


@pytest.mark.parametrize(
    "content",
    [
        ",full_word,pt1,rest\n0,mokaon,mo,kaon\n1,pag-uli,pag-,uli\n",
        "Full Word,pt1,rest\nmokaon,mo,kaon\npag-uli,pag-,uli\n",
        "wordform;lemma;stem;preceding_part;following_part\nmokaon;kaon;kaon;mo;\npag-uli;uli;uli;pag-;\n",
    ],
)
def test_morph_score(write, content):
    path = write("words.csv", content)
    assert units(path) == [["mokaon", "pag-uli"]]
    assert gold(path) == (["mo|kaon", "pag-|uli"], [])


@pytest.mark.parametrize(
    "content",
    [
        'Verbs\nLemma;Form;Features\ngo;go;V\nwalk;walked;"V;PST"\ngo;went;"V;PST"\nbe;is;"V;PRS"\nbe;am;"V;PRS"\n',
        "go,go,V\nwalk,walked,V;PST\ngo,went,V;PST\nbe,is,V;PRS\nbe,am,V;PRS\n",
    ],
)
def test_unimorph_saved_again_by_a_spreadsheet(write, content):
    assert units(write("verbs.csv", content)) == [["go", "walked", "went", "is", "am"]]


def test_a_list_of_gold_with_features_is_not_unimorph(write):
    assert gold(write("g.csv", "walked,walk|ed,V;PST\ncats,cat|s,N;PL\n")) == (["walk|ed", "cat|s"], [])
