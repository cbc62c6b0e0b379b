import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from tokenloupe.errors import CorpusError

from ..samples import CLEAN, ROWS, SPANISH, texts
from .reading_back import gold, offered, units

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


def saved(document, folder):
    document.save(folder / "story.docx")
    return folder / "story.docx"


def test_a_small_table_is_part_of_the_text(tmp_path):
    document = docx.Document()
    document.add_paragraph(SPANISH[0])
    document.add_paragraph("")
    add_table(document, [["uno", "dos"], ["tres", ""]])
    assert texts(saved(document, tmp_path)) == {"story": [SPANISH[0], "uno", "dos", "tres"]}


def test_all_of_the_text_that_word_shows(tmp_path):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    contents = '<w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj></w:sdtPr>'
    blocks = [
        f"<w:sdt>{contents}<w:sdtContent><w:p>{run('Azul 1')}</w:p></w:sdtContent></w:sdt>",
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Azul ')}</w:p>",
        f"<w:p><w:ins>{run('fell-awen')}</w:ins><w:del><w:r><w:delText>no</w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('no')}</w:moveFrom><w:sdt><w:sdtContent>{run(' a medden.')}</w:sdtContent></w:sdt></w:p>",
        f"<w:sdt><w:sdtContent><w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:fldSimple>{run('Field')}</w:fldSimple>"
        f"<w:r><w:instrText>PAGE</w:instrText><w:tab/></w:r>{run('end')}</w:p></w:sdtContent></w:sdt>",
        f"<w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        f"</mc:AlternateContent></w:r>{run('Beside it')}</w:p>",
    ]
    document = docx.Document()
    document.element.body[:0] = parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>")
    footnotes = f"<w:footnotes {NAMESPACES}><w:footnote><w:p>{run(' A footnote')}</w:p></w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", footnotes.encode(), document.part.package)
    document.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes")
    document.sections[0].header.paragraphs[0].text = "Draft"
    path = saved(document, tmp_path)
    assert units(path) == [["Azul fell-awen a medden.", "Field\tend", "Beside it", "In a box", "A footnote"]]
    assert offered(path) == {"margins": ["Draft"]}


def test_tables_of_translations_are_aligned_languages(tmp_path):
    document = docx.Document()
    document.add_paragraph("Lesson one")
    add_table(document, ROWS[:3])
    add_table(document, [ROWS[0], ROWS[3]])
    path = saved(document, tmp_path)
    assert texts(path) == CLEAN
    assert offered(path) == {"paragraphs": ["Lesson one"]}


def test_a_table_of_gold(tmp_path):
    document = docx.Document()
    add_table(document, [["walked", "walk|ed"], ["cats", "cat|s"]])
    assert gold(saved(document, tmp_path)) == (["walk|ed", "cat|s"], [])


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


def test_rtf_gives_its_letters_without_links_bullets_or_deletions(write):
    source = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}{\info{\title No}}"
        r"\f0 caf\'e9 \u603?\u-10238?\u-8960? {\f1 \'e4\'e0}\par{\listtext 1.\tab}C:\\cell {\deleted gone }"
        r'{\field{\*\fldinst{HYPERLINK "page"}}{\fldrslt{\ul a link}}} a|b\par}'
    )
    assert units(write("a.rtf", source + "\r\n\0")) == [["café ɛ𐤀 да", "C:\\cell a link a|b"]]


def test_rtf_gives_its_footnotes_and_text_boxes_but_no_table_of_contents(write):
    source = (
        r"{\rtf1{\field{\*\fldinst { TOC \\h}}{\fldrslt One\tab 1\par}}"
        r"One{\super  \chftn{\*\footnote \chftn{\tab A \} note}}} two\par{\shp{\*\shpinst{\shptxt A box\par}}}}"
    )
    assert units(write("a.rtf", source)) == [["One two", "A } note", "A box"]]


def test_a_merged_cell_in_rtf_moves_no_text_to_another_language(write):
    full = r"\trowd\cellx1000\cellx2000\cellx3000 {}\cell {}\cell {}\cell\row "
    rows = full.format("English", "French", "Spanish") + r"\trowd\cellx1990\cellx3000 Stop\cell Alto\cell\row "
    path = write("a.rtf", rf"{{\rtf1 {rows}{full.format('Yes', 'Oui', 'Si')}}}")
    assert units(path) == [["Stop", "Yes"], ["", "Oui"], ["Alto", "Si"]]


def test_an_rtf_table_gives_its_languages(write):
    rows = [("English", "French"), (r"One.\par Two.", "Un. Deux."), ("Tea is ready.", "Le the est la.")]
    table = "".join(rf"\trowd\cellx1\cellx2\pard\intbl {first}\cell {second}\cell\row " for first, second in rows)
    path = write("a.rtf", rf"{{\rtf1\ansi Pairs\par {table}\pard End\par}}")
    assert units(path) == [["One.\nTwo.", "Tea is ready."], ["Un. Deux.", "Le the est la."]]
    assert offered(path) == {"paragraphs": ["Pairs", "End"]}
