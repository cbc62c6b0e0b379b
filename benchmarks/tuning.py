"""Bits per character of SmolLM2 with 500 tuned Oromo tokens, beside its base. It needs `tokenloupe[models]`.

The tokens and their rows are learned from FLORES-200 dev. transformers alone then scores every tenth of devtest's first
1,000 lines, each after <|endoftext|>. The targets are for ten minutes on two cores.

Usage: python -m benchmarks.tuning [SECONDS]
"""

import json
import math
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.support import flores, lines

from .processes import HUB_IDS, OURS, run

BASE = HUB_IDS["smollm2"]
MOST_OROMO_BITS = 3.20
MOST_ENGLISH_RATIO = 1.005
_LINES_AT_ONCE = 8


def bits_per_character(place: str, texts: Mapping[str, Sequence[str]]) -> dict[str, float]:
    tokenizer = AutoTokenizer.from_pretrained(place)
    model = AutoModelForCausalLM.from_pretrained(place, dtype=torch.float32)
    figures = {}
    for language, text in texts.items():
        prompts = [f"<|endoftext|>{line}" for line in sorted(text, key=len)]
        nats = 0.0
        for start in range(0, len(prompts), _LINES_AT_ONCE):
            some = prompts[start : start + _LINES_AT_ONCE]
            batch = tokenizer(some, padding=True, padding_side="right", return_tensors="pt")
            labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
            with torch.no_grad():
                nats += float(model(batch.input_ids, labels=labels).loss) * int((labels[:, 1:] >= 0).sum())
        figures[language] = nats / math.log(2) / sum(map(len, text))
    return figures


def main(seconds: str = "600") -> None:
    texts = {"Oromo": lines(flores("gaz_Latn"))[:1000:10], "English": lines(flores("eng_Latn"))[:1000:10]}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "tuned")
        options = ("--add", 500, "--holdout", 0, "--model", "--tune", seconds, "--out", out, "--json")
        made = run((*OURS, "extend", BASE, flores("gaz_Latn", "dev"), *options))
        tuning = json.loads(made.output)["tuning"]
        print(
            f"Tuned for {tuning['seconds']:.0f} s of the command's {made.seconds:.0f} s: {tuning['steps']:,} steps, "
            f"{tuning['tokens']:,} tokens, {made.peak_mb:,.0f} MB at the peak. {tuning['reason'] or ''}\n",
            flush=True,
        )
        tuned = bits_per_character(str(out), texts)
    base = bits_per_character(BASE, texts)

    targets = {"Oromo": MOST_OROMO_BITS, "English": base["English"] * MOST_ENGLISH_RATIO}
    print("| Bits per character | The base | Tuned | Change | Target | Met |\n|---|---|---|---|---|---|")
    for language, target in targets.items():
        before, after = base[language], tuned[language]
        met = "yes" if after <= target else "**no**"
        print(f"| {language} | {before:.3f} | {after:.3f} | {after / before - 1:+.2%} | ≤ {target:.3f} | {met} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
