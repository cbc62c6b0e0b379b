"""The normaliser, pre-tokenizer and decoder that a recipe asks for."""

from collections.abc import Sequence
from itertools import product

import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

from ..corpora.reader import Text, sample_of_units
from ..tokenizer.patterns import BEFORE_LOWERCASING, PATTERNS, RECIPE_PATTERNS, after_metaspace
from .digraphs import digraph_spellings, inside_digraph_pattern
from .recipe import MODEL_SPLITS, Recipe

DIGIT = r"\p{N}"
# A phrase runs on over single spaces and punctuation, and ends at a number or a line break.
_INSIDE_PHRASE = r"(?<=[\p{L}\p{M}\p{P}])(?= ?[\p{L}\p{P}])"
# Every e-mail address and URL has one of these marks right before a letter or a number. A phrase ends on both sides
# of such a mark, so no token can hold the whole of one, whatever the corpus.
_OUTSIDE_ADDRESS = r"(?![@.:/]\p{L})(?!(?<=[@.:/])\p{L})"
_MOST_JOINED = 31
# Turkish, Azerbaijani, Crimean Tatar and Gagauz pair I with ı, and İ with i.
_WITH_DOTLESS_I = {"tur", "aze", "azj", "azb", "crh", "gag"}
# What may stand before a digraph and make a pattern split it: GPT-2 takes `'s` from `'sh`, and runs have a cap.
_DIGRAPH_CONTEXTS = (" ", "a", "A", "a'", "a" * 61, "a" * 62, "a" * 63)


def split_pattern(recipe: Recipe) -> str:
    pattern = PATTERNS[recipe.split].regexes[0] if recipe.split in MODEL_SPLITS else RECIPE_PATTERNS[recipe.split]
    splits_a_digraph = _splits_any(pattern, digraph_spellings(recipe))
    if recipe.style == "metaspace":
        pattern = after_metaspace(pattern)

    joining_places = []
    if splits_a_digraph:
        joining_places.append(inside_digraph_pattern(recipe))
    if recipe.method == "phrases":
        joining_places.append(_INSIDE_PHRASE + _OUTSIDE_ADDRESS if recipe.guard_phrases else _INSIDE_PHRASE)
    if not joining_places:
        return pattern
    # One match of the pattern, and further ones for as long as each ends at such a place.
    place = "|".join(joining_places)
    return f"(?:{pattern})(?:(?:{place})(?:{pattern})){{0,{_MOST_JOINED}}}"


def _splits_any(pattern: str, digraphs: list[str]) -> bool:
    """Where it does not, the pattern stays as other programs know it."""
    splitter = _split(pattern)
    for digraph, before in product(digraphs, _DIGRAPH_CONTEXTS):
        pieces = splitter.pre_tokenize_str(f"{before}{digraph} ")
        inside = range(len(before) + 1, len(before) + len(digraph))
        if any(start in inside for _, (start, _) in pieces):
            return True
    return False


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


def _has_dotless_i(text: Text) -> bool:
    """By its language, or by its letters, since a file's name may tell no language. Turkish has one ı to two i."""
    if text.language.code.partition("_")[0] in _WITH_DOTLESS_I:
        return True
    sample = sample_of_units(text.units)
    return sample.count("ı") > sample.count("i") / 5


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


def assemble(recipe: Recipe, model: models.Model) -> tokenizers.Tokenizer:
    backend = tokenizers.Tokenizer(model)
    normaliser = normaliser_of(recipe)
    if normaliser is not None:
        backend.normalizer = normaliser
    if recipe.style == "byte_level":
        backend.pre_tokenizer = _byte_level_pre_tokenizer(recipe)
        backend.post_processor = processors.ByteLevel(trim_offsets=False)
        backend.decoder = decoders.ByteLevel()
    else:
        backend.pre_tokenizer = _metaspace_pre_tokenizer(recipe)
        backend.decoder = _metaspace_decoder(recipe)
    return backend


def _byte_level_pre_tokenizer(recipe: Recipe) -> pre_tokenizers.PreTokenizer:
    if _patterns(recipe) == [RECIPE_PATTERNS["gpt2"]]:
        return pre_tokenizers.ByteLevel(add_prefix_space=recipe.prefix_space, trim_offsets=False)
    steps: list[pre_tokenizers.PreTokenizer] = []
    if recipe.prefix_space:
        # ByteLevel's own prefix space would go before every piece of an earlier split.
        steps.append(pre_tokenizers.Metaspace(" ", "always", split=False))
    steps += map(_split, _patterns(recipe))
    steps.append(pre_tokenizers.ByteLevel(add_prefix_space=False, trim_offsets=False, use_regex=False))
    return pre_tokenizers.Sequence(steps)


def _metaspace_pre_tokenizer(recipe: Recipe) -> pre_tokenizers.PreTokenizer:
    spaces = pre_tokenizers.Metaspace("▁", _prepend_scheme(recipe))
    return pre_tokenizers.Sequence([spaces, *map(_split, _patterns(recipe))])


def _metaspace_decoder(recipe: Recipe) -> decoders.Decoder:
    spaces = decoders.Metaspace("▁", _prepend_scheme(recipe))
    if recipe.byte_fallback:
        return decoders.Sequence([decoders.ByteFallback(), spaces])
    return spaces


def _patterns(recipe: Recipe) -> list[str]:
    """Each splits the pieces that the one before it left."""
    if recipe.single_digits:
        return [DIGIT, split_pattern(recipe)]
    return [split_pattern(recipe)]


def _split(pattern: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(pattern), "isolated")


def _prepend_scheme(recipe: Recipe) -> str:
    return "first" if recipe.prefix_space else "never"
