"""Deploy this checkout to a Space of your own, with your Hub login. Only files that git tracks are sent."""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Literal

from huggingface_hub import get_token

from tokenloupe.cli.sharing import add_destination
from tokenloupe.errors import TokenloupeError
from tokenloupe.hub.upload import Upload
from tokenloupe.output.terminal import notice
from tokenloupe.sharing.front_door import front_door_files
from tokenloupe.sharing.links import base_of
from tokenloupe.tokenizer.catalog import Catalog

from .run import ROOT

NEEDED = ("app.py", "requirements.txt", "README.md", "LICENSE", "components", "tokenloupe", "tokenizers_cfg", "docs")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python scripts/run.py deploy", description=__doc__)
    add_destination(parser)
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--zero-gpu", action="store_true", help="create the Space on ZeroGPU, as a free account must")
    kind.add_argument("--static", action="store_true", help="only Split and Languages, free and always on")
    parser.add_argument("--app", metavar="URL", help="with --static: a full tokenloupe that the page links to")
    options = parser.parse_args()
    if options.app and not options.static:
        parser.error("--app goes with --static")
    sdk: Literal["gradio", "static"] = "static" if options.static else "gradio"
    space = Upload(options.repo, get_token() or "", options.public, options.overwrite, sdk, options.zero_gpu)
    try:
        if options.static:
            app = base_of(options.app) if options.app else None
            space.check({"README.md", "index.html"})  # Before the minutes that measuring takes.
            space.send(front_door_files(Catalog().values(), notice, app))
        else:
            files = tracked_files()
            space.check(files.keys())
            space.send(files)
    except TokenloupeError as error:
        sys.exit(str(error))
    print(f"Deployed to {space.url}")
    if not options.public:
        print(
            "The Space is private, so its links, badges and embeds do not open for others. "
            f"To share them, make it public at {space.url}/settings."
        )


def tracked_files() -> dict[str, Path]:
    """By their paths in the Space."""
    listed = subprocess.run(["git", "ls-files", "-z", *NEEDED], cwd=ROOT, capture_output=True, encoding="utf-8")
    if listed.returncode:
        sys.exit("Deploy from a git clone, so that only the project's own files are sent.")
    files = {}
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():  # git also lists a file that was deleted since the last commit.
            files[name] = ROOT / name
    return files


if __name__ == "__main__":
    main()
