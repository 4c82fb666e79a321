"""Parses the command line, runs a subcommand or the window, and turns bad input into one line."""

import argparse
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
from explorer.discovery import declared_in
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


def _run_command(command: Command, arguments: Sequence[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} {command.name}", description=command.summary, allow_abbrev=False)
    if command.takes_shared_options:
        add_shared_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of text")
    command.configure(parser)
    parsed = parser.parse_intermixed_args(arguments)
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
        if arguments and arguments[0] in all_commands():
            return _run_command(all_commands()[arguments[0]], arguments[1:])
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
