"""The import step: a form that shows what was read from a visitor's files, and reads them again as they choose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import gradio as gr

from tokenloupe.corpora.reading import Choices, Header, parse_header
from tokenloupe.corpora.views import FileDescription, TextDescription, language_evidence
from tokenloupe.errors import CorpusError
from tokenloupe.output.html import escape, notes_html

from ..importing import Fill, import_files, read_again
from ..visit import Updates, Visit
from ..workspace import Imported, OwnCorpus
from .events import changes
from .frame import Page, button_html, output

Fields = Mapping[str, Sequence[str]]
"""The values of each field of a form, by its name."""
_MOST_ROWS = 300
_HEADER_ROWS_OFFERED = 30
_LONGEST_LANGUAGE = 60
_ENCODINGS = {
    "UTF-8": "Unicode",
    "UTF-16": "Unicode",
    "Windows-1252": "Western European",
    "Windows-1250": "Central European",
    "Windows-1251": "Cyrillic",
    "Windows-1253": "Greek",
    "Windows-1254": "Turkish",
    "Windows-1255": "Hebrew",
    "Windows-1256": "Arabic",
    "Windows-1257": "Baltic",
    "Windows-1258": "Vietnamese",
    "ISO-8859-2": "Central European",
    "ISO-8859-3": "South European",
    "ISO-8859-15": "Western European",
    "ISO-8859-16": "South-Eastern European",
    "KOI8-R": "Russian",
    "MAC-ROMAN": "old Macintosh",
    "CP850": "MS-DOS",
    "CP874": "Thai",
    "GB18030": "Simplified Chinese",
    "BIG5": "Traditional Chinese",
    "CP932": "Japanese",
    "CP949": "Korean",
}


class ImportStep:
    def __init__(self, page: Page, key: str, corpus: gr.Textbox, upload: gr.HTML, *, only_unread: bool = False) -> None:
        """It shows the corpus that `corpus` names, which becomes each new one that `upload` brings.

        With `only_unread` it shows only files that give no corpus until they are corrected, since another step on the
        page shows the rest.
        """
        self._only_unread = only_unread
        self._corpus = corpus
        # Catching up chooses a new corpus for the whole page, even after a reload. A form's own is chosen here.
        self._is_for_the_page = corpus is page.corpus
        self.status = output(f"{key}-status")
        self._form = output(f"{key}-reading", "buttons.js", "import_step.js")
        self.unread = gr.Textbox("", visible="hidden", elem_classes="tl-unseen", elem_id=f"{key}-unread")
        """The token of files that give no corpus until they are corrected."""
        page.remembered[f"{key}_unread"] = self.unread
        self.outputs = [self.unread] if self._is_for_the_page else [self.unread, corpus]

        events = page.events
        shown = {"name": corpus, "unread": self.unread}
        watched = [self.unread] if only_unread else [corpus, self.unread]
        events.call(changes(*watched, page.revision), self._show, shown, [self._form])
        page.on_upload(upload.upload, self._from_upload, {"unread": self.unread}, self.outputs, status=self.status)
        task = partial(events.task, outputs=self.outputs, status=self.status, with_data=True)
        task(self._form.select, self._apply, {})
        task(self._form.delete, self._discard, {"unread": self.unread})

    def bring(self, visit: Visit, fill: Fill, unread: str) -> Updates:
        imported = import_files(visit, fill, chosen_at_once=self._is_for_the_page)
        _remove_unread(visit, unread)
        return self._showing(imported)

    def _from_upload(self, visit: Visit, unread: str, event: gr.EventData) -> Updates:
        return self.bring(visit, partial(visit.workspace.uploads.take, event.paths), unread)

    def _apply(self, visit: Visit, event: gr.EventData) -> Updates:
        imported = visit.workspace.find(event.token)
        if not isinstance(imported, Imported):
            raise CorpusError(f"Those files are no longer here. {visit.keeping_note()}")
        return self._showing(read_again(visit, imported, choices_from(event.fields, imported)))

    def _discard(self, visit: Visit, unread: str, event: gr.EventData) -> Updates:
        _remove_unread(visit, unread)
        return {self.unread: ""}

    def _showing(self, imported: Imported) -> Updates:
        if not isinstance(imported, OwnCorpus):
            return {self.unread: imported.token}
        if self._is_for_the_page:
            return {self.unread: ""}
        return {self.unread: "", self._corpus: imported.name}

    def _show(self, visit: Visit, name: str | None, unread: str | None) -> Updates:
        imported = _find_unread(visit, unread)
        if imported is None and not self._only_unread:
            imported = visit.workspace.corpora.get(name or "")
        return {self._form: reading_html(imported) if imported else ""}


def _find_unread(visit: Visit, token: str | None) -> Imported | None:
    found = visit.workspace.find(token or "")
    if isinstance(found, Imported) and not isinstance(found, OwnCorpus):
        return found
    return None


def _remove_unread(visit: Visit, token: str | None) -> None:
    unread = _find_unread(visit, token)
    if unread:
        visit.workspace.remove(unread.token)


def reading_html(imported: Imported) -> str:
    """The form, folded into one line. It opens by itself where something was left out or guessed."""
    reading = imported.reading
    shown = _shown_files(imported)
    files = "".join(_file_html(file, imported.inputs.choices) for file in shown)
    notes = list(reading.notes)
    if len(shown) < len(reading.files):
        notes.append(f"Only the first of the {len(reading.files):,} files are listed.")
    summary = f"<bdi>{escape(imported.name)}</bdi>: {escape(reading.summary)} <u>Check or correct</u>"
    opened = " open" if reading.needs_a_look else ""
    return (
        f'<details class="tl-reading" data-folder="{escape(imported.folder.name)}"{opened}><summary>{summary}</summary>'
        f'<form data-edition="{imported.added_at}">{notes_html(notes)}<div class="tl-read-files">{files}</div>'
        f"{_footer_html(imported)}</form></details>"
    )


def choices_from(fields: Fields, imported: Imported) -> Choices:
    """The choices that a filled-in form stands for. Only what differs from what it showed is a choice, and the rest is
    still left to the reader.
    """
    earlier = imported.inputs.choices
    ticked = set(fields.get("text", ()))
    ticks = dict(earlier.ticks)
    languages = dict(earlier.text_languages)
    encodings = dict(earlier.file_encodings)
    headers = dict(earlier.file_headers)
    for file in _shown_files(imported):
        encodings[file.key] = first_value(fields, f"encoding-{file.key}")
        headers.pop(file.key, None)
        if header := parse_header(first_value(fields, f"header-{file.key}") or None):
            headers[file.key] = header
        for text in file.texts:
            if (text.key in ticked) != text.counted:
                ticks[text.key] = text.key in ticked
            typed = _typed_language(fields, f"language-{text.key}")
            if typed != (text.language_name or ""):
                languages[text.key] = typed

    for_all = _typed_language(fields, "language-of-all")
    for text in imported.reading.texts:
        if for_all and ticks.get(text.key, text.counted):
            languages[text.key] = for_all
    return replace(
        earlier,
        ticks=ticks,
        text_languages=languages,
        file_encodings=encodings,
        file_headers=headers,
        drop_duplicates="drop-duplicates" in fields,
        aligned="aligned" in fields,
    )


def first_value(fields: Fields, name: str) -> str:
    values = fields.get(name) or [""]
    return str(values[0]).strip()


def _typed_language(fields: Fields, name: str) -> str:
    return first_value(fields, name)[:_LONGEST_LANGUAGE]


def _shown_files(imported: Imported) -> list[FileDescription]:
    """The files that the form lists. Those with a problem come first, so that they are seen among many."""
    shown = []
    rows = 0
    for file in sorted(imported.reading.files, key=lambda file: not file.problem):
        if rows >= _MOST_ROWS:
            break
        shown.append(file)
        rows += max(len(file.texts), 1)
    return shown


def _file_html(file: FileDescription, choices: Choices) -> str:
    heading = f"<b><bdi>{escape(file.file)}</bdi></b>"
    if file.texts:
        heading += f"<small>{escape(file.format)}</small>"
    if file.header:
        heading += _header_html(file, choices.file_headers.get(file.key))
    if file.takes_encoding:
        heading += _encoding_html(file, choices.file_encodings.get(file.key, ""))
    problem = ""
    if file.problem:
        problem = f'<p class="tl-warning">Left out. {escape(file.problem)}</p>'
    counted_first = sorted(file.texts, key=lambda text: not text.counted)
    texts = "".join(_text_html(file, text) for text in counted_first)
    return f"<section><header>{heading}</header>{problem}{texts}</section>"


def _header_html(file: FileDescription, chosen: Header | None) -> str:
    rows: list[Header] = ["none", *range(1, _HEADER_ROWS_OFFERED + 1)]
    titles = {row: "None" if row == "none" else f"Row {row}" for row in (*rows, file.header)}
    detected = "Detect it" if chosen else f"{titles[file.header]}, as detected"
    options = f'<option value="">{detected}</option>'
    for row in rows:
        options += f'<option value="{row}"{" selected" if row == chosen else ""}>{titles[row]}</option>'
    select = f'<select name="header-{file.key}" aria-label="Header row of {escape(file.file)}">{options}</select>'
    return f"<label>Header row {select}</label>"


def _encoding_html(file: FileDescription, chosen: str) -> str:
    detected = "Detect it"
    if file.encoding and not chosen:
        detected = f"{file.encoding}, as detected"
    options = f'<option value="">{escape(detected)}</option>'
    for name, users in _ENCODINGS.items():
        selected = " selected" if name == chosen else ""
        options += f'<option value="{name}"{selected}>{name} ({users})</option>'
    select = f'<select name="encoding-{file.key}" aria-label="Encoding of {escape(file.file)}">{options}</select>'
    return f"<label>Encoding {select}</label>"


def _text_html(file: FileDescription, text: TextDescription) -> str:
    checked = " checked" if text.counted else ""
    facts = [text.size]
    if text.is_gold and text.left_out:
        facts.append("not counted as text, but gives the morphemes for the bench and for Train")
    elif text.is_gold:
        facts.append("also gives morphemes")
    elif text.left_out:
        facts.append(f"left out: {text.left_out}")
    tick = (
        f'<label><input type="checkbox" name="text" value="{text.key}"{checked}>'
        f"<span><bdi>{escape(text.title)}</bdi><small>{escape('; '.join(facts))}</small></span></label>"
    )

    label = f"Language of {text.title} of {file.file}"
    evidence = ", ".join(filter(None, [text.language, language_evidence(text)]))
    language = (
        f'<div><input type="text" name="language-{text.key}" value="{escape(text.language_name or "")}" dir="auto" '
        f'placeholder="Language: name or code" maxlength="{_LONGEST_LANGUAGE}" aria-label="{escape(label)}">'
        f"<small>{escape(evidence)}</small></div>"
    )
    lines = "".join(f'<p dir="auto">{escape(line)}</p>' for line in text.lines_shown)
    return f'<div class="tl-read-text">{tick}{language}<blockquote>{lines}</blockquote></div>'


def _footer_html(imported: Imported) -> str:
    checked = " checked" if imported.inputs.choices.drop_duplicates else ""
    controls = button_html("Apply", "select", "tl-button primary", token=imported.token)
    if not isinstance(imported, OwnCorpus):
        controls += button_html("Discard", "delete", token=imported.token)
    controls += f'<label><input type="checkbox" name="drop-duplicates"{checked}> Drop repeated lines</label>'
    insists = imported.inputs.choices.aligned
    if insists or len(imported.reading.texts) > 1:
        tick = f'<input type="checkbox" name="aligned"{" checked" if insists else ""}>'
        controls += f"<label>{tick} These texts translate each other line by line</label>"
    if len(imported.reading.files) > 2:
        controls += (
            '<label>One language for all ticked texts <input type="text" name="language-of-all" '
            f'placeholder="name or code" maxlength="{_LONGEST_LANGUAGE}"></label>'
        )
    return f'<div class="tl-actions">{controls}<small data-unapplied hidden>Not applied yet.</small></div>'
