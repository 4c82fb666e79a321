"""The command info."""

from argparse import ArgumentParser, Namespace

from explorer.api.info import info
from explorer.api.result import Result
from explorer.cli.command import Command
from explorer.cli.options import keywords


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")


def _info(arguments: Namespace) -> Result:
    return info(arguments.file, **keywords(arguments))


COMMANDS = (Command("info", "Say what a file holds, and what was merged or ignored.", _configure, _info, 0),)
