from pathlib import Path

import pytest

from tokenloupe.inspection.files import sort_files


@pytest.mark.parametrize(
    ("chosen", "tokenizers", "unused"),
    [
        ("cl100k_base", ["cl100k_base"], ""),
        ("a.json b.json", ["a.json", "b.json"], ""),
        ("merges.txt vocab.json", ["vocab.json merges.txt"], ""),
        ("config.json m.gguf tokenizer.json", ["m.gguf", "tokenizer.json config.json"], ""),
        ("tokenizer.json vocab.json merges.txt b.json", ["tokenizer.json"], "vocab.json merges.txt b.json"),
        ("tokenizer_config.json", ["tokenizer_config.json"], ""),
    ],
)
def test_every_file_goes_with_its_tokenizer_or_is_named(chosen, tokenizers, unused):
    def paths(names):
        return list(map(Path, names.split()))

    assert sort_files(paths(chosen)) == (list(map(paths, tokenizers)), paths(unused))
