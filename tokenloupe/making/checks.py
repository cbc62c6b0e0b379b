"""The checks that a tokenizer must pass before it is handed over.

A trained tokenizer is checked against its recipe, and an adapted one against its base; `drafts.py` says which checks
apply. Every written folder is then loaded by the libraries that will use it, which must give the same ids.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import tokenizers

from ..errors import TokenizerError
from ..linguistics.alphabet import count_digraph_cuts
from ..tokenizer.engine import Engine
from ..tokenizer.export import GENERIC_CLASS, auto_tokenizer_ids, quieten_transformers
from ..tokenizer.handle import comes_back, is_rankable
from ..tokenizer.offsets import align
from ..tokenizer.reachability import unreachable_ids
from .partition import Partition
from .request import NewToken

_SAMPLE_TEXTS = 500
_SAMPLE_CHARACTERS = 5000
_CHARACTERS_PER_TEXT = 200
_WITH_GENERIC_CLASS = f"Reload with {GENERIC_CLASS}"
# Pipelines tend to differ on these: spaces, digits, contractions, capitals, and accents that are not composed.
TELLING_TEXTS = ("row  7", " In 2026, I'M  here.\n\nOK ", "Café cafe\u0301 ﬁ", "x\t=\t(12345) 雨天 हिन्दी")
# What stands before and after a corrected word as it is checked.
_CORRECTION_CONTEXTS = (("", ""), ("1 ", ""), ("1 ", ", 1"), ("(", ")."), ("1\n", "!"))


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str
    warning: bool = False
    """Whether it passed with a flaw that the recipe allows, which `detail` names."""


@dataclass(frozen=True)
class NotRun:
    """A check that applies, but could not be run here. It counts neither as passed nor as failed."""

    name: str
    reason: str


def failures(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if not check.passed]


def sample_texts(parts: Partition) -> list[str]:
    """The texts that the checks are run on, which are unseen ones where there are any."""
    texts: list[str] = []
    if parts.test is None:
        texts += islice(parts.training_documents(), _SAMPLE_TEXTS)
    else:
        per_language = max(_SAMPLE_TEXTS // len(parts.test.languages), 1)
        for language in parts.test.languages:
            texts += parts.test.units(language.code)[:per_language]
    return [text[:_SAMPLE_CHARACTERS] for text in texts]


def check_round_trip(engine: Engine, texts: Sequence[str]) -> Check:
    """A text must come back as the normaliser left it.

    A recipe with an unknown token gives up unseen characters on purpose, so a few of those are only a warning.
    """
    alignments = align(engine, texts)
    decoded = engine.decode([alignment.ids for alignment in alignments])
    garbled = []
    with_unknowns = 0
    lost = []
    for text, alignment, returned in zip(texts, alignments, decoded, strict=True):
        wanted = engine.normalise(text)
        if engine.spelling.space_marker:
            # Metaspace cannot tell a text's own first space from the one it adds.
            wanted = wanted.removeprefix(" ")
        # A special token in the text comes back without being normalised.
        if comes_back(wanted, returned) or comes_back(wanted, engine.normalise(returned)):
            continue
        lost += [text[position] for position in alignment.lost]
        if engine.unknown_id in alignment.ids:
            with_unknowns += 1
        else:
            garbled.append(text)

    if not garbled and not with_unknowns:
        allowance = ", allowing for the normaliser" if engine.backend.normalizer else ""
        return Check("Round trip", True, f"All {len(texts):,} sample texts decode to what went in{allowance}.")
    if lost:
        listed = " ".join(sorted(set(lost))[:30])
        cause = f"These characters are lost: {listed}. Extra letters or byte fallback keep them."
    elif garbled:
        cause = f"The first is “{garbled[0][:60]}”."
    else:
        cause = "They have a kind of space that the training text lacks. Byte fallback keeps it."
    is_allowed = not garbled and is_rankable(
        tokens=sum(len(alignment.ids) for alignment in alignments),
        lost_characters=len(lost),
        non_space_characters=sum(len(word) for text in texts for word in text.split()),
    )
    detail = f"{len(garbled) + with_unknowns:,} of {len(texts):,} sample texts do not come back. {cause}"
    return Check("Round trip", is_allowed, detail, warning=is_allowed)


def check_alphabet(engine: Engine, letters: Sequence[str], *, promised: bool = True) -> Check:
    """A missing letter is a failure if the recipe `promised` it, and otherwise a warning."""
    if engine.spelling.byte_level:
        return _check_bytes(engine)
    needed = dict.fromkeys("".join(map(engine.normalise, letters)))
    missing = [character for character in needed if engine.backend.token_to_id(character) is None]
    if missing:
        listed = " ".join(missing[:40])
        return Check("Alphabet", not promised, f"These letters have no token of their own: {listed}.", not promised)
    return Check("Alphabet", True, f"Each of the {len(needed):,} letters is a token of its own.")


def check_special_ids(engine: Engine, expected: Mapping[str, int]) -> Check:
    wrong = []
    for token, ids in zip(expected, engine.ids(list(expected)), strict=True):
        if ids != [expected[token]]:
            wrong.append(token)
    if wrong:
        listed = " ".join(wrong[:10])
        return Check("Special ids", False, f"These are not one token at the id intended: {listed}.")
    return Check("Special ids", True, f"Each special token ({len(expected)}) is one token at the id intended.")


def check_digraphs(engine: Engine, digraphs: Sequence[str], samples: Sequence[str]) -> Check:
    counts = count_digraph_cuts(engine, digraphs, samples).values()
    occurrences = sum(count.occurrences for count in counts)
    examples = [count.example for count in counts if count.example]
    if not examples:
        return Check("Digraphs", True, f"None of the {occurrences:,} digraphs in the sample texts is cut.")
    cut = sum(count.cut for count in counts)
    return Check("Digraphs", False, f"{cut:,} of {occurrences:,} in the sample texts are cut, as in “{examples[0]}”.")


def check_corrections(engine: Engine, spellings: Sequence[Sequence[str]]) -> Check:
    """Each piece of each spelling must be one token, which may start with the space before the word."""
    wrong = set()
    for before, after in _CORRECTION_CONTEXTS:
        texts = [before + "".join(pieces) + after for pieces in spellings]
        for pieces, ids in zip(spellings, engine.ids(texts), strict=True):
            tokens = b"\xff".join(engine.bytes_of(id_).removeprefix(b" ") for id_ in ids)  # No text has that byte.
            if b"\xff".join([b"", *map(str.encode, pieces), b""]) not in b"\xff" + tokens + b"\xff":
                wrong.add(tuple(pieces))
    if wrong:
        return Check("Corrections", False, f"{len(wrong):,} of {len(spellings):,} spellings are cut otherwise.")
    detail = f"All {len(spellings):,} spellings are cut as corrected: alone, after a space and beside punctuation."
    return Check("Corrections", True, detail)


def check_old_ids(base: Engine, engine: Engine) -> Check:
    ids_now = engine.backend.get_vocab()
    moved = [token for token, id_ in base.backend.get_vocab().items() if ids_now.get(token) != id_]
    if moved:
        return Check("Old ids", False, f"{len(moved):,} tokens moved, such as {min(moved)}.")
    return Check("Old ids", True, f"All {base.size:,} tokens keep their ids.")


def check_new_tokens(engine: Engine, new_tokens: Sequence[NewToken]) -> Check:
    unreachable = unreachable_ids(engine, [token.id for token in new_tokens])
    for token in new_tokens:
        if token.id in engine.added and token.id not in engine.ids([token.token])[0]:
            unreachable.append(token.id)
    if unreachable:
        return Check("New tokens reachable", False, f"{len(unreachable):,} new tokens can never be produced.")
    return Check("New tokens reachable", True, f"All {len(new_tokens):,} can be produced.")


def check_all_reachable(engine: Engine) -> Check:
    unreachable = unreachable_ids(engine)
    if unreachable:
        detail = f"{len(unreachable):,} tokens can never be produced, such as {engine.raw(unreachable[0])}."
        return Check("Tokens reachable", False, detail)
    return Check("Tokens reachable", True, f"All {engine.size:,} can be produced.")


def check_characters(base: Engine, engine: Engine) -> Check:
    lost = [f"<{byte:02X}>" for byte in engine.missing_bytes() if byte not in base.missing_bytes()]
    if not base.spelling.byte_level:
        known = sorted(set("".join(base.backend.get_vocab())))
        texts = []
        for start in range(0, len(known), _CHARACTERS_PER_TEXT):
            # Each stands once at the start of a word, and once within it.
            words = [f"{character} a{character}" for character in known[start : start + _CHARACTERS_PER_TEXT]]
            texts.append(" ".join(words))
        for text, before, after in zip(texts, align(base, texts), align(engine, texts), strict=True):
            lost += [text[position] for position in sorted(set(after.lost) - set(before.lost))]
    if lost:
        listed = " ".join(list(dict.fromkeys(lost))[:30])
        return Check("Characters", False, f"The base knew these, and they are now lost: {listed}.")
    return Check("Characters", True, "No character that the base knew is lost.")


def check_special_tokens(base: Engine, engine: Engine, id_map: Mapping[int, int]) -> Check:
    wrong = []
    for old_id, token in base.added.items():
        if old_id not in id_map or engine.backend.token_to_id(token.content) != id_map[old_id]:
            wrong.append(token.content)
    if wrong:
        listed = " ".join(wrong[:10])
        return Check("Special tokens", False, f"These are not at the ids that id_map.json gives: {listed}.")
    around_before = [id_map.get(id_) for id_ in (*base.start_ids, *base.end_ids)]
    if around_before != [*engine.start_ids, *engine.end_ids]:
        return Check("Special tokens", False, "Other tokens are put around a text than the base puts.")
    return Check("Special tokens", True, f"All {len(base.added):,} are right under their new ids.")


def check_words(engine: Engine, words: Sequence[str]) -> Check:
    """Each must be one token, alone and after a space. Words that the normaliser makes equal are a warning."""
    words = list(dict.fromkeys(words))
    before, *in_text = engine.ids(["a", *(f"a {word}" for word in words)])
    cut = []
    by_id = defaultdict(list)
    for word, alone, after_space in zip(words, engine.ids(words), in_text, strict=True):
        if len(alone) != 1 or len(after_space) > len(before) + 1 or alone == [engine.unknown_id]:
            cut.append(word)
        else:
            by_id[alone[0]].append(word)
    if cut:
        listed = " ".join(cut[:10])
        return Check("Your words", False, f"These are not one token: {listed}.")
    equal = [
        f"{' and '.join(same)} become one word, {engine.normalise(same[0]).strip('▁ ')}"
        for same in by_id.values()
        if len(same) > 1
    ]
    if equal:
        detail = f"After the base's normaliser, the model cannot tell these apart: {'; '.join(equal[:10])}."
        return Check("Your words", True, detail, warning=True)
    return Check("Your words", True, f"Each ({len(words):,}) is one token, alone and after a space.")


def check_no_worse_round_trip(base: Engine, engine: Engine, texts: Sequence[str]) -> Check:
    """What the base already changes or loses is not held against it. The scores show what is still lost."""
    failed = []
    for text, before, after in zip(texts, align(base, texts), align(engine, texts), strict=True):
        (from_base,) = base.decode([before.ids])
        (decoded,) = engine.decode([after.ids])
        if after.lost or engine.unknown_id in after.ids:  # An unknown line break does not count as lost.
            is_no_worse = set(after.lost) <= set(before.lost)
        else:
            wanted = engine.normalise(text)
            if marker := engine.spelling.space_marker:  # A SentencePiece normaliser writes it for each space.
                wanted = wanted.removeprefix(marker).replace(marker, " ")
            is_no_worse = decoded == from_base or _is_as_whole(wanted, decoded, from_base)
        if not is_no_worse:
            failed.append(text)
    if failed:
        detail = f"{len(failed):,} of {len(texts):,} sample texts do not come back. The first is “{failed[0][:60]}”."
        return Check("Round trip", False, detail)
    return Check("Round trip", True, f"All {len(texts):,} sample texts come back at least as whole as from the base.")


def import_for_reloading() -> None:
    """Spend now the second that `check_reloading` would take to import transformers."""
    quieten_transformers()
    from transformers import AutoTokenizer  # noqa: F401


def check_reloading(engine: Engine, folder: Path, texts: Sequence[str]) -> list[Check]:
    """`engine` is the tokenizer as built in memory; `folder` holds what was written."""
    has_model_config = (folder / "config.json").is_file()
    if has_model_config:  # For some models, AutoTokenizer then puts a pipeline of its own in place of the file's.
        texts = [*texts, *TELLING_TEXTS]
    expected = engine.ids(texts)
    with_tokenizers = check_stock_ids(engine, folder, texts)
    with_auto = _check_loader("AutoTokenizer", folder, texts, expected)
    if with_auto.passed or not has_model_config:
        return [with_tokenizers, with_auto]
    with_generic_class = _check_loader(GENERIC_CLASS, folder, texts, expected)
    if with_generic_class.passed:
        advice = f"config.json makes it replace this tokenizer's pipeline. Load the folder with {GENERIC_CLASS}."
        with_auto = replace(with_auto, detail=f"{with_auto.detail} {advice}")
    return [with_tokenizers, with_auto, with_generic_class]


def check_stock_ids(engine: Engine, folder: Path, texts: Sequence[str]) -> Check:
    stock = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    encodings = stock.encode_batch_fast(list(texts), add_special_tokens=False)
    return _check_same_ids("Reload with tokenizers", engine.ids(texts), [encoding.ids for encoding in encodings])


def right_loader(checks: Sequence[Check]) -> str:
    """The class of transformers that `check_reloading` found to load the folder as it is."""
    if any(check.name == _WITH_GENERIC_CLASS and check.passed for check in checks):
        return GENERIC_CLASS
    return "AutoTokenizer"


def _check_bytes(engine: Engine) -> Check:
    missing = " ".join(f"{byte:02X}" for byte in engine.missing_bytes())
    if missing:
        return Check("Alphabet", False, f"These bytes have no token: {missing}.")
    return Check("Alphabet", True, "All 256 bytes have a token.")


def _is_as_whole(text: str, decoded: str, from_base: str) -> bool:
    if comes_back(text, from_base):
        return comes_back(text, decoded)
    # Such a base may keep no record of spaces, as BERT does not.
    return "".join(decoded.split()) == "".join(text.split())


def _check_loader(loader: str, folder: Path, texts: Sequence[str], expected: Sequence[list[int]]) -> Check:
    name = f"Reload with {loader}"
    try:
        return _check_same_ids(name, expected, auto_tokenizer_ids(folder, texts, loader))
    except TokenizerError as error:
        return Check(name, False, str(error))


def _check_same_ids(name: str, expected: Sequence[list[int]], found: Sequence[list[int]]) -> Check:
    differing = sum(expected_ids != found_ids for expected_ids, found_ids in zip(expected, found, strict=True))
    if differing:
        return Check(name, False, f"The ids differ on {differing:,} of {len(expected):,} sample texts.")
    return Check(name, True, f"The ids are the same on all {len(expected):,} sample texts.")
