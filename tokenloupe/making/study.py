"""A run's result as one table and one figure: what each tokenizer costs, and what a model makes of it, in each domain.

A `Study` is plain figures and names, with none of the user's text. Each folder's stats.json holds it, so that a report
can show it again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from typing import Literal

from ..comparing.comparison import Row
from ..output.blocks import Cell, Panel, Plot, Point, Series, Table, percent, two_places, with_interval
from .bits import Bits, BitsTable
from .lineup import method_title
from .recipe import Recipe
from .result import Adapted, Made, Outcome, Trained

FIGURE_FILE = "study.svg"

_MOST_TEXTS = 6
_SEEN = "‡"
_MODEL_OPTIONS = ("embedding_model", "embedding_width", "other_parameters")
RARE_MEANING = "A rare token occurs five times or fewer in the training text."


@dataclass(frozen=True)
class Score:
    """One tokenizer on one text."""

    chars_per_token: float | None
    lost_share: float
    fewest_tokens: bool = False
    """It is the best, or a paired test cannot tell it from the best. So too for the fewest bits."""
    bits_per_character: float | None = None
    fewest_bits: bool = False
    neural_bits_per_character: float | None = None
    fewest_neural_bits: bool = False
    trained_on: bool = False
    bits_trained_on: bool = False
    """A baseline's model learns from the run's training text, so it may know a text that the baseline does not."""


@dataclass(frozen=True)
class Entry:
    """One tokenizer: a row of the table."""

    tokenizer: str
    method: str
    """What heads its row, and names its line in the figure. A baseline has its label."""
    size: int
    scores: Mapping[str, Score] = field(default_factory=dict)
    """By the code of the text."""
    role: Literal["made", "rival", "baseline"] = "made"
    recipe: str | None = None
    picked: bool = False
    passed: bool = True
    further: Mapping[str, str] = field(default_factory=dict)
    """By heading, any other figures that the advice or the request turns on."""


@dataclass(frozen=True)
class Study:
    entries: tuple[Entry, ...]
    texts: Mapping[str, str]
    """The name of each text that was scored on, by its code: a language, a domain, or a domain in one language."""
    measured_on: str
    """Such as "held-out text"."""
    domains: tuple[str, ...] = ()
    """Their names, if the user named any. The held-out text is the first."""
    advice: str | None = None
    notes: tuple[str, ...] = ()
    signature: str | None = None

    @property
    def has_bits(self) -> bool:
        return any(score.bits_per_character for entry in self.entries for score in entry.scores.values())


@dataclass(frozen=True)
class _Measure:
    heading: str
    value: Callable[[Score], float | None]
    write: Callable[[float], str]
    is_best: Callable[[Score], bool] = lambda _: False
    is_flattered: Callable[[Score], bool] = lambda _: False


_CHARACTERS = _Measure(
    "Chars/token", attrgetter("chars_per_token"), two_places, attrgetter("fewest_tokens"), attrgetter("trained_on")
)
_BITS = _Measure(
    "Bits/char",
    attrgetter("bits_per_character"),
    "{:.3f}".format,
    attrgetter("fewest_bits"),
    attrgetter("bits_trained_on"),
)
_NEURAL_BITS = replace(
    _BITS,
    heading="Neural bits/char",
    value=attrgetter("neural_bits_per_character"),
    is_best=attrgetter("fewest_neural_bits"),
)
_LOSS = _Measure("Loss", attrgetter("lost_share"), percent)


def study_of(outcome: Outcome[Made]) -> Study:
    """The new tokenizers come first, then other methods' and the baselines. A base leads its adaptations."""
    comparison = outcome.comparison
    scores = _scores(outcome)
    made_entries = {}
    for made in outcome.results:
        name = made.method_label if isinstance(made, Adapted) else made.tokenizer.name
        made_entries[name] = Entry(
            tokenizer=made.tokenizer.name,
            method=made.method_label if isinstance(made, Adapted) else method_title(made.recipe),
            size=made.size if isinstance(made, Adapted | Trained) else made.trial.size,
            scores=scores.get(name, {}),
            recipe=made.trial.recipe or None,
            picked=outcome.recommended is not None and made is outcome.featured,
            passed=made.passed,
            further=_further(outcome, made),
        )
    entries = dict(made_entries)
    if comparison:
        entries = {}
        for name, label in comparison.labels.items():
            is_baseline = name in outcome.baselines
            method = label if is_baseline or isinstance(outcome.featured, Adapted) else "Plain BPE"
            other = Entry(name, method, outcome.sizes[name], scores[name], "baseline" if is_baseline else "rival")
            entries[name] = made_entries.get(name, other)

    measured_on = "the test text" if outcome.has_test else "held-out text"
    if outcome.domains:
        measured_on = "each domain"
    elif comparison and len(comparison.languages) == 1:
        measured_on += f" in {comparison.languages[0].name}"
    return Study(
        entries=tuple(entries.values()),
        texts=comparison.language_names() if comparison else {},
        measured_on=measured_on,
        domains=outcome.domains,
        advice=outcome.recommended.reason if outcome.recommended else None,
        notes=tuple(_notes(outcome, entries.values())),
        signature=comparison.signature if comparison else None,
    )


def study_table(study: Study, *, in_full: bool = False) -> Table:
    """Among many texts, a domain's languages share its columns, which then hold a range, unless it is `in_full`."""
    scores = [score for entry in study.entries for score in entry.scores.values()]
    measures = [_CHARACTERS, *(each for each in (_BITS, _NEURAL_BITS) if any(map(each.value, scores))), _LOSS]
    groups = _groups(study, in_full=in_full)
    further = list(dict.fromkeys(heading for entry in study.entries for heading in entry.further))
    leading = ["Tokenizer", "Size", *further]

    rows = []
    best = []
    for number, entry in enumerate(study.entries):
        mark = " ✓ pick" if entry.picked else "" if entry.passed else " ✗ failed"
        row: list[Cell] = [entry.method + mark, entry.size, *map(entry.further.get, further)]
        for _, codes in groups:
            own = [entry.scores[code] for code in codes if code in entry.scores]
            for measure in measures:
                if len(own) == 1 and len(study.entries) > 1 and measure.is_best(own[0]):
                    best.append((number, len(row)))
                row.append(_cell(measure, own))
        rows.append(row)

    is_grouped = len(study.texts) > 1 or bool(study.domains)
    notes = [_meaning(study)] if groups else []
    if any(len(codes) > 1 for _, codes in groups):
        notes.append("A range runs from the language with the lowest figure to that with the highest.")
    if any(score.trained_on or score.bits_trained_on for score in scores):
        learner = "The tokenizer, or the model that gives its bits," if study.has_bits else "It"
        notes.append(f"{_SEEN} {learner} learned from part of this text, which flatters it.")
    kinds = ["" if entry.role == "baseline" else entry.method for entry in study.entries]
    named = "Characters per token, bits per character" if study.has_bits else "Characters per token"
    return Table(
        columns=[*leading, *(measure.heading for _ in groups for measure in measures)],
        rows=rows,
        notes=[*notes, *study.notes],
        best=best,
        groups=[*[""] * len(leading), *(name for name, _ in groups for _ in measures)] if is_grouped else (),
        breaks=[number for number in range(1, len(kinds)) if kinds[number] != kinds[number - 1]],
        caption=f"{named} and lost characters on {study.measured_on}." if groups else "The tokenizers made.",
        label="study",
    )


def trade_plot(study: Study) -> Plot:
    """Bits against tokens, with a panel for each text. It is empty unless there are two points to compare."""
    panels = []
    for code, name in study.texts.items():
        lines: dict[tuple[str, bool], list[Point]] = {}
        for entry in study.entries:
            score = entry.scores.get(code)
            if score is None or score.bits_trained_on or not entry.passed:
                continue
            if score.chars_per_token and score.bits_per_character:
                is_line = entry.role != "baseline"
                label = _short(entry.size) if is_line else ""
                point = Point(100 / score.chars_per_token, score.bits_per_character, label, entry.picked)
                lines.setdefault((entry.method, is_line), []).append(point)
        if sum(map(len, lines.values())) > 1:
            panels.append(Panel(name, [Series(method, points, is_line) for (method, is_line), points in lines.items()]))
    note = "Lower is better on both axes: a model learns better further down, and texts are shorter further left."
    if any(entry.picked for entry in study.entries):
        note += " The ring marks the pick."
    if len(panels) > _MOST_TEXTS:
        note += f" These are the first {_MOST_TEXTS} of {len(panels)} texts."
    caption = f"Bits per character against tokens on {study.measured_on}, with each point's vocabulary size."
    return Plot("Tokens per 100 characters", "Bits per character", panels[:_MOST_TEXTS], [note], caption)


def is_abridged(study: Study) -> bool:
    return len(_groups(study, in_full=False)) < len(study.texts)


def _scores(outcome: Outcome[Made]) -> dict[str, dict[str, Score]]:
    """By the tokenizer's name in the comparison, and then by the text's code."""
    rows = outcome.comparison.rows if outcome.comparison else ()

    def bits(table: BitsTable | None, row: Row) -> Bits | None:
        return table.figures.get(row.tokenizer, {}).get(row.language) if table else None

    scores: dict[str, dict[str, Score]] = {}
    for row in rows:
        ngram, neural = bits(outcome.bits, row), bits(outcome.neural, row)
        scores.setdefault(row.tokenizer, {})[row.language] = Score(
            chars_per_token=row.chars_per_token,
            lost_share=row.lost_share,
            fewest_tokens=row.verdict is not None,
            bits_per_character=ngram.per_character if ngram else None,
            fewest_bits=bool(ngram and ngram.ties_best),
            neural_bits_per_character=neural.per_character if neural else None,
            fewest_neural_bits=bool(neural and neural.ties_best and not row.trained_on),
            trained_on=row.trained_on,
            bits_trained_on=bool(ngram and ngram.trained_on),
        )
    return scores


def _further(outcome: Outcome[Made], made: Made) -> dict[str, str]:
    trial = made.trial
    further = {}
    if trial.score and len(outcome.recipes) == 1:
        further[trial.score.goal.name.capitalize()] = with_interval(trial.score.value, trial.score.interval)
    if outcome.recommended and (trial.score or not trial.bits) and len(outcome.recipes) == 1:
        further["Rare tokens"] = f"{trial.rare:,} ({trial.rare_share:.0%})"
    asks_about_a_model = any(getattr(made.recipe, name) != Recipe.model_fields[name].default for name in _MODEL_OPTIONS)
    if isinstance(made, Trained) and asks_about_a_model:
        further["Embedding share"] = percent(made.embedding_share)
    return further


def further_meanings(outcome: Outcome[Made], entries: Iterable[Entry]) -> Iterator[str]:
    """What the table's further columns mean, for its notes and for a paper's methods."""
    headings = {heading for entry in entries for heading in entry.further}
    if "Rare tokens" in headings:
        yield RARE_MEANING
    if "Embedding share" in headings and isinstance(outcome.featured, Trained):
        yield embedding_note(outcome.featured)


def choosing_text(outcome: Outcome[Made]) -> str | None:
    """Where the advice's bits and tokens come from. None if it followed a goal of its own, or nothing was held out."""
    trial = outcome.featured.trial
    if trial.held_out_tokens is None or (trial.score and len(outcome.recipes) == 1):
        return None
    return "a second run, with part of the training text held out" if outcome.has_test else "the held-out text"


def _notes(outcome: Outcome[Made], entries: Iterable[Entry]) -> Iterator[str]:
    yield from further_meanings(outcome, entries)
    if outcome.recommended and (outcome.has_test or outcome.domains):
        source = choosing_text(outcome)
        yield f"No test had a say in the pick{f': its figures are from {source}' if source else ''}."
    if outcome.bits and outcome.comparison:
        labels: dict[str, list[str]] = {}
        for name, by_text in outcome.bits.figures.items():
            if reason := next((bits.reason for bits in by_text.values() if bits.reason), None):
                labels.setdefault(reason, []).append(outcome.comparison.labels[name])
        yield from (f"No bits per character for {', '.join(names)}. {reason}" for reason, names in labels.items())


def embedding_note(made: Trained) -> str:
    return f"Embedding share: the part of a model that only stores tokens, for {made.model.description}."


def _groups(study: Study, *, in_full: bool) -> list[tuple[str, list[str]]]:
    """Each heading above the measures, with the codes of the texts under it."""
    if in_full or len(study.texts) <= _MOST_TEXTS:
        return [(name, [code]) for code, name in study.texts.items()]
    if not study.domains:
        return [(f"{len(study.texts)} languages", list(study.texts))]
    by_domain = {name: list(codes) for name, codes in groupby(study.texts, lambda code: code.partition("/")[0])}
    return [(f"{name}, {len(codes)} languages" if codes[1:] else name, codes) for name, codes in by_domain.items()]


def _cell(measure: _Measure, scores: Sequence[Score]) -> str | None:
    values = [value for score in scores if (value := measure.value(score)) is not None]
    if not values or len(values) < len(scores):
        return None
    text = "–".join(dict.fromkeys(map(measure.write, (min(values), max(values)))))
    return text + _SEEN if any(map(measure.is_flattered, scores)) else text


def _meaning(study: Study) -> str:
    bits = ", and a model learns better with fewer bits per character" if study.has_bits else ""
    return (
        f"Measured on {study.measured_on}. Texts are shorter with more characters per token{bits}. "
        "Loss is the share of characters that are unknown or dropped."
    )


def _short(size: int) -> str:
    return f"{size // 1000}k" if size and size % 1000 == 0 else f"{size:,}"
