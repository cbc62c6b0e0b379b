"""Compare tokenizers across the languages of a corpus.

`run_comparison` has the texts counted, and `summarise` turns the counts into rows. It sums each text's units, with
bootstrap resamples of those sums, computes every measure from them, and ranks the tokenizers within each language.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from ..bootstrap import RESAMPLES, SEED, Floats, interval, resampled_sums
from ..corpora.corpus import Corpus, bundled_corpus
from ..corpora.domains import in_every_domain
from ..errors import OptionError, TokenizerError, WorkerError
from ..hub.disk_cache import store
from ..output.blocks import first_few
from ..tokenizer.handle import Tokenizer, distinct, is_rankable, signature_of, told_apart
from .comparison import DEFAULT_CONTEXT, CompareRequest, Comparison, Inequality, Row, Verdict, gini
from .counting import Counting, Plan, Progress, Tallies, Tally, default_reference
from .measures import MEASURES, Counts, Sum
from .tally_cache import own_tallies

MOST_KEPT = 50
_FEW_UNITS = 20
_MOST_NAMED = 4
# Resampling this many values together is quick, and needs little memory however long the corpus is.
_VALUES_AT_ONCE = 1_000_000

_TalliesByName = Mapping[str, Mapping[str, Tally]]
"""Tallies by tokenizer name, and then by language code."""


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
    corpus = corpus or bundled_corpus()
    languages = in_every_domain(corpus, languages)
    request = CompareRequest(distinct(named), corpus, languages, reference, baselines, context, detailed)
    return run_comparison(request, Counting(own_tallies()))


def run_comparison(request: CompareRequest, counting: Counting) -> Comparison:
    plan = counting.plan(request)
    done: dict[str, Tallies] = {}
    for tokenizer in request.tokenizers:
        try:
            tallies = counting.known(tokenizer, plan, request.detailed)
            missing = [code for code in plan.profiles if code not in tallies]
            missing.sort(key=plan.is_reference, reverse=True)  # A draft needs the reference.
            draft = partial(_draft, request, plan, done, tokenizer, tallies)
            for batch in counting.batches(tokenizer, plan, missing, request.detailed):
                share = (len(done) + len(tallies) / len(plan.profiles)) / len(request.tokenizers)
                counting.report(Progress(tokenizer, share, len(done), draft))
                tallies.update(counting.count(batch, plan))
            done[tokenizer.name] = tallies
        except (TokenizerError, WorkerError) as error:
            counting.leave_out(tokenizer, error)
    return _summary(request, plan, done)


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


def summarise(
    plan: Plan, tokenizers: Sequence[Tokenizer], tallies: _TalliesByName, baseline: str | None, context: int
) -> Comparison:
    if not tokenizers:
        raise OptionError("Choose at least one tokenizer.")
    if context < 1:
        raise OptionError("The context window must hold at least 1 token.")
    tallies = {tokenizer.name: tallies[tokenizer.name] for tokenizer in tokenizers}

    rows_by_language = []
    lowest_premiums: set[tuple[str, str]] = set()
    for code, counts in _counts_by_language(plan, tallies, baseline, context):
        reference = _counted_reference(plan, code)
        is_assumed = reference is not None and plan.corpus.alignment([code, reference]) == "assumed"
        rows_by_language.append(_language_rows(code, counts, is_assumed))
        if code not in plan.references.values():
            lowest_premiums.update((name, code) for name in _with_lowest_premium(counts))
    rows_by_tokenizer = list(zip(*rows_by_language, strict=True))

    warnings = _training_warnings(plan, tokenizers, tallies)
    return Comparison(
        signature=_signature(plan, tokenizers, baseline, context),
        rows=tuple(row for rows in rows_by_tokenizer for row in rows),
        inequality=tuple(map(_inequality, rows_by_tokenizer)),
        languages=plan.languages,
        labels={tokenizer.name: tokenizer.label for tokenizer in tokenizers},
        reference=plan.reference,
        baseline=baseline,
        context=context,
        notes=(*warnings, *plan.corpus.notes, *_about_texts(plan), *_about_tokenizers(tokenizers, tallies)),
        warnings=warnings,
        alignment_notes=plan.corpus.alignment_notes,
        reference_codes=frozenset(plan.references.values()),
        corpus=plan.corpus.name,
        versions={tokenizer.name: tokenizer.version for tokenizer in tokenizers},
        lowest_premiums=frozenset(lowest_premiums),
    )


def _counted_reference(plan: Plan, code: str) -> str | None:
    """The text that a language's premium is against. A draft may not have counted every table's reference yet."""
    reference = plan.references.get(code)
    return reference if reference in plan.profiles else None


def _counts_by_language(
    plan: Plan, tallies: _TalliesByName, baseline: str | None, context: int
) -> Iterator[tuple[str, dict[str, Counts]]]:
    """Each language's code, with its counts by tokenizer name."""
    # Languages are resampled in groups, because the time goes in reading the draws, which they share.
    most_units = max(RESAMPLES, *(profile.characters.size for profile in plan.profiles.values()))
    group_size = max(_VALUES_AT_ONCE // ((2 + 3 * len(tallies)) * most_units), 1)
    codes = (language.code for language in plan.languages)
    while group := list(islice(codes, group_size)):
        own = _sums([_own_series(plan, tallies, code) for code in group])
        shared = _sums([_shared_series(plan, tallies, code) for code in group])
        for code, own_sums, shared_sums in zip(group, own, shared, strict=True):
            yield code, _counts(plan, tallies, code, own_sums, shared_sums, baseline, context)


def _own_series(plan: Plan, tallies: _TalliesByName, code: str) -> Floats:
    """Over the units that a language has: a row for each tokenizer's tokens, then characters, then any words."""
    profile = plan.profiles[code]
    series = [*(tally[code].tokens for tally in tallies.values()), profile.characters]
    if profile.words is not None:
        series.append(profile.words)
    return np.array(series, dtype=np.float64)[:, profile.is_filled]


def _shared_series(plan: Plan, tallies: _TalliesByName, code: str) -> Floats:
    """Over the units that a language and its reference both have: each tokenizer's tokens in one, then the other."""
    reference = _counted_reference(plan, code)
    if reference is None:
        return np.zeros((0, 0))
    series = [tally[side].tokens for tally in tallies.values() for side in (code, reference)]
    return np.array(series, dtype=np.float64)[:, plan.profiles[code].is_filled & plan.profiles[reference].is_filled]


def _sums(tables: Sequence[Floats]) -> Iterator[list[Sum]]:
    """For each table, the sum of each of its rows."""
    for table, resampled in zip(tables, resampled_sums(*tables), strict=True):
        totals = table.sum(axis=1).astype(np.int64).tolist()
        yield [Sum(total, None if resampled is None else resampled[row]) for row, total in enumerate(totals)]


def _counts(
    plan: Plan,
    tallies: _TalliesByName,
    code: str,
    own: Sequence[Sum],
    shared: Sequence[Sum],
    baseline: str | None,
    context: int,
) -> dict[str, Counts]:
    """`own` and `shared` are the sums of the language's `_own_series` and `_shared_series`."""

    def keeps_text(name: str, text: str) -> bool:
        tally = tallies[name][text]
        return is_rankable(
            tokens=int(tally.tokens.sum()),
            lost_characters=tally.lost_characters,
            non_space_characters=plan.profiles[text].non_space_characters,
        )

    profile = plan.profiles[code]
    reference = _counted_reference(plan, code)
    tokens = dict(zip(tallies, own, strict=False))
    characters, *words = own[len(tallies) :]
    counts = {}
    for index, name in enumerate(tallies):
        tally = tallies[name][code]
        counts[name] = Counts(
            tokens=tokens[name],
            characters=characters,
            words=words[0] if words else None,
            baseline_tokens=tokens[baseline] if baseline else None,
            shared_tokens=shared[2 * index] if shared else None,
            reference_tokens=shared[2 * index + 1] if shared else None,
            units=profile.filled_units,
            bytes=profile.bytes,
            non_space_characters=profile.non_space_characters,
            lost_characters=tally.lost_characters,
            distinct_tokens=tally.distinct_tokens,
            vocabulary_size=tally.vocabulary_size,
            renyi_efficiency=tally.renyi_efficiency,
            details=tally.details,
            context=context,
            trained_on=tally.trained_on,
            rankable=keeps_text(name, code),
            baseline_rankable=baseline is None or keeps_text(baseline, code),
            reference_rankable=reference is None or keeps_text(name, reference),
        )
    return counts


def _language_rows(code: str, counts_by_name: Mapping[str, Counts], premium_assumed: bool) -> list[Row]:
    """A row for each tokenizer, ranked by tokens. One that loses the text, or learned from it, takes no rank."""
    contenders = {name: each.tokens for name, each in counts_by_name.items() if each.rankable and not each.trained_on}
    ties = {
        name: tuple(
            rival
            for rival, other in contenders.items()
            if rival != name and not _differ(tokens.resampled, other.resampled)
        )
        for name, tokens in contenders.items()
    }
    verdicts: dict[str, Verdict] = {}
    if contenders and len(counts_by_name) > 1:
        leader = min(contenders, key=lambda name: contenders[name].total)
        verdicts = dict.fromkeys([leader, *ties[leader]], "too close to call" if ties[leader] else "best")

    rows = []
    for name, counts in counts_by_name.items():
        figures: dict[str, Any] = {}
        for measure in MEASURES.values():
            figures |= measure.row_fields(counts)
        ahead = sum(rival.total < counts.tokens.total for rival in contenders.values())
        rows.append(
            Row(
                tokenizer=name,
                language=code,
                tokens=counts.tokens.total,
                characters=counts.characters.total,
                words=counts.words.total if counts.words else None,
                lost_characters=counts.lost_characters,
                rankable=counts.rankable,
                rank=ahead + 1 if name in contenders else None,
                verdict=verdicts.get(name),
                too_close_to=ties.get(name, ()),
                trained_on=counts.trained_on,
                premium_assumed=premium_assumed,
                **figures,
            )
        )
    return rows


def _with_lowest_premium(counts_by_name: Mapping[str, Counts]) -> list[str]:
    """The tokenizer with the lowest premium, and those that the paired test cannot tell from it."""
    if len(counts_by_name) < 2:
        return []
    premiums = {}
    for name, counts in counts_by_name.items():
        own, reference = counts.shared_tokens, counts.reference_tokens
        can_win = counts.rankable and counts.reference_rankable and not counts.trained_on
        if can_win and own and reference and reference.total:
            resampled = None
            if own.resampled is not None and reference.resampled is not None:
                resampled = own.resampled / np.maximum(reference.resampled, 1)
            premiums[name] = (own.total / reference.total, resampled)
    if not premiums:
        return []
    _, lowest = min(premiums.values(), key=lambda premium: premium[0])
    return [name for name, (_, resampled) in premiums.items() if not _differ(resampled, lowest)]


def _differ(resampled: Floats | None, rival: Floats | None) -> bool:
    """Whether the interval of the paired difference excludes zero."""
    if resampled is None or rival is None:
        return False  # A single unit gives no interval, so it cannot tell any two apart.
    bounds = interval(resampled - rival)
    if bounds is None:
        return False
    low, high = bounds
    return low > 0 or high < 0


def _inequality(rows: Sequence[Row]) -> Inequality:
    """`rows` are those of one tokenizer."""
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


def _training_warnings(plan: Plan, tokenizers: Sequence[Tokenizer], tallies: _TalliesByName) -> tuple[str, ...]:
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


def _about_tokenizers(tokenizers: Sequence[Tokenizer], tallies: _TalliesByName) -> Iterator[str]:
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
    return first_few([titles[code] for code in codes], _MOST_NAMED)


class Archive:
    """Comparisons of the bundled text, kept on disk so that a slow chart is there at once after a restart.

    It is only a convenience: a disk that is full, read-only or damaged costs nothing but the counting.
    """

    def __init__(self, folder: Path) -> None:
        from pydantic import TypeAdapter  # Only the page keeps an archive, and the import is slow.

        self._folder = folder
        self._json = TypeAdapter(Comparison)

    def get(self, request: CompareRequest) -> Comparison | None:
        with suppress(OSError, ValueError):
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
    """A hash of our code and the bundled text, so that a correction is never hidden by an older result."""
    digest = hashlib.sha256(tokenizers.__version__.encode())
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix in (".py", ".txt", ".tsv"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
