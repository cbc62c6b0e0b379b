import argparse
from pathlib import Path

from huggingface_hub import get_token

from ..hub.upload import check_repository_name, publish
from ..sharing.published_files import LONGEST_ADVICE, cleaned, longest_tokens, tokenizer_files
from .options import add_json
from .printing import notice, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a tokenizer's folder, with its model if it has one")
    add_destination(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the longest tokens and the files; send nothing")
    add_json(parser)


def add_destination(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="OWNER/NAME")
    parser.add_argument("--public", action="store_true", help="default: private")
    parser.add_argument("--overwrite", action="store_true", help="replace files that the repository already has")


def run(options: argparse.Namespace) -> None:
    files = tokenizer_files(options.folder)
    check_repository_name(options.repo)
    longest = longest_tokens(options.folder)
    url = None

    def show_longest() -> None:
        notice(f"{LONGEST_ADVICE} They are: {'  '.join(longest)}")

    if options.dry_run:
        show_longest()
    else:
        with cleaned(files) as sent:
            token = get_token() or ""
            url = publish(
                sent, options.repo, token, public=options.public, overwrite=options.overwrite, before=show_longest
            )
    if options.json:
        print_json({"url": url, "files": list(files), "longest_tokens": longest})
    elif options.dry_run:
        print(f"Nothing was sent. Without --dry-run, these go to {options.repo}: {', '.join(files)}")
    else:
        print(f"Published {len(files)} files to {url}")
