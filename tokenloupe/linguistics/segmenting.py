"""A corpus as a tokenizer cuts it, written for the user's own tools. The suffix of the file chooses its form.

The text passes through in batches, so memory does not grow with it. Only a word list keeps anything: its words.
"""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ..corpora.corpus import Corpus, batches
from ..corpora.files import File
from ..corpora.formats.elan import read_elan, tiers_of
from ..corpora.formats.recognition import format_of
from ..corpora.gathering import PathLike
from ..corpora.loading import CorpusLike, Inputs
from ..corpora.reading import ONLY_THE_LANGUAGE, Choices, Names, Text, listed, parse_header, sample_of_units
from ..errors import CorpusError, OptionError, WriteError
from ..output.blocks import Block, Caution, Code, Finding, Note, counted
from ..output.files import check_file_is_writable, whole_file
from ..text.characters import printable
from ..text.scripts import written_with_spaces
from ..tokenizer.handle import Tokenizer
from .corrections import read_corrections
from .cut_text import CutUnit, cut_each_word, cut_units, words_in
from .gold import WORD_LIST_COLUMNS
from .segmented_tiers import write_elan, write_flex

SEPARATOR = "|"
_OTHER_SEPARATORS = "¦·‧•/+"
_LONGEST_SEPARATOR = 10
_LINE_BREAK = re.compile(r"\r\n?|\n")
# Gold and corrections take no longer word.
_LONGEST_LISTED = 500
_ROWS_IN_A_SHEET = 1_048_576
_SAMPLES = 3
_SAMPLE_CHARACTERS = 100


@dataclass(frozen=True)
class Segmented:
    """What `segment` wrote."""

    path: Path
    words: int
    """Words of running text, or the rows of a word list."""
    cuts: int
    lost_characters: int
    """Characters that the tokenizer has no token for. They stay in the file."""
    tiers: tuple[str, ...]
    """The tiers that were added to an ELAN file."""
    sample: tuple[str, ...]
    """The start of the first few units or words that have a cut."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    """What was assumed or left out in reading."""


@dataclass
class _Job:
    """What the forms share, and the tally of what they write."""

    tokenizer: Tokenizer
    texts: Sequence[Text]
    chosen_separator: str | None
    drops_duplicates: bool
    words: int = 0
    cuts: int = 0
    lost_characters: int = 0
    tiers: list[str] = field(default_factory=list)
    sample: list[str] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)
    """The first warning on each subject."""

    @property
    def separator(self) -> str:
        return self.chosen_separator or SEPARATOR

    def tallied(self, units: Iterable[CutUnit]) -> Iterator[CutUnit]:
        for unit in units:
            cuts = sum(len(word.pieces) - 1 for word in unit.words)
            self.words += len(unit.words)
            self.cuts += cuts
            self.lost_characters += unit.lost_characters
            if cuts and len(self.sample) < _SAMPLES:
                marked = unit.marked(self.separator)
                self.sample.append(marked if len(marked) <= _SAMPLE_CHARACTERS else marked[:_SAMPLE_CHARACTERS] + "…")
            yield unit

    def cut(self, units: Iterable[str]) -> Iterator[CutUnit]:
        return self.tallied(cut_units(self.tokenizer, units))

    def marked(self, file_name: str, units: Iterable[str]) -> Iterator[str]:
        """Taking the separators out must give the text back. Only a user who chose the separator may forgo that."""
        for unit in self.cut(units):
            marked = unit.marked(self.separator)
            if marked.replace(self.separator, "") != unit.text:
                place = max(unit.text.find(self.separator) - 20, 0)
                clash = (
                    f"{file_name} has “{self.separator}” in its own text, as in “{printable(unit.text[place:][:50])}”, "
                    "where it cannot be told from a cut."
                )
                if self.chosen_separator is None:
                    raise CorpusError(f"{clash} Choose a separator{self._free_separator()}.")
                self.warnings.setdefault("separator", clash)
            yield marked

    def _free_separator(self) -> str:
        free = list(_OTHER_SEPARATORS)
        for text in self.texts:
            for unit in text.units():
                free = [separator for separator in free if separator not in unit]
        return f" that it lacks, such as {free[0]}" if free else ""


def _write_text(job: _Job, path: Path) -> None:
    def on_one_line(text: Text) -> Iterator[str]:
        for unit in text.units():
            line, breaks = _LINE_BREAK.subn(" ", unit)
            if breaks:
                job.warnings.setdefault("breaks", f"Line breaks inside a unit of {text.file} became spaces.")
            yield line

    with path.open("w", encoding="utf-8", newline="\n") as out:
        for text in job.texts:
            out.writelines(f"{line}\n" for line in job.marked(text.file, on_one_line(text)))


def _count_words(job: _Job) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in job.texts:
        if not written_with_spaces(sample_of_units(text.units)):
            job.warnings.setdefault("spaces", f"{text.file} is written without spaces, so its rows are whole phrases.")
        for batch in batches(text.units()):
            counts.update(words_in("\n".join(batch)))
    for word in list(counts):
        if len(word) > _LONGEST_LISTED:
            job.warnings["long"] = f"Words of over {_LONGEST_LISTED} characters are not listed."
        # A number has no morphemes, and a spreadsheet would turn `007` into 7, and `1-2` into a date.
        if len(word) > _LONGEST_LISTED or not any(map(str.isalpha, word)):
            del counts[word]
    if not counts:
        raise CorpusError("The corpus has no words to list.")
    return counts


def _rows(job: _Job, counts: Counter[str]) -> Iterator[tuple[str, str, int, str, str]]:
    """The commonest first. A word starts with a letter or a digit, so no cell can be taken for a formula."""
    for unit in job.tallied(cut_each_word(job.tokenizer, sorted(counts, key=counts.__getitem__, reverse=True))):
        cuts = unit.marked(SEPARATOR)
        yield unit.text, cuts, counts[unit.text], cuts, ""


def _write_csv(job: _Job, path: Path) -> None:
    counts = _count_words(job)
    with path.open("w", encoding="utf-8-sig", newline="") as out:  # Excel needs the BOM.
        writer = csv.writer(out)
        writer.writerow(WORD_LIST_COLUMNS)
        writer.writerows(_rows(job, counts))


def _write_workbook(job: _Job, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    counts = _count_words(job)
    if len(counts) >= _ROWS_IN_A_SHEET:
        raise CorpusError(f"The corpus has {len(counts):,} distinct words, more than a sheet has rows. Write a .csv.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("words")
    sheet.freeze_panes = "A2"
    for column in "ABD":
        sheet.column_dimensions[column].width = 32
    sheet.append(WORD_LIST_COLUMNS)
    for word, cuts, count, guess, _ in _rows(job, counts):
        to_edit = WriteOnlyCell(sheet, cuts)
        to_edit.number_format = "@"  # What is typed here stays text, even if it looks like a date or a formula.
        sheet.append([word, to_edit, count, guess])
    workbook.save(path)


def _elan_files(texts: Sequence[Text]) -> list[File]:
    files = []
    for text in texts:
        if text.origin is None or format_of(text.origin).read is not read_elan:
            raise CorpusError(f"An .eaf is a copy of an ELAN file, and {text.file} is not one. Choose another form.")
        files.append(text.origin)
    return list(dict.fromkeys(files))


def _copy_elan(job: _Job, file: File, out: IO[bytes]) -> None:
    names = [text.source.name or "" for text in job.texts if text.origin == file and text.source]
    if job.drops_duplicates:
        job.warnings["duplicates"] = "The copy of an ELAN file keeps every annotation, and so its duplicates too."
    annotator = f"tokenloupe, with {printable(job.tokenizer.label)}"
    job.tiers += write_elan(file, tiers_of(file, names), partial(job.marked, file.name), annotator, out)


def _write_elan(job: _Job, path: Path) -> None:
    file, *others = _elan_files(job.texts)
    if others:
        raise OptionError(
            f"An .eaf is a copy of one ELAN file, and there are {len(others) + 1:,}. "
            "Give one at a time, or write a .zip, which holds a copy of each."
        )
    with path.open("wb") as out:
        _copy_elan(job, file, out)


def _write_elan_archive(job: _Job, path: Path) -> None:
    files = _elan_files(job.texts)
    places = Counter(file.place for file in files)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, file in enumerate(files, 1):
            name = file.place if places[file.place] == 1 else f"{number}/{file.place}"
            with archive.open(name, "w") as out:
                _copy_elan(job, file, out)


def _write_flex(job: _Job, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as out:
        write_flex(((text, job.cut(text.units())) for text in job.texts), job.separator, out)


class Form(NamedTuple):
    title: str
    write: Callable[[_Job, Path], None]
    is_word_list: bool = False


FORMS = {
    ".txt": Form("Text", _write_text),
    ".xlsx": Form("Word list for Excel", _write_workbook, is_word_list=True),
    ".csv": Form("Word list as CSV", _write_csv, is_word_list=True),
    ".eaf": Form("ELAN", _write_elan),
    ".flextext": Form("FLEx", _write_flex),
}
_ELAN_ARCHIVE = ".zip"
_ALL_FORMS = FORMS | {_ELAN_ARCHIVE: Form("Several ELAN files", _write_elan_archive)}


def segment(
    tokenizer: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    separator: str | None = None,
    languages: Names = None,
    column: Names = None,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Segmented:
    """Write `files` as `tokenizer` cuts them. The suffix of `out` is .txt, .csv, .xlsx, .eaf or .flextext.

    `separator` marks each cut in running text. Without it that is `|`, and a text that has its own `|` is refused.
    """
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    return write_segmented(tokenizer, Inputs.of(files, choices), Path(out), separator)


def write_segmented(tokenizer: Tokenizer, inputs: Inputs, out: Path, separator: str | None = None) -> Segmented:
    form = form_of(out, separator)
    _check_nothing_is_lost(out, inputs, form)
    check_file_is_writable(out)
    texts, notes = _read(inputs)
    return _write(_Job(tokenizer, texts, separator, inputs.choices.drop_duplicates), form, out, notes)


def write_for_download(
    tokenizer: Tokenizer, inputs: Inputs, folder: Path, suffix: str, separator: str | None
) -> Segmented:
    """Write into an empty folder, under the name of the first file. Several ELAN files become one zip."""
    if suffix not in FORMS:
        raise OptionError("Choose a form first.")
    texts, notes = _read(inputs)
    if suffix == ".eaf" and len(_elan_files(texts)) > 1:
        suffix = _ELAN_ARCHIVE
    elif FORMS[suffix].is_word_list:
        separator = None  # The page hides the box, with whatever is in it.
    out = folder / f"{PurePosixPath(texts[0].file).stem[:50]}.segmented{suffix}"
    job = _Job(tokenizer, texts, separator, inputs.choices.drop_duplicates)
    return _write(job, form_of(out, separator), out, notes)


def form_of(out: Path, separator: str | None) -> Form:
    """The form that the suffix asks for, if the separator suits it."""
    form = _ALL_FORMS.get(out.suffix.lower())
    if form is None:
        raise OptionError(f"The suffix of {out.name} chooses its form, so it must be one of {', '.join(FORMS)}.")
    if separator is None:
        return form
    if not 0 < len(separator) <= _LONGEST_SEPARATOR or re.search("[\x00-\x08\n-\x1f\ud800-\udfff]", separator):
        raise OptionError(f"A separator has 1 to {_LONGEST_SEPARATOR} characters, and no line break or control code.")
    if form.is_word_list and separator != SEPARATOR:
        raise OptionError(f"A word list takes no other separator: it reads back as corrections by its {SEPARATOR}.")
    return form


def check_is_no_input(out: Path, inputs: Iterable[Path]) -> None:
    """Links are followed, and every file in a folder that was given counts as an input."""
    if not out.exists():
        return
    for path in inputs:
        if any(file.exists() and file.samefile(out) for file in (path, *path.rglob("*"))):
            raise WriteError(f"{out} is one of the inputs, which are never overwritten. Choose another name.")


def _check_nothing_is_lost(out: Path, inputs: Inputs, form: Form) -> None:
    if not out.is_file():
        return
    if isinstance(inputs.files, Corpus):
        raise WriteError(f"{out} exists, and the Corpus may be read from it. Choose another name, or give the files.")
    check_is_no_input(out, inputs.files)
    if form.is_word_list:
        with suppress(CorpusError):  # It has no corrections.
            read_corrections([out])
            raise WriteError(f"{out} holds corrections, which would be lost. Choose another name.")


def _read(inputs: Inputs) -> tuple[list[Text], list[str]]:
    """As in training, a fieldwork file gives the language that it documents, unless its translations are chosen."""
    texts, _, notes = replace(inputs, test_files=()).read_for_making()
    left_out = "Translations are left out, unless they are chosen as columns."
    return texts, [left_out if note.startswith(ONLY_THE_LANGUAGE) else note for note in notes]


def _write(job: _Job, form: Form, out: Path, notes: Sequence[str]) -> Segmented:
    with whole_file(out) as unfinished:
        form.write(job, unfinished)
    warnings = list(job.warnings.values())
    if job.lost_characters:
        lost = counted(job.lost_characters, "character")
        warnings.append(f"{job.tokenizer.label} loses {lost}. The file keeps them, but cuts near them mean little.")
    tiers = tuple(dict.fromkeys(job.tiers))
    return Segmented(out, job.words, job.cuts, job.lost_characters, tiers, (*job.sample,), (*warnings,), (*notes,))


def segmented_blocks(result: Segmented, tokenizer: Tokenizer) -> list[Block]:
    suffix = result.path.suffix.lower()
    is_word_list = _ALL_FORMS[suffix].is_word_list
    words = counted(result.words, "distinct word" if is_word_list else "word")
    finding = f"{result.path.name} has {words}, in which {tokenizer.label} makes {counted(result.cuts, 'cut')}."
    explanation = ""
    if is_word_list:
        explanation = (
            "Change a word under “cuts”, or type x under “right” if it is cut well. "
            "Training takes those rows as corrections."
        )
    elif result.tiers:
        explanation = f"They are in {', '.join(result.tiers)}. All else is unchanged."
    elif suffix == ".flextext":
        explanation = "The parts are marked as guesses. Each phrase also has its cuts as a note."
    blocks: list[Block] = [Finding(finding, explanation), *map(Caution, result.warnings)]
    if result.sample:
        blocks.append(Code("\n".join(map(printable, result.sample))))
    return [*blocks, *map(Note, result.notes)]


def segmented_json(result: Segmented) -> dict[str, object]:
    return vars(result) | {"path": str(result.path)}
