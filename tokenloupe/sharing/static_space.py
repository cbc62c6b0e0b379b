"""Static Spaces, which are free and never sleep: their files, and a tokenizer's demo with the badge that opens it."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from ..errors import HubError, LimitError, TokenloupeError
from ..hub.upload import MOST_PLAIN_BYTES, Upload
from ..output.html import escape
from ..output.markdown import markdown_text
from ..tokenizer.export import RESULT_FILES
from .card_kit import BADGE_CAVEATS, BADGE_FILE, BADGE_IMAGE, badge_markdown
from .publishing import cleaned, tokenizer_files
from .report import demo_html

_CARD = "README.md"
_BADGE = re.compile(re.escape(badge_markdown("LINK")).replace("LINK", r"[^)\s]*"))
_CARD_OPENING = re.compile(r"\ufeff?(?:---[ \t]*\r?\n(?:.*?\n)??---[ \t]*(?:\r?\n|\Z))?(?:\s*# [^\n]*\n?)?", re.DOTALL)
"""A card's front matter and its title, either of which may be missing."""


@dataclass(frozen=True)
class Published:
    url: str
    demo_url: str | None = None
    iframe: str | None = None
    note: str | None = None


def space_files(title: str, description: str, page: str, models: Iterable[str]) -> dict[str, bytes]:
    """The Hub lists the Space on the page of each of `models`."""
    content = page.encode()
    if len(content) > MOST_PLAIN_BYTES:
        raise LimitError(
            f"The live page would be {len(content) / 1e6:.1f} MB, and a Space takes {MOST_PLAIN_BYTES / 1e6:.0f} MB. "
            "Nothing was sent. Publish without the demo."
        )
    settings = {
        "title": title,
        "emoji": "🔍",
        "colorFrom": "blue",
        "colorTo": "yellow",
        "sdk": "static",
        "app_file": "index.html",
        "short_description": description,
        "models": list(models),
    }
    card = f"---\n{yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)}---\n\n{description}.\n"
    return {_CARD: card.encode(), "index.html": content}


def demo_files(folder: Path, repo: str, records: Path | None) -> dict[str, bytes]:
    """The page is made from the files as they are published, so it holds nothing more. This runs the tokenizer.

    The owner's training `records` tell whether it learned from the bundled text. They are not sent.
    """
    with cleaned(tokenizer_files(folder)) as files, tempfile.TemporaryDirectory() as copy:
        for name in files.keys() & set(RESULT_FILES):
            shutil.copy(files[name], Path(copy, name))
        page = demo_html(Path(copy), repo, records)
    return space_files(repo.partition("/")[2], "Type a text, and see how this tokenizer cuts it", page, [repo])


def iframe_code(address: str) -> str:
    return f'<iframe src="{escape(address)}" title="tokenloupe" width="100%" height="560" style="border:0"></iframe>'


def publish(
    folder: Path, model: Upload, demo: Mapping[str, bytes] | None = None, before: Callable[[], None] = lambda: None
) -> Published:
    """Send a tokenizer, and any `demo_files` to a Space of the same id and visibility.

    `before` is called once nothing stands in the way. The badge goes last, so that it never leads nowhere.
    """
    space = replace(model, sdk="static")
    with cleaned(tokenizer_files(folder)) as files:
        model.check(files.keys())
        if demo:
            space.check(demo.keys())
        model.create()
        before()
        model.send(files)
        card = files[_CARD].read_bytes().decode(errors="surrogateescape") if _CARD in files else None
    if not demo:
        return Published(model.url)

    again = "To finish, publish again and choose to replace the files (--overwrite)."
    try:
        space.send(demo)
    except TokenloupeError as error:
        raise HubError(f"The tokenizer is published at {model.url}, but its demo is not. {error} {again}") from None
    published = Published(model.url, space.url, iframe_code(space.frame_address()))
    if card is None and _CARD in model.existing:
        note = f"The folder has no card, so the one on the Hub stays as it is. Link to {space.url} from it."
        return replace(published, note=note)
    badged = with_badge(card or f"# {markdown_text(model.repo)}\n", space.url)
    try:
        model.send({_CARD: badged.encode(errors="surrogateescape"), BADGE_FILE: BADGE_IMAGE.encode()})
    except TokenloupeError as error:
        done = f"The tokenizer is published at {model.url} and its demo at {space.url}"
        raise HubError(f"{done}, but the card has no badge for it. {error} {again}") from None
    return published


def with_badge(card: str, link: str) -> str:
    """The badge goes under the title. One from a model card kit is redirected, and what it said of itself goes."""
    if _BADGE.search(card):
        for caveat in BADGE_CAVEATS:
            card = card.replace(markdown_text(caveat), "")
        return _BADGE.sub(lambda _: badge_markdown(link), card)
    opening = _CARD_OPENING.match(card)
    end = opening.end() if opening else 0
    return "\n\n".join(filter(None, [card[:end].rstrip(), badge_markdown(link), card[end:].lstrip("\r\n")]))
