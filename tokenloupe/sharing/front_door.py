"""The front door: the catalog as a static Space, with a live Split and figures that are computed when it is built.

The reader's browser fetches each tokenizer from the Hub, at the commit that was measured. `static/front_door.js` runs
the page.
"""

import hashlib
import json
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..comparing.charts import loss_notes, ranking
from ..comparing.compare import compare
from ..comparing.comparison import Comparison
from ..comparing.counting import EVERY_LANGUAGE
from ..comparing.findings import language_finding
from ..comparing.measures import PREMIUM
from ..comparing.views import comparison_blocks
from ..corpora.corpus import bundled_corpus
from ..errors import HubError, TokenloupeError
from ..hub.address import endpoint
from ..hub.repository import Access
from ..limits import MB, Limits
from ..output.blocks import Finding, Heading, Note
from ..output.charts import COLOURS
from ..output.html import escape, to_html
from ..tokenizer.catalog import Entry
from ..tokenizer.handle import Tokenizer, opened
from ..tokenizer.loading import from_entry
from .browser_tokenizer import STATIC, live_page, pack, probes
from .report import sample_text
from .static_space import space_files

_DESCRIPTION = "See how tokenizers cut your language, and what that costs"
_FIRST_LANGUAGE = "kab_Latn"
_FIRST_DOWNLOAD_BYTES = 6 * MB  # The tokenizers that a reader gets unasked, perhaps on a phone.
_PICKER = (
    '<div class="tl-door-picker"><p class="tl-pager" id="chosen"></p><form id="adding">'
    '<select id="catalog" aria-label="Add a tokenizer of the catalog"></select>'
    '<input id="hub-id" aria-label="A Hub id" placeholder="or any Hub id: owner/name" autocapitalize="off" '
    'autocomplete="off" spellcheck="false"><button>Add</button></form><div id="picker-status"></div></div>'
)
_NEEDS_THE_APP = (
    "This page runs in your browser, and fetches tokenizers from the Hub. The full app also trains, extends and prunes "
    "tokenizers, measures your own corpus, scores morphemes, inspects a vocabulary, and opens tokenizers that are "
    "private or have no tokenizer.json."
)


def front_door_files(
    entries: Iterable[Entry], report: Callable[[str], None], app: str | None = None
) -> dict[str, bytes]:
    """The Space's files by name. `report` is told what is left out. `app` is the address of a full tokenloupe."""
    entries = [entry for entry in entries if not entry.file]  # A host's own file is not ours to publish.
    # The reader has no login, so only what opens without one is offered.
    with tempfile.TemporaryDirectory() as cache:
        tokenizers, left_out = _load(entries, Access(Path(cache)), report)
        report(f"Measuring {len(tokenizers)} tokenizers on every language of the bundled text.")
        comparison = compare(tokenizers, languages=[EVERY_LANGUAGE])
        sources = {tokenizer.name: _source(tokenizer) for tokenizer in tokenizers}

    by_name = {entry.name: entry for entry in entries}
    first = _first_shown({name: size for name, (_, size) in sources.items() if by_name[name].default})
    colours = dict(zip(dict.fromkeys([*first, *sources]), cycle(COLOURS)))
    files = _language_files(comparison, colours)
    offers = []
    for tokenizer in tokenizers:
        source, size = sources[tokenizer.name]
        files[f"tokenizers/{tokenizer.name}.json"] = _json(source)
        offers.append(_offer(tokenizer, by_name[tokenizer.name], size, colours[tokenizer.name]))

    limits = {"mostTokenizers": Limits().tokenizers, "mostMb": Limits().tokenizer_mb}
    settings = {"hub": endpoint(), "catalog": offers, "first": first, **limits}
    page = _page(settings, comparison, left_out, app)
    models = dict.fromkeys(each.origin.place.partition(":")[0] for each in tokenizers if each.origin.url)
    return files | space_files("tokenloupe", _DESCRIPTION, page, models)


def _load(entries: Sequence[Entry], access: Access, report: Callable[[str], None]) -> tuple[list[Tokenizer], list[str]]:
    """Those that open, and the labels of the rest."""
    tokenizers = []
    left_out = []
    for entry in entries:
        try:
            tokenizers.append(opened(from_entry(entry, access)))
        except TokenloupeError as error:
            left_out.append(entry.label)
            report(f"{entry.label} is left out. {error}")
    if not any(tokenizer.origin.url for tokenizer in tokenizers):
        raise HubError("No tokenizer of the catalog could be fetched from the Hub, so nothing was sent.")
    return tokenizers, left_out


def _source(tokenizer: Tokenizer) -> tuple[dict[str, Any], int]:
    """How the browser gets it, and the bytes that takes. One that we had to convert is kept in the Space itself."""
    origin = tokenizer.origin
    definition = tokenizer.read().json.encode()
    if origin.url and hashlib.sha256(definition).hexdigest() == tokenizer.fingerprint:
        repo, _, name = origin.place.partition(":")
        address = f"{endpoint()}/{repo}/resolve/{origin.revision}/{quote(name)}"
        return {"address": address, "probes": probes(tokenizer)}, len(definition)
    source = dict(pack(tokenizer, "").source)
    return source, len(_json(source))


def _first_shown(sizes: Mapping[str, int]) -> list[str]:
    names = []
    room = _FIRST_DOWNLOAD_BYTES
    for name, size in sizes.items():
        if size <= room:
            names.append(name)
            room -= size
    return names


def _offer(tokenizer: Tokenizer, entry: Entry, size: int, colour: str) -> dict[str, Any]:
    return {
        "name": entry.name,
        "label": entry.label,
        "colour": colour,
        "aliases": entry.aliases,
        "note": tokenizer.origin.note,
        "size": f"{max(size / MB, 0.1):.1f} MB",
    }


def _language_files(comparison: Comparison, colours: Mapping[str, str]) -> dict[str, bytes]:
    """A file for each language, so that a reader fetches only their own; and the table of them all."""
    table = to_html(*comparison_blocks(comparison, PREMIUM, colours, view="heat", linked=True))
    files = {"languages/all.json": _json({"html": table})}
    for language in comparison.languages:
        code = language.code
        own_rows = replace(comparison, rows=tuple(comparison.of_language(code)))
        html = to_html(
            Finding(language_finding(comparison, code)),
            ranking(own_rows, code, colours),
            *map(Note, loss_notes(own_rows, PREMIUM)),
        )
        files[f"languages/{code}.json"] = _json({"html": html, "text": sample_text(bundled_corpus(), code)})
    return files


def _page(settings: Mapping[str, Any], comparison: Comparison, left_out: Sequence[str], app: str | None) -> str:
    heading = (
        f"<style>:root:root {{{(STATIC / 'front_door.css').read_text(encoding='utf-8')}}}</style>"
        '<header class="tl-heading"><h1><span>token</span><span>loupe</span></h1>'
        f'<p>{_DESCRIPTION}.</p><a href="#languages" id="to-languages">Languages</a></header>'
    )
    options = "".join(
        f'<option value="{escape(code)}"{" selected" * (code == _FIRST_LANGUAGE)}>{escape(name)}</option>'
        for code, name in sorted(comparison.language_names().items(), key=lambda item: item[1].casefold())
    )
    notes = ["Measured when this page was built. Brackets hold 95% intervals.", *bundled_corpus().notes]
    if left_out:
        notes.append(f"These could not be fetched then, and are left out: {', '.join(left_out)}.")
    languages = (
        f'<section id="languages">{to_html(Heading("Languages"))}<p class="tl-door-language">'
        f'<select id="language" aria-label="Your language">{options}</select>'
        '<button type="button" id="cut-language">Cut a line of it</button></p><div id="ranking"></div>'
        f"{to_html(*map(Note, notes))}"
        '<details id="every-language"><summary>Every language, as a table</summary><div></div></details></section>'
    )
    way_there = "<p>To run it, install tokenloupe and type <code>tokenloupe serve</code>.</p>"
    if app:
        way_there = f'<p><a href="{escape(app)}" target="_blank" rel="noopener">Open the full app</a></p>'
    rest = f"{to_html(Heading('What needs the full app'))}<p>{_NEEDS_THE_APP}</p>{way_there}"
    data = json.dumps(settings).replace("<", "\\u003c")
    return live_page(
        "tokenloupe",
        [],
        unicodedata.normalize("NFC", sample_text(bundled_corpus(), _FIRST_LANGUAGE)),
        before=heading + _PICKER,
        after=f'{languages}{rest}<script id="front-door" type="application/json">{data}</script>',
        last_script=(STATIC / "front_door.js").read_text(encoding="utf-8"),
    )


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
