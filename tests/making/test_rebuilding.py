import hashlib
import json
import shutil
import zipfile

import pytest

from tokenloupe import load_corpus, load_tokenizer, prune, train
from tokenloupe.making.provenance import _language_named_by

from ..corpora.test_hub_data_sets import data_sets, shard  # noqa: F401
from .sample_corpora import bundled_text
from .small_bases import base_files, small_base
from .weights.test_model_writing import tied_model

KABYLE = bundled_text("kab_Latn")
ENGLISH = bundled_text("eng_Latn")
GOLD = "free|dom\nright|s\nhuman|s\nnation|al\neduc|ation\nbe|ing|s\nprotect|ion\nequal|ity\n"
BYTES = ("--baseline", "bytes")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def record_text(folder):
    return (folder / "inputs.json").read_text(encoding="utf-8")


def scatter(folder):
    """Give each file another name, and a subfolder of its own."""
    for number, path in enumerate(sorted(path for path in folder.rglob("*") if path.is_file())):
        (folder / f"moved/{9 - number}").mkdir(parents=True)
        path.rename(folder / f"moved/{9 - number}/file.bin")


@pytest.fixture
def rebuild(cli, tmp_path):
    def rebuilt(made, status=0):
        assert cli.run("rebuild", made, "--from", tmp_path / "in", "--out", tmp_path / "new", "--json") == status, (
            cli.err
        )
        answer = json.loads(cli.out)
        assert answer["equal"] is (status == 0)
        return answer

    return rebuilt


@pytest.fixture
def made(write, tmp_path):
    return train(write("in/kab.txt", KABYLE), tmp_path / "out", vocab_size=300).results[0].folder


@pytest.mark.slow
def test_one_size_of_a_sweep_with_every_kind_of_input_and_reading_option(cli, write, tmp_path, rebuild):
    rows = zip(bundled_text("fra_Latn").splitlines(), ENGLISH.splitlines(), strict=True)
    table = "My title\nFrench\tEnglish\tnote\n" + "".join(f"{a}\t{b}\tnot this one\n" for a, b in rows)
    table = table.encode("windows-1252", errors="replace")
    inputs = {
        "corpus": write("in/texts.tsv", table),
        "test": write("in/test.tsv", b"\n".join(table.split(b"\n")[:8])),
        "guide": write("in/guide.tsv", table + b"Bonjour\tHello\tno\n"),
        "gold": write("in/gold.txt", "A title\nword\n" + GOLD),
        "corrections": write("in/corrected.txt", GOLD),
    }
    options = ["--column", "French", "--column", "English", "--header", 2, "--encoding", "windows-1252"]
    for option, role in {
        "--test": "test",
        "--parallel": "guide",
        "--gold": "gold",
        "--corrections": "corrections",
    }.items():
        options += [option, inputs[role]]
    cli(
        "train",
        inputs["corpus"],
        "--recipe",
        "fair",
        "--vocab-size",
        "400,500",
        *options,
        *BYTES,
        "--out",
        tmp_path / "out",
    )

    text = record_text(tmp_path / "out/400")
    record = json.loads(text)
    for role, path in inputs.items():
        assert [(file["name"], file["sha256"]) for file in record[role]["files"]] == [(path.name, sha256(path))]
    assert record["guide"]["options"]["columns"] == ["French", "English"]
    assert tmp_path.name not in text
    scatter(tmp_path / "in")
    rebuild(tmp_path / "out/400")
    assert contents(tmp_path / "new") == contents(tmp_path / "out/400")


def test_a_zip_and_a_whole_sweep(cli, write, tmp_path, rebuild):
    train(write("in/kab.txt", KABYLE), tmp_path / "out", vocab_size=[300, 350])
    rebuild(tmp_path / "out")
    for size in ("300", "350"):
        assert contents(tmp_path / "new" / size) == contents(tmp_path / "out" / size)
    printed = cli("rebuild", tmp_path / "out/350/tokenizer.zip", "--from", tmp_path / "in", "--out", tmp_path / "z")
    assert "The bytes are equal" in printed
    assert contents(tmp_path / "z") == contents(tmp_path / "out/350")


@pytest.mark.slow
def test_a_folder_that_holds_a_sweep_and_a_study_is_rebuilt_whole(write, tmp_path, rebuild):
    corpus = write("in/kab.txt", KABYLE)
    train(corpus, tmp_path / "out", vocab_size=300)
    train(corpus, tmp_path / "out", vocab_size=350, recipe=["default", "phrases"])
    rebuild(tmp_path / "out")
    rebuilt = {path.parent.relative_to(tmp_path / "new") for path in (tmp_path / "new").rglob("tokenizer.json")}
    assert {path.as_posix() for path in rebuilt} == {"300", "default/350", "phrases/350"}


def test_all_that_is_missing_is_named_and_nothing_is_written(cli, write, tmp_path, rebuild):
    gold = write("in/gold.txt", GOLD)
    train(write("in/eng.txt", ENGLISH), tmp_path / "out", vocab_size=300, gold=gold)
    gold.unlink()
    write("in/eng.txt", ENGLISH.replace("a", "e"))
    answer = rebuild(tmp_path / "out/300", 1)
    assert [(one["role"], one["name"]) for one in answer["missing"]] == [("corpus", "eng.txt"), ("gold", "gold.txt")]
    assert "eng.txt (corpus), gold.txt (gold)" in cli.err
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out"}


def test_other_bytes_are_reported(cli, made, rebuild):
    (made / "README.md").write_text("Mine.")
    assert rebuild(made)["results"][0]["files"]["README.md"] is False
    (made / "tokenizer.json").write_bytes((made / "tokenizer.json").read_bytes() + b" ")
    rebuild(made, 1)
    assert "bytes differ" in cli.err


def test_folders_keep_their_order_and_languages_but_not_their_names(write, tmp_path, rebuild):
    lines = KABYLE.splitlines()
    write("in/Private/a.txt", "\n".join(lines[:10]))
    write("in/Private/aunt Ouardia/story.txt", "\n".join(lines[10:20]))
    write("in/Private/b.txt", "\n".join(lines[20:]))
    write("in/Private/English by Ouardia/one.txt", ENGLISH)
    write("in/Private/.secret", "hidden")
    with zipfile.ZipFile(tmp_path / "in/Private/more.zip", "w") as archive:
        archive.writestr("French/text.txt", bundled_text("fra_Latn"))
    (result,) = train(tmp_path / "in/Private", tmp_path / "out", vocab_size=400, balance_languages=True).results
    assert not any(name in record_text(result.folder) for name in ("Private", "Ouardia", "secret"))
    scatter(tmp_path / "in")
    rebuild(result.folder)
    assert json.loads((tmp_path / "new/stats.json").read_bytes())["corpus"] == result.stats["corpus"]
    assert record_text(tmp_path / "new") == record_text(result.folder)


@pytest.mark.parametrize(
    ("name", "kept"),
    [("Zulu stories", "zu"), ("kab_Latn", "kab-Latn"), ("alice", None), ("values-kab-night", "values-kab")],
)
def test_a_folder_is_reduced_to_its_language(name, kept):
    assert _language_named_by(name) == kept


def test_what_is_short_enough_to_guess_has_no_hash(write, tmp_path, rebuild):
    line = write("in/note.txt", "Ouardia lives by the mill.\n")
    gold = write("in/gold.txt", "free|dom\n")
    (result,) = train([write("in/eng.txt", ENGLISH), line], tmp_path / "out", vocab_size=300, gold=gold).results
    record = json.loads(record_text(result.folder))
    hashes = [file["sha256"] for role in ("corpus", "gold") for file in record[role]["files"]]
    assert hashes == [sha256(tmp_path / "in/eng.txt"), None, None]
    scatter(tmp_path / "in")
    rebuild(result.folder)


def test_a_file_that_is_read_with_another_is_an_input_too(write, tmp_path, rebuild):
    words = sorted(set(bundled_text("pol_Latn").split()))
    dictionary = write("in/pl.dic", "\n".join([str(len(words)), *words]).encode("iso8859-2", errors="ignore"))
    affixes = write("in/pl.aff", "SET ISO8859-2\n")
    (result,) = train(dictionary, tmp_path / "out", vocab_size=400).results
    rebuild(result.folder)
    affixes.unlink()
    assert [one["name"] for one in rebuild(result.folder, 1)["missing"]] == ["pl.aff"]


def test_text_in_memory_is_found_once_it_is_saved(write, tmp_path, rebuild):
    paragraphs = [f"{line}\nAgain." for line in ENGLISH.splitlines()]
    corpus = load_corpus(texts={"kab": KABYLE, "en": paragraphs, "fr": ["Un secret."]})
    (result,) = train(corpus, tmp_path / "out", vocab_size=300).results
    assert hashlib.sha256(b"Un secret.").hexdigest() not in record_text(result.folder)
    write("in/a.txt", KABYLE.replace("\n", "\r\n"), "utf-8-sig")
    write("in/b.json", json.dumps(paragraphs))
    assert [one["name"] for one in rebuild(result.folder, 1)["missing"]] == ["the text in French"]
    write("in/c.txt", "Un secret.\n")
    rebuild(result.folder)


def test_a_loaded_corpus_remembers_its_files_and_the_bundled_one_needs_none(write, tmp_path, rebuild):
    table = write("in/t.tsv", "a\tb\n" + "".join(f"{line}\tother words here\n" for line in KABYLE.splitlines()))
    corpus = load_corpus(table, column="a", language="kab", header=1)
    (result,) = train(corpus, tmp_path / "out", vocab_size=300).results
    rebuild(result.folder)
    assert contents(tmp_path / "new") == contents(result.folder)
    (result,) = train(load_corpus(), tmp_path / "out", vocab_size=300, languages=["Kabyle"]).results
    assert rebuild(result.folder)["inputs"] == []


@pytest.mark.slow
def test_a_base_from_the_hub_and_a_donor_in_a_zip(cli, hub, made, write, tmp_path, rebuild):
    hub.add("lab/base", base_files("byte-level"))
    options = ["--add", 20, "--keep", 700, "--word", "tlelli", "--method", "donor", "--donor", made]
    cli("extend", "lab/base", tmp_path / "in/kab.txt", *options, "--out", tmp_path / "longer")
    assert {one["role"] for one in rebuild(tmp_path / "longer", 1)["missing"]} == {"donor"}
    shutil.copy(made / "tokenizer.zip", tmp_path / "in/download.zip")
    rebuild(tmp_path / "longer")
    assert contents(tmp_path / "new") == contents(tmp_path / "longer")


@pytest.mark.slow
def test_a_base_that_was_given_in_code_is_found_once_it_is_saved(write, tmp_path, rebuild):
    from tokenizers import Tokenizer

    base = load_tokenizer(Tokenizer.from_str(small_base(write, "byte-level").read().json))
    prune(base, write("in/kab.txt", KABYLE), tmp_path / "small", keep=500)
    base.save(tmp_path / "in/base")
    rebuild(tmp_path / "small")


@pytest.mark.slow
def test_a_local_model_is_an_input_and_is_written_again(write, tmp_path, rebuild):
    base = small_base(write, "byte-level", tied_model())
    prune(base, write("in/kab.txt", KABYLE), tmp_path / "small", keep=500, model=True)
    assert "model.safetensors of base" in [one["name"] for one in rebuild(tmp_path / "small", 1)["missing"]]
    (tmp_path / "base").rename(tmp_path / "in/elsewhere")
    assert rebuild(tmp_path / "small")["results"][0]["files"]["model.safetensors"]
    assert contents(tmp_path / "new") == contents(tmp_path / "small")


@pytest.mark.slow
def test_hub_data_sets_are_fetched_again(cli, data_sets, tmp_path, rebuild):  # noqa: F811
    data_sets.add("datasets/lab/web", {"kab_Latn/train/0000.parquet": shard(text=KABYLE.splitlines())})
    data_sets.add("datasets/lab/test", {"data/kab.txt": "\n".join(KABYLE.splitlines()[22:]).encode()})
    options = ["--max-documents", 20, "--test", "lab/test:data/kab.txt", "--vocab-size", 300]
    cli("train", "lab/web", *options, *BYTES, "--out", tmp_path / "out")
    (tmp_path / "in").mkdir()
    found = [one["found"] for one in rebuild(tmp_path / "out/300")["inputs"]]
    assert found == ["lab/web", f"lab/test@{data_sets.repos['datasets/lab/test'].commit}:data/kab.txt"]
    assert contents(tmp_path / "new") == contents(tmp_path / "out/300")


def test_a_folder_with_no_record_or_a_bad_one_is_refused(cli, made, tmp_path):
    command = ["rebuild", made, "--from", tmp_path / "in", "--out"]
    assert "holds the original" in cli.error(*command, made)
    good = record_text(made)
    for text, message in [
        (good.replace('"kab.txt"', '"../../kab.txt"'), "must not hold a folder"),
        (good.replace('"version": 1', '"version": 2'), "newer version"),
        (good[:100], "damaged"),
    ]:
        (made / "inputs.json").write_text(text, encoding="utf-8")
        assert message in cli.error(*command, tmp_path / "new")
    (made / "inputs.json").unlink()
    assert "has no record of its inputs" in cli.error(*command, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_links_out_of_either_folder_are_not_followed(cli, made, tmp_path, rebuild):
    (tmp_path / "in/kab.txt").symlink_to((tmp_path / "in/kab.txt").rename(tmp_path / "kab.txt"))
    assert rebuild(made, 1)["missing"]
    (made / "inputs.json").symlink_to((made / "inputs.json").rename(tmp_path / "inputs.json"))
    assert "is a link" in cli.error("rebuild", made, "--from", tmp_path / "in", "--out", tmp_path / "new")


@pytest.mark.slow
def test_a_recipe_says_that_it_was_made_with_a_guide(cli, write, tmp_path):
    files = [write("kab.txt", KABYLE), write("eng.txt", ENGLISH)]
    train(files, tmp_path / "a", recipe="fair", vocab_size=300, parallel=files)
    recipe = shutil.copy(tmp_path / "a/300/recipe.yaml", tmp_path)
    assert not any(
        "made with" in warning
        for warning in train(files, tmp_path / "b", recipe=recipe, parallel=files).results[0].warnings
    )
    cli("train", *files, "--recipe", recipe, *BYTES, "--out", tmp_path / "c")
    assert "Warning: This recipe was made with a guide" in cli.err
    assert "made_with" not in (tmp_path / "c/300/recipe.yaml").read_text(encoding="utf-8")
