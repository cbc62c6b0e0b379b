from tokenloupe import split


def test_any_languages_alphabet_can_be_guaranteed(trained):
    assert split(trained("a b\n", recipe="kabyle", alphabet="Hausa").tokenizer, "ƁɗƙƳ").lost_characters == 0
    assert split(trained("a b\n", recipe="kabyle").tokenizer, "ƁɗƙƳ").lost_characters == 4
