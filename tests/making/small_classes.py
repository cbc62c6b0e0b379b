"""Small tokenizers in classes of transformers that have behaviour of their own, saved by transformers itself."""

import json

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe.tokenizer.export import quieten_transformers

from .sample_corpora import bundled_text

FAIRSEQ_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]


def _bpe(pre_tokenizer, specials, alphabet=()):
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizer
    trainer = trainers.BpeTrainer(vocab_size=700, special_tokens=specials, initial_alphabet=list(alphabet))
    backend.train_from_iterator(
        [*bundled_text("eng_Latn").splitlines(), *bundled_text("deu_Latn").splitlines()], trainer
    )
    model = json.loads(backend.to_str())["model"]
    return {"vocab": model["vocab"], "merges": list(map(tuple, model["merges"]))}


def _unigram(first, last):
    pieces = _bpe(pre_tokenizers.Metaspace(), [])["vocab"]
    scored = [(piece, -5 - id_ / 200) for piece, id_ in pieces.items()]
    return {"vocab": [*((token, 0.0) for token in first), *scored, *((token, 0.0) for token in last)]}


def _arguments(name):
    from transformers.models.mbart import tokenization_mbart
    from transformers.models.mbart50 import tokenization_mbart50

    match name:
        case "NllbTokenizer":
            return _bpe(pre_tokenizers.Metaspace(), FAIRSEQ_SPECIALS)
        case "MBartTokenizer":
            return _unigram(FAIRSEQ_SPECIALS, [*tokenization_mbart.FAIRSEQ_LANGUAGE_CODES, "<mask>"])
        case "MBart50Tokenizer":
            return _unigram(FAIRSEQ_SPECIALS, [*tokenization_mbart50.FAIRSEQ_LANGUAGE_CODES, "<mask>"])
        case "GemmaTokenizer":
            specials = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]
            return _bpe(pre_tokenizers.Metaspace(), [*specials, *(f"<0x{byte:02X}>" for byte in range(256))])
        case "RobertaTokenizer" | "LayoutLMv3Tokenizer":
            return _bpe(pre_tokenizers.ByteLevel(False), FAIRSEQ_SPECIALS, pre_tokenizers.ByteLevel.alphabet())
        case "Qwen2Tokenizer":
            return _bpe(pre_tokenizers.ByteLevel(False), [], pre_tokenizers.ByteLevel.alphabet())


def saved_in_class(name, folder, **settings):
    quieten_transformers()
    import transformers

    tokenizer = getattr(transformers, name)(**_arguments(name), **settings)
    tokenizer.save_pretrained(folder)
    return tokenizer
