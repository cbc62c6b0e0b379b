"""The report: one HTML file that opens offline, with a text cut and a comparison of languages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..comparing.comparison import Comparison
from ..comparing.measures import Measure
from ..comparing.views import comparison_blocks, reading_table, usual_measures
from ..corpora.corpus import Corpus, bundled_corpus
from ..output.blocks import Details, Drawing, Heading, Note, Signature
from ..output.html import document, to_html
from ..splitting.segments import Split
from ..splitting.views import splits_html
from ..text.languages import find_language
from ..tokenizer.handle import Tokenizer, signature_of

_SAMPLE_CHARACTERS = 300
REPORT_CHARACTERS = 10_000
"""How much of the text a report shows cut."""
_TITLE = "tokenloupe report"


def report_html(
    tokenizers: Sequence[Tokenizer],
    splits: Mapping[str, Split],
    comparison: Comparison,
    measure: Measure,
    colours: Mapping[str, str],
    *,
    options: Sequence[str] = (),
    notes: Sequence[str] = (),
    view: str | None = None,
) -> str:
    """The whole document. `splits` and `colours` are by tokenizer name.

    The splits hold the segments of the text's first `REPORT_CHARACTERS`. `options` are those that it was cut and is
    shown with, as a link names them: `bos_eos`, `specials_as_text` and `raw`. `notes` end the report.
    """
    named_options = ",".join(options) or "none"
    signature = signature_of(tokenizers, "text:as shown", f"options:{named_options}")
    table = reading_table(comparison, usual_measures(comparison, measure))
    cuts = compact_splits_html(tokenizers, splits, colours, shown_characters=REPORT_CHARACTERS, raw="raw" in options)
    results = to_html(
        Heading("The text, cut"),
        Drawing(lambda: cuts),
        Signature(signature),
        Heading("What each language costs"),
        *comparison_blocks(comparison, measure, colours, view=view),
        Details("Further measures", [replace(table, notes=(), signature=None)]),  # Both stand just above.
        *map(Note, notes),
    )
    return document(_TITLE, f'<h1>{_TITLE}</h1><div id="results">{results}</div>')


def compact_splits_html(
    tokenizers: Sequence[Tokenizer],
    splits: Mapping[str, Split],
    colours: Mapping[str, str],
    *,
    shown_characters: int,
    raw: bool = False,
) -> str:
    """`splits` and `colours` are by tokenizer name. A tokenizer that has no split is left out.

    The splits hold the segments of the text's first `shown_characters`.
    """
    results = []
    for tokenizer in tokenizers:
        if tokenizer.name in splits:
            results.append((tokenizer, colours[tokenizer.name], splits[tokenizer.name]))
    html = splits_html(results, raw=raw, buttons=False)
    if any(split.characters > shown_characters for split in splits.values()):
        html += to_html(Note(f"The first {shown_characters:,} characters are shown. The figures count the whole text."))
    return html


def sample_text(corpus: Corpus, code: str) -> str:
    """The start of the language's first line that is not empty."""
    for unit in corpus.readers[code]():
        if unit:
            return unit[:_SAMPLE_CHARACTERS]
    return ""


def public_sample_text(code: str) -> str:
    """A line of the bundled text, in English if it lacks the language. A card never quotes a corpus unasked."""
    corpus = bundled_corpus()
    language = find_language(corpus.languages, code)
    return sample_text(corpus, language.code if language else "eng_Latn")
