"""The fold in which a visitor opens a tokenizer from files of their own."""

import itertools
import json
import re
from functools import partial
from pathlib import Path

import gradio as gr

from tokenloupe.errors import TokenloupeError
from tokenloupe.inspection.chosen_files import sort_files
from tokenloupe.output.markup import facts_list, notes_html, problem_html, warning_html
from tokenloupe.tokenizer.formats.tokenizer_formats import FORMATS
from tokenloupe.tokenizer.handle import Tokenizer
from tokenloupe.tokenizer.patterns import CHOICES
from tokenloupe.tokenizer.sources.local import is_zip, local_name, name_as_made
from tokenloupe.tokenizer.sources.specs import from_upload
from tokenloupe.tokenizer.zipping import zip_folder

from ..visitor.belongings import OwnTokenizer
from ..visitor.visit import Updates, Visit
from ..visitor.workspace import OWN_PREFIX, Workspace
from ..widgets.areas import button_html, output, upload_button
from ..widgets.events import in_browser
from ..widgets.frame import Page


class TokenizerUpload:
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
            done = page.events.task(
                start, self._open_each, inputs, [inspected, self._choice], status=self._status, with_data=True
            )
            in_browser([done.then], "() => Math.random()", outputs=[self.endings])

    def _open_each(self, visit: Visit, choice: str, event: gr.EventData) -> Updates:
        tokenizers, unused = sort_files(list(map(Path, event.paths)))
        names = []
        problems = ""
        for files in tokenizers:
            paths = list(map(str, files))
            try:
                names.append(_open(visit, paths, choice))
            except TokenloupeError as error:
                visit.check()
                problems += problem_html(str(error)) + button_html(f"Try {files[0].name} again", "submit", paths=paths)

        html = notes_html(f"Opened as {name}, for you alone." for name in names) + problems
        if problems:
            html += notes_html(["Where a file's way of splitting is not known, choose “How it splits text” first."])
        if unused:
            listed = ", ".join(file.name for file in unused)
            html += warning_html(f"Not read: {listed}. If that is another tokenizer, choose its files by themselves.")
        updates: Updates = {self._status: html}
        if names:
            updates |= {self._inspected: names[0], self._choice: ""}  # The next files must not inherit the choice.
        return updates


def _help_html(most_mb: int) -> str:
    formats = facts_list({file_format.name: file_format.description for file_format in FORMATS})
    advice = (
        "Choose the files of one tokenizer together, with its tokenizer_config.json if you have it, or a zip of them. "
        f"The limit is {most_mb} MB. "
        "For a whole GGUF model, type its Hub id at the top of the page: only its first few MB are read."
    )
    return f'<div class="tl-note">{formats}</div>{notes_html([advice])}'


def _open(visit: Visit, paths: list[str], choice: str) -> str:
    """Adds one tokenizer to the workspace, and gives its name. Its main file is the first."""
    visit.progress(f"Opening {Path(paths[0]).name}")
    with visit.workspace.new_folder() as folder:
        (folder / "given").mkdir()
        files = visit.take_uploads(paths, folder / "given")
        name = _free_name(visit.workspace, files[0])
        exported = folder / "exported"
        work = partial(_open_and_export, files, folder, exported, name, choice or None, visit.limits.tokenizer_mb)
        tokenizer, archive = visit.in_worker("reading", work, "Opening it", 2 * visit.limits.split_seconds)
    description = f"Opened from {', '.join(file.name for file in files)}"
    visit.workspace.add(
        OwnTokenizer(
            name=name, description=description, folder=folder, files=[archive], tokenizer=tokenizer, exported=exported
        )
    )
    return name


def _free_name(workspace: Workspace, main: Path) -> str:
    """What was made or downloaded here comes back under its name."""
    given = local_name(main) if is_zip(main) else name_as_made(main)
    if not given:
        return workspace.free_tokenizer_name(re.sub(r"[^\w.]+", "_", main.stem)[:40])
    wanted = OWN_PREFIX + re.sub(r"[^\w.+-]+", "_", given.removeprefix(OWN_PREFIX))[:80]
    numbered = (f"{wanted}_{number}" for number in itertools.count(2))  # A bare digit would look like its size.
    return next(name for name in itertools.chain([wanted], numbered) if name not in workspace.tokenizers)


def _open_and_export(
    files: list[Path], folder: Path, exported: Path, name: str, choice: str | None, max_mb: int
) -> tuple[Tokenizer, Path]:
    (folder / "opened").mkdir()
    tokenizer = from_upload(files, folder / "opened", name, choice, max_mb)
    tokenizer.save(exported)
    return tokenizer, zip_folder(exported).rename(folder / f"{name}.zip")
