"""What the page shows of any result."""

from ..output.markup import folded, problem_html, table_html, warning_html
from .checks import failures
from .made import Made
from .result_tables import checks_table

WHERE_IT_WENT = "It has joined the tokenizers at the top of the page, for the other tabs. Download it to keep it."


def checks_html(made: Made) -> str:
    """Failed checks and warnings stand in the open, above the folded table of all."""
    label = made.tokenizer.label
    failed = failures(made.checks)
    problems = ""
    for check in failed:
        problems += problem_html(f"{label} failed the check “{check.name}”. {check.detail}")
    for check in made.checks:
        if check.warning:
            problems += warning_html(f"{label}: {check.detail}")
    summary = f"{label}: {len(made.checks) - len(failed)} of {len(made.checks)} checks passed"
    return problems + folded(summary, table_html(checks_table(made.checks), "Checks"))
