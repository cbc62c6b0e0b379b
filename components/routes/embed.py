"""`/embed`: a compact view for other sites' iframes. It takes the same links as the page."""

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tokenloupe.corpora.udhr import bundled_corpus
from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import MB
from tokenloupe.output.document import document
from tokenloupe.output.markup import notes_html, problem_html
from tokenloupe.sharing.compact_views import compact_comparison_html, compact_splits_html
from tokenloupe.sharing.links import LinkState, read_link

from ..backend.services import Services
from ..examples import first_example
from ..language_settings import LanguageSettings
from ..visitor.page_counting import compare_on_page
from ..visitor.selection import Selection
from ..visitor.visit import Visit, passing_visit
from ..widgets.areas import static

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
