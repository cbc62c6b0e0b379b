"""The page: a heading, the choice of tokenizers and of a corpus, the visitor's own files, and the tabs.

A tab is one module in `tabs/` and one row of `_TABS`. It is given a `Page`, through which it reads the shared choices.
"""

import json
from collections.abc import Callable

import gradio as gr

from .arrival import wire_arrival
from .kept_work import KeptWork
from .links import wire_copying
from .routes import add_api
from .services import Services
from .tabs import split
from .tabs.bench import BenchTab, make_bench_section
from .tabs.cards import CardsTab
from .tabs.inspect import InspectTab
from .tabs.languages import LanguagesTab
from .tabs.share import ShareTab, make_published
from .tabs.train import TrainTab
from .visit import BUNDLED_CORPUS
from .widgets.corpus_bar import CorpusBar
from .widgets.events import Events, changes, in_browser
from .widgets.frame import Page, output
from .widgets.picker import follow_picker, make_picker
from .widgets.project_bar import ProjectBar
from .widgets.workspace_panel import WorkspacePanel

_TABS: dict[str, tuple[str, Callable[[Page], object]]] = {
    "split": ("Split", split.SplitTab),
    "languages": ("Languages", LanguagesTab),
    "train": ("Train", TrainTab),
    "inspect": ("Inspect", InspectTab),
    "bench": ("Linguist's bench", BenchTab),
    "cards": ("Model cards", CardsTab),
    "share": ("Share", ShareTab),
}
_HEADING = (
    '<header class="tl-heading"><h1><span>token</span><span>loupe</span></h1>'
    "<p>See how tokenizers cut your language, what that costs, and train a better one.</p></header>"
)


def build_page(services: Services, kept: KeptWork | None = None) -> gr.Blocks:
    blocks = gr.Blocks(title="tokenloupe", analytics_enabled=False)
    # With it, Gradio adds a header that fetches fonts from Google. There is no public switch.
    blocks.space_id = None
    with blocks:
        page = _shared_components(services)
        with gr.Row(elem_classes="tl-top"):
            output("heading", value=_HEADING)
            copy_link = gr.Button("Copy link", size="md", elem_id="copy-link")
        notice = output("notice", "buttons.js")
        with gr.Row(elem_classes="tl-choices"):
            with gr.Column(scale=5, min_width=320):
                page.picker.render()
                unavailable = output("unavailable", "buttons.js")
                follow_picker(page)
            with gr.Column(scale=2, min_width=280):
                corpus_bar = CorpusBar(page)
        corpus_bar.add_details()
        project_bar = ProjectBar(page, kept)
        WorkspacePanel(page, corpus_bar)
        _add_tabs(page)
        project_bar.wire()
        _wire_refreshes(page)
        wire_copying(page, copy_link, notice)
        wire_arrival(page, blocks, list(_TABS), notice, unavailable)
        add_api(services)
    return blocks


def _shared_components(services: Services) -> Page:
    # Only a component that is "hidden", and not one that is invisible, tells of its changes.
    active = gr.Textbox("split", visible="hidden", elem_id="active")
    page = Page(
        services=services,
        events=Events(services, active),
        tabs=gr.Tabs(render=False),
        active=active,
        picker=make_picker(services),
        corpus=gr.Textbox(BUNDLED_CORPUS, visible="hidden", elem_id="corpus"),
        revision=gr.Textbox(visible="hidden", elem_id="revision"),
        refreshes={tab: gr.Number(0, visible="hidden", elem_id=f"refresh-{tab}") for tab in _TABS if tab != "split"},
        loads=gr.Number(0, visible="hidden"),
        url=gr.Textbox(visible=False, elem_id="url"),
        text=split.make_text(services),
        sample=gr.Textbox(visible="hidden"),
        bench_section=make_bench_section(),
        published=make_published(),
    )
    page.linked.update(tab=page.active, tokenizers=page.picker)
    page.remembered.update(corpus=page.corpus, revision=page.revision, sample=page.sample)
    return page


def _add_tabs(page: Page) -> None:
    page.tabs.render()
    with page.tabs:
        for tab_id, (title, build) in _TABS.items():
            with gr.Tab(title, id=tab_id, elem_id=f"tab-{tab_id}") as tab:
                build(page)
            in_browser([tab.select], f"() => '{tab_id}'", outputs=[page.active])


def _wire_refreshes(page: Page) -> None:
    """Refresh the open tab when a shared choice changes. The browser decides, so closed tabs send no request."""
    tabs = json.dumps(list(page.refreshes))
    marks = list(page.refreshes.values())
    mark = f"(open, ...marks) => {tabs}.map((tab, index) => tab === open ? Math.random() : marks[index])"
    in_browser(changes(page.active, page.picker, page.corpus, page.revision), mark, [page.active, *marks], marks)
