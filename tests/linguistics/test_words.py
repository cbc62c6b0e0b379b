from tokenloupe import load_corpus


def words_in(entries):
    return [entry["word"] for entry in entries]


def test_the_costliest_words(cli, write):
    path = write("x.txt", "a a a a, “the” the the. iẓri elephants")
    output = cli.json("words", path, "-t", "bytes", "-t", "xlm-roberta-base")
    # With its space, `the` is 4 bytes and `elephants` 10: 3 × 3 and 1 × 9 beyond one token; then 6 and 4 × 1.
    counts = [(entry["word"], entry["count"]) for entry in output["costliest"]]
    assert counts == [("the", 3), ("elephants", 1), ("iẓri", 1), ("a", 4)]
    assert output["most_different"][0]["tokens"] == [4, 1]
    assert words_in(output["lost"]) == ["iẓri"]
    assert "iẓri" not in words_in(output["most_different"])


def test_the_bytes_of_one_character_stay_in_one_piece(cli, write):
    (entry,) = cli.json("words", write("x.txt", "iẓri"), "-t", "bytes")["costliest"]
    assert entry["pieces"] == [["i", "ẓ", "r", "i"]]


def test_the_finding_names_a_common_word_that_is_lost(cli, write):
    output = cli("words", write("amh.txt", "ሰው እና ውሃ እና ቤት እና ሰው"), "-t", "mbert")
    assert "loses characters in “እና”" in output.splitlines()[0]


def test_a_text_without_spaces_is_refused(cli, write):
    thai = write("tha.txt", "\n".join(load_corpus().units("tha_Thai")))
    assert "without spaces" in cli.error("words", thai, "-t", "bytes")


def test_a_rare_loss_is_said_though_its_list_is_folded(cli, write):
    command = ("words", write("x.txt", "tamazight tamazight iẓri"), "-t", "xlm-roberta-base")
    assert "loses text, as in “iẓri”" in cli(*command)
    assert "loses 1" in cli(*command, "--verbose")
