from tokenloupe import load_corpus


def test_the_bundled_text_has_every_complete_translation():
    corpus = load_corpus()
    assert len(corpus.languages) == 521
    assert len({language.code[:3] for language in corpus.languages}) == 440
    assert {len(corpus.units(language.code)) for language in corpus.languages} == {30}
    assert corpus.units("eng_Latn")[2] == "Everyone has the right to life, liberty and the security of person."
