"""`tokenloupe convert`: any tokenizer as a Hugging Face tokenizer folder."""

import argparse
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from ..errors import OptionError, TokenizerError
from ..hub.repository import Access
from ..inspection import views
from ..inspection.chat import apply_template, parse_conversation
from ..inspection.overview import auto_tokenizer_warning, overview, parse_ids
from ..inspection.trace import trace
from ..inspection.views import chat_as_json, found_as_json, trace_as_json
from ..inspection.vocabulary import make_up, overlap, search, unreachable
from ..limits import Limits
from ..making.checks import check_reloading, failures
from ..output.files import check_folder_is_writable
from ..output.terminal import notice, print_facts, print_json, print_table
from ..splitting.views import segments_line
from ..text.characters import printable
from ..tokenizer.export import write_folder
from ..tokenizer.handle import Tokenizer, engine_of, keep_earlier_record
from ..tokenizer.loading import licence_of, load_tokenizer
from ..workers import Workers
from .options import SPEC_HELP, add_json, load, load_told_apart

# MERGED `tokenloupe inspect`: what is inside one tokenizer.


def configure_inspect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--word", help="explain, step by step, why this is cut as it is")
    view.add_argument("--search", metavar="TEXT", help="list the tokens that contain this")
    view.add_argument("--unreachable", action="store_true", help="list the tokens that it can never produce")
    view.add_argument("--scripts", action="store_true", help="count the vocabulary by script")
    view.add_argument("--overlap", metavar="SPEC", help="count the tokens shared with another tokenizer")
    view.add_argument(
        "--chat",
        metavar="TEXT",
        help="put a conversation (lines like “user: Hello” and “tools: [JSON]”, or JSON) through the template",
    )
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="the most tokens that are listed")
    add_json(parser)


def run_inspect(options: argparse.Namespace) -> None:
    if options.word is not None:
        _print_trace(load(options.spec), options)
    elif options.search is not None:
        _print_search(load(options.spec), options)
    elif options.unreachable:
        _print_unreachable(load(options.spec), options)
    elif options.scripts:
        _print_scripts(load(options.spec), options)
    elif options.overlap is not None:
        _print_overlap(options)
    elif options.chat is not None:
        _print_chat(load(options.spec), options)
    else:
        # Not `load`, which would print the tokenizer's note: the overview has it among its warnings.
        _print_overview(load_tokenizer(options.spec), options)


def _print_overview(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    facts = overview(tokenizer, licence_of(tokenizer, Access()))
    disagreement = auto_tokenizer_warning(tokenizer)
    if disagreement:
        facts = replace(facts, warnings=(*facts.warnings, disagreement))
    if options.json:
        print_json(asdict(facts))
        return
    print_facts(views.overview_facts(facts))
    if facts.special_tokens:
        print_table(views.specials_table(facts))
    for warning in facts.warnings:
        print("Warning:", printable(warning))


def _print_trace(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    traced = trace(tokenizer, options.word)
    if options.json:
        print_json(trace_as_json(traced))
    else:
        print_facts(views.trace_facts(traced))
        print_table(views.trace_table(traced))


def _print_search(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    found = search(tokenizer, options.search, max(options.limit, 0))
    if options.json:
        print_json(found_as_json(found))
    else:
        print_table(views.found_table(found))


def _print_unreachable(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    found = unreachable(tokenizer, max(options.limit, 0))
    if options.json:
        print_json(found_as_json(found))
        return
    print(views.unreachable_finding(found, tokenizer.label), views.HOW_UNREACHABLE_ARE_FOUND)
    if found.total:
        print_table(views.found_table(found))


def _print_scripts(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    counts = make_up(tokenizer)
    if options.json:
        print_json({"scripts": counts})
    else:
        print_table(views.make_up_table(counts))


def _print_overlap(options: argparse.Namespace) -> None:
    tokenizer, other = load_told_apart([options.spec, options.overlap])
    counts = overlap(tokenizer, other)
    if options.json:
        print_json(asdict(counts))
    else:
        print(views.overlap_finding(counts, tokenizer.label, other.label))


def _print_chat(tokenizer: Tokenizer, options: argparse.Namespace) -> None:
    limits = Limits.from_environment()
    work = partial(apply_template, tokenizer, parse_conversation(options.chat))
    with closing(Workers(1, limits.worker_mb)) as workers:
        job = workers.submit(work, what="The chat template", seconds=2 * limits.split_seconds)
        chat = job.result()
    if options.json:
        print_json(chat_as_json(chat))
    else:
        print(segments_line(chat.split))
        print()
        print(views.chat_finding(chat))


# MERGED `tokenloupe decode`: ids back to text.


def configure_decode(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("ids", nargs="+", metavar="ID", help="with spaces or commas between")
    add_json(parser)


def run_decode(options: argparse.Namespace) -> None:
    ids = parse_ids(" ".join(options.ids))
    text = load(options.spec).decode(ids)
    if options.json:
        print_json({"tokenizer": options.spec, "ids": ids, "text": text})
    else:
        print(text)


# MERGED `tokenloupe convert`: any tokenizer as a Hugging Face tokenizer folder.


def configure_convert(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace a tokenizer that DIR already holds")
    add_json(parser)


def run_convert(options: argparse.Namespace) -> None:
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
