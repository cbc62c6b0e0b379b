"""Install into .venv what is missing, then do one job. Needs nothing but Python 3.11 or later.

python scripts/run.py serve [options]    the web page
python scripts/run.py test [options]     the quick tests, or with --all every one; other options go to pytest
python scripts/run.py prove              adapted models, loaded with torch
python scripts/run.py lint               ruff, mypy, the direction of imports, and tsc (which needs Node.js)
python scripts/run.py benchmark [names]  speed, memory and load, each beside its rival
python scripts/run.py deploy OWNER/NAME  this checkout, to a Space of your own; --static: the free front door
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH = ".venv/torch"
TYPESCRIPT = "typescript@7.1.2"


def program(name: str, *arguments: str) -> None:
    """Run one of .venv's programs, and stop if it fails."""
    status = subprocess.run([PYTHON.with_name(name), *arguments], cwd=ROOT).returncode
    if status:
        sys.exit(status)


def module(*arguments: str) -> None:
    program(PYTHON.name, "-m", *arguments)


def install(*groups: str) -> None:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    wanted = "".join((ROOT / name).read_text(encoding="utf-8") for name in ("requirements.txt", "pyproject.toml"))
    # Skipping an install that is up to date lets the page start with no network.
    stamp = ROOT / ".venv" / "-".join(["installed", *groups])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print("Installing into .venv. The first time takes a few minutes.", flush=True)
        module("pip", "install", "--quiet", "pip>=25.1")
        module("pip", "install", "--quiet", "--editable", ".", *(f"--group={group}" for group in groups))
        stamp.write_text(wanted, encoding="utf-8")


def prove(*options: str) -> None:
    """torch has a folder of its own: in .venv, transformers would import it and slow every other job."""
    if not (ROOT / TORCH / "torch").exists():
        module("pip", "install", "--quiet", "--no-compile", "--group=torch", f"--target={TORCH}")
    proof = "tests/making/weights/torch_proof.py"
    module("pytest", "--numprocesses=0", f"--override-ini=pythonpath=. {TORCH}", proof, *options)


def check_scripts() -> None:
    """Check the JSDoc types of the scripts that run with no server."""
    npx = shutil.which("npx")
    if npx is None:
        sys.exit("Checking the report's scripts needs npx, which comes with Node.js.")
    command = [npx, "--yes", f"--package={TYPESCRIPT}", "tsc", "--project", "tokenloupe/sharing/static"]
    status = subprocess.run(command, cwd=ROOT).returncode
    if status:
        sys.exit(status)


def main() -> None:
    job, *options = sys.argv[1:] or [""]
    if job == "serve":
        install()
        module("tokenloupe", "serve", *options)
    elif job == "test":
        install("test")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each server and worker would compile everything again.
        module("tests.chromium")
        module("pytest", *options)
    elif job == "prove":
        install("test")
        prove(*options)
    elif job == "benchmark":
        install("benchmark", "test")
        module("tests.chromium")
        module("benchmarks", *options)
    elif job == "deploy":
        install()
        module("scripts.deploy", *options)
    elif job == "lint":
        install("lint", "test")
        module("ruff", "check", ".")
        module("ruff", "format", "--check", ".")
        module("mypy")
        program("lint-imports")
        check_scripts()
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
