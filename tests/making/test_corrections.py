"""A correction is kept. The expected cuts are the corrections themselves, and the stock libraries do the cutting."""

import json
import random
import unicodedata

import pytest
import tokenizers

from tokenloupe import prune, split, train
from tokenloupe.errors import CorpusError, OptionError
from tokenloupe.linguistics.corrections import corrections_csv, parse_corrections, pieces_of, read_corrections
from tokenloupe.linguistics.gold import GoldWord, parse_gold

from .sample_corpora import bundled_text

CONTEXTS = [("", ""), ("of the ", " of the"), ("a ", ", and"), ("a ", "."), ("“", "”"), ("(", ")"), ("a\n", "?")]
ENGLISH = [
    "right|s",
    "free|dom|s",
    "every|one",
    "t|he",
    "and",
    "dis|crimin|at|ion",
    "do|n't",
    "self|-respect",
    "zy|gote",
]


def stock(result):
    return tokenizers.Tokenizer.from_file(str(result.folder / "tokenizer.json"))


def pieces_in(backend, before, word, after):
    """The word's tokens by their offsets. One that reaches beyond the word, but for the space before, shows as such."""
    text = before + word + after
    spans = [(start, end) for start, end in backend.encode(text).offsets if end > len(before)]
    return [text[start:end].removeprefix(" ") for start, end in spans if start < len(before + word)]


def assert_kept(result, corrections, contexts=CONTEXTS):
    backend = stock(result)
    assert result.passed
    assert backend.get_vocab_size() <= result.asked_size
    for correction in corrections:
        for spelling in (correction, correction[0].upper() + correction[1:]):
            for before, after in contexts:
                assert pieces_in(backend, before, spelling.replace("|", ""), after) == spelling.split("|")


def corrected(files, out, corrections, **options):
    return train(files, out, corrections=parse_corrections("\n".join(corrections)), **{"vocab_size": 600} | options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "morphemes"},
        {"recipe": "phrases"},
        {"recipe": "oromo"},
        {"recipe": "silbe", "documents": "line", "min_document_characters": 0},
        {"recipe": "cijov", "first_special_id": 500},
        {"recipe": "kabyle", "byte_fallback": True},
        {"split": "llama3"},
        {"split": "o200k", "single_digits": True},
        {"style": "metaspace", "byte_fallback": True, "unicode_form": "NFKC"},
    ],
    ids=str,
)
def test_any_bpe_recipe_keeps_them_at_each_size(english, tmp_path, options):
    for result in corrected(english, tmp_path, ENGLISH, vocab_size=[600, 800], **options).results:
        assert_kept(result, ENGLISH)
        assert result.stats["corrections"]["kept"] == len(ENGLISH)


def test_fair_training_keeps_them(english, kabyle, tmp_path):
    corrections = [*ENGLISH, "i|zerf|an", "yewwi|-t|-id"]
    assert_kept(corrected([english, kabyle], tmp_path, corrections, recipe="fair").featured, corrections)


@pytest.mark.parametrize(
    ("language", "corrections", "contexts"),
    [
        ("hin_Deva", ["अधिकार|ों", "व्यक्ति", "स्व|तन्त्र|ता"], [("", ""), ("के ", "।")]),
        ("arb_Arab", ["ال|حقوق", "و|ال|حري|ات"], [("", ""), ("في ", "،")]),
        ("cmn_Hans", ["人|人", "权利", "自|由的"], [("", ""), ("有", "和"), ("，", "。")]),
        ("tha_Thai", ["สิทธิ", "เสรี|ภาพ"], [("", ""), ("มี", "ใน"), ("ก ", " ก")]),
        ("amh_Ethi", ["መብ|ት", "ሰው"], [("", ""), ("፡", "፡"), ("ሰ ", "።")]),
        ("bod_Tibt", ["ཐོབ་|ཐང", "མི"], [("", ""), ("་", "་"), (" ", "།")]),
    ],
)
@pytest.mark.parametrize("recipe", ["default", "oromo"])
def test_other_scripts(write, tmp_path, language, corrections, contexts, recipe):
    corpus = write(f"{language}.txt", bundled_text(language))
    assert_kept(corrected(corpus, tmp_path / "out", corrections, recipe=recipe).featured, corrections, contexts)


def test_a_longer_word_is_left_alone_and_any_text_comes_back(english, tmp_path):
    backend = stock(corrected(english, tmp_path, ENGLISH).featured)
    for word in ("their", "bathe", "the's"):
        assert [piece for piece, _ in backend.pre_tokenizer.pre_tokenize_str(word)] == [word]
    parts = [*"".join(ENGLISH).split("|"), "the", "rights", " ", "  ", "\n", "'", "-", "\u0301", "雨", "7", "T"]
    generator = random.Random(0)
    for _ in range(300):
        text = "".join(generator.choices(parts, k=8))
        assert backend.decode(backend.encode(text).ids) == text


def test_the_name_of_a_byte_stays_text(english, tmp_path):
    backend = stock(
        corrected(english, tmp_path, ENGLISH, recipe="kabyle", byte_fallback=True, lowercase=False).featured
    )
    assert backend.decode(backend.encode("a,<0x41>").ids) == "a,<0x41>"


def test_it_holds_as_the_corpus_writes_the_word(write, tmp_path):
    corpus = write("tur_Latn.txt", unicodedata.normalize("NFD", bundled_text("tur_Latn")) + "\nAnkara’da")
    backend = stock(corrected(corpus, tmp_path / "out", ["hür|riyet", "in|san", "Ankara|'da"]).featured)
    for cut in ("hu\u0308r|riyet", "İn|san", "I\u0307n|san", "Ankara|’da"):
        assert pieces_in(backend, "a ", cut.replace("|", ""), ".") == cut.split("|")


def test_only_what_the_merges_get_wrong_is_pinned(write, tmp_path):
    corpus = write("corpus.txt", "\n".join(f"cat cat Cat {number}\nCat {number}" for number in range(30)))
    result = corrected(corpus, tmp_path / "out", ["cat"], vocab_size=280).featured
    assert result.stats["corrections"] == {"given": 1, "kept": 1, "pinned": 0, "added_tokens": 0}
    assert not json.loads((result.folder / "tokenizer.json").read_text())["model"]["ignore_merges"]


def test_no_merge_is_spent_across_a_correction(english, tmp_path):
    assert "Ġshall" in stock(train(english, tmp_path / "a", vocab_size=600).featured).get_vocab()
    assert "Ġshall" not in stock(corrected(english, tmp_path / "b", ["sh|all"]).featured).get_vocab()


def test_each_that_cannot_be_kept_has_its_reason(english, tmp_path):
    corrections = ["word,cuts", "such,suc|h", "cafe\u0301,cafe|\u0301", "B52s,B|52s", "went,go|ed", "rights,right|s"]
    options = {"digraphs": ["ch"], "unicode_form": "NFC", "single_digits": True}
    result = corrected(english, tmp_path, corrections, **options).featured
    reasons = {entry.cut: entry.reason for entry in result.review.not_kept}
    assert len(reasons) == 4
    assert "digraph" in reasons["suc|h"]
    assert "inside a letter" in reasons["cafe|\u0301"]
    assert "digit" in reasons["B|52s"]
    assert reasons["went → go|ed"] == "in line 5, the parts do not spell the word"
    assert "4 corrections could not be kept." in result.warnings
    assert_kept(result, ["right|s"])
    assert "suc|h" not in (result.folder / "README.md").read_text() + (result.folder / "stats.json").read_text()


def test_a_small_vocabulary_keeps_as_many_as_fit(english, tmp_path):
    training = corrected(english, tmp_path, ENGLISH, vocab_size=[270, 600])
    assert training.recommended.reason == "Pick 600: it keeps the most corrections."
    small, large = training.results
    left_out = {entry.cut for entry in small.review.not_kept if "270 has no room" in entry.reason}
    assert 0 < len(left_out) < len(ENGLISH)
    assert_kept(small, set(ENGLISH) - left_out)
    assert not large.review.not_kept


def test_two_casings_may_differ_unless_the_recipe_lowercases(english, tmp_path):
    backend = stock(corrected(english, tmp_path / "a", ["Pol|ish", "polish"]).featured)
    assert [pieces_in(backend, "a ", word, "") for word in ("Polish", "polish")] == [["Pol", "ish"], ["polish"]]
    (entry,) = corrected(english, tmp_path / "b", ["Pol|ish", "polish"], lowercase=True).featured.review.not_kept
    assert (entry.cut, entry.reason) == ("Pol|ish", "the recipe's normaliser makes it the same word as polish")


def test_pruning_keeps_what_is_pinned(english, kabyle, tmp_path):
    corrections = [*ENGLISH, "right", "t|hem", "雨|天"]
    base = corrected(english, tmp_path / "a", corrections, vocab_size=900).featured
    pruned = prune(base.tokenizer, kabyle, tmp_path / "b", keep=400)
    for cut in corrections:
        for before in ("", "a "):
            assert pieces_in(stock(pruned), before, cut.replace("|", ""), ".") == cut.split("|")


@pytest.mark.parametrize("options", [{}, {"recipe": "kabyle", "byte_fallback": True}, {"split": "qwen2"}], ids=str)
def test_our_own_tools_agree_with_the_library(english, tmp_path, cli, options):
    result = corrected(english, tmp_path, ENGLISH, **options).featured
    text = bundled_text("eng_Latn") * 3
    cut = split(result.tokenizer, text)
    assert list(cut.ids) == stock(result).encode(text).ids
    assert "".join(segment.text for segment in cut.segments) == text
    assert [segment.text for segment in split(result.tokenizer, "Freedoms").segments] == ["Free", "dom", "s"]
    assert result.llama_cpp.pre is None
    assert "corrected words apart" in cli("inspect", str(result.folder))


@pytest.mark.slow
def test_the_command_lists_what_is_not_kept_and_what_changed(english, write, tmp_path, cli):
    files = [write("a.txt", "ri|ghts\nfree|dom"), write("b.csv", "word,cuts\nrights,right|s\nwent,go|ed")]
    command = ["train", str(english), "--vocab-size", "600", "--baseline", "bytes", "--out", str(tmp_path / "out")]
    cli(*command)
    command += ["--corrections", str(files[0]), "--corrections", str(files[1]), "--earlier", str(tmp_path / "out/600")]
    (result,) = json.loads(cli(*command, "--words-to-check", "3", "--json"))["results"]
    assert (result["corrections"]["given"], result["corrections"]["kept"]) == (3, 2)
    assert [entry["reason"] for entry in result["not_kept"]] == ["in line 3, the parts do not spell the word (b.csv)"]
    changed = {word["word"]: (word["before"], word["after"]) for word in result["changes"]["words"]}
    assert changed["rights"] == ("rights", "right|s")
    assert (result["changes"]["f1_after"], result["changes"]["is_held_out"]) == (1, False)
    assert len(result["words_to_check"]) == 3


def test_the_bench_says_how_many_gold_words_come_back(write, cli):
    # A token for each byte gives back only the words that are cut between all their letters.
    output = cli("morphemes", str(write("gold.txt", "a|b\nc|d|e\ncat|s")), "-t", "bytes")
    assert "Of 3 gold words, these many come back as cut: 2 with" in output


def test_unigram_is_refused(english, tmp_path):
    with pytest.raises(OptionError, match="only in training a BPE"):
        corrected(english, tmp_path, ENGLISH, method="unigram")


GOLD = "right|s\nfree|dom\nnation|s\nlaw|s\nequal|ly\nact|s\nmember|s\nprotect|ion\neducat|ion\nperson|al"


@pytest.mark.parametrize("recipe", ["default", pytest.param("morphemes", marks=pytest.mark.slow)])
def test_a_correction_beats_the_gold_and_is_in_no_score(english, tmp_path, recipe):
    gold = parse_gold(GOLD)
    first = train(english, tmp_path / "a", vocab_size=600, recipe=recipe, gold=gold).featured
    options = {"recipe": recipe, "gold": gold, "earlier": first.tokenizer}
    second = corrected(english, tmp_path / "b", ["r|ights", "Free|dom"], **options).featured
    assert_kept(second, ["r|ights", "free|dom"])
    assert (first.stats["morphemes"]["words_scored"], second.stats["morphemes"]["words_scored"]) == (10, 8)

    backend = stock(first)
    come_back = [
        cut
        for cut in GOLD.split()
        if [*filter(None, pieces_in(backend, "a ", cut.replace("|", ""), ""))] == cut.split("|")
    ]
    assert first.stats["gold_words"] == {"words": 10, "come_back": len(come_back)}
    assert first.review.gold_missed
    assert not {"|".join(pieces_of(entry)) for entry, _ in first.review.gold_missed} & set(come_back)

    changes = second.review.changes
    assert (changes.words[0].word, changes.words[0].after) == ("rights", {1})
    assert (changes.words_scored, changes.is_held_out) == (8, True)
    assert changes.f1_after == second.stats["morphemes"]["f1"]


@pytest.mark.slow
def test_f1_before_is_the_earlier_held_out_score(english, tmp_path):
    options = {"recipe": "morphemes", "gold": parse_gold(GOLD)}
    first = train(english, tmp_path, vocab_size=600, **options).featured
    second = corrected(english, tmp_path, ["every|one"], earlier=first.tokenizer, **options).featured
    assert second.review.changes.f1_before == first.stats["morphemes"]["f1"]


def test_morphemes_are_learned_from_corrections_alone(english, tmp_path):
    plurals = ["nation|s", "law|s", "act|s", "member|s", "people|s", "freedom|s", "purpose|s", "principle|s"]
    plain = train(english, tmp_path / "a", vocab_size=900).featured
    taught = corrected(english, tmp_path / "b", plurals, recipe="morphemes", vocab_size=900).featured
    others = ["rights", "interests", "parents", "groups", "services", "articles", "standards", "governments"]

    def plurals_found(result):
        return sum(pieces_in(stock(result), "a ", word, "")[-1] == "s" for word in others)

    assert plurals_found(taught) > plurals_found(plain)
    assert corrected(english, tmp_path / "c", ["a"], recipe="morphemes").featured.passed


def test_words_to_check_are_frequent_and_uncertain(write, tmp_path):
    text = "\n".join(f"Cats, cats and dogs {number}; elephant" for number in range(20)) + "\nrare cow"
    corpus = write("corpus.txt", text)
    words = train(corpus, tmp_path / "a", vocab_size=400, words_to_check=4).featured.review.words
    # With no gold, it is count × gaps: 20 × 7, 40 × 3, 20 × 3 and 20 × 2.
    assert [(word.word, word.count) for word in words] == [("elephant", 20), ("cats", 40), ("dogs", 20), ("and", 20)]
    gold = parse_gold("elephant\ndog|s")
    words = corrected(corpus, tmp_path / "b", ["cat|s"], gold=gold, words_to_check=9).featured.review.words
    assert (words[0].word, words[-1].word) == ("dogs", "elephant")
    assert "cats" not in [word.word for word in words]


def test_a_word_list_gives_only_its_edited_and_ticked_rows(write):
    rows = [
        "word,cuts,count,tokenizer's cuts,right",
        "cats,cat|s,9,ca|ts,",
        "dogs,do|gs,5,do|gs,",
        "Praha,Praha,2,Praha,x",
    ]
    corrections = read_corrections([write("words.csv", "\n".join(rows))])
    assert corrections.words == (GoldWord("cats", frozenset({3})), GoldWord("Praha", frozenset()))
    with pytest.raises(CorpusError, match="no correction yet"):
        read_corrections([write("untouched.csv", f"{rows[0]}\n{rows[2]}")])


def test_what_a_spreadsheet_has_spoilt_is_no_correction(write):
    head = "word,cuts,count,tokenizer's cuts,right\n"
    corrections = read_corrections([write("a.csv", f"{head}03/01/26,03/01/26,1,03/01/26,x\ncats,cat|s,1,cats,")])
    assert [word.word for word in corrections.words] == ["cats"]
    assert "a number or a date" in corrections.unusable[0].reason
    with pytest.raises(CorpusError, match="encoding that lacks its letters: line 2"):
        read_corrections([write("b.csv", f"{head}u?al,u?|al,1,u?al,")])
    legacy = write("c.csv", f"{head}fenêtres,fenêtre|s,1,fenêtres,".encode("cp1252"))
    assert "c.csv is not Unicode" in read_corrections([legacy]).notes[0]


def test_lists_read_back_and_the_last_entry_wins(write):
    words = [GoldWord("-ish", frozenset({1})), GoldWord("col·lecció", frozenset({7})), GoldWord("word", frozenset())]
    assert read_corrections([write("saved.csv", corrections_csv(words))]).words == tuple(words)
    paths = [write("a.txt", "Praha\nca|ts\ndog|s"), write("b.txt", "cat|s")]
    assert list(map(pieces_of, read_corrections(paths).words)) == [("Praha",), ("dog", "s"), ("cat", "s")]
