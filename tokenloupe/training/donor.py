"""The Oromo-BBPE card's way to extend a tokenizer: `add_tokens` of a donor's decoded vocabulary."""

import tokenizers
from tokenizers import Regex, decoders

from ..tokenizer.engine import Engine
from ..tokenizer.spelling import BYTE_CHARACTERS
from ..tokenizer.tokenizer import Definition

# Noncharacters, which Unicode sets aside for a program's internal use.
_VERBATIM = "\ufdd0\ufdef\ufdd0"


def add_donor_tokens(base: Definition, donor: Engine, count: int) -> Definition:
    """`base` with the first `count` of the donor's tokens that it lacks."""
    engine = Engine(base.json, "The base")
    backend = tokenizers.Tokenizer.from_str(base.json)
    chosen: dict[str, None] = {}
    for id_ in sorted(set(donor.backend.get_vocab().values()) - donor.special_ids):
        if len(data := donor.bytes_of(id_)) == 1:
            continue  # The donor's alphabet, which it did not learn.
        text = data.decode(errors="replace")
        # Text that is already some token's spelling would be given that token's id, whatever it stands for.
        if (
            text.strip()
            and "\ufffd" not in text
            and backend.token_to_id(text) is None
            and len(chosen) < count
        ):
            chosen[text] = None
    backend.add_tokens([tokenizers.AddedToken(text, normalized=False) for text in chosen])
    if engine.spelling.byte_level and backend.decoder:
        _decode_verbatim(backend, [text for text in chosen if _is_misread(text)])
    return Definition(backend.to_str(), base.config)


def _is_misread(text: str) -> bool:
    """A byte-level decoder reads the `ñ` of an added `mañana` as a byte, as it does in every other token."""
    return not text.isascii() and set(text) <= set(BYTE_CHARACTERS)


def _decode_verbatim(backend: tokenizers.Tokenizer, tokens: list[str]) -> None:
    """The decoder leaves a token alone if it has a character that is no byte, so lend these tokens one."""
    if tokens:
        choices = "|".join("".join(rf"\x{{{ord(character):X}}}" for character in token) for token in tokens)
        mark = decoders.Replace(Regex(rf"\A(?=(?:{choices})\z)"), _VERBATIM)
        backend.decoder = decoders.Sequence([mark, backend.decoder, decoders.Replace(_VERBATIM, "")])
