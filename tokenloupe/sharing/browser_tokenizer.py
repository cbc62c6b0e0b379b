"""Tokenizers that run in the reader's browser, and the page with no server in which they cut what is typed.

`pack` runs a tokenizer, and `live_page` only writes down what was packed. In `static/`, tokenizer.js encodes,
cutting.js makes segments of that in a worker, and live.js runs the page.
"""

import base64
import gzip
import io
import json
import re
import struct
import zipfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

from ..errors import TokenloupeError
from ..output.charts import COLOURS
from ..output.html import document, escape, script
from ..splitting.segments import Split, split_window
from ..splitting.views import LEGEND, LOSES_TEXT, MEANINGS, NOT_NFC, glossary_html, splits_html
from ..tokenizer.handle import Tokenizer
from . import links

STATIC = Path(__file__).parent / "static"
MOST_CHARACTERS = 200_000
"""What the text box takes."""
_PAGE_CHARACTERS = 1_000
_WORKER_SCRIPTS = ("unicode.js", "tokenizer.js", "cutting.js")
_PROBES = (
    "The keeper's 17 SHIPS didn't sail;  they'LL wait, 2024 times!\n\n\tx = y[0]  ",
    " iẓri bu'uuraaleen İstanbul IŞIK ΟΔΟΣ чай Straße Vie\u0323\u0302t caf\u00e9",
    "بيت ٣٤ שָׁלוֹם क्षि किताब தண்ணீர் น้ำแข็ง བོད་སྐད་ ሰላም፡ለዓለም 雨傘、한글 ｶﾞ",
    "ﬁ ½ ª\u0301 a\x04b\x85c\xa0d\u200be\ufeff\r\n👩🏽‍🔬 🫖 ▁ <s> <|endoftext|> [CLS]",
)
_PROBED_TOKENS = 60
_FLOAT32_SPARE_BITS = 29  # A double has this many bits of mantissa that a float lacks.
_ZIP_HEADER = struct.Struct("<26xHH")  # It ends with the lengths of the member's name and of its extra field.


@dataclass(frozen=True)
class Packed:
    """A tokenizer as a page carries it."""

    tokenizer: Tokenizer
    source: Mapping[str, str]
    """A `Source` of cutting.js. Its values are in base64."""
    first_cut: Split | None
    """The page's text as the library cuts it, which shows at once. None if the tokenizer fails on that text."""

    @property
    def can_be_saved(self) -> bool:
        return "zip" in self.source


def pack(tokenizer: Tokenizer, text: str, options: Collection[str] = (), archive: bytes | None = None) -> Packed:
    """`text` and `options` are the page's. `archive` is a zip of the tokenizer, which the reader can then save.

    Where the archive holds this very tokenizer, the vocabulary is not stored again.
    """
    definition = json.loads(tokenizer.read().json)
    member = _place_in_zip(definition, archive) if archive else None
    contents: dict[str, Any] = {"member": member} if member else _compact(definition)
    contents["probes"] = probes(tokenizer)
    source = {"packed": _compressed(json.dumps(contents, ensure_ascii=False, separators=(",", ":")))}
    if archive:
        source["zip"] = base64.b64encode(archive).decode()

    first_cut = None
    with suppress(TokenloupeError):  # The browser then fails on this text too, and says so.
        shown = range(_PAGE_CHARACTERS)
        first_cut = split_window(tokenizer, _in_box(text), shown, "bos_eos" in options, "specials_as_text" in options)
    return Packed(tokenizer, source, first_cut)


def live_page(
    title: str,
    packed: Sequence[Packed],
    text: str,
    *,
    colours: Mapping[str, str] | None = None,
    options: Collection[str] = (),
    before: str = "",
    after: str = "",
    last_script: str = "",
) -> str:
    """A whole document, with the HTML `before` and `after` its Split. `last_script` can use `window.tokenloupe`.

    `colours` are by tokenizer name. `options` are any of `bos_eos`, `specials_as_text` and `raw`.
    """
    names = [each.tokenizer.name for each in packed]
    if len(set(names)) < len(names):
        raise ValueError("The tokenizers of a live page need distinct names.")
    colours = colours or dict(zip(names, cycle(COLOURS)))
    cuts = [(each.tokenizer, colours[each.tokenizer.name], each.first_cut) for each in packed if each.first_cut]
    # A parser drops the line break after <textarea>, which would otherwise be the text's own.
    split = (
        '<div class="tl-live"><label>Type or paste a text. It stays on this device.'
        f'<textarea class="tl-live-text" rows="3" spellcheck="false">\n{escape(_in_box(text))}</textarea></label>'
        '<noscript><p class="tl-note">Open this page in a browser with JavaScript to cut a text of your own.</p>'
        '</noscript><div class="tl-pager tl-live-pager" style="display:none"><button type="button" value="-1">Earlier'
        '</button><span></span><button type="button" value="1">Later</button></div>'
        f"{splits_html(cuts, raw='raw' in options, buttons=False)}{glossary_html()}"
        '<p class="tl-pager tl-live-actions"><button type="button" class="tl-live-copy">Copy a link to this text'
        '</button></p><div class="tl-live-link" role="status"></div>'
        '<p class="tl-pager"><button type="button" class="tl-live-choose">Choose a text file</button>'
        "or drop one on this page, to see what it costs with each tokenizer."
        '<input class="tl-live-chooser" type="file" hidden></p><div class="tl-live-counts"></div>'
        f'<script class="tl-live-data" type="application/json">{_settings(packed, colours, options)}</script></div>'
    )
    scripts = script("segments.js") + (STATIC / "live.js").read_text(encoding="utf-8") + last_script
    page = document(title, f'<div id="results">{before}{split}{after}</div>', scripts)

    # The vocabularies come last, the smallest first, so that on a slow line all else works before they are there.
    by_size = sorted(enumerate(packed), key=lambda item: sum(map(len, item[1].source.values())))
    arrivals = [f"<script>tokenloupe.arrive({index},{json.dumps(each.source)})</script>" for index, each in by_size]
    start, end_of_body, end = page.rpartition("</body>")
    return "".join([start, *arrivals, end_of_body, end])


def _in_box(text: str) -> str:
    """`text` as the box will hold it."""
    return re.sub("\r\n?", "\n", text[:MOST_CHARACTERS]).replace("\0", "\ufffd")


def _settings(packed: Sequence[Packed], colours: Mapping[str, str], options: Collection[str]) -> str:
    """The `Settings` of live.js, as JSON that cannot end its element."""
    descriptions = [
        {
            "name": each.tokenizer.name,
            "label": each.tokenizer.label,
            "note": each.tokenizer.origin.note,
            "colour": colours[each.tokenizer.name],
            "canBeSaved": each.can_be_saved,
        }
        for each in packed
    ]
    settings = {
        "code": _compressed(worker_code() + "serve();"),
        "options": list(options),
        "colours": COLOURS,
        "tokenizers": descriptions,
        "limits": {"page": _PAGE_CHARACTERS, "text": MOST_CHARACTERS, "link": links.MOST_CHARACTERS},
        "wording": {"legend": LEGEND, "meanings": MEANINGS, "losesText": LOSES_TEXT, "notNfc": NOT_NFC},
    }
    return json.dumps(settings).replace("<", "\\u003c")


def worker_code() -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in _WORKER_SCRIPTS)


def _compressed(text: str) -> str:
    # Level 9 takes several times as long on a large vocabulary, and saves little.
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def probes(tokenizer: Tokenizer) -> list[tuple[str, list[int]]]:
    """Texts with their ids. One is made from all over the vocabulary, so that it has the tokenizer's own letters."""
    size = tokenizer.vocab_size
    words = []
    for id_ in range(size - 1, -1, -(size // _PROBED_TOKENS + 1)):
        with suppress(TokenloupeError):  # Ids may have gaps.
            words.append(tokenizer.decode([id_]))
    found = []
    for text in (*_PROBES, " ".join(words)):
        with suppress(TokenloupeError):  # One with no unknown token may fail on foreign letters.
            found.append((text, tokenizer.encode(text)))
    return found


def _place_in_zip(definition: Mapping[str, Any], archive: bytes) -> tuple[int, int] | None:
    """Where the deflated bytes of tokenizer.json start and end, if it is there and equals `definition`."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        if "tokenizer.json" not in opened.namelist():
            return None
        member = opened.getinfo("tokenizer.json")
        if member.compress_type != zipfile.ZIP_DEFLATED or json.loads(opened.read(member)) != definition:
            return None
    start = member.header_offset + _ZIP_HEADER.size + sum(_ZIP_HEADER.unpack_from(archive, member.header_offset))
    return start, start + member.compress_size


def _compact(definition: dict[str, Any]) -> dict[str, Any]:
    """The same tokenizer in a form that compresses well. A vocabulary or merges of an unusual shape stay as they are.

    Tokens are listed by id. A merge is the step from the last merge's id to its own, and where its token is cut in
    two: with `Ġt` at 256 and `Ġa` at 257, the second merge, `Ġ a`, has step 1 and cut 1.
    """
    model = dict(definition["model"])
    compact: dict[str, Any] = {"definition": definition | {"model": model}}
    vocabulary = model["vocab"]
    if isinstance(vocabulary, list):
        del model["vocab"]
        return compact | {"tokens": [token for token, _ in vocabulary], "scores": _compact_scores(vocabulary)}
    if sorted(vocabulary.values()) != list(range(len(vocabulary))):
        return compact
    compact["tokens"] = sorted(model.pop("vocab"), key=vocabulary.get)

    pairs = [merge.split(" ") if isinstance(merge, str) else merge for merge in model.get("merges", ())]
    if pairs and all("".join(pair) in vocabulary for pair in pairs):
        del model["merges"]
        compact["merges"] = {
            "steps": _steps([vocabulary["".join(pair)] for pair in pairs]),
            "cuts": [len(left.encode("utf-16-le")) // 2 for left, _ in pairs],
        }
    return compact


def _compact_scores(vocabulary: Sequence[tuple[str, float]]) -> dict[str, list[int]]:
    """Each score's bits, exactly. Most scores were once floats and are in order, so both lists hold small numbers."""
    count = len(vocabulary)
    bits = struct.unpack(f"{count}q", struct.pack(f"{count}d", *(score for _, score in vocabulary)))
    half = 1 << (_FLOAT32_SPARE_BITS - 1)
    highs = [(each + half) >> _FLOAT32_SPARE_BITS for each in bits]
    rests = [each - (high << _FLOAT32_SPARE_BITS) for each, high in zip(bits, highs, strict=True)]
    return {"steps": _steps(highs), "rests": rests}


def _steps(numbers: Sequence[int]) -> list[int]:
    return [after - before for before, after in pairwise([0, *numbers])]
