"""`tokenloupe train`."""

import argparse
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import cast

import yaml

from ..errors import OptionError
from ..making.corpus_preview import Preview, preview_corpus
from ..making.recipe import Recipe, load_recipe, recipe_names
from ..making.result_tables import corpus_table
from ..making.training.training_finding import training_findings, training_notes
from ..making.training.training_request import TrainingRequest
from ..making.training.training_result import Training
from ..making.training.training_run import check_training, run_training, with_parallel_and_gold
from ..making.training.training_tables import training_tables
from ..workers import Workers
from .making_options import (
    add_inputs,
    add_strict,
    clear_progress,
    holdout_options,
    inputs_of,
    made_as_json,
    require_passed_checks,
    run_with_progress,
    tell_of_flaws,
    written_line,
)
from .options import add_baselines, comma_list, load_all, usual_baselines
from .printing import notice, print_json, print_table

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


def configure(parser: argparse.ArgumentParser) -> None:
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


def run(options: argparse.Namespace) -> None:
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
