"""The tiers of an ELAN file, with each annotation tied to its parent and to the stretch of time that it lies in."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from ....errors import CorpusError
from ...files import File
from ..xml_parsing import Element, text_of, whole_tree

_ASSOCIATION = "Symbolic_Association"
_UNDETERMINED = "und"
# SayMore writes this in a segment that is not to be transcribed.
_IGNORED = "%ignore%"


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
    """The one that its name says, which can be told only beside the other tiers."""


def read_tiers(file: File) -> list[Tier]:
    """In the file's order, but with parents before their children."""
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
    """In order of time. They are added to `by_id`, for their children to find."""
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
