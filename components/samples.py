"""Samples of a corpus that another tab has put into Split's text box.

Each remembers the text that it replaced, so that the visitor can go back. It also says whether it came from the
visitor's own corpus, so that no link, embed or card kit publishes it. The browser keeps the list, as JSON.
"""

from pydantic import BaseModel, TypeAdapter, ValidationError

_MOST_KEPT = 5
_TELLING_CHARACTERS = 24


class Sample(BaseModel):
    source: str
    """Where it came from, such as "Kabyle from notes.csv"."""
    text: str
    is_private: bool
    replaced: str
    """The text that was in the box before."""

    def is_quoted_in(self, text: str) -> bool:
        """Whether `text` still holds a line of the sample, or a part of one that is too long to recur by chance."""
        for line in filter(str.strip, self.text.split("\n")):
            last_start = max(len(line) - _TELLING_CHARACTERS, 0)
            for start in range(0, last_start + 1, _TELLING_CHARACTERS // 4):
                if line[start : start + _TELLING_CHARACTERS] in text:
                    return True
        return False


_SAMPLES = TypeAdapter(list[Sample])


def read_samples(stored: str | None) -> list[Sample]:
    """The stored samples, oldest first."""
    try:
        return _SAMPLES.validate_json(stored or "[]")
    except ValidationError:
        return []


def write_samples(samples: list[Sample]) -> str:
    return _SAMPLES.dump_json(samples).decode() if samples else ""


def with_sample(stored: str | None, new: Sample) -> str:
    """The stored samples, with `new` added."""
    samples = read_samples(stored)
    if samples and samples[-1].text == new.replaced:  # An untouched sample is not worth going back to.
        new = new.model_copy(update={"replaced": samples.pop().replaced})
    if len(samples) >= _MOST_KEPT:
        # The first holds the visitor's own text. What quotes the second must go with it, or it would pass for public.
        dropped = samples.pop(1)
        samples[1] = samples[1].model_copy(update={"replaced": dropped.replaced})
    return write_samples([*samples, new])


def quotes_private_sample(stored: str | None, text: str | None) -> bool:
    return any(sample.is_private and sample.is_quoted_in(text or "") for sample in read_samples(stored))
