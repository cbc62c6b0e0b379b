"""Errors whose message a user can act on. Each front end turns them into a notice in one place."""


class TokenloupeError(Exception):
    """The base of every error that tokenloupe raises on purpose."""


class TokenizerError(TokenloupeError):
    """A tokenizer cannot be found, read or run."""


class SeveralTokenizersError(TokenizerError):
    """A folder or repository holds more than one tokenizer."""

    def __init__(self, message: str, choices: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.choices = choices


class UnknownSplitError(TokenizerError):
    """A file names a way of splitting text that is not known, so the user must choose one."""


class HubError(TokenloupeError):
    """The Hub did not hand over a file."""


class CorpusError(TokenloupeError):
    """A text file cannot be read, or lacks what was asked of it."""


class OptionError(TokenloupeError):
    """An option, a catalog or a recipe holds a value that cannot work."""


class LinkError(TokenloupeError):
    """A share link cannot be made or read."""


class LimitError(TokenloupeError):
    """An input is past a stated limit."""


class WorkerError(TokenloupeError):
    """A job was stopped: it was cancelled, ran too long, or crashed its worker."""


class WriteError(TokenloupeError, OSError):
    """A file or folder cannot be written. What was there before is untouched."""
