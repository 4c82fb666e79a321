"""The command line. Every module of this package that lists some in `COMMANDS` adds subcommands."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    # Imported here so that a spawned worker, which imports the main module, pays for none of it.
    from explorer.cli.program import run_program

    return run_program(arguments)
