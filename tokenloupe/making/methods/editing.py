"""The words that a chat template puts around messages, found without running it."""

import copy
import json
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from ...tokenizer.engine import Definition, Engine, has_input_step, keeping_verbatim, steps
from ...tokenizer.export import further_special_tokens
from .bpe import Merge

# MERGED A tokenizer.json taken apart, so that a BPE, a Unigram and a WordPiece can be changed alike.


@dataclass(frozen=True)
class Editable:
    tokens: Mapping[int, str]
    """By id, with the added tokens. Left out of the model, those would be numbered anew whenever it changed size."""
    scores: Mapping[int, float]
    """A Unigram's."""
    merges: list[Merge]
    """A BPE's."""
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
        """Those that the file names outside its vocabulary."""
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


def renumbering(kept_ids: Collection[int]) -> dict[int, int]:
    """From old id to new: the same order, counted from 0."""
    return {old: new for new, old in enumerate(sorted(kept_ids))}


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


# MERGED New tokens, and the tokenizer that has them after all its old ones.


_MARGIN = 0.001
"""By how much a Unigram's new piece outscores its parts."""


@dataclass(frozen=True)
class Addition:
    token: str
    parts: tuple[str, ...] = ()
    """The tokens that it joins: two in a BPE, and none for a single character."""
    matched: Literal["special", "as a word", "anywhere"] | None = None
    """Makes it an added token, which is found in the raw text before the model sees it."""


@dataclass(frozen=True)
class Proposal:
    """What a method would add, best first, so that a smaller extension is the start of a larger one."""

    additions: Sequence[Addition]
    why_short: str = "The corpus is too small"
    """What to say if it falls short of the count, as in "… for 2,000 new tokens"."""
    notes: tuple[str, ...] = ()
    """Shown even if another method's result is written, since this one's scores are."""


def grown(base: Editable, additions: Sequence[Addition]) -> Editable:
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


def _scores(unigram: Editable, additions: Sequence[Addition]) -> dict[int, float]:
    """A new piece beats its own parts, and is never rarer than the base's median piece."""
    scores = dict(unigram.scores)
    floor = statistics.median(scores.values())
    for addition in additions:
        score = floor
        if addition.parts:
            of_parts = sum(scores[unigram.ids[part]] for part in addition.parts)
            score = max(of_parts + _MARGIN * (len(addition.parts) - 1), floor)
        scores[unigram.ids[addition.token]] = score
    return scores


# MERGED How often each token occurs in a corpus.


_CHARACTERS_PER_BATCH = 200_000


def count_tokens(engine: Engine, documents: Iterable[str]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for batch in batches(documents):
        for ids in engine.ids(batch):
            counts.update(ids)
    return counts


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """By length and not by number, since a text's tokens take a hundred times its own memory."""
    batch = []
    characters = 0
    for text in texts:
        batch.append(text)
        characters += len(text)
        if characters >= _CHARACTERS_PER_BATCH:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


# MERGED The words that a chat template puts around messages, found without running it.


_TAG = re.compile(r"(\{[{%#].*?[}%#]\})", re.DOTALL)
_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1""")
_ROLES = ("system", "user", "assistant", "model", "tool")


def template_texts(config: Mapping[str, Any]) -> list[str]:
    """The model knows its prompts as the base cuts them, so pruning should leave those cuts alone."""
    texts: list[str] = []
    for template in _templates(config.get("chat_template")):
        texts += _ROLES
        for index, part in enumerate(_TAG.split(template)):
            is_tag = index % 2 == 1
            if is_tag:
                texts += [text.replace(r"\n", "\n") for _, text in _QUOTED.findall(part)]
            else:
                texts.append(part)
    return texts


def _templates(stated: object) -> list[str]:
    if isinstance(stated, str):
        return [stated]
    if isinstance(stated, list):  # Several, each with a name.
        return [str(named.get("template", "")) for named in stated if isinstance(named, dict)]
    return []
