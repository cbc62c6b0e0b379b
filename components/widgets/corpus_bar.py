"""Choosing and bringing a corpus: the bar whose choice every tab uses, and a chooser for a form's second corpus."""

import tempfile
from functools import partial
from pathlib import Path

import gradio as gr

from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.formats.recognition import format_names
from tokenloupe.corpora.gathering import DataSetPart, fetch_from_hub
from tokenloupe.corpora.hub_data_sets import DEFAULT_DOCUMENTS
from tokenloupe.errors import CorpusError, OptionError
from tokenloupe.hub.repository import Access
from tokenloupe.making.recipe import parse_sizes
from tokenloupe.output.html import notes_html
from tokenloupe.text.languages import Language

from ..importing import add_files
from ..visit import BUNDLED_CORPUS, Updates, Visit
from .events import in_browser
from .frame import Page, button_html, output, upload_button
from .import_step import ImportStep, first_value

_BUNDLED_CHOICE = ("Bundled: Declaration of Human Rights", BUNDLED_CORPUS)
_HELP_BUTTON = (
    '<button type="button" class="tl-link" aria-controls="corpus-help" aria-expanded="false">Formats, Hub…</button>'
)


class CorpusBar:
    """The choice of the page's corpus, with buttons to upload one or to fetch it from the Hub."""

    def __init__(self, page: Page) -> None:
        self._page = page
        # Gradio would check this against the choices that it last sent, which a restart loses. So only `page.corpus`
        # is ever sent to the server.
        self.chooser = gr.Dropdown(
            [_BUNDLED_CHOICE], label="Corpus", filterable=False, interactive=True, elem_id="corpus-chooser"
        )
        most_mb = page.services.limits.corpus_mb
        with gr.Row(elem_classes="tl-buttons"):
            self._upload = upload_button("corpus-files", "Use your own text…", most_mb)
            self._more = upload_button("corpus-more", "Add files to it…", most_mb)
            self._more.visible = False
            output("corpus-help-button", "import_step.js", value=_HELP_BUTTON)
        in_browser([self.chooser.input], "name => name", [self.chooser], [page.corpus])
        page.events.call([self.chooser.input], _note_choice, {}, [], queue=False)
        only_if_own = f"name => ({{ __type__: 'update', visible: name !== '{BUNDLED_CORPUS}' }})"
        in_browser([page.corpus.change], only_if_own, [page.corpus], [self._more])

    def add_details(self) -> None:
        """Add the parts that need the page's whole width: the help, the Hub's form and the import step."""
        page = self._page
        hub_form = output(
            "corpus-hub", "buttons.js", "import_step.js", value=_help_html(page.services.limits.corpus_mb)
        )
        step = ImportStep(page, "corpus", page.corpus, self._upload)
        from_hub = partial(_from_hub, step)
        unread = {"unread": step.unread}
        page.events.task(hub_form.select, from_hub, unread, step.outputs, status=step.status, with_data=True)
        page.on_upload(self._more.upload, _add_uploads, {"name": page.corpus}, status=step.status)
        # Choosing another corpus shows that one, and no longer the files that could not be read.
        in_browser([self.chooser.input], "() => ''", outputs=[step.unread])

    def offering(self, visit: Visit, chosen: str) -> Updates:
        own = [(name, name) for name in visit.workspace.corpora]
        return {self.chooser: gr.update(choices=[*own, _BUNDLED_CHOICE], value=chosen)}


class CorpusChoice:
    """A second corpus that a form may need, such as a test file: one of the visitor's, or a new upload."""

    def __init__(self, page: Page, tab: str, key: str, label: str, none_label: str) -> None:
        self._none = (none_label, "")
        self.name = gr.Textbox("", visible="hidden", elem_classes="tl-unseen", elem_id=f"{key}-corpus")
        """For `Visit.own_corpus`. Empty if none is chosen."""
        self._chooser = gr.Dropdown(
            [self._none], label=label, filterable=False, interactive=True, elem_id=f"{key}-chooser"
        )
        upload = upload_button(f"{key}-files", "Upload…", page.services.limits.corpus_mb)
        ImportStep(page, key, self.name, upload)
        page.remembered[f"{key}_corpus"] = self.name

        in_browser([self._chooser.input], "name => name", [self._chooser], [self.name])
        outputs = [self.name, self._chooser]
        page.events.call([page.refreshes[tab].change], self._offer, {"chosen": self.name}, outputs)

    def _offer(self, visit: Visit, chosen: str | None) -> Updates:
        names = list(visit.workspace.corpora)
        choices = [self._none, *zip(names, names, strict=True)]
        if not chosen or chosen in names:
            return {self._chooser: gr.update(choices=choices, value=chosen or "")}
        return {self._chooser: gr.update(choices=choices, value=""), self.name: ""}


def language_choices(corpus: Corpus) -> list[tuple[str, str]]:
    by_name = sorted(corpus.languages, key=lambda language: language.name.lstrip("("))
    return [(_searchable(language), language.code) for language in by_name]


def _searchable(language: Language) -> str:
    names = filter(None, [language.name, language.own_name, language.code])
    return " · ".join(dict.fromkeys(names))


def _note_choice(visit: Visit) -> Updates:
    visit.workspace.corpus_choices += 1
    return {}


def _help_html(most_mb: int) -> str:
    notes = [
        f"These are read, also in a zip or compressed, up to {most_mb:,} MB: {', '.join(format_names())}.",
        "To compare languages, give a table with a column for each, or a file for each (Kabyle.txt, English.txt) "
        "whose lines say the same. You will see what was read, and can correct it.",
    ]
    fields = (
        _field_html("data_set", "Or a data set on the Hugging Face Hub", "owner/name, or owner/name:file.csv")
        + _field_html("config", "Config", "such as gaz_Latn")
        + _field_html("split", "Split", "train")
        + _field_html("documents", "Most documents", f"{DEFAULT_DOCUMENTS:,}")
        + button_html("Load", "select", "tl-button primary")
    )
    form = f'<form class="tl-actions">{fields}</form>'
    return f'<section class="tl-hub" id="corpus-help" hidden>{notes_html(notes)}{form}</section>'


def _field_html(name: str, label: str, placeholder: str) -> str:
    return f'<label>{label}<input type="text" name="{name}" placeholder="{placeholder}" autocapitalize="off"></label>'


def _add_uploads(visit: Visit, name: str, event: gr.EventData) -> Updates:
    own = visit.own_corpus(name)
    if own is None:
        raise CorpusError("Files can only be added to a corpus of your own.")
    add_files(visit, own, partial(visit.workspace.uploads.take, event.paths))
    return {}


def _from_hub(step: ImportStep, visit: Visit, unread: str, event: gr.EventData) -> Updates:
    spec = first_value(event.fields, "data_set")
    if not spec:
        raise OptionError("Name a data set first, as owner/name.")
    config = first_value(event.fields, "config") or None
    split = first_value(event.fields, "split") or None
    part = DataSetPart(config, split, _whole_number(first_value(event.fields, "documents")))

    def download(folder: Path) -> list[Path]:
        visit.progress("Downloading")
        # The download has a cache in the visitor's own folder, so that it counts as theirs and goes if it is refused.
        with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as cache:
            fetch = partial(fetch_from_hub, spec, Access(Path(cache), visit.limits.corpus_mb), part)
            path = visit.in_worker("reading", fetch, "Downloading the data set")
            return [path.resolve().rename(folder / path.name)]

    return step.bring(visit, download, unread)


def _whole_number(typed: str) -> int | None:
    if not typed:
        return None
    try:
        (number,) = parse_sizes(typed)
    except (OptionError, ValueError):
        raise OptionError("“Most documents” needs a whole number, such as 5000.") from None
    return number
