"""Install into .venv what is missing, then do one job. Needs nothing but Python 3.11 or later.

python scripts/run.py serve [options]    the web page
python scripts/run.py test [options]     the quick tests, or with --all every one; other options go to pytest
python scripts/run.py prove [options]    the tests that need tokenloupe[models], which is installed apart
python scripts/run.py lint               ruff, mypy, the direction of imports, and tsc (which needs Node.js)
python scripts/run.py benchmark [names]  speed, memory and load, each beside its rival
python scripts/run.py deploy OWNER/NAME  this checkout, to a Space of your own; --static: the free front door
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
MODELS_VENV = VENV / "models"
TYPESCRIPT = "typescript@7.1.2"


def folder_of(environment: Path, kind: str) -> Path:
    """Where an environment keeps its "scripts", or its packages ("purelib")."""
    return Path(sysconfig.get_path(kind, "venv", {"base": str(environment)}))


def program(name: str, *arguments: str, environment: Path = VENV) -> None:
    """Run one of the environment's programs, and stop if it fails."""
    status = subprocess.run([folder_of(environment, "scripts") / name, *arguments], cwd=ROOT).returncode
    if status:
        sys.exit(status)


def module(*arguments: str, environment: Path = VENV) -> None:
    program("python", "-m", *arguments, environment=environment)


def install(*groups: str, environment: Path = VENV, project: str = ".") -> None:
    if not folder_of(environment, "scripts").exists():
        venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    wanted = "".join((ROOT / name).read_text(encoding="utf-8") for name in ("requirements.txt", "pyproject.toml"))
    # Skipping an install that is up to date lets the page start with no network.
    stamp = environment / "-".join(["installed", *groups])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Installing into {environment.relative_to(ROOT)}. The first time takes a few minutes.", flush=True)
        pip_install = ("pip", "install", "--quiet")
        module(*pip_install, "pip>=25.1", environment=environment)
        module(*pip_install, "--editable", project, *(f"--group={group}" for group in groups), environment=environment)
        stamp.write_text(wanted, encoding="utf-8")


def install_models() -> None:
    """Add torch in an environment on top of .venv. In .venv itself, transformers would import it and slow every job."""
    if not MODELS_VENV.exists():
        venv.create(MODELS_VENV, symlinks=os.name != "nt")
    beneath = folder_of(MODELS_VENV, "purelib") / "beneath.pth"
    beneath.write_text(str(folder_of(VENV, "purelib")), encoding="utf-8")
    install("models", environment=MODELS_VENV, project=".[models]")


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
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each server and worker would compile everything again.
    if job == "serve":
        install()
        module("tokenloupe", "serve", *options)
    elif job == "test":
        install("test")
        module("tests.chromium")
        module("pytest", *options)
    elif job == "prove":
        install("test")
        install_models()
        module("pytest", "--all", "--override-ini=testpaths=tests/with_models", *options, environment=MODELS_VENV)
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
