from ...support import data
from ..samples import texts
from .reading_back import offered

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


def test_a_real_export():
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
