"""The commands that show results to others: `link`, `report`, `card`, `publish` and `serve`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import cycle
from pathlib import Path

from huggingface_hub import get_token

from ..comparing.compare import compare
from ..comparing.measures import MEASURES
from ..corpora.corpus import bundled_corpus
from ..errors import LinkError, OptionError
from ..hub.upload import Upload, check_repository_name
from ..output.blocks import Block, Text
from ..output.charts import COLOURS
from ..output.files import check_file_is_writable, check_folder_is_writable, staging, write_text
from ..output.terminal import notice, print_blocks, print_json
from ..sharing.browser_tokenizer import MOST_CHARACTERS
from ..sharing.card_kit import SECTION, USUAL_MEASURE, card_kit, checked_hub_id, make_badge
from ..sharing.links import LinkState, make_link
from ..sharing.publishing import LONGEST_ADVICE, longest_tokens, tokenizer_files
from ..sharing.report import contents, folders_to_report, public_sample_text, report_entry, report_html, sample_text
from ..sharing.static_space import demo_files, publish
from ..splitting.segments import split, split_window
from ..splitting.views import figures_table
from ..text.languages import find_language, require_language
from ..tokenizer.catalog import CATALOG_VARIABLE, Catalog
from ..tokenizer.handle import Tokenizer, distinct
from ..tokenizer.loading import is_local, split_choice
from ..tokenizer.training_record import own_records
from .options import (
    SPEC_HELP,
    add_baselines,
    add_corpus,
    add_json,
    add_tokenizers,
    comma_list,
    corpus_from,
    load,
    load_baselines,
    load_by_spec,
    split_name,
    text_of_file,
)

# A saving is against a baseline tokenizer, and this command takes none.
_MEASURE_KEYS = [key for key in MEASURES if key != "saving"]
_LOCAL_PAGE = "http://127.0.0.1:7860/"


def configure_link(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument("text", metavar="TEXT")
    parser.add_argument("--base", required=True, metavar="URL", help="the address of a running tokenloupe")
    parser.add_argument("--languages", type=comma_list, metavar="A,B", help="open the Languages tab with these")
    add_json(parser)


def run_link(options: argparse.Namespace) -> None:
    labels, specs = zip(*map(split_name, options.tokenizer), strict=True)
    _check_tokenizers(specs)
    if any(labels):
        notice("A link holds no labels, so the page shows each tokenizer under its own name.")
    for language in options.languages or []:
        require_language(bundled_corpus().languages, language)
    tab = "languages" if options.languages else "split"
    state = LinkState(tab=tab, tokenizers=list(specs), text=options.text, languages=options.languages)
    link = make_link(options.base, state)
    if options.json:
        print_json({"link": link})
    else:
        print(link)


def _check_tokenizers(specs: Sequence[str]) -> None:
    for spec in specs:
        if is_local(spec):
            raise LinkError(f"{spec} is on this machine only, so a link cannot open it. Publish it first.")
    catalog = Catalog.from_environment()
    unknown = [spec for spec in specs if "/" not in spec and not catalog.find(spec)]
    if unknown:
        notice(f"{unknown[0]} is not in the catalog here, so the link may not find it.")


def configure_report(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="shown cut; default: a line of the bundled text")
    source.add_argument("--file", type=Path, help="read the text from a file")
    source.add_argument("--quote-corpus", action="store_true", help="take the corpus's first line as the text")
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


def run_report(options: argparse.Namespace) -> None:
    # A browser goes by the suffix. Asking for it also keeps a mistyped command from overwriting a corpus.
    if options.out.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report is a web page, so --out must end in .html, and {options.out} does not.")
    check_file_is_writable(options.out)
    text = options.text
    if options.file:
        text = text_of_file(options.file, options)
    by_spec = load_by_spec([spec for given in options.tokenizer for spec in _specs_to_report(given)])
    tokenizers = distinct(by_spec.values())
    corpus = corpus_from(options)
    for note in corpus.notes:
        notice(note)

    measure = MEASURES[options.measure]
    comparison = compare(
        tokenizers, corpus, languages=options.languages, reference=options.reference, detailed=measure.detailed
    )
    if text is None:
        code = comparison.languages[0].code
        text = sample_text(corpus, code) if options.quote_corpus else public_sample_text(code)
    about_text = _whole_text_blocks(tokenizers, text)
    text = text[:MOST_CHARACTERS]
    paths = {}
    for spec, tokenizer in by_spec.items():
        if tokenizer.origin.is_local:
            paths[tokenizer.name] = Path(split_choice(split_name(spec)[1].strip())[0]).expanduser()
    entries = [report_entry(tokenizer, text, own=paths.get(tokenizer.name)) for tokenizer in tokenizers]
    write_text(options.out, report_html(entries, text, comparison, measure, about_text=about_text))
    if options.json:
        print_json({"file": str(options.out), "signature": comparison.signature})
        return
    own_labels = [entry.packed.tokenizer.label for entry in entries if entry.packed.can_be_saved]
    print_blocks(
        Text(f"Wrote {options.out}. It opens in any browser, offline. It holds:"),
        contents(list(comparison.labels.values()), own_labels, text, corpus.name),
    )


def _specs_to_report(given: str) -> list[str]:
    """The folder of a sweep or a study stands for the best of each of its recipes."""
    label, spec = split_name(given)
    folders = folders_to_report(Path(spec).expanduser()) if is_local(spec) else []
    if not folders:
        return [given]
    first, *others = (str(folder.absolute()) for folder in folders)
    return [f"{label}={first}" if label else first, *others]


def _whole_text_blocks(tokenizers: Sequence[Tokenizer], text: str) -> list[Block]:
    """The figures of a text that is too long for the report's box."""
    if len(text) <= MOST_CHARACTERS:
        return []
    splits = [split_window(tokenizer, text, range(1), False, False) for tokenizer in tokenizers]
    return [
        Text(f"The box came with the first {MOST_CHARACTERS:,} of {len(text):,} characters. These count them all:"),
        figures_table([tokenizer.label for tokenizer in tokenizers], splits),
    ]


def configure_card(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help=SPEC_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    add_baselines(parser)
    add_corpus(parser)
    parser.add_argument("--languages", type=comma_list, metavar="A,B", help="default: the tokenizer's own, where known")
    parser.add_argument("--reference", metavar="CODE", help="the language that premiums are against; default: English")
    parser.add_argument("--text", help="the sample to show cut; default: a line of the bundled text")
    parser.add_argument("--base", metavar="URL", help="the running tokenloupe that the badge opens")
    parser.add_argument("--hub-id", metavar="OWNER/NAME", help="where a local tokenizer will be, for the badge")
    add_json(parser)


def run_card(options: argparse.Namespace) -> None:
    hub_id = checked_hub_id(options.hub_id) if options.hub_id else None
    check_folder_is_writable(options.out)
    loaded = [load(options.spec), *load_baselines(options.baseline)]
    tokenizers = distinct(loaded)
    corpus = corpus_from(options)
    entry = Catalog.from_environment().find(split_name(options.spec)[1])

    own_languages = [code for code in entry.languages if find_language(corpus.languages, code)] if entry else []
    languages = options.languages or own_languages
    comparison = compare(tokenizers, corpus, languages=languages, reference=options.reference)
    example = entry.examples[0].text if entry and entry.examples else None
    text = options.text or example or public_sample_text(comparison.languages[0].code)
    splits = [split(tokenizer, text) for tokenizer in tokenizers]
    colours = dict(zip(comparison.labels, cycle(COLOURS)))
    labelled = {label: spec for label, spec in map(split_name, [options.spec, *(options.baseline or ())]) if label}
    specs = [labelled.get(name, name) for name in _public_specs(loaded, hub_id)]
    badge = make_badge(options.base or _LOCAL_PAGE, specs, corpus, comparison, USUAL_MEASURE, text)
    files = card_kit(tokenizers, comparison, USUAL_MEASURE, splits, colours, badge)
    with staging(options.out) as staged:
        for name, content in files.items():
            write_text(staged.folder / name, content)
        staged.commit(disposable=files)

    if options.corpus:
        notice("The badge opens the bundled text, since a link cannot hold a corpus.")
    if not options.base:
        notice(f"The badge opens {_LOCAL_PAGE}. Give --base with your Space's address before you publish it.")
    if options.json:
        print_json({"folder": str(options.out), "files": list(files), "link": badge.link})
    else:
        print(f"Paste {options.out / SECTION} into the model card, and commit the images beside it.")


def _public_specs(tokenizers: Sequence[Tokenizer], hub_id: str | None) -> list[str]:
    """Returns the names that a link can hold, and tells the user of any that it cannot."""
    specs = [hub_id] if hub_id else []
    local = []
    for tokenizer in tokenizers[len(specs) :]:
        if tokenizer.origin.is_local:
            local.append(tokenizer.name)
        else:
            specs.append(tokenizer.name)
    if local:
        notice(f"The badge leaves out {', '.join(local)}, which only this machine has. --hub-id names it on the Hub.")
    return list(dict.fromkeys(specs))


def configure_publish(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a tokenizer's folder, with its model if it has one")
    add_destination(parser)
    parser.add_argument("--demo", action="store_true", help="also create a static Space in which anyone can try it")
    parser.add_argument("--dry-run", action="store_true", help="show the longest tokens and the files; send nothing")
    add_json(parser)


def add_destination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="OWNER/NAME")
    parser.add_argument("--public", action="store_true", help="default: private")
    parser.add_argument("--overwrite", action="store_true", help="replace files that the repository already has")


def run_publish(options: argparse.Namespace) -> None:
    files = tokenizer_files(options.folder)
    check_repository_name(options.repo)
    longest = longest_tokens(options.folder)
    demo = demo_files(options.folder, options.repo, own_records()) if options.demo else None
    published = None

    def show_longest() -> None:
        notice(f"{LONGEST_ADVICE} They are: {'  '.join(longest)}")

    if options.dry_run:
        show_longest()
    else:
        model = Upload(options.repo, get_token() or "", options.public, options.overwrite)
        published = publish(options.folder, model, demo, show_longest)
    if published and published.note:
        notice(published.note)
    if options.json:
        addresses = {key: getattr(published, key, None) for key in ("url", "demo_url", "iframe")}
        print_json(addresses | {"files": list(files), "longest_tokens": longest})
    elif published is None:
        print(f"Nothing was sent. Without --dry-run, these go to {options.repo}: {', '.join(files)}")
        if demo:
            print(f"Its demo goes to spaces/{options.repo}: {', '.join(demo)}")
    else:
        print(f"Published {len(files)} files to {published.url}")
        if published.demo_url:
            print(f"Its demo is at {published.demo_url}")
            print(f"To embed it: {published.iframe}" if options.public else "Both are private.")


def configure_serve(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", type=Path, metavar="FILE", help="a .tokenloupe project to start with")
    parser.add_argument("--port", type=int, help="default: the first free port from 7860")
    parser.add_argument("--host", help="the address to listen on; default: 127.0.0.1")
    parser.add_argument("--catalog", metavar="FOLDER", help="a folder of further catalog files")
    parser.add_argument(
        "--shared", action="store_true", help="others use this page, as through a proxy: keep no work across restarts"
    )


def run_serve(options: argparse.Namespace) -> None:
    if options.catalog:
        os.environ[CATALOG_VARIABLE] = options.catalog
    # A wheel holds the page inside the package, and a checkout holds it beside.
    package = Path(__file__).parents[1]
    if (package / "components").is_dir():
        server = import_module("tokenloupe.components.server")
    else:
        sys.path.insert(0, str(package.parent))
        server = import_module("components.server")
    server.serve(options.host, options.port, options.project, options.shared)
