import pytest

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ...support import zipped
from ..samples import CLEAN, ROWS, texts
from .reading_back import gold, offered, units

SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
)


def package(kind, body):
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped({"content.xml": f"<office:document-content {SPACES}>{content}</office:document-content>"})


def row(cells, rows=1, columns=1):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>{{}}</text:p></table:table-cell>'
    padding = '<table:table-cell table:number-columns-repeated="16000"/>'
    inside = "".join(map(cell.format, cells))
    return f'<table:table-row table:number-rows-repeated="{rows}">{inside}{padding}</table:table-row>'


def table(*rows):
    return f'<table:table table:name="Sheet1">{"".join(rows)}{row([], rows=1_048_000)}</table:table>'


def test_a_text_gives_what_a_reader_sees(write):
    body = """<text:tracked-changes><text:deletion><text:p>Gone</text:p></text:deletion></text:tracked-changes>
        <text:h>Title</text:h><text:list><text:list-item><text:p>An <text:span>it</text:span>em</text:p>
        </text:list-item></text:list><text:p>One<text:s text:c="2"/>two<text:note><text:note-citation>1
        </text:note-citation><text:note-body><text:p>A note</text:p></text:note-body></text:note><office:annotation>
        <text:p>Check this</text:p></office:annotation><text:tab/>three</text:p>"""
    path = write("a.odt", package("text", body))
    assert units(path) == [["Title", "An item", "One  two\tthree", "A note"]]
    assert offered(path) == {"margins": ["Check this"]}


def test_hyphens_that_steer_the_layout_are_read_as_in_word(write):
    assert units(write("a.odt", package("text", "<text:p>yew\xadwi\u2011t</text:p>"))) == [["yewwi-t"]]


def test_dates_and_errors_are_no_text(write):
    dated = '<table:table-cell office:date-value="2024-03-01"><text:p>Friday'
    sheet = table(row(["English", "French"]), row(["Friday 1 March", "Err:502"]), row(["Tea", "#DIV/0!"]), row("ab"))
    sheet = sheet.replace('<table:table-cell table:number-columns-repeated="1"><text:p>Friday', dated)
    assert units(write("a.ods", package("spreadsheet", sheet))) == [["2024-03-01", "Tea", "a"], ["", "", "b"]]


@pytest.mark.parametrize(("name", "kind"), [("a.odt", "text"), ("a.ods", "spreadsheet")])
def test_a_table_gives_its_languages_and_gold(write, name, kind):
    assert texts(write(name, package(kind, table(*map(row, ROWS))))) == CLEAN
    assert gold(write(name, package(kind, table(row(["evler", "ev|ler"])))))[0] == ["ev|ler"]


def test_repeated_cells_count_until_they_are_too_many(write):
    sheet = table(row(["English", "French"]), row(["Taxi"], rows=2, columns=2))
    assert units(write("a.ods", package("spreadsheet", sheet))) == [["Taxi", "Taxi"]] * 2
    with pytest.raises(CorpusError, match="millions of times"):
        load_corpus(write("b.ods", package("spreadsheet", table(row(["Taxi"], rows=10**6, columns=10**4)))))


def test_a_password_and_damage_are_named(write):
    locked = zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>", "content.xml": b"\1\2"})
    for content, cause in [(locked, "password"), (zipped({"a": "b"}), "not an OpenDocument"), (locked[:60], "cut off")]:
        with pytest.raises(CorpusError, match=cause):
            load_corpus(write("a.odt", content))
