"""`tokenloupe split`: how tokenizers cut a text."""

import argparse
from pathlib import Path

from ..corpora.choices import Choices
from ..corpora.files import File
from ..errors import OptionError
from ..splitting.segments import split
from ..splitting.split_tables import figures_table, segments_line, split_as_json, token_table
from .options import add_file_reading, add_json, add_tokenizers, load_all, text_of_file
from .printing import notice, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT")
    source.add_argument("--file", type=Path, help="plain text, or a file in any format that a corpus may have")
    add_file_reading(parser)
    parser.add_argument("--raw", action="store_true", help="cut the file as it is, with any markup")
    parser.add_argument("--bos-eos", action="store_true", help="add the tokenizer's start and end tokens")
    parser.add_argument("--specials-as-text", action="store_true", help="read special tokens as plain text")
    parser.add_argument("--tokens", action="store_true", help="also list each token with its id and bytes")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    text = _text(options)
    tokenizers = load_all(options.tokenizer)
    splits = []
    for tokenizer in tokenizers:
        splits.append(split(tokenizer, text, bos_eos=options.bos_eos, specials_as_text=options.specials_as_text))
    if not splits[0].is_nfc:
        notice("The text is not in composed form (NFC). It is cut as given.")
    if options.json:
        print_json({"results": [split_as_json(result) for result in splits]})
        return

    labels = [tokenizer.label for tokenizer in tokenizers]
    for label, result in zip(labels, splits, strict=True):
        print(f"{label}\n  {segments_line(result)}\n")
        if options.tokens:
            print_table(token_table(result))
    print_table(figures_table(labels, splits))


def _text(options: argparse.Namespace) -> str:
    if not options.file:
        if options.column or options.encoding or options.header or options.raw:
            raise OptionError("--column, --encoding, --header and --raw say how to read a file, so they need --file.")
        return str(options.text)
    if not options.raw:
        return text_of_file(options.file, options)
    if options.column or options.header:
        raise OptionError("--raw cuts the whole file, so it takes no --column or --header.")
    return File(options.file, chosen_encoding=Choices(encoding=options.encoding).encoding_for("1")).text()
