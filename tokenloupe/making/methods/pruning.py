"""Pruning: choose which of a base's tokens a smaller vocabulary keeps.

First comes what it cannot do without: special tokens, and all that spells single characters. Then comes what the chat
template and the corpus use, commonest first. Last come the base's commonest tokens, which serve the words that the
corpus lacks.

A BPE token is kept with every token that it is built from, and counts towards each:

    uses(token) = Σ the counts of the tokens whose building passes through it, its own among them

If the corpus has `the` 5 times and `th` once, and `the` is `th` + `e`, then `th` has 6 uses and is chosen first.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import Any

from ...errors import OptionError
from ...tokenizer.engine import Engine
from ...tokenizer.reachability import unreachable_ids
from ..partition import Partition
from ..request import Request
from ..words import Merge
from .editing import Adaptation, Adapting, Editable, count_tokens, renumbering

_TAG = re.compile(r"(\{[{%#].*?[}%#]\})", re.DOTALL)
_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1""")
_ROLES = ("system", "user", "assistant", "model", "tool")


class PruningMethod(Adapting):
    job = "prune"
    label = "pruned"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        base = self.base
        keep = request.keep or 0
        if keep > base.engine.size:
            label = request.required_base.label
            raise OptionError(f"{label} has only {base.engine.size:,} tokens, so {keep:,} cannot be kept.")
        self._pruner = Pruner(base.editable, base.engine, keep, base.protected_ids)

    def propose(self, corpus: Partition) -> Iterator[Adaptation]:
        id_map = renumbering(self._pruner.choose(count_tokens(self.base.engine, corpus.training_documents())))
        definition = self.base.editable.with_only(id_map).definition()
        yield Adaptation(definition, 0, len(id_map), occurrences=Counter(), label=self.label, id_map=id_map)


class Pruner:
    """Chooses the ids to keep, for pruning alone or after extending."""

    def __init__(self, editable: Editable, engine: Engine, size: int, protected: Iterable[int]) -> None:
        """Refuses at once a `size` that is too small. The `protected` ids stay, whether used or not."""
        self._editable = editable
        self._engine = engine
        self._size = size
        self._rank = {merge: rank for rank, merge in enumerate(editable.merges)}
        self._merges_making: dict[str, list[Merge]] = defaultdict(list)
        for merge in editable.merges:
            self._merges_making[editable.joined(*merge)].append(merge)

        self._required: set[int] = set()
        needed = editable.structural_ids().union(protected, self._spelling_ids())
        for id_ in needed & editable.tokens.keys():
            self._required |= self._with_parts(id_)
        if size < len(self._required):
            raise OptionError(
                f"{size:,} tokens are too few. The minimum is {len(self._required):,}, "
                "for the special tokens, any new ones, and every character that the base knows."
            )

    def choose(self, counts: Mapping[int, int]) -> set[int]:
        """`counts` are the corpus's. Fewer than the size are kept only if no more can be produced."""
        in_template = count_tokens(self._engine, _template_texts(self._editable.config))
        kept = set(self._required)
        for id_ in chain(in_template, self._by_use(counts), self._by_commonness(counts)):
            if len(kept) == self._size:
                break
            if id_ in kept or unreachable_ids(self._engine, [id_]):
                continue
            wanted = self._with_parts(id_) - kept
            if len(kept) + len(wanted) <= self._size:
                kept |= wanted
        return kept

    def _spelling_ids(self) -> set[int]:
        """Single characters and bytes, and the longer tokens that alone spell some character."""
        spelling = self._engine.spelling
        singles = {token for token in self._editable.ids if spelling.symbols(token) == 1}
        ids = {self._editable.ids[token] for token in singles}
        if self._editable.model_type != "BPE":  # A BPE builds every token from single ones.
            for token, id_ in self._editable.ids.items():
                if token not in singles and not singles.issuperset(self._letter_by_letter(token)):
                    ids.add(id_)
        return ids.difference(unreachable_ids(self._engine, ids))

    def _letter_by_letter(self, token: str) -> Collection[str]:
        prefix = self._engine.spelling.prefix
        if not prefix:
            return token
        letters = [prefix + letter for letter in token.removeprefix(prefix)]
        if token and not token.startswith(prefix):
            letters[0] = token[0]
        return letters

    def _by_use(self, counts: Mapping[int, int]) -> list[int]:
        """In a BPE, a token is also used on the way to each longer one that is built from it."""
        uses: Counter[int] = Counter()
        for id_, count in counts.items():
            for part in self._with_parts(id_):
                uses[part] += count
        return sorted(uses, key=lambda id_: (-uses[id_], id_))

    def _by_commonness(self, used_ids: Iterable[int]) -> list[int]:
        """All ids, the commonest first. Those go ahead that are in the corpus's own characters or in ASCII."""
        tokens = self._editable.tokens
        scores = self._editable.scores
        ids = list(tokens)  # A vocabulary with no scores lists its commoner tokens first.
        if scores:
            ids.sort(key=scores.__getitem__, reverse=True)
        characters = set(string.printable).union(*(tokens[id_] for id_ in used_ids))
        return sorted(ids, key=lambda id_: not characters.issuperset(tokens[id_]))

    def _with_parts(self, id_: int) -> set[int]:
        """The token, and each that a BPE passes through in building it."""
        ids = set()
        waiting = [self._editable.tokens[id_]]
        while waiting:
            token = waiting.pop()
            if self._editable.ids[token] not in ids:
                ids.add(self._editable.ids[token])
                waiting += self._last_merge(token)
        return ids

    def _last_merge(self, token: str) -> tuple[str, ...]:
        merges = self._merges_making.get(token)
        if not merges:
            return ()
        if len(merges) == 1:
            return merges[0]
        # A converted vocabulary lists every way to make a token. Running the merges shows which one is taken.
        pieces = list(token)
        while len(pieces) > 2:
            possible = [(self._rank[pair], index) for index, pair in enumerate(pairwise(pieces)) if pair in self._rank]
            if not possible:
                break
            _, index = min(possible)
            pieces[index : index + 2] = [pieces[index] + pieces[index + 1]]
        if tuple(pieces) in merges:
            return tuple(pieces)
        return merges[0]


def _template_texts(config: Mapping[str, Any]) -> list[str]:
    """The words that a chat template puts around messages, found without running it.

    The model knows its prompts as the base cuts them, so pruning should leave those cuts alone.
    """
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
    if isinstance(stated, list):  # There are several, each with a name.
        return [str(named.get("template", "")) for named in stated if isinstance(named, dict)]
    return []
