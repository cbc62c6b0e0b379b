"""Compare tokenizers across the languages of a corpus."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from pydantic import TypeAdapter, ValidationError

from ..bootstrap import RESAMPLES, SEED, interval
from ..corpora.corpus import Corpus, bundled_corpus
from ..errors import OptionError, TokenizerError, WorkerError
from ..hub.disk_cache import store
from ..tokenizer.handle import Tokenizer, distinct, signature_of, told_apart
from .comparison import Comparison, Inequality, Row, Verdict, gini
from .counting import (
    CountedText,
    Counting,
    Plan,
    Progress,
    Tallies,
    Tally,
    batches_of,
    counts_of_each,
    default_reference,
)
from .measures import MEASURES, Counts, Sum
from .request import DEFAULT_CONTEXT, CompareRequest

# MERGED Which tokenizer needs the fewest tokens for a language, and which are too close to call.


@dataclass(frozen=True)
class Standing:
    rank: int | None = None
    verdict: Verdict | None = None
    too_close_to: tuple[str, ...] = ()


def standings(counts: Mapping[str, Counts]) -> dict[str, Standing]:
    """By tokenizer, for one language. A tokenizer that loses the text, or learned from it, takes no part."""
    contenders = {}
    for name in counts:
        if counts[name].rankable and not counts[name].trained_on:
            contenders[name] = counts[name].tokens
    ties = {name: _too_close_to(name, contenders) for name in contenders}

    verdicts: dict[str, Verdict] = {}
    if contenders and len(counts) > 1:
        leader = min(contenders, key=lambda name: contenders[name].total)
        verdicts = _verdicts(leader, ties[leader])

    found = dict.fromkeys(counts, Standing())
    for name, tokens in contenders.items():
        ahead = sum(rival.total < tokens.total for rival in contenders.values())
        found[name] = Standing(ahead + 1, verdicts.get(name), ties[name])
    return found


def _verdicts(leader: str, tied_with_leader: tuple[str, ...]) -> dict[str, Verdict]:
    if not tied_with_leader:
        return {leader: "best"}
    return dict.fromkeys([leader, *tied_with_leader], "too close to call")


def _too_close_to(name: str, contenders: Mapping[str, Sum]) -> tuple[str, ...]:
    close = []
    for rival in contenders:
        if rival != name and not _differ(contenders[name], contenders[rival]):
            close.append(rival)
    return tuple(close)


def _differ(tokens: Sum, rival_tokens: Sum) -> bool:
    """Whether the interval of the paired difference excludes zero."""
    if tokens.resampled is None or rival_tokens.resampled is None:
        return False  # A single unit gives no interval, so it cannot tell any two apart.
    bounds = interval(tokens.resampled - rival_tokens.resampled)
    if bounds is None:
        return False
    low, high = bounds
    return low > 0 or high < 0


# MERGED From one language's counts to its rows.


def language_rows(code: str, counts: Mapping[str, Counts], *, premium_assumed: bool = False) -> list[Row]:
    """One for each tokenizer in `counts`."""
    standing_of = standings(counts)
    return [_row(name, code, counts[name], standing_of[name], premium_assumed) for name in counts]


def _row(tokenizer: str, code: str, counts: Counts, standing: Standing, premium_assumed: bool) -> Row:
    figures: dict[str, Any] = {}
    for measure in MEASURES.values():
        figures |= measure.row_fields(counts)
    return Row(
        tokenizer=tokenizer,
        language=code,
        tokens=counts.tokens.total,
        characters=counts.characters.total,
        words=counts.words.total if counts.words else None,
        lost_characters=counts.lost_characters,
        rankable=counts.rankable,
        rank=standing.rank,
        verdict=standing.verdict,
        too_close_to=standing.too_close_to,
        trained_on=counts.trained_on,
        premium_assumed=premium_assumed,
        **figures,
    )


# MERGED What a reader must know before trusting a comparison's figures.


_FEW_UNITS = 20
_MOST_NAMED = 4


def comparison_notes(
    plan: Plan, tokenizers: Sequence[Tokenizer], tallies: Mapping[str, Mapping[str, Tally]]
) -> tuple[str, ...]:
    return (*plan.corpus.notes, *_about_texts(plan), *_about_tokenizers(tokenizers, tallies))


def training_warnings(
    plan: Plan, tokenizers: Sequence[Tokenizer], tallies: Mapping[str, Mapping[str, Tally]]
) -> tuple[str, ...]:
    warnings = []
    for tokenizer in tokenizers:
        shares = {code: tallies[tokenizer.name][code].trained_on_share for code in plan.profiles}
        codes = [code for code in shares if tallies[tokenizer.name][code].trained_on]
        if codes:
            extent = "about" if len(codes) == 1 else "up to"
            warnings.append(
                f"{tokenizer.label} was trained on this text: on {extent} {max(shares.values()):.0%} of the lines "
                f"sampled in {_named(plan, codes)}. That flatters its figures, so compare on text that it has not seen."
            )
    return tuple(warnings)


def _about_texts(plan: Plan) -> Iterator[str]:
    corpus = plan.corpus
    groups = {placement.group for placement in corpus.placements.values()}
    has_aligned_texts = len(groups) < len(corpus.placements) or (corpus.aligned and len(corpus.languages) > 1)
    if plan.reference is None and has_aligned_texts:
        if default_reference(corpus):
            yield "To get a premium, choose as the reference a language that these are aligned with."
        else:
            yield "The corpus has no English, so choose a reference language to get a premium."

    profiles = plan.profiles
    most_units = max(profile.filled_units for profile in profiles.values())
    gapped: set[str] = set()
    for code, reference in plan.references.items():
        if code in profiles and reference in profiles:
            either = np.count_nonzero(profiles[code].is_filled | profiles[reference].is_filled)
            gapped.update(side for side in (code, reference) if profiles[side].filled_units < either)
    if with_gaps := [code for code in profiles if code in gapped]:
        yield f"Lines are missing in {_named(plan, with_gaps)}. A premium uses only the lines that both languages have."
    if most_units < _FEW_UNITS:
        yield f"With fewer than {_FEW_UNITS} lines, intervals and rankings are only a rough guide."

    not_composed = [code for code in profiles if not profiles[code].is_nfc]
    if not_composed:
        yield f"The text of {_named(plan, not_composed)} is not in composed form (NFC). It is measured as given."


def _about_tokenizers(tokenizers: Sequence[Tokenizer], tallies: Mapping[str, Mapping[str, Tally]]) -> Iterator[str]:
    for tokenizer in tokenizers:
        if any(tally.simplifies for tally in tallies[tokenizer.name].values()):
            yield (
                f"{tokenizer.label} takes case or accents away before cutting. "
                "That saves tokens, and is not counted as loss."
            )
    for tokenizer in tokenizers:
        if tokenizer.origin.note:
            yield f"{tokenizer.label}: {tokenizer.origin.note}"


def _named(plan: Plan, codes: Sequence[str]) -> str:
    """The first few languages by name, and a count of the rest."""
    titles = {language.code: language.title for language in plan.corpus.languages}
    named = ", ".join(titles[code] for code in codes[:_MOST_NAMED])
    if len(codes) > _MOST_NAMED:
        return f"{named} and {len(codes) - _MOST_NAMED} more"
    return named


# MERGED From the counts of a plan to a comparison, with its signature.


def summarise(
    plan: Plan,
    tokenizers: Sequence[Tokenizer],
    tallies: Mapping[str, Mapping[str, Tally]],
    baseline: str | None,
    context: int,
) -> Comparison:
    """`tallies` is by tokenizer name, then by language code."""
    if not tokenizers:
        raise OptionError("Choose at least one tokenizer.")
    if context < 1:
        raise OptionError("The context window must hold at least 1 token.")
    labels = {tokenizer.name: tokenizer.label for tokenizer in tokenizers}

    def counted_text(code: str) -> CountedText:
        return CountedText(plan.profiles[code], {name: tallies[name][code] for name in labels})

    codes_by_reference: dict[str | None, list[str]] = {}
    for language in plan.languages:
        reference = plan.references.get(language.code)
        # A draft may not have counted every table's reference yet.
        codes_by_reference.setdefault(reference if reference in plan.profiles else None, []).append(language.code)
    rows_of = {}
    for reference, codes in codes_by_reference.items():
        against = counted_text(reference) if reference else None
        all_counts = counts_of_each(list(map(counted_text, codes)), against, baseline, context)
        for code, counts in zip(codes, all_counts, strict=True):
            is_assumed = reference is not None and plan.corpus.alignment([code, reference]) == "assumed"
            rows_of[code] = language_rows(code, counts, premium_assumed=is_assumed)
    rows_by_language = [rows_of[language.code] for language in plan.languages]

    rows: list[Row] = []
    inequality = []
    for tokenizer_rows in zip(*rows_by_language, strict=True):
        rows += tokenizer_rows
        inequality.append(_inequality(tokenizer_rows))
    warnings = training_warnings(plan, tokenizers, tallies)
    return Comparison(
        signature=_signature(plan, tokenizers, baseline, context),
        rows=tuple(rows),
        inequality=tuple(inequality),
        languages=plan.languages,
        labels=labels,
        reference=plan.reference,
        baseline=baseline,
        context=context,
        notes=(*warnings, *comparison_notes(plan, tokenizers, tallies)),
        warnings=warnings,
        alignment_notes=plan.corpus.alignment_notes,
        reference_codes=frozenset(plan.references.values()),
    )


def _inequality(rows: Sequence[Row]) -> Inequality:
    """Of one tokenizer. It takes at least two languages, each with a premium."""
    premiums = [row.premium for row in rows if row.premium]
    coefficient = None
    if len(rows) > 1 and len(premiums) == len(rows):
        coefficient = gini(premiums)
    is_assumed = coefficient is not None and any(row.premium_assumed for row in rows)
    return Inequality(rows[0].tokenizer, coefficient, all(row.premium_rankable for row in rows), is_assumed)


def _signature(plan: Plan, tokenizers: Sequence[Tokenizer], baseline: str | None, context: int) -> str:
    texts = hashlib.sha256()
    for code in sorted(plan.profiles):
        texts.update(f"{code}{plan.profiles[code].digest}".encode())
    reference = plan.reference.code if plan.reference else "none"
    return signature_of(
        tokenizers,
        f"corpus:{plan.corpus.name}#{texts.hexdigest()[:10]}",
        f"languages:{len(plan.languages)}",
        f"reference:{reference}",
        f"baseline:{baseline or 'none'}",
        f"context:{context}",
        "bos-eos:no",
        f"bootstrap:{RESAMPLES},seed={SEED}",
    )


# MERGED Comparisons of the bundled text kept on disk, so that a chart that took long is there at once after a
# MERGED restart.


MOST_KEPT = 50


class Archive:
    """Only a convenience: a disk that is full, read-only or damaged costs nothing but the counting."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._json = TypeAdapter(Comparison)

    def get(self, request: CompareRequest) -> Comparison | None:
        with suppress(OSError, ValidationError):
            return self._json.validate_json(self._path(request).read_bytes())
        return None

    def put(self, request: CompareRequest, comparison: Comparison) -> None:
        with suppress(OSError):
            store(self._path(request), self._json.dump_json(comparison))
            oldest_first = sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)
            for path in oldest_first[:-MOST_KEPT]:
                path.unlink()

    def _path(self, request: CompareRequest) -> Path:
        # The library's digest stands for the bundled text.
        question = replace(request, corpus=Corpus(request.corpus.name, (), {}))
        key = repr((_library_digest(), question))
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


@cache
def _library_digest() -> str:
    """Of our code and the bundled text, so that a correction is never hidden by an older result."""
    digest = hashlib.sha256(tokenizers.__version__.encode())
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix in (".py", ".txt", ".tsv"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


# MERGED Compare tokenizers across the languages of a corpus.


def compare(
    tokenizers: Sequence[Tokenizer],
    corpus: Corpus | None = None,
    *,
    languages: Sequence[str] | None = None,
    reference: str | None = None,
    baseline: Tokenizer | None = None,
    context: int = DEFAULT_CONTEXT,
    detailed: bool = False,
) -> Comparison:
    """Measure each tokenizer on each language of `corpus`, by default the bundled text.

    `languages` and `reference` take codes or names; `["all"]` is every language. `baseline` is the tokenizer
    that savings are against. `detailed` adds the measures that are slow to count, such as `whole_words`.
    Different tokenizers of one name are told apart, in the order given, as `name`, `name (2)` and so on.
    """
    named = told_apart([*tokenizers, baseline] if baseline else tokenizers)
    baselines = [named[-1].name] if baseline else []
    request = CompareRequest(
        distinct(named), corpus or bundled_corpus(), languages, reference, baselines, context, detailed
    )
    return run_comparison(request, Counting())


def run_comparison(request: CompareRequest, counting: Counting) -> Comparison:
    plan = counting.plan(request)
    done: dict[str, Tallies] = {}
    for tokenizer in request.tokenizers:
        try:
            done[tokenizer.name] = _count(tokenizer, request, plan, counting, done)
        except (TokenizerError, WorkerError) as error:
            counting.leave_out(tokenizer, error)
    return _summary(request, plan, done)


def _count(
    tokenizer: Tokenizer, request: CompareRequest, plan: Plan, counting: Counting, done: Mapping[str, Tallies]
) -> Tallies:
    tallies = counting.known(tokenizer, plan, request.detailed)
    missing = [code for code in plan.profiles if code not in tallies]
    missing.sort(key=plan.is_reference, reverse=True)  # A draft needs the reference.
    draft = partial(_draft, request, plan, done, tokenizer, tallies)
    for batch in batches_of(tokenizer, plan, missing, request.detailed, counting.batch_characters):
        share = (len(done) + len(tallies) / len(plan.profiles)) / len(request.tokenizers)
        counting.report(Progress(tokenizer, share, len(done), draft))
        tallies.update(counting.count(batch, plan))
    return tallies


def _summary(request: CompareRequest, plan: Plan, tallies: Mapping[str, Tallies]) -> Comparison:
    counted = [tokenizer for tokenizer in request.tokenizers if tokenizer.name in tallies]
    baselines = [name for name in request.baselines if name in tallies]
    baseline = baselines[0] if baselines else None
    return summarise(plan, counted, tallies, baseline, request.context)


def _draft(
    request: CompareRequest, plan: Plan, done: Mapping[str, Tallies], current: Tokenizer, so_far: Tallies
) -> Comparison | None:
    if done:
        return _summary(request, plan, done)
    languages = tuple(language for language in plan.languages if language.code in so_far)
    lacks_reference = plan.reference is not None and plan.reference.code not in so_far
    if not languages or lacks_reference:
        return None
    profiles = {code: plan.profiles[code] for code in so_far}
    return _summary(request, replace(plan, languages=languages, profiles=profiles), {current.name: so_far})
