"""The entry point: choose a command, and turn every error of ours into one line."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from ..errors import TokenloupeError
from ..memory import cap_numpy_threads, collect_garbage_seldom
from ..version import __version__

# Each command names the module that holds its `configure_NAME` and `run_NAME`, which is imported only when chosen.
COMMANDS = {
    "serve": ("sharing", "Open the web page."),
    "split": ("comparing", "Show how tokenizers cut a text."),
    "compare": ("comparing", "Measure what each language costs."),
    "corpus": ("comparing", "Show the texts that files hold, as they will be read."),
    "claims": ("comparing", "Show what the model cards report, beside what we measure."),
    "train": ("making", "Train a tokenizer on your corpus: plain, fair, by morphemes or shortest."),
    "extend": ("making", "Add tokens for a new language to an existing tokenizer."),
    "prune": ("making", "Make an existing tokenizer smaller, keeping what your languages need."),
    "rebuild": ("making", "Make a tokenizer again from the inputs that it records, and compare the bytes."),
    "inspect": (
        "inspecting",
        "Look inside a tokenizer: its pipeline, a word's merges, its vocabulary, its chat template.",
    ),
    "decode": ("inspecting", "Turn ids back into text."),
    "convert": ("inspecting", "Write any tokenizer as a Hugging Face tokenizer folder."),
    "morphemes": ("linguistics", "Score tokenizers' cuts against gold morpheme boundaries."),
    "alphabet": ("linguistics", "Show what tokenizers do to each letter of a language."),
    "spelling": ("linguistics", "Find look-alike letters and other irregular spelling in a corpus, and fix a copy."),
    "words": ("linguistics", "List the words of a corpus that cost most."),
    "segment": ("linguistics", "Write a corpus as a tokenizer cuts it: as text, a word list, or for ELAN or FLEx."),
    "link": ("sharing", "Print a link that opens a text in the web page."),
    "report": ("sharing", "Write a text's cuts and a comparison as one HTML file that opens offline."),
    "card": ("sharing", "Write a section for a model card, with its images."),
    "publish": ("sharing", "Push a tokenizer's folder to your own repository on the Hub."),
}


class _StoreOnce(argparse.Action):
    """A repeated option adds to a list, and is otherwise an error. Argparse's own action keeps only the last."""

    _was_given = False

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        if self._was_given:
            earlier = getattr(namespace, self.dest)
            if isinstance(values, list):
                values = [*earlier, *values]
            elif values != earlier:
                parser.error(f"{flag} takes one value, but was given twice: “{earlier}” and “{values}”")
        self._was_given = True
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name in (None, "store"):
            self.register("action", name, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. With no `arguments`, this is a program of its own."""
    if arguments is None:
        arguments = sys.argv[1:]
        cap_numpy_threads()
        collect_garbage_seldom()
        atexit.register(gc.freeze)  # A last collection would only delay the exit.
    _print_in_utf8()
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")

    options = _parse(arguments)
    if any(map(_is_garbled, arguments)):
        encoding = sys.getfilesystemencoding()
        return _fail(f"An argument is not {encoding} text. Use a UTF-8 terminal, or set PYTHONUTF8=1.")
    try:
        options.run(options)
    except BrokenPipeError:  # As under `| head`. Python flushes stdout at exit, which must not fail again.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())
    except TokenloupeError as error:
        return _fail(str(error))
    except OSError as error:
        if error.filename:
            return _fail(f"{error.filename}: {error.strerror}.")
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _print_in_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="tokenloupe", description="See how tokenizers cut a text, and what that costs.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (home, summary) in COMMANDS.items():
        # Abbreviated flags would turn ambiguous, and so break, whenever a flag is added.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments and arguments[0] == name:
            module = import_module(f".{home}", __package__)
            getattr(module, f"configure_{name}")(command)
            command.set_defaults(run=getattr(module, f"run_{name}"))
    return parser.parse_args(arguments)


def _is_garbled(argument: str) -> bool:
    """Python keeps undecodable bytes as lone surrogates, which suit a file's name but would be cut as U+FFFD."""
    if not re.search("[\udc80-\udcff]", argument):
        return False
    return not os.path.exists(argument)  # noqa: PTH110 - `Path.exists` raises on a text too long for a name.


def _fail(message: str) -> int:
    print("tokenloupe:", " ".join(message.splitlines()), file=sys.stderr)
    return 1
