"""The page's own scripts and styles, which are inlined so that they cost no further request."""

from pathlib import Path

from tokenloupe.output.html import script

_FOLDER = Path(__file__).parent


def scripts(*names: str) -> str:
    """The named scripts, joined. A name that is not in this folder is one that the page shares with reports."""
    paths = [_FOLDER / name for name in names]
    return "".join(path.read_text(encoding="utf-8") if path.exists() else script(path.name) for path in paths)


def styles() -> str:
    """Every stylesheet in this folder, so that a tab can add one without registering it."""
    return "".join(path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.css")))
