"""For the jobs that take several models, each of which may carry settings of its own."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from explorer.api.options import SETTING_NAMES
from explorer.errors import ExplorerError
from explorer.files import note_read
from explorer.models import Model, Settings, all_models, find_model
from explorer.models.custom.model import CodeModel
from explorer.models.custom.options import OPTION_NAMES
from explorer.models.registry import adopt
from explorer.models.settings import STABLE
from explorer.workspace.loading import model_files


def model_and_settings(given: Any, shared: Mapping[str, Any], own_dtype: str | None = None) -> tuple[Model, Settings]:
    """From a model, or text such as "gin,layers=2". Of the shared options, a model takes those that it has.

    `own_dtype` is the default precision of a model without an ideal partition.
    """
    if isinstance(given, Settings):
        return find_model(given.model), given
    name = given
    assignments: list[str] = []
    if isinstance(given, str) and given.partition(",")[0].strip().lower() in all_models():
        name, *assignments = map(str.strip, given.split(","))
    model = adopt(name)
    for path in model_files(model.name):
        note_read(path)
    known = {*SETTING_NAMES, *(option.name for option in model.options)}
    if isinstance(model, CodeModel):
        known.update(OPTION_NAMES)
    changes: dict[str, Any] = {"layers": STABLE}
    if own_dtype is not None and not model.has_ideal:
        changes["dtype"] = own_dtype
    changes.update({key: value for key, value in shared.items() if key in known})
    for assignment in assignments:
        key, equals, value = (piece.strip() for piece in assignment.partition("="))
        key = key.replace("-", "_")
        if not equals or key in ("options", "trained"):
            raise ExplorerError(f"{given}: expected NAME=VALUE after the model, such as layers=2, not {assignment!r}")
        changes[key] = value
        with suppress(ValueError):
            changes[key] = json.loads(value.lower())
    return model, Settings().changed(**{**changes, "model": model.name})


def refuse_unused(shared: Mapping[str, Any], chosen: Iterable[Settings], subject: str) -> None:
    """`subject` is such as "no model"."""
    taken = {*SETTING_NAMES, *(name for settings in chosen for name in settings.options)}
    for name in shared:
        if name not in taken:
            flag = "self" if name == "node" else name.replace("_", "-")
            raise ExplorerError(f"{subject} has the option --{flag}")
