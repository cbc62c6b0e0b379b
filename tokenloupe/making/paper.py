"""A run for a paper: the study's table and figure, and a methods paragraph that is true of that run.

Each sentence is built from what the run did: the counts of the partition, the recipe's fields, the judge's own account.
A recipe's `summary` is never used, since `--set` can make it untrue. No sentence holds any of the corpus's text.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..comparing.comparison import Comparison
from ..comparing.measures import CHARS_PER_TOKEN
from ..comparing.paper import (
    bootstrap_statements,
    comparison_paper,
    learned_statements,
    listed,
    software_statement,
    with_bars,
    with_version,
)
from ..comparing.views import headline_measure, usual_measures
from ..corpora.domains import HELD_OUT
from ..corpora.gathering import PathLike
from ..errors import OptionError
from ..output import references
from ..output.blocks import counted, percent, without_quotation
from ..output.paper import Paper, Statement, write_paper_folder
from ..text.languages import name_of
from ..tokenizer.handle import signature_of
from .advice import F1, FAIRNESS
from .lineup import method_title
from .methods.phrases import PHRASE_SHARE
from .methods.unigram import SAMPLED_SHARE
from .recipe import STEERING, Recipe
from .result import Adapted, Extension, Made, Outcome, Trained
from .study import Study, choosing_text, further_meanings, study_of, study_table, trade_plot

_METHODS = {
    "bpe": Statement("is byte-pair encoding", [references.BPE]),
    "unigram": Statement("is a unigram language model", [references.UNIGRAM]),
    "phrases": Statement("lets its last merges span words, after SuperBPE", [references.BPE, references.SUPERBPE]),
    "fair": Statement(
        "reweights the languages after each round of merges so that the dearest counts most, "
        "with the aim of parity-aware BPE",
        [references.BPE, references.PARITY_AWARE_BPE],
    ),
    "morphemes": Statement(
        "weights each merge by how likely a tagger finds it to lie inside a morpheme", [references.BPE]
    ),
}
_SPLITS = {
    "words": "into whole words",
    "letters": "into words and their dividers",
    "gpt2": "by GPT-2's pattern",
    "punctuation": "at spaces and punctuation",
    "llama3": "by Llama 3's pattern",
    "qwen2": "by Qwen 2's pattern",
    "o200k": "by GPT-4o's pattern",
}
_GOALS = {
    F1: "F1 scores the boundaries of tokens against those of the gold's morphemes.",
    FAIRNESS: "Dearest ÷ cheapest divides the cost of the dearest language, in tokens, by that of the cheapest.",
}
_DROPPED = {
    "dropped_short": "as too short",
    "dropped_list_like": "as list-like",
    "dropped_for_balance": "to balance the languages",
    "dropped_in_test": "for overlapping with a test",
}


def write_paper(result: Comparison | Outcome[Made] | Adapted, out: PathLike) -> list[str]:
    """Write the table, the figure, the methods paragraph and its BibTeX into the folder `out`.

    `result` is what `compare`, `train`, `extend` or `prune` returned. Gives what the author should know, such as that
    the table needs two columns.
    """
    if isinstance(result, Comparison):
        paper = comparison_paper(result, usual_measures(result), headline_measure(result))
    elif isinstance(result, Outcome):
        paper = paper_of(result)
    elif isinstance(result, Adapted) and result.run:
        paper = paper_of(result.run)
    else:
        raise OptionError("write_paper takes what compare, train, extend or prune returned.")
    return write_paper_folder(paper, Path(out))


def paper_of(outcome: Outcome[Made]) -> Paper:
    study = study_of(outcome)
    table = study_table(study)
    scores = [score for entry in study.entries for score in entry.scores.values()]
    caption = table.caption
    if study.has_bits and any(score.bits_per_character is None for score in scores):
        caption += " A tokenizer that alters the text has no bits."
    notes = list(map(without_quotation, table.notes))
    table = replace(table, caption=caption, notes=notes, signature=study.signature or _signature(outcome))

    making = _adapting if isinstance(outcome.featured, Adapted) else _training
    methods = [statement for part in (_corpus, making, _measuring, _choice) for statement in part(outcome, study)]
    methods.append(software_statement())
    paper = Paper(table, None, "", methods)
    plot = trade_plot(study)
    if plot.panels:
        return replace(paper, figure=plot, figure_caption=" ".join([plot.caption, *plot.notes]))
    if outcome.comparison:
        return with_bars(paper, outcome.comparison, CHARS_PER_TOKEN)
    return replace(paper, notes=["There is no figure, since no text was held out to measure on."])


def _signature(outcome: Outcome[Made]) -> str:
    """For a run that measured nothing, and so has no comparison."""
    return signature_of([made.tokenizer for made in outcome.results], "corpus:not scored")


def _corpus(outcome: Outcome[Made], study: Study) -> Iterator[Statement]:
    def total(count: str) -> int:
        return sum(getattr(summary, count) for summary in outcome.corpus)

    files = listed(dict.fromkeys(summary.file for summary in outcome.corpus), 4)
    # A text whose language is not known is called after its file.
    languages = dict.fromkeys(name for text in outcome.corpus if (name := name_of(text.language)) != text.language)
    size = f"{counted(total('documents'), 'document')} and {counted(total('characters'), 'character')}"
    yield Statement(f"The corpus ({files}) has {size}{f' in {listed(languages)}' if languages else ''}.")
    if dropped := [f"{total(count):,} {reason}" for count, reason in _DROPPED.items() if total(count)]:
        yield Statement(f"Of the documents, we left out {listed(dropped)}.")

    learned = f"learned from {counted(total('trained_on'), 'document')}"
    if outcome.has_test:
        overlap = f", after leaving out {total('held_out'):,} that overlap with it" if total("held_out") else ""
        yield Statement(f"We measured on a separate test text, and {learned}{overlap}.")
    elif total("held_out"):
        held_out = f"{total('held_out'):,} at random (seed {outcome.recipe.seed}; duplicates stay together)"
        yield Statement(f"We {learned}, and held out {held_out}.")
    else:
        yield Statement(f"We {learned}, and held none out.")
    if tests := [name for name in study.domains if name != HELD_OUT]:
        yield Statement(f"We also tested on separate text: {listed(tests)}.")
    if outcome.comparison:
        characters = {row.language: row.characters for row in outcome.comparison.rows}
        texts = [f"“{name}” ({counted(characters[code], 'character')})" for code, name in study.texts.items()]
        yield Statement(f"Figures are given for {listed(texts)}.")


def _training(outcome: Outcome[Made], study: Study) -> Iterator[Statement]:
    by_recipe: dict[str, list[Trained]] = {}
    for made in outcome.results:
        if isinstance(made, Trained):
            by_recipe.setdefault(made.recipe.name, []).append(made)
    if len(by_recipe) > 1:
        yield Statement(f"We trained {len(by_recipe)} methods, all on the same documents.")
    for results in by_recipe.values():
        recipe = results[0].recipe
        method = _METHODS[recipe.method]
        yield Statement(f"“{method_title(recipe)}” {method.text}.", method.cites)
        sizes = listed((f"{size:,}" for size in dict.fromkeys(made.size for made in results)), len(results))
        yield Statement(f"It was trained to {sizes} tokens, {', '.join(_settings(recipe))}.")
        if isinstance(share := results[0].stats.get(SAMPLED_SHARE), float):
            yield Statement(f"Its trainer saw a random {percent(share)} of the running words (seed {recipe.seed}).")
        if isinstance(share := results[0].stats.get(PHRASE_SHARE), float):
            yield Statement(f"The merges that span words were learned from an even {percent(share)} of the documents.")
    comparison = outcome.comparison
    if not comparison:
        return
    if any(entry.role == "rival" for entry in study.entries):
        yield Statement("For comparison, we trained plain BPE on the same text.", [references.BPE])
    if baselines := [with_version(comparison, name) for name in outcome.baselines]:
        verb = "baselines are" if baselines[1:] else "baseline is"
        yield Statement(f"The {verb} {listed(baselines, len(baselines))}.")


def _settings(recipe: Recipe) -> list[str]:
    """The choices that change what is learned, each as a phrase."""
    symbols = "characters with byte fallback" if recipe.byte_fallback else "characters"
    alphabet = recipe.style == "metaspace" and (recipe.alphabet or recipe.extra_letters)
    shares = listed(f"{share * 100:g}% to {name}" for name, share in recipe.shares.items())
    phrases = {
        f"over {'bytes' if recipe.style == 'byte_level' else symbols}": True,
        f"with the text first split {_SPLITS[recipe.split]}": True,
        f"normalised to {recipe.unicode_form}": recipe.unicode_form != "none",
        "lowercased": recipe.lowercase,
        "with each digit apart": recipe.single_digits,
        "with a space put before each text": recipe.prefix_space,
        "with a guaranteed alphabet": alphabet,
        f"with {counted(len(recipe.digraphs), 'digraph')} kept whole": recipe.digraphs,
        f"with a minimum frequency of {recipe.min_frequency:,}": recipe.min_frequency > 1,
        f"with the languages weighted at a temperature of {recipe.temperature or 1:g}": recipe.temperature,
        f"giving a weight of {shares}": recipe.shares,
        f"steered by {listed(STEERING[given] for given in recipe.made_with)}": recipe.made_with,
    }
    return [phrase for phrase, applies in phrases.items() if applies]


def _adapting(outcome: Outcome[Made], study: Study) -> Iterator[Statement]:
    results = [made for made in outcome.results if isinstance(made, Adapted)]
    first = results[0]
    base = f"{first.base.label} ({first.base.version})"
    if isinstance(first, Extension):
        counts = listed(f"{len(made.new_tokens):,}" for made in results if isinstance(made, Extension))
        yield Statement(f"We added {counts} tokens to {base}.")
        named = f" and {counted(first.named_tokens, 'token')} that we named" if first.named_tokens else ""
        others = f"Apart from any characters that the base lacked{named}, they"
        continued = "continued BPE training on the base's own tokens"
        donated = f"the vocabulary of {first.donor or 'a tokenizer that we trained on the corpus'}, as added tokens"
        cites = [references.BPE, references.CONTINUED_BPE]
        is_continued = first.method == "continued"
        yield Statement(f"{others} come from {continued if is_continued else donated}.", cites if is_continued else [])
        if any(entry.role == "rival" for entry in study.entries):
            rival = f"For comparison, we also extended it from {donated if is_continued else continued}."
            yield Statement(rival, [] if is_continued else cites)
    if first.id_map is not None:
        pruned = "the result" if isinstance(first, Extension) else base
        sizes = listed(dict.fromkeys(f"{made.size:,}" for made in results))
        kept = "its special tokens and single characters, and then the tokens that the corpus uses most"
        yield Statement(f"We pruned {pruned} to {sizes} tokens, keeping {kept}.")


def _measuring(outcome: Outcome[Made], study: Study) -> Iterator[Statement]:
    comparison = outcome.comparison
    if not comparison:
        return
    yield Statement(
        "Characters per token divides all the code points of a text by all its tokens, and loss is the share of its "
        "non-space characters that become the unknown token or are dropped."
    )
    if outcome.bits and study.has_bits:
        model, _, counting = outcome.bits.method.partition(". ")
        yield Statement(model, [references.KNESER_NEY, references.MODIFIED_KNESER_NEY])
        yield Statement(f"{counting} A tokenizer that does not give a text back exactly has none for it.")
    if outcome.neural:
        yield Statement(outcome.neural.method.replace("Bits", "Neural bits", 1).partition(". ")[0] + ".")
    if (score := outcome.featured.trial.score) and (meaning := _GOALS.get(score.goal)):
        yield Statement(meaning)
    yield from map(Statement, further_meanings(outcome, study.entries))
    if len(comparison.labels) > 1:
        yield from bootstrap_statements("document", has_rivals=True)
    yield from learned_statements(comparison)


def _choice(outcome: Outcome[Made], study: Study) -> Iterator[Statement]:
    if failed := [made.tokenizer.label for made in outcome.results if not made.passed]:
        yield Statement(f"{listed(failed)} failed a check of the written tokenizer.")
    if outcome.recommended:
        pick, _, why = outcome.recommended.reason.removeprefix("Pick ").partition(": ")
        yield Statement(f"Among our own tokenizers, we picked {pick}: {why}")
        source = choosing_text(outcome)
        if outcome.neural and source:
            yield Statement("That choice followed the neural model's bits, and not the n-gram model's.")
        if outcome.has_test or study.domains:
            figures = f", whose figures are from {source}" if source else ""
            yield Statement(f"No test text had a say in that choice{figures}.")
