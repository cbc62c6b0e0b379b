import pytest

UNKNOWN = "my notes"


def suggestions(cli, path):
    """By the letter found, for look-alikes and for the other letters that have a suggestion."""
    suggested = {}
    for finding in cli.json("spelling", path)["texts"][0]["findings"]:
        if finding["kind"] == "lookalike" or finding["replacement"]:
            suggested[finding["found"]] = finding["replacement"]
    return suggested


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("kab_Latn", "Σli yečča aγrum, yef Γef уemma", {"Σ": "Ɛ", "γ": "ɣ", "Γ": "Ɣ", "у": "y"}),
        ("kab_Latn", "yeγli yeyli tama", {"γ": "ɣ"}),
        ("hau_Latn", "қasa бera Қano gidа da ruwa", {"қ": "ƙ", "б": "ɓ", "Қ": "Ƙ", "а": "a"}),
        ("ewe_Latn", "Eυe Ðevi ηutsu kpͻ", {"υ": "ʋ", "Ð": "Ɖ", "η": "ŋ", "ͻ": "ɔ"}),
        ("ful_Latn", "бiɗɗo ηari", {"б": "ɓ", "η": "ŋ"}),
        ("aze_Latn", "Әli vә mǝn gəldik", {"Ә": "Ə", "ә": "ə", "ǝ": "ə"}),
        ("che_Cyrl", "хIара к1ант дӀа цІа 2010 шо", {"I": "Ӏ", "1": "Ӏ", "І": "Ӏ"}),
        ("rus_Cyrl", "мoлoкo и xлеб, ещë Cаша", {"o": "о", "x": "х", "ë": "ё", "C": "С"}),
        ("kaz_Cyrl", "бiз сy əке және Windowsта Appleдың өнімдері мен құралдары", {"i": "і", "y": "у", "ə": "ә"}),
        ("chv_Cyrl", "чăваш чĕлхи çын", {"ă": "ӑ", "ĕ": "ӗ", "ç": "ҫ"}),
        ("oss_Cyrl", "æвзаг", {"æ": "ӕ"}),
        ("tur_Latn", "șu daǧ", {"ș": "ş", "ǧ": "ğ"}),
        ("urd_Arab", "كتاب خوب", {"ك": "ک"}),
        ("eng_Latn", "IFNγ and TNFα, γ-rays, λόγος", {"γ": None, "α": None}),
        ("eng_Latn", "the wσrd and the word", {"σ": "o"}),
        (UNKNOWN, "Σli yesεa aγrum Oran yemma", {"Σ": "Ɛ", "ε": "ɛ", "γ": "ɣ"}),
        (UNKNOWN, "Σli Oran yemma", {"Σ": None}),
        (UNKNOWN, "хIара кIант", {"I": None}),
        (UNKNOWN, "これはiPhoneです", {}),
    ],
)
def test_a_look_alike_is_given_the_letter_that_it_stands_for_or_none(cli, write, language, text, expected):
    assert suggestions(cli, write(f"{language}.txt", text)) == expected


@pytest.mark.parametrize(
    ("language", "text", "fixed"),
    [
        ("twi_Latn", "εyε papa paa λέγε", "ɛyɛ papa paa λέγε"),
        ("ewe_Latn", "pέpi", "pɛ́pi"),
        ("che_Cyrl", "1аж к1ант 10а 1 II-гӏа хIара", "ӏаж кӏант 10а 1 II-гӏа хӏара"),
    ],
)
def test_only_the_places_where_it_stands_in_are_fixed(cli, write, tmp_path, language, text, fixed):
    cli("spelling", write(f"{language}.txt", text), "--fix", "lookalike", "--out", tmp_path)
    assert (tmp_path / f"{language}.mended.txt").read_text(encoding="utf-8") == f"{fixed}\n"


def test_a_look_alike_with_no_suggestion_is_still_reported(cli, write):
    assert cli("spelling", write("my notes.txt", "Σli Oran")).startswith("In 1 place, it is not certain what")


def test_the_user_chooses_another_letter(cli, write, tmp_path):
    path = write("kab_Latn.txt", "aγrum yesεa δu")
    cli("spelling", path, "--replace", "γ=gh", "--replace", "U+03B4=ḍ", "--out", tmp_path)
    assert (tmp_path / "kab_Latn.mended.txt").read_text(encoding="utf-8") == "aghrum yesεa ḍu\n"
    assert "not among the letters" in cli.error("spelling", path, "--replace", "λ=l")
