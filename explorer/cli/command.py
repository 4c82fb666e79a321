"""What a subcommand declares and returns."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Output:
    #: Printed with --json.
    data: dict[str, Any]
    text: str
    #: Printed to standard error.
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    #: Adds the command's own arguments; the shared ones are there already.
    configure: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], Output]
    #: Orders the help.
    rank: int = 50
