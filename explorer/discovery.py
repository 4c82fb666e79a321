"""Finds models, views, commands and the like, so that adding one is adding a file."""

import importlib
import pkgutil
from typing import Any


def module_names(package: str) -> list[str]:
    """The full names of the modules of a package, none of which is imported."""
    return [module.name for module in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")]


def declared_in(package: str, list_name: str) -> list[Any]:
    """The entries of every list called `list_name`, such as "MODELS", in the modules of a package."""
    entries: list[Any] = []
    for module in module_names(package):
        entries += getattr(importlib.import_module(module), list_name, ())
    return entries
