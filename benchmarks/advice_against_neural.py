"""Does the size advice agree with the neural judge? Prints a Markdown table. It needs tokenloupe[models].

Usage: python -m benchmarks.advice_against_neural FIGURES_FOLDER [LANGUAGE…]

Each language's corpus is the start of FLORES dev, with every tenth line held out, at the four sizes that the page would
try. Both judges pick on the held-out lines, and the picks are then scored on a third of devtest. Each sweep's figures
are saved in the folder, and the neural ones are not measured again, so a changed rule is checked in seconds.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tests.support import flores, lines
from tokenloupe import Tokenizer, train
from tokenloupe.making.advice import SizeTrial, recommend, sensible_sizes
from tokenloupe.making.bits import Bits, Exam, measure_bits
from tokenloupe.making.neural_judge import judge_neurally
from tokenloupe.making.recipe import load_recipe
from tokenloupe.output.blocks import Cell, Table
from tokenloupe.output.markdown import to_markdown
from tokenloupe.text.languages import name_of

LANGUAGES = ("gaz_Latn", "amh_Ethi", "hin_Deva", "zho_Hans")
LINES = (250, 997)

_Figures = dict[str, Any]


def _sweep(language: str, line_count: int, saved: Path) -> list[_Figures]:
    corpus = lines(flores(language, "dev"))[:line_count]
    training = [line for number, line in enumerate(corpus) if number % 10]
    exam = Exam(training, {"held-out": corpus[::10], "devtest": lines(flores(language))[::3]})
    sizes = sensible_sizes(load_recipe("default"), exam.training_characters, 128_000)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / f"{language}.txt"
        file.write_text("\n".join(training), encoding="utf-8")
        results = train(file, Path(folder) / "out", vocab_size=sizes, holdout=0).results
        tokenizers = [made.tokenizer for made in results]
        ngram = [measure_bits(tokenizer, exam) for tokenizer in tokenizers]
        sweep = json.loads(saved.read_text()) if saved.exists() else _judged_neurally(tokenizers, exam)
    for figures, made, marks in zip(sweep, results, ngram, strict=True):
        figures |= {"size": made.size, "learned": made.trial.learned, "rare": made.trial.rare}
        figures["tokens"] = {text: bits.tokens for text, bits in marks.items()}
        figures["n-gram"] = {text: bits.per_character for text, bits in marks.items()}
    saved.write_text(json.dumps(sweep, indent=1))
    return list(sweep)


def _judged_neurally(tokenizers: list[Tokenizer], exam: Exam) -> list[_Figures]:
    table = judge_neurally(tokenizers, exam, ["held-out"])
    return [
        {
            "neural": {text: bits.per_character for text, bits in table.figures[name].items()},
            "by_seed": model.by_seed,
            "passes": model.passes,
        }
        for name, model in table.models.items()
    ]


def _pick(sweep: list[_Figures], judge: str | None) -> _Figures:
    """With no judge, the rule has only tokens and rare tokens to go by."""
    trials = []
    for figures in sweep:
        tokens = figures["tokens"]["held-out"]
        trial = SizeTrial(figures["size"], tokens, figures["learned"], figures["rare"])
        bits = Bits(np.array([figures[judge]["held-out"]]), 1, tokens, "") if judge else None
        trials.append(replace(trial, bits=bits))
    advice = recommend(trials)
    return next(figures for figures in sweep if advice and figures["size"] == advice.size)


def _row(sweep: list[_Figures]) -> list[Cell]:
    best = min(sweep, key=lambda figures: figures["neural"]["devtest"])
    cells: list[Cell] = [f"{sweep[0]['size']:,} to {sweep[-1]['size']:,}", best["size"]]
    for judge in ("neural", "n-gram", None):
        picked = _pick(sweep, judge)
        cells.append(f"{picked['size']:,} ({picked['neural']['devtest'] / best['neural']['devtest'] - 1:+.1%})")
    return cells


def main(folder: Path, languages: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[list[Cell]] = []
    for line_count in LINES:
        for language in languages or LANGUAGES:
            sweep = _sweep(language, line_count, folder / f"{language}-{line_count}.json")
            rows.append([name_of(language), line_count, *_row(sweep)])
    picks = ["Neural pick", "N-gram pick", "Pick by tokens alone"]
    print(to_markdown(Table(["Language", "Lines", "Sizes", "Fewest neural bits", *picks], rows)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
