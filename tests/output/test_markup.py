"""A user's text stays text, in HTML and in SVG."""

from xml.etree import ElementTree

import pytest

from tokenloupe.output import html as markup
from tokenloupe.output.blocks import Table
from tokenloupe.output.charts import THEMES, svg_document, svg_text
from tokenloupe.output.html import document

from ..support import HOSTILE

VIEWS = {
    "name": lambda text: markup.name_html(text, "#000"),
    "finding": lambda text: markup.finding_html(text, text),
    "problem": markup.problem_html,
    "warning": markup.warning_html,
    "progress": lambda text: markup.progress_html(text, 0.5),
    "folded": lambda text: markup.folded(text, ""),
    "facts": lambda text: markup.facts_list({text: text}, f"https://{text}"),
    "table": lambda text: markup.table_html(Table([text], [[text]], [text], text), text),
    "document": lambda text: document(text, ""),
}


@pytest.mark.parametrize("view", VIEWS)
def test_text_never_becomes_html(view):
    html = VIEWS[view](HOSTILE)
    assert "&lt;img src=x onerror=&quot;" in html
    assert "<img" not in html


def test_any_text_gives_well_formed_svg():
    label = svg_text(0, 0, "<a>\x00\uffff", "#000")
    image = ElementTree.fromstring(svg_document([label], 10, THEMES["dark"], "&"))
    assert list(image.itertext()) == ["&", "<a><U+0000>\ufffd"]
