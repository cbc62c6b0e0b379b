"""What a workspace holds: corpora and tokenizers of the visitor's own."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from tokenloupe.comparing.profile import Profile
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.description import Description
from tokenloupe.corpora.inputs import Inputs
from tokenloupe.tokenizer.handle import Tokenizer


@dataclass(kw_only=True)
class Belonging:
    name: str
    description: str
    folder: Path
    """Deleted with it."""
    files: list[Path]
    """What a download gives."""
    chosen_at_once: bool = True
    """Whether the visitor's open pages select it when it appears."""
    added_at: int = 0
    """The workspace's count of changes at the time."""
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    """Names it in a download's address, where the workspace's key must never be."""


@dataclass(kw_only=True)
class Imported(Belonging):
    """Files of text. Unless it is an `OwnCorpus`, they give no corpus until the visitor corrects how they are read."""

    inputs: Inputs
    """How to read them, with all of the visitor's choices. `inputs.gold_sources()` gives their morphemes."""
    reading: Description
    stored_in: list[Path]
    """The folders of the last two copies as read."""


@dataclass(kw_only=True)
class OwnCorpus(Imported):
    corpus: Corpus
    profiles: dict[str, Profile]


@dataclass(kw_only=True)
class OwnTokenizer(Belonging):
    tokenizer: Tokenizer
    exported: Path
    """A Hugging Face tokenizer folder, which is what is published."""
    was_made_here: bool = False


@dataclass(kw_only=True)
class Export(Belonging):
    """A file made for downloading, such as a model card kit. All but the latest of a name go if room runs out."""
