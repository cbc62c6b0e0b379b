"""What `extend` and `prune` share: the base, `--keep`, `--model`, and how their results are printed."""

import argparse
from dataclasses import asdict
from functools import partial

from ..executor import ThisProcess
from ..making.adapting.adapting_request import AdaptingRequest, parse_final_size
from ..making.adapting.adapting_run import Adapting, run_adapting
from ..making.adapting.adapting_views import adapted_scores, adapting_finding, additions_table
from ..making.recipe import Recipe
from ..making.result_tables import checks_table, corpus_table
from .making_options import (
    add_inputs,
    add_strict,
    holdout_options,
    inputs_of,
    made_as_json,
    require_passed_checks,
    run_with_progress,
    tell_of_flaws,
    written_line,
)
from .options import SPEC_HELP, load
from .printing import notice, print_json, print_table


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
