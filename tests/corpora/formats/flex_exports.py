"""Build a FLEx export."""

from xml.sax.saxutils import escape


def item(kind, language, text):
    return f'<item type="{kind}" lang="{language}">{escape(text)}</item>'


def word(written, language):
    """`ev|-ler` has morphemes, `ev?` has not been analysed, and anything with no letters is punctuation."""
    if not any(map(str.isalpha, written)):
        return f"<word>{item('punct', language, written)}</word>"
    if written.endswith("?"):
        return f"<word>{item('txt', language, written[:-1])}</word>"
    morphs = ""
    for morph in written.split("|"):
        morphs += f"<morph>{item('txt', language, morph)}{item('gls', 'en', 'GLOSS')}</morph>"
    spelling = written.replace("|", "").replace("-", "")
    return f"<word>{item('txt', language, spelling)}<morphemes>{morphs}</morphemes></word>"


def flex_export(phrases, language="tr", extra=""):
    """From pairs of a phrase's words and its English translation. `extra` goes into every phrase."""
    body = ""
    for number, (words, translation) in enumerate(phrases, 1):
        analysed = "".join(word(written, language) for written in words.split())
        items = item("segnum", "en", str(number)) + item("gls", "en", translation)
        body += f"<phrase>{extra}<words>{analysed}</words>{items}</phrase>\n"
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<document version="2"><interlinear-text>{item("title", "en", "Tale")}'
        f"<paragraphs><paragraph><phrases>{body}</phrases></paragraph></paragraphs></interlinear-text></document>"
    )
