"""Our HTML outside Gradio, as one file that needs nothing else: the report and the embed."""

from collections.abc import Mapping, Sequence

from tokenloupe.measures.definitions import Measure
from tokenloupe.measures.results import Comparison
from tokenloupe.render.comparison_html import bars_html, heat_map_html
from tokenloupe.render.comparison_tables import suits_bars
from tokenloupe.render.findings import finding
from tokenloupe.render.markup import finding_html, notes_html
from tokenloupe.render.split_html import splits_html
from tokenloupe.segments.split import Split

from .services import Selection
from .widgets import static, stylesheet


def document(title: str, body: str, *more_scripts: str) -> str:
    """`body` must hold an element with the id `results`, which the tabs' own scripts then bring to life."""
    widgets = "".join(f"{{{static(name)}}}" for name in ("split.js", "comparison.js", *more_scripts))
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{title}</title><style>{stylesheet()}</style></head>"
        f'<body class="tl tl-standalone"><main>{body}</main>'
        f"<script>{static('standalone.js')}{widgets}</script></body></html>"
    )


def cuts_html(selection: Selection, cuts: Mapping[str, Split], options: Sequence[str] | None, most: int) -> str:
    results = [(each, selection.colours[each.name], cuts[each.name]) for each in selection.ready if each.name in cuts]
    is_long = any(each.characters > most for each in cuts.values())
    more = [f"The first {most:,} characters are shown. The figures count the whole text."] if is_long else []
    return splits_html(results, raw="raw" in (options or []), buttons=False) + notes_html(more)


def comparison_html(comparison: Comparison, measure: Measure, colours: Mapping[str, str]) -> str:
    return (
        finding_html(finding(comparison, measure), measure.explanation)
        + (bars_html(comparison, measure, colours) if suits_bars(comparison, measure) else "")
        + notes_html(comparison.notes)
        + heat_map_html(comparison, measure, colours, linked=False)
    )
