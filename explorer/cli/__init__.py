"""The command line. A module of this package adds the subcommand of its name by listing it in `COMMANDS`."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    # Imported here so that a spawned worker, which imports the main module, pays for none of it.
    from explorer.cli.program import run_program

    return run_program(arguments)
