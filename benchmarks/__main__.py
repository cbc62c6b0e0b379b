"""Run the benchmarks, and print a Markdown table. Each figure is beside its rival, measured in the same run.

Usage: python -m benchmarks [NAME…]
"""

import os
import sys

from . import (
    bits,
    commands,
    corrections,
    crowd,
    fair_training,
    hard_texts,
    keystrokes,
    live_report,
    model_memory,
    starting,
    unspaced,
    whole_catalog,
)
from .figures import HEADING

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        keystrokes.keystrokes,
        live_report.report_sizes,
        live_report.report_speed,
        hard_texts.hard_texts,
        commands.compare,
        starting.restart,
        commands.train,
        bits.bits,
        unspaced.unigram,
        fair_training.fair,
        corrections.pinned,
        corrections.checking,
        starting.start,
        commands.split,
        commands.scaling,
        commands.segment,
        model_memory.weights,
        whole_catalog.catalog,
        crowd.load,
        crowd.visits,
    )
}


def main(names: list[str]) -> None:
    if set(names) - BENCHMARKS.keys():
        sys.exit(f"{__doc__}\nNames: {', '.join(BENCHMARKS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Our rivals' libraries are compiled already.
    print(HEADING)
    for name in names or BENCHMARKS:
        for figure in BENCHMARKS[name]():
            print(figure.row(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
