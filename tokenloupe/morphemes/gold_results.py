"""Gold with its scores, as the page shows and exports it. For a file, a worker does all of it and returns only that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..corpora.inputs import Inputs
from ..errors import CorpusError
from ..output.markup import finding_html, notes_html, table_html
from ..output.table import to_csv
from ..tokenizer.handle import Tokenizer
from . import morpheme_views as views
from .gold import Gold, gold_of_corpus, read_gold
from .scoring import MorphemeScore, morphemes_signature, score_morphemes


@dataclass(frozen=True)
class GoldResults:
    gold: Gold
    tokenizers: Sequence[Tokenizer]
    scores: Sequence[MorphemeScore]
    colours: Mapping[str, str]


def results_html(results: GoldResults) -> str:
    gold = results.gold
    labels = {tokenizer.name: tokenizer.label for tokenizer in results.tokenizers}
    signature = morphemes_signature(gold, results.tokenizers)
    parts = [
        finding_html(views.morphemes_finding(results.scores, labels)),
        table_html(views.scores_table(gold, results.scores, labels, signature), "Scores"),
        notes_html(gold.notes),
        views.words_html(gold, results.scores, labels, results.colours),
    ]
    return "".join(parts)


def results_csv(results: GoldResults) -> str:
    signature = morphemes_signature(results.gold, results.tokenizers)
    return to_csv(views.words_table(results.gold, results.scores, signature))


def has_gold(inputs: Inputs) -> bool:
    return bool(inputs.gold_sources())


def score_and_present(
    source: Inputs | Path,
    hyphen: bool,
    tokenizers: Sequence[Tokenizer],
    colours: Mapping[str, str],
    present: Callable[[GoldResults], str],
) -> str:
    """`source` is a corpus with morpheme tiers, or a file of gold."""
    gold = read_gold([source], hyphen=hyphen) if isinstance(source, Path) else gold_of_corpus(source, hyphen=hyphen)
    if gold is None:
        raise CorpusError(
            "The corpus's morphemes give no boundary to score: no word has several that spell it. Type a list instead."
        )
    scores = [score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    return present(GoldResults(gold, tokenizers, scores, colours))
