"""Languages: naming them from a file or column, and finding one by any of its names."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import langcodes
from langcodes.data_dicts import MACROLANGUAGES

from ..errors import CorpusError

_CODE = re.compile(r"([a-z]{2,3})(?:[_-]([A-Z][a-z]{3}))?(?:[_-](?:[A-Z]{2}|\d{3}))?")
_CODE_WITH_SCRIPT = re.compile(r"(?<![A-Za-z])[a-z]{3}_[A-Z][a-z]{3}(?![A-Za-z])")
# Each is some language's code, but in a file name it nearly always means something else.
_EVERYDAY_WORDS = frozenset(
    {
        "src",
        "tgt",
        "ref",
        "dev",
        "val",
        "all",
        "new",
        "old",
        "raw",
        "the",
        "and",
        "doc",
        "one",
        "two",
        "big",
        "my",
    }
)


@dataclass(frozen=True)
class Language:
    code: str
    """Such as `kab_Latn`. Where the language is unknown, the name of its file or column."""
    name: str
    own_name: str = ""
    latitude: float | None = None
    longitude: float | None = None
    alias: str = ""
    """The code that the corpus's publisher uses, where that differs."""


def recognise(label: str) -> langcodes.Language | None:
    """The language that `label` names, as a code (`kab`, `fr`, `kab_Latn`) or in words (`Taqbaylit`)."""
    label = label.strip()
    if match := _CODE.fullmatch(label if len(label) > 3 else label.lower()):
        language = langcodes.Language.make(language=match[1], script=match[2])
        # Only three-letter codes are left as written: normalising would turn `swh` or `tgl` into another.
        normal = langcodes.Language.get(match[1])
        if normal.language and normal.is_valid():
            return language if len(match[1]) == 3 else normal.update_dict({"script": match[2]})
    if not 3 <= len(label) <= 40:
        return None
    try:
        found = langcodes.find(label)
    except LookupError:
        return None
    # `find` also matches a name's first word, which would make "English notes" a language.
    return found if _fold(label) in (_fold(found.display_name()), _fold(found.autonym())) else None


def recognise_in_file_name(stem: str) -> langcodes.Language | None:
    """`kab_Latn.devtest`, `newstest2019-ref.orm` and `Kabyle` all name a language."""
    if match := _CODE_WITH_SCRIPT.search(stem):
        return recognise(match[0])
    if whole := stem.lower() not in _EVERYDAY_WORDS - {"my"} and recognise(stem):
        return whole
    words = [word for word in re.split(r"[\W_]+", stem) if word.lower() not in _EVERYDAY_WORDS]
    return next(filter(None, map(recognise, reversed(words))), None)


def describe(language: langcodes.Language, script: str | None) -> Language:
    """`script` is the one seen in the text, used where the label gave none."""
    code = _three_letters(language)
    bare = langcodes.Language.get(code)
    script = language.script or script
    name, own_name = bare.display_name().removesuffix(" (individual language)"), bare.autonym()
    return Language(f"{code}_{script}" if script else code, name, "" if own_name == name else own_name)


def find_language(languages: Sequence[Language], query: str) -> Language | None:
    """The best match for a code, an English name or an own name. `Oromo` finds `gaz_Latn`."""
    folded = _fold(query)
    for field in ("code", "name", "own_name"):
        if matches := [each for each in languages if folded and _fold(getattr(each, field)) == folded]:
            return _in_usual_script(matches)
    wanted = recognise(query)
    by_alias = (each for each in languages if each.alias and _fold(each.alias) in (folded, wanted and wanted.language))
    return (_by_tag(languages, wanted) if wanted else None) or next(by_alias, None)


def _by_tag(languages: Sequence[Language], wanted: langcodes.Language) -> Language | None:
    """The same language; else one that is the usual form of it; else any variety of it."""
    own = langcodes.Language.get(wanted.language or "und")
    broad = own.prefer_macrolanguage().language
    known = [
        (each, langcodes.Language.get(match[1]))
        for each in languages
        if (match := re.fullmatch(r"([a-z]{2,3})(_[A-Z][a-z]{3}\w*)?", each.code))
        and (wanted.script is None or not match[2] or _scripts_agree(wanted.script, match[2][1:5]))
    ]
    for matches in (
        [each for each, _ in known if each.code[:3] == _three_letters(wanted)],
        [each for each, tag in known if tag.language == own.language],
        [each for each, tag in known if tag.prefer_macrolanguage().language == broad],
        [each for each, tag in known if MACROLANGUAGES.get(tag.language or "") == broad],
    ):
        if matches:
            return _in_usual_script(matches)
    return None


def require_language(languages: Sequence[Language], query: str) -> Language:
    if found := find_language(languages, query):
        return found
    names = {_fold(name): each for each in languages for name in (each.name, each.code)}
    close = [names[name] for name in difflib.get_close_matches(_fold(query), names, n=3)]
    offer = close or (languages if len(languages) <= 12 else [])
    hint = f" Try {', '.join(dict.fromkeys(each.code for each in offer))}." if offer else ""
    raise CorpusError(f"The corpus has no language “{query}”.{hint}")


def _three_letters(language: langcodes.Language) -> str:
    written = language.language or "und"
    return written if len(written) == 3 else language.to_alpha3()


def _in_usual_script(matches: list[Language]) -> Language:
    def unusual(language: Language) -> tuple[bool, int]:
        code, *rest = language.code.split("_")
        usual = langcodes.Language.get(code).maximize().script if re.fullmatch("[a-z]{3}", code) else None
        return rest[:1] != [usual], len(rest)

    return min(matches, key=unusual) if len(matches) > 1 else matches[0]


def _scripts_agree(wanted: str, found: str) -> bool:
    return wanted == found or (found == "Hani" and wanted in ("Hans", "Hant"))


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().replace("-", "_")
