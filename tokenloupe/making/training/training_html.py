"""The outcome of training, as HTML."""

from ...output.markup import escape, finding_html, folded, notes_html, table_html
from ...output.table import Table
from ..result_html import WHERE_IT_WENT, checks_html
from .training_finding import training_findings, training_notes
from .training_result import Training
from .training_tables import training_tables

_MOST_ROWS_UNFOLDED = 24


def training_headline(training: Training) -> str:
    sentences = training_findings(training)
    if training.recommended:
        sentences.insert(0, training.recommended.reason)
    first, *others = sentences
    paragraphs = "".join(f"<p>{escape(sentence)}</p>" for sentence in others)
    notes = [*training_notes(training), *training.baseline_notes]
    if training.featured.passed:
        notes += [training.featured.llama_cpp.sentence, WHERE_IT_WENT]
    return finding_html(first) + paragraphs + notes_html(notes)


def training_details(training: Training) -> str:
    tables = [_titled(title, table) for title, table in training_tables(training).items()]
    checks = [checks_html(result) for result in training.results]
    return "".join(tables + checks)


def _titled(title: str, table: Table) -> str:
    if len(table.rows) > _MOST_ROWS_UNFOLDED:
        return folded(title, table_html(table, title))
    return f'<h2 class="tl-section">{escape(title)}</h2>{table_html(table, title)}'
