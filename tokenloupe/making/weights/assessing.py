"""Run a written model beside its base on held-out text, after tuning its new rows if that was asked for.

| Kind of model             | Figure                                   | Can be tuned |
| causal                    | bits per character                       | yes          |
| encoder                   | the cosine between sentence vectors      | yes          |
| encoder-decoder of text   | that cosine, for the encoder alone       | no           |
| any other, such as speech | none                                     | no           |

The modules that need torch are imported only when a model is run.
"""

import heapq
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ...comparing.comparison import Comparison, Row
from ...corpora.corpus import Corpus
from ...errors import OptionError, TokenizerError
from ...extras import has_models, require_models, torch_device
from ...progress import report
from ...tokenizer.engine import Engine, failing_as
from ...tokenizer.export import quieten_transformers
from ..partition import Partition
from ..request import NewToken, Request
from . import settings
from .folder import MODULES
from .loading import memory_lacking, model_class_name, without_paths
from .model import BaseModel, ModelPlan
from .quality import LanguageQuality, Measure, ModelFigures, ModelQuality, Tuning

if TYPE_CHECKING:
    from .readers import Reader

Kind = Literal["causal", "encoder", "encoder-decoder", "other"]

_TOKENS_PER_LANGUAGE = 1500
_TOKENS_IN_ALL = 6000
_PARAMETERS_FOR_ALL_TOKENS = 300_000_000
"""A larger model gets a sample that is smaller in proportion."""
_LONGEST_PASSAGE_BYTES = 600
"""No text has more tokens than bytes, so a passage fits the model under both tokenizers."""
_SPARE_POSITIONS = 8
_CPU_CHARACTERS_PER_SECOND = 10_000
_GPU_CHARACTERS_PER_SECOND = 100_000
"""Tuning takes no more of a large corpus into memory than it could get through."""
_LEAST_TUNING_CHARACTERS = 200_000
_MOST_TUNING_CHARACTERS = 50_000_000


@dataclass(frozen=True)
class _Reading:
    """What one model makes of one language's sample."""

    output: Any
    """Each passage's bits or vector."""
    characters_per_second: float


def check_tuning_options(request: Request) -> None:
    if request.tune is None:
        return
    if isinstance(request.tune, bool) or not isinstance(request.tune, int | float) or not 0 < request.tune < math.inf:
        raise OptionError("--tune takes a number of seconds above 0, such as 600.")
    if not request.add:
        raise OptionError("--tune trains the rows of new tokens, and pruning adds none.")
    if not request.with_model:
        raise OptionError("--tune trains the model's new rows, so it needs --model.")
    require_models("--tune")


def kind_of(base: BaseModel) -> Kind:
    """It goes by the tables from which the `Auto` classes of transformers choose."""
    quieten_transformers()
    from transformers.models.auto import modeling_auto as auto

    model_type = base.config.get("model_type")
    loader = model_class_name(base.config)
    if MODULES in base.carried and "vision_config" not in base.config:
        return "encoder"
    if loader in auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES.values() or base.config.get("is_encoder_decoder"):
        is_of_text = model_type in auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
        return "encoder-decoder" if is_of_text else "other"
    masked, causal = auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES, auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    if loader in causal.values() and loader not in masked.values():
        return "causal"
    return "encoder" if model_type in {*masked, *causal, *auto.MODEL_FOR_TEXT_ENCODING_MAPPING_NAMES} else "other"


class Assessor:
    """It serves every result of a run, so that a sweep runs the base once. It refuses what cannot be tuned."""

    def __init__(self, request: Request, base: BaseModel, engine: Engine) -> None:
        self._request = request
        self._base = base
        self._engine = engine
        self._samples: dict[str, list[str]] = {}
        self._base_readings: dict[str, _Reading] = {}
        if request.tune and (reason := self._reason_not_to_tune()):
            label = request.required_base.label
            raise OptionError(f"The model of {label} cannot be tuned: {reason}. Without --tune, it can be written.")

    def tune(
        self, plan: ModelPlan, folder: Path, engine: Engine, new_tokens: Sequence[NewToken], parts: Partition
    ) -> Tuning | None:
        """Overwrite the new rows of the model in `folder`, which `plan` wrote."""
        seconds = self._request.tune
        if not seconds:
            return None
        from .tuning import tune

        report("Loading the model")
        speed = _CPU_CHARACTERS_PER_SECOND if torch_device() == "cpu" else _GPU_CHARACTERS_PER_SECOND
        characters = int(min(max(seconds * speed, _LEAST_TUNING_CHARACTERS), _MOST_TUNING_CHARACTERS))
        passages = list(dict.fromkeys(self._passages(parts.thinned(characters).training_documents())))
        english = list(self._passages([Path(__file__).with_name("english.txt").read_text(encoding="utf-8")]))
        with failing_as("Tuning failed, so nothing was written"):
            reader = self._reader(folder, engine)
            teacher = self._reader(self._base.local_folder(), self._engine) if self.kind == "encoder" else None
            seed = self._request.recipe.seed
            return tune(reader, teacher, plan, folder, new_tokens, passages, english, seconds=seconds, seed=seed)

    def measure(
        self, folder: Path, engine: Engine, text: Corpus, comparison: Comparison, label: str
    ) -> ModelQuality | str:
        """`comparison` counted the tokens of `text`, with this result's under `label`. A text says why not."""
        reason = self._reason_not_to_measure()
        if reason is None:
            try:
                with failing_as("it does not run on text alone here"):
                    return self._measured(folder, engine, text, comparison, label)
            except TokenizerError as error:
                reason = without_paths(error, folder, self._base.local_folder()).rstrip(".")
        return f"The model's quality was not measured: {reason}."

    @property
    def can_tune(self) -> bool:
        return self._reason_not_to_tune() is None

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self._base)

    @cached_property
    def _parameters(self) -> int:
        return sum(tensor.parameters for header in self._base.shards.values() for tensor in header.tensors)

    def _reason_not_to_measure(self) -> str | None:
        if not has_models():
            return "that needs tokenloupe[models]"
        if self.kind == "other":
            return "it is not a model of text alone, and the corpus has no sound or images to run it on"
        lacking = memory_lacking(self._parameters)
        return lacking and f"running it needs {lacking}"

    def _reason_not_to_tune(self) -> str | None:
        if has_models() and self.kind == "encoder-decoder":
            return "an encoder-decoder learns from pairs of an input and an output, and the corpus has none"
        return self._reason_not_to_measure()

    def _reader(self, folder: Path, engine: Engine) -> "Reader":
        from .readers import CausalReader, EncoderReader

        return CausalReader(folder, engine) if self.kind == "causal" else EncoderReader(folder, engine)

    def _measured(self, folder: Path, engine: Engine, text: Corpus, comparison: Comparison, label: str) -> ModelQuality:
        if not self._base_readings:
            self._samples = self._sampled(text, [language.code for language in comparison.languages])
            base_reader = self._reader(self._base.local_folder(), self._engine)
            self._base_readings = self._readings(base_reader, "Running the base")
            del base_reader  # Only one model is in memory at a time.
        reader = self._reader(folder, engine)
        readings = self._readings(reader, "Running the model")

        measure: Measure = "bits_per_character" if self.kind == "causal" else "cosine"
        names = comparison.language_names()
        languages = []
        rows = comparison.of_tokenizer(self._request.required_base.name), comparison.of_tokenizer(label)
        for base_row, row in zip(*rows, strict=True):
            code = row.language
            if passages := self._samples.get(code):
                before = self._base_readings[code]
                characters = sum(map(len, passages))
                base = _figures(measure, before, before, characters, base_row)
                result = _figures(measure, readings[code], before, characters, row)
                languages.append(
                    LanguageQuality(code, names[code], len(passages), characters, row.trained_on, base, result)
                )
        return ModelQuality(measure, tuple(languages), self._method(reader), reader.device, self._request.recipe.seed)

    def _readings(self, reader: "Reader", stage: str) -> dict[str, _Reading]:
        readings: dict[str, _Reading] = {}
        for code, passages in self._samples.items():
            report(stage, len(readings) / len(self._samples))
            readings[code] = _Reading(reader.read(passages), reader.characters_per_second(passages))
        return readings

    def _sampled(self, text: Corpus, codes: Sequence[str]) -> dict[str, list[str]]:
        """For each language, random passages until they hold its share of the base's tokens."""
        tokens = min(_TOKENS_PER_LANGUAGE, _TOKENS_IN_ALL / len(codes))
        tokens *= min(1, _PARAMETERS_FOR_ALL_TOKENS / self._parameters)
        samples: dict[str, list[str]] = {}
        for code in codes:
            chance = random.Random(self._request.recipe.seed)
            drawn = ((chance.random(), passage) for passage in self._passages(text.readers[code]()))
            left = tokens
            for _, passage in heapq.nsmallest(math.ceil(tokens), drawn):
                if left > 0:
                    samples.setdefault(code, []).append(passage)
                    left -= len(self._engine.ids([passage])[0]) + 1
        return samples

    def _passages(self, documents: Iterable[str]) -> Iterator[str]:
        config = settings.text_section(self._base.config)
        positions = config.get("max_position_embeddings") or config.get("n_positions") or 0
        most_bytes = _LONGEST_PASSAGE_BYTES
        if positions > 0:
            most_bytes = max(min(most_bytes, positions - _SPARE_POSITIONS), 4)
        lines = chain.from_iterable(document.split("\n") for document in documents)
        return chain.from_iterable(passages_of(line, most_bytes) for line in lines)

    def _method(self, reader: "Reader") -> str:
        from .readers import CausalReader, EncoderReader

        if isinstance(reader, CausalReader):
            start = "".join(map(reader.engine.raw, reader.start)).replace("Ċ", "a line break")
            figure = f"Bits are per character, with each passage after {start}. Speed is characters generated"
        else:
            source = "the mean of its tokens' last states"
            if isinstance(reader, EncoderReader) and reader.sentence_model is not None:
                source = "from sentence-transformers"
            elif self.kind == "encoder-decoder":
                source += " in the encoder. The decoder is not measured"
            figure = f"A passage's vector is {source}. Speed is characters read"
        return (
            f"The sample is that many characters of held-out text, in random passages (seed "
            f"{self._request.recipe.seed}). {figure} per second, in float32 on the {reader.device.upper()}."
        )


def passages_of(line: str, most_bytes: int) -> Iterator[str]:
    """The line whole if it fits, and otherwise in parts, which end before a space where there is one."""
    start = 0
    while start < len(line):
        window = line[start : start + most_bytes].encode(errors="replace")[:most_bytes]
        end = start + len(window.decode(errors="ignore"))
        if end < len(line) and (space := line.rfind(" ", start + 1, end + 1)) > 0:
            end = space
        if line[start:end].strip():
            yield line[start:end]
        start = end


def _figures(measure: Measure, reading: _Reading, base: _Reading, characters: int, row: Row) -> ModelFigures:
    figures = ModelFigures(None, None, round(reading.characters_per_second, 1), not row.rankable)
    if measure == "cosine":
        return replace(figures, cosine=round(float((reading.output * base.output).sum(1).mean()), 5))
    return replace(figures, bits_per_character=round(float(reading.output.sum()) / characters, 5))
