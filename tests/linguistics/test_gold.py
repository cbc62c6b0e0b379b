import openpyxl
import pytest

from tokenloupe import TokenloupeError
from tokenloupe.corpora.reading import Choices
from tokenloupe.linguistics.gold import GoldWord, gold_text, parse_gold, read_gold
from tokenloupe.linguistics.morphemes import with_bars

LONG_LIST = [f"cat{number}|s" for number in range(300)]
CLITICS = (GoldWord("yewwi-t-id", frozenset({5, 7})), GoldWord("gma-s", frozenset({3})))


@pytest.mark.parametrize(
    "text",
    [
        "yewwi|-t|-id\ngma|-s",
        "# From my notes\n\n yewwi + -t + -id \r\ngma·-s\n",
        "word\tsegmentation\nyewwi-t-id\tyewwi|-t|-id\ngma-s\tgma|-s",
        "Word;Morphemes\nyewwi-t-id;YEWWI|-t|-id\ngma-s;gma -s",
        "1. yewwi•-t•-id ‘he brought it’\n2) gma‧-s|Ø 'his brother'",
        "yewwi|-t|-id\the brought it\ngma|-s\this brother",
        "yewwi|-t|-id, gma|-s",
        "id,segmentation,word\n1,yewwi|-t|-id,yewwi-t-id\n2,gma|-s,gma-s",
        "yewwi-t-id yewwi|-t|-id\ngma-s  gma|-s",
        "yewwi-t-id\tyewwi @@-t @@-id\t100\ngma-s\tgma @@-s\t100",
    ],
)
def test_each_way_to_write_gold(text):
    gold = parse_gold(text)
    assert (gold.words, gold.unusable) == (CLITICS, ())


def test_gold_files_as_people_save_them(write, tmp_path):
    rows = [["Clitics"], [], ["word", "segmentation"], ["yewwi-t-id", "yewwi|-t|-id"], ["gma-s", "gma|-s"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "g.xlsx")
    for path in (tmp_path / "g.xlsx", write("g.csv", "\r\n".join(map(";".join, rows)), "utf-16")):
        gold = parse_gold(gold_text(path))
        assert gold.words == CLITICS
        assert [entry.text for entry in gold.unusable] == ["Clitics"]


def test_the_hyphen_is_a_boundary_only_when_chosen():
    assert parse_gold("ev-ler=im", hyphen=True).words == (GoldWord("evlerim", frozenset({2, 5})),)
    with pytest.raises(TokenloupeError, match="If hyphens mark"):
        parse_gold("ev-ler-im")


def test_accents_may_be_encoded_differently_in_the_two_columns():
    assert parse_gold("e\u0301te\u0301s\tété|s").words[0].cuts == {5}


def test_leipzig_data_in_two_columns_and_with_its_gloss_lines():
    assert parse_gold("ev-ler\tev-ler", hyphen=True).words == (GoldWord("evler", frozenset({2})),)
    gold = parse_gold("s<um>ulat\nhouse-PL-LOC\ntwo words-here", hyphen=True)
    assert gold.words == (GoldWord("sumulat", frozenset({1, 3})),)
    assert [entry.line for entry in gold.unusable] == [2, 3]
    with pytest.raises(TokenloupeError, match="leave out the word's hyphens"):
        parse_gold("yewwi-t-id\tyewwi|t|id")


def test_a_lone_heading_is_not_scored():
    gold = parse_gold("Segmentation\nev|ler\nform")
    assert [entry.word for entry in gold.words] == ["evler", "form"]
    assert gold.unusable[0].reason == "it looks like a heading"


def test_the_keys_of_json_records_are_not_gold(write):
    assert gold_text(write("g.jsonl", '{"a": "evler", "b": "ev|ler"}')) == "evler\tev|ler"


def test_a_txt_file_stays_as_typed_though_its_first_words_are_languages_codes(write):
    assert gold_text(write("g.txt", "de,la\nev|ler\tevler")) == "de,la\nev|ler\tevler"


def segmented(gold):
    return [with_bars(word.word, word.cuts) for word in gold.words]


@pytest.mark.parametrize(
    ("text", "words", "left_out"),
    [
        ("walk|ed\twalk|PST", ["walk|ed"], "walk|PST"),
        ("walk|ed\tmarcher|passé\ndog\tdog", ["walk|ed", "dog"], "marcher|passé"),
        ("walk|ed, walk|PST", ["walk|ed"], "walk|PST"),
        ("walk|ed\nwalk|PST\nDVD|s", ["walk|ed", "DVD|s"], "walk|PST"),
        ("ev|ler,maison|s\nat|lar,cheval|s\nel|im,main|ma", ["ev|ler", "at|lar", "el|im"], "maison|s"),
        ("walked\twalk|PST\twalk|ed\nwent\tgo|PST\twent", ["walk|ed", "went"], "walk|PST"),
        ("walked\twalk|ed\nwent\tgo|ed", ["walk|ed"], "go|ed"),
        ("un|happi|ness, teach|er, dog, re|writ|ing", ["un|happi|ness", "teach|er", "dog", "re|writ|ing"], None),
        ("dog; teach|er\ncat|s; sun; moon", ["dog", "teach|er", "cat|s", "sun", "moon"], None),
        ("ev|ler ‘houses’, at|lar (horses)", ["ev|ler", "at|lar"], None),
        (", ".join(LONG_LIST), LONG_LIST, None),
        ("cats went home\tcat @@s go @@ed home", ["cat|s", "home"], "go|ed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_segmentations_are_scored_and_the_rest_is_noted(text, words, left_out):
    gold = parse_gold(text)
    said = " ".join([*gold.notes, *(entry.text for entry in gold.unusable)])
    assert segmented(gold) == words
    assert left_out in said if left_out else not said


def test_parts_that_never_spell_their_words_are_refused():
    with pytest.raises(TokenloupeError, match="do not spell the word"):
        parse_gold("went\tgo|ed\nmice\tmouse|s")


def test_a_column_of_glosses_is_not_scored(write):
    path = write("g.csv", "word,segmentation,gloss\nunkindness,un+kind+ness,STEM+PL\ncats,cat+s,STEM+PL")
    gold = parse_gold(gold_text(path))
    assert segmented(gold) == ["un|kind|ness", "cat|s"]
    assert gold.notes == ("Cells that are neither a word nor its parts, such as “STEM+PL”, are not scored: 2.",)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "un|kind|ness\nwalk|ed\ncat|s\n"),
        ("g.csv", "walk|ed\nwalk|ed\ncat|s\n"),
        ("g.txt", "un|kind|ness\tNOUN\nwalk|ed\tVERB\ncat|s\tNOUN\n"),
    ],
)
def test_a_list_is_not_mistaken_for_another_format(write, name, content):
    expected = [line.partition("\t")[0] for line in content.splitlines()]
    assert segmented(parse_gold(gold_text(write(name, content)))) == expected


def test_tokens_per_word_of_sentences_are_per_word(cli, write):
    path = write("g.tsv", "cats jumped\tcat @@s jump @@ed\ndogs barked loudly\tdog @@s bark @@ed loud @@ly")
    # 26 letters, and a space before each of the five words.
    assert cli.json("morphemes", "-t", "bytes", path)["rows"][0]["tokens_per_word"] == pytest.approx(31 / 5)


def test_a_file_with_no_morphemes_says_so_and_in_a_folder_is_noted(write, tmp_path):
    subtitles = write("all/a.srt", "1\n00:00:01,000 --> 00:00:02,000\nAzul\n")
    write("all/b.txt", "ev|ler")
    with pytest.raises(TokenloupeError, match="no words divided into morphemes"):
        gold_text(subtitles)
    assert "a.srt" in parse_gold(gold_text(tmp_path / "all")).notes[0]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Turkish\nev|ler\nat|lar\nsu", "Turkish"),
        ("nouns\n\nev|ler\nat|lar", "nouns"),
        ("nouns:\nev|ler", "nouns:"),
        ("Nomen\nHund|e\nTag|e\nKind|er\nFrau|en\nAuto|s", "Nomen"),
        ("su\nev|ler\nat|lar", None),
        ("su\n\nev|ler\n\nat|lar", None),
        ("Hund\nTag|e\nKind\nFrau|en", None),
    ],
)
def test_a_one_word_title_is_no_word_of_the_list(text, title):
    gold = parse_gold(text)
    assert segmented(gold) == [line for line in text.split() if line != title]
    assert [entry.text for entry in gold.unusable] == ([title] if title else [])


def test_several_files_keep_their_own_layouts(write):
    paths = [write("a.txt", "ev|ler\nat|lar"), write("b.tsv", "atlar\tat|lar\nelim\tel|im\nwent\tgo|ed")]
    gold = read_gold(paths)
    assert segmented(gold) == ["ev|ler", "at|lar", "el|im"]
    assert gold.unusable[0].reason.endswith("(b.tsv)")
    with pytest.raises(TokenloupeError, match=r"No entry of c\.txt"):
        read_gold([*paths, write("c.txt", "su")])


def test_gold_is_read_with_the_reading_options(write):
    path = write("g.csv", "Kelime,Ali,Ayşe\nağaçlar,ağ|açlar,ağaç|lar\nağaçlar,ağaçl|ar,ağaç|lar\n", "cp1254")
    for columns in (["kelime", "Ayşe"], ["Ayşe"]):
        choices = Choices(columns, "cp1254", drop_duplicates=True)
        assert segmented(read_gold([path], choices=choices)) == ["ağaç|lar"]
    with pytest.raises(TokenloupeError, match="no column “Can”"):
        read_gold([path], choices=Choices(["Can"]))
    assert segmented(read_gold([write("h.txt", "ev|ler\nat|lar")], choices=Choices(header=1))) == ["at|lar"]
    assert segmented(read_gold([write("i.txt", "Ali\nat|lar")], choices=Choices(header="none"))) == ["Ali", "at|lar"]
