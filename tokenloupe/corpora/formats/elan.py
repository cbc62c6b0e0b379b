"""ELAN: one unit for each utterance.

`_read_tiers` ties each annotation to its parent and to the stretch of time that it lies in. The tiers that several
speakers have for the same thing then form one layer. Which layer is the text, a translation or the morphemes follows
from that structure, and from a tier's name only where structure cannot tell.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from ...errors import CorpusError
from ...text.languages import recognise
from ..files import Contents, File, SegmentedWord, Source
from .interlinear import add_to_field, segmented_words
from .markup import ENCODING, Element, root_name, text_of, whole_tree

CUTS_TYPE = "tokenloupe-cuts"
"""The linguistic type of the tiers that `segment` adds. They are guesses, and so neither text nor gold."""
_ASSOCIATION = "Symbolic_Association"
_UNDETERMINED = "und"
# SayMore writes this in a segment that is not to be transcribed.
_IGNORED = "%ignore%"
# Structure cannot tell a translation from a comment: both hang from the text. `phrase-gls` is FLEx's name.
TRANSLATION_NAME = re.compile(r"(?i)(?<![a-z])(ft[a-z]?|tr|free|phrase-gls)(?![a-z])|transla|tradu|übersetz|перевод")
COMMENT_NAME = re.compile(r"(?i)(?<![a-z])(nt|not[ae]s?|lit)(?![a-z])|comm?ent|gloss")
_LABEL = re.compile(r"\S*\d\S*")
_LEAST_SHARE_SPELT = 0.1
_WIDESPREAD_SPEAKERS = 2_000_000


class Time(NamedTuple):
    milliseconds: int
    slots_after: int
    """A slot with no time of its own lies after the last one that has."""


Span = tuple[Time, Time]


@dataclass(frozen=True, eq=False)
class Annotation:
    value: str
    utterance: Span
    """The span of its ancestor in a top tier."""
    span: Span
    parent: "Annotation | None"


@dataclass(eq=False)
class Tier:
    name: str
    linguistic_type: str
    participant: str
    language: str | None
    has_vocabulary: bool
    """Whether its values are picked from a list, as gestures and parts of speech are."""
    parent: "Tier | None"
    subdivides: bool
    """Whether it, or a tier above it, cuts utterances into smaller parts."""
    annotations: list[Annotation] = field(default_factory=list)
    named_language: str | None = None
    """The language that its name says, which can be told only beside the other tiers."""


@dataclass(eq=False)
class _Layer:
    """A tier, or the tiers that several speakers have for the same thing."""

    tiers: list[Tier]

    @property
    def name(self) -> str:
        if len(self.tiers) == 1:
            return self.tiers[0].name
        without_speakers = [tier.name.partition("@")[0] for tier in self.tiers]
        return " + ".join(dict.fromkeys(without_speakers))

    @cached_property
    def texts(self) -> dict[Span, str]:
        """The text of each utterance."""
        texts: dict[Span, str] = {}
        for tier in self.tiers:
            for annotation in tier.annotations:
                add_to_field(texts, annotation.utterance, annotation.value)
        return texts

    @cached_property
    def gold(self) -> list[SegmentedWord]:
        """Its words' morphemes, if it holds them. Glosses are laid out alike, but never spell their word."""
        words = []
        for tier in self.tiers:
            words += _under_their_parents(tier)
        return words if spells_its_words(words) else []

    def is_named(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.name} {self.tiers[0].linguistic_type}"))

    def overlap(self, other: "_Layer") -> int:
        return len(self.texts.keys() & other.texts.keys())


def is_elan(opening: str) -> bool:
    return root_name(opening) == "ANNOTATION_DOCUMENT"


def read_elan(file: File) -> Contents:
    tiers = _read_tiers(file)
    notes = _name_languages(tiers, file)
    layers = [layer for layer in _layers(tiers) if layer.texts]
    if not layers:
        return Contents([], ENCODING)
    main = _main_layer(layers)
    layers.sort(key=lambda layer: layer is not main)
    utterances = sorted(set().union(*(layer.texts for layer in layers)))
    sources = [_source(main, utterances, None)]
    for layer in layers[1:]:
        source = _source(layer, utterances, _left_out(layer, main))
        sources.append(replace(source, is_translation=not source.left_out))
    for layer in layers:
        if len(layer.tiers) > 1:
            sources += [_source(_Layer([tier]), utterances, f"one speaker of {layer.name}") for tier in layer.tiers]
    return Contents(sources, ENCODING, aligned=True, notes=notes)


def tiers_of(file: File, sources: Sequence[str]) -> set[str]:
    """The ids of the tiers that the sources of these names are made of."""
    tiers = _read_tiers(file)
    _name_languages(tiers, file)
    return {tier.name for layer in _layers(tiers) for tier in layer.tiers if {layer.name, tier.name} & {*sources}}


def _source(layer: _Layer, utterances: Sequence[Span], left_out: str | None) -> Source:
    units = [layer.texts.get(utterance, "") for utterance in utterances]
    gold = partial(iter, layer.gold) if left_out == "morphemes" else None
    return Source(layer.name, partial(iter, units), _language(layer), kind="tier", left_out=left_out, gold=gold)


def _layers(tiers: Sequence[Tier]) -> list[_Layer]:
    """Speakers are told by a name such as `tx@Anna`, or by a tier's participant."""
    layers: dict[object, _Layer] = {}
    layer_of: dict[Tier | None, _Layer] = {}
    tiers_seen: Counter[object] = Counter()
    for tier in tiers:
        role = (tier.linguistic_type, tier.language, layer_of.get(tier.parent))
        key: object = tier
        if "@" in tier.name:
            key = (role, tier.name.partition("@")[0])
        elif tier.participant:
            purpose = (role, _named_purpose(tier))
            tiers_seen[purpose, tier.participant] += 1
            key = (purpose, tiers_seen[purpose, tier.participant])
            if key in layers and _has_same_times(tier, layers[key]):
                key = tier
        layer_of[tier] = layers.setdefault(key, _Layer([]))
        layer_of[tier].tiers.append(tier)
    return list(layers.values())


def _named_purpose(tier: Tier) -> tuple[bool, bool, str | None]:
    """Whether it is named as a translation, whether as a comment, and for which language."""
    alone = _Layer([tier])
    return alone.is_named(TRANSLATION_NAME), alone.is_named(COMMENT_NAME), tier.named_language


def _has_same_times(tier: Tier, layer: _Layer) -> bool:
    """Speakers take turns, so such a tier is no other speaker's. Its participant may be the translator."""
    utterances = {annotation.utterance for annotation in tier.annotations}
    shared = [annotation for annotation in layer.tiers[0].annotations if annotation.utterance in utterances]
    return len(shared) > len(tier.annotations) / 2


def _main_layer(layers: Sequence[_Layer]) -> _Layer:
    """Of the tiers of sentences that cover what the fullest one does, the first that is no translation or comment."""
    layers = [layer for layer in layers if layer.tiers[0].linguistic_type != CUTS_TYPE] or layers
    candidates = [layer for layer in layers if not _not_sentences(layer)]
    if not candidates:
        candidates = [layer for layer in layers if not _holds_labels(layer)] or list(layers)
    originals = [layer for layer in candidates if not layer.is_named(TRANSLATION_NAME)]
    originals = [layer for layer in originals if not layer.is_named(COMMENT_NAME)] or candidates
    fullest = max(originals, key=lambda layer: sum(map(len, layer.texts.values())))
    parallel = [layer for layer in originals if layer.overlap(fullest) > len(fullest.texts) / 2]
    return parallel[0]


def _left_out(layer: _Layer, main: _Layer) -> str | None:
    if layer.tiers[0].linguistic_type == CUTS_TYPE:
        return "a tokenizer's cuts"
    if layer.gold:
        return "morphemes"
    if _not_sentences(layer):
        return _not_sentences(layer)
    if layer.overlap(main) <= len(layer.texts) / 2:
        return f"text at other times than {main.name}, perhaps another speaker's"
    if layer.is_named(COMMENT_NAME):
        return "notes or glosses"
    if layer.is_named(TRANSLATION_NAME) or _language(layer) not in (None, _language(main)):
        return None
    return "text that is not marked as a translation"


def _not_sentences(layer: _Layer) -> str | None:
    """What a layer holds in place of sentences, or None if it holds sentences."""
    if _holds_labels(layer):
        return "labels"
    if layer.tiers[0].subdivides:
        return "parts of utterances"
    return None


def _holds_labels(layer: _Layer) -> bool:
    """Whether a layer has gestures from a list, say, or references like `story.012`."""
    numbered = sum(bool(_LABEL.fullmatch(text[:100])) for text in layer.texts.values())
    return layer.tiers[0].has_vocabulary or numbered > len(layer.texts) / 2


def _language(layer: _Layer) -> str | None:
    return layer.tiers[0].language or layer.tiers[0].named_language


def _name_languages(tiers: Sequence[Tier], file: File) -> list[str]:
    """Give each tier the language that its name says, unless that name is a speaker's. Returns notes on doubts."""
    speakers = _speakers(tiers)
    for tier in tiers:
        word = language_in_name(tier.name)
        if word and word.casefold() not in speakers:
            tier.named_language = word

    # `Mari` may be a speaker. It is a language if other tiers are named for languages, or if it is a widespread one.
    names = {tier.named_language for tier in tiers if tier.named_language}
    notes = []
    for tier in tiers:
        if tier.parent or tier.language or not tier.named_language or len(tier.named_language) <= 3:
            continue
        language = recognise(tier.named_language)
        if language and language.prefer_macrolanguage().speaking_population() >= _WIDESPREAD_SPEAKERS:
            continue
        taken = "a language" if len(names) > 1 else "a speaker"
        notes.append(
            f"The tier “{tier.name}” of {file.name} may be named for a speaker or for a language, and {taken} was "
            "assumed. If that is wrong, choose its language."
        )
        if len(names) == 1:
            tier.named_language = None
    return notes


def _speakers(tiers: Sequence[Tier]) -> set[str]:
    """The speakers' names and initials, folded. `tx-AB` is not Abkhaz if Ana Bell speaks."""
    speakers: set[str] = set()
    for tier in tiers:
        for person in (tier.participant, tier.name.partition("@")[2]):
            names = _words(person)
            speakers.update(names, ["".join(name[0] for name in names)])
        # `translation-Mari` under `Mari` is not in Mari.
        if tier.parent and _Layer([tier]).is_named(TRANSLATION_NAME):
            speakers.update(word for word in _words(tier.name) if word in _words(tier.parent.name) and len(word) > 3)
    # Two top tiers of one type that take turns are two speakers'.
    top = [tier for tier in tiers if not tier.parent and tier.annotations and not _holds_labels(_Layer([tier]))]
    for tier, other in pairwise(sorted(top, key=lambda tier: tier.linguistic_type)):
        if tier.linguistic_type == other.linguistic_type and not _overlap_in_time(tier, other):
            speakers.update(word for word in _words(f"{tier.name} {other.name}") if len(word) > 3)
    return speakers


def _overlap_in_time(tier: Tier, other: Tier) -> bool:
    """Whether most annotations of the shorter one are spoken during one of the other's, as translations are."""
    fewer, more = sorted([tier.annotations, other.annotations], key=len)
    overlapping = 0
    for annotation in fewer:
        start, end = annotation.span
        begun = bisect_left(more, end, key=lambda candidate: candidate.span[0])
        overlapping += begun > 0 and more[begun - 1].span[1] > start
    return overlapping > len(fewer) / 2


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def language_in_name(name: str) -> str | None:
    """The language in a name such as `English`, `ft-en` or FLEx's `A_phrase-gls-es`. `ref` names none."""
    *first_words, last_word = re.split(r"[\W_]+", name.partition("@")[0].rstrip(")"))
    # Nearly any three letters are some language's code, so a code counts only where FLEx puts it, or if it has two.
    is_code = bool(first_words) and (len(last_word) == 2 or first_words[-1] in ("txt", "gls"))
    is_name = len(last_word) > 3
    if (is_code or is_name) and not TRANSLATION_NAME.fullmatch(last_word) and recognise(last_word):
        return last_word
    return None


def _under_their_parents(tier: Tier) -> list[SegmentedWord]:
    if tier.parent is None or tier.has_vocabulary:
        return []
    values: dict[Annotation | None, list[str]] = defaultdict(list)
    for annotation in tier.annotations:
        values[annotation.parent].append(annotation.value)
    words = []
    for parent in tier.parent.annotations:
        words += segmented_words(parent.value, " ".join(values[parent]))
    return words


def spells_its_words(words: Sequence[SegmentedWord]) -> bool:
    divided = [word for word in words if len(word.parts) > 1]
    return sum(map(_is_spelt, divided)) > _LEAST_SHARE_SPELT * len(divided)


def _is_spelt(word: SegmentedWord) -> bool:
    morphemes = [part.strip("-=~") for part in word.parts]
    return "".join(morphemes).casefold() == word.word.casefold()


def _read_tiers(file: File) -> list[Tier]:
    """The tiers in the file's order, but with parents before their children."""
    with file.open() as stream:
        document = whole_tree(stream, file.name)
    times = _times(document)
    types = {element.get("LINGUISTIC_TYPE_ID"): element for element in document.iterfind("LINGUISTIC_TYPE")}
    tiers: dict[str, Tier] = {}
    by_id: dict[str, Annotation] = {}
    try:
        for element in _parents_first(document):
            parent = tiers.get(element.get("PARENT_REF"))
            tier = _tier(element, types.get(element.get("LINGUISTIC_TYPE_REF"), {}), parent)
            tier.annotations = _annotations(element, parent, times, by_id)
            tiers[tier.name] = tier
    except KeyError as error:
        raise CorpusError(f"{file.name} is damaged: it refers to {error}, which it lacks.") from None
    return list(tiers.values())


def _times(document: Element) -> dict[str, Time]:
    times = {}
    time = Time(0, 0)
    for slot in document.iterfind("TIME_ORDER/TIME_SLOT"):
        milliseconds = slot.get("TIME_VALUE", "")
        time = Time(int(milliseconds), 0) if milliseconds.isdecimal() else Time(time.milliseconds, time.slots_after + 1)
        times[slot.get("TIME_SLOT_ID")] = time
    return times


def _parents_first(document: Element) -> list[Element]:
    children: dict[str | None, list[Element]] = {}
    for element in document.iterfind("TIER"):
        children.setdefault(element.get("PARENT_REF"), []).append(element)
    ordered = children.pop(None, [])
    for element in ordered:  # The list grows as it is walked.
        ordered += children.pop(element.get("TIER_ID"), [])
    for missing_parent in children:
        raise KeyError(missing_parent)
    return ordered


def _tier(element: Element, linguistic_type: Element, parent: Tier | None) -> Tier:
    language = element.get("LANG_REF")
    is_association = linguistic_type.get("CONSTRAINTS", _ASSOCIATION) == _ASSOCIATION
    return Tier(
        name=element.get("TIER_ID", ""),
        linguistic_type=element.get("LINGUISTIC_TYPE_REF", ""),
        participant=element.get("PARTICIPANT", ""),
        language=None if language == _UNDETERMINED else language,
        has_vocabulary=bool(linguistic_type.get("CONTROLLED_VOCABULARY_REF")),
        parent=parent,
        subdivides=parent is not None and (parent.subdivides or not is_association),
    )


def _annotations(
    element: Element, parent_tier: Tier | None, times: dict[str, Time], by_id: dict[str, Annotation]
) -> list[Annotation]:
    """A tier's annotations in order of time. They are added to `by_id`, for their children to find."""
    annotations = []
    for node in _in_order(element.findall("ANNOTATION/*")):
        if node.get("ANNOTATION_REF"):
            parent: Annotation | None = by_id[node.get("ANNOTATION_REF")]
            span = by_id[node.get("ANNOTATION_REF")].span
        else:
            span = (times[node.get("TIME_SLOT_REF1")], times[node.get("TIME_SLOT_REF2")])
            parent = _annotation_at(parent_tier, span[0])
        value = text_of(node).replace(_IGNORED, "")
        annotation = Annotation(value, parent.utterance if parent else span, span, parent)
        by_id[node.get("ANNOTATION_ID")] = annotation
        annotations.append(annotation)
    return sorted(annotations, key=lambda annotation: annotation.span)


def _in_order(nodes: list[Element]) -> list[Element]:
    """The parts of a subdivision each name the one before. The file need not list them in that order."""
    ids = {node.get("ANNOTATION_ID") for node in nodes}
    following: dict[str, list[Element]] = {}
    waiting = []
    for node in reversed(nodes):
        if node.get("PREVIOUS_ANNOTATION") in ids:
            following.setdefault(node.get("PREVIOUS_ANNOTATION"), []).append(node)
        else:
            waiting.append(node)
    ordered = []
    while waiting:
        ordered.append(waiting.pop())
        waiting += following.pop(ordered[-1].get("ANNOTATION_ID"), [])
    return ordered


def _annotation_at(tier: Tier | None, time: Time) -> Annotation | None:
    if tier is None or not tier.annotations:
        return None
    started = bisect_right(tier.annotations, time, key=lambda annotation: annotation.span[0])
    return tier.annotations[max(started - 1, 0)]
