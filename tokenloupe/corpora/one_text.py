"""A file as one text to cut: plain text exactly as it is, and of any other format the text that it holds."""

from dataclasses import replace
from pathlib import Path

from .choices import Choices
from .files import File
from .formats import delimited
from .formats.corpus_formats import PLAIN_TEXT, REFUSED, Format, format_of
from .formats.refused_kinds import is_text
from .lining_up import without_empty
from .load import abridged
from .reader import read_files, reading_notes


def read_one_text(path: Path, choices: Choices, *, needs_columns: bool = True) -> tuple[str, list[str]]:
    """The text, and notes on how it was read. Of several languages it takes the first, unless columns are chosen."""
    file = File(path, chosen_encoding=choices.encoding_for("1"))
    if not path.is_dir() and (choices.encoding or is_text(file)):
        file_format = format_of(file)
        has_no_columns = file_format is PLAIN_TEXT and not needs_columns
        if has_no_columns or (_is_plain(file, file_format) and not choices.columns and not choices.header):
            return file.text(), []

    reading = read_files([path], choices)
    if not needs_columns and reading.missing_columns == list(choices.columns):
        reading = read_files([path], replace(choices, columns=()))
    if needs_columns:
        reading.require_columns()
    texts = reading.texts()
    notes = abridged(reading_notes(reading, with_left_out=False))
    if not reading.choices.columns:
        main = next((text for text in texts if not (text.source and text.source.is_translation)), texts[0])
        chosen = [text for text in texts if text.language == main.language]
        others = dict.fromkeys(text.language.name for text in texts if text.language != main.language)
        note = f"{path.name} was read as {reading.files[0].format_name}, and its text in {main.language.name} is cut."
        notes.append(f"{note} It also has {', '.join(others)}: choose with --column." if others else note)
        texts = chosen
    return "\n".join(unit for text in texts for unit in without_empty(text.units)), notes


def _is_plain(file: File, file_format: Format) -> bool:
    """Markup that gives no corpus, such as LaTeX, is still worth cutting, and so is a text file that has tabs."""
    only_looks_like_a_table = file_format.read is delimited.read and file.suffix not in file_format.suffixes
    return (
        file_format is PLAIN_TEXT or only_looks_like_a_table or (file_format in REFUSED and not file_format.is_binary)
    )
