"""Score new tokenizers on gold words that they did not learn from, by cross-validation where they learn from any."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..linguistics.corrections import without_corrected
from ..linguistics.gold import Gold, GoldWord
from ..linguistics.morphemes import MorphemeScore, score_morphemes
from ..output.blocks import Cell, Table, counted, with_interval
from ..tokenizer.handle import Tokenizer
from ..tokenizer.training_record import HeldOutCut
from .advice import too_close
from .recipe import Recipe
from .request import Evidence

FOLDS = 5
FEWEST_FOR_A_HEADLINE = 30
_F1_MEANING = "F1 is 1 when the cuts are exactly the morphemes' boundaries. Brackets hold 95% intervals."
_CROSS_VALIDATED = f"Each word is cut by one of {FOLDS} trainings like this one, which did not learn from it."


def gold_to_learn_from(gold: Gold | None, recipe: Recipe, corrections: Gold | None = None) -> list[GoldWord]:
    """A corrected word is left out, here and in scoring: its correction is what is learned."""
    if gold is None or recipe.method != "morphemes":
        return []
    words = without_corrected(_distinct_and_shuffled(gold, recipe), corrections)
    held_back = int(recipe.holdout * len(words)) if recipe.hold_back_gold else 0
    if any(gold_word.cuts for gold_word in words[:held_back]):
        return words[held_back:]
    return words


def gold_to_score_on(gold: Gold | None, recipe: Recipe, corrections: Gold | None = None) -> Gold | None:
    if gold is None:
        return None
    learns = recipe.method == "morphemes"
    words = without_corrected(_distinct_and_shuffled(gold, recipe) if learns else gold.words, corrections)
    if learns and (not recipe.holdout or len(words) < FOLDS):
        return None
    if corrections and not any(gold_word.cuts for gold_word in words):
        return None
    return replace(gold, words=tuple(words))


def folds(words: Sequence[GoldWord]) -> list[tuple[list[GoldWord], Sequence[GoldWord]]]:
    """Each fold's words to learn from, equally many in all, and to score on. The latter, in turn, are `words`."""
    ends = [len(words) * fold // FOLDS for fold in range(FOLDS + 1)]
    learned_from = len(words) * (FOLDS - 1) // FOLDS
    return [([*words[end:], *words[:start]][:learned_from], words[start:end]) for start, end in pairwise(ends)]


def _distinct_and_shuffled(gold: Gold, recipe: Recipe) -> list[GoldWord]:
    """A word that is listed twice would be scored by a training that learned from it."""
    distinct = list({gold_word.word.casefold(): gold_word for gold_word in gold.words}.values())
    return [distinct[number] for number in np.random.default_rng(recipe.seed).permutation(len(distinct))]


def gold_notes(gold: Gold, recipe: Recipe, corrections: Gold | None) -> list[str]:
    notes = list(gold.notes)
    if gold.unusable:
        first = gold.unusable[0]
        notes.append(
            f"{counted(len(gold.unusable), 'line')} of the cut words could not be used. "
            f"In line {first.line}, {first.reason}."
        )
    corrected = len(gold.words) - len(without_corrected(gold.words, corrections))
    if corrected:
        notes.append(f"Gold words that were corrected, and so are in no score: {corrected:,}.")
    count = len(gold_to_learn_from(gold, recipe, corrections))
    if count and gold_to_score_on(gold, recipe, corrections) is None:
        notes.append(f"All {count:,} cut words were learned from, so none is left to score the cuts on.")
    return notes


def held_out_cuts(score: MorphemeScore, gold: Gold) -> frozenset[HeldOutCut]:
    pairs = zip(gold.words, score.words, strict=True)
    return frozenset((entry.word, tuple(sorted(cut.cuts)), cut.inside) for entry, cut in pairs if not cut.lost)


def gold_evidence(
    tokenizer: Tokenizer, score: MorphemeScore, plain: Tokenizer | None, gold: Gold, *, cross_validated: bool
) -> Evidence:
    scores = {tokenizer.label: replace(score, tokenizer=tokenizer.name)}
    if plain:
        scores[plain.label] = score_morphemes(plain, gold)
    return morpheme_evidence(scores, folds=FOLDS if cross_validated else None, model_labelled=gold.model_labelled)


def morpheme_evidence(scores: Mapping[str, MorphemeScore], *, folds: int | None, model_labelled: bool) -> Evidence:
    """`scores` are by label: the tokenizer's, and then any of plain BPE. `folds` is None unless cross-validated."""
    score, *others = scores.values()
    words = counted(score.words_scored, "model-labelled word" if model_labelled else "word")
    opening = f"Cross-validated on {words}" if folds else f"On {words} that it did not learn from"
    finding = f"{opening}, its cuts match the morphemes with an F1 of {_f1(score)}"
    rows = [_score_row(label, each) for label, each in scores.items()]
    value = _as_json(score) | {"folds": folds, "model_labelled": model_labelled}
    if others:
        (plain,) = others
        finding += f", against {_f1(plain)} for plain BPE"
        if too_close(score.f1_interval, plain.f1_interval):
            finding += ", which is too close to call"
        value["plain_bpe"] = _as_json(plain)
    if score.words_scored < FEWEST_FOR_A_HEADLINE:
        finding = f"With {words}, there is too little to judge its cuts by: cut {FEWEST_FOR_A_HEADLINE} words or more"
    notes = [_F1_MEANING, _CROSS_VALIDATED] if folds else [_F1_MEANING]
    table = Table(["Tokenizer", "F1", "F1 by chance", "Precision", "Recall"], rows, notes)
    return Evidence("morphemes", value, "Morphemes", table, f"{finding}.")


def curve_evidence(scores: Mapping[int, MorphemeScore]) -> Evidence:
    """`scores` is by the number of gold words that were learned from, the fewest first."""
    points = []
    rows: list[list[Cell]] = []
    for gold_count, score in scores.items():
        points.append({"gold_words": gold_count, "f1": score.f1, "f1_interval": score.f1_interval})
        rows.append([gold_count, _f1(score)])
    table = Table(["Cut words learned from", "F1"], rows, ["Each row is cross-validated on all the cut words."])
    return Evidence("learning_curve", points, "Would more cut words help?", table, _curve_advice(scores))


def _curve_advice(scores: Mapping[int, MorphemeScore]) -> str:
    *_, half, whole = scores
    if scores[whole].words_scored < FEWEST_FOR_A_HEADLINE:
        return ""
    gain = (scores[whole].f1 or 0) - (scores[half].f1 or 0)
    change = f"Going from {half:,} to {whole:,} cut words changed F1 by {gain:+z.2f}"
    if too_close(scores[whole].f1_interval, scores[half].f1_interval):
        return f"{change}, which is too close to call."
    if gain > 0:
        return f"{change}, so cutting more should help."
    return f"{change}, so a few more would add little."


def _score_row(label: str, score: MorphemeScore) -> list[Cell]:
    return [label, _f1(score), score.chance_f1, score.precision, score.recall]


def _f1(score: MorphemeScore) -> str:
    return "–" if score.f1 is None else with_interval(score.f1, score.f1_interval)


def _as_json(score: MorphemeScore) -> dict[str, object]:
    figures = dict(vars(score))
    del figures["words"]
    return figures
