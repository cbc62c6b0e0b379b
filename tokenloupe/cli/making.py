"""The commands that make a tokenizer: `train`, `extend`, `prune` and `rebuild`.

Each builds a request, hands it to the pipeline, and prints the outcome.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from ..errors import OptionError, TokenizerError
from ..making.checks import failures
from ..making.lineup import load_recipes, name_for, requests_by_recipe
from ..making.methods.table import methods_for
from ..making.neural_judge import STAGE
from ..making.paper import paper_of
from ..making.pipeline import check_request, make
from ..making.preview import Preview, preview_corpus
from ..making.recipe import Recipe, recipe_names, settings_help
from ..making.request import (
    DEFAULT_EXTENDING_METHOD,
    JUDGES,
    Request,
    parse_counts,
    parse_final_size,
    with_parallel_and_gold,
)
from ..making.result import Made, Outcome, Trained
from ..making.review import review_json, words_to_check_table
from ..making.views import (
    corpus_sentence,
    corpus_table,
    detail_blocks,
    figure_blocks,
    headline_blocks,
    remark_blocks,
    written_blocks,
)
from ..output.blocks import Table, Text, counted, to_csv
from ..output.files import check_folder_is_writable
from ..output.latex import to_latex
from ..output.markdown import to_markdown
from ..output.paper import check_figure_file, write_figure, write_paper_folder
from ..output.terminal import notice, print_blocks, print_json
from ..progress import run_reporting
from ..workers import ThisProcess, Workers
from .options import (
    CORPUS_HELP,
    SPEC_HELP,
    add_baselines,
    add_json,
    add_language,
    add_paper,
    add_reading,
    inputs_of_files,
    load,
    load_all,
    usual_baselines,
)

_TABLE_FORMATS: dict[str, Callable[[Table], str]] = {"csv": to_csv, "markdown": to_markdown, "latex": to_latex}


def configure_train(parser: argparse.ArgumentParser) -> None:
    _add_shared_options(parser)
    recipes = ", ".join(recipe_names())
    parser.add_argument(
        "--recipe",
        action="append",
        metavar="NAME",
        help=f"a YAML file, or one of {recipes}; repeat to compare several, which writes DIR/RECIPE/SIZE",
    )
    parser.add_argument("--vocab-size", metavar="N[,N…]", help="default: the recipe's")
    parser.epilog = f"recipe options, for --set:\n{settings_help()}"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change an option, listed below, in every recipe",
    )
    parser.add_argument(
        "--parallel",
        action="append",
        metavar="PATH",
        help="the same text in each language, to guide --recipe fair and to measure premiums on; repeat for more files",
    )
    parser.add_argument(
        "--gold",
        action="append",
        metavar="FILE",
        help="words cut into morphemes, for --recipe morphemes and to score on; repeat for more; "
        "default for that recipe: the corpus's own tier",
    )
    parser.add_argument(
        "--corrections",
        action="append",
        metavar="FILE",
        help="words that must be cut exactly so, written as in --gold; repeat for more, of which the last wins",
    )
    parser.add_argument("--hyphen", action="store_true", help="in --gold and --corrections, read - and = as boundaries")
    parser.add_argument(
        "--words-to-check", type=int, default=0, metavar="N", help="list so many words as cut, the most useful first"
    )
    parser.add_argument("--earlier", metavar="SPEC", help="say what changed against this tokenizer")
    parser.add_argument(
        "--judge",
        choices=JUDGES,
        default=JUDGES[0],
        help="the model whose bits per character choose; neural takes minutes, and needs tokenloupe[models]",
    )
    add_baselines(parser)
    parser.add_argument("--dry-run", action="store_true", help="only summarise the corpus")


def run_train(options: argparse.Namespace) -> None:
    given = {"holdout": options.holdout, "seed": options.seed, "vocab_sizes": options.vocab_size}
    settings = [*options.set, *(f"{key}={value}" for key, value in given.items() if value is not None)]
    recipes = [loaded.with_settings(settings) for loaded in load_recipes(options.recipe or "default")]
    recipe, *further = recipes
    request = Request(inputs_of_files(options, options.test), recipe, options.out, name_for(recipes))
    request = replace(request, further_recipes=further, split_folder=options.save_split)
    request = with_parallel_and_gold(
        request, options.parallel, options.gold, hyphen=options.hyphen, corrections=options.corrections
    )
    earlier = load(options.earlier) if options.earlier else None
    request = replace(request, earlier=earlier, words_to_check=options.words_to_check, judge=options.judge)
    check_request(request)
    if options.dry_run:
        preview = preview_corpus(request.inputs, recipe, with_spelling=False)
        if options.json:
            print_json({"corpus": [asdict(summary) for summary in preview.summaries], "notes": preview.notes})
        else:
            print_blocks(corpus_table(preview.summaries, preview.notes))
        return

    _check_paper_files(options)
    is_scored = recipe.holdout or options.test
    if is_scored and options.baseline:  # They are loaded now, so that a mistake in a name stops the command early.
        request = replace(request, baselines=load_all(options.baseline))
    elif is_scored:
        request = replace(request, load_baselines=usual_baselines)
    corpus_warnings: list[str] = []
    show_preview = partial(_show_preview, request, bool(options.json or options.format), corpus_warnings)
    with closing(Workers(1)) as worker:  # Learning keeps one core busy, so a worker has the other.
        outcome = _with_progress(partial(make, request, worker, show_preview))
    _report(request, outcome, options, corpus_warnings)


def configure_extend(parser: argparse.ArgumentParser) -> None:
    _add_base_and_shared_options(parser)
    parser.add_argument(
        "--add",
        action="append",
        required=True,
        metavar="N[,N…]",
        help="how many tokens to add; several numbers each get a folder in DIR, and one is recommended",
    )
    parser.add_argument("--keep", metavar="N", help="then prune it to this final size")
    parser.add_argument(
        "--word", action="append", default=[], metavar="WORD", help="make this one token; repeat for more"
    )
    parser.add_argument(
        "--special-token", action="append", default=[], metavar="TOKEN", help="add this special token; repeat for more"
    )
    parser.add_argument(
        "--method", choices=list(methods_for("extend")), default=DEFAULT_EXTENDING_METHOD, help="the one written"
    )
    parser.add_argument(
        "--donor", metavar="SPEC", help="the donor method's tokenizer; default: one trained on the corpus"
    )
    parser.add_argument(
        "--tune", type=float, metavar="SECONDS", help="with --model, train the new rows this long, for each N of --add"
    )


def run_extend(options: argparse.Namespace) -> None:
    counts = [count for text in options.add for count in parse_counts(text)]
    request = replace(
        _request_with_base(options, "my-extended"),
        add=counts,
        method=options.method,
        donor=load(options.donor) if options.donor else None,
        words=options.word,
        special_tokens=options.special_token,
        tune=options.tune,
    )
    _report(request, _with_progress(partial(make, request, ThisProcess())), options)


def configure_prune(parser: argparse.ArgumentParser) -> None:
    _add_base_and_shared_options(parser)
    parser.add_argument("--keep", required=True, metavar="N", help="the final size, in tokens")


def run_prune(options: argparse.Namespace) -> None:
    request = _request_with_base(options, "my-pruned")
    _report(request, _with_progress(partial(make, request, ThisProcess())), options)


def configure_rebuild(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("made", type=Path, metavar="DIR", help="a folder or zip that train, extend or prune wrote")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="holds its inputs, under any names, in any subfolder or zip",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="NEW", help="the folder to write it to")
    add_json(parser)


def run_rebuild(options: argparse.Namespace) -> None:
    """Exits with 0 only if the tokenizer that it makes has the original's bytes."""
    from ..making.rebuilding import rebuild, rebuilding_blocks

    rebuilding = rebuild(options.made, options.source, options.out, usual_baselines)
    if options.json:
        print_json(
            {
                "equal": rebuilding.equal,
                "missing": [asdict(sought) for sought in rebuilding.missing],
                "inputs": [asdict(sought) for sought in rebuilding.inputs],
                "results": [asdict(result) | {"folder": str(result.folder)} for result in rebuilding.results],
                "notes": rebuilding.notes,
            }
        )
    else:
        print_blocks(*rebuilding_blocks(rebuilding))
    if not rebuilding.equal:
        raise TokenizerError(rebuilding.verdict)


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=CORPUS_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="[NAME=]FILE",
        help="score on this file, and repeat for more; a name makes it a domain, reported beside the held-out text",
    )
    parser.add_argument(
        "--save-split", type=Path, metavar="DIR", help="write the training, held-out and test text here, outside --out"
    )
    parser.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="the share held out for scoring, such as 0.1; 0 trains on everything",
    )
    parser.add_argument("--seed", type=int, help="chooses the held-out part")
    add_language(parser)
    add_reading(parser)
    add_json(parser)
    parser.add_argument("--format", choices=list(_TABLE_FORMATS), help="print only the table of results, in this form")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also write the figure, as .pdf or .svg")
    add_paper(parser)
    parser.add_argument("--verbose", action="store_true", help="also print every table and every check")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a warning too, as on a failed check")


def _add_base_and_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="SPEC", help=SPEC_HELP)
    _add_shared_options(parser)
    parser.add_argument("--model", action="store_true", help="also write the base's model, to fit the new tokenizer")
    parser.add_argument(
        "--gguf", type=Path, metavar="BASE.gguf", help="from the base's GGUF, also write DIR/model.gguf for llama.cpp"
    )


def _request_with_base(options: argparse.Namespace, name: str) -> Request:
    _check_paper_files(options)
    given = {"holdout": options.holdout, "seed": options.seed}
    return Request(
        recipe=Recipe().with_options({key: value for key, value in given.items() if value is not None}),
        keep=None if options.keep is None else parse_final_size(options.keep),
        base=load(options.base),
        inputs=inputs_of_files(options, options.test),
        out=options.out,
        name=name,
        with_model=options.model,
        gguf=options.gguf,
        split_folder=options.save_split,
    )


def _show_preview(request: Request, is_quiet: bool, warnings: list[str], preview: Preview) -> None:
    _overwrite_line("")
    if not is_quiet:
        print_blocks(Text(corpus_sentence(preview.summaries)))
    for folder in (own.folder_of(size) for own in requests_by_recipe(request) for size in own.sizes):
        if (folder / "tokenizer.json").exists():
            notice(f"Replacing the tokenizer in {folder}.")
    if preview.spelling_warning:
        warnings.append(preview.spelling_warning)
        notice(f"{preview.spelling_warning} `tokenloupe spelling` lists it, and can fix a copy.")
    if preview.digraphs and not any(recipe.digraphs or recipe.method == "unigram" for recipe in request.recipes):
        notice(f'To keep the digraphs of the alphabet whole, add --set "digraphs={" ".join(preview.digraphs)}".')


def _report(
    request: Request, outcome: Outcome[Made], options: argparse.Namespace, corpus_warnings: Sequence[str] = ()
) -> None:
    """Print the outcome, and raise if a check failed or `--strict` meets a warning."""
    with redirect_stdout(sys.stderr):
        print_blocks(*remark_blocks(outcome), verbose=True if options.verbose or options.json else None)
    if options.json:
        results = [{"folder": str(made.folder), **made.stats, **_review_json(made)} for made in outcome.results]
        recommended = asdict(outcome.recommended) if outcome.recommended else None
        is_lone_adaptation = request.base and not request.is_sweep
        print_json(results[0] if is_lone_adaptation else {"results": results, "recommended": recommended})
    elif options.format:
        print(_TABLE_FORMATS[options.format](paper_of(outcome).table), end="")
    else:
        blocks = [*headline_blocks(outcome), *figure_blocks(outcome)]
        if isinstance(outcome.featured, Trained) and outcome.featured.review.words:
            blocks.append(words_to_check_table(outcome.featured.review.words))
        print_blocks(*blocks, *detail_blocks(outcome), *written_blocks(outcome), verbose=options.verbose)
    _write_paper_files(outcome, options)

    failed = sum(len(failures(made.checks)) for made in outcome.results)
    if failed:
        raise TokenizerError(f"{counted(failed, 'check')} failed.")
    warnings = [*corpus_warnings, *(warning for made in outcome.results for warning in made.warnings)]
    if options.strict and warnings:
        raise TokenizerError(f"--strict allows no warning. {warnings[0]}")


def _check_paper_files(options: argparse.Namespace) -> None:
    if options.chart:
        check_figure_file(options.chart)
    if options.paper:
        check_folder_is_writable(options.paper)


def _write_paper_files(outcome: Outcome[Made], options: argparse.Namespace) -> None:
    if not options.paper and not options.chart:
        return
    paper = paper_of(outcome)
    if options.paper:
        notice(" ".join([f"Wrote {options.paper}.", *write_paper_folder(paper, options.paper)]))
    if options.chart:
        if paper.figure is None:
            raise OptionError(" ".join(["No chart was written.", *paper.notes]))
        notes = write_figure(options.chart, paper.figure, paper.table.signature or "")
        notice(" ".join([f"Wrote {options.chart}.", *notes]))


def _review_json(made: Made) -> dict[str, object]:
    return review_json(made.review) if isinstance(made, Trained) else {}


def _with_progress(work: Callable[[], Outcome[Made]]) -> Outcome[Made]:
    if not sys.stderr.isatty():
        return run_reporting(work, partial(_log_progress, set()))
    try:
        return run_reporting(work, _show_progress)
    finally:
        _overwrite_line("")


def _log_progress(logged: set[str], stage: str, _: float | None) -> None:
    """A log gets a line for each of the neural judge's models, since they take minutes."""
    model = stage.partition(",")[0]
    if stage.startswith(STAGE) and model not in logged:
        logged.add(model)
        notice(f"{stage}.")


def _show_progress(stage: str, share: float | None) -> None:
    _overwrite_line(f"{stage}…" if share is None else f"{stage} {share:.0%}")


def _overwrite_line(line: str) -> None:
    """The cursor goes back to the start, so that a notice writes over the line."""
    if sys.stderr.isatty():
        print(f"{line:56}", end="\r", file=sys.stderr, flush=True)
