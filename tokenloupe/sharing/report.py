"""The report: one HTML file that cuts what its reader types, with no network, and shows what was measured.

It is made for passing on. So it holds figures about a corpus, and no line of it but what the user gave as the text.
"""

import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from ..comparing.compare import compare
from ..comparing.comparison import Comparison
from ..comparing.measures import CHARS_PER_TOKEN, Measure
from ..comparing.views import comparison_blocks, reading_table, usual_measures, without_quotations
from ..corpora.corpus import Corpus, bundled_corpus
from ..making.checks import failures
from ..making.stored_scores import StoredScores
from ..output.blocks import Block, Details, Facts, Heading, Note, Signature, counted
from ..output.charts import COLOURS
from ..output.files import write_text
from ..output.html import escape, to_html
from ..output.markdown import to_markdown
from ..splitting.segments import Split
from ..splitting.views import splits_html
from ..text.languages import find_language
from ..tokenizer.export import write_tokenizer_files, zip_folder
from ..tokenizer.folders import LocalFolder, open_zip
from ..tokenizer.handle import Tokenizer, signature_of
from ..tokenizer.loading import from_path, is_zip
from .browser_tokenizer import Packed, live_page, pack
from .publishing import cleaned

_SAMPLE_CHARACTERS = 300
_QUOTED_CHARACTERS = 60
_MOST_DEMO_LANGUAGES = 12
_STATS = "stats.json"
# A folder's own README and stats.json are not among these, since an earlier release's notes can quote the corpus.
_SAVED_TOO = ("recipe.yaml", "new_tokens.json", "id_map.json")


@dataclass(frozen=True)
class Entry:
    """One tokenizer of a report."""

    packed: Packed
    scores: Sequence[Block] = ()
    """What was measured when it was made."""
    study: Sequence[Block] = ()
    """The table and figure of the run that made it, which other entries may share."""


def report_entry(tokenizer: Tokenizer, text: str, options: Collection[str] = (), own: Path | None = None) -> Entry:
    """`own` is the folder, zip or file of a tokenizer of the user's own, which the reader can then save.

    `options` are as a link names them: `bos_eos`, `specials_as_text` and `raw`. This runs the tokenizer.
    """
    if own is None:
        return Entry(pack(tokenizer, text, options))
    with _files_beside(tokenizer, own) as files, tempfile.TemporaryDirectory() as scratch:
        stored = _stored_scores(files)
        scores = stored.blocks(tokenizer) if stored else []
        study = stored.study_blocks(tokenizer) if stored else []
        if stored and failures(stored.checks):
            return Entry(pack(tokenizer, text, options), scores, study)
        folder = Path(scratch)
        write_tokenizer_files(tokenizer.read(), folder)
        if stored:
            write_text(folder / "README.md", to_markdown(*study, *scores))
            for name in files.keys() - {_STATS}:
                shutil.copy(files[name], folder / name)
        return Entry(pack(tokenizer, text, options, zip_folder(folder).read_bytes()), scores, study)


def report_html(
    entries: Sequence[Entry],
    text: str,
    comparison: Comparison,
    measure: Measure,
    colours: Mapping[str, str] | None = None,
    *,
    options: Sequence[str] = (),
    about_text: Sequence[Block] = (),
    notes: Sequence[str] = (),
    view: str | None = None,
    title: str = "tokenloupe report",
) -> str:
    """The whole document. `text` and `options` are those of the entries, and `colours` are by tokenizer name.

    `about_text` follows the cuts, and `notes` end the report.
    """
    packed = [entry.packed for entry in entries]
    colours = colours or dict(zip(comparison.labels, cycle(COLOURS)))
    named_options = ",".join(options) or "none"
    signature = signature_of([each.tokenizer for each in packed], "text:as shown", f"options:{named_options}")
    comparison = without_quotations(comparison)
    table = reading_table(comparison, usual_measures(comparison, measure))
    measured = to_html(
        *about_text,
        Signature(signature),
        *_scores_blocks(entries),
        Heading("What each language costs"),
        *comparison_blocks(comparison, measure, colours, view=view),
        Details("Further measures", [replace(table, notes=(), signature=None)]),  # Both stand just above.
        *map(Note, notes),
    )
    heading = f"<h1><bdi>{escape(title)}</bdi></h1>"
    return live_page(title, packed, text, colours=colours, options=options, before=heading, after=measured)


def _scores_blocks(entries: Sequence[Entry]) -> Iterator[Block]:
    """A run's study stands once, before the first of its tokenizers."""
    shown = []
    for entry in entries:
        if entry.study not in shown:
            shown.append(entry.study)
            yield from entry.study
        yield from entry.scores


def folders_to_report(out: Path) -> list[Path]:
    """Of the latest run into `out`: the pick, and for each other recipe its size that is nearest to the pick's."""
    if (out / "tokenizer.json").exists():
        return []
    files = [file for depth in ("*", "*/*") for file in out.glob(f"{depth}/{_STATS}") if file.parent.name.isdecimal()]
    files.sort(key=lambda file: file.stat().st_mtime_ns, reverse=True)
    results = [(file.parent, stored) for file in files if (stored := _stored_scores({_STATS: file}))]
    latest = next((stored.study for _, stored in results if stored.study), None)
    folders = {stored.tokenizer: folder for folder, stored in reversed(results) if stored.study == latest}
    entries = latest.entries if latest else ()
    found = [(folders[entry.tokenizer], entry) for entry in entries if entry.tokenizer in folders]
    picked = next((entry for _, entry in found if entry.picked), None)
    found.sort(key=lambda pair: (not pair[1].picked, abs(pair[1].size - picked.size) if picked else 0))
    nearest: dict[str | None, Path] = {}
    for folder, entry in found:
        nearest.setdefault(entry.recipe, folder)
    return list(nearest.values())


def demo_html(folder: Path, name: str, records: Path | None = None) -> str:
    """The report of the tokenizer in `folder`, for its model card. All of its text is from the bundled corpus.

    With the folder of its owner's training `records`, the report says if it learned from that text.
    """
    tokenizer = replace(from_path(folder, name), records=records)
    corpus = bundled_corpus()
    with _files_beside(tokenizer, folder) as files:
        stored = _stored_scores(files)
    learned = [summary.language for summary in stored.corpus] if stored else []
    codes = [language.code for language in corpus.languages if language.code in learned][:_MOST_DEMO_LANGUAGES]
    comparison = compare([tokenizer], corpus, languages=list(dict.fromkeys([*codes, "eng_Latn"])) if codes else None)
    text = public_sample_text(codes[0] if codes else "eng_Latn")
    return report_html([report_entry(tokenizer, text, own=folder)], text, comparison, CHARS_PER_TOKEN, title=name)


def contents(labels: Sequence[str], own_labels: Sequence[str], text: str, corpus: str) -> Facts:
    """What is inside a report, for its sender to see first. `own_labels` are those of `labels` that can be saved."""
    start = " ".join(text[:_QUOTED_CHARACTERS].split()) + ("…" if len(text) > _QUOTED_CHARACTERS else "")
    each = "each" if len(own_labels) > 1 else "it"
    own = {
        "Your own": f"{', '.join(own_labels)}: the reader can save {each}, and sees any scores from its making.",
        "Take care": "A vocabulary is made of its corpus, so a name or a phrase that is frequent there can be a token.",
    }
    return Facts(
        {
            "Tokenizers": f"{', '.join(labels)}, with all their tokens.",
            **(own if own_labels else {}),
            "Text": f"“{start}” ({counted(len(text), 'character')})" if text else "None.",
            "Figures": f"About {corpus}: counts, and the names of its files and languages, but none of its lines.",
        }
    )


@contextmanager
def _files_beside(tokenizer: Tokenizer, own: Path) -> Iterator[dict[str, Path]]:
    """The files that its making left beside a tokenizer, by name."""
    main = PurePosixPath(tokenizer.origin.place.removeprefix(f"{own.name}:"))
    on_disk = LocalFolder(own if own.is_dir() else own.parent)
    with open_zip(own, None) if is_zip(own) else nullcontext(on_disk) as folder:
        names = (_STATS, *_SAVED_TOO) if main.name == "tokenizer.json" else ()
        found = {name: folder.fetch(str(main.with_name(name))) for name in names}
        with cleaned({name: path for name, path in found.items() if path}) as files:
            yield files


def _stored_scores(files: Mapping[str, Path]) -> StoredScores | None:
    try:
        return StoredScores.model_validate_json(files[_STATS].read_bytes())
    except (KeyError, ValidationError):
        return None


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
    """A line of the bundled text, in English if it lacks the language. It stands in for a line of a user's corpus."""
    corpus = bundled_corpus()
    language = find_language(corpus.languages, code)
    return sample_text(corpus, language.code if language else "eng_Latn")
