"""What the server offers beside the page.

- The API's `split` and `compare` give the JSON of the commands of those names.
- `/upload` takes a visitor's files, as `uploads.py` describes.
- `/download/TOKEN` gives an item straight from its visitor's workspace. A paper's files are small, and are stored
  nowhere, so they travel in the answer to their button.
- `/embed` is a compact view for other sites' iframes. It takes the same links as the page.
"""

import io
import zipfile
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gradio as gr
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tokenloupe.comparing.comparison import CompareRequest
from tokenloupe.comparing.views import as_json, comparison_blocks
from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import MB, check_count, check_size
from tokenloupe.output.html import document, escape, notes_html, problem_html, to_html
from tokenloupe.output.paper import Paper, paper_zip
from tokenloupe.sharing.links import LinkState, read_link
from tokenloupe.sharing.report import compact_splits_html
from tokenloupe.splitting.views import split_as_json
from tokenloupe.text.characters import encodable

from .counting import compare_on_page
from .examples import first_example
from .services import Services
from .static import scripts
from .visit import Selection, Visit, keyless_visit
from .workspace import WorkspaceItem

FOR_A_PAPER = "Download for a paper"

# A visitor's file is never shown as a page of this site, nor kept by a proxy.
_DOWNLOAD_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_BINARY = "application/octet-stream"

_MOST_FILES = 5_000
_MOST_ANNOUNCEMENT_BYTES = 2 * MB

_EMBED_CHARACTERS = 2_000
_EMBED_TOKENIZERS = 4
_BYTES_PER_CHARACTER = 6  # JSON may write a character as \uXXXX.
_EMBED_BODY = (
    '<textarea aria-label="Text" rows="2" spellcheck="false" hidden></textarea>'
    '<div id="results"><p class="tl-note">Loading…</p></div>'
    '<p class="tl-note"><a id="open" target="_blank" rel="noopener">Open in tokenloupe</a></p>'
)


def add_api(services: Services) -> None:
    """Add the two endpoints to the page that is being built. Their docstrings are shown in Gradio's API page."""

    def split(
        text: str, tokenizers: list[str], bos_eos: bool = False, specials_as_text: bool = False
    ) -> dict[str, Any]:
        """Cut a text with each tokenizer, named by catalog name or Hub id."""
        with _errors_for_a_program():
            return _split(services, text, tokenizers, bool(bos_eos), bool(specials_as_text))

    def compare(
        tokenizers: list[str], languages: list[str] | None = None, reference: str | None = None
    ) -> dict[str, Any]:
        """Measure each tokenizer on languages of the bundled text, named by code or name."""
        with _errors_for_a_program():
            return _compare(services, tokenizers, languages, reference)

    gr.api(split, api_name="split", concurrency_limit=8)  # type: ignore[attr-defined]
    gr.api(compare, api_name="compare", concurrency_limit=2)  # type: ignore[attr-defined]


@validate_call(config={"arbitrary_types_allowed": True})
def _split(services: Services, text: str, specs: list[str], bos_eos: bool, specials_as_text: bool) -> dict[str, Any]:
    visit = keyless_visit(services)
    selection = visit.select(specs)
    _require_all(selection)
    switches = {"bos_eos": bos_eos, "specials_as_text": specials_as_text}
    options = [name for name, is_on in switches.items() if is_on]
    splits = visit.split_each(selection, encodable(text), options, range(len(text)))
    _require_all(selection)
    return {"results": list(map(split_as_json, splits.values()))}


@validate_call(config={"arbitrary_types_allowed": True})
def _compare(
    services: Services, specs: list[str], languages: list[str] | None, reference: str | None
) -> dict[str, Any]:
    visit = keyless_visit(services)
    selection = visit.select(specs)
    _require_all(selection)
    request = CompareRequest(selection.ready, bundled_corpus(), languages, reference)
    comparison = compare_on_page(visit, selection, request)
    _require_all(selection)
    return as_json(comparison)


def _require_all(selection: Selection) -> None:
    """Fail if any tokenizer did. A program must never get fewer results than it asked for without being told."""
    if selection.notes:
        raise selection.nothing_ready()


@contextmanager
def _errors_for_a_program() -> Iterator[None]:
    try:
        yield
    except TokenloupeError as error:
        raise gr.Error(str(error), print_exception=False) from None
    except ValidationError:
        raise gr.Error("An argument has the wrong type.", print_exception=False) from None


class _Announcement(BaseModel):
    key: str = Field(max_length=100, repr=False)
    files: list[tuple[str, NonNegativeInt]]
    """Each one's name and size."""
    is_project: bool = False


def upload_routes(services: Services) -> list[Route]:
    """Each answers with JSON, which has a `problem` if the upload is refused."""

    def expect(body: bytes) -> list[str]:
        asked = _Announcement.model_validate_json(body)
        check_count("The upload", len(asked.files), _MOST_FILES, "files")
        check_size("The upload", sum(size for _, size in asked.files), services.limits.upload_mb)
        return services.workspaces.open(asked.key).expect(asked.files, is_project=asked.is_project)

    async def announce(request: Request) -> Response:
        try:
            body = await _body_within(request, _MOST_ANNOUNCEMENT_BYTES)
            return JSONResponse({"paths": await run_in_threadpool(expect, body or b"")})
        except TokenloupeError as error:
            return JSONResponse({"problem": str(error)}, 413)
        except (ValidationError, ClientDisconnect):
            return JSONResponse({"problem": "The list of files could not be read."}, 400)

    async def receive(request: Request) -> Response:
        id_ = request.query_params.get("path", "")
        workspace = services.workspaces.find_uploader(id_) or services.workspaces.keyless()
        try:
            with workspace.uploads.receiving(id_) as write:
                async for chunk in request.stream():
                    await run_in_threadpool(write, chunk)
        except (TokenloupeError, ClientDisconnect):
            return JSONResponse({"problem": "The upload broke off. Try again."}, 400)
        except OSError as error:
            return JSONResponse({"problem": f"The server could not store it: {error.strerror}."}, 507)
        return JSONResponse({})

    return [Route("/upload", announce, methods=["POST"]), Route("/upload", receive, methods=["PUT"])]


class WithoutGradioFiles:
    """Refuses the requests that Gradio would write to disk, where no visitor's limit could count them."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            has_files = "multipart/" in Headers(scope=scope).get("content-type", "").lower()
            if has_files or scope["path"].endswith("/gradio_api/deep_link"):
                app = PlainTextResponse("Files are taken only through the page's own buttons.", 403)
        await app(scope, receive, send)


async def _body_within(request: Request, most_bytes: int) -> bytes | None:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            return None
    return body


def download_html(item: WorkspaceItem, label: str = "Download", style: str = "tl-button") -> str:
    return f'<a class="{style}" href="download/{item.token}" download>{escape(label)}</a>'


def paper_parcel(visit: Visit, paper: Paper) -> dict[str, str]:
    """What `hand_over` has the browser save. A worker draws the figure, since that takes a second or more."""
    archive = visit.in_worker("counting", partial(paper_zip, paper), "Drawing the figure")
    return {"name": "tokenloupe-paper.zip", "base64": b64encode(archive).decode()}


def download_route(services: Services) -> Route:
    def answer(request: Request) -> Response:
        item = services.workspaces.find_item(request.path_params["token"])
        if item is None:
            return PlainTextResponse("This file is no longer here.", 404)
        if len(item.files) == 1:
            path = item.files[0]
            return FileResponse(path, headers=_DOWNLOAD_HEADERS, media_type=_BINARY, filename=path.name)
        disposition = f"attachment; filename*=utf-8''{quote(item.name, safe='')}.zip"
        headers = _DOWNLOAD_HEADERS | {"Content-Disposition": disposition}
        return StreamingResponse(_zipped(item.files), headers=headers, media_type=_BINARY)

    return Route("/download/{token}", answer)


class _Outbox(io.RawIOBase):
    """Holds what is written until it is collected. It cannot seek, so a zip is written to it from start to end."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def collect(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def _zipped(files: Sequence[Path]) -> Iterator[bytes]:
    """The zip is made as it is sent, so any number of downloads take no room on the disk."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for path in files:
            entry = zipfile.ZipInfo.from_file(path, path.name, strict_timestamps=False)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with path.open("rb") as source, archive.open(entry, "w") as packed:
                while block := source.read(MB):
                    packed.write(block)
                    yield outbox.collect()
    yield outbox.collect()


class _EmbedRequest(BaseModel):
    query: str
    fragment: str
    text: str | None
    """What the reader has typed, once they have."""


def embed_route(services: Services) -> Route:
    shell = document("tokenloupe", _EMBED_BODY, scripts("embed.js"))

    async def answer(request: Request) -> Response:
        if request.method != "POST":
            return HTMLResponse(shell)
        try:
            body = await _body_within(request, MB + _BYTES_PER_CHARACTER * services.limits.text_characters)
            if body is None:
                return JSONResponse({"html": problem_html("The text is over the limit."), "text": ""}, 413)
            asked = _EmbedRequest.model_validate_json(body)
        except (ValidationError, ClientDisconnect):
            return JSONResponse({"html": problem_html("The text could not be read."), "text": ""}, 400)
        return JSONResponse(await run_in_threadpool(_draw_embed, keyless_visit(services), asked))

    return Route("/embed", answer, methods=["GET", "POST"])


def _draw_embed(visit: Visit, asked: _EmbedRequest) -> dict[str, str | None]:
    text = asked.text
    try:
        link = read_link(asked.query, asked.fragment) or LinkState()
        selection = visit.select(link.tokenizers or visit.services.loaded_defaults()[:_EMBED_TOKENIZERS])
        if link.tab == "languages":
            html = _chart_html(visit, selection, link)
        else:
            if text is None:
                text = first_example(visit.services.catalog) if link.text is None else link.text
            html = _splits_html(visit, selection, text, link.options or [])
    except TokenloupeError as error:
        return {"html": problem_html(str(error)), "text": text}
    return {"html": html + notes_html(selection.notes), "text": text}


def _chart_html(visit: Visit, selection: Selection, settings: LinkState) -> str:
    comparison = compare_on_page(visit, selection, settings.request(selection.ready, bundled_corpus()))
    return to_html(*comparison_blocks(comparison, settings.shown_measure, selection.colours, view=settings.view))


def _splits_html(visit: Visit, selection: Selection, text: str, options: list[str]) -> str:
    splits = visit.split_each(selection, text, options, range(_EMBED_CHARACTERS))
    return compact_splits_html(
        selection.ready, splits, selection.colours, shown_characters=_EMBED_CHARACTERS, raw="raw" in options
    )
