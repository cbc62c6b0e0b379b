"""The outcome of adapting: as a sentence, a table and HTML, and as the command that also writes the model."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from ..corpora.corpus import Corpus
from ..output.blocks import Cell, Table, counted, percent
from ..output.html import escape, finding_html, notes_html, table_html, warning_html
from .adapting_request import DEFAULT_METHOD, AdaptingRequest
from .adapting_run import Adapting
from .made import WARNING
from .methods.pruning import Pruning as PruningMethod
from .result import Extension
from .views import WHERE_IT_WENT, changes_sentence, checks_html, scores_table

_COMMAND_NOTE = (
    "A model's weights are too large for this page. On your own computer, with tokenloupe installed and your text "
    "in the same folder, this makes the tokenizer again and writes the model with it:"
)
_READ_OTHERWISE = (
    "You changed how your files are read. Give the command the same with --column, --header or --encoding."
)
_NO_COMMAND = "This base is not from the Hub. To write weights too, run tokenloupe with --model on its model's folder."


def adapting_finding(adapting: Adapting) -> str:
    best = adapting.best
    if not best.passed:
        return best.failure
    size = counted(cast(int, best.stats["vocab_size"]), "token")
    made = f"Pruned to {size}."
    label = PruningMethod.label
    if isinstance(best, Extension):
        new_tokens = counted(len(best.new_tokens), "new token")
        made = f"With {new_tokens}, it has {size} in all."
        label = best.method_label
    return f"{made} {changes_sentence(best.comparison, best.base.name, label)}"


def adapted_scores(adapting: Adapting) -> Table:
    table = scores_table(adapting.best.comparison)
    if adapting.recommended is None:
        return table
    # The last column would call the largest best, by its tokens alone, beside advice that also weighs rare ones.
    return replace(table, columns=table.columns[:-1], rows=[row[:-1] for row in table.rows])


def additions_table(adapting: Adapting) -> Table:
    rows: list[list[Cell]] = []
    for trial in adapting.trials:
        rows.append([trial.size, trial.held_out_tokens, trial.rare, percent(trial.rare_share)])
    note = "A new token is rare if it occurs five times or fewer in the training text."
    return Table(["Added", "Held-out tokens", "Rare new tokens", "Rare share"], rows, [note])


def adapting_headline(adapting: Adapting) -> str:
    finding = adapting_finding(adapting)
    explanation = f"Fewer tokens are better. It was made from {adapting.best.base.label}. {WHERE_IT_WENT}"
    if not adapting.best.passed:
        explanation = f"It was made from {adapting.best.base.label}."
    if adapting.recommended:
        explanation = f"{finding} {explanation}"
        finding = adapting.recommended.reason
    html = finding_html(finding, explanation)
    for note in adapting.notes:
        if note.startswith(WARNING):
            html += warning_html(note)
        else:
            html += notes_html([note])
    return html


def adapting_details(request: AdaptingRequest, adapting: Adapting) -> str:
    if not adapting.best.passed:
        return "".join(map(checks_html, adapting.results))
    html = '<h2 class="tl-section">Write the model too</h2>'
    if request.base.origin.url:
        choices = request.inputs.choices
        command = escape(model_command(request, adapting))
        html += f'{notes_html([_COMMAND_NOTE])}<pre class="tl-snippet" id="model-command" tabindex="0">{command}</pre>'
        if choices.ticks or choices.file_encodings or choices.file_headers or request.recipe.train_on_translations:
            html += notes_html([_READ_OTHERWISE])
    else:
        html += notes_html([_NO_COMMAND])
    html += '<h2 class="tl-section">Scores</h2>' + table_html(adapted_scores(adapting), "Scores")
    if adapting.recommended:
        html += table_html(additions_table(adapting), "Numbers of new tokens")
    return html + "".join(map(checks_html, adapting.results))


def model_command(request: AdaptingRequest, adapting: Adapting) -> str:
    """It names files as they were called on the user's own computer, never by their paths here."""
    inputs = request.inputs
    options: list[tuple[str, object]] = []
    if adapting.recommended:
        options.append(("--add", adapting.recommended.size))
    elif request.add:
        options.append(("--add", request.counts[0]))
    if request.keep is not None:
        options.append(("--keep", request.keep))
    options += [("--word", word) for word in request.words]
    options += [("--special-token", token) for token in request.special_tokens]
    if request.add and request.method != DEFAULT_METHOD:
        options.append(("--method", request.method))
        if request.donor:
            options.append(("--donor", request.donor.name))
    options += [("--test", name) for name in _names(inputs.test_files)]
    options += [("--column", column) for column in inputs.choices.columns]
    if inputs.choices.encoding:
        options.append(("--encoding", inputs.choices.encoding))

    if inputs.choices.header:
        options.append(("--header", inputs.choices.header))

    words = ["tokenloupe", "extend" if request.add else "prune", request.base.name]
    words += _names(inputs.files)
    if inputs.choices.drop_duplicates:
        words.append("--drop-duplicates")
    for flag, value in options:
        if str(value).startswith("-"):  # Standing alone, it would be read as an option.
            words.append(f"{flag}={value}")
        else:
            words += [flag, str(value)]
    return shlex.join([*words, "--model", "--out", "my-model"])


def _names(files: Sequence[Path] | Corpus) -> list[str]:
    if isinstance(files, Corpus):
        return [files.name]
    return [file.name for file in files]
