import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import pytest

from tokenloupe import load_corpus
from tokenloupe.cli.main import main
from tokenloupe.corpora.files import zstd
from tokenloupe.corpora.gathering import gather_with_notes
from tokenloupe.corpora.loading import corpus_from_files
from tokenloupe.errors import LimitError

from ..support import zipped
from .samples import CLEAN, ENGLISH, SPANISH, texts


def test_a_zip_with_a_gzip_and_the_usual_litter(write):
    members = {"c/eng.txt": "\n".join(ENGLISH), "c/spa.txt.gz": gzip.compress("\n".join(SPANISH).encode())}
    litter = {"__MACOSX/c/._eng.txt": b"\0\5", "c/.DS_Store": b"\0\1", "c/README.md": "About"}
    assert texts(write("c.zip", zipped(members | litter))) == CLEAN


def tarred(members):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return output.getvalue()


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_each_compression_around_a_file_and_around_a_tar(write, suffix):
    compress = COMPRESSORS[suffix]
    english = "\n".join(ENGLISH).encode()
    spanish = "\n".join(SPANISH).encode()
    assert texts(write(f"eng.txt.{suffix}", compress(english)), write("spa.txt", spanish)) == CLEAN
    corpus = load_corpus(write(f"c.tar.{suffix}", compress(tarred({"./c/spa.txt": spanish, "./c/eng.txt": english}))))
    in_a_worker = pickle.loads(pickle.dumps(corpus))
    assert {code: in_a_worker.units(code) for code in corpus.readers} == CLEAN


def test_the_index_of_a_zip_is_read_once_however_many_files_it_has(write, monkeypatch):
    path = write("Zulu.zip", zipped({f"{number}.txt": f"indaba {number}" for number in range(30)}))
    opened = []
    open_zip = zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or open_zip(file))
    assert len(corpus_from_files([path], max_mb=1).units("zul_Latn")) == 30
    assert opened == [path]


BIG = b"a\n" * 600_000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.zip", zipped({"a.txt": BIG})),
        *[(f"x.txt.{suffix}", compress(BIG)) for suffix, compress in COMPRESSORS.items()],
        ("cut.txt.gz", gzip.compress(BIG * 2)[:-9]),
        ("x.tgz", gzip.compress(tarred({"a.txt": BIG}))),
        ("x.tar", tarred({"a.txt.gz": gzip.compress(BIG)})),
        ("x.xlsx", zipped({"a.txt": BIG})),
        ("x.docx", zipped({"a.txt": BIG})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_limit_counts_the_unpacked_size(write, name, content):
    with pytest.raises(LimitError, match="limit of 1 MB"):
        corpus_from_files([write(name, content)], max_mb=1)


def folder_of(tmp_path, files):
    for name, content in files.items():
        path = tmp_path / "c" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "c"


def gathered(path):
    files, notes = gather_with_notes([path])
    return [file.place for file in files], notes


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_name_alone_makes_no_licence_and_all_that_is_passed_over_is_named(tmp_path, write, is_zipped):
    read = {
        "licence_de_chasse.txt": "Il a perdu sa licence de chasse.",
        "licenciement_fra.txt": "Il est parti.",
        "metadata_train.csv": "a.wav|Il est parti.\nb.wav|Elle est venue.",
        "readmechanics.txt": "Gears turn.",
    }
    others = {
        ".git/HEAD": "ref",
        ".git/config": "[core]",
        "README.md": "About",
        "licence.txt": "Copyright 2020. All rights reserved.",
        "metadata_dev.tsv": "URL\tdomain\ttopic\nhttps://example.org/a\tnews\tcrime and law\n",
    }
    path = write("c.zip", zipped(read | others)) if is_zipped else folder_of(tmp_path, read | others)
    assert gathered(path) == (
        list(read),
        [
            "Passed over, as hidden or system files: .git.",
            "Passed over, as a readme, licence or metadata: README.md, licence.txt, metadata_dev.tsv.",
        ],
    )


def test_links_and_empty_archives_are_named(tmp_path):
    folder = folder_of(tmp_path, {"a.txt": "Azul", "none.zip": zipped({})})
    (folder / "gone.txt").symlink_to("missing.txt")
    (folder / "loop").symlink_to(folder)
    files, notes = gathered(folder)
    assert files == ["a.txt"]
    assert [note.rpartition(": ")[2] for note in notes] == ["gone.txt.", "loop.", "none.zip."]


@pytest.mark.slow
@pytest.mark.parametrize("out", ["out", "."])
def test_training_into_the_corpus_folder_twice_gives_the_same_tokenizer(tmp_path, out):
    folder = folder_of(tmp_path, {"eng.txt": "\n".join(load_corpus().units("eng_Latn"))})
    made = []
    for _ in range(2):
        main(["train", str(folder), "--vocab-size", "400", "--baseline", "bytes", "--out", str(folder / out)])
        made.append((folder / out / "400" / "tokenizer.json").read_bytes())
    assert made[0] == made[1]
    (folder / out / "400" / "tokenizer.zip").rename(folder / "sent to Anna.zip")
    files, notes = gathered(folder)
    assert files == ["eng.txt"]
    assert "tokenloupe's output" in notes[0]


def test_reports_cards_and_tables_of_results_are_known_under_any_name(tmp_path, capsys):
    folder = folder_of(tmp_path, {"eng.txt": "\n".join(ENGLISH)})
    corpus = ["-t", "bytes", "--corpus", str(folder)]
    main(["report", *corpus, "--out", str(folder / "a.html")])
    main(["card", "bytes", "--corpus", str(folder), "--out", str(folder / "kit")])
    for form in ("csv", "json", "markdown", "latex"):
        capsys.readouterr()
        main(["compare", *corpus, "--format", form])
        (folder / f"{form}.txt").write_text(capsys.readouterr().out, encoding="utf-8")
    assert len(list(folder.iterdir())) == 7
    assert gathered(folder)[0] == ["eng.txt"]


def test_a_fixed_copy_is_passed_over_only_beside_its_original(tmp_path):
    articles = load_corpus().units("fra_Latn")
    original = "\n".join(articles[:15])
    files = {
        "fixed/fra_Latn.mended.txt": original,
        "more.txt": "\n".join(articles[15:]),
        "story.txt": original.replace("é", "e\u0301").replace("o", "\u043e", 20),
    }
    folder = folder_of(tmp_path, files)
    assert gathered(folder) == (
        ["more.txt", "story.txt"],
        ["Passed over, as a fixed copy of another text here: fixed/fra_Latn.mended.txt."],
    )
    (folder / "story.txt").unlink()
    assert gathered(folder) == (["fixed/fra_Latn.mended.txt", "more.txt"], [])


@pytest.mark.parametrize("suffix", ["odt", "doc", "ods", "xls", "pdf", "rtf", "srt", "sfm", "tbt", "tab", "tmx"])
def test_text_is_text_whatever_its_suffix(write, suffix):
    assert list(texts(write(f"train.{suffix}", "\n".join(ENGLISH))).values()) == [ENGLISH]
