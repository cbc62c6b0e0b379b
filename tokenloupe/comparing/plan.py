"""What a comparison has to count."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..corpora.corpus import Corpus
from ..text.languages import Language, find_language, require_language
from ..tokenizer.handle import Tokenizer
from .profile import Profile, profile
from .tally import Tally, tally_each

EVERY_LANGUAGE = "all"


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    languages: tuple[Language, ...]
    reference: Language | None
    profiles: Mapping[str, Profile]
    """For the languages and the reference, by code."""
    references: Mapping[str, str] = field(default_factory=dict)
    """From the code of each language that gets a premium to that of its reference. Each table has its own."""

    @property
    def characters(self) -> int:
        return sum(map(self.characters_of, self.profiles))

    def characters_of(self, code: str) -> int:
        return int(self.profiles[code].characters.sum())

    def is_reference(self, code: str) -> bool:
        return code in self.references.values()


def plan_comparison(
    corpus: Corpus, languages: Sequence[str] | None, reference: str | None, profiles: dict[str, Profile]
) -> Plan:
    """`profiles` holds those of `corpus` that are known, and gains the rest."""
    chosen = _chosen_languages(corpus, languages)
    # A name that the corpus lacks is refused even where no premium can be given.
    against = require_language(corpus.languages, reference) if reference else default_reference(corpus)
    references = _references(corpus, chosen, against) if against else {}
    used = list(dict.fromkeys(references.values()))
    against = next((language for language in corpus.languages if language.code in used), None)
    if against and len(used) > 1:
        against = replace(against, name=corpus.placements[against.code].language.name)
    codes = [*(language.code for language in chosen), *used]
    for code in codes:
        if code not in profiles:
            profiles[code] = profile(corpus.readers[code]())
    return Plan(corpus, chosen, against, {code: profiles[code] for code in codes}, references)


def tally_plan(tokenizer: Tokenizer, plan: Plan, detailed: bool = False) -> dict[str, Tally]:
    texts = {code: plan.corpus.readers[code] for code in plan.profiles}
    return tally_each(tokenizer, texts, detailed, plan.characters)


def default_reference(corpus: Corpus) -> Language | None:
    return find_language(corpus.languages, "eng_Latn") or find_language(corpus.languages, "English")


def _chosen_languages(corpus: Corpus, languages: Sequence[str] | None) -> tuple[Language, ...]:
    if isinstance(languages, str):
        languages = [languages]
    queries = list(dict.fromkeys(languages or corpus.default_codes))
    if not queries or queries == [EVERY_LANGUAGE]:
        return corpus.languages
    by_code = {language.code: language for language in corpus.languages}
    found = [by_code.get(query) or require_language(corpus.languages, query) for query in queries]
    return tuple(dict.fromkeys(found))


def _references(corpus: Corpus, chosen: Sequence[Language], reference: Language) -> dict[str, str]:
    """For each language that has one, the text in the reference language that it is aligned with."""
    placements = corpus.placements
    if not placements:
        return {language.code: reference.code for language in chosen} if corpus.aligned else {}
    wanted = placements[reference.code].language.code
    candidates = [reference.code, *(code for code in placements if placements[code].language.code == wanted)]
    table_sizes = Counter(placement.table for placement in placements.values())
    group_sizes = Counter(placement.group for placement in placements.values())
    by_table: dict[int, str] = {}
    by_group: dict[int, str] = {}
    for code in candidates:
        group, table, *_ = placements[code]
        if table_sizes[table] > 1:
            by_table.setdefault(table, code)
        if group_sizes[group] > 1 or corpus.aligned:
            by_group.setdefault(group, code)

    references = {}
    for language in chosen:
        group, table, *_ = placements[language.code]
        if found := by_table.get(table) or by_group.get(group):
            references[language.code] = found
    return references
