"""Share links. All state is in the fragment: `#v1.` and then JSON, deflated and in URL-safe base64.

This is a stored format. Keys may be added, but every key here must keep its meaning.
"""

import base64
import json
import re
import zlib
from urllib.parse import parse_qs, unquote

from pydantic import BaseModel, ConfigDict, ValidationError

from ..comparing.comparison import DEFAULT_CONTEXT, CompareRequest
from ..comparing.counting import EVERY_LANGUAGE
from ..comparing.measures import MEASURES, Measure
from ..corpora.corpus import Corpus
from ..errors import LinkError
from ..text.characters import encodable
from ..tokenizer.handle import Tokenizer

MOST_CHARACTERS = 32_000
DEFAULT_MEASURE = "chars_per_token"
LANGUAGE_KEYS = ("view", "measure", "languages", "everything", "mine", "mapped", "reference", "baseline", "context")
"""The keys that the Languages tab sets."""

_MEASURE_OF_VIEW = {"map": "premium", "best": DEFAULT_MEASURE}
_MOST_UNPACKED_BYTES = 2_000_000
_ROOM_FOR_OTHER_PARAMETERS = 1_000
_LIST_KEYS = ("tokenizers", "languages", "options")
_KEYS_THAT_OPEN_LANGUAGES = {"languages", "measure", "view"}
_FRAGMENT = re.compile(r"#?v(?P<version>\d+)\.(?P<packed>.*)")


class LinkState(BaseModel):
    """The page's settings, by the keys that a link stores. The tabs, reports, card kits and embeds all read these.

    None leaves the page's default in place. A key from a later release is passed over.
    """

    model_config = ConfigDict(extra="ignore", frozen=True)

    tab: str | None = None
    tokenizers: list[str] | None = None
    text: str | None = None
    options: list[str] | None = None
    view: str | None = None
    measure: str | None = None
    languages: list[str] | None = None
    everything: bool | None = None
    mine: str | None = None
    mapped: str | None = None
    reference: str | None = None
    baseline: str | None = None
    context: int | None = None
    card: str | None = None
    inspected: str | None = None
    inspect_section: str | None = None
    word: str | None = None
    query: str | None = None
    other: str | None = None
    ids: str | None = None
    conversation: str | None = None
    bench_section: str | None = None
    bench_language: str | None = None
    gold: str | None = None
    hyphen: bool | None = None
    letters: str | None = None
    words_first: str | None = None
    words_second: str | None = None

    @property
    def shown_measure(self) -> Measure:
        """The measure that the Languages tab draws. The map and the ranking each have a fixed one."""
        key = _MEASURE_OF_VIEW.get(self.view or "") or self.measure
        return MEASURES.get(key or "", MEASURES[DEFAULT_MEASURE])

    @property
    def shown_languages(self) -> list[str] | None:
        """The languages that the Languages tab draws. None leaves the choice to the corpus."""
        if self.view == "best":
            return [self.mine] if self.mine else self.languages
        if self.view == "map" or self.everything:
            return [EVERY_LANGUAGE]
        return self.languages

    def request(self, tokenizers: list[Tokenizer], corpus: Corpus) -> CompareRequest:
        """The comparison that these settings ask for, given the loaded tokenizers."""
        if self.view == "map":
            mapped = [tokenizer for tokenizer in tokenizers if tokenizer.name == self.mapped]
            tokenizers = mapped or tokenizers[:1]
        baselines = [self.baseline] if self.baseline else []
        if self.shown_measure.needs_baseline:
            baselines += [tokenizer.name for tokenizer in tokenizers]
        context = DEFAULT_CONTEXT if self.context is None else self.context
        detailed = self.shown_measure.detailed
        return CompareRequest(tokenizers, corpus, self.shown_languages, self.reference, baselines, context, detailed)


def make_link(base: str, state: LinkState) -> str:
    text = json.dumps(state.model_dump(exclude_none=True), ensure_ascii=False, separators=(",", ":"))
    data = encodable(text).encode()
    compressed = zlib.compress(data, level=9)
    packed = base64.urlsafe_b64encode(compressed).decode().rstrip("=")
    if len(packed) > MOST_CHARACTERS or len(data) > _MOST_UNPACKED_BYTES:
        raise LinkError(
            f"This is too much for a link, which holds {MOST_CHARACTERS:,} characters after compression. "
            "Shorten the text or the segmentations, or download a report."
        )
    return f"{base_of(base)}#v1.{packed}"


def base_of(url: str) -> str:
    """The page's address without its query and fragment, which may hold a Space's own signed parameters."""
    base = re.split(r"[?#]", url.strip())[0]
    if not re.fullmatch(r"https?://[^\s\"'<>()]+", base):
        raise LinkError(f"“{url[:100]}” is not the address of a page. It must start with http:// or https://.")
    return base


def read_link(query: str, fragment: str) -> LinkState | None:
    """The settings in an address, or None if it has none. The fragment wins over a hand-written query."""
    if len(query) + len(fragment) > MOST_CHARACTERS + _ROOM_FOR_OTHER_PARAMETERS:
        raise LinkError(f"This link is over the limit of {MOST_CHARACTERS:,} characters.")
    match = _FRAGMENT.match(unquote(fragment))
    if match:
        if match["version"] != "1":
            raise LinkError("This link was made by a newer release of tokenloupe.")
        return _validated(_unpacked(match["packed"]))
    values = _query_values(query)
    if not values:
        return None
    return _validated(values)


def _query_values(query: str) -> dict[str, object]:
    """A list's key may be repeated, or hold commas. Of any other key, the last value counts."""
    values: dict[str, object] = {}
    for key, given in parse_qs(query.removeprefix("?")).items():
        if key in _LIST_KEYS:
            items = [item.strip() for item in ",".join(given).split(",")]
            values[key] = [item for item in items if item]
        elif key in LinkState.model_fields:
            values[key] = given[-1]
    if values.keys() & _KEYS_THAT_OPEN_LANGUAGES:
        values.setdefault("tab", "languages")
    return values


def _unpacked(packed: str) -> object:
    """The JSON value, or None if the link is damaged."""
    padding = "=" * (-len(packed) % 4)
    inflater = zlib.decompressobj()
    try:
        compressed = base64.urlsafe_b64decode(packed + padding)
        data = inflater.decompress(compressed, _MOST_UNPACKED_BYTES)
        if inflater.unconsumed_tail:
            raise LinkError("This link unpacks to more than the limit.")
        if not inflater.eof:
            return None
        # JSON can spell half of a surrogate pair. Written out unescaped, it is replaced wherever it is nested.
        unescaped = json.dumps(json.loads(data), ensure_ascii=False)
        return json.loads(encodable(unescaped))
    except (ValueError, zlib.error, RecursionError):
        return None


def _validated(values: object) -> LinkState:
    try:
        return LinkState.model_validate(values)
    except ValidationError:
        raise LinkError("This link is damaged. It may have been cut short when it was copied.") from None
