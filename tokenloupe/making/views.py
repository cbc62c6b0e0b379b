"""An outcome as blocks, which the command, the page and each folder's README all show.

In sight are the advice and the finding, a few of the user's words as cut, the table and figure of `study.py`, and one
line on the checks. Any other measure is in sight only if it bears on the request: premiums for fair training, F1 where
there is gold, and llama.cpp's verdict for a model's split. Everything else is in `detail_blocks`.
"""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ..comparing.comparison import Comparison, Row
from ..comparing.views import reading_table, usual_measures
from ..corpora.corpus import Corpus
from ..output.blocks import (
    Block,
    Caution,
    Cell,
    Code,
    Details,
    Finding,
    Heading,
    Note,
    Problem,
    Table,
    Text,
    counted,
    first_few,
    percent,
)
from ..output.markdown import markdown_text, to_markdown
from ..text.languages import name_of
from ..text.scripts import script_name
from .advice import rare_tokens_note
from .checks import failures, right_loader
from .fairness import fairness_table
from .methods.table import METHODS, method_of
from .partition import TextSummary
from .pinning import NotKept
from .recipe import MODEL_SPLITS, Recipe
from .request import DEFAULT_EXTENDING_METHOD, Evidence, Request
from .result import WARNING, Adapted, Extension, Made, Outcome, Trained
from .review import not_kept_blocks, review_blocks
from .study import FIGURE_FILE, RARE_MEANING, embedding_note, is_abridged, study_of, study_table, trade_plot
from .weights.guide import training_blocks
from .weights.llama_ids import CHECK as LLAMA_CHECK

# A token for each byte is a floor that every tokenizer beats, so it is never the baseline to be measured against.
_BYTES = "bytes"
_MOST_NAMED_FILES = 4
_GOALS = ("morphemes", "fairness")
_COUNT_HEADINGS = {
    "characters": "Characters",
    "documents": "Documents",
    "duplicates": "Duplicates",
    "dropped_short": "Dropped: short",
    "dropped_list_like": "Dropped: list-like",
    "dropped_for_balance": "Dropped: for balance",
    "dropped_in_test": "Dropped: in a test",
    "held_out": "Held out",
    "trained_on": "Trained on",
}

_WEIGHTS_DO_NOT_FIT = "The base's weights do not fit this tokenizer. The same command with --model writes some that do."
_RECORD_SENTENCE = "inputs.json records its inputs, from which “tokenloupe rebuild” makes it again."


def summary_blocks(outcome: Outcome[Made]) -> list[Block]:
    return [*headline_blocks(outcome), *remark_blocks(outcome)]


def headline_blocks(outcome: Outcome[Made]) -> list[Block]:
    """The advice, what was found, and the user's words as cut."""
    made = outcome.featured
    advice = [outcome.recommended.reason] if outcome.recommended else []
    first, *others = [*advice, *findings(outcome, made)]
    review = review_blocks(made.review) if isinstance(made, Trained) else []
    return [Finding(first), *map(Text, others), *([*made.cuts, *review] if made.passed else ())]


def remark_blocks(outcome: Outcome[Made]) -> list[Block]:
    """Failed checks, warnings and notes. What is only said of a size that was not picked is folded away."""
    featured = outcome.featured
    problems = [
        Problem(f"{made.tokenizer.label} FAILED the check “{check.name}”. {check.detail}")
        for made in outcome.results
        for check in failures(made.checks)
    ]
    notes = [*outcome.baseline_notes, *outcome.notes]
    folded: list[Block] = []
    for made in outcome.results:
        for note in made.notes:
            if outcome.recommended and note == rare_tokens_note(made.trial):  # The table has the figure.
                folded.append(Note(note))
            elif not note.startswith(WARNING):
                is_of_another_size = isinstance(made, Adapted) and note not in featured.notes
                notes.append(f"{made.tokenizer.label}: {note}" if is_of_another_size else note)
        others = [warning for warning in made.warnings if warning not in featured.warnings]
        folded += [Caution(f"{WARNING}{made.tokenizer.label}: {warning}") for warning in others]
    return [
        *problems,
        *(Caution(WARNING + warning) for warning in featured.warnings),
        *_not_kept_blocks(outcome),
        *map(Note, dict.fromkeys(notes)),
        *([Details("Notes on the other sizes", folded)] if folded else []),
    ]


def figure_blocks(outcome: Outcome[Made]) -> list[Block]:
    """The study's table and figure. A lone tokenizer that was made for a goal shows how it met that first."""
    made = outcome.featured
    study = study_of(outcome)
    blocks: list[Block] = []
    if len(outcome.results) == 1:
        asked_for = [evidence for evidence in _evidence_asked_for(outcome, made) if evidence.key in _GOALS]
        blocks += [evidence.table for evidence in asked_for if evidence.table][:1]
    if outcome.comparison or len(outcome.results) > 1:
        blocks.append(study_table(study))
    if len(outcome.results) > 1:
        blocks += _quality_tables(outcome.results)
    elif isinstance(made, Adapted) and made.model_quality:
        blocks.append(made.model_quality.table)
    return blocks if _follows_a_goal(outcome) else [*blocks, trade_plot(study)]


def _follows_a_goal(outcome: Outcome[Made]) -> bool:
    """Where the advice follows F1 or fairness, the trade of bits against tokens would seem to contradict it."""
    return outcome.featured.trial.score is not None and len(outcome.recipes) == 1


def detail_blocks(outcome: Outcome[Made]) -> list[Block]:
    """One line on the checks, and every table, folded."""
    featured = outcome.featured
    checks = [check for made in outcome.results for check in made.checks]
    passed = sum(check.passed for check in checks)
    line = f"All {passed} checks passed." if passed == len(checks) else f"{passed} of {len(checks)} checks passed."
    for reason, skipped in groupby(featured.checks_not_run, lambda check: check.reason):
        line += f" Not run: {', '.join(check.name for check in skipped)}. {reason}"

    figures: list[Block] = []
    if len(outcome.results) > 1 or isinstance(featured, Trained):
        figures.append(_vocabulary_table(outcome))
    if is_abridged(study := study_of(outcome)):
        figures.append(replace(study_table(study, in_full=True), title="Every language"))
    figures += _measured_tables(outcome, outcome.results, featured)
    figures.append(replace(corpus_table(outcome.corpus), title="Corpus"))
    if isinstance(featured, Trained) and outcome.recipe.split not in MODEL_SPLITS:
        figures.append(Note(featured.llama_cpp.sentence))
    by_result = [replace(checks_table(made), title=made.tokenizer.label) for made in outcome.results]
    return [Text(line), Details("All figures", figures), Details("Checks", by_result)]


def written_blocks(outcome: Outcome[Made]) -> list[Block]:
    """Where the folders are on the user's own computer, and what to do next."""
    sound = [str(made.folder) for made in outcome.results if made.passed]
    broken = [str(made.folder) for made in outcome.results if not made.passed]
    blocks: list[Block] = [
        Problem(f"Wrote {folder} only for finding the cause, so do not use it.") for folder in broken
    ]
    made = outcome.featured
    if not made.passed:
        return blocks
    if isinstance(made, Adapted) and made.gguf:
        blocks += [Text(check.detail) for check in made.checks if check.name == LLAMA_CHECK and not check.warning]
        command = shlex.join(["llama-cli", "-m", str(made.gguf)])
        return [*blocks, Text(f"Wrote {', '.join(sound)}. Try it in llama.cpp:"), Code(command)]
    if isinstance(made, Adapted) and not made.model_loader:
        blocks.append(Text(_WEIGHTS_DO_NOT_FIT))
    command = shlex.join(["tokenloupe", "split", "-t", str(made.folder), "a text of your own"])
    if len(outcome.results) > 1 and not _follows_a_goal(outcome) and (made.folder / FIGURE_FILE).is_file():
        blocks.append(Text(f"The figure of bits against tokens is {made.folder / FIGURE_FILE}."))
    if len(outcome.recipes) > 1:
        sound = [f"{counted(len(sound), 'tokenizer')} into {made.folder.parents[1]}, as RECIPE/SIZE"]
    return [*blocks, Text(f"Wrote {', '.join(sound)}. Try it:"), Code(command)]


def model_blocks(request: Request, outcome: Outcome[Made]) -> list[Block]:
    """How to get an adapted tokenizer's model, which is too large for the page to write."""
    if request.base is None or not outcome.featured.passed:
        return []
    if not request.base.origin.url:
        text = "This base is not from the Hub. To write weights too, run tokenloupe with --model on its model's folder."
        return [Heading("Write the model too"), Note(text)]
    blocks: list[Block] = [
        Heading("Write the model too"),
        Note(
            "A model's weights are too large for this page. On your own computer, with tokenloupe installed and your "
            "text in the same folder, this makes the tokenizer again and writes the model with it:"
        ),
        Code(model_command(request, outcome)),
    ]
    choices = request.inputs.choices
    if choices.ticks or choices.file_encodings or choices.file_headers or request.recipe.train_on_translations:
        text = "You changed how your files are read. Give the command the same with --column, --header or --encoding."
        blocks.append(Note(text))
    return blocks


def model_command(request: Request, outcome: Outcome[Made]) -> str:
    """It names files as they were called on the user's own computer, never by their paths here."""
    inputs = request.inputs
    options: list[tuple[str, object]] = [("--add", outcome.featured.trial.size), ("--keep", request.keep)]
    options += [("--word", word) for word in request.words]
    options += [("--special-token", token) for token in request.special_tokens]
    if request.add and request.method != DEFAULT_EXTENDING_METHOD:
        options += [("--method", request.method), ("--donor", request.donor and request.donor.name)]
    options += [("--test", name) for name in _file_names(inputs.test_files)]
    options += [("--column", column) for column in inputs.choices.columns]
    options += [("--encoding", inputs.choices.encoding), ("--header", inputs.choices.header)]

    words = ["tokenloupe", "extend" if request.add else "prune", request.required_base.name, *_file_names(inputs.files)]
    if inputs.choices.drop_duplicates:
        words.append("--drop-duplicates")
    for flag, value in options:
        if str(value).startswith("-"):  # Standing alone, it would be read as an option.
            words.append(f"{flag}={value}")
        elif value:
            words += [flag, str(value)]
    return shlex.join([*words, "--model", "--out", "my-model"])


def model_card(outcome: Outcome[Made], made: Made) -> str:
    """A folder's README, which is its card on the Hub. It may be published, so it shows none of the user's words."""
    loader = right_loader(made.checks)
    blocks: list[Block] = [] if made.passed else [Problem(made.failure)]
    blocks.append(Text(_origin(outcome.recipe, made)))
    if made.passed:
        blocks += map(Text, findings(outcome, made))
    blocks += [*map(Note, [*made.notes, *outcome.notes]), Heading("Use"), _loading_code("tokenizer", loader)]
    if loader != "AutoTokenizer":
        text = (
            "Do not load it with AutoTokenizer, or let a pipeline find it. Because of this folder's config.json, "
            "they replace the tokenizer's pipeline, and give other ids."
        )
        blocks.append(Caution(text))
    if isinstance(made, Trained):
        blocks.append(Text(made.llama_cpp.sentence))
    if isinstance(made, Adapted):
        blocks += _model_section(made)
    study = study_of(outcome)
    if outcome.comparison:
        blocks += [Heading("Scores"), Text(study.advice or ""), study_table(study)]
    plot = trade_plot(study)
    figure = f"\n![{markdown_text(plot.caption)}]({FIGURE_FILE})\n" if plot.panels else ""
    rest = _measured_tables(outcome, [made], made)
    rest += [replace(corpus_table(made.corpus), title="Corpus"), replace(checks_table(made), title="Checks")]
    front_matter = f"---\nlibrary_name: transformers\ntags:\n  - tokenizer\n  - {made.model_type.lower()}\n---"
    body = f"{to_markdown(*blocks)}{figure}\n{to_markdown(*rest)}"
    return f"{front_matter}\n\n# {markdown_text(made.tokenizer.label)}\n\n{body}"


def findings(outcome: Outcome[Made], made: Made) -> list[str]:
    """What the method achieved and at what price, and then how the tokenizer stands among the baselines."""
    if not made.passed:
        return [made.failure]
    if isinstance(made, Adapted):
        return [_changes(made), *([made.model_quality.finding] if made.model_quality else [])]
    sentences = [evidence.finding for evidence in _evidence_asked_for(outcome, made) if evidence.finding]
    if isinstance(made, Trained) and outcome.recipe.split in MODEL_SPLITS:
        sentences.append(made.llama_cpp.sentence)
    if outcome.comparison:
        rows = outcome.comparison.of_tokenizer(made.tokenizer.name)
        has_other_goal = sentences and outcome.recipe.method in ("fair", "morphemes")
        if not has_other_goal or any(row.trained_on or not row.rankable for row in rows):
            sentences.append(_standing(outcome.comparison, rows, outcome.baselines, bool(outcome.domains)))
    return sentences or [f"{made.tokenizer.label} is ready."]


def corpus_sentence(summaries: Sequence[TextSummary]) -> str:
    names = list(dict.fromkeys(f"{summary.file} ({name_of(summary.language)})" for summary in summaries))
    listed = first_few(names, _MOST_NAMED_FILES)
    documents = counted(sum(summary.documents for summary in summaries), "document")
    return f"Learning from {sum(summary.trained_on for summary in summaries):,} of {documents} in {listed}."


def corpus_table(summaries: Sequence[TextSummary], notes: Sequence[str] = ()) -> Table:
    """A reason for dropping documents has a column only if it dropped any."""
    counts = [
        count
        for count in _COUNT_HEADINGS
        if not count.startswith("dropped") or any(getattr(summary, count) for summary in summaries)
    ]
    rows = []
    for summary in summaries:
        script = script_name(summary.script) if summary.script else None
        row: list[Cell] = [summary.file, name_of(summary.language), script, summary.encoding]
        rows.append(row + [getattr(summary, count) for count in counts])
    return Table(["File", "Language", "Script", "Encoding", *(_COUNT_HEADINGS[count] for count in counts)], rows, notes)


def checks_table(made: Made) -> Table:
    rows = []
    for check in made.checks:
        result = "✓ passed" if check.passed else "✗ FAILED"
        rows.append([check.name, "! warning" if check.warning else result, check.detail])
    rows += [[check.name, "not run", check.reason] for check in made.checks_not_run]
    return Table(["Check", "Result", "Detail"], rows)


def _not_kept_blocks(outcome: Outcome[Made]) -> list[Block]:
    """One table for the sizes that miss the same corrections for the same reasons."""
    labels: dict[tuple[NotKept, ...], list[str]] = {}
    for made in outcome.results:
        if isinstance(made, Trained) and made.review.not_kept:
            labels.setdefault(made.review.not_kept, []).append(made.tokenizer.label)
    titles = {not_kept: f"Not kept in {', '.join(names)}" for not_kept, names in labels.items()}
    return [block for not_kept, title in titles.items() for block in not_kept_blocks(not_kept, title)]


def _evidence_asked_for(outcome: Outcome[Made], made: Made) -> list[Evidence]:
    """Any aligned corpus gives premiums, but they are news only to one who asked about fairness."""
    asks_about_fairness = outcome.recipe.method == "fair" or outcome.has_parallel
    asked_for = [evidence for evidence in made.evidence if evidence.key != "fairness" or asks_about_fairness]
    return sorted(asked_for, key=lambda evidence: evidence.key != "corrections")  # Whoever made some asks that first.


def _standing(comparison: Comparison, rows: Sequence[Row], baselines: Sequence[str], has_domains: bool) -> str:
    """Languages are counted, never pooled: a character is not worth the same in each."""
    label = comparison.labels[rows[0].tokenizer]
    if any(row.trained_on for row in rows):
        finding = f"{label} learned from part of the test text, which flatters it, so it is not ranked"
        if len(rows) == 1:
            return f"{finding}. There it fits {rows[0].chars_per_token or 0:.2f} characters in a token."
        names = {language.code: language.name for language in comparison.languages}
        return f"{finding} in {', '.join(names[row.language] for row in rows if row.trained_on)}."

    best_baselines = []
    for row in rows:
        others = [other for other in comparison.of_language(row.language) if other.tokenizer in baselines]
        others = [other for other in others if other.rankable and not other.trained_on and other.tokenizer != _BYTES]
        best_baselines.append(min(others, key=lambda other: other.tokens, default=None))
    if len(rows) == 1:
        standing = _in_one_language(comparison, rows[0], best_baselines[0])
    else:
        standing = _in_several(rows, best_baselines, "texts" if has_domains else "languages")
    finding = f"On text that it never saw, {label} {standing}."
    flattered = dict.fromkeys(comparison.labels[row.tokenizer] for row in comparison.rows if row.trained_on)
    if flattered:
        return f"{finding} Not ranked, for having learned from this text: {', '.join(flattered)}."
    return finding


def _in_one_language(comparison: Comparison, row: Row, best: Row | None) -> str:
    fit = f"fits {row.chars_per_token or 0:.2f} characters in a token"
    if not row.rankable:
        return f"{fit}, but loses too much of that text to be ranked"
    if best is None:
        return fit
    finding = f"{fit}. The best baseline, {comparison.labels[best.tokenizer]}, fits {best.chars_per_token or 0:.2f}"
    return f"{finding}, which is too close to call" if best.tokenizer in row.too_close_to else finding


def _in_several(rows: Sequence[Row], best_baselines: Sequence[Row | None], kind: str) -> str:
    if not any(best_baselines):
        fits = sorted(row.chars_per_token or 0 for row in rows)
        return f"fits from {fits[0]:.2f} to {fits[-1]:.2f} characters in a token, across {len(rows)} {kind}"
    wins = 0
    too_close = 0
    for row, best in zip(rows, best_baselines, strict=True):
        if best and best.tokenizer in row.too_close_to:
            too_close += 1
        elif row.rankable and (best is None or row.tokens < best.tokens):
            wins += 1
    finding = f"needs fewer tokens than every baseline in {wins} of {len(rows)} {kind}"
    return f"{finding}, and is too close to call in {too_close}" if too_close else finding


def _changes(made: Adapted) -> str:
    """Tokens are not compared where the base loses the text, since that made its count low."""
    size = counted(made.size, "token")
    sentences = [f"Pruned to {size}."]
    if isinstance(made, Extension):
        sentences = [f"With {counted(len(made.new_tokens), 'new token')}, it has {size} in all."]
    comparison = made.comparison
    rows = comparison.of_tokenizer(made.base.name), comparison.of_tokenizer(made.method_label)
    counts = []
    for language, before, after in zip(comparison.languages, *rows, strict=True):
        if not before.rankable:
            shares = f"from {percent(before.lost_share)} to {percent(after.lost_share)}"
            sentences.append(f"The share of {language.name} that is lost goes {shares}.")
            continue
        caveat = ""
        if before.trained_on:
            caveat = " (on text that the base learned from)"
        elif after.trained_on:
            caveat = " (on text that it partly learned from)"
        counts.append(f"{language.name} {after.tokens / max(before.tokens, 1) - 1:+.1%}{caveat}")
    if counts:
        sentences.append(f"The token count changes by: {'; '.join(counts)}.")
    return " ".join(sentences)


def _vocabulary_table(outcome: Outcome[Made]) -> Table:
    rows: list[dict[str, Cell]] = []
    for made in outcome.results:
        trial = made.trial
        row: dict[str, Cell] = {"Tokenizer": made.tokenizer.label}
        if trial.held_out_tokens is not None:
            row["Held-out tokens"] = trial.held_out_tokens
        row["Rare tokens"] = f"{trial.rare:,} ({trial.rare_share:.0%})"
        if isinstance(made, Trained):
            row |= {"Embedding share": percent(made.embedding_share), "Size asked": made.asked_size}
            row["Real size"] = made.size
        rows.append(row)
    notes = [RARE_MEANING, *([embedding_note(outcome.featured)] if isinstance(outcome.featured, Trained) else [])]
    return Table(list(rows[0]), [list(row.values()) for row in rows], notes, title="Sizes")


def _measured_tables(outcome: Outcome[Made], results: Sequence[Made], featured: Made) -> list[Block]:
    """The scores, the featured result's evidence, and what can be set side by side for all of `results`."""
    tables: list[Block] = []
    comparison = outcome.comparison
    if comparison:
        title = "Measured on the test text" if outcome.has_test else "Measured on held-out text"
        if outcome.domains:
            title = "Measured on each domain"
        if comparison.warnings:
            title = "Measured, partly on text that was learned from"
        tables.append(replace(scores_table(comparison), title=title))
    trained = [made for made in results if isinstance(made, Trained)]
    premiums = {made.tokenizer.label: made.fairness for made in trained if made.fairness}
    for evidence in featured.evidence:
        if evidence.key == "fairness" and len(premiums) > 1:
            tables.append(replace(fairness_table(premiums), title="Premiums at every size"))
        elif evidence.table:
            title = f"{evidence.heading} ({featured.tokenizer.label})" if len(results) > 1 else evidence.heading
            tables.append(replace(evidence.table, title=title))
    return [*tables, *_probe_tables(trained)]


def _probe_tables(results: Sequence[Trained]) -> list[Block]:
    rows: list[list[Cell]] = [
        [word, made.size, count, " · ".join(pieces)]
        for made in results
        for word, (pieces, count) in made.probes.items()
    ]
    return [Table(["Probe word", "Size", "Tokens", "Pieces"], rows, title="Probe words")] if rows else []


def scores_table(comparison: Comparison) -> Table:
    """The size with the fewest tokens is seldom the one to pick, so it is not called the best."""
    table = reading_table(comparison, usual_measures(comparison))
    standing = table.columns.index("Standing")
    rows = [list(row) for row in table.rows]
    for row in rows:
        if row[standing] == "best":
            row[standing] = "fewest tokens"
    return replace(table, rows=rows)


def _origin(recipe: Recipe, made: Made) -> str:
    if not isinstance(made, Adapted):
        return (
            f"A {method_of(recipe).label} tokenizer with {made.stats['vocab_size']:,} ids, trained with tokenloupe. "
            f"recipe.yaml has its options. {_RECORD_SENTENCE}"
        )
    changes = []
    if isinstance(made, Extension):
        changes.append(f"with {len(made.new_tokens):,} new tokens ({METHODS[made.method].label})")
    if made.id_map is not None:
        changes.append(f"pruned to {made.size:,} tokens")
    base = f"{made.base.label} (version {made.base.version})"
    return f"{base} {', '.join(changes)}, made with tokenloupe. The base's licence applies. {_RECORD_SENTENCE}"


def _model_section(made: Adapted) -> list[Block]:
    blocks: list[Block] = [Heading("The model")]
    if made.model_loader:
        blocks.append(_loading_code("model", made.model_loader))
    elif not made.gguf:
        blocks.append(Text(_WEIGHTS_DO_NOT_FIT))
    if made.gguf:
        blocks += [Text("It runs in llama.cpp:"), Code(f"llama-cli -m {made.gguf.name}")]
    if made.model_quality:
        blocks.append(made.model_quality.table)
    if isinstance(made, Extension):
        blocks.append(Text("new_tokens.json lists each new token's pieces in the base."))
    if made.id_map is not None:
        blocks.append(Text("id_map.json gives the new id of each kept token, by its id in the base."))
    if isinstance(made, Extension) and made.model_loader:
        blocks += training_blocks(made.model_task, made.tuning, right_loader(made.checks))
    return blocks


def _quality_tables(results: Sequence[Made]) -> list[Table]:
    """One table for all the models of a sweep."""
    by_label = {
        made.tokenizer.label: made.model_quality.table
        for made in results
        if isinstance(made, Adapted) and made.model_quality
    }
    rows = [[label, *row] for label, table in by_label.items() for row in table.rows]
    return [replace(table, columns=["Model", *table.columns], rows=rows) for table in list(by_label.values())[:1]]


def _loading_code(variable: str, loader: str) -> Code:
    code = f'from transformers import {loader}\n\n{variable} = {loader}.from_pretrained("path/to/this/folder")'
    return Code(code, "python")


def _file_names(files: Sequence[Path] | Corpus) -> list[str]:
    return [files.name] if isinstance(files, Corpus) else [file.name for file in files]
