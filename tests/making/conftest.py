""""""

import pytest

from tokenloupe import train

from .sample_corpora import bundled_text


@pytest.fixture
def trained(write, tmp_path):
    def train_on(text, size=600, **options):
        training = train(write("corpus.txt", text), tmp_path / "out", vocab_size=size, **options)
        return training.results[-1]

    return train_on


@pytest.fixture
def kabyle(write):
    return write("kab_Latn.txt", bundled_text("kab_Latn"))


@pytest.fixture
def english(write):
    return write("eng_Latn.txt", bundled_text("eng_Latn"))
