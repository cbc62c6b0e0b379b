"""`tokenloupe convert`: any tokenizer as a Hugging Face tokenizer folder."""

import argparse
from pathlib import Path

from ..errors import OptionError, TokenizerError
from ..making.checks import check_reloading, failures
from ..output.staging import check_folder_is_writable
from ..tokenizer.export import write_folder
from ..tokenizer.handle import Tokenizer, engine_of, keep_earlier_record
from .options import SPEC_HELP, add_json, load
from .printing import notice, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace a tokenizer that DIR already holds")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    if (options.out / "tokenizer.json").exists() and not options.overwrite:
        raise OptionError(f"{options.out} already holds a tokenizer. Choose another folder, or give --overwrite.")
    check_folder_is_writable(options.out)
    tokenizer = load(options.spec)
    copy_note = write_folder(tokenizer.read(), options.out)
    keep_earlier_record(tokenizer)
    if copy_note:
        notice(copy_note)
    if (options.out / "config.json").is_file():
        _check_beside_model_config(tokenizer, options.out)
    if options.json:
        print_json({"tokenizer": tokenizer.name, "folder": str(options.out), "vocab_size": tokenizer.vocab_size})
    else:
        print(f"Wrote {options.out}: {tokenizer.vocab_size:,} tokens, from {tokenizer.origin.place}.")


def _check_beside_model_config(tokenizer: Tokenizer, folder: Path) -> None:
    for check in failures(check_reloading(engine_of(tokenizer), folder, [])):
        raise TokenizerError(f"{folder} was written, but FAILED the check “{check.name}”. {check.detail}")
