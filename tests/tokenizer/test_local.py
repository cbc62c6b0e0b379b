"""Tokenizers on this machine: their names, zips, and folders that are missing."""

import shutil

import pytest
from tokenizers import Tokenizer

from tokenloupe import compare, load_corpus, load_tokenizer, train
from tokenloupe.errors import LimitError, TokenizerError
from tokenloupe.tokenizer.loading import from_path

from ..support import zipped


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two different tokenizers, both called my-default-300."""
    home = tmp_path_factory.mktemp("home") / "amina_secret"
    home.mkdir()
    results = []
    for code in ("kab_Latn", "deu_Latn"):
        corpus = home / f"{code}.txt"
        corpus.write_text("\n".join(load_corpus().units(code)), encoding="utf-8")
        results += train(corpus, home / code, vocab_size=300).results
    return results


def test_two_tokenizers_of_one_name_get_a_row_each(made):
    first, second = (result.tokenizer for result in made)
    comparison = compare([first, second, first], languages=["fra"], baseline=second)
    assert list(comparison.labels.values()) == ["my-default-300", "my-default-300 (2)"]
    assert comparison.baseline == "my-default-300 (2)"
    for row, result in zip(comparison.rows, made, strict=True):
        stock = Tokenizer.from_file(str(result.folder / "tokenizer.json"))
        assert row.tokens == sum(len(stock.encode(unit).ids) for unit in load_corpus().units("fra_Latn"))


def test_every_command_tells_them_apart(made, cli, write):
    both = ["-t", made[0].folder, "-t", made[1].folder]
    names = ["my-default-300", "my-default-300 (2)"]
    assert [result["tokenizer"] for result in cli.json("split", *both, "Azul")["results"]] == names
    assert f"{made[1].folder} is shown as my-default-300 (2)" in cli.err
    assert cli("inspect", made[0].folder, "--overlap", made[1].folder).endswith(" of my-default-300 (2).\n")
    assert cli.json("words", *both, write("fra.txt", "Bonjour tout le monde."))["tokenizers"] == names
    for command in (
        ["compare", "--languages", "fra"],
        ["alphabet", "--letters", "a b"],
        ["morphemes", write("gold.txt", "yewwi|t\nyenna|yas\n")],
    ):
        assert [row["tokenizer"] for row in cli.json(*command, *both)["rows"]] == names


def test_nothing_written_names_a_folder(made, cli, tmp_path):
    home = made[0].folder.parents[1]
    first, second = (result.folder for result in made)
    both = ["-t", first, "-t", second / "tokenizer.json"]
    corpus = home / "kab_Latn.txt"
    gold = home / "gold.txt"
    gold.write_text("yewwi|t\nyenna|yas\n")
    recipe = shutil.copy(first / "recipe.yaml", home / "mine.yaml")
    cli("card", first, "--baseline", second, "--corpus", corpus, "--out", tmp_path / "kit")
    cli("report", *both, "--corpus", home / "kab_Latn.txt", "--file", corpus, "--out", tmp_path / "report.html")
    for form in ("csv", "json", "markdown", "latex"):
        table = cli("compare", *both, "--corpus", corpus, "--format", form, "--chart", tmp_path / "chart.svg")
        (tmp_path / f"table.{form}").write_text(table, encoding="utf-8")
    cli("morphemes", *both, gold, "--csv", tmp_path / "words.csv")
    cli("convert", first, "--out", tmp_path / "converted")
    sources = ["--recipe", recipe, "--gold", gold, "--baseline", first, "--test", home / "deu_Latn.txt"]
    cli("train", corpus, *sources, "--out", tmp_path / "trained")
    cli("extend", second, corpus, "--add", 10, "--out", tmp_path / "extended")
    cli("prune", first, corpus, "--keep", 280, "--out", tmp_path / "pruned")

    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) > 30
    assert [path for path in written if b"amina" in path.read_bytes()] == []
    assert "my-default-300 (2)" in (tmp_path / "kit" / "model-card-section.md").read_text(encoding="utf-8")


def test_a_name_is_its_own_and_never_that_of_a_folder_above(made, tmp_path, monkeypatch):
    folder = tmp_path / "amina" / "tuareg"
    load_tokenizer(made[0].folder).save(folder)
    assert load_tokenizer(folder).name == "tuareg"
    assert load_tokenizer(folder / "tokenizer.json").name == "tokenizer.json"
    monkeypatch.chdir(folder)
    assert load_tokenizer(".").name == "tuareg"
    monkeypatch.setenv("HOME", str(folder))
    assert load_tokenizer(".").name == "tokenizer"


def test_a_tokenizer_of_transformers_is_named_without_its_folder(made):
    from transformers import AutoTokenizer

    assert load_tokenizer(AutoTokenizer.from_pretrained(made[0].folder)).name == "my-default-300"


def test_a_zip_opens_under_its_name_however_it_was_packed(made, write):
    result = made[0]
    files = {path.name: path.read_bytes() for path in result.folder.iterdir()}
    by_macos = {f"mine/{name}": data for name, data in files.items()} | {"__MACOSX/mine/._tokenizer.json": b"\0"}
    for path, name in [
        (result.folder / "tokenizer.zip", "my-default-300"),
        (write("kabyle.zip", files["tokenizer.zip"]), "kabyle"),
        (write("mine.zip", zipped(by_macos)), "mine"),
    ]:
        tokenizer = load_tokenizer(str(path))
        assert (tokenizer.name, tokenizer.fingerprint) == (name, result.tokenizer.fingerprint)
        assert tokenizer.special_tokens == result.tokenizer.special_tokens


def test_a_bad_zip_is_refused_with_its_cause(made, write):
    whole = (made[0].folder / "tokenizer.zip").read_bytes()
    with pytest.raises(TokenizerError, match=r"cut\.zip is a damaged zip"):
        load_tokenizer(write("cut.zip", whole[:999]))
    with pytest.raises(TokenizerError, match=r"texts\.zip holds no tokenizer"):
        load_tokenizer(write("texts.zip", zipped({"kab.txt": "Azul"})))
    with pytest.raises(LimitError):
        from_path(write("large.zip", zipped({"tokenizer.json": " " * 3_000_000})), "large", max_mb=1)


@pytest.mark.parametrize("spec", ["out/8000", "gone/8000/", "gone/run/8000", "gone\\8000", "gone.zip"])
def test_a_missing_folder_is_not_blamed_on_the_hub(spec, cli, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    assert f"There is no file or folder {spec.rstrip('/')}." in cli.error("split", "-t", spec, "a")


def test_nor_is_it_when_the_hub_refuses_that_name(cli, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    hub.add("out/8000", behaviour=403)
    assert cli.error("split", "-t", "out/8000", "a").startswith("tokenloupe: There is no file or folder out/8000.")


def test_what_could_be_either_is_said_to_be_neither(cli, hub):
    message = cli.error("split", "-t", "gone/8000", "a")
    assert "not found on the Hub" in message
    assert "no file or folder" in message
