"""Which class of transformers an adapted tokenizer names, and the checks that it then behaves as its base does.

Some of a tokenizer's behaviour is in its class and not in tokenizer.json: NLLB's language tags, Whisper's prefix, the
spaces around T5's sentinels. But a class also builds a pipeline of its own, which may cut text otherwise than the file
does. So the base is loaded with `AutoTokenizer` and watched, and then the result is, under the base's class and if need
be under the generic one. The first of these is kept:

1. a class that behaves as the base does, and gives the file's ids on every text;
2. one that behaves as the base does, and departs from the file only on texts where the base's does too.

A class with methods of its own, such as Whisper's, is kept in the second case too, since the generic one lacks them.
"""

import json
import re
import string
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from inspect import isfunction
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import OptionError, TokenizerError
from ..output.files import write_json
from ..text.characters import encodable
from ..tokenizer.engine import Definition, Engine, failing_as
from ..tokenizer.export import GENERIC_CLASS, USUAL_SPECIALS, further_special_tokens, write_tokenizer_files
from .checks import TELLING_TEXTS, Check, NotRun, check_reloading, check_stock_ids
from .weights.loading import load_auto_tokenizer
from .weights.model import BaseModel

_CONFIG = "tokenizer_config.json"
_ROLES = "special_tokens_map.json"
_SAME_IDS = "Reload with AutoTokenizer"
_SAME_BEHAVIOUR = "Behaves as the base"
# Of a config's other texts, any may name a file on this computer, so none is passed on.
_PLAIN_SETTINGS = re.compile(
    r"(src|tgt)_lang|language|task|errors|(padding|truncation)_side|prepend_scheme|processor_class|\w+_token_(box|label)"
    r"|response_(schema|template)"
)
_STALE_SETTINGS = re.compile(r"trust_remote_code|is_local|local_files_only|from_slow|vocab_size|.*(_files?|_id|_path)")
_ROLE_KEYS = tuple(f"{role}_token" for role in USUAL_SPECIALS)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}_[A-Za-z]{2,4}")
_CANNOT_READ_THE_FILE = re.compile("Marian|M2M100|SMALL100|PLBart|Speech2Text|BertJapanese")
_CLASS_OF_TYPE = {"marian": "MarianTokenizer", "m2m_100": "M2M100Tokenizer"}
_WORTH_NAMING = ("a pair of texts", "padding", "language tags", "the chat template")
_MOST_SPECIALS = 12
_LONGER_THAN_A_WORDPIECE_WORD = 120
_WORRYING_SHARE = 0.05


@dataclass(frozen=True)
class _Seen:
    """What `AutoTokenizer` made of a folder. It is plain data, so the loaded tokenizer can be freed."""

    class_name: str
    reads_the_file: bool
    """False for a class that is written in Python, and has files of its own."""
    has_own_methods: bool
    garbles: bool
    """Whether plain text loses its spaces or letters, as it does under a class for another kind of vocabulary."""
    settings: Mapping[str, Any]
    """The roles, the other special tokens and the inputs' names, as a config states them."""
    behaviour: Mapping[str, object]
    """What it did when used in each way, in a form that does not depend on the vocabulary."""
    added_ids: Mapping[str, int]
    cut_otherwise: frozenset[int]
    """The places of the texts whose ids are not the file's."""
    decoded_otherwise: frozenset[int]


def check_class_can_be_kept(label: str, definition: Definition, *, is_extended: bool) -> None:
    """Refuse a base whose class would misread the result, or could not read it at all."""
    stated = f"{definition.config.get('tokenizer_class')} {definition.config.get('model_type')}"
    if is_extended and "whisper" in stated.lower():
        raise OptionError(
            f"{label} cannot be extended: Whisper reads every id after its special tokens as a timestamp, so new "
            "tokens would be read as times. It can be pruned, or fine-tuned with the tokenizer that it has."
        )
    class_name = definition.config.get("tokenizer_class")
    if not class_name and definition.converted:
        class_name = _CLASS_OF_TYPE.get(str(definition.config.get("model_type")))
    if _CANNOT_READ_THE_FILE.match(str(class_name)):
        raise OptionError(
            f"{label} cannot be adapted: its class, {class_name}, cannot read a tokenizer.json, and without that class "
            "it would lose its language tags or its own way of cutting text. NLLB and mBART can be adapted. For a "
            "plain tokenizer, run “tokenloupe convert” on it first, and adapt that folder without --model."
        )


class ClassKeeper:
    """It watches the base once, and then settles the class of each tokenizer that was made from it."""

    def __init__(self, definition: Definition, engine: Engine, model: BaseModel | None) -> None:
        self._definition = definition
        self._config = definition.config
        self._engine = engine
        self._model = model
        self._seen: dict[tuple[str, ...], _Seen | None] = {}

        # A single letter is a word that no extension and no pruning can lose.
        letters = [*string.ascii_lowercase, *filter(str.isalpha, map(engine.raw, range(min(engine.size, 2000))))]
        known = (letter for letter in letters if engine.decode(engine.ids([letter]))[0].strip() == letter)
        self._word = next(known, "a")
        specials = [engine.added[id_].content for id_ in sorted(engine.special_ids)]
        self._tags = list(filter(_LANGUAGE_TAG.fullmatch, specials))
        self._specials = list(dict.fromkeys(specials[: _MOST_SPECIALS // 2] + specials[-_MOST_SPECIALS // 2 :]))

    def check_base_is_whole(self, label: str) -> None:
        """Refuse a base with no tokenizer.json whose class adds to its files, as T5's adds its sentinels."""
        if not self._definition.converted:
            return
        seen = self._watch_base([self._word])
        if seen is None:
            return
        added = {token: id_ for token, id_ in seen.added_ids.items() if not self._engine.raw(id_)}
        if self._model:
            has_other_ids = seen.garbles or any(id_ < self._model.rows for id_ in added.values())
        else:
            has_other_ids = len(added) > len(_ROLE_KEYS)  # A class's own spelling of a role is no loss.
        if has_other_ids:
            raise OptionError(
                f"{label} cannot be adapted as it is: it has no tokenizer.json, and {seen.class_name} gives it ids "
                "that its files do not. Load it with AutoTokenizer, call save_pretrained on a copy of its folder, "
                "and adapt that."
            )

    def settle(
        self, folder: Path, engine: Engine, id_map: Mapping[int, int] | None, samples: Sequence[str]
    ) -> list[Check | NotRun]:
        """Name the best class in the config that `folder` holds, and give the checks on it. `engine` is the result."""
        if self._model is None and (folder / "config.json").is_file():  # The user's own config decides the class.
            reason = "The folder has a config.json of your own, which decides how it loads."
            return [*check_reloading(engine, folder, samples), NotRun(_SAME_BEHAVIOUR, reason)]
        texts = (*samples, *TELLING_TEXTS, self._word * _LONGER_THAN_A_WORDPIECE_WORD)
        if texts not in self._seen:
            self._seen[texts] = self._watch_base(texts)
        base = self._seen[texts]
        if base is None or base.garbles:
            reason = "AutoTokenizer does not load the base rightly, so there is nothing to compare with."
            return [*check_reloading(engine, folder, samples), NotRun(_SAME_BEHAVIOUR, reason)]

        config = _merged(json.loads((folder / _CONFIG).read_bytes()), self._config, base.settings)
        write_json(folder / _ROLES, {role: config[role] for role in _ROLE_KEYS if config.get(role)})
        trials = []
        for class_name in dict.fromkeys([base.class_name, GENERIC_CLASS]):
            write_json(folder / _CONFIG, config | {"tokenizer_class": class_name})
            try:
                seen = self._watch(folder, engine, texts)
            except TokenizerError as error:
                trials.append((2, class_name, [Check(_SAME_IDS, False, str(error))]))
                continue
            checks = [_check_ids(base, seen, len(samples), len(texts)), self._check_behaviour(base, seen, id_map)]
            rank = bool(seen.cut_otherwise) if all(check.passed for check in checks) else 2
            trials.append((rank, class_name, checks))
            if rank == 0 or (rank == 1 and base.has_own_methods):
                break
        _, class_name, checks = min(trials, key=lambda trial: trial[0])
        write_json(folder / _CONFIG, config | {"tokenizer_class": class_name})
        return [check_stock_ids(engine, folder, texts), *checks]

    def _watch_base(self, texts: Sequence[str]) -> _Seen | None:
        """None if `AutoTokenizer` cannot load it."""
        with self._base_folder() as folder, suppress(TokenizerError):
            return self._watch(folder, self._engine, texts)
        return None

    @contextmanager
    def _base_folder(self) -> Iterator[Path]:
        """Without its model a base may be a visitor's upload, so transformers gets only a safe copy of its config."""
        if self._model:
            yield self._model.local_folder(weights=False)
            return
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_tokenizer_files(self._definition, folder)
            config = _merged(json.loads((folder / _CONFIG).read_bytes()), self._config, {})
            (folder / _ROLES).unlink()
            for key in {"tokenizer_class", "model_input_names", *_ROLE_KEYS} - self._config.keys():
                config.pop(key, None)  # The class's own default must show.
            if re.fullmatch(r"\w+", str(self._config.get("tokenizer_class") or "")):
                config["tokenizer_class"] = self._config["tokenizer_class"]
            if isinstance(self._config.get("model_type"), str):
                write_json(folder / "config.json", {"model_type": self._config["model_type"]})
            elif "tokenizer_class" not in config:
                config["tokenizer_class"] = GENERIC_CLASS
            write_json(folder / _CONFIG, config)
            yield folder

    def _watch(self, folder: Path, engine: Engine, texts: Sequence[str]) -> _Seen:
        """Load `folder`, whose tokenizer.json is `engine`, and use it in every way."""

        def is_known(token: str) -> bool:  # Naming any other in a config would add it to the vocabulary.
            return engine.backend.token_to_id(token) is not None

        with failing_as("AutoTokenizer cannot load it"):
            loaded = load_auto_tokenizer(folder)
            expected = engine.ids(texts)
            found = _ids(loaded, texts)
            decoded = [loaded.decode(ids, clean_up_tokenization_spaces=False) for ids in expected]
            plain = f"{self._word} {self._word}"
            read_back = engine.decode([*engine.ids([plain]), *_ids(loaded, [plain])])
            class_name = type(loaded).__name__
            settings = {
                **{role: token for role, token in loaded.special_tokens_map.items() if is_known(token)},
                "additional_special_tokens": list(filter(is_known, map(str, loaded.extra_special_tokens))),
                "model_input_names": list(loaded.model_input_names),
                "clean_up_tokenization_spaces": bool(loaded.clean_up_tokenization_spaces),
            }
            return _Seen(
                class_name=GENERIC_CLASS if class_name == "TokenizersBackend" else class_name,
                reads_the_file=loaded.is_fast,
                has_own_methods=_has_own_methods(type(loaded)),
                garbles=read_back[0].split() != read_back[1].split(),
                settings=settings,
                added_ids=dict(loaded.get_added_vocab()),
                cut_otherwise=_differing(expected, found),
                decoded_otherwise=_differing(engine.decode(expected), decoded),
                behaviour=self._behaviour(loaded, engine),
            )

    def _behaviour(self, loaded: Any, engine: Engine) -> dict[str, object]:
        word = self._word
        chat = [{"role": "user", "content": word}]

        def encoded(*texts: str, **options: Any) -> object:
            return _outline(loaded(*texts, **options), engine)

        def tagged(source: str, target: str) -> object:
            loaded.src_lang, loaded.tgt_lang = source, target
            return encoded(word), encoded(text_target=word)

        uses: dict[str, Callable[[], object]] = {
            "a text": partial(encoded, f"{word} {word}"),
            "a pair of texts": partial(encoded, word, word),
            "padding": partial(encoded, "", padding="max_length", max_length=8),
            "the longest input": lambda: (loaded.model_max_length, loaded.truncation_side),
            "the chat template": partial(loaded.apply_chat_template, chat, tokenize=False, add_generation_prompt=True),
        }
        # Reading a vocab.json, we take `<|endoftext|>` for special by its spelling, where a class may not.
        for token in filter(loaded.get_added_vocab().__contains__, self._specials):
            uses[f"the token {token}"] = partial(encoded, f"{word} {token} {word}{token}{word}")
        if self._tags:
            uses["language tags"] = partial(tagged, self._tags[0], self._tags[-1])
        behaviour = {}
        for name, use in uses.items():
            # Each class has its own error for what it cannot do, such as padding with no pad token.
            with suppress(TokenizerError), failing_as(name):
                behaviour[name] = use()
        return behaviour

    def _check_behaviour(self, base: _Seen, seen: _Seen, id_map: Mapping[int, int] | None) -> Check:
        wrong = [name for name, done in base.behaviour.items() if seen.behaviour.get(name) != done]
        roles = [key for key in base.settings if key.endswith("_token")]
        wrong += [role for role in roles if seen.settings.get(role) != base.settings[role]]
        for token, id_ in base.added_ids.items():
            # A class may add tokens of its own after the last id. That matters where the model has a row for them.
            matters = self._engine.raw(id_) or (self._model and id_ < self._model.rows)
            if matters and seen.added_ids.get(token) != (id_ if id_map is None else id_map.get(id_)):
                wrong.append(f"the id of {token}")
        if wrong:
            listed = ", ".join(sorted(wrong)[:5])
            return Check(_SAME_BEHAVIOUR, False, f"As {seen.class_name}, it differs from the base in: {listed}.")
        tried = ["special tokens", *(name for name in _WORTH_NAMING if name in base.behaviour)]
        detail = f"As {seen.class_name}, it treats these as the base does: {', '.join(tried)}."
        if seen.class_name != base.class_name:
            detail += f" The base's class, {base.class_name}, would not keep to tokenizer.json."
        return Check(_SAME_BEHAVIOUR, True, detail)


def _check_ids(base: _Seen, seen: _Seen, samples: int, texts: int) -> Check:
    """The first `samples` of the texts are the user's own."""
    if faults := seen.cut_otherwise - base.cut_otherwise:
        return Check(_SAME_IDS, False, f"The ids differ on {len(faults):,} of {texts:,} sample texts.")
    if faults := seen.decoded_otherwise - base.decoded_otherwise:
        return Check(_SAME_IDS, False, f"{len(faults):,} of {texts:,} sample texts are decoded otherwise.")
    if not base.reads_the_file and _is_common(base.cut_otherwise, samples):
        detail = f"The base's class, {base.class_name}, cuts text in a way of its own, which no tokenizer.json holds."
        return Check(_SAME_IDS, False, detail)
    if not seen.cut_otherwise:
        return Check(_SAME_IDS, True, f"The ids are the same on all {texts:,} sample texts.")
    detail = (
        f"{seen.class_name} cuts {len(seen.cut_otherwise):,} of {texts:,} sample texts otherwise than tokenizer.json "
        "does, as it does for the base. The ids are the same on the rest."
    )
    return Check(_SAME_IDS, True, detail, warning=_is_common(seen.cut_otherwise, samples))


def _is_common(places: frozenset[int], samples: int) -> bool:
    return sum(place < samples for place in places) > _WORRYING_SHARE * samples


def _merged(written: Mapping[str, Any], base: Mapping[str, Any], seen: Mapping[str, Any]) -> dict[str, Any]:
    """The config as `written`, with the `base` config's plain settings, and what its class was `seen` to have."""
    config = dict(written)
    for key, value in base.items():
        has_no_such_token = value is None and key.endswith("_token")
        is_plain = isinstance(value, bool | int | float) or has_no_such_token or _PLAIN_SETTINGS.fullmatch(key)
        if is_plain and not _STALE_SETTINGS.fullmatch(key):
            config[key] = value
    config |= seen
    further = [*seen.get("additional_special_tokens", ()), *further_special_tokens(written)]
    config.pop("additional_special_tokens", None)
    if further:
        config["additional_special_tokens"] = list(dict.fromkeys(further))
    return config


def _has_own_methods(class_: type) -> bool:
    from transformers import TokenizersBackend

    methods = [name for name, value in vars(class_).items() if isfunction(value) or isinstance(value, property)]
    return any(not name.startswith("_") and not hasattr(TokenizersBackend, name) for name in methods)


def _ids(loaded: Any, texts: Sequence[str]) -> list[list[int]]:
    texts = list(map(encodable, texts))
    if not loaded.is_fast or "__call__" not in vars(type(loaded)):
        return list(loaded(texts, add_special_tokens=False)["input_ids"])
    # A class for documents, such as LayoutLM's, cannot be called without each word's place on the page.
    backend = loaded.backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    return [encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=False)]


def _outline(encoding: Mapping[str, Sequence[int]], engine: Engine) -> object:
    """The special tokens, and the spelling of what stands between them, each with its type id and mask."""

    def kind(row: Sequence[int]) -> tuple[object, ...]:
        return row[0] in engine.special_ids, *row[1:]

    names = ["input_ids", *sorted(encoding.keys() - {"input_ids"})]
    rows = zip(*(encoding[name] for name in names), strict=True)
    return names, [(key, b"".join(engine.bytes_of(row[0]) for row in run)) for key, run in groupby(rows, kind)]


def _differing(expected: Sequence[object], found: Sequence[object]) -> frozenset[int]:
    return frozenset(place for place, pair in enumerate(zip(expected, found, strict=True)) if pair[0] != pair[1])
