"""Fair training on eleven languages of uneven size, from start to exit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.making.published_setups import UNEVEN_LINES, flores_guide, ntrex, uneven_corpus
from tests.support import flores
from tokenloupe.limits import Limits
from tokenloupe.tokenizer.patterns import RECIPE_PATTERNS

from .figures import Figure
from .processes import OURS, rival, run, side_by_side


def fair() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = uneven_corpus(folder / "corpus")
        guide = flores_guide(folder / "guide")
        files = []
        for code in UNEVEN_LINES:
            files += [corpus / ntrex(code).name, flores(code, "dev")]
        command = (*OURS, "train", corpus, "--recipe", "fair", "--parallel", guide, "--out", folder / "out")
        ours, theirs = side_by_side(
            (*command, "--holdout", 0, "--vocab-size", 8000),
            rival("parity_trainer", 8000, RECIPE_PATTERNS["words"], *files),
            rounds=3,
        )
        large = run((*command, "--baseline", "bytes", "--vocab-size", 32000))
    yield Figure("`train --recipe fair`, 8k", "Bare `ParityBpeTrainer`", ours.seconds, theirs.seconds, "s", faster=3)
    yield Figure("The same at 32k, scored", "The page's limit", large.seconds, Limits().train_seconds, "s", at_most=1)
