import pytest

from tokenloupe import load_corpus

from .samples import CLEAN, texts


def test_parts_of_each_language_are_joined(write):
    paths = []
    for code, lines in CLEAN.items():
        for part, line in zip(("dev", "devtest", "x"), lines, strict=True):
            paths.append(write(f"{code}.{part}", line))
    assert texts(*paths) == CLEAN


def test_two_spellings_of_one_language_are_both_kept(write):
    corpus = load_corpus(write("old.kab", "aγrum"), write("new.kab", "aɣrum"))
    assert [language.code for language in corpus.languages] == ["kab_Latn", "kab_Latn_2"]
    assert [language.name for language in corpus.languages] == ["Kabyle (old.kab)", "Kabyle (new.kab)"]


@pytest.mark.parametrize(
    "names",
    [
        ["Zulu/hare.txt", "Zulu/sun.txt"],
        ["Zulu stories/1/a.txt", "Zulu stories/2/a.txt"],
        ["all/zul/1.txt", "all/zul/2.txt"],
        ["stories/zul_1.txt", "stories/zul_2.txt", "stories/zul_3.txt"],
    ],
)
def test_a_folder_of_stories_is_one_language(write, tmp_path, names):
    for name in names:
        write(name, name)
    assert texts(tmp_path / names[0].split("/")[0]) == {"zul_Latn": names}


def test_files_named_for_languages_keep_them_in_a_folder_named_for_one(write, tmp_path):
    write("Kabyle/train.en", "Hello")
    write("Kabyle/train.kab", "Azul")
    assert texts(tmp_path / "Kabyle") == {"eng_Latn": ["Hello"], "kab_Latn": ["Azul"]}


def test_level_translations_into_one_language_stay_apart(write, tmp_path):
    for name in ("ref.eng-GB.txt", "ref.eng-US.txt", "ref.fra.txt"):
        write(f"c/{name}", "a\nb")
    assert list(texts(tmp_path / "c")) == ["eng_Latn", "eng_Latn_2", "fra_Latn"]
