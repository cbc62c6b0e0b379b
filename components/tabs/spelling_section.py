"""The bench's Spelling section: what is irregular in a corpus, and a copy with the chosen fixes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import gradio as gr

from tokenloupe.errors import OptionError
from tokenloupe.letters.fix_choices import offered_fixes, write_chosen_copies
from tokenloupe.letters.spelling_check import Finding, SpellingReport, check_inputs
from tokenloupe.letters.spelling_tables import describe_fix, describe_letter, spelling_finding, spelling_table
from tokenloupe.output.markup import escape, finding_html, notes_html, table_html

from ..routes.downloads import download_html
from ..visitor.importing import import_corpus
from ..visitor.visit import Updates, Visit
from ..widgets.areas import button_html, output
from ..widgets.events import changes, in_browser
from .alphabet_section import own_letters
from .bench_frame import Bench, bench_inputs

_LONGEST_LETTER = 8


class SpellingSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        letters = gr.Textbox(
            label="Your own alphabet",
            info="Letters with spaces between. Empty takes the language's.",
            elem_id="spelling-letters",
        )
        self._report = output("bench-spelling", "buttons.js")
        self._status = output("spelling-status")
        page.remembered.update(spelling_letters=letters)

        inputs = {"corpus": page.corpus, "language": bench.language, "typed": letters}
        bench.view("spelling", [bench.language, letters], self._draw, inputs | {"specs": page.picker}, self._report)
        page.events.task(self._report.submit, self._fix, inputs, status=self._status, with_data=True)
        # Making a copy changes the corpus, so the link to the copy stays. A problem goes with its form.
        only_link = "html => html?.includes('tl-actions') ? html : ''"
        in_browser(changes(page.corpus, bench.language, letters), only_link, [self._status], [self._status])

    def _draw(self, visit: Visit, corpus: str, language: str | None, typed: str | None, specs: list[str]) -> Updates:
        inputs, source = bench_inputs(visit, corpus, language)
        letters = own_letters(visit, typed)
        selection = visit.select(specs)
        visit.progress("Checking")
        check = partial(
            visit.in_worker, "counting", partial(check_inputs, inputs, selection.ready, letters), "The spelling check"
        )
        reports = visit.workspace.recall("spelling", (inputs, selection.ready, letters), check)

        fixes = _fixes_html(reports)
        explanation = f"In {source}."
        if fixes:
            explanation += " Nothing is changed unless you choose it below."
        html = finding_html(spelling_finding(reports), explanation)
        for report in reports:
            table = spelling_table(report, selection.labels)
            html += table_html(table, "Findings") if table.rows else notes_html(table.notes[:1])
        return {self._report: html + notes_html(selection.notes) + fixes}

    def _fix(self, visit: Visit, corpus: str, language: str | None, typed: str | None, event: gr.EventData) -> Updates:
        chosen = _ticked(event.fields)
        inputs, source = bench_inputs(visit, corpus, language)
        letters = own_letters(visit, typed)

        def write(folder: Path) -> list[Path]:
            visit.progress("Fixing")
            return visit.in_worker("reading", partial(write_chosen_copies, inputs, letters, chosen, folder), "Fixing")

        copy = import_corpus(visit, write, name_of_several=f"{source} (fixed)")
        said = f"The fixed copy, {copy.name}, was added to your files, and chosen as the corpus of every tab."
        return {self._status: f'<div class="tl-actions">{notes_html([said])}{download_html(copy)}</div>'}


def _ticked(fields: Mapping[str, list[str]]) -> dict[tuple[str, str], str | None]:
    """The fixes that are ticked in the form, each with the letter chosen beside it."""
    chosen: dict[tuple[str, str], str | None] = {}
    for name in fields.get("fix", []):
        key, _, language = name.partition(" ")
        letters = fields.get(name, [])
        if letters == [""]:
            raise OptionError("Choose a letter beside each fix that you have ticked.")
        chosen[language, key] = "".join(letters)[:_LONGEST_LETTER] or None
    if not chosen:
        raise OptionError("Tick at least one fix first.")
    return chosen


def _fixes_html(reports: Sequence[SpellingReport]) -> str:
    fixes = offered_fixes(reports)
    if not fixes:
        return ""
    has_several_languages = len({language for language, _ in fixes}) > 1
    rows = ""
    for (language, key), finding in fixes.items():
        where = f"{language}: " if has_several_languages else ""
        rows += _fix_html(escape(f"{key} {language}"), where, finding)
    button = button_html("Make a fixed copy", "submit", "tl-button primary")
    return f'<form class="tl-fixes"><h2 class="tl-section">Fixes to apply to a copy</h2>{rows}{button}</form>'


def _fix_html(name: str, where: str, finding: Finding) -> str:
    irregularity = finding.irregularity
    box = f'<input type="checkbox" name="fix" value="{name}">'
    if not irregularity.is_letter:
        return f"<label>{box}{escape(where + describe_fix(irregularity))}</label>"
    options = ""
    if not irregularity.fixable:
        options += '<option value="">choose…</option>'
    for letter in finding.letters_to_choose:
        options += f'<option value="{escape(letter)}">{escape(describe_letter(letter))}</option>'
    words = escape(f"{where}Replace {describe_letter(irregularity.found)} with")
    chooser = f'<select name="{name}" aria-label="Letter for {escape(irregularity.found)}">{options}</select>'
    return f'<div class="tl-fix"><label>{box}{words}</label>{chooser}</div>'
