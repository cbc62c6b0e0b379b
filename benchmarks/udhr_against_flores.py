"""How well does the bundled text predict FLORES? Prints a Markdown table.

Usage: python -m benchmarks.udhr_against_flores PATH/TO/flores200/devtest
"""

import statistics
import sys

from scipy.stats import spearmanr

from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.output.blocks import Cell, Table
from tokenloupe.output.markdown import to_markdown


def _codes(corpus: Corpus) -> set[str]:
    return {language.code for language in corpus.languages}


def _premiums(name: str, udhr: Corpus, flores: Corpus) -> list[tuple[float, float]]:
    """A tokenizer's premium on the UDHR and on FLORES, for each language that is rankable on both."""
    shared = sorted(_codes(udhr) & _codes(flores))
    tokenizer = load_tokenizer(name)
    udhr_rows = compare([tokenizer], udhr, languages=shared).rows
    flores_rows = compare([tokenizer], flores, languages=shared).rows
    pairs = []
    for on_udhr, on_flores in zip(udhr_rows, flores_rows, strict=True):
        if on_udhr.premium and on_flores.premium and on_udhr.rankable and on_flores.rankable:
            pairs.append((on_udhr.premium, on_flores.premium))
    return pairs


def main(folder: str) -> None:
    udhr = load_corpus()
    flores = load_corpus(folder)
    rows: list[list[Cell]] = []
    for name in ("gpt2", "smollm2", "xlm-roberta-base"):
        pairs = _premiums(name, udhr, flores)
        udhr_premiums, flores_premiums = zip(*pairs, strict=True)
        correlation = float(spearmanr(udhr_premiums, flores_premiums).statistic)
        gap = statistics.median(abs(on_udhr / on_flores - 1) for on_udhr, on_flores in pairs)
        rows.append([name, len(pairs), correlation, f"{gap:.0%}"])
    print(to_markdown(Table(["Tokenizer", "Languages", "Spearman", "Median gap in premium"], rows)))


if __name__ == "__main__":
    main(sys.argv[1])
