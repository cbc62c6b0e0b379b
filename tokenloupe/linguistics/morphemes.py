"""How well a tokenizer's cuts match gold morpheme boundaries: precision, recall and F1, beside chance.

Each gold word is tokenized as in running text, after a space. F1 rewards cutting often, so each tokenizer is compared
with as many cuts placed at random, and the one furthest above that wins. `score_cuts` has the formulas.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..bootstrap import RESAMPLES, SEED, Floats, Interval, ratio_interval, resampled_sums
from ..corpora.gathering import PathLike
from ..corpora.loading import Inputs
from ..errors import CorpusError
from ..output.blocks import (
    Block,
    Caution,
    Cell,
    Cuts,
    Details,
    Drawing,
    Finding,
    Note,
    Table,
    Text,
    counted,
    percent,
    to_csv,
    with_interval,
)
from ..output.html import escape, name_html, scrolling, to_html
from ..text.characters import cut_at
from ..tokenizer.handle import Tokenizer, align_words, is_rankable, signature_of, training_record
from ..tokenizer.offsets import Alignment
from .corrections import folded
from .gold import Gold, GoldWord, gold_of_corpus, is_inside, load_gold, read_gold

# Unrelated texts share a few lines, such as a story's opening formula.
_STRAY_SHARE = 0.05
_FEWEST_TO_JUDGE = 30
_WORDS_IN_SIGHT = 4
_MOST_WORDS_SHOWN = 60
_MOST_UNUSABLE_SHOWN = 200

_MODEL_LABELLED = (
    "These segmentations are model-labelled: a language model wrote them, and no linguist has checked them."
)
_MEANING = (
    "Precision is the share of cuts that are gold boundaries, recall the share of boundaries that are cut, and F1 "
    "balances the two. Higher is better, but recall rewards cutting everywhere, so read F1 beside chance."
)
_METHOD = (
    "F1 by chance is what the tokenizer would get if it cut each word as often as it does, but at random. "
    "Brackets hold 95% intervals. Words are cut as in running text, after a space."
)
_CONTROL = "A control cuts between all characters. That finds every boundary without knowing any, so it never wins."
_LEGEND = (
    "| a gold boundary that is cut; × a cut where there is none; _ a gold boundary that is missed. "
    "A raised number counts wrong cuts inside a character."
)
# The mark before a character, by whether the tokenizer cuts there and whether the gold does.
_MARKS = {
    (True, True): '<b class="hit">|</b>',
    (True, False): '<b class="wrong">×</b>',
    (False, True): '<b class="miss">_</b>',
    (False, False): "",
}


@dataclass(frozen=True)
class WordCuts:
    """How a tokenizer cuts one word. A cut's position is that of the character after it."""

    cuts: frozenset[int]
    inside: tuple[int, ...]
    """For each cut inside a character, that character's position. Each is a wrong cut."""
    tokens: int
    lost: frozenset[int]
    """The positions of lost characters."""

    def hits(self, gold: GoldWord) -> int:
        return len(self.cuts & gold.cuts)

    def wrong(self, gold: GoldWord) -> int:
        return len(self.cuts - gold.cuts) + len(self.inside)

    def missed(self, gold: GoldWord) -> int:
        return len(gold.cuts - self.cuts)

    def errors(self, gold: GoldWord) -> int:
        return len(self.cuts ^ gold.cuts) + len(self.inside)

    def comes_back(self, gold: GoldWord) -> bool:
        return not self.lost and not self.errors(gold)


@dataclass(frozen=True)
class MorphemeScore:
    tokenizer: str
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None
    f1: float | None
    f1_interval: Interval | None
    exact_matches: float | None
    tokens_per_word: float | None
    words_scored: int
    words_with_lost_characters: int
    rankable: bool
    words: tuple[WordCuts, ...]
    """The cuts of each gold word, whether it is scored or not."""
    chance_f1: float | None
    """What F1 would be, on average, if each word's cuts between characters fell at random."""
    f1_above_chance: float | None
    f1_above_chance_interval: Interval | None
    control: bool
    """Whether it cuts between all the characters of every scored word, which takes no knowledge of the language."""
    words_learned_from: int = 0
    """How many of the gold words its training was given the cuts of."""
    f1_on_other_words: float | None = None
    """F1 without the words that it learned from. None if it learned from none, or from all."""
    trained_on_text: bool = False
    """Whether it was trained on the text that the gold words come from."""

    @property
    def is_flattered(self) -> bool:
        return self.words_learned_from > 0 or self.trained_on_text


@dataclass(frozen=True)
class MorphemeResult:
    gold: Gold
    tokenizers: Sequence[Tokenizer]
    scores: Sequence[MorphemeScore]
    """One score for each tokenizer, in the same order."""
    colours: Mapping[str, str] = field(default_factory=dict)
    """Each tokenizer's colour on the page, by name. Only HTML needs them."""

    @property
    def labels(self) -> dict[str, str]:
        return {tokenizer.name: tokenizer.label for tokenizer in self.tokenizers}

    @property
    def signature(self) -> str:
        entries = [(gold_word.word, sorted(gold_word.cuts)) for gold_word in self.gold.words]
        digest = hashlib.sha256(repr(entries).encode()).hexdigest()
        bootstrap = f"bootstrap:{RESAMPLES},seed={SEED}"
        return signature_of(self.tokenizers, f"gold:#{digest[:10]}", f"words:{len(entries)}", bootstrap)

    def worst_first(self) -> list[int]:
        """The words' indices: those with lost characters, then by wrong and missed cuts over all the tokenizers."""

        def badness(index: int) -> tuple[int, int]:
            words = [score.words[index] for score in self.scores]
            return sum(bool(word.lost) for word in words), sum(word.errors(self.gold.words[index]) for word in words)

        return sorted(range(len(self.gold.words)), key=badness, reverse=True)


class _Estimate(NamedTuple):
    value: float | None
    interval: Interval | None


class _Counts(NamedTuple):
    """One word's hits, cuts made, gold boundaries, and the hits that as many random cuts would have."""

    hits: int
    made: int
    needed: int
    chance_hits: float


def score_morphemes(tokenizer: Tokenizer, gold: Gold | PathLike) -> MorphemeScore:
    """Score a tokenizer on gold or a file of it, and look in its training record for these words and their text."""
    if not isinstance(gold, Gold):
        gold = load_gold(gold)
    words = cut_words(tokenizer, gold)
    record = training_record(tokenizer)
    sampled, trained_on = record.look_for(gold.sentences)
    score = replace(score_cuts(tokenizer.name, gold, words), trained_on_text=trained_on > _STRAY_SHARE * sampled)

    learned = set(map(folded, record.gold_words))
    others = [index for index, gold_word in enumerate(gold.words) if folded(gold_word.word) not in learned]
    if len(others) == len(words):
        return score
    other_gold = replace(gold, words=tuple(gold.words[index] for index in others))
    on_others = score_cuts(tokenizer.name, other_gold, [words[index] for index in others])
    return replace(score, words_learned_from=len(words) - len(others), f1_on_other_words=on_others.f1)


def cut_words(tokenizer: Tokenizer, gold: Gold) -> tuple[WordCuts, ...]:
    texts = [gold_word.word for gold_word in gold.words]
    return tuple(map(_word_cuts, texts, align_words(tokenizer, texts)))


def score_cuts(name: str, gold: Gold, words: Sequence[WordCuts]) -> MorphemeScore:
    """Counts are summed over all words before they are divided. A word with a lost character is not scored.

    Precision is hits ÷ cuts made, recall is hits ÷ gold boundaries, and F1 is their harmonic mean.
    Against `a|b|cd`, the cuts `a|bc|d` have one hit, so all three are 1/2. Two cuts at random among the
    three gaps would have 2 × 2/3 hits, so chance has an F1 of 2/3.
    """
    counts = []
    exact_matches = 0
    tokens = 0
    gaps_left_whole = 0
    for word, gold_word in zip(words, gold.words, strict=True):
        if word.lost:
            continue
        cuts_made = len(word.cuts) + len(word.inside)
        gaps = sum(is_inside(gold_word.word, position) for position in range(len(gold_word.word)))
        chance_hits = _ratio(len(word.cuts) * len(gold_word.cuts), gaps) or 0
        counts.append(_Counts(word.hits(gold_word), cuts_made, len(gold_word.cuts), chance_hits))
        gaps_left_whole += gaps - len(word.cuts)
        tokens += word.tokens
        if not word.errors(gold_word):
            exact_matches += 1

    precision, recall, f1, chance, above_chance = _estimates(counts)
    words_scored = len(counts)
    rankable = is_rankable(
        tokens=sum(word.tokens for word in words),
        lost_characters=sum(len(word.lost) for word in words),
        non_space_characters=sum(len("".join(gold_word.word.split())) for gold_word in gold.words),
    )
    return MorphemeScore(
        tokenizer=name,
        precision=precision.value,
        precision_interval=precision.interval,
        recall=recall.value,
        recall_interval=recall.interval,
        f1=f1.value,
        f1_interval=f1.interval,
        exact_matches=_ratio(exact_matches, words_scored),
        tokens_per_word=_ratio(tokens, words_scored),
        words_scored=words_scored,
        words_with_lost_characters=len(words) - words_scored,
        rankable=rankable,
        words=tuple(words),
        chance_f1=chance.value,
        f1_above_chance=above_chance.value,
        f1_above_chance_interval=above_chance.interval,
        control=words_scored > 0 and gaps_left_whole == 0,
    )


def score_and_present(
    source: Inputs | Path,
    hyphen: bool,
    tokenizers: Sequence[Tokenizer],
    colours: Mapping[str, str],
    present: Callable[[MorphemeResult], str],
) -> str:
    """Score a corpus's morpheme tiers, or a file of gold. A worker runs this, and sends back only what is shown."""
    gold = read_gold([source], hyphen=hyphen) if isinstance(source, Path) else gold_of_corpus(source, hyphen=hyphen)
    if gold is None:
        raise CorpusError(
            "The corpus's morphemes give no boundary to score: no word has several that spell it. Type a list instead."
        )
    scores = [score_morphemes(tokenizer, gold) for tokenizer in tokenizers]
    return present(MorphemeResult(gold, tokenizers, scores, colours))


def _word_cuts(word: str, alignment: Alignment) -> WordCuts:
    spans = [(start, end) for start, end in alignment.spans if start < end]  # An inserted token covers no text.
    cuts = set()
    inside = []
    for (_, previous_end), (start, _) in pairwise(spans):
        if start < previous_end:  # The two tokens share a character.
            inside.append(start)
        elif is_inside(word, start):
            cuts.add(start)
    return WordCuts(cuts=frozenset(cuts), inside=tuple(inside), tokens=len(alignment.ids), lost=alignment.lost)


def _estimates(counts: Sequence[_Counts]) -> list[_Estimate]:
    """Precision, recall, F1, F1 by chance, and F1 above chance. The intervals resample whole words."""
    columns = np.array(counts, dtype=np.float64).reshape(-1, len(_Counts._fields)).T
    fractions = _fractions(columns.sum(axis=1))
    values = [_ratio(float(above), float(below)) for above, below in fractions]
    (resampled,) = resampled_sums(columns)
    if resampled is None:
        return [_Estimate(value, None) for value in values]
    intervals = [ratio_interval(above, below) for above, below in _fractions(resampled)]
    return list(map(_Estimate, values, intervals))


def _fractions(sums: Floats) -> list[tuple[Floats, Floats]]:
    """The numerator and denominator of each estimate. F1 = 2 × hits ÷ (cuts made + gold boundaries)."""
    hits, made, needed, chance_hits = sums
    return [
        (hits, made),
        (hits, needed),
        (2 * hits, made + needed),
        (2 * chance_hits, made + needed),
        (2 * (hits - chance_hits), made + needed),
    ]


def _ratio(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None


def morphemes_blocks(result: MorphemeResult) -> list[Block]:
    gold = result.gold
    labels = result.labels
    worst = result.worst_first()
    # A word with a lost character has no cuts to compare, so it is an example only if there is no other.
    scored = [index for index in worst if not any(score.words[index].lost for score in result.scores)]
    examples = (scored or worst)[:_WORDS_IN_SIGHT]
    listed = worst[:_MOST_WORDS_SHOWN]

    blocks: list[Block] = [Finding(morphemes_finding(result.scores, labels))]
    if gold.model_labelled:
        blocks.append(Caution(_MODEL_LABELLED))
    come_back = [
        f"{sum(map(WordCuts.comes_back, score.words, gold.words)):,} with {labels[score.tokenizer]}"
        for score in result.scores
    ]
    blocks += [
        Text(f"Of {counted(len(gold.words), 'gold word')}, these many come back as cut: {', '.join(come_back)}."),
        Note("The words that are cut worst:"),
        Drawing(partial(_examples_html, result, examples), _examples_as_cuts(result, examples)),
        _scores_table(result),
    ]
    for score in result.scores:
        if score.words_with_lost_characters:
            words = counted(score.words_with_lost_characters, "word")
            blocks.append(Caution(f"{labels[score.tokenizer]} loses text in {words}, which its score leaves out."))
    if gold.unusable:
        blocks.append(Note(_unusable_note(gold)))
    every_word = Drawing(partial(_words_html, result, listed), [words_table(result, listed)])
    return [
        *blocks,
        *map(Note, gold.notes),
        Details("All figures, and the method", [_all_figures_table(result)]),
        Details(f"Worst words: {len(listed):,} of {len(worst):,}; the CSV has all", [every_word]),
        Details(f"Entries that cannot be scored: {len(gold.unusable):,}", _unusable_blocks(gold)),
    ]


def morphemes_html(result: MorphemeResult) -> str:
    return to_html(*morphemes_blocks(result))


def morphemes_json(result: MorphemeResult) -> dict[str, object]:
    """Each word's cuts are left to the CSV."""
    rows = [{key: value for key, value in vars(score).items() if key != "words"} for score in result.scores]
    return {"signature": result.signature, "rows": rows, "unusable": list(map(vars, result.gold.unusable))}


def morphemes_caveats(result: MorphemeResult) -> list[str]:
    """What someone who takes only the JSON's figures must still be told."""
    caveats = list(result.gold.notes)
    if result.gold.unusable:
        caveats.append(_unusable_note(result.gold))
    if any(score.is_flattered for score in result.scores):
        caveats.append(morphemes_finding(result.scores, result.labels))
    return caveats


def morphemes_csv(result: MorphemeResult) -> str:
    """Every word, worst first, and then the entries that cannot be scored."""
    table = words_table(result, result.worst_first())
    blanks = [None] * (len(table.columns) - 2)
    unusable = [[entry.text, *blanks, f"not scored: {entry.reason}"] for entry in result.gold.unusable]
    return to_csv(Table(table.columns, [*table.rows, *unusable], signature=result.signature))


def morphemes_finding(scores: Sequence[MorphemeScore], labels: Mapping[str, str]) -> str:
    """A tokenizer that learned from these words is named first, and takes no part in the ranking."""
    flattered = [score for score in scores if score.is_flattered]
    others = [score for score in scores if not score.is_flattered]
    sentences = [_flattery(score, labels[score.tokenizer]) for score in flattered]
    if others:
        sentences.append(_ranking(others, labels, "the other tokenizers" if flattered else "these tokenizers"))
    words_scored = max((score.words_scored for score in scores), default=0)
    if 0 < words_scored < _FEWEST_TO_JUDGE:
        sentences.append(f"This rests on only {counted(words_scored, 'word')}, too few to judge by.")
    return " ".join(sentences)


def _flattery(score: MorphemeScore, label: str) -> str:
    figure = "score" if score.f1 is None else f"F1 of {score.f1:.2f}"
    flatters = f"which flatters its {figure}, so it is not ranked."
    if not score.words_learned_from:
        return f"{label} learned from the text that these words come from, {flatters}"
    sentence = (
        f"{label} learned from {score.words_learned_from:,} of these {counted(len(score.words), 'word')}, {flatters}"
    )
    other_words = len(score.words) - score.words_learned_from
    if score.f1_on_other_words is None or other_words < _FEWEST_TO_JUDGE:
        return f"{sentence} Test it on other words."
    return f"{sentence} On the {other_words:,} whose cuts it was not given, its F1 is {score.f1_on_other_words:.2f}."


def _ranking(scores: Sequence[MorphemeScore], labels: Mapping[str, str], these: str) -> str:
    """The winner is the furthest above chance, since F1 alone rewards cutting often."""
    rankable = [score for score in scores if score.rankable and score.f1 is not None]
    if not rankable:
        return f"Each of {these} loses text in these words, so none is ranked."
    ranked = [score for score in rankable if not score.control]
    if not ranked:
        control = rankable[0]
        return (
            f"{labels[control.tokenizer]} cuts between all characters, so its F1 of {control.f1:.2f} is only "
            "the control. Add a tokenizer that joins some."
        )
    ranked.sort(key=_above_chance, reverse=True)
    best = ranked[0]
    label = labels[best.tokenizer]
    figures = f"an F1 of {best.f1:.2f}, where as many cuts at random would get {best.chance_f1:.2f}"
    if len(ranked) == 1:
        doubt = " That is not clearly better than chance." if _above_chance(best) <= 0 or _may_be_chance(best) else ""
        return f"{label} matches the gold boundaries with {figures}.{doubt}"
    if _above_chance(best) <= 0:
        return f"None of {these} beats chance. The nearest is {label}, with {figures}."
    if _may_be_chance(best):
        return f"None of {these} clearly beats chance. The nearest is {label}, with {figures}."

    runner_up = ranked[1]
    if _may_overlap(best.f1_above_chance_interval, runner_up.f1_above_chance_interval):
        return (
            f"{label} and {labels[runner_up.tokenizer]} are too close to call, as their intervals overlap. "
            f"{label} has {figures}."
        )
    return f"{label} is furthest above chance, with {figures}."


def _above_chance(score: MorphemeScore) -> float:
    return score.f1_above_chance or 0


def _may_be_chance(score: MorphemeScore) -> bool:
    if score.f1_above_chance_interval is None:
        return False
    bottom, _ = score.f1_above_chance_interval
    return bottom <= 0


def _may_overlap(higher: Interval | None, lower: Interval | None) -> bool:
    """A score without an interval could lie anywhere."""
    if higher is None or lower is None:
        return True
    bottom_of_higher, _ = higher
    _, top_of_lower = lower
    return bottom_of_higher <= top_of_lower


def _scores_table(result: MorphemeResult) -> Table:
    rows: list[list[Cell]] = [
        [label, score.precision, score.recall, score.f1, score.chance_f1, score.tokens_per_word]
        for label, score in _labelled_scores(result)
    ]
    notes = [_MEANING, _CONTROL] if any(score.control for score in result.scores) else [_MEANING]
    return Table(["Tokenizer", "Precision", "Recall", "F1", "F1 by chance", "Tokens per word"], rows, notes)


def _all_figures_table(result: MorphemeResult) -> Table:
    columns = ["Tokenizer", "Precision", "Recall", "F1", "Above chance", "Exact matches", "Words scored"]
    rows: list[list[Cell]] = [
        [
            label,
            _with_interval(score.precision, score.precision_interval),
            _with_interval(score.recall, score.recall_interval),
            _with_interval(score.f1, score.f1_interval),
            _with_interval(score.f1_above_chance, score.f1_above_chance_interval),
            None if score.exact_matches is None else percent(score.exact_matches),
            score.words_scored,
        ]
        for label, score in _labelled_scores(result)
    ]
    return Table(columns, rows, [_METHOD], result.signature)


def _labelled_scores(result: MorphemeResult) -> list[tuple[str, MorphemeScore]]:
    """Controls come last. A label says why its tokenizer is not ranked, if it is not."""
    labelled = []
    for score in sorted(result.scores, key=lambda score: score.control):
        label = result.labels[score.tokenizer]
        if score.control:
            label += " (control)"
        if score.is_flattered:
            label += " (learned from these words)"
        if not score.rankable:
            label += " (loses text)"
        labelled.append((label, score))
    return labelled


def _with_interval(value: float | None, interval: Interval | None) -> str | None:
    return None if value is None else with_interval(value, interval)


def _unusable_note(gold: Gold) -> str:
    first = gold.unusable[0]
    return (
        f"Entries that cannot be scored, and are left out: {len(gold.unusable):,}. In “{first.text}”, {first.reason}."
    )


def _unusable_blocks(gold: Gold) -> list[Block]:
    rows: list[list[Cell]] = [[entry.line, entry.text, entry.reason] for entry in gold.unusable[:_MOST_UNUSABLE_SHOWN]]
    more = len(gold.unusable) - len(rows)
    return [Table(["Line", "Entry", "Why"], rows, [f"And {more:,} more."] if more else [])] if rows else []


def words_table(result: MorphemeResult, indices: Sequence[int]) -> Table:
    """A row for each of these words and each tokenizer."""
    status = "model-labelled" if result.gold.model_labelled else "scored"
    rows: list[list[Cell]] = []
    for index in indices:
        gold_word = result.gold.words[index]
        text = gold_word.word
        for score in result.scores:
            word = score.words[index]
            counts: list[Cell] = [word.hits(gold_word), word.wrong(gold_word), word.missed(gold_word), status]
            if word.lost:
                counts = [None, None, None, "not scored: lost characters"]
            cut = with_bars(text, word.cuts)
            rows.append([text, with_bars(text, gold_word.cuts), score.tokenizer, cut, word.tokens, *counts])
    return Table(["word", "gold", "tokenizer", "cut", "tokens", "hits", "wrong", "missed", "status"], rows)


def with_bars(word: str, cuts: frozenset[int]) -> str:
    """`kites` with a cut at 4 is `kite|s`."""
    return "|".join(cut_at(word, cuts))


def _examples_as_cuts(result: MorphemeResult, indices: Sequence[int]) -> list[Block]:
    """As in `tokenloupe split`, `ẓ(3)` is a character in three tokens, and `⟦ẓ lost⟧` is one that is lost."""
    gold_words = [result.gold.words[index] for index in indices]
    blocks: list[Block] = [Cuts("Gold", [cut_at(gold_word.word, gold_word.cuts) for gold_word in gold_words])]
    for score in result.scores:
        words = []
        for index, gold_word in zip(indices, gold_words, strict=True):
            word = score.words[index]
            characters = list(gold_word.word)
            for position in set(word.inside):
                characters[position] += f"({word.inside.count(position) + 1})"
            for position in word.lost:
                characters[position] = f"⟦{gold_word.word[position]} lost⟧"
            words.append(cut_at(characters, word.cuts))
        blocks.append(Cuts(result.labels[score.tokenizer], words))
    return blocks


def _examples_html(result: MorphemeResult, indices: Sequence[int]) -> str:
    """A line for the gold and one for each tokenizer, with the words side by side."""
    lines = ""
    for name, *words in zip(_names_html(result), *(_marked_words(result, index) for index in indices), strict=True):
        spans = " &emsp;".join(f'<span class="tl-cuts">{word}</span>' for word in words)
        lines += f"<dt>{name}</dt><dd>{spans}</dd>"
    return f'<dl class="tl-facts">{lines}</dl>' + to_html(Note(_LEGEND))


def _words_html(result: MorphemeResult, indices: Sequence[int]) -> str:
    """A group of rows for each word, with its gold cuts above the tokenizers'."""
    groups = ""
    for index in indices:
        pairs = zip(_names_html(result), _marked_words(result, index), strict=True)
        rows = "".join(f'<tr><th scope="row">{name}</th><td class="tl-cuts">{word}</td></tr>' for name, word in pairs)
        groups += f'<tbody class="tl-steps">{rows}</tbody>'
    return scrolling(f'<table class="tl-table">{groups}</table>', "Words")


def _names_html(result: MorphemeResult) -> list[str]:
    names = [name_html(tokenizer.label, result.colours[tokenizer.name]) for tokenizer in result.tokenizers]
    return ["<b>Gold</b>", *names]


def _marked_words(result: MorphemeResult, index: int) -> list[str]:
    """One word in HTML, as the gold cuts it and then as each tokenizer does."""
    gold_word = result.gold.words[index]
    perfect = WordCuts(cuts=gold_word.cuts, inside=(), tokens=0, lost=frozenset())
    return [_marked(gold_word, word) for word in (perfect, *(score.words[index] for score in result.scores))]


def _marked(gold: GoldWord, word: WordCuts) -> str:
    """A word with lost characters is not scored, so it shows those in place of its cuts."""
    html = ""
    for position, character in enumerate(gold.word):
        if not word.lost:
            html += _MARKS[position in word.cuts, position in gold.cuts]
        if position in word.lost:
            html += f'<s class="bad">{escape(character)}</s>'
        else:
            html += escape(character)
        if position in word.inside:
            html += f'<sup class="wrong">{word.inside.count(position)}</sup>'
    if word.lost:
        return f'<bdi>{html}</bdi> <small class="bad">lost characters: not scored</small>'
    return f"<bdi>{html}</bdi>"
