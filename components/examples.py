"""One-click examples. Apart from the cards' sentences and the code, they come from the bundled text."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.tokenizer.catalog import Catalog

# MERGED One-click examples. Apart from the cards' sentences and the code, they come from the bundled text.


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
    """Texts by title."""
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


# MERGED Samples of a corpus that were put into the Split tab, each with the text that it replaced.


_MOST_KEPT = 5
_TELLING_CHARACTERS = 24


class Sample(BaseModel):
    source: str
    text: str
    is_private: bool
    replaced: str

    def is_quoted_in(self, text: str) -> bool:
        """Whether `text` still holds a line of the sample, or a part of one that is too long to recur by chance."""
        for line in filter(str.strip, self.text.split("\n")):
            last_start = max(len(line) - _TELLING_CHARACTERS, 0)
            for start in range(0, last_start + 1, _TELLING_CHARACTERS // 4):
                if line[start : start + _TELLING_CHARACTERS] in text:
                    return True
        return False


_SAMPLES = TypeAdapter(list[Sample])


def read_samples(stored: str | None) -> list[Sample]:
    """Oldest first."""
    try:
        return _SAMPLES.validate_json(stored or "[]")
    except ValidationError:
        return []


def write_samples(samples: list[Sample]) -> str:
    return _SAMPLES.dump_json(samples).decode() if samples else ""


def with_sample(stored: str | None, new: Sample) -> str:
    samples = read_samples(stored)
    if samples and samples[-1].text == new.replaced:  # An untouched sample is not worth going back to.
        new = new.model_copy(update={"replaced": samples.pop().replaced})
    if len(samples) >= _MOST_KEPT:
        # The first holds the visitor's own text. What quotes the second must go with it, or it would pass for public.
        dropped = samples.pop(1)
        samples[1] = samples[1].model_copy(update={"replaced": dropped.replaced})
    return write_samples([*samples, new])


def quotes_private_sample(stored: str | None, text: str | None) -> bool:
    return any(sample.is_private and sample.is_quoted_in(text or "") for sample in read_samples(stored))
