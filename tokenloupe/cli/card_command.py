import argparse
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from ..comparing.compare import compare
from ..corpora.corpus import Corpus
from ..output.colours import COLOURS
from ..output.staging import check_folder_is_writable, staging
from ..output.writing import write_text
from ..sharing.badge import checked_hub_id, make_badge
from ..sharing.card_kit import SECTION, USUAL_MEASURE, card_kit
from ..sharing.sample_text import public_sample_text
from ..splitting.segments import split
from ..text.languages import find_language
from ..tokenizer.handle import Tokenizer, distinct
from ..tokenizer.sources.catalog import Catalog, Entry
from .options import SPEC_HELP, add_baselines, add_corpus, add_json, comma_list, corpus_from, load, load_baselines
from .printing import notice, print_json

_LOCAL_PAGE = "http://127.0.0.1:7860/"


def configure(parser: argparse.ArgumentParser) -> None:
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


def run(options: argparse.Namespace) -> None:
    hub_id = checked_hub_id(options.hub_id) if options.hub_id else None
    check_folder_is_writable(options.out)
    loaded = [load(options.spec), *load_baselines(options.baseline)]
    tokenizers = distinct(loaded)
    corpus = corpus_from(options)
    entry = Catalog.from_environment().find(options.spec)

    languages = options.languages or _catalog_languages(entry, corpus)
    comparison = compare(tokenizers, corpus, languages=languages, reference=options.reference)
    text = options.text or _example(entry, comparison.languages[0].code)
    splits = [split(tokenizer, text) for tokenizer in tokenizers]
    colours = dict(zip(comparison.labels, cycle(COLOURS)))
    specs = _public_specs(loaded, hub_id)
    badge = make_badge(options.base or _LOCAL_PAGE, specs, corpus, comparison, USUAL_MEASURE, text)
    files = card_kit(tokenizers, comparison, USUAL_MEASURE, splits, colours, badge)
    _write_kit(options.out, files)

    if options.corpus:
        notice("The badge opens the bundled text, since a link cannot hold a corpus.")
    if not options.base:
        notice(f"The badge opens {_LOCAL_PAGE}. Give --base with your Space's address before you publish it.")
    if options.json:
        print_json({"folder": str(options.out), "files": list(files), "link": badge.link})
    else:
        print(f"Paste {options.out / SECTION} into the model card, and commit the images beside it.")


def _catalog_languages(entry: Entry | None, corpus: Corpus) -> list[str]:
    """Those that the catalog says the tokenizer is for, and that the corpus has."""
    if entry is None:
        return []
    return [code for code in entry.languages if find_language(corpus.languages, code)]


def _example(entry: Entry | None, code: str) -> str:
    if entry and entry.examples:
        return entry.examples[0].text
    return public_sample_text(code)


def _public_specs(tokenizers: Sequence[Tokenizer], hub_id: str | None) -> list[str]:
    """Also tells the user which ones a link cannot hold."""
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


def _write_kit(folder: Path, files: dict[str, str]) -> None:
    with staging(folder) as staged:
        for name, content in files.items():
            write_text(staged.folder / name, content)
        staged.commit(disposable=files)
