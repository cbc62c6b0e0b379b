"""A program can be annotated with nothing but the names in `tokenloupe.__all__`."""

import dataclasses
import inspect
import subprocess
import sys
import typing

import pytest

import tokenloupe
from tokenloupe.corpora.loading import Inputs

from .support import ROOT

PUBLIC = {name: getattr(tokenloupe, name) for name in tokenloupe.__all__}
FUNCTIONS = [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])]
RESULT_TYPES = [name for name in PUBLIC if dataclasses.is_dataclass(PUBLIC[name])]
FOR_THE_VIEWS = ["trial", "evidence", "cuts"]
INTERNAL_FIELDS = {
    "Corpus": ["inputs"],
    "Tokenizer": ["read", "record_in_files"],
    "Trained": [*FOR_THE_VIEWS, "model"],
    **dict.fromkeys(["Made", "Extension", "Pruning"], FOR_THE_VIEWS),
}


def our_classes_in(annotation):
    """`tuple[Row, ...] | None` gives Row."""
    classes = []
    if inspect.isclass(annotation) and annotation.__module__.startswith("tokenloupe."):
        classes.append(annotation)
    for argument in typing.get_args(annotation):
        classes += our_classes_in(argument)
    return classes


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_return_type_is_exported(name):
    returned = typing.get_type_hints(PUBLIC[name])["return"]
    assert returned == list[str] or PUBLIC.get(returned.__name__) is returned


@pytest.mark.parametrize("name", RESULT_TYPES)
def test_the_types_of_a_results_fields_are_exported(name):
    annotations = typing.get_type_hints(PUBLIC[name], localns={"Inputs": Inputs})
    for field in INTERNAL_FIELDS.get(name, ()):
        del annotations[field]
    for annotation in annotations.values():
        for field_type in our_classes_in(annotation):
            assert PUBLIC.get(field_type.__name__) is field_type


def test_importing_the_package_loads_no_feature():
    program = "import sys, tokenloupe; print(*sorted(name for name in sys.modules if name.startswith('tokenloupe.')))"
    finished = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert finished.stdout.split() == ["tokenloupe.errors", "tokenloupe.version"]
