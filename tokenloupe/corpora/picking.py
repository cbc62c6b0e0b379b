"""Find the columns, tiers or markers that a user asks for by name."""

from collections.abc import Sequence

from ..text.language_labels import fold_name, is_same_language, recognise
from .contents import Source
from .text_naming import Naming

_MOST_LISTED = 40


def positions_named(wanted: str, sources: Sequence[Source], namings: Sequence[Naming]) -> list[int]:
    """By their name; else by their language; else by a column's number."""
    with_names = [position for position, source in enumerate(sources) if source.name]
    by_name = [position for position in with_names if _folded(sources[position].name) == _folded(wanted)]
    if not by_name:  # A heading picks its column on each sheet that counts.
        on_sheets = [position for position in with_names if sources[position].left_out != "the text of another sheet"]
        by_name = [at for at in on_sheets if _folded(sources[at].name) == _folded(f"{sources[at].table}: {wanted}")]
    if by_name:
        return by_name

    language = recognise(wanted)
    by_language = [position for position in with_names if is_same_language(namings[position].known, language)]
    counted = [position for position in by_language if not sources[position].left_out]
    if by_language:
        return counted or by_language

    return [position for position in with_names if sources[position].name == f"column {wanted.strip()}"]


def what_it_has(sources: Sequence[Source]) -> str:
    """A sentence that lists what can be picked."""
    names = list(dict.fromkeys(source.name for source in sources if source.name))
    if not names:
        return "It is one text, with no columns, tiers or markers."
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED:] = ["…"]
    return f"Its {kind_of(sources)}s are: {', '.join(names)}."


def kind_of(sources: Sequence[Source]) -> str:
    for source in sources:
        if source.name:
            return source.kind
    return "column"


def _folded(name: str | None) -> str:
    """A shell drops the backslash of a marker such as `\\tx`."""
    return fold_name(name or "").removeprefix("\\")
