"""One-click examples for the Split, Train and bench tabs."""

from dataclasses import dataclass
from pathlib import Path

from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.tokenizer.catalog import Catalog

_FIRST = "Kabyle"
_SCRIPTS = {
    "Arabic": "arb_Arab",
    "Hindi": "hin_Deva",
    "Amharic": "amh_Ethi",
    "Chinese": "cmn_Hans",
    "Thai": "tha_Thai",
}
_CODE = """def premium(tokens, reference):
    if not reference:
        return None
    return len(tokens) / len(reference)"""
_ROMANCE = "fra spa ron ita por cat glg ast oci roh cos src fur vec lij wln"


def split_examples(catalog: Catalog) -> dict[str, str]:
    """The Split tab's texts, by title. The catalog gives the cards' sentences, and the first one is Kabyle."""
    texts = {_FIRST: ""}
    for entry in catalog.values():
        for example in entry.examples:
            texts[example.title] = example.text
    texts["Code"] = _CODE
    for title, code in _SCRIPTS.items():
        texts[title] = bundled_corpus().units(code)[2]
    texts["Emoji"] = "tea 🫖 for 👩🏽‍🔬 in 🇩🇿"
    return texts


def first_example(catalog: Catalog) -> str:
    return split_examples(catalog)[_FIRST]


@dataclass(frozen=True)
class TrainingExample:
    """A small corpus for the Train tab, written from the bundled text."""

    file: str
    languages: str
    """Three-letter codes, with spaces between."""
    sizes: str
    """Vocabulary sizes that it can fill."""

    def write(self, folder: Path) -> list[Path]:
        corpus = bundled_corpus()
        path = folder / self.file
        with path.open("w", encoding="utf-8") as file:
            for language in corpus.languages:
                if language.code[:3] in self.languages.split():
                    file.writelines(f"{unit}\n" for unit in corpus.units(language.code) if unit)
        return [path]


TRAINING_EXAMPLES = {
    "Kabyle (tiny)": TrainingExample("kab_Latn.txt", "kab", "600"),
    "Romance languages": TrainingExample("romance-udhr.txt", _ROMANCE, "1000, 2000, 4000"),
}

_LABEL = "# These segmentations are model-labelled.\n"
# The words are those of the Silbe and Kabyle v2 cards. The boundaries are a language model's.
GOLD_EXAMPLES = {
    "Kabyle clitics": _LABEL + "yewwi|-t|-id\nyessekcem|-it\nyeffeɣ|-d\nd-|yuɣen\ngma|-s\ntaddart|-nneɣ\ntamurt|-nneɣ",
    "German compounds": _LABEL
    + """Haupt|bahn|hof
Krank|en|ver|sicher|ung
Auf|ent|halt|s|erlaub|nis
Wohn|ung|s|geb|er|be|stät|ig|ung
Geschwind|ig|keit|s|be|grenz|ung
Bund|es|aus|bild|ung|s|förder|ung|s|gesetz
Arbeit|s|un|fähig|keit|s|be|schein|ig|ung
Donau|dampf|schiff|fahr|t|s|gesell|schaft
Rind|fleisch|etikett|ier|ung|s|über|wach|ung|s|auf|gabe|n|über|trag|ung|s|gesetz""",
}
