"""Languages, and the many ways in which people name them.

`find_language` picks one of a corpus's languages by a code, an English name or its own name. The `recognise` functions
go the other way: they tell which language a label names, such as a file's name or a column's. Nearly any three letters
are some language's code, so each takes only the evidence that suits its kind of label. Codes and names are CLDR's,
through `langcodes`.
"""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import langcodes
from langcodes.data_dicts import MACROLANGUAGES

from ..errors import CorpusError

LONGEST_LABEL = 40
_CODE = re.compile(r"(?P<language>[a-z]{2,3})(?:[_-](?P<script>[A-Z][a-z]{3}))?(?:[_-](?:[A-Z]{2}|\d{3}))?")
_CODE_WITH_SCRIPT = re.compile(r"(?<![A-Za-z])[a-z]{3}_[A-Z][a-z]{3}(?![A-Za-z])")
# Each is some language's code, but in a file name it nearly always means something else.
_EVERYDAY_WORDS = {"src", "tgt", "ref", "dev", "val", "all", "new", "old", "raw", "the", "and", "doc", "one", "two"}
_EVERYDAY_WORDS |= {"big", "my", "set", "pos", "to", "in", "is", "of", "or", "as", "an"}
_FOLDER_WORDS = _EVERYDAY_WORDS | {"txt", "csv", "tsv", "tmp", "out", "bin", "lib"}
_TAG = re.compile(r"(?P<code>[A-Za-z]{2,3}(?:[_-][A-Z][a-z]{3})?)(?:[_-][A-Za-z0-9]{1,8})*")
_NAMING_LANGUAGES = ("en", "fr", "es", "pt", "de", "ru", "ar")

# A corpus writes its codes as `kab`, `kab_Latn` and `por_Latn_BR`.
_CORPUS_CODE = re.compile(r"(?P<language>[a-z]{2,3})(?:_(?P<script>[A-Z][a-z]{3})\w*)?")
_MOST_TO_OFFER = 12


@dataclass(frozen=True)
class Language:
    """A language of a corpus, with its names and, where known, its place on the map."""

    code: str
    """A code such as `kab_Latn`. Where the language is unknown, it is the name of its file or column."""
    name: str
    own_name: str = ""
    latitude: float | None = None
    longitude: float | None = None
    alias: str = ""
    """The code that the corpus's publisher uses, where that differs."""

    @property
    def title(self) -> str:
        if self.code in self.name:
            return self.name
        return f"{self.name} ({self.code})"


def find_language(languages: Sequence[Language], query: str) -> Language | None:
    """The best match for a code, an English name or an own name. `Oromo` finds `gaz_Latn`."""
    folded = fold_name(query[:1000])
    for field in ("code", "name", "own_name"):
        matches = [language for language in languages if fold_name(getattr(language, field)) == folded]
        if folded and matches:
            return _likeliest(matches)
    aliases: list[str | None] = [folded]
    wanted = recognise(query)
    if wanted:
        matches = _closest_by_tag(languages, wanted)
        if matches:
            return _likeliest(matches)
        aliases.append(wanted.language)
    for language in languages:
        if language.alias and fold_name(language.alias) in aliases:
            return language
    return None


def counterparts(languages: Sequence[Language], others: Sequence[Language]) -> dict[Language, Language]:
    """The match among `others` of each language that has one.

    One with no match takes its macrolanguage, and Chinese of no stated kind takes either, unless another has taken it.
    """
    found = {language: match for language in languages if (match := find_language(others, language.code))}
    for language in [language for language in languages if language not in found]:
        if language.code.endswith("_Hani"):
            match = find_language(others, language.code.removesuffix("_Hani"))
        else:
            match = macrolanguage_among(others, language)
        if match and match not in found.values():
            found[language] = match
    return found


def macrolanguage_among(languages: Sequence[Language], variety: Language) -> Language | None:
    """Only one that the variety is named after: Southern Pashto has Pashto, but Indonesian does not have Malay."""
    tag = recognise(variety.code)
    broad = MACROLANGUAGES.get(_bare(tag).language or "") if tag else None
    if tag is None or broad is None or not _named_after(langcodes.Language.get(broad), [variety]):
        return None
    code = describe(langcodes.Language.get(broad), tag.script).code
    return next((language for language in languages if language.code == code), None)


def require_language(languages: Sequence[Language], query: str) -> Language:
    """As `find_language`, but a miss is an error that suggests what to try."""
    found = find_language(languages, query)
    if found:
        return found
    query = query[:100]
    message = f"The corpus has no language “{query}”."
    codes = dict.fromkeys(language.code for language in _suggestions(languages, query))
    if codes:
        message += f" Try {', '.join(codes)}."
    raise CorpusError(message)


def name_of(code: str) -> str:
    """The English name for a code, or the code itself if it names no language."""
    known = recognise(code)
    if known:
        return describe(known, None).name
    return code


def describe(language: langcodes.Language, script: str | None) -> Language:
    """The `Language` for a recognised tag. `script` is the one seen in the text, used where the tag has none."""
    code = _three_letters(language)
    bare = langcodes.Language.get(code)
    name = bare.display_name().removesuffix(" (individual language)")
    own_name = bare.autonym()
    if own_name == name:
        own_name = ""
    script = language.script or script
    if script:
        code = f"{code}_{script}"
    return Language(code, name, own_name)


@lru_cache(maxsize=4096)
def recognise(label: str) -> langcodes.Language | None:
    """The language that `label` names, as a code (`kab`, `fr`, `kab_Latn`) or in words (`Taqbaylit`)."""
    label = label.strip()
    return _by_code(label) or _by_name(label)


def recognise_within(label: str) -> langcodes.Language | None:
    """The language in a file's or a column's name: `newstest2019-ref.orm`, `sentence_kab_Latn`, `French text`."""
    code_with_script = _CODE_WITH_SCRIPT.search(label)
    if code_with_script:
        return recognise(code_with_script[0])
    return _by_whole_label(label) or _by_one_word(label)


def recognise_tag(label: str) -> langcodes.Language | None:
    """The language of a label that is known to state one, with whatever follows it: `en-US`, `apy-fonipa`."""
    language = recognise(label)
    tag = _TAG.fullmatch(label.strip())
    if language is None and tag:
        return recognise(tag["code"])
    return language


def recognise_folder(name: str) -> langcodes.Language | None:
    """The language that a folder is named for: `zul`, `zul_Latn`, `Zulu stories`, but not `English-Zulu`."""
    if name.lower() in _FOLDER_WORDS:
        return None
    whole = _by_whole_label(name)
    if whole:
        return whole
    long_words = [word for word in re.split(r"[\W_]+", name) if len(word) > 3]
    languages = list(filter(None, map(recognise, long_words)))
    if len(languages) == 1 and is_well_known(languages[0]):
        return languages[0]
    return None


def recognise_pair(label: str) -> list[langcodes.Language]:
    """The two languages that a hyphen joins, as in `news.en-kab` or `Pairs in English-Kabyle`; else none."""
    for first, second in re.findall(r"(?<![^\W_])(?=([^\W_]+)-([^\W_]+))", label):
        pair = list(filter(None, [_by_whole_label(first), _by_whole_label(second)]))
        if len(pair) == 2 and any(map(is_well_known, pair)):
            return pair
    return []


def is_same_language(first: langcodes.Language | None, second: langcodes.Language | None) -> bool:
    """Whether two tags name one language. `en` and `eng_Latn` do, as do `sw` and `swh`; two scripts do not."""
    if first is None or second is None:
        return False
    if first.script and second.script and first.script != second.script:
        return False
    one, other = _bare(first), _bare(second)
    return one.language in (other.language, other.prefer_macrolanguage().language) or (
        other.language == one.prefer_macrolanguage().language
    )


def is_well_known(language: langcodes.Language) -> bool:
    """Whether a label is unlikely to name it by chance: it gives a script too, or CLDR counts its speakers."""
    return language.script is not None or _bare(language).prefer_macrolanguage().speaking_population() > 0


def fold_name(name: str) -> str:
    """The form in which languages' names and codes are compared."""
    return unicodedata.normalize("NFC", name).strip().casefold().replace("-", "_")


def _by_code(label: str) -> langcodes.Language | None:
    if len(label) <= 3:
        label = label.lower()
    match = _CODE.fullmatch(label)
    if not match:
        return None
    normalised = langcodes.Language.get(match["language"])
    if not normalised.language or not normalised.is_valid():
        return None
    # Three-letter codes are left as written: normalising would turn `swh` or `tgl` into another.
    if len(match["language"]) == 3:
        return langcodes.Language.make(language=match["language"], script=match["script"])
    return normalised.update_dict({"script": match["script"]})


def _by_name(label: str) -> langcodes.Language | None:
    if not 3 <= len(label) <= LONGEST_LABEL:
        return None
    try:
        language = langcodes.find(label)
    except LookupError:
        return None
    # `find` also matches a name's first word, which would make "English notes" a language.
    names = [language.display_name(code) for code in _NAMING_LANGUAGES]
    names.append(language.autonym())
    if fold_name(label) in map(fold_name, names):
        return language
    return None


def _by_whole_label(label: str) -> langcodes.Language | None:
    language = recognise(label)
    if not language or (len(label) == 3 and label.lower() in _EVERYDAY_WORDS):
        return None
    # Nearly any three letters are some language's code, so a rare one counts only if it is written as codes are.
    if len(label) > 3 or is_well_known(language) or label.islower():
        return language
    return None


def _by_one_word(label: str) -> langcodes.Language | None:
    """The language that one word of `label` names. Among equals, a later word wins.

    The order of trust is: a well-known name, a well-known code, any code between dots, and a rare name.
    """
    candidates = []
    for word in reversed(re.split(r"[\W_]+", label)):
        if word.lower() in _EVERYDAY_WORDS:
            continue
        language = recognise(word)
        if language and not _is_a_word_of_a_phrase(word, label):
            candidates.append((word, language))
    for word, language in candidates:
        if len(word) > 3 and is_well_known(language):
            return language
    for _, language in candidates:
        if is_well_known(language):
            return language
    for word, language in candidates:
        if f".{word}." in f"{label}.":
            return language
    for word, language in candidates:
        if len(word) > 4:
            return language
    return None


def _is_a_word_of_a_phrase(word: str, label: str) -> bool:
    """Two small letters with words after them, as in `corpus de contes` or `la hyène`, are no code."""
    if len(word) != 2 or word.isupper():
        return False
    letter = r"[^\W\d_]"
    before_a_space = rf"(?<!{letter}){word} {letter}"
    between_words = rf"{letter}[_-]{word}[_-]{letter}{{4}}"
    return re.search(f"{before_a_space}|{between_words}", label) is not None


def _bare(language: langcodes.Language) -> langcodes.Language:
    return langcodes.Language.get(language.language or "und")


def _suggestions(languages: Sequence[Language], query: str) -> Sequence[Language]:
    """The languages spelt like `query`, or else all of them if they are few."""
    by_name = {}
    for language in languages:
        by_name[fold_name(language.name)] = language
        by_name[fold_name(language.code)] = language
    close_names = difflib.get_close_matches(fold_name(query), by_name, n=3)
    if close_names:
        return [by_name[name] for name in close_names]
    if len(languages) <= _MOST_TO_OFFER:
        return languages
    return []


def _closest_by_tag(languages: Sequence[Language], wanted: langcodes.Language) -> list[Language]:
    """The languages that are `wanted` itself, or else its usual form, or else any variety of it."""
    wanted_code = _three_letters(wanted)
    bare = langcodes.Language.get(wanted.language or "und")
    macrolanguage = bare.prefer_macrolanguage().language
    same = []
    usual_forms = []
    varieties = []
    for language in languages:
        match = _CORPUS_CODE.fullmatch(language.code)
        if not match or not _scripts_agree(wanted.script, match["script"]):
            continue
        tag = langcodes.Language.get(match["language"])
        if language.code[:3] == wanted_code:
            same.append(language)
        if tag.prefer_macrolanguage().language == macrolanguage and not tag.territory:
            usual_forms.append(language)
        if MACROLANGUAGES.get(tag.language or "") == macrolanguage:
            varieties.append(language)
    named = _named_after(langcodes.Language.get(macrolanguage or "und"), varieties)
    return same or usual_forms or named or (varieties if bare.language == macrolanguage else [])


def _named_after(wanted: langcodes.Language, varieties: list[Language]) -> list[Language]:
    """Many varieties are languages in their own right: Banjar is not what "Malay" asks for."""
    name = wanted.display_name()
    return [variety for variety in varieties if name in re.split(r"\W+", f"{variety.name} {name_of(variety.code)}")]


def _scripts_agree(wanted: str | None, found: str | None) -> bool:
    if wanted is None or found is None:
        return True
    return wanted == found or (found == "Hani" and wanted in ("Hans", "Hant"))


def _three_letters(language: langcodes.Language) -> str:
    written = language.language or "und"
    if len(written) == 3:
        return written
    return language.to_alpha3()


def _likeliest(matches: list[Language]) -> Language:
    if len(matches) == 1:
        return matches[0]
    return min(matches, key=_unusualness)


def _unusualness(language: Language) -> tuple[bool, int, int]:
    """A sort key that puts first the language's usual script, then the plainest code, then the most speakers."""
    code, *qualifiers = language.code.split("_")
    if not re.fullmatch("[a-z]{3}", code):
        code = "und"
    tag = langcodes.Language.get(code)
    has_usual_script = qualifiers[:1] == [tag.maximize().script]
    return not has_usual_script, len(qualifiers), -tag.speaking_population()
