import pytest

from tokenloupe.making.weights import assessing

from ..making.conftest import english, kabyle

__all__ = ["english", "kabyle"]


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """Every `--model` runs the model on a sample of text. One passage a language keeps these tests quick."""
    monkeypatch.setattr(assessing, "_TOKENS_PER_LANGUAGE", 1)
