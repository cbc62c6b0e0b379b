import pytest

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.formats.recognition import FORMATS

from ...support import ROOT
from ..gguf_files import small_gguf
from ..tokenizer_inputs import BYTES_JSON


def name_endings():
    endings = []
    for file_format in FORMATS:
        endings += file_format.name_endings
    return endings


def test_the_docs_list_each_format():
    page = (ROOT / "docs" / "tokenizers.md").read_text(encoding="utf-8")
    table = page.partition("| Format |")[2].partition("\n\n")[0]
    documented = {}
    for row in table.replace("`", "").splitlines()[2:]:
        name, endings, *_ = row.removeprefix("| ").split(" | ")
        documented[name] = tuple(endings.split(", "))
    assert documented == {file_format.name: file_format.name_endings for file_format in FORMATS}


@pytest.mark.parametrize("ending", name_endings())
def test_a_folders_file_is_found_by_its_name_and_read_by_its_content(write, tmp_path, ending):
    write("folder/notes.json", "{}")
    path = write(f"folder/my-{ending}", small_gguf(tmp_path).read_bytes())
    tokenizer = load_tokenizer(path.parent)
    assert tokenizer.origin.place == path.name
    assert tokenizer.encode("ab") == [95]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t.json", b'{"model": {"vocab": {"a"', "cut off or damaged"),
        ("t.json", b'{"model": {"type": "BPE"}}', "not a valid tokenizer"),
        ("t.json", b'{"architectures": []}', "JSON, but not a tokenizer"),
        ("t.json", b"<!DOCTYPE html>", "not JSON"),
        pytest.param("t.json", b"[" * 100_000, "damaged", id="deeply nested"),
        ("t.json", b"", "is empty"),
        ("t.model", b"version https://git-lfs.github.com/spec/v1", "LFS pointer"),
        ("t.model", b"\n\x0e\n\x05<unk>\x15", "cut off or damaged"),
        ("t.tiktoken", b"IQ== 0\nIg== 1\nIw", "line 3"),
        ("t.gguf", b"PK\3\4....", "not a GGUF"),
        ("t.gguf", b"GGUF\3\0\0\0\0\0", "cut off"),
        ("t.gguf", b"GGUF\3\0\0\0" + b"\0" * 16, "holds no tokenizer"),
        ("vocab.json", b'{"a": 0}', "needs its merges.txt"),
        ("vocab.bpe", b"#version: 0.2\nt a\n", "needs its vocab.json"),
        ("tekken.json", b'{"config": {}, "vocab": []}', "Tekken file, but is damaged"),
        ("notes.txt", b"Dear diary\n", "not a tokenizer file"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\xff", "not a tokenizer file"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(cli, write, name, content, said):
    assert said in cli.error("split", "-t", write(name, content), "x")


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("bpe.codes", "#version: 0.2\nt a\nl a</w>\n", "subword-nmt"),
        ("codes", "t a 120\r\nl a</w> 98\r\n", "fastBPE"),
        ("m.vocab", "<unk>\t0\n▁\t-2.19\nta\t-1e-05\n", "SentencePiece .vocab"),
        ("dict.txt", "▁the 1200\n, 900\n", "with their counts"),
        ("vocab.json", '{"<pad>": 0, "|": 1, "ɛ": 2, "[UNK]": 3}', "character vocabulary"),
        ("vocab.json", '{"kab": {"<pad>": 0, "|": 1, "ɛ": 2}}', "character vocabulary"),
    ],
)
def test_what_cannot_be_run_is_refused_by_its_real_name(cli, write, name, content, said):
    message = cli.error("split", "-t", write(name, content), "x")
    assert said in message
    assert "WordPiece" not in message
    assert "merges.txt" not in message


def test_a_choice_that_would_be_ignored_is_refused(cli, write):
    path = write("t.json", BYTES_JSON)
    assert "records how it splits" in cli.error("split", "-t", f"{path}#llama3", "a")
