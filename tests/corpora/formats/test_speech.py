import pytest
from praatio import textgrid

from tokenloupe import load_corpus
from tokenloupe.errors import CorpusError

from ..samples import texts
from .reading_back import gold, offered, units

SENTENCES = [(0, 2, 'Watoto "wanasoma".'), (3, 5, "Miti imeanguka.")]
WORDS = [(0, 1, "watoto"), (1, 2, "wanasoma"), (2, 3, "sil"), (3, 4, "miti"), (4, 5, "imeanguka")]
MORPHEMES = [(0, 0.5, "wa-"), (0.5, 1, "toto"), (1, 2, "wa-na-soma"), (3, 4, "mi-ti")]
PHONES = [(0, 0.2, "w"), (0.2, 0.4, "a")]


def grid(path, form="long_textgrid", **tiers):
    made = textgrid.Textgrid(0, 9)
    for name, intervals in tiers.items():
        made.addTier(textgrid.IntervalTier(name, intervals, 0, 9))
    made.addTier(textgrid.PointTier("bell", [(1, "a long ringing of the bell outside")], 0, 9))
    made.save(str(path), form, includeBlankSpaces=True)
    return path


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_text_grid_gives_its_sentences_their_translation_and_gold(tmp_path, form, encoding):
    english = [(3.1, 5, "The trees fell.")]
    tiers = {"phones": PHONES, "words": WORDS, "morphemes": MORPHEMES, "English": english, "text": SENTENCES}
    path = grid(tmp_path / "swh.TextGrid", form, **tiers)
    path.write_text(path.read_text(encoding="utf-8").strip(), encoding=encoding, newline="\r\n")
    assert texts(path) == {"swh_Latn": ['Watoto "wanasoma".', "Miti imeanguka."], "eng_Latn": ["", "The trees fell."]}
    assert load_corpus(path).translations == ("eng_Latn",)
    assert offered(path).keys() == {"phones", "words", "morphemes", "bell"}
    assert gold(path)[0] == ["wa|toto", "wa|na|soma", "mi|ti"]


def test_aligned_words_are_joined_between_pauses(tmp_path):
    path = grid(tmp_path / "a.TextGrid", words=WORDS, phones=PHONES)
    assert units(path) == [["watoto wanasoma", "miti imeanguka"]]


def test_speakers_are_one_text_in_order_of_time_though_they_overlap(tmp_path):
    path = grid(tmp_path / "a.TextGrid", Anna=SENTENCES, Ben=[(1, 1.5, "Ndiyo.")])
    assert units(path) == [['Watoto "wanasoma".', "Ndiyo.", "Miti imeanguka."]]
    assert units(path, column="Ben") == [["Ndiyo."]]


def test_a_text_grid_that_is_cut_off_is_refused(tmp_path, write):
    whole = grid(tmp_path / "a.TextGrid", text=SENTENCES).read_text(encoding="utf-8")
    with pytest.raises(CorpusError, match="cut off"):
        load_corpus(write("b.TextGrid", whole[: whole.index("intervals [3]")]))


def test_any_time_and_any_label_that_praat_may_write(write):
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n-2\n1\n<exists>\n1 ! 1 tier\n"IntervalTier"\n"tx"\n'
    intervals = '-2\n1\n3\n-2\n-1\n"First"\n-1\n1e-05\n"item [2]:\n""b"" ! 3"\n1e-05\n1\n"Last"\n'
    assert units(write("a.TextGrid", head + intervals)) == [["First", 'item [2]: "b" ! 3', "Last"]]


def chat(*lines):
    head = ["@UTF8", "@Begin", "@Languages:\tswh, spa", "@Participants:\tCHI Child, MOT Mother"]
    return "\n".join([*head, *lines, "@End", ""])


@pytest.mark.parametrize(
    ("coded", "spoken"),
    [
        ("<I wan> [//] I want &-uh that . \x1510_20\x15", "I want that ."),
        ("(be)cause he goed [: went] [*] xxx &=laughs (.) home ?", "because he went home ?"),
        ("+< ⌈no:⌉ ↑ba^nana dog@s:spa 0is Mr_Smith +...", "no banana dog Mr Smith ."),
        ("ŋaː it's\n\twa-toto ! [+ bch]", "ŋaː it's wa-toto !"),
    ],
)
def test_chat_codes_are_not_text(write, coded, spoken):
    assert units(write("a.cha", chat(f"*CHI:\t{coded}", "*MOT:\txxx .", "@Comment:\tloud"))) == [[spoken]]


def test_chat_gives_its_translation_its_gold_and_its_other_language(write):
    first = ["*CHI:\twatoto wanasoma .", "%mor:\tn|toto .", "%xmb:\twa-toto wa-na-soma", "%eng:\tChildren read."]
    path = write("a.cha", chat(*first, "*MOT:\t[- spa] muy bien .", "*MOT:   vizuri ."))
    assert texts(path) == {"swh_Latn": ["watoto wanasoma .", "vizuri ."], "eng_Latn": ["Children read.", ""]}
    assert load_corpus(path).translations == ("eng_Latn",)
    assert offered(path)["utterances spa"] == ["muy bien ."]
    assert units(path, column="*MOT") == [["vizuri ."]]
    assert gold(path)[0] == ["wa|toto", "wa|na|soma"]
