"""The commands that look inside one tokenizer: `inspect`, `decode` and `convert`."""

import argparse
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..errors import OptionError, TokenizerError
from ..hub.repository import Access
from ..inspection import vocabulary
from ..inspection.chat import apply_template, chat_blocks, chat_json, parse_conversation
from ..inspection.files import conversion_blocks, conversion_json, convert
from ..inspection.overview import auto_tokenizer_warning, overview, overview_blocks, overview_json
from ..inspection.trace import trace, trace_blocks, trace_json
from ..limits import Limits
from ..output.blocks import Block
from ..output.files import check_folder_is_writable
from ..output.terminal import notice, print_blocks, print_json
from ..tokenizer.handle import engine_of
from ..tokenizer.loading import licence_of, load_tokenizer
from .options import SPEC_HELP, add_json, load, load_told_apart

_Result = tuple[list[Block], dict[str, object]]
"""A result as blocks, and as JSON."""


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
    parser.add_argument("--verbose", action="store_true", help="also print the special tokens")
    add_json(parser)


def run_inspect(options: argparse.Namespace) -> None:
    blocks, as_json = _inspect(options)
    if options.json:
        print_json(as_json)
    else:
        print_blocks(*blocks, verbose=options.verbose)


def _inspect(options: argparse.Namespace) -> _Result:
    most = max(options.limit, 0)
    if options.word is not None:
        tokenizer = load(options.spec)
        traced = trace(tokenizer, options.word)
        return trace_blocks(traced, tokenizer), trace_json(traced)
    if options.search is not None:
        found = vocabulary.search(load(options.spec), options.search, most)
        return vocabulary.search_blocks(found), vocabulary.found_json(found)
    if options.unreachable:
        tokenizer = load(options.spec)
        found = vocabulary.unreachable(tokenizer, most)
        return vocabulary.unreachable_blocks(found, tokenizer), vocabulary.found_json(found)
    if options.scripts:
        counts = vocabulary.make_up(load(options.spec))
        return vocabulary.make_up_blocks(counts), vocabulary.make_up_json(counts)
    if options.overlap is not None:
        first, second = load_told_apart([options.spec, options.overlap])
        shared = vocabulary.overlap(first, second)
        return vocabulary.overlap_blocks(shared, first, second), vocabulary.overlap_json(shared)
    if options.chat is not None:
        return _chat(options.spec, options.chat)
    return _overview(options.spec)


def _overview(spec: str) -> _Result:
    tokenizer = load_tokenizer(spec)  # `load` would print the tokenizer's note, which is among the warnings.
    facts = overview(tokenizer, licence_of(tokenizer, Access()))
    if disagreement := auto_tokenizer_warning(tokenizer):
        facts = replace(facts, warnings=(*facts.warnings, disagreement))
    return overview_blocks(facts, tokenizer), overview_json(facts)


def _chat(spec: str, conversation: str) -> _Result:
    from ..workers import Workers

    tokenizer = load(spec)
    limits = Limits.from_environment()
    work = partial(apply_template, tokenizer, parse_conversation(conversation))
    with closing(Workers(1, limits.worker_mb)) as workers:
        chat = workers.submit(work, what="The chat template", seconds=2 * limits.split_seconds).result()
    return chat_blocks(chat, tokenizer), chat_json(chat)


def configure_decode(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("ids", nargs="+", metavar="ID", help="with spaces or commas between")
    add_json(parser)


def run_decode(options: argparse.Namespace) -> None:
    ids = vocabulary.parse_ids(" ".join(options.ids))
    text = load(options.spec).decode(ids)
    if options.json:
        print_json(vocabulary.decoded_json(options.spec, ids, text))
    else:
        print(text)  # Programs read this, so nothing in it is made visible.


def configure_convert(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace a tokenizer that DIR already holds")
    add_json(parser)


def run_convert(options: argparse.Namespace) -> None:
    folder = options.out
    if (folder / "tokenizer.json").exists() and not options.overwrite:
        raise OptionError(f"{folder} already holds a tokenizer. Choose another folder, or give --overwrite.")
    check_folder_is_writable(folder)
    conversion = convert(load(options.spec), folder)
    if conversion.note:
        notice(conversion.note)
    if (folder / "config.json").is_file():  # A model's config can make AutoTokenizer load the files differently.
        from ..making.checks import check_reloading, failures

        for check in failures(check_reloading(engine_of(conversion.tokenizer), folder, [])):
            raise TokenizerError(f"{folder} was written, but FAILED the check “{check.name}”. {check.detail}")
    if options.json:
        print_json(conversion_json(conversion))
    else:
        print_blocks(*conversion_blocks(conversion))
