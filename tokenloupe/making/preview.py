"""What is known of a corpus before any learning: what will be trained on, and whether its spelling is irregular."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..corpora.loading import Inputs
from ..corpora.reading import Text
from ..linguistics.alphabet import digraphs_of
from ..linguistics.spelling import KINDS, check_spelling
from .partition import TextSummary, partition, read_corpus
from .recipe import Recipe

_MOST_TEXTS_CHECKED = 12
_MOST_CHARACTERS_CHECKED = 300_000


@dataclass(frozen=True)
class Preview:
    summaries: tuple[TextSummary, ...]
    notes: Sequence[str]
    """What was assumed in reading the files, and what was left out."""
    spelling_warning: str | None
    digraphs: Sequence[str] = ()
    """The digraphs in the alphabets of the corpus's languages, which the user may want to keep whole."""


def preview_corpus(inputs: Inputs, recipe: Recipe, *, with_spelling: bool = True) -> Preview:
    reading = read_corpus(inputs, recipe)
    parts = partition(reading.texts, reading.tests, recipe, reading.domains)
    if not with_spelling:
        return Preview(parts.summaries, reading.notes, None)
    return Preview(parts.summaries, reading.notes, *look_at_letters(reading.texts))


def look_at_letters(texts: Sequence[Text]) -> tuple[str | None, list[str]]:
    """The spelling warning and the digraphs of a `Preview`, apart, so that a worker can look during training."""
    return spelling_warning(texts), digraphs_of(text.language for text in texts[:_MOST_TEXTS_CHECKED])


def spelling_warning(texts: Sequence[Text]) -> str | None:
    """Names the irregularities that can be fixed. Only the start of each text is checked, so that it is quick."""
    kinds = []
    for text in texts[:_MOST_TEXTS_CHECKED]:
        report = check_spelling(text, [], most_characters=_MOST_CHARACTERS_CHECKED)
        for finding in report.findings:
            if finding.irregularity.fixable:
                kinds.append(KINDS[finding.irregularity.kind])
    if not kinds:
        return None
    listed = ", ".join(dict.fromkeys(kinds))
    return f"The corpus has irregular spelling that a tokenizer learns: {listed}."
