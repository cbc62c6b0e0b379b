"""The Train tab's words cut into morphemes: typed, uploaded, or in the corpus's own tiers."""

import shutil
from functools import partial
from pathlib import Path

import gradio as gr

from tokenloupe.corpora.inputs import Inputs
from tokenloupe.errors import CorpusError
from tokenloupe.limits import check_count
from tokenloupe.morphemes.gold import Gold, gold_of_corpus, gold_text, parse_gold

from ..visitor.visit import Updates, Visit
from ..widgets.areas import output, upload_button
from ..widgets.frame import Page
from .making_job import Values
from .recipe_fields import GOLD_LABEL

_STANDS_FOR_A_FILE = "# Your file is too long to show here, but all of it is used: "


class GoldInput:
    def __init__(self, page: Page) -> None:
        self._text = gr.Textbox(
            label=GOLD_LABEL,
            info="One word a line, with | between its parts. Leave it empty if your corpus has a tier of morphemes.",
            placeholder="yewwi|-t|-id",
            lines=4,
            max_lines=8,
            elem_id="train-gold",
        )
        self._file_token = gr.Textbox("", visible=False)
        upload = upload_button("train-gold-file", "Upload a file…", page.services.limits.corpus_mb, multiple=False)
        status = output("train-gold-status")
        hyphen = gr.Checkbox(label="Hyphens mark boundaries, as in Leipzig glosses", container=False)
        self.inputs = {"gold": self._text, "gold_file": self._file_token, "hyphen": hyphen}
        outputs = [self._text, self._file_token]
        page.events.task(upload.upload, self._from_file, {}, outputs, status=status, with_data=True)

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
        if len(text) <= visit.limits.text_characters:
            shutil.rmtree(folder)
            return {self._text: text, self._file_token: ""}
        kept = visit.workspace.add_export("training gold", path)
        return {self._text: _STANDS_FOR_A_FILE + path.name, self._file_token: kept.token}


def read_gold(visit: Visit, corpus: Inputs, values: Values) -> Gold | None:
    text = values["gold"] or ""
    check_count(f"“{GOLD_LABEL}”", len(text), visit.limits.text_characters, "characters")
    if text.startswith(_STANDS_FOR_A_FILE):
        kept = visit.workspace.find(values["gold_file"])
        if kept is None:
            raise CorpusError(f"Your file of cut words is no longer here, so upload it again. {visit.keeping_note()}")
        work = partial(_of_file, kept.files[0], values["hyphen"])
        return visit.in_worker("reading", work, "Reading the cut words")
    if text.strip():
        return parse_gold(text, hyphen=values["hyphen"])
    return visit.in_worker("reading", partial(gold_of_corpus, corpus, hyphen=values["hyphen"]), "Looking for morphemes")


def _of_file(path: Path, hyphen: bool) -> Gold:
    return parse_gold(gold_text(path), hyphen=hyphen)
