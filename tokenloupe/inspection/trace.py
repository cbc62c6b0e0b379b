"""Why a word is cut as it is: normalised, pre-tokenized, then step by step through the model.

`tokenizers` gives only the final tokens, so a BPE's merges are replayed here from the ranks in its file. With the
merges `b c`, `a b` and `a bc`, the word `abc` goes a·b·c, then a·bc by merge 1, then abc by merge 3.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from ..limits import check_count
from ..output.blocks import Block, Drawing, Facts, Finding, Note, Table, counted
from ..output.html import escape, scrolling
from ..text.characters import direction_of, encodable, readable, visible
from ..tokenizer.engine import DROPPED, Engine, failing_as
from ..tokenizer.handle import Tokenizer, engine_of

_MOST_CHARACTERS = 100
_HOW_TO_READ = (
    "A token never crosses the pre-split. Merges with low numbers were learned first, and apply first. "
    "<C3> is one byte of a character."
)


@dataclass(frozen=True)
class TraceStep:
    reason: str
    tokens: tuple[str, ...]
    """The tokens after this step, in the vocabulary's own spelling."""
    pieces: tuple[bytes, ...]
    """The bytes that each token stands for."""
    changed: int | None = None
    """The index of the token that this step made, if it made one."""


@dataclass(frozen=True)
class PieceTrace:
    """What the model does with one pre-token."""

    text: bytes
    steps: tuple[TraceStep, ...]
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Trace:
    text: str
    normalised: str
    pieces: tuple[PieceTrace, ...]


@dataclass(frozen=True)
class _StoredModel:
    """What `tokenizers` does not show of a loaded model, read from its file."""

    settings: dict[str, Any]
    merge_ranks: dict[tuple[str, ...], int]


def trace(tokenizer: Tokenizer, text: str) -> Trace:
    check_count("The word to explain", len(text), _MOST_CHARACTERS, "characters")
    engine = engine_of(tokenizer)
    text = encodable(text)
    pieces = []
    normalised = ""
    with failing_as("The tokenizer failed on this text"):
        for section, added_id in _around_added_tokens(engine, text):
            if added_id is not None:
                normalised += section
                pieces.append(_trace_added_token(engine, section, added_id))
                continue
            normalised_section = engine.normalise(section)
            normalised += normalised_section
            for pre_token in _pre_tokenize(engine, normalised_section):
                pieces.append(_trace_pre_token(engine, _stored_model(tokenizer), pre_token))
    if engine.spelling.space_marker:
        normalised = normalised.replace(engine.spelling.space_marker, " ")
    return Trace(text, normalised, tuple(pieces))


def trace_word(tokenizer: Tokenizer, text: str) -> Trace:
    """As `trace`, but a space first asks for the word as it stands after another.

    A Llama-style tokenizer puts its own space in front of any text, so the typed one would get a token of its own.
    """
    traced = trace(tokenizer, text)
    if not text.startswith(" "):
        return traced
    lead_in, running, typed, bare = engine_of(tokenizer).ids(["a", f"a{text}", text, text[1:]])
    if typed != bare == running[len(lead_in) :]:
        return replace(trace(tokenizer, text[1:]), text=traced.text)
    return traced


def _around_added_tokens(engine: Engine, text: str) -> Iterator[tuple[str, int | None]]:
    """The text in sections: each added token with its id, and the text between them with None."""
    encoding = engine.encode([text], offsets=True)[0]
    done = 0
    for id_, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
        if id_ not in engine.added:
            continue
        if id_ == engine.unknown_id and engine.raw(id_) not in text[start:end]:
            continue  # The model gave this unknown token; nobody typed it.
        if start > done:
            yield text[done:start], None
        yield text[start:end], id_
        done = end
    if done < len(text):
        yield text[done:], None


def _pre_tokenize(engine: Engine, text: str) -> list[str]:
    pre_tokenizer = engine.backend.pre_tokenizer
    if not pre_tokenizer:
        return [text]
    return [pre_token for pre_token, _ in pre_tokenizer.pre_tokenize_str(text)]


def _trace_added_token(engine: Engine, typed: str, id_: int) -> PieceTrace:
    data = engine.bytes_of(id_)
    step = TraceStep("An added token: matched whole, before anything else", (typed,), (data,), changed=0)
    return PieceTrace(data, (step,), (id_,))


def _trace_pre_token(engine: Engine, model: _StoredModel, pre_token: str) -> PieceTrace:
    ids = [token.id for token in engine.backend.model.tokenize(pre_token)]
    tokens = [engine.raw(id_) for id_ in ids]
    steps = []
    if engine.model_type != "BPE":
        for index, id_ in enumerate(ids):
            steps.append(_step(engine, _why_chosen(engine, model, id_), tokens[: index + 1], index))
    elif model.settings.get("ignore_merges") and tokens == [pre_token]:
        steps.append(_step(engine, "The whole piece is in the vocabulary, so no merges are needed", tokens, 0))
    else:
        steps += _bpe_steps(engine, model, pre_token)
    return PieceTrace(engine.spelling.to_bytes(pre_token), tuple(steps), tuple(ids))


def _step(engine: Engine, reason: str, tokens: list[str], changed: int | None = None) -> TraceStep:
    pieces = tuple(map(engine.spelling.to_bytes, tokens))
    return TraceStep(reason, tuple(tokens), pieces, changed)


def _why_chosen(engine: Engine, model: _StoredModel, id_: int) -> str:
    if id_ == engine.unknown_id:
        return "No known pieces spell this, so it is the unknown token"
    if engine.model_type == "Unigram":
        _, log_probability = model.settings["vocab"][id_]
        return f"On the most probable path, with log-probability {log_probability:.2f}"
    return "The longest known piece that fits here"


def _bpe_steps(engine: Engine, model: _StoredModel, pre_token: str) -> Iterator[TraceStep]:
    symbols = [token.value for token in engine.unmerged_model.tokenize(pre_token)]
    tokens = _with_unknown_tokens(model, symbols)
    reason = "Start from single bytes" if engine.spelling.byte_level else "Start from single characters"
    if DROPPED in symbols:
        reason += ", of which some have no token and are lost"
    yield _step(engine, reason, tokens)

    while merge := _next_merge(model, tokens):
        rank, index = merge
        left = tokens[index]
        right = tokens[index + 1].removeprefix(engine.spelling.prefix)
        tokens[index : index + 2] = [left + right]
        yield _step(engine, f"Merge {rank + 1:,}", tokens, index)


def _with_unknown_tokens(model: _StoredModel, symbols: list[str]) -> list[str]:
    """A symbol outside the vocabulary becomes the unknown token, or is left out if there is none."""
    unknown = model.settings.get("unk_token")
    tokens = []
    for previous, symbol in pairwise(["", *symbols]):
        fused_with_previous = previous == DROPPED and model.settings.get("fuse_unk")
        if symbol != DROPPED:
            tokens.append(symbol)
        elif unknown and not fused_with_previous:
            tokens.append(unknown)
    return tokens


def _next_merge(model: _StoredModel, tokens: list[str]) -> tuple[int, int] | None:
    """The rank and the index of the pair that merges next: the lowest rank, and of equals the leftmost."""
    ranks = model.merge_ranks
    return min(((ranks[pair], index) for index, pair in enumerate(pairwise(tokens)) if pair in ranks), default=None)


@lru_cache(maxsize=2)
def _stored_model(tokenizer: Tokenizer) -> _StoredModel:
    settings = json.loads(tokenizer.read().json)["model"]
    merge_ranks = {}
    for rank, pair in enumerate(settings.pop("merges", [])):
        if isinstance(pair, str):  # Older files write a merge as "a b".
            pair = pair.split(" ")
        merge_ranks[tuple(pair)] = rank
    return _StoredModel(settings, merge_ranks)


"""What is inside a tokenizer, as tables and HTML."""


def trace_blocks(trace: Trace, tokenizer: Tokenizer) -> list[Block]:
    if not trace.text:
        return []
    ids = [id_ for piece in trace.pieces for id_ in piece.ids]
    facts = {
        "Normalised": visible(trace.normalised) + (" (unchanged)" if trace.normalised == trace.text else ""),
        "Pre-split": " | ".join(readable(piece.text) for piece in trace.pieces),
        "Ids": " ".join(map(str, ids)),
    }
    rows = [
        [readable(piece.text), step.reason, " · ".join(map(readable, step.pieces))]
        for piece in trace.pieces
        for step in piece.steps
    ]
    return [
        Finding(f"{tokenizer.label} gives “{visible(trace.text)}” {counted(len(ids), 'token')}."),
        Facts(facts),
        Drawing(partial(_steps_html, trace), [Table(["Piece", "Step", "Tokens so far"], rows)]),
        Note(_HOW_TO_READ),
    ]


def trace_json(trace: Trace) -> dict[str, object]:
    pieces = []
    for piece in trace.pieces:
        steps = [{"reason": step.reason, "tokens": step.tokens} for step in piece.steps]
        pieces.append({"text": readable(piece.text), "ids": piece.ids, "steps": steps})
    return {"text": trace.text, "normalised": trace.normalised, "pieces": pieces}


def _steps_html(trace: Trace) -> str:
    """A row of chips for each step, in the direction of the script, with the token that the step made marked."""
    groups = ""
    for piece in trace.pieces:
        direction = direction_of(piece.text.decode(errors="ignore")) or "ltr"
        rows = ""
        for step in piece.steps:
            chips = ""
            for index, data in enumerate(step.pieces):
                classes = "tl-chip new" if index == step.changed else "tl-chip"
                chips += f'<bdi class="{classes}">{escape(readable(data))}</bdi>'
            tokens = f'<div class="tl-chips" dir="{direction}">{chips}</div>'
            rows += f'<tr><th scope="row">{escape(step.reason)}</th><td>{tokens}</td></tr>'
        groups += f'<tbody class="tl-steps">{rows}</tbody>'
    return scrolling(f'<table class="tl-table">{groups}</table>', "Steps")
