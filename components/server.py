"""The web server: it starts the shared services, builds the page, and serves both until it is told to stop."""

import gc
import json
import os
import shutil
import signal
import sys
from importlib import import_module
from pathlib import Path

import gradio as gr
from huggingface_hub.utils import disable_progress_bars
from starlette.middleware import Middleware

from tokenloupe.errors import OptionError
from tokenloupe.output.html import stylesheet

from .kept_work import KeptWork, is_loopback
from .page import build_page
from .projects import open_project
from .routes import WithoutGradioFiles, download_route, embed_route, upload_routes
from .services import Services
from .sign_in import sign_in_routes
from .static import scripts, styles
from .visit import Visit
from .widgets.project_bar import welcome_route

_SCRIPTS = ("event_stream.js", "page.js", "memory.js", "results.js")
# Gradio keeps a copy of the whole layout for each session, by default for the last 10,000.
_SESSIONS = 200
_QUEUED_ON_ZERO_GPU = 1_000


def serve(host: str | None = None, port: int | None = None, project: Path | None = None, shared: bool = True) -> None:
    """Serve the page. It listens on loopback unless `host` or GRADIO_SERVER_NAME (set by a Space) says otherwise.

    Unless it is `shared`, or is set up for others to reach, it keeps its user's work across restarts.
    """
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    disable_progress_bars()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that visitors' files are removed on the way out.
    services = Services()
    services.folder.keep_gradio_off_the_disk()
    kept = None if shared or _serves_others(host) else KeptWork(services)
    try:
        services.start()
        if project:
            project = _start_with(project, services, kept)
        page = build_page(services, kept)
        welcomes = f"window.tokenloupeWelcomes = {json.dumps(bool(kept or project))};"
        routes = [embed_route(services), download_route(services), welcome_route(services, kept, project)]
        if os.environ.get("SPACES_ZERO_GPU") == "true":
            _fit_zero_gpu(page)
        gc.freeze()  # Otherwise each collection walks all of Gradio, which a typist feels.
        gc.enable()
        services.launching.set()
        page.launch(
            server_name=host,
            server_port=port,
            share=False,
            ssr_mode=False,
            run_history=False,
            enable_monitoring=False,
            footer_links=["api"],
            max_threads=100,
            state_session_capacity=_SESSIONS,
            theme=_theme(),
            # Gradio's own `css` option breaks selectors that hold a comma.
            head=f"<style>{stylesheet()}{styles()}</style><script>{welcomes}{scripts(*_SCRIPTS)}</script>",
            app_kwargs={
                "routes": [*routes, *upload_routes(services), *sign_in_routes()],
                "middleware": [Middleware(WithoutGradioFiles)],
            },
        )
    except OSError as error:
        cause = str(error).split(". ")[0]
        raise OptionError(f"The page cannot start: {cause}.") from None
    finally:
        if kept:
            kept.close()
        services.close()


def _serves_others(host: str | None) -> bool:
    address = host or os.environ.get("GRADIO_SERVER_NAME") or "localhost"
    return not is_loopback(address) or any(os.environ.get(name) for name in ("SPACE_ID", "GRADIO_ROOT_PATH"))


def _start_with(project: Path, services: Services, kept: KeptWork | None) -> Path:
    """Open it now, so that a faulty one stops the start. Gives a copy, which later changes to the file do not reach."""
    if not project.is_file():
        raise OptionError(f"There is no project file {project}.")
    if kept:
        if kept.start_with(project):
            print(
                f"Going on with {project.name} as you left it here. Open project gives it as it was saved.", flush=True
            )
        return project
    trial = services.workspaces.new()
    open_project(Visit(services, trial), project, trial, is_upload=False)
    trial.close()
    print(f"This page is shared, so every visitor gets a copy of {project.name}.", flush=True)
    return Path(shutil.copy(project, services.folder.path / "start.tokenloupe"))


def _fit_zero_gpu(page: gr.Blocks) -> None:
    """ZeroGPU stops an app that declares no GPU function. This one is never called, so it uses nobody's quota."""
    import_module("spaces").GPU(lambda: None)  # The Space's builder installs that package.
    # There, Gradio's default is to refuse an event while one other is waiting.
    page.queue(max_size=_QUEUED_ON_ZERO_GPU)


def _theme() -> gr.themes.Base:
    # System fonts only: a web font is a third-party request, and covers few scripts.
    theme = gr.themes.Base(
        primary_hue="teal",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    return theme.set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_hover_dark="*primary_800",
        color_accent="*primary_700",
        link_text_color="*primary_700",
        link_text_color_dark="*primary_300",
        body_text_color_subdued="*neutral_600",
        body_text_color_subdued_dark="*neutral_300",
        block_title_text_color="*neutral_700",
        block_label_text_color="*neutral_700",
        input_border_width="1px",
        checkbox_border_color="*neutral_500",
        checkbox_border_color_dark="*neutral_400",
        checkbox_border_width="1px",
    )
