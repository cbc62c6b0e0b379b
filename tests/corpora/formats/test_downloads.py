import json

import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ...support import zipped
from ..samples import texts
from .reading_back import units

LEIPZIG = {
    "kab_news_2020_10K-sentences.txt": '1\t"Azul, a Yidir.\n2\t3 n wussan.\n',
    "kab_news_2020_10K-words.txt": "1\tazul\t40\n2\twussan\t7\n",
    "kab_news_2020_10K-sources.txt": "1\tsource\t2020-01-01\n",
    "kab_news_2020_10K-import.sql": "CREATE TABLE words;\n",
}


def test_leipzig_gives_only_its_sentences_packed_or_one_by_one(write):
    sentences = ['"Azul, a Yidir.', "3 n wussan."]
    paths = [write(name, content) for name, content in LEIPZIG.items()]
    assert texts(write("a.zip", zipped(LEIPZIG))) == {"kab_Latn": sentences}
    assert texts(*paths) == {"kab_Latn": sentences}
    assert units(paths[1]) == [["azul", "wussan"]]


ADDRESS = "https://kab.wikipedia.org/wiki?curid=7"
BODY = 'Ass &amp; &lt;a href="I%E1%B8%8D"&gt;iḍ&lt;/a&gt;.\n__NOTOC__\n3 &lt; 4 R&notes'


@pytest.mark.parametrize(
    "article",
    [
        f'<doc id="7" url="{ADDRESS}" title="Akud">\nAkud\n\n{BODY}\n\n</doc>\n',
        json.dumps({"id": "7", "revid": "9", "url": ADDRESS, "title": "Akud", "text": BODY}) + "\n",
    ],
    ids=["tags", "json"],
)
def test_wiki_articles_lose_their_markup(write, article):
    assert texts(write("AA/wiki_00", article * 2)) == {"kab_Latn": ["Akud", "Ass & iḍ.", "3 < 4 R&notes"] * 2}


def test_hunspell_words_lose_their_count_flags_and_fields(write):
    dictionary = "5\n\tA licence\n# A remark\nmtoto/AB\nkm\\/h/C\nsoma po:verb\nDar es Salaam/1,2\tst:x\n7\n"
    assert units(write("sw_TZ.dic", dictionary)) == [["mtoto", "km/h", "soma", "Dar es Salaam", "7"]]


def test_the_affix_file_gives_the_encoding_and_is_not_text(write):
    members = {"d/cs.aff": b"SET ISO8859-2\nSFX A Y 1\n", "d/cs.dic": "2\nšťáva/A\nžal\n".encode("iso8859-2")}
    assert units(write("a.zip", zipped(members))) == [["šťáva", "žal"]]
    with pytest.raises(CorpusError, match=r"Give the \.dic file"):
        load_corpus(write("cs.aff", members["d/cs.aff"]))


def test_leipzig_sentences_that_a_spreadsheet_saved_lose_their_numbers_too(write):
    path = write("kab_news_2020_10K-sentences.txt", '1,"Azul, a Yidir."\n2,Ih.\n')
    assert units(path) == [["Azul, a Yidir.", "Ih."]]
