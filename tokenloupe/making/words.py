"""How a recipe cuts text into the words within which tokens are learned.

`assemble` builds the normaliser, pre-tokenizer and decoder that go into the tokenizer. `count_words` counts the same
words, faster than that pipeline would, by running its pattern on Python's `re`. Which characters are letters, digits
and so on is asked of the regex engine in `tokenizers`, so that the two cannot differ over a version of Unicode.

A recipe's digraphs are kept whole in two steps: the pattern never splits inside one, and their merges come first.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise, product

import numpy as np
import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

from ..corpora.corpus import batches
from ..corpora.reading import Text, sample_of_units
from ..text.characters import code_points
from ..tokenizer.engine import byte_level_spelling
from ..tokenizer.patterns import AFTER_PINNED_PIECES, BEFORE_LOWERCASING, PATTERNS, RECIPE_PATTERNS, after_metaspace
from .recipe import MODEL_SPLITS, Recipe

Merge = tuple[str, str]
_Variants = tuple[str, ...]
"""For each character of a digraph, the characters that may stand there: `("cC", "hH")`."""

LONGEST_RUN = 256
"""A longer run of spaces, or of anything else, is cut up before it is learned from."""
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN},}}|(?<!\s)\s{{{LONGEST_RUN},}}")
_NEVER_MATCHES = "(?!)"

_DIGIT = r"\p{N}"
# A phrase runs on over single spaces and punctuation, and ends at a number or a line break.
_INSIDE_PHRASE = r"(?<=[\p{L}\p{M}\p{P}])(?= ?[\p{L}\p{P}])"
# Every e-mail address and URL has one of these marks right before a letter or a number. A phrase ends on both sides
# of such a mark, so no token can hold the whole of one, whatever the corpus.
_OUTSIDE_ADDRESS = r"(?![@.:/]\p{L})(?!(?<=[@.:/])\p{L})"
_MOST_JOINED = 31
# Turkish, Azerbaijani, Crimean Tatar and Gagauz pair I with ı, and İ with i.
_WITH_DOTLESS_I = {"tur", "aze", "azj", "azb", "crh", "gag"}
_APOSTROPHES = "'’ʼ"
# What may stand before a digraph and make a pattern split it: GPT-2 takes `'s` from `'sh`, and runs have a cap.
_DIGRAPH_CONTEXTS = (" ", "a", "A", "a'", "a" * 61, "a" * 62, "a" * 63)

# Unicode is asked about in pages of this many code points, and only about those that the corpus uses.
_PAGE_SIZE = 4096
_SURROGATES = range(0xD800, 0xE000)
_NAMED_CLASS = r"\\p\{\w+\}|\\s"
_BRACKETED_CLASS = r"\[[^\]]*\]"


@dataclass(frozen=True)
class PinPatterns:
    """The patterns that set corrected words apart, and that match their pieces. `pinning.py` makes them."""

    words: str
    pieces: str


def assemble(recipe: Recipe, model: models.Model, pins: PinPatterns | None = None) -> tokenizers.Tokenizer:
    """Put `model` in the pipeline that the recipe asks for."""
    backend = tokenizers.Tokenizer(model)
    normaliser = normaliser_of(recipe)
    if normaliser is not None:
        backend.normalizer = normaliser
    patterns = [_DIGIT, _split_pattern(recipe)] if recipe.single_digits else [_split_pattern(recipe)]
    if pins:
        patterns = [pins.words, *patterns[:-1], pins.pieces + AFTER_PINNED_PIECES + patterns[-1]]
    if recipe.style == "byte_level":
        backend.pre_tokenizer = _byte_level_pre_tokenizer(patterns, recipe.prefix_space)
        backend.post_processor = processors.ByteLevel(trim_offsets=False)
        backend.decoder = decoders.ByteLevel()
        return backend
    prepend = "first" if recipe.prefix_space else "never"
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace("▁", prepend), *map(_split, patterns)])
    spaces = decoders.Metaspace("▁", prepend)
    backend.decoder = decoders.Sequence([decoders.ByteFallback(), spaces]) if recipe.byte_fallback else spaces
    return backend


def count_words(recipe: Recipe, documents: Iterable[str]) -> Counter[str]:
    """Count the words of `documents` that tokens may be learned from."""
    return count_pre_tokens(recipe, trainable(documents, recipe.special_tokens))


def trainable(documents: Iterable[str], special_tokens: Sequence[str]) -> Iterator[str]:
    """Cut out special tokens, and cut up very long runs, which would be learned as enormous tokens."""
    specials = re.compile("|".join(map(re.escape, special_tokens)) or _NEVER_MATCHES)
    for document in documents:
        for text in specials.split(document):
            start = 0
            for run in _LONG_RUN.finditer(text):
                for cut in range(run.start() + LONGEST_RUN, run.end(), LONGEST_RUN):
                    yield text[start:cut]
                    start = cut
            yield text[start:]


def count_pre_tokens(recipe: Recipe, texts: Iterable[str]) -> Counter[str]:
    """Count exactly the pieces that the recipe's pre-tokenizer would cut `texts` into."""
    normaliser = normaliser_of(recipe)
    pattern = _split_pattern(recipe)
    space = " "
    if recipe.style == "metaspace":
        # Metaspace has cut before each `▁`, so the pattern never sees past one, and leaves a lone one as it is.
        pattern = pattern.replace(r"\S", r"[^▁\s]") + "|▁"
        space = "▁"

    words: Counter[str] = Counter()
    pages: set[int] = set()
    for batch in batches(texts):
        prepared = _prepare(batch, normaliser, space, recipe.prefix_space)
        points = code_points(" " + "".join(prepared))  # The space brings in the first page, so no class is empty.
        pages.update(np.flatnonzero(np.bincount(points // _PAGE_SIZE)).tolist())
        if recipe.single_digits:
            around_digits = _compile(f"({_DIGIT})", frozenset(pages)).split
            prepared = list(chain.from_iterable(map(around_digits, prepared)))
        find_words = _compile(pattern, frozenset(pages)).findall
        for text in prepared:
            words.update(find_words(text))
    return words


def normaliser_of(recipe: Recipe) -> normalizers.Normalizer | None:
    steps = []
    if recipe.unicode_form != "none":
        steps.append(getattr(normalizers, recipe.unicode_form)())
    if recipe.lowercase:
        for capital, small in BEFORE_LOWERCASING.get(recipe.lowercase_rules, ()):
            steps.append(normalizers.Replace(Regex(capital), small))
        steps.append(normalizers.Lowercase())
    if not steps:
        return None
    return normalizers.Sequence(steps)


def with_lowercase_rules(recipe: Recipe, texts: Sequence[Text]) -> tuple[Recipe, list[str]]:
    """`recipe` with the rules that suit `texts` in place of `auto`, and a note unless those are Unicode's.

    A normaliser cannot tell one language from another, so I becomes ı only if every text in Latin letters wants that.
    """
    if not recipe.lowercase or recipe.lowercase_rules != "auto":
        return recipe, []
    latin = [text for text in texts if text.script == "Latn"]
    turkic = [text.language.name for text in latin if _has_dotless_i(text)]
    names = ", ".join(dict.fromkeys(turkic))
    if not turkic:
        return recipe.with_options({"lowercase_rules": "unicode"}), []
    if len(turkic) == len(latin):
        note = f"Lowercasing follows the rules of {names}: I becomes ı, and İ becomes i."
        return recipe.with_options({"lowercase_rules": "turkic"}), [note]
    note = (
        f"Lowercasing turns both İ and I into i. In {names}, I should become ı, but that would misspell the other "
        "languages. To have it all the same, set `lowercase_rules` to turkic."
    )
    return recipe.with_options({"lowercase_rules": "mixed"}), [note]


def _split_pattern(recipe: Recipe) -> str:
    """The recipe's pattern, changed to run on where it would cut a digraph or a phrase."""
    pattern = PATTERNS[recipe.split].regexes[0] if recipe.split in MODEL_SPLITS else RECIPE_PATTERNS[recipe.split]
    splits_a_digraph = _splits_any(pattern, digraph_spellings(recipe))
    if recipe.style == "metaspace":
        pattern = after_metaspace(pattern)

    joining_places = []
    if splits_a_digraph:
        joining_places.append(_inside_digraph_pattern(recipe))
    if recipe.method == "phrases":
        joining_places.append(_INSIDE_PHRASE + _OUTSIDE_ADDRESS if recipe.guard_phrases else _INSIDE_PHRASE)
    if not joining_places:
        return pattern
    # A piece is one match of the pattern, and further ones for as long as each ends at such a place.
    place = "|".join(joining_places)
    return f"(?:{pattern})(?:(?:{place})(?:{pattern})){{0,{_MOST_JOINED}}}"


def digraph_spellings(recipe: Recipe) -> list[str]:
    """Each digraph in every casing, as the normaliser leaves it. The shortest come first."""
    spellings: set[str] = set()
    for variants in _digraph_variants(recipe):
        spellings.update(map("".join, product(*variants)))
    return sorted(spellings, key=lambda spelling: (len(spelling), spelling))


def digraph_merges(recipe: Recipe) -> list[Merge]:
    """The merges that make each character one token, and then each digraph."""
    spellings = digraph_spellings(recipe)
    characters = sorted(set("".join(spellings)))
    ranks: dict[Merge, int] = {}
    for text in [*characters, *spellings]:
        if recipe.style == "byte_level":
            text = byte_level_spelling(text.encode())
        _add_merges_that_join(list(text), ranks)
    return list(ranks)


def _byte_level_pre_tokenizer(patterns: list[str], prefix_space: bool) -> pre_tokenizers.PreTokenizer:
    """Each pattern splits the pieces that the one before it left."""
    if patterns == [RECIPE_PATTERNS["gpt2"]]:
        return pre_tokenizers.ByteLevel(add_prefix_space=prefix_space, trim_offsets=False)
    steps: list[pre_tokenizers.PreTokenizer] = []
    if prefix_space:
        # ByteLevel's own prefix space would go before every piece of an earlier split.
        steps.append(pre_tokenizers.Metaspace(" ", "always", split=False))
    steps += map(_split, patterns)
    steps.append(pre_tokenizers.ByteLevel(add_prefix_space=False, trim_offsets=False, use_regex=False))
    return pre_tokenizers.Sequence(steps)


def _split(pattern: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(pattern), "isolated")


def _has_dotless_i(text: Text) -> bool:
    """Judge by its language or its letters, since a file's name may tell none. Turkish has one ı to two i."""
    if text.language.code.partition("_")[0] in _WITH_DOTLESS_I:
        return True
    sample = sample_of_units(text.units)
    return sample.count("ı") > sample.count("i") / 5


def _splits_any(pattern: str, digraphs: list[str]) -> bool:
    """Whether `pattern` would cut one of `digraphs`. If not, it can stay as other programs know it."""
    splitter = _split(pattern)
    for digraph, before in product(digraphs, _DIGRAPH_CONTEXTS):
        pieces = splitter.pre_tokenize_str(f"{before}{digraph} ")
        inside = range(len(before) + 1, len(before) + len(digraph))
        if any(start in inside for _, (start, _) in pieces):
            return True
    return False


def _inside_digraph_pattern(recipe: Recipe) -> str:
    """A regex that matches between two characters of a digraph, and takes none."""
    places = []
    for variants in _digraph_variants(recipe):
        classes = ["[" + "".join(f"\\x{{{ord(one):04X}}}" for one in characters) + "]" for characters in variants]
        for cut in range(1, len(classes)):
            before = "".join(classes[:cut])
            after = "".join(classes[cut:])
            places.append(f"(?<={before})(?={after})")
    return "|".join(places)


def _digraph_variants(recipe: Recipe) -> list[_Variants]:
    forms = ["NFC", "NFD"] if recipe.unicode_form == "none" else [recipe.unicode_form]
    found = []
    for digraph, form in product(recipe.digraphs, forms):
        characters = unicodedata.normalize(form, digraph)  # type: ignore[arg-type]
        found.append(tuple(_variants_of(character, recipe.lowercase) for character in characters))
    return list(dict.fromkeys(found))


def _variants_of(character: str, lowercase: bool) -> str:
    if character in _APOSTROPHES:
        return _APOSTROPHES
    casings = {character, character.lower(), character.upper()}
    if lowercase:
        casings = {character.lower()}
    single_characters = [casing for casing in casings if len(casing) == 1]  # The capital of ß is SS.
    return "".join(sorted(single_characters)) or character


def _add_merges_that_join(tokens: list[str], ranks: dict[Merge, int]) -> None:
    """Merge as BPE would, with a new merge wherever it would stop. After `ch`, `sch` needs only `s` + `ch`."""
    while len(tokens) > 1:
        pairs = list(pairwise(tokens))
        pair = min(pairs, key=lambda pair: ranks.get(pair, len(ranks)))
        ranks.setdefault(pair, len(ranks))
        place = pairs.index(pair)
        tokens[place : place + 2] = ["".join(pair)]


def _prepare(texts: list[str], normaliser: normalizers.Normalizer | None, space: str, prefix_space: bool) -> list[str]:
    """What the pipeline does to a text before its pattern cuts it."""
    prepared = []
    for text in filter(None, texts):
        if normaliser is not None:
            text = normaliser.normalize_str(text)
        text = text.replace(" ", space)
        if prefix_space and not text.startswith(space):
            text = space + text
        prepared.append(text)
    return prepared


@lru_cache(maxsize=4)
def _compile(pattern: str, pages: frozenset[int]) -> re.Pattern[str]:
    """`pattern` with each named class spelt out, for those pages of Unicode."""

    def ranges_of(named_class: re.Match[str]) -> str:
        return "".join(_ranges(named_class[0], page) for page in sorted(pages))

    def spelt_out(any_class: re.Match[str]) -> str:
        ranges = re.sub(_NAMED_CLASS, ranges_of, any_class[0])
        if any_class[0].startswith("["):
            return ranges
        return f"[{ranges}]"

    pattern = re.sub(r"\\x\{(\w+)\}", lambda escape: "\\U" + escape[1].zfill(8), pattern)
    pattern = pattern.replace(r"\S", r"[^\s]")
    pattern = re.sub(f"{_BRACKETED_CLASS}|{_NAMED_CLASS}", spelt_out, pattern)
    return re.compile(pattern)


@cache
def _ranges(named_class: str, page: int) -> str:
    """The members of a class within one page, as ranges to go between brackets."""
    page_points = range(page * _PAGE_SIZE, (page + 1) * _PAGE_SIZE)
    valid_points = [point for point in page_points if point not in _SURROGATES]
    remove_others = normalizers.Replace(Regex(f"[^{named_class}]+"), "")
    members = remove_others.normalize_str("".join(map(chr, valid_points)))
    if not members:
        return ""
    member_points = code_points(members)
    run_starts = np.flatnonzero(np.diff(member_points) > 1) + 1
    runs = np.split(member_points, run_starts)
    return "".join(f"\\U{run[0]:08x}-\\U{run[-1]:08x}" for run in runs)
