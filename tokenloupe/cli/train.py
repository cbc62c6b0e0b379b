import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

import yaml

from ..corpora.corpus import Corpus
from ..errors import OptionError
from ..making import read_parts, spelling_hint, train_and_bundle
from ..render import training_tables as tables
from ..render.bundle import training_stats
from ..tokenizer.tokenizer import Tokenizer
from ..training.recipe import Recipe, load_recipe, parse_sizes, recipe_names
from ..training.train import Counted, Training, check_recipe, count_each
from ..workers import Workers
from .jobs import add_inputs, holdout_options, inputs_of, run_with_progress, warn_of_failures
from .options import add_baselines, comma_list, load_all, usual_baselines
from .output import notice, print_json, print_table

_TEXT_OPTIONS = ("name", "summary", "alphabet", "extra_letters", "chat_template", "unicode_form")


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument(
        "--recipe",
        default="default",
        metavar="NAME",
        help=f"a YAML file, or one of {', '.join(recipe_names())}",
    )
    parser.add_argument("--vocab-size", metavar="N[,N…]", help="default: the recipe's")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"change a recipe option: {', '.join(list(Recipe.model_fields)[4:])}",
    )
    add_baselines(parser)
    parser.add_argument("--dry-run", action="store_true", help="only summarise the corpus")


def run(options: argparse.Namespace) -> None:
    changes = dict(map(_setting, options.set)) | holdout_options(options)
    if options.vocab_size is not None:
        changes["vocab_sizes"] = parse_sizes(options.vocab_size)
    recipe = load_recipe(options.recipe).with_options(changes)
    check_recipe(recipe)
    parts, notes = read_parts(inputs_of(options), recipe)
    summaries = parts.summaries
    if options.dry_run and options.json:
        print_json({"corpus": [vars(each) for each in summaries], "notes": notes})
    elif not options.json:
        print_table(tables.corpus_table(summaries, notes))
    if options.dry_run:
        return

    for size in recipe.vocab_sizes:
        if (options.out / str(size) / "tokenizer.json").exists():
            notice(f"Replacing the tokenizer in {options.out / str(size)}.")
    with _baselines_meanwhile(options.baseline, parts.test) as baselines:
        if hint := spelling_hint(parts.texts):
            notice(f"{hint} `tokenloupe spelling` lists them, and can mend a copy.")
        work = partial(train_and_bundle, parts, notes, recipe, options.out, baselines, f"my-{recipe.name}")
        training = run_with_progress(work)
    for note in (*training.notes, *(note for result in training.results for note in result.notes)):
        notice(note)
    for result in training.results:
        warn_of_failures(result.tokenizer.name, result.checks)
    if options.json:
        print_json(
            {"results": [{"folder": str(each.folder), **training_stats(training, each)} for each in training.results]}
        )
    else:
        _print(training)


@contextmanager
def _baselines_meanwhile(specs: Sequence[str], test: Corpus | None) -> Iterator[Callable[[], Counted]]:
    """Learning keeps one core busy, so the baselines are counted on another."""
    if test is None:
        yield dict
        return
    named = load_all(specs) if specs else None  # Here, so that a mistake in a name stops the command early.
    with closing(Workers(1, fresh=True)) as workers:
        job = workers.submit(partial(_count_baselines, named, test), what="Counting the baselines", seconds=None)

        def collect() -> Counted:
            counted, notices = job.result()
            for each in notices:
                notice(each)
            return counted

        yield collect


def _count_baselines(named: list[Tokenizer] | None, test: Corpus) -> tuple[Counted, list[str]]:
    notices: list[str] = []
    return count_each(named or usual_baselines(notices.append), test), notices


def _setting(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    key = key.strip().replace("-", "_")
    if not equals:
        raise OptionError(f"--set takes KEY=VALUE, not “{text}”.")
    if key in _TEXT_OPTIONS:
        return key, value
    if key in ("special_tokens", "probe_words", "vocab_sizes"):
        return key, comma_list(value)
    try:
        return key, yaml.safe_load(value)
    except yaml.YAMLError:
        raise OptionError(f"The value of {key} cannot be read: “{value}”.") from None


def _print(training: Training) -> None:
    print(tables.training_finding(training), end="\n\n")
    if training.comparison:
        print_table(tables.scores_table(training.comparison))
    print_table(tables.sizes_table(training))
    if training.recipe.probe_words:
        print_table(tables.probes_table(training.results))
    for result in training.results:
        passed = sum(check.passed for check in result.checks)
        print(f"Wrote {result.folder}: {passed} of {len(result.checks)} checks passed.")
