"""“Your files and tokenizers”, and the events that keep a page in step with its workspace.

The page sends a pulse every few seconds, which keeps the workspace alive and returns its revision. When that differs
from the one that the page has seen, the page catches up.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import gradio as gr
from pydantic import Field

from tokenloupe.output.html import escape, notes_html, warning_html

from ..routes import download_html
from ..services import Services
from ..visit import BUNDLED_CORPUS, Updates, Visit
from ..workspace import OwnTokenizer, Revision, WorkspaceItem
from .corpus_bar import CorpusBar
from .events import Stamp, in_browser
from .frame import Page, button_html, output
from .picker import tokenizer_choices

_TITLE = "Your files and tokenizers"
_UNSAVED = (
    '<p class="tl-warning" data-unsaved hidden>This browser does not let the page remember you. '
    "Download your files and tokenizers before you leave.</p>"
)
_LOST = (
    '<p class="tl-warning" role="alert" data-lost hidden>The connection is lost, so results may be out of date. '
    "The page keeps trying, and keeps what you have typed.</p>"
)


class _Signal(Stamp):
    name: str = Field(default="", max_length=100)
    """The name of the result that the signal is about."""
    settings: dict[str, Any] = Field(default_factory=dict)


class WorkspacePanel:
    def __init__(self, page: Page, corpus_bar: CorpusBar) -> None:
        self._page = page
        self._corpus_bar = corpus_bar
        presence = _presence(page.services)
        self._news = output("workspace-news", "buttons.js")
        with gr.Accordion(_TITLE, open=False, visible=False, elem_id="workspace") as self._fold:
            self._list = output("belongings", "buttons.js")

        events = page.events
        chosen = {"seen": page.revision, "specs": page.picker, "corpus": page.corpus}
        outputs = [*chosen.values(), corpus_bar.chooser, self._news, self._fold, self._list]
        caught_up = events.call([presence.input], self._catch_up, chosen, outputs)
        in_browser([caught_up.success], "revision => tokenloupe.caughtUp(revision)", [page.revision])
        in_browser([self._news.clear], "() => ''", outputs=[self._news])

        removed = events.call([self._list.delete], self._remove, {}, [], with_data=True)
        in_browser([removed.then], "() => tokenloupe.catchUp()")
        emptied = events.call([self._list.clear], self._delete_everything, {}, [])
        in_browser([emptied.success], "() => tokenloupe.forgetAndReload()")
        outputs = [page.published, page.tabs, page.active]
        opened = events.call([self._list.select], self._publish, {}, outputs, with_data=True)
        in_browser(
            [opened.then], "() => setTimeout(() => document.getElementById('publish-heading')?.scrollIntoView(), 300)"
        )

    def _catch_up(self, visit: Visit, seen: str, specs: list[str], corpus: str) -> Updates:
        page = self._page
        workspace = visit.workspace
        with workspace.holding_still():
            now = catch_up(visit, Revision.parse(seen), specs, corpus)
            revision = workspace.revision
        items = [*workspace.corpora.values(), *workspace.tokenizers.values()]
        updates: Updates = self._corpus_bar.offering(visit, now.corpus) | {
            page.revision: str(revision),
            page.picker: gr.update(choices=tokenizer_choices(visit)),
            self._fold: gr.update(label=f"{_TITLE} ({len(items)})", visible=bool(items)),
            self._list: _list_html(visit, items),
        }
        # A value that is sent back unchanged could undo a choice made meanwhile.
        if now.tokenizers != specs:
            updates[page.picker]["value"] = now.tokenizers
        if now.corpus != corpus:
            updates[page.corpus] = now.corpus
        if now.news:
            updates[self._news] = "".join(map(warning_html, now.news)) + button_html("Dismiss", "clear")
        return updates

    def _remove(self, visit: Visit, event: gr.EventData) -> Updates:
        visit.workspace.remove(event.token)
        return {}

    def _delete_everything(self, visit: Visit) -> Updates:
        visit.services.workspaces.renew(visit.workspace)
        return {}

    def _publish(self, visit: Visit, event: gr.EventData) -> Updates:
        return {self._page.published: event.name} | self._page.go_to("share")


@dataclass(frozen=True)
class CaughtUp:
    """The choices that a page should now have, and what it should tell its visitor."""

    tokenizers: list[str]
    corpus: str
    news: list[str]


def catch_up(visit: Visit, seen: Revision | None, specs: list[str], corpus: str) -> CaughtUp:
    """Unselect what has gone, and select what is new since `seen`. To a page that has seen nothing, nothing is new."""
    workspace = visit.workspace
    is_renewed = seen is not None and seen.workspace != workspace.revision.workspace
    gone = list(filter(visit.has_gone, specs))
    specs = [spec for spec in specs if spec not in gone]
    if corpus != BUNDLED_CORPUS and corpus not in workspace.corpora:
        gone.append(corpus)
        corpus = BUNDLED_CORPUS

    news = []
    if seen is None:
        return CaughtUp(specs, corpus, [_loss_note(visit, gone)] if gone else [])
    if is_renewed and seen.held:
        news.append(_loss_note(visit, gone))

    since = 0 if is_renewed else seen.changes
    for name in _added(workspace.corpora.values(), since):
        corpus = name
    new = [name for name in _added(workspace.tokenizers.values(), since) if name not in specs]
    succeeded = {workspace.tokenizers[name].succeeds for name in new}
    specs = [spec for spec in specs if spec not in succeeded]
    room = max(visit.limits.tokenizers - len(specs), 0)
    if new[room:]:
        news.append(
            f"Not selected, since {visit.limits.tokenizers} tokenizers is the limit: {', '.join(new[room:])}. "
            "Take some out at the top of the page, and choose these from its list."
        )
    return CaughtUp([*new[:room], *specs], corpus, news)


def _added(items: Iterable[WorkspaceItem], since: int) -> list[str]:
    return [item.name for item in items if item.added_at > since and item.chosen_at_once]


def _loss_note(visit: Visit, gone: list[str]) -> str:
    such_as = f", such as {', '.join(gone)}," if gone else ""
    if visit.workspace.is_kept:
        return f"What you had here{such_as} has been deleted, or other work has been opened."
    return f"What you had here{such_as} has been deleted, or the server has restarted. {visit.keeping_note()}"


def _presence(services: Services) -> gr.HTML:
    """The area through which `presence.js` calls the server, outside of Gradio's queue."""

    def pulse(values: object) -> dict[str, object]:
        workspace = services.workspaces.open(_Signal.model_validate(values).key)
        revision = workspace.revision
        reply: dict[str, object] = {
            "revision": str(revision),
            "holds": revision.held > 0,
            "working": workspace.is_working,
            "kept": workspace.is_kept,
        }
        if workspace.job and workspace.job.is_running:
            reply["stage"], reply["share"] = workspace.job.stage
        return reply

    def replace(values: object) -> None:
        signal = _Signal.model_validate(values)
        services.workspaces.open(signal.key).newest_tickets[signal.page, signal.name] = signal.ticket

    def cancel(values: object) -> None:
        signal = _Signal.model_validate(values)
        services.workspaces.open(signal.key).cancelled_tickets[signal.page, signal.name] = signal.ticket

    def keep(values: object) -> None:
        signal = _Signal.model_validate(values)
        workspace = services.workspaces.open(signal.key)
        if workspace.is_kept:
            workspace.settings = workspace.settings | signal.settings

    return output("presence", "presence.js", value=_UNSAVED + _LOST, calls=[pulse, replace, cancel, keep])


def _list_html(visit: Visit, items: list[WorkspaceItem]) -> str:
    rows = "".join(map(_item_html, items))
    note = "" if visit.workspace.is_kept else notes_html(["Only this browser can open them."])
    delete = button_html("Delete everything", "clear", confirm="Press again to delete everything")
    return f'<ul class="tl-belongings">{rows}</ul>{note}<div class="tl-actions">{delete}</div>'


def _item_html(item: WorkspaceItem) -> str:
    actions = download_html(item)
    if isinstance(item, OwnTokenizer):
        actions += button_html("Publish", "select", name=item.name)
    actions += button_html("Remove", "delete", confirm="Press again to remove", token=item.token)
    name = escape(item.name)
    return (
        f"<li><div><b><bdi>{name}</bdi></b><small>{escape(item.description)}</small></div>"
        f'<div class="tl-actions" role="group" aria-label="{name}">{actions}</div></li>'
    )
