import json

import pytest

from tokenloupe import load_corpus

from ...support import zipped
from ..samples import texts
from .reading_back import units

PAIRED = {"eng_Latn": ["Open", "Save", "Quit"], "fra_Latn": ["Ouvrir", "", "Quitter"]}
ENGLISH = {"menu": {"open": "Open", "save": "Save"}, "quit": "Quit"}
FRENCH = {"quit": "Quitter", "menu": {"open": "Ouvrir"}}


@pytest.mark.parametrize(
    "files",
    [
        {"en.json": ENGLISH, "fr.json": FRENCH},
        {"en-US/app.json": ENGLISH, "fr-FR/app.json": FRENCH},
        {"all.json": {"en": ENGLISH, "fr": FRENCH}},
        {"all.json": {"a": {"en": "Open", "fr": "Ouvrir"}, "b": {"en": "Save"}, "c": {"fr": "Quitter", "en": "Quit"}}},
        {"en.json": {"a": "Open", "b": "Save", "c": "Quit"}, "fr.json": {"c": "Quitter", "a": "Ouvrir"}},
    ],
)
def test_messages_are_paired_by_key(write, files):
    path = write("a.zip", zipped({name: json.dumps(content) for name, content in files.items()}))
    assert texts(path) == PAIRED
    assert load_corpus(path).alignment(PAIRED) == "known"


def test_each_file_of_an_app_finds_its_own_translation(write):
    files = {
        "en/a.json": ENGLISH,
        "en/b.json": {"x": {"y": "Yes"}},
        "fr/a.json": FRENCH,
        "fr/b.json": {"x": {"y": "Oui"}},
    }
    path = write("a.zip", zipped({name: json.dumps(content) for name, content in files.items()}))
    assert texts(path) == {"eng_Latn": [*PAIRED["eng_Latn"], "Yes"], "fra_Latn": [*PAIRED["fra_Latn"], "Oui"]}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Hello <b>{{name}}</b>, welcome", "Hello, welcome"),
        ("You have {n, plural, one {# file} other {# files of {user}}} here", "You have files of here"),
        ("One<br/>two &amp; 50% de plus, 3 < 4", "One two & 50% de plus, 3 < 4"),
        ({"message": "Open", "description": "For the translator"}, "Open"),
    ],
)
def test_markup_in_a_message_is_not_text(write, message, shown):
    document = {"app": {"greeting": message}, "@app": {"description": "For the translator"}}
    assert units(write("en.json", json.dumps(document))) == [[shown]]


def resources(body):
    return f'<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">{body}</resources>'


def test_android_strings_are_paired_by_name_and_named_by_folder(write):
    english = """<string name="id" translatable="false">abc</string><string name="same">@string/a</string>
        <string name="a">Open the   file</string><color name="c">#fff</color>
        <plurals name="p"><item quantity="one">%1$d song</item><item quantity="other">%1$d songs</item></plurals>
        <string-array name="r"><item>"It's <b>here</b>"</item></string-array>"""
    french = r"""<string-array name="r"><item>C\'est\nl\u00e0</item></string-array>
        <string name="a">Ouvrir <xliff:g id="n">%s</xliff:g> le fichier</string>"""
    members = {"res/values/strings.xml": resources(english), "res/values-fr-rCA/strings.xml": resources(french)}
    assert texts(write("a.zip", zipped(members))) == {
        "fra_Latn": ["C'est là", "Ouvrir le fichier", "", ""],
        "eng_Latn": ["It's here", "Open the file", "song", "songs"],
    }


def test_a_lone_android_file_is_named_by_its_folder(write):
    path = write("values-b+sr+Latn/strings.xml", resources('<string name="a">Otvori</string>'))
    assert texts(path) == {"srp_Latn": ["Otvori"]}
