"""The commands that measure: `split`, `compare`, `corpus` and `claims`.

Reading corpora and comparing need numpy, which is slow to import. So that `split` is quick, the commands
that need them import them.
"""

import argparse
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

from ..errors import CorpusError, OptionError, TokenloupeError
from ..output.terminal import notice, print_blocks, print_json
from ..splitting.segments import split
from ..splitting.views import split_as_json, split_blocks
from ..tokenizer.catalog import Catalog, Entry
from ..tokenizer.handle import Tokenizer
from ..tokenizer.loading import load_tokenizer
from .options import (
    CORPUS_HELP,
    add_corpus,
    add_file_reading,
    add_json,
    add_language,
    add_paper,
    add_reading,
    add_tokenizers,
    choices_of,
    comma_list,
    corpus_from,
    load,
    load_all,
    located,
    split_name,
    text_of_file,
)


def configure_split(parser: argparse.ArgumentParser) -> None:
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


def run_split(options: argparse.Namespace) -> None:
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
    print_blocks(*split_blocks(labels, splits, with_tokens=options.tokens))


def _text(options: argparse.Namespace) -> str:
    if not options.file:
        if options.column or options.encoding or options.header or options.raw:
            raise OptionError("--column, --encoding, --header and --raw say how to read a file, so they need --file.")
        return str(options.text)
    if not options.raw:
        return text_of_file(options.file, options)
    if options.column or options.header:
        raise OptionError("--raw cuts the whole file, so it takes no --column or --header.")
    from ..corpora.files import File
    from ..corpora.reading import Choices

    return File(options.file, chosen_encoding=Choices(encoding=options.encoding).encoding_for("1")).text()


def configure_compare(parser: argparse.ArgumentParser) -> None:
    from ..comparing.comparison import DEFAULT_CONTEXT
    from ..comparing.measures import MEASURES
    from ..comparing.views import EXPORT_FORMATS

    add_tokenizers(parser)
    add_corpus(parser, "--test")
    parser.add_argument("--languages", type=comma_list, metavar="A,B", help="codes or names, or `all`")
    parser.add_argument("--reference", metavar="CODE", help="the language that premiums are against; default: English")
    parser.add_argument("--baseline", metavar="[LABEL=]SPEC", help="the tokenizer that savings are against")
    parser.add_argument("--context", type=int, default=DEFAULT_CONTEXT, metavar="N", help="tokens in a context window")
    parser.add_argument(
        "--measures",
        type=comma_list,
        default=[],
        metavar="A,B",
        help=f"further measures: `all`, or any of {', '.join(MEASURES)}",
    )
    parser.add_argument("--format", choices=list(EXPORT_FORMATS), help="default: a readable table")
    parser.add_argument("--wide", action="store_true", help="one measure, as a languages × tokenizers table")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also write a bar chart, as .pdf, .svg or .html")
    add_paper(parser)
    parser.add_argument(
        "--measure",
        choices=list(MEASURES),
        metavar="KEY",
        help="what --wide and the figure show; default: premium, or chars_per_token where there is none",
    )
    parser.add_argument("--verbose", action="store_true", help="also show how unequal the languages' costs are")
    add_json(parser)


def run_compare(options: argparse.Namespace) -> None:
    from ..comparing import views
    from ..comparing.compare import compare
    from ..comparing.head_start import head_start
    from ..comparing.measures import MEASURES, measures_named
    from ..comparing.paper import comparison_paper
    from ..output.files import check_folder_is_writable
    from ..output.paper import check_figure_file, write_paper_folder

    extra_measures = measures_named([*options.measures, *filter(None, [options.measure])])
    if options.chart:
        check_figure_file(options.chart, views.CHART_ENDINGS)
    if options.paper:
        check_folder_is_writable(options.paper)
    detailed = any(measure.detailed for measure in extra_measures)
    tokenizers = load_all(options.tokenizer)
    counts_all_as_read = not (detailed or options.languages or options.drop_duplicates)
    paths = [Path(split_name(source)[1]) for source in options.corpus]
    with head_start(tokenizers[0], paths) if counts_all_as_read else nullcontext():
        corpus = corpus_from(options)
    comparison = compare(
        tokenizers,
        corpus,
        languages=options.languages,
        reference=options.reference,
        baseline=load(options.baseline) if options.baseline else None,
        context=options.context,
        detailed=detailed,
    )
    measures = views.usual_measures(comparison, *extra_measures)
    main = MEASURES.get(options.measure) or views.headline_measure(comparison)
    if options.chart:
        notice(" ".join([f"Wrote {options.chart}.", *views.write_chart(options.chart, comparison, main)]))
    if options.paper:
        paper = comparison_paper(comparison, measures, main, wide=options.wide)
        notice(" ".join([f"Wrote {options.paper}.", *write_paper_folder(paper, options.paper)]))

    if form := "json" if options.json else options.format:
        for note in [*comparison.warnings, *corpus.notes]:
            notice(note)
        text = views.export_wide(comparison, form, main) if options.wide else views.export(comparison, form, measures)
        print(text, end="")
    else:
        table = views.wide_table(comparison, main) if options.wide else views.reading_table(comparison, measures)
        print_blocks(*views.table_blocks(comparison, main, table), verbose=options.verbose)


def configure_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=CORPUS_HELP)
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--verbose", action="store_true", help="list every file, however many there are")
    add_json(parser)


def run_corpus(options: argparse.Namespace) -> None:
    from ..corpora.views import description_blocks, read_and_describe

    _, description = read_and_describe(located(options.paths, options), choices_of(options))
    if description.problem and not description.texts:
        raise CorpusError(description.problem)

    if options.json:
        print_json(asdict(description))
    else:
        print_blocks(*description_blocks(description), verbose=options.verbose)
    if description.problem:
        raise CorpusError(description.problem)


def configure_claims(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        metavar="NAME",
        help="a documented tokenizer, or the start of its name; default: all",
    )
    add_corpus(parser)
    add_json(parser)


def run_claims(options: argparse.Namespace) -> None:
    from ..cards.claims import check_claims, claims_blocks, tokenizers_needed

    catalog = Catalog.from_environment()
    entries = _cards_named(options.name or "", catalog)
    corpus = corpus_from(options)
    loaded = {name: _load_or_reason(name) for name in tokenizers_needed(entries)}
    check = check_claims(entries, loaded, corpus)
    if options.json:
        print_json(asdict(check))
        return
    labels = {entry.name: entry.label for entry in catalog.values()}
    print_blocks(*claims_blocks(check, labels))


def _cards_named(name: str, catalog: Catalog) -> list[Entry]:
    """An empty name is the start of every name."""
    documented = [entry for entry in catalog.values() if entry.claims]
    wanted = name.casefold()
    entries = [entry for entry in documented if entry.name.startswith(wanted) or entry.label.casefold() == wanted]
    if not entries:
        choices = ", ".join(entry.name for entry in documented)
        raise OptionError(f"No card is kept for {name}. Choose from: {choices}.")
    return entries


def _load_or_reason(name: str) -> Tokenizer | str:
    try:
        return load_tokenizer(name)
    except TokenloupeError as error:
        return str(error)
