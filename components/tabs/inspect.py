"""The Inspect tab: one tokenizer's overview, sections that look inside it, and the opening of visitors' files."""

import itertools
import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from tokenloupe.errors import OptionError, TokenloupeError, UnknownSplitError, WorkerError
from tokenloupe.inspection import vocabulary
from tokenloupe.inspection.chat import apply_template, chat_blocks, parse_conversation
from tokenloupe.inspection.files import sort_files
from tokenloupe.inspection.overview import auto_tokenizer_warning, overview, overview_blocks
from tokenloupe.inspection.trace import trace_blocks, trace_word
from tokenloupe.limits import check_count
from tokenloupe.output.blocks import Block, Caution, Facts, Note, Problem
from tokenloupe.output.html import to_html
from tokenloupe.tokenizer.export import zip_folder
from tokenloupe.tokenizer.formats.recognition import FORMATS
from tokenloupe.tokenizer.handle import Tokenizer
from tokenloupe.tokenizer.loading import is_zip, licence_of, local_name, name_as_made
from tokenloupe.tokenizer.patterns import CHOICES

from ..importing import open_tokenizer
from ..routes import download_html
from ..visit import Updates, Visit
from ..widgets.events import changes, in_browser, show_by_choice
from ..widgets.frame import Page, button_html, output, section_radio, upload_button
from ..workspace import OWN_PREFIX, Workspace

TAB = "inspect"
_TITLES = {
    "word": "Why this cut?",
    "vocabulary": "Vocabulary",
    "unreachable": "Never produced",
    "ids": "Ids to text",
    "chat": "Chat",
    "export": "Export",
}
_CONVERSATION = "system: Answer in Kabyle.\nuser: Azul! Amek tettiliḍ?"
_MOST_FOUND = 200
_LONGEST_QUERY = 200


class InspectTab:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._disagreements: dict[str, str | None] = {}
        self._chosen = gr.Dropdown(
            [],
            label="Tokenizer to inspect",
            info="One of those chosen above.",
            allow_custom_value=True,
            elem_id="inspected",
        )
        page.offer_selected(TAB, self._chosen, default=0)
        upload = TokenizerUpload(page, self._chosen, outdates=["overview", "agreement", "overlap", "inspection"])
        self._facts = output("overview")
        self._agreement = output("agreement")
        self._triggers = changes(page.refreshes[TAB], self._chosen, upload.endings)
        inputs = {"spec": self._chosen}
        page.events.view(TAB, self._triggers, self._overview, inputs | {"specs": page.picker}, [self._facts])
        page.events.view(TAB, self._triggers, self._ask_auto_tokenizer, inputs, [self._agreement])
        self._add_sections()

    def _add_sections(self) -> None:
        page = self._page
        refresh = page.refreshes[TAB]
        section = section_radio(_TITLES, "Section", "inspect-section")
        word = gr.Textbox(
            "tameẓẓyant", label="A word", info="Put a space first to see it as in running text.", elem_id="word"
        )
        query = gr.Textbox(label="Search the vocabulary", info="By text or by id.", visible=False, elem_id="query")
        other = gr.Dropdown(
            [], label="Overlap with", info="Optional.", allow_custom_value=True, visible=False, elem_id="other"
        )
        ids = gr.Textbox(label="Ids", info="With spaces or commas between.", visible=False, elem_id="ids")
        conversation = gr.Textbox(
            _CONVERSATION,
            label="Conversation",
            info="Start each turn with system:, user: or assistant:. A line tools: takes a JSON list of functions.",
            lines=3,
            visible=False,
            elem_id="conversation",
        )
        self._overlap = output("overlap")
        self._result = output("inspection", "split.js")
        with gr.Column(visible=False) as exporting:
            export = gr.Button("Make a Hugging Face tokenizer folder", variant="primary", elem_id="export")
            export_status = output("export-status")
            self._zip = output("exported")

        typed = {"word": word, "query": query, "ids": ids, "conversation": conversation}
        page.linked.update(inspected=self._chosen, inspect_section=section, other=other, **typed)
        page.offer_selected(TAB, other, default=None)
        parts: dict[Any, list[str]] = {word: ["word"], query: ["vocabulary"], other: ["vocabulary"], ids: ["ids"]}
        parts |= {conversation: ["chat"], exporting: ["export"]}
        show_by_choice([refresh.change], section, parts)

        shown = {"spec": self._chosen, "section": section}
        triggers = [*self._triggers, section.change]
        page.events.view(TAB, triggers + changes(*typed.values()), self._draw, shown | typed, [self._result])
        page.events.view(TAB, [*triggers, other.change], self._draw_overlap, shown | {"other": other}, [self._overlap])
        page.events.action(
            export.click,
            self._export,
            {"spec": self._chosen},
            [self._zip],
            status=export_status,
            withdrawn_by=[self._chosen.change],
        )

    def _overview(self, visit: Visit, spec: str | None, specs: list[str]) -> Updates:
        if not spec:  # The dropdown is about to be filled, unless nothing can fill it.
            visit.select(specs).require_any()
            return {self._facts: ""}
        tokenizer = visit.one(spec)
        licence = licence_of(tokenizer, visit.services.anonymous)
        facts = visit.run(tokenizer, partial(overview, tokenizer, licence))
        return {self._facts: to_html(*overview_blocks(facts, tokenizer))}

    def _ask_auto_tokenizer(self, visit: Visit, spec: str | None) -> Updates:
        """A result of its own, since it takes seconds and the overview does not."""
        for tokenizer in visit.select([spec or ""]).ready:
            warning = self._disagreement(visit, tokenizer)
            if warning:
                return {self._agreement: to_html(Caution(warning))}
        return {self._agreement: ""}

    def _disagreement(self, visit: Visit, tokenizer: Tokenizer) -> str | None:
        if tokenizer.name in self._disagreements:
            return self._disagreements[tokenizer.name]
        visit.progress("Asking AutoTokenizer whether it agrees with the file")
        try:
            warning = visit.in_worker("counting", partial(auto_tokenizer_warning, tokenizer), "Asking AutoTokenizer")
        except WorkerError as error:
            return str(error)
        if tokenizer.name in visit.services.catalog:
            self._disagreements[tokenizer.name] = warning
        return warning

    def _draw(self, visit: Visit, spec: str | None, section: str, **typed: str | None) -> Updates:
        if not spec:
            return {self._result: ""}
        texts = {name: text or "" for name, text in typed.items()}
        return {self._result: to_html(*_section_blocks(visit, visit.one(spec), section, texts))}

    def _draw_overlap(self, visit: Visit, spec: str | None, section: str, other: str | None) -> Updates:
        if section != "vocabulary" or not spec or not other:
            return {self._overlap: ""}
        first, second = visit.one(spec), visit.one(other)
        least_trusted = first if second.trusted else second
        shared = visit.run(least_trusted, partial(vocabulary.overlap, first, second))
        return {self._overlap: to_html(*vocabulary.overlap_blocks(shared, first, second))}

    def _export(self, visit: Visit, spec: str | None) -> Updates:
        tokenizer = visit.one(spec)
        name = re.sub(r"[^\w.-]+", "_", tokenizer.name)[-80:] + ".zip"
        with visit.workspace.new_folder() as folder:
            visit.run(tokenizer, partial(tokenizer.save, folder / "exported"))
            archive = zip_folder(folder / "exported").rename(folder / name)
        export = visit.workspace.add_export("tokenizer folder", archive)
        return {self._zip: download_html(export, f"Download {name}")}


def _section_blocks(visit: Visit, tokenizer: Tokenizer, section: str, typed: dict[str, str]) -> list[Block]:
    match section:
        case "word":
            return trace_blocks(visit.run(tokenizer, partial(trace_word, tokenizer, typed["word"])), tokenizer)
        case "vocabulary":
            query = typed["query"][:_LONGEST_QUERY]
            found = visit.run(tokenizer, partial(vocabulary.search, tokenizer, query, _MOST_FOUND))
            counts = visit.run(tokenizer, partial(vocabulary.make_up, tokenizer))
            return [*vocabulary.search_blocks(found), *vocabulary.make_up_blocks(counts)]
        case "unreachable":
            found = visit.run(tokenizer, partial(vocabulary.unreachable, tokenizer, _MOST_FOUND))
            return vocabulary.unreachable_blocks(found, tokenizer)
        case "ids":
            check_count("The list of ids", len(typed["ids"]), visit.limits.text_characters, "characters")
            text = visit.run(tokenizer, partial(tokenizer.decode, vocabulary.parse_ids(typed["ids"])))
            check_count("The decoded text", len(text), visit.limits.text_characters, "characters")
            return vocabulary.decoded_blocks(text)
        case "chat":
            visit.progress("Applying the template")
            work = partial(apply_template, tokenizer, parse_conversation(typed["conversation"]))
            # Even a catalog tokenizer's template is a program, so it never runs in the server's own process.
            chat = visit.in_worker("counting", work, "The chat template", visit.limits.split_seconds)
            return chat_blocks(chat, tokenizer, visit.workspace.colour_of(tokenizer.name, [tokenizer.name]))
        case _:
            return [Note("A zip that AutoTokenizer loads, with the same ids as here.")]


class TokenizerUpload:
    """The fold in which a visitor opens tokenizers from files of their own."""

    def __init__(self, page: Page, inspected: gr.Dropdown, outdates: list[str]) -> None:
        """`outdates` are the ids of results that are marked as busy meanwhile. Draw them again at `endings`."""
        self._inspected = inspected
        self.endings = gr.Number(0, visible="hidden", elem_classes="tl-unseen")
        most_mb = page.services.limits.tokenizer_mb
        with gr.Accordion("Open a tokenizer from your computer", open=False):
            output("upload-help", value=_help_html(most_mb))
            self._choice = gr.Dropdown(
                [("As the file says, or the usual way", ""), *zip(CHOICES, CHOICES, strict=True)],
                value="",
                label="How it splits text",
                info="For files that do not record it.",
                filterable=False,
                elem_id="upload-choice",
            )
            upload = upload_button("tokenizer-files", "Choose its files…", most_mb)
            self._status = output("upload-status", "buttons.js")

        starts = [upload.upload, self._status.submit]
        in_browser(
            starts, f"() => {{ for (const id of {json.dumps(outdates)}) tokenloupe.outdate(id, [id], 'busy'); }}"
        )
        inputs = {"choice": self._choice}
        for start in starts:
            done = page.on_upload(start, self._open_each, inputs, [inspected, self._choice], status=self._status)
            in_browser([done.then], "() => Math.random()", outputs=[self.endings])

    def _open_each(self, visit: Visit, choice: str, event: gr.EventData) -> Updates:
        tokenizers, unused = sort_files(list(map(Path, event.paths)))
        names = []
        problems = ""
        for files in tokenizers:
            paths = [file.as_posix() for file in files]
            try:
                names.append(_open(visit, paths, choice))
            except TokenloupeError as error:
                visit.check()
                problems += to_html(Problem(str(error)))
                if isinstance(error, OptionError | UnknownSplitError):  # Another choice may open these files.
                    visit.workspace.uploads.keep_for_retry(paths)
                    problems += button_html(f"Try {files[0].name} again", "submit", paths=paths)
                    problems += to_html(Note("Choose “How it splits text” first."))

        html = to_html(*(Note(f"Opened as {name}, for you alone.") for name in names)) + problems
        if unused:
            listed = ", ".join(file.name for file in unused)
            html += to_html(Caution(f"Not read: {listed}. If that is another tokenizer, choose its files alone."))
        updates: Updates = {self._status: html}
        if names:
            updates |= {self._inspected: names[0], self._choice: ""}  # The next files must not inherit the choice.
        return updates


def _help_html(most_mb: int) -> str:
    formats = Facts({file_format.name: file_format.description for file_format in FORMATS})
    advice = (
        "Choose the files of one tokenizer together, with its tokenizer_config.json if you have it, or a zip of them. "
        f"The limit is {most_mb} MB. "
        "For a whole GGUF model, type its Hub id at the top of the page: only its first few MB are read."
    )
    return f'<div class="tl-note">{to_html(formats)}</div>{to_html(Note(advice))}'


def _open(visit: Visit, paths: list[str], choice: str) -> str:
    """Adds one tokenizer to the workspace, and gives its name. Its main file is the first."""
    visit.progress(f"Opening {Path(paths[0]).name}")
    with visit.workspace.new_folder() as folder:
        (folder / "given").mkdir()
        files = visit.workspace.uploads.take(paths, folder / "given")
        name = _free_name(visit.workspace, files[0])
        own = open_tokenizer(visit, folder, files, name, choice or None)
    visit.workspace.add(own)
    return name


def _free_name(workspace: Workspace, main: Path) -> str:
    """What was made or downloaded here comes back under its name."""
    given = local_name(main) if is_zip(main) else name_as_made(main)
    if not given:
        return workspace.free_tokenizer_name(re.sub(r"[^\w.]+", "_", main.stem)[:40])
    wanted = OWN_PREFIX + re.sub(r"[^\w.+-]+", "_", given.removeprefix(OWN_PREFIX))[:80]
    numbered = (f"{wanted}_{number}" for number in itertools.count(2))  # A bare digit would look like its size.
    return next(name for name in itertools.chain([wanted], numbered) if name not in workspace.tokenizers)
