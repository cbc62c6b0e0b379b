"""What a reader must know before trusting a comparison's figures."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..tokenizer.handle import Tokenizer
from .plan import Plan, default_reference
from .tally import Tally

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
