import pytest

from tokenloupe.corpora.loading import Inputs
from tokenloupe.linguistics.fixed_copies import name_of_copy

from ..corpora.formats.flex_exports import flex_export
from ..corpora.formats.reading_back import gold, offered
from ..corpora.samples import texts
from .irregular_text import IRREGULAR


def test_only_the_chosen_fixes_are_applied_and_only_to_a_copy(cli, write, tmp_path):
    path = write("kab.txt", IRREGULAR)
    cli("spelling", path, "--fix", "lookalike,invisible:U+200B", "--out", tmp_path)
    cli("spelling", path, "--fix", "all", "--out", tmp_path)
    some_fixed = (tmp_path / "kab_Latn.mended.txt").read_text(encoding="utf-8")
    all_fixed = (tmp_path / "kab_Latn.mended1.txt").read_text(encoding="utf-8")
    assert some_fixed == "Yesɛa ɣef d'wa d’wa d'wa\n\niz\u0323ri  azul a\u200dzul λόγος été\n"
    assert all_fixed == "Yesɛa ɣef d'wa d'wa d'wa\n\niẓri  azul azul λόγος été\n"
    assert path.read_text(encoding="utf-8") == IRREGULAR


def test_a_fix_that_the_corpus_does_not_need_is_refused(cli, write, tmp_path):
    assert "no fix typos" in cli.error("spelling", write("kab.txt", IRREGULAR), "--fix", "typos", "--out", tmp_path)


@pytest.mark.parametrize("original", ["kab.txt", "kab.txt, spelling fixed", "kab.txt, spelling fixed (2)"])
def test_a_copy_is_named_after_the_users_file(original):
    assert name_of_copy(original) == "kab.txt, spelling fixed"


def test_morphemes_and_translations_survive_with_the_same_fixes(cli, write, tmp_path):
    phrases = [("aγrum|-is n’|-ta d'|-ta l'|-ta", "His bread."), ("aɣ|-en aɣyul? iγ|-il", "Take it.")]
    export = flex_export(phrases, "kab").replace("<morphemes>", '<morphemes analysisStatus="guess">')
    path = write("tale.flextext", export.replace(' analysisStatus="guess"', "", 5))
    cli("spelling", path, "--fix", "all", "--out", tmp_path / "fixed")
    (copy,) = (tmp_path / "fixed").iterdir()
    assert copy.name == "kab_Latn.mended.flextext"
    assert texts(copy) == {
        "kab_Latn": ["aɣrumis n'ta d'ta l'ta", "aɣen aɣyul iɣil"],
        "eng_Latn": ["His bread.", "Take it."],
    }
    assert gold(copy) == (["aɣrum|is", "n'|ta", "d'|ta", "l'|ta", "aɣ|en"], ["aɣyul"])
    assert offered(copy)["guessed morphemes"] == ["iɣ -il"]
    assert [text.language.code for text in Inputs([copy]).read_for_making()[0]] == ["kab_Latn"]


def test_a_toolbox_copy_keeps_capitals_zeros_and_unnamed_languages(cli, write, tmp_path):
    record = "\\ref 1\n\\tx Aγrumis aɣen aɣyul\n\\mb aγrum -is aɣ -Ø -en aγ -x\n\\tr His bread.\n"
    cli("spelling", write("kab.txt", record), "--fix", "all", "--out", tmp_path / "fixed")
    (copy,) = (tmp_path / "fixed").iterdir()
    assert texts(copy) == {"kab_Latn": ["Aɣrumis aɣen aɣyul"], "x-tr": ["His bread."]}
    assert gold(copy) == (["Aɣrum|is", "aɣ|en"], ["aɣyul → aɣ|x"])
