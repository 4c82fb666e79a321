"""Analysis and the window know models only through what they declare."""

import ast
from pathlib import Path

import pytest

import explorer
from explorer.models import all_models
from explorer.models.settings import READOUTS


def model_names_in(path):
    """Names of models in its strings, and files of models that it imports. Some words mean more than a model."""
    names = set(all_models()) - {*READOUTS, "exact", "random"}
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Constant) and node.value in names:
            yield f"{path}:{node.lineno}: {node.value}"
        if isinstance(node, ast.ImportFrom) and node.module.startswith("explorer.models.builtin"):
            yield f"{path}:{node.lineno}: {node.module}"


@pytest.mark.parametrize("package", ["analysis", "ui"])
def test_no_model_is_named_in(package):
    paths = (Path(explorer.__file__).parent / package).rglob("*.py")
    assert [found for path in paths for found in model_names_in(path)] == []
