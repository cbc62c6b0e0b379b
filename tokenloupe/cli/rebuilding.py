"""`tokenloupe rebuild`. It exits with 0 only if the tokenizer that it makes has the original's bytes."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ..errors import TokenizerError
from ..making.rebuilding import rebuild, rebuilding_blocks
from ..output.terminal import print_blocks, print_json
from .options import add_json, usual_baselines


def configure_rebuild(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("made", type=Path, metavar="DIR", help="a folder or zip that train, extend or prune wrote")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="holds its inputs, under any names, in any subfolder or zip",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="NEW", help="the folder to write it to")
    add_json(parser)


def run_rebuild(options: argparse.Namespace) -> None:
    rebuilding = rebuild(options.made, options.source, options.out, usual_baselines)
    if options.json:
        print_json(
            {
                "equal": rebuilding.equal,
                "missing": [asdict(sought) for sought in rebuilding.missing],
                "inputs": [asdict(sought) for sought in rebuilding.inputs],
                "results": [asdict(result) | {"folder": str(result.folder)} for result in rebuilding.results],
                "notes": rebuilding.notes,
            }
        )
    else:
        print_blocks(*rebuilding_blocks(rebuilding))
    if not rebuilding.equal:
        raise TokenizerError(rebuilding.verdict)
