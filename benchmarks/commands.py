"""The command line, from start to exit."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support import data
from tokenloupe.limits import MB
from tokenloupe.tokenizer.patterns import RECIPE_PATTERNS

from .figures import Figure
from .processes import HUB_IDS, OURS, rival, run, side_by_side
from .texts import mixed_corpus, prose


def split() -> Iterator[Figure]:
    commands = (*OURS, "split", "-t", "gpt2", prose(200)), rival("auto_tokenizer", "split", HUB_IDS["gpt2"], prose(200))
    side_by_side(*commands, rounds=1)  # Warms the cache.
    ours, theirs = side_by_side(*commands, rounds=7)
    yield Figure("`split`, gpt2", "An `AutoTokenizer` script", ours.seconds, theirs.seconds, "s", faster=2)


def compare() -> Iterator[Figure]:
    folder = data("flores200/dev")
    for name, target in (("gpt2", 8), ("xlm-roberta-base", 2)):
        run((*OURS, "split", "-t", name, "warm"))
        ours, theirs = side_by_side(
            (*OURS, "compare", "-t", name, "--corpus", folder, "--json"),
            rival("auto_tokenizer", "count", HUB_IDS[name], folder),
            rounds=3,
        )
        counted = sum(row["tokens"] for row in json.loads(ours.output)["rows"])
        expected = sum(int(line.split()[1]) for line in theirs.output.splitlines())
        if abs(counted / expected - 1) > 0.001:  # AutoTokenizer rebuilds xlm-roberta's pipeline a little differently.
            raise RuntimeError(f"The two did different work: {counted:,} and {expected:,} tokens.")
        beside = "`AutoTokenizer`, line by line"
        yield Figure(f"`compare`, {name}, FLORES dev", beside, ours.seconds, theirs.seconds, "s", faster=target)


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
    for work, one, other in (("`train`, 16k on 20 MB", ours, bare), ("The same, split as GPT-2", ours_gpt2, bare_gpt2)):
        yield Figure(work, "Bare `BpeTrainer`", one.seconds, other.seconds, "s", at_most=0.7)
        yield Figure("Its memory", "The same", one.peak_mb, other.peak_mb, "MB", at_most=1)
        if one is ours:
            yield Figure(work, "Bare rustbpe", ours.seconds, rust.seconds, "s")
            yield Figure("Its memory", "The same", ours.peak_mb, rust.peak_mb, "MB")
    yield Figure("A sweep of four sizes, scored", "One size", sweep.seconds, ours.seconds, "s", at_most=1.3)


def scaling() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (mixed_corpus(folder / f"{size}.txt", size * MB) for size in (3, 30))
        for size in (20_000, 200_000):
            (folder / f"{size}.text").write_text(prose(size), encoding="utf-8")
        splits = [(*OURS, "split", "-t", "gpt2", "--file", folder / f"{size}.text") for size in (20_000, 200_000)]
        compares = [(*OURS, "compare", "-t", "gpt2", "--corpus", each) for each in (small, large)]
        trains = [(*OURS, "train", each, "--out", folder / "out", "--baseline", "bytes") for each in (small, large)]
        for work, beside, commands in (
            ("`split`, 200,000 characters", "20,000", splits),
            ("`compare`, 30 MB", "3 MB", compares),
            ("`train`, 30 MB", "3 MB", trains),
        ):
            usual, tenfold = side_by_side(*commands, rounds=1)
            yield Figure(work, beside, tenfold.seconds, usual.seconds, "s", at_most=12)
            if commands is compares:
                yield Figure("Its memory", "The same", tenfold.peak_mb, usual.peak_mb, "MB", at_most=2)
