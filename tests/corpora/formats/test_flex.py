import pytest

from tokenloupe.corpora.loading import Inputs
from tokenloupe.corpora.reading import Choices
from tokenloupe.linguistics.gold import gold_of_corpus

from ...support import data
from ..samples import texts
from .flex_exports import flex_export, item
from .reading_back import gold, offered, units

PHRASES = [('Ev|-ler , " yan|-dı ," de|-di .', "“The houses burned,” she said."), ("( 12 ) at|-lar geldi? !", "")]


@pytest.mark.parametrize("name", ["tale.flextext", "tale.xml", "tale.txt"])
def test_phrases_with_their_translations_and_morphemes(write, name):
    path = write(name, flex_export(PHRASES, extra=item("note", "en", "Check")))
    assert texts(path) == {
        "tur_Latn": ['Evler, "yandı," dedi.', "(12) atlar geldi!"],
        "eng_Latn": ["“The houses burned,” she said.", ""],
    }
    assert offered(path) == {"notes": ["Check", "Check"], "morphemes": ["Ev -ler yan -dı de -di", "at -lar"]}
    assert gold(path) == (["Ev|ler", "yan|dı", "de|di", "at|lar"], ["geldi"])


def test_a_phrases_own_text_comes_before_its_words(write):
    path = write("tale.flextext", flex_export(PHRASES[:1], extra=item("txt", "tr", "Evler — yandı")))
    assert texts(path)["tur_Latn"] == ["Evler — yandı"]


def test_a_real_export():
    path = data("field/apalai.flextext")
    read = texts(path)
    assert {code: len(phrases) for code, phrases in read.items()} == {"apy_Latn": 61, "eng_Latn": 61}
    assert read["apy_Latn"][0].startswith("Sero kaikuxi a ahno ekahmatopõpyry")
    assert "kaikuxi" in gold(path)[0]


def test_the_generic_export_calls_a_phrase_a_word(write):
    usual = write("a.flextext", flex_export(PHRASES))
    generic = write("b.xml", flex_export(PHRASES).replace("<phrase>", "<word>").replace("</phrase>", "</word>"))
    assert (texts(generic), gold(generic)) == (texts(usual), gold(usual))
    assert texts(generic)["tur_Latn"][1] == "(12) atlar geldi!"


@pytest.mark.parametrize("status", ["guess", "guessByHumanApproved", "guessByStatisticalAnalysis"])
def test_a_guess_is_gold_only_when_chosen(write, cli, status):
    export = flex_export([("e|-vler at|-lar", "")]).replace("<morphemes>", f'<morphemes analysisStatus="{status}">', 1)
    path = write("a.flextext", export)
    assert gold(path) == (["at|lar"], [])
    assert offered(path)["guessed morphemes"] == ["e -vler"]
    assert [word.word for word in gold_of_corpus(Inputs([path])).words] == ["atlar"]

    ticked = Inputs([path], choices=Choices(ticks={"1.2": True}))
    assert [word.word for word in gold_of_corpus(ticked).words] == ["evler", "atlar"]
    assert [list(text.units()) for text in ticked.read_for_making()[0]] == [["evler atlar"]]
    both = ["--column", "morphemes", "--column", "guessed morphemes"]
    assert cli.json("morphemes", "-t", "bytes", path, *both)["rows"][0]["words_scored"] == 2


def test_an_items_runs_are_joined_without_their_indentation(write):
    runs = '<item type="txt" lang="tr">\n  <run lang="tr">Ev</run>\n  <run lang="tr" style="b">ler yandı</run>\n</item>'
    assert texts(write("a.flextext", flex_export(PHRASES[:1], extra=runs)))["tur_Latn"] == ["Evler yandı"]


@pytest.mark.parametrize(
    "written", ["Er rief „ Halt “ und ging .", "Er rief “ Halt ” und ging .", 'Er rief " Halt " und ging .']
)
def test_a_closing_quotation_mark_stays_with_its_quotation(write, written):
    items = [(("txt" if part.isalpha() else "punct"), part) for part in written.split()]
    words = "".join(f'<word><item type="{kind}" lang="de">{part}</item></word>' for kind, part in items)
    phrases = f"<phrases><phrase><words>{words}</words></phrase></phrases>"
    text = f"<interlinear-text><paragraphs><paragraph>{phrases}</paragraph></paragraphs></interlinear-text>"
    opening, closing = written.split()[2:5:2]
    assert units(write("a.flextext", f"<document>{text}</document>")) == [[f"Er rief {opening}Halt{closing} und ging."]]


DICTIONARY = """<?xml version="1.0"?><lift version="0.13">
<header><fields><field tag="x"><form lang="en"><text>Not an entry</text></form></field></fields></header>
<entry><lexical-unit><form lang="sw"><text>nyu<span lang="sw">mba</span></text></form>
<form lang="sw-fonipa"><text>ɲumba</text></form></lexical-unit>
<sense><gloss lang="en"><text>house</text></gloss><example><form lang="sw"><text>Nyumba yangu.</text></form></example>
</sense><sense><gloss lang="en"><text>home</text></gloss></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="sw"><text>futa</text></form></lexical-unit></entry>
<entry><lexical-unit><form lang="sw"><text>maji</text></form></lexical-unit></entry></lift>"""


def test_headwords_count_and_the_rest_is_offered(write):
    path = write("words.xml", DICTIONARY)
    assert texts(path) == {"swa_Latn": ["nyumba", "maji"]}
    assert offered(path) == {
        "headwords sw-fonipa": ["ɲumba"],
        "glosses en": ["house home"],
        "examples sw": ["Nyumba yangu."],
    }


def test_a_real_lift_export():
    assert len(texts(data("field/apalai.lift"))["apy_Latn"]) == 136


def test_only_senses_give_glosses_and_a_literal_translation_stands_apart(write):
    def form(tag, language, text):
        return f'<{tag} lang="{language}"><text>{text}</text></{tag}>'

    entry = f"""<lexical-unit>{form("form", "sw", "kitabu")}</lexical-unit>
    <etymology type="borrowed" source="Arabic">{form("gloss", "en", "writing")}</etymology>
    <sense>{form("gloss", "en", "book")}<subsense>{form("gloss", "en", "volume")}</subsense><example>
    <translation type="Free translation">{form("form", "en", "my book")}</translation>
    <translation type="Literal translation">{form("form", "en", "book mine")}</translation></example></sense>"""
    assert offered(write("a.lift", f'<lift version="0.13"><entry>{entry}</entry></lift>')) == {
        "glosses en": ["book volume"],
        "translations of examples en": ["my book"],
        "literal translations of examples en": ["book mine"],
    }
