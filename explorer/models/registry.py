"""Finds the models: every module of this package that lists some in `MODELS`."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.models.base import Model


@cache
def all_models() -> dict[str, Model]:
    """The built-in models by name, cheapest first."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}.")
    found = [model for module in modules for model in getattr(importlib.import_module(module.name), "MODELS", ())]
    return {model.name: model for model in sorted(found, key=lambda model: model.rank)}


def find_model(name: str) -> Model:
    if str(name).lower() not in all_models():
        raise ExplorerError(f"there is no model {name!r}; choose from {', '.join(all_models())}")
    return all_models()[name.lower()]
