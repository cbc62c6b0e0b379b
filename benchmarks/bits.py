"""What bits per character add to a sweep of four sizes, from start to exit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support import flores
from tokenloupe.limits import MB

from .figures import Figure
from .processes import OURS, rival, side_by_side
from .texts import mixed_corpus


def bits() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sweeps = {
            "997 Oromo lines": (flores("gaz_Latn", "dev"), "500,1000,2000,4000"),
            "20 MB": (mixed_corpus(folder / "mixed.txt", 20 * MB), "2000,4000,8000,16000"),
        }
        for text, (corpus, sizes) in sweeps.items():
            command = ("train", corpus, "--out", folder / "out", "--vocab-size", sizes)
            ours, without = side_by_side((*OURS, *command), rival("without_bits", *command), rounds=3)
            work = f"A sweep of four sizes on {text}"
            yield Figure(work, "Without bits per character", ours.seconds, without.seconds, "s", at_most=1.2)
