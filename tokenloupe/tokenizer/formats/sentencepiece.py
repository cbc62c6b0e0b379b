"""SentencePiece `.model` files, BPE and Unigram.

A model is a protobuf of scored pieces and a compiled normaliser. It is rebuilt for `tokenizers`, which gives the
offsets that Split needs. docs/tokenizers.md lists the rare cases in which the ids then differ.
"""

import re
from collections.abc import Mapping
from typing import Any

from ...errors import TokenizerError
from ..engine import Definition
from .assembly import Added, Kind, Parts, Pieces, definition_of, sentencepiece_style
from .files import TokenizerFile, TokenizerFormat, parse_object, read_text, stated_tokens, unversioned
from .hugging_face import VOCAB, is_vocabulary

_SUFFIXES = (".model", ".spm")
# Values of the format's `model_type`.
_BPE = 2
_UNREADABLE_TYPES = {3: "word", 4: "character"}
_LANGUAGE_TAG = re.compile(r">>\w+<<")  # OPUS-MT's, for the language to translate into.


def has_model_name(name: str) -> bool:
    return unversioned(name).endswith(_SUFFIXES)


def _recognises(file: TokenizerFile) -> bool:
    # A model starts with its list of pieces, whose protobuf tag is the byte of a newline.
    starts_as_model = file.head.startswith(b"\n") and b"<unk>" in file.head
    return has_model_name(file.name) or starts_as_model


def _read(file: TokenizerFile) -> Definition:
    file.refuse_choice()
    proto = _parse(file)
    _refuse_other_types(proto.trainer_spec, file.name)
    pieces = Pieces(
        texts=[piece.piece for piece in proto.pieces],
        scores=[piece.score for piece in proto.pieces],
        kinds=[piece.type for piece in proto.pieces],
    )
    notes = pieces.tie_notes() if proto.trainer_spec.model_type == _BPE else ()
    if VOCAB in file.companions:
        path = file.companions[VOCAB]
        ids = parse_object(read_text(path), path.name)
        if _numbers_the_pieces(ids, pieces):
            return _with_other_ids(file, proto, pieces, ids, notes)
    return _with_own_ids(file, proto, pieces, notes)


def _refuse_other_types(trainer: Any, name: str) -> None:
    if trainer.model_type in _UNREADABLE_TYPES:
        unit = _UNREADABLE_TYPES[trainer.model_type]
        raise TokenizerError(
            f"{name} is a SentencePiece {unit} model, in which each {unit} is one token. "
            "Only BPE and Unigram models can be read."
        )
    if trainer.treat_whitespace_as_suffix:
        raise TokenizerError(
            f"{name} is a SentencePiece model that keeps each space with the word before it "
            "(treat_whitespace_as_suffix), which cannot be read."
        )


def _with_own_ids(file: TokenizerFile, proto: Any, pieces: Pieces, notes: tuple[str, ...]) -> Definition:
    config = file.config
    added = pieces.added(Kind.UNKNOWN, Kind.CONTROL)
    for token in stated_tokens(config, pieces.vocabulary):
        if token.id >= len(pieces.texts) or pieces.kinds[token.id] in (Kind.UNKNOWN, Kind.CONTROL):
            added.append(token)
    start = end = None
    if config.get("add_bos_token", True):
        start = pieces.token_with_id(proto.trainer_spec.bos_id)
    if config.get("add_eos_token", "add_bos_token" not in config):
        end = pieces.token_with_id(proto.trainer_spec.eos_id)
    note = f"Read from {file.name}, with its own ids. The model's tokenizer.json may number them differently."
    return definition_of(_parts(proto, pieces), added, start=start, end=end, config=config, notes=[note, *notes])


def _numbers_the_pieces(ids: Mapping[str, Any], pieces: Pieces) -> bool:
    """Whether a vocab.json is this model's. One may lie beside a model and belong to another tokenizer."""
    has_unknown = any(token.text in ids for token in pieces.added(Kind.UNKNOWN))
    return is_vocabulary(ids) and has_unknown and any(token.startswith("▁") for token in ids)


def _with_other_ids(
    file: TokenizerFile, proto: Any, pieces: Pieces, ids: Mapping[str, int], notes: tuple[str, ...]
) -> Definition:
    """Let the model cut the text and vocab.json give the ids, as in OPUS-MT and M2M100."""
    renumbered = pieces.renumbered(ids)
    added = {token.text: token for token in stated_tokens(file.config, ids, append=True)}
    for tag in filter(_LANGUAGE_TAG.fullmatch, ids):
        added[tag] = Added(ids[tag], tag)

    note = f"Cut by {file.name}, with the ids of {file.companions[VOCAB].name}."
    unnumbered = [token for token in pieces.added(Kind.NORMAL) if token.text not in ids]
    if unnumbered:
        note += (
            f" That has no id for {len(unnumbered):,} of the pieces, such as “{unnumbered[0].text}”: "
            "transformers makes those unknown, and here they are cut smaller."
        )
    parts = _parts(proto, renumbered)
    return definition_of(parts, added.values(), end=added.get("</s>"), config=file.config, notes=[note, *notes])


def _parse(file: TokenizerFile) -> Any:
    from google.protobuf.message import DecodeError
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    damaged = TokenizerError(f"{file.name} is cut off or damaged, or is not a SentencePiece model.")
    try:
        proto = ModelProto.FromString(file.path.read_bytes())
    except (DecodeError, UnicodeDecodeError):
        raise damaged from None
    # The normaliser comes last in the file, so one that is cut between two pieces lacks it.
    if not proto.pieces or not proto.HasField("normalizer_spec"):
        raise damaged
    # protobuf hands over a piece that is not UTF-8 as bytes.
    if not all(isinstance(piece.piece, str) for piece in proto.pieces):
        raise damaged
    return proto


def _parts(proto: Any, pieces: Pieces) -> Parts:
    unknowns = pieces.added(Kind.UNKNOWN)
    unknown = unknowns[0] if unknowns else None
    build_model = pieces.bpe_model if proto.trainer_spec.model_type == _BPE else pieces.unigram_model
    normaliser = proto.normalizer_spec
    return sentencepiece_style(
        build_model(unknown),
        prefix_space=normaliser.add_dummy_prefix,
        squeeze_spaces=normaliser.remove_extra_whitespaces,
        charsmap=normaliser.precompiled_charsmap,
        whole=[token.text for token in pieces.added(Kind.USER_DEFINED)],
    )


SENTENCEPIECE = TokenizerFormat(
    name="SentencePiece model",
    description="A .model or .spm file, BPE or Unigram.",
    name_endings=_SUFFIXES,
    recognises=_recognises,
    read=_read,
)
