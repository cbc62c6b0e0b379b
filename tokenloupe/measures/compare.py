"""Compare tokenizers across the languages of a corpus."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..corpora.corpus import Corpus
from ..corpora.languages import Language, find_language, require_language
from ..corpora.udhr import bundled_corpus
from ..errors import OptionError
from ..tokenizer.bulk import bulk_encoder
from ..tokenizer.tokenizer import Tokenizer
from ..version import __version__
from .bootstrap import RESAMPLES, SEED
from .distribution import gini
from .profile import Profile, profile
from .results import Comparison, Inequality, Row
from .rows import rows_by_language
from .tally import Tally, tally_each

DEFAULT_CONTEXT = 4096
_FEW_UNITS = 20


@dataclass(frozen=True)
class Plan:
    """What to count. The page counts it piece by piece, so that it can show progress and cancel."""

    corpus: Corpus
    languages: tuple[Language, ...]
    reference: Language | None
    profiles: Mapping[str, Profile]
    """For the languages and the reference, by code."""

    @property
    def characters(self) -> int:
        return sum(int(text.characters.sum()) for text in self.profiles.values())

    def is_reference(self, code: str) -> bool:
        return self.reference is not None and self.reference.code == code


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
    that savings are against. `detailed` adds `whole_words` and `round_trip_rate`, which are slow to count.
    """
    corpus = corpus or bundled_corpus()
    chosen = list({each.name: each for each in [*tokenizers, *filter(None, [baseline])]}.values())
    with ThreadPoolExecutor(1) as meanwhile:
        if chosen and not detailed and not languages:  # The faster engine loads without the GIL.
            meanwhile.submit(bulk_encoder, chosen[0], corpus.rough_characters)
        plan = plan_comparison(corpus, languages, reference, {})
    tallies = {each.name: tally_plan(each, plan, detailed) for each in chosen}
    return summarise(plan, chosen, tallies, baseline.name if baseline else None, context)


def plan_comparison(
    corpus: Corpus, languages: Sequence[str] | None, reference: str | None, profiles: dict[str, Profile]
) -> Plan:
    """`profiles` holds those of `corpus` that are known, and gains the rest."""
    queries = [languages] if isinstance(languages, str) else list(dict.fromkeys(languages or corpus.default_codes))
    by_code = {language.code: language for language in corpus.languages}
    chosen = corpus.languages
    if queries and queries != ["all"]:
        chosen = tuple(dict.fromkeys(by_code.get(each) or require_language(chosen, each) for each in queries))
    named = require_language(corpus.languages, reference) if reference else None
    against = (named or default_reference(corpus)) if corpus.aligned else None
    codes = dict.fromkeys(language.code for language in (*chosen, *filter(None, [against])))
    profiles.update({code: profile(corpus.readers[code]()) for code in codes if code not in profiles})
    return Plan(corpus, chosen, against, {code: profiles[code] for code in codes})


def tally_plan(tokenizer: Tokenizer, plan: Plan, detailed: bool = False) -> dict[str, Tally]:
    return tally_each(tokenizer, {code: plan.corpus.readers[code] for code in plan.profiles}, detailed, plan.characters)


def default_reference(corpus: Corpus) -> Language | None:
    return find_language(corpus.languages, "eng_Latn") or find_language(corpus.languages, "English")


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
    counted = {
        code: (text, {each.name: tallies[each.name][code] for each in tokenizers})
        for code, text in plan.profiles.items()
    }
    reference = counted[plan.reference.code] if plan.reference else None
    shown = {language.code: counted[language.code] for language in plan.languages}
    by_tokenizer = list(zip(*rows_by_language(shown, reference, baseline, context), strict=True))
    return Comparison(
        signature=_signature(plan, tokenizers, baseline, context),
        rows=tuple(row for rows in by_tokenizer for row in rows),
        inequality=tuple(map(_inequality, by_tokenizer)),
        languages=plan.languages,
        labels={each.name: each.label for each in tokenizers},
        reference=plan.reference,
        baseline=baseline,
        context=context,
        notes=_notes(plan, tokenizers, tallies),
    )


def _inequality(rows: Sequence[Row]) -> Inequality:
    costs = [row.premium for row in rows if row.premium]
    value = gini(costs) if len(costs) == len(rows) > 1 else None
    return Inequality(rows[0].tokenizer, value, all(row.premium_rankable for row in rows))


def signature_of(tokenizers: Sequence[Tokenizer], *parts: str) -> str:
    versions = ",".join(f"{each.name}@{each.version}" for each in tokenizers)
    return " | ".join([*parts[:1], f"tokenizers:{versions}", *parts[1:], f"tokenloupe:{__version__}"])


def _signature(plan: Plan, tokenizers: Sequence[Tokenizer], baseline: str | None, context: int) -> str:
    digests = "".join(f"{code}{text.digest}" for code, text in sorted(plan.profiles.items()))
    return signature_of(
        tokenizers,
        f"corpus:{plan.corpus.name}#{hashlib.sha256(digests.encode()).hexdigest()[:10]}",
        f"languages:{len(plan.languages)}",
        f"reference:{plan.reference.code if plan.reference else 'none'}",
        f"baseline:{baseline or 'none'}",
        f"context:{context}",
        "bos-eos:no",
        f"bootstrap:{RESAMPLES},seed={SEED}",
    )


def _notes(plan: Plan, tokenizers: Sequence[Tokenizer], tallies: Mapping[str, Mapping[str, Tally]]) -> tuple[str, ...]:
    notes = list(plan.corpus.notes)
    if plan.reference is None and plan.corpus.aligned and len(plan.corpus.languages) > 1:
        notes.append("The corpus has no English, so choose a reference language to get a premium.")
    filled = {code: int((text.characters > 0).sum()) for code, text in plan.profiles.items()}
    usual = max(filled.values())
    if plan.reference and (gaps := [code for code, count in filled.items() if count < usual]):
        notes.append(
            f"Lines are missing in {_some(plan, gaps)}. A premium uses only the lines that both languages have."
        )
    if usual < _FEW_UNITS:
        notes.append(f"With fewer than {_FEW_UNITS} lines, intervals and rankings are only a rough guide.")
    if mixed := [code for code, text in plan.profiles.items() if not text.is_nfc]:
        notes.append(f"The text of {_some(plan, mixed)} is not in composed form (NFC). It is measured as given.")
    notes += [
        f"{each.label} takes case or accents away before cutting. That saves tokens, and is not counted as loss."
        for each in tokenizers
        if any(own.simplifies for own in tallies[each.name].values())
    ]
    notes += [f"{each.label}: {each.origin.note}" for each in tokenizers if each.origin.note]
    return tuple(notes)


def _some(plan: Plan, codes: list[str]) -> str:
    titles = {each.code: each.title for each in plan.corpus.languages}
    return ", ".join(titles[code] for code in codes[:4]) + (f" and {len(codes) - 4} more" if len(codes) > 4 else "")
