import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from .reading_back import units

PICTURE = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, letters=""):
    """`/A` is Helvetica. In `/B` a glyph is an em wide, and glyph n is `letters[n - 1]` if there is one."""

    def stream(content):
        return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"

    pairs = " ".join(f"<{number:04x}> <{ord(letter):04x}>" for number, letter in enumerate(letters, 1))
    table = f"1 begincodespacerange <0000> <ffff> endcodespacerange {len(letters)} beginbfchar {pairs} endbfchar"
    fonts = (
        "/A <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> /B <</Type/Font/Subtype/Type0/Encoding/Identity-H"
        f"{'/ToUnicode 3 0 R' if letters else ''}/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/B>>]>>"
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", stream(table)]
    for page in pages:
        head = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>>>"
        objects += [f"<<{head}/Contents {len(objects) + 2} 0 R>>", stream(page)]
    body = "%PDF-1.7\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{index}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def printed(*lines):
    return f"BT /A 10 Tf 14 TL 50 700 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET"


def drawn(operators):
    return f"BT /B 10 Tf 50 700 Td {operators} ET"


def test_lines_become_paragraphs_without_heads_numbers_and_the_printers_hyphens(write):
    pages = [
        ["A title", "The well-known kite flies over the moun-", "tain and is seen by all of the many well-"],
        ["known people who live there.", "It rests on the mountain."],
        ["The end."],
    ]
    content = pdf(*(printed("Bird Stories", *lines, number) for number, lines in enumerate(pages, 1)))
    kite = (
        "The well-known kite flies over the mountain and is seen by all of the many well-known people who live there."
    )
    assert units(write("a.pdf", content)) == [["A title", kite, "It rests on the mountain.", "The end."]]


@pytest.mark.parametrize(
    ("letters", "operators", "text"),
    [
        ("ɛɣḥ", "[<0001> -50 <0002> -300 <0003>] TJ", "ɛɣ ḥ"),
        ("िकत", "/Span<</ActualText <FEFF0915093F>>> BDC <00010002> Tj EMC <0003> Tj", "कित"),
        ("12 םולש", "<0001000200030004000500060007> Tj", "שלום 12"),
        ("ﻢﻠﻗ", "<000100020003> Tj", "قلم"),
        ("abɣ", "[<0001> -1000 <0002> 2000 <0003>] TJ", "aɣb"),
        ("በ9 ላ", "[<0001> -250 <0002000300040002>] TJ", "በ9 ላ9"),
        ("7-2 בא", "<000100020003000400050006> Tj", "אב 7-2"),
        ("ب\u200cاد", "[<00010002> 1001 <00030004>] TJ", "دا\u200cب"),
        ("باد", "<0001> Tj 10 9 Td <0002> Tj 10 -9 Td <0003> Tj", "داب"),
        ("אבגדab ", "<000100020003000400010002> Tj 0 -20 Td <0001000700050006> Tj", "באדגבא\nab א"),
        ("´et", "[<0001> 1000 <00020003>] TJ", "ét"),
        ("•ab", "<000100020003> Tj", "ab"),
    ],
    ids=["gaps", "syllable", "right to left", "joined shapes", "second font", "gap between scripts", "range",
         "joiner", "sloping word", "line that opens in Latin", "accent", "bullet"],
)  # fmt: skip
def test_glyphs_give_the_text_as_it_is_typed(write, letters, operators, text):
    assert units(write("a.pdf", pdf(drawn(operators), letters=letters))) == [text.split("\n")]


def test_hyphens_stay_beside_numbers_and_where_the_printer_adds_none(write):
    lines = ["Yenna-d yewwi-t yefka-yas yusa-d yecca-t, ad d-", "ughal deg useggas ameqqran n 1995-", "96."]
    assert units(write("a.pdf", pdf(printed(*lines)))) == [["".join(lines)]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf(PICTURE), "is a scan"),
        (pdf(*[PICTURE + " " + printed("Scanned by a phone")] * 3), "is a scan"),
        (pdf(""), "no text layer"),
        (pdf(drawn("<004100420043> Tj")), "do not map to Unicode"),
        (pdf(drawn("<000100420043> Tj"), letters="a"), "do not map to Unicode"),
        (pdf(drawn("<00010002> Tj"), letters="\ue000\ue001"), "do not map to Unicode"),
        (pdf(printed("Azul"))[:-40], "cut off"),
        (pdf(drawn("<000100020003> Tj"), letters="िकत"), "order in which they are drawn"),
    ],
    ids=["scan", "stamped scan", "blank", "no table", "partial table", "private use", "cut off", "vowel first"],
)
def test_a_pdf_with_no_readable_text_is_refused_by_its_cause(write, content, cause):
    with pytest.raises(CorpusError, match=cause):
        load_corpus(write("a.pdf", content))


def test_scanned_pages_among_others_are_counted(write):
    corpus = load_corpus(write("a.pdf", pdf(printed("Azul."), PICTURE)))
    assert "Left out of a.pdf, as pictures with no text layer: 1 page." in corpus.notes
