"""Domains: corpora that the user has named, such as `news` and `bible`, which are measured side by side.

Texts of different domains are never joined or aligned, even if they are in one language. Together they make one
`Corpus`, with a text for each domain and language. Its code is the domain's name, as in `news`, or else `news/gaz_Latn`
if the domain has several languages.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..errors import OptionError
from ..text.languages import Language, find_language
from .corpus import Corpus, Placement, Units

HELD_OUT = "held-out"
"""The domain of the training text that was held out."""

_LONGEST_NAME = 60


def check_domain_names(names: Iterable[str]) -> None:
    """A name heads a column, and may name a folder."""
    seen: dict[str, str] = {}
    for name in names:
        is_word = isinstance(name, str) and name.isprintable() and name == name.strip() and name.strip(".")
        if not is_word or len(name) > _LONGEST_NAME or "/" in name or "\\" in name:
            raise OptionError(f"“{name}” cannot name a domain. Use a word or two with no slash, such as news.")
        if seen.setdefault(name.casefold(), name) != name:
            raise OptionError(f"The domains “{seen[name.casefold()]}” and “{name}” differ only in case. Rename one.")


def side_by_side(domains: Mapping[str, Corpus]) -> Corpus:
    """Premiums are given within a domain whose own texts are aligned, and never across two."""
    languages = []
    readers: dict[str, Units] = {}
    placements = {}
    numbers: dict[tuple[str, int], int] = {}
    for name, corpus in domains.items():
        for place, language in enumerate(corpus.languages):
            code = domain_code(name, corpus, language)
            title = name if code == name else f"{name}, {language.name}"
            languages.append(replace(language, code=code, name=title, own_name=language.name, alias=language.code))
            readers[code] = corpus.readers[language.code]
            apart = 0 if corpus.aligned else place
            within = corpus.placements.get(language.code) or Placement(apart, apart, False, language)
            placements[code] = within._replace(
                group=numbers.setdefault((name, within.group), len(numbers)),
                table=numbers.setdefault((name, within.table), len(numbers)),
            )
    return Corpus(
        name=", ".join(domains),
        languages=tuple(languages),
        readers=readers,
        aligned=len(domains) == 1 and all(corpus.aligned for corpus in domains.values()),
        notes=tuple(f"{name}: {note}" for name, corpus in domains.items() for note in corpus.notes),
        rough_characters=sum(corpus.rough_characters for corpus in domains.values()),
        placements=placements,
        alignment_notes=tuple(f"{name}: {note}" for name, corpus in domains.items() for note in corpus.alignment_notes),
        domains=tuple(domains),
    )


def domain_code(name: str, corpus: Corpus, language: Language) -> str:
    return name if len(corpus.languages) == 1 else f"{name}/{language.code}"


def in_every_domain(corpus: Corpus, queries: Sequence[str] | None) -> Sequence[str] | None:
    """`queries`, in which a domain stands for all of its languages, and a language for its text in every domain."""
    if not corpus.domains or not queries:
        return queries
    codes = []
    for query in [queries] if isinstance(queries, str) else queries:
        found = [code for code in corpus.readers if query in (code, code.partition("/")[0])]
        found = found or [code for code, place in corpus.placements.items() if find_language([place.language], query)]
        codes += found or [query]
    return codes
