"""Validated YAML: the catalog and the recipes in `tokenizers_cfg/`, and users' own."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import OptionError
from .limits import check_size

_MOST_MB = 1
_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package; a checkout holds it beside.
FOLDER = next(folder for root in (_PACKAGE, _PACKAGE.parent) if (folder := root / "tokenizers_cfg").is_dir())


class Strict(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True)


Model = TypeVar("Model", bound=Strict)


def validate(model: type[Model], values: Any, where: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise OptionError(f"{where}: {key + ': ' if key else ''}{problem}.") from None


def read_yaml(model: type[Model], path: Path) -> Model:
    check_size(path.name, path.stat().st_size, _MOST_MB)
    try:
        values = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise OptionError(f"{path.name} is not valid YAML{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise OptionError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None
    return validate(model, values, path.name)
