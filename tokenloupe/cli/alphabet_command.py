import argparse
from collections.abc import Sequence
from dataclasses import replace

from ..corpora.load import load_corpus
from ..letters.digraph_cuts import running_text
from ..letters.fates import LetterFate, letter_fates, typed_letters
from ..letters.letter_grid import letters_finding, letters_table
from ..letters.usual_letters import letters_with_digraphs
from ..text.alphabets import require_alphabet
from ..text.languages import find_language
from .options import add_json, add_reading, add_tokenizers, load_all, located
from .printing import notice, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--language", metavar="CODE", help="take this language's letters from Unicode CLDR")
    source.add_argument("--letters", help="your own, with spaces between them")
    parser.add_argument(
        "--corpus",
        action="extend",
        nargs="+",
        default=[],
        metavar="PATH",
        help="running text in which to count the cuts of digraphs; default: the bundled text of --language",
    )
    add_reading(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    letters = _letters(options)
    tokenizers = load_all(options.tokenizer)
    texts = _running_text(options)
    fates = {tokenizer.name: letter_fates(tokenizer, letters, texts) for tokenizer in tokenizers}
    if options.json:
        rows = [_as_json(name, fates[name]) for name in fates]
        print_json({"letters": letters, "rows": rows})
        return
    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
    print(letters_finding(fates, labels), end="\n\n")
    print_table(letters_table(fates, labels))


def _running_text(options: argparse.Namespace) -> list[str]:
    corpus = load_corpus(
        *located(options.corpus, options),
        column=options.column,
        encoding=options.encoding,
        header=options.header,
        drop_duplicates=options.drop_duplicates,
    )
    if not options.corpus:
        return running_text(corpus, options.language)
    for note in corpus.notes:
        if note not in corpus.alignment_notes:
            notice(note)
    if not find_language(corpus.languages, options.language or ""):
        own = [language for language in corpus.languages if language.code not in corpus.translations]
        first, *others = own or corpus.languages
        if others:
            notice(f"Digraphs are counted in the first text, {first.name}. Choose another with --column.")
        corpus = replace(corpus, languages=(first,))
    return running_text(corpus, options.language)


def _letters(options: argparse.Namespace) -> Sequence[str]:
    if options.language is None:
        return typed_letters(options.letters)
    return letters_with_digraphs(require_alphabet(options.language))


def _as_json(tokenizer_name: str, fates: Sequence[LetterFate]) -> dict[str, object]:
    letters: dict[str, list[str]] = {"lost": [], "split": [], "changed": [], "forms_differ": []}
    for fate in fates:
        if fate.lost:
            letters["lost"].append(fate.letter)
        if fate.split:
            letters["split"].append(fate.letter)
        if fate.read_as is not None:
            letters["changed"].append(fate.letter)
        if fate.forms_agree is False:
            letters["forms_differ"].append(fate.letter)
    tokens = {fate.letter: fate.tokens for fate in fates}
    in_text = {fate.letter: vars(fate.in_text) for fate in fates if fate.in_text}
    return {"tokenizer": tokenizer_name, **letters, "tokens": tokens, "digraphs_in_text": in_text}
