"""The browser's tokenizer runs the patterns that pin corrected words as `tokenizers` does."""

import pytest

from tokenloupe import train
from tokenloupe.linguistics.corrections import parse_corrections

from ..making.sample_corpora import bundled_text
from ..support import tangled_texts
from .test_browser_tokenizer import differences, engine  # noqa: F401

CORRECTIONS = "right|s t|he and do|n't self|-respect अधिकार|ों ال|حقوق 人|人 เสรี|ภาพ ཐོབ་|ཐང 𐐨|𐐩 B|52 a.|m"


@pytest.mark.parametrize(
    "options",
    [{}, {"recipe": "phrases"}, {"recipe": "oromo", "prefix_space": True}, {"recipe": "kabyle", "byte_fallback": True}],
    ids=str,
)
def test_pinned_words_are_cut_alike(engine, write, tmp_path, options):  # noqa: F811
    corpus = write("eng_Latn.txt", bundled_text("eng_Latn"))
    corrections = parse_corrections(CORRECTIONS.replace(" ", "\n"))
    (trained,) = train(corpus, tmp_path / "out", vocab_size=700, corrections=corrections, **options).results
    assert not trained.review.not_kept
    words = [entry.word for entry in corrections.words]
    texts = [f"{word} {word.title()},\n{word}\nx{word} ({word}){word}s '{word}' <0x41>" for word in words]
    texts += [*words, *bundled_text("eng_Latn").splitlines(), *tangled_texts(100)]
    assert not differences(engine, trained.tokenizer.read().json, texts)
