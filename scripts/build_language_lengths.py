"""Rebuild the bundled lengths of languages from FLORES-200's folder `dev`, which has a file for each language.

Usage: python -m scripts.build_language_lengths PATH/TO/flores200/dev
"""

import sys
from pathlib import Path

from tokenloupe.making.fairness import FLORES_LENGTHS, count_characters

CREDIT = """\
# Each language's characters, in NFC and without line ends, divided by those of English for the same 997 sentences.
# Counted on the dev set of FLORES-200 (NLLB Team, "No Language Left Behind", arXiv 2207.04672; CC BY-SA 4.0).
# Rebuild with: python -m scripts.build_language_lengths PATH/TO/flores200/dev
"""


def lengths_table(folder: Path) -> str:
    characters = {}
    for path in sorted(folder.glob("*.dev")):
        characters[path.stem] = count_characters(path.read_text(encoding="utf-8").split("\n"))
    if "eng_Latn" not in characters:
        raise SystemExit(f"{folder} has no eng_Latn.dev. Give FLORES-200's folder dev.")
    return CREDIT + "".join(f"{code}\t{count / characters['eng_Latn']:.4f}\n" for code, count in characters.items())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    FLORES_LENGTHS.write_text(lengths_table(Path(sys.argv[1])), encoding="utf-8")
