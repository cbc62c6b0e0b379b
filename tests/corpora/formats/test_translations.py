import json

import pytest

from tokenloupe import load_corpus

from ...support import data
from ..samples import CLEAN, ENGLISH, SPANISH, texts


def memory(doctype=""):
    body = ""
    for english, spanish in zip(ENGLISH, SPANISH, strict=True):
        marked = f'<bpt i="1">&lt;b&gt;</bpt><hi>{spanish[:2]}</hi><ept i="1">&lt;/b&gt;</ept>{spanish[2:]}'
        body += f'<tu><note>A note</note><tuv xml:lang="EN-GB"><seg>{english}</seg></tuv>'
        body += f'<tuv lang="es"><prop type="x">y</prop><seg>{marked}</seg></tuv></tu>'
    return f'<?xml version="1.0"?>{doctype}<tmx version="1.4"><header/><body>{body}</body></tmx>'


@pytest.mark.parametrize(("name", "encoding"), [("a.tmx", "utf-16"), ("a.xml", "utf-8")])
def test_a_translation_memory(write, name, encoding):
    assert texts(write(name, memory(), encoding)) == CLEAN


def test_no_other_file_is_read_for_xml(write):
    broken = write("tmx14.dtd", "<!This would stop the parser")
    assert texts(write("a.tmx", memory(f'<!DOCTYPE tmx SYSTEM "{broken.as_uri()}">'))) == CLEAN


def test_a_real_translation_memory():
    corpus = load_corpus(data("field/all.en-om.tmx.zip"))
    assert [language.code for language in corpus.languages] == ["eng_Latn", "orm_Latn"]
    assert corpus.aligned
    assert sum(map(len, corpus.units("orm_Latn"))) == pytest.approx(520_700, abs=100)


@pytest.mark.parametrize("name", ["app.po", "app.txt"])
def test_a_po_file(write, name):
    english = [json.dumps(text, ensure_ascii=False) for text in ENGLISH]
    spanish = [json.dumps(text, ensure_ascii=False) for text in SPANISH]
    content = f"""# A comment
msgid ""
msgstr "Language: es_MX\\n"

#: main.c:1
msgctxt "menu"
msgid ""
{english[0]}
msgstr {spanish[0]}

msgid {english[1]}
msgid_plural {english[2]}
msgstr[0] {spanish[1]}
msgstr[1] {spanish[2]}

#, fuzzy
msgid "Open"
msgstr "Cerrar"

#~ msgid "Old"
#~ msgstr "Viejo"
"""
    path = write(name, content)
    assert texts(path) == {"spa_Latn": [*SPANISH, ""], "eng_Latn": [*ENGLISH, "Open"]}
    assert "fuzzy: 1 translation" in " ".join(load_corpus(path).notes)


def test_a_po_file_that_holds_only_a_path_does_not_open_it(write):
    other = write("other.po", 'msgid "a"\nmsgstr "b"\n')
    assert texts(write("a.po", str(other))) == {"a": [str(other)]}


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ('opens<ph type="lb">&lt;br/&gt;</ph>at', "opens at"),
        ("Open.<ph>{1}</ph>Close", "Open. Close"),
        ("opens <ph>{1}</ph> at<ph>{2}</ph>.", "opens at."),
        ('“one”<ept i="1">&lt;/li&gt;</ept><bpt i="2">&lt;li&gt;</bpt>“two”', "“one” “two”"),
        ('<bpt i="1">&lt;b&gt;</bpt>un<ept i="1">&lt;/b&gt;</ept>do', "undo"),
        ('salt<ph type="fnote">{<sub>A note</sub>}</ph>, fish', "salt, fish"),
        ('市场<ph type="lb"/>开门', "市场开门"),
    ],
)
def test_a_code_parts_words_only_where_the_document_did(write, segment, text):
    unit = f'<tu><tuv xml:lang="en"><seg>{segment}</seg></tuv><tuv xml:lang="EN"><seg>Or else</seg></tuv></tu>'
    assert list(texts(write("a.tmx", f'<tmx version="1.4"><body>{unit}</body></tmx>')).values()) == [[text]]


def catalog(header, forms):
    fields = "".join(f'"{field}\\n"\n' for field in header)
    translations = "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(forms))
    return f'msgid ""\nmsgstr ""\n{fields}\nmsgid "One file"\nmsgid_plural "%d files"\n{translations}'


@pytest.mark.parametrize(
    ("rule", "forms", "facing"),
    [
        ("n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5", "abcdef", ["b", "e"]),
        ("n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2", "abc", ["a", "c"]),
        ("0", "a", ["a", ""]),
        ("EXPRESSION", "ab", ["a", "b"]),
        ("n/0", "ab", ["a", "b"]),
    ],
)
def test_plurals_face_the_forms_that_the_files_rule_gives(write, rule, forms, facing):
    header = ["Language: sr_RS@latin", f"Plural-Forms: nplurals={len(forms)}; plural={rule};"]
    assert texts(write("a.po", catalog(header, forms))) == {"srp_Latn": facing, "eng_Latn": ["One file", "%d files"]}


def test_a_po_files_header_names_its_encoding(write):
    content = catalog(["Language: lt", "Content-Type: text/plain; charset=ISO-8859-4"], ["Vienas failas", "%d failų"])
    for encoding in ("iso-8859-4", "utf-8"):
        assert texts(write("a.po", content, encoding))["lit_Latn"] == ["Vienas failas", "%d failų"]


XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="fr"><body><group><trans-unit id="1">
<source>Open <g id="1">the</g><x id="2" ctype="lb"/>file</source><note>A note</note>
<target>Ouvrir <bpt id="1">&lt;b&gt;</bpt>le<ept id="1">&lt;/b&gt;</ept>
    fichier</target><alt-trans><target>Autre</target></alt-trans></trans-unit></group>
<trans-unit id="2"><source>Save</source><target state="new">Save</target></trans-unit>
<trans-unit id="3" translate="no"><source>ID_3</source></trans-unit></body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="fr"><file id="f">
<unit id="1"><originalData><data id="d">&lt;br/&gt;</data></originalData><segment>
<source>Open <pc id="1">the</pc><ph id="2" dataRef="d"/>file</source>
<target>Ouvrir <mrk id="m">le</mrk> fichier</target>
</segment><ignorable><source> </source></ignorable><segment><source>Save</source></segment></unit></file></xliff>"""


@pytest.mark.parametrize("document", [XLIFF_1, XLIFF_2], ids=["1.2", "2.0"])
def test_xliff_gives_targets_and_sources_without_codes(write, document):
    expected = {"fra_Latn": ["Ouvrir le fichier", ""], "eng_Latn": ["Open the file", "Save"]}
    assert texts(write("a.xlf", document)) == expected
