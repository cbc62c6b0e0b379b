"""Validating what is read from a file: recipes, hosts' catalogs, records of inputs and projects."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from .errors import OptionError
from .limits import check_size

_MOST_MB = 1
# PyYAML has its fast loader only where it was built with libyaml.
_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# By the type of pydantic's error, or the first word of that.
_PROBLEMS = {
    "extra_forbidden": "is no option. Check its spelling",
    "unexpected_keyword_argument": "is no option. Check its spelling",
    "missing": "is missing",
    "greater_than_equal": "must be {ge} or more",
    "greater_than": "must be above {gt}",
    "less_than_equal": "must be {le} or less",
    "less_than": "must be under {lt}",
    "too_long": "has {actual_length} entries, and the most is {max_length}",
    "too_short": "needs {min_length} or more entries",
    "literal_error": "must be {expected}",
    "int": "must be a whole number",
    "float": "must be a number",
    "finite": "must be a number",
    "bool": "must be true or false",
    "string_type": "must be text",
    "tuple": "must be a list",
    "list": "must be a list",
    "dict": "must be pairs of a name and a value",
    "dataclass": "must be pairs of a name and a value",
    "model": "must be pairs of a name and a value",
}


def check_file_name(name: str) -> str:
    """A project or a record of inputs may be a stranger's, and its names become those of files."""
    if name in ("", ".", "..") or "\0" in name or Path(name).name != name:
        raise ValueError("a file's name must not hold a folder")
    return name


FileName = Annotated[str, AfterValidator(check_file_name)]


class Strict(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True)


Model = TypeVar("Model", bound=Strict)


def validate(model: type[Model], values: Any, where: str) -> Model:
    """An error names its option in backticks, so that a form can put its own label there."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    option = ".".join(map(str, first["loc"]))
    limits = first.get("ctx", {})
    if first["type"] == "value_error":  # One of our own, in plain words already.
        problem = str(limits["error"]).rstrip(".")
        if option and not problem.startswith("`"):
            problem = f"`{option}`: {problem}"
        raise OptionError(f"{where}: {problem}.")
    if not option:
        raise OptionError(f"{where} must list its options, one a line, as in name: value.")
    problem = _PROBLEMS.get(first["type"]) or _PROBLEMS.get(first["type"].partition("_")[0], "is not valid")
    bounds = {name: _plain_number(limit) for name, limit in limits.items()}
    raise OptionError(f"{where}: `{option}` {problem.format(**bounds)}.")


def _plain_number(limit: object) -> str:
    if isinstance(limit, int | float):
        return f"{limit:,}".removesuffix(".0")
    return str(limit)


def read_yaml(model: type[Model], path: Path) -> Model:
    check_size(path.name, path.stat().st_size, _MOST_MB)
    try:
        values = yaml.load(path.read_bytes(), _SAFE_LOADER)
    except yaml.MarkedYAMLError as error:
        place = ""
        if error.problem_mark:
            place = f" at line {error.problem_mark.line + 1}"
        raise OptionError(f"{path.name} is not valid YAML{place}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        one_line = " ".join(str(error).split())
        raise OptionError(f"{path.name} is not valid YAML: {one_line}") from None
    return validate(model, values, path.name)
