"""`/sign-in` and `/signed-in`: the two ends of a trip through Gradio's sign-in, which hand its token to a workspace.

A Space is a cross-site frame, so the trip takes a tab of its own. The frame never gets that tab's cookie, and under the
Hub's opener policy the tab has no `window.opener`. So the two meet on the server, by a ticket.
"""

import math
import os
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import gradio as gr
from pydantic import BaseModel, ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Match, Route
from starlette.types import Scope

from tokenloupe.comparing.request import CompareRequest
from tokenloupe.comparing.views import as_json
from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import MB
from tokenloupe.output.html import document, escape, finding_html, notes_html, problem_html
from tokenloupe.sharing.links import LinkState, read_link
from tokenloupe.sharing.report import compact_comparison_html, compact_splits_html
from tokenloupe.splitting.views import split_as_json
from tokenloupe.text.characters import encodable

from .examples import first_example
from .hub_accounts import HUB_ACCOUNTS, Account
from .links import LanguageSettings
from .services import Services
from .visit import Selection, Visit, compare_on_page, passing_visit
from .widgets.frame import static
from .workspace import WorkspaceItem

# MERGED The two public endpoints. Their results are the JSON of the `split` and `compare` commands.


def build(services: Services) -> None:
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
    visit = passing_visit(services)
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
    visit = passing_visit(services)
    selection = visit.select(specs)
    _require_all(selection)
    request = CompareRequest(selection.ready, bundled_corpus(), languages, reference)
    comparison = compare_on_page(visit, selection, request)
    _require_all(selection)
    return as_json(comparison)


def _require_all(selection: Selection) -> None:
    """A program must never get fewer results than it asked for without being told."""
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


# MERGED `/download/TOKEN`: something that a visitor owns, straight from their workspace.


# A visitor's file is never shown as a page of this site, nor kept by a proxy.
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_BINARY = "application/octet-stream"


def download_html(belonging: WorkspaceItem, label: str = "Download", style: str = "tl-button") -> str:
    return f'<a class="{style}" href="download/{belonging.token}" download>{escape(label)}</a>'


def download_route(services: Services) -> Route:
    def answer(request: Request) -> Response:
        belonging = services.workspaces.find_belonging(request.path_params["token"])
        if belonging is None:
            return PlainTextResponse("This file is no longer here.", 404)
        if len(belonging.files) == 1:
            path = belonging.files[0]
            return FileResponse(path, headers=_HEADERS, media_type=_BINARY, filename=path.name)
        disposition = f"attachment; filename*=utf-8''{quote(belonging.name, safe='')}.zip"
        headers = _HEADERS | {"Content-Disposition": disposition}
        return StreamingResponse(_zipped(belonging.files), headers=headers, media_type=_BINARY)

    return Route("/download/{token}", answer)


def _zipped(files: Sequence[Path]) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for path in files:
                archive.write(path, path.name)
        stream.seek(0)
        while block := stream.read(MB):
            yield block


# MERGED `/embed`: a compact view for other sites' iframes. It takes the same links as the page.


_SHOWN_CHARACTERS = 2_000
_DEFAULT_TOKENIZERS = 4
_BYTES_PER_CHARACTER = 6  # As JSON escapes one.
_BODY = (
    '<textarea aria-label="Text" rows="2" spellcheck="false" hidden></textarea>'
    '<div id="results"><p class="tl-note">Loading…</p></div>'
    '<p class="tl-note"><a id="open" target="_blank" rel="noopener">Open in tokenloupe</a></p>'
)


class _Asked(BaseModel):
    query: str
    fragment: str
    text: str | None
    """What the reader has typed, once they have."""


def embed_route(services: Services) -> Route:
    shell = document("tokenloupe", _BODY, static("embed.js"))

    async def answer(request: Request) -> Response:
        if request.method != "POST":
            return HTMLResponse(shell)
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MB + _BYTES_PER_CHARACTER * services.limits.text_characters:
                return JSONResponse({"html": problem_html("The text is over the limit."), "text": ""}, 413)
        try:
            asked = _Asked.model_validate_json(body)
        except ValidationError:
            return JSONResponse({"html": problem_html("The text could not be read."), "text": ""}, 400)
        return JSONResponse(await run_in_threadpool(_draw, passing_visit(services), asked))

    return Route("/embed", answer, methods=["GET", "POST"])


def _draw(visit: Visit, asked: _Asked) -> dict[str, str | None]:
    text = asked.text
    try:
        link = read_link(asked.query, asked.fragment) or LinkState()
        selection = visit.select(link.tokenizers or visit.services.loaded_defaults()[:_DEFAULT_TOKENIZERS])
        if link.tab == "languages":
            html = _chart_html(visit, selection, LanguageSettings.from_link(link))
        else:
            if text is None:
                text = first_example(visit.services.catalog) if link.text is None else link.text
            html = _splits_html(visit, selection, text, link.options or [])
    except TokenloupeError as error:
        return {"html": problem_html(str(error)), "text": text}
    return {"html": html + notes_html(selection.notes), "text": text}


def _chart_html(visit: Visit, selection: Selection, settings: LanguageSettings) -> str:
    comparison = compare_on_page(visit, selection, settings.request(selection.ready, bundled_corpus()))
    return compact_comparison_html(comparison, settings.shown_measure, selection.colours, view=settings.view)


def _splits_html(visit: Visit, selection: Selection, text: str, options: list[str]) -> str:
    splits = visit.split_each(selection, text, options, range(_SHOWN_CHARACTERS))
    return compact_splits_html(
        selection.ready, splits, selection.colours, shown_characters=_SHOWN_CHARACTERS, raw="raw" in options
    )


# MERGED `/sign-in` and `/signed-in`: the two ends of a trip through Gradio's sign-in, which hand its token to a
# MERGED workspace.  A Space is a cross-site frame, so the trip takes a tab of its own. The frame never gets that
# MERGED tab's cookie, and under the Hub's opener policy the tab has no `window.opener`. So the two meet on the
# MERGED server, by a ticket.


_TRIP = "tokenloupe_trip"
_PRIVATE_SPACE_PASS = "__sign"
_TRY_AGAIN = "Close this tab, and press “Sign in with Hugging Face” in tokenloupe's Share tab."


def has_sign_in() -> bool:
    """Anywhere but on a Space, Gradio would fake the sign-in with the host's own login."""
    return os.environ.get("SYSTEM") == "spaces" and bool(os.environ.get("OAUTH_CLIENT_ID"))


def sign_in_address(ticket: str, page_url: str) -> str:
    query = page_url.partition("#")[0].partition("?")[2]
    return "sign-in?" + urlencode({"ticket": ticket} | _pass_in(query))


def sign_in_routes() -> list[Route]:
    if not has_sign_in():
        return []
    return [Route("/sign-in", _leave), Route("/signed-in", _return), _IfDeclined("/login/callback", _declined)]


def _leave(request: Request) -> Response:
    trip = HUB_ACCOUNTS.start_trip(request.query_params.get("ticket", ""))
    # A link from anywhere else may hold someone else's ticket, and would give them this visitor's token.
    # The ticket is spent all the same, so that a reload fails too.
    is_from_our_page = request.headers.get("Sec-Fetch-Site") == "same-origin"
    if trip is None or not is_from_our_page:
        return _page("This sign-in link is used up, or did not come from your own page.", _TRY_AGAIN, 403)
    request.session[_TRIP] = trip
    space_pass = _pass_in(request.url.query)
    way_back = "/signed-in?" + urlencode(space_pass)
    return RedirectResponse("/login/huggingface?" + urlencode({"_target_url": way_back} | space_pass))


def _return(request: Request) -> Response:
    trip = request.session.pop(_TRIP, None)
    account = _take_account(request)
    if trip and account and HUB_ACCOUNTS.end_trip(trip, account):
        return _page(f"You are signed in as {account.name}.", "Close this tab, and publish from the one you came from.")
    return _page("This sign-in is over, or was not started from your own page.", _TRY_AGAIN, 403)


def _take_account(request: Request) -> Account | None:
    """Takes the token out of the cookie. Only this knows where Gradio keeps it, which is not public."""
    info = request.session.pop("oauth_info", None)
    if info is None:
        return None
    return Account(info["userinfo"]["preferred_username"], info["access_token"], info.get("expires_at", math.inf))


class _IfDeclined(Route):
    """Gradio answers with a server error when the visitor declines on the Hub. All else is left to its own route."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if "error" not in QueryParams(scope["query_string"]):
            return Match.NONE, {}
        return super().matches(scope)


def _declined(request: Request) -> Response:
    request.session.clear()
    return _page("The Hub did not sign you in.", _TRY_AGAIN)


def _pass_in(query: str) -> dict[str, str]:
    """A private Space answers only to an address that carries its pass."""
    value = QueryParams(query).get(_PRIVATE_SPACE_PASS)
    return {_PRIVATE_SPACE_PASS: value} if value else {}


def _page(message: str, advice: str, status: int = 200) -> Response:
    body = f'<div id="results">{finding_html(message, advice)}</div>'
    return HTMLResponse(document("tokenloupe", body), status, {"Cache-Control": "no-store"})
