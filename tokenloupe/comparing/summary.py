"""From the counts of a plan to a comparison, with its signature."""

import hashlib
from collections.abc import Mapping, Sequence

from ..bootstrap import RESAMPLES, SEED
from ..errors import OptionError
from ..tokenizer.handle import Tokenizer
from ..tokenizer.signature import signature_of
from .comparison import Comparison, Inequality, Row
from .comparison_notes import comparison_notes, training_warnings
from .distribution import gini
from .plan import Plan
from .rows import language_rows
from .summing import CountedText, counts_of_each
from .tally import Tally

DEFAULT_CONTEXT = 4096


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
