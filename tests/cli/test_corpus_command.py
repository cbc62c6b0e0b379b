from ..support import zipped

TABLE = "id,Kabyle,English\n1,Azul fell-ak.,Hello there.\n2,Tanemmirt.,N/A\n"


def test_it_shows_each_text_and_what_was_left_out(cli, write):
    shown = cli("corpus", write("c.zip", zipped({"t.csv": TABLE, "paper.pdf": b"%PDF-1.7"})))
    assert "[x] column “Kabyle”: Kabyle (kab_Latn), from the column's name; 2 lines, 23 characters" in shown
    assert "Azul fell-ak." in shown
    assert "[ ] column “id”: 2 lines, 2 characters; left out: it holds numbers" in shown
    assert "paper.pdf: left out." in shown
    assert "“N/A” counted as missing" in shown
    assert shown.startswith("Read 2 aligned texts, 35 characters; 2 left out.\n")


def test_its_json_follows_the_options(cli, write):
    path = write("t.csv", TABLE.replace("Azul", "Şi"), "cp1250")
    options = ["--column", "Kabyle", "--language", "ro", "--encoding", "cp1250"]
    description = cli.json("corpus", path, *options)
    assert description["languages"] == ["ron_Latn"]
    (file,) = description["files"]
    assert file["encoding"] == "Windows-1250"
    assert [(text["source"], text["counted"]) for text in file["texts"]] == [
        ("Kabyle", True),
        ("id", False),
        ("English", False),
    ]
    assert file["texts"][0]["first_lines"] == ["Şi fell-ak.", "Tanemmirt."]


def test_a_column_that_is_not_there_fails(cli, write):
    assert "no column “Zulu”" in cli.error("corpus", write("t.csv", TABLE), "--column", "Zulu")
