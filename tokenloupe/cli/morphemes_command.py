import argparse
from pathlib import Path

from ..morphemes import morpheme_views as views
from ..morphemes.gold import read_gold
from ..morphemes.scoring import MorphemeScore, morphemes_signature, score_morphemes
from ..output.table import to_csv
from ..output.writing import check_file_is_writable, write_text
from .options import add_json, add_language, add_reading, add_tokenizers, choices_of, load_all, located
from .printing import notice, print_json, print_table

_MOST_LISTED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "gold", nargs="+", metavar="GOLD", help="lists (yewwi|-t|-id), tables, or corpus files with morphemes"
    )
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--hyphen", action="store_true", help="read - and = as boundaries, as in Leipzig glosses")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write every word's cuts, worst first")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    if options.csv:
        check_file_is_writable(options.csv)
    gold = read_gold(located(options.gold, options), hyphen=options.hyphen, choices=choices_of(options))
    for note in gold.notes:
        notice(note)
    tokenizers = load_all(options.tokenizer)
    scores = [score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    signature = morphemes_signature(gold, tokenizers)
    if options.csv:
        every_word = views.words_table(gold, scores, signature)
        write_text(options.csv, to_csv(every_word), encoding="utf-8-sig")  # Excel needs the byte order mark.

    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
    finding = views.morphemes_finding(scores, labels)
    if options.json:
        if gold.unusable:
            notice(f"Entries that cannot be scored, and are listed under “unusable”: {len(gold.unusable):,}.")
        if any(score.is_flattered for score in scores):
            notice(finding)
        rows = [_as_json(score) for score in scores]
        unusable = [vars(entry) for entry in gold.unusable]
        print_json({"signature": signature, "rows": rows, "unusable": unusable})
        return
    print(finding, end="\n\n")
    print_table(views.scores_table(gold, scores, labels, signature))
    print_table(views.words_table(gold, scores, signature="", most=_MOST_LISTED))
    if gold.unusable:
        print_table(views.unusable_table(gold, _MOST_LISTED))


def _as_json(score: MorphemeScore) -> dict[str, object]:
    figures = dict(vars(score))
    del figures["words"]  # --csv has those.
    return figures
