"""The user's own model in a project that was just opened: set aside with its weights, until the user names it again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from explorer.models import Settings
from explorer.models.custom.options import MODEL_ARGS, TRANSFORM
from explorer.models.settings import TrainedWeights
from explorer.workspace.document import Document

_EXTRA = "saved_model"


class SavedModel(NamedTuple):
    model: str
    options: Mapping[str, Any]
    trained: TrainedWeights | None

    @property
    def options_without_code(self) -> dict[str, Any]:
        """A transform is code too, so a project cannot bring it in."""
        return {name: value for name, value in self.options.items() if name != TRANSFORM}


def set_aside(document: Document) -> Document:
    """With its model's options and trained weights among the extras, so that saving it again loses neither."""
    settings = document.settings
    trained = settings.trained
    if not settings.options and trained is None:
        return document
    saved: dict[str, Any] = {"model": settings.model, "options": dict(settings.options)}
    if trained is not None:
        saved |= {"weights": dict(trained.arrays), "description": trained.description, "record": dict(trained.record)}
    return replace(document, extras={**document.extras, _EXTRA: saved})


def saved_model(document: Document | None) -> SavedModel | None:
    """None too where the file is damaged."""
    try:
        saved = {} if document is None else document.extras[_EXTRA]
        options = dict(saved["options"])
        if MODEL_ARGS in options:
            options[MODEL_ARGS] = dict(options[MODEL_ARGS])
        trained = None
        if "weights" in saved:
            arrays = {str(name): np.asarray(values) for name, values in saved["weights"].items()}
            trained = TrainedWeights(arrays, str(saved["description"]), record=dict(saved["record"]))
        return SavedModel(str(saved["model"]), options, trained)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None


def resumed(document: Document | None, settings: Settings) -> Settings:
    """Settings that name the saved model get its options and, unless they change one, its trained weights.

    Only the file's name and the model's must agree, since projects travel between folders and machines.
    """
    saved = saved_model(document)
    if saved is None or PurePath(saved.model).name != PurePath(settings.model).name:
        return settings
    options = {**saved.options_without_code, **settings.options}
    return replace(settings, options=options, trained=saved.trained if options == saved.options else None)
