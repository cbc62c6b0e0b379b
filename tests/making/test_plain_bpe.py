import json

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe import train

from ..support import bundled_sample
from .sample_corpora import bundled_text


def test_a_sweep_equals_the_plain_trainer_at_each_size(write, tmp_path):
    path = write("corpus.txt", "\n".join(bundled_sample()) + "\n")
    for result in train(path, tmp_path, vocab_size=[500, 3000], recipe="oromo", holdout=0).results:
        reference = tokenizers.Tokenizer(models.BPE())
        reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        specials = ["<|startoftext|>", "<|endoftext|>", "<|pad|>"]
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=result.size, special_tokens=specials, initial_alphabet=alphabet)
        reference.train([str(path)], trainer)
        ours = json.loads(result.tokenizer.read().json)["model"]
        theirs = json.loads(reference.to_str())["model"]
        assert result.size == result.asked_size
        assert (ours["vocab"], ours["merges"]) == (theirs["vocab"], theirs["merges"])


def test_a_small_corpus_gives_its_real_size_and_why(trained):
    # 256 bytes, one special token and 21 merges.
    result = trained("the red kite flies over the river", 8000, split="gpt2")
    assert result.size == 256 + 1 + 21
    assert "too small for 8,000 tokens: it gave 278" in result.notes[0]


def test_a_corpus_that_only_just_fills_the_size_says_so(trained):
    assert "occur five times or fewer" in trained(bundled_text("eng_Latn"), 900).notes[0]
