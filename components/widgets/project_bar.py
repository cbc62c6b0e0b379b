"""*Save project* and *Open project*, how long work is kept, and the work that a browser starts with."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import MB
from tokenloupe.output.blocks import Caution, Note, first_few
from tokenloupe.output.html import escape, folded, notes_html, to_html

from ..kept_work import Kept, KeptWork, is_from_own_user
from ..project_file import SUFFIX
from ..projects import open_project, save_project
from ..services import Services
from ..visit import Updates, Visit, keyless_visit
from ..workspace import Workspace
from .events import Stamp, in_browser
from .frame import Page, button_html, output, upload_button

_MOST_NAMED = 5
_MOST_BODY_BYTES = 1000


class ProjectBar:
    def __init__(self, page: Page, kept: KeptWork | None) -> None:
        self._page = page
        self._kept = kept
        note = "" if kept else notes_html([keyless_visit(page.services).keeping_note()])
        with gr.Row(elem_classes=["tl-buttons", "tl-project"]):
            save = '<button type="button" class="tl-button">Save project</button>'
            self._save = output("project-save", "project.js", value=save)
            most_mb = page.services.limits.upload_mb
            self._open = upload_button("project-file", "Open project…", most_mb, multiple=False, is_project=True)
            self._note = output("project-note", value=note)
        self._status = output("project-status", "buttons.js")
        self._others = output("kept-work", "buttons.js")
        self._saved = gr.Textbox(visible=False)
        self._is_replaced = gr.Checkbox(visible=False)

    def wire(self) -> None:
        """Call this once every tab has declared its settings."""
        page = self._page
        events = page.events
        saved = events.task(
            self._save.submit, self._save_project, {}, [self._saved], status=self._status, with_data=True
        )
        download = "token => { if (token) tokenloupe.download(`download/${token}`); return ''; }"
        in_browser([saved.then], download, [self._saved], [self._saved])

        # What is typed into a box of several lines is work too.
        boxes = {key: box for key, box in page.settings.items() if isinstance(box, gr.Textbox) and box.lines > 1}
        outputs = [self._is_replaced]
        replacing = [
            page.on_upload(self._open.upload, self._open_project, boxes, outputs, status=self._status),
            events.call([self._status.select], self._replace, {}, outputs, problems=self._status),
        ]
        events.call([self._status.clear], self._keep_mine, {}, [self._status])
        if self._kept:
            events.call([page.revision.change], self._show_keeping, {}, [self._note, self._others])
            replacing.append(
                events.task(self._others.select, self._go_to, {}, outputs, status=self._status, with_data=True)
            )
            events.task(self._others.delete, self._delete, {}, [self._others], status=self._status, with_data=True)
        for done in replacing:
            in_browser([done.then], "isReplaced => { if (isReplaced) tokenloupe.reopen(); }", outputs)

    def _save_project(self, visit: Visit, event: gr.EventData) -> Updates:
        visit.progress("Saving")
        workspace = visit.workspace
        settings = {key: value for key, value in event.settings.items() if key in self._page.settings}
        with workspace.saving() as folder:
            path = folder / _file_name(workspace, settings)
            save_project(workspace, settings, path, to_hand_over=True)
        size = path.stat().st_size
        said = to_html(Note(f"Saved as {path.name}. Whoever has the file can read your texts."))
        if size > visit.limits.upload_mb * MB:
            too_large = f"It has {size / MB:,.0f} MB, and this page opens up to {visit.limits.upload_mb:,} MB."
            said += to_html(Caution(f"{too_large} Open it on your own computer, with tokenloupe serve FILE."))
        if workspace.job and workspace.job.is_running:
            said += to_html(Caution(f"{workspace.job.what} is still going on, so save again for its result."))
        if workspace.offered:
            said += _question_html(workspace, "The project that you chose")
        return {self._saved: workspace.add_export("project", path).token, self._status: said}

    def _open_project(self, visit: Visit, event: gr.EventData, **typed: str | None) -> Updates:
        workspace = visit.workspace
        path = workspace.uploads.path(event.paths[0])
        with workspace.opening:
            workspace.offer(None)
            opened = workspace.empty_copy()
            open_project(visit, path, opened)
            workspace.offer(opened)
        boxes = self._page.settings
        has_typed = any(
            text and text not in (boxes[key].value, opened.settings.get(key)) for key, text in typed.items()
        )
        if workspace.revision.held or has_typed:
            return {self._status: _question_html(workspace, path.name)}
        return self._replace(visit)

    def _replace(self, visit: Visit) -> Updates:
        if visit.workspace.offered:
            visit.services.workspaces.renew(visit.workspace, visit.workspace.offered)
            return {self._is_replaced: True}
        raise TokenloupeError("That project is no longer here, so open it again.")

    def _keep_mine(self, visit: Visit) -> Updates:
        visit.workspace.offer(None)
        return {self._status: ""}

    def _show_keeping(self, visit: Visit) -> Updates:
        note = to_html(Caution(visit.workspace.keeping_problem)) or notes_html([visit.keeping_note()])
        return {self._note: note, self._others: self._others_html(visit)}

    def _go_to(self, visit: Visit, event: gr.EventData) -> Updates:
        visit.progress("Opening")
        if self._kept:
            self._kept.go_to(visit.key, visit.workspace, event.name)
        return {self._is_replaced: True}

    def _delete(self, visit: Visit, event: gr.EventData) -> Updates:
        if self._kept:
            self._kept.delete(visit.workspace, event.name)
        return {self._others: self._others_html(visit)}

    def _others_html(self, visit: Visit) -> str:
        others = self._kept.others(visit.workspace) if self._kept else []
        if not others:
            return ""
        rows = "".join(map(_kept_html, others))
        return folded(f"Other work kept on this computer ({len(others)})", f'<ul class="tl-belongings">{rows}</ul>')


def _file_name(workspace: Workspace, settings: dict[str, Any]) -> str:
    """After the chosen corpus, if that is the visitor's own."""
    corpus = workspace.corpora.get(str(settings.get("corpus")))
    stem = corpus.files[0].name.partition(".")[0][:50] if corpus else ""
    return (stem or "project") + SUFFIX


def _question_html(workspace: Workspace, name: str) -> str:
    lost = [first_few([*workspace.corpora, *workspace.tokenizers], _MOST_NAMED), "what you have typed and chosen"]
    if workspace.job and workspace.job.is_running:
        lost.insert(1, f"the {workspace.job.what.lower()} that is going on")
    question = f"{name} would replace what you have here: {'; '.join(filter(None, lost))}. To keep that, save it first."
    buttons = button_html("Replace my work", "select") + button_html("Cancel", "clear")
    return f'<div class="tl-warning tl-actions" role="alert"><span>{escape(question)}</span>{buttons}</div>'


def _kept_html(kept: Kept) -> str:
    names = escape(first_few(kept.label.names, _MOST_NAMED) or kept.project.name)
    changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(kept.changed))
    actions = button_html("Go to it", "select", name=kept.project.stem)
    actions += button_html("Delete", "delete", confirm="Press again to delete", name=kept.project.stem)
    return (
        f"<li><div><b><bdi>{names}</bdi></b><small>Last used {changed}</small></div>"
        f'<div class="tl-actions" role="group" aria-label="{names}">{actions}</div></li>'
    )


def welcome_route(services: Services, kept: KeptWork | None, project: Path | None) -> Route:
    """A page asks this before it is filled. On a shared host, each visitor then has their own copy of `project`."""

    def welcome(request: Request, key: str) -> bool:
        workspace = services.workspaces.open(key)
        if kept and not workspace.is_kept and is_from_own_user(request):
            kept.welcome(key)
        elif project and not kept and workspace.is_unused:
            opened = workspace.empty_copy()
            with suppress(TokenloupeError):  # It opened at the start, so this visitor has left or has no key.
                open_project(Visit(services, workspace), project, opened, is_upload=False)
                services.workspaces.renew(workspace, opened)
        return services.workspaces.open(key).is_kept

    async def answer(request: Request) -> Response:
        try:
            key = Stamp.model_validate_json(await request.body()).key if _is_short(request) else ""
        except (ValidationError, ClientDisconnect):
            key = ""
        return JSONResponse(await run_in_threadpool(welcome, request, key))

    return Route("/welcome", answer, methods=["POST"])


def _is_short(request: Request) -> bool:
    return int(request.headers.get("content-length", _MOST_BODY_BYTES)) < _MOST_BODY_BYTES
