"""The commands of the linguist's bench: `morphemes`, `alphabet`, `spelling`, `words` and `segment`.

Each imports its own feature when it runs, so that `alphabet`, say, does not wait for numpy.
"""

import argparse
import re
import unicodedata
from pathlib import Path

from ..errors import OptionError
from ..output.files import check_file_is_writable, check_folder_is_writable, write_text
from ..output.terminal import notice, print_blocks, print_json
from .options import (
    CORPUS_HELP,
    SPEC_HELP,
    add_json,
    add_language,
    add_reading,
    add_tokenizers,
    choices_of,
    comma_list,
    inputs_of_files,
    load,
    load_all,
    located,
    split_name,
)


def configure_morphemes(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "gold", nargs="+", metavar="GOLD", help="lists (yewwi|-t|-id), tables, or corpus files with morphemes"
    )
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--hyphen", action="store_true", help="read - and = as boundaries, as in Leipzig glosses")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write every word's cuts, worst first")
    parser.add_argument("--verbose", action="store_true", help="also print the intervals, and the worst words")
    add_json(parser)


def run_morphemes(options: argparse.Namespace) -> None:
    from ..linguistics import morphemes
    from ..linguistics.gold import read_gold

    if options.csv:
        check_file_is_writable(options.csv)
    gold = read_gold(located(options.gold, options), hyphen=options.hyphen, choices=choices_of(options))
    tokenizers = load_all(options.tokenizer)
    scores = [morphemes.score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    result = morphemes.MorphemeResult(gold, tokenizers, scores)
    if options.csv:
        write_text(options.csv, morphemes.morphemes_csv(result), encoding="utf-8-sig")  # Excel needs the BOM.
    if options.json:
        for caveat in morphemes.morphemes_caveats(result):
            notice(caveat)
        print_json(morphemes.morphemes_json(result))
    else:
        print_blocks(*morphemes.morphemes_blocks(result), verbose=options.verbose)


def configure_alphabet(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument("--verbose", action="store_true", help="also print the less harmed letters")
    add_json(parser)


def run_alphabet(options: argparse.Namespace) -> None:
    from ..corpora.loading import load_corpus
    from ..linguistics import alphabet
    from ..text.alphabets import require_alphabet

    if options.language is None:
        letters = alphabet.typed_letters(options.letters)
    else:
        letters = alphabet.letters_with_digraphs(require_alphabet(options.language))
    tokenizers = load_all(options.tokenizer)
    corpus = load_corpus(
        *located([path for _, path in map(split_name, options.corpus)], options),
        column=options.column,
        encoding=options.encoding,
        header=options.header,
        drop_duplicates=options.drop_duplicates,
    )
    if options.corpus:
        texts, notes = alphabet.running_text_of_files(corpus, options.language)
        for note in notes:
            notice(note)
    else:
        texts = alphabet.running_text(corpus, options.language)

    fates = {tokenizer.name: alphabet.letter_fates(tokenizer, letters, texts) for tokenizer in tokenizers}
    if options.json:
        print_json(alphabet.alphabet_json(letters, fates))
    else:
        labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
        print_blocks(*alphabet.alphabet_blocks(fates, labels), verbose=options.verbose)


def configure_spelling(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_tokenizers(parser, required=False)
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--letters", help="the alphabet, with spaces between letters; default: the language's")
    parser.add_argument(
        "--fix", type=comma_list, default=[], metavar="A,B", help="fixes to apply, by key or kind, or `all`"
    )
    parser.add_argument(
        "--replace",
        type=_replacement,
        action="append",
        default=[],
        metavar="FOUND=LETTER",
        help="your own choice for a letter that was found, as in γ=ɣ or U+03B3=ɣ; repeat for more",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="where the fixed copies go")
    parser.add_argument("--verbose", action="store_true", help="also print the letters outside the alphabet")
    add_json(parser)


def _replacement(text: str) -> tuple[str, str]:
    found, _, letter = text.partition("=")
    found = unicodedata.normalize("NFC", found.strip())
    if re.fullmatch(r"[Uu]\+[0-9A-Fa-f]{4,5}", found):
        found = chr(int(found[2:], 16))
    if len(found) != 1 or len(letter.split()) != 1:
        raise argparse.ArgumentTypeError("give the letter found, = and its replacement, as in γ=ɣ")
    return found, letter.strip()


def run_spelling(options: argparse.Namespace) -> None:
    from ..linguistics.alphabet import typed_letters
    from ..linguistics.fixed_copies import fix_names_blocks, fixes_named, write_fixed_copies
    from ..linguistics.spelling import check_spelling, spelling_blocks, spelling_json

    replacements = dict(options.replace)
    if bool(options.fix) != bool(options.out) and not (replacements and options.out):
        raise OptionError("Give --fix and --out together: fixes are only ever applied to a copy.")
    if options.out:
        check_folder_is_writable(options.out)
    inputs = inputs_of_files(options)
    tokenizers = load_all(options.tokenizer)
    letters = typed_letters(options.letters) if options.letters else ()
    texts, _, notes = inputs.read()
    for note in notes:
        notice(note)

    reports = [check_spelling(text, tokenizers, letters, replacements=replacements) for text in texts]
    fixes = fixes_named(reports, options.fix, replacements)
    if options.out:
        for copy in write_fixed_copies(texts, fixes, options.out):
            notice(f"Wrote a copy with the spelling fixed: {copy}")
    if options.json:
        print_json(spelling_json(reports))
    else:
        next_step = [] if options.out else fix_names_blocks(reports)
        print_blocks(*spelling_blocks(reports, tokenizers), *next_step, verbose=options.verbose)


def configure_words(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_tokenizers(parser)
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="the most words in each list")
    parser.add_argument("--verbose", action="store_true", help="also print the other lists")
    add_json(parser)


def run_words(options: argparse.Namespace) -> None:
    from ..linguistics.words import costly_words, words_blocks, words_json

    tokenizers = load_all(options.tokenizer)
    words = costly_words(inputs_of_files(options), tokenizers, most=max(options.limit, 0))
    if options.json:
        print_json(words_json(words, tokenizers))
    else:
        print_blocks(*words_blocks(words, tokenizers), verbose=options.verbose)


def configure_segment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=CORPUS_HELP)
    parser.add_argument("-t", "--tokenizer", required=True, metavar="SPEC", help=SPEC_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        help="its suffix chooses the form: .txt for text, .csv or .xlsx for a word list to correct, "
        ".eaf for a copy of an ELAN file with a new tier (.zip for several), .flextext for FLEx",
    )
    parser.add_argument("--separator", metavar="MARK", help="what marks a cut inside a word; default: |")
    add_language(parser)
    add_reading(parser)
    add_json(parser)


def run_segment(options: argparse.Namespace) -> None:
    from ..linguistics import segmenting
    from ..tokenizer.loading import is_local

    segmenting.form_of(options.out, options.separator)  # A wrong suffix should not wait for a download.
    _, spec = split_name(options.tokenizer)
    if is_local(spec):
        segmenting.check_is_no_input(options.out, [Path(spec)])
    inputs = inputs_of_files(options)
    tokenizer = load(options.tokenizer)
    result = segmenting.write_segmented(tokenizer, inputs, options.out, options.separator)
    if options.json:
        for remark in (*result.warnings, *result.notes):
            notice(remark)
        print_json(segmenting.segmented_json(result))
    else:
        print_blocks(*segmenting.segmented_blocks(result, tokenizer))
