"""What is done about repetition among texts: several texts in one language, and lines that come twice.

Texts in one language are either parts, such as a folder of stories, which are joined; or variants, such as two
spellings, which are kept apart and numbered. Repeated lines are dropped only if the user asks.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import partial

from ..output.blocks import counted
from .corpus import Corpus, Units
from .reading import Text

_Columns = dict[tuple[str, int], Text]
"""A table's texts by language code, and by how many before it have that code."""


def with_parts_joined(texts: list[Text]) -> tuple[list[Text], list[str]]:
    """The texts with the parts of each language joined, and notes on that. A column is only ever joined with the rest
    of its table, so that it still faces its translations.
    """
    tables: dict[str | int, _Columns] = {}
    for number, text in enumerate(texts):
        columns = tables.setdefault(text.table or number, {})
        columns[text.language.code, sum(code == text.language.code for code, _ in columns)] = text

    # A table continues one that has all of its languages. Tables with other languages stay apart.
    stacks: dict[frozenset[tuple[str, int]], list[_Columns]] = {}
    for columns in sorted(tables.values(), key=len, reverse=True):
        if len(columns) > 1 and not any(columns.keys() <= languages for languages in stacks):
            stacks[frozenset(columns)] = []
    lone_texts: list[Text] = []
    for columns in tables.values():
        stack = next((stack for languages, stack in stacks.items() if columns.keys() <= languages), None)
        if stack is not None and (len(columns) > 1 or _continues_a_column(columns, tables.values())):
            stack.append(columns)
        else:
            lone_texts += columns.values()

    kept, notes = _with_lone_parts_joined(lone_texts)
    for stack in stacks.values():
        kept += _stacked(stack)
        if len(stack) > 1:
            names = ", ".join(dict.fromkeys(text.language.name for text in max(stack, key=len).values()))
            notes.append(f"The {len(stack):,} tables of {names} were joined in the order given.")
    positions = {id(text): position for position, text in enumerate(texts)}
    kept.sort(key=lambda text: min(positions.get(id(part), len(texts)) for part in text.parts or [text]))
    return kept, notes


def _continues_a_column(lone: _Columns, tables: Iterable[_Columns]) -> bool:
    [(key, text)] = lone.items()
    column = next(columns[key] for columns in tables if len(columns) > 1 and key in columns)
    return _are_parts([column, text], is_only_language=False)


def _stacked(tables: list[_Columns]) -> list[Text]:
    """The rows of each table in turn. Where a table lacks a language, that column has gaps."""
    if len(tables) == 1:
        return list(tables[0].values())
    widest = max(tables, key=len)
    table = next(iter(widest.values())).table
    stacked = []
    for key, column in widest.items():
        parts = []
        for columns in tables:
            any_column = next(iter(columns.values()))
            parts.append(columns.get(key) or replace(column, units=partial(_gaps_beside, any_column.units)))
        stacked.append(replace(joined(parts), table=table, from_table=True))
    return stacked


def _gaps_beside(units: Units) -> Iterator[str]:
    return ("" for _ in units())


def _with_lone_parts_joined(texts: list[Text]) -> tuple[list[Text], list[str]]:
    by_language: dict[str, list[Text]] = {}
    for text in texts:
        by_language.setdefault(text.language.code, []).append(text)
    part_counts = {len(parts) for parts in by_language.values()}
    if part_counts <= {1}:
        return texts, []
    if len(by_language) > 1 and len(part_counts) == 1:  # As in FLORES's dev and devtest.
        wholes = [joined(parts) for parts in by_language.values()]
        return wholes, [f"Each language has {min(part_counts)} texts, which were joined in the order given."]

    joined_by_code = {}
    notes = []
    for code, group in by_language.items():
        if len(group) > 1 and _are_parts(group, is_only_language=len(by_language) == 1):
            joined_by_code[code] = joined(group)
            notes.append(f"The {len(group):,} texts in {group[0].language.name} were joined as one.")
    kept = []
    for text in texts:
        code = text.language.code
        if code not in joined_by_code:
            kept.append(text)
        elif text is by_language[code][0]:
            kept.append(joined_by_code[code])
    return kept, notes


def _are_parts(texts: list[Text], *, is_only_language: bool) -> bool:
    """Stories are parts. Two spellings or translations of one text are variants, and have as many lines."""
    if all(text.origin == texts[0].origin for text in texts):
        return False  # Columns or tiers, side by side.
    if any(text.evidence in ("folder name", "choice") for text in texts):
        return True
    if len(texts) > 2 and is_only_language:
        return True
    were_given_singly = not any(text.origin and text.origin.folders for text in texts)
    if len(texts) == 2 and were_given_singly:
        return False
    return len(set(map(_filled_units, texts))) > 1


def _filled_units(text: Text) -> int:
    return sum(1 for unit in text.units() if unit.strip())


def joined(parts: Sequence[Text]) -> Text:
    """Texts that are joined from the same tables, in the same order, are still paired by their rows."""
    if len(parts) == 1:
        return parts[0]
    tables = [part.table for part in parts]
    units = partial(_chained, [part.units for part in parts])
    return replace(parts[0], units=units, table="+".join(tables) if all(tables) else "", parts=tuple(parts))


def _chained(readers: list[Units]) -> Iterator[str]:
    for units in readers:
        yield from units()


def with_distinct_codes(texts: Sequence[Text]) -> list[Text]:
    """Two texts in one language, such as two spellings, are both kept and numbered."""
    code_counts = Counter(text.language.code for text in texts)
    name_counts = Counter(text.language.name for text in texts)
    in_one_file = Counter((text.language.code, text.file) for text in texts)
    in_one_table = Counter((text.language.code, text.table) for text in texts)
    seen: Counter[str] = Counter()
    distinct = []
    for text in texts:
        code = text.language.code
        name = text.language.name
        if name_counts[name] > 1:
            detail = text.file if code_counts[code] > 1 else code
            if in_one_file[code, text.file] > 1 and text.source:
                table = text.source.table if in_one_table[code, text.table] == 1 else None
                detail = table or text.source.name or (text.origin.place if text.origin else detail)
            name = f"{name} ({detail})"
        seen[code] += 1
        if seen[code] > 1:
            code = f"{code}_{seen[code]}"
        language = replace(text.language, code=code, name=name)
        distinct.append(replace(text, language=language))
    return distinct


def corpus_without_duplicates(corpus: Corpus) -> Corpus:
    """Keep the first of each repeated unit. Among aligned texts a repeat leaves a gap, so that the units after it still
    face their translations.
    """
    repeats = {code: _repeats(units, set()) for code, units in corpus.readers.items()}
    groups: dict[int, list[str]] = {}
    for number, code in enumerate(corpus.readers):
        alone_or_with_all = 0 if corpus.aligned else number
        groups.setdefault(corpus.placements[code].group if corpus.placements else alone_or_with_all, []).append(code)
    readers: dict[str, Units] = {}
    for codes in groups.values():
        in_every_language = set.intersection(*(repeats[code] for code in codes))
        for code in codes:
            readers[code] = partial(_without, corpus.readers[code], in_every_language, repeats[code])
    note = _duplicates_note(sum(map(len, repeats.values())))
    return replace(corpus, readers=readers, notes=(*corpus.notes, note))


def texts_without_duplicates(texts: list[Text]) -> tuple[list[Text], str]:
    """Keep the first of each unit that the texts of one language repeat, and give a note on how many went."""
    seen_by_language: dict[str, set[bytes]] = {}
    kept = []
    dropped = 0
    for text in texts:
        seen = seen_by_language.setdefault(text.language.code, set())
        repeats = _repeats(text.units, seen)
        dropped += len(repeats)
        kept.append(replace(text, units=partial(_without, text.units, repeats, set())))
    return kept, _duplicates_note(dropped)


def _repeats(units: Units, seen: set[bytes]) -> set[int]:
    """The positions of the units that came before. `seen` has their digests, and gains the others'."""
    positions = set()
    for position, unit in enumerate(units()):
        stripped = unit.strip()
        if not stripped:
            continue
        digest = hashlib.blake2b(stripped.encode(errors="replace"), digest_size=12).digest()
        if digest in seen:
            positions.add(position)
        seen.add(digest)
    return positions


def _without(units: Units, dropped: Set[int], emptied: Set[int]) -> Iterator[str]:
    for position, unit in enumerate(units()):
        if position in dropped:
            continue
        if position in emptied:
            yield ""
        else:
            yield unit


def _duplicates_note(dropped: int) -> str:
    return f"Dropped {counted(dropped, 'duplicate line')}."
