import argparse
from itertools import cycle
from pathlib import Path

from ..comparing.compare import compare
from ..comparing.measures import MEASURES
from ..errors import OptionError
from ..output.colours import COLOURS
from ..output.writing import check_file_is_writable, write_text
from ..sharing.report import REPORT_CHARACTERS, report_html
from ..sharing.sample_text import sample_text
from ..splitting.segments import split_window
from .options import add_corpus, add_json, add_tokenizers, comma_list, corpus_from, load_all, text_of_file
from .printing import notice, print_json

# A saving is against a baseline tokenizer, and this command takes none.
_MEASURE_KEYS = [key for key in MEASURES if key != "saving"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="shown cut; default: a line of the first language")
    source.add_argument("--file", type=Path, help="read the text from a file")
    add_corpus(parser)
    parser.add_argument("--languages", type=comma_list, metavar="A,B", help="codes or names, or `all`")
    parser.add_argument("--reference", metavar="CODE", help="the language that premiums are against; default: English")
    parser.add_argument(
        "--measure",
        choices=_MEASURE_KEYS,
        default="chars_per_token",
        metavar="KEY",
        help=f"what the chart shows: one of {', '.join(_MEASURE_KEYS)}; default: %(default)s",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    _check_destination(options.out)
    check_file_is_writable(options.out)
    text = options.text
    if options.file:
        text = text_of_file(options.file, options)
    tokenizers = load_all(options.tokenizer)
    corpus = corpus_from(options)
    for note in corpus.notes:
        notice(note)

    measure = MEASURES[options.measure]
    comparison = compare(
        tokenizers, corpus, languages=options.languages, reference=options.reference, detailed=measure.detailed
    )
    if text is None:
        text = sample_text(corpus, comparison.languages[0].code)
    shown = range(REPORT_CHARACTERS)
    splits = {}
    for tokenizer in tokenizers:
        splits[tokenizer.name] = split_window(tokenizer, text, shown, bos_eos=False, specials_as_text=False)

    colours = dict(zip(comparison.labels, cycle(COLOURS)))
    html = report_html(tokenizers, splits, comparison, measure, colours)
    write_text(options.out, html)
    if options.json:
        print_json({"file": str(options.out), "signature": comparison.signature})
    else:
        print(f"Wrote {options.out}. It opens in any browser, offline.")


def _check_destination(path: Path) -> None:
    """A browser goes by the suffix. Asking for it also keeps a mistyped command from overwriting a corpus."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report is a web page, so --out must end in .html, and {path} does not.")
