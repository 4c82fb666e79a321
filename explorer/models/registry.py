"""Finds the models: every module of `builtin` that lists some in `MODELS`, and the user's own."""

import os
from functools import cache
from weakref import WeakValueDictionary

from explorer.discovery import declared_in
from explorer.errors import ExplorerError
from explorer.models.base import Model
from explorer.models.custom.model import ObjectModel, named_model
from explorer.models.declarations import Changes, Family, Reference

_in_use: WeakValueDictionary[str, Model] = WeakValueDictionary()


@cache
def all_models() -> dict[str, Model]:
    """The built-in models by name, cheapest first."""
    found = declared_in("explorer.models.builtin", "MODELS")
    return {model.name: model for model in sorted(found, key=lambda model: model.rank)}


def models_by_family() -> dict[Family, list[Model]]:
    """The built-in models, grouped and ordered as menus show them."""
    groups = {family: [model for model in all_models().values() if model.family is family] for family in Family}
    return {family: models for family, models in groups.items() if models}


def reference_model(reference: Reference) -> Model:
    """The model that serves as this reference, such as the 1-WL test."""
    return next(model for model in all_models().values() if reference in model.serves_as)


def reference_changes(reference: Reference) -> Changes:
    """The arguments of `Settings.changed` that switch to that model, with the options that it needs."""
    model = reference_model(reference)
    return {"model": model.name, "options": dict(model.serves_as[reference])}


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
