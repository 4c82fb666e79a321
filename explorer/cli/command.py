"""What a subcommand declares and returns."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.api.result import Result
from explorer.files import PathLike
from explorer.workspace.loading import model_files

#: In every command, an argument of one of these names is a file to write. It is checked before the command runs.
OUTPUT_ARGUMENTS = (
    "out",
    "report",
    "plot",
    "graph_embeddings",
    "kernel",
    "conflicts",
    "leaks",
    "errors",
    "state_dict",
    "save_predictions",
    "screenshot",
    "worksheet",
    "key",
)
_INPUT_ARGUMENTS = ("file", "files", "nodes", "predictions", "checkpoint")
_MODEL_ARGUMENTS = ("model", "separates", "fails")


@dataclass(frozen=True)
class Output:
    """What a command prints where it has no `Result` to print."""

    #: Printed with --json.
    data: dict[str, Any]
    text: str
    #: Printed to standard error.
    notes: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        return self.data


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    #: Adds the command's own arguments; the shared ones are there already.
    configure: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], Result | Output]
    #: Orders the help.
    rank: int = 50
    #: False for a command that reads no graph and runs no model.
    takes_shared_options: bool = True


def _values(arguments: Namespace, names: Sequence[str]) -> list[Any]:
    values = []
    for name in names:
        value = getattr(arguments, name, None)
        if isinstance(value, list):
            values.extend(value)
        elif value is not None:
            values.append(value)
    return values


def named_outputs(arguments: Namespace) -> list[PathLike]:
    return _values(arguments, OUTPUT_ARGUMENTS)


def named_inputs(arguments: Namespace) -> list[PathLike]:
    models = [path for name in _values(arguments, _MODEL_ARGUMENTS) for path in model_files(name)]
    return [*_values(arguments, _INPUT_ARGUMENTS), *models]
