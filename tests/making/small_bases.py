"""Small tokenizers of each kind, made by the `tokenizers` library from the bundled English and German."""

import json
from functools import cache

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors, trainers

from tokenloupe import load_corpus, load_tokenizer

KINDS = ("byte-level", "unigram", "wordpiece")
TEMPLATE = "{% for message in messages %}{{ 'Everyone ' + message['content'] + eos_token }}{% endfor %}"


def _texts():
    corpus = load_corpus()
    return [*corpus.units("eng_Latn"), *corpus.units("deu_Latn")]


def _byte_level():
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    backend.train_from_iterator(_texts(), trainers.BpeTrainer(vocab_size=798, initial_alphabet=alphabet))
    backend.add_special_tokens(["<s>", "</s>"])
    backend.post_processor = processors.RobertaProcessing(("</s>", 799), ("<s>", 798))
    return backend


def _bpe_vocabulary(pre_tokenizer):
    """The library's BPE trainer is deterministic, and its other two are not."""
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizer
    backend.train_from_iterator(_texts(), trainers.BpeTrainer(vocab_size=700))
    return sorted(backend.get_vocab(), key=backend.token_to_id)


def _with_specials_last(backend):
    backend.add_special_tokens(["<unk>", "<s>", "</s>"])
    wrapping = [(token, backend.token_to_id(token)) for token in ("<s>", "</s>")]
    backend.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=wrapping)
    return backend


def _unigram():
    pieces = _bpe_vocabulary(pre_tokenizers.Metaspace())
    scored = [(piece, -5 - rank / 200) for rank, piece in enumerate(pieces)]
    backend = tokenizers.Tokenizer(models.Unigram([*scored, ("<unk>", 0.0)], len(scored), False))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.decoder = decoders.Metaspace()
    return _with_specials_last(backend)


def _wordpiece():
    tokens = ["[unused1]"]
    for piece in _bpe_vocabulary(pre_tokenizers.BertPreTokenizer())[:400]:
        tokens += [piece, f"##{piece}"]
    vocabulary = {token: id_ for id_, token in enumerate([*tokens, "<unk>"])}
    backend = tokenizers.Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.decoder = decoders.WordPiece()
    return _with_specials_last(backend)


@cache
def base_files(kind):
    backend = {"byte-level": _byte_level, "unigram": _unigram, "wordpiece": _wordpiece}[kind]()
    config = {"eos_token": "</s>", "chat_template": TEMPLATE}
    return {"tokenizer.json": backend.to_str().encode(), "tokenizer_config.json": json.dumps(config).encode()}


def small_base(write, kind, further_files=None):
    files = base_files(kind) | (further_files or {})
    paths = [write(f"base/{name}", content) for name, content in files.items()]
    return load_tokenizer(paths[0].parent)


def stock(folder):
    """The folder's tokenizer as the library alone reads it."""
    return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
