"""Small tokenizers for the tests of splitting, each built for one quirk of a pipeline."""

from functools import cache

import tokenizers
from tokenizers import decoders, models, pre_tokenizers, trainers

from tokenloupe import load_corpus
from tokenloupe.tokenizer.engine import Definition
from tokenloupe.tokenizer.handle import from_definition


def ours(backend):
    """A tokenizer of the `tokenizers` library, as tokenloupe holds it."""
    return from_definition("made", Definition(backend.to_str()), "a test")


def train(backend, texts, size, **options):
    trainer = trainers.BpeTrainer(vocab_size=size, show_progress=False, **options)
    backend.train_from_iterator(texts, trainer)
    return ours(backend)


@cache
def with_prefix_space():
    """A byte-level BPE for German that starts every text with a space, as Silbe does."""
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    backend.decoder = decoders.ByteLevel()
    german = load_corpus().units("deu_Latn")
    return train(backend, german, 1000, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
