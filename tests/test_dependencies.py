"""What is imported is declared, and what is declared is bounded."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .support import ROOT

OUR_PACKAGES = {"benchmarks", "components", "scripts", "tests", "tokenloupe"}
IN_LATER_PYTHONS = {"compression"}


def requirements():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines if line and not line.startswith("#")]


def dependency_group(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return [Requirement(line) for line in project["dependency-groups"][name]]


def extra(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return [Requirement(line) for line in project["project"]["optional-dependencies"][name]]


def third_party_imports(path):
    modules = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules}
    return packages - sys.stdlib_module_names - IN_LATER_PYTHONS - OUR_PACKAGES


def undeclared_imports(paths, declared):
    """From each such package to a file that imports it."""
    declared_names = {canonicalize_name(requirement.name) for requirement in declared}
    distributions = packages_distributions()
    undeclared = {}
    for path in paths:
        for package in third_party_imports(path):
            providers = map(canonicalize_name, distributions.get(package, [package]))
            if declared_names.isdisjoint(providers):
                undeclared[package] = path.name
    return undeclared


def python_files(*folders):
    paths = []
    for folder in folders:
        paths += (ROOT / folder).rglob("*.py")
    return paths


def test_the_product_imports_only_its_requirements():
    paths = [ROOT / "app.py", *python_files("tokenloupe", "components", "scripts")]
    assert undeclared_imports(paths, requirements() + extra("models")) == {}


def test_tests_and_benchmarks_import_only_their_groups():
    declared = requirements() + dependency_group("test") + dependency_group("benchmark") + extra("models")
    assert undeclared_imports(python_files("tests", "benchmarks"), declared) == {}


def test_an_undeclared_import_is_found_even_inside_a_function(write):
    path = write("lazy.py", "import os, yaml\n\ndef later():\n    from numpy.typing import NDArray\n")
    assert undeclared_imports([path], [Requirement("PyYAML")]) == {"numpy": "lazy.py"}


def test_each_requirement_has_an_upper_bound():
    unbounded = []
    for requirement in requirements():
        if not any(clause.operator == "<" for clause in requirement.specifier):
            unbounded.append(requirement.name)
    assert unbounded == ["regex"]  # Its versions are dates.
