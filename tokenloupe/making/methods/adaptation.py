"""The base as extending and pruning leave it, still in memory."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ...tokenizer.engine import Definition, Engine
from ..adapting_request import AdaptingRequest
from ..partition import Partition
from ..result import NewToken
from .editing import Addition, Editable, Proposal, count_tokens, grown, renumbering
from .extending import Groundwork
from .pruning import Pruner

PRUNED = "pruned"


@dataclass(frozen=True)
class Base:
    editable: Editable
    engine: Engine
    protected_ids: Collection[int]
    """Those that the model's configs name, which pruning must keep."""


@dataclass(frozen=True)
class Adaptation:
    label: str
    """Its name among the scores."""
    definition: Definition
    size: int
    asked_count: int = 0
    new_tokens: tuple[NewToken, ...] = ()
    occurrences: Sequence[int] = ()
    """Of each new token but the special ones, in the training text."""
    id_map: Mapping[int, int] | None = None
    """None unless it was pruned."""
    notes: tuple[str, ...] = ()


def pruned(base: Base, pruner: Pruner, parts: Partition) -> Adaptation:
    kept = pruner.choose(count_tokens(base.engine, parts.training_documents()))
    id_map = renumbering(kept)
    return Adaptation(PRUNED, base.editable.with_only(id_map).definition(), len(kept), id_map=id_map)


def extended(
    request: AdaptingRequest, base: Base, groundwork: Groundwork, proposal: Proposal, count: int, parts: Partition
) -> Adaptation:
    """With the first `count` new tokens, and then pruned if the request says so. It has no label yet."""
    additions = [*groundwork.additions, *proposal.additions][:count]
    editable = grown(base.editable, additions)
    definition = editable.definition()
    engine = Engine(definition, "The extended tokenizer")
    counts = count_tokens(engine, parts.training_documents())
    new_tokens = _new_tokens(base, editable, additions)
    occurrences = [counts[token.id] for token in new_tokens if token.id not in engine.special_ids]

    notes = []
    if count < len(groundwork.additions):
        least = len(groundwork.additions)
        notes.append(f"Some of the corpus's characters are still lost. Adding {least:,} tokens covers them all.")
    if len(additions) < count:
        notes.append(f"{proposal.why_short} for {count:,} new tokens: it gave {len(additions):,}.")
    whole = Adaptation("", definition, len(editable.tokens), count, new_tokens, occurrences, notes=tuple(notes))
    if request.keep is None:
        return whole

    protected = [*base.protected_ids, *(token.id for token in new_tokens)]
    for word in request.words:  # It may be an old token, which the corpus does not use.
        alone, after_space = engine.ids([word, f" {word}"])
        protected += alone + after_space
    kept = Pruner(editable, engine, request.keep, protected).choose(counts)
    new_id = renumbering(kept)
    return replace(
        whole,
        definition=editable.with_only(new_id).definition(),
        size=len(kept),
        new_tokens=tuple(replace(token, id=new_id[token.id]) for token in new_tokens),
        id_map={old: new for old, new in new_id.items() if old in base.editable.tokens},
    )


def _new_tokens(base: Base, editable: Editable, additions: Sequence[Addition]) -> tuple[NewToken, ...]:
    pieces_of: dict[str, tuple[int, ...]] = {}
    for addition in additions:
        pieces: list[int] = []
        for part in addition.parts:
            if part in pieces_of:
                pieces += pieces_of[part]
            else:
                pieces.append(base.editable.ids[part])
        if not addition.parts:
            pieces = _base_cut(base.engine, addition)
        pieces_of[addition.token] = tuple(pieces)
    return tuple(NewToken(editable.ids[token], token, pieces) for token, pieces in pieces_of.items())


def _base_cut(base: Engine, addition: Addition) -> list[int]:
    if addition.matched:  # Plain text, which has to go through the base's whole pipeline.
        return base.ids([addition.token])[0]
    if base.unknown_id is None and not base.spelling.byte_fallback:
        return []  # The base drops this character.
    return [piece.id for piece in base.backend.model.tokenize(base.spelling.bare(addition.token))]
