"""The page: a heading, the tokenizer picker, and the tabs."""

from collections.abc import Callable

import gradio as gr

from . import cards_tab, split_tab
from .languages_tab import LanguagesTab
from .picker import fill_with_defaults, make_picker
from .services import Services
from .train_tab import TrainTab
from .widgets import Page, in_browser, output

_TABS: dict[str, tuple[str, Callable[[Page], object]]] = {
    "split": ("Split", split_tab.build),
    "languages": ("Languages", LanguagesTab),
    "train": ("Train", TrainTab),
    "cards": ("Model cards", cards_tab.build),
}
_HEADING = (
    '<header class="tl-heading"><h1><span>token</span><span>loupe</span></h1>'
    "<p>See how tokenizers cut your language, what that costs, and train a better one.</p></header>"
)


def build_page(services: Services) -> gr.Blocks:
    expiry = (60, services.limits.keep_minutes * 60)
    blocks = gr.Blocks(title="tokenloupe", analytics_enabled=False, delete_cache=expiry)
    with blocks:
        active = gr.Textbox("split", visible="hidden")
        page = Page(
            services,
            blocks,
            gr.Tabs(render=False),
            make_picker(services),
            active,
            split_tab.make_text(services),
        )
        output("heading", value=_HEADING)
        page.picker.render()
        fill_with_defaults(page)
        page.tabs.render()
        with page.tabs:
            for id_, (title, build) in _TABS.items():
                with gr.Tab(title, id=id_) as tab:
                    build(page)
                in_browser(tab.select, f"() => '{id_}'", outputs=[active])
    return blocks
