"""Deploy this checkout to a Space of your own, with your Hub login. Only files that git tracks are sent."""

import argparse
import subprocess
import sys
from pathlib import Path

from huggingface_hub import get_token

from tokenloupe.cli.sharing import add_destination
from tokenloupe.errors import TokenloupeError
from tokenloupe.hub.upload import publish

from .run import ROOT

NEEDED = ("app.py", "requirements.txt", "README.md", "LICENSE", "components", "tokenloupe", "tokenizers_cfg", "docs")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python scripts/run.py deploy", description=__doc__)
    add_destination(parser)
    options = parser.parse_args()
    files = tracked_files()
    token = get_token() or ""
    try:
        url = publish(files, options.repo, token, public=options.public, overwrite=options.overwrite, space=True)
    except TokenloupeError as error:
        sys.exit(str(error))
    print(f"Deployed to {url}")
    if not options.public:
        print(
            "The Space is private, so its links, badges and embeds do not open for others. "
            f"To share them, make it public at {url}/settings."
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
