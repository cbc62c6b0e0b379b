"""Add another tokenizer's vocabulary as `add_tokens` does, after the card of the Oromo-BBPE tokenizer.

Each of the donor's tokens is decoded, and becomes an added token, which is found in the raw text before the model sees
it. So it also matches inside the words of other languages: with Oromo `an` added, English `manner` is cut `m|an|ner`.
"""

from collections.abc import Sequence

from ...tokenizer.engine import Engine
from ...tokenizer.handle import engine_of
from ..partition import Partition
from ..recipe import load_recipe
from ..request import Request
from ..words import count_words
from .bpe import build, learn_from_words
from .editing import Addition, Editable
from .extending import Extending, GrowingBase, Proposal

_TRAINED_HERE = "No donor was named, so one was trained on this corpus by the Oromo-BBPE card's recipe."


class DonorTokens(Extending):
    label = "donor's tokens added"
    choice = "Add a donor's tokens (BPE only)"
    model_types = ("BPE",)

    @staticmethod
    def find_tokens(request: Request, base: GrowingBase, corpus: Partition) -> Proposal:
        if request.donor:
            return Proposal(
                _tokens_to_add(base.editable, engine_of(request.donor), request.words), "The donor is too small"
            )
        recipe = load_recipe("oromo")
        size = 3 * max(request.add) + 1000  # Many of a donor's tokens are in the base already.
        words = count_words(recipe.with_options({"special_tokens": []}), corpus.training_documents())
        learned = learn_from_words(words, size, recipe.min_frequency, as_bytes=True)
        donor = Engine(build(recipe, learned, size).definition, "The donor")
        return Proposal(_tokens_to_add(base.editable, donor, request.words), notes=(_TRAINED_HERE,))


def _tokens_to_add(base: Editable, donor: Engine, words: Sequence[str]) -> list[Addition]:
    ordinary_ids = set(donor.backend.get_vocab().values()) - donor.special_ids
    texts = []
    for id_ in sorted(ordinary_ids):
        data = donor.bytes_of(id_)
        if len(data) == 1:  # This is the donor's alphabet, which it did not learn.
            continue
        text = data.decode(errors="replace")
        if not text.strip() or "\ufffd" in text:  # It is only space, or part of a character.
            continue
        if any(text in f" {word}" for word in words):  # It would be matched first, and cut the user's word.
            continue
        # Text that is already some token's spelling would be given that token's id, whatever it stands for.
        if text not in base.ids:
            texts.append(text)
    return [Addition(text, matched="anywhere") for text in dict.fromkeys(texts)]
