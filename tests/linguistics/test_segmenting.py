"""The corpus goes back out. What is written is read back with other people's libraries."""

import gzip
import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pandas
import pympi
import pytest
from hypothesis import given, settings, strategies

import tokenloupe
from tokenloupe import Gold, GoldWord, TokenloupeError, segment
from tokenloupe.linguistics.corrections import read_corrections
from tokenloupe.linguistics.cut_text import cut_units

from ..corpora.formats.flex_exports import flex_export
from ..corpora.formats.test_elan import child, document, timed
from ..support import data, real

BYTES = tokenloupe.load_tokenizer("bytes")
# The order of ANNOTATION_DOCUMENT's children in the EAF schema.
EAF_ORDER = "LICENSE HEADER TIME_ORDER TIER LINGUISTIC_TYPE LOCALE LANGUAGE CONSTRAINT CONTROLLED_VOCABULARY"


def cut(tokenizer, text):
    (unit,) = cut_units(tokenizer, [text])
    return unit.marked("|")


def text_of(result):
    return result.path.read_bytes().decode()


def test_a_word_is_cut_as_it_is_in_its_line(write, tmp_path):
    """The first word has no space before it, and the others have."""
    gpt2 = real("gpt2")
    text = write("a.txt", "Unlockable red kites, (2024)!\n\n  indented\n")
    assert [token.text for token in tokenloupe.split(gpt2, "Unlockable red kites").segments] == [
        *("Un", "lock", "able", " red", " k", "ites")
    ]
    result = segment(gpt2, text, tmp_path / "out.txt")
    assert text_of(result) == "Un|lock|able red k|ites, (20|24)!\n\n  ind|ented\n"
    assert (result.words, result.cuts) == (5, 5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("iẓri", "i|ẓ|r|i"),
        ("iz\u0323ri", "i|z\u0323|r|i"),
        ("किताब।", "कि|ता|ब।"),
        ("שָׁלוֹם", "שָׁ|ל|וֹ|ם"),
        ("a-t, b/c «ma3» 👩‍👩‍👧", "a|-|t, b/c «m|a|3» 👩‍👩‍👧"),
        ("你好。", "你|好。"),
    ],
)
def test_cuts_are_shown_between_the_letters_of_a_word(text, expected):
    assert cut(BYTES, text) == expected


@settings(max_examples=150, deadline=None, derandomize=True)
@given(strategies.text(strategies.characters(exclude_characters="|", exclude_categories=["Cs"])))
def test_without_the_separators_it_is_the_text(text):
    assert cut(BYTES, text).replace("|", "") == text


def test_a_very_long_line_is_cut_as_its_sentences_are():
    assert cut(BYTES, "Ur iẓri ara. " * 5000) == "U|r i|ẓ|r|i a|r|a. " * 5000


def test_text_that_is_normalised_or_lost_stays(write, tmp_path):
    tokenizer = tokenloupe.build_tokenizer({"a": 0, "b": 1, "ab": 2}, [("a", "b")], normalizer="lowercase")
    result = segment(tokenizer, write("a.txt", "ABA abẓ\n"), tmp_path / "out.txt")
    assert text_of(result) == "AB|A abẓ\n"
    assert "loses 1 character" in result.warnings[0]


def test_a_text_with_its_own_bar_is_refused_and_the_old_file_stays(cli, write):
    text = write("a.txt", "ab\nab | c¦d\n")
    out = write("out.txt", "earlier")
    assert "such as ·" in cli.error("segment", "-t", "bytes", text, "--out", out)
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in out.parent.iterdir()) == ["a.txt", "out.txt"]

    assert cli.json("segment", "-t", "bytes", text, "--out", out, "--separator", "@@ ")["warnings"] == []
    assert out.read_text(encoding="utf-8") == "a@@ b\na@@ b | c¦d\n"
    assert "cannot be told from a cut" in cli("segment", "-t", "bytes", text, "--out", out, "--separator", "|")


def test_the_reading_options_apply(cli, write, tmp_path):
    table = write("t.csv", 'id,cs,en\n1,"žij\nmi",live\n2,ty,you\n3,ty,you\n', "windows-1250")
    options = ("--column", "cs", "--encoding", "windows-1250", "--drop-duplicates")
    assert "became spaces" in cli("segment", "-t", "bytes", table, "--out", tmp_path / "o.TXT", *options)
    assert (tmp_path / "o.TXT").read_text(encoding="utf-8") == "ž|i|j m|i\nt|y\n"


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("o.pdf", (), "must be one of .txt"),
        ("o.eaf", (), "a.txt is not one"),
        ("o.txt", ("--separator", ""), "1 to 10 characters"),
        ("o.csv", ("--separator", "+"), "no other separator"),
        ("o.flextext", (), "Unit 2 of a.txt has the control character U+000C"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(cli, write, tmp_path, out, options, message):
    text = write("a.txt", "some words\nmore \f words\n")
    assert message in cli.error("segment", "-t", "bytes", text, "--out", tmp_path / out, *options)
    assert list(tmp_path.iterdir()) == [text]


def test_an_input_is_never_overwritten(cli, write, tmp_path):
    text = write("corpus/a.txt", "ab\n")
    link = tmp_path / "link.txt"
    link.symlink_to(text)
    vocabulary = write("vocab.txt", "[UNK]\na\n##b\n")
    for spec, source, out in [
        ("bytes", text, text),
        ("bytes", text, link),
        ("bytes", text.parent, text),
        (vocabulary, text, vocabulary),
    ]:
        assert "never overwritten" in cli.error("segment", "-t", spec, source, "--out", out)
    with pytest.raises(TokenloupeError, match="may be read from it"):
        segment(BYTES, tokenloupe.load_corpus(text), text)
    assert text.read_text() == "ab\n"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_word_list_has_each_word_as_text_with_its_count(write, tmp_path, suffix):
    text = write("a.txt", '=SUM(ab) -ab "ab", 007 1-2\n@iẓ +iẓ l·l a|b\n')
    path = segment(BYTES, text, tmp_path / f"words{suffix}").path
    table = pandas.read_csv(path) if suffix == ".csv" else pandas.read_excel(path)
    assert list(table.columns) == ["word", "cuts", "count", "tokenizer's cuts", "right"]
    assert table[["word", "cuts", "count"]].to_numpy().tolist() == [
        *(["ab", "a|b", 3], ["iẓ", "i|ẓ", 2], ["SUM", "S|U|M", 1], ["l·l", "l|·|l", 1], ["a", "a", 1], ["b", "b", 1])
    ]
    assert suffix == ".xlsx" or path.read_bytes().startswith(b"\xef\xbb\xbfword,")


@pytest.mark.parametrize("saved_as", ["xlsx", "csv", "csv with semicolons"])
def test_an_edited_list_reads_back_as_corrections_and_as_gold(write, tmp_path, saved_as):
    text = write("a.txt", "kités kités kités red red to l·l\n")
    if saved_as == "xlsx":
        path = segment(BYTES, text, tmp_path / "words.xlsx").path
        workbook = openpyxl.load_workbook(path)
        workbook.active["B2"], workbook.active["B3"], workbook.active["E4"] = "kité|s", "red", "x"
        workbook.save(path)
    else:
        path = segment(BYTES, text, tmp_path / "words.csv").path
        table = pandas.read_csv(path, dtype=str)
        table.loc[0, "cuts"], table.loc[1, "cuts"], table.loc[2, "right"] = "kité|s", "red", "x"
        table.to_csv(path, index=False, sep="," if saved_as == "csv" else ";", encoding="utf-8-sig")

    edited = [("kités", {4}), ("red", set()), ("to", {1})]
    assert [(word.word, word.cuts) for word in read_corrections([path]).words] == edited
    assert [(word.word, word.cuts) for word in tokenloupe.load_gold(path).words] == edited
    with pytest.raises(TokenloupeError, match="holds corrections"):
        segment(BYTES, text, path)


def test_a_list_that_nobody_edited_is_replaced(write, tmp_path):
    segment(BYTES, write("a.txt", "ab\n"), tmp_path / "words.csv")
    assert "c|d" in text_of(segment(BYTES, write("a.txt", "cd\n"), tmp_path / "words.csv"))


def check_eaf(path):
    """What the EAF schema demands of the order of elements, of ids and of references."""
    root = ElementTree.parse(path).getroot()
    order = [EAF_ORDER.split().index(element.tag) for element in root if element.tag in EAF_ORDER.split()]
    assert order == sorted(order)
    for key, references in [
        ("ANNOTATION_ID", "ANNOTATION_REF"),
        ("TIER_ID", "PARENT_REF"),
        ("LINGUISTIC_TYPE_ID", "LINGUISTIC_TYPE_REF"),
        ("STEREOTYPE", "CONSTRAINTS"),
    ]:
        ids = [element.get(key) for element in root.iter() if key in element.attrib]
        assert len(ids) == len(set(ids))
        assert {element.get(references) for element in root.iter()} - {None} <= set(ids)


def without_additions(xml):
    added = r'<TIER ANNOTATOR="tokenloupe.*?</TIER>\s*|<LINGUISTIC_TYPE [^>]*"tokenloupe-cuts"[^>]*/>\s*'
    return re.sub(added, "", xml, flags=re.DOTALL)


def values(eaf, tier):
    return [(start, value) for start, _, value, *_ in eaf.get_annotation_data_for_tier(tier)]


@pytest.fixture
def talk(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linguistic_type("free", constraints="Symbolic_Association", timealignable=False)
    for speaker, start, said in [("A", 0, "iẓ <ab> & c"), ("B", 1000, "ur ara")]:
        eaf.add_tier(f"tx@{speaker}", part=speaker)
        eaf.add_annotation(f"tx@{speaker}", start, start + 900, said)
        eaf.add_tier(f"ft@{speaker}", ling="free", parent=f"tx@{speaker}")
        eaf.add_ref_annotation(f"ft@{speaker}", f"tx@{speaker}", start + 1, "so")
    eaf.add_annotation("tx@A", 3000, 3900, "")
    eaf.to_file(tmp_path / "talk.eaf")
    return tmp_path / "talk.eaf"


def test_an_elan_file_gains_a_tier_for_each_speaker_and_again_on_a_second_run(talk, tmp_path):
    first = segment(BYTES, talk, tmp_path / "first.eaf", separator="-")
    second = segment(BYTES, first.path, tmp_path / "second.eaf")
    assert (first.tiers, second.tiers) == (("tx-cuts@A", "tx-cuts@B"), ("tx-cuts-2@A", "tx-cuts-2@B"))
    eaf = pympi.Eaf(second.path)
    assert values(eaf, "tx-cuts@B") == [(1000, "u-r a-r-a")]
    assert values(eaf, "tx-cuts-2@A") == [(0, "i|ẓ <a|b> & c")]
    assert eaf.get_parameters_for_tier("tx-cuts@B").items() >= {"PARENT_REF": "tx@B", "PARTICIPANT": "B"}.items()
    for result in (first, second):
        check_eaf(result.path)
        assert without_additions(text_of(result)) == talk.read_bytes().decode()

    before, after = tokenloupe.load_corpus(talk), tokenloupe.load_corpus(second.path)
    assert [after.units(code) for code in after.readers] == [before.units(code) for code in before.readers]
    with pytest.raises(TokenloupeError):  # The cuts are guesses, although they spell their words.
        tokenloupe.load_gold(second.path, hyphen=True)


def test_a_chosen_elan_tier_is_cut(talk, tmp_path):
    result = segment(BYTES, talk, tmp_path / "out.eaf", column="ft@B")
    assert result.tiers == ("ft-cuts@B",)
    assert values(pympi.Eaf(result.path), "ft-cuts@B") == [(1000, "s|o")]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_an_elan_file_keeps_its_encoding_and_gains_the_constraint_that_it_lacks(write, tmp_path, encoding):
    xml = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<!-- mine -->' + document(timed("tx", {0: "été là"}))
    xml = re.sub(r"<LINGUISTIC_TYPE [^>]*CONSTRAINTS[^>]*>", "", xml)
    result = segment(BYTES, write("a.eaf", xml, encoding), tmp_path / "out.eaf", separator="•")
    check_eaf(result.path)
    assert [node.text for node in ElementTree.parse(result.path).iter("ANNOTATION_VALUE")] == ["été là", "é•t•é l•à"]
    assert re.sub(r"<CONSTRAINT [^>]*>\s*", "", without_additions(result.path.read_bytes().decode(encoding))) == xml


def test_several_elan_files_go_into_a_zip(talk, write, tmp_path):
    other = document(timed("tx", {0: "ab cd"}), child("ft", "tx", {0: "so"}))
    files = [talk, write("other.eaf.gz", gzip.compress(other.encode()))]
    with pytest.raises(TokenloupeError, match="one at a time"):
        segment(BYTES, files, tmp_path / "out.eaf")
    with zipfile.ZipFile(segment(BYTES, files, tmp_path / "out.zip").path) as archive:
        assert archive.namelist() == ["talk.eaf", "other.eaf"]
        assert b">a|b c|d<" in archive.read("other.eaf")


@pytest.mark.slow
def test_a_real_elan_file_is_otherwise_unchanged(tmp_path):
    source = data("field/sample_2.8.eaf")
    result = segment(BYTES, source, tmp_path / "out.eaf")
    check_eaf(result.path)
    assert without_additions(text_of(result)) == source.read_bytes().decode()
    eaf = pympi.Eaf(result.path)
    (tier,) = result.tiers
    parent = [value for _, value in values(eaf, eaf.get_parameters_for_tier(tier)["PARENT_REF"])]
    assert parent
    assert [value.replace("|", "") for _, value in values(eaf, tier)] == parent


def test_a_flex_text_has_guessed_parts_and_its_punctuation(write, tmp_path):
    result = segment(BYTES, write("kab.txt", "Ur <iẓ>, 12.\n\nA\n"), tmp_path / "out.flextext")
    (text,) = ElementTree.parse(result.path).getroot()
    assert [element.tag for element in text] == ["item", "paragraphs", "languages"]
    assert text.find("languages/language").attrib == {"lang": "kab", "vernacular": "true"}
    first, _ = text.findall("paragraphs/paragraph/phrases/phrase")
    assert [element.text.strip() for element in first] == ["Ur <iẓ>, 12.", "1", "", "U|r <i|ẓ>, 1|2."]
    words = [
        (word[0].get("type"), word[0].text, [item.text for item in word.findall("morphemes/morph/item")])
        for word in first.find("words")
    ]
    assert words == [
        *(("txt", "Ur", ["U", "r"]), ("punct", "<", []), ("txt", "iẓ", ["i", "ẓ"])),
        *(("punct", ">,", []), ("punct", "12", []), ("punct", ".", [])),
    ]
    assert {analysis.get("analysisStatus") for analysis in text.iter("morphemes")} == {"guess"}
    with pytest.raises(TokenloupeError, match="nobody has approved"):
        tokenloupe.load_gold(result.path)


def test_a_flex_export_gives_its_own_language_and_not_its_translation(write, tmp_path):
    export = write("tale.flextext", flex_export([("Ev|-ler .", "Houses.")]))
    assert text_of(segment(BYTES, export, tmp_path / "out.txt")) == "E|v|l|e|r.\n"


@pytest.mark.slow
def test_a_real_flex_export_keeps_its_text_and_writing_system(tmp_path):
    source = data("field/apalai.flextext")
    path = segment(BYTES, source, tmp_path / "out.flextext").path
    vernacular = "interlinear-text/languages/language[@vernacular='true']"
    assert ElementTree.parse(path).find(vernacular).get("lang") == ElementTree.parse(source).find(vernacular).get(
        "lang"
    )
    analysed = ElementTree.parse(path).findall(".//word[morphemes]")
    assert len(analysed) > 100
    assert all("".join(word[1].itertext()) == word[0].text for word in analysed)


def test_morphemes_are_scored_with_public_names_alone(write):
    """Against `ab|c`, the cuts `a|b|c` have one hit in two."""
    path = write("gold.txt", "ab|c\n")
    by_hand = Gold((GoldWord("abc", frozenset({2})),))
    for gold in (path, str(path), tokenloupe.load_gold(path), tokenloupe.parse_gold("ab+c"), by_hand):
        score = tokenloupe.score_morphemes(BYTES, gold)
        assert (score.precision, score.recall) == (0.5, 1.0)
