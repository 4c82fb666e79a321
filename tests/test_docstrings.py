"""The examples in docstrings run, and every public function has one."""

import doctest
import importlib
from pathlib import Path

import pytest

import explorer

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "explorer").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module):
    results = doctest.testmod(importlib.import_module(module))
    assert results.attempted and not results.failed


@pytest.mark.parametrize("name", sorted(set(explorer.__all__) - {"ExplorerError", "Graph", "show"}))
def test_a_public_function_has_parameters_and_an_example(name):
    docstring = getattr(explorer, name).__doc__
    assert "Parameters" in docstring and ">>> " in docstring
