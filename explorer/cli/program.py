"""Parses the command line, runs a subcommand or the window, and turns bad input into one line."""

import argparse
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NoReturn

from explorer import progress
from explorer.cli.command import Command, named_inputs, named_outputs
from explorer.cli.options import add_shared_options
from explorer.discovery import declared_in, module_names
from explorer.errors import ExplorerError
from explorer.files import guarding

PROGRAM = "gnn-explorer"
_PROGRESS_SECONDS = 3.0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ExplorerError(f"{message} (see {self.prog} --help)")


def _print_progress(activity: str, fraction: float | None) -> None:
    print(progress.in_words(activity, fraction), file=sys.stderr)


def _showing_progress() -> AbstractContextManager[None]:
    """A terminal gets one line that changes, and a log a new line every few seconds."""
    if sys.stderr.isatty():
        return progress.displayed()
    return progress.listening(progress.throttled(_print_progress, _PROGRESS_SECONDS, _PROGRESS_SECONDS))


def all_commands() -> dict[str, Command]:
    found = declared_in("explorer.cli", "COMMANDS")
    return {command.name: command for command in sorted(found, key=lambda command: command.rank)}


def find_command(name: str) -> Command | None:
    """A command is in the module of its name, so that starting one imports no other."""
    module = f"explorer.cli.{name}"
    if module not in module_names("explorer.cli"):
        return None
    commands = getattr(importlib.import_module(module), "COMMANDS", ())
    return next((command for command in commands if command.name == name), None)


def parser_of(command: Command) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"{PROGRAM} {command.name}", description=command.summary, allow_abbrev=False)
    if command.takes_shared_options:
        add_shared_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of text")
    command.configure(parser)
    return parser


def _run_command(command: Command, arguments: Sequence[str]) -> int:
    parsed = parser_of(command).parse_intermixed_args(arguments)
    with guarding(named_outputs(parsed), named_inputs(parsed)), _showing_progress():
        output = command.run(parsed)
        printed = json.dumps(output.to_dict()) if parsed.json else output.text
    for note in dict.fromkeys(output.notes):
        print(f"note: {note}", file=sys.stderr)
    print(printed, flush=True)
    return 0


class _WindowParser(_Parser):
    def format_help(self) -> str:
        # Only now, since importing every command would slow the window's start.
        listing = "\n".join(f"  {command.name:9} {command.summary}" for command in all_commands().values())
        self.description = (
            f"See what a graph neural network can and cannot tell apart, and why.\n\ncommands:\n{listing}"
        )
        return super().format_help()


def _run_window(arguments: Sequence[str]) -> int:
    gc.disable()  # loading modules makes no garbage, and looking for some costs a tenth of the start
    try:
        return _open_window(arguments)
    finally:
        gc.enable()


def _open_window(arguments: Sequence[str]) -> int:
    from explorer.cli import window

    parser = _WindowParser(
        prog=PROGRAM,
        usage=f"{PROGRAM} [FILE [FILE]] [options]\n       {PROGRAM} COMMAND ... (each has its own --help)",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    window.configure(parser)
    add_shared_options(parser)
    return window.run(parser.parse_intermixed_args(arguments))


def run_program(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = find_command(arguments[0]) if arguments else None
        if command is not None:
            return _run_command(command, arguments[1:])
        return _run_window(arguments)
    except ExplorerError as error:
        print(f"{PROGRAM}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"{PROGRAM}: this machine ran out of memory", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it flushes at exit
        return 0
