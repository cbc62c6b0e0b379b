"""A split as tables, as HTML and as SVG."""

from xml.etree import ElementTree

from tokenloupe import build_tokenizer, split
from tokenloupe.output.charts import THEMES
from tokenloupe.splitting.image import splits_svg
from tokenloupe.splitting.views import figures_table, segments_line, splits_html, text_html, token_table

from ..support import HOSTILE, real

SVG = "{http://www.w3.org/2000/svg}"


def knows_only_ab():
    return build_tokenizer({"a": 0, "b": 1, "ab": 2}, [("a", "b")])


def cards(text, *tokenizers):
    results = [(tokenizer, "#000", split(tokenizer, text)) for tokenizer in tokenizers]
    return splits_html(results).split("<section")[1:]


def svg_lines(text):
    image = splits_svg([("bytes", "#000", split(real("bytes"), text))], THEMES["light"])
    return ElementTree.fromstring(image).findall(f"{SVG}text[{SVG}tspan]")


def test_the_token_table_of_one_endless_segment_stays_small():
    rows = token_table(split(real("bytes"), "a" + "\u0301" * 1000)).rows
    assert len(rows) == 2001
    assert max(len(row[1]) for row in rows) == 200


def test_a_loss_shows_in_the_line_and_in_the_figures():
    result = split(knows_only_ab(), "abẓ")
    assert segments_line(result) == "ab·⟦ẓ lost⟧"
    assert figures_table(["ab"], [result]).rows == [["ab (loses text)", 1, 3.0, 1.0, 1, "no"]]


def test_the_fewest_tokens_win_unless_text_is_lost():
    longer, shorter = cards("abab", real("bytes"), knows_only_ab())
    assert "fewest tokens" in shorter
    assert "fewest tokens" not in longer
    longer, lossy = cards("abẓ", real("bytes"), knows_only_ab())
    assert "loses text" in lossy
    assert "fewest tokens" not in longer + lossy


def test_invisible_characters_get_a_sign_and_markup_stays_text():
    assert text_html("<b> \u200b") == '&lt;b&gt;<i class="sp"> </i><i class="sign" data-sign="U+200B"></i>'
    assert "<img" not in text_html(HOSTILE)


def test_an_image_wraps_before_a_space():
    # A line has 728 pixels, and a Latin character is given 12.4: 58 fit, of which whole words fill 53.
    text = " ".join(["keystone"] * 8)
    first, second = ["".join(line.itertext()) for line in svg_lines(text)]
    assert len(first) == 53
    assert first + second == text


def test_an_image_starts_arabic_on_the_right():
    directions = [line.get("direction") for line in svg_lines("1 بيت\n1 kite")]
    assert directions == ["rtl", None]
