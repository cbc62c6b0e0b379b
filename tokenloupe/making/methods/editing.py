"""What extending and pruning share: the base, taken apart so that a BPE, a Unigram and a WordPiece change alike.

An `Editable` is `grown` by new tokens after its old ones, or cut down `with_only` some. Its `definition` is a stock
tokenizer.json again.
"""

import copy
import json
import random
import statistics
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from ...corpora.corpus import batches
from ...errors import OptionError
from ...tokenizer.engine import Definition, Engine, has_input_step, keeping_verbatim, steps
from ...tokenizer.export import further_special_tokens
from ...tokenizer.handle import Tokenizer, engine_of
from ..partition import Partition
from ..pinning import pinned_ids
from ..request import Candidate, NewToken, Request
from ..tokenizer_class import ClassKeeper, check_class_can_be_kept
from ..weights.assessing import Assessor
from ..weights.model import BaseModel, open_model
from ..words import Merge
from .base import Method

if TYPE_CHECKING:
    from ..weights.gguf import BaseGguf

MODEL_TYPES = ("BPE", "Unigram", "WordPiece")
_MARGIN = 0.001
"""By how much a Unigram's new piece outscores its parts."""
_TIE_BREAK = 0.1
"""Each also gains up to this much. `as|i` would otherwise tie with `a|si`, and rounding would decide between them."""


@dataclass(frozen=True, kw_only=True)
class Adaptation(Candidate):
    """An extended or pruned base. Its `asked_size` is the number of tokens to add, and 0 if it is only pruned."""

    label: str
    """Its name among the scores."""
    new_tokens: tuple[NewToken, ...] = ()
    id_map: Mapping[int, int] | None = None
    """If it was pruned: from the id of each kept token in the base to its id now."""
    method_notes: tuple[str, ...] = ()
    """These are shown even if another method's result is written, since this one's scores are."""


class Adapting(Method):
    """A method that starts from the request's base."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        tokenizer = request.required_base
        engine = engine_of(tokenizer)
        definition = tokenizer.read()
        check_class_can_be_kept(tokenizer.label, definition, is_extended=bool(request.add))
        model = open_model(request, engine) if request.with_model else None
        self.assessor = Assessor(request, model, engine) if model else None
        self.class_keeper = ClassKeeper(definition, engine, model)
        self.class_keeper.check_base_is_whole(tokenizer.label)
        self.base = Base(take_apart(definition, engine), engine, model)
        if request.gguf:
            from ..weights.gguf import open_gguf

            self.base = replace(self.base, gguf=open_gguf(request.gguf, request, self.base))

    @abstractmethod
    def propose(self, corpus: Partition) -> Iterator[Adaptation]:
        """Give a tokenizer for each number of tokens to add, the smallest first, or the one pruned tokenizer."""


@dataclass(frozen=True)
class Base:
    editable: "Editable"
    engine: Engine
    model: BaseModel | None
    """The model beside it, if that is to be adapted too."""
    gguf: "BaseGguf | None" = None

    @property
    def protected_ids(self) -> set[int]:
        """What pruning must keep: the ids that the model's configs or GGUF name, and the pieces of pinned words."""
        return pinned_ids(self.engine).union(*(weights.named_ids for weights in (self.model, self.gguf) if weights))


@dataclass(frozen=True)
class Editable:
    tokens: Mapping[int, str]
    """By id, with the added tokens. Left out of the model, those would be numbered anew whenever it changed size."""
    scores: Mapping[int, float]
    """Log probability by id; empty unless the model is a Unigram."""
    merges: list[Merge]
    """In order of rank; empty unless the model is a BPE."""
    rest: Mapping[str, Any]
    """The tokenizer.json without those three."""
    config: Mapping[str, Any]

    @property
    def model_type(self) -> str:
        return str(self.rest["model"]["type"])

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: id_ for id_, token in self.tokens.items()}

    def definition(self) -> Definition:
        model = dict(self.rest["model"])
        if self.model_type == "Unigram":
            model["vocab"] = [[token, self.scores[id_]] for id_, token in self.tokens.items()]
        else:
            model["vocab"] = self.ids
        if self.model_type == "BPE":
            model["merges"] = self.merges
        return Definition(json.dumps({**self.rest, "model": model}, ensure_ascii=False), self.config)

    def structural_ids(self) -> set[int]:
        """The ids that the file names outside its vocabulary, such as the added tokens' and the unknown token's."""
        model = self.rest["model"]
        ids = {model.get("unk_id"), self.ids.get(model.get("unk_token"))}
        ids.update(token["id"] for token in self.rest["added_tokens"])
        for holder, index in _post_processor_ids(self.rest):
            ids.add(holder[index])
        return {id_ for id_ in ids if id_ is not None and id_ in self.tokens}

    def with_only(self, new_id: Mapping[int, int]) -> "Editable":
        """`new_id` is the `renumbering` of the tokens that stay."""
        rest = copy.deepcopy(self.rest)
        for added in rest["added_tokens"]:
            added["id"] = new_id[added["id"]]
        for holder, index in _post_processor_ids(rest):
            holder[index] = new_id.get(holder[index], holder[index])
        model = rest["model"]
        if model.get("unk_id") is not None:
            model["unk_id"] = new_id[model["unk_id"]]

        tokens = {new: self.tokens[old] for old, new in new_id.items()}
        scores = {}
        if self.scores:
            scores = {new: self.scores[old] for old, new in new_id.items()}
        kept = set(tokens.values())
        merges = [merge for merge in self.merges if kept.issuperset([*merge, self.joined(*merge)])]
        return replace(self, tokens=tokens, scores=scores, merges=merges, rest=rest)

    def joined(self, first: str, *others: str) -> str:
        """`ki` and `##te` make `kite`."""
        prefix = self.rest["model"].get("continuing_subword_prefix") or ""
        return first + "".join(token.removeprefix(prefix) for token in others)


@dataclass(frozen=True)
class Addition:
    token: str
    parts: tuple[str, ...] = ()
    """The tokens that it joins: two in a BPE, and none for a single character."""
    matched: Literal["special", "as a word", "anywhere"] | None = None
    """Makes it an added token, which is found in the raw text before the model sees it."""


def check_can_be_adapted(base: Tokenizer) -> None:
    model_type = engine_of(base).model_type
    if model_type not in MODEL_TYPES:
        raise OptionError(f"{base.label} is a {model_type} tokenizer. Only BPE, Unigram and WordPiece can be adapted.")


def take_apart(definition: Definition, engine: Engine) -> Editable:
    """`engine` is the loaded `definition`. It knows the added tokens' true ids, which the file may misstate."""
    rest = json.loads(definition.json)
    model = rest["model"]
    model["type"] = engine.model_type  # Older files leave it out.
    vocabulary = model.pop("vocab")
    scores = {}
    if engine.model_type == "Unigram":
        tokens = {id_: token for id_, (token, _) in enumerate(vocabulary)}
        scores = {id_: score for id_, (_, score) in enumerate(vocabulary)}
    else:
        tokens = {id_: token for token, id_ in vocabulary.items()}
    merges = [_as_pair(merge) for merge in model.pop("merges", [])]

    lowest_score = min(scores.values(), default=0.0)
    for id_, added in engine.added.items():
        tokens[id_] = added.content
        if scores:
            scores.setdefault(id_, lowest_score)
    true_ids = {added.content: id_ for id_, added in engine.added.items()}
    rest["added_tokens"] = [added for added in rest.get("added_tokens") or [] if added["content"] in true_ids]
    for added in rest["added_tokens"]:
        added["id"] = true_ids[added["content"]]
    return Editable(dict(sorted(tokens.items())), scores, merges, rest, definition.config)


def grown(base: Editable, additions: Sequence[Addition]) -> Editable:
    """`base` with `additions` after its last id, so that every old id stays."""
    tokens = dict(base.tokens)
    rest = dict(base.rest)
    rest["added_tokens"] = list(rest["added_tokens"])
    for id_, addition in enumerate(additions, max(tokens) + 1):
        tokens[id_] = addition.token
        if addition.matched:
            rest["added_tokens"].append(_added_token(id_, addition))
    if has_input_step(rest, "ByteLevel"):
        matched = [addition.token for addition in additions if addition.matched]
        rest["decoder"] = keeping_verbatim(rest.get("decoder"), matched)

    config = dict(base.config)
    special_tokens = [addition.token for addition in additions if addition.matched == "special"]
    if special_tokens:
        config["additional_special_tokens"] = [*further_special_tokens(config), *special_tokens]

    result = replace(base, tokens=tokens, rest=rest, config=config)
    if base.model_type == "Unigram":
        return replace(result, scores=_scores(result, additions))
    if base.model_type == "BPE":
        new_merges = [(addition.parts[0], addition.parts[1]) for addition in additions if addition.parts]
        return replace(result, merges=base.merges + new_merges)
    return result


def renumbering(kept_ids: Collection[int]) -> dict[int, int]:
    """From old id to new: the same order, counted from 0."""
    return {old: new for new, old in enumerate(sorted(kept_ids))}


def count_tokens(engine: Engine, documents: Iterable[str]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for batch in batches(documents):
        for ids in engine.ids(batch):
            counts.update(ids)
    return counts


def _scores(unigram: Editable, additions: Sequence[Addition]) -> dict[int, float]:
    """A new piece beats its own parts, and is never rarer than the base's median piece."""
    scores = dict(unigram.scores)
    floor = statistics.median(scores.values())
    for addition in additions:
        score = floor
        if addition.parts:
            of_parts = sum(scores[unigram.ids[part]] for part in addition.parts)
            score = max(of_parts + _MARGIN * (len(addition.parts) - 1), floor)
        id_ = unigram.ids[addition.token]
        scores[id_] = score + _TIE_BREAK * random.Random(id_).random()
    return scores


def _added_token(id_: int, addition: Addition) -> dict[str, Any]:
    return {
        "id": id_,
        "content": addition.token,
        "single_word": addition.matched == "as a word",
        "lstrip": False,
        "rstrip": False,
        "normalized": False,
        "special": addition.matched == "special",
    }


def _as_pair(merge: str | list[str]) -> Merge:
    if isinstance(merge, str):  # As older files write it.
        merge = merge.split(" ")
    left, right = merge
    return left, right


def _post_processor_ids(tokenizer_json: Mapping[str, Any]) -> list[tuple[list[Any], int]]:
    """Where each id stands: a list, and an index in it."""
    places = []
    for step in steps(tokenizer_json.get("post_processor")):
        for role in ("cls", "sep"):  # BERT's and RoBERTa's give each as a token and its id.
            if role in step:
                places.append((step[role], 1))
        for special in step.get("special_tokens", {}).values():
            places += [(special["ids"], index) for index in range(len(special["ids"]))]
    return places
