"""The model card kit: a Markdown section to paste, the images to commit beside it, and the link behind its badge.

The badge opens the card's own comparison where a link can hold that. Otherwise the card says how the two differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..comparing.charts import chart_svg
from ..comparing.comparison import Comparison
from ..comparing.measures import CHARS_PER_TOKEN, Measure
from ..comparing.views import card_blocks
from ..corpora.corpus import Corpus, bundled_corpus
from ..errors import HubError
from ..hub.address import parse_address
from ..output.blocks import Table, Text
from ..output.charts import THEMES
from ..output.html import escape
from ..output.markdown import to_markdown
from ..splitting.image import splits_svg
from ..splitting.segments import Split
from ..text.languages import Language, find_language
from ..tokenizer.handle import Tokenizer
from .links import LinkState, make_link

SECTION = "model-card-section.md"
MOST_LANGUAGES = 40
USUAL_MEASURE = CHARS_PER_TOKEN
# The Hub shows one image or the other by these classes.
_THEME_CLASSES = {"light": "block dark:hidden", "dark": "hidden dark:block"}
_OTHER_TEXT = "The badge measures tokenloupe's bundled text, so its figures differ from those below."
_FEWER_TOKENIZERS = "The badge leaves out any tokenizer that is not published."
BADGE_CAVEATS = (_OTHER_TEXT, _FEWER_TOKENIZERS)
BADGE_FILE = "tokenloupe-badge.svg"
BADGE_IMAGE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="150" height="22" role="img" '
    'font-family="system-ui, sans-serif">'
    '<title>Open in tokenloupe</title><rect width="150" height="22" rx="4" fill="#0f766e"/>'
    '<text x="75" y="15" fill="#fff" font-size="12" text-anchor="middle">Open in tokenloupe</text></svg>\n'
)


@dataclass(frozen=True)
class Badge:
    link: str
    caveat: str
    """It tells the card's readers how the link differs, and is empty if it gives the card's own figures."""


def card_kit(
    tokenizers: Sequence[Tokenizer],
    comparison: Comparison,
    measure: Measure,
    splits: Sequence[Split],
    colours: Mapping[str, str],
    badge: Badge,
) -> dict[str, str]:
    """Returns the kit's files by name. The first tokenizer is the card's own, and the rest are its baselines."""
    samples = []
    for tokenizer, split in zip(tokenizers, splits, strict=True):
        samples.append((tokenizer.label, colours[tokenizer.name], split))
    files = {SECTION: _section(tokenizers, comparison, measure, badge), BADGE_FILE: BADGE_IMAGE}
    for theme_name, theme in THEMES.items():
        files[_image_name("chart", theme_name)] = chart_svg(comparison, measure, colours, theme)
        files[_image_name("split", theme_name)] = splits_svg(samples, theme)
    return files


def measure_for_card(comparison: Comparison, wanted: Measure) -> Measure:
    """Returns `wanted`, unless these texts give no figure for it."""
    return wanted if wanted.has_figures(comparison) else USUAL_MEASURE


def make_badge(
    base: str, specs: Sequence[str], corpus: Corpus, comparison: Comparison, measure: Measure, text: str
) -> Badge:
    """`specs` name those of the comparison's tokenizers that anyone can open."""
    codes = list(filter(None, map(_bundled_code, comparison.languages)))
    state = LinkState(
        tab="languages",
        tokenizers=list(specs) or None,
        text=text,
        view="bars",
        measure=measure.key,
        languages=list(dict.fromkeys(codes)) or None,
        reference=_bundled_code(comparison.reference),
        context=comparison.context,
    )
    caveats = []
    if corpus is not bundled_corpus():
        caveats.append(_OTHER_TEXT)
    if len(specs) < len(comparison.labels):
        caveats.append(_FEWER_TOKENIZERS)
    return Badge(make_link(base, state), " ".join(caveats))


def badge_markdown(link: str) -> str:
    return f"[![Open in tokenloupe]({BADGE_FILE})]({link})"


def checked_hub_id(typed: str) -> str:
    """Returns the id as a link names it. The address of its page on the Hub will do too."""
    address = parse_address(typed.strip())
    if address.dataset or "/" not in address.repo:
        raise HubError(f"“{typed[:100]}” is not the Hub id of a tokenizer. An id looks like owner/name.")
    return str(address)


def _bundled_code(language: Language | None) -> str | None:
    """A link can only open the bundled text."""
    if language is None:
        return None
    found = find_language(bundled_corpus().languages, language.code)
    return found.code if found else None


def _section(tokenizers: Sequence[Tokenizer], comparison: Comparison, measure: Measure, badge: Badge) -> str:
    paragraphs = [
        "## Tokenizer efficiency",
        badge_markdown(badge.link),
        to_markdown(Text(badge.caveat), *card_blocks(comparison, measure)).rstrip(),
        _image_tags("chart", f"{measure.title}, by language and tokenizer"),
        _image_tags("split", "One text, cut by each tokenizer"),
        to_markdown(_versions_table(tokenizers)),
    ]
    return "\n\n".join(paragraphs)


def _versions_table(tokenizers: Sequence[Tokenizer]) -> Table:
    rows = []
    for tokenizer in tokenizers:
        revision = tokenizer.origin.revision or f"sha256 {tokenizer.fingerprint[:16]}"
        rows.append([tokenizer.label, tokenizer.origin.place, revision])
    return Table(["Tokenizer", "Source", "Revision"], rows)


def _image_tags(kind: str, description: str) -> str:
    tags = []
    for theme_name, classes in _THEME_CLASSES.items():
        tags.append(f'<img class="{classes}" src="{_image_name(kind, theme_name)}" alt="{escape(description)}">')
    return "\n".join(tags)


def _image_name(kind: str, theme_name: str) -> str:
    return f"tokenloupe-{kind}-{theme_name}.svg"
