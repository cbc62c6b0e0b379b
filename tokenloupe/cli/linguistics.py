""""""

import argparse
import re
import unicodedata
from collections.abc import Mapping, Sequence, Set
from dataclasses import asdict, replace
from pathlib import Path

from ..corpora.loading import load_corpus
from ..errors import OptionError
from ..linguistics import morphemes as views
from ..linguistics.alphabet import (
    LetterFate,
    letter_fates,
    letters_finding,
    letters_table,
    letters_with_digraphs,
    running_text,
    typed_letters,
)
from ..linguistics.gold import read_gold
from ..linguistics.irregularities import Irregularity
from ..linguistics.morphemes import MorphemeScore, morphemes_signature, score_morphemes
from ..linguistics.spelling import (
    Finding,
    SpellingReport,
    check_spelling,
    describe_fix,
    describe_letter,
    spelling_finding,
    spelling_table,
    write_fixed_copies,
)
from ..linguistics.words import costly_finding, costly_tables, costly_words
from ..output.blocks import to_csv
from ..output.files import check_file_is_writable, check_folder_is_writable, write_text
from ..output.terminal import notice, print_json, print_table
from ..text.alphabets import require_alphabet
from ..text.languages import find_language
from .options import (
    add_json,
    add_language,
    add_reading,
    add_tokenizers,
    choices_of,
    comma_list,
    inputs_of_files,
    load_all,
    located,
)

_MOST_LISTED = 10


def configure_morphemes(parser: argparse.ArgumentParser) -> None:
    add_tokenizers(parser)
    parser.add_argument(
        "gold", nargs="+", metavar="GOLD", help="lists (yewwi|-t|-id), tables, or corpus files with morphemes"
    )
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--hyphen", action="store_true", help="read - and = as boundaries, as in Leipzig glosses")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write every word's cuts, worst first")
    add_json(parser)


def run_morphemes(options: argparse.Namespace) -> None:
    if options.csv:
        check_file_is_writable(options.csv)
    gold = read_gold(located(options.gold, options), hyphen=options.hyphen, choices=choices_of(options))
    for note in gold.notes:
        notice(note)
    tokenizers = load_all(options.tokenizer)
    scores = [score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    signature = morphemes_signature(gold, tokenizers)
    if options.csv:
        every_word = views.words_table(gold, scores, signature)
        write_text(options.csv, to_csv(every_word), encoding="utf-8-sig")  # Excel needs the byte order mark.

    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
    finding = views.morphemes_finding(scores, labels)
    if options.json:
        if gold.unusable:
            notice(f"Entries that cannot be scored, and are listed under “unusable”: {len(gold.unusable):,}.")
        if any(score.is_flattered for score in scores):
            notice(finding)
        rows = [_morphemes_as_json(score) for score in scores]
        unusable = [vars(entry) for entry in gold.unusable]
        print_json({"signature": signature, "rows": rows, "unusable": unusable})
        return
    print(finding, end="\n\n")
    print_table(views.scores_table(gold, scores, labels, signature))
    print_table(views.words_table(gold, scores, signature="", most=_MOST_LISTED))
    if gold.unusable:
        print_table(views.unusable_table(gold, _MOST_LISTED))


def _morphemes_as_json(score: MorphemeScore) -> dict[str, object]:
    figures = dict(vars(score))
    del figures["words"]  # --csv has those.
    return figures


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
    add_json(parser)


def run_alphabet(options: argparse.Namespace) -> None:
    letters = _letters(options)
    tokenizers = load_all(options.tokenizer)
    texts = _running_text(options)
    fates = {tokenizer.name: letter_fates(tokenizer, letters, texts) for tokenizer in tokenizers}
    if options.json:
        rows = [_alphabet_as_json(name, fates[name]) for name in fates]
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


def _alphabet_as_json(tokenizer_name: str, fates: Sequence[LetterFate]) -> dict[str, object]:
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
    add_json(parser)


def run_spelling(options: argparse.Namespace) -> None:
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
    fixes = _fixes_by_key(reports)

    asked = set(options.fix) | _keys_replaced(replacements, fixes)
    if options.out:
        _check_offered(asked, fixes)
        for copy in write_fixed_copies(texts, [_chosen(report, asked) for report in reports], options.out):
            notice(f"Wrote {copy}.")

    if options.json:
        print_json({"texts": [_report_as_json(report) for report in reports]})
        return
    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}
    print(spelling_finding(reports), end="\n\n")
    for report in reports:
        print_table(spelling_table(report, labels))
    for key, irregularity in fixes.items():
        print(f"--fix {key:22}{describe_fix(irregularity)}")


def _replacement(text: str) -> tuple[str, str]:
    found, _, letter = text.partition("=")
    found = unicodedata.normalize("NFC", found.strip())
    if re.fullmatch(r"[Uu]\+[0-9A-Fa-f]{4,5}", found):
        found = chr(int(found[2:], 16))
    if len(found) != 1 or len(letter.split()) != 1:
        raise argparse.ArgumentTypeError("give the letter found, = and its replacement, as in γ=ɣ")
    return found, letter.strip()


def _keys_replaced(replacements: Mapping[str, str], fixes: Mapping[str, Irregularity]) -> set[str]:
    replaced = [fix for fix in fixes.values() if fix.is_letter and fix.found in replacements]
    absent = replacements.keys() - {fix.found for fix in replaced}
    if absent:
        raise OptionError(f"{describe_letter(min(absent))} is not among the letters that the check found.")
    return {fix.key for fix in replaced}


def _fixes_by_key(reports: Sequence[SpellingReport]) -> dict[str, Irregularity]:
    fixes = {}
    for report in reports:
        for finding in report.fixable:
            fixes[finding.irregularity.key] = finding.irregularity
    return fixes


def _names(irregularity: Irregularity) -> set[str]:
    """The values of --fix that ask for it."""
    return {"all", irregularity.key, irregularity.kind}


def _check_offered(asked: Set[str], fixes: dict[str, Irregularity]) -> None:
    offered = {"all"}.union(*map(_names, fixes.values()))
    unknown = asked - offered
    if unknown:
        keys = ", ".join(fixes) or "none"
        raise OptionError(f"There is no fix {min(unknown)}. This corpus has: {keys}.")


def _chosen(report: SpellingReport, asked: Set[str]) -> list[Irregularity]:
    chosen = []
    for finding in report.fixable:
        if _names(finding.irregularity) & asked:
            chosen.append(finding.irregularity)
    return chosen


def _report_as_json(report: SpellingReport) -> dict[str, object]:
    findings = [_finding_as_json(finding) for finding in report.findings]
    return vars(report) | {"findings": findings}


def _finding_as_json(finding: Finding) -> dict[str, object]:
    irregularity = finding.irregularity
    return {
        "key": irregularity.key,
        "kind": irregularity.kind,
        "found": irregularity.found,
        "replacement": irregularity.replacement,
        "count": finding.count,
        "replacement_count": finding.replacement_count,
        "examples": finding.examples,
        "costs": {name: asdict(cost) for name, cost in finding.costs.items()},
    }


def configure_words(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_tokenizers(parser)
    add_language(parser)
    add_reading(parser)
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="the most words in each list")
    add_json(parser)


def run_words(options: argparse.Namespace) -> None:
    tokenizers = load_all(options.tokenizer)
    if len(tokenizers) > 2:
        raise OptionError("Give one tokenizer, or two to see where they differ.")
    inputs = inputs_of_files(options)
    words = costly_words(inputs, tokenizers, most=max(options.limit, 0))
    if options.json:
        names = [tokenizer.name for tokenizer in tokenizers]
        print_json({"tokenizers": names, **asdict(words)})
        return
    labels = [tokenizer.label for tokenizer in tokenizers]
    print(costly_finding(words, labels[0]), end="\n\n")
    for heading, table in costly_tables(words, labels).items():
        print(heading, end="\n\n")
        print_table(table)
