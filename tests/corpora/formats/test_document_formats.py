import pytest

from tokenloupe.errors import CorpusError

from ..samples import texts
from .reading_back import offered, units

PLAIN = ["Azul fell-awen, a medden.", "Tala & aɣrum", "1962"]
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>Azul fell-awen,</i>
a <font color="red">medden</font>.

2
00:00:03,000 --> 00:00:04,000
Tala & aɣrum

3
00:00:05,000 --> 00:00:06,000
1962
"""
VTT = """WEBVTT - A tale

NOTE Not shown

first
00:01.000 --> 00:02.000 align:start
<v Ana>Azul <00:01.500><c>fell-awen</c>,
a medden.

00:00:03.000 --> 00:00:04.000
Tala &amp; aɣrum

00:05.000 --> 00:06.000
1962
"""
USFM = r"""\id MRK Kabyle
\h Marqus
\mt1 Lexbaṛ
\c 1
\s1 Tazwara
\r (Mat 3:1)
\p
\v 1 \w Azul|lemma="azul"\w* fell-awen,\f + \fr 1:1 \ft Neɣ: sslam\f*
\q1 a \wj medden\wj*.
\v 2-3 Tala & aɣrum \x - \xo 1:2 \xt Gen 1:1\x*
\c 2
\p \v 1 1962
"""
HTML = """<!DOCTYPE html><html lang="en"><head><title>Tab</title><style>p {}</style></head>
<body><script>if (a < b) {}</script><!-- no --><h1>Azul <b>fell</b>-awen,
   a medden.</h1><p hidden>No <i>no</i></p><ul><li>Tala &amp; a&#x263;rum<br>1962</ul></body></html>"""


@pytest.mark.parametrize(("suffix", "content"), [("srt", SRT), ("vtt", VTT), ("usfm", USFM), ("html", HTML)])
def test_a_document_gives_its_words_alone(write, suffix, content):
    for name in (f"kab.{suffix}", "kab.txt"):
        path = write(name, content.replace("\n", "\r\n"), "utf-8-sig")
        assert texts(path, write("eng.txt", "a\nb\nc"))["kab_Latn"] == PLAIN


def test_scriptures_headings_and_footnotes_are_offered(write):
    assert offered(write("41MRK.SFM", USFM)) == {"headings": ["Lexbaṛ", "Tazwara"], "footnotes": ["Neɣ: sslam"]}


def test_no_break_spaces_after_markers_and_a_title_above_subtitles(write):
    assert units(write("a.usfm", USFM.replace("\\v 2-3 ", "\\v\xa02-3\xa0"))) == [PLAIN]
    assert units(write("a.txt", "\\tx\xa0Azul\n\\ft\xa0Hello\n")) == [["Azul"], ["Hello"]]
    assert units(write("b.txt", f"A film\n\n{SRT}")) == [PLAIN]


def test_tags_that_are_never_closed_lose_no_text(write):
    assert units(write("a.html", "<html>" + "<div><font>word" * 3000)) == [["word"] * 3000]


@pytest.mark.parametrize("suffix", ["srt", "vtt", "eaf", "tmx", "lift", "flextext", "sfm", "parquet"])
def test_a_file_that_is_not_what_its_name_says_is_refused(write, suffix):
    with pytest.raises(CorpusError, match=rf"a\.{suffix}"):
        units(write(f"a.{suffix}", b"\0\1Azul" if suffix == "parquet" else "<Azul fell-awen.\n"))
