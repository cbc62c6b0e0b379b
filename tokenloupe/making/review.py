"""What a linguist reads between two trainings: the words to check next, the corrections kept, and what changed.
Every result also shows a few example words as cut.

A word is worth checking if it is frequent and its cuts are in doubt:

    usefulness = count × Σ over its gaps: the chance that the tokenizer is wrong there

The chance that a morpheme ends at a gap comes from a tagger that has learned from the gold and the corrections. Say
that `cats` occurs 9 times and is cut `ca|ts`, and the tagger gives its gaps 0, 0.1 and 0.8. The chances of being wrong
are 0, 0.9 and 0.8, so its usefulness is 9 × 1.7.

A review shows the user's own words, so it goes into no file of the tokenizer's folder.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import regex

from ..linguistics.corrections import folded, pieces_of, without_corrected
from ..linguistics.cut_text import WORD
from ..linguistics.gold import Gold, GoldWord
from ..linguistics.morphemes import WordCuts, cut_words, score_cuts, with_bars
from ..output.blocks import Block, Cell, Cuts, Details, Table, Text, counted
from ..splitting.segments import split
from ..text.characters import cut_at
from ..text.scripts import word_frequencies
from ..tokenizer.handle import Tokenizer, training_record
from ..tokenizer.training_record import HeldOutCut
from .gold_scores import FEWEST_FOR_A_HEADLINE
from .methods.morphemes import BoundaryTagger
from .pinning import Corrected, NotKept
from .request import Evidence, Request

_LONGEST_WORD = 40
_MOST_CHARACTERS = 20_000_000
_MOST_CANDIDATES = 5000
_CHANCE_WITHOUT_GOLD = 0.3
"""Before any word is cut, every gap is taken to be as likely as any other to end a morpheme."""
_EXAMPLES = 4
_CHANGES_IN_SIGHT = 6
_NOT_KEPT_IN_SIGHT = 30
_MOST_CHANGES_SHOWN = 200
_MOST_EXAMPLE_WORDS = 6
_MOST_EXAMPLE_PHRASES = 2
# A word here is up to 20 graphemes, so that a script without spaces gives short examples too.
_EXAMPLE_WORD = regex.compile(r"(?=\p{L})(?:(?=[\p{L}'’\u200c\u200d])\X){1,20}")
_EXAMPLE_PHRASE = regex.compile(r"\p{L}\S{0,19}(?: \S{1,20}){4}(?!\S)")
_SHORTEST_EXAMPLE = 6

Missed = tuple[tuple[GoldWord, frozenset[int]], ...]
"""A few gold words that do not come back as cut, each with the cuts that it gets."""


@dataclass(frozen=True)
class ListedWord:
    word: str
    cuts: frozenset[int]
    count: int


@dataclass(frozen=True)
class ChangedWord:
    word: str
    before: frozenset[int]
    after: frozenset[int]
    count: int


@dataclass(frozen=True)
class Changes:
    earlier: str
    """The label of the tokenizer that came before."""
    words: tuple[ChangedWord, ...]
    """Corrected words first, and then the commonest."""
    words_compared: int
    f1_before: float | None
    f1_after: float | None
    words_scored: int
    is_held_out: bool
    """False if there was no gold word that neither learned from, so that F1 is on the corrected words."""


@dataclass(frozen=True)
class Review:
    words: tuple[ListedWord, ...] = ()
    """The corpus's words as cut, the most useful to check first."""
    not_kept: tuple[NotKept, ...] = ()
    gold_missed: Missed = ()
    changes: Changes | None = None


def with_words_and_changes(
    review: Review, request: Request, tokenizer: Tokenizer, held_out: Collection[HeldOutCut], counts: Counter[str]
) -> Review:
    """`review` with the words to check and the changes, if the request asks for them."""
    corrected = request.corrections.words if request.corrections else ()
    if request.words_to_check:
        known = [*without_corrected(request.gold.words if request.gold else (), request.corrections), *corrected]
        done = [entry.word for entry in corrected]
        review = replace(review, words=words_to_check(tokenizer, counts, known, done, request.words_to_check))
    if request.earlier:
        changes = changes_since(request.earlier, tokenizer, held_out, counts, request.gold, request.corrections)
        review = replace(review, changes=changes)
    return review


def count_corpus_words(documents: Iterable[str]) -> Counter[str]:
    """Words without the punctuation around them. One with a capital counts as the small one, if that occurs too."""
    counts: Counter[str] = Counter()
    for as_written, count in word_frequencies(documents, _MOST_CHARACTERS).items():
        for word in WORD.findall(as_written):
            if len(word) <= _LONGEST_WORD and any(map(str.isalpha, word)):
                counts[word] += count
    for word in list(counts):
        small = word[0].lower() + word[1:]
        if small != word and small in counts:
            counts[small] += counts.pop(word)
    return counts


def words_to_check(
    tokenizer: Tokenizer, counts: Counter[str], known: Sequence[GoldWord], corrected: Collection[str], most: int
) -> tuple[ListedWord, ...]:
    """Up to `most` words that are not `corrected`, the most useful first. `known` is all that was cut, if any was."""
    done = set(map(folded, corrected))
    common = counts.most_common(max(most, _MOST_CANDIDATES) + len(done))
    candidates = [word for word, _ in common if len(word) > 1 and folded(word) not in done]
    tagger = BoundaryTagger(known) if any(entry.cuts for entry in known) else None

    def usefulness(listed: ListedWord) -> float:
        chances = tagger.boundary_chances(listed.word) if tagger else [_CHANCE_WITHOUT_GOLD] * (len(listed.word) - 1)
        doubt = sum(1 - chance if gap in listed.cuts else chance for gap, chance in enumerate(chances, 1))
        return listed.count * doubt

    cuts = _cuts_of(tokenizer, candidates)
    words = [ListedWord(word, cut.cuts, counts[word]) for word, cut in zip(candidates, cuts, strict=True)]
    return tuple(sorted(words, key=usefulness, reverse=True)[:most])


def corrections_evidence(corrections: Gold, corrected: Corrected) -> Evidence:
    given = len(corrections.words) + len(corrections.unusable)
    kept = len(corrections.words) - len(corrected.not_kept)
    finding = f"Corrections kept: {kept:,} of {given:,}."
    if corrected.added_tokens:
        tokens = counted(corrected.added_tokens, "token")
        finding += f" That took {tokens} of the vocabulary."
    value = {"given": given, "kept": kept, "pinned": corrected.pinned, "added_tokens": corrected.added_tokens}
    return Evidence("corrections", value, "Corrections", None, finding)


def unreadable(corrections: Gold) -> list[NotKept]:
    return [NotKept(entry.text, entry.text, f"in line {entry.line}, {entry.reason}") for entry in corrections.unusable]


def come_back_evidence(tokenizer: Tokenizer, gold: Gold, corrections: Gold | None) -> tuple[Evidence, Missed]:
    """How many gold words come back as cut, learned from or not, and a few that do not. A correction wins."""
    corrected = {folded(entry.word): entry for entry in corrections.words} if corrections else {}
    words = tuple(dict.fromkeys(corrected.get(folded(entry.word), entry) for entry in gold.words))
    cuts = cut_words(tokenizer, Gold(words, ()))
    missed = [(entry, cut.cuts) for entry, cut in zip(words, cuts, strict=True) if not cut.comes_back(entry)]
    # A word whose only fault is inside a character would look right.
    visible = [(entry, made) for entry, made in missed if made != entry.cuts]
    examples = visible[:: max(len(visible) // _EXAMPLES, 1)][:_EXAMPLES]
    come_back = len(words) - len(missed)
    finding = f"Gold words that come back exactly as cut: {come_back:,} of {len(words):,}."
    value = {"words": len(words), "come_back": come_back}
    return Evidence("gold_words", value, "Gold words", None, finding), tuple(examples)


def changes_since(
    earlier: Tokenizer,
    tokenizer: Tokenizer,
    held_out: Collection[HeldOutCut],
    counts: Counter[str],
    gold: Gold | None,
    corrections: Gold | None,
) -> Changes:
    """`held_out` has the gold words as they are cut by trainings like `tokenizer`'s that did not learn from them."""
    corrected = [entry.word for entry in corrections.words] if corrections else []
    words = list(dict.fromkeys([*corrected, *(word for word, _ in counts.most_common(_MOST_CANDIDATES))]))
    pairs = zip(words, _cuts_of(earlier, words), _cuts_of(tokenizer, words), strict=True)
    changed = [ChangedWord(word, old.cuts, new.cuts, counts[word]) for word, old, new in pairs if old.cuts != new.cuts]

    scored = without_corrected(dict.fromkeys(gold.words), corrections) if gold else []
    before = _unlearned_cuts(earlier, [entry.word for entry in scored])
    after = _by_word(held_out)
    scored = [entry for entry in scored if entry.word in before and entry.word in after]
    is_held_out = any(entry.cuts for entry in scored)
    if not is_held_out:
        scored = list(corrections.words) if corrections else []
        before = dict(zip(corrected, _cuts_of(earlier, corrected), strict=True))
        after = dict(zip(corrected, _cuts_of(tokenizer, corrected), strict=True))
    scored = [entry for entry in scored if not before[entry.word].lost and not after[entry.word].lost]

    def f1(cuts: Mapping[str, WordCuts]) -> float | None:
        return score_cuts("", Gold(tuple(scored), ()), [cuts[entry.word] for entry in scored]).f1 if scored else None

    return Changes(earlier.label, tuple(changed), len(words), f1(before), f1(after), len(scored), is_held_out)


def example_words(request: Request, samples: Sequence[str]) -> list[str]:
    """A few of the user's words to show as cut, or phrases if tokens may span words.

    Those that the request names come first. The others are spread evenly over the samples, and so over the languages.
    Gold words are passed over where others exist, since a tokenizer that learned their cuts would look too good.
    """
    text = "\n".join(samples)
    phrases = _EXAMPLE_PHRASE.findall(text) if request.recipe.method == "phrases" else []
    words = list(dict.fromkeys(_EXAMPLE_WORD.findall(text)))
    gold = {entry.word.casefold() for given in (request.gold, request.corrections) if given for entry in given.words}
    new_words = [word for word in words if word.casefold() not in gold] or words
    long_words = [word for word in new_words if len(word) >= _SHORTEST_EXAMPLE]
    pool = phrases or (long_words if len(long_words) >= _MOST_EXAMPLE_WORDS else new_words)
    count = min(_MOST_EXAMPLE_PHRASES if phrases else _MOST_EXAMPLE_WORDS, len(pool))
    asked_for = [*request.words, *request.recipe.probe_words][:_MOST_EXAMPLE_WORDS]
    spread = [pool[len(pool) * number // count] for number in range(count)]
    return list(dict.fromkeys(asked_for + spread))[:_MOST_EXAMPLE_WORDS]


def example_cuts(tokenizer: Tokenizer, examples: Sequence[str]) -> Cuts:
    """Each example follows a space, as it does in running text. Only that space is not shown."""
    words = []
    for example in examples:
        first, *rest = (segment.text for segment in split(tokenizer, f" {example}").segments if segment.text)
        words.append(list(filter(None, [first.removeprefix(" "), *rest])))
    return Cuts(f"As {tokenizer.label} cuts your text", words)


def _unlearned_cuts(tokenizer: Tokenizer, words: Sequence[str]) -> dict[str, WordCuts]:
    """Its own cuts of the words that it did not learn from, and its cross-validation's of those that it did."""
    record = training_record(tokenizer)
    learned = set(map(folded, record.gold_words))
    others = [word for word in words if folded(word) not in learned]
    return dict(zip(others, _cuts_of(tokenizer, others), strict=True)) | _by_word(record.held_out_cuts)


def _by_word(held_out: Iterable[HeldOutCut]) -> dict[str, WordCuts]:
    return {word: WordCuts(frozenset(cuts), inside, 0, frozenset()) for word, cuts, inside in held_out}


def _cuts_of(tokenizer: Tokenizer, words: Sequence[str]) -> tuple[WordCuts, ...]:
    return cut_words(tokenizer, Gold(tuple(GoldWord(word, frozenset()) for word in words), ()))


def review_blocks(review: Review) -> list[Block]:
    """Gold words that are missed, and what changed. The page lays out the words to check in its own way."""
    entries = [entry for entry, _ in review.gold_missed]
    as_cut = [replace(entry, cuts=cuts) for entry, cuts in review.gold_missed]
    blocks: list[Block] = [
        Cuts("Some gold words that do not come back", list(map(pieces_of, entries))),
        Cuts("They are cut", list(map(pieces_of, as_cut))),
    ]
    return [*blocks, *_changes_blocks(review.changes)] if review.changes else blocks


def review_json(review: Review) -> dict[str, object]:
    """The review as JSON, without its empty parts."""
    found: dict[str, object] = {
        "not_kept": list(map(asdict, review.not_kept)),
        "gold_missed": [
            {"gold": with_bars(entry.word, entry.cuts), "cut": with_bars(entry.word, cuts)}
            for entry, cuts in review.gold_missed
        ],
        "words_to_check": [
            {"word": listed.word, "cut": with_bars(listed.word, listed.cuts), "count": listed.count}
            for listed in review.words
        ],
    }
    if review.changes:
        words = [
            vars(word) | {"before": with_bars(word.word, word.before), "after": with_bars(word.word, word.after)}
            for word in review.changes.words
        ]
        found["changes"] = vars(review.changes) | {"words": words}
    return {key: value for key, value in found.items() if value}


def words_to_check_table(words: Sequence[ListedWord]) -> Table:
    rows: list[list[Cell]] = [[with_bars(listed.word, listed.cuts), listed.count] for listed in words]
    return Table(["As cut", "Times"], rows, ["Frequent and least certain first."], title="Words to check")


def not_kept_blocks(not_kept: Sequence[NotKept], title: str) -> list[Block]:
    columns = ["Correction", "Why"]
    rows = [[entry.cut, entry.reason] for entry in not_kept]
    first, rest = rows[:_NOT_KEPT_IN_SIGHT], rows[_NOT_KEPT_IN_SIGHT:]
    if not rest:
        return [Table(columns, first, title=title)]
    table = Table(columns, first, [f"And {len(rest):,} more."], title=title)
    return [table, Details(f"The other {len(rest):,} that are not kept", [Table(columns, rest)])]


def _changes_blocks(changes: Changes) -> list[Block]:
    compared = counted(changes.words_compared, "word")
    sentence = f"Of {compared} compared with the earlier {changes.earlier}, {len(changes.words):,} changed."
    if changes.f1_before is not None and changes.f1_after is not None:
        sentence += f" F1 was {changes.f1_before:.2f} before and is {changes.f1_after:.2f} after, "
        if not changes.is_held_out:
            scored = counted(changes.words_scored, "corrected word")
            sentence += f"on the {scored}. That says nothing of other words: only gold that is held out can."
        else:
            sentence += f"on the same {counted(changes.words_scored, 'held-out gold word')}"
            sentence += "." if changes.words_scored >= FEWEST_FOR_A_HEADLINE else ", which are too few to judge by."
    listed = changes.words[:_MOST_CHANGES_SHOWN]
    rows: list[list[Cell]] = [
        [with_bars(word.word, word.before), with_bars(word.word, word.after), word.count] for word in listed
    ]
    in_sight = listed[:_CHANGES_IN_SIGHT]
    return [
        Text(sentence),
        Cuts("Before", [cut_at(word.word, word.before) for word in in_sight]),
        Cuts("After", [cut_at(word.word, word.after) for word in in_sight]),
        Details("What changed", [Table(["Before", "After", "Times"], rows)] if rows else []),
    ]
