"""The keywords that all jobs share: how to read the data, and how to set up the model."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import ReadOptions
from explorer.models import Model, Settings, all_models
from explorer.models.custom.model import CodeModel
from explorer.models.custom.options import CHECKPOINT, MODEL_ARGS, TRANSFORM, as_setting, parse_arguments
from explorer.models.registry import adopt
from explorer.prose import listed

READING_NAMES = tuple(field.name for field in fields(ReadOptions))
SETTING_NAMES = tuple(field.name for field in fields(Settings))
#: Keywords that are spelt otherwise than the field or the model's option that they set.
_ALIASES = {
    "feature": "features",
    "weight": "edge_weight",
    "hide_relation": "hidden_relations",
    "self": "node",
    "graph_number": "graph",
}


@dataclass(frozen=True)
class Options:
    reading: ReadOptions
    #: For `Settings.changed`. Only what the caller gave is here, so that a project's own settings show through.
    changes: dict[str, Any]
    #: The model that the caller gave. One made from a torch module is known by its name only while it is held.
    model: Model | None = None
    #: Whole settings to start from, as the window has them.
    settings: Settings | None = None


def as_list(value: Any) -> list[Any]:
    """The values of a repeatable option, of which a caller may give none, one or several."""
    if value is None:
        return []
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [value]


def checked_seconds(budget: object) -> float:
    if not isinstance(budget, Real) or not float(budget) >= 0:
        raise ExplorerError(f"budget must be a number of seconds, not {budget!r}")
    return float(budget)


def checked_whole(name: str, value: object) -> int:
    if not isinstance(value, Integral):
        raise ExplorerError(f"{name} must be a whole number, not {value!r}")
    return int(value)


def checked_choice(name: str, value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    if str(value).lower() not in choices:
        raise ExplorerError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return str(value).lower()


def _attribute_names(value: Any) -> tuple[str, ...]:
    return tuple(str(name) for name in as_list(value) if str(name).lower() != "none")


def _known_names(model: Model | None) -> list[str]:
    models = list(all_models().values())
    if model is not None:
        models.append(model)
    return [*READING_NAMES, *SETTING_NAMES, *(option.name for each in models for option in each.options)]


def _unknown_option(job: str, keyword: str, known: list[str]) -> ExplorerError:
    close = get_close_matches(keyword, [*known, *_ALIASES], n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"see help(explorer.{job})"
    return ExplorerError(f"{job} has no option {keyword!r}; {advice}")


def _by_field(job: str, keywords: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """The values that were given, each under the name of what it sets."""
    values: dict[str, Any] = {}
    spellings: dict[str, str] = {}
    for keyword, value in keywords.items():
        name = _ALIASES.get(keyword, keyword)
        if name not in known:
            # Flags that switch something off, such as --undirected and --no-header.
            name = "directed" if keyword == "undirected" else keyword.removeprefix("no_")
            value = False if value else None
        if name not in known:
            raise _unknown_option(job, keyword, known)
        if value is None:
            continue
        if name in values:
            raise ExplorerError(f"{listed([spellings[name], keyword])} set the same thing; give only one")
        values[name] = value
        spellings[name] = keyword
    return values


def _own_model_options(keywords: dict[str, Any]) -> dict[str, Any]:
    """Takes the options of the user's own model out of the keywords."""
    found: dict[str, Any] = {}
    for spelling in ("model_arg", MODEL_ARGS):
        if (given := keywords.pop(spelling, None)) is not None:
            found[MODEL_ARGS] = {**found.get(MODEL_ARGS, {}), **parse_arguments(given)}
    if (checkpoint := keywords.pop(CHECKPOINT, None)) is not None:
        if not isinstance(checkpoint, str | os.PathLike):
            raise ExplorerError(f"checkpoint must be the name of a file, not {type(checkpoint).__name__}")
        found[CHECKPOINT] = os.path.abspath(os.path.expanduser(checkpoint))
    if (transform := keywords.pop(TRANSFORM, None)) is not None:
        found[TRANSFORM] = as_setting(transform)
    return found


def parse_options(job: str, keywords: Mapping[str, Any], **named: Any) -> Options:
    """Sort the keywords of a job, with those that its signature names. A value of None counts as not given."""
    keywords = {**keywords, **named}
    settings = keywords.pop("settings", None)
    if settings is not None and not isinstance(settings, Settings):
        raise ExplorerError(f"{job} takes each setting as a keyword of its own, such as width=16")
    own_options = _own_model_options(keywords)
    model = None if keywords.get("model") is None else adopt(keywords["model"])
    values = _by_field(job, keywords, _known_names(model))

    reading = {name: value for name, value in values.items() if name in READING_NAMES}
    changes = {name: value for name, value in values.items() if name not in READING_NAMES}
    if own_options and model is not None and not isinstance(model, CodeModel):
        raise ExplorerError(f"--model-arg, --checkpoint and --transform are for your own model, not {model.title}")
    changes.update(own_options)
    if model is not None:
        # The file of a model goes by the name that the caller wrote, which is shown and saved.
        names_a_file = isinstance(keywords["model"], str) and model.name not in all_models()
        changes["model"] = keywords["model"] if names_a_file else model.name
    if "features" in changes:
        changes["features"] = _attribute_names(changes["features"])
    if "edge_feature" in changes:
        changes["edge_feature"] = _attribute_names(changes["edge_feature"])
        # Parallel edges of different categories are different edges.
        reading.setdefault("distinct_by", changes["edge_feature"])
    if "graph" in reading:
        reading["graph"] = checked_whole("graph", reading["graph"])
    return Options(ReadOptions(**reading), changes, model, settings)
