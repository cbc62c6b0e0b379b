"""The command line, from start to exit."""

import csv
import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tests.support import data
from tokenloupe.limits import MB
from tokenloupe.tokenizer.patterns import RECIPE_PATTERNS

from .figures import Figure
from .processes import HUB_IDS, OURS, Command, Run, rival, run, side_by_side
from .texts import mixed_corpus, prose


def split() -> Iterator[Figure]:
    our_command = (*OURS, "split", "-t", "gpt2", prose(200))
    their_command = rival("auto_tokenizer", "split", HUB_IDS["gpt2"], prose(200))
    side_by_side(our_command, their_command, rounds=1)  # Warms the cache.
    ours, theirs = side_by_side(our_command, their_command, rounds=7)
    yield Figure("`split`, gpt2", "An `AutoTokenizer` script", ours.seconds, theirs.seconds, "s", faster=2)


def compare() -> Iterator[Figure]:
    folder = data("flores200/dev")
    for name, target in (("gpt2", 10), ("xlm-roberta-base", 4)):
        run((*OURS, "split", "-t", name, "warm"))
        ours = []
        loops = []
        for _ in range(3):
            our_run = run((*OURS, "compare", "-t", name, "--corpus", folder, "--json"))
            *counts, loop = run(rival("auto_tokenizer", "count", HUB_IDS[name], folder)).output.splitlines()
            _require_same_counts(our_run, counts)
            ours.append(our_run.seconds)
            loops.append(float(loop.split()[1]))
        beside = "`AutoTokenizer` line by line, its loop alone"
        yield Figure(f"`compare`, {name}, FLORES dev", beside, median(ours), median(loops), "s", faster=target)


def _require_same_counts(ours: Run, their_counts: list[str]) -> None:
    counted = sum(row["tokens"] for row in json.loads(ours.output)["rows"])
    expected = sum(int(line.split()[1]) for line in their_counts)
    if abs(counted / expected - 1) > 0.001:  # AutoTokenizer rebuilds xlm-roberta's pipeline a little differently.
        raise RuntimeError(f"The two did different work: {counted:,} and {expected:,} tokens.")


def train() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        corpus = mixed_corpus(Path(folder) / "mixed.txt", 20 * MB)
        command = (*OURS, "train", corpus, "--out", f"{folder}/out", "--vocab-size")
        ours, sweep, bare, rust, ours_gpt2, bare_gpt2 = side_by_side(
            (*command, 16000),
            (*command, "2000,4000,8000,16000"),
            rival("trainers", "tokenizers", corpus, 16000, RECIPE_PATTERNS["words"]),
            rival("trainers", "rustbpe", corpus, 16000, RECIPE_PATTERNS["words"]),
            (*command, 16000, "--set", "split=gpt2"),
            rival("trainers", "tokenizers", corpus, 16000),
            rounds=3,
        )
    work = "`train`, 16k on 20 MB"
    yield Figure(work, "Bare `BpeTrainer`", ours.seconds, bare.seconds, "s", at_most=0.55)
    yield _memory(ours, bare, at_most=1)
    yield Figure(work, "Bare rustbpe", ours.seconds, rust.seconds, "s")
    yield _memory(ours, rust)
    work = "The same, split as GPT-2"
    yield Figure(work, "Bare `BpeTrainer`", ours_gpt2.seconds, bare_gpt2.seconds, "s", at_most=0.55)
    yield _memory(ours_gpt2, bare_gpt2, at_most=1)
    yield Figure("A sweep of four sizes, scored", "One size", sweep.seconds, ours.seconds, "s", at_most=1.3)


def scaling() -> Iterator[Figure]:
    """Each command on a usual input, and on ten times as much."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compares: list[Command] = []
        trains: list[Command] = []
        for megabytes in (3, 30):
            corpus = mixed_corpus(folder / f"{megabytes}.txt", megabytes * MB)
            compares.append((*OURS, "compare", "-t", "gpt2", "--corpus", corpus))
            trains.append((*OURS, "train", corpus, "--out", folder / "out", "--baseline", "bytes"))
        splits: list[Command] = []
        for characters in (20_000, 200_000):
            file = folder / f"{characters}.text"
            file.write_text(prose(characters), encoding="utf-8")
            splits.append((*OURS, "split", "-t", "gpt2", "--file", file))

        usual, tenfold = side_by_side(*splits, rounds=1)
        yield Figure("`split`, 200,000 characters", "20,000", tenfold.seconds, usual.seconds, "s", at_most=12)
        usual, tenfold = side_by_side(*compares, rounds=1)
        yield Figure("`compare`, 30 MB", "3 MB", tenfold.seconds, usual.seconds, "s", at_most=12)
        yield _memory(tenfold, usual, at_most=2)
        usual, tenfold = side_by_side(*trains, rounds=1)
        yield Figure("`train`, 30 MB", "3 MB", tenfold.seconds, usual.seconds, "s", at_most=12)
        yield from _reading_scaling(folder)


def segment() -> Iterator[Figure]:
    """Each form on a usual corpus, and on ten times as much of the same language."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sentences = prose(250_000).replace(". ", ".\n").encode()
        corpora = [folder / "3.txt", folder / "30.txt"]
        for corpus in corpora:
            corpus.write_bytes(sentences * (int(corpus.stem) * MB // len(sentences)))
        for suffix in (".txt", ".xlsx", ".flextext"):
            command = (*OURS, "segment", "-t", "gpt2", "--out", folder / f"out{suffix}")
            usual, tenfold = side_by_side(*((*command, corpus) for corpus in corpora), rounds=1)
            yield Figure(f"`segment` to {suffix}, 30 MB", "3 MB", tenfold.seconds, usual.seconds, "s", at_most=12)
            yield _memory(tenfold, usual, at_most=1.25)


def _reading_scaling(folder: Path) -> Iterator[Figure]:
    """Many files, and many languages in one table. The tokenizer is the cheapest, so that the reading shows."""
    command = (*OURS, "compare", "-t", "bytes", "--json", "--corpus")
    zips = [(*command, _zip_of_stories(folder, count)) for count in (200, 2000)]
    usual, tenfold = side_by_side(*zips, rounds=1)
    yield Figure("`compare`, a zip of 2,000 files", "200", tenfold.seconds, usual.seconds, "s", at_most=12)
    tables = [(*command, _long_table(folder, count)) for count in (20, 200)]
    usual, tenfold = side_by_side(*tables, rounds=1)
    work = "`compare`, a `language`/`text` table of 200 languages"
    yield Figure(work, "20", tenfold.seconds, usual.seconds, "s", at_most=12)


def _zip_of_stories(folder: Path, count: int) -> Path:
    path = folder / f"{count}.zip"
    story = prose(2000)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(count):
            archive.writestr(f"story {number}.txt", story)
    return path


def _long_table(folder: Path, languages: int) -> Path:
    """Of the first languages of FLORES dev."""
    path = folder / f"{languages}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["language", "text"])
        for source in sorted(data("flores200/dev").iterdir())[:languages]:
            for line in source.read_text(encoding="utf-8").splitlines():
                writer.writerow([source.stem, line])
    return path


def _memory(ours: Run, theirs: Run, at_most: float | None = None) -> Figure:
    """The row that follows a row of times."""
    return Figure("Its memory", "The same", ours.peak_mb, theirs.peak_mb, "MB", at_most=at_most)
