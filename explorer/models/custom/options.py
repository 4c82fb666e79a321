"""The settings of the user's own model: its constructor's arguments, a checkpoint and a transform."""

import ast
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from explorer.errors import ExplorerError

MODEL_ARGS = "model_args"
CHECKPOINT = "checkpoint"
TRANSFORM = "transform"
OPTION_NAMES = (MODEL_ARGS, CHECKPOINT, TRANSFORM)

_objects = itertools.count(1)


class PythonObject(str):
    """An object that a Python caller passed. Settings are compared and saved as text, so it goes by a unique name."""

    value: Any

    @classmethod
    def holding(cls, value: Any) -> "PythonObject":
        held = cls(f"{type(value).__name__} (from Python, {next(_objects)})")
        held.value = value
        return held


def _is_json(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or isinstance(value, str | int | float)


def as_setting(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if _is_json(value) else PythonObject.holding(value)


def from_setting(value: Any) -> Any:
    return value.value if isinstance(value, PythonObject) else value


def literal(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return as_setting(ast.literal_eval(text.strip()))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def parse_argument(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip().isidentifier():
        raise ExplorerError(f"--model-arg takes NAME=VALUE, such as hidden=32, not {text!r}")
    return name.strip(), literal(value)


def parse_arguments(given: Any) -> dict[str, Any]:
    """From a dict, from "NAME=VALUE", or from a list of those texts."""
    if isinstance(given, Mapping):
        return {str(name): as_setting(value) for name, value in given.items()}
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return dict(parse_argument(str(text)) for text in texts)
