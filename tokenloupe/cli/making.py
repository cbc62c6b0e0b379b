"""`tokenloupe prune`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import yaml

from ..corpora.loading import Inputs
from ..errors import OptionError, TokenizerError
from ..making.adapting_request import DEFAULT_METHOD, AdaptingRequest, parse_counts, parse_final_size
from ..making.adapting_run import Adapting, run_adapting
from ..making.adapting_views import adapted_scores, adapting_finding, additions_table
from ..making.checks import failures
from ..making.made import WARNING, Made
from ..making.methods.table import methods_for
from ..making.preview import Preview, preview_corpus
from ..making.recipe import Recipe, load_recipe, recipe_names
from ..making.result import Training
from ..making.training_request import TrainingRequest
from ..making.training_run import check_training, run_training, with_parallel_and_gold
from ..making.training_views import training_findings, training_notes, training_tables
from ..making.views import checks_table, corpus_table
from ..output.blocks import counted
from ..output.terminal import notice, print_json, print_table
from ..progress import run_reporting
from ..workers import ThisProcess, Workers
from .options import (
    CORPUS_HELP,
    SPEC_HELP,
    add_baselines,
    add_json,
    add_language,
    add_reading,
    comma_list,
    inputs_of_files,
    load,
    load_all,
    usual_baselines,
)

# MERGED What `train` and `extend` share: their corpus options, their progress line, and their warnings.


T = TypeVar("T")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help=CORPUS_HELP,
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--test", action="append", default=[], metavar="FILE", help="score on this file; repeat for more"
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


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a warning too, as on a failed check")


def inputs_of(options: argparse.Namespace) -> Inputs:
    return inputs_of_files(options, options.test)


def holdout_options(options: argparse.Namespace) -> dict[str, object]:
    """Those that were given, as options of a recipe."""
    given: dict[str, object] = {}
    if options.holdout is not None:
        given["holdout"] = options.holdout
    if options.seed is not None:
        given["seed"] = options.seed
    return given


def run_with_progress(work: Callable[[], T]) -> T:
    if not sys.stderr.isatty():
        return work()
    try:
        return run_reporting(work, _show_progress)
    finally:
        clear_progress()


def clear_progress() -> None:
    if sys.stderr.isatty():
        _overwrite_line("")


def _show_progress(stage: str, share: float | None) -> None:
    if share is None:
        _overwrite_line(f"{stage}…")
    else:
        _overwrite_line(f"{stage} {share:.0%}")


def _overwrite_line(line: str) -> None:
    # The cursor goes back to the start, so that a notice writes over the line.
    print(f"{line:30}", end="\r", file=sys.stderr, flush=True)


def tell_of_flaws(results: Sequence[Made]) -> None:
    """Failed checks, and the warnings that are not among a result's notes."""
    for made in results:
        for check in failures(made.checks):
            notice(f"{made.tokenizer.name} FAILED the check “{check.name}”. {check.detail}")
    warnings = [warning for made in results for warning in made.warnings if WARNING + warning not in made.notes]
    for warning in dict.fromkeys(warnings):
        notice(WARNING + warning)


def written_line(made: Made) -> str:
    count = f"{sum(check.passed for check in made.checks)} of {len(made.checks)} checks passed"
    if made.passed:
        return f"Wrote {made.folder}: {count}."
    return f"Wrote {made.folder} only for finding the cause: {count}, so do not use it."


def require_passed_checks(results: Sequence[Made], corpus_warnings: Sequence[str] = (), *, strict: bool) -> None:
    failed = sum(len(failures(made.checks)) for made in results)
    if failed:
        raise TokenizerError(f"{counted(failed, 'check')} failed.")
    warnings = [*corpus_warnings, *(warning for made in results for warning in made.warnings)]
    if strict and warnings:
        raise TokenizerError(f"--strict allows no warning. {warnings[0]}")


def made_as_json(made: Made) -> dict[str, object]:
    return {"folder": str(made.folder), **made.stats}


# MERGED What `extend` and `prune` share: the base, `--keep`, `--model`, and how their results are printed.


def add_base_and_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="SPEC", help=SPEC_HELP)
    add_inputs(parser)
    parser.add_argument("--model", action="store_true", help="also write the base's model, to fit the new tokenizer")
    add_strict(parser)


def request_of(options: argparse.Namespace, name: str) -> AdaptingRequest:
    return AdaptingRequest(
        recipe=Recipe().with_options(holdout_options(options)),
        keep=None if options.keep is None else parse_final_size(options.keep),
        base=load(options.base),
        inputs=inputs_of(options),
        out=options.out,
        name=name,
        with_model=options.model,
    )


def adapt_and_print(request: AdaptingRequest, options: argparse.Namespace) -> None:
    adapting = run_with_progress(partial(run_adapting, request, ThisProcess()))
    for note in adapting.notes:
        notice(note)
    tell_of_flaws(adapting.results)
    if not options.json:
        _print_adapting(adapting, request.with_model)
    elif request.is_sweep:
        results = [made_as_json(result) for result in adapting.results]
        recommended = asdict(adapting.recommended) if adapting.recommended else None
        print_json({"results": results, "recommended": recommended})
    else:
        print_json(made_as_json(adapting.best))
    require_passed_checks(adapting.results, strict=options.strict)


def _print_adapting(adapting: Adapting, with_model: bool) -> None:
    best = adapting.best
    print_table(corpus_table(best.corpus))
    print_table(adapted_scores(adapting))
    if adapting.recommended:
        print_table(additions_table(adapting))
        print(adapting.recommended.reason)
    else:
        print_table(checks_table(best.checks))
    print(adapting_finding(adapting), end="\n\n")
    for result in adapting.results:
        print(written_line(result))
    if best.passed and not with_model:
        print("The base's weights do not fit it. The same command with --model writes weights that do.")


# MERGED `tokenloupe train`.


# How `--set` reads a value. Any other is read as YAML.
_TEXT_OPTIONS = (
    "name",
    "summary",
    "vocab_sizes",
    "alphabet",
    "extra_letters",
    "digraphs",
    "chat_template",
    "unicode_form",
    "embedding_model",
)
_LIST_OPTIONS = ("special_tokens", "probe_words")
_NOT_IN_HELP = ("version", "name", "summary", "vocab_sizes")


def configure_train(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    recipes = ", ".join(recipe_names())
    parser.add_argument("--recipe", default="default", metavar="NAME", help=f"a YAML file, or one of {recipes}")
    parser.add_argument("--vocab-size", metavar="N[,N…]", help="default: the recipe's")
    keys = ", ".join(key for key in Recipe.model_fields if key not in _NOT_IN_HELP)
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help=f"change a recipe option: {keys}"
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
    parser.add_argument("--hyphen", action="store_true", help="in --gold, read - and = as boundaries")
    add_baselines(parser)
    add_strict(parser)
    parser.add_argument("--dry-run", action="store_true", help="only summarise the corpus")


def run_train(options: argparse.Namespace) -> None:
    recipe = _recipe(options)
    request = TrainingRequest(inputs_of(options), recipe, options.out, f"my-{recipe.name}")
    request = with_parallel_and_gold(request, options.parallel, options.gold, hyphen=options.hyphen)
    check_training(request)
    if options.dry_run:
        _dry_run(request, options.json)
        return
    request = _with_baselines(request, options.baseline)
    warnings: list[str] = []
    show_preview = partial(_show_preview, request, options.json, warnings)
    # Learning keeps one core busy, so a worker has the other.
    with closing(Workers(1)) as worker:
        training = run_with_progress(partial(run_training, request, worker, show_preview))

    for note in (*training.baseline_notes, *training_notes(training)):
        notice(note)
    tell_of_flaws(training.results)
    if options.json:
        recommended = asdict(training.recommended) if training.recommended else None
        print_json({"results": list(map(made_as_json, training.results)), "recommended": recommended})
    else:
        _print_training(training)
    require_passed_checks(training.results, warnings, strict=options.strict)


def _recipe(options: argparse.Namespace) -> Recipe:
    settings = [*map(_parse_setting, options.set), *holdout_options(options).items()]
    if options.vocab_size is not None:
        settings.append(("vocab_sizes", options.vocab_size))
    changes: dict[str, object] = {}
    for key, value in settings:
        if key in _LIST_OPTIONS and isinstance(value, list):
            earlier = cast(list[str], changes.get(key, []))
            changes[key] = [*earlier, *value]
        elif changes.setdefault(key, value) != value:
            raise OptionError(f"{key} is given twice, as {changes[key]} and as {value}. Give it once.")
    return load_recipe(options.recipe).with_options(changes)


def _parse_setting(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    key = key.strip().replace("-", "_")
    if not equals:
        raise OptionError(f"--set takes KEY=VALUE, not “{text}”.")
    if key in _TEXT_OPTIONS:
        return key, value
    if key in _LIST_OPTIONS:
        return key, comma_list(value)
    try:
        return key, yaml.safe_load(value)
    except yaml.YAMLError:
        raise OptionError(f"The value of {key} cannot be read: “{value}”.") from None


def _with_baselines(request: TrainingRequest, specs: list[str] | None) -> TrainingRequest:
    if not request.recipe.holdout and not request.inputs.test_files:  # Nothing will be scored.
        return request
    if specs:
        # Loaded now, so that a mistake in a name stops the command early.
        return replace(request, baselines=load_all(specs))
    return replace(request, load_baselines=usual_baselines)


def _dry_run(request: TrainingRequest, as_json: bool) -> None:
    preview = preview_corpus(request.inputs, request.recipe, with_spelling=False)
    if as_json:
        print_json({"corpus": [asdict(summary) for summary in preview.summaries], "notes": preview.notes})
    else:
        print_table(corpus_table(preview.summaries, preview.notes))


def _show_preview(request: TrainingRequest, as_json: bool, warnings: list[str], preview: Preview) -> None:
    clear_progress()
    if not as_json:
        print_table(corpus_table(preview.summaries, preview.notes))
    for size in request.recipe.vocab_sizes:
        folder = request.folder_of(size)
        if (folder / "tokenizer.json").exists():
            notice(f"Replacing the tokenizer in {folder}.")
    if preview.spelling_warning:
        warnings.append(preview.spelling_warning)
        notice(f"{preview.spelling_warning} `tokenloupe spelling` lists it, and can fix a copy.")
    if preview.digraphs and not request.recipe.digraphs and request.recipe.method != "unigram":
        listed = " ".join(preview.digraphs)
        notice(f'To keep the digraphs of the alphabet whole, add --set "digraphs={listed}".')


def _print_training(training: Training) -> None:
    print(*training_findings(training), training.featured.llama_cpp.sentence, sep="\n", end="\n\n")
    for title, table in training_tables(training).items():
        print(title)
        print_table(table)
    for result in training.results:
        print(written_line(result))
    if training.recommended:
        print(training.recommended.reason)


# MERGED `tokenloupe extend`.


def configure_extend(parser: argparse.ArgumentParser) -> None:
    add_base_and_inputs(parser)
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
    parser.add_argument("--method", choices=list(methods_for("extend")), default=DEFAULT_METHOD, help="the one written")
    parser.add_argument(
        "--donor", metavar="SPEC", help="the donor method's tokenizer; default: one trained on the corpus"
    )


def run_extend(options: argparse.Namespace) -> None:
    counts = []
    for text in options.add:
        counts += parse_counts(text)
    request = replace(
        request_of(options, "my-extended"),
        add=counts,
        method=options.method,
        donor=load(options.donor) if options.donor else None,
        words=options.word,
        special_tokens=options.special_token,
    )
    adapt_and_print(request, options)


# MERGED `tokenloupe prune`.


def configure_prune(parser: argparse.ArgumentParser) -> None:
    add_base_and_inputs(parser)
    parser.add_argument("--keep", required=True, metavar="N", help="the final size, in tokens")


def run_prune(options: argparse.Namespace) -> None:
    adapt_and_print(request_of(options, "my-pruned"), options)
