"""Whether llama.cpp, reading a GGUF, gives a tokenizer's ids.

llama.cpp's own `llama-tokenize` is asked if it is on the PATH. Otherwise the file is read by our GGUF reader, which the
tests hold against that program. A GGUF keeps little of a tokenizer's pipeline, so llama.cpp may already cut some
texts otherwise than the base does. Those are a warning if they are few, and a reason to refuse if they are not.
"""

import json
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import OptionError, TokenizerError
from ...text.characters import encodable
from ...tokenizer.engine import Engine
from ...tokenizer.formats.assembly import Kind
from ...tokenizer.formats.gguf import read_metadata_file
from ...tokenizer.formats.recognition import read_definition
from ..checks import Check

PROGRAM = "llama-tokenize"
CHECK = "Ids in llama.cpp"
_MOST_DIFFERING = 0.1
_MOST_SECONDS = 120


def require_base_ids(gguf: Path, label: str, base: Engine, texts: Sequence[str]) -> None:
    """Refuse a base that llama.cpp does not follow on the user's text."""
    differing, _ = _differing(gguf, base, _as_given(base, texts))
    if len(differing) > _MOST_DIFFERING * len(texts):
        raise OptionError(
            f"llama.cpp would not give our ids. With {gguf.name}, it already cuts {len(differing):,} of "
            f"{len(texts):,} sample texts otherwise than {label} does, such as “{differing[0][:60]}”. "
            "A newer GGUF of the model may do better. Without --gguf, the tokenizer can be made."
        )


def check_ids(gguf: Path, engine: Engine, base_gguf: Path, base: Engine, texts: Sequence[str]) -> tuple[Check, bool]:
    """The check, and whether `llama-tokenize` answered it."""
    given = _as_given(engine, texts)
    differing, was_asked = _differing(gguf, engine, given)
    if not was_asked and _ask_llama_cpp(base_gguf, given[:1]) is not None:
        return Check(CHECK, False, f"{PROGRAM} reads the base's GGUF, but not {gguf.name}."), True
    inherited = _differing(base_gguf, base, differing)[0] if differing else []
    unexplained = [text for text in differing if text not in inherited]

    judge = PROGRAM if was_asked else "Our own reader of GGUF files"
    sentences = [f"{judge} gives our ids on {len(texts) - len(differing):,} of {len(texts):,} sample texts."]
    if unexplained:
        sentences.append(f"One that differs is “{unexplained[0][:60]}”.")
    elif inherited:
        sentences.append("llama.cpp cuts the others otherwise with the base's GGUF too.")
    if given != list(texts):
        sentences.append("They were normalised first. llama.cpp leaves that out, as it does for the base.")
    is_flawed = len(sentences) > 1 and not unexplained
    if not was_asked:
        reason = "cannot read the base's GGUF" if shutil.which(PROGRAM) else "is not on the PATH"
        sentences.append(f"llama.cpp itself was not asked, since {PROGRAM} {reason}.")
    return Check(CHECK, not unexplained, " ".join(sentences), warning=is_flawed), was_asked


def _as_given(engine: Engine, texts: Sequence[str]) -> list[str]:
    """A GGUF has no place for a byte-level BPE's normaliser, such as Qwen's NFC."""
    return [engine.normalise(text) if engine.spelling.byte_level else text for text in texts]


def _differing(gguf: Path, engine: Engine, texts: Sequence[str]) -> tuple[list[str], bool]:
    """The texts that get other ids than `engine` gives, and whether `llama-tokenize` said so."""
    answer = _ask_llama_cpp(gguf, texts)
    try:
        found = answer or Engine(read_definition(gguf, {}, None), gguf.name).ids(texts)
    except TokenizerError as error:
        cause = str(error).partition(" For an approximation")[0]
        raise OptionError(f"{cause} To check its ids, put a {PROGRAM} that reads it on the PATH.") from None
    differing = [text for text, ours, theirs in zip(texts, engine.ids(texts), found, strict=True) if ours != theirs]
    return differing, answer is not None


def _ask_llama_cpp(gguf: Path, texts: Sequence[str]) -> list[list[int]] | None:
    """One run cuts all the texts, with a control token between them. None if there is no answer."""
    program = shutil.which(PROGRAM)
    if program is None:
        return None
    separator_id, separator = _separator(gguf, texts)
    command = [program, "-m", str(gguf.absolute()), "--stdin", "--ids", "--no-bos", "--no-escape"]
    found: list[list[int]] = []
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        for group in [texts] if separator else [[text] for text in texts]:
            joined = separator.join(encodable(text).encode() for text in group)
            answer = subprocess.run(command, input=joined, capture_output=True, check=True, timeout=_MOST_SECONDS)
            found.append([])
            for id_ in json.loads(answer.stdout):
                if id_ == separator_id:
                    found.append([])
                else:
                    found[-1].append(id_)
    return found if len(found) == len(texts) else None


def _separator(gguf: Path, texts: Sequence[str]) -> tuple[int | None, bytes]:
    """A control token that no text holds, with its id. A mask token will not do: it takes in the space before it."""
    values = read_metadata_file(gguf).values
    whole = encodable("".join(texts)).encode()
    tokens, kinds = values["tokenizer.ggml.tokens"], values.get("tokenizer.ggml.token_type", [])
    for id_, (token, kind) in enumerate(zip(tokens, kinds, strict=False)):
        if kind == Kind.CONTROL and token and token not in whole and b"mask" not in token.lower():
            return id_, token
    return None, b""
