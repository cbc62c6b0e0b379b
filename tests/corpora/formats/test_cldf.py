import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ...support import zipped
from ..samples import texts
from .reading_back import gold

METADATA = '{"dc:conformsTo": "http://cldf.clld.org/v1.0/terms.rdf#Generic", "tables": []}'
LANGUAGES = "ID,Name,Glottocode,ISO639P3code\n1,Kiswahili,swah1253,swh\n2,French,stan1290,fra\n"
EXAMPLES = """ID,Language_ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text,Meta_Language_ID
a,1,Watoto wanasoma.,wa-toto\twa-na-soma,2-child\t2-PRS-read,Les enfants lisent.,2
b,1,Miti imeanguka.,mi-ti\\ti-me-anguka,4-tree\\t4-PRF-fall,Des arbres sont tombés.,
"""


def test_a_data_set_gives_its_examples_and_gold_and_no_other_table(write):
    members = {"examples.csv": EXAMPLES, "languages.csv": LANGUAGES, "Generic-metadata.json": METADATA}
    members |= {"sources.bib": "@book{a, title={A grammar}}", "speakers.csv": "ID,Name\n1,Anna is a teacher."}
    path = write("a.zip", zipped({f"cldf/{name}": content for name, content in members.items()}))
    assert texts(path) == {
        "swh_Latn": ["Watoto wanasoma.", "Miti imeanguka."],
        "fra_Latn": ["Les enfants lisent.", "Des arbres sont tombés."],
    }
    assert load_corpus(path).translations == ("fra_Latn",)
    assert gold(path)[0] == ["Wa|toto", "wa|na|soma", "Mi|ti", "i|me|anguka"]


def test_word_lists_are_lined_up_by_concept(write):
    write("languages.csv", LANGUAGES)
    forms = "ID,Language_ID,Parameter_ID,Form,Segments\na,1,tree,mti,m t i\nb,1,eye,jicho,\nc,2,eye,œil,\n"
    assert texts(write("forms.csv", forms)) == {"swh_Latn": ["mti", "jicho"], "fra_Latn": ["", "œil"]}


def test_the_metadata_alone_says_what_to_give(write):
    with pytest.raises(CorpusError, match="Give its folder"):
        load_corpus(write("Generic-metadata.json", METADATA))
