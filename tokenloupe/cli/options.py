"""Options that several commands share, and the loading of the tokenizers that they name."""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import OptionError, TokenloupeError
from ..hub.repository import Access
from ..output.terminal import notice
from ..tokenizer.catalog import Catalog
from ..tokenizer.handle import Tokenizer, distinct, opened, told_apart
from ..tokenizer.loading import from_entry, is_local, load_tokenizer
from ..tokenizer.training_record import own_records

if TYPE_CHECKING:  # The readers are imported when needed, so that `split` starts without them.
    from ..corpora.corpus import Corpus
    from ..corpora.loading import Inputs
    from ..corpora.reading import Choices

CORPUS_HELP = "files, folders, archives, a Hub data set (owner/name), or a file of one (owner/name:path)"
SPEC_HELP = "a catalog name, a Hub id (owner/name[@revision][:path]) or URL, or a local file, folder or zip"
_USUAL_BASELINES = ("qwen3", "gpt2", "xlm-roberta-base")


def add_tokenizers(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "-t",
        "--tokenizer",
        action="append",
        required=required,
        default=[],
        metavar="[LABEL=]SPEC",
        help=f"{SPEC_HELP}; repeat for more",
    )


def add_baselines(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(_USUAL_BASELINES)
    usual = f"default: those of {names} that load"
    parser.add_argument("--baseline", action="append", metavar="[LABEL=]SPEC", help=f"measure beside this; {usual}")


def add_paper(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--paper", type=Path, metavar="DIR", help="also write a LaTeX table, a PDF figure, the methods and their BibTeX"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_corpus(parser: argparse.ArgumentParser, *synonyms: str) -> None:
    parser.add_argument(
        "--corpus",
        *synonyms,
        action="extend",
        nargs="+",
        default=[],
        metavar="[NAME=]PATH",
        help=f"{CORPUS_HELP}; a name keeps it apart, as a domain; default: the bundled text",
    )
    add_language(parser)
    add_reading(parser)


def add_file_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that say how one file is read, which `text_of_file` follows."""
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="a column, JSON key, tier or marker to read; repeat for more; `tokenloupe corpus` lists them",
    )
    parser.add_argument("--encoding", metavar="NAME", help="such as windows-1250; default: detected")
    parser.add_argument("--header", metavar="N|none", help="the row of a table's headings, from 1; default: detected")


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the options that say how a corpus is read, which `corpus_from` and `inputs_of_files` follow."""
    add_file_reading(parser)
    parser.add_argument(
        "--aligned",
        action="store_true",
        help="insist that the texts translate each other line by line, whatever the lengths of their lines suggest",
    )
    parser.add_argument("--drop-duplicates", action="store_true", help="keep only the first of each repeated line")
    parser.add_argument("--config", metavar="NAME", help="of a Hub data set that has several, such as gaz_Latn")
    parser.add_argument("--split", metavar="NAME", help="of a Hub data set; default: train")
    parser.add_argument("--max-documents", type=int, metavar="N", help="of a Hub data set; default: the first 10,000")


def add_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        action="append",
        default=[],
        metavar="CODE",
        help="the language of the texts: once for all, or once for each; default: what the files or their names say",
    )


def choices_of(options: argparse.Namespace) -> "Choices":
    """What the options of `add_language` and `add_reading` say."""
    from ..corpora.reading import Choices, parse_header

    header = parse_header(options.header)
    return Choices(options.column, options.encoding, options.language, options.drop_duplicates, header, options.aligned)


def located(sources: Sequence[str], options: argparse.Namespace) -> list[Path]:
    from ..corpora.gathering import DataSetPart, locate_all

    return locate_all(sources, DataSetPart(options.config, options.split, options.max_documents))


def split_name(argument: str) -> tuple[str | None, str]:
    """`NAME=PATH` as both. A path that exists, or has a slash before its `=`, has no name: `lang=om/a.txt`."""
    name, equals, rest = argument.partition("=")
    # `Path.exists` raises on a long name.
    if not equals or "/" in name or os.sep in name or os.path.exists(argument):  # noqa: PTH110
        return None, argument
    if not name.strip() or not rest.strip():
        raise OptionError(f"“{argument}” needs a name before its = and something to name after it.")
    return name.strip(), rest


def domains_among(arguments: Sequence[str]) -> dict[str, list[str]]:
    """Empty if none is named. Beside one that is, each of the others is a domain too, called after its file."""
    given = list(map(split_name, arguments))
    names = {name for name, _ in given if name}
    domains: dict[str, list[str]] = {}
    for name, source in given if names else ():
        own_name = name or Path(source).name or "unnamed"
        if not name and (own_name in names or own_name in domains):
            raise OptionError(f"Another domain is called {own_name} too, so name this one, as in NAME={source}.")
        domains.setdefault(own_name, []).append(source)
    return domains


def corpus_from(options: argparse.Namespace) -> "Corpus":
    """The corpus that the options of `add_corpus` name."""
    from ..corpora.loading import load_corpus

    if options.language and not options.corpus:
        raise OptionError("--language names the texts of --corpus. To pick bundled languages, use --languages.")
    if not options.corpus and getattr(options, "file", None):  # The options for reading are meant for --file.
        return load_corpus(*located([], options), drop_duplicates=options.drop_duplicates)
    domains = domains_among(options.corpus)
    return load_corpus(
        *([] if domains else options.corpus),
        domains=domains,
        column=options.column,
        encoding=options.encoding,
        language=options.language,
        drop_duplicates=options.drop_duplicates,
        header=options.header,
        aligned=options.aligned,
        config=options.config,
        split=options.split,
        max_documents=options.max_documents,
    )


def inputs_of_files(options: argparse.Namespace, test: Sequence[str] = ()) -> "Inputs":
    """`options.files`, as the options of `add_language` and `add_reading` say to read them."""
    from ..corpora.loading import Inputs

    return Inputs.of(located(options.files, options), choices_of(options), domains_among(test) or test)


def text_of_file(path: Path, options: argparse.Namespace) -> str:
    """The text to cut for `--file`, as the options of `add_file_reading` say to read it."""
    from ..corpora.loading import read_one_text
    from ..corpora.reading import Choices, parse_header

    choices = Choices(options.column, options.encoding, header=parse_header(options.header))
    # Beside a corpus, a column may be meant for that alone.
    text, notes = read_one_text(path, choices, needs_columns=not getattr(options, "corpus", None))
    for note in notes:
        notice(note)
    return text


def comma_list(text: str) -> list[str]:
    items = map(str.strip, text.split(","))
    return [item for item in items if item]


def load(spec: str, say: Callable[[str], None] = notice) -> Tokenizer:
    label, spec = split_name(spec)
    tokenizer = load_tokenizer(spec, label=label)
    if tokenizer.origin.note:
        say(f"{tokenizer.label}: {tokenizer.origin.note}")
    return tokenizer


def load_all(specs: Sequence[str]) -> list[Tokenizer]:
    return distinct(load_by_spec(specs).values())


def load_by_spec(specs: Sequence[str]) -> dict[str, Tokenizer]:
    for _, spec in map(split_name, specs):
        if "," in spec and not is_local(spec):
            separately = " -t ".join(comma_list(spec))
            raise OptionError(f"Give each tokenizer its own option, as in -t {separately}.")
    once_each = list(dict.fromkeys(specs))
    return dict(zip(once_each, load_told_apart(once_each), strict=True))


def load_told_apart(specs: Sequence[str]) -> list[Tokenizer]:
    """Load each spec, with a notice for any tokenizer that had to be renamed."""
    loaded = [load(spec) for spec in specs]
    renamed = told_apart(loaded)
    for spec, given, shown in zip(specs, loaded, renamed, strict=True):
        if shown.name != given.name:
            notice(f"{spec} is shown as {shown.label}, since another has its name.")
    return renamed


def load_baselines(specs: Sequence[str] | None) -> list[Tokenizer]:
    if specs:
        return load_all(specs)
    return list(usual_baselines(notice, opened))


def usual_baselines(
    say: Callable[[str], None], check: Callable[[Tokenizer], object] | None = None
) -> Iterator[Tokenizer]:
    """No engine is loaded unless `check` does that, so that scoring can load only as much of one as it needs."""
    catalog = Catalog.from_environment()
    for name in _USUAL_BASELINES:
        try:
            tokenizer = replace(from_entry(catalog[name], Access()), records=own_records())
            if check:
                check(tokenizer)
            if tokenizer.origin.note:
                say(f"{tokenizer.label}: {tokenizer.origin.note}")
            yield tokenizer
        except TokenloupeError as error:
            say(f"Measuring without {name}. {error}")
