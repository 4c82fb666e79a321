"""Finds the models: every module of `builtin` that lists some in `MODELS`, and the user's own."""

import os
from functools import cache
from weakref import WeakValueDictionary

from explorer.discovery import declared_in
from explorer.errors import ExplorerError
from explorer.models.base import Model
from explorer.models.custom.model import ObjectModel, named_model

_in_use: WeakValueDictionary[str, Model] = WeakValueDictionary()


@cache
def all_models() -> dict[str, Model]:
    """The built-in models by name, cheapest first."""
    found = declared_in("explorer.models.builtin", "MODELS")
    return {model.name: model for model in sorted(found, key=lambda model: model.rank)}


def find_model(name: str) -> Model:
    """A built-in model, FILE.py:NAME, or a table of embeddings. Quick: it neither reads nor runs a file."""
    name = str(name)
    model = all_models().get(name.lower()) or _in_use.get(name) or named_model(name)
    if model is None:
        raise ExplorerError(f"there is no model {name!r}; choose from {', '.join(all_models())}, or FILE.py:NAME")
    return _in_use.setdefault(model.name, model)


def adopt(model: object) -> Model:
    """The model of this name, or one for a torch module or a callable. `find_model` knows it while it is held."""
    if isinstance(model, str | os.PathLike):
        return find_model(os.fspath(model))
    if not callable(model):
        raise ExplorerError(f"a model is a name, a torch module or a callable, not {type(model).__name__}")
    adopted = ObjectModel(model)
    _in_use[adopted.name] = adopted
    return adopted
