"""The Linguist's bench tab, with its sections: morphemes, alphabet, spelling, worst words, and the segmented corpus.

One section is open at a time, and only that one is drawn. All work on the chosen corpus, or on the bundled text of the
chosen language. Whatever reads a visitor's files runs in a worker.
"""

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
    alphabet_blocks,
    is_digraph,
    letter_fates,
    running_text,
    typed_letters,
    usual_letters,
)
from tokenloupe.linguistics.fixed_copies import FixId, name_of_copy, offered_fixes, write_ticked_copies
from tokenloupe.linguistics.gold import gold_text, has_morpheme_tiers, parse_gold
from tokenloupe.linguistics.morphemes import (
    MorphemeResult,
    morphemes_csv,
    morphemes_html,
    score_and_present,
    score_morphemes,
)
from tokenloupe.linguistics.segmenting import FORMS, SEPARATOR, segmented_blocks, write_for_download
from tokenloupe.linguistics.spelling import (
    SpellingFinding,
    SpellingReport,
    check_inputs,
    describe_fix,
    describe_letter,
    spelling_blocks,
)
from tokenloupe.linguistics.words import costly_words, words_blocks
from tokenloupe.output.blocks import Heading, Note
from tokenloupe.output.html import escape, to_html
from tokenloupe.text.languages import require_language

from ..examples import GOLD_EXAMPLES
from ..importing import import_corpus
from ..routes import download_html
from ..visit import Selection, Updates, Visit
from ..widgets.corpus_bar import language_choices
from ..widgets.events import Handler, Named, changes, in_browser, show_by_choice
from ..widgets.frame import Page, button_html, output, section_radio, shown, upload_button

TAB = "bench"
_TITLES = {
    "morphemes": "Morphemes",
    "alphabet": "Alphabet",
    "spelling": "Spelling",
    "words": "Worst words",
    "segment": "Segmented corpus",
}
_EXAMPLE_LANGUAGE = "kab_Latn"
_MOST_WORDS = 20
_LONGEST_LETTER = 8
# What the visitor has chosen to score. Anything else is the token of a file that is too large for the text box.
_UNCHOSEN = ""
_LIST = "list"
_CORPUS = "corpus"


def make_bench_section() -> gr.Radio:
    """The choice of section is made before the tab, so that other tabs can open one."""
    section = section_radio(_TITLES, "Section", "bench-section")
    section.unrender()
    return section


class BenchTab:
    def __init__(self, page: Page) -> None:
        section = page.bench_section
        section.render()
        with gr.Column(visible=False) as language_part:
            language = gr.Dropdown(
                [("From the corpus", ""), *language_choices(bundled_corpus())],
                value="",
                label="Language",
                info="Choose one, or type any name or code. With the bundled text and no choice, it is Kabyle.",
                allow_custom_value=True,
                elem_id="bench-language",
            )
        page.linked.update(bench_section=section, bench_language=language)

        bench = Bench(page, section, language)
        parts = {language_part: ["alphabet", "spelling", "words", "segment"]}
        sections = (MorphemesSection, AlphabetSection, SpellingSection, WordsSection, SegmentSection)
        for key, build in zip(_TITLES, sections, strict=True):
            with gr.Column(visible=key == section.value) as part:
                build(bench)
            parts[part] = [key]
        show_by_choice([page.refreshes[TAB].change], section, parts)


@dataclass(frozen=True)
class Bench:
    """What the sections share."""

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


@dataclass(frozen=True)
class _StoredGold:
    """Gold that is not in the text box."""

    title: str
    source: Inputs | Path


class MorphemesSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        self._choice = gr.Textbox(_UNCHOSEN, container=False, elem_classes="tl-unseen", elem_id="gold-choice")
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
        page.on_upload(upload.upload, self._from_file, {}, [self._gold, self._choice], status=status)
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
        html = _score(visit, _stored_gold(visit, choice, corpus, text), text, hyphen, selection, morphemes_html)
        return {self._results: html + to_html(*map(Note, selection.notes))}

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.workspace.uploads.take(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
            fits_the_box = len(text) <= visit.limits.text_characters
            if fits_the_box:
                shutil.rmtree(folder)
        if not fits_the_box:
            return {self._choice: visit.workspace.add_export("gold", path, is_upload=True).token}
        return {self._gold: text, self._choice: _LIST}


def _stored_gold(visit: Visit, choice: str | None, corpus: str, text: str | None) -> _StoredGold | None:
    """None means the text box. A corpus's own morphemes come before our example, but not before a typed list."""
    if choice == _CORPUS or (not choice and text in GOLD_EXAMPLES.values()):
        return _gold_of_corpus(visit, corpus)
    if not choice or choice == _LIST:
        return None
    upload = visit.workspace.find(choice)
    if upload is None:
        raise CorpusError(f"Your file of gold is no longer here, so upload it again. {visit.keeping_note()}")
    return _StoredGold(upload.files[0].name, upload.files[0])


def _gold_of_corpus(visit: Visit, corpus: str) -> _StoredGold | None:
    own = visit.own_corpus(corpus)
    if own is None:
        return None
    look = partial(visit.in_worker, "reading", partial(has_morpheme_tiers, own.inputs), "Looking for morphemes")
    if not visit.workspace.recall("has gold", own.inputs, look):
        return None
    return _StoredGold(f"the morphemes of {own.name}", own.inputs)


def _score(
    visit: Visit,
    stored: _StoredGold | None,
    text: str | None,
    hyphen: bool,
    selection: Selection,
    present: Callable[[MorphemeResult], str],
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
    return present(MorphemeResult(gold, selection.ready, list(scores.values()), selection.colours))


def _as_csv(visit: Visit, choice: str, corpus: str, text: str | None, hyphen: bool, specs: list[str]) -> dict[str, str]:
    stored = _stored_gold(visit, choice, corpus, text)
    csv = _score(visit, stored, text, hyphen, visit.select(specs), morphemes_csv)
    return {"name": "tokenloupe-morphemes.csv", "text": csv}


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
        if not language:
            own = visit.own_corpus(corpus)
            language = own.corpus.languages[0].code if own else _EXAMPLE_LANGUAGE
        read_text = partial(_running_text, visit, corpus, language)
        letters = _own_letters(visit, typed)
        source = ""
        if not letters:
            letters, source = usual_letters(language, read_text)
        selection = visit.select(specs)
        texts = read_text() if any(map(is_digraph, letters)) else []
        fates = visit.run_each(selection, letter_fates, letters, texts)
        blocks = alphabet_blocks(fates, selection.labels, selection.colours, source)
        return {self._results: to_html(*blocks, *map(Note, selection.notes))}


def _running_text(visit: Visit, corpus: str, language: str) -> list[str]:
    read = partial(running_text, visit.corpus(corpus), language)
    if visit.own_corpus(corpus) is None:
        return read()
    in_worker = partial(visit.in_worker, "reading", read, "Reading")
    return visit.workspace.recall("running text", (visit.edition_of(corpus), language), in_worker)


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
        inputs, source = _inputs(visit, corpus, language)
        letters = _own_letters(visit, typed)
        selection = visit.select(specs)
        visit.progress("Checking")
        check = partial(
            visit.in_worker, "counting", partial(check_inputs, inputs, selection.ready, letters), "The spelling check"
        )
        reports = visit.workspace.recall("spelling", (inputs, selection.ready, letters), check)
        blocks = spelling_blocks(reports, selection.ready, source)
        return {self._report: to_html(*blocks, *map(Note, selection.notes)) + _fixes_html(reports)}

    def _fix(self, visit: Visit, corpus: str, language: str | None, typed: str | None, event: gr.EventData) -> Updates:
        chosen = _ticked(event.fields)
        inputs, source = _inputs(visit, corpus, language)
        letters = _own_letters(visit, typed)

        def write(folder: Path) -> list[Path]:
            visit.progress("Fixing")
            return visit.in_worker("reading", partial(write_ticked_copies, inputs, letters, chosen, folder), "Fixing")

        copy = import_corpus(visit, write, name=name_of_copy(source))
        said = f"“{copy.name}” was added to your files, and chosen as the corpus of every tab."
        return {self._status: f'<div class="tl-actions">{to_html(Note(said))}{download_html(copy)}</div>'}


def _ticked(fields: Mapping[str, list[str]]) -> dict[FixId, str | None]:
    """The fixes that are ticked in the form, each with the letter chosen beside it."""
    chosen: dict[FixId, str | None] = {}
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
    """The form in which the visitor ticks fixes. `_ticked` reads it back."""
    fixes = offered_fixes(reports)
    if not fixes:
        return ""
    names = {report.language.code: report.language.name for report in reports}
    has_several_languages = len({language for language, _ in fixes}) > 1
    rows = to_html(Heading("Fixes to apply to a copy"), Note("Your own file is never changed."))
    for (language, key), finding in fixes.items():
        where = f"{names[language]}: " if has_several_languages else ""
        rows += _fix_html(escape(f"{key} {language}"), where, finding)
    button = button_html("Make a fixed copy", "submit", "tl-button primary")
    return f'<form class="tl-fixes" data-edition="{hash(rows)}">{rows}{button}</form>'


def _fix_html(name: str, where: str, finding: SpellingFinding) -> str:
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
        inputs, source = _inputs(visit, corpus, language)
        visit.progress("Counting words")
        found = visit.in_worker("counting", partial(costly_words, inputs, tokenizers, _MOST_WORDS), "Counting words")
        return {self._results: to_html(*words_blocks(found, tokenizers, source))}


class SegmentSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        tokenizer = page.segment_tokenizer
        with gr.Row():
            tokenizer.render()
            with gr.Column(min_width=160) as separator_part:
                separator = gr.Textbox(label="Mark for a cut", placeholder=SEPARATOR, max_lines=1, elem_id="separator")
        form = gr.Radio(
            [(f"{form.title} ({suffix})", suffix) for suffix, form in FORMS.items()],
            value=".txt",
            label="Form",
            info="A word list can be edited, and then trained on as corrections. ELAN gets your file with a new tier.",
            elem_id="segment-form",
        )
        with gr.Row(elem_classes="tl-buttons"):
            make = gr.Button("Make the file", variant="primary", elem_id="segment-make")
        status = output("segment-status")
        self._result = output("segmented")
        page.offer_selected(TAB, tokenizer, default=0)
        page.remembered.update(segment_tokenizer=tokenizer, segment_form=form, separator=separator)
        with_separator = [suffix for suffix in FORMS if not FORMS[suffix].is_word_list]
        show_by_choice([page.refreshes[TAB].change], form, {separator_part: with_separator})

        inputs = {
            "spec": tokenizer,
            "corpus": page.corpus,
            "language": bench.language,
            "suffix": form,
            "separator": separator,
        }
        outdated = changes(*inputs.values(), page.revision)  # A corpus keeps its name when it is read anew.
        page.events.action(make.click, self._make, inputs, [self._result], status=status, withdrawn_by=outdated)
        in_browser(outdated, "() => ''", outputs=[status])

    def _make(
        self, visit: Visit, spec: str | None, corpus: str, language: str | None, suffix: str, separator: str | None
    ) -> Updates:
        tokenizer = visit.one(spec)
        inputs, _ = _inputs(visit, corpus, language)
        visit.progress("Cutting the corpus")
        with visit.workspace.new_folder() as folder:
            write = partial(write_for_download, tokenizer, inputs, folder, suffix, separator or None)
            result = visit.in_worker("counting", write, "Cutting the corpus")
        export = visit.workspace.add_export("segmented corpus", result.path)
        link = download_html(export, f"Download {result.path.name}", "tl-button primary")
        finding, *rest = segmented_blocks(result, tokenizer)
        return {self._result: f'{to_html(finding)}<div class="tl-actions">{link}</div>{to_html(*rest)}'}


def _inputs(visit: Visit, corpus: str, language: str | None) -> tuple[Inputs, str]:
    """The visitor's corpus or else the bundled text, and its name. A chosen language beats a file's name."""
    own = visit.own_corpus(corpus)
    if own:
        return replace(own.inputs, fallback_language=language or None), own.name
    found = require_language(bundled_corpus().languages, language or _EXAMPLE_LANGUAGE)
    return Inputs([bundled_file(found.code)]), f"the bundled text in {found.name}"


def _own_letters(visit: Visit, typed: str | None) -> tuple[str, ...]:
    """The letters that the visitor typed, which may be none."""
    if not typed or not typed.strip():
        return ()
    check_count("The alphabet", len(typed), visit.limits.alphabet_characters, "characters")
    return typed_letters(typed)
