"""The Linguist's bench: morphemes, alphabet, spelling and worst words."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from tokenloupe.corpora.corpus import bundled_corpus, bundled_file
from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import CorpusError, OptionError
from tokenloupe.limits import check_count
from tokenloupe.linguistics.alphabet import (
    is_digraph,
    letter_fates,
    letters_finding,
    letters_html,
    letters_used_in,
    letters_with_digraphs,
    running_text,
    typed_letters,
)
from tokenloupe.linguistics.gold import gold_text, parse_gold
from tokenloupe.linguistics.morphemes import (
    GoldResults,
    has_gold,
    results_csv,
    results_html,
    score_and_present,
    score_morphemes,
)
from tokenloupe.linguistics.spelling import (
    Finding,
    SpellingReport,
    check_inputs,
    describe_fix,
    describe_letter,
    offered_fixes,
    spelling_finding,
    spelling_table,
    write_chosen_copies,
)
from tokenloupe.linguistics.words import costly_finding, costly_tables, costly_words
from tokenloupe.output.html import escape, finding_html, notes_html, table_html
from tokenloupe.text.alphabets import find_alphabet, require_alphabet
from tokenloupe.text.languages import require_language

from ..examples import GOLD_EXAMPLES
from ..importing import import_corpus
from ..routes import download_html
from ..visit import Selection, Updates, Visit
from ..widgets.corpus_bar import language_choices
from ..widgets.events import Handler, Named, changes, in_browser, show_by_choice
from ..widgets.frame import Page, button_html, output, section_radio, shown, upload_button

# MERGED What the bench's sections share.


TAB = "bench"
UNCHOSEN = ("From the corpus", "")
"""The language's first choice. Any other is the visitor's own, and so beats a file's name."""
_EXAMPLE_LANGUAGE = "kab_Latn"


@dataclass(frozen=True)
class Bench:
    page: Page
    section: gr.Radio
    language: gr.Dropdown

    def view(
        self,
        key: str,
        controls: Sequence[Any],
        handler: Handler,
        inputs: Named,
        result: gr.HTML,
        also: Sequence[Any] = (),
    ) -> None:
        """A result that follows `controls` while the section `key` is open."""

        def draw(visit: Visit, open_section: str, **arguments: Any) -> Updates:
            return handler(visit, **arguments) if open_section == key else {}

        triggers = changes(self.page.refreshes[TAB], self.section, *controls)
        self.page.events.view(TAB, triggers, draw, {"open_section": self.section, **inputs}, [result], also=also)


def bench_language(visit: Visit, corpus: str, language: str | None) -> str:
    """The one that the visitor chose; else their corpus's first."""
    if language:
        return language
    own = visit.own_corpus(corpus)
    if own:
        return own.corpus.languages[0].code
    return _EXAMPLE_LANGUAGE


def bench_inputs(visit: Visit, corpus: str, language: str | None) -> tuple[Inputs, str]:
    """The visitor's corpus, or else the language's bundled text; and what to call it."""
    own = visit.own_corpus(corpus)
    if own:
        return replace(own.inputs, fallback_language=language or None), own.name
    found = require_language(bundled_corpus().languages, language or _EXAMPLE_LANGUAGE)
    return Inputs([bundled_file(found.code)]), f"the bundled text in {found.name}"


# MERGED The bench's Morphemes section: gold segmentations against each tokenizer's cuts.


# What the visitor has chosen to score. Anything else is the token of a file that is too large for the text box.
_UNCHOSEN = ""
_LIST = "list"
_CORPUS = "corpus"


@dataclass(frozen=True)
class _Stored:
    """Gold that is not in the text box."""

    title: str
    source: Inputs | Path


class MorphemesSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        # Hidden by CSS: Gradio shows a `visible="hidden"` box again whenever its column is shown.
        self._choice = gr.Textbox(_UNCHOSEN, container=False, elem_id="gold-choice")
        self._sources = output("gold-sources", "buttons.js")
        with gr.Column() as self._list_part:
            self._gold = gr.Textbox(
                next(iter(GOLD_EXAMPLES.values())),
                label="Gold segmentations",
                info="One word a line, with |, + or · between its parts; or a word and its parts in two columns.",
                lines=5,
                max_lines=10,
                elem_id="gold",
            )
        with gr.Row(elem_classes="tl-buttons"):
            upload = upload_button("gold-file", "Upload a file…", page.services.limits.corpus_mb, multiple=False)
            for title, text in GOLD_EXAMPLES.items():
                example = gr.Button(f"Example: {title}", size="sm")
                in_browser([example.click], f"() => {json.dumps([text, _LIST])}", outputs=[self._gold, self._choice])
        hyphen = gr.Checkbox(label="Hyphens mark boundaries, as in Leipzig glosses", container=False, elem_id="hyphen")
        status = output("gold-status")
        self._results = output("morphemes")
        with gr.Row(elem_classes="tl-buttons"):
            download = gr.Button("Download every word's cuts as CSV", size="sm", elem_id="morphemes-csv")
        page.linked.update(gold=self._gold, hyphen=hyphen)
        page.remembered.update(gold_choice=self._choice)

        source = {"choice": self._choice, "corpus": page.corpus, "text": self._gold}
        inputs = source | {"hyphen": hyphen, "specs": page.picker}
        bench.view("morphemes", [self._choice, self._gold], self._offer, source, self._sources, also=[self._list_part])
        bench.view("morphemes", [self._choice, self._gold, hyphen], self._draw, inputs, self._results)
        page.events.call([self._sources.select], self._choose, {}, [self._choice], with_data=True)
        page.events.task(upload.upload, self._from_file, {}, [self._gold, self._choice], status=status, with_data=True)
        in_browser([self._gold.input], "() => ''", outputs=[status])
        in_browser([self._gold.input], f"() => '{_LIST}'", outputs=[self._choice])
        page.events.hand_over(download.click, _as_csv, inputs, "save")

    def _offer(self, visit: Visit, choice: str, corpus: str, text: str | None) -> Updates:
        """Says what is scored, unless that is the list and there is nothing else."""
        try:
            stored = _stored_gold(visit, choice, corpus, text)
            of_corpus = _gold_of_corpus(visit, corpus)
        except CorpusError:  # The results say what has gone.
            return {self._sources: "", self._list_part: shown(True)}
        html = ""
        if stored:
            html += f"<span>Scoring <b><bdi>{escape(stored.title)}</bdi></b>.</span>"
            html += button_html("Type a list instead", "select", choice=_LIST)
        elif not of_corpus and visit.own_corpus(corpus) and text in GOLD_EXAMPLES.values():
            html += f"<span><bdi>{escape(corpus)}</bdi> has no morpheme tier, so an example is scored.</span>"
        if of_corpus and of_corpus != stored:
            html += button_html(f"Score {of_corpus.title}", "select", choice=_CORPUS)
        if html:
            html = f'<div class="tl-actions">{html}</div>'
        return {self._sources: html, self._list_part: shown(stored is None)}

    def _choose(self, visit: Visit, event: gr.EventData) -> Updates:
        return {self._choice: event.choice}

    def _draw(
        self, visit: Visit, choice: str, corpus: str, text: str | None, hyphen: bool, specs: list[str]
    ) -> Updates:
        selection = visit.select(specs)
        html = _score(visit, _stored_gold(visit, choice, corpus, text), text, hyphen, selection, results_html)
        return {self._results: html + notes_html(selection.notes)}

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
        if len(text) > visit.limits.text_characters:
            return {self._choice: visit.workspace.add_export("gold", path).token}
        shutil.rmtree(folder)
        return {self._gold: text, self._choice: _LIST}


def _stored_gold(visit: Visit, choice: str | None, corpus: str, text: str | None) -> _Stored | None:
    """None for the list. A corpus's own morphemes come before our example, but not before what the visitor typed."""
    if choice == _CORPUS or (not choice and text in GOLD_EXAMPLES.values()):
        return _gold_of_corpus(visit, corpus)
    if not choice or choice == _LIST:
        return None
    upload = visit.workspace.find(choice)
    if upload is None:
        raise CorpusError(f"Your file of gold is no longer here, so upload it again. {visit.keeping_note()}")
    return _Stored(upload.files[0].name, upload.files[0])


def _gold_of_corpus(visit: Visit, corpus: str) -> _Stored | None:
    own = visit.own_corpus(corpus)
    if own is None:
        return None
    look = partial(visit.in_worker, "reading", partial(has_gold, own.inputs), "Looking for morphemes")
    if not visit.workspace.recall("has gold", own.inputs, look):
        return None
    return _Stored(f"the morphemes of {own.name}", own.inputs)


def _score(
    visit: Visit,
    stored: _Stored | None,
    text: str | None,
    hyphen: bool,
    selection: Selection,
    present: Callable[[GoldResults], str],
) -> str:
    if stored:
        selection.require_any()
        visit.progress("Scoring")
        question = (stored.source, hyphen, selection.ready, selection.colours, present)
        work = partial(score_and_present, *question)
        return visit.workspace.recall("morphemes", question, partial(visit.in_worker, "counting", work, "Scoring"))
    check_count("The list", len(text or ""), visit.limits.text_characters, "characters")
    gold = parse_gold(text or "", hyphen=hyphen)
    scores = visit.run_each(selection, score_morphemes, gold)
    return present(GoldResults(gold, selection.ready, list(scores.values()), selection.colours))


def _as_csv(visit: Visit, choice: str, corpus: str, text: str | None, hyphen: bool, specs: list[str]) -> dict[str, str]:
    stored = _stored_gold(visit, choice, corpus, text)
    csv = _score(visit, stored, text, hyphen, visit.select(specs), results_csv)
    return {"name": "tokenloupe-morphemes.csv", "text": csv}


# MERGED The bench's Alphabet section: what each tokenizer does to each letter.


_FROM_THE_TEXT = (
    "No alphabet is known for “{language}”, so these are the letters that the start of its text uses. "
    "To check digraphs too, type the alphabet above."
)


def own_letters(visit: Visit, typed: str | None) -> tuple[str, ...]:
    """Empty if none were typed."""
    if not typed or not typed.strip():
        return ()
    check_count("The alphabet", len(typed), visit.limits.alphabet_characters, "characters")
    return typed_letters(typed)


def _running_text(visit: Visit, corpus: str, language: str) -> list[str]:
    read = partial(running_text, visit.corpus(corpus), language)
    if visit.own_corpus(corpus) is None:
        return read()
    in_worker = partial(visit.in_worker, "reading", read, "Reading")
    return visit.workspace.recall("running text", (visit.edition_of(corpus), language), in_worker)


def _usual_letters(visit: Visit, corpus: str, language: str) -> tuple[tuple[str, ...], str]:
    """The letters, and a sentence on where they are from."""
    if find_alphabet(language) is None:
        used = letters_used_in(_running_text(visit, corpus, language))
        if used:
            return used, _FROM_THE_TEXT.format(language=language)
    alphabet = require_alphabet(language)
    letters = letters_with_digraphs(alphabet)
    source = f"The letters of {alphabet.language.name} as Unicode CLDR has them, with those used in loanwords."
    if letters != alphabet.letters:
        source += " Its digraphs are added."
    return letters, source


class AlphabetSection:
    def __init__(self, bench: Bench) -> None:
        letters = gr.Textbox(
            label="Or your own letters", info="With spaces between, so that digraphs stay whole.", elem_id="letters"
        )
        self._results = output("alphabet")
        bench.page.linked.update(letters=letters)
        inputs = {"language": bench.language, "corpus": bench.page.corpus, "typed": letters, "specs": bench.page.picker}
        bench.view("alphabet", [bench.language, letters], self._draw, inputs, self._results)

    def _draw(self, visit: Visit, language: str | None, corpus: str, typed: str | None, specs: list[str]) -> Updates:
        language = bench_language(visit, corpus, language)
        letters = own_letters(visit, typed)
        source = ""
        if not letters:
            letters, source = _usual_letters(visit, corpus, language)
        selection = visit.select(specs)
        texts = []
        if any(map(is_digraph, letters)):
            texts = _running_text(visit, corpus, language)
        fates = visit.run_each(selection, letter_fates, letters, texts)
        headline = finding_html(letters_finding(fates, selection.labels), source)
        grid = letters_html(fates, selection.labels, selection.colours)
        return {self._results: headline + grid + notes_html(selection.notes)}


# MERGED The bench's Spelling section: what is irregular in a corpus, and a copy with the chosen fixes.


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


# MERGED The bench's Worst words section: the frequent words that cost most.


_MOST_WORDS = 30


class WordsSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        with gr.Row():
            first = gr.Dropdown([], label="Tokenizer", allow_custom_value=True, elem_id="words-first")
            second = gr.Dropdown([], label="Compared with", allow_custom_value=True, elem_id="words-second")
        self._results = output("costly")
        page.offer_selected(TAB, first, default=0)
        page.offer_selected(TAB, second, default=1)
        page.linked.update(words_first=first, words_second=second)
        inputs = {"first": first, "second": second, "corpus": page.corpus, "language": bench.language}
        bench.view("words", [first, second, bench.language], self._draw, inputs, self._results)

    def _draw(self, visit: Visit, first: str | None, second: str | None, corpus: str, language: str | None) -> Updates:
        tokenizers = [visit.one(first)]
        if second and second != first:
            tokenizers.append(visit.one(second))
        inputs, source = bench_inputs(visit, corpus, language)
        visit.progress("Counting words")
        found = visit.in_worker("counting", partial(costly_words, inputs, tokenizers, _MOST_WORDS), "Counting words")

        labels = [tokenizer.label for tokenizer in tokenizers]
        explanation = f"In {source}. Words are cut as in running text, after a space. Fewer tokens is better."
        html = finding_html(costly_finding(found, labels[0]), explanation)
        for heading, table in costly_tables(found, labels).items():
            html += f'<h2 class="tl-section">{escape(heading)}</h2>{table_html(table, heading)}'
        return {self._results: html}


# MERGED The Linguist's bench: morphemes, alphabet, spelling and worst words.


_TITLES = {"morphemes": "Morphemes", "alphabet": "Alphabet", "spelling": "Spelling", "words": "Worst words"}
_SECTIONS = {
    "morphemes": MorphemesSection,
    "alphabet": AlphabetSection,
    "spelling": SpellingSection,
    "words": WordsSection,
}


def make_bench_section() -> gr.Radio:
    section = section_radio(_TITLES, "Section", "bench-section")
    section.unrender()
    return section


class BenchTab:
    def __init__(self, page: Page) -> None:
        section = page.bench_section
        section.render()
        with gr.Column(visible=False) as language_part:
            language = gr.Dropdown(
                [UNCHOSEN, *language_choices(bundled_corpus())],
                value="",
                label="Language",
                info="Choose one, or type any name or code. With the bundled text and no choice, it is Kabyle.",
                allow_custom_value=True,
                elem_id="bench-language",
            )
        page.linked.update(bench_section=section, bench_language=language)

        bench = Bench(page, section, language)
        parts = {language_part: ["alphabet", "spelling", "words"]}
        for key, build in _SECTIONS.items():
            with gr.Column(visible=key == section.value) as part:
                build(bench)
            parts[part] = [key]
        show_by_choice([page.refreshes[TAB].change], section, parts)
