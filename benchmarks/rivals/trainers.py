"""Usage: python -m benchmarks.rivals.trainers tokenizers|rustbpe FILE SIZE [PATTERN]

Without a pattern, text is split as GPT-2 splits it.
"""

import sys
from pathlib import Path


def main(library: str, file: str, size: str, pattern: str | None = None) -> None:
    if library == "rustbpe":
        import rustbpe

        with Path(file).open(encoding="utf-8") as lines:
            rustbpe.Tokenizer().train_from_iterator(lines, int(size), pattern=pattern)
        return
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=pattern is None)
    first = [pre_tokenizers.Split(Regex(pattern), "isolated")] if pattern else []
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*first, to_bytes])
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train([file], trainers.BpeTrainer(vocab_size=int(size), initial_alphabet=alphabet, show_progress=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
