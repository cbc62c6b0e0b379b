"""What a model card reports, beside what we measure.

A catalog entry lists its card's claims. Each is measured on the card's own sample where the card gives one, and on a
corpus where that has the claim's language. Reported and measured figures never share a column.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..comparing.counting import profile, tally
from ..corpora.corpus import Corpus
from ..hub.address import parse_address
from ..output.blocks import Block, Facts, Finding, Heading, Table, Text, percent
from ..text.languages import find_language, name_of
from ..tokenizer.catalog import Claim, Entry
from ..tokenizer.handle import NOT_RANKABLE, Tokenizer, engine_of, is_rankable, lost_share, signature_of

Figure = int | float | str

_NO_FIGURE = "this text gives no such figure"
_AGREEMENT = {True: " ✓ agrees", False: " ✗ differs", None: ""}


@dataclass(frozen=True)
class Measured:
    value: Figure
    lost_share: float = 0.0
    rankable: bool = True


@dataclass(frozen=True)
class Trial:
    """What a claim is measured on."""

    tokenizer: Tokenizer
    against: Tokenizer
    """The tokenizer itself, where the claim names no other."""
    units: Sequence[str]


@dataclass(frozen=True)
class ClaimKind:
    """How one kind of figure is measured and written."""

    measure: Callable[[Trial], Measured | None]
    """It gives None where the text has no such figure."""
    needs_text: bool = True
    format: Callable[[float], str] | None = None
    """By default a number is written as a count, or to the card's number of places."""


@dataclass(frozen=True)
class ClaimRow:
    card: str
    claim: str
    measure: str
    tokenizer: str
    reported: Figure
    on_sample: Measured | None
    """Measured on the card's own sample, or read from the tokenizer where the claim needs no text."""
    agrees: bool | None
    """Whether `on_sample` rounds to what is reported."""
    on_corpus: Measured | None
    corpus_language: str | None
    not_loaded: str | None
    """Why the figure is reported only."""
    note: str | None
    why_not_on_sample: str | None = None
    why_not_on_corpus: str | None = None


@dataclass(frozen=True)
class ClaimCheck:
    signature: str
    corpus: str
    rows: tuple[ClaimRow, ...]
    notes: tuple[str, ...]


def tokenizers_needed(entries: Sequence[Entry]) -> list[str]:
    names: list[str] = []
    for entry in entries:
        for claim in entry.claims:
            names += claim.reported
            if claim.against:
                names.append(claim.against)
    return list(dict.fromkeys(names))


def check_claims(entries: Sequence[Entry], loaded: Mapping[str, Tokenizer | str], corpus: Corpus) -> ClaimCheck:
    """`loaded` holds each tokenizer needed, or the reason why it could not be loaded."""
    rows = []
    for entry in entries:
        for claim in entry.claims:
            for name in claim.reported:
                rows.append(_row(entry, claim, name, loaded, corpus))

    tokenizers = [tokenizer for tokenizer in loaded.values() if isinstance(tokenizer, Tokenizer)]
    codes = {row.corpus_language for row in rows if row.corpus_language}
    notes: list[str] = []
    if codes:
        notes += corpus.notes
    for tokenizer in tokenizers:
        if tokenizer.origin.note:
            notes.append(f"{tokenizer.label}: {tokenizer.origin.note}")
    signature = signature_of(tokenizers, _corpus_signature(corpus, sorted(codes)), "bos-eos:no")
    return ClaimCheck(signature, corpus.name, tuple(rows), tuple(notes))


def _corpus_signature(corpus: Corpus, codes: Sequence[str]) -> str:
    if not codes:
        return "corpus:none"
    units: list[str] = []
    for code in codes:
        units += corpus.units(code)
    return f"corpus:{corpus.name}#{profile(units).digest[:10]}"


def _row(entry: Entry, claim: Claim, name: str, loaded: Mapping[str, Tokenizer | str], corpus: Corpus) -> ClaimRow:
    tokenizer = loaded[name]
    against = loaded[claim.against or name]
    row = ClaimRow(
        card=entry.name,
        claim=claim.title,
        measure=claim.measure,
        tokenizer=name,
        reported=claim.reported[name],
        on_sample=None,
        agrees=None,
        on_corpus=None,
        corpus_language=None,
        not_loaded=None,
        note=claim.note,
    )
    if isinstance(tokenizer, str) or isinstance(against, str):
        reason = tokenizer if isinstance(tokenizer, str) else str(against)
        return replace(row, not_loaded=reason, why_not_on_sample="not loaded", why_not_on_corpus="not loaded")
    trial = Trial(tokenizer, against, claim.sample)
    row = _with_sample_figure(row, claim, trial)
    return _with_corpus_figure(row, claim, trial, corpus)


def _with_sample_figure(row: ClaimRow, claim: Claim, trial: Trial) -> ClaimRow:
    kind = CLAIM_MEASURES[claim.measure]
    if kind.needs_text and not claim.sample:
        return replace(row, why_not_on_sample="the card does not give its text")
    measured = kind.measure(trial)
    if measured is None:
        return replace(row, why_not_on_sample=_NO_FIGURE)
    return replace(row, on_sample=measured, agrees=_agrees(measured.value, row.reported))


def _with_corpus_figure(row: ClaimRow, claim: Claim, trial: Trial, corpus: Corpus) -> ClaimRow:
    kind = CLAIM_MEASURES[claim.measure]
    if not claim.language:
        return replace(row, why_not_on_corpus="no corpus bears on it")
    language = find_language(corpus.languages, claim.language)
    if language is None:
        return replace(row, why_not_on_corpus=f"the corpus has no {name_of(claim.language)}")
    measured = kind.measure(replace(trial, units=corpus.units(language.code)))
    if measured is None:
        return replace(row, why_not_on_corpus=_NO_FIGURE)
    return replace(row, on_corpus=measured, corpus_language=language.code)


def _agrees(value: Figure, reported: Figure) -> bool:
    """Whether `value` is what the card reports, to the card's number of places."""
    if isinstance(value, str) or isinstance(reported, str):
        return value == reported
    return round(value, _decimal_places(reported)) == reported


def _decimal_places(reported: Figure) -> int:
    _, _, decimals = str(reported).partition(".")
    return len(decimals)


@dataclass(frozen=True)
class _Totals:
    tokens: int
    against_tokens: int
    characters: int
    words: int


def _vocabulary_size(trial: Trial) -> Measured:
    return Measured(engine_of(trial.tokenizer).size)


def _token_id(trial: Trial) -> Measured:
    token_id = engine_of(trial.tokenizer).backend.token_to_id(trial.units[0])
    if token_id is None:
        return Measured("absent")
    return Measured(token_id)


def _split(trial: Trial) -> Measured:
    ids = trial.tokenizer.encode(trial.units[0])
    raw_tokens = map(engine_of(trial.tokenizer).raw, ids)
    return Measured(" | ".join(raw_tokens))


def _counted(formula: Callable[[_Totals], float], *, needs_words: bool = False) -> Callable[[Trial], Measured | None]:
    return partial(_count, formula, needs_words)


def _count(formula: Callable[[_Totals], float], needs_words: bool, trial: Trial) -> Measured | None:
    text = profile(trial.units)
    own_tally = tally(trial.tokenizer, trial.units)
    against_tally = own_tally
    if trial.against is not trial.tokenizer:
        against_tally = tally(trial.against, trial.units)

    totals = _Totals(
        tokens=int(own_tally.tokens.sum()),
        against_tokens=int(against_tally.tokens.sum()),
        characters=int(text.characters.sum()),
        words=0 if text.words is None else int(text.words.sum()),
    )
    if not totals.tokens or not totals.against_tokens:
        return None
    if needs_words and not totals.words:
        return None

    # A figure is spoilt by what either tokenizer loses.
    lost = max(own_tally.lost_characters, against_tally.lost_characters)
    rankable = is_rankable(tokens=totals.tokens, lost_characters=lost, non_space_characters=text.non_space_characters)
    return Measured(formula(totals), lost_share(lost, text.non_space_characters), rankable)


CLAIM_MEASURES = {
    "vocabulary_size": ClaimKind(_vocabulary_size, needs_text=False),
    "token_id": ClaimKind(_token_id, format=str),
    "split": ClaimKind(_split),
    "tokens": ClaimKind(_counted(lambda totals: totals.tokens)),
    "chars_per_token": ClaimKind(_counted(lambda totals: totals.characters / totals.tokens)),
    "tokens_per_word": ClaimKind(_counted(lambda totals: totals.tokens / totals.words, needs_words=True)),
    "words_per_256_tokens": ClaimKind(_counted(lambda totals: 256 * totals.words / totals.tokens, needs_words=True)),
    "gain_percent": ClaimKind(
        _counted(lambda totals: 100 * (totals.against_tokens / totals.tokens - 1)),
        format=lambda gain: f"{gain:+.0f}%",
    ),
    "times_as_many": ClaimKind(_counted(lambda totals: totals.tokens / totals.against_tokens)),
}
"""The kinds of claim, by the name that a catalog file gives as a claim's `measure`."""


def card_facts(entry: Entry) -> list[Block]:
    """What the catalog says of a tokenizer, which needs no loading."""
    facts = {"Languages": ", ".join(map(name_of, entry.languages)), **entry.facts, "Licence": entry.licence or ""}
    return [
        Heading(entry.label),
        Text(entry.summary),
        Facts(facts, parse_address(entry.hub).url if entry.hub else None),
    ]


def claims_blocks(check: ClaimCheck, labels: Mapping[str, str]) -> list[Block]:
    """`labels` are by tokenizer name."""
    explanation = "Reported figures are the card's own, and measured ones are ours."
    return [Finding(_finding(check), explanation), _table(check, labels)]


def _table(check: ClaimCheck, labels: Mapping[str, str]) -> Table:
    columns = [
        "Claim",
        "Tokenizer",
        "Reported by the card",
        "Measured on the card's sample",
        f"Measured on {check.corpus}",
    ]
    rows = [_cells(row, labels) for row in check.rows]
    # A signature vouches for measured figures, so a table that has none goes without.
    signature = check.signature if _measured_figures(check) else None
    return Table(columns, rows, _notes(check), signature)


def _cells(row: ClaimRow, labels: Mapping[str, str]) -> list[str]:
    on_sample = _measured_text(row.on_sample, row, row.why_not_on_sample) + _AGREEMENT[row.agrees]
    if row.not_loaded:
        on_sample = "not loaded: reported only"
    label = labels.get(row.tokenizer, row.tokenizer)
    on_corpus = _measured_text(row.on_corpus, row, row.why_not_on_corpus)
    return [row.claim, label, _figure_text(row.reported, row), on_sample, on_corpus]


def _figure_text(value: Figure, row: ClaimRow, places: int | None = None) -> str:
    """Without `places`, a fraction is written as it is."""
    if isinstance(value, str):
        return value
    if own_format := CLAIM_MEASURES[row.measure].format:
        return own_format(value)
    if isinstance(value, int):
        return f"{value:,}"
    if places is None:
        return str(value)
    return f"{value:.{places}f}"


def _measured_text(measured: Measured | None, row: ClaimRow, why_not: str | None) -> str:
    if measured is None:
        return f"– {why_not}"
    text = _figure_text(measured.value, row, places=_decimal_places(row.reported) or 2)
    if measured.lost_share:
        text += f" (loses {percent(measured.lost_share)})"
    if not measured.rankable:
        text += " †"
    return text


def _notes(check: ClaimCheck) -> list[str]:
    claims_by_note: dict[str, list[str]] = {}
    for row in check.rows:
        if row.note:
            claims = claims_by_note.setdefault(row.note, [])
            if row.claim not in claims:
                claims.append(row.claim)
    notes = [f"{'; '.join(claims)}: {note}" for note, claims in claims_by_note.items()]

    reasons = [row.not_loaded for row in check.rows if row.not_loaded]
    notes += dict.fromkeys(reasons)
    if not all(measured.rankable for measured in _measured_figures(check)):
        notes.append(f"† {NOT_RANKABLE}")
    return [*notes, *check.notes]


def _measured_figures(check: ClaimCheck) -> list[Measured]:
    return [measured for row in check.rows for measured in (row.on_sample, row.on_corpus) if measured]


def _finding(check: ClaimCheck) -> str:
    checked = [row.agrees for row in check.rows if row.agrees is not None]
    if checked:
        return f"{sum(checked)} of the {len(checked)} figures that could be checked on the card's own sample agree."
    if any(row.on_corpus for row in check.rows):
        return "No figure could be checked on the card's own sample; some are measured on a corpus."
    if all(row.not_loaded for row in check.rows):
        return "These tokenizers could not be loaded, so the figures are as reported, unchecked."
    return "No figure could be checked, so they are as reported. The table says why."
